"""What is measured."""

from dataclasses import dataclass, replace

from .table_jobs import TABLES

TINY_ROWS = 8


@dataclass(frozen=True)
class Task:
    """A job on an input. Every system has to give the same output for it."""

    job: str
    kind: str  # One of generate.cc's, or of TABLES.
    rows: int
    files: int = 1

    @property
    def is_tiny(self) -> bool:
        return self.rows <= TINY_ROWS

    def scaled(self, scale: float) -> "Task":
        if self.is_tiny:
            return self
        files = max(2, int(self.files * scale)) if self.files > 1 else 1
        return replace(self, rows=max(TINY_ROWS, int(self.rows * scale)), files=files)

    @property
    def input_name(self) -> str:
        if self.kind in TABLES:
            return f"{self.kind}-{self.rows}{TABLES[self.kind].suffix}"
        suffix = ".txt" if self.files == 1 else f"-in-{self.files}"
        return f"{self.kind}-{self.rows}{suffix}"

    @staticmethod
    def rows_in(table_name: str) -> int:
        """Undoes `input_name` for a table."""
        return int(table_name.partition(".")[0].rpartition("-")[2])


@dataclass(frozen=True)
class Workload:
    task: Task
    against: str
    faro_options: tuple[str, ...] = ()


SYSTEMS = {
    "faro": "Faro",
    "duckdb": "DuckDB",
    "polars": "Polars",
    "gnu": "GNU sort",
    "hadoop": "Hadoop",
    "spark": "Spark",
    "copy": "Copy floor",
}
SLOW_SYSTEMS = ("gnu", "hadoop", "spark")
DECLARED = "declared"  # Faro without a workload's options.

MAX_TEMP = Task("max-temp", "weather", 50_000_000)
SORT = Task("sort", "tera", 10_000_000)

WORKLOADS = {
    "max-temp": Workload(MAX_TEMP, "duckdb"),
    "pair-group": Workload(Task("pair-group", "pairs", 20_000_000), "duckdb"),
    "sort": Workload(SORT, "duckdb"),
    "wordcount": Workload(Task("wordcount", "words", 5_000_000), "duckdb"),
    "top3": Workload(Task("top3", "pairs", 20_000_000), "duckdb"),
    "streaming": Workload(Task("streaming", "pairs", 20_000_000), "gnu"),
    "tiny": Workload(replace(MAX_TEMP, rows=TINY_ROWS), "duckdb"),
    "comparators": Workload(MAX_TEMP, DECLARED, ("-D", "order=comparators")),
}

# Each is run again with ten times the rows. The smaller is a full split for each of two
# workers, since a smaller split touches less of a worker's memory.
GROWING = (replace(MAX_TEMP, rows=14_000_000), replace(SORT, rows=1_300_000))

WORKER_COUNTS = (1, 2, 8)

# One of each kind of plan, and of each way to read and to write.
SERIAL_JOBS = (
    "sessions",
    "by-user",
    "lookup",
    "distinct",
    "two-steps",
    "floats",
    "filter",
    "sort-out",
    "convert-out",
)
SERIAL_SCALE = 4
SERIAL_WORKERS = {"A worker for each core": (), "32 workers": ("--workers", "32")}

BASE_SHAPE = "Random keys"
SHAPES = {
    BASE_SHAPE: Task("by-key", "tera", 3_000_000),
    "Sorted": Task("by-key", "sorted", 3_000_000),
    "Reversed": Task("by-key", "reversed", 3_000_000),
    "All keys equal": Task("by-key", "equal", 3_000_000),
    "One key with half the rows": Task("by-key", "skewed", 3_000_000),
    "URLs with a 60-byte prefix": Task("by-key", "urls", 3_000_000),
    "1 KB values": Task("by-key", "wide", 290_000),
    "Many small files": Task("by-key", "tera", 3_000_000, files=10_000),
}


WORKER_MEMORY_MIB = 256  # Faro's least default.
