"""Random tables with awkward text, random queries on them, and their command lines."""

import csv
import io
import shlex
from datetime import UTC, datetime, timedelta, timezone

from oracle import Column, Query

TYPES = {
    "id": "num",
    "key": "text",
    "size": "num",
    "file": "natural",
    "amount": "num",
    "time": "date",
    "note": "text",
}
HEADER = list(TYPES)
FUNCTIONS = ["count", "sum", "min", "max", "mean", "first", "last", "collect"]
FUNCTIONS += ["median", "p95", "p0.1", "distinct", "mode", "stddev", "span"]
SLIDING = ["count", "sum", "min", "max", "mean", "stddev", "span"]
WINDOWS = ["select", "number", "lags", "deltas", "running_sums", "session"]
WINDOWS += ["rank", "leads", "fills", "rolling"]
OPERATIONS = ["order", "top", *WINDOWS, *FUNCTIONS]

KEYS = ["a", "A", "a ", "ab", "007", "7", "", "é", "a,b", 'a"', "a\nb", "prefix--1"]
KEYS += ["prefix--2", "a\x01", "日本"]
SCRAPS = ['"', '""', ",", ";", "\t", "|", "\n", "\r\n", "\r", " x", "=1", "é", "\\"]


def number(rng):
    """Never with three places, which could be read as thousands."""
    whole = rng.randrange(10 ** rng.choice([1, 1, 2, 5, 19, 24]))
    places = "".join(rng.choices("0123456789", k=rng.choice([0, 0, 1, 2, 2, 6])))
    text = rng.choice(["", "", "", "-", "+"]) + f"{whole}.{places}".rstrip(".")
    return text + (rng.choice(["e2", "E-2", "e+0"]) if rng.random() < 0.1 else "")


def moment(rng):
    step = timedelta(minutes=15 * rng.randrange(200))
    step += timedelta(milliseconds=rng.choice([0, 0, 0, 250, 1000]))
    time = datetime(2024, 2, 28, tzinfo=UTC) + step
    if rng.random() < 0.5:
        return time.replace(tzinfo=None).isoformat(rng.choice("T "))
    zone = timezone(timedelta(minutes=rng.choice([0, 60, -480, 330])))
    return time.astimezone(zone).isoformat().replace("+00:00", "Z")


def note(rng, delimiter):
    false_row = delimiter.join(["9", "a", "1", "f1", "5", "2024-01-01", "x"])
    scraps = SCRAPS + [f"\n{false_row}\n", f'"\n{false_row}"']
    return "n" + "".join(rng.choices(scraps, k=rng.randrange(5)))


def table(rng, rows, delimiter=","):
    """The first row has no empty cell, so that every column shows its type."""
    result = []
    for i in range(rows):
        row = [
            rng.choice(KEYS),
            rng.choice(["1", "1.0", "01", "2", "10", "-3", "0", "-0"]),
            rng.choice(["f", "F", "f-", "f0"])
            + str(rng.randrange(12))
            + rng.choice(["", "b", ".2", ".10"]),
            number(rng),
            moment(rng),
            note(rng, delimiter),
        ]
        result.append([str(i), *("" if i and rng.random() < 0.1 else c for c in row)])
    return result


def columns(rng, names, least, most):
    chosen = rng.sample(names, rng.randint(least, most))
    return [Column(name, TYPES[name], rng.random() < 0.4) for name in chosen]


def column_for(rng, function):
    if function == "count" and rng.random() < 0.5:
        return None
    names = ["amount", "size"]
    if function in (
        "count",
        "min",
        "max",
        "first",
        "last",
        "collect",
        "distinct",
        "mode",
    ):
        names = HEADER
    return columns(rng, names + (["time"] if function == "span" else []), 1, 1)[0]


