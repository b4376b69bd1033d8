"""Work that has to be done again, by code that need not give the same twice."""

import json
import os
import shlex
import signal
import unittest
from subprocess import DEVNULL, PIPE

from workbench import FARO, WorkbenchTest, built_job, state_of

LINES = [f"line{n:05}" for n in range(50_000)]
CLUSTER = "--workers 2 --split-size 64K --no-backup-tasks"
SALT = """awk -v seed=$(od -An -N3 -tu4 /dev/urandom | tr -d ' ') \
    'BEGIN { srand(seed) } { print int(rand() * 1000) "\\t" $0 }'"""


class RerunTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        self.write("in.txt", "".join(f"{line}\n" for line in LINES))

    def assert_each_line_once(self):
        words = "".join(self.read_all("out").values()).replace(",", " ").split()
        self.assertTrue(sorted(w for w in words if w[:4] == "line") == LINES)


class RandomMapperTest(RerunTest):
    def survive(self, job, fault):
        """Any of the maps may have been the lost worker's, so it may take a few tries."""
        for _ in range(5):
            result = self.faro_json(f"{job} {CLUSTER} --overwrite --fault {fault}")
            self.assert_each_line_once()
            if "gave other output" in " ".join(result["incidents"]):
                self.assertEqual(result["counters"]["Lost workers"], 1)
                return result
        self.fail("no map ran again")

    def test_every_reducer_reads_the_same_run_of_a_map(self):
        job = f"run {os.environ['DEALER']} --input in.txt --output out --reducers 6"
        result = self.survive(job, "kill-worker@after-reduce:2")
        self.assertEqual(result["counters"]["Reduce output records"], len(LINES))
        self.survive(f"{job} -D steps=2", "kill-worker@step2:after-reduce:2")

    def test_so_does_every_streaming_reducer(self):
        self.write("salt.sh", SALT)
        job = (
            "streaming -input in.txt -output out -mapper 'sh salt.sh' -numReduceTasks 6"
        )
        self.survive(job, "kill-worker@after-reduce:2")

    def test_a_python_function_may_be_random(self):
        self.write(
            "salt.py",
            "import random\ndef salt(key, rows):\n"
            "    for row in rows: yield {'salt': random.randrange(999), 'text': row[0]}\n",
        )
        job = (
            "group in.txt --no-header --by 1 --apply salt.py:salt --then --by salt"
            f" --output out/ --output-format csv {CLUSTER}"
        )
        faults = (f"--fault kill-worker@step{n}:after-map:1" for n in (1, 2))
        result = self.faro_json(f"{job} {' '.join(faults)}")
        self.assertEqual(result["counters"]["Lost workers"], 2)
        self.assert_each_line_once()

    def test_a_map_that_gives_the_same_again_costs_no_finished_reduce(self):
        job = f"run sort --input in.txt --output out --reducers 6 {CLUSTER}"
        result = self.faro_json(job, "--fault", "kill-worker@after-reduce:2")
        self.assertNotIn("gave other output", " ".join(result["incidents"]))
        self.assert_each_line_once()


class LostFilesTest(RerunTest):
    """Files vanish from the stage, as under a cleaner of old files."""

    def start_held(self, job, point):
        """Returns the job once a task of it has stopped at that point, and that task."""
        words = f"run {job} --input in.txt --output out --reducers 2 --workers 1 --json"
        words += f" --split-size 64K --fault hang-task@{point}"
        running = self.start(FARO, *shlex.split(words), stdout=PIPE, stderr=DEVNULL)
        return running, self.await_process(lambda pid: state_of(pid) == "T")

    def lose(self, pattern, job, point):
        running, task = self.start_held(job, point)
        self.shell(f"rm -r .out.faro-stage/{pattern}")
        os.kill(task, signal.SIGKILL)
        result = json.load(running.stdout)
        self.assertEqual(running.wait(), 0, result)
        return result

    def test_records_between_steps_are_made_again(self):
        job = f"{os.environ['DEALER']} -D steps=2"
        for pattern, point in [
            ("step-1/*records*/00001*", "step2:map:0"),
            ("attempts-*/*/*records*", "reduce:1"),
            ("", "step2:reduce:0"),
        ]:
            with self.subTest(pattern):
                result = self.lose(pattern, job, point)
                self.assertIn("started again", " ".join(result["incidents"]))
                self.assertEqual(result["counters"]["Map input records"], len(LINES))
                self.assert_each_line_once()
                self.shell("rm -r out")

    def test_records_that_have_been_read_are_not_missed(self):
        job = f"{os.environ['DEALER']} -D steps=2"
        result = self.lose("step-1/*records*", job, "step2:reduce:1")
        self.assertNotIn("started again", " ".join(result["incidents"]))
        self.assert_each_line_once()

    def test_an_earlier_steps_named_output_is_made_again(self):
        job = f"{built_job('ends_job')} -D job=histogram"
        self.lose("step-1/words", job, "step2:reduce:1")
        self.assert_each_line_once()

    def test_a_part_that_vanishes_as_it_is_written_is_written_again(self):
        once = f"cd {self.folder}; mkdir once && rm .out.faro-stage/*/*/part-*; cat"
        job = "streaming -input in.txt -output out -mapper cat -reducer"
        self.faro(job, f"sh -c '{once}'")
        self.assert_each_line_once()


if __name__ == "__main__":
    unittest.main()
