"""An installed Faro prints the one command that gives it Parquet."""

import os
import re
import shutil
import sys
import unittest

from pyarrow_wheel import ARROW, offer_pyarrow
from workbench import EXAMPLES, NEEDS_QUOTING, SKIPPED, WorkbenchTest

WRITE = "group sales.csv --output sales.parquet"
COUNTS = "store,count\nLima,3\nOslo,4\n"


class AddParquetTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        tree = self.top / NEEDS_QUOTING
        self.command("cmake", "--install", os.environ["BUILD"], "--prefix", tree)
        self.program, self.parts = tree / "bin/faro", tree / "lib/faro"
        shutil.copy(EXAMPLES / "tables/sales.csv", self.folder)
        self.environment["CXXFLAGS"] = "-O0"

    def printed_command(self, cause):
        said = self.faro(WRITE, status=1).stderr
        self.assertIn(cause, said)
        return re.search("run this once: (.*)", said)[1]

    def assert_has_parquet(self):
        self.faro(WRITE)
        counts = self.faro(
            "group sales.parquet --by store --agg count --output-format csv"
        )
        self.assertEqual(counts.stdout, COUNTS)

    def hide_micromamba(self):
        self.environment["PATH"] = "/usr/bin:/bin"
        if shutil.which("micromamba", path=self.environment["PATH"]):
            self.skipTest("micromamba is among the system's programs")

    def test_without_micromamba_it_takes_arrow_from_pyarrow(self):
        self.hide_micromamba()
        self.environment |= offer_pyarrow(self.top / "index")
        self.assertIn(
            "For S3 too", self.shell(self.printed_command("not installed")).stdout
        )
        self.assert_has_parquet()
        self.assertTrue((self.parts / "arrow/LICENSE.txt").exists())

        self.environment["AWS_ENDPOINT_URL"] = "http://127.0.0.1:1"
        said = self.faro("group s3://bucket/sales.csv", status=1).stderr
        self.assert_says(said, "not S3", "micromamba", f"{self.parts}/add-parquet")

        (self.folder / "sales.parquet").unlink()
        shutil.rmtree(self.parts / "arrow")
        self.assertIn(
            "add-parquet", self.printed_command("libraries, which are missing")
        )

    def test_with_micromamba_it_adds_s3_too(self):
        del self.environment["XDG_CACHE_HOME"]  # micromamba has the packages already.
        self.assertIn(
            "and S3", self.shell(self.printed_command("not installed")).stdout
        )
        self.assert_has_parquet()
        loaded = self.command("ldd", self.parts / "faro-arrow").stdout
        self.assertIn(f"{self.parts}/arrow/lib/libaws-cpp-sdk-s3", loaded)

    def test_a_fetch_that_fails_says_so_and_changes_nothing(self):
        self.hide_micromamba()
        self.environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.scratch)}
        before = sorted(self.parts.iterdir())
        said = self.command(self.parts / "add-parquet", status=1).stderr
        self.assertIn("pip cannot fetch pyarrow", said)
        self.assertEqual(sorted(self.parts.iterdir()), before)

    def test_a_part_that_another_version_left_is_to_be_added_again(self):
        part = self.parts / "faro-arrow"
        part.write_text(
            f"#!/bin/sh\nexec '{os.environ['BUILD']}/lib/faro/faro-arrow' 0\n"
        )
        part.chmod(0o755)
        self.assertIn("add-parquet", self.printed_command("another version"))


if __name__ == "__main__":
    if not ARROW.exists():
        print("skipped: it needs Arrow; scripts/test --all adds it")
        sys.exit(SKIPPED)
    unittest.main()
