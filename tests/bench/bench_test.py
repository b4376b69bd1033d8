"""The benchmark's check can fail, and its figures are those of what it ran."""

import os
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from faro_bench import BenchError, chart, systems, tables
from faro_bench.digest import digest_output
from faro_bench.results import Results, Series
from faro_bench.runner import Runner, Trial
from faro_bench.serial import serial_share
from faro_bench.stopwatch import time_command
from faro_bench.workloads import Task
from faro_bench.workshop import Workshop
from workbench import FARO, WorkbenchTest

TOOLS = Path(os.environ["BENCH_TOOLS"])
A2, A1, B, C = "a\t2\n", "a\t1\n", "b\t1\n", "c\t1\n"


class DigestTest(WorkbenchTest):
    def digest(self, *parts, total_order=False):
        output = Path(tempfile.mkdtemp(dir=self.folder))
        for number, part in enumerate(parts):
            (output / f"part-{number}").write_text(part)
        command = systems.Command([], total_order=total_order)
        return digest_output(TOOLS, output, command)

    def test_whole_groups_may_be_in_any_part(self):
        self.assertEqual(self.digest(B, "", A2 + A1 + C), self.digest(A2 + A1 + B + C))

    def test_every_other_difference_shows(self):
        for fault, parts in {
            "order within a group": [A1 + A2 + B],
            "a lost line": [A2 + B],
            "a repeated line": [A2 + A1 + A1 + B],
            "an altered line": [A2 + A1 + "b\t7\n"],
            "a split group": [A2, A1 + B],
            "no output": [],
        }.items():
            with self.subTest(fault):
                self.assertNotEqual(self.digest(*parts), self.digest(A2 + A1 + B))

    def test_groups_must_ascend(self):
        with self.assertRaisesRegex(BenchError, "part-1: line 2 is out of order"):
            self.digest(A1, C + B)

    def test_a_total_order_spans_the_parts(self):
        with self.assertRaisesRegex(BenchError, "line 2 is out of order"):
            self.digest(B, A1, total_order=True)

    def test_the_last_line_must_end(self):
        with self.assertRaisesRegex(BenchError, "line 2 is cut short"):
            self.digest(A1 + "b")

    def test_a_line_may_be_longer_than_a_block(self):
        long = "a\t" + "x" * 1_000_000
        first, second = self.digest(long + "1\n" + B), self.digest(long + "2\n" + B)
        self.assertEqual((first.lines, first.groups), (2, 2))
        self.assertNotEqual(first, second)


class RunnerTest(WorkbenchTest):
    def test_faro_is_checked_against_a_peer_and_earlier_results_are_kept(self):
        shop = Workshop(self.folder, FARO, 2, TOOLS)
        task, file = Task("max-temp", "weather", 2000), self.folder / "results.json"
        source = shop.input(task)
        right = systems.faro(shop, task.job, source)
        wrong = replace(right, arguments=[*right.arguments, "-D", "top=3"])
        runner = Runner(shop, Results("any", 2, 1), file, runs=1, slow_runs=1)
        runner.run("gnu", task, systems.gnu(shop, task.job, source))
        trials = [
            Trial("row", "right", "faro", task, right),
            Trial("row", "wrong", "faro", task, wrong),
        ]
        with self.assertRaisesRegex(BenchError, "Faro, .* disagrees with GNU sort"):
            runner.compare("study", trials)
        self.assertEqual(list(Results.load(file).studies["study"]["row"]), ["right"])


class StopwatchTest(WorkbenchTest):
    def test_memory_is_summed_over_descendants(self):
        # Each of three grandchildren fills 50 MiB, and holds it until all have.
        hold = (
            "import os, time; held = b'x' * (50 << 20); os.mkdir(str(os.getpid()))\n"
            "while len(os.listdir()) < 4: time.sleep(0.05)\n"
            "time.sleep(1)"
        )
        script = 'for _ in 1 2 3; do "$0" -c "$1" & done; wait; exit 7'
        command = ["bash", "-c", script, sys.executable, hold]
        timing = time_command(command, {}, self.folder, self.folder / "log")
        self.assertEqual(timing.status, 7)
        self.assertIn(timing.peak_bytes >> 20, range(150, 250))


class ReportTest(unittest.TestCase):
    def setUp(self):
        self.results = Results("any", 2, 1)
        for row, system, seconds in [
            ("sort", "faro", [1.0, 2.0, 2.5]),
            ("sort", "duckdb", [5.0]),
            ("max-temp", "faro", [2.0]),
            ("max-temp", "duckdb", [6.0]),
        ]:
            series = Series(10**9, "once", seconds, [1 << 20] * len(seconds))
            self.results.put("workloads", row, system, series)

    def test_a_ratio_is_of_medians(self):
        markdown = tables.markdown(self.results)
        self.assertIn("| 2.00 s (75%) | DuckDB | 5.00 s | 2.50x |", markdown)
        self.assertIn("| 6.00 s | 3.00x |", markdown)

    def test_a_table_job_is_held_against_the_faster_peer(self):
        for system, seconds in {"faro": 1, "duckdb": 4, "polars": 3}.items():
            series = Series(10**9, "once", [seconds], [seconds << 20])
            self.results.put("tables", "top2", system, series)
        self.assertIn("| 3.00x | 1 MiB | 3 MiB |", tables.markdown(self.results))

    def test_bars_are_in_proportion_to_the_ratios(self):
        bars = ElementTree.fromstring(chart.svg(self.results)).findall("{*}rect")
        widths = [float(bar.get("width")) for bar in bars]
        self.assertEqual([round(3 * w / widths[0], 1) for w in widths], [3, 2.5])

    def test_the_serial_share_is_the_time_with_at_most_one_task(self):
        spans = [(1, 2), (2, 6), (2, 5), (3, 4)]
        self.assertEqual(serial_share(spans, seconds=7, cores=2), 4 / (4 + 6))
        self.assertEqual(serial_share(spans, seconds=7, cores=3), 4 / (4 + 7))


if __name__ == "__main__":
    unittest.main()
