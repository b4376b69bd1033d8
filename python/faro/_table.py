"""`read`, and the table that it gives."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import chain
from typing import Any, Literal, Union

from faro import _declared, _display, _exports, _frames, _options, _query
from faro._batches import empty_batch
from faro._functions import Function
from faro._groups import Rows
from faro._libraries import is_installed, library
from faro._operators import Columns, Operators, as_gap
from faro._plan import Plan
from faro._rows import Row, RowMaker

PathLike = Union[str, "os.PathLike[str]"]


def read(
    paths: PathLike | Iterable[PathLike] | Any,
    columns: Columns | None = None,
    types: Mapping[str, type | str] | None = None,
    **options: object,
) -> Table:
    """A table, of which nothing is read until a result is asked for.

    `paths` are files, folders or globs of CSV, TSV, JSON Lines, Parquet or SequenceFiles, which
    may be compressed. A pandas or Polars frame, or any Arrow stream, can stand in their place.

    `columns` keeps only those. `types` gives some a type in place of the one inferred: int, float,
    Decimal, str, bool, date or datetime. Each other option is a flag of `faro group`, as in
    `delimiter=";"`, `null=["-", "?"]`, `no_header=True` or `memory="1G"`.
    """
    if isinstance(paths, Table):
        raise TypeError("this is a faro table already: call its methods")
    source: Any = paths
    if not _frames.is_frame(type(paths)):
        is_one = isinstance(paths, (str, bytes, os.PathLike)) or not isinstance(
            paths, Iterable
        )
        source = [paths] if is_one else list(source)
        if not source or not all(
            isinstance(path, (str, bytes, os.PathLike)) for path in source
        ):
            raise TypeError(
                f"faro.read takes a path, a list of paths or a frame, not {paths!r:.80}"
            )
        source = _options.listed(source)
    given = {
        name: _options.type_name(name, kind) for name, kind in (types or {}).items()
    }
    checked = _options.checked({**options, "types": given or None})
    plan = Plan(source, _options.listed(() if columns is None else columns), checked)
    return Table(
        plan.then(_query.Select(plan.columns, keeps_names=True))
        if plan.columns
        else plan
    )


class Table(Operators):
    """Rows that a job can make. Each method gives a new table, and they run as steps of one job.

    Whatever runs the job takes options, as `read` does: `write`, `rows`, `to_pandas`, `to_polars`
    and `to_arrow`. It raises `faro.Error` if that fails.
    """

    @property
    def schema(self) -> dict[str, type]:
        """Each column's name and type. Those of text are from its first rows, and no job runs."""
        return {
            name: _declared.python_type(kind)
            for name, kind in self._plan.kinds().items()
        }

    def join(
        self,
        other: Any,
        *,
        on: Columns | Mapping[str, str] | None = None,
        inner: bool = False,
    ) -> Table:
        """Each row, with the columns of every row of `other` that has its group's key.

        `other` is a table, or what `read` takes. `on` names other keys than the group's, and as
        `{"mine": "theirs"}`, what `other` calls them. A row with no match gets None, or with
        `inner` is left out.
        """
        return self._then(
            _query.Join(_plan_of(other), False, inner, "", _options.listed(on or ()))
        )

    def as_of(
        self,
        other: Any,
        *,
        on: Columns | Mapping[str, str] | None = None,
        within: str | float | timedelta | None = None,
        inner: bool = False,
    ) -> Table:
        """As `join`, but with only the latest such row by the first `sort` column, no older than
        `within`, such as `"15m"`."""
        age = "" if within is None else as_gap(within)
        return self._then(
            _query.Join(_plan_of(other), True, inner, age, _options.listed(on or ()))
        )

    def apply(
        self,
        function: Callable[[Any, Rows[Row]], Any],
        columns: Sequence[str] | None = None,
        *,
        schema: object = None,
    ) -> Table:
        """What `function(key, rows)` gives for each group.

        The key is one value, or a tuple if `by` was a list. `rows` is an iterator, which is never
        held whole. The function yields or returns any number of dicts, tuples, dataclasses or
        rows. `columns` names a tuple's values, and heads the result even if that is empty.
        `schema` gives their types too, as `{"peak": int}`, a dataclass or an Arrow schema.
        """
        return self._calling("apply", "groups", function, columns, schema)

    def apply_batches(
        self,
        function: Callable[[Any, Rows[Any]], Any],
        format: Literal["arrow", "pandas", "polars"] = "arrow",
        columns: Sequence[str] | None = None,
        *,
        schema: object = None,
    ) -> Table:
        """As `apply`, but a group is an iterator of Arrow record batches, or of frames.

        A group of up to 65,536 rows and 4 MiB is one of them. The function may give frames too.
        """
        if format not in ("arrow", "pandas", "polars"):
            raise ValueError(f"format is 'arrow', 'pandas' or 'polars', not {format!r}")
        library("pyarrow" if format == "arrow" else format)
        return self._calling("apply", "batches", function, columns, schema, format)

    def map(
        self,
        function: Callable[[Row], Any],
        columns: Sequence[str] | None = None,
        *,
        schema: object = None,
    ) -> Table:
        """What `function(row)` gives for each row, as for `apply`. None leaves the row out.

        The groups go on. If they are used, a result gets any of their columns that it lacks.
        """
        return self._calling("map", "rows", function, columns, schema)

    def write(
        self,
        path: PathLike,
        overwrite: bool = False,
        sync: bool = True,
        partition_by: Columns | None = None,
        **options: object,
    ) -> dict[str, int]:
        """Runs the job, and returns its counters. The output appears whole, or not at all.

        The name gives the format, as x.parquet and x.csv.gz do. With `partition_by`, it is a
        folder, with one such as day=2024-03-01 for each value, and `overwrite_partitions=True`
        replaces only those that this job writes. `sync=False` does not flush it.
        """
        given: dict[str, object] = {
            **options,
            "overwrite": bool(overwrite),
            "no_sync": not sync,
            "partition_by": partition_by,
        }
        if os.fspath(path) in ("-", "/dev/stdout"):
            raise ValueError(
                "write takes a file or a folder; to print the rows, iterate over the table"
            )
        return self._plan.run(os.fspath(path), _options.checked(given))

    def rows(self, **options: object) -> Iterator[Row]:
        """Runs the job, and gives its rows one by one. Iterating over the table does the same."""
        _, batches = self._plan.fetch(_query.Result.ROWS, _options.checked(options))
        maker = RowMaker()
        return chain.from_iterable(
            maker.rows_of(batch)[: batch.count] for batch in batches
        )

    def __iter__(self) -> Iterator[Row]:
        return self.rows()

    def to_pandas(self, **options: object) -> Any:
        """Runs the job, and gives a pandas DataFrame."""
        library("pandas")
        return _exports.pandas_frame(
            *self._plan.fetch(_query.Result.BATCHES, _options.checked(options))
        )

    def to_polars(self, **options: object) -> Any:
        """Runs the job, and gives a Polars DataFrame."""
        library("polars")
        return _exports.polars_frame(
            *self._plan.fetch(_query.Result.BATCHES, _options.checked(options))
        )

    def to_arrow(self, **options: object) -> Any:
        """Runs the job, and gives a pyarrow RecordBatchReader, which holds a batch at a time."""
        arrow = library("pyarrow")
        schema, batches = self._plan.fetch(
            _query.Result.BATCHES, _options.checked(options)
        )
        empty = _exports.arrow_batch(empty_batch(schema))
        return arrow.RecordBatchReader.from_batches(
            empty.schema, map(_exports.arrow_batch, batches)
        )

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        """Runs the job, for whatever reads Arrow's streams. It needs pyarrow or Polars."""
        has_only_polars = not is_installed("pyarrow") and is_installed("polars")
        return (
            self.to_polars() if has_only_polars else self.to_arrow()
        ).__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return _display.as_text(self._plan)

    def _repr_html_(self) -> str | None:
        """For a notebook. It runs the job, for its first rows."""
        return _display.as_html(self._plan, self.head(_display.ROWS_SHOWN + 1).rows)

    def _calling(
        self,
        operation: str,
        unit: str,
        function: Callable[..., Any],
        columns: Sequence[str] | None,
        schema: object,
        frames: str = "arrow",
    ) -> Table:
        if not callable(function):
            raise TypeError(f"{operation} takes a function, not {function!r:.80}")
        if operation == "apply" and self._plan.groups() is None:
            raise TypeError(
                "call group_by first, or for one group of all the rows group_by([])"
            )
        names = None if columns is None else _options.listed(columns)
        if schema is None:
            types = _declared.hints_of_result(function) if names is None else {}
        elif names is None:
            types = _declared.columns_of(schema)
            names = list(types)
        else:
            raise TypeError("schema names the columns too, so leave out columns")
        sent = Function(function, names, frames, self._plan.has_tuple_keys, types)
        return self._then(_query.Apply(sent, _query.Unit[unit.upper()]))


def _plan_of(table: Any) -> Plan:
    return (table if isinstance(table, Table) else read(table))._plan
