"""Fails one of the calls that a job makes. FAIL_CALLS is how many of each kind are tried."""

import os
import random
import shutil
import subprocess
import time
import unittest

from workbench import FARO, WorkbenchTest

KINDS = ["new", "mmap", "open", "write", "mkdir", "rename", "fsync", "spawn"]
JOBS = [
    "run sort --input numbers.txt --reducers 2 --split-size 8K",
    "group sales.csv --by store --agg sum:price --partition-by store",
]
OLD = {"part-r-00000": "old\n", "_SUCCESS": ""}


class FailingCallsTest(WorkbenchTest):
    has_samples = True

    def run_failing(self, job, kind, call):
        """Returns the result, and how many calls of that kind were made."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.write_all("out", OLD)
        self.write("counter", bytes(8))
        variables = {
            "LD_PRELOAD": os.environ["FAIL_CALL_LIBRARY"],
            "FAIL_COUNTER": str(self.folder / "counter"),
            "FAIL_KIND": kind,
            "FAIL_AT": str(call),
        }
        done = subprocess.run(
            [FARO, *f"{job} --output out --overwrite --workers 2".split()],
            cwd=self.folder,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        return done, int.from_bytes((self.folder / "counter").read_bytes(), "little")

    def test_each_failure_ends_in_the_right_bytes_or_an_error_and_leaves_nothing(self):
        self.write("sales.csv", "store,price\n" + "a,1\nb,2\n" * 100)
        choose = random.Random(1).sample
        tries = failures = 0
        for job in JOBS:
            for kind in KINDS:
                _, calls = self.run_failing(job, kind, 0)
                right = self.read_all("out")
                self.assertNotEqual(right, OLD)
                count = min(calls, int(os.environ.get("FAIL_CALLS", "8")))
                for call in sorted({1, *choose(range(1, calls + 1), count)}):
                    with self.subTest(job=job, kind=kind, call=call):
                        done, _ = self.run_failing(job, kind, call)
                        tries += 1
                        failures += done.returncode != 0
                        self.check(done, right)
                        if kind == "new" and any(self.scratch.iterdir()):
                            # Clearing up needs memory too, so it falls to the next job.
                            self.run_failing(job, kind, 0)
                        self.assert_nothing_left()
                    for leftover in [*self.scratch.iterdir(), *self.folder.glob(".*")]:
                        shutil.rmtree(leftover)
        print(f"{tries} calls were failed, and {failures} of them failed the job")
        self.assertGreater(failures, 0)

    def check(self, done, right):
        self.assertIn(done.returncode, [0, 1], done.stderr)
        if done.returncode == 0:
            self.assertEqual(self.read_all("out"), right)
        else:
            self.assertRegex(done.stderr, "error: .")
            # The flush that follows the rename can fail too.
            self.assertIn(self.read_all("out"), [OLD, right])
        # A cluster whose client has given up clears up by itself.
        deadline = time.monotonic() + 10
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.01)


if __name__ == "__main__":
    unittest.main()
