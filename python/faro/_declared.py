"""The types that a user declares for a function's result: as Python's, by name, or as Arrow's."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import re
import sys
import typing
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isnan
from typing import Any

from faro._arrays import Array, array_of, text_array, type_of, word_array
from faro._arrow import array_for_engine
from faro._libraries import library
from faro._types import NESTED, Form, Kind, Type

USUAL_PLACES = 9
SCALARS: dict[Any, Type] = {
    bool: Type(Kind.BOOL),
    int: Type(Kind.INTEGER),
    float: Type(Kind.REAL),
    str: Type(Kind.TEXT),
    bytes: Type(Kind.BYTES),
    Decimal: Type(Kind.DECIMAL, places=USUAL_PLACES),
    date: Type(Kind.DATE),
    datetime: Type(Kind.TIME, places=6),
    time: Type(Kind.TIME_OF_DAY, places=6),
    timedelta: Type(Kind.DURATION, places=6),
}
NAMES: dict[str, Any] = {
    **vars(typing),
    "decimal": Decimal,
    **{kind.__name__: kind for kind in SCALARS},
}


def python_type(kind: Kind) -> type:
    others = {
        Kind.ZONED_TIME: datetime,
        Kind.LIST: list,
        Kind.STRUCT: dict,
        Kind.MAP: dict,
    }
    found: type = {**{own.kind: each for each, own in SCALARS.items()}, **others}.get(
        kind, object
    )
    return found


def columns_of(schema: Any) -> dict[str, Type]:
    """Of a mapping, an Arrow schema, or a class with annotations. Raises TypeError."""
    if hasattr(schema, "empty_table"):
        schema = dict(zip(schema.names, schema.types))
    if not isinstance(schema, Mapping) and not _has_fields(schema):
        raise TypeError(
            f"schema takes a dict such as {{'peak': int}}, or a dataclass, not {schema!r:.80}"
        )
    fields, names = (
        (schema, NAMES) if isinstance(schema, Mapping) else _fields_of(schema)
    )
    return {name: _type_named(name, each, names) for name, each in fields.items()}


@functools.cache
def hints_of(kind: Any) -> dict[str, Type]:
    """From a class's annotations, which nothing enforces."""
    fields, names = _fields_of(kind)
    hints = {}
    for name, annotation in fields.items():
        hints[name] = Type(Kind.UNKNOWN)
        with contextlib.suppress(TypeError):
            hints[name] = _type_named(name, annotation, names)
    return hints


def hints_of_result(function: Callable[..., Any]) -> dict[str, Type]:
    """Of one that is annotated to give a dataclass, or several."""
    annotation = getattr(function, "__annotations__", {}).get("return")
    with contextlib.suppress(TypeError):
        annotation = _evaluated(
            annotation, {**NAMES, **getattr(function, "__globals__", {})}
        )
    while typing.get_args(annotation):
        annotation = typing.get_args(annotation)[0]
    return hints_of(annotation) if dataclasses.is_dataclass(annotation) else {}


def _has_fields(kind: Any) -> bool:
    return isinstance(kind, type) and bool(
        getattr(kind, "__annotations__", None) or dataclasses.is_dataclass(kind)
    )


def _fields_of(kind: type) -> tuple[dict[str, Any], dict[str, Any]]:
    """Also gives the names that the annotations may use."""
    fields: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        fields.update(getattr(base, "__annotations__", {}))
    own = {
        name: each
        for name, each in fields.items()
        if not re.search(r"\b(ClassVar|InitVar|KW_ONLY)", str(each))
    }
    return own, {**NAMES, **getattr(sys.modules.get(kind.__module__), "__dict__", {})}


def _evaluated(annotation: Any, names: dict[str, Any]) -> Any:
    text = getattr(annotation, "__forward_arg__", annotation)
    if not isinstance(text, str):
        return annotation
    try:
        return eval(
            re.sub(r"\|\s*None\b|\bNone\s*\|", "", text), dict(names)
        )  # As typing does.
    except (NameError, SyntaxError, AttributeError) as error:
        raise TypeError(f"{text!r} is no type: {error}") from None


def _as_text(own: Type) -> Type:
    return own._replace(form=Form.TEXT, children=tuple(map(_as_text, own.children)))


