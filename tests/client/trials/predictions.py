#!/usr/bin/env python3
"""Prints what `faro simulate` predicts beside real runs: predictions.py FARO GENERATOR

It judges nothing, since times depend on what else the machine is doing.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROUNDS = 3
LARGEST = 40

# For each kind of input: what the generator calls it, the lines of its sample, and a filter.
INPUTS = {
    "weather": ("weather", 1_200_000, "cat"),
    "skewed": ("weather", 1_200_000, "sed '0~2s/^[0-9]*/2000/'"),
    "pairs": ("pairs", 400_000, "cat"),
    "words": ("words", 100_000, "cat"),
    "tera": ("tera", 160_000, "cat"),
}
JOBS = {
    "`max-temp`": ("weather", "run max-temp --input {} --output out"),
    "`max-temp`, with half in one year": (
        "skewed",
        "run max-temp --input {} --output out",
    ),
    "`wordcount`": ("words", "run wordcount --input {} --output out"),
    "`sort`": ("tera", "run sort --input {} --output out"),
    "Streaming `cat` and `uniq`": (
        "pairs",
        "streaming -input {} -output out -mapper cat -reducer uniq -numReduceTasks 2",
    ),
    "`group --agg sum`": (
        "pairs",
        "group {} --no-header --by 1 --agg sum:2 --output out",
    ),
    "`group --sort`": ("pairs", "group {} --no-header --by 1 --sort 2 --output out"),
}
TWO = "--workers 2"
# A job, how many times its sample, its cluster, and its faults.
CASES = [
    *((job, times, TWO, "") for job in JOBS for times in (10, LARGEST)),
    ("`max-temp`", 10, "--workers 1", ""),
    ("`group --sort`", 10, "--workers 1", ""),
    ("`max-temp`", LARGEST, f"{TWO} --memory 16M", ""),
    ("`sort`", LARGEST, f"{TWO} --memory 16M", ""),
    ("`max-temp`", LARGEST, TWO, "--fault slow-worker=5@map:0"),
    ("`max-temp`", LARGEST, TWO, "--fault kill-worker@after-map:5"),
    ("Streaming `cat` and `uniq`", 10, TWO, "--fault kill-worker@reduce:1"),
]


def faro(line):
    words = [FARO, *shlex.split(line), "--json", "--quiet"]
    return json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL))


def input_of(kind, times):
    """Each is the start of the larger ones."""
    source, lines, change = INPUTS[kind]
    path = Path(f"{kind}-{times}.txt")
    if not path.exists():
        script = (
            f"{shlex.quote(GENERATOR)} {source} {lines * times} | {change} > {path}"
        )
        subprocess.run(script, shell=True, check=True)
        os.sync()
    return path


def profile_of(job, cluster):
    kind, line = JOBS[job]
    path = Path(f"{list(JOBS).index(job)}{cluster.replace(' ', '')}.json")
    if not path.exists():
        line = line.format(input_of(kind, 1))
        if line.startswith("run "):
            line = "simulate " + line.removeprefix("run ").removesuffix("--output out")
        else:
            line += " --simulate"
        faro(f"{line} {cluster} --save-profile {path}")
    return path


def compare(job, times, cluster, faults):
    """Returns the errors in time and in bytes shuffled."""
    kind, line = JOBS[job]
    large, profile = input_of(kind, times), profile_of(job, cluster)
    size = large.stat().st_size
    predicted = faro(
        f"simulate --profile {profile} --scale-to {size} {cluster} {faults}"
    )
    runs = []
    for _ in range(ROUNDS):
        runs.append(faro(f"{line.format(large)} {cluster} {faults} --no-sync"))
        subprocess.run(["rm", "-r", "out"], check=True)
    seconds = median(run["seconds"] for run in runs)
    shuffled = [
        each["counters"]["Reduce shuffle bytes"] for each in (predicted, runs[0])
    ]
    errors = predicted["seconds"] / seconds - 1, shuffled[0] / shuffled[1] - 1
    flags = f"{cluster.removeprefix(TWO)} {faults.removeprefix('--fault')}".strip()
    print(
        f"| {job} | {flags and f'`{flags}`'} | {times}x, {size / 1e6:.0f} MB"
        f" | {predicted['seconds']:.2f} s | {seconds:.2f} s | {errors[0]:+.0%} | {errors[1]:+.1%} |",
        flush=True,
    )
    return errors


def main():
    print("| Job | With | Input | Predicted | Real | Error | In bytes shuffled |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="faro-soak-") as folder:
        os.chdir(folder)
        errors = [compare(*case) for case in CASES]
    for name, own in zip(["time", "bytes"], zip(*errors, strict=True), strict=True):
        sizes = [abs(error) for error in own]
        print(
            f"In {name}: the median error is {median(sizes):.1%}, and the worst {max(sizes):.1%}"
        )


if __name__ == "__main__":
    FARO, GENERATOR = map(os.path.abspath, sys.argv[1:])
    main()
