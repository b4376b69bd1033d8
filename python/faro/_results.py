"""Writes what functions give back, or a frame, as a file that the engine reads as a table."""

from __future__ import annotations

import dataclasses
import functools
import sys
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import GeneratorType
from typing import Any

from faro import _frames
from faro._arrays import Array
from faro._declared import declared_array, hints_of
from faro._packets import MAGIC, WORD, Buffer, pack
from faro._rows import Row, values_of
from faro._types import Kind, Type, as_json

BYTES_IN_BATCH = 256 * 1024
ROWS_BETWEEN_LOOKS = 32
LEAST_ROWS_FOR_ARROW = 512


@functools.cache
def _fields_of(kind: Any) -> list[str]:
    # A class that cloudpickle 2 has sent seems to have no fields.
    return [field.name for field in dataclasses.fields(kind)] or [
        *kind.__dataclass_fields__
    ]


def _is_row(value: object) -> bool:
    return isinstance(value, (Mapping, Row, tuple)) or dataclasses.is_dataclass(value)


@functools.cache
def _holds_rows(kind: type) -> bool:
    is_one = issubclass(
        kind, (Mapping, Row, tuple, str, bytes)
    ) or dataclasses.is_dataclass(kind)
    return issubclass(kind, Iterable) and not is_one and not _frames.is_frame(kind)


