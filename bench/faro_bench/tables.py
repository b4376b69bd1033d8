"""Results as Markdown. A row that lacks a measurement for its ratio is left out."""

import statistics
from collections.abc import Callable, Iterable, Iterator

from . import workloads as w
from .results import Results, Row, Series, Study
from .table_jobs import EVERYDAY_JOBS, SHAPE_JOBS

Table = Iterator[list[str]]  # The headings, and then the rows.
ABSENT = "-"


def seconds(value: float) -> str:
    return f"{value:.{3 if value < 1 else 2 if value < 10 else 1}f} s"


def duration(series: Series | None) -> str:
    if series is None:
        return ABSENT
    if not series.seconds:
        return "Out of memory"
    spread = f" ({series.spread:.0%})" if len(series.seconds) > 1 else ""
    return seconds(series.median) + spread


def peak(series: Series | None) -> str:
    if series and series.seconds and series.peak:
        return f"{series.peak / 2**20:,.0f} MiB"
    return ABSENT


def size(series: Series) -> str:
    count = series.input_bytes
    return f"{count / 1e6:,.0f} MB" if count >= 1e6 else f"{count:,} bytes"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def having(study: Study, *columns: str) -> Iterator[tuple[str, list[Series]]]:
    for name, row in study.items():
        if all(column in row for column in columns):
            yield name, [row[column] for column in columns]


def workload_rows(study: Study) -> Iterator[tuple[str, Row]]:
    return ((name, study[name]) for name in w.WORKLOADS if name in study)


def against_table_peers(study: Study, names: Iterable[str]) -> Table:
    yield [
        "Job",
        "Input",
        "Faro",
        "DuckDB",
        "Polars",
        "Against the faster",
        "Faro's peak",
        "Its peak",
    ]
    chosen = {name: study[name] for name in names if name in study}
    for name, (faro, *peers) in having(chosen, "faro", "duckdb", "polars"):
        faster = min(peers, key=lambda peer: peer.median)
        yield [
            *(
                f"`{name}`" if name in EVERYDAY_JOBS else name,
                size(faro),
                duration(faro),
                *map(duration, peers),
            ),
            *(times(faster.median / faro.median), peak(faro), peak(faster)),
        ]


def against_one(study: Study) -> Table:
    yield [
        "Workload",
        "Input",
        "Faro",
        "Against",
        "Its time",
        "Ratio",
        "Faro's peak",
        "Its peak",
    ]
    for name, row in workload_rows(study):
        against = w.WORKLOADS[name].against
        if (faro := row.get("faro")) and (other := row.get(against)):
            yield [
                *(f"`{name}`", size(faro), duration(faro)),
                *(w.SYSTEMS.get(against, "Declared order"), duration(other)),
                *(times(other.median / faro.median), peak(faro), peak(other)),
            ]


def by_system(study: Study, cell: Callable[[Row, str], str], *omit: str) -> Table:
    measured = {system for row in study.values() for system in row} - set(omit)
    systems = [system for system in w.SYSTEMS if system in measured]
    yield ["Workload", *(w.SYSTEMS[system] for system in systems)]
    for name, row in workload_rows(study):
        if systems:
            yield [f"`{name}`", *(cell(row, system) for system in systems)]


def all_times(study: Study) -> Table:
    return by_system(study, lambda row, system: duration(row.get(system)))


def all_ratios(study: Study) -> Table:
    def ratio(row: Row, system: str) -> str:
        known = system in row and "faro" in row
        return times(row[system].median / row["faro"].median) if known else ABSENT

    return by_system(study, ratio, "faro")


def all_peaks(study: Study) -> Table:
    return by_system(study, lambda row, system: peak(row.get(system)), "copy")


def python_loop(study: Study) -> Table:
    yield ["System", "Time", "As a multiple of the scan's", "Peak memory"]
    for row in study.values():
        for system, series in row.items() if "scan" in row else ():
            ratio = times(series.median / row["scan"].median)
            names = w.SYSTEMS | {"faro": "Faro, `apply`", "scan": "Faro, `scan`"}
            yield [names.get(system, system), duration(series), ratio, peak(series)]


def growth(study: Study) -> Table:
    yield ["Workload", "Input", "Time", "Ratio", "Peak memory", "Ratio"]
    for name, (small, large) in having(study, "small", "large"):
        time, memory = large.median / small.median, large.peak / max(1, small.peak)
        yield [
            *(f"`{name}`", f"{size(small)} to {size(large)}"),
            f"{duration(small)} to {duration(large)}",
            times(time),
            f"{peak(small)} to {peak(large)}",
            times(memory),
        ]


