"""Python's values as arrays for the engine."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import functools
import json
import math
import numbers
import os
import sys
from array import array
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple

from faro._packets import Buffer, decode, encode
from faro._types import NESTED, Form, Kind, Type, escaped

NUMBERS = {Kind.INTEGER, Kind.DECIMAL, Kind.REAL}
MOMENTS = {Kind.DATE, Kind.TIME, Kind.ZONED_TIME}
MOST_PLACES = 76

Write = Callable[[Any], "str | None"]


class Array(NamedTuple):
    """As formats/columns/packet.h has it."""

    type: Type
    buffers: list[Buffer]


def _wider(kinds: set[Kind]) -> Kind:
    """As formats/columns/widening.h has it."""
    kinds = kinds - {Kind.UNKNOWN}
    if len(kinds) < 2:
        return max(kinds, default=Kind.UNKNOWN)
    if kinds <= NUMBERS:
        return Kind.REAL if Kind.REAL in kinds else Kind.DECIMAL
    return max(kinds) if kinds <= MOMENTS else Kind.TEXT


def _real(value: Any) -> str | None:
    text = repr(float(value))
    return None if text == "nan" else text


def _seconds(length: timedelta) -> str:
    nanoseconds = 1000 * (length // timedelta(microseconds=1)) + getattr(
        length, "nanoseconds", 0
    )
    whole, fraction = divmod(abs(nanoseconds), 10**9)
    return f"{'-' * (nanoseconds < 0)}{whole}.{f'{fraction:09}'.rstrip('0') or 0}"


def _interval(value: Any) -> str:
    return f"P{value.months}M{value.days}DT{Decimal(value.nanoseconds).scaleb(-9).normalize():f}S"


def _json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, separators=(",", ":"))


# The first that a value is an instance of. Each gives None for one that is missing.
_WRITERS: list[tuple[Any, Kind, Write]] = [
    (type(None), Kind.UNKNOWN, lambda _: None),
    (str, Kind.TEXT, str.__str__),
    (bool, Kind.BOOL, lambda value: "true" if value else "false"),
    (int, Kind.INTEGER, int.__repr__),
    (Decimal, Kind.DECIMAL, lambda value: None if value.is_nan() else f"{value:f}"),
    (datetime, Kind.TIME, lambda value: str(value.isoformat(" "))),
    (date, Kind.DATE, date.isoformat),
    (timedelta, Kind.DURATION, _seconds),
    (numbers.Real, Kind.REAL, _real),
    (bytes, Kind.BYTES, decode),
    (os.PathLike, Kind.TEXT, os.fsdecode),
    (time, Kind.TIME_OF_DAY, lambda value: time.isoformat(value.replace(tzinfo=None))),
    (enum.Enum, Kind.TEXT, lambda value: str(value.value)),
    (Mapping, Kind.STRUCT, _json),
    ((list, tuple), Kind.LIST, _json),
]
# Of classes whose libraries need not be imported.
_WRITERS_BY_NAME: dict[str, tuple[Kind, Write]] = {
    "NaTType": (Kind.UNKNOWN, lambda _: None),
    "NAType": (Kind.UNKNOWN, lambda _: None),
    "UUID": (Kind.UUID, str),
    "Interval": (Kind.INTERVAL, _interval),
    "MonthDayNano": (Kind.INTERVAL, _interval),
    "ndarray": (Kind.LIST, _json),
}


@functools.cache
def _writer_of(kind: type) -> tuple[Kind, Write]:
    """Raises KeyError for a class that no cell can hold."""
    if kind.__name__ in _WRITERS_BY_NAME and (
        kind.__name__ != "Interval" or issubclass(kind, tuple)
    ):
        return _WRITERS_BY_NAME[kind.__name__]
    if dataclasses.is_dataclass(kind):
        return Kind.STRUCT, _json
    for base, own, write in _WRITERS:
        if issubclass(kind, base):
            return own, write
    raise KeyError(kind.__name__)


def _without_numpy(values: Sequence[Any]) -> tuple[Sequence[Any], set[type]]:
    """Also gives their classes."""
    classes = set(map(type, values))
    numpy: Any = sys.modules.get("numpy")
    if numpy is None or not any(issubclass(kind, numpy.generic) for kind in classes):
        return values, classes
    # In nanoseconds, these two would become integers.
    units = {numpy.datetime64: "datetime64[us]", numpy.timedelta64: "timedelta64[us]"}
    values = [
        (value.astype(units[type(value)]) if type(value) in units else value).item()
        if isinstance(value, numpy.generic)
        else value
        for value in values
    ]
    return values, set(map(type, values))


def _fields(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    return {
        field.name: getattr(value, field.name) for field in dataclasses.fields(value)
    }


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    [value], _ = _without_numpy([value])
    kind, write = _writer_of(value.__class__)
    if kind == Kind.LIST:
        return [_plain(item) for item in value]
    if kind == Kind.STRUCT:
        return {str(_plain(key)): _plain(item) for key, item in _fields(value).items()}
    if kind in (Kind.BOOL, Kind.INTEGER) or (
        kind == Kind.REAL and math.isfinite(value)
    ):
        return float(value) if kind == Kind.REAL else value
    return escaped(value) if kind == Kind.BYTES else write(value)


def _nested_type(kind: Kind, values: list[Any]) -> Type:
    if kind == Kind.LIST:
        return Type(
            kind, children=(_type_of([item for value in values for item in value]),)
        )
    fields: dict[Any, list[Any]] = {}
    for value in values:
        for key, item in _fields(value).items():
            fields.setdefault(key, []).append(item)
    if all(isinstance(key, str) for key in fields):
        return Type(
            kind,
            children=tuple(
                _type_of(items)._replace(name=key) for key, items in fields.items()
            ),
        )
    entry = (
        _type_of(list(fields))._replace(name="key"),
        _type_of([item for items in fields.values() for item in items])._replace(
            name="value"
        ),
    )
    return Type(Kind.MAP, children=(Type(Kind.STRUCT, children=entry, name="entries"),))


def _zone_of(times: list[Any]) -> str:
    """The name of the one zone that they are all in, or else UTC."""
    zones = {getattr(value, "tzinfo", None) for value in times}
    names = {
        getattr(zone, "key", None) or getattr(zone, "zone", "UTC") for zone in zones
    }
    return str(names.pop()) if len(names) == 1 else "UTC"


def _type_of(values: Sequence[Any]) -> Type:
    """Of their text."""
    values, classes = _without_numpy(values)
    kind = _wider({_writer_of(own)[0] for own in classes})
    if kind not in {*NESTED, Kind.DECIMAL, Kind.TIME, Kind.DURATION}:
        return Type(kind)
    present = [
        value for value in values if _writer_of(value.__class__)[0] != Kind.UNKNOWN
    ]
    if kind in NESTED:
        return _nested_type(kind, present)
    if kind == Kind.DECIMAL:
        places = max(len(f"{Decimal(value):f}".partition(".")[2]) for value in present)
        return Type(kind, places=min(places, MOST_PLACES))
    finest = "nanosecond" if kind == Kind.TIME else "nanoseconds"
    has_nanoseconds = any(hasattr(own, finest) for own in classes) and any(
        getattr(value, finest, 0) for value in present
    )
    if any(getattr(value, "tzinfo", None) for value in present):
        return Type(
            Kind.ZONED_TIME, places=9 if has_nanoseconds else 6, zone=_zone_of(present)
        )
    return Type(kind, places=9 if has_nanoseconds else 6)


def _validity(values: Sequence[Any]) -> bytes:
    if None not in values:
        return b""
    bits = "".join(["0" if value is None else "1" for value in reversed(values)])
    return int(bits, 2).to_bytes((len(bits) + 7) // 8, "little")


def word_array(own: Type, values: Sequence[Any]) -> Array:
    """Of numbers of 8 bytes, or None. Raises OverflowError for an integer that has more."""
    validity = _validity(values)
    present = (
        [0 if value is None else value for value in values] if validity else values
    )
    words = array("d" if own.kind == Kind.REAL else "q", present)
    return Array(
        own._replace(form=Form.BINARY, size=8), [validity, b"", words.tobytes(), b""]
    )


def array_of(name: str, values: Sequence[Any]) -> Array:
    """Whole numbers or floats are words. Any other values are text, so that each stays as it is if
    they are of several kinds. Raises TypeError for a value that no cell can hold."""
    values, classes = _without_numpy(values)
    if classes - {type(None)} == {float}:
        present = [value if value == value else None for value in values]  # noqa: PLR0124
        return word_array(Type(Kind.REAL), present)
    if classes - {type(None)} == {int}:
        with contextlib.suppress(OverflowError):
            return word_array(Type(Kind.INTEGER), values)
    return text_array(
        Type(Kind.TEXT) if classes == {str} else type_of(name, values), values
    )


def type_of(name: str, values: Sequence[Any]) -> Type:
    """Of their text. Raises TypeError for a value that no cell can hold."""
    try:
        return _type_of(values)
    except KeyError as error:
        raise TypeError(
            f"column {name!r} has a value of type {error.args[0]}, and a cell holds a number, a text, a"
            " bool, a date or a time, a list, a dict or None: convert it"
        ) from None


def text_array(own: Type, values: Sequence[Any]) -> Array:
    values, classes = _without_numpy(values)
    write = {kind: _writer_of(kind)[1] for kind in classes}
    texts: list[Any] = (
        list(values)
        if classes == {str}
        else [write[type(value)](value) for value in values]
    )
    if validity := _validity(texts):
        texts = [text or "" for text in texts]
    joined = "".join(texts)
    sizes = map(len, texts if joined.isascii() else map(encode, texts))
    return Array(
        own,
        [
            validity,
            array("i", accumulate(sizes, initial=0)).tobytes(),
            encode(joined),
            b"",
        ],
    )
