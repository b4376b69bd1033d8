"""What a table is made of, and the command that makes it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from faro import _cluster, _frames, _options, _query
from faro._batches import Batch, Schema, batches_of_task
from faro._packets import receive
from faro._results import ResultWriter


@dataclass(frozen=True)
class Plan:
    source: Any  # A list of paths, or a frame.
    columns: list[str] = field(default_factory=list)
    options: _options.Options = field(default_factory=dict)
    operators: tuple[_query.Operator, ...] = ()
    has_tuple_keys: bool = False

    def then(self, operator: _query.Operator) -> Plan:
        return replace(self, operators=(*self.operators, operator))

    def is_grouped(self) -> bool:
        deciding = (_query.Group, _query.Aggregate, _query.Apply)
        kinds = [type(each) for each in self.operators if type(each) in deciding]
        return kinds[-1:] == [_query.Group]

    def run(
        self,
        output: object,
        options: _options.Options,
        result: _query.Result = _query.Result.FILES,
    ) -> dict[str, int]:
        with self._workspace(options) as folder:
            return self._run_in(folder, output, options, result)

    def fetch(
        self, result: _query.Result, options: _options.Options
    ) -> tuple[Schema, Iterator[Batch]]:
        """Runs the job. Its result waits in a file with no name until the batches are dropped."""
        with self._workspace(options) as folder:
            self._run_in(
                folder, folder / "result", {**options, "no_sync": True}, result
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
        self,
        folder: Path,
        output: object,
        options: _options.Options,
        result: _query.Result,
    ) -> dict[str, int]:
        from faro._job import Job

        job = Job(folder, self._all_options(options))
        words = self._files(folder / "frame")
        operators = list(self.operators)
        for number, each in enumerate(operators):
            if isinstance(each, _query.Apply):
                operators[number] = each._replace(
                    function=job.send(each.function, each.unit.name.lower())
                )
            elif isinstance(each, _query.Join):
                operators[number] = each._replace(
                    path=each.path._as_file(folder / f"joined-{number}")
                )
        (folder / "query").write_bytes(_query.serialised(operators, result))
        return job.run(
            [
                *words,
                "--query",
                str(folder / "query"),
                *_options.words_for("--output", output),
            ]
        )

    def _files(self, for_frame: Path) -> list[str]:
        if isinstance(self.source, list):
            return [
                f"./{path}" if path.startswith("-") and path != "-" else path
                for path in self.source
            ]
        with for_frame.open("wb") as file:
            writer = ResultWriter(lambda data, _: file.write(data))
            for piece in _frames.pieces_of(self.source, self.columns):
                writer.add_arrays(piece)
            writer.finish()
        return [str(for_frame)]

    def _as_file(self, path: Path) -> str:
        """For a join, which takes one file as it is."""
        if (
            not self.operators
            and not self.options
            and len(files := self._files(path)) == 1
        ):
            return files[0]
        self.run(f"{path}/", {"no_sync": True}, _query.Result.TABLE)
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
