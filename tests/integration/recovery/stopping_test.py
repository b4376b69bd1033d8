"""What happens while a job's parts are joined into its one file."""

import os
import shlex
import shutil
import signal
import time
import unittest
from subprocess import PIPE

from workbench import FARO, WorkbenchTest, python_of, state_of

ROWS = 1_500_000
JOB = "group big.csv --by k --output o.parquet --overwrite --quiet"


# The master's Arrow program writes the footer, and is too quick to be caught from outside.
HOLDING_ARROW = """#!/bin/sh
if grep -q master /proc/$PPID/cmdline; then kill -STOP $$; fi
exec {} "$@"
"""


class JoiningTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        rows = (f"{n * 7919 % 100_003},text {n}\n" for n in range(ROWS))
        self.write("big.csv", "k,v\n" + "".join(rows))
        self.write("o.parquet", "old")

        # Faro finds its parts from its own place.
        copy, parts = self.top / "copy", FARO.parent / "lib/faro"
        (copy / "lib/faro").mkdir(parents=True)
        self.program = shutil.copy(FARO, copy)
        for part in [
            *parts.glob("*.so"),
            FARO.parent / "share",
            FARO.parent / "faro-runtime",
        ]:
            (copy / part.relative_to(FARO.parent)).symlink_to(part)
        arrow = copy / "lib/faro/faro-arrow"
        arrow.write_text(HOLDING_ARROW.format(shlex.quote(str(parts / "faro-arrow"))))
        arrow.chmod(0o755)

    def await_joiner(self, *others):
        return self.await_process(lambda p: p not in others and state_of(p) == "T")

    def start_held(self, *words):
        """Returns the job, and the process that joins its parts, which is stopped."""
        job = self.start(
            self.program, *shlex.split(JOB), *words, stderr=PIPE, text=True
        )
        return job, self.await_joiner()

    def test_ctrl_c_stops_it_and_keeps_the_old_output(self):
        self.start_cluster()
        for words in [[], ["--cluster", "faro/cluster"]]:
            job, _ = self.start_held(*words)
            job.send_signal(signal.SIGINT)
            self.assertEqual(job.wait(60), -signal.SIGINT)
            self.assertEqual(self.read("o.parquet"), "old")

    def test_nothing_changes_once_the_client_has_gone(self):
        job, _ = self.start_held()
        job.kill()
        for _ in range(6000):
            if not self.processes():
                break
            time.sleep(0.01)
        self.assertEqual(self.read("o.parquet"), "old")

    def test_a_joiner_that_is_killed_is_replaced(self):
        job, joiner = self.start_held()
        os.kill(joiner, signal.SIGKILL)
        os.kill(self.await_joiner(joiner), signal.SIGCONT)
        self.assertEqual((job.communicate()[1], job.returncode), ("", 0))
        count = self.faro("group o.parquet --agg n=count --output-format csv").stdout
        self.assertEqual(count, f"n\n{ROWS}\n")

    def test_one_that_is_killed_every_time_is_not_blamed_on_the_input(self):
        job, joiner = self.start_held()
        for _ in range(3):
            os.kill(joiner, signal.SIGKILL)
            joiner = self.await_joiner(joiner)
        os.kill(joiner, signal.SIGKILL)
        error = job.communicate()[1]
        self.assert_says(error, "failed 4 times", "SIGKILL", "out of memory")
        self.assertNotIn("damaged", error)
        self.assertEqual(self.read("o.parquet"), "old")


if __name__ == "__main__":
    python_of("parquet-peers")
    unittest.main()
