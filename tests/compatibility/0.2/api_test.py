"""What release 0.2 added for programs: jobs on tables, `faro group`'s flags, and the Python package."""

import sys
import unittest
from datetime import date
from pathlib import Path

from workbench import ROOT, WorkbenchTest

sys.path.append(str(ROOT / "python"))
import faro

HERE = Path(__file__).resolve().parent
SALES = """town,time,amount
Oslo,2024-03-02 10:00,5
Lima,2024-03-01 09:00,2
Oslo,2024-03-01 08:00,1
Lima,2024-03-01 09:10,
"""
RATES = "town,time,rate\nOslo,2024-03-02 09:30,7\n"


class ApiTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        self.write_all(".", {"sales.csv": SALES, "rates.csv": RATES})

    def test_a_job_of_steps_and_one_on_the_record_interface(self):
        self.faro(
            "run",
            HERE / "steps.cc",
            *["--input", "sales.csv", "--output-format", "csv", "--output", "a"],
        )
        self.assertEqual(
            self.read("a/day=2024-03-01/part-r-00000.csv"),
            "town,towns\nLima,2\nOslo,2\n",
        )
        self.assertEqual(len(self.read_all("a/unpriced")), 1)
        counts = self.faro(
            "run", HERE / "records.cc", "--input", "sales.csv", "--output", "-"
        ).stdout
        self.assertEqual(counts, "town,rows\nLima,2\nOslo,2\n")

    def test_the_flags_of_group(self):
        self.write("own.py", "def size(town, rows):\n    return town, len([*rows])\n")
        for flags, rows in {
            "--where amount>1 --agg n=count,median:amount": "Lima,1,2 Oslo,1,5",
            "--agg n=count,top=max:amount --having top>2": "Oslo,2,5",
            "--select town --rank --lead amount --fill amount": "Lima,1,,2 Lima,2,,2 Oslo,1,5,1 Oslo,2,,5",
            "--select town --rolling 2:sum:amount": "Lima,2 Lima,2 Oslo,1 Oslo,6",
            "--as-of rates.csv --within 1h --inner --select amount,rate": "5,7",
            "--join rates.csv --inner --select amount,rate": "1,7 5,7",
            "--top 1 --then --by time:day --agg n=count": "2024-03-01,2",
            "--select town --exec uniq": "Lima Oslo",
            "--apply own.py:size": "Lima,2 Oslo,2",
        }.items():
            with self.subTest(flags):
                printed = self.faro(
                    f"group sales.csv --by town --sort time {flags}"
                ).stdout
                self.assertEqual(printed.splitlines()[1:], rows.split())

    def test_the_python_package(self):
        def latest(town, rows):
            *_, last = rows
            yield {"town": town, "day": last["time"].date(), "amount": last.amount}

        sales = faro.read(
            self.folder / "sales.csv", types={"amount": float}, progress=False
        )
        towns = sales.group_by("town", sort="time")
        with faro.Cluster(workers=1, memory="64M", scratch=self.scratch):
            self.assertEqual(
                [tuple(row) for row in towns.apply(latest)],
                [("Lima", date(2024, 3, 1), None), ("Oslo", date(2024, 3, 2), 5.0)],
            )
            rated = towns.as_of(self.folder / "rates.csv", within="1h", inner=True)
            doubled = rated.map(lambda row: (2 * row.rate,), columns=["twice"])
            self.assertEqual([row.twice for row in doubled.rows()], [14])
            joined = (
                towns.top(1).join(self.folder / "rates.csv", inner=True).select("rate")
            )
            self.assertEqual([row.rate for row in joined], [7])
            counts = sales.where("amount > 1").group_by(["town"]).agg(n="count")
            counters = counts.write(
                self.folder / "n", overwrite=True, sync=False, partition_by="town"
            )
            self.assertEqual(counters["Map input records"], 4)
            self.assertEqual(self.read("n/town=Oslo/part-r-00000.csv"), "n\n1\n")
            with self.assertRaises(faro.FunctionError) as raised:
                list(towns.apply(lambda *_: 1 / 0))
        self.assertIsInstance(raised.exception, faro.Error)
        self.assertEqual(raised.exception.key, "Lima")


if __name__ == "__main__":
    unittest.main()
