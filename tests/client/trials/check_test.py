"""`faro check`, and --deadline."""

import os
import shlex
import unittest

from workbench import WorkbenchTest

BROKEN = f"{shlex.quote(os.environ['BROKEN_WEATHER'])} --input weather.txt"
STREAMING = "check streaming -input pairs.txt"


class CheckTest(WorkbenchTest):
    has_samples = True

    def flags_that_matter(self, line):
        verdict = self.faro_json(line, status=1)
        self.assertFalse(verdict["passed"])
        runs = verdict["runs"]
        return {run["flags"].split()[0] for run in runs if run["result"] != "same"}

    def test_a_right_job_passes_every_variation_and_writes_nothing(self):
        self.faro("run max-temp --input weather.txt --output right --reducers 2")
        before = self.read_all(".")
        verdict = self.faro_json("check max-temp --input weather.txt --expect right")
        self.assertTrue(verdict["passed"])
        self.assertEqual(
            {run["flags"].split()[0] for run in verdict["runs"]},
            {"--check", "--expect", "--split-size", "--memory", "--reducers"}
            | {"--shuffle-ties", "--fault"},
        )
        self.assertEqual(self.read_all("."), before)

    def test_it_shows_the_first_record_that_is_not_as_expected(self):
        self.write("in.txt", "b\na\nc\n")
        self.write("right/part-00000", "a\nbe\nc\n")
        printed = self.faro("check sort --input in.txt --expect right", status=1).stdout
        self.assert_says(printed, "DIFFERS  the expected output", "line 2")
        self.assert_says(printed, 'expected: "be"', 'found:    "b"')
        self.write("right/part-00000", "\ufeffa\r\nb\r\nc\r\n \r\n\r\n")
        self.faro("check sort --input in.txt --expect right")

    def test_a_wrong_partitioner_depends_on_the_reducers(self):
        line = f"check {BROKEN} -D partition=by-temp --reducers 2"
        self.assertEqual(self.flags_that_matter(line), {"--reducers"})

    def test_a_streaming_reducer_that_relies_on_the_order_of_ties(self):
        reducer = shlex.quote("awk '!seen[$1]++'")
        line = f'{STREAMING} -mapper \'tr " " "\\t"\' -reducer {reducer}'
        self.assertEqual(self.flags_that_matter(line), {"--shuffle-ties"})
        self.assert_says(self.faro(line, status=1).stdout, "break the tie")

    def test_a_mapper_with_state_depends_on_the_splits(self):
        line = f"{STREAMING} -mapper 'cat -n' -reducer NONE"
        self.assertEqual(self.flags_that_matter(line), {"--split-size"})

    def test_a_deadline_ends_a_job_that_is_still_making_progress(self):
        mapper = (
            "-mapper 'sh -c \"while echo a; do sleep 0.05; done\"' --deadline 500ms"
        )
        self.assertEqual(self.flags_that_matter(f"{STREAMING} {mapper}"), {"--check"})
        failed = self.faro(f"streaming -input pairs.txt -output out {mapper}", status=1)
        self.assertIn("did not end within its deadline", failed.stderr)
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
