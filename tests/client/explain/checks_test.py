"""The contract checks: a gallery of broken jobs, and correct ones that must draw no alarm."""

import os
import random
import re
import unittest

from workbench import WorkbenchTest

GALLERY = os.environ["GALLERY"]
WEATHER = os.environ["BROKEN_WEATHER"]
INCONSISTENT = "comparator-inconsistent"

# The job, its finding, and words that the finding must have.
BROKEN = [
    (f"{WEATHER} -D sort=by-temp", "group-not-adjacent", "lead with the first field"),
    (f"{WEATHER} -D sort=subtract", INCONSISTENT, "overflow"),
    (f"{WEATHER} -D partition=by-temp", "group-split", "look only at the first field"),
    (f"{WEATHER} -D partition=in-turn", "partitioner-unstable", "no counter"),
    (
        f"{GALLERY} -D fault=default-partitioner --reducers 3",
        "group-split",
        "add a PartitionBy",
    ),
    (f"{GALLERY} -D fault=combiner", "combiner-changes-key", "emit group.Key()"),
    (f"{GALLERY} -D fault=less-or-equal", INCONSISTENT, "write < where it has <="),
    (f"{GALLERY} -D fault=nan", INCONSISTENT, "NaN"),
    (f"{GALLERY} -D fault=either-field", INCONSISTENT, "antisymmetric"),
    (f"{GALLERY} -D fault=tolerance", INCONSISTENT, "transitive"),
    (f"{GALLERY} -D fault=always", INCONSISTENT, "itself"),
    (f"{GALLERY} -D fault=chance", INCONSISTENT, "contradicts"),
]

CORRECT = [
    WEATHER,
    "max-temp",
    "max-temp -D order=comparators",
    "pair-group",
    "pair-group --reducers 4",
    "wordcount --reducers 3",
    "sort --reducers 3",
]