class ResultWriter:
    """Columns are matched by name, in the order in which they first come."""

    def __init__(
        self,
        write: Callable[[bytes, int], object],
        columns: Sequence[str] | None = None,
        types: Mapping[str, Type] | None = None,
    ) -> None:
        """`write` takes bytes of the file, and the number of rows in them. With no `columns`,
        the types are only hints."""
        self._write = write
        self.named_key: Callable[[], dict[str, Any]] = dict  # Of the current group.
        self.beside: dict[str, Any] = {}  # For the columns that a row lacks.
        self._is_fixed = columns is not None
        self._fixed = list(columns or [])
        self._declared = dict(types or {})
        self._is_strict = self._is_fixed and bool(types)
        self._names = list(columns or self._declared)
        # Each with its number in the file. One that holds nothing keeps a column's place.
        self._types = {
            self._array(name, []).type._replace(name=name): number
            for number, name in enumerate(self._names)
        }
        self._cells: list[Any] = []  # Row after row.
        self._held = 0  # About how many bytes those take.
        self._next_look = 0
        self._starts = array("Q")
        self._size = 0
        self._put(MAGIC)

    def take(self, returned: Any) -> None:
        """Takes None, a row or a frame, or any number of those."""
        kind = type(returned)
        if returned is None:
            return
        if kind is not GeneratorType and (
            kind is dict or not self._is_several(returned)
        ):
            returned = (returned,)
        cells = self._cells
        for row in returned:
            if type(row) is dict and [*row] == self._names:
                cells += row.values()
            elif row is not None:
                self._add(row)
            if len(cells) > self._next_look:
                self._look_at_size()

    def finish(self) -> None:
        self._flush()
        footer = [self._starts.tobytes(), *map(as_json, self._types)]
        self._put(pack(footer) + WORD.pack(self._size))

    @staticmethod
    def _is_several(value: Any) -> bool:
        if type(value) is tuple:
            return not value or (type(value[0]) not in (str, int) and _is_row(value[0]))
        return _holds_rows(value.__class__)

    def _add(self, row: Any) -> None:
        if isinstance(row, Row):
            self._add_row(list(row._fields), values_of(row))
        elif isinstance(row, tuple):
            self._add_row(self._names_for(row), row)
        elif dataclasses.is_dataclass(row):
            names = _fields_of(row.__class__)
            if not self._is_strict and (names != self._names or not self._declared):
                self._declared = {**hints_of(row.__class__), **self._declared}
            self._add_row(names, [getattr(row, name) for name in names])
        elif isinstance(row, Mapping) or _frames.is_record(type(row)):
            self._add_row(
                [str(name) for name, _ in row.items()],
                [value for _, value in row.items()],
            )
        elif _frames.is_frame(type(row)):
            for piece in _frames.pieces_of(row):
                self._add_piece(piece)
        elif isinstance(row, (str, bytes)) or not isinstance(row, Iterable):
            self._add_beside_key(row)
        else:
            raise TypeError(
                f"the function gave {row!r:.80}, and a row of its result is a value, a dict,"
                " a tuple, a dataclass or a row: give one such as {'name': value}"
            )

    def _add_beside_key(self, value: object) -> None:
        key = {} if self._is_fixed and len(self._fixed) == 1 else self.named_key()
        values = (*key.values(), value)
        own = "value_2" if "value" in key else "value"
        self._add_row(
            self._names_for(values) if self._is_fixed else [*key, own], values
        )

    def _names_for(self, row: tuple[Any, ...]) -> list[str]:
        if hasattr(row, "_fields"):
            return list(row._fields)
        if not self._is_fixed:
            return [f"column_{number}" for number in range(1, len(row) + 1)]
        if len(row) != len(self._fixed):
            raise ValueError(
                f"the function gave {len(row)} values for the columns {self._fixed}"
            )
        return self._fixed

    def _add_row(self, names: list[str], values: Sequence[Any]) -> None:
        if self.beside:
            lacking = [name for name in self.beside if name not in names]
            names, values = (
                [*lacking, *names],
                [*map(self.beside.get, lacking), *values],
            )
        if names != self._names:
            self._admit(names)
            values = list(map(dict(zip(names, values)).get, self._names))
        self._cells += values

    def _admit(self, names: list[str]) -> None:
        if len(set(names)) != len(names):
            raise ValueError(f"two columns have one name, among {names}: rename one")
        if not (new := [name for name in names if name not in self._names]):
            return
        if self._is_fixed and (
            unknown := [name for name in new if name not in self.beside]
        ):
            raise ValueError(
                f"the function gave a column {unknown[0]!r}, which is not among {self._fixed}"
            )
        self._flush()
        self._names += new
        for name in new:
            self._types[Type(Kind.UNKNOWN, name=name)] = len(self._types)

    def add_arrays(self, piece: _frames.Piece) -> None:
        """Its columns keep their types."""
        self._admit(piece.names)
        self._flush()
        self._put_rows(
            piece.names,
            0,
            piece.count,
            lambda start, end: piece.between(start, end).arrays(),
        )

    def _add_piece(self, piece: _frames.Piece) -> None:
        is_as_it_comes = not self._is_strict and not self.beside
        if is_as_it_comes and (piece.count >= LEAST_ROWS_FOR_ARROW or not piece.count):
            return self.add_arrays(piece)
        self._admit(piece.names)
        for values in zip(*piece.values()):
            self._add_row(piece.names, values)
        return None

    def _look_at_size(self) -> None:
        """Measuring every row would cost more than most functions do, so the last stands for some."""
        width = len(self._names)
        size = sum(map(sys.getsizeof, self._cells[-width:]))
        self._held += size * ROWS_BETWEEN_LOOKS
        if self._held >= 4 * BYTES_IN_BATCH:
            self._flush()
        self._next_look = len(self._cells) + width * min(
            ROWS_BETWEEN_LOOKS - 1, BYTES_IN_BATCH // size
        )

    def _array(self, name: str, values: list[Any]) -> Array:
        declared = self._declared.get(name, Type(Kind.UNKNOWN))
        return declared_array(name, values, declared, not self._is_strict)

    def _flush(self) -> None:
        cells, names, width = self._cells, self._names, len(self._names)

        def arrays_of(start: int, end: int) -> list[Array]:
            return [
                self._array(name, cells[start * width + i : end * width : width])
                for i, name in enumerate(names)
            ]

        if cells:
            self._put_rows(names, 0, len(cells) // width, arrays_of)
        cells.clear()
        self._held = self._next_look = 0

    def _put_rows(
        self,
        names: list[str],
        start: int,
        end: int,
        arrays_of: Callable[[int, int], list[Array]],
    ) -> None:
        """A batch that proves too large is halved."""
        arrays = arrays_of(start, end)
        buffers = [data for each in arrays for data in each.buffers]
        if end - start > 1 and sum(map(len, buffers)) > 4 * BYTES_IN_BATCH:
            del arrays, buffers
            self._put_rows(names, start, (start + end) // 2, arrays_of)
            self._put_rows(names, (start + end) // 2, end, arrays_of)
            return
        types = (each.type._replace(name=name) for name, each in zip(names, arrays))
        numbers = array(
            "I", [self._types.setdefault(own, len(self._types)) for own in types]
        )
        head: list[Buffer] = [WORD.pack(end - start), numbers.tobytes()]
        self._starts.append(self._size)
        self._put(pack(head + buffers), end - start)

    def _put(self, data: bytes, rows: int = 0) -> None:
        self._size += len(data)
        self._write(data, rows)
