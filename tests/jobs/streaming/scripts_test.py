"""Scripts that misbehave, fail, or cannot start."""

import gzip
import io
import re
import tarfile
import unittest
import zipfile
import zlib
from pathlib import Path

from support import StreamingTest

LINES = 200_000  # Far more than pipes and buffers hold.
MANY = "".join(f"{number:07}\tvalue\n" for number in range(LINES))
ROLES = {
    "mapper": "-mapper",
    "combiner": "-mapper cat -combiner",
    "reducer": "-mapper cat -reducer",
}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ScriptTest(StreamingTest):
    def run_script(self, role, script, status=0, options=""):
        self.write("step.sh", script)
        job = f"{options} -file step.sh {ROLES[role]} 'sh step.sh'"
        return self.run_job(job, status)


class UnrulyScripts(ScriptTest):
    def setUp(self):
        super().setUp()
        self.write("in/data.txt", MANY)

    def assert_passes_everything(self, script):
        for role in ROLES:
            with self.subTest(role):
                self.run_script(role, script)
                self.assertTrue(self.parts()[0].read_text() == MANY)

    def test_a_flood_on_stderr_blocks_nothing(self):
        self.assert_passes_everything(
            "yes noise | head -c 3000000 >&2; head -c 3000000 /dev/zero >&2; cat"
        )

    def test_a_script_may_close_stderr(self):
        self.assert_passes_everything("exec 2>&-; cat")

    def test_a_script_may_write_before_it_reads(self):
        for role in ["mapper", "reducer"]:
            result = self.run_script(role, f"seq {LINES}; cat")
            self.assertEqual(result["counters"]["Reduce output records"], 2 * LINES)

    def test_a_script_that_stops_reading_succeeds_with_a_warning(self):
        for role in ["mapper", "reducer"]:
            result = self.run_script(role, "head -n 1")
            self.assertEqual(self.parts()[0].read_text(), "0000000\tvalue\n")
            self.assertEqual(result["warnings"][0]["code"], "input-not-read")

    def test_a_child_left_behind_neither_holds_nor_outlives_the_task(self):
        for role in ["mapper", "reducer"]:
            result = self.run_script(role, "sleep 300 & echo $!; cat >/dev/null")
            self.assertFalse(is_running(int(self.parts()[0].read_text())))
            self.assertEqual(result["warnings"][0]["code"], "output-left-open")

    def test_a_child_that_prints_for_ever_does_not_hold_the_task(self):
        self.run_script("mapper", "(while echo x; do sleep .01; done) & cat >/dev/null")

    def test_a_childs_late_output_is_kept_or_warned_of(self):
        result = self.run_script("reducer", "cat >/dev/null; (sleep .1; echo late) &")
        codes = [warning["code"] for warning in result["warnings"]]
        if codes != ["output-left-open"]:  # Only on a machine that has stalled.
            self.assertEqual(self.parts()[0].read_text(), "late\t\n")

    def test_a_broken_pipe_does_not_hide_the_cause(self):
        for role in ROLES:
            result = self.run_script(role, "echo the cause >&2; exit 3", status=1)
            self.assert_says(result["error"]["message"], role, "status 3")
            self.assertIn("the cause", result["error"]["stderr"])
            self.assertNotIn("broken pipe", result["printed"].lower())

    def test_a_silent_script_times_out_and_one_that_reports_does_not(self):
        timeout = "-D mapred.task.timeout="
        result = self.run_script("mapper", "sleep 300", 1, timeout + "200")
        self.assertIn("progress", result["error"]["message"])
        reporting = "for i in $(seq 30); do echo reporter:status:$i >&2; sleep .1; done"
        self.run_script("mapper", reporting, 0, timeout + "2000")


class Shipping(ScriptTest):
    def pack(self, archive, member):
        if archive.endswith(".zip"):
            with zipfile.ZipFile(self.folder / archive, "w") as packed:
                packed.writestr(member, "packed\n")
        else:
            with tarfile.open(self.folder / archive, "w:gz") as packed:
                header = tarfile.TarInfo(member)
                header.size = len("packed\n")
                packed.addfile(header, io.BytesIO(b"packed\n"))

    def test_a_folder_is_shipped_whole(self):
        self.write("src/lib/deep/table", "found\n")
        for option in ["-file", "-files"]:
            job = f"{option} src/lib/ -mapper 'cat lib/deep/table'"
            self.assertEqual(self.output_of(job), "found\t\n")

    def test_an_archive_that_tries_to_leave_its_folder_fails_the_job(self):
        outside = self.folder / "outside"
        for archive in ["lib.zip", "lib.tgz"]:
            job = f"-archives {archive}#lib -mapper 'cat lib/inside'"
            self.pack(archive, "inside")
            self.assertEqual(self.output_of(job), "packed\t\n")
            for member in [str(outside), "../" * 20 + str(outside)[1:]]:
                with self.subTest(archive=archive, member=member):
                    self.pack(archive, member)
                    printed = self.run_job(job, status=1)["printed"]
                    self.assert_says(printed, "cannot unpack", archive)
                    self.assertFalse(outside.exists())


