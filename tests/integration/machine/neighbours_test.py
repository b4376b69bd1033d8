"""Faro among other processes, users, hosts and file systems."""

import errno
import os
import subprocess
import time
import unittest

from workbench import FARO, WorkbenchTest, built_job

SORT = "run sort --input numbers.txt --output out"


class NeighboursTest(WorkbenchTest):
    has_samples = True

    def wait_until(self, condition):
        for _ in range(6000):
            if condition():
                return
            time.sleep(0.01)
        self.fail("it never happened")

    def disturb(self, kind, call, **settings):
        """See fail_call.cc."""
        self.write("counter", bytes(8))
        settings |= {"counter": self.folder / "counter", "kind": kind, "at": call}
        self.environment["LD_PRELOAD"] = os.environ["FAIL_CALL_LIBRARY"]
        self.environment |= {f"FAIL_{k.upper()}": str(v) for k, v in settings.items()}

    def test_a_file_replaced_after_it_was_sampled_is_not_misread(self):
        self.write("a.csv", "store,price,count\nx,100,1\n")
        self.write("swapped.csv", "store,count,price\nx,1,100\n")
        self.write_all(
            "days", {f"{n}.csv": "store,price,count\nx,0,1\n" for n in range(400)}
        )
        self.disturb("open", 200, seconds=1)
        words = ["group", "a.csv", "days", "--by", "store", "--agg", "sum:price"]
        job = self.start(
            FARO, *words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        counter = self.folder / "counter"
        self.wait_until(lambda: int.from_bytes(counter.read_bytes(), "little") >= 200)
        os.replace(self.folder / "swapped.csv", self.folder / "a.csv")
        table, said = job.communicate()
        self.assertEqual((job.returncode, table), (1, ""))
        self.assert_says(said, "a.csv", "changed")

    def test_a_child_that_the_client_inherited_outlives_the_masters_death(self):
        fault = "--fault kill-master@before-commit"
        self.shell(
            f"(exec faro {SORT} {fault} 2> >(cat > log; echo end >> log)) || true"
        )
        self.wait_until(
            lambda: self.read("log").endswith("end\n") and not self.processes()
        )
        self.assertIn("error:", self.read("log"))

    def test_the_stage_of_another_host_is_neither_swept_nor_taken(self):
        stage = self.folder / ".out.faro-stage"
        self.write(stage / "part", "theirs")
        (stage / "host").symlink_to("another-boot elsewhere")
        self.faro("run sort --input numbers.txt --output beside")
        self.assertIn("the host elsewhere", self.faro(SORT, status=1).stderr)
        self.assertEqual(self.read(stage / "part"), "theirs")
        (stage / "host").unlink()
        self.faro(SORT)

    def test_a_stage_that_is_a_link_or_another_users_is_refused(self):
        stage = self.folder / ".out.faro-stage"
        self.write("precious/data", "kept")
        stage.symlink_to("precious")
        self.assertIn(".out.faro-stage", self.faro(SORT, status=1).stderr)
        self.assertEqual(self.read_all("precious"), {"data": "kept"})
        stage.unlink()
        if os.geteuid() == 0:
            stage.mkdir()
            os.chown(stage, 65534, 65534)
            self.assertIn(
                "not a private folder of yours", self.faro(SORT, status=1).stderr
            )
            stage.rmdir()

    def test_a_file_system_that_cannot_overwrite_is_refused_before_any_task(self):
        self.faro(SORT)
        self.disturb("exchange", 1, errno=errno.EINVAL)
        result = self.faro_json(f"{SORT} --overwrite", status=1)
        self.assertIn("cannot exchange folders", result["error"]["message"])
        self.assertEqual(result["map"]["done"], 0)

    def test_a_slow_disk_does_not_pass_for_a_dead_worker(self):
        def with_slow(call):
            folder = f"slow-{call}"
            self.write(f"{folder}.counter", bytes(8))
            variables = {
                "FAIL_AT": str(call),
                "FAIL_COUNTER": str(self.folder / f"{folder}.counter"),
            }
            words = f"run sort --input numbers.txt --output {folder} --workers 1 --json".split()
            return self.start(
                FARO,
                *words,
                env=self.environment | variables,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )

        self.disturb("mkdir", 0, seconds=4)
        self.faro(f"{SORT} --workers 1")
        calls = int.from_bytes((self.folder / "counter").read_bytes(), "little")
        for job in [with_slow(call) for call in range(1, calls + 1)]:
            self.assertIn(b'"incidents":[]', job.communicate()[0])
            self.assertEqual(job.returncode, 0)

    def test_output_can_go_to_stdout_unless_that_is_closed(self):
        expected = "".join(sorted(self.read("numbers.txt").splitlines(keepends=True)))
        printed = self.faro("run sort --input numbers.txt --output - --reducers 3")
        self.assertEqual(printed.stdout, expected)
        printed = self.faro(
            "streaming -input numbers.txt -output - -mapper cat -reducer 'wc -l'"
        )
        self.assertEqual(printed.stdout, "4000\t\n")
        self.assertFalse((self.folder / "-").exists())
        self.write("t.csv", "a\n1\n")
        self.assertIn(
            "closed",
            self.shell("faro group t.csv --by a --agg count >&-", status=1).stderr,
        )

    def test_a_full_disk_is_named_by_the_flag_that_moves_it(self):
        job = "group numbers.txt --no-header --sort 1 --fault fill-disk@reduce:0"
        self.assertIn("--scratch", self.faro(job, status=1).stderr)
        self.assertIn("--output", self.faro(f"{job} --output out", status=1).stderr)

    def test_a_killed_client_leaves_nothing(self):
        self.write("t.csv", "a\n1\n")
        words = (
            "group t.csv --by a --agg count --fault hang-task@map:0 --no-backup-tasks"
        )
        job = self.start(FARO, *words.split(), stderr=subprocess.DEVNULL)
        self.wait_until(
            lambda: (
                len(self.processes()) > 3 and any(self.scratch.glob("*/.*.faro-stage"))
            )
        )
        job.kill()
        job.wait()
        self.wait_until(lambda: not self.processes())

    def test_a_comparator_that_hangs_is_timed_out(self):
        self.write("in.txt", "a 1\ntrap 2\nb 3\n")
        job = f"{built_job('probe_job')} -D job=compared -D in=compare -D do=hold -D folder={self.folder}"
        failed = self.faro(
            f"run {job} --input in.txt --output out --task-timeout 300ms", status=1
        )
        self.assertIn("made no progress", failed.stderr)

    def test_a_noexec_folder_is_named_as_the_cause(self):
        if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
            self.skipTest("it needs the right to mount")
        script = f"mount -t tmpfs -o noexec none $TMPDIR && faro run {built_job('probe_job')} --input pairs.txt --output out"
        failed = self.command("unshare", "--mount", "sh", "-c", script, status=1)
        self.assert_says(failed.stderr, "noexec", "--scratch")

    def test_a_new_compiler_compiles_a_job_again(self):
        library = built_job("probe_job")
        self.write("job.cc", "// The compiler below does not read it.\n")
        self.write(
            "cxx",
            f"""#!/bin/sh
            [ "$1" = --version ] && exec cat {self.folder}/version
            echo >> {self.folder}/runs
            while [ $# -gt 0 ]; do
              case $1 in -o) cp {library} "$2";; -MF) echo "job: {self.folder}/job.cc" > "$2";; esac
              shift
            done""",
        )
        (self.folder / "cxx").chmod(0o755)
        self.environment["CXX"] = str(self.folder / "cxx")
        for version, runs in [("12", 1), ("12", 1), ("13", 2)]:
            self.write("version", version)
            self.faro("run job.cc --input pairs.txt --output out --overwrite")
            self.assertEqual(len(self.read("runs")), runs)


if __name__ == "__main__":
    unittest.main()
