"""What a function gets for a group: rows that come once, and a way to keep them."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, Generic, TypeVar

from faro._batches import Batch
from faro._packets import pack, receive

Item = TypeVar("Item")


class Rest:
    """The batches that are still to come of a large group."""

    def __init__(
        self,
        batches: Iterator[Batch],
        items_of: Callable[[Batch], Iterator[Any]],
        scratch: str | None,
    ) -> None:
        self.batches, self.items_of, self.scratch = batches, items_of, scratch
        self.current: Iterator[Any] = iter(())

    def items(self, first: Iterator[Any]) -> Iterator[Any]:
        self.current = first
        return chain(first, chain.from_iterable(map(self._open, self.batches)))

    def _open(self, batch: Batch) -> Iterator[Any]:
        self.current = self.items_of(batch)
        return self.current


class Rows(Generic[Item]):
    """An iterator that refuses a new loop once one has come to its end."""

    __slots__ = ("_has_ended", "_items", "_rest")

    def __init__(self, items: Iterator[Item], rest: Rest | None = None) -> None:
        self._items, self._rest, self._has_ended = items, rest, False

    def __iter__(self) -> Iterator[Item]:
        if self._has_ended:
            self._refuse()
        return chain(self._items, iter(self._end, None))

    def __next__(self) -> Item:
        return next(self._items)

    def keep(self) -> Iterable[Item]:
        """Takes the rows that are left, for any number of loops. A large group waits on disk."""
        if self._has_ended:
            self._refuse()
        self._has_ended = True
        if self._rest is None:
            return list(self._items)
        return _Spooled(self._rest)

    def _end(self) -> Any:
        self._has_ended = True

    def _refuse(self) -> None:
        raise RuntimeError(
            "a group's rows come once, and these have been read to their end: for several loops,"
            " start with rows = rows.keep(); for loops that each go on from the last, with"
            " rows = iter(rows)"
        )


class _Spooled:
    """Its file has no name, so it goes when this does."""

    def __init__(self, rest: Rest) -> None:
        import tempfile  # Few jobs need it.

        self._first = list(rest.current)
        self._items_of = rest.items_of
        self._file = tempfile.TemporaryFile(dir=rest.scratch)  # noqa: SIM115
        self._sizes: list[int] = []
        for batch in rest.batches:
            self._schema = batch.schema
            self._sizes.append(self._file.write(pack(batch.packet)))
        self._file.flush()

    def __iter__(self) -> Iterator[Any]:
        return chain(
            self._first, chain.from_iterable(map(self._items_of, self._read()))
        )

    def __del__(self) -> None:
        self._file.close()

    def _read(self) -> Iterator[Batch]:
        offset = 0
        for size in self._sizes:
            packet = os.pread(self._file.fileno(), size, offset)
            yield Batch(self._schema, receive(io.BytesIO(packet)))
            offset += size
