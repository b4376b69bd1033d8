"""Rows. One is a place in its batch, whose columns become values only if they are read."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from faro._batches import Batch, Misfit


class BadValueError(ValueError):
    """A cell was read that is not of its column's type."""

    def __init__(self, complaint: str, column: str = "", place: bytes = b"") -> None:
        super().__init__(complaint)
        self.column, self.place = column, place


class Row:
    """One row of a table: `row.name`, `row["any name"]` or `row[0]`.

    It unpacks as a tuple does, and `dict(row)` and `{**row, "more": 1}` give a dict. It cannot
    be changed, and stays valid for as long as you keep it.
    """

    __slots__ = ("_at", "_columns")
    _at: int
    _columns: list[Any]  # Each can be indexed by row. The batch comes after them.
    _fields: tuple[str, ...] = ()
    _numbers: dict[str, int]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __getitem__(self, column: str | int) -> Any:
        if not isinstance(column, str):
            return tuple(self)[column]
        try:
            number = self._numbers[column]
        except KeyError:
            outer, _, inner = column.rpartition(".")
            if outer.partition(".")[0] in self._numbers:  # As in "geo.city".
                return (self[outer] or {}).get(inner)
            raise KeyError(
                f"the row has no column {column!r}, but {', '.join(self._fields)}"
            ) from None
        return self._columns[number][self._at]

    def keys(self) -> tuple[str, ...]:
        """The columns' names."""
        return self._fields

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    def __iter__(self) -> Iterator[Any]:
        return iter([column[self._at] for column in self._columns[:-1]])

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Row):
            return (self._fields, values_of(self)) == (other._fields, values_of(other))
        return tuple(values_of(self)) == other

    def __hash__(self) -> int:
        return hash(tuple(values_of(self)))

    def __repr__(self) -> str:
        cells = (
            f"{name}={value!r}" for name, value in zip(self._fields, values_of(self))
        )
        return f"Row({', '.join(cells)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _lone_row, (self._fields, values_of(self))


def values_of(row: Row) -> list[Any]:
    """With the text of any cell that does not fit its column."""
    at = row._at
    try:
        return [column[at] for column in row._columns[:-1]]
    except BadValueError:
        batch: Batch = row._columns[-1]
        values = (column.values([at])[0] for column in batch.columns[: len(row)])
        return [value.text if type(value) is Misfit else value for value in values]


def place_of(row: Row) -> bytes:
    batch: Batch | None = row._columns[-1]
    return b"" if batch is None else batch.place_of(row._at)


def _attribute(number: int) -> property:
    return property(lambda row: row._columns[number][row._at])


@functools.lru_cache
def _row_class(names: tuple[str, ...]) -> type[Row]:
    numbers = {name: number for number, name in reversed(list(enumerate(names)))}
    own: dict[str, Any] = {
        "__slots__": (),
        "__module__": "faro",
        "_fields": names,
        "_numbers": numbers,
    }
    attributes: dict[str, Any] = {
        name: _attribute(number)
        for name, number in numbers.items()
        if not name.startswith("__") and name not in (*Row.__slots__, "keys")
    }
    return type("Row", (Row,), {**attributes, **own})


def _lone_row(names: tuple[str, ...], values: list[Any]) -> Row:
    row = _row_class(names)()
    row._at, row._columns = 0, [*([value] for value in values), None]
    return row


class _WithMisfits:
    def __init__(self, batch: Batch, number: int) -> None:
        self._batch, self._number = batch, number
        self._values = batch.columns[number].values()

    def __getitem__(self, row: int) -> Any:
        value = self._values[row]
        if type(value) is Misfit:
            name = self._batch.schema.names[self._number]
            raise BadValueError(value.complaint, name, self._batch.place_of(row))
        return value


class _Unread:
    """Stands in for a column, and when it is first read puts the values in its own place."""

    def __init__(self, batch: Batch, number: int, columns: list[Any]) -> None:
        self._batch, self._number = batch, number
        self.columns: list[Any] | None = columns
        self._values: Any = None

    def __getitem__(self, row: int) -> Any:
        if self._values is None:
            column = self._batch.columns[self._number]
            self._values = (
                _WithMisfits(self._batch, self._number)
                if column.others
                else column.values()
            )
            if self.columns is not None:
                self.columns[self._number] = self._values
        return self._values[row]


class RowMaker:
    """Making a row costs more than most functions spend on it. So, as `zip` does with its tuples,
    this uses a batch's rows again once nothing else refers to any of them."""

    _UNSHARED = next(map(sys.getrefcount, [object()]))

    def __init__(self) -> None:
        # There are two, since a loop still has the last row of one batch as it asks for the next.
        self._pools: list[tuple[list[Row], list[Any]]] = [([], []), ([], [])]

    def rows_of(self, batch: Batch) -> list[Row]:
        """Its rows are the first of these. Take slices of the list, and do not keep it."""
        self._pools.reverse()
        rows, columns = self._pools[0]
        used = columns[-1].count if columns else 0
        if sum(map(sys.getrefcount, islice(rows, used))) != self._UNSHARED * used:
            # A cycle would hold their batch until the garbage collector came by.
            for column in columns:
                if type(column) is _Unread:
                    column.columns = None
            self._pools[0] = [], []
            rows, columns = self._pools[0]
        width = batch.schema.width
        columns[:] = [
            *(_Unread(batch, number, columns) for number in range(width)),
            batch,
        ]
        new_row = _row_class(tuple(batch.schema.names[:width]))
        for at in range(len(rows), batch.count):
            row = new_row()
            row._at, row._columns = at, columns
            rows.append(row)
        return rows
