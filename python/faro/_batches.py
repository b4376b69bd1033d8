"""The batches of rows that the engine sends, and their columns as Python's values."""

from __future__ import annotations

import functools
import json
import struct
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import IO, Any, NamedTuple

from faro._libraries import is_installed, library
from faro._packets import decode, receive
from faro._types import Form, Kind, Type, from_json

PLACE_SIZE = 16
EPOCH = datetime.fromisoformat("1970-01-01")
OTHER = struct.Struct("III")

FROM_TEXT: dict[Kind, Callable[[str], Any]] = {
    Kind.TEXT: str,
    Kind.INTEGER: int,
    Kind.REAL: float,
    Kind.BOOL: lambda text: text.lower() == "true",
    Kind.DATE: date.fromisoformat,
    Kind.TIME: datetime.fromisoformat,
    Kind.ZONED_TIME: datetime.fromisoformat,
    Kind.DECIMAL: Decimal,
    Kind.JSON: json.loads,
}


class Misfit(NamedTuple):
    """A cell that is not of its column's type."""

    complaint: str
    text: str


class Interval(NamedTuple):
    """A length of time by the calendar, with the fields that pyarrow has for one."""

    months: int
    days: int
    nanoseconds: int


def _interval_of(data: bytes) -> Interval:
    months, days, milliseconds = struct.unpack("iii", data)
    return Interval(months, days, 1_000_000 * milliseconds)


@functools.cache
def zone_named(name: str) -> tzinfo:
    if name[0] in "+-":
        return datetime.strptime(name, "%z").tzinfo or timezone.utc
    import zoneinfo  # Few jobs need it.

    return timezone.utc if name == "UTC" else zoneinfo.ZoneInfo(name)


def _as_date(days: int) -> date:
    if abs(days) == 2**31 - 1:  # Infinity, which is given as DuckDB gives it.
        return date.max if days > 0 else date.min
    return date.fromordinal(days + 719_163)


