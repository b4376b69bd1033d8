"""Steps that repeat, and that read the job's input or what the step before has left."""

import os
import random
import unittest

from workbench import EXAMPLES, WorkbenchTest, built_job

PAGE_RANK = f"{built_job('page_rank')} --input links.txt --output out --no-sync"


def page_rank(links, rounds):
    pages = sorted({*links, *(page for each in links.values() for page in each)})
    ranks = dict.fromkeys(pages, 1 / len(pages))
    for _ in range(rounds):
        stranded = sum(ranks[page] for page in pages if not links.get(page))
        new = dict.fromkeys(pages, (0.15 + 0.85 * stranded) / len(pages))
        for page, targets in links.items():
            for target in targets:
                new[target] += 0.85 * ranks[page] / len(targets)
        ranks = new
    return ranks


class IterationTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        names = [f"p{number}" for number in range(60)]
        self.links = {n: draw.sample(names, draw.randrange(4)) for n in names[:50]}
        lines = (" ".join([page, *to]) + "\n" for page, to in self.links.items())
        self.write("links.txt", "".join(lines))

    def rows(self):
        text = "".join(text for _, text in sorted(self.read_all("out").items()))
        return [line.split() for line in text.splitlines()]

    def assert_ranks(self, result):
        """The job has a step before its rounds, and one after."""
        expected = page_rank(self.links, result["steps"] - 2)
        ranks = {page: float(rank) for page, rank in self.rows()}
        self.assertEqual(ranks.keys(), expected.keys())
        for page, rank in ranks.items():
            self.assertAlmostEqual(rank, expected[page], places=6)

    def test_page_rank_goes_on_until_it_settles(self):
        result = self.faro_json(f"run {PAGE_RANK} --reducers 2")
        self.assertIn(result["steps"], range(10, 60))
        self.assert_ranks(result)

    def test_a_repeat_stops_at_its_limit_and_survives_a_lost_worker(self):
        fault = "--workers 2 --fault kill-worker@step3:after-map:1"
        result = self.faro_json(f"run {PAGE_RANK} -D rounds=3 {fault}")
        self.assertEqual((result["steps"], result["counters"]["Lost workers"]), (5, 1))
        self.assert_ranks(result)

    def test_a_new_master_goes_on_from_the_last_round(self):
        self.start_cluster()
        fault = "--fault kill-master@step3:after-map:1"
        self.faro(f"submit {PAGE_RANK} -D rounds=4 {fault}", status=1)
        self.faro(f"cluster start --workers 2 --owner {os.getpid()}")
        result = self.faro_json("job wait")
        self.assertEqual(result["steps"], 6)
        self.assert_ranks(result)

    def test_k_means_reads_its_points_in_each_round(self):
        self.faro(
            f"run {built_job('k_means')} --output out -D k=3 --split-size 20",
            *("--input", EXAMPLES / "points.txt"),
        )
        self.assertEqual(
            sorted(self.rows()), [["15", "12", "4"], ["25", "2", "4"], ["5", "2", "4"]]
        )

    def test_a_later_step_takes_another_input(self):
        self.write_all("in", {"words.txt": "a\nb\na\nc\n", "wanted.txt": "a\nc\nd\n"})
        job = f"run {built_job('ends_job')} -D job=wanted --input in --output out"
        self.faro(job)
        self.assertEqual(self.rows(), [["a", "2"], ["c", "1"]])
        self.write("in/stray.txt", "a\n")
        refused = self.faro(f"{job} --overwrite", status=2)
        self.assert_says(refused.stderr, "stray.txt", '"words*" or "wanted*"')


if __name__ == "__main__":
    unittest.main()
