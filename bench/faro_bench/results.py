"""The measurements, and the JSON file that holds them."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import BenchError

FORMAT_VERSION = 1


@dataclass
class Series:
    """The runs of one command. It has none if the system ran out of memory."""

    input_bytes: int
    started: str  # When scripts/bench did.
    seconds: list[float] = field(default_factory=list)
    peak_bytes: list[int] = field(default_factory=list)
    serial_shares: list[float] = field(default_factory=list)  # If it wrote a report.

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """From the fastest run to the slowest, as a fraction of the median."""
        return (max(self.seconds) - min(self.seconds)) / self.median

    @property
    def peak(self) -> float:
        return statistics.median(self.peak_bytes)


Row = dict[str, Series]
Study = dict[str, Row]


@dataclass
class Results:
    processor: str
    cores: int
    scale: float
    versions: dict[str, str] = field(default_factory=dict)
    studies: dict[str, Study] = field(default_factory=dict)

    def put(self, study: str, row: str, column: str, series: Series) -> None:
        self.studies.setdefault(study, {}).setdefault(row, {})[column] = series

    def save(self, path: Path) -> None:
        staged = path.with_suffix(".partial")
        content = {"version": FORMAT_VERSION, **asdict(self)}
        staged.write_text(json.dumps(content, indent=1) + "\n")
        staged.replace(path)

    @staticmethod
    def load(path: Path) -> "Results":
        try:
            content = json.loads(path.read_text())
            if content.pop("version") != FORMAT_VERSION:
                raise ValueError(f"its version is not {FORMAT_VERSION}")
            studies = content.pop("studies")
            results = Results(**content)
            for study, rows in studies.items():
                for row, columns in rows.items():
                    for column, series in columns.items():
                        results.put(study, row, column, Series(**series))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise BenchError(f"{path} is not a results file: {error}") from error
        return results
