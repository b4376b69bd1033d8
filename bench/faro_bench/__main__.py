"""Times Faro and its peers on the same cores, and checks that their outputs agree.

The results go to a JSON file in the folder, with tables and a chart beside it. A later
run replaces only what it measures again.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from . import BenchError, chart, tables
from .results import Results
from .runner import Runner
from .studies import FURTHER_STUDIES, Studies
from .table_jobs import EVERYDAY_JOBS, TABLE_JOBS
from .workloads import SYSTEMS, WORKLOADS
from .workshop import ROOT, Workshop, build

NAMES = [*EVERYDAY_JOBS, *WORKLOADS, *FURTHER_STUDIES]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="WORKLOAD",
        help=f"{', '.join([*EVERYDAY_JOBS, *WORKLOADS])}; or a further study: {', '.join(FURTHER_STUDIES)}"
        " (default: all but hosts, which needs root)",
    )
    add(
        "--systems",
        nargs="+",
        choices=SYSTEMS,
        default=list(SYSTEMS),
        metavar="SYSTEM",
        help=f"which run the workloads: {', '.join(SYSTEMS)} (default: all)",
    )
    add("--scale", type=float, default=1, metavar="X", help="multiplies the rows")
    add("--runs", type=int, default=3, metavar="N", help="of each command (default 3)")
    add(
        "--slow-runs",
        type=int,
        default=1,
        metavar="N",
        help="of GNU sort, Hadoop and Spark (default 1)",
    )
    add("--cores", type=int, default=2, metavar="N", help="to run on (default 2)")
    add("--faro", type=Path, metavar="PATH", help="use this program; do not build one")
    add(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "faro-bench"),
        metavar="DIR",
        help="for inputs and results; needs 20 GB (default %(default)s)",
    )
    add(
        "--report",
        type=Path,
        metavar="FILE",
        help="measure nothing, and make the tables and chart of this results file",
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in [*NAMES, *TABLE_JOBS]:
            parser.error(f"{name!r} is not one of: {', '.join(NAMES)}")
    for name in ("scale", "runs", "slow_runs", "cores"):
        if not 0 < getattr(options, name) < math.inf:
            parser.error(f"--{name.replace('_', '-')} must be a number above 0")
    if options.cores > (available := len(os.sched_getaffinity(0))):
        parser.error(f"--cores can be at most {available} here")
    if options.faro and not (
        options.faro.is_file() and os.access(options.faro, os.X_OK)
    ):
        parser.error(f"--faro: {options.faro} is not a program")
    return options


def processor() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else os.uname().machine


def measure(options: argparse.Namespace) -> Path:
    """Returns the results file."""
    build("bench_tools", *([] if options.faro else ["faro"]))
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    folder: Path = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    faro = (options.faro or ROOT / "build/faro").resolve()

    file = folder / f"results-scale-{options.scale:g}-cores-{options.cores}.json"
    fresh = Results(processor(), options.cores, options.scale)
    results = Results.load(file) if file.exists() else fresh
    results.save(file)
    print(f"Saving to {file}", file=sys.stderr)

    shop = Workshop(folder, faro, options.cores)
    runner = Runner(shop, results, file, options.runs, options.slow_runs)
    studies = Studies(runner, options.scale)
    for name in options.names or [name for name in NAMES if name != "hosts"]:
        if name in TABLE_JOBS:
            studies.table_job(name, options.systems)
        elif name in WORKLOADS:
            studies.workload(name, options.systems)
        else:
            FURTHER_STUDIES[name](studies)
    return file


def report(file: Path) -> None:
    results = Results.load(file)
    markdown = tables.markdown(results)
    print(markdown, end="")
    for suffix, content in ((".md", markdown), (".svg", chart.svg(results))):
        if content:
            file.with_suffix(suffix).write_text(content)
            print(f"Wrote {file.with_suffix(suffix)}", file=sys.stderr)


def main() -> None:
    options = parse_arguments()
    try:
        report(options.report or measure(options))
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. To see the results so far, pass their file to --report.")


if __name__ == "__main__":
    main()