class ChecksTest(WorkbenchTest):
    has_samples = True

    def write_rows(self, count, seed=1):
        rng = random.Random(seed)
        seconds = (rng.randrange(-(2**31), 2**31) for _ in range(count))
        self.write("in.txt", "".join(f"{rng.randrange(30)} {y}\n" for y in seconds))

    def run_job(self, job, *words, status=0):
        line = f"run {job} --input in.txt --output out --overwrite --no-sync"
        return self.faro_json(line, *words, status=status)

    def codes(self, result):
        return [warning["code"] for warning in result["warnings"]]

    def test_each_broken_job_ends_and_is_caught_with_its_keys(self):
        for rows, options in [(200, []), (60_000, []), (60_000, ["--check"])]:
            self.write_rows(rows)
            for job, code, words in BROKEN:
                with self.subTest(job=job, rows=rows, options=options):
                    result = self.run_job(job, "--split-size", "200K", *options)
                    self.assertEqual(result["counters"]["Map output records"], rows)
                    found = {w["code"]: w for w in result["warnings"]}
                    self.assertIn(code, found)
                    self.assertIn(words, found[code]["message"])
                    self.assertRegex(found[code]["evidence"], r"\(\d+, [-\w.+]+\)")

    def test_no_correct_job_draws_an_alarm(self):
        for seed, rows in enumerate([1, 50, 3000, 100_000]):
            self.write_rows(rows, seed)
            for job in CORRECT:
                with self.subTest(job=job, rows=rows):
                    self.assertEqual(self.codes(self.run_job(job, "--strict")), [])
                    self.assertEqual(self.codes(self.run_job(job, "--check")), [])

    def test_grouping_on_the_second_field_is_explained_with_two_keys_that_prove_it(
        self,
    ):
        self.write("in.txt", self.read("pairs.txt"))
        result = self.run_job("pair-group -D group.by=second")
        self.assertEqual(result["counters"]["Reduce input groups"], 13)
        [warning] = result["warnings"]
        self.assertEqual(warning["code"], "group-not-adjacent")
        first, last, between = re.findall(r'\("(\w+)", "(\w+)"\)', warning["evidence"])
        self.assertEqual(first[1], last[1])
        self.assertTrue(first < between < last and between[1] != first[1])
        self.assertIn("only compares neighbours", warning["message"])
        self.assertIn("lead with the second field", warning["message"])

    def test_strict_keeps_the_old_output_and_the_checks_change_none(self):
        self.write_rows(5000)
        job = f"{WEATHER} -D partition=by-temp"
        self.run_job(job)
        sampled = self.read_all("out")
        self.run_job(job, "--check")
        self.assertEqual(self.read_all("out"), sampled)
        self.write_rows(100)
        result = self.run_job(job, "--strict", status=1)
        self.assertIn("group-split", result["error"]["message"])
        self.assertEqual(self.codes(result), ["group-split"])
        self.assertEqual(self.read_all("out"), sampled)

    def test_check_finds_one_bad_pair_that_a_sample_misses(self):
        rows = [f"k{n:05}\tv{n:05}\n" for n in range(50_000)]
        rows[41_234] = "k41234\tv07777\n"
        self.write("in.txt", "".join(rows))
        job = "pair-group -D group.by=second"
        self.assertEqual(self.codes(self.run_job(job)), [])
        [warning] = self.run_job(job, "--check")["warnings"]
        self.assertIn(
            '("k07777", "v07777") and ("k41234", "v07777")', warning["evidence"]
        )

    def test_check_names_a_grouping_that_is_not_transitive(self):
        self.write("in.txt", "1 0\n2 0\n3 0\n9 0\n")
        [warning] = self.run_job(f"{GALLERY} -D fault=near-keys --check")["warnings"]
        self.assertIn("grouping comparator is not transitive", warning["message"])
        self.assertIn("(2, 0) groups with both (1, 0) and (3, 0)", warning["evidence"])

    def test_check_names_a_combiner_that_depends_on_the_cuts(self):
        self.write_rows(500)
        for fault in ["mean", "folded-mean"]:
            result = self.run_job(f"{GALLERY} -D fault={fault} --check")
            self.assertEqual(self.codes(result), ["combiner-inconsistent"])
        self.write("in.txt", "a\t1\na\t2\na\t6\n")
        job = "streaming -input in.txt -output o --overwrite -mapper cat --check"
        mean = "awk '{n++; s+=$2} END {printf \"%s%c%s%c\", $1, 9, s/n, 10}'"
        [warning] = self.faro_json(job, "-combiner", mean)["warnings"]
        self.assertRegex(warning["evidence"], r'makes "a": "3", but .* "a": "2.5"')

    def test_a_sum_of_reals_is_no_fault_and_the_trials_count_nothing(self):
        self.write_rows(500)
        plain = self.run_job(f"{GALLERY} -D fault=none")
        checked = self.run_job(f"{GALLERY} -D fault=none --check")
        self.assertEqual(self.codes(checked), [])
        self.assertEqual(checked["counters"]["passes"], plain["counters"]["passes"])

    def test_the_fix_for_a_combiner_that_changes_the_sort_field_works(self):
        self.write("in.txt", "1 0\n1 0\n2 0\n1 0\n")
        [warning] = self.run_job(f"{GALLERY} -D fault=count-in-key")["warnings"]
        self.assertIn("write CombineGroups", warning["message"])
        fixed = self.run_job(f"{GALLERY} -D fault=count-in-key-fixed --check")
        self.assertEqual(self.codes(fixed), [])
        self.assertEqual(self.read("out/part-r-00000"), "1\t3\n2\t1\n")

    def test_skew_names_the_heavy_key_and_never_fails_a_job(self):
        self.write(
            "in.txt", "".join(f"{1995 if n % 10 else n} {n}\n" for n in range(20_000))
        )
        [warning] = self.run_job("max-temp", "--strict")["warnings"]
        self.assertEqual(warning["code"], "skew")
        self.assertRegex(warning["evidence"], r"1995 with (8|9)\d%")

    def test_a_streaming_combiner_that_changes_keys_is_caught(self):
        job = "streaming -input pairs.txt -output out --overwrite -mapper cat -reducer cat"
        result = self.faro_json(job, "-combiner", "tr a-z A-Z")
        self.assertEqual(self.codes(result), ["combiner-changes-key"])
        self.assertIn('"ABC"', result["warnings"][0]["evidence"])
        self.assertEqual(self.codes(self.faro_json(job, "-combiner", "uniq")), [])


if __name__ == "__main__":
    unittest.main()
