"""The messages of proto/query.proto, whose fields are in the order of their numbers."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Union


class Unit(enum.IntEnum):
    GROUPS = 0
    BATCHES = 1
    ROWS = 2


class Result(enum.IntEnum):
    FILES = 0
    ROWS = 1
    BATCHES = 2
    TABLE = 3


class Group(NamedTuple):
    by: Sequence[str]
    sort: Sequence[str]


class Filter(NamedTuple):
    conditions: Sequence[str]


class Select(NamedTuple):
    columns: Sequence[str]
    keeps_names: bool = False


class Top(NamedTuple):
    rows: int


class Join(NamedTuple):
    path: Any  # The other table's plan, until that has a file.
    is_as_of: bool
    is_inner: bool
    within: str = ""


class Aggregate(NamedTuple):
    calls: Sequence[str]


class Apply(NamedTuple):
    function: Any  # The function itself, until it has a file.
    unit: Unit


Operator = Union[Group, Filter, Select, Top, Join, Aggregate, Apply]
_NUMBERS: dict[type, int] = {
    Group: 1,
    Filter: 2,
    Select: 3,
    Top: 4,
    Join: 5,
    Aggregate: 7,
    Apply: 9,
}


def _varint(number: int) -> bytes:
    return (
        bytes([number])
        if number < 0x80
        else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )


def _field(number: int, value: Any) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(min(value, 2**64 - 1))
    if not isinstance(value, (str, bytes)):
        return b"".join(_field(number, each) for each in value)
    data = os.fsencode(value)
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _message(fields: Iterable[Any]) -> bytes:
    return b"".join(_field(number, value) for number, value in enumerate(fields, 1))


def serialised(operators: Iterable[Operator], result: Result) -> bytes:
    """In protobuf's wire format, which spares the package a library."""
    return _message(
        [[_field(_NUMBERS[type(each)], _message(each)) for each in operators], result]
    )
