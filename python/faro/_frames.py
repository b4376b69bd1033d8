"""Reads the frames of Arrow, pandas and Polars. No library is imported unless it is in use."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from faro._packets import Kind
from faro._texts import TextColumn, text_column

ROWS_IN_PIECE = 8192
BYTES_IN_PIECE = 1024 * 1024


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {name}, which faro does not install: pip install {name}",
            name=name,
        ) from error


@functools.cache
def is_installed(name: str) -> bool:
    return (
        sys.modules[name] is not None
        if name in sys.modules
        else bool(importlib.util.find_spec(name))
    )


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

    def texts(self) -> list[TextColumn]:
        return [
            _cast_by_arrow(column) or text_column(name, self.to_list(column))
            for name, column in zip(self.names, self.columns)
        ]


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
        if count <= step:
            yield Piece(names, count, columns, to_list)
            continue
        for start in range(0, count, step):
            some = [
                getattr(column, "iloc", column)[start : start + step]
                for column in columns
            ]
            yield Piece(names, min(step, count - start), some, to_list)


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
    return list(_in_microseconds(column).to_pylist())


def _in_microseconds(array: Any) -> Any:
    arrow = library("pyarrow")
    if not arrow.types.is_timestamp(array.type):
        return array
    return array.cast(arrow.timestamp("us", array.type.tz and "UTC"), safe=False)


def _cast_by_arrow(column: Any) -> TextColumn | None:
    """The quick way, for the commonest types. It gives the text that `text_column` would."""
    if not is_installed("pyarrow") or getattr(column, "dtype", None) == "object":
        return None
    arrow, compute = library("pyarrow"), library("pyarrow.compute")
    array = column.to_arrow() if hasattr(column, "to_arrow") else arrow.array(column)
    if isinstance(array, arrow.ChunkedArray):
        array = array.combine_chunks()
    if arrow.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    own = array.type
    if arrow.types.is_timestamp(own) and own.tz is None:
        kind = Kind.TIME
        texts = _in_microseconds(array).cast(arrow.string())
        texts = compute.replace_substring(texts, ".000000", "")
    elif arrow.types.is_integer(own) or own in (
        arrow.string(),
        arrow.large_string(),
        arrow.bool_(),
        arrow.date32(),
    ):
        kinds = {arrow.bool_(): Kind.BOOL, arrow.date32(): Kind.DATE}
        kind = (
            Kind.INTEGER if arrow.types.is_integer(own) else kinds.get(own, Kind.TEXT)
        )
        texts = array.cast(arrow.string())
    else:
        return None
    # A slice would share its buffers with the whole.
    texts = arrow.concat_arrays([texts])
    validity, offsets, data = (
        b"" if buffer is None else buffer.to_pybytes() for buffer in texts.buffers()
    )
    return TextColumn(kind, 0, validity, offsets, data)
