"""The engine's batches as the frames of Arrow, pandas and Polars. Each needs only its own library."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from faro._arrow import array_from_engine
from faro._batches import Batch, Column, Schema, empty_batch
from faro._libraries import library
from faro._types import UNITS, Kind, Type

# Gives a batch's rows from one number up to another.
Slicer = Callable[[int, int], Any]


def _refuse_bytes(name: str) -> ValueError:
    return ValueError(
        f"column {name!r} is not UTF-8: name the file's encoding, as with encoding='latin1'"
    )


def _row_columns(batch: Batch) -> list[Column]:
    return batch.columns[: batch.schema.width]


def arrow_batch(batch: Batch) -> Any:
    arrow, arrays = library("pyarrow"), []
    for column in _row_columns(batch):
        try:
            arrays.append(array_from_engine(column))
        except arrow.ArrowInvalid:
            raise _refuse_bytes(column.type.name) from None
    return arrow.RecordBatch.from_arrays(arrays, batch.schema.names[: len(arrays)])


def _polars_type(own: Type) -> Any:
    polars = library("polars")
    unit = UNITS.get(own.places or 3)
    fields = {child.name: _polars_type(child) for child in own.children}
    makers: dict[Kind, Callable[[], Any]] = {
        Kind.NULL: lambda: polars.Null,
        Kind.BOOL: lambda: polars.Boolean,
        Kind.BYTES: lambda: polars.Binary,
        Kind.UUID: lambda: polars.Binary,
        Kind.INTEGER: lambda: getattr(
            polars, f"{'U' * own.is_unsigned}Int{8 * own.size}"
        ),
        Kind.REAL: lambda: polars.Float64 if own.size == 8 else polars.Float32,
        Kind.DECIMAL: lambda: polars.Decimal(min(own.precision, 38), own.places),
        Kind.DATE: lambda: polars.Date,
        Kind.TIME: lambda: polars.Datetime(unit),
        Kind.ZONED_TIME: lambda: polars.Datetime(unit, own.zone),
        Kind.TIME_OF_DAY: lambda: polars.Time,
        Kind.DURATION: lambda: polars.Duration(unit),
        Kind.INTERVAL: lambda: polars.Struct(
            dict.fromkeys(["months", "days", "nanoseconds"], polars.Int64)
        ),
        Kind.LIST: lambda: polars.List(*fields.values()),
        Kind.MAP: lambda: polars.List(*fields.values()),
        Kind.STRUCT: lambda: polars.Struct(fields),
    }
    if own.categories:
        return polars.Enum(own.categories) if own.is_ordered else polars.Categorical
    return makers.get(own.kind, lambda: polars.String)()


def _for_polars(own: Type, value: Any) -> Any:
    """Polars has no maps, UUIDs or intervals."""
    if value is None:
        return None
    if own.kind == Kind.MAP:
        key, item = own.children[0].children
        value = [{key.name: each, item.name: value[each]} for each in value]
    if own.kind == Kind.STRUCT:
        return {
            child.name: _for_polars(child, value[child.name]) for child in own.children
        }
    if own.children:
        return [_for_polars(own.children[0], each) for each in value]
    return (
        value.bytes
        if own.kind == Kind.UUID
        else value._asdict()
        if own.kind == Kind.INTERVAL
        else value
    )


def _polars_series(column: Column) -> Any:
    polars, own = library("polars"), column.type
    kind = _polars_type(own)
    if column.has_words():
        words = list(column.words())
        series = polars.Series(
            own.name,
            column.with_nulls(words) if column.validity else words,
            polars.Int64 if own.kind >= Kind.DATE else kind,
        )
        if (
            own.kind > Kind.DATE
        ):  # Its finest unit for a time of day, and none as long as a second.
            series *= (
                10 ** (9 - own.places)
                if own.kind == Kind.TIME_OF_DAY
                else 1
                if own.places
                else 1000
            )
        return series.cast(kind)
    values = column.values()
    if own.kind == Kind.TEXT:
        try:
            bytes(column.data).decode()
        except UnicodeError:
            raise _refuse_bytes(own.name) from None
    elif own.kind != Kind.BOOL:
        values = [_for_polars(own, value) for value in values]
    return polars.Series(own.name, values, kind)


def _polars_batch(batch: Batch) -> Any:
    return library("polars").DataFrame(
        [_polars_series(column) for column in _row_columns(batch)]
    )


def polars_frame(schema: Schema, batches: Iterable[Batch]) -> Any:
    return library("polars").concat(
        list(map(_polars_batch, batches)) or [_polars_batch(empty_batch(schema))]
    )


def _pandas_slicer(column: Column) -> Slicer:
    """Integers and booleans are of pandas' nullable types where one is missing."""
    numpy, pandas, own = library("numpy"), library("pandas"), column.type

    def bits(data: memoryview) -> Any:
        return (
            numpy.unpackbits(
                numpy.frombuffer(data, "uint8"), count=column.count, bitorder="little"
            )
            == 1
        )

    missing = (
        ~bits(column.validity) if column.validity else numpy.zeros(column.count, bool)
    )
    if own.kind == Kind.BOOL:
        values = bits(column.data)
    elif column.has_words() and own.kind != Kind.TIME_OF_DAY:
        values = numpy.frombuffer(column.data, column.word_format()).copy()
    elif own.categories:
        values = pandas.Categorical(column.values(), own.categories, own.is_ordered)
    else:
        values = numpy.fromiter(column.values(), object, column.count)

    if own.kind in (Kind.BOOL, Kind.INTEGER):
        masked = (
            pandas.arrays.BooleanArray
            if own.kind == Kind.BOOL
            else pandas.arrays.IntegerArray
        )
        return lambda start, end: (
            masked(values[start:end], missing[start:end])
            if missing[start:end].any()
            else values[start:end]
        )
    if own.kind == Kind.DATE:
        values = values.astype("datetime64[D]").astype("datetime64[us]")
    elif own.kind in (Kind.TIME, Kind.ZONED_TIME, Kind.DURATION):
        values = values.view(
            f"{'timedelta' if own.kind == Kind.DURATION else 'datetime'}64[{UNITS[own.places]}]"
        )
    if column.validity and values.dtype.kind in "fmM":
        values[missing] = "nan" if own.kind == Kind.REAL else "NaT"
    if own.kind == Kind.ZONED_TIME:
        values = pandas.to_datetime(values, utc=True).tz_convert(own.zone).array
    return lambda start, end: values[start:end]


def slicer_of(batch: Batch, library_name: str) -> Slicer:
    if library_name == "pandas":
        pandas = library("pandas")
        slicers = {
            column.type.name: _pandas_slicer(column) for column in _row_columns(batch)
        }
        return lambda start, end: pandas.DataFrame(
            {name: some(start, end) for name, some in slicers.items()}
        )
    whole = arrow_batch(batch) if library_name == "arrow" else _polars_batch(batch)
    return lambda start, end: whole.slice(start, end - start)


def pandas_frame(schema: Schema, batches: Iterable[Batch]) -> Any:
    frames = [slicer_of(batch, "pandas")(0, batch.count) for batch in batches]
    return library("pandas").concat(
        frames or [slicer_of(empty_batch(schema), "pandas")(0, 0)], ignore_index=True
    )
