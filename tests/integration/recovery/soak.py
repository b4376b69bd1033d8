#!/usr/bin/env python3
"""The parts of scripts/soak that run real clusters: soak.py FARO chaos|endurance|races|costs"""

import ctypes
import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

CHAOS_RUNS = 1000
CHAOS_RUNS_AT_ONCE = 12  # Most of a run's time goes on waiting for a frozen worker.
ENDURANCE_JOBS = 500
HISTORY_IS_FULL = 250  # The master remembers 200 jobs, so until then it should grow.
MOST_GROWTH_KIB = 256
COST_INPUT_BYTES = 512 << 20
COST_ROUNDS = 5
PR_SET_CHILD_SUBREAPER = 36

JOBS = [
    ["max-temp"],
    ["max-temp", "-D", "order=comparators"],
    ["pair-group", "--reducers", "2"],
    ["wordcount", "--reducers", "4"],
    ["sort", "--reducers", "3"],
    ["sort", "--reducers", "0"],
]
TABLE_JOBS = [
    "--by year --sort t --top 3 --then --by t --agg count",
    "--by year --sort t --join names.csv",
    "--by year --sort t --apply rises.py:rises",
]
RISES = "def rises(year, rows):\n    yield {'year': year, 'ts': ' '.join(str(row.t) for row in rows)}\n"
# No two runs of this mapper give the same, but each line has to come out once.
SALT = "import random, sys\nfor line in sys.stdin: print(random.randrange(99), line, sep='\\t', end='')\n"
SALTED_JOB = [
    "streaming",
    "-input",
    "input.txt",
    "-mapper",
    f"{sys.executable} salt.py",
]
SALTED_JOB += ["-reducer", "cut -f 2", "-numReduceTasks", "6"]
SMALL_SPLITS = ["--split-size", "16K", "--no-sync", "--json"]
CLUSTER = ["--cluster", "cluster"]


def require(condition, complaint):
    if not condition:
        sys.exit(f"error: {complaint}")


def faro(*words, status=0):
    """Runs the command, and returns the object that it printed, if it was asked for one."""
    done = subprocess.run(
        [FARO, *words], capture_output=True, text=True, timeout=300, check=False
    )
    require(done.returncode == status, f"faro {' '.join(words)}\n{done.stderr}")
    return json.loads(done.stdout) if "--json" in words and status == 0 else None


def parts(result):
    if Path(result["output"]).is_file():
        return [Path(result["output"]).read_bytes()]
    return [part.read_bytes() for part in sorted(Path(result["output"]).glob("part-*"))]


def submit(job, *flags, output="out", status=0):
    words = [
        *job,
        "--input",
        "input.txt",
        *SMALL_SPLITS,
        *CLUSTER,
        "--output",
        output,
        "--overwrite",
        *flags,
    ]
    return faro("submit", *words, status=status)


def start_cluster():
    options = ["--workers", "3", "--scratch", "scratch", "--owner", str(os.getpid())]
    faro("cluster", "start", *CLUSTER, *options)


@contextmanager
def standing_cluster():
    start_cluster()
    try:
        yield
    finally:
        faro("cluster", "stop", *CLUSTER)


def orphans():
    """The processes that have outlived their parents, which makes them ours."""
    lists = Path("/proc/self/task").glob("*/children")
    return [pid for children in lists for pid in children.read_text().split()]


def is_alive(pid):
    return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()