def _type_named(
    name: str, annotation: Any, names: dict[str, Any], depth: int = 0
) -> Type:
    def inner(field: str, each: Any, its_names: dict[str, Any] = names) -> Type:
        return _type_named(field, each, its_names, depth + 1)._replace(name=field)

    if found := re.fullmatch(r"decimal\((\d\d?), *(\d\d?)\)", str(annotation)):
        return Type(Kind.DECIMAL, precision=int(found[1]), places=int(found[2]))
    if found := re.fullmatch(r"datetime\[(.+)\]", str(annotation)):
        return Type(Kind.ZONED_TIME, places=6, zone=found[1])
    if type(annotation).__module__.startswith("pyarrow"):
        typed = array_for_engine(library("pyarrow").nulls(0, annotation))
        if typed is not None:
            return _as_text(typed.type)
    kind = _evaluated(annotation, names)
    origin = typing.get_origin(kind)
    arguments = [
        each for each in typing.get_args(kind) if each not in (type(None), ...)
    ]
    if kind in SCALARS:
        return SCALARS[kind]
    if _has_fields(kind) and depth < 20:
        fields, its_names = _fields_of(kind)
        return Type(
            Kind.STRUCT,
            children=tuple(
                inner(field, each, its_names) for field, each in fields.items()
            ),
        )
    if len(arguments) == 1 and type(None) in typing.get_args(kind):
        return _type_named(name, arguments[0], names, depth + 1)
    if len(arguments) == 1 and origin in (list, tuple, Sequence):
        return Type(Kind.LIST, children=(inner("", arguments[0]),))
    if len(arguments) == 2 and origin in (dict, Mapping):
        entry = (inner("key", arguments[0]), inner("value", arguments[1]))
        return Type(
            Kind.MAP, children=(Type(Kind.STRUCT, children=entry, name="entries"),)
        )
    raise TypeError(
        f"the type of {name!r} is {annotation!r:.80}: give int, float, Decimal, str, bool, bytes, date,"
        " datetime, time, timedelta, a dataclass, or a list or a dict of those, such as list[int]"
    )


def _holds(declared: Type, own: Type) -> bool:
    wider = {
        Kind.INTEGER: (Kind.REAL, Kind.DECIMAL),
        Kind.DECIMAL: (Kind.REAL,),
        Kind.DATE: (Kind.TIME,),
    }
    if declared.kind == Kind.MAP and own.kind == Kind.STRUCT:
        return all(
            _holds(declared.children[0].children[1], field) for field in own.children
        )
    if own.kind != declared.kind:
        return own.kind == Kind.UNKNOWN or declared.kind in wider.get(own.kind, ())
    if own.kind == Kind.STRUCT:
        fields = {field.name: field for field in declared.children}
        return all(
            field.name in fields and _holds(fields[field.name], field)
            for field in own.children
        )
    if own.kind in NESTED:
        return _holds(declared.children[0], own.children[0])
    return own.kind != Kind.DECIMAL or own.places <= declared.places


def declared_array(
    name: str, values: Sequence[Any], declared: Type, is_hint: bool
) -> Array:
    """Raises TypeError for a value of another type, unless that is only a hint."""
    # A hint leaves a Decimal's places open.
    if declared.kind == Kind.UNKNOWN or (is_hint and declared.kind == Kind.DECIMAL):
        return array_of(name, values)
    values = [None if type(each) is float and isnan(each) else each for each in values]
    own = type_of(name, values)
    if not _holds(declared, own) and (
        is_hint or declared.kind != Kind.TEXT or own.kind in NESTED
    ):
        if is_hint:
            return array_of(name, values)
        misfit = next(
            (each for each in values if not _holds(declared, type_of(name, [each]))),
            values[0],
        )
        wanted = (
            f"a Decimal of {declared.places} places"
            if declared.kind == Kind.DECIMAL
            else python_type(declared.kind).__name__
        )
        advice = ', as "datetime[UTC]"' if own.kind == Kind.ZONED_TIME else ""
        raise TypeError(
            f"the schema has {name!r} as {wanted}, and the function gave {misfit!r:.80}:"
            f" convert it, or declare its type{advice}"
        )
    if (
        declared.kind in (Kind.INTEGER, Kind.REAL)
        and declared.size in (0, 8)
        and not declared.is_unsigned
    ):
        try:
            return word_array(declared, values)
        except OverflowError:
            if not is_hint:
                raise TypeError(
                    f"column {name!r} has an int of over 64 bits: declare it as Decimal"
                ) from None
            return array_of(name, values)
    return text_array(declared, values)
