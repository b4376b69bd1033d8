"""The engine's batches as the frames of Arrow, pandas and Polars."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from faro._batches import Batch, Column, Schema
from faro._frames import library
from faro._packets import Kind

MOST_DIGITS = 38

# Gives a batch's rows from one number up to another.
Slicer = Callable[[int, int], Any]


def _refuse_bytes(name: str) -> ValueError:
    return ValueError(
        f"column {name!r} is not UTF-8: name the file's encoding, as with encoding='latin1'"
    )


def arrow_schema(schema: Schema) -> Any:
    arrow = library("pyarrow")
    types = {
        Kind.TEXT: arrow.string(),
        Kind.INTEGER: arrow.int64(),
        Kind.REAL: arrow.float64(),
        Kind.BOOL: arrow.bool_(),
        Kind.DATE: arrow.date32(),
        Kind.TIME: arrow.timestamp("us"),
        Kind.ZONED_TIME: arrow.timestamp("us", "UTC"),
    }
    return arrow.schema(
        (name, types.get(kind) or arrow.decimal128(MOST_DIGITS, places))
        for name, kind, places in zip(
            schema.names[: schema.width], schema.kinds, schema.places
        )
    )


def arrow_batch(batch: Batch) -> Any:
    arrow, schema = library("pyarrow"), arrow_schema(batch.schema)
    arrays = []
    for column, field in zip(batch.columns, schema):
        own = (column.data,) if column.is_words else (column.offsets, column.data)
        buffers = [
            arrow.py_buffer(column.validity) if column.validity else None,
            *map(arrow.py_buffer, own),
        ]
        if column.kind == Kind.DECIMAL:
            array = arrow.array(column.values(), field.type)
        elif column.kind in (Kind.BOOL, Kind.DATE):
            words = arrow.Array.from_buffers(arrow.int64(), batch.count, buffers)
            array = words.cast(arrow.int32()).cast(field.type)
        else:
            array = arrow.Array.from_buffers(field.type, batch.count, buffers)
        try:
            array.validate(full=True)
        except arrow.ArrowInvalid:
            raise _refuse_bytes(field.name) from None
        arrays.append(array)
    return arrow.RecordBatch.from_arrays(arrays, schema=schema)


def _polars_types(schema: Schema) -> dict[str, Any]:
    polars = library("polars")
    types = {
        Kind.TEXT: polars.String,
        Kind.INTEGER: polars.Int64,
        Kind.REAL: polars.Float64,
        Kind.BOOL: polars.Boolean,
        Kind.DATE: polars.Date,
        Kind.TIME: polars.Datetime("us"),
        Kind.ZONED_TIME: polars.Datetime("us", "UTC"),
    }
    return {
        name: polars.Decimal(MOST_DIGITS, places)
        if kind == Kind.DECIMAL
        else types[kind]
        for name, kind, places in zip(
            schema.names[: schema.width], schema.kinds, schema.places
        )
    }


def _polars_batch(batch: Batch) -> Any:
    polars, all_series = library("polars"), []
    for column, (name, kind) in zip(batch.columns, _polars_types(batch.schema).items()):
        if column.is_words:
            words = column.words().tolist()
            stored = polars.Float64 if column.kind == Kind.REAL else polars.Int64
            series = polars.Series(
                name, column.with_nulls(words) if column.validity else words, stored
            ).cast(kind)
        else:
            try:
                bytes(column.data).decode()
            except UnicodeError:
                raise _refuse_bytes(name) from None
            series = polars.Series(name, column.values(), kind)
        all_series.append(series)
    return polars.DataFrame(all_series)


def polars_frame(schema: Schema, batches: Iterable[Batch]) -> Any:
    polars = library("polars")
    return polars.concat(
        [polars.DataFrame(schema=_polars_types(schema)), *map(_polars_batch, batches)]
    )


def _numpy_slicer(column: Column) -> Slicer:
    """As with read_csv, integers become floats where one is missing, and booleans objects."""
    numpy = library("numpy")
    if not column.is_words:
        objects = numpy.array(column.values(), dtype=object)
        return lambda start, end: objects[start:end]
    words = numpy.asarray(column.words())
    units = {
        Kind.DATE: "datetime64[D]",
        Kind.TIME: "datetime64[us]",
        Kind.ZONED_TIME: "datetime64[us]",
    }
    if column.kind in units:
        values, holder, null = (
            words.view(units[column.kind]).astype("datetime64[us]"),
            "datetime64[us]",
            "NaT",
        )
    elif column.kind == Kind.BOOL:
        values, holder, null = words.astype(bool), "object", None
    else:
        values, holder, null = words, "float64", "nan"
    if not column.validity:
        return lambda start, end: values[start:end]
    missing = (
        numpy.unpackbits(numpy.frombuffer(column.validity, "uint8"), bitorder="little")
        == 0
    )

    def some(start: int, end: int) -> Any:
        if not missing[start:end].any():
            return values[start:end]
        held = values[start:end].astype(holder)
        held[missing[start:end]] = null
        return held

    return some


def _pandas_of(schema: Schema, arrays: Iterable[Any]) -> Any:
    pandas = library("pandas")
    columns = {
        name: pandas.to_datetime(array, utc=True) if kind == Kind.ZONED_TIME else array
        for name, kind, array in zip(schema.names[: schema.width], schema.kinds, arrays)
    }
    return pandas.DataFrame(columns)


def pandas_frame(schema: Schema, batches: Iterable[Batch]) -> Any:
    numpy = library("pandas") and library("numpy")
    pieces = [
        [_numpy_slicer(column)(0, batch.count) for column in batch.columns]
        for batch in batches
    ]
    arrays = map(numpy.concatenate, zip(*pieces)) if pieces else [[]] * schema.width
    return _pandas_of(schema, arrays)


def slicer_of(batch: Batch, library_name: str) -> Slicer:
    if library_name == "pandas":
        slicers = [
            _numpy_slicer(column) for column in batch.columns[: batch.schema.width]
        ]
        return lambda start, end: _pandas_of(
            batch.schema, (some(start, end) for some in slicers)
        )
    whole = arrow_batch(batch) if library_name == "arrow" else _polars_batch(batch)
    return lambda start, end: whole.slice(start, end - start)
