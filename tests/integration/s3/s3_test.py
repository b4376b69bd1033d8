"""Input and output on S3, on Faro's own cluster."""

import collections
import contextlib
import json
import os
import random
import re
import shlex
import signal
import socket
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from object_store import BUCKET, ObjectStoreTest, rerun_under
from relay import CUT, relay
from workbench import FARO, ROOT, built_job, view_in

OLD = {"part-r-00000": "old\n", "part-r-00007": "old\n", "_SUCCESS": ""}
SESSIONS = "--by user --sort at --session 2h --then --by day,user --agg n=count"


def completes(method, path):
    return method == "POST" and "uploadId=" in path and "/out/" in path


class S3Test(ObjectStoreTest):
    has_samples = True

    def setUp(self):
        super().setUp()
        self.put_file("numbers.txt")
        self.sort = f"run sort --input {self.url}/numbers.txt --output {self.url}/out --reducers 3"

    def write_events(self, rows=30_000):
        pick = random.Random(1).randrange
        days = (f"2024-03-0{1 + pick(3)}" for _ in range(rows))
        lines = (
            f'u{pick(50)},{day} {pick(24):02}:00,{day},"a\n{n}"\n'
            for n, day in enumerate(days)
        )
        self.write("events.csv", "user,at,day,note\n" + "".join(lines))
        self.put_file("events.csv")

    def sorted_locally(self):
        self.faro(
            "run sort --input numbers.txt --output local --reducers 3 --overwrite"
        )
        return self.read_all("local")

    def put_old_output(self):
        for name, content in OLD.items():
            self.put(f"out/{name}", content)

    def relay(self, decide):
        endpoint = self.enterContext(relay(os.environ["AWS_ENDPOINT_URL"], decide))
        self.environment["AWS_ENDPOINT_URL"] = endpoint

    def start_held_at(self, is_held, line):
        """Returns the job once a request of it is held, and what lets that go as refused."""
        reached, freed = threading.Event(), threading.Event()

        def decide(*request):
            if not freed.is_set() and is_held(*request):
                reached.set()
                freed.wait()
                return 503
            return None

        self.relay(decide)
        self.addCleanup(freed.set)
        job = self.start(FARO, *shlex.split(line), "--quiet")
        self.assertTrue(reached.wait(60))
        return job, freed.set

    def kill_everything(self, job):
        for number in [signal.SIGSTOP, signal.SIGKILL]:
            for pid in self.processes():
                with contextlib.suppress(ProcessLookupError):  # It has just ended.
                    os.kill(pid, number)
        job.wait()
        # Until a dead master has been reaped, it is waited for as a live one is.
        lock = self.get(".out.faro-stage/lock").splitlines()
        deadline = time.monotonic() + 5
        while Path("/proc", lock[2]).exists() and time.monotonic() < deadline:
            time.sleep(0.02)


