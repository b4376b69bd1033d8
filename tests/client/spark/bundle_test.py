"""What is shipped to executors, on the oldest hosts that Spark runs on."""

import ast
import re
import sys
import tarfile
import unittest

from workbench import FARO, ROOT, WorkbenchTest

sys.path.append(str(ROOT / "python/spark"))
import faro_bundle

ARROW = FARO.parent / faro_bundle.ARROW_PROGRAM


class BundleTest(WorkbenchTest):
    has_samples = True

    def unpack(self, host_glibc):
        self.write("job/job.so", self.read(FARO.parent / "lib/faro/group.so"))
        archive, folder = self.folder / "bundle.tgz", self.folder / "bundle"
        places = (FARO, ARROW, ROOT / "python", self.folder / "job")
        faro_bundle.pack(archive, *places, ARROW.exists())
        with tarfile.open(archive) as opened:
            opened.extractall(folder)
        for _ in range(2):
            faro_bundle.fit_to_host(folder, host_glibc)
        return folder

    def files_mapped_by(self, program):
        listing = self.command("env", "LD_TRACE_LOADED_OBJECTS=1", program).stdout
        return re.findall(r"=> (/.*) \(0x", listing)

    def test_on_an_older_glibc_it_uses_no_library_of_the_hosts(self):
        self.need_system_libraries()
        folder = self.unpack("2.17")
        for program in filter(
            lambda path: path.exists(),
            [folder / "faro", folder / faro_bundle.ARROW_PROGRAM],
        ):
            files = self.files_mapped_by(program)
            self.assertTrue(any("libc.so" in file for file in files))
            self.assertEqual([file for file in files if str(folder) not in file], [])
            self.assertIn(f"{folder}/glibc-", self.read(program)[-1000:])
        output = "out.parquet" if ARROW.exists() else "out.csv"
        job = ["group", "pairs.txt", "--no-header", "--by", "1"]
        self.write("bundle/lib/faro/group.so", self.read("job/job.so"))
        self.command(folder / "faro", *job, "--output", output)
        self.assertTrue(self.read(output))

    def test_on_a_newer_glibc_it_uses_the_hosts(self):
        folder = self.unpack("2.99")
        (libc,) = (
            file for file in self.files_mapped_by(folder / "faro") if "libc.so" in file
        )
        self.assertNotIn(str(folder), libc)

    def test_the_driver_is_in_python_3_8(self):
        for name in ["driver.py", "faro_bundle.py"]:
            tree = ast.parse(
                self.read(ROOT / "python/spark" / name), feature_version=(3, 8)
            )
            # Before 3.9 a built-in type has no subscript, which an alias would evaluate.
            aliases = [
                node
                for node in tree.body
                if isinstance(node, ast.Assign)
                and isinstance(node.value, ast.Subscript)
            ]
            self.assertEqual(aliases, [])


if __name__ == "__main__":
    unittest.main()
