"""The programs and inputs of a run. Each is made when first needed, and kept."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .table_jobs import TABLES
from .workloads import Task

ROOT = Path(__file__).resolve().parents[2]
JOBS = ROOT / "bench/jobs"
TOOLS = ROOT / "build/bench"
HADOOP_JARS = (
    "hadoop-client-*",
    "commons-cli-*",
    "commons-lang3-*",
    "jcl-over-slf4j-*",
    "log4j-*",
    "slf4j-api-*",
)


def prepare(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def build(*targets: str) -> None:
    prepare(ROOT / "scripts/setup", "bench")
    for target in targets:
        prepare(ROOT / "scripts/build", "release", target, "-DFARO_BUILD_TESTS=ON")


def sql_text(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def files_of(source: Path) -> list[Path]:
    return sorted(source.iterdir()) if source.is_dir() else [source]


@dataclass
class Workshop:
    folder: Path
    faro: Path
    cores: int
    tools: Path = TOOLS

    @cached_property
    def peers(self) -> Path:
        """A conda prefix with DuckDB and Spark, whose jars include Hadoop's."""
        prepare(ROOT / "scripts/fetch", "peers", "pyspark", "duckdb-cli", "python=3.11")
        return ROOT / "build/peers"

    @cached_property
    def python(self) -> Path:
        """An interpreter with DuckDB and Polars."""
        prepare(
            ROOT / "scripts/fetch",
            "table-peers",
            "python-duckdb",
            "polars",
            "pandas",
            "pyarrow",
            "cloudpickle",
        )
        return ROOT / "build/table-peers/bin/python"

    def sql(self, script: str) -> list[str]:
        script = (
            f"set enable_progress_bar = false; set threads = {self.cores}; {script}"
        )
        return [str(self.python), "-c", f"import duckdb; duckdb.sql({script!r})"]

    def jars(self, pattern: str) -> list[Path]:
        folder = self.peers / "lib/python3.11/site-packages/pyspark/jars"
        return sorted(folder.glob(pattern))

    @cached_property
    def hadoop_class_path(self) -> str:
        jars = ":".join(str(jar) for name in HADOOP_JARS for jar in self.jars(name))
        classes, source = self.folder / "classes", JOBS / "HadoopJobs.java"
        prepare("javac", "-nowarn", "-proc:none", "-cp", jars, "-d", classes, source)
        return f"{classes}:{jars}"

    def input(self, task: Task) -> Path:
        """The task's file, or its folder of files."""
        path = self.folder / task.input_name
        if path.exists():
            return path
        print(f"Making {path}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=self.folder) as staging:
            made = Path(staging, path.name)
            if table := TABLES.get(task.kind):
                rows = f"select {table.columns} from range({task.rows}) r(i) order by {table.order}"
                prepare(
                    *self.sql(f"copy ({rows}) to {sql_text(made)} ({table.options})")
                )
            elif task.files == 1:
                with made.open("wb") as out:
                    generate = [self.tools / "bench_generate", task.kind]
                    command = [*map(str, generate), str(task.rows)]
                    subprocess.run(command, check=True, stdout=out)
            else:
                made.mkdir()
                whole = self.input(Task(task.job, task.kind, task.rows))
                prepare("split", f"--number=l/{task.files}", "-d", whole, made / "rows")
            made.rename(path)
        return path
