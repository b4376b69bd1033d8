"""Which commands each workload and each further study compares."""

import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import systems
from .results import Series
from .runner import Runner, Trial
from .table_jobs import SHAPE_JOBS, TABLE_JOBS, TABLES
from .workloads import (
    BASE_SHAPE,
    DECLARED,
    GROWING,
    MAX_TEMP,
    SERIAL_JOBS,
    SERIAL_SCALE,
    SERIAL_WORKERS,
    SHAPES,
    SORT,
    SYSTEMS,
    TINY_ROWS,
    WORKER_COUNTS,
    WORKER_MEMORY_MIB,
    WORKLOADS,
    Task,
)
from .workshop import JOBS, ROOT

ROWS_ON_HOSTS = 32_000_000
LARGE_FOR_DUCKDB = ("max-temp", "pair-group", "sort", "wordcount", "top3")


@dataclass
class Studies:
    runner: Runner
    scale: float

    def _faro(
        self, row: str, column: str, task: Task, *options: str, flush: bool = False
    ) -> Trial:
        shop = self.runner.shop
        command = systems.faro(shop, task.job, shop.input(task), *options, flush=flush)
        return Trial(row, column, "faro", task, command)

    def workload(self, name: str, chosen_systems: list[str]) -> None:
        shop, workload = self.runner.shop, WORKLOADS[name]
        task = workload.task.scaled(self.scale)
        trials = []
        if workload.against == DECLARED:
            trials.append(self._faro(name, DECLARED, task))
        else:
            for system in chosen_systems:
                if system == "faro":
                    continue
                if command := systems.COMMANDS[system](
                    shop, task.job, shop.input(task)
                ):
                    trials.append(Trial(name, system, system, task, command))
        if "faro" in chosen_systems:
            trials.append(self._faro(name, "faro", task, *workload.faro_options))
        self.runner.compare("workloads", trials)

    def _table_task(self, name: str, scale: int) -> Task:
        table = TABLE_JOBS[name].table
        return Task(name, table, TABLES[table].rows).scaled(self.scale * scale)

    def table_job(self, name: str, chosen_systems: list[str]) -> None:
        shop, task = self.runner.shop, self._table_task(name, TABLE_JOBS[name].scale)
        trials = [
            Trial(name, system, system, task, command)
            for system in ("duckdb", "polars", "faro")
            if system in chosen_systems
            and (command := systems.COMMANDS[system](shop, name, shop.input(task)))
        ]
        self.runner.compare("tables", trials)

    def serial(self) -> None:
        for name in SERIAL_JOBS:
            task = self._table_task(name, SERIAL_SCALE)
            trials = [
                self._faro(name, column, task, "--report", systems.REPORT, *options)
                for column, options in SERIAL_WORKERS.items()
            ]
            self.runner.compare("serial", trials)

    def table_shapes(self) -> None:
        for name in SHAPE_JOBS:
            self.table_job(name, list(SYSTEMS))

    def python(self) -> None:
        shop, task = (
            self.runner.shop,
            Task("python", "events", TABLES["events"].rows).scaled(self.scale),
        )
        trials = [
            Trial(
                "python",
                system,
                system,
                task,
                systems.python_loop(shop, system, shop.input(task)),
            )
            for system in ("duckdb", "polars", "pandas", "faro", "scan")
        ]
        self.runner.compare("python", trials)

    def growth(self) -> None:
        for task in GROWING:
            small = task.scaled(self.scale)
            sizes = {"small": small, "large": replace(small, rows=10 * small.rows)}
            trials = [self._faro(task.job, *size) for size in sizes.items()]
            self.runner.compare("growth", trials)

    def workers(self) -> None:
        for task in (MAX_TEMP.scaled(self.scale), SORT.scaled(self.scale)):
            trials = [
                self._faro(task.job, count, task, "--workers", count)
                for count in map(str, WORKER_COUNTS)
            ]
            self.runner.compare("workers", trials)

    def shapes(self) -> None:
        # Faro compiles the job the first time that it runs.
        first = self._faro("", "", replace(SHAPES[BASE_SHAPE], rows=TINY_ROWS))
        self.runner.run(first.system, first.task, first.command)
        trials = [
            self._faro(name, "faro", task.scaled(self.scale))
            for name, task in SHAPES.items()
        ]
        self.runner.compare("shapes", trials)

    def flush(self) -> None:
        for name in ("max-temp", "pair-group", "sort", "tiny"):
            task = WORKLOADS[name].task.scaled(self.scale)
            unflushed = self._faro(name, "unflushed", task)
            flushed = self._faro(name, "flushed", task, flush=True)
            self.runner.compare("flush", [unflushed, flushed])

    def memory(self) -> None:
        shop = self.runner.shop
        limit = shop.cores * WORKER_MEMORY_MIB
        for name in LARGE_FOR_DUCKDB:
            task = WORKLOADS[name].task.scaled(self.scale)
            trials = [
                self._faro(name, "faro", task, "--memory", f"{WORKER_MEMORY_MIB}M")
            ]
            if command := systems.duckdb(shop, task.job, shop.input(task), limit):
                trials.append(Trial(name, "duckdb", "duckdb", task, command))
            self.runner.compare("memory", trials)

    def spark(self) -> None:
        shop, task = self.runner.shop, MAX_TEMP.scaled(self.scale)
        source = shop.input(task)
        ours = systems.faro_on_spark(shop, task.job, source)
        trials = [Trial(task.job, "faro", "faro", task, ours)]
        if command := systems.spark(shop, task.job, source):
            trials.append(Trial(task.job, "spark", "spark", task, command))
        self.runner.compare("spark", trials)

    def hosts(self) -> None:
        """Once each, since a run takes minutes."""
        task = Task("sessions", "events-parquet", ROWS_ON_HOSTS).scaled(self.scale)
        source = self.runner.shop.input(task)
        script = ["/mnt/spark/bin/python", "-B", JOBS / "on_hosts.py", source]
        printed = subprocess.check_output(
            [ROOT / "scripts/with-hosts", *map(str, script)],
            env=os.environ | {"PYTHONPATH": str(ROOT / "python")},
        )
        for job, times in json.loads(printed).items():
            for system, seconds in times.items():
                series = Series(source.stat().st_size, self.runner.started)
                series.seconds.append(round(seconds, 1))
                self.runner.results.put("hosts", job, system, series)
        self.runner.results.save(self.runner.results_file)


FURTHER_STUDIES: dict[str, Callable[[Studies], None]] = {
    "table-shapes": Studies.table_shapes,
    "serial": Studies.serial,
    "python": Studies.python,
    "growth": Studies.growth,
    "workers": Studies.workers,
    "shapes": Studies.shapes,
    "flush": Studies.flush,
    "memory": Studies.memory,
    "spark": Studies.spark,
    "hosts": Studies.hosts,
}
