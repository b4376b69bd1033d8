"""Jobs that must give the same bytes and counts on Faro's own cluster and on Spark."""

import json
import random
import sys

from workbench import ROOT, SKIPPED, WorkbenchTest, built_job

SPARK_PROGRAMS = ROOT / "build/spark/bin"  # From scripts/test --all.
COUNTERS = [
    "Map input records",
    "Map output records",
    "Reduce input groups",
    "Reduce output records",
]
LIBRARY = "org.apache.hadoop.mapred.lib"
SECONDARY_SORT = f"""streaming -D stream.num.map.output.key.fields=2
    -D mapreduce.partition.keypartitioner.options=-k1,1
    -D mapreduce.job.output.key.comparator.class={LIBRARY}.KeyFieldBasedComparator
    -D 'mapreduce.partition.keycomparator.options=-k1,1 -k2,2nr'
    -partitioner {LIBRARY}.KeyFieldBasedPartitioner -numReduceTasks 3 -input rows.tsv"""

# Each lacks only the name of its output.
JOBS = {
    "max-temp": "run max-temp --input readings.txt --output",
    "comparators": "run max-temp -D order=comparators --input readings.txt --output",
    "pair-group": "run pair-group --input rows.tsv --reducers 2 --output",
    "wordcount": "run wordcount --input rows.tsv --reducers 2 --output",
    "sort": "run sort --input rows.tsv --reducers 3 --output",
    "streaming": f"{SECONDARY_SORT} -file tag.sh -mapper ./tag.sh -reducer cat -output",
    "group": "group rows.tsv --no-header --by 1 --sort 2:num:desc --top 9 --output",
    "group-steps": "group rows.tsv --no-header --by 1 --sort 2 --top 2 --exec cat --then --by 1 --agg median:2"
    " --then --by 1 --join rows.tsv --having 2!= --output",
    "python": "group events.csv --by visitor --sort time --apply journeys.py:journey --output",
    "steps": f"run {built_job('daily_visits')} --input events.csv --compress gzip --output",
    "repeat": f"run {built_job('k_means')} -D rounds=2 --input readings.txt --output",
}
SEVERAL_SPILLS = "--split-size 4M --memory 16M"


def skip_without_spark():
    if not (SPARK_PROGRAMS / "spark-submit").exists():
        print("skipped: Spark is not installed; scripts/test --all installs it")
        sys.exit(SKIPPED)


class BothEnginesTest(WorkbenchTest):
    has_samples = True
    leaves_nothing = False  # Spark's files and processes are not Faro's. See leftovers.
    master = "local[2,2]"  # Two threads, and two tries for each task.

    def setUp(self):
        super().setUp()
        pick = random.Random(1).randrange
        readings = (f"{1900 + pick(120)} {pick(-500, 500)}\n" for _ in range(900_000))
        self.write("readings.txt", "".join(readings))
        # The last column shows the order of ties.
        rows = (f"k{pick(900)}\t{pick(20)}\trow {n} é\n" for n in range(500_000))
        self.write("rows.tsv", "".join(rows))
        events = (
            f'"v, {pick(500)}",2024-03-{1 + pick(9):02} {pick(24):02}:{pick(60):02},"/{n}\n"\n'
            for n in range(200_000)
        )
        self.write("events.csv", "visitor,time,page\n" + "".join(events))
        self.write(
            "joining.py",
            "def joined(rows):\n    return '>'.join(row.page for row in rows)\n",
        )
        self.write(
            "journeys.py",
            "from joining import joined\ndef journey(key, rows):\n    return key, joined(rows)\n",
        )
        self.write_script("tag.sh", "exec sed 's/$/ seen/'")
        self.environment.pop("SPARK_HOME", None)
        self.environment["PATH"] = f"{SPARK_PROGRAMS}:{self.environment['PATH']}"
        self.environment["SPARK_LOCAL_IP"] = "127.0.0.1"

    def write_script(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)

    def spark_options(self):
        master = f"--engine spark --spark-master {self.master}"
        return f"{master} --spark-conf spark.ui.enabled=false"

    def on_spark(self, job, output):
        return self.faro_json(f"{job} {output} {SEVERAL_SPILLS} {self.spark_options()}")

    def content_of(self, output):
        path = self.folder / output
        return self.read_all(output) if path.is_dir() else self.read(output)

    def assert_as_local(self, job, output, result):
        """`result` is what --json said of a run of the job that wrote `output`."""
        local = self.faro_json(f"{job} {output}-local")
        self.assertGreater(local["counters"]["Map input records"], 0)
        self.assertTrue(self.content_of(output) == self.content_of(f"{output}-local"))
        for name in COUNTERS:
            counts = (result["counters"].get(name), local["counters"].get(name))
            self.assertEqual(*counts, f"{name} in {json.dumps(result)}")

    def leftovers(self):
        """Stages and scratch folders."""
        return [*self.folder.glob("*faro-*"), *self.scratch.glob("*faro-*")]