def query(rng, operation):
    """One that has the operation, and often others that go with it."""

    def wanted(name):
        return name == operation or (operation != "order" and rng.random() < 0.25)

    result = Query(by=columns(rng, ["key", "size", "file"], 0, 2))
    result.sort = columns(rng, ["amount", "time", "note", "file", "size"], 0, 2)
    if not result.by and not result.sort:
        result.by = [Column("key")]
    if wanted("top"):
        result.top = rng.choice([1, 2, 3, 50])
    if wanted("session"):
        result.sort[:1] = columns(rng, ["time", "time", "amount"], 1, 1)
        gaps = ["900s", "30m", "2h", "1d"]
        result.session = rng.choice(
            gaps if result.sort[0].type == "date" else ["2", "90"]
        )
    if operation in FUNCTIONS:
        for function in filter(wanted, rng.sample(FUNCTIONS, len(FUNCTIONS))):
            result.aggregates.append((function, column_for(rng, function)))
        return result
    if wanted("select"):
        result.select = rng.sample(HEADER, rng.randint(1, 4))
    result.number = wanted("number")
    if wanted("lags"):
        result.lags = columns(rng, HEADER, 1, 2)
    if wanted("deltas"):
        result.deltas = columns(rng, ["amount", "time", "size"], 1, 2)
    if wanted("running_sums"):
        result.running_sums = columns(rng, ["amount", "size"], 1, 2)
    result.rank = wanted("rank")
    if wanted("leads"):
        result.leads = columns(rng, HEADER, 1, 2)
    if wanted("fills"):
        result.fills = columns(rng, HEADER, 1, 2)
    if wanted("rolling"):
        if not result.session and rng.random() < 0.6:
            result.sort[:1] = columns(rng, ["time"], 1, 1)
        has_time = result.sort and result.sort[0].type == "date"
        windows = ["1", "3", "40"] + (
            ["0s", "15m", "15m", "5h", "1d"] if has_time else []
        )
        for function in rng.sample(SLIDING, 3):
            result.rolling.append(
                (rng.choice(windows), function, column_for(rng, function))
            )
    return result


def arguments(rng, query):
    """Spells the query in one of the ways that mean the same."""

    def named(name):
        return rng.choice([name, name, name.upper(), str(HEADER.index(name) + 1)])

    def typed(column, implied):
        hidden = column.type in implied and rng.random() < 0.6
        return named(column.name) + ("" if hidden else f":{column.type}")

    def ordered(column, implied):
        return typed(column, implied) + (
            ":desc" if column.descending else rng.choice(["", ":asc"])
        )

    def aggregate(function, column):
        if function in ("min", "max"):
            return f"{function}:{typed(column, ['num', 'date'])}"
        if function in ("distinct", "mode"):
            return f"{function}:{typed(column, [])}"
        return f"{function}:{named(column.name)}" if column else function

    lists = {
        "--by": [ordered(column, ["text"]) for column in query.by],
        "--sort": [ordered(column, ["text", "num", "date"]) for column in query.sort],
        "--agg": [aggregate(*each) for each in query.aggregates],
        "--select": [named(name) for name in query.select],
        "--lag": [named(column.name) for column in query.lags],
        "--delta": [named(column.name) for column in query.deltas],
        "--running-sum": [named(column.name) for column in query.running_sums],
        "--lead": [named(column.name) for column in query.leads],
        "--fill": [named(column.name) for column in query.fills],
        "--rolling": [
            f"{window}:{aggregate(*rest)}" for window, *rest in query.rolling
        ],
        "--top": [str(query.top)] if query.top else [],
        "--session": [query.session] if query.session else [],
    }
    options = [["--number"]] if query.number else []
    options += [["--rank"]] if query.rank else []
    for flag, items in lists.items():
        if items and flag != "--rolling" and rng.random() < 0.5:
            items = [",".join(items)]
        options.append([word for item in items for word in (flag, item)])
    rng.shuffle(options)
    return shlex.join(word for option in options for word in option)


def to_csv(rows, delimiter=",", ending="\n", quoting=csv.QUOTE_MINIMAL):
    lines = []
    for row in rows:
        line = io.StringIO()
        # The writer quotes a CR or an LF only if its own ending has one.
        csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + ending)
    return "".join(lines)


def as_faro_writes(rows, delimiter):
    """A row that would pass for a blank one has its first cell in quotes. In TSV, a quote needs
    none unless it opens its cell."""

    def cell_of(value):
        text = "" if value is None else str(value)
        is_bare = (
            delimiter == "\t" and not set(text) & set("\t\r\n") and text[:1] != '"'
        )
        return text if is_bare or not text else to_csv([[text]], delimiter, "")

    lines = [delimiter.join(map(cell_of, row)) + "\n" for row in rows]
    return "".join(
        f'"{row[0]}"' + line[len(row[0]) :]
        if not line.strip(" \t\n" + delimiter)
        else line
        for row, line in zip(rows, lines)
    )


def from_csv(text, delimiter=","):
    csv.field_size_limit(len(text) + 1)
    lines = io.StringIO(text, newline="")
    return list(csv.reader(lines, delimiter=delimiter, strict=True))
