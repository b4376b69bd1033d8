"""The types of arrays, as faro/raw/cell_types.h has them and formats/columns/type_json.h writes them."""

from __future__ import annotations

import enum
import json
import re
from typing import Any, NamedTuple

from faro._packets import Buffer, decode, encode


class Kind(enum.IntEnum):
    UNKNOWN = 0
    NULL = 1
    TEXT = 2
    BYTES = 3
    UUID = 4
    BOOL = 5
    INTEGER = 6
    REAL = 7
    DECIMAL = 8
    DATE = 9
    TIME = 10
    ZONED_TIME = 11
    TIME_OF_DAY = 12
    DURATION = 13
    INTERVAL = 14
    LIST = 15
    STRUCT = 16
    MAP = 17
    JSON = 18


class Form(enum.IntEnum):
    """An array has Arrow's layout for its kind, or else is the text of its values."""

    TEXT = 2
    BINARY = 3


NESTED = {Kind.LIST, Kind.STRUCT, Kind.MAP}
UNITS = {0: "s", 3: "ms", 6: "us", 9: "ns"}  # By the places of a second.


class Type(NamedTuple):
    kind: Kind
    form: Form = Form.TEXT
    size: int = 0
    is_unsigned: bool = False
    precision: int = 0
    places: int = 0
    zone: str = ""
    categories: tuple[str, ...] = ()
    is_ordered: bool = False
    children: tuple[Any, ...] = ()  # Of this class.
    name: str = ""
    arrow_field: bytes = b""

    def has_children(self) -> bool:
        """Whether an array of it is followed by its children's."""
        return self.form == Form.BINARY and self.kind in NESTED


def escaped(data: bytes) -> str:
    """Bytes within JSON: with \\xff for any that is not printable ASCII."""
    return re.sub(rb"[^ -\[\]-~]", lambda byte: b"\\x%02x" % byte[0][0], data).decode()


def _unescaped(text: str) -> bytes:
    return re.sub(rb"\\x(..)", lambda byte: bytes([int(byte[1], 16)]), text.encode())


def _as_tree(own: Type) -> dict[str, Any]:
    return {
        **own._asdict(),
        "zone": escaped(encode(own.zone)),
        "categories": [escaped(encode(category)) for category in own.categories],
        "children": [_as_tree(child) for child in own.children],
        "name": escaped(encode(own.name)),
        "arrow_field": escaped(own.arrow_field),
    }


def _of_tree(tree: dict[str, Any]) -> Type:
    return Type(**tree)._replace(
        kind=Kind(tree["kind"]),
        form=Form(tree["form"]),
        zone=decode(_unescaped(tree["zone"])),
        categories=tuple(
            decode(_unescaped(category)) for category in tree["categories"]
        ),
        children=tuple(map(_of_tree, tree["children"])),
        name=decode(_unescaped(tree["name"])),
        arrow_field=_unescaped(tree["arrow_field"]),
    )


def as_json(own: Type) -> bytes:
    return json.dumps(_as_tree(own)).encode()


def from_json(text: Buffer) -> Type:
    return _of_tree(json.loads(bytes(text)))
