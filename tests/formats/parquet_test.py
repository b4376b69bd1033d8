"""Parquet that DuckDB and pyarrow write, and ours as they read it."""

import datetime
import random
import re
import shutil
import unittest
from decimal import Decimal

from tables import TableTest
from workbench import FARO, built_job, rerun_in

rerun_in("parquet-peers")

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

MOMENT = datetime.datetime.fromisoformat("1899-12-31T23:59:59.250+00:00")
EVERY_TYPE = pa.table(
    {
        "id": pa.array([10, 9, -1], pa.int16()),
        "huge": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "text": ["", None, "é,\n\x01"],
        "large": pa.array(["NA", "007", None], pa.large_string()),
        "bytes": [b"\xff\x00", b"", None],
        "fixed": pa.array([b"ab", None, b"\0\0"], pa.binary(2)),
        "real": [float("inf"), 1e-300, -0.1],
        "single": pa.array([0.1, None, 3e38], pa.float32()),
        "price": pa.array(
            [Decimal("-0.05"), None, Decimal("12.50")], pa.decimal128(9, 2)
        ),
        "wide": pa.array([Decimal(10**37), None, Decimal(-1)], pa.decimal128(38, 0)),
        "flag": [True, None, False],
        "day": [datetime.date(1, 1, 1), datetime.date(2024, 2, 29), None],
        "millis": pa.array([MOMENT, None, MOMENT], pa.timestamp("ms", "Europe/Oslo")),
        "nanos": pa.array([1, -1, 2**63 - 1], pa.timestamp("ns")),
        "far": pa.array([2**62, None, 0], pa.timestamp("us")),
        "clock": pa.array([1, 86_399_999_999, None], pa.time64("us")),
        "length": pa.array([5, None, -7], pa.duration("ms")),
        "nothing": pa.nulls(3),
    }
)


