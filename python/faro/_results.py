"""Writes what functions give back, or a frame, as a file that the engine reads as a table."""

from __future__ import annotations

import dataclasses
import functools
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import GeneratorType
from typing import Any

from faro import _frames
from faro._packets import MAGIC, WORD, Buffer, Kind, encode, pack
from faro._rows import Row, values_of
from faro._texts import TextColumn, text_column, wider

BYTES_IN_BATCH = 256 * 1024
MOST_CELLS = 32_768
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
    ) -> None:
        """`write` takes bytes of the file, and the number of rows in them."""
        self._write = write
        self._is_fixed = columns is not None
        self._names = list(columns or [])
        self._types = dict.fromkeys(self._names, (Kind.UNKNOWN, 0))
        self._cells: list[Any] = []  # Row after row.
        self._most_cells = 16  # Until their size is known.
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
            if len(cells) >= self._most_cells:
                self._flush()

    def finish(self) -> None:
        self._flush()
        kinds, places = zip(*self._types.values()) if self._types else ((), ())
        footer = [
            self._starts.tobytes(),
            bytes(kinds),
            bytes(places),
            *map(encode, self._types),
        ]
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
            self._add_row(names, [getattr(row, name) for name in names])
        elif isinstance(row, Mapping) or _frames.is_record(type(row)):
            self._add_row(
                [str(name) for name, _ in row.items()],
                [value for _, value in row.items()],
            )
        elif _frames.is_frame(type(row)):
            for piece in _frames.pieces_of(row):
                self.add_piece(piece)
        else:
            raise TypeError(
                f"the function gave {row!r:.80}, and a row of its result is a dict, a tuple,"
                " a dataclass or a row: give one such as {'name': value}"
            )

    def _names_for(self, row: tuple[Any, ...]) -> list[str]:
        if hasattr(row, "_fields"):
            return list(row._fields)
        if not self._is_fixed:
            return [f"column_{number}" for number in range(1, len(row) + 1)]
        if len(row) != len(self._names):
            raise ValueError(
                f"the function gave {len(row)} values for the columns {self._names}"
            )
        return self._names

    def _add_row(self, names: list[str], values: Sequence[Any]) -> None:
        if names != self._names:
            self._admit(names)
            values = list(map(dict(zip(names, values)).get, self._names))
        self._cells += values

    def _admit(self, names: list[str]) -> None:
        if len(set(names)) != len(names):
            raise ValueError(f"two columns have one name, among {names}: rename one")
        if not (new := [name for name in names if name not in self._types]):
            return
        if self._is_fixed:
            raise ValueError(
                f"the function gave a column {new[0]!r}, which is not among {self._names}"
            )
        self._flush()
        self._names += new
        self._types.update(dict.fromkeys(new, (Kind.UNKNOWN, 0)))

    def add_piece(self, piece: _frames.Piece) -> None:
        self._admit(piece.names)
        if piece.count >= LEAST_ROWS_FOR_ARROW or not piece.count:
            self._flush()
            self._put_batch(piece.count, piece.names, piece.texts())
            return
        for values in zip(*piece.values()):
            self._add_row(piece.names, values)

    def _flush(self) -> None:
        cells, names = self._cells, self._names
        if not cells:
            return
        before = self._size
        columns = [
            text_column(name, cells[i :: len(names)]) for i, name in enumerate(names)
        ]
        self._put_batch(len(cells) // len(names), names, columns)
        self._most_cells = min(
            len(cells) * BYTES_IN_BATCH // (self._size - before) + 1, MOST_CELLS
        )
        cells.clear()

    def _put_batch(
        self, count: int, names: list[str], columns: list[TextColumn]
    ) -> None:
        buffers: list[Buffer] = [WORD.pack(count)]
        for name, column in zip(names, columns):
            kind, places = self._types[name]
            self._types[name] = wider(kind, column.kind), max(places, column.places)
            buffers += encode(name), column.validity, column.offsets, column.data
        self._starts.append(self._size)
        self._put(pack(buffers), count)

    def _put(self, data: bytes, rows: int = 0) -> None:
        self._size += len(data)
        self._write(data, rows)