class Jobs(S3Test):
    def test_every_command_gives_the_bytes_that_it_gives_on_a_disk(self):
        self.write_events()
        self.write(
            "visits.csv",
            self.read("events.csv").replace("user,at,day", "visitor,time,page"),
        )
        self.put_file("visits.csv")
        self.write("count.py", "def count(key, rows):\n    return key, len([*rows])\n")
        for number, job in enumerate(
            [
                "run sort --input @numbers.txt --reducers 3",
                "run sort --input @numbers.txt --one-file --compress gzip",
                f"run {built_job('daily_visits')} --input @visits.csv",
                "streaming -input @numbers.txt -mapper 'grep -v 0$' -reducer uniq -numReduceTasks 2",
                "streaming -input @numbers.txt -mapper true -reducer NONE",
                f"group @events.csv {SESSIONS}",
                f"group @events.csv {SESSIONS} --partition-by day --output-format parquet",
                "group @events.csv --by user --sort at --output-format parquet",
                "group @events.csv --by user --apply count.py:count",
                "group @events.csv --by user,at,note --join @events.csv",
            ]
        ):
            with self.subTest(job):
                job += (
                    " --split-size 200K "
                    + ("-" if "streaming" in job else "--")
                    + "output"
                )
                self.faro(job.replace("@", ""), str(number))
                url = self.url.replace("s3", "s3a", number % 2)
                self.faro(job.replace("@", f"{url}/"), f"{url}/{number}")
                if (self.folder / str(number)).is_dir():
                    self.assertTrue(self.get_all(number) == self.read_all(str(number)))
                else:
                    self.assertTrue(self.get(str(number)) == self.read(str(number)))
        self.assert_no_stage()

    def test_every_format_is_read_in_ranges(self):
        self.write_events(400_000)
        query = (
            "--by user --sort at,note --top 2 --select user,note --output-format csv"
        )
        expected = self.faro(f"group events.csv {query}").stdout
        self.shell("python3 -m zipfile -c e.zip events.csv; gzip -1 <events.csv >e.gz")
        for name in ["e.zip", "e.gz"]:
            self.put_file(name)
        for name in ["e.parquet", "e.jsonl"]:
            self.faro(f"group events.csv --output {self.url}/{name}")
        for name in ["events.csv", "e.zip", "e.gz", "e.parquet", "e.jsonl"]:
            with self.subTest(name):
                done = self.faro(f"group {self.url}/{name} {query} --split-size 3M")
                self.assertEqual(done.stdout, expected)

    def test_python_reads_and_writes_partitions(self):
        self.write_events()
        self.environment["PYTHONPATH"] = str(ROOT / "python")
        script = f"""import faro
faro.read("{self.url}/events.csv").write("{self.url}/days", partition_by="day")
print(*(f"{{r.day}}={{r.n}}" for r in faro.read("{self.url}/days").group_by("day").agg(n="count")))"""
        counts = collections.Counter(
            re.findall(r',([\d-]+),"', self.read("events.csv"))
        )
        self.assertEqual(
            self.command(sys.executable, "-B", "-c", script).stdout.split(),
            [f"{day}={count}" for day, count in sorted(counts.items())],
        )

    def test_folders_and_globs_give_what_they_give_on_a_disk(self):
        names = [f"many/{n:04}.txt" for n in range(1100)]
        names += [
            "t/a/1",
            "t/a-b/2",
            "t/a/b/3",
            "t/c",
            "t/_x/4",
            "t/.y",
            "t/[q]",
            "t/é +&%",
        ]

        def put(name):
            self.write(name, f"{name}\n")
            self.put_file(name)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(put, names))
        job = "run sort --reducers 1 --output - --input"
        for given in [
            "many",
            "many/1*.txt",
            "t/{c,a/1}",
            "t/*/?",
            "t/[q]",
            "t/a*/",
            "t/",
        ]:
            with self.subTest(given):
                expected = self.faro(job, given, "--recursive").stdout
                done = self.faro(job, f"{self.url}/{given}", "--recursive")
                self.assertEqual(done.stdout, expected)
        self.assertIn("--recursive", self.faro(job, f"{self.url}/t", status=1).stderr)
        (self.folder / "t/.y").unlink()
        order = "group --no-header --recursive"
        self.assertEqual(
            self.faro(order, f"{self.url}/t").stdout, self.faro(order, "t").stdout
        )

    def test_the_manuals_example_works_and_so_does_the_hadoop_command(self):
        lines = re.findall(
            r"^build/(faro .*)", self.read(ROOT / "docs/s3.md"), re.MULTILINE
        )
        script = (
            "\n".join(lines)
            .replace(f"s3://{BUCKET}", self.url)
            .replace("examples", f"{ROOT}/examples")
        )
        self.assertRegex(self.shell(script).stdout, r"^store,sum_amount\nLima,")
        url = self.url.replace("s3", "s3a", 1)
        job = f"streaming -input {url}/numbers.txt -output {url}/out -mapper 'sh -c \"cat >&2; printenv mapreduce_map_input_file\"'"
        self.command(FARO.parent / "share/faro/hadoop/bin/hadoop", *shlex.split(job))
        self.assertEqual(self.get("out/part-00000"), f"{url}/numbers.txt\t\n")

    def test_bad_input_is_named_by_its_url_and_line(self):
        self.put("bad.txt", "1995 12\n1995 warm\n")
        job = f"run max-temp --input {self.url}/bad.txt --output {self.url}/out"
        error = self.faro_json(job, status=1)["error"]
        self.assertEqual((error["file"], error["line"]), (f"{self.url}/bad.txt", 2))

    def test_an_object_that_changes_fails_the_job(self):
        self.write_events()
        self.faro(f"group events.csv --output {self.url}/events.parquet")
        reads = collections.Counter()

        def decide(method, path):
            name = path.rpartition("/")[2]
            reads[method, name] += 1
            if (
                method == "GET"
                and name.startswith("events")
                and reads[method, name] == 3
            ):
                self.put(name, self.get(name) + "more")

        self.relay(decide)
        for name in ["events.csv", "events.parquet"]:
            refusal = self.faro(f"group {self.url}/{name} --by user", status=1).stderr
            self.assertIn(f"{self.url}/{name} changed during the job", refusal)


