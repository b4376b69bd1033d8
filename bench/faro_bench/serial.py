"""How much of a job only one process can work on, which more cores would not shorten."""

import itertools
import json
import re
from pathlib import Path


def timeline_spans(report: Path) -> list[tuple[float, float]]:
    """When each attempt of a job ran, in seconds, from the data in its page."""
    view = re.split(r'id="view"[^>]*>|</script>', report.read_text())[1]
    return [(a["start"] / 1e6, a["end"] / 1e6) for a in json.loads(view)["attempts"]]


def serial_share(spans: list[tuple[float, float]], seconds: float, cores: int) -> float:
    """The time with at most one task running, as a share of all the work.

    That takes in the command's start and its commit. Work is the time for which each
    core had some, so that more workers than cores do not add to it.
    """
    changes = sorted(change for a, b in spans for change in [(a, 1), (b, -1)])
    serial, parallel_work, running = seconds, 0.0, 0
    for (now, change), (then, _) in itertools.pairwise(changes):
        running += change
        if running > 1:
            serial -= then - now
            parallel_work += (then - now) * min(running, cores)
    return serial / (serial + parallel_work)
