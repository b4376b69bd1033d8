"""The messages of proto/query.proto, whose fields are in the order of their numbers."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Union, get_args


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
    is_of_result: bool = False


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
    on: Sequence[str] = ()


class Added(NamedTuple):
    flag: str
    argument: str = ""
    name: str = ""


class Window(NamedTuple):
    columns: Sequence[Added]


class Aggregate(NamedTuple):
    calls: Sequence[str]
    session_gap: str = ""


class Exec(NamedTuple):
    command: str


class Apply(NamedTuple):
    function: Any  # The function itself, until it has a file.
    unit: Unit


class Assignment(NamedTuple):
    name: str
    text: str


class Calculate(NamedTuple):
    name: str
    expression: str


class Scan(NamedTuple):
    columns: Sequence[Assignment]
    starts: Sequence[Assignment]


class Explode(NamedTuple):
    column: str


class Drop(NamedTuple):
    columns: Sequence[str]


class Rename(NamedTuple):
    columns: Sequence[Assignment]


class Head(NamedTuple):
    rows: int


class FillGaps(NamedTuple):
    pass


# In the order of their numbers.
Operator = Union[
    Group,
    Filter,
    Select,
    Top,
    Join,
    Window,
    Aggregate,
    Exec,
    Apply,
    Calculate,
    Scan,
    Explode,
    Drop,
    Rename,
    Head,
    FillGaps,
]
_NUMBERS = {kind: number for number, kind in enumerate(get_args(Operator), 1)}


def _varint(number: int) -> bytes:
    return (
        bytes([number])
        if number < 0x80
        else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )


def _field(number: int, value: Any) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(min(value, 2**64 - 1))
    if hasattr(value, "_fields"):
        value = _message(value)
    if not isinstance(value, (str, bytes)):
        return b"".join(_field(number, each) for each in value)
    data = os.fsencode(value)
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _message(fields: Iterable[Any]) -> bytes:
    return b"".join(_field(number, value) for number, value in enumerate(fields, 1))


def serialised(operators: Iterable[Operator], result: Result) -> bytes:
    """In protobuf's wire format, which spares the package a library."""
    return _message(
        [[_field(_NUMBERS[type(each)], each) for each in operators], result]
    )
