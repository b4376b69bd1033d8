"""What happens while a job's parts are joined into its one file."""

import os
import shlex
import signal
import time
import unittest
from pathlib import Path
from subprocess import PIPE

from workbench import FARO, WorkbenchTest, python_of

ROWS = 1_500_000
JOB = "group big.csv --by k --output o.parquet --overwrite --quiet"


def is_joining(pid):
    """Whether it is the master's Arrow program, which writes the footer."""
    parent = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1]
    is_arrow = Path(f"/proc/{pid}/exe").readlink().name == "faro-arrow"
    return is_arrow and b"master" in Path(f"/proc/{parent}/cmdline").read_bytes()


class JoiningTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        rows = (f"{n * 7919 % 100_003},text {n}\n" for n in range(ROWS))
        self.write("big.csv", "k,v\n" + "".join(rows))
        self.write("o.parquet", "old")

    def start_held(self, *words):
        """Returns the job, and the process that joins its parts, which is stopped."""
        job = self.start(FARO, *shlex.split(JOB), *words, stderr=PIPE, text=True)
        joiner = self.await_process(is_joining)
        os.kill(joiner, signal.SIGSTOP)
        return job, joiner

    def kill_joiners(self, job, first, count):
        killed = [first]
        os.kill(first, signal.SIGKILL)
        while len(killed) < count:
            killed.append(
                self.await_process(lambda p: p not in killed and is_joining(p))
            )
            os.kill(killed[-1], signal.SIGKILL)
        return job.communicate()[1]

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
        self.assertEqual((self.kill_joiners(job, joiner, 1), job.returncode), ("", 0))
        count = self.faro("group o.parquet --agg n=count --output-format csv").stdout
        self.assertEqual(count, f"n\n{ROWS}\n")

    def test_one_that_is_killed_every_time_is_not_blamed_on_the_input(self):
        job, joiner = self.start_held()
        error = self.kill_joiners(job, joiner, 4)
        self.assert_says(error, "failed 4 times", "SIGKILL", "out of memory")
        self.assertNotIn("damaged", error)
        self.assertEqual(self.read("o.parquet"), "old")


if __name__ == "__main__":
    python_of("parquet-peers")
    unittest.main()
