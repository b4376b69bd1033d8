"""How each system does each job: from file to file, with a thread or worker per core.

A command runs in an empty folder, keeps its scratch files there, and writes OUT.
"""

import os
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from .table_jobs import TABLE_JOBS, TABLES
from .workloads import Task
from .workshop import JOBS, ROOT, Workshop, sql_text

OUT = "out"
REPORT = "report.html"


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    # An untimed filter that gives the output the same punctuation as the others'.
    reformat: str | None = None
    # Whether the parts have to be in order as a whole, and not only each by itself.
    total_order: bool = False
    # What the system prints when it cannot do the job within a limit that it was set.
    gives_up_with: str | None = None


def shell(script: str) -> list[str]:
    return ["bash", "-o", "pipefail", "-c", script]


def defines(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-D", setting)]


def streaming_arguments(source: Path, reducers: int) -> list[str]:
    library = "org.apache.hadoop.mapred.lib"
    return [
        *defines(
            "stream.num.map.output.key.fields=2",
            "mapreduce.partition.keypartitioner.options=-k1,1",
            f"mapreduce.job.output.key.comparator.class={library}.KeyFieldBasedComparator",
            "mapreduce.partition.keycomparator.options=-k1,1 -k2,2nr",
        ),
        *("-input", str(source), "-output", OUT, "-mapper", "cat", "-reducer", "cat"),
        *("-partitioner", f"{library}.KeyFieldBasedPartitioner"),
        *("-numReduceTasks", str(reducers)),
    ]


def joined_file(shop: Workshop, job: str, source: Path) -> Path:
    """The job's second table, at the scale of its first; or with none, that first."""
    first, second = TABLE_JOBS[job].table, TABLE_JOBS[job].joined
    if not second:
        return source
    rows = TABLES[second].rows
    if TABLES[second].scales:
        rows = rows * Task.rows_in(source.name) // TABLES[first].rows
    return shop.input(Task(job, second, rows))


def faro(
    shop: Workshop, job: str, source: Path, *options: str, flush: bool = False
) -> Command:
    """No peer flushes its output to disk, so by default Faro does not either."""
    if job == "streaming":
        arguments = ["streaming", *streaming_arguments(source, shop.cores)]
    elif job in TABLE_JOBS:
        arguments = [
            "group",
            str(source),
            *(
                str(joined_file(shop, job, source)) if word == "JOINED" else word
                for word in shlex.split(TABLE_JOBS[job].flags)
            ),
            *("--output-format", TABLE_JOBS[job].output_format, "--output", OUT),
        ]
    elif job == "top3":
        query = "--delimiter tab --no-header --by 1 --sort 2:num:desc --top 3"
        arguments = ["group", str(source), *query.split(), "--output", OUT]
    else:
        program = str(JOBS / "by_key.cc") if job == "by-key" else job
        arguments = ["run", program, "--input", str(source), "--output", OUT]
        arguments += ["--reducers", str(shop.cores)]
    if not flush:
        arguments.append("--no-sync")
    return Command([str(shop.faro), *arguments, *options], total_order=job == "sort")


def duckdb(
    shop: Workshop, job: str, source: Path, memory_mib: int | None = None
) -> Command | None:
    def table(columns: str, delimiter: str = "\t") -> str:
        return (
            f"read_csv({sql_text(source)}, columns={{{columns}}}, delim='{delimiter}',"
            " header=false, quote='', escape='', auto_detect=false)"
        )

    if job in TABLE_JOBS:
        view = f"create view t as from {sql_text(source)}"
        if TABLE_JOBS[job].joined:
            view += (
                f"; create view u as from {sql_text(joined_file(shop, job, source))}"
            )
        select, form = TABLE_JOBS[job].sql, TABLE_JOBS[job].output_format
        return Command(shop.sql(f"{view}; copy ({select}) to '{OUT}' (format {form})"))
    texts, numbers = table("a: text, b: text"), table("a: text, b: bigint")
    words = f"(select unnest(string_split(line, ' ')) a from {table('line: text')})"
    query = {
        "max-temp": f"select * from {table('a: int, b: int', ' ')} order by a, b desc",
        "pair-group": "select a, array_to_string(list_sort(list(b)), '_')"
        f" from {texts} group by a order by a",
        "sort": f"select * from {texts} order by a",
        "wordcount": f"select a, count(*) from {words} group by a order by a",
        "top3": f"select a, unnest(max(b, 3)) b from {numbers}"
        " group by a order by a, b desc",
    }.get(job)
    if query is None:
        return None
    script = f"set threads={shop.cores}; "
    if memory_mib:
        script += f"set memory_limit='{memory_mib}MiB'; "
    script += f"copy ({query}) to '{OUT}'"
    script += " (format csv, delimiter '\t', header false, quote '')"
    return Command(
        [str(shop.peers / "bin/duckdb"), "-c", script],
        gives_up_with="Out of Memory" if memory_mib else None,
    )


def polars_scan(source: Path) -> str:
    if source.suffix == ".parquet":
        return f"pl.scan_parquet({str(source)!r})"
    if source.suffix == ".jsonl":
        times = "c('time').str.to_datetime('%Y-%m-%d %H:%M:%S%.f')"
        return f"pl.scan_ndjson({str(source)!r}).with_columns({times})"
    return f"pl.scan_csv({str(source)!r}, try_parse_dates=True)"


def polars(shop: Workshop, job: str, source: Path) -> Command | None:
    if job not in TABLE_JOBS:
        return None
    scan = polars_scan(source)
    if TABLE_JOBS[job].joined:
        scan += f"; u = {polars_scan(joined_file(shop, job, source))}"
    sink = f"sink_{TABLE_JOBS[job].output_format}('{OUT}')"
    script = (
        f"import polars as pl; c = pl.col; t = {scan}; {TABLE_JOBS[job].polars}.{sink}"
    )
    return Command([str(shop.python), "-c", script])


def python_loop(shop: Workshop, system: str, source: Path) -> Command:
    script = [str(shop.python), str(JOBS / "python_loops.py"), system, str(source), OUT]
    return Command(
        script, {"PYTHONPATH": str(ROOT / "python"), "FARO_PROGRAM": str(shop.faro)}
    )


def quoted_files(source: Path) -> str:
    return shlex.quote(str(source)) + ("/*" if source.is_dir() else "")


def gnu(shop: Workshop, job: str, source: Path) -> Command:
    files = quoted_files(source)
    sort = f"sort --parallel={shop.cores} --buffer-size=2G"
    by_number = f"{sort} -k1,1 -k2,2nr {files}"
    first_three = """awk '$1 != key { key = $1 ""; n = 0 } n++ < 3'"""
    pipeline = {
        "max-temp": by_number,
        "pair-group": f"{sort} {files} | datamash -g 1 collapse 2",
        "sort": f"{sort} {files}",
        "wordcount": f"tr ' ' '\\n' < {files} | {sort} | uniq -c",
        "top3": f"{by_number} | {first_three}",
        "streaming": by_number,
        "by-key": f"{sort} --stable -k1,1 {files}",
    }[job]
    reformat = {
        "max-temp": r"tr ' ' '\t'",
        "pair-group": "tr , _",
        "wordcount": r"""awk '{ print $2 "\t" $1 }'""",
    }.get(job)
    return Command(shell(f"{pipeline} > {OUT}"), {"LC_ALL": "C"}, reformat)


def hadoop(shop: Workshop, job: str, source: Path) -> Command | None:
    """In local mode. The jars that come with Spark do not include Hadoop Streaming."""
    if job not in ("max-temp", "pair-group", "sort", "wordcount"):
        return None
    java = ["java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", shop.hadoop_class_path]
    settings = defines(
        "hadoop.tmp.dir=${user.dir}/scratch",
        "mapreduce.jobtracker.staging.root.dir=${user.dir}/staging",
        f"mapreduce.local.map.tasks.maximum={shop.cores}",
        f"mapreduce.local.reduce.tasks.maximum={shop.cores}",
        "mapreduce.task.io.sort.mb=400",
        f"mapreduce.input.fileinputformat.split.minsize={64 << 20}",
        "mapreduce.client.progressmonitor.pollinterval=50",
        "mapreduce.client.completion.pollinterval=50",
    )
    arguments = [job, str(source), OUT, str(shop.cores)]
    return Command([*java, "HadoopJobs", *settings, *arguments])


def spark_environment(shop: Workshop) -> dict[str, str]:
    path = f"{shop.peers / 'bin'}:{os.environ['PATH']}"
    return {"PATH": path, "SPARK_LOCAL_IP": "127.0.0.1"}


def faro_on_spark(shop: Workshop, job: str, source: Path) -> Command:
    options = ["--engine", "spark", "--spark-master", f"local[{shop.cores}]"]
    options += ["--spark-conf", "spark.ui.enabled=false"]
    return replace(
        faro(shop, job, source, *options), environment=spark_environment(shop)
    )


def spark(shop: Workshop, job: str, source: Path) -> Command | None:
    if job == "streaming":
        return None
    return Command(
        [
            str(shop.peers / "bin/spark-submit"),
            *("--master", f"local[{shop.cores}]", "--driver-memory", "4g"),
            *("--conf", "spark.ui.enabled=false", "--conf", "spark.local.dir=scratch"),
            *(str(JOBS / "spark_jobs.py"), job, str(source), OUT, str(shop.cores)),
        ],
        spark_environment(shop),
    )


def copy(shop: Workshop, job: str, source: Path) -> Command:
    """The floor: the bytes are read and written twice, as a spill and as output.

    The pipes keep the file system from sharing blocks instead of copying them.
    """
    spill = f"cat {quoted_files(source)} | cat > spill"
    return Command(shell(f"{spill} && cat spill | cat > {OUT}"))


COMMANDS: dict[str, Callable[[Workshop, str, Path], Command | None]] = {
    "faro": faro,
    "duckdb": duckdb,
    "polars": polars,
    "gnu": gnu,
    "hadoop": hadoop,
    "spark": spark,
    "copy": copy,
}


def version(shop: Workshop, system: str) -> str:
    if system in ("duckdb", "polars", "pandas"):
        script = f"import {system}; print({system}.__version__)"
        return subprocess.check_output([shop.python, "-c", script], text=True).strip()
    if system in ("hadoop", "spark"):
        jar = shop.jars("hadoop-client-api*" if system == "hadoop" else "spark-core*")
        return jar[0].stem.rpartition("-")[2]
    program = shop.faro if system == "faro" else "sort"
    words = subprocess.check_output([str(program), "--version"], text=True).split()
    return next(word.lstrip("v") for word in words if "." in word)
