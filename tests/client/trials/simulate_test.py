"""`faro simulate`. What it says of bytes is checked here, and of times by scripts/soak."""

import hashlib
import json
import random
import unittest

from workbench import EXAMPLES, WorkbenchTest, built_job, view_in

SMALL = (
    "simulate --profile sort.json --scale-to 20G --workers 40 --reducers 50 --disk 40M"
)


def readings(count, seed):
    """Half are of one year."""
    draw = random.Random(seed).randrange
    return "".join(
        f"{draw(2) and draw(1000, 9000) or 2000} {draw(10, 99)}\n" for _ in range(count)
    )


class SimulateTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        self.write("sort.json", self.read(EXAMPLES / "terabyte_sort.json"))

    def assert_predicts(self, simulated, real, counters):
        size = (self.folder / "large").stat().st_size
        predicted = self.faro_json(f"{simulated} --scale-to {size}")
        self.assertTrue(predicted["simulated"])
        self.assertEqual(list(self.folder.glob("out*")), [])
        measured = self.faro_json(real)["counters"]
        self.shell("rm -r out*")
        for name in counters:
            ratio = predicted["counters"][name] / measured[name]
            self.assertAlmostEqual(ratio, 1, delta=0.05, msg=name)

    def test_it_predicts_the_bytes_and_the_heavy_key_of_a_larger_run(self):
        self.write("small", readings(20_000, 1))
        self.write("large", readings(200_000, 2))
        self.assert_predicts(
            "simulate max-temp --input small --save-profile p.json",
            "run max-temp --input large --output out",
            ["Map input records", "Map output bytes", "Reduce output records"],
        )
        (step,) = json.loads(self.read("p.json"))["steps"]
        self.assertAlmostEqual(step["heavy_keys"][0], 0.5, delta=0.02)
        many = "--scale-to 1T --workers 500 --reducers 1000 --network 1Gb"
        result = self.faro_json(f"simulate --profile p.json {many}")
        self.assertEqual(result["simulation"]["bound_by"], "one key")

    def test_streaming_and_group_take_a_switch(self):
        self.write("small", "year t\n" + readings(5_000, 1))
        self.write("large", "year t\n" + readings(50_000, 2))
        job = "-mapper cat -reducer uniq"
        self.assert_predicts(
            f"streaming -input small {job} --simulate",
            f"streaming -input large -output out {job}",
            ["Map output records", "Reduce shuffle bytes"],
        )
        job = "--delimiter ' ' --by t --sort year --output out.csv"
        self.assert_predicts(
            f"group small {job} --simulate",
            f"group large {job}",
            ["Map output records", "Reduce input groups"],
        )
        refused = self.faro(f"group small {job} --scale-to 1T", status=2)
        self.assertIn("--scale-to goes with --simulate", refused.stderr)

    def test_it_plays_each_round_of_a_job_that_repeats(self):
        result = self.faro_json(
            f"simulate {built_job('page_rank')} -D rounds=2 --scale-to 1G --workers 20",
            *("--input", EXAMPLES / "links.txt"),
        )
        self.assertEqual(len(result["simulation"]["phases"]), 3 * 4)
        self.assertEqual([w["code"] for w in result["warnings"]], ["small-sample"])

    def test_a_profile_and_a_seed_give_the_same_bytes_on_any_machine(self):
        line = f"{SMALL} --slow 10%:5 --kill 4@10s --cut 3@20s:5s --seed 7 --chaos 3"
        for name in "ab":
            self.faro(f"{line} --report page.html")
            self.write(f"{name}.html", self.read("page.html"))
        self.assertEqual(self.read("a.html"), self.read("b.html"))
        attempts = json.dumps(view_in(self.read("a.html"))["attempts"])
        # A change to the model, or to the scheduler, changes this.
        self.assertEqual(
            hashlib.sha1(attempts.encode()).hexdigest()[:12], "ad1053798805"
        )

    def test_each_fault_has_its_effect(self):
        clean = self.faro_json(SMALL)
        self.assertEqual(clean["incidents"], [])
        for fault, counter in {
            "kill-worker@after-map:50": "Lost workers",
            "freeze-worker@map:3": "Lost workers",
            "crash-task@reduce:0": "Retried tasks",
            "break-worker@map:0": "Retried tasks",
            "hang-task@map:1": "Backup tasks",
            "slow-worker=50@map:300": "Backup tasks",
            "drop-fetch@reduce:2": "Failed Shuffles",
            "corrupt-spill@map:2": "Failed Shuffles",
            "delay-fetch=90s@reduce:49": "Backup tasks",
        }.items():
            with self.subTest(fault):
                result = self.faro_json(f"{SMALL} --fault {fault}")
                self.assertGreater(result["counters"].get(counter, 0), 0)
                self.assertGreater(result["simulation"]["wasted_seconds"], 0)
        restarted = self.faro_json(f"{SMALL} --fault kill-master@before-commit")
        self.assertAlmostEqual(restarted["seconds"] / clean["seconds"], 2, delta=0.1)
        for flags in ["--fault fill-disk@map:9", "--deadline 5s"]:
            error = self.faro_json(f"{SMALL} {flags}", status=1)["error"]
            self.assertIn("in the simulation", error["message"])

    def test_a_sweep_has_a_row_for_each_value(self):
        done = self.faro(f"{SMALL} --sweep workers=5,50 --json")
        few, many = json.loads(done.stdout)["simulation"]["sweep"]
        self.assertEqual((few["value"], many["value"]), (5, 50))
        self.assertAlmostEqual(few["seconds"] / many["seconds"], 9, delta=1.5)
        self.assertIn("Simulated, for each value of workers", done.stderr)

    def test_what_is_wrong_or_too_large_is_refused_before_the_job_is_measured(self):
        for flags, words in {
            "--workers 10001": "10,000",
            "--scale-to 100T --split-size 1M": "limit is 1,048,576",
            "--slow 10": "SHARE:FACTOR",
            "--workers 5 --kill 6@1s": "more than the 5 workers",
            "--cut 1@5s": "N@TIME:LENGTH",
            "--disk fast": "such as 40M",
            "--sweep colour=1,2": "workers, reducers, split-size or memory",
            "--save-profile notes.txt": "is not a profile",
        }.items():
            self.write("notes.txt", "mine\n")
            done = self.faro(f"simulate sort --input notes.txt {flags}", status=2)
            self.assertIn(words, done.stderr)
            self.assertNotIn("measuring", done.stderr)

    def test_a_profile_is_read_as_people_save_it_and_a_mistake_is_named(self):
        text, seconds = self.read("sort.json"), self.faro_json(SMALL)["seconds"]
        self.write("sort.json", "\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(self.faro_json(SMALL)["seconds"], seconds)
        for old, new, words in [
            ('"faro_profile": 1', '"faro_profile": 2', "not a profile of version 1"),
            ('"map_seconds"', '"map_secs"', "steps[0].map_seconds is missing"),
            ('"heavy_keys": []', '"heavy_keys": [0.9, 0.9]', "add up to at most 1"),
            ('"job"', "job", "is not JSON: parse error at line"),
        ]:
            self.write("sort.json", text.replace(old, new))
            self.assertIn(words, self.faro(SMALL, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
