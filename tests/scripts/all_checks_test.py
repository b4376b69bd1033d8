"""scripts/test --all runs steps side by side. Here each step is a fake that notes its call."""

import shutil
import unittest

from workbench import ROOT, WorkbenchTest

FAKE = r"""#!/bin/bash
call="${0##*/} $*"$'\n'
printf %s "$call" >> calls
[[ $call != "${FAILING:-none}"* ]] || { echo "no luck in $call"; exit 7; }
"""
CHECKS = [
    "build release all",
    "fetch s3",
    "ctest --preset release",
    "build asan sanitized_tests",
    "fuzz --build",
    "ctest --preset asan",
    "fuzz \n",
    "lint \n",
]


class AllChecksTest(WorkbenchTest):
    leaves_nothing = False  # After a failure, steps are told to end but not awaited.

    def setUp(self):
        super().setUp()
        for name in ["add-parquet", "build", "ctest", "fetch", "fuzz", "lint", "setup"]:
            self.write(f"scripts/{name}", FAKE)
            (self.folder / "scripts" / name).chmod(0o755)
        shutil.copy(ROOT / "scripts/test", self.folder / "scripts")
        self.environment["PATH"] = f"{self.folder}/scripts:{self.environment['PATH']}"

    def test_each_check_runs_once_and_after_what_it_needs(self):
        self.command("scripts/test", "--all")
        calls = self.read("calls")
        for check in CHECKS:
            self.assertEqual(calls.count(check), 1, check)
        for first, then in [
            ("add-parquet", "build release"),
            ("fetch newest-python", "ctest --preset release"),
            ("build asan", "ctest --preset asan"),
            ("fuzz --build", "fuzz \n"),
        ]:
            self.assertLess(calls.index(first), calls.index(then))

    def test_any_that_fails_fails_the_run_and_is_heard(self):
        for check in CHECKS:
            with self.subTest(check):
                self.environment["FAILING"] = check
                said = self.command("scripts/test", "--all", status=7).stdout
                self.assertIn(f"no luck in {check}", said)


if __name__ == "__main__":
    unittest.main()
