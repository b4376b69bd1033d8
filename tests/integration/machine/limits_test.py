"""Stated limits at and past their values, and the machine's own limits."""

import os
import subprocess
import unittest

from workbench import FARO, WorkbenchTest

SORT = "run sort --input numbers.txt --output out --overwrite --no-sync"
MIB = 2**20


class LimitsTest(WorkbenchTest):
    has_samples = True

    def peak_mib(self, line, status=0):
        """Of the largest of the job's processes."""
        measure = "import os, subprocess, sys; job = subprocess.Popen(sys.argv[1:]); _, status, used = os.wait4(job.pid, 0)"
        report = "print(os.waitstatus_to_exitcode(status), used.ru_maxrss >> 10)"
        done = self.command(
            "python3", "-c", f"{measure}; {report}", FARO, *line.split()
        )
        code, peak = map(int, done.stdout.split())
        self.assertEqual(code, status, done.stderr)
        return peak

    def test_too_little_memory_or_too_few_files_end_in_an_error_that_says_so(self):
        for limit in ["-n 16", "-v 30000", "-v 100000", "-v 200000"]:
            with self.subTest(limit):
                done = subprocess.run(
                    ["bash", "-c", f"ulimit {limit}; exec faro {SORT} --workers 2"],
                    cwd=self.folder,
                    env=self.environment,
                    capture_output=True,
                    text=True,
                    timeout=60,
                    check=False,
                )
                if done.returncode != 0:
                    self.assertRegex(done.stderr, "ulimit|memory|map segment")
                self.assert_nothing_left()

    def test_each_option_is_taken_at_its_limit_and_refused_past_it(self):
        for option, limit, past in [
            ("--reducers", 10_000, 10_001),
            ("--workers", 256, 257),
            ("--memory", "16M", "15M"),
        ]:
            with self.subTest(option):
                self.assertIn(
                    option, self.faro(f"{SORT} {option} {past}", status=2).stderr
                )
                self.faro(f"{SORT} {option} {limit}")

    def test_a_line_is_taken_up_to_an_eighth_of_the_memory(self):
        job = "run sort --input line.txt --output out --memory 16M --overwrite"
        self.write("line.txt", "x" * (2 * MIB - 64) + "\n")
        self.faro(job)
        self.write("line.txt", "x" * (2 * MIB + 1) + "\n")
        self.assertIn("--memory", self.faro(job, status=1).stderr)

    def test_a_long_quoted_cell_is_one_record_whatever_the_memory(self):
        self.write("t.csv", 'k,v\na,1\nb,"' + "c,a line\n" * 270_000 + '"\nd,2\n')
        job = "group t.csv --by k --agg count"
        self.assertEqual(self.faro(job).stdout, "k,count\na,1\nb,1\nd,1\n")
        for flags in [
            "",
            "--skip-bad-records 1000000",
            "--split-size 256K --skip-bad-records 9",
        ]:
            with self.subTest(flags):
                said = self.faro(f"{job} --memory 16M {flags}", status=1).stderr
                self.assert_says(said, "line 3", "--memory")
                self.assertNotIn("never closed", said)

    def test_many_collects_share_the_memory(self):
        self.write("t.csv", "k,v\n" + f"a,{'v' * 99}\n" * 3000)
        collects = " ".join(f"--agg c{n}=collect:v" for n in range(300))
        self.assertLess(
            self.peak_mib(f"group t.csv --by k {collects} --memory 16M --output o.csv"),
            16 + 48,
        )

    def test_a_row_of_millions_of_cells_is_refused_within_the_memory(self):
        self.write("t.csv", "k,v\na,1\n" + "," * 10_000_000 + "\n")
        self.assertLess(
            self.peak_mib("group t.csv --by k --agg count --memory 128M", status=1),
            128 + 48,
        )

    def test_a_large_cell_costs_little_more_than_its_size(self):
        self.write("t.csv", "k,t,v\na,1," + "x" * 20_000_000 + "\n")
        self.assertLess(
            self.peak_mib("group t.csv --by k --sort t --output o.csv"), 160
        )
        self.assertEqual(self.read("o.csv"), self.read("t.csv"))

    @unittest.skipUnless(os.environ.get("FARO_SOAK"), "scripts/soak limits runs it")
    def test_a_million_files_are_read_and_one_more_is_refused(self):
        self.write_all("thousand", {f"{n}.txt": "x\n" for n in range(1000)})
        (self.folder / "in").mkdir()
        for n in range(1000):
            self.command("cp", "-rl", "thousand", f"in/{n}")
        job = "run wordcount --input in --recursive --output out --overwrite --no-sync"
        self.faro(job)
        self.assertEqual("".join(self.read_all("out").values()), "x\t1000000\n")
        self.write("in/one-more.txt", "x\n")
        self.assertIn("1,000,000", self.faro(job, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
