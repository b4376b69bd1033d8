"""The plan's shortcuts change no result: guessed types, small joins, sets, and the number of tasks."""

import collections
import json
import random
import unittest

from support import GroupTest
from workbench import view_in

ROWS = 21_000  # More than a guess is made from.


class GuessedTypes(GroupTest):
    def convert(self, usual, last, options=""):
        """Returns the column's first value as JSON Lines has it, and the incidents."""
        self.write("t.csv", "k,v\n" + f"a,{usual}\n" * ROWS + f"b,{last}\n")
        result = self.group(f"t.csv {options} --json --output o.jsonl --overwrite")
        first = self.read("o.jsonl").partition("\n")[0]
        return json.loads(first)["v"], json.loads(result)["incidents"]

    def test_a_right_guess_is_kept(self):
        for last, options in [("-7", ""), ("NA", ""), ("none", "--null none")]:
            self.assertEqual(self.convert("1", last, options), (1, []))

    def test_a_late_value_of_another_type_starts_the_job_again(self):
        for usual, last, options, first in [
            ("1", "007", "--sort k --split-size 64K", "1"),
            ("1", "x", "--where k=a", "1"),
            ("true", "2", "--by k --agg v=first:v --then --sort v:desc", "true"),
        ]:
            with self.subTest(last):
                value, incidents = self.convert(usual, last, options)
                self.assertEqual(value, first)
                self.assertEqual(len(incidents), 1)
                self.assert_says(incidents[0], "column v", "started again")


class GuessedRowStarts(GroupTest):
    def test_a_long_row_of_lines_that_look_like_rows_is_one_row(self):
        for line in ["b,2", "b,x", "b"]:
            with self.subTest(line):
                long = '"' + f"{'text ' * 3}{line}\n" * 120_000 + '",3\n'
                self.write("t.csv", "k,v\n" + "a,1\n" * 9000 + long + "a,1\n" * 9000)
                result = self.group(
                    "t.csv --agg count,sum:v --split-size 300K --workers 4 --json --output o.csv --overwrite"
                )
                self.assertEqual(self.read("o.csv"), "count,sum_v\n18001,18003\n")
                self.assert_says(json.loads(result)["incidents"][0], "started again")


class SmallJoins(GroupTest):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        keys = ["", *(f"k{n}" for n in range(40))]
        self.own = [(rng.choice(keys), rng.randrange(99)) for _ in range(12_000)]
        self.joined = [(rng.choice(keys[:30]), f"s{n % 7}") for n in range(50)]
        self.joined += [("k1", "many")] * 600
        for name, header, rows in [("t", "k,v", self.own), ("u", "k,s", self.joined)]:
            self.write(f"{name}.csv", header + "".join(f"\n{a},{b}" for a, b in rows))

    def run_job(self, options):
        result = self.group(
            f"t.csv --by k --join u.csv {options} --split-size 64K --json --output o.csv --overwrite"
        )
        return json.loads(result), self.read("o.csv").splitlines()[1:]

    def test_totals_after_a_join_take_one_step(self):
        matches = collections.defaultdict(list)
        for key, section in self.joined:
            matches[key] += [section] * bool(key)
        unmatched = sum(not matches[key] for key, _ in self.own)
        for inner in ["--inner", ""]:
            values = collections.defaultdict(list)
            for key, value in self.own:
                for section in matches[key] or [""] * (not inner):
                    values[section] += [value] * (value > 9)
            expected = [
                f"{section},{len(own)},{sum(own)},{len(set(own))}"
                for section, own in sorted(values.items(), key=lambda s: s[0] or "z")
            ]
            result, rows = self.run_job(
                f"{inner} --then --where 'v>9' --by s --agg count,sum:v,distinct:v"
            )
            self.assertEqual((result["steps"], rows), (1, expected))
            self.assertIn(
                unmatched, [v for n, v in result["counters"].items() if "no match" in n]
            )

    def test_a_result_that_shows_the_order_of_the_join_has_it(self):
        result, rows = self.run_job("--inner --then --by s --agg first:k")
        joined = {(s, k) for k, s in self.joined if k}
        firsts = {s: k for s, k in sorted(joined, reverse=True)}
        self.assertEqual(result["steps"], 2)
        self.assertEqual(rows, [f"{s},{k}" for s, k in sorted(firsts.items())])

    def test_a_bad_row_on_the_small_side_is_refused_by_its_line(self):
        self.write("u.csv", "k,s\nk1,a\nk2,b,c\nk3,d\n")
        self.assert_fails(
            "t.csv --by k --join u.csv --then --by s --agg count", "u.csv", "line 3"
        )


class Distinct(GroupTest):
    def test_a_set_may_outgrow_its_memory(self):
        values = [n * 7919 % 150_000 for n in range(200_000)]
        table = "k,v\n" + "".join(
            f"{'ab'[n % 100 == 0]},value {v}\n" for n, v in enumerate(values)
        )
        counts = [
            len({v for n, v in enumerate(values) if (n % 100 == 0) == rare})
            for rare in (0, 1)
        ]
        self.assertEqual(
            self.result(table, "--by k --agg n=distinct:v --memory 16M"),
            f"k,n\na,{counts[0]}\nb,{counts[1]}\n",
        )


class Cores(GroupTest):
    def test_a_small_job_starts_few_workers(self):
        self.result("k\n1\n", "--by k --workers 64 --report r.html")
        self.assertEqual(len(view_in(self.read("r.html"))["timeline"]["workers"]), 2)

    def test_reducers_follow_the_workers_only_where_no_byte_shows_it(self):
        rows = (f"{n * 7919 % 500},{n},{'x' * 400}\n" for n in range(45_000))
        self.write("t.csv", "k,n,pad\n" + "".join(rows))

        def run(workers, output):
            result = self.group(
                f"t.csv --by k --select k,n --workers {workers} --json --output {workers}/{output}"
            )
            return json.loads(result)["reduce"]["tasks"]

        for workers in "34":
            (self.folder / workers).mkdir()
        reducers = [
            [run(workers, output) for workers in "34"]
            for output in ["o.csv", "o.csv.gz", "o/"]
        ]
        self.assertEqual(reducers, [[3, 4], [2, 2], [2, 2]])
        self.assertTrue(self.read_all("3") == self.read_all("4"))


if __name__ == "__main__":
    unittest.main()
