"""--add and --filter: what random_expressions_test.py cannot learn from DuckDB."""

import shlex
import unittest

from support import GroupTest

ORDERS = "shop,status,price,qty\nb,paid,19.99,6\na,open,5.00,100\na,sent,0.10,3000\nb,paid,,1\n"


class Expressions(GroupTest):
    def value(self, expression, table="a\n1\n", options=""):
        added = shlex.quote(f"result={expression}")
        return self.result(table, f"--add {added} --select result {options}").split(
            "\n"
        )[1:-1]

    def refuse(self, expression, *phrases, table=ORDERS, status=2):
        self.assert_refuses(
            table, f"--add {shlex.quote('x=' + expression)}", *phrases, status=status
        )

    def test_every_other_flag_can_use_an_added_column(self):
        flags = """--agg sum:total --by shop --add 'total=price * qty' --where 'total<1000'
            --filter "status in ('paid', 'sent') and total > 100" """
        self.assertEqual(
            self.result(ORDERS, flags.replace("\n", "")),
            "shop,sum_total\na,300.00\nb,119.94\n",
        )
        self.assertEqual(
            self.result(ORDERS, "--add 'n=qty * 2' --sort n:desc --top 2 --select n"),
            "n\n6000\n200\n",
        )

    def test_they_act_in_the_order_written(self):
        self.assertEqual(
            self.result(
                "a\n1\n2\n", "--add a=a+1 --filter 'a > 2' --add b=a*10 --add a=a+b"
            ),
            "a,b\n33,30\n",
        )
        self.assert_refuses(
            "a\n1\n", "--filter 'b > 0' --add b=a", 'no column "b"', status=2
        )

    def test_a_later_step_computes_with_aggregates(self):
        flags = "--by shop --agg n=count,s=sum:qty,all=collect:qty --then --add 'each=s / n' --add 'last=all[-1]'"
        self.assertEqual(
            self.result(ORDERS, flags),
            "shop,n,s,all,each,last\na,2,3100,100|3000,1550.0,3000\nb,2,7,6|1,3.5,1\n",
        )

    def test_decimals_are_exact_and_keep_their_mark(self):
        self.assertEqual(
            self.value("a + b", "a,b\n0.1,0.2\n99999999999999999.99,0.01\n"),
            ["0.3", "100000000000000000.00"],
        )
        self.assertEqual(
            self.result("a;b\n1,50;3\n", "--add c=a*b"), "a;b;c\n1,50;3;4,50\n"
        )

    def test_numbers_that_were_printed_from_floats_are_floats(self):
        self.assertEqual(
            self.value("a * a * a", "a\n0.3333333333333333\n"),
            [repr((1 / 3) * (1 / 3) * (1 / 3))],
        )

    def test_an_overflow_is_an_error_with_its_row(self):
        table = "a\n1\n9223372036854775807\n"
        self.refuse(
            "a + 1",
            "a + 1 overflows",
            "9223372036854775807",
            "line 3",
            table=table,
            status=1,
        )
        self.refuse(
            "a * 1.5 * a * a", "overflows", "38 digits", "line 3", table=table, status=1
        )
        self.assertEqual(self.value("a + 1", table, "--skip-bad-records 1"), ["2"])

    def test_a_branch_that_is_not_taken_cannot_fail(self):
        table = "kind,v\nn,4\nn,9\nn,-1\nword,oops\n"
        self.assertEqual(
            self.value("case when kind = 'n' and v > 0 then sqrt(v) end", table),
            ["2.0", "3.0", '""', '""'],
        )
        self.assertEqual(
            self.value("coalesce(try_cast(v as int), 0)", table), ["4", "9", "-1", "0"]
        )
        self.assertEqual(
            self.result(table, """--filter "kind like 'n%' and v > 4" """),
            "kind,v\nn,9\n",
        )
        self.assertEqual(
            self.value("v * 2", table, "--where kind=n"), ["8", "18", "-2"]
        )
        self.refuse(
            "v * 2",
            '"oops" in column v is not a number',
            "line 5",
            table=table,
            status=1,
        )

    def test_a_column_of_text_is_read_as_its_use_says(self):
        table = "zip,price,when\n00501,1.50,31/01/2024\n90210,2.00,01/02/2024\n"
        self.assertEqual(
            self.value("zip || '/' || price", table), ["00501/1.50", "90210/2.00"]
        )
        self.assertEqual(self.value("zip > 1000", table), ["false", "true"])
        self.assertEqual(self.value("zip = '00501'", table), ["true", "false"])
        self.assertEqual(self.value('"when" + 1', table), ["2024-02-01", "2024-02-02"])
        self.assertEqual(self.value("price", table), ["1.50", "2.00"])

    def test_a_table_with_no_values_has_no_wrong_types(self):
        self.assertEqual(
            self.result("a,t\n", "--add b=a*2 --add h=hour\\(t\\) --filter 'a > 1'"),
            "a,t,b,h\n",
        )

    def test_a_late_time_among_dates_is_not_cut_off(self):
        table = "d\n" + "2024-01-01\n" * 6000 + "2024-01-01 12:00:00\n"
        self.refuse("d + 1", "has a time", "--types d=datetime", table=table, status=1)

    def test_times_go_by_the_time_zone(self):
        table = "t\n2024-03-30T23:30:00Z\n"
        zone = "--time-zone Europe/Oslo"
        self.assertEqual(
            self.value("t::date || ' ' || hour(t)", table, zone), ["2024-03-31 0"]
        )
        self.assertEqual(
            self.value("t + interval 1 day", table, zone), ["2024-03-31 22:30:00Z"]
        )
        self.assertEqual(self.value("t > '2024-03-31'", table, zone), ["true"])

    def test_json_keeps_its_rows_and_has_lists_and_fields(self):
        self.write(
            "t.jsonl",
            '{"id":1,"geo":{"city":"Oslo"},"tags":["a","b"]}\n{"id":2,"tags":[]}\n',
        )
        self.assertEqual(
            self.group(
                "t.jsonl --add 'n=len(tags)' --add 'c=upper(geo.city)' --add 'ids=[id, n]'"
            ),
            '{"id":1,"geo":{"city":"Oslo"},"tags":["a","b"],"n":2,"c":"OSLO","ids":[1,2]}\n'
            '{"id":2,"tags":[],"n":0,"c":null,"ids":[2,0]}\n',
        )

    def test_a_mistake_has_a_caret_under_its_place(self):
        for expression, mistake, words in [
            ("price * (qty + ", "", "expected a value"),
            ("price * qyt", "qyt", "did you mean qty?"),
            ("price * status", "*", "cannot take a decimal and text"),
            ("1 + flor(price)", "flor", "did you mean floor?"),
            ("round()", "round", "does not take 0 arguments"),
            ("status = 'paid", "'paid", "never closed"),
            ("'é' || qty::money", "money", "no type"),
            ("date '2024-13-45'", "'2024", "is not a date"),
            ("regexp_matches(status, '(')", "regexp", "no pattern"),
            ("qty in (select 1)", "select", "no subquery"),
        ]:
            with self.subTest(expression):
                self.write("t.csv", ORDERS)
                error = self.faro(
                    "group t.csv --add", f"x={expression}", status=2
                ).stderr
                first, text, caret = error[error.index("error: ") :].split("\n")[:3]
                self.assertIn(words, first)
                self.assertEqual(
                    caret.index("^"), text.index(mistake) if mistake else len(text)
                )

    def test_a_filter_has_to_be_a_condition(self):
        self.assert_refuses(
            ORDERS,
            "--filter qty",
            "gives an integer, and has to give a boolean",
            status=2,
        )
        self.assert_refuses(ORDERS, "--add 'qty>=1'", "takes NAME=EXPR", status=2)

    def test_a_mistake_after_a_command_is_found_before_it_runs(self):
        self.assert_refuses(
            ORDERS,
            "--exec 'touch ran; cat' --then --filter 'a +'",
            "expected a value",
            status=2,
        )
        self.assertFalse((self.folder / "ran").exists())

    def test_length_and_nesting_have_limits(self):
        self.refuse("(" * 101 + "1" + ")" * 101, "nested past the limit of 100")
        self.refuse("qty" + " + qty" * 600, "limit of 1,000 operations")
        self.refuse(repr("x" * 70_000), "limit of 64")
        self.assertEqual(
            self.value(f"a in ({', '.join(map(str, range(5000)))})"), ["true"]
        )

    def test_long_texts_stay_within_the_memory(self):
        table = "n\n" + "100000\n" * 2000
        self.assertEqual(
            set(self.value("length(repeat('ab', n))", table, "--memory 16M")),
            {"200000"},
        )
        self.refuse(
            "repeat('ab', a)",
            "over the limit",
            "line 2",
            table="a\n2000000000\n",
            status=1,
        )

    def test_a_comparison_leaves_folders_unread(self):
        self.write_all(
            "d", {"day=1/a.csv": "v\n1\n", "day=2/a.csv": "v\n2\n" * 3 + '"\n'}
        )
        self.assertEqual(
            self.group("d --filter 'day < 2 and v + 1 > 0' --select v"), "v\n1\n"
        )


if __name__ == "__main__":
    unittest.main()
