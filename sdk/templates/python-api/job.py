"""Each visitor's pages, in the order in which they were visited.

python3 job.py INPUT OUTPUT
"""

from __future__ import annotations

import sys
from collections.abc import Iterator

import faro


def journey(visitor: str, rows: Iterator[faro.Row]) -> dict[str, str]:
    return {"visitor": visitor, "pages": " > ".join(row.page for row in rows)}


def journeys(path: str) -> faro.Table:
    return faro.read(path).group_by("visitor", sort="time").apply(journey)


if __name__ == "__main__":
    journeys(sys.argv[1]).write(sys.argv[2], overwrite=True)
