"""Has Spark schedule a Faro job and carry its shuffle. `faro` submits this.

    driver.py PROGRAM ARROW_PROGRAM PYTHON_FOLDER JOB_FOLDER WORK_FOLDER ship|link

A line of WORK_FOLDER/orders is the number of reducers of a step to run, or "again" to
run the reduces of the last step once more.
Each Spark task runs PROGRAM once, and passes envelopes to it and from it. An envelope
is an address, a size and that many bytes; only the address is read here.

It runs on Python 3.8, as Spark 3.5 does.
"""

from __future__ import annotations

import contextlib
import os
import re
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import faro_bundle
import pyspark  # type: ignore[import]

HEADER = "<II"
TO_CLIENT_AS_FINAL_FAILURE = 0xFFFFFFFD
TO_CLIENT_AS_FAILURE = 0xFFFFFFFF
BUNDLE = "faro-bundle.tgz"
PROGRESS_SECONDS = 0.25

if TYPE_CHECKING:
    Addressed = tuple[int, bytes]


def envelopes(stream: IO[bytes]) -> Iterator[Addressed]:
    while header := stream.read(struct.calcsize(HEADER)):
        address, size = struct.unpack(HEADER, header)
        yield address, header + stream.read(size)


class FirstFailure(pyspark.AccumulatorParam):  # type: ignore[misc]
    def zero(self, _: bytes) -> bytes:
        return b""

    def addInPlace(self, first: bytes, later: bytes) -> bytes:
        return first or later


def run_task(
    kind: str, step: bytes, final_failure: Any, given: Iterable[Addressed]
) -> Iterator[Addressed]:
    """On an executor. Spark tries again whatever raises, so a final failure does not."""
    task = pyspark.TaskContext.get()
    assert task is not None
    bundle = Path(pyspark.SparkFiles.get(BUNDLE)).absolute()
    faro_bundle.fit_to_host(bundle, faro_bundle.glibc_version())
    numbers = (task.partitionId(), task.taskAttemptId(), task.attemptNumber() + 1)
    disks = os.environ["SPARK_LOCAL_DIRS"].split(",")
    disk = Path(disks[task.taskAttemptId() % len(disks)]).absolute()

    with tempfile.TemporaryDirectory(prefix="faro-", dir=disk) as scratch:
        command = [str(bundle / "faro"), "__spark_task", kind, *map(str, numbers)]
        command += [str(bundle / "job"), scratch]
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                **os.environ,
                **faro_bundle.variables_for(bundle),
                "FARO_SPARK_PYTHON": sys.executable,
            },
        )
        assert process.stdin and process.stdout
        try:
            # A task that fails early stops reading, and then says why.
            with contextlib.suppress(BrokenPipeError), process.stdin:
                process.stdin.write(step)
                process.stdin.writelines(envelope for _, envelope in given)
            for address, envelope in envelopes(process.stdout):
                if address == TO_CLIENT_AS_FAILURE:
                    raise RuntimeError(f"faro-failure:{envelope.hex()}")
                if address == TO_CLIENT_AS_FINAL_FAILURE:
                    final_failure.add(envelope)
                    return
                yield address, envelope
            if process.wait() != 0:
                raise RuntimeError(f"faro ended with status {process.returncode}")
        finally:
            process.kill()
            process.wait()


def watch(
    spark: pyspark.SparkContext, final_failure: Any, ended: threading.Event
) -> None:
    tracker = spark.statusTracker()
    while not ended.wait(PROGRESS_SECONDS):
        if final_failure.value:
            spark.cancelAllJobs()
        for job in map(tracker.getJobInfo, tracker.getActiveJobsIds()):
            stages = map(tracker.getStageInfo, sorted(job.stageIds if job else []))
            done = [stage.numCompletedTasks if stage else 0 for stage in stages]
            print("faro-progress", *(*done, 0, 0)[:2], flush=True)


def define_step(
    spark: pyspark.SparkContext, work_folder: Path, reducers: int
) -> tuple[Any, Any]:
    """Returns the RDD of the tasks' reports, and the accumulator of a final failure."""
    step = spark.broadcast((work_folder / "step").read_bytes())
    final_failure = spark.accumulator(b"", FirstFailure())
    with (work_folder / "maps").open("rb") as file:
        maps = list(envelopes(file))
    parcels = spark.parallelize(maps, len(maps)).mapPartitions(
        lambda own: run_task("map", step.value, final_failure, own)
    )
    if reducers != 0:
        shuffled = parcels.partitionBy(reducers, lambda address: address)
        parcels = shuffled.mapPartitions(
            lambda own: run_task("reduce", step.value, final_failure, own)
        )
    return parcels, final_failure


def run_step(
    spark: pyspark.SparkContext, parcels: Any, final_failure: Any
) -> list[bytes]:
    """Returns the report of every task, or of the one that failed."""
    ended = threading.Event()
    watcher = threading.Thread(target=watch, args=(spark, final_failure, ended))
    watcher.start()
    try:
        reports = [envelope for _, envelope in parcels.collect()]
    except Exception as error:
        failure = re.search(r"faro-failure:([0-9a-f]+)", str(error))
        if not failure and not final_failure.value:
            raise
        reports = [bytes.fromhex(failure[1])] if failure else []
    finally:
        ended.set()
        watcher.join()
    return [final_failure.value] if final_failure.value else reports


def main() -> None:
    program, arrow, python, job_folder, work_folder = map(Path, sys.argv[1:6])
    bundle = work_folder / BUNDLE
    faro_bundle.pack(bundle, program, arrow, python, job_folder, sys.argv[6] == "ship")
    with pyspark.SparkContext() as spark, (work_folder / "orders").open() as orders:
        spark.addArchive(bundle.as_uri())
        spark.addPyFile(faro_bundle.__file__)
        for order in orders:
            if order.strip() != "again":
                step = define_step(spark, work_folder, int(order))
            reports = run_step(spark, *step)
            (work_folder / "reports.new").write_bytes(b"".join(reports))
            (work_folder / "reports.new").rename(work_folder / "reports")
            print("the step has ended", flush=True)  # `faro` then looks for them.


if __name__ == "__main__":
    main()