class Parquet(TableTest):
    name = "t.parquet"

    def sql(self, query):
        with duckdb.connect(
            config={"autoinstall_known_extensions": False}
        ) as connection:
            return connection.execute(query.replace("@", f"{self.folder}/")).fetchall()

    def store(self, table, **options):
        pq.write_table(table, self.folder / self.name, **options)

    def load(self, name):
        return pq.read_table(self.folder / name)

    def test_every_type_survives_the_trip_in_a_file_and_in_folders(self):
        self.store(EVERY_TYPE)
        self.group(None, "--sort id --output o.parquet --compress zstd")
        self.assertTrue(self.load("o.parquet").equals(EVERY_TYPE.sort_by("id")))
        self.group(None, "--partition-by id --output parts")
        self.assertTrue(
            self.load("parts/id=9/part-r-00000.parquet").equals(
                EVERY_TYPE.slice(1, 1).drop(["id"])
            )
        )

    def test_duckdb_reads_back_its_own_types(self):
        self.sql(
            """copy (select i::int i, uuid() u, (i / 7)::decimal(20, 3) d, ['a', '', null][i % 3 + 1] s,
                timestamp '2024-01-01' + to_microseconds(i * 999) t, 'infinity'::date never, '{"a": 1}'::json j
                from range(200000) r(i)) to '@t.parquet' (row_group_size 10000)"""
        )
        self.group(None, "--sort t:desc --split-size 300K --output o.parquet")
        self.assertEqual(
            self.sql("describe from '@o.parquet'"),
            self.sql("describe from '@t.parquet'"),
        )
        ours, theirs = "from '@o.parquet'", "from '@t.parquet' order by t desc"
        self.assertTrue(self.sql(ours) == self.sql(theirs))

    def test_on_stdout_it_is_csv_and_keys_order_by_their_types(self):
        self.store(
            EVERY_TYPE.append_column(
                "kind", pa.array(["b", "a", "b"]).dictionary_encode()
            )
        )
        self.assert_gives(
            None,
            "--by id --select id,price,millis,kind",
            "id,price,millis,kind\n-1,12.50,1899-12-31 23:59:59.25Z,b\n9,,,a\n10,-0.05,1899-12-31 23:59:59.25Z,b\n",
        )
        self.assert_gives(None, "--sort real:desc --select id", "id\n10\n9\n-1\n")
        self.assert_gives(
            None, "--by text --agg count", 'text,count\n"",1\n"é,\n\x01",1\n,1\n'
        )

    def test_computed_columns_have_types(self):
        self.store(EVERY_TYPE)
        self.group(
            None,
            "--agg count,sum:id,sum:price,mean:price,max:day,collect:large --output o.parquet",
        )
        found = self.load("o.parquet")
        self.assertEqual(
            list(found.to_pylist()[0].values()),
            [
                3,
                18,
                Decimal("12.45"),
                6.225,
                datetime.date(2024, 2, 29),
                ["NA", "007", None],
            ],
        )
        self.assertEqual(
            found.schema.types[:4],
            [pa.int64(), pa.int64(), pa.decimal128(38, 2), pa.float64()],
        )

    def test_text_gets_the_narrowest_type_that_holds_all_of_it(self):
        row = "1,1,007,2024-03-01,2024-03-01T10:00:00+01:00,true,1\n"
        last = "NA,0.5,8,,,,0.12345678901234567891\n"
        self.group(
            "n,x,id,day,at,ok,exact\n" + row * 6000 + last,
            "--output o.parquet",
            "t.csv",
        )
        self.assertEqual(
            [str(kind) for kind in self.load("o.parquet").schema.types],
            [
                "int64",
                "double",
                "string",
                "date32[day]",
                "timestamp[us, tz=UTC]",
                "bool",
                "decimal128(38, 20)",
            ],
        )
        self.group(
            '{"n":1,"s":"2","m":1}\n{"n":null,"s":"","m":"x","l":[1]}\n',
            "--output j.parquet",
            "t.jsonl",
        )
        self.assertEqual(
            self.sql("from '@j.parquet'"), [(1, "2", "1", None), (None, "", "x", [1])]
        )

    def test_a_guess_of_the_types_yields_to_a_late_value(self):
        usual = "1,1.5,2024-03-01,2024-03-01 10:00:00.25,-0.0,12345678901234567\n"
        for last, types in {
            "-2,7,,2024-03-01 10:00:00,1e3,1": "int64 double date32 timestamp double int64",
            "2.5,0.12345678901234567891,0099-01-01,2024-03-01 10:00:00Z,x,0.5": "double decimal128 string string string decimal128",
        }.items():
            table = "a,b,c,d,e,f\n" + usual * 21_000 + last
            self.group(table, "--output o.parquet --overwrite", "t.csv")
            found = self.load("o.parquet")
            names = [re.match(r"\w+", str(type))[0] for type in found.schema.types]
            self.assertEqual(names, types.split())
            first = ",".join(map(str, found.slice(0, 1).to_pylist()[0].values()))
            self.assertRegex(
                first,
                r"^1(\.0)?,1\.50*,2024-03-01,2024-03-01 10:00:00\.250*,-0\.0,12345678901234567(\.0)?$",
            )

    def test_a_dictionary_may_have_nulls_change_and_give_way_to_plain_values(self):
        rng = random.Random(1)
        keys = [
            rng.choice([None, "", "a", f"k{n // 3000}", f"long {n}" * (n > 9000)])
            for n in range(20_000)
        ]
        table = pa.table({"k": keys, "v": range(len(keys))})
        self.store(
            table,
            row_group_size=6000,
            dictionary_pagesize_limit=2000,
            data_page_size=500,
            write_batch_size=100,
        )
        for flags, query in {
            "--by k --agg count,sum:v": "select k, count(*), sum(v) from T group by k order by k",
            "--by k --sort v:desc --top 1": "select k, max(v) from T group by k order by k",
            "--where k=a --where 'v>5000'": "from T where k = 'a' and v > 5000",
            "--where 'k!=a' --by k --agg max:v": "select k, max(v) from T where k is distinct from 'a' group by k order by k",
        }.items():
            with self.subTest(flags):
                self.group(None, f"{flags} --output o.parquet --overwrite")
                self.assertTrue(
                    self.sql("from '@o.parquet'")
                    == self.sql(query.replace("T", "'@t.parquet'"))
                )

    def test_one_file_is_the_row_groups_of_all_its_reducers(self):
        texts = [f"t{n % 9}".ljust(4000) for n in range(9000)]
        table = pa.table({"n": range(9000), "text": texts})
        self.store(table, compression="none", use_dictionary=False, row_group_size=200)
        self.group(None, "--sort n:desc --output o.parquet")
        found = pq.ParquetFile(
            self.folder / "o.parquet", page_checksum_verification=True
        )
        self.assertTrue(found.read().equals(table.sort_by([("n", "descending")])))
        least = [found.metadata.row_group(i).column(0).statistics.min for i in range(4)]
        self.assertEqual((least, least[-1]), (sorted(set(least), reverse=True), 0))
        self.assertEqual(
            self.sql("select trim(text) from '@o.parquet' where n = 4000"), [("t4",)]
        )

    def test_folders_give_their_columns_back(self):
        self.sql(
            "copy (select i, i % 2 n, 'a/b' s from range(3) r(i)) to '@d' (format parquet, partition_by (n, s))"
        )
        self.assert_gives(None, "--sort i", "i,n,s\n0,0,a/b\n1,1,a/b\n2,0,a/b\n", "d")
        self.group(None, "--partition-by s --output again", "d")
        self.assertEqual(
            self.sql("select sum(n), max(s) from '@again/*/*.parquet'"), [(1, "a/b")]
        )

    def test_a_job_reads_and_writes_it(self):
        rows = {
            "name": ["a", ""],
            "count": [1, 2],
            "price": [None, 0.5],
            "time": [None, MOMENT],
            "paid": [True, None],
        }
        self.store(pa.table(rows))
        job = f"run {built_job('ends_job')} -D job=typed --input t.parquet --output-format parquet"
        self.faro(f"{job} --output o")
        self.faro(f"{job} --split-size 100 --one-file --output one")
        for output in ["o", "one"]:
            self.assertEqual(self.load(output).to_pydict(), rows)
        self.assertIn(
            "faro::Columns",
            self.faro("run sort --input t.parquet --output l", status=1).stderr,
        )

    def test_no_rows_keep_their_columns(self):
        self.store(EVERY_TYPE.slice(0, 0))
        self.group(None, "--output o.parquet")
        self.assertEqual(self.load("o.parquet").schema, EVERY_TYPE.schema)
        self.assert_gives(None, "--agg count", "count\n0\n")

    def test_nested_columns_as_text(self):
        lists = [["a|b", None, "\\"], []]
        self.store(pa.table({"s": [{"x": 1, "y": 2}, None], "l": lists, "a": [7, 8]}))
        self.assert_gives(None, "", "l,a,s.x,s.y\na\\|b||\\\\,7,1,2\n,8,,\n")
        self.assert_gives(None, "--where a=7 --select s", 's\n"{""x"":1,""y"":2}"\n')

    def test_an_error_and_an_explanation_count_rows(self):
        self.store(
            pa.table({"v": ["x1" if n == 2345 else f"{n}" for n in range(3000)]}),
            row_group_size=100,
        )
        self.assert_refuses(None, "--agg sum:v --split-size 2K", "t.parquet, row 2346")
        story = self.group(None, "--by v --explain --limit 103").stdout
        self.assertIn('"102"', story)
        self.assertNotIn('"103"', story)

    def test_damage_and_excess_are_errors_that_name_the_file(self):
        self.store(pa.table({"v": range(50_000)}), write_page_checksum=True)
        whole = (self.folder / self.name).read_bytes()
        flipped = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
        for damaged in [whole[:-1], whole[:5000], flipped]:
            self.assert_refuses(damaged, "--agg sum:v", "t.parquet", "damaged")
        self.store(pa.table({"v": ["x" * 100_000_000]}), compression="zstd")
        self.assert_refuses(None, "--memory 16M", "t.parquet", "--memory")

    def test_where_skips_the_row_groups_that_cannot_pass(self):
        self.sql(
            """copy (select i, 'k' || lpad(i::text, 6, '0') s, (i / 100)::decimal(9, 2) d,
                timestamp '2024-01-01' + to_seconds(i) t from range(40960) r(i))
                to '@t.parquet' (row_group_size 4096)"""
        )
        for condition, rows in {
            "i<=4096": 4097,
            "s>k040000": 959,
            "d=100": 1,
            "t<2024-01-01T00:01": 60,
        }.items():
            report = self.faro_json(
                "group t.parquet --agg count --output o.csv --overwrite --where",
                condition,
            )
            self.assertEqual(self.read("o.csv"), f"count\n{rows}\n")
            self.assertEqual(
                report["counters"]["Map input records"], -(-rows // 4096) * 4096
            )

    def test_types_last_through_steps_and_joins(self):
        self.store(EVERY_TYPE)
        self.group(
            None, "--sort id:desc --having id!=0 --then --sort id --output o.parquet"
        )
        self.assertTrue(self.load("o.parquet").equals(EVERY_TYPE.sort_by("id")))
        self.write("ids.csv", "id\n9\n")
        self.faro("group ids.csv --by id --join t.parquet --output j.parquet")
        self.assertTrue(
            self.load("j.parquet")
            .drop(["id"])
            .equals(EVERY_TYPE.slice(1, 1).drop(["id"]))
        )

    def test_a_lost_worker_changes_no_byte(self):
        self.store(pa.table({"v": range(100_000)}), row_group_size=5000)
        options = "--sort v:desc --split-size 100K"
        self.group(None, f"{options} --output a.parquet")
        self.group(None, f"{options} --chaos 3 --output b.parquet")
        self.assertTrue(self.read("a.parquet") == self.read("b.parquet"))

    def test_a_build_without_the_part_says_how_to_get_it(self):
        self.store(EVERY_TYPE)
        bare = self.top / "bare"
        (bare / "lib/faro").mkdir(parents=True)
        shutil.copy(FARO, bare)
        shutil.copy(FARO.parent / "lib/faro/group.so", bare / "lib/faro")
        said = self.command(bare / "faro", "group", self.name, status=1).stderr
        self.assert_says(said, f"{self.name} needs", f"{bare}/lib/faro/add-parquet")


if __name__ == "__main__":
    unittest.main()
