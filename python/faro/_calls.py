"""Calls a function on what one task sends, and says what it was at if it fails."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from operator import length_hint
from typing import Any

from faro._batches import Batch, Misfit
from faro._exports import slicer_of
from faro._functions import Function, kept_names
from faro._groups import Rest, Rows
from faro._results import ResultWriter
from faro._rows import BadValueError, Row, RowMaker, place_of

NO_KEY: Any = object()


class Caller:
    def __init__(self, function: Function, unit: str, scratch: str | None) -> None:
        """`unit` is what the function takes: groups of rows, batches of groups, or rows."""
        self._function, self._unit, self._scratch = function, unit, scratch
        self._row_maker = RowMaker()
        self.key: Any = NO_KEY
        # The rows that the function is reading, which are those of a batch from `_start` to `_end`.
        self._batch: Batch | None = None
        self._unread: Iterator[Any] = iter(())
        self._start = self._end = 0

    def run(self, batches: Iterator[Batch], results: ResultWriter) -> None:
        results.named_key = self._named_key
        (self._call_on_rows if self._unit == "rows" else self._call_on_groups)(
            batches, results
        )
        self.key, self._batch = NO_KEY, None

    def place_of(self, error: BaseException) -> bytes:
        """Of the row that the function was at."""
        if isinstance(error, BadValueError):
            return error.place
        if self._batch is None:
            return b""
        if self._unit == "batches":
            return self._batch.place_of(self._start)
        left = length_hint(self._unread)
        # It may have read them all into a list.
        for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
            rows = {
                name: value
                for name, value in frame.f_locals.items()
                if isinstance(value, Row)
            }
            if (
                not left
                and ("row" in rows or len(rows) == 1)
                and frame.f_globals.get("__package__") != "faro"
            ):
                return place_of(rows.get("row") or rows.popitem()[1])
        return self._batch.place_of(max(self._end - left - 1, self._start))

    def _named_key(self) -> dict[str, Any]:
        if self.key is NO_KEY or self._batch is None:
            return {}
        names = [self._batch.schema.names[number] for number in self._batch.schema.keys]
        is_bare = len(names) == 1 and not self._function.has_tuple_keys
        return dict(zip(names, (self.key,) if is_bare else self.key))

    def _call_on_rows(self, batches: Iterator[Batch], results: ResultWriter) -> None:
        call, take = self._function.call, results.take
        for batch in batches:
            kept = kept_names(self._function.kept, batch.schema.names)
            for row in self._open(batch):
                if kept:
                    results.beside = {name: row[name] for name in kept}
                take(call(row))

    def _call_on_groups(self, batches: Iterator[Batch], results: ResultWriter) -> None:
        call, take = self._function.call, results.take
        for batch in batches:
            self.key, self._batch, self._unread = NO_KEY, batch, iter(())
            keys = self._keys_of(batch)
            items = self._items_of(batch)
            large_key = keys.pop() if batch.is_continued else NO_KEY
            self._end = 0
            for key, end in zip(keys, batch.ends):
                start = self._start = self._end
                self.key, self._end = key, end
                self._unread = iter(items[start:end])
                take(call(key, Rows(self._unread)))
            if large_key is not NO_KEY:
                self.key, self._start, self._end = large_key, self._end, batch.count
                self._unread = iter(items[self._start : self._end])
                del items
                rest = Rest(_rest_of_group(batches), self._open, self._scratch)
                take(call(large_key, Rows(rest.items(self._unread), rest)))
                for _ in rest.batches:
                    pass

    def _open(self, batch: Batch) -> Iterator[Any]:
        self._batch, self._start, self._end = batch, 0, batch.count
        self._unread = iter(self._items_of(batch)[0 : batch.count])
        return self._unread

    def _items_of(self, batch: Batch) -> Any:
        """A slice of it is what the function gets for those rows."""
        if self._unit == "batches":
            return _Frames(batch, self._function.library)
        return self._row_maker.rows_of(batch)

    def _keys_of(self, batch: Batch) -> list[Any]:
        starts = [0, *batch.ends[:-1]]
        columns = [batch.columns[number].values(starts) for number in batch.schema.keys]
        for number, values in zip(batch.schema.keys, columns):
            for start, value in zip(
                starts, values if batch.columns[number].others else ()
            ):
                if type(value) is Misfit:
                    raise BadValueError(
                        value.complaint,
                        batch.schema.names[number],
                        batch.place_of(start),
                    )
        if len(columns) == 1 and not self._function.has_tuple_keys:
            return columns[0]
        return list(zip(*columns)) if columns else [()] * len(starts)


def _rest_of_group(batches: Iterator[Batch]) -> Iterator[Batch]:
    for batch in batches:
        yield batch
        if not batch.is_continued:
            return


class _Frames:
    def __init__(self, batch: Batch, library: str) -> None:
        self._slicer = slicer_of(batch, library)

    def __getitem__(self, rows: slice) -> list[Any]:
        return [self._slicer(rows.start, rows.stop)]
