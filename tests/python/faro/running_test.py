"""Where functions run, and what happens when they fail or are stopped."""

import contextlib
import io
import os
import random
import signal
import subprocess
import sys
import threading
import time
import unittest

from support import PackageTest, faro

EVENTS = "user,cents\nb,1\na,2\nb,0\nb,4\n"


class OverdrawnError(Exception):
    def __init__(self, *, amount):
        super().__init__(f"by {amount}")
        self.amount = amount


def inverses(_, rows):
    for row in rows:
        yield {"inverse": 1 / row.cents}


class RunningTest(PackageTest):
    def setUp(self):
        super().setUp()
        self.users = self.table(EVENTS).group_by("user")

    def test_an_exception_arrives_with_its_traceback_key_and_line(self):
        for workers in [0, 2]:
            error = self.failure(
                self.users.apply(inverses), ZeroDivisionError, workers=workers
            )
            self.assertIsInstance(error, faro.FunctionError)
            self.assertEqual((error.key, error.file, error.line), ("b", "t.csv", 4))
            self.assert_says(
                str(error),
                "for the group 'b'",
                "t.csv, line 4",
                "b,0",
                "1 / row.cents",
                "in inverses",
            )
            self.assertNotIn("_calls.py", error.traceback)

    def test_the_line_is_found_in_a_list_a_map_and_a_large_group(self):
        for table in [
            self.users.apply(lambda user, rows: inverses(user, list(rows))),
            faro.read("t.csv").map(lambda row: {"inverse": 1 / row.cents}),
        ]:
            self.assertEqual(self.failure(table).line, 4)
        large = self.table("user,cents\n" + "a,1\n" * 9000 + "a,0\n" + "a,1\n" * 9000)
        self.assertEqual(
            self.failure(large.group_by("user").apply(inverses)).line, 9002
        )

    def test_an_exception_keeps_its_class_and_is_not_tried_again(self):
        def overdraw(*_):
            with open("tries", "a") as tries:
                tries.write("x")
            raise OverdrawnError(amount=5)

        self.assertEqual(
            self.failure(self.users.apply(overdraw), OverdrawnError).amount, 5
        )
        self.assertEqual(self.read("tries"), "x")
        self.assertEqual(
            self.failure(
                self.users.apply(lambda *_: os.stat("gone")), FileNotFoundError
            ).errno,
            2,
        )
        self.assertIn(
            "SystemExit", str(self.failure(self.users.apply(lambda *_: sys.exit(3))))
        )

    def test_a_python_that_dies_is_started_again(self):
        def die_once(user, _):
            with contextlib.suppress(FileExistsError):
                os.mkdir("died")
                os.kill(os.getpid(), signal.SIGKILL)
            return {"user": user}

        self.assertEqual(self.written(self.users.apply(die_once)), "user\na\nb\n")
        self.assertIn(
            "failed 4 times: Python exited with status 7",
            str(self.failure(self.users.apply(lambda *_: os._exit(7)))),
        )

    def test_errors_of_the_engine_speak_of_python(self):
        self.write("out.csv", "")
        with self.assertRaisesRegex(faro.Error, "add overwrite=True"):
            self.users.write("out.csv")
        self.assertIn(
            "did you mean user?", str(self.failure(faro.read("t.csv").group_by("usr")))
        )
        self.assertIn(
            "gone.csv does not exist", str(self.failure(faro.read("gone.csv")))
        )
        lock = threading.Lock()
        self.assertIn("workers=0", str(self.failure(self.users.apply(lambda *_: lock))))

    def test_what_a_function_prints_is_shown_once(self):
        def chatter(user, _):
            print("out", user)
            print("err", user, file=sys.stderr)

        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            self.written(self.users.apply(chatter), faults="crash-task@reduce:0")
        self.assertEqual(
            (out.getvalue(), err.getvalue()), ("out a\nout b\n", "err a\nerr b\n")
        )

    def test_a_script_needs_no_guard_and_has_its_modules_and_environment(self):
        self.write(
            "beside.py", "def total(rows):\n    return sum(row.cents for row in rows)\n"
        )
        printed = self.python(
            "import os, faro, beside\n"
            "with faro.Cluster(workers=2):\n"
            "    os.environ['BONUS'], scale = '100', 2\n"
            "    f = lambda user, rows: (scale * beside.total(rows) + int(os.environ['BONUS']),)\n"
            "    print([row[0] for row in faro.read('t.csv').group_by('user').apply(f)])\n"
        )
        self.assertEqual(printed.stdout, "[104, 110]\n")

    def test_with_no_workers_it_runs_here_and_can_stop_at_a_breakpoint(self):
        seen = []
        self.written(self.users.apply(lambda _, rows: rows).map(seen.append), workers=0)
        self.assertEqual(seen, [("a", 2), ("b", 1), ("b", 0), ("b", 4)])
        self.write(
            "debug.py",
            "import faro\ndef stop(user, rows):\n    breakpoint()\n    return None\n"
            "list(faro.read('t.csv', workers=0).group_by('user').apply(stop))\n",
        )
        self.assertIn(
            "'aa'",
            self.command(sys.executable, "debug.py", stdin="p user * 2\nc\nc\n").stdout,
        )

    def test_a_cluster_serves_many_jobs_and_is_gone_afterwards(self):
        with faro.Cluster(workers=1, faults="kill-worker@after-map:1") as cluster:
            before = set(self.processes())
            self.assertTrue(cluster.page.startswith("http://127.0.0.1:"))
            for name in ["first.csv", "second.csv"]:
                self.assertGreater(self.users.write(name)["Faults injected"], 0)
            self.assertTrue(before & set(self.processes()))
        self.assertIsNone(cluster.page)

    def test_chaos_changes_no_byte(self):
        pick = random.Random(2).randrange
        rows = "".join(f"u{pick(300)},{pick(50)},p{pick(9)}\n" for _ in range(30_000))

        def pages(user, rows):
            return {"user": user, "pages": " ".join({row.page for row in rows})}

        table = (
            self.table("user,time,page\n" + rows)
            .group_by("user", sort="time")
            .apply(pages)
        )
        expected = self.written(table)
        for seed in range(3):
            self.assertEqual(
                self.written(table, chaos=seed, workers=3, split_size="32K"), expected
            )

    def start_slow_job(self, workers):
        self.write(
            "slow.py",
            "import faro, os, time\n"
            "def slow(*_):\n    os.mkdir('started')\n    time.sleep(300)\n"
            f"faro.read('t.csv').group_by('user').apply(slow).write('out.csv', workers={workers})\n",
        )
        script = self.start(
            sys.executable, "slow.py", stderr=subprocess.PIPE, start_new_session=True
        )
        while not (self.folder / "started").exists():
            self.assertIsNone(script.poll())
            time.sleep(0.02)
        (self.folder / "started").rmdir()
        return script

    def test_ctrl_c_leaves_nothing(self):
        for workers in [0, 2]:
            script = self.start_slow_job(workers)
            os.killpg(script.pid, signal.SIGINT)
            self.assertIn(b"KeyboardInterrupt", script.communicate()[1])
            self.assert_nothing_left()

    def test_a_killed_script_ends_its_job_and_the_next_sweeps_its_files(self):
        self.start_slow_job(2).kill()
        while self.processes():
            time.sleep(0.02)
        self.assertEqual(len(list(self.users)), 4)


if __name__ == "__main__":
    unittest.main()
