"""Runs commands in turn, checks each output, and saves each measurement."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from . import BenchError, systems
from .digest import Digest, digest_output, digest_table
from .results import Results, Series
from .serial import serial_share, timeline_spans
from .stopwatch import Timing, time_command
from .systems import Command
from .table_jobs import TABLES
from .workloads import SLOW_SYSTEMS, SYSTEMS, Task
from .workshop import Workshop, files_of


@dataclass(frozen=True)
class Trial:
    """A command, and the place of its measurements within a study."""

    row: str
    column: str
    system: str
    task: Task
    command: Command


def is_far_behind(trial: Trial, entries: list[tuple[Trial, Series]]) -> bool:
    """Whether it is Polars, and its first time rules it out as the faster peer."""
    first = {
        t.system: s.seconds[0] for t, s in entries if t.row == trial.row and s.seconds
    }
    return trial.system == "polars" and first.get("polars", 0) > 1.5 * first.get(
        "duckdb", math.inf
    )


@dataclass
class Runner:
    shop: Workshop
    results: Results
    results_file: Path
    runs: int
    slow_runs: int
    started: str = field(default_factory=lambda: time.strftime("%Y-%m-%d %H:%M:%S"))

    def compare(self, study: str, trials: list[Trial]) -> None:
        """Measures in rounds, so that drift in the machine's speed affects all alike."""
        sizes = {task: self._warm(task) for task in {trial.task for trial in trials}}
        entries = [(trial, Series(sizes[trial.task], self.started)) for trial in trials]
        # A run of milliseconds is noisy, and cheap to repeat.
        repeats = 5 if all(task.is_tiny for task in sizes) else 1
        for slow, runs in ((False, repeats * self.runs), (True, self.slow_runs)):
            for done in range(runs):
                for trial, series in entries:
                    gave_up = len(series.seconds) < done or (
                        done > 0 and is_far_behind(trial, entries)
                    )
                    if (trial.system in SLOW_SYSTEMS) == slow and not gave_up:
                        self._measure(study, trial, series)

    def _measure(self, study: str, trial: Trial, series: Series) -> None:
        outcome = "out of memory"
        if timing := self.run(trial.system, trial.task, trial.command):
            series.seconds.append(round(timing.seconds, 4))
            series.peak_bytes.append(timing.peak_bytes)
            if timing.serial_share is not None:
                series.serial_shares.append(round(timing.serial_share, 4))
            outcome = f"{timing.seconds:.3f} s, {timing.peak_bytes >> 20} MiB"
        print(f"{study} / {trial.row} / {trial.column}: {outcome}", file=sys.stderr)
        if trial.system != "copy" and len(series.seconds) <= 1:
            version = systems.version(self.shop, trial.system)
            self.results.versions[trial.system] = version
        self.results.put(study, trial.row, trial.column, series)
        self.results.save(self.results_file)

    def _warm(self, task: Task) -> int:
        """Brings the input into the page cache, and returns its size."""
        files = files_of(self.shop.input(task))
        subprocess.run(["cat", *files], check=True, stdout=subprocess.DEVNULL)
        return sum(file.stat().st_size for file in files)

    def run(self, system: str, task: Task, command: Command) -> Timing | None:
        """Raises BenchError unless the output is right, or the command may give up.

        A command that writes a report is run for that, and its output is not read.
        """
        what = f"{SYSTEMS.get(system, system)}, doing {task.job} on {task.input_name},"
        log = self.shop.folder / "last.log"
        with tempfile.TemporaryDirectory(dir=self.shop.folder) as name:
            folder = Path(name)
            os.sync()
            timing = time_command(command.arguments, command.environment, folder, log)
            if timing.status != 0:
                printed = log.read_text(errors="replace")
                if command.gives_up_with and command.gives_up_with in printed:
                    return None
                raise BenchError(f"{what} failed. {log} ends:\n{printed[-1000:]}")
            if system == "copy":
                return timing
            if (report := folder / systems.REPORT).exists():
                share = serial_share(
                    timeline_spans(report), timing.seconds, self.shop.cores
                )
                return replace(timing, serial_share=share)
            try:
                output = folder / systems.OUT
                digest = (
                    digest_table(self.shop.python, output)
                    if task.kind in TABLES
                    else digest_output(self.shop.tools, output, command)
                )
            except BenchError as error:
                raise BenchError(f"{what} wrote bad output: {error}") from error
        witness, expected = self._expected(system, task, digest)
        if digest != expected:
            raise BenchError(
                f"{what} disagrees with {SYSTEMS[witness]}\n"
                f"  got:      {digest}\n"
                f"  expected: {expected} (kept in {self._answer_file(task)})"
            )
        return timing

    def _answer_file(self, task: Task) -> Path:
        return self.shop.folder / "answers" / f"{task.job}-{task.input_name}.json"

    def _expected(self, system: str, task: Task, digest: Digest) -> tuple[str, Digest]:
        """The first peer to do a task gives the answer to it. Faro never does."""
        file = self._answer_file(task)
        if not file.exists():
            if system == "faro":
                source = self.shop.input(task)
                if command := systems.duckdb(self.shop, task.job, source):
                    self.run("duckdb", task, command)
                else:
                    self.run("gnu", task, systems.gnu(self.shop, task.job, source))
            else:
                file.parent.mkdir(exist_ok=True)
                file.write_text(json.dumps({"system": system, **asdict(digest)}))
        answer = json.loads(file.read_text())
        return answer.pop("system"), Digest(**answer)