class Failures(ScriptTest):
    leaves_nothing = False  # The printed command keeps the folder that it makes.

    def repeat(self, result, status):
        """Runs the command that the error gives, from another folder."""
        command = result["error"]["hint"].partition("to repeat the failure:\n")[2]
        self.assertIn(command, result["printed"])
        return self.command("sh", "-c", f"cd / && {command}", status=status)

    def test_the_error_has_the_last_stderr_the_status_and_the_input(self):
        result = self.run_script("mapper", "seq 100000 >&2; exit 7", status=1)
        self.assert_says(result["printed"], "status 7", "in/data.txt", "99999\n")
        self.assertLess(len(result["printed"]), 10_000)

    def test_a_signal_is_named(self):
        result = self.run_script("reducer", "kill -SEGV $$", status=1)
        self.assertIn("SIGSEGV", result["error"]["message"])

    def test_the_printed_command_repeats_the_failure_on_the_same_input(self):
        self.write("lib/table v2", "looked up\n")
        script = 'echo "$MODE $my_own $(cat table) $(cksum)" >&2; exit 5'
        extras = "-cmdenv MODE=it\\'s -D 'my.own=a $b' -files 'lib/table v2#table'"
        for role, options in [
            ("mapper", ""),
            ("mapper", "-inputformat KeyValueTextInputFormat"),
            ("mapper", "-D stream.map.input.ignoreKey=false"),
            ("combiner", ""),
            ("reducer", "-D mapred.textoutputformat.separator=,"),
            ("reducer", "-D stream.reduce.input.field.separator=: -lazyOutput"),
        ]:
            with self.subTest(role=role, options=options):
                result = self.run_script(role, script, 1, f"{extras} {options}")
                said = result["error"]["stderr"].strip()
                self.assertIn("it's a $b looked up", said)
                again = self.repeat(result, status=5)
                self.assertIn(said, again.stderr)

    def test_the_printed_command_feeds_a_mapper_what_it_was_fed(self):
        script = 'all=$(cat); case $all in *bad*) echo "$all" | cksum >&2; exit 5; esac'
        text = "good\n" * 500 + "bad\n" + "fine\n" * 500
        for name, data, options in [
            ("cut.txt", text, "--split-size 999"),
            ("packed.gz", gzip.compress(text.encode()), ""),
            ("packed.deflate", zlib.compress(text.encode()), ""),
            ("windows.txt", "\ufeff" + text.replace("\n", "\r\n"), ""),
        ]:
            with self.subTest(name):
                self.write(name, data)
                result = self.run_script(
                    "mapper", script, 1, f"-input {name} {options}"
                )
                self.assertIn(name, result["error"]["input"])
                again = self.repeat(result, status=5)
                self.assertIn(result["error"]["stderr"].strip(), again.stderr)

    def test_the_remedies_for_a_pipe_and_for_grep_work(self):
        for command, output in [("cat | head -n 1", "b\t2\n"), ("grep absent", "")]:
            hint = self.run_job(f"-mapper '{command}'", status=1)["error"]["hint"]
            remedy = re.search(r"write (-mapper '[^']*')", hint)[1]
            self.assertEqual(self.output_of(remedy), output)

    def test_the_remedy_for_carriage_returns_works(self):
        for ending in ["\r\n", "\r"]:
            self.write("map", f"#!/bin/sh{ending}head -n 1{ending}")
            error = self.run_job("-file map -mapper map", status=1)["error"]
            self.assertIn("carriage return", error["message"])
            self.command("sh", "-c", error["hint"].partition("convert it: ")[2])
            self.assertEqual(self.output_of("-file map -mapper map"), "b\t2\n")

    def test_a_script_that_fails_under_sh_is_told_that_it_has_no_shebang(self):
        self.write("map", "print(1)\n")
        hint = self.run_job("-file map -mapper map", status=1)["error"]["hint"]
        self.assertIn("no #! line", hint)

    def test_a_script_that_cannot_start_says_why(self):
        for script, options, *phrases in [
            ("", "-mapper no-such-program", "no-such-program was not found"),
            ("", "-mapper 'cat map.txt'", "not shipped", "-files map.txt"),
            ("import sys\n", "-file map.py -mapper map.py", "no #! line"),
            ("#!/bin/sh\r\n", "-file map.py -mapper map.py", "carriage return"),
            ("#!/opt/snake\n", "-file map.py -mapper map.py", "interpreter /opt/snake"),
            ("#!/usr/bin/env snake\n", "-file map.py -reducer map.py", "snake, which"),
        ]:
            with self.subTest(script=script, options=options):
                self.write_all(".", {"map.py": script, "map.txt": ""})
                self.assert_says(self.run_job(options, status=1)["printed"], *phrases)


if __name__ == "__main__":
    unittest.main()
