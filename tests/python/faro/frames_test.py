"""pandas, Polars, Arrow, pytest and a notebook, under conda-forge's newest Python."""

import random
import sys
import time
import unittest
from datetime import UTC, date, datetime
from decimal import Decimal

from workbench import rerun_in

rerun_in("newest-python")

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from jupyter_client.manager import start_new_kernel
from support import PackageTest, faro

NOON = datetime.fromisoformat("2024-03-01 12:00:00.25")
EVERY_TYPE = {
    "int": [1, None, -(2**63)],
    "float": [5.0, None, 1e-300],
    "text": ["007", None, ""],
    "flag": [True, None, False],
    "date": [date(1969, 12, 31), None, date(2024, 2, 29)],
    "time": [NOON, None, NOON.replace(microsecond=0)],
    "zoned": [NOON.replace(tzinfo=UTC), None, NOON.replace(year=1900, tzinfo=UTC)],
    "decimal": [Decimal("1.10"), None, Decimal("-0.05")],
}


def peak_of(amounts):
    debt = peak = 0
    for cents in amounts:
        debt = max(0, debt + cents - 50)
        peak = max(peak, debt)
    return peak


class FramesTest(PackageTest):
    def test_results_equal_pandas_on_random_tables(self):
        for seed in range(6):
            pick = random.Random(seed)
            count = pick.choice([5, 300, 20_000])
            keys = pick.choice(
                [["a", "B", 'é,"', "x\ny"], range(-3, 400), [0.5, 10.25, 2.0]]
            )
            events = pd.DataFrame(
                {
                    "key": pick.choices(keys, k=count),
                    "time": pd.to_datetime(
                        [pick.randrange(10**5) for _ in range(count)], unit="s"
                    ),
                    "cents": [pick.randrange(100) for _ in range(count)],
                }
            )
            groups = events.sort_values("time", kind="stable").groupby("key")
            expected = groups.cents.apply(peak_of).rename("peak").reset_index()
            source = ["t.csv", "t.parquet", "t.jsonl"][seed % 3]
            events.to_csv("t.csv", index=False)
            events.to_parquet("t.parquet")
            events.to_json("t.jsonl", orient="records", lines=True, date_format="iso")
            for table in [faro.read(source, split_size="16K"), faro.read(events)]:
                with self.subTest(seed=seed):
                    peaks = table.group_by("key", sort="time").apply(
                        lambda key, rows: {
                            "key": key,
                            "peak": peak_of(row.cents for row in rows),
                        }
                    )
                    pd.testing.assert_frame_equal(
                        peaks.to_pandas().sort_values("key", ignore_index=True),
                        expected,
                    )

    def test_every_type_comes_in_and_goes_out(self):
        for repeats in [1, 400]:  # Few rows go one by one, and many by columns.
            columns = {name: values * repeats for name, values in EVERY_TYPE.items()}
            arrow = pa.table(columns)
            for source in [
                arrow,
                arrow.to_reader(),
                pl.DataFrame(columns),
                arrow.to_pandas(types_mapper=pd.ArrowDtype),
            ]:
                with self.subTest(type(source)):
                    self.assertEqual(pa.table(faro.read(source)).to_pydict(), columns)
            self.assertEqual(
                faro.read(arrow).to_polars().to_dict(as_series=False), columns
            )
            faro.read(arrow).map(lambda row: row).write(f"{repeats}.parquet")
            self.assertEqual(pq.read_table(f"{repeats}.parquet").to_pydict(), columns)
        frame = faro.read(arrow).to_pandas()
        self.assertEqual(
            [frame[name].dtype.kind for name in ("int", "flag", "time", "zoned")],
            list("ibMM"),
        )
        self.assertEqual(frame.isna().sum().tolist(), [400] * len(EVERY_TYPE))

    def test_an_empty_result_and_a_named_index(self):
        frame = pd.DataFrame({"n": [1, 2]}, pd.Index(["a", "b"], name="key"))
        self.assertEqual(list(faro.read(frame)), [("a", 1), ("b", 2)])
        nothing = faro.read(frame).where("n > 5")
        self.assertEqual(
            (
                nothing.to_pandas().shape,
                nothing.to_polars().shape,
                pa.table(nothing).shape,
            ),
            ((0, 2),) * 3,
        )

    def test_two_columns_with_one_heading_both_reach_every_frame(self):
        table, rows = self.table("v,v\n1,2\n"), [{"v": 1, "v_2": 2}]
        self.assertEqual(table.to_pandas().to_dict("records"), rows)
        self.assertEqual(table.to_polars().to_dicts(), rows)
        self.assertEqual(table.to_arrow().read_all().to_pylist(), rows)
        for library in ("pandas", "polars", "arrow"):
            same = table.group_by([]).apply_batches(lambda _, frames: frames, library)
            self.assertEqual([dict(row) for row in same], rows)

    def test_batches_of_each_library(self):
        sizes = {"a": 3, "b": 70_000, "c": 600}
        cells = "".join(
            f"{key},{n}\n" for key, size in sizes.items() for n in reversed(range(size))
        )
        groups = self.table("key,n\n" + cells + "d,0.5\n").group_by("key", sort="n")
        for library, kind in {
            "arrow": pa.RecordBatch,
            "pandas": pd.DataFrame,
            "polars": pl.DataFrame,
        }.items():

            def measure(key, batches, kind=kind):
                batches = list(batches)
                assert all(type(batch) is kind for batch in batches)
                return (
                    key,
                    str([len(batch) for batch in batches]),
                    batches[0]["n"].to_numpy()[0],
                )

            expected = [
                ("a", "[3]", 0),
                ("b", "[65536, 4464]", 0),
                ("c", "[600]", 0),
                ("d", "[1]", 0.5),
            ]
            self.assertEqual(list(groups.apply_batches(measure, library)), expected)
            self.assertEqual(
                list(groups.apply_batches(lambda _, batches: batches, library)),
                list(groups),
            )

    def test_a_groups_dtype_does_not_depend_on_its_neighbours(self):
        groups = self.table("key,n\na,1\nb,\n").group_by("key")
        kinds = groups.apply_batches(
            lambda _, frames: pd.Series({"kind": next(frames).n.dtype.name}), "pandas"
        )
        self.assertEqual(list(kinds), [("int64",), ("Int64",)])

    def test_no_library_needs_another(self):
        self.write("t.csv", "key,n\na,1\n")
        for blocked, script in {
            "'pyarrow', 'pandas'": "import polars as pl; print(pl.DataFrame(faro.read(pl.read_csv('t.csv'))).rows())",
            "'pyarrow', 'polars'": "import pandas as pd; print(list(faro.read(pd.read_csv('t.csv')).to_pandas().itertuples(False, None)))",
        }.items():
            opening = f"import sys; sys.modules.update(dict.fromkeys([{blocked}])); import faro\n"
            self.assertEqual(self.python(opening + script).stdout, "[('a', 1)]\n")

    def test_the_fixture_gives_a_test_a_cluster(self):
        self.write("t.csv", "n\n1\n")
        self.write(
            "test_it.py",
            "import faro\ndef test_it(faro_cluster):\n    assert faro_cluster.page and list(faro.read('t.csv')) == [(1,)]\n",
        )
        self.command(
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "faro.testing",
            "-p",
            "no:cacheprovider",
        )

    def test_a_notebook_has_a_bar_and_an_interrupt_leaves_nothing(self):
        self.write("t.csv", "n\n1\n")
        homes = {"IPYTHONDIR": str(self.top / "ipython")}
        manager, client = start_new_kernel(
            env=self.environment | homes,
            extra_arguments=["--InteractiveShell.colors=nocolor"],
        )
        self.addCleanup(manager.shutdown_kernel, now=True)
        self.addCleanup(client.stop_channels)
        client.execute(
            "import faro, time\ndef slow(row): time.sleep(300)\nlist(faro.read('t.csv').map(slow))"
        )
        while (message := client.get_iopub_msg(timeout=120))[
            "msg_type"
        ] != "display_data":
            self.assertNotEqual(message["msg_type"], "error", message)
        self.assertIn("<progress", message["content"]["data"]["text/html"])
        time.sleep(0.2)
        manager.interrupt_kernel()
        self.assertEqual(
            client.get_shell_msg(timeout=120)["content"]["ename"], "KeyboardInterrupt"
        )
        self.assertEqual(self.processes(), [manager.provisioner.pid])


if __name__ == "__main__":
    unittest.main()
