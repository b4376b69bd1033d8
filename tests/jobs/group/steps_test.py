"""Filters, time buckets, joins, commands and later steps."""

import json
import random
import unittest

import random_cases as cases
import step_cases
from operations_test import SEEDS
from support import GroupTest

CLICKS = "user,ts,ms\nb,2024-03-01 09:00:00,7\na,2024-03-01 23:30:00,NA\na,2024-03-02 00:10:00,10\n"


class RandomTables(GroupTest):
    def check(self, rng, kind, table, options):
        case = kind(rng, table)
        for name, rows in (case.files | {"t.csv": [cases.HEADER, *table]}).items():
            self.write(name, cases.to_csv(rows))
        with self.subTest(case.flags):
            self.assert_same_rows(
                cases.from_csv(self.group(f"t.csv {case.flags} {options}")), case.rows
            )

    def test_each_agrees_with_the_oracle(self):
        for kind in step_cases.KINDS:
            for seed in range(3 * SEEDS):
                rng = random.Random(f"{kind.__name__} {seed}")
                table = cases.table(rng, rng.choice([1, 20, 100]))
                self.check(
                    rng, kind, table, f"--split-size {rng.choice(['300', '2K', '1M'])}"
                )

    def test_with_several_reducers_and_faults(self):
        rng = random.Random(1)
        table = [[*row[:-1], "n" * 9000] for row in cases.table(rng, 2000)]
        for kind in [step_cases.then] * 5 + [step_cases.as_of, step_cases.join]:
            self.check(rng, kind, table, "--memory 16M --split-size 3M")
        self.check(rng, step_cases.then, table, "--chaos 1")


class Where(GroupTest):
    def test_missing_values(self):
        for condition, users in {
            "ms=": "a",
            "ms!=": "ba",
            "ms!=7": "aa",
            "ms<10": "b",
            "ms >= 9.5": "a",
        }.items():
            found = self.result(CLICKS, f"--where '{condition}' --select user")
            self.assertEqual("".join(found.split()[1:]), users, condition)

    def test_a_name_may_hold_signs_and_a_value_quotes(self):
        self.assertEqual(
            self.result("a<b,c\n1,x y\n2,z\n", "--where 'a<b<2'"), "a<b,c\n1,x y\n"
        )
        self.assertEqual(self.group("t.csv --where \"c == 'x y'\""), "a<b,c\n1,x y\n")

    def test_letter_case_counts_unless_it_is_folded(self):
        self.assertEqual(self.result("k\nView \nview\n", "--where k=view"), "k\nview\n")
        self.assertEqual(self.group("t.csv --where k:fold=view"), "k\nView \nview\n")

    def test_a_row_that_is_left_out_need_not_fit(self):
        table = "unit,v\nms,1\nword,x\nms,2\n"
        self.assertEqual(
            self.result(table, "--where unit=ms --agg sum:v"), "sum_v\n3\n"
        )

    def test_a_value_is_written_as_in_a_command_or_as_in_the_table(self):
        for value in ["1.6", "1,6"]:
            self.assertEqual(
                self.result("k;v\na;1,5\nb;2,5\n", f"--where 'v>{value}'"),
                "k;v\nb;2,5\n",
            )

    def test_folders_that_fail_are_not_read(self):
        self.write_all("days", {"day=1/a.csv": "v\n1\n", "day=2/a.csv": "v\n2\n3\n"})
        report = self.faro_json("group days --where day=2 --output o.csv")
        self.assertEqual(self.read("o.csv"), "v,day\n2,2\n3,2\n")
        self.assertEqual(report["counters"]["Map input records"], 2)

    def test_refusals(self):
        for options, phrase in {
            "--where ms": "in quotes",
            "--where mss=1": "did you mean ms?",
            "--where 'ms>fast'": "ms:text",
            "--where 'user~('": "no pattern",
            "--where 'ms<'": "missing value",
            "--wher a=b": "did you mean --where?",
            "--sift a=b": "see faro group --help",
        }.items():
            self.assert_refuses(CLICKS, options, phrase, status=2)


