"""Between pyarrow's arrays and the engine's. Both have one layout, so no value is converted."""

from __future__ import annotations

from typing import Any

from faro._arrays import Array
from faro._batches import Column
from faro._libraries import library
from faro._packets import Buffer
from faro._types import NESTED, UNITS, Form, Kind, Type

PLACES = {unit: places for places, unit in UNITS.items()}
# By the names of pyarrow's tests, of which older releases lack some.
KINDS = {
    Kind.NULL: ("null",),
    Kind.BOOL: ("boolean",),
    Kind.INTEGER: ("integer",),
    Kind.REAL: ("floating",),
    Kind.DECIMAL: ("decimal",),
    Kind.TEXT: ("string", "large_string", "string_view"),
    Kind.BYTES: ("binary", "large_binary", "binary_view", "fixed_size_binary"),
    Kind.DATE: ("date",),
    Kind.TIME: ("timestamp",),
    Kind.TIME_OF_DAY: ("time",),
    Kind.DURATION: ("duration",),
    Kind.MAP: ("map",),
    Kind.LIST: ("list", "large_list", "fixed_size_list"),
    Kind.STRUCT: ("struct",),
}


def _stored(own: Any) -> Any:
    """What lies under an extension or a dictionary."""
    own = getattr(own, "storage_type", own)
    return own.value_type if library("pyarrow").types.is_dictionary(own) else own


def _type_of(exact: Any, name: str = "") -> Type:
    """Raises StopIteration for a type that has no layout here."""
    own, tests = _stored(exact), library("pyarrow").types
    kind = next(
        kind
        for kind, names in KINDS.items()
        if any(getattr(tests, f"is_{name}", lambda _: False)(own) for name in names)
    )
    if getattr(exact, "extension_name", "") == "arrow.uuid":
        return Type(Kind.UUID, Form.BINARY, 16, name=name)
    if kind == Kind.DECIMAL:
        return Type(
            kind,
            Form.BINARY,
            16 if own.precision <= 38 else 32,
            False,
            own.precision,
            own.scale,
            name=name,
        )
    has_words = Kind.INTEGER <= kind <= Kind.DURATION
    zone = getattr(own, "tz", None) or ""
    fields = [own.field(number) for number in range(own.num_fields)]
    return Type(
        Kind.ZONED_TIME if zone else kind,
        Form.BINARY,
        size=4 if kind == Kind.DATE else own.bit_width // 8 if has_words else 0,
        is_unsigned=tests.is_unsigned_integer(own),
        places=PLACES[getattr(own, "unit", "s")],
        zone=zone,
        children=tuple(_type_of(field.type, field.name) for field in fields),
        name=name,
    )


def _plain_type(own: Type) -> Any:
    """The one layout in which the engine takes and gives such values."""
    arrow, unit = library("pyarrow"), UNITS.get(own.places)
    fields = [(child.name, _plain_type(child)) for child in own.children]
    makers = {
        Kind.BOOL: arrow.bool_,
        Kind.BYTES: arrow.binary,
        Kind.UUID: lambda: arrow.binary(own.size),
        Kind.INTERVAL: lambda: arrow.binary(own.size),
        Kind.INTEGER: lambda: arrow.type_for_alias(
            f"{'u' * own.is_unsigned}int{8 * own.size}"
        ),
        Kind.REAL: lambda: arrow.type_for_alias(f"float{8 * own.size}"),
        Kind.DECIMAL: lambda: (
            arrow.decimal128 if own.size == 16 else arrow.decimal256
        )(own.precision, own.places),
        Kind.DATE: arrow.date32,
        Kind.TIME: lambda: arrow.timestamp(unit),
        Kind.ZONED_TIME: lambda: arrow.timestamp(unit, own.zone),
        Kind.TIME_OF_DAY: lambda: (arrow.time32 if own.size == 4 else arrow.time64)(
            unit
        ),
        Kind.DURATION: lambda: arrow.duration(unit),
        Kind.LIST: lambda: arrow.list_(fields[0][1]),
        Kind.STRUCT: lambda: arrow.struct(fields),
        Kind.MAP: lambda: arrow.map_(*(field.type for field in fields[0][1])),
    }
    return makers.get(own.kind, arrow.string)()


