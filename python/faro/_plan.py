"""What a table is made of, and the command that makes it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from faro import _cluster, _frames, _options
from faro._batches import Batch, Schema, batches_of_task
from faro._packets import receive
from faro._results import ResultWriter

Step = dict[
    str, Any
]  # A flag's name and its value, in the order in which they were asked for.

# What a step may already have, for each to join it. The engine applies them in this order.
_ORDERING = {"where", "by", "sort"}
_JOINING = {"join", "as-of", "within", "inner"}
_MAY_FOLLOW = {
    "where": _ORDERING,
    "by": {"where"},
    "join": _ORDERING,
    "as-of": _ORDERING,
    "top": _ORDERING | _JOINING,
    "select": _ORDERING | _JOINING | {"top"},
    "agg": _ORDERING | _JOINING | {"top"},
    "apply": _ORDERING | _JOINING | {"top", "select"},
    "map": {"where", "select"},
}
_OF_GROUPS = {"join", "as-of", "top", "agg", "apply"}


@dataclass(frozen=True)
class Plan:
    source: Any  # A list of paths, or a frame.
    columns: list[str] = field(default_factory=list)
    options: _options.Options = field(default_factory=dict)
    steps: tuple[Step, ...] = ({},)
    grouping: Step = field(
        default_factory=dict
    )  # --by and --sort, for as long as rows are kept.
    has_tuple_keys: bool = False

    def then(self, operation: str, value: object, **more: object) -> Plan:
        *earlier, step = self.steps
        if not step.keys() <= _MAY_FOLLOW[operation]:
            earlier, step = [*earlier, step], {}
        grouping = {"by": value, **more} if operation == "by" else self.grouping
        if operation == "where":
            value = [step.get("where", ()), value]
        step = {
            **step,
            **(grouping if operation in _OF_GROUPS else {}),
            operation: value,
            **more,
        }
        keeps_rows = operation not in ("agg", "apply", "map")
        return replace(
            self, steps=(*earlier, step), grouping=grouping if keeps_rows else {}
        )

    def run(
        self, output: object, options: _options.Options, *words: str
    ) -> dict[str, int]:
        with self._workspace(options) as folder:
            return self._run_in(folder, output, options, *words)

    def fetch(
        self, unit: str, options: _options.Options
    ) -> tuple[Schema, Iterator[Batch]]:
        """Runs the job. Its result waits in a file with no name until the batches are dropped."""
        with self._workspace(options) as folder:
            self._run_in(
                folder,
                folder / "result",
                {**options, "no_sync": True},
                "--deliver",
                unit,
            )
            batches = _read_result(folder / "result")
            return next(batches), batches

    def _all_options(self, options: _options.Options) -> dict[str, object]:
        of_cluster, own = _cluster.current_options(), {**self.options, **options}
        # A job that asks for another size, or for Spark, does without the standing cluster.
        if own.keys() & (_options.OF_CLUSTER | {"engine"}):
            of_cluster.pop("cluster", None)
        elif "cluster" in {**of_cluster, **own}:
            of_cluster = {
                name: value
                for name, value in of_cluster.items()
                if name not in _options.OF_CLUSTER
            }
        return {**of_cluster, **own}

    def _workspace(self, options: _options.Options) -> Any:
        from faro import _launch  # A worker has no use for what this imports.

        return _launch.workspace(self._all_options(options))

    def _run_in(
        self, folder: Path, output: object, options: _options.Options, *last: str
    ) -> dict[str, int]:
        from faro._job import Job

        job = Job(folder, self._all_options(options))
        words = self._files(folder / "frame")
        for number, step in enumerate(self._steps_with_columns()):
            words += ["--then"] if number else []
            for flag, value in step.items():
                if flag in ("apply", "map"):
                    words += job.send(*value)
                elif isinstance(value, Plan):
                    words += _options.words_for(
                        f"--{flag}", value._as_file(folder / f"joined-{number}")
                    )
                else:
                    words += _options.words_for(f"--{flag}", value)
        return job.run([*words, *_options.words_for("--output", output), *last])

    def _steps_with_columns(self) -> list[Step]:
        first, *later = self.steps
        if not self.columns or first.keys() & {"agg", "select"}:
            return list(self.steps)
        if first.keys() & _JOINING:
            return [{"select": self.columns}, *self.steps]
        return [{**first, "select": self.columns}, *later]

    def _files(self, for_frame: Path) -> list[str]:
        if isinstance(self.source, list):
            return [
                f"./{path}" if path.startswith("-") and path != "-" else path
                for path in self.source
            ]
        with for_frame.open("wb") as file:
            writer = ResultWriter(lambda data, _: file.write(data))
            for piece in _frames.pieces_of(self.source, self.columns):
                writer.add_piece(piece)
            writer.finish()
        return [str(for_frame)]

    def _as_file(self, path: Path) -> str:
        """For a join, which takes one file as it is."""
        if (
            self.steps == ({},)
            and not self.columns
            and not self.options
            and len(files := self._files(path)) == 1
        ):
            return files[0]
        self.run(path, {"no_sync": True})
        return str(path)


def _read_result(path: Path) -> Iterator[Any]:
    """The schema, and then the batches of each task in turn."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        schema = Schema(receive(file))
        yield schema
        yield from batches_of_task(file, schema)
        while file.tell() < size:
            yield from batches_of_task(file, Schema(receive(file)))
