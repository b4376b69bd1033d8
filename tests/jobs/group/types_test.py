"""A column is read by one rule through all the steps, and a computed value by none."""

import unittest

from support import GroupTest


class AcrossSteps(GroupTest):
    def test_the_rule_travels_with_the_column(self):
        for table, options, expected in [
            (
                "g\tv\na\t1.234\na\t5,5\nb\t900\nb\t7,25\n",
                "--by g --agg m=max:v --then --agg sum:m --strict",
                "sum_m\n2134\n",
            ),
            (
                "g,day\na,25/01/2024\na,02/03/2024\nb,04/01/2024\n",
                "--by g --agg last=max:day --having 'last>=2024-03-01'",
                "g,last\na,02/03/2024\n",
            ),
            (
                "g,v\na,-\nb,3\n",
                "--null - --by g --agg f=first:v --then --agg count:f,first:f",
                "count_f,first_f\n1,-\n",
            ),
        ]:
            self.assertEqual(self.result(table, options), expected)

    def test_a_computed_value_is_not_read_by_the_inputs_rules(self):
        table = "g,v\na,2\na,-2\nb,1\nb,0\n"
        options = "--null 0 --by g --agg s=sum:v --having 's<3'"
        self.assertEqual(self.result(table, options), "g,s\na,0\nb,1\n")
        table = "k\n" + "a\n" * 10 + "b\n" * 9 + "c\n" * 2
        options = "--by k --agg n=count --then --by n --agg count"
        self.assertEqual(self.result(table, options), "n,count\n2,1\n9,1\n10,1\n")

    def test_having_sees_what_select_drops_and_the_next_step_does_not(self):
        table = "k,t,state\na,1,open\na,2,shut\nb,1,open\n"
        latest = "--by k --sort t:desc --top 1 --select k,t"
        self.assertEqual(
            self.result(table, f"{latest} --having state=open"), "k,t\nb,1\n"
        )
        done = self.shell(
            f"faro group t.csv {latest} --then --where state=open", status=2
        )
        self.assertIn('no column "state"', done.stderr)

    def test_a_mistake_in_a_later_step_is_found_before_any_map(self):
        self.write("t.csv", "k,v\na,1\n")
        job = "group t.csv --by k --agg total=sum:v --then --by totl --output o.csv"
        result = self.faro_json(job, status=2)
        self.assertIn("did you mean total?", result["error"]["message"])
        self.assertEqual(result["counters"].get("Map input records", 0), 0)

    def test_booleans_can_be_summed(self):
        self.assertEqual(
            self.result("won\ntrue\nFALSE\n\nTrue\n", "--agg sum:won"), "sum_won\n2\n"
        )

    def test_collect_is_a_list_and_in_csv_is_escaped(self):
        table = "n,s\n1,a|b\n,\\\n"
        self.assertEqual(self.result(table, "--agg s=collect:s"), "s\na\\|b|\\\\\n")
        as_json = self.result(table, "--agg n=collect:n --output-format jsonl")
        self.assertEqual(as_json, '{"n":[1,null]}\n')


class Zones(GroupTest):
    def test_a_condition_is_in_the_given_zone(self):
        table = "at\n2024-03-01T23:30:00Z\n2024-03-01T22:30:00Z\n"
        options = "--time-zone Europe/Oslo --where 'at>=2024-03-02' --agg count"
        self.assertEqual(self.result(table, options), "count\n1\n")

    def test_a_time_with_no_zone_is_a_doubtful_guess_that_a_flag_settles(self):
        self.write("t.csv", "at\n2024-03-01 23:30:00\n")
        for options in ("--by at:day", "--where 'at<2024-03-02'"):
            job = f"faro group t.csv --time-zone Europe/Oslo {options} --agg count --strict"
            self.assertIn("--input-zone", self.shell(job, status=1).stderr)
        for zone, day in {"Europe/Oslo": "2024-03-01", "UTC": "2024-03-02"}.items():
            job = f"t.csv --time-zone Europe/Oslo --input-zone {zone} --by at:day --agg count --strict"
            self.assertEqual(self.group(job), f"at,count\n{day},1\n")


if __name__ == "__main__":
    unittest.main()