def _time_converter(own: Type) -> Callable[[int], Any]:
    """Nanoseconds are kept only by pandas' classes, so those are used where there are any."""
    scale = 10**own.places
    zone = zone_named(own.zone) if own.kind == Kind.ZONED_TIME else None
    has_pandas = own.places == 9 and is_installed("pandas")

    def convert(ticks: int) -> Any:
        if has_pandas and ticks % 1000 and own.kind != Kind.TIME_OF_DAY:
            pandas = library("pandas")
            return (
                pandas.Timedelta(ticks)
                if own.kind == Kind.DURATION
                else pandas.Timestamp(ticks, tz=zone)
            )
        if own.kind != Kind.DURATION and abs(ticks) == 2**63 - 1:
            return (datetime.max if ticks > 0 else datetime.min).replace(tzinfo=zone)  # noqa: DTZ901
        length = timedelta(0, 0, ticks * 1_000_000 // scale)
        if own.kind == Kind.DURATION:
            return length
        if zone is not None:
            return (EPOCH + length).replace(tzinfo=timezone.utc).astimezone(zone)
        return EPOCH + length if own.kind == Kind.TIME else (EPOCH + length).time()

    return convert


def _converter(own: Type) -> Callable[[Any], Any] | None:
    """Takes what `Column._stored` gives."""
    if own.form != Form.BINARY:
        return None if own.kind == Kind.TEXT else FROM_TEXT.get(own.kind)
    if own.kind == Kind.DECIMAL:
        return lambda data: Decimal(
            f"{int.from_bytes(data, 'little', signed=True)}e-{own.places}"
        )
    if own.kind == Kind.UUID:
        import uuid  # Few jobs need it.

        return lambda data: uuid.UUID(bytes=data)
    if own.kind == Kind.INTERVAL:
        return _interval_of
    if Kind.TIME <= own.kind <= Kind.DURATION:
        return _time_converter(own)
    return _as_date if own.kind == Kind.DATE else None


def _made_unique(names: list[str]) -> list[str]:
    """Of two columns headed v, the second is v_2."""
    taken = set(names)
    unique: dict[str, bool] = {}
    for name in names:
        own, number = name, 1
        while own in (unique if number == 1 else taken):
            number += 1
            own = f"{name}_{number}"
        taken.add(own)
        unique[own] = True
    return list(unique)


class Schema:
    """The columns of a row, and after them any that only the key has."""

    def __init__(self, packet: list[memoryview]) -> None:
        self.width = packet[1].cast("I")[0]
        self.keys = list(packet[2].cast("I"))
        types = [from_json(text) for text in packet[3:]]
        self.names = [own.name for own in types]
        self.names[: self.width] = _made_unique(self.names[: self.width])
        self.types = [own._replace(name=name) for own, name in zip(types, self.names)]


class Column:
    """An array in Arrow's layout. A value of another kind is null there, and is listed in `others`."""

    def __init__(self, own: Type, count: int, buffers: Iterator[memoryview]) -> None:
        self.type, self.count = own, count
        self.validity, self.offsets, self.data, self.others = (
            next(buffers) for _ in range(4)
        )
        items = self.offsets.cast("i")[count] if self.offsets else count
        children = own.children if own.has_children() else ()
        self.children: list[Column] = [
            Column(child, items, buffers) for child in children
        ]

    def has_words(self) -> bool:
        """Whether its values are numbers of the machine's, or count days or parts of a second."""
        kind = self.type.kind
        return (
            self.type.form == Form.BINARY
            and Kind.INTEGER <= kind <= Kind.DURATION
            and kind != Kind.DECIMAL
        )

    def word_format(self) -> str:
        """As the struct module and NumPy have it."""
        if self.type.kind == Kind.REAL:
            return {2: "e", 4: "f", 8: "d"}[self.type.size]
        letter = {1: "b", 2: "h", 4: "i", 8: "q"}[self.type.size]
        return letter.upper() if self.type.is_unsigned else letter

    def words(self) -> Any:
        letter: Any = self.word_format()
        return (
            struct.unpack(f"{self.count}e", self.data)
            if letter == "e"
            else self.data.cast(letter)
        )

    def values(self, rows: Sequence[int] | None = None) -> list[Any]:
        """Those of some rows, or of all."""
        values, convert = self._stored(rows), _converter(self.type)
        if not self.validity:
            return values if convert is None else list(map(convert, values))
        return self.with_nulls(values, convert, rows)

    def with_nulls(
        self,
        values: list[Any],
        convert: Callable[[Any], Any] | None = None,
        rows: Sequence[int] | None = None,
    ) -> list[Any]:
        bits, others = self._bits(self.validity), dict(self._others())
        return [
            others.get(row)
            if bits[row] == "0"
            else value
            if convert is None
            else convert(value)
            for row, value in zip(range(self.count) if rows is None else rows, values)
        ]

    def _bits(self, data: memoryview) -> str:
        return f"{int.from_bytes(data, 'little'):0{self.count}b}"[::-1]

    def _stored(self, rows: Sequence[int] | None) -> list[Any]:
        kind, size = self.type.kind, self.type.size
        if self.has_words():
            words = self.words()
            if rows is not None:
                return [words[row] for row in rows]
            return words.tolist() if isinstance(words, memoryview) else list(words)
        if self.offsets:
            return self._spanned(rows)
        rows = range(self.count) if rows is None else rows
        if kind == Kind.BOOL:
            bits = self._bits(self.data)
            return [bits[row] == "1" for row in rows]
        if kind == Kind.STRUCT:
            fields = [(child.type.name, child.values()) for child in self.children]
            return [{name: values[row] for name, values in fields} for row in rows]
        return [bytes(self.data[row * size : (row + 1) * size]) for row in rows]

    def _spanned(self, rows: Sequence[int] | None) -> list[Any]:
        offsets = self.offsets.cast("i")
        spans: Iterator[tuple[int, int]]
        if rows is None:
            ends = offsets.tolist()
            spans = zip(ends, ends[1:])
        else:
            spans = ((offsets[row], offsets[row + 1]) for row in rows)
        if self.type.kind == Kind.MAP and self.children:
            pairs = list(zip(*(child.values() for child in self.children[0].children)))
            return [dict(pairs[start:end]) for start, end in spans]
        whole: Any = self.children[0].values() if self.children else bytes(self.data)
        if self.children or self.type.kind == Kind.BYTES:
            return [whole[start:end] for start, end in spans]
        if whole.isascii():
            text = whole.decode()
            return [text[start:end] for start, end in spans]
        return [
            whole[start:end].decode("utf-8", "surrogateescape") for start, end in spans
        ]

    def _others(self) -> Iterator[tuple[int, object]]:
        start = 0
        while start < len(self.others):
            row, kind, size = OTHER.unpack_from(self.others, start)
            start += OTHER.size + size
            text = decode(self.others[start - size : start])
            yield (
                row,
                (
                    Misfit(*text.split("\0", 1))
                    if kind == Kind.UNKNOWN
                    else FROM_TEXT[kind](text)
                ),
            )


class Batch:
    """Whole groups, and then perhaps the start of one that goes on in batches of its own."""

    def __init__(self, schema: Schema, packet: list[memoryview]) -> None:
        self.schema, self.packet = schema, packet
        self.is_continued = packet[0] == b"part"
        self.ends: list[int] = packet[1].cast("I").tolist()
        self.count = self.ends[-1]
        self._places = packet[2]
        buffers = iter(packet[3:])
        self.columns = [Column(own, self.count, buffers) for own in schema.types]

    def place_of(self, row: int) -> bytes:
        """Where the row is in the input, in the engine's terms."""
        return bytes(self._places[row * PLACE_SIZE : (row + 1) * PLACE_SIZE])


def batches_of_task(stream: IO[bytes], schema: Schema) -> Iterator[Batch]:
    while (packet := receive(stream))[0] != b"end":
        yield Batch(schema, packet)


def empty_batch(schema: Schema) -> Batch:
    def buffers_of(own: Type) -> list[bytes]:
        has_offsets = own.form != Form.BINARY or not (
            own.size or own.kind in (Kind.BOOL, Kind.STRUCT)
        )
        children = own.children if own.has_children() else ()
        return [
            b"",
            bytes(4 * has_offsets),
            b"",
            b"",
            *(data for child in children for data in buffers_of(child)),
        ]

    packet = [
        b"rows",
        bytes(4),
        b"",
        *(data for own in schema.types for data in buffers_of(own)),
    ]
    return Batch(schema, list(map(memoryview, packet)))
