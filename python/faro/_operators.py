"""The methods of a table that are flags of `faro group`. They all run in the engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import TYPE_CHECKING, Union

from faro import _options, _query
from faro._plan import Plan

if TYPE_CHECKING:
    from typing_extensions import Self  # Python 3.9 has none, but every checker does.

Columns = Union[str, int, Sequence[Union[str, int]]]
# A string is an expression, and anything else is that value.
Expression = Union[str, bool, int, float, Decimal, date, timedelta, None]


class Operators:
    def __init__(self, plan: Plan) -> None:
        """Call `faro.read` instead."""
        self._plan = plan

    def add(
        self,
        columns: Mapping[str, Expression] | None = None,
        /,
        **named: Expression,
    ) -> Self:
        """With more columns, as in `add(total="price * qty")`. The syntax is SQL's.

        Each may use those before it, and replaces any column of its name.
        """
        return self._then(
            *(_query.Calculate(*each) for each in _assignments("add", columns, named))
        )

    def filter(self, *conditions: str) -> Self:
        """The rows for which all are true, as in `filter("status = 'paid' or total > 100")`."""
        return self._then(
            *(_query.Calculate("", each) for each in _texts("filter", conditions))
        )

    def where(self, *conditions: str) -> Self:
        """The rows for which all hold. Each is `"COLUMN OP VALUE"`, with = != < <= > >= ~ or !~."""
        return self._then(_query.Filter(_texts("where", conditions)))

    def having(self, *conditions: str) -> Self:
        """As `where`, but it also sees the columns that `select` has dropped."""
        return self._then(_query.Filter(_texts("having", conditions), True))

    def select(self, *columns: Columns) -> Self:
        """Only these columns, in this order."""
        return self._then(_query.Select(_options.listed(columns)))

    def drop(self, *columns: Columns) -> Self:
        """Without these columns."""
        return self._then(_query.Drop(_options.listed(columns)))

    def rename(self, names: Mapping[str, str] | None = None, /, **named: str) -> Self:
        """With other names for some columns, as in `rename(old="new")`."""
        return self._then(_query.Rename(_assignments("rename", names, named)))

    def explode(self, column: str) -> Self:
        """A row for each element of a column's lists."""
        return self._then(_query.Explode(column))

    def group_by(self, by: Columns, sort: Columns | None = None) -> Self:
        """The same rows in groups, each in order of `sort`, with ties as they came.

        A column is `"NAME[:text|num|date|natural|fold][:asc|desc]"`, or a time's bucket such as
        `"time:day"` or `"time:15m"`. With `by=[]` the table is one group. The groups last until
        `agg`, `apply`, `apply_batches` or `exec`.
        """
        group = _query.Group(
            _options.listed(by), _options.listed(() if sort is None else sort)
        )
        return type(self)(
            replace(
                self._plan.then(group), has_tuple_keys=not isinstance(by, (str, int))
            )
        )

    def sort(self, *columns: Columns) -> Self:
        """Each group in this order, or if there are none, the whole table."""
        plan, groups = self._plan, self._plan.groups()
        if groups is None:
            return self.group_by([], _options.listed(columns))
        if plan.operators[-1] is groups and not groups.sort:
            plan = replace(plan, operators=plan.operators[:-1])
        return type(self)(
            plan.keeping_keys().then(_query.Group(groups.by, _options.listed(columns)))
        )

    def top(self, count: int) -> Self:
        """The first rows of each group."""
        return self._then(_query.Top(_count("top", count)))

    def head(self, count: int = 5) -> Self:
        """The first rows of all. Unless they have to be sorted, little more is read."""
        return self._then(_query.Head(_count("head", count)))

    def scan(
        self,
        columns: Mapping[str, Expression] | None = None,
        /,
        *,
        start: Mapping[str, Expression] | None = None,
        **named: Expression,
    ) -> Self:
        """With columns that carry a state through each group.

            visitors.scan(debt="greatest(0, debt + cents - 50000)", start={"debt": 0})

        In an expression, a scan's name is its value at the row before, and at the first row that
        of `start`, or else null. They act in order, so one that came earlier has this row's value.
        """
        starts = _assignments("start", start, {}) if start else []
        return self._then(_query.Scan(_assignments("scan", columns, named), starts))

    def number(self, name: str = "number") -> Self:
        """With each row's place in its group, from 1."""
        return self._then(_query.Window([_query.Added("--number", "", name)]))

    def rank(self, name: str = "rank") -> Self:
        """As `number`, but rows that tie have that of the first."""
        return self._then(_query.Window([_query.Added("--rank", "", name)]))

    def session(self, gap: str | float | timedelta, name: str = "session") -> Self:
        """With a number that rises after each longer gap, such as "30m", in the first sort column.

        An `agg` straight after it gives a row for each session.
        """
        return self._then(_query.Window([_query.Added("--session", as_gap(gap), name)]))

    def lag(self, *columns: Columns, **named: str) -> Self:
        """With each column's value at the row before, as lag_COLUMN, or named: `lag(last="page")`."""
        return self._window("--lag", columns, named)

    def lead(self, *columns: Columns, **named: str) -> Self:
        """Likewise, with its value at the row after."""
        return self._window("--lead", columns, named)

    def delta(self, *columns: Columns, **named: str) -> Self:
        """Likewise, with its change since the row before."""
        return self._window("--delta", columns, named)

    def running_sum(self, *columns: Columns, **named: str) -> Self:
        """Likewise, with its sum so far."""
        return self._window("--running-sum", columns, named)

    def fill(self, *columns: Columns, **named: str) -> Self:
        """Likewise, with its last value that was not missing."""
        return self._window("--fill", columns, named)

    def rolling(self, *windows: str, **named: str) -> Self:
        """With a function of the last rows, as in `rolling("7:mean:price", week="7d:sum:cents")`."""
        return self._window("--rolling", windows, named)

    def agg(self, *functions: str, **named: str) -> Self:
        """A row for each group, as in `agg("count", total="sum:cents")`.

        The functions are count, sum, mean, stddev, min, max, span, median, p95, distinct, mode,
        first, last and collect.
        """
        if not functions and not named:
            raise TypeError("agg takes functions such as 'count' or total='sum:cents'")
        calls, plan = _options.listed([functions, named]), self._plan
        last = plan.operators[-1] if plan.operators else None
        if not isinstance(last, _query.Window) or last.columns[0].flag != "--session":
            return self._then(_query.Aggregate(calls))
        _, gap, name = last.columns[0]
        before = type(self)(replace(plan, operators=plan.operators[:-1]))
        sessions = before._then(_query.Aggregate(calls, gap))
        return sessions if name == "session" else sessions.rename(session=name)

    def fill_gaps(self) -> Self:
        """After `agg` by a time's bucket: with a row for each bucket between those that have one."""
        return self._then(_query.FillGaps())

    def exec(self, command: str) -> Self:
        """The table that a shell command prints, when it is fed whole groups as a table."""
        return self._then(_query.Exec(command))

    def _then(self, *operators: _query.Operator) -> Self:
        plan = self._plan
        for operator in operators:
            plan = plan.then(operator)
        return type(self)(plan)

    def _window(
        self, flag: str, columns: Sequence[Columns], named: Mapping[str, str]
    ) -> Self:
        added = [_query.Added(flag, column) for column in _options.listed(columns)]
        added += [_query.Added(flag, column, name) for name, column in named.items()]
        if not added:
            raise TypeError(f"{flag[2:].replace('-', '_')} takes one or more columns")
        return self._then(_query.Window(added))