class Access(S3Test):
    def test_what_is_wrong_is_named(self):
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        right = self.environment
        for variables, paths, words in [
            ({}, "s3://absent/a --output out", "has no bucket absent"),
            ({}, "numbers.txt --output s3://absent/a", "has no bucket absent"),
            ({}, f"{self.url}/none --output out", "/none does not exist"),
            ({}, f"{self.url}/none* --output out", "no file matches"),
            (
                {"AWS_SECRET_ACCESS_KEY": "hush"},
                "s3://faro/a --output out",
                "Signature",
            ),
            (
                {"AWS_ACCESS_KEY_ID": "hush"},
                "s3://faro/a --output out",
                "InvalidAccess",
            ),
            (
                {"AWS_ENDPOINT_URL": nowhere},
                "s3://faro/a --output out",
                f"{nowhere} does not",
            ),
        ]:
            with self.subTest(words):
                self.environment = right | variables
                refusal = self.faro(f"run sort --input {paths}", status=1).stderr
                self.assert_says(refusal, words, "hint:")
                self.assertNotIn("hush", refusal)

    def test_the_usual_files_are_read(self):
        take = self.environment.pop
        keys = f"aws_access_key_id={take('AWS_ACCESS_KEY_ID')}\naws_secret_access_key={take('AWS_SECRET_ACCESS_KEY')}"
        self.write("credentials", f"[work]\n{keys}\n")
        self.write(
            "config", f"[profile work]\nendpoint_url={take('AWS_ENDPOINT_URL')}\n"
        )
        self.environment |= {
            "AWS_PROFILE": "work",
            "AWS_CONFIG_FILE": str(self.folder / "config"),
            "AWS_SHARED_CREDENTIALS_FILE": str(self.folder / "credentials"),
            "https_proxy": "http://127.0.0.1:1",  # Should it go to AWS after all.
        }
        self.faro(self.sort)
        self.assertEqual(self.get_all("out"), self.sorted_locally())

    def test_a_secret_is_neither_shown_nor_stored(self):
        secret = self.environment["AWS_SECRET_ACCESS_KEY"]
        self.start_cluster()
        done = self.faro(
            self.sort.replace("run", "submit"), "--verbose", "--report", "a.html"
        )
        self.faro("cluster stop")
        del self.environment["AWS_SECRET_ACCESS_KEY"]
        failed = self.faro(
            f"streaming -D fs.s3a.secret.key={secret} -input {self.url}/numbers.txt -output out"
            " -reducer false --verbose --report b.html",
            status=1,
        )
        self.assertIn("reduce task 0 failed", failed.stderr)
        view = view_in(self.read("b.html"))
        self.assert_says(view["job"]["command"], "fs.s3a.secret.key=***", self.url)
        self.assertEqual(
            [each["kind"] for each in view["attempts"] if "failedJob" in each],
            ["REDUCE"],
        )
        for text in [done.stderr, failed.stderr, *self.read_all(".").values()]:
            self.assertFalse(secret in text)

    def test_throttling_errors_and_cut_connections_are_outlasted(self):
        self.write_events()
        job = f"group @events.csv {SESSIONS} --partition-by day --output-format parquet --output @out"
        self.faro(job.replace("@", ""))
        choose, fates = random.Random(1).choices, []

        def decide(*_):
            fates.extend(choose([None, 500, 503, CUT], [9, 1, 1, 1]))
            return fates[-1]

        self.relay(decide)
        result = self.faro_json(job.replace("@", f"{self.url}/"))
        self.assertEqual((set(fates), result["incidents"]), ({None, 500, 503, CUT}, []))
        self.assertTrue(self.get_all("out") == self.read_all("out"))
        self.assert_no_stage()


