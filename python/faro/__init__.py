"""Any function over ordered groups of any size.

    def peak_debt(visitor, rows):
        debt = peak = 0
        for row in rows:
            debt = max(0, debt + row.cents - 50_000)
            peak = max(peak, debt)
        yield {"visitor": visitor, "peak": peak}

    visitors = faro.read("events.csv").group_by("visitor", sort="time")
    visitors.apply(peak_debt).write("peaks.csv")

Reading, sorting and writing happen in Faro's engine, in bounded memory and on every core.
"""

from faro._cluster import Cluster
from faro._errors import Error, FaroWarning, FunctionError
from faro._groups import Rows
from faro._rows import Row
from faro._table import Table, read

__all__ = [
    "Cluster",
    "Error",
    "FaroWarning",
    "FunctionError",
    "Row",
    "Rows",
    "Table",
    "read",
]