class Buckets(GroupTest):
    def test_the_hour_that_comes_twice_is_two_buckets(self):
        table = "ts\n2024-10-27T01:30:00Z\n2024-10-27T00:30:00Z\n"
        self.assertEqual(
            self.result(table, "--by ts:hour --time-zone Europe/Oslo"),
            "ts\n2024-10-27T02:00:00+02:00\n2024-10-27T02:00:00+01:00\n",
        )

    def test_a_date_is_that_day_in_every_zone(self):
        self.assertEqual(
            self.result("d\n2024-03-01\n", "--by d:month --time-zone America/Lima"),
            "d\n2024-03-01\n",
        )

    def test_before_1970(self):
        self.assertEqual(
            self.result("t\n1969-12-31 23:59:59.5\n", "--by t:day"), "t\n1969-12-31\n"
        )

    def test_folders_by_day_keep_the_whole_time(self):
        self.result(CLICKS, "--partition-by ts:day --output days")
        self.assertEqual(
            self.read("days/ts_day=2024-03-02/part-r-00000.csv"),
            "user,ts,ms\na,2024-03-02 00:10:00,10\n",
        )

    def test_an_output_with_a_slash_is_a_folder_of_parts_in_order(self):
        rows = "".join(f"{n * 7919 % 100_003},{'x' * 200}\n" for n in range(100_000))
        whole = self.result(f"k,v\n{rows}", "--by k:num")
        self.result(f"k,v\n{rows}", "--by k:num --output parts/")
        marker, *parts = (text for _, text in sorted(self.read_all("parts").items()))
        self.assertEqual((marker, len(parts)), ("", 2))
        self.assertTrue(parts[0] + parts[1].removeprefix("k,v\n") == whole)

    def test_a_condition_may_be_on_a_bucket(self):
        options = "--where ts:day=2024-03-02 --time-zone Europe/Oslo --agg count"
        self.assertEqual(self.result(CLICKS, options), "count\n2\n")

    def test_a_zone_that_is_unknown_or_unused(self):
        self.assert_refuses(CLICKS, "--time-zone UTC", "there are none", status=2)
        self.assert_refuses(
            CLICKS, "--by ts:day --time-zone Mars/Base", "Mars/Base", status=2
        )


class Functions(GroupTest):
    def test_names_and_counts(self):
        self.assertEqual(
            self.result(
                CLICKS,
                "--agg 'n=count,count:ms,count:user=a,slow=count:ms>8,distinct:ms'",
            ),
            "n,count_ms,count_user_a,slow,distinct_ms\n3,2,2,1,2\n",
        )

    def test_plain_numbers_are_distinct_by_value_and_codes_as_text(self):
        self.assertEqual(
            self.result("v\n7\n7.0\n007\n7\nA7\n", "--agg distinct:v,mode:v"),
            "distinct_v,mode_v\n3,7\n",
        )

    def test_an_infinite_value_counts_but_is_not_computed_with(self):
        self.assertEqual(
            self.result("v\n1\ninf\n2\n", "--agg median:v"), "median_v\n2\n"
        )
        self.assert_fails("t.csv --agg p95:v", "p95_v", "infinite")

    def test_a_column_may_be_named_as_a_newer_function_is(self):
        self.assertEqual(
            self.result("a,mode\n1,2\n", "--agg sum:a,mode"), "sum_a,sum_mode\n1,2\n"
        )

    def test_one_group_that_outgrows_memory(self):
        rows = 1_500_000
        self.write(
            "t.csv",
            "k,t,v\n" + "".join(f"a,2024-01-01,{i * 7 % rows}\n" for i in range(rows)),
        )
        self.write("u.csv", "k\na\n")
        for options, row in {
            "t.csv --agg median:v,p100:v,distinct:v,mode:v": "749999.5,1499999,1500000,0",
            "t.csv --sort v --rolling 1000000:min:v --then --agg last:rolling_min_v": "500000",
            "t.csv --sort t --rolling 1d:count --lead v --then --agg min:rolling_count,count:lead_v": "1500000,1499999",
            "u.csv --by k --join t.csv --agg count,last:v": "a,1500000,1499993",
        }.items():
            self.assertEqual(self.group(f"{options} --memory 16M").split()[1], row)


class Joins(GroupTest):
    def test_formats_may_differ_and_the_unmatched_are_counted(self):
        self.write("t.csv", "id,name\n1,x\n2,y\n,z\n")
        self.write(
            "u.jsonl",
            '{"id":1,"name":"p","geo":{"city":"Oslo"}}\n{"id":null,"name":"q"}\n',
        )
        done = self.shell("faro group t.csv --by id --join <(gzip < u.jsonl)")
        self.assertEqual(
            done.stdout, "id,name,joined_name,geo.city\n1,x,p,Oslo\n2,y,,\n,z,,\n"
        )
        self.assertRegex(done.stderr, "Rows with no match in .*: 2")
        found = self.group("u.jsonl --by id --join t.csv --inner")
        self.assertEqual(
            json.loads(found),
            {"id": 1, "name": "p", "geo": {"city": "Oslo"}, "joined_name": "x"},
        )

    def test_a_later_step_may_join_and_aggregate(self):
        self.write("u.csv", "n,word\n2,two\n")
        options = "--by user --agg n=count --then --by n --join u.csv --agg first:word"
        self.assertEqual(self.result(CLICKS, options), "n,first_word\n1,\n2,two\n")

    def test_an_empty_file_matches_nothing(self):
        self.write("u.csv", "")
        self.assertEqual(self.result("k\na\n", "--by k --join u.csv"), "k\na\n")

    def test_refusals(self):
        self.write("u.csv", "name,v\na,1\n")
        self.assert_refuses(
            CLICKS, "--by user --join u.csv", 'u.csv has no column "user"', status=2
        )
        self.assert_refuses(CLICKS, "--join u.csv", "add --by", status=2)
        self.assert_refuses(CLICKS, "--by user --as-of u.csv", "add --sort", status=2)
        self.assert_refuses(
            CLICKS, "--by user --join none.csv", "none.csv does not exist"
        )


