"""Times two jobs on the cluster of scripts/with-hosts, by Faro and by Spark, from Parquet to Parquet.

Usage: on_hosts.py INPUT, which prints the seconds as JSON; or on_hosts.py JOB SYSTEM, for one run.

Faro reads and writes S3. PySpark comes with no S3 connector, so it has a shared folder.
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
import time
from typing import Any

from python_loops import COLUMNS, peak_debt, peak_of

SHARED, STORE = "/mnt/shared", "s3://faro"


def by_faro(job: str) -> None:
    if job == "sessions":
        query = "--by visitor --sort time --session 30m --select visitor,page,cents"
        output = f"--output {STORE}/{job}/ --output-format parquet --engine spark"
        os.execvp("faro", f"faro group {STORE}/in.parquet {query} {output}".split())
    events = importlib.import_module("faro").read(
        f"{STORE}/in.parquet", COLUMNS, engine="spark"
    )
    peaks = events.group_by("visitor", sort="time").apply(peak_debt)
    peaks.write(f"{STORE}/{job}/", output_format="parquet")


def by_spark(job: str) -> None:
    sql: Any = importlib.import_module("pyspark.sql")
    f: Any = importlib.import_module("pyspark.sql.functions")
    builder = sql.SparkSession.builder.config("spark.sql.shuffle.partitions", 6)
    spark = builder.config(
        "spark.hadoop.fs.permissions.umask-mode", "000"
    ).getOrCreate()
    spark.sparkContext.addPyFile(f"{os.path.dirname(__file__)}/python_loops.py")
    events = spark.read.parquet(f"{SHARED}/in.parquet")
    if job == "sessions":
        window = sql.Window.partitionBy("visitor").orderBy("time")
        gap = f.col("time") - f.lag("time").over(window)
        is_new = f.coalesce(gap > f.expr("interval 30 minutes"), f.lit(True)).cast(
            "int"
        )
        so_far = window.rowsBetween(sql.Window.unboundedPreceding, 0)
        rows = events.select("visitor", "page", "cents", f.sum(is_new).over(so_far))
    else:

        def peak(key: Any, rows: Any) -> Any:
            found = peak_of(rows.sort_values("time").cents)
            return type(rows)({"visitor": [key[0]], "peak": [found]})

        groups = events.select(*COLUMNS).groupBy("visitor")
        rows = groups.applyInPandas(peak, "visitor string, peak long")
    rows.toDF(*(f"c{n}" for n in range(len(rows.columns)))).write.parquet(
        f"{SHARED}/{job}"
    )


def sorted_rows(place: str) -> Any:
    table = importlib.import_module("pyarrow.parquet").read_table(place)
    table = table.rename_columns([f"c{n}" for n in range(table.num_columns)])
    return table.sort_by([(name, "ascending") for name in table.column_names]).columns


def compare(source: str) -> None:
    os.environ["AWS_DEFAULT_REGION"] = "us-east-1"
    os.chmod(SHARED, 0o777)
    shutil.copy(source, f"{SHARED}/in.parquet")
    importlib.import_module("pyarrow.fs").copy_files(source, f"{STORE}/in.parquet")
    seconds: dict[str, dict[str, float]] = {"sessions": {}, "python": {}}
    for job, times in seconds.items():
        for system in ("faro", "spark"):
            began = time.monotonic()
            subprocess.run(
                [sys.executable, __file__, job, system], stdout=sys.stderr, check=True
            )
            times[system] = time.monotonic() - began
            print(f"hosts / {job} / {system}: {times[system]:.1f} s", file=sys.stderr)
        if sorted_rows(f"{STORE}/{job}") != sorted_rows(f"{SHARED}/{job}"):
            sys.exit(f"Faro and Spark disagree on {job}")
    print(json.dumps(seconds))


if __name__ == "__main__":
    if len(sys.argv) == 2:
        compare(sys.argv[1])
    else:
        {"faro": by_faro, "spark": by_spark}[sys.argv[2]](sys.argv[1])
