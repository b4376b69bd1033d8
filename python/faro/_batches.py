"""The batches of rows that the engine sends, and their columns as Python's values."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import IO, Any, NamedTuple

from faro._packets import Kind, decode, receive

PLACE_SIZE = 16
EPOCH = datetime.fromisoformat("1970-01-01")
OTHER = struct.Struct("III")

FROM_TEXT: dict[Kind, Callable[[str], Any]] = {
    Kind.TEXT: str,
    Kind.INTEGER: int,
    Kind.REAL: float,
    Kind.BOOL: lambda text: text == "true",
    Kind.TIME: datetime.fromisoformat,
    Kind.ZONED_TIME: datetime.fromisoformat,
    Kind.DECIMAL: Decimal,
}
FROM_WORD: dict[Kind, Callable[[int], Any]] = {
    Kind.BOOL: bool,
    Kind.DATE: lambda days: date.fromordinal(days + 719_163),
    Kind.TIME: lambda micros: EPOCH + timedelta(microseconds=micros),
    Kind.ZONED_TIME: lambda micros: (EPOCH + timedelta(microseconds=micros)).replace(
        tzinfo=timezone.utc
    ),
}


class Misfit(NamedTuple):
    """A cell that is not of its column's type."""

    complaint: str
    text: str


class Schema:
    """The columns of a row, and after them any that only the key has."""

    def __init__(self, packet: list[memoryview]) -> None:
        numbers = packet[1].cast("I")
        self.width = numbers[0]
        self.kinds = [Kind(kind) for kind in numbers[1::2]]
        self.places = list(numbers[2::2])
        self.keys = list(packet[2].cast("I"))
        self.names = [decode(name) for name in packet[3:]]


class Column:
    """In Arrow's layout. A value of another kind is null there, and is listed in `others`."""

    def __init__(self, kind: Kind, count: int, buffers: list[memoryview]) -> None:
        self.kind, self.count = kind, count
        self.validity, self.offsets, self.data, self.others = buffers
        self.is_words = len(self.offsets) == 4 and count != 0

    def words(self) -> Any:
        return self.data.cast("d") if self.kind == Kind.REAL else self.data.cast("q")

    def values(self, rows: Sequence[int] | None = None) -> list[Any]:
        """Those of some rows, or of all."""
        values: list[Any]
        if self.is_words:
            words = self.words()
            values = words.tolist() if rows is None else [words[row] for row in rows]
            convert: Callable[[Any], Any] | None = FROM_WORD.get(self.kind)
        else:
            values = self._texts(rows)
            convert = FROM_TEXT.get(self.kind) if self.kind != Kind.TEXT else None
        if not self.validity:
            return values if convert is None else list(map(convert, values))
        return self.with_nulls(values, convert, rows)

    def with_nulls(
        self,
        values: list[Any],
        convert: Callable[[Any], Any] | None = None,
        rows: Sequence[int] | None = None,
    ) -> list[Any]:
        bits = f"{int.from_bytes(self.validity, 'little'):0{self.count}b}"[::-1]
        others = dict(self._others())
        return [
            others.get(row)
            if bits[row] == "0"
            else value
            if convert is None
            else convert(value)
            for row, value in zip(range(self.count) if rows is None else rows, values)
        ]

    def _texts(self, rows: Sequence[int] | None) -> list[str]:
        offsets = self.offsets.cast("i")
        spans: Iterator[tuple[int, int]]
        if rows is None:
            ends = offsets.tolist()
            spans = zip(ends, ends[1:])
        else:
            spans = ((offsets[row], offsets[row + 1]) for row in rows)
        text = decode(self.data)
        if text.isascii():
            return [text[start:end] for start, end in spans]
        data = bytes(self.data)
        return [
            data[start:end].decode("utf-8", "surrogateescape") for start, end in spans
        ]

    def _others(self) -> Iterator[tuple[int, object]]:
        start = 0
        while start < len(self.others):
            row, kind, size = OTHER.unpack_from(self.others, start)
            start += OTHER.size + size
            text = decode(self.others[start - size : start])
            yield (
                row,
                Misfit(*text.split("\0", 1))
                if kind == Kind.UNKNOWN
                else FROM_TEXT[kind](text),
            )


class Batch:
    """Whole groups, and then perhaps the start of one that goes on in batches of its own."""

    def __init__(self, schema: Schema, packet: list[memoryview]) -> None:
        self.schema = schema
        self.is_continued = packet[0] == b"part"
        self.ends: list[int] = packet[1].cast("I").tolist()
        self.count = self.ends[-1]
        self._places = packet[2]
        self.columns = [
            Column(kind, self.count, packet[3 + 4 * i : 7 + 4 * i])
            for i, kind in enumerate(schema.kinds)
        ]

    def place_of(self, row: int) -> bytes:
        """Where the row is in the input, in the engine's terms."""
        return bytes(self._places[row * PLACE_SIZE : (row + 1) * PLACE_SIZE])


def batches_of_task(stream: IO[bytes], schema: Schema) -> Iterator[Batch]:
    while (packet := receive(stream))[0] != b"end":
        yield Batch(schema, packet)