class Commands(GroupTest):
    def test_it_runs_in_the_callers_folder_on_a_standing_cluster(self):
        self.write("last.sh", "echo reporter:counter:g,runs,1 >&2; sed -n '1p;$p'")
        self.write("t.csv", CLICKS)
        self.addCleanup(self.faro, "cluster stop --cluster c")
        self.faro("cluster start --cluster c --workers 2")
        report = self.faro_json(
            "group t.csv --cluster c --by user --select user,ms --output o.jsonl --exec",
            "sh last.sh",
        )
        self.assertEqual(self.read("o.jsonl"), '{"user":"b","ms":7}\n')
        self.assertEqual(report["counters"]["runs"], 1)

    def test_it_is_fed_csv_whatever_the_input(self):
        self.write("t.jsonl", '{"k":"a,b","v":1}\n')
        self.assertEqual(self.group("t.jsonl --by k --exec cat"), 'k,v\n"a,b",1\n')

    def test_a_failure_shows_its_status_and_its_log(self):
        self.assert_refuses(
            CLICKS,
            "--by user --exec 'echo no luck >&2; exit 3'",
            "4 times",
            "status 3",
            "no luck",
        )

    def test_a_hang_times_out(self):
        self.assert_refuses(
            CLICKS,
            "--by user --exec 'sleep 600' --task-timeout 300ms",
            "--task-timeout",
        )

    def test_a_bad_row_is_shown(self):
        self.assert_refuses(
            CLICKS,
            "--by user --exec 'cat; echo 1,2,3,4,5'",
            "the result of step 1",
            "1,2,3,4,5",
        )

    def test_unread_input_is_a_warning(self):
        self.write("t.csv", CLICKS)
        self.assertIn(
            "without reading", self.shell("faro group t.csv --exec 'echo a'").stderr
        )


class Steps(GroupTest):
    def test_explain_counts_the_shuffles(self):
        for options, plan in {
            "--by user --top 1": "1 step and 1 shuffle",
            "--where user=a": "1 step and 0 shuffles",
            "--by user --agg n=count --having 'n>1'": "1 step and 1 shuffle",
            "--by user,ts:day --agg n=count --then --by user --sort ts --running-sum n": "1 step and 1 shuffle",
            "--by user --sort ts --session 1h --agg n=count --then --by user --agg max:n": "1 step and 1 shuffle",
            "--by user --agg n=count --then --by n --agg count": "2 steps and 2 shuffles",
        }.items():
            self.assertIn(plan, self.result(CLICKS, f"{options} --explain"), options)
        self.assertIn(
            "the top collector", self.group("t.csv --by user --top 1 --explain")
        )

    def test_only_the_last_steps_rows_are_counted_and_formatted(self):
        self.write("t.tsv", CLICKS.replace(",", "\t"))
        done = self.shell(
            "faro group t.tsv --by user --agg n=count --having n=2 --output o.tsv.gz; zcat o.tsv.gz"
        )
        self.assertEqual(done.stdout, "user\tn\na\t2\n")
        self.assertIn("wrote 1 row to", done.stderr)

    def test_json_keeps_its_values(self):
        self.write(
            "t.jsonl",
            '{"id":1,"lsn":1,"op":"I"}\n{"id":2,"lsn":2,"op":"I","x":[1, ""]}\n{"id":1,"lsn":3,"op":"D"}\n',
        )
        self.assertEqual(
            self.group("t.jsonl --by id --sort lsn:desc --top 1 --having 'op!=D'"),
            '{"id":2,"lsn":2,"op":"I","x":[1, ""]}\n',
        )

    def test_with_no_header_or_no_rows(self):
        self.assertEqual(
            self.result(
                "a,1\nb,2\na,3\n", "--no-header --by 1 --agg sum:2 --having '2>2'"
            ),
            "a,4\n",
        )
        self.assertEqual(
            self.result(CLICKS, "--where user=z --then --agg count,median:ms"),
            "count,median_ms\n0,\n",
        )

    def test_a_flag_twice_in_a_step(self):
        self.assert_refuses(CLICKS, "--top 1 --top 2", "--top", "--then", status=2)


if __name__ == "__main__":
    unittest.main()
