"""The flags that ready rows and columns: keys of joins, names, lists, buckets, first rows and logs."""

import calendar
import gzip
import json
import random
import unittest
from datetime import datetime, timedelta

from support import GroupTest

ORDERS = "id,buyer,cents\n1,c2,10\n2,c1,20\n3,c9,40\n4,c2,80\n"
LOG = (
    r"""--pattern '^(?P<time>\S+) \[(?<level>\w+)\] (?:(?P<ms>\d+)ms )?(?P<text>.*)'"""
)


class Columns(GroupTest):
    def test_a_join_on_other_keys_than_the_groups(self):
        self.write("c.csv", "code,region\nc1,north\nc2,south\n")
        join = "--join c.csv --on buyer=code"
        self.assertEqual(
            self.result(ORDERS, f"{join} --sort id --select id,region"),
            "id,region\n1,south\n2,north\n3,\n4,south\n",
        )
        self.assertEqual(
            self.result(
                ORDERS, f"--add 'x=cents * 2' {join} --inner --by region --agg sum:x"
            ),
            "region,sum_x\nnorth,40\nsouth,180\n",
        )
        self.assertEqual(
            self.result(
                ORDERS, f"{join} --then --filter 'region is null' --agg sum:cents"
            ),
            "sum_cents\n40\n",
        )
        self.assert_refuses(
            ORDERS, "--join c.csv --on buyer", 'c.csv has no column "buyer"', status=2
        )

    def test_an_as_of_join_on_other_keys(self):
        self.write("r.csv", "who,id,rate\nc2,0,a\nc2,3,b\n")
        self.assertEqual(
            self.result(
                ORDERS,
                "--as-of r.csv --on buyer=who --inner --sort id:desc --select id,rate",
            ),
            "id,rate\n4,b\n1,a\n",
        )

    def test_drop_comes_after_the_flags_that_use_the_column(self):
        self.assertEqual(
            self.result(
                ORDERS,
                "--sort cents:desc --top 2 --lag id --drop cents,id --having 'id=3'",
            ),
            "buyer,lag_id\nc9,4\n",
        )
        self.assert_refuses(
            ORDERS, "--drop id --then --sort id", "was dropped", status=2
        )
        self.assert_refuses(
            ORDERS, "--drop id,buyer,cents", "leaves no column", status=2
        )

    def test_rename_takes_a_column_of_the_input_or_of_the_result(self):
        self.assertEqual(
            self.result(
                ORDERS, "--rename buyer=who,count=n --by who --agg count --head 1"
            ),
            "who,n\nc1,1\n",
        )
        self.assertEqual(
            self.result(ORDERS, "--rename id=cents,cents=id --where 'id>50'"),
            "cents,buyer,id\n4,c2,80\n",
        )
        self.assert_refuses(ORDERS, "--rename id=buyer", "two columns", status=2)
        self.assert_refuses(ORDERS, "--rename nope=x", 'no column "nope"', status=2)

    def test_what_is_dropped_from_json_is_gone(self):
        self.write("t.jsonl", '{"id":1,"secret":"s","geo":{"city":"Oslo","ip":"x"}}\n')
        self.assertEqual(
            self.group("t.jsonl --drop secret,geo --rename id=n"), '{"n":1}\n'
        )
        self.assertEqual(
            self.group("t.jsonl --drop geo --output-format csv"), "id,secret\n1,s\n"
        )
        self.assert_fails(
            "t.jsonl --drop geo.ip", "cannot take geo.ip out of geo", status=2
        )

    def test_explode(self):
        rows = [
            {"id": 1, "items": [{"sku": "a", "n": 2}, {"sku": "b", "n": 3}]},
            {"id": 2, "items": []},
            {"id": 3},
        ]
        self.write("t.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        self.assertEqual(
            self.group(
                "t.jsonl --explode items --add sku=items.sku --add n=items.n*2 --drop items --output-format csv"
            ),
            "id,sku,n\n1,a,4\n1,b,6\n",
        )
        table = "id,tags\n1,x|y\n2,y\n"
        split = """--add "tags=string_split(tags, '|')" --explode tags"""
        self.assertEqual(
            self.result(table, f"{split} --by tags --agg count"),
            "tags,count\nx,1\ny,2\n",
        )
        self.assert_refuses(
            table, "--explode tags", "is not one", "string_split", status=2
        )