def workers(study: Study) -> Table:
    counts = [str(count) for count in w.WORKER_COUNTS]
    yield ["Workload", *counts, "Gain, 1 to 2", "More time, 2 to 8"]
    for name, (one, two, eight) in having(study, *counts):
        gain, loss = one.median / two.median, eight.median / two.median - 1
        yield [
            *(f"`{name}`", duration(one), duration(two), duration(eight)),
            times(gain),
            f"{loss:+.0%}",
        ]


def serial(study: Study) -> Table:
    yield ["Job", "Input", *w.SERIAL_WORKERS]
    for name, runs in having(study, *w.SERIAL_WORKERS):
        shares = (
            f"{statistics.median(run.serial_shares):.1%} of {seconds(run.median)}"
            for run in runs
        )
        yield [f"`{name}`", size(runs[0]), *shares]


def shapes(study: Study) -> Table:
    yield ["Shape", "Input", "Time", "Peak memory", "Cost per byte"]
    for name, (shape,) in having(study, "faro"):
        base = study[w.BASE_SHAPE]["faro"]
        cost = (shape.median / shape.input_bytes) / (base.median / base.input_bytes)
        yield [name, size(shape), duration(shape), peak(shape), times(cost)]


def flush(study: Study) -> Table:
    yield ["Workload", "With `--no-sync`", "Flushed", "More time"]
    for name, (unflushed, flushed) in having(study, "unflushed", "flushed"):
        cost = flushed.median / unflushed.median - 1
        yield [f"`{name}`", duration(unflushed), duration(flushed), f"{cost:+.0%}"]


def memory(study: Study) -> Table:
    yield ["Workload", "Faro", "Its peak", "DuckDB", "Its peak", "Ratio"]
    for name, (faro, duckdb) in having(study, "faro", "duckdb"):
        yield [
            *(f"`{name}`", duration(faro), peak(faro), duration(duckdb), peak(duckdb)),
            times(duckdb.median / faro.median) if duckdb.seconds else ABSENT,
        ]


def spark(study: Study) -> Table:
    yield ["Workload", "`--engine spark`", "Spark's DataFrames", "Ratio"]
    for name, (faro, plain) in having(study, "faro", "spark"):
        ratio = plain.median / faro.median
        yield [
            *(f"`{name}`", duration(faro), duration(plain)),
            times(ratio),
        ]


def preamble(results: Results) -> str:
    versions = (
        f"{w.SYSTEMS.get(name, name)} {text}" for name, text in results.versions.items()
    )
    starts = {
        series.started
        for study in results.studies.values()
        for row in study.values()
        for series in row.values()
    }
    scale = "" if results.scale == 1 else f", at {results.scale:g} of the full size"
    runs = "one run" if len(starts) == 1 else f"**{len(starts)} separate runs**"
    return (
        f"{results.cores} cores of {results.processor}{scale}; {', '.join(versions)}.\n"
        f"From {runs} of `scripts/bench`. A time is a median. After it, if there were\n"
        "several, is the slowest less the fastest as a share of the median.\n"
    )


def section(title: str, table: Iterable[list[str]]) -> str:
    headings, *rows = table
    head, *body = (f"| {' | '.join(cells)} |\n" for cells in [headings, *rows])
    rule = "|---" * len(headings) + "|\n"
    return f"\n## {title}\n\n{head}{rule}{''.join(body)}" if rows else ""


def markdown(results: Results) -> str:
    memory_limit = results.cores * w.WORKER_MEMORY_MIB
    sections: list[tuple[str, str, Callable[[Study], Table]]] = [
        ("Tables", "tables", lambda study: against_table_peers(study, EVERYDAY_JOBS)),
        (
            "Shapes of table",
            "tables",
            lambda study: against_table_peers(study, SHAPE_JOBS),
        ),
        ("Work on one core", "serial", serial),
        ("A loop in Python", "python", python_loop),
        ("Lines of text", "workloads", against_one),
        ("Times", "workloads", all_times),
        ("Times as multiples of Faro's", "workloads", all_ratios),
        ("Peak memory of all processes", "workloads", all_peaks),
        ("Ten times the rows", "growth", growth),
        ("Workers", "workers", workers),
        ("Shapes of data", "shapes", shapes),
        ("The flush to disk", "flush", flush),
        (f"DuckDB held to Faro's budget of {memory_limit} MiB", "memory", memory),
        ("Faro on Spark", "spark", spark),
        ("Faro on Spark, on several hosts with S3", "hosts", spark),
    ]
    return preamble(results) + "".join(
        section(title, table(results.studies.get(study, {})))
        for title, study, table in sections
    )