def _buffers_of(array: Any, own: Type) -> list[Buffer]:
    arrow = library("pyarrow")
    array = getattr(array, "storage", array)
    if own.kind == Kind.LIST:
        array = array.cast(arrow.list_(array.type.field(0)))
    elif own.kind not in NESTED:
        array = array.cast(_plain_type(own))
    array = arrow.concat_arrays([array])  # A slice shares its buffers with the whole.
    validity, *rest = (
        b"" if data is None else memoryview(data).cast("B")
        for data in array.buffers()[:3]
    )
    if own.kind == Kind.STRUCT:
        parts, children = (
            [b"", b""],
            [array.field(number) for number in range(len(own.children))],
        )
    elif own.kind in NESTED:
        parts, children = [rest[0], b""], [array.values]
    else:
        parts, children = [b"", *rest][-2:], []
    inner = (
        data
        for child, kind in zip(children, own.children)
        for data in _buffers_of(child, kind)
    )
    return [validity if array.null_count else b"", *parts, b"", *inner]


def array_for_engine(array: Any) -> Array | None:
    """None for a type that has to go by its values, such as an interval."""
    arrow = library("pyarrow")
    if isinstance(array, arrow.ChunkedArray):
        array = array.combine_chunks()
    try:
        own = _type_of(array.type)
    except (StopIteration, RuntimeError):
        return None
    exact = array.type
    if arrow.types.is_dictionary(exact) and own.kind == Kind.TEXT:
        own = own._replace(
            categories=tuple(array.dictionary.drop_null().to_pylist()),
            is_ordered=exact.ordered,
        )
    elif arrow.types.is_dictionary(exact):
        exact = exact.value_type
    field = arrow.schema([("", exact)]).serialize().to_pybytes()
    return Array(own._replace(arrow_field=field), _buffers_of(array, own))


def _exact_type(own: Type) -> Any:
    arrow = library("pyarrow")
    if own.kind == Kind.INTERVAL:
        return arrow.month_day_nano_interval()
    if own.arrow_field:
        return arrow.ipc.read_schema(arrow.py_buffer(own.arrow_field)).field(0).type
    if own.categories:
        return arrow.dictionary(arrow.int32(), arrow.string(), own.is_ordered)
    if own.kind == Kind.UUID and hasattr(arrow, "uuid"):
        return arrow.uuid()
    return arrow.null() if own.kind == Kind.NULL else _plain_type(own)


def _imported(column: Column, exact: Any) -> Any:
    arrow, own, stored = library("pyarrow"), column.type, _stored(exact)
    if arrow.types.is_null(exact):
        return arrow.nulls(column.count)
    if arrow.types.is_interval(exact):
        return arrow.array(column.values(), exact)
    children = [
        _imported(child, stored.field(number).type)
        for number, child in enumerate(column.children)
    ]
    plain = (
        arrow.list_(stored.field(0))
        if own.kind == Kind.LIST
        else stored
        if children
        else _plain_type(own)
    )
    parts = [column.offsets] * bool(column.offsets) + [column.data] * (
        own.kind not in NESTED
    )
    buffers = [
        arrow.py_buffer(column.validity) if column.validity else None,
        *map(arrow.py_buffer, parts),
    ]
    array = arrow.Array.from_buffers(
        plain, column.count, buffers, children=children or None
    )
    if own.kind == Kind.TEXT:
        array.validate(full=True)
    if arrow.types.is_dictionary(exact):
        values = arrow.concat_arrays(
            [arrow.array(own.categories, array.type), array.drop_null()]
        ).unique()
        indices = (
            library("pyarrow.compute").index_in(array, values).cast(exact.index_type)
        )
        return arrow.DictionaryArray.from_arrays(
            indices, values.cast(stored), ordered=exact.ordered
        )
    array = array.cast(stored) if array.type != stored else array
    return array if exact == stored else arrow.ExtensionArray.from_storage(exact, array)


def array_from_engine(column: Column) -> Any:
    """Raises pyarrow's ArrowInvalid for text that is not UTF-8."""
    return _imported(column, _exact_type(column.type))
