"""Sums up an output, so that two can be compared. digest.cc says what may differ."""

import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import BenchError
from .systems import Command, shell


@dataclass(frozen=True)
class Digest:
    lines: int = 0
    groups: int = 0
    hash: int = 0

    def __str__(self) -> str:
        return f"{self.lines:,} lines in {self.groups:,} groups, hash {self.hash:016x}"

    def __add__(self, other: "Digest") -> "Digest":
        return Digest(
            self.lines + other.lines,
            self.groups + other.groups,
            (self.hash + other.hash) % 2**64,
        )


def digest_output(tools: Path, output: Path, command: Command) -> Digest:
    """`output` is a file or a folder of parts. Raises BenchError if it is out of order."""
    parts = sorted(output.glob("part-*")) if output.is_dir() else [output]
    total = Digest()
    for files in [parts] if command.total_order else [[part] for part in parts]:
        stages = [
            shlex.join(["cat", *map(str, files)]),
            command.reformat,
            shlex.quote(str(tools / "bench_digest")),
        ]
        done = subprocess.run(
            shell(" | ".join(filter(None, stages))),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            names = " + ".join(file.name for file in files)
            raise BenchError(f"{names}: {done.stderr.strip()}")
        total += Digest(*map(int, done.stdout.split()))
    return total


def digest_table(python: Path, output: Path) -> Digest:
    """Of a CSV or Parquet file's rows in order, with numbers by value and no regard to headings."""
    with output.open("rb") as file:
        form = "parquet" if file.read(4) == b"PAR1" else "csv"
    script = f"""
import polars as pl
t = pl.read_{form}({str(output)!r})
t.columns = [str(n) for n in range(t.width)]
t = t.with_columns(pl.selectors.numeric().cast(pl.Float64).mul(1e7).round().cast(pl.Int128))
t = t.with_columns(pl.selectors.datetime().dt.epoch("us"))
print(t.height, t["0"].n_unique(), t.with_row_index().hash_rows().sum())"""
    return Digest(*map(int, subprocess.check_output([python, "-c", script]).split()))
