"""Random typed tables, through every format and through Python."""

import random
import unittest
import uuid
from decimal import Decimal

from workbench import rerun_in

rerun_in("newest-python")

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from support import PackageTest, faro

TEXTS = ["", "a", "1.10", "007", "NA", 'é,"\n', "\x00\x01", "x|y\\", "2024-03-01"]
RISKS = ["low", "medium", "high", "unused"]


def whole(bits, signed=True):
    least, most = (
        (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    )
    return lambda pick: pick.choice([least, most, 0, pick.randint(least, most)])


def decimal(digits, places):
    return lambda pick: Decimal(
        f"{pick.randrange(1 - 10**digits, 10**digits)}e-{places}"
    )


def real(pick):
    return pick.choice([0.1, -2.5, 1e-300, 1e22, pick.random(), pick.randrange(99) / 4])


def near(unit):
    """Ticks of a time that Python's datetime can hold."""
    return lambda pick: (
        pick.randrange(-(10**9), 4 * 10**9) * unit + pick.randrange(unit)
    )


# Each of these survives text too.
PLAIN = {
    **{pa.type_for_alias(f"int{bits}"): whole(bits) for bits in (8, 16, 32, 64)},
    **{pa.type_for_alias(f"uint{bits}"): whole(bits, False) for bits in (8, 32)},
    pa.float64(): real,
    pa.bool_(): lambda pick: pick.random() < 0.5,
    pa.date32(): lambda pick: pick.randrange(-700_000, 2_900_000),
    pa.timestamp("ms"): near(10**3),
    pa.timestamp("ns"): near(10**9),
    pa.timestamp("us", "Asia/Tokyo"): near(10**6),
}
SCALARS = {
    **PLAIN,
    pa.uint64(): whole(64, False),
    pa.float32(): lambda pick: np.float32(pick.random() * 1e6),
    pa.float16(): lambda pick: np.float16(pick.choice([6e-8, 65504, pick.random()])),
    pa.decimal128(9, 2): decimal(9, 2),
    pa.decimal128(38, 10): decimal(38, 10),
    pa.decimal256(60, 30): decimal(60, 30),
    pa.string(): lambda pick: pick.choice(TEXTS),
    pa.large_string(): lambda pick: pick.choice(TEXTS),
    pa.binary(): lambda pick: pick.randbytes(pick.randrange(4)),
    pa.binary(3): lambda pick: pick.randbytes(3),
    pa.timestamp("us"): lambda pick: pick.choice(
        [2**63 - 1, 1 - 2**63, 2**62, -(2**61), 0]
    ),
    pa.timestamp("ns", "+05:30"): near(10**9),
    pa.time32("ms"): lambda pick: pick.randrange(86_400_000),
    pa.time64("ns"): lambda pick: pick.randrange(86_400 * 10**9),
    pa.duration("ns"): whole(64),
    pa.duration("ms"): whole(40),
    pa.null(): lambda _: None,
}


def any_type(pick, depth=0):
    """With what makes a value of it."""
    shape = pick.choice(
        ["scalar"] * (3 + 3 * depth) + ["list", "struct", "map"] * (depth < 2)
    )
    if shape == "scalar":
        return pick.choice(list(SCALARS.items()))
    (first, make), (second, make_other) = (
        any_type(pick, depth + 1),
        any_type(pick, depth + 1),
    )

    def some(pick):
        return [maybe(make, pick) for _ in range(pick.randrange(3))]

    if shape == "list":
        return pick.choice([pa.list_, pa.large_list])(first), some
    if shape == "map":
        return pa.map_(pa.int32(), first), lambda pick: list(enumerate(some(pick)))
    fields = pa.struct({"a": first, 'b"': second})
    return fields, lambda pick: {"a": maybe(make, pick), 'b"': maybe(make_other, pick)}


def maybe(make, pick):
    return None if pick.random() < 0.2 else make(pick)


def random_table(pick, types, count):
    columns = {"n": pa.array(range(count), pa.int32())}
    for number, (kind, make) in enumerate(types):
        columns[f"c{number}"] = pa.array(
            [maybe(make, pick) for _ in range(count)], kind
        )
    return pa.table(columns)


class TypesTest(PackageTest):
    def assert_same(self, table, expected):
        self.assertEqual(table.column_names, expected.column_names)
        for name in expected.column_names:
            self.assertEqual(table[name].type, expected[name].type, name)
            self.assertTrue(
                table[name].equals(expected[name]), f"{table[name]} != {expected[name]}"
            )

    def stored(self, table, name="out.parquet", **options):
        table.write(name, overwrite=True, sync=False, **options)
        return pq.read_table(name)

    def test_every_type_survives_parquet_frames_steps_and_functions(self):
        for seed in range(6):
            pick = random.Random(seed)
            types = [*SCALARS.items()] * (seed < 2) + [
                any_type(pick) for _ in range(12)
            ]
            count = [40, 0, 1, 700][seed % 4]
            made = random_table(pick, types, count)
            ids = [
                maybe(lambda pick: uuid.UUID(int=pick.getrandbits(128)).bytes, pick)
                for _ in range(count)
            ]
            made = made.append_column("id", pa.array(ids, pa.uuid()))
            pq.write_table(made, "in.parquet", row_group_size=300)
            table = pq.read_table("in.parquet")
            for source in ("in.parquet", table):
                rows = faro.read(source)
                shuffled = rows.group_by("n:desc").top(1).group_by([], sort="n")
                for way, result in {"copy": rows, "two steps": shuffled}.items():
                    with self.subTest(seed=seed, way=way, frame=source is table):
                        self.assert_same(self.stored(result), table)
                        self.assert_same(result.to_arrow().read_all(), table)
            if count >= 700:
                through = (
                    faro.read(table)
                    .group_by([])
                    .apply_batches(lambda _, batches: batches)
                )
                self.assert_same(self.stored(through), table)

    def test_values_survive_each_pair_of_formats_and_rows_in_python(self):
        for seed in range(3):
            table = random_table(random.Random(seed), PLAIN.items(), 30)
            pq.write_table(table, "in.parquet")
            expected = self.written(faro.read("in.parquet"))
            for first in ("csv", "jsonl", "parquet"):
                self.written(faro.read("in.parquet"), f"first.{first}")
                for second in ("csv", "jsonl", "parquet"):
                    self.written(faro.read(f"first.{first}"), f"second.{second}")
                    with self.subTest(seed=seed, first=first, second=second):
                        self.assertEqual(
                            self.written(faro.read(f"second.{second}")), expected
                        )
            mapped = self.stored(faro.read("in.parquet").map(lambda row: row))
            self.assertEqual(mapped.to_pylist(), table.to_pylist())

    def test_nested_values_pass_through_json_and_functions(self):
        rows = [
            {"k": 1, "tags": ["x", None], "geo": {"city": "Oslo", "at": [59.9, 10.75]}},
            {"k": 2, "tags": [], "geo": None},
        ]
        self.assertEqual(
            self.stored(faro.read(pa.Table.from_pylist(rows))).to_pylist(), rows
        )
        self.written(faro.read("out.parquet"), "t.jsonl")
        table = faro.read("t.jsonl")
        self.assertEqual([dict(row) for row in table], rows)
        self.assertEqual([row["geo.city"] for row in table], ["Oslo", None])
        self.assertEqual(self.stored(table).to_pylist(), rows)
        mapped = table.map(lambda row: row)
        self.assertEqual(self.stored(mapped).to_pylist(), rows)
        self.assertEqual(mapped.to_polars().to_dicts(), rows)
        self.assertEqual(mapped.to_pandas().to_dict("records"), rows)
        self.assertEqual(
            list(mapped.group_by("geo.city").agg("count")), [("Oslo", 1), (None, 1)]
        )

    def test_frames_come_back_as_they_went(self):
        frame = pd.DataFrame(
            {
                "at": pd.to_datetime([1, None, 2**60], utc=True).tz_convert(
                    "Asia/Tokyo"
                ),
                "took": pd.to_timedelta([1, 90, None]),
                "id": pd.array([2**62 + 1, None, 0], "Int64"),
                "small": np.array([1, 2, 255], "uint8"),
                "single": np.array([0.1, 2, np.nan], "float32"),
                "risk": pd.Categorical(["high", None, "low"], RISKS, ordered=True),
            }
        )
        pd.testing.assert_frame_equal(faro.read(frame).to_pandas(), frame)
        self.stored(faro.read(frame))
        pd.testing.assert_frame_equal(faro.read("out.parquet").to_pandas(), frame)
        polars = pl.from_pandas(frame).with_columns(
            pl.col("risk").cast(pl.String).cast(pl.Enum(RISKS))
        )
        back = faro.read(polars).to_polars()
        self.assertEqual((back.schema, back.equals(polars)), (polars.schema, True))
        for source in (frame, polars, "out.parquet"):
            ordered = faro.read(source).where("risk >= low").group_by([], sort="risk")
            self.assertEqual([row.risk for row in ordered], ["low", "high"])

    def test_files_of_different_schemas_make_one(self):
        pq.write_table(
            pa.table({"v": pa.array([-1], pa.int8()), "s": ["1.10"]}), "a.parquet"
        )
        later = {
            "v": pa.array([2**32 - 1], pa.uint32()),
            "s": pa.array(["2"], pa.large_string()),
            "new": [[1]],
        }
        pq.write_table(pa.table(later), "b.parquet")
        both = self.stored(faro.read(["a.parquet", "b.parquet"]))
        self.assertEqual(
            both.to_pydict(),
            {"v": [-1, 2**32 - 1], "s": ["1.10", "2"], "new": [None, [1]]},
        )
        self.assertEqual(both["v"].type, pa.int64())
        pq.write_table(pa.table({"v": ["x"]}), "c.parquet")
        error = self.failure(faro.read(["a.parquet", "c.parquet"]))
        self.assert_says(str(error), "8-bit integer in a.parquet", "text in c.parquet")

    def test_join_keys_match_by_value(self):
        pq.write_table(
            pa.table({"k": [1.0, 2.5], "name": ["one", "half"]}), "names.parquet"
        )
        frame = pa.table({"k": pa.array([Decimal("2.50"), Decimal("1.00")])})
        for left in (self.table("k\n2.50\n1\n"), faro.read(frame)):
            self.assertEqual(
                [row.name for row in left.group_by("k").join("names.parquet")],
                ["one", "half"],
            )

    def test_a_query_gives_the_same_rows_as_one_job_or_as_several_through_parquet(self):
        """Apart, no step can be fused with another, reuse its order or drop its columns."""
        steps = [
            "--by g --sort t --top 3 --lag v --rank",
            "--by g,h --sort t --running-sum v",
            "--by g --sort t --having 'v>0'",
            "--by g,h --agg v=sum:v,t=max:t",
            "--by g --sort t --agg h=first:h,v=max:v,t=min:t",
            "--by h --sort v:desc,t --top 2 --select t,v,h,g",
            "--where 'v!=' --by t:day --agg g=min:g,h=last:h,v=count",
            "--by g --join names.parquet --select g,h,t,v",
            "--sort t:desc --top 20",
        ]
        pq.write_table(
            pa.table({"g": ["a", "b", "b"], "name": ["x", "y", "z"]}), "names.parquet"
        )
        for seed in range(14):
            pick = random.Random(seed)
            values = {
                "g": [pick.choice(["a", "b", "", None]) for _ in range(200)],
                "h": pa.array(
                    [pick.choice([9, 10, None]) for _ in range(200)], pa.int16()
                ),
                "t": pa.array(
                    [pick.randrange(10**6) for _ in range(200)], pa.timestamp("ms")
                ),
                "v": [maybe(decimal(4, 2), pick) for _ in range(200)],
            }
            pq.write_table(pa.table(values), "0.parquet", row_group_size=50)
            chosen = pick.sample(steps, 3)
            for number, step in enumerate(chosen):
                self.faro(
                    f"group {number}.parquet {step} --output {number + 1}.parquet --overwrite"
                )
            self.faro(
                f"group 0.parquet {' --then '.join(chosen)} --output all.parquet --overwrite --split-size 1K"
            )
            with self.subTest(chosen):
                self.assert_same(
                    pq.read_table("all.parquet"), pq.read_table("3.parquet")
                )

    def test_batches_are_bounded_by_bytes(self):
        def grow(_):
            yield from ({"s": "y"} for _ in range(3000))
            yield from ({"s": "x" * 100_000} for _ in range(300))

        counted = self.table("k\na\n", memory="16M").map(grow).agg("count")
        self.assertEqual(list(counted), [(3300,)])
        pq.write_table(
            pa.table({"s": ["y"] * 5000 + ["x" * 100_000] * 3000}), "long.parquet"
        )
        long = faro.read("long.parquet", memory="16M").agg("count", "distinct:s")
        self.assertEqual(list(long), [(8000, 2)])
        wide = pa.table({f"c{n}": [n, None] for n in range(3000)})
        pq.write_table(wide, "wide.parquet")
        self.assertTrue(self.stored(faro.read("wide.parquet")).equals(wide))


if __name__ == "__main__":
    unittest.main()