def chaos():
    jobs = [["run", *job, "--input", "input.txt"] for job in JOBS]
    jobs += [["group", "table.csv", *flags.split()] for flags in TABLE_JOBS]
    Path("table.csv").write_text(
        "year,t\n" + Path("input.txt").read_text().replace(" ", ",")
    )
    Path("names.csv").write_text(
        "year,name\n" + "".join(f"{n},y{n}\n" for n in range(1900, 1990))
    )
    Path("rises.py").write_text(RISES)
    Path("salt.py").write_text(SALT)
    jobs.append(SALTED_JOB)

    def run(name, job, *flags):
        if job is SALTED_JOB:
            flags = ["-output", *flags[1:]]
        return faro(*job, *SMALL_SPLITS, "--scratch", f"scratch/{name}", *flags)

    def content(job, result):
        found = parts(result)
        return sorted(b"".join(found).splitlines()) if job is SALTED_JOB else found

    clean = [
        content(job, run("clean", job, "--output", f"clean-{i}"))
        for i, job in enumerate(jobs)
    ]

    def survive(seed):
        job = jobs[seed % len(jobs)]
        flags = ["--chaos", str(seed), "--workers", str(1 + seed // len(jobs) % 5)]
        result = run(seed, job, "--output", f"out-{seed}", *flags)
        name = " ".join(job + flags)
        require(
            content(job, result) == clean[seed % len(jobs)], f"{name} gave other bytes"
        )
        injected = result["counters"].get("Faults injected")
        require(
            injected == result["chaos"].count("--fault"),
            f"{name} injected {injected} faults",
        )
        require(not os.listdir(f"scratch/{seed}"), f"{name} left scratch files")
        changes = sum("gave other output" in each for each in result["incidents"])
        return Counter(result["counters"], changes=changes)

    with ThreadPoolExecutor(CHAOS_RUNS_AT_ONCE) as pool:
        totals = sum(pool.map(survive, range(CHAOS_RUNS)), Counter())
    require(not orphans(), f"processes outlived their runs: {orphans()}")
    require(totals["changes"], "no map gave other output to reducers that had begun")
    print(f"{CHAOS_RUNS} runs gave the fault-free result")
    print(f"  Maps whose new output restarted reducers={totals['changes']}")
    for name in ["Faults injected", "Lost workers", "Failed Shuffles", "Retried tasks"]:
        print(f"  {name}={totals[name]}")


def footprints():
    """Each process's anonymous memory in KiB, and its open descriptors."""
    status = faro("cluster", "status", *CLUSTER, "--json")
    pids = {"master": status["master"]["pid"]}
    pids |= {f"worker {worker['id']}": worker["pid"] for worker in status["workers"]}
    return {
        name: (
            int(
                Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0]
            ),
            len(os.listdir(f"/proc/{pid}/fd")),
        )
        for name, pid in pids.items()
    }


def endurance():
    samples = {}
    with standing_cluster():
        for number in range(1, ENDURANCE_JOBS + 1):
            job = JOBS[number % len(JOBS)]
            if number % 10 == 3:
                submit(job, "--fault", "fill-disk@map:1", status=1)
            else:
                submit(
                    job, *(["--fault", "crash-task@map:2"] if number % 10 == 7 else [])
                )
            if number % 50 == 0:
                samples[number] = footprints()
                cells = [
                    f"{n} {kib} KiB {fds} fds"
                    for n, (kib, fds) in samples[number].items()
                ]
                print(f"after {number:3}: {', '.join(cells)}", flush=True)
    before, after = samples[HISTORY_IS_FULL], samples[ENDURANCE_JOBS]
    require(before.keys() == after.keys(), "a worker was replaced")
    for name, (kib, fds) in after.items():
        require(kib <= before[name][0] + MOST_GROWTH_KIB, f"the memory of {name} grew")
        # A client's socket, or a task process's socket and pipe, may be closing as we count.
        require(fds <= before[name][1] + 3, f"{name} leaked descriptors")


def races():
    os.environ["TSAN_OPTIONS"] = f"log_path={Path.cwd()}/race handle_segv=0"
    try:
        with standing_cluster(), ThreadPoolExecutor(3) as pool:
            clean = [parts(submit(job)) for job in JOBS]

            def survive(seed):
                job = seed % len(JOBS)
                result = submit(JOBS[job], "--chaos", str(seed), output=f"out-{seed}")
                require(parts(result) == clean[job], f"--chaos {seed} gave other bytes")

            runs = pool.map(survive, range(12))
            for size in "4232":
                faro("cluster", "resize", size, *CLUSTER)
                faro("job", "list", *CLUSTER)
            list(runs)
            submit(JOBS[0], "--fault", "fill-disk@reduce:0", status=1)
            held = submit(
                JOBS[0], "--fault", "hang-task@map:0", "--no-backup-tasks", "--detach"
            )
            faro("job", "kill", str(held["id"]), *CLUSTER)
            for point in ["after-map:2", "before-commit"]:
                submit(JOBS[0], "--fault", f"kill-master@{point}", status=1)
                start_cluster()
                resumed = faro("job", "wait", *CLUSTER, "--json")
                require(parts(resumed) == clean[0], "a resumed job gave other bytes")
    finally:
        reports = "".join(report.read_text() for report in Path().glob("race.*"))
        require(not reports, f"ThreadSanitizer reports:\n{reports}")
    print("ThreadSanitizer reported nothing")


def costs():
    """Prints times and judges none, since they depend on what else the machine is doing."""
    draw = random.Random(2).randrange
    block = "".join(f"{draw(1000, 3000)} {draw(-999, 999)}\n" for _ in range(1_000_000))
    with open("large.txt", "w") as file:
        file.writelines([block] * (COST_INPUT_BYTES // len(block)))
    job = "max-temp --input large.txt --output out --workers 8 --split-size 16M --reducers 8"
    job += " --scratch scratch --overwrite --no-sync --json"
    cases = {
        "clean": "",
        "2 of 8 killed": "--fault kill-worker@after-map:12 --fault kill-worker@after-map:20",
        "1 slowed tenfold": "--fault slow-worker=10@map:0",
        "the same, no backups": "--fault slow-worker=10@map:0 --no-backup-tasks",
    }
    times = {name: [] for name in cases}
    digests = set()
    for _ in range(COST_ROUNDS):
        for name, flags in cases.items():
            start = time.monotonic()
            result = faro("run", *job.split(), *flags.split())
            times[name].append(time.monotonic() - start)
            injected = result["counters"].get("Faults injected", 0)
            require(
                injected == flags.count("--fault"),
                f"{name}: injected {injected} faults",
            )
            digests.add(tuple(hashlib.sha1(part).digest() for part in parts(result)))
            require(len(digests) == 1, f"{name}: gave other bytes")
    print(
        f"faro run {job}\non {len(os.sched_getaffinity(0))} cores, the median of {COST_ROUNDS}:"
    )
    for name, runs in times.items():
        ratio = median(runs) / median(times["clean"])
        spread = f"{min(runs):.2f} to {max(runs):.2f}"
        print(f"  {name:22}{median(runs):6.2f} s  {ratio:5.2f}x  ({spread})")


def main(part):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory(prefix="faro-soak-") as folder:
        os.chdir(folder)
        draw = random.Random(1).randrange
        lines = (f"{draw(1900, 2000)} {draw(-50, 50)}\n" for _ in range(16_000))
        Path("input.txt").write_text("".join(lines))
        part()
        left = [*Path("scratch").rglob("faro-scratch-*"), *Path().glob(".*.faro-stage")]
        left += filter(is_alive, orphans())
        require(not left, f"left behind: {left}")
    print("no process or scratch file was left")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in [chaos, endurance, races, costs]}
    require(len(sys.argv) == 3 and sys.argv[2] in PARTS, __doc__)
    FARO = os.path.abspath(sys.argv[1])
    main(PARTS[sys.argv[2]])
