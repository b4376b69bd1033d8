"""What a table is made of, and the command that makes it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from faro import _cluster, _frames, _options, _query
from faro._batches import Batch, Schema, batches_of_task
from faro._errors import Error
from faro._functions import kept_names
from faro._packets import receive
from faro._results import ResultWriter
from faro._types import Kind, Type


@dataclass(frozen=True)
class Plan:
    source: Any  # A list of paths, or a frame.
    columns: list[str] = field(default_factory=list)
    options: _options.Options = field(default_factory=dict)
    operators: tuple[_query.Operator, ...] = ()
    has_tuple_keys: bool = False

    def then(self, operator: _query.Operator) -> Plan:
        plan, groups = self, self.groups()
        if groups and _uses_groups(operator) and self._maps_in_groups():
            plan = self.keeping_keys().then(groups._replace())
        return replace(plan, operators=(*plan.operators, operator))

    def groups(self) -> _query.Group | None:
        """Those that the rows are in."""
        for each in reversed(self.operators):
            if isinstance(each, _query.Group):
                return each
            if isinstance(
                each, (_query.Aggregate, _query.Exec, _query.Apply)
            ) and _uses_groups(each):
                break
        return None

    def keeping_keys(self) -> Plan:
        """With each `map` since the groups began giving their columns too, so that they can go on."""
        groups, operators = self.groups(), list(self.operators)
        for number in self._maps_in_groups():
            call: Any = operators[number]
            kept = [*groups.by, *groups.sort] if groups else []
            operators[number] = call._replace(
                function=replace(call.function, kept=kept)
            )
        return replace(self, operators=tuple(operators))

    def _maps_in_groups(self) -> list[int]:
        numbers: list[int] = []
        for number, each in enumerate(self.operators):
            if isinstance(each, _query.Group):
                numbers = []
            elif isinstance(each, _query.Apply):
                numbers.append(number)
        return numbers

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

    def kinds(self) -> dict[str, Kind]:
        """Of its columns. The engine binds the query, and runs no job."""
        from faro import _launch

        options = {
            name: value
            for name, value in self.options.items()
            if name in _options.OF_FILES - {"skip_bad_records"}
        }
        if is_stream(self.source):
            raise Error(
                "a stream can be read only once, so it has no schema until then",
                hint="write it to a file first",
            )
        with self._workspace({}) as folder:
            calls = [
                number
                for number, each in enumerate(self.operators)
                if isinstance(each, (_query.Apply, _query.Exec))
            ]
            if calls:
                files = [_empty_table(folder / "result", self._declared_at(calls[-1]))]
                options = {
                    name: options[name] for name in options.keys() & {"time_zone"}
                }
            else:
                files = self._files(folder / "frame", most_pieces=1)
            operators = [
                each._replace(path=each.path._stand_in(folder / f"joined-{number}"))
                if isinstance(each, _query.Join)
                else each
                for number, each in enumerate(
                    self.operators[calls[-1] + 1 if calls else 0 :]
                )
            ]
            (folder / "query").write_bytes(
                _query.serialised(operators, _query.Result.FILES)
            )
            printed = _launch.command(
                "schema",
                *files,
                "--query",
                folder / "query",
                "--json",
                *_options.as_flags(options),
            )
        return {
            column["name"]: Kind(column["kind"])
            for column in json.loads(printed)["columns"]
        }

    def _declared_at(self, number: int) -> dict[str, Type]:
        function = getattr(self.operators[number], "function", None)
        if function is None or not function.types:
            raise Error(
                "the columns that a function or a command gives are not known until it has run",
                hint="declare a function's with schema=, as in apply(f, schema={'peak': int})",
            )
        before = (
            replace(self, operators=self.operators[:number]).kinds()
            if function.kept
            else {}
        )
        kept = [
            name
            for name in kept_names(function.kept, list(before))
            if name not in function.types
        ]
        return {**function.types, **{name: _some_type(before[name]) for name in kept}}

    def _stand_in(self, path: Path) -> str:
        """A file with the same columns, for a join that is only bound."""
        if (
            not self.operators
            and not self.options
            and isinstance(self.source, list)
            and len(self.source) == 1
        ):
            return self._files(path)[0]
        return _empty_table(
            path, {name: _some_type(kind) for name, kind in self.kinds().items()}
        )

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

    def _files(self, for_frame: Path, most_pieces: int | None = None) -> list[str]:
        if isinstance(self.source, list):
            return [
                f"./{path}" if path.startswith("-") and path != "-" else path
                for path in self.source
            ]
        with for_frame.open("wb") as file:
            writer = ResultWriter(lambda data, _: file.write(data))
            for piece in islice(
                _frames.pieces_of(self.source, self.columns), most_pieces
            ):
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


def _uses_groups(operator: _query.Operator) -> bool:
    if isinstance(operator, _query.Apply):
        return operator.unit != _query.Unit.ROWS
    return isinstance(
        operator,
        (
            _query.Top,
            _query.Join,
            _query.Window,
            _query.Scan,
            _query.Aggregate,
            _query.Exec,
        ),
    )


def is_stream(source: Any) -> bool:
    if not isinstance(source, list):
        return not hasattr(source, "shape") and not hasattr(source, "collect")
    return any(
        path == "-"
        or (
            os.path.exists(path)
            and not os.path.isfile(path)
            and not os.path.isdir(path)
        )
        for path in source
    )


def _some_type(kind: Kind) -> Type:
    return (
        Type(kind, children=(Type(Kind.TEXT),))
        if kind == Kind.LIST
        else Type(Kind.TEXT if kind == Kind.MAP else kind)
    )


def _empty_table(path: Path, types: dict[str, Type]) -> str:
    with path.open("wb") as file:
        ResultWriter(lambda data, _: file.write(data), list(types), types).finish()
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
