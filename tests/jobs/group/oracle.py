"""What `faro group` must write, from its manual alone, in memory and with no care for speed."""

import decimal
import math
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, groupby

decimal.setcontext(decimal.Context(prec=1000, traps=[decimal.Inexact]))

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass
class Column:
    name: str
    type: str = "text"
    descending: bool = False

    def value(self, row):
        """None for an empty cell."""
        cell = row[self.name]
        if cell == "":
            return None
        if self.type == "num":
            return Decimal(cell)
        if self.type == "date":
            moment = datetime.fromisoformat(cell)
            moment = moment.replace(tzinfo=moment.tzinfo or UTC)
            since = moment - datetime.fromtimestamp(0, UTC)
            return Decimal(since // timedelta(microseconds=1)) / 1_000_000
        if self.type == "natural":
            pieces = re.findall(rb"[0-9]+|[^0-9]", cell.encode())
            runs = [(b"0", int(p)) if p.isdigit() else (p, 0) for p in pieces]
            return runs, cell.encode()
        return cell.encode()


@dataclass
class Query:
    by: list[Column] = field(default_factory=list)
    sort: list[Column] = field(default_factory=list)
    top: int | None = None
    aggregates: list[tuple[str, Column | None]] = field(default_factory=list)
    select: list[str] = field(default_factory=list)
    number: bool = False
    lags: list[Column] = field(default_factory=list)
    deltas: list[Column] = field(default_factory=list)
    running_sums: list[Column] = field(default_factory=list)
    session: str | None = None
    rank: bool = False
    leads: list[Column] = field(default_factory=list)
    fills: list[Column] = field(default_factory=list)
    rolling: list[tuple[str, str, Column | None]] = field(default_factory=list)

    def gap(self):
        return length(self.session)


def length(gap):
    return Decimal(gap[:-1]) * SECONDS[gap[-1]] if gap[-1] in SECONDS else Decimal(gap)


def plain(number):
    """With no exponent, and no sign on zero."""
    return f"{number + 0:f}"


def mean(values, zero):
    total = sum(values, zero)
    places = 12 - total.as_tuple().exponent
    exact = Fraction(total) / len(values) * 10**places
    units = int(abs(exact) + Fraction(1, 2)) * (-1 if exact < 0 else 1)
    return plain(Decimal(units).scaleb(-places).normalize())


def deviation(values, zero):
    if len(values) < 2:
        return ""
    places = 12 - sum(values, zero).as_tuple().exponent
    middle = Fraction(sum(values)) / len(values)
    variance = sum((Fraction(v) - middle) ** 2 for v in values) / (len(values) - 1)
    units = (math.isqrt(int(4 * variance * 100**places)) + 1) // 2
    return plain(Decimal(units).scaleb(-places).normalize())


def percentile(values, percent):
    values = sorted(values)
    place = (len(values) - 1) * percent / 100
    low, high = values[math.floor(place)], values[math.ceil(place)]
    return plain((low + (high - low) * (place % 1)).normalize())


def aggregate(function, column, rows, zero=0):
    """A sum has at least the decimal places of `zero`."""
    if function == "count":
        return str(sum(not column or row[column.name] != "" for row in rows))
    cells = [row[column.name] for row in rows]
    if function in ("first", "last", "collect"):
        chosen = {"first": cells[:1], "last": cells[-1:], "collect": cells}
        escaped = (re.sub(r"[|\\]", r"\\\g<0>", cell) for cell in cells)
        return "|".join(escaped if function == "collect" else chosen[function])
    filled = [(column.value(row), cell) for row, cell in zip(rows, cells) if cell]
    if function == "distinct":
        return str(len(list(groupby(sorted(value for value, _ in filled)))))
    if not filled:
        return ""
    if function == "mode":
        return max(
            sorted(filled), key=lambda pair: [v for v, _ in filled].count(pair[0])
        )[1]
    if function == "span":
        return plain(max(filled)[0] - min(filled)[0])
    if function in ("min", "max"):
        return (min if function == "min" else max)(filled)[1]
    values = [value for value, _ in filled]
    if function == "median" or function.startswith("p"):
        return percentile(values, Decimal(50 if function == "median" else function[1:]))
    if function == "sum":
        return plain(sum(values, zero))
    return (mean if function == "mean" else deviation)(values, zero)


def differences(column, rows):
    values = [column.value(row) for row in rows]
    pairs = zip([None, *values], values)
    return [None if None in pair else pair[1] - pair[0] for pair in pairs]


def running_sums(column, rows):
    total = None
    for row in rows:
        if row[column.name]:
            total = column.value(row) + (0 if total is None else total)
        yield "" if total is None else plain(total)


def sessions(query, rows):
    session = 1
    for row, step in zip(rows, differences(query.sort[0], rows)):
        session += step is not None and abs(step) > query.gap()
        yield str(session) if row[query.sort[0].name] else ""


def ranks(query, rows):
    keys = [[column.value(row) for column in query.sort] for row in rows]
    return [str(keys.index(key) + 1) for key in keys]


def rolling(query, window, function, column, rows):
    times = [query.sort[0].value(row) for row in rows] if query.sort else []
    for i in range(len(rows)):
        if window.isdigit():
            inside = range(max(0, i + 1 - int(window)), i + 1)
        elif times[i] is None:
            yield ""
            continue
        else:
            sign = -1 if query.sort[0].descending else 1
            inside = [
                j
                for j, time in enumerate(times)
                if time is not None and 0 <= sign * (times[i] - time) <= length(window)
            ]
        zero = 0
        if function in ("sum", "mean", "stddev"):
            zero = sum(
                0 * column.value(row) for row in rows[: inside[-1]] if row[column.name]
            )
        yield aggregate(function, column, [rows[j] for j in inside], zero)


def heading(function, column):
    return f"{function}_{column.name}" if column else function


def added_columns(query, whole_group):
    """Yields each one's heading and cells."""
    rows = whole_group[: query.top]
    if query.number:
        yield "number", [str(i + 1) for i in range(len(rows))]
    for column in query.lags:
        yield f"lag_{column.name}", ["", *(row[column.name] for row in rows)][:-1]
    for column in query.deltas:
        steps = differences(column, rows)
        yield f"delta_{column.name}", ["" if s is None else plain(s) for s in steps]
    for column in query.running_sums:
        yield f"running_sum_{column.name}", list(running_sums(column, rows))
    if query.session:
        yield "session", list(sessions(query, rows))
    if query.rank:
        yield "rank", ranks(query, rows)
    for column in query.leads:
        yield (
            f"lead_{column.name}",
            [*(row[column.name] for row in whole_group), ""][1:],
        )
    for column in query.fills:
        cells = (row[column.name] for row in rows)
        yield f"fill_{column.name}", list(accumulate(cells, lambda a, b: b or a))
    for window, function, column in query.rolling:
        cells = rolling(query, window, function, column, rows)
        yield f"rolling_{heading(function, column)}", list(cells)


def groups(query, rows, whole=False):
    for column in reversed(query.by + query.sort):
        filled = [row for row in rows if row[column.name]]
        filled.sort(key=column.value, reverse=column.descending)
        rows = filled + [row for row in rows if not row[column.name]]
    for _, group in groupby(rows, lambda row: [c.value(row) for c in query.by]):
        yield list(group)[: None if whole else query.top]


def evaluate(query, header, table):
    """Returns the result's rows, after its header."""
    rows = [dict(zip(header, row)) for row in table]
    if query.aggregates:
        names = [column.name for column in query.by]
        session = ["session"] if query.session else []
        result = [names + session + [heading(*each) for each in query.aggregates]]
        for group in groups(query, rows):
            numbers = sessions(query, group) if session else [""] * len(group)
            for number, pairs in groupby(zip(numbers, group), lambda pair: pair[0]):
                some = [row for _, row in pairs]
                cells = [number] if session else []
                cells += [aggregate(f, column, some) for f, column in query.aggregates]
                result.append([some[0][name] for name in names] + cells)
        return result
    names = query.select or header
    result = [names + [heading for heading, _ in added_columns(query, [])]]
    for group in groups(query, rows, whole=True):
        added = [cells for _, cells in added_columns(query, group)]
        for i, row in enumerate(group[: query.top]):
            result.append([row[name] for name in names] + [c[i] for c in added])
    return result
