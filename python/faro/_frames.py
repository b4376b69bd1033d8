"""Reads the frames of Arrow, pandas and Polars."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from faro._arrays import Array, array_of, word_array
from faro._arrow import PLACES, array_for_engine
from faro._libraries import is_installed, library
from faro._types import Kind, Type

ROWS_IN_PIECE = 8192
BYTES_IN_PIECE = 512 * 1024


@functools.cache
def _is_of(kind: type, package: str, *names: str) -> bool:
    return any(
        base.__name__ in names and base.__module__.partition(".")[0] == package
        for base in kind.__mro__
    )


def is_record(kind: type) -> bool:
    """Whether it is a pandas Series, which stands for one row, as it does for groupby.apply."""
    return _is_of(kind, "pandas", "Series")


def is_frame(kind: type) -> bool:
    return (
        hasattr(kind, "__arrow_c_stream__")
        or _is_of(kind, "pandas", "DataFrame", "Series")
        or _is_of(kind, "polars", "DataFrame", "LazyFrame")
        or _is_of(kind, "pyarrow", "Table", "RecordBatch", "RecordBatchReader")
    )


@dataclass
class Piece:
    """Some rows of a frame."""

    names: list[str]
    count: int
    columns: list[Any]
    to_list: Callable[[Any], list[Any]]

    def values(self) -> list[list[Any]]:
        return [self.to_list(column) for column in self.columns]

    def arrays(self) -> list[Array]:
        return [
            _with_categories(
                _typed_array(column) or array_of(name, self.to_list(column)), column
            )
            for name, column in zip(self.names, self.columns)
        ]

    def between(self, start: int, end: int) -> Piece:
        some = [getattr(column, "iloc", column)[start:end] for column in self.columns]
        return Piece(self.names, min(end, self.count) - start, some, self.to_list)


def pieces_of(frame: Any, wanted: Sequence[str] | None = None) -> Iterator[Piece]:
    """There is at least one. It has only the wanted columns, if the frame has them all."""
    to_list: Callable[[Any], list[Any]]
    for names, count, columns, size, to_list in _chunks_of(frame):
        if wanted and set(wanted) <= set(names):
            names, columns = (
                list(wanted),
                [columns[names.index(name)] for name in wanted],
            )
        step = max(1, min(ROWS_IN_PIECE, count * BYTES_IN_PIECE // (size + 1)))
        whole = Piece(names, count, columns, to_list)
        if count <= step:
            yield whole
        else:
            yield from (
                whole.between(start, start + step) for start in range(0, count, step)
            )


def _chunks_of(
    frame: Any,
) -> Iterator[tuple[list[str], int, list[Any], int, Callable[[Any], list[Any]]]]:
    if _is_of(frame.__class__, "pandas", "DataFrame", "Series"):
        frame = frame.to_frame() if is_record(frame.__class__) else frame
        if any(name is not None for name in frame.index.names):
            frame = frame.reset_index()
        size = int(frame.memory_usage(deep=True).sum()) if len(frame) > 64 else 0
        columns = [column for _, column in frame.items()]
        yield list(map(str, frame.columns)), len(frame), columns, size, _tolist
    elif _is_of(
        frame.__class__, "polars", "DataFrame", "LazyFrame"
    ) or not is_installed("pyarrow"):
        frame = (
            frame.collect() if _is_of(frame.__class__, "polars", "LazyFrame") else frame
        )
        frame = library("polars" if is_installed("polars") else "pyarrow").DataFrame(
            frame
        )
        yield (
            frame.columns,
            frame.height,
            frame.get_columns(),
            frame.estimated_size(),
            _to_list,
        )
    else:
        arrow = library("pyarrow")
        if isinstance(frame, arrow.RecordBatch):
            frame = arrow.Table.from_batches([frame])
        if isinstance(frame, arrow.Table):
            frame = frame.to_reader()
        if not isinstance(frame, arrow.RecordBatchReader):
            frame = arrow.RecordBatchReader.from_stream(frame)
        is_empty = True
        for batch in frame:
            is_empty = False
            yield (
                batch.schema.names,
                batch.num_rows,
                batch.columns,
                batch.nbytes,
                _to_pylist,
            )
        if is_empty:
            yield (
                frame.schema.names,
                0,
                [arrow.nulls(0, kind) for kind in frame.schema.types],
                0,
                _to_pylist,
            )


def _tolist(column: Any) -> list[Any]:
    return list(column.tolist())


def _to_list(column: Any) -> list[Any]:
    return list(column.to_list())


def _to_pylist(column: Any) -> list[Any]:
    """Only pandas has a class for nanoseconds."""
    arrow = library("pyarrow")
    if arrow.types.is_timestamp(column.type) and not is_installed("pandas"):
        column = column.cast(arrow.timestamp("us", column.type.tz), safe=False)
    return list(column.to_pylist())


def _typed_array(column: Any) -> Array | None:
    """With the column's own type. None if its values have to say what that is."""
    dtype = getattr(column, "dtype", None)
    if str(dtype).lower() == "object":
        return None
    if is_installed("pyarrow"):
        if hasattr(column, "to_arrow"):
            column = column.to_arrow()
        return array_for_engine(
            column if hasattr(column, "to_pylist") else library("pyarrow").array(column)
        )
    if unit := getattr(
        dtype, "time_unit", None
    ):  # Polars' values would lack its nanoseconds.
        zone = getattr(dtype, "time_zone", None) or ""
        kind = (
            Kind.ZONED_TIME
            if zone
            else Kind.TIME
            if hasattr(dtype, "time_zone")
            else Kind.DURATION
        )
        return word_array(
            Type(kind, places=PLACES[unit], zone=zone), column.to_physical().to_list()
        )
    return None


def _with_categories(array: Array, column: Any) -> Array:
    """Those of pandas' Categorical, or of Polars' Enum."""
    dtype = getattr(column, "dtype", None)
    is_enum = type(dtype).__name__ == "Enum"
    if array.type.kind not in (Kind.TEXT, Kind.UNKNOWN) or not (
        is_enum or hasattr(dtype, "ordered")
    ):
        return array
    own: Any = dtype
    categories = tuple(map(str, own.categories))
    ordered = array.type._replace(
        kind=Kind.TEXT, categories=categories, is_ordered=is_enum or bool(own.ordered)
    )
    # Polars does not tell Arrow that an Enum has an order.
    return array._replace(
        type=ordered._replace(arrow_field=b"") if is_enum else ordered
    )
