"""A loop with state over each visitor's events in time order, as each system best runs it.

Usage: python_loops.py faro|scan|duckdb|polars|pandas INPUT OUTPUT
"""

import csv
import importlib
import itertools
import operator
import sys
from collections.abc import Iterable
from typing import Any

COLUMNS = ["visitor", "time", "cents"]


def peak_of(amounts: Iterable[int]) -> int:
    debt = peak = 0
    for cents in amounts:
        debt = max(0, debt + cents - 50_000)
        peak = max(peak, debt)
    return peak


def peak_debt(visitor: str, rows: Iterable[Any]) -> dict[str, object]:
    return {"visitor": visitor, "peak": peak_of(row.cents for row in rows)}


def write_peaks(sorted_pairs: Iterable[tuple[str, int]], target: str) -> None:
    with open(target, "w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["visitor", "peak"])
        for visitor, pairs in itertools.groupby(sorted_pairs, operator.itemgetter(0)):
            out.writerow([visitor, peak_of(pair[1] for pair in pairs)])


def main(system: str, source: str, target: str) -> None:
    library: Any = importlib.import_module("faro" if system == "scan" else system)
    if system == "scan":
        visitors = library.read(source).group_by("visitor", sort="time")
        debts = visitors.scan(debt="greatest(0, coalesce(debt, 0) + cents - 50000)")
        debts.agg(peak="max:debt").write(target, sync=False)
    elif system == "faro":
        visitors = library.read(source, COLUMNS).group_by("visitor", sort="time")
        visitors.apply(peak_debt).write(target, sync=False)
    elif system == "duckdb":
        library.sql("set enable_progress_bar = false")
        query = library.execute(
            f"select visitor, cents from '{source}' order by visitor, time"
        )
        batches = itertools.takewhile(
            bool, map(query.fetchmany, itertools.repeat(10_000))
        )
        write_peaks(itertools.chain.from_iterable(batches), target)
    elif system == "polars":
        events = library.scan_csv(source, try_parse_dates=True).sort("visitor", "time")
        write_peaks(events.select("visitor", "cents").collect().iter_rows(), target)
    else:
        events = library.read_csv(
            source, usecols=COLUMNS, engine="pyarrow"
        ).sort_values("time")
        peaks = events.groupby("visitor")[["cents"]].apply(
            lambda rows: peak_of(rows.cents)
        )
        peaks.rename("peak").to_csv(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
