"""scripts/demo, with this build in place of the one that it would make."""

import os
import re
import shutil
import unittest
from pathlib import Path

from workbench import EXAMPLES, FARO, ROOT, WorkbenchTest

BUILD = Path(os.environ["BUILD"])


class DemoTest(WorkbenchTest):
    def test_it_runs_the_job_and_builds_all_that_is_installed(self):
        scripts = {"setup": "#!/bin/sh\n", "build": '#!/bin/sh\necho "$2" > target\n'}
        self.write_all("scripts", scripts)
        for name in scripts:
            (self.folder / "scripts" / name).chmod(0o755)
        shutil.copy(ROOT / "scripts/demo", self.folder / "scripts")
        (self.folder / "examples").symlink_to(EXAMPLES)
        (self.folder / "build").symlink_to(FARO.parent)
        self.assertIn("1995\t23\n1995\t20\n", self.command("scripts/demo").stdout)
        (self.folder / "build").unlink()

        def files_of(target):
            graph = self.command("ninja", "-C", BUILD, "-t", "graph", target).stdout
            return set(re.findall(r'label="([^"]+)"', graph))

        rules = (BUILD / "cmake_install.cmake").read_text()
        installed = set(re.findall(rf'"{re.escape(str(BUILD))}/([^"]+)"', rules))
        needed = installed & files_of("all")
        self.assertIn("sdk/testing/libfaro_testing.a", needed)
        self.assertEqual(needed - files_of(self.read("target").strip()), set())


if __name__ == "__main__":
    unittest.main()