def as_gap(gap: str | float | timedelta) -> str:
    return (
        f"{gap.total_seconds():f}".rstrip("0").rstrip(".") + "s"
        if isinstance(gap, timedelta)
        else str(gap)
    )


def _count(method: str, count: object) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
        raise ValueError(f"{method} takes a number of rows from 1, not {count!r:.80}")
    return int(count)


def _texts(method: str, conditions: Sequence[str]) -> Sequence[str]:
    if not all(isinstance(condition, str) for condition in conditions):
        raise TypeError(
            f"{method} takes text such as 'cents > 0'; to filter with a function, use map"
        )
    return conditions


def _assignments(
    method: str, given: Mapping[str, Expression] | None, named: Mapping[str, Expression]
) -> list[_query.Assignment]:
    if (
        not isinstance(given or {}, Mapping)
        or not (given or named)
        or "" in (given or {})
    ):
        raise TypeError(f"{method} takes NAME=VALUE arguments, or a dict of them")
    return [
        _query.Assignment(name, _as_sql(method, value))
        for name, value in {**(given or {}), **named}.items()
    ]


def _as_sql(method: str, value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, (str, Integral)):
        return str(value)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Real):
        return f"'{float(value)!r}'::double"
    if isinstance(value, datetime):
        return f"{'timestamptz' if value.tzinfo else 'timestamp'} '{value.isoformat()}'"
    if isinstance(value, date):
        return f"date '{value}'"
    if isinstance(value, timedelta):
        return f"interval '{value.days} days {value.seconds} s {value.microseconds} us'"
    raise TypeError(
        f"{method} takes text in SQL's syntax, or a plain value, not {value!r:.80}; for a function, use map"
    )