class Buckets(GroupTest):
    TIMES = "k,t,v\na,2024-03-01 10:07:00,1\na,2024-03-01 10:59:59,2\nb,2024-11-30 23:00:00,4\n"

    def test_any_width(self):
        for width, starts in {
            "15m": [
                "2024-03-01T10:00:00",
                "2024-03-01T10:45:00",
                "2024-11-30T23:00:00",
            ],
            "6h": ["2024-03-01T06:00:00", "2024-11-30T18:00:00"],
            "2w": ["2024-02-26", "2024-11-18"],
            "quarter": ["2024-01-01", "2024-10-01"],
            "10y": ["2020-01-01"],
        }.items():
            printed = self.result(
                self.TIMES, f"--by t:{width} --agg count --drop count"
            )
            self.assertEqual(printed.split()[1:], starts)
        self.assert_refuses(self.TIMES, "--by t:0m", "not from 1", status=2)

    def test_a_wide_bucket_is_one_across_a_change_of_the_clocks(self):
        table = "t\n2024-03-31T00:30:00Z\n2024-03-31T02:30:00Z\n"
        self.assertEqual(
            self.result(table, "--by t:6h --agg count --time-zone Europe/Oslo"),
            "t,count\n2024-03-31T00:00:00+01:00,2\n",
        )

    def test_gaps_are_filled_within_each_group(self):
        self.assertEqual(
            self.result(self.TIMES, "--by k,t:20m --agg count,sum:v --fill-gaps"),
            "k,t,count,sum_v\na,2024-03-01T10:00:00,1,1\na,2024-03-01T10:20:00,0,\n"
            "a,2024-03-01T10:40:00,1,2\nb,2024-11-30T23:00:00,1,4\n",
        )
        table = "k,t\na,2024-01-05\nb,2024-02-01\na,2024-03-09\nb,2024-02-02\nb,\n"
        self.assertEqual(
            self.result(table, "--by t:month:desc,k --agg count --fill-gaps"),
            "t,k,count\n2024-03-01,a,1\n2024-02-01,a,0\n2024-02-01,b,2\n2024-01-01,a,1\n,b,1\n",
        )
        self.assert_refuses(
            table, "--by k --agg count --fill-gaps", "one time bucket", status=2
        )
        self.assert_refuses(
            "t\n1970-01-01\n2024-01-01\n",
            "--by t:1s --agg count --fill-gaps",
            "over the limit",
        )

    def test_the_hour_that_comes_twice_is_filled_twice(self):
        table = "t\n2024-10-26T23:10:00Z\n2024-10-27T02:10:00Z\n"
        printed = self.result(
            table, "--by t:hour --agg count --fill-gaps --time-zone Europe/Oslo"
        )
        self.assertEqual(
            [line[11:] for line in printed.split()[2:4]],
            ["02:00:00+02:00,0", "02:00:00+01:00,0"],
        )

    def test_a_window_of_months_follows_the_calendar(self):
        def month_before(time):
            month = (time.month - 2) % 12 + 1
            year = time.year - (month == 12)
            return time.replace(
                year, month, min(time.day, calendar.monthrange(year, month)[1])
            )

        draw = random.Random(1)
        start = datetime.fromisoformat("2023-01-25")
        rows = [
            (start + timedelta(hours=hour), draw.randrange(99))
            for hour in sorted(draw.sample(range(2500), 900))
        ]
        table = "t,v\n" + "".join(f"{t},{v}\n" for t, v in rows)
        windows = (
            [v for t, v in rows if month_before(end) <= t <= end] for end, _ in rows
        )
        self.assert_same_rows(
            self.result(table, "--sort t --rolling 1mo:sum:v,min:v --drop t,v").split()[
                1:
            ],
            [f"{sum(window)},{min(window)}" for window in windows],
        )


class FirstRows(GroupTest):
    def test_they_are_those_of_the_whole_result(self):
        self.write(
            "t.csv", "k,n\n" + "".join(f"{n * 7 % 50},{n}\n" for n in range(900))
        )
        for flags in [
            "",
            "--filter 'n % 9 = 4'",
            "--sort n:desc",
            "--by k --sort n:desc --number",
            "--by k --agg sum:n --having 'sum_n>8000'",
        ]:
            whole = self.group(f"t.csv {flags}").split()
            self.assertEqual(
                self.group(f"t.csv {flags} --head 20 --split-size 300").split(),
                whole[:21],
            )

    def test_little_more_is_read(self):
        rows = "n\n" + "".join(f"{n}\n" for n in range(200_000))
        self.write_all("d", {"a.csv": rows, "b.csv": rows})
        for flags, most in {"": 1000, "--filter 'n % 2 = 0'": 10_000}.items():
            result = self.faro_json(
                f"group d {flags} --head 3 --split-size 500K --output o.csv --overwrite"
            )
            self.assertLess(result["counters"]["Map input records"], most)


