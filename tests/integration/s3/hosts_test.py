"""Spark on hosts that have only S3 in common. It runs under scripts/with-hosts."""

import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from object_store import ObjectStoreTest, rerun_under
from workbench import ROOT, SKIPPED, view_in

# The executors do not have it at this path.
PYTHON = ROOT / "build/spark/bin/python"
ALL_THREE = "spark.scheduler.minRegisteredResourcesRatio=1"

JOB = """
import json, sys, faro
from funnels import longest_run

def summary(user, rows):
    rows = list(rows)
    yield {"user": user, "run": longest_run(rows), "country": rows[0].country}

source, target, options = *sys.argv[1:], json.load(open("options.json"))
events = faro.read(source, split_size="400K", **options)
latest = events.group_by(["user", "page"], sort="at:desc").top(3)
latest.group_by("user", sort="at").apply(summary).write(target, partition_by="country", output_format="parquet")
"""
FUNNELS = """
import itertools
def longest_run(rows):
    return max(len([*same]) for _, same in itertools.groupby(row.page for row in rows))
"""
READER = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").getOrCreate()
for folder in sys.argv[1:]:
    print(*spark.read.parquet(folder).orderBy("user").collect())
"""


def processes_with(*words):
    """Their IDs. Only those of scripts/with-hosts can be seen from here."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if set(words) <= set(path.read_text().split("\0")):
                yield int(path.parent.name)


def runs_as(pid):
    with contextlib.suppress(OSError):
        return Path("/proc", str(pid)).stat().st_uid


class HostsTest(ObjectStoreTest):
    leaves_nothing = False  # Spark's files are not Faro's.

    def setUp(self):
        super().setUp()
        pick = random.Random(1).randrange
        users = (pick(3000) for _ in range(300_000))
        rows = (f"u{n},{pick(10**9)},/{pick(9)},c{n % 4}\n" for n in users)
        self.write("events.csv", "user,at,page,country\n" + "".join(rows))
        self.write_all(".", {"job.py": JOB, "funnels.py": FUNNELS})
        self.environment |= {
            "PYTHONPATH": str(ROOT / "python"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "FARO_PYTHON": str(PYTHON),
        }

    def take_s3_variables(self):
        """Returns them as Spark's properties."""
        names = {
            "access.key": "AWS_ACCESS_KEY_ID",
            "secret.key": "AWS_SECRET_ACCESS_KEY",
            "endpoint": "AWS_ENDPOINT_URL",
        }
        take = self.environment.pop
        return [
            f"spark.hadoop.fs.s3a.{key}={take(name)}" for key, name in names.items()
        ]

    def break_things(self, job):
        """Returns the users that tasks ran as, once it has killed an executor and S3."""
        users, has_struck = set(), False
        secret = os.environ["AWS_SECRET_ACCESS_KEY"]
        while not job.done():
            users.update(map(runs_as, processes_with("__spark_task")))
            if not has_struck and any(processes_with("__spark_task", "reduce")):
                self.assertNotIn(
                    secret, self.shell("cat /proc/*/cmdline || true").stdout
                )
                backend = "org.apache.spark.executor.CoarseGrainedExecutorBackend"
                os.kill(next(processes_with(backend, "worker-1")), signal.SIGKILL)
                os.kill(int(self.read(os.environ["S3_PID_FILE"])), signal.SIGKILL)
                has_struck = True
            time.sleep(0.01)
        job.result()
        self.assertTrue(has_struck)
        return users - {None}

    def test_parquet_goes_through_steps_and_python_though_an_executor_and_s3_die(self):
        self.faro(
            f"group events.csv --partition-by country --output-format parquet --output {self.url}/in"
        )
        self.write("options.json", "{}")
        self.command(PYTHON, "job.py", f"{self.url}/in", "local")
        conf = [*self.take_s3_variables(), "spark.cores.max=3", ALL_THREE]
        self.write("options.json", json.dumps({"engine": "spark", "spark_conf": conf}))
        with ThreadPoolExecutor() as pool:
            job = pool.submit(
                self.command, PYTHON, "job.py", f"{self.url}/in", f"{self.url}/out"
            )
            users = self.break_things(job)
        self.assertEqual(users, {0, 185})
        self.assert_no_stage()
        self.write_all("fetched", self.get_all("out"))
        printed = self.command(PYTHON, "-c", READER, "local", "fetched").stdout
        local, fetched = printed.splitlines()
        self.assertEqual(local.count("Row("), 3000)
        self.assertTrue(fetched == local)

    def test_a_result_for_stdout_a_joined_file_and_a_function_need_no_shared_disk(self):
        self.put_file("events.csv")
        self.write(
            "names.csv", "user,name\n" + "".join(f"u{n},n{n}\n" for n in range(3000))
        )
        self.write(
            "own/runs.py",
            "from steps import longest_run\ndef run(key, rows):\n    return key, longest_run(rows)\n",
        )
        self.write("own/steps.py", FUNNELS)
        job = (
            f"group {self.url}/events.csv --by user --sort at --join names.csv --split-size 2M"
            " --then --by name --apply own/runs.py:run"
        )
        done = self.faro(
            f"{job} --engine spark --spark-stage {self.url}/stage --report job.html"
        )
        self.assertTrue(done.stdout == self.faro(job).stdout)
        self.assertEqual(done.stdout.count("\n"), 3001)
        view = view_in(self.read("job.html"))
        self.assertEqual({each["step"] for each in view["attempts"]}, {1, 2, 3})
        self.assertIn(job, view["job"]["command"])
        function = view["timeline"]["plans"][1]["operators"][-1]
        self.assertEqual(
            (function["words"], function["rowsOut"]),
            ("--by name --apply own/runs.py:run", 3000),
        )
        self.assert_no_stage()

    def test_executors_with_no_zone_data_have_the_clients(self):
        self.write("times.csv", "at\n2024-03-01T23:30:00Z\n")
        self.put_file("times.csv")
        done = self.faro(
            f"group {self.url}/times.csv --time-zone Europe/Oslo --by at:day --agg count"
            f" --engine spark --spark-stage {self.url}/stage"
        )
        self.assertEqual(done.stdout, "at,count\n2024-03-02,1\n")


if __name__ == "__main__":
    may_isolate = subprocess.run(["unshare", "--net", "--mount", "true"], check=False)
    if may_isolate.returncode != 0 and "CI" not in os.environ:
        print(
            "skipped: Spark on several hosts needs root, and the right to make namespaces"
        )
        sys.exit(SKIPPED)
    rerun_under("with-hosts")
    unittest.main()
