"""The memory that a job's own code takes, which --memory does not bound."""

import subprocess
import sys
import unittest

from workbench import FARO, WorkbenchTest

MIB = 1 << 20
JOB = "streaming -input pairs.txt -output out --overwrite --memory 16M"


class MemoryTest(WorkbenchTest):
    has_samples = True

    def peak(self, mapper):
        result = self.faro_json(JOB, "-mapper", mapper)
        return result["counters"]["Peak task memory (bytes)"]

    def test_a_tasks_peak_counts_the_programs_that_it_runs(self):
        self.write("hog.py", f"import time\nheld = b'x' * {200 * MIB}\ntime.sleep(1)\n")
        self.assertIn(self.peak("cat") // MIB, range(1, 16 + 48))
        self.assertGreater(self.peak(f"{sys.executable} hog.py"), 200 * MIB)

    def test_a_kill_is_blamed_on_memory_only_if_the_kernel_says_so(self):
        if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
            self.skipTest("it needs the right to make namespaces")
        self.write("vmstat", "oom_kill 0\n")
        note_kill = f"echo oom_kill $$ > {self.folder}/vmstat"

        def error_of(script):
            self.write("die.sh", script)
            job = f"{FARO} {JOB} -mapper 'sh die.sh'"
            within = f"mount --bind vmstat /proc/vmstat && exec {job}"
            return self.command(
                "unshare", "--mount", "sh", "-c", within, status=1
            ).stderr

        for victim in ["$$", "$PPID"]:
            error = error_of(f"{note_kill}; kill -9 {victim}")
            self.assert_says(error, "the system ran out of memory", "--memory bounds")
        self.assertNotIn("the system ran out of memory and", error_of("kill -9 $PPID"))


if __name__ == "__main__":
    unittest.main()
