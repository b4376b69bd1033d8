"""Python's values as the engine's cells, which are text with a kind beside it."""

from __future__ import annotations

import enum
import functools
import numbers
import os
import sys
from array import array
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple

from faro._packets import Buffer, Kind, decode, encode

NUMBERS = {Kind.INTEGER, Kind.DECIMAL, Kind.REAL}
MOMENTS = {Kind.DATE, Kind.TIME, Kind.ZONED_TIME}
MOST_PLACES = 76


class TextColumn(NamedTuple):
    """In Arrow's layout for strings."""

    kind: Kind
    places: int
    validity: Buffer
    offsets: Buffer
    data: Buffer


def wider(a: Kind, b: Kind) -> Kind:
    """As formats/values/kinds.h has it."""
    kinds = {a, b} - {Kind.UNKNOWN}
    if len(kinds) < 2:
        return min(a, b)
    if kinds <= NUMBERS:
        return Kind.REAL if Kind.REAL in kinds else Kind.DECIMAL
    return max(kinds) if kinds <= MOMENTS else Kind.TEXT


def _real(value: Any) -> str | None:
    text = repr(float(value))
    return None if text == "nan" else text


# The first that a value is an instance of. Each gives None for one that is missing.
_WRITERS: list[tuple[Any, Kind, Callable[[Any], str | None]]] = [
    (type(None), Kind.UNKNOWN, lambda _: None),
    (str, Kind.TEXT, str.__str__),
    (bool, Kind.BOOL, lambda value: "true" if value else "false"),
    (int, Kind.INTEGER, int.__repr__),
    (Decimal, Kind.DECIMAL, lambda value: None if value.is_nan() else f"{value:f}"),
    (datetime, Kind.TIME, lambda value: datetime.isoformat(value, " ")),
    (date, Kind.DATE, date.isoformat),
    (timedelta, Kind.REAL, lambda value: _real(value.total_seconds())),
    (numbers.Real, Kind.REAL, _real),
    (bytes, Kind.TEXT, decode),
    (os.PathLike, Kind.TEXT, os.fsdecode),
    (time, Kind.TEXT, str),
    (enum.Enum, Kind.TEXT, lambda value: str(value.value)),
]


@functools.cache
def _writer_of(kind: type) -> tuple[Kind, Callable[[Any], str | None]] | None:
    if kind.__name__ in ("NaTType", "NAType"):  # pandas' ways to be missing.
        kind = type(None)
    if kind.__name__ == "UUID":
        return Kind.TEXT, str
    writers = ((own, write) for base, own, write in _WRITERS if issubclass(kind, base))
    return next(writers, None)


def _without_numpy(values: Sequence[Any], types: set[type]) -> Sequence[Any]:
    numpy: Any = sys.modules.get("numpy")
    if numpy is None or not any(issubclass(kind, numpy.generic) for kind in types):
        return values
    # In nanoseconds, these two would become integers.
    units = {numpy.datetime64: "datetime64[us]", numpy.timedelta64: "timedelta64[us]"}
    return [
        (value.astype(units[type(value)]) if type(value) in units else value).item()
        if isinstance(value, numpy.generic)
        else value
        for value in values
    ]


def text_column(name: str, values: Sequence[Any]) -> TextColumn:
    """Raises TypeError for a value that no cell can hold."""
    types = set(map(type, values))
    if (plain := _without_numpy(values, types)) is not values:
        values, types = plain, set(map(type, plain))
    kind, write = Kind.UNKNOWN, {}
    for own in types:
        if (writer := _writer_of(own)) is None:
            raise TypeError(
                f"column {name!r} has a value of type {own.__name__}, and a cell holds a number,"
                " a text, a bool, a date, a datetime or None: convert it, as with json.dumps"
            )
        kind, write[own] = wider(kind, writer[0]), writer[1]
    texts: list[Any] = (
        list(map(write[types.pop()], values))
        if len(types) == 1
        else [write[type(value)](value) for value in values]
    )

    places = 0
    if kind == Kind.TIME and any(getattr(value, "tzinfo", None) for value in values):
        kind = Kind.ZONED_TIME
    elif kind == Kind.DECIMAL:
        places = max(len((text or "").partition(".")[2]) for text in texts)
    validity = b""
    if None in texts:
        bits = "".join(["0" if text is None else "1" for text in reversed(texts)])
        validity = int(bits, 2).to_bytes((len(bits) + 7) // 8, "little")
        texts = [text or "" for text in texts]
    joined = "".join(texts)
    sizes = map(len, texts if joined.isascii() else map(encode, texts))
    offsets = array("i", accumulate(sizes, initial=0)).tobytes()
    return TextColumn(kind, min(places, MOST_PLACES), validity, offsets, encode(joined))
