"""`--engine spark` on real Spark, in local mode."""

import shlex
import signal
import time
import unittest
from pathlib import Path

from both_engines import JOBS, SECONDARY_SORT, BothEnginesTest, skip_without_spark
from workbench import EXAMPLES, FARO


class LocalModeTest(BothEnginesTest):
    def test_every_kind_of_job_gives_the_same_bytes_and_counts(self):
        for name, job in JOBS.items():
            with self.subTest(name):
                result = self.on_spark(job, name)
                self.assertGreater(max(result["map"]["tasks"], result["steps"]), 1)
                self.assert_as_local(job, name, result)
        self.assertEqual(self.leftovers(), [])

    def test_a_map_only_job_keeps_the_order_of_its_input(self):
        self.on_spark(
            "streaming -input rows.tsv -mapper cat -reducer NONE -output", "out"
        )
        parts = self.read_all("out")
        joined = "".join(parts[name] for name in sorted(parts))
        self.assertTrue(joined == self.read("rows.tsv"))

    def test_only_the_attempt_that_succeeds_counts(self):
        # The first map and the first reduce do all their work, and then fail.
        self.write_script("once.sh", f'cat; ! mkdir "{self.folder}/$1" 2>/dev/null')
        job = f"{SECONDARY_SORT} -file once.sh -mapper './once.sh m' -reducer './once.sh r' -output"
        result = self.on_spark(job, "out")
        self.assertEqual(len(result["incidents"]), 2, result)
        self.assert_as_local(job, "out", result)

    def test_every_reducer_reads_the_same_run_of_a_random_map(self):
        self.master = "local[1,2]"
        self.write_script(
            "salt.sh",
            """exec awk -v seed=$$ 'BEGIN { srand(seed) }
            { print int(rand() * 1000) "\\t" $0 }'""",
        )
        # The first reducer has read its input when it makes Spark lose the shuffle.
        lose = f"find {self.scratch} -name 'shuffle_*.data' -delete"
        self.write_script("lose.sh", f"mkdir {self.folder}/once && {lose}; cut -f 2-")
        job = "streaming -input rows.tsv -mapper ./salt.sh -reducer ./lose.sh -numReduceTasks 3 -output"
        result = self.on_spark(job, "out")
        self.assertIn("gave other output", " ".join(result["incidents"]))
        lines = "".join(self.read_all("out").values()).splitlines()
        self.assertTrue(sorted(lines) == sorted(self.read("rows.tsv").splitlines()))

    def test_sparks_python_holds_little_of_a_shuffle_and_tasks_have_time_zones(self):
        self.master = "local[1]"
        self.write("line.txt", "one map\n")
        self.write_script("flood.sh", 'seq 4000 | sed "s/$/\\t$(printf %060000d 0)/"')
        self.write_script(
            "look.sh",
            """cat >/dev/null; pid=$$
            until grep -q pyspark /proc/$pid/cmdline; do pid=$(cut -d' ' -f4 /proc/$pid/stat); done
            awk '/VmHWM/ { print $2 }' /proc/$pid/status; ls $TZDIR/Europe/Oslo""",
        )
        job = "streaming -input line.txt -mapper ./flood.sh -reducer ./look.sh -numReduceTasks 40 -output"
        self.on_spark(job, "out")
        peak_kib, zone = self.read("out/part-00039").split()
        self.assertLess(int(peak_kib), 160 << 10)  # The map's output is 229 MiB.
        self.assertRegex(zone, "faro-bundle.tgz/zoneinfo/Europe/Oslo$")

    def test_a_failure_gives_the_tasks_own_words_and_leaves_nothing(self):
        self.write_script("fail.sh", "cat; echo 'no such <station>' >&2; exit 3")
        job = (
            f"{SECONDARY_SORT} -file fail.sh -mapper cat -reducer ./fail.sh -output out"
        )
        error = self.faro_json(f"{job} {self.spark_options()}", status=1)["error"]
        self.assertRegex(error["message"], r"reduce task \d failed 2 times: .*status 3")
        self.assertIn("no such <station>", error["stderr"])
        self.assertFalse((self.folder / "out").exists())
        self.assertEqual(self.leftovers(), [])

    def test_bad_input_is_named_by_file_and_line_and_not_tried_again(self):
        self.write("bad.txt", "1995 12\n1995 warm\n")
        job = f"run max-temp --input bad.txt --output out {self.spark_options()}"
        error = self.faro_json(job, status=1)["error"]
        self.assertIn("map task 0 failed: ", error["message"])  # And not twice.
        self.assertEqual((Path(error["file"]).name, error["line"]), ("bad.txt", 2))

    def test_the_checks_that_compare_reducers_run(self):
        self.write(
            "skewed.txt",
            self.read("readings.txt")[:9000].rpartition("\n")[0] + "\n1990 0" * 9000,
        )
        job = (
            f"run {EXAMPLES}/broken_weather.cc --input skewed.txt -D partition=by-temp"
        )
        warnings = self.on_spark(f"{job} --reducers 4 --output", "out")["warnings"]
        self.assertEqual({each["code"] for each in warnings}, {"skew", "group-split"})

    def test_a_master_that_spark_refuses_is_an_error_in_sparks_words(self):
        job = "run sort --input rows.tsv --output out --engine spark --spark-master nowhere"
        self.assertIn("Master must", self.faro(job, status=1).stderr)
        self.assertEqual(self.leftovers(), [])

    def test_ctrl_c_ends_the_tasks_and_leaves_nothing(self):
        mark = self.folder / "mapper.pid"
        self.write_script(
            "stay.sh", f"echo $$ > {mark}.new; mv {mark}.new {mark}; exec sleep 300"
        )
        job = "streaming -input pairs.txt -output out -file stay.sh -mapper ./stay.sh"
        words = shlex.split(f"{job} --quiet {self.spark_options()}")
        with self.start(FARO, *words) as faro:
            while not mark.exists() and faro.poll() is None:
                time.sleep(0.05)
            faro.send_signal(signal.SIGINT)
        self.assertIn(faro.returncode, (-signal.SIGINT, 128 + signal.SIGINT))
        self.assertFalse(Path("/proc", mark.read_text().strip()).exists())
        self.assertFalse((self.folder / "out").exists())
        self.assertEqual(self.leftovers(), [])


if __name__ == "__main__":
    skip_without_spark()
    unittest.main()