class Files(GroupTest):
    def test_a_log_is_a_table(self):
        lines = b"2024-03-01T10:00:00 [warn] 30ms slow, caf\xe9\r\n\r\n2024-03-01T09:00:00 [info] up\r\n"
        self.write("a.log.gz", gzip.compress(lines))
        self.assertEqual(
            self.group(f"a.log.gz {LOG} --sort time --drop time"),
            'level,ms,text\ninfo,,up\nwarn,30,"slow, caf\udce9"\n',
        )

    def test_a_line_that_does_not_match_is_not_lost_unsaid(self):
        self.write("a.log", "1 [a] x\n" * 600 + "  at trace\n2 [b] y\n")
        self.assert_fails(f"a.log {LOG}", "does not match --pattern", "line 601")
        self.assertEqual(
            self.group(f"a.log {LOG} --skip-bad-records 1 --agg count --split-size 99"),
            "count\n601\n",
        )
        self.assert_fails("a.log --pattern '(.*)'", "no named group", status=2)

    def test_each_row_can_have_its_file(self):
        self.write_all("d", {"a.csv": "v\n1\n", "b.csv": "v\n2\n"})
        self.write("e.jsonl", '{"v":1}\n')
        self.assertEqual(
            self.group("d --filename from"), "v,from\n1,d/a.csv\n2,d/b.csv\n"
        )
        self.assertEqual(
            self.group("d --filename f --where 'f~b' --select v"), "v\n2\n"
        )
        self.assertEqual(self.group("e.jsonl --filename f"), '{"v":1,"f":"e.jsonl"}\n')
        self.assert_fails("d --filename v", "has a column", status=2)

    def test_schema_tells_types_and_their_reasons(self):
        self.write("t.csv", "n;price;day;zip;id\n1;2,50;31/01/2024;00501;7\n")
        columns = self.faro_json("schema t.csv --types id=str")["columns"]
        self.assertEqual(
            [each["type"] for each in columns],
            ["64-bit integer", "64-bit float", "date", "text", "text"],
        )
        for column, words in zip(
            columns, ["first rows", "decimal comma", "day first", "codes", "--types"]
        ):
            self.assertIn(words, column["source"])
        self.assertRegex(self.faro("schema t.csv").stdout, r"\nday +date +inferred")
        self.assertIn("none.csv", self.faro("schema none.csv", status=1).stderr)


class Partitions(GroupTest):
    WRITE = "--partition-by day --output out"

    def setUp(self):
        super().setUp()
        self.result("day,v\n1,old\n2,old\n", self.WRITE)

    def test_only_the_folders_that_are_written_are_replaced(self):
        self.write("out/README", "mine")
        self.result(
            "day,v\n2,new\n3,new\n",
            f"{self.WRITE} --overwrite-partitions --compress gzip",
        )
        self.assertEqual(
            self.group("'out/day=*' --sort day --select day,v"),
            "day,v\n1,old\n2,new\n3,new\n",
        )
        self.assertEqual(self.read("out/README"), "mine")
        before = self.read_all("out")
        self.result("day,v\n", f"{self.WRITE} --overwrite-partitions")
        self.assertEqual(self.read_all("out"), before)

    def test_a_job_that_fails_or_is_refused_changes_nothing(self):
        self.write("out/day=2/notes.txt", "mine")
        before = self.read_all("out")
        flags = f"{self.WRITE} --overwrite-partitions"
        self.assert_refuses(
            "day,v\n1,1\n1,x\n", f"{flags} --sort v:num", "not a number"
        )
        self.assert_refuses("day,v\n1,1\n2,1\n", flags, "notes.txt, which no job wrote")
        self.assert_refuses(
            "day,h,v\n1,1,1\n",
            f"{flags} --partition-by h",
            "partitioned by day,",
            "by day, h",
        )
        self.assert_refuses(
            "day,v\n1,1\n",
            self.WRITE,
            "--overwrite-partitions to replace only",
            "--overwrite to delete every",
        )
        self.assert_refuses(
            "day,v\n1,1\n", f"{flags} --overwrite", "give one of them", status=2
        )
        self.assertEqual(self.read_all("out"), before)


if __name__ == "__main__":
    unittest.main()