class Commits(S3Test):
    def test_only_a_jobs_output_is_replaced_and_only_when_asked(self):
        self.put_old_output()
        self.assertIn("already exists", self.faro(self.sort, status=1).stderr)
        onto_input = (
            f"run sort --input {self.url}/out --output {self.url}/out --overwrite"
        )
        self.assertIn("holds the input", self.faro(onto_input, status=1).stderr)
        self.faro(self.sort, "--overwrite")
        self.assertEqual(self.get_all("out"), self.sorted_locally())
        self.put("out/notes.txt", "mine")
        self.assertIn("notes.txt", self.faro(self.sort, "--overwrite", status=1).stderr)
        self.faro("run sort --input numbers.txt --output", f"s3://{BUCKET}/", status=2)
        self.assert_no_stage()

    def test_only_the_partitions_that_are_written_are_replaced(self):
        self.write("old.csv", "day,v\n1,old\n2,old\n22,old\n")
        self.write("new.csv", "day,v\n2,new\n3,new\n")
        flags = f"--partition-by day --output {self.url}/out"
        self.faro(f"group old.csv {flags}")
        refusal = self.faro(f"group new.csv {flags}", status=1).stderr
        self.assertIn("--overwrite-partitions", refusal)

        # The commit is cut short, so the next job has to finish it by the same rule.
        job, free = self.start_held_at(
            lambda method, path: completes(method, path) and "3/part" in path,
            f"group new.csv {flags} --overwrite-partitions --compress gzip",
        )
        self.kill_everything(job)
        free()
        self.write("last.csv", "day,v\n4,last\n")
        self.faro(f"group last.csv {flags} --overwrite-partitions")
        self.assertEqual(
            self.faro(f"group {self.url}/out --sort day:num --select day,v").stdout,
            "day,v\n1,old\n2,new\n3,new\n4,last\n22,old\n",
        )
        self.assertIn("out/_SUCCESS", self.names())
        self.assert_no_stage()

    def test_another_spelling_of_a_folder_is_that_folder(self):
        self.put_old_output()
        job = "run sort --input numbers.txt --reducers 3 --output"
        for spelling in ["//out/", "/./out", "/x/../out//"]:
            refusal = self.faro(job, self.url + spelling, status=1).stderr
            self.assertIn(f"{self.url}/out already exists", refusal)
        self.assertEqual(self.get_all("out"), OLD)
        onto_input = f"run sort --input {self.url}//out --output {self.url}/out"
        refusal = self.faro(onto_input, "--overwrite", status=1).stderr
        self.assertIn("holds the input", refusal)

    def test_records_that_vanish_between_steps_are_made_again(self):
        self.write_events()
        job = f"group @events.csv {SESSIONS} --output @out.csv"
        self.faro(job.replace("@", ""))
        lost = []

        def decide(method, path):
            if method == "GET" and "/step-1/" in path and "?" not in path and not lost:
                lost.extend(name for name in self.names() if "/step-1/" in name)
                self.store.delete_object(Bucket=BUCKET, Key=self.prefix + lost[0])

        self.relay(decide)
        result = self.faro_json(job.replace("@", f"{self.url}/"))
        self.assertIn("started again", " ".join(result["incidents"]))
        self.assertTrue(self.get("out.csv") == self.read("out.csv"))
        self.assert_no_stage()

    def test_a_job_that_fails_leaves_the_old_output(self):
        self.put_old_output()
        last_fails = "sh -c 'cat; exit $((mapreduce_task_partition == 2))'"
        job = f"streaming -input numbers.txt -output {self.url}/out -numReduceTasks 3 --overwrite"
        self.faro(job, "--workers", "1", "-reducer", last_fails, status=1)
        self.assertEqual(self.get_all("out"), OLD)
        self.assert_no_stage()

    def test_attempts_that_lose_leave_nothing(self):
        for seed in range(4):
            self.faro(f"{self.sort} --overwrite --split-size 4K --chaos {seed}")
            self.assertEqual(self.get_all("out"), self.sorted_locally())
            self.assert_no_stage()

    def test_until_the_commit_the_old_output_stands_and_the_next_job_sweeps(self):
        self.put_old_output()
        job, free = self.start_held_at(
            lambda method, path: method == "PUT" and path.endswith("/commit"),
            f"{self.sort} --overwrite",
        )
        refusal = self.faro(self.sort, "--overwrite", status=1).stderr
        self.assertIn("another job is writing", refusal)
        self.kill_everything(job)
        free()
        self.assertEqual((self.get_all("out"), len(self.uploads())), (OLD, 3))
        self.faro(self.sort, "--overwrite")
        self.assertEqual(self.get_all("out"), self.sorted_locally())
        self.assert_no_stage()

    def test_a_commit_that_is_cut_short_has_no_marker_and_the_next_job_finishes_it(
        self,
    ):
        self.put_old_output()
        job, free = self.start_held_at(
            lambda method, path: completes(method, path) and "00002" in path,
            f"{self.sort} --overwrite",
        )
        self.kill_everything(job)
        free()
        self.assertNotIn("out/_SUCCESS", self.names())
        self.assertIn("already exists", self.faro(self.sort, status=1).stderr)
        self.assertEqual(self.get_all("out"), self.sorted_locally())
        self.assert_no_stage()

    def test_a_standing_clusters_next_master_finishes_the_commit(self):
        for point in ["before-commit", "after-commit"]:
            self.put_old_output()
            self.start_cluster()
            job = f"{self.sort.replace('run', 'submit')} --overwrite --fault kill-master@{point}"
            number = json.loads(self.faro(f"{job} --detach --json").stdout)["id"]
            while self.processes():
                time.sleep(0.02)
            self.start_cluster()
            self.faro(f"job wait {number}")
            self.faro("cluster stop")
            self.assertEqual(self.get_all("out"), self.sorted_locally())
            self.assert_no_stage()

    def test_the_lock_of_a_silent_host_is_taken_over(self):
        self.put(".out.faro-stage/lock", "faro-lock 1\nboot elsewhere\n1\nword\n1\n")
        self.faro(self.sort)
        self.assert_no_stage()


if __name__ == "__main__":
    rerun_under("with-s3")
    unittest.main()
