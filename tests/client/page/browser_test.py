"""The job page on real jobs, in headless Chromium, or in Firefox if BROWSER says so."""

import json
import random
import re
import shlex
import subprocess
import unittest

from browser import IN_FIREFOX, BrowserTest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from workbench import FARO, ROOT, built_job

SORT = "sort --input numbers.txt --output out --overwrite --no-sync --split-size 4K --reducers 2"
MARKUP = "<img src=x><b>&amp;{{view}}<!--<script>"

QUERY = (
    "group orders.csv --where qty>1 --join shops.csv --by shop --then"
    " --add 'total=qty * 2' --filter 'total + qty < 12' --by city --apply cities.py:orders"
    " --then --by n --agg cities=count"
)
# It has 12 orders, of which 9 pass --where, and 6 pass --filter too.
QUERY_FILES = {
    "orders.csv": "shop,qty\n"
    + "".join(f"{shop},{qty}\n" for shop in "abc" for qty in range(1, 5)),
    "shops.csv": "shop,city\na,Oslo\nb,Oslo\nc,Rome\n",
    "cities.py": "def orders(key, rows):\n    return {'city': key, 'n': len(list(rows))}\n",
}
QUERY_ROWS = [
    ("--where 'qty>1'", "15 rows in, 12 out"),
    ("--by shop --join shops.csv", "12 rows in, 9 out"),
    ("--add 'total=qty * 2' --filter 'total + qty < 12'", "9 rows in, 6 out"),
    ("--by city --apply cities.py:orders", "6 rows in, 2 out"),
    ("--by n --agg cities=count", "2 rows in, 2 out"),
]

# Where each of some texts is drawn within an element.
FIND_LEFTS = """
    const walker = document.createTreeWalker(document.querySelector(arguments[0]), NodeFilter.SHOW_TEXT);
    const lefts = [];
    for (let node; (node = walker.nextNode()); ) {
      for (const text of arguments[1].filter((each) => node.data.includes(each))) {
        const range = new Range();
        range.setStart(node, node.data.indexOf(text));
        range.setEnd(node, node.data.indexOf(text) + text.length);
        lefts.push(range.getBoundingClientRect().left);
      }
    }
    return lefts;
"""


class Page(BrowserTest):
    def rows_by_words(self):
        """Of the plan's operators that have words."""
        return list(zip(self.texts("#plan .words"), self.texts("#plan .words + .rows")))

    def test_the_error_has_the_input_and_the_stderr_of_one_attempt(self):
        # Each mapper ends with the same lines, and only its first names its input.
        self.write_all("in", {f"{n}.txt": f"file-{n}\n" for n in range(6)})
        self.write("map.sh", "cat >&2; seq 100 >&2; exit 3")
        self.open_report(
            "streaming -input in -output out -mapper 'sh map.sh' --split-size 7 --workers 2",
            status=1,
        )
        number = re.search(r"in/(\d)\.txt", self.text("#error"))[1]
        self.assertEqual(re.findall(r"file-(\d)", self.text("#error .tail")), [number])
        self.assertIn("file-", self.text("#failures"))
        self.assertNotIn(f"file-{number}", self.text("#failures"))

    def test_a_query_shows_its_command_and_its_plan_which_leads_to_its_tasks(self):
        self.write_all(".", QUERY_FILES)
        self.open_report(f"{QUERY} --fault crash-task@reduce:0")
        self.assertEqual(
            shlex.split(self.text("#summary pre")),
            shlex.split(
                f"faro {QUERY} --fault crash-task@reduce:0 --report report.html"
            ),
        )
        self.assertEqual(self.rows_by_words(), QUERY_ROWS)
        self.assertNotIn("0 ms", self.texts("#plan .time"))
        self.assertIn("2 --by city --apply", self.text("#steps"))
        links = self.browser.find_elements(By.CSS_SELECTOR, "#plan button")
        links[-1].click()
        self.assertRegex(self.text(".details"), r"^reduce \d of step 3")
        links[0].click()
        self.assertRegex(self.text(".details"), r"^map \d of step 1")

    def test_a_join_in_the_maps_counts_the_rows_of_both_tables(self):
        self.write_all(".", QUERY_FILES)
        self.open_report(
            "group orders.csv --join shops.csv --on shop --by city --agg n=count --rename n=orders --having orders>4"
        )
        self.assertEqual(
            self.rows_by_words(),
            [
                ("--join shops.csv --on shop", "15 rows in, 12 out"),
                ("--by city --agg n=count --rename n=orders", "12 rows in, 2 out"),
                ("--having 'orders>4'", "2 rows in, 1 out"),
            ],
        )

    def test_the_command_and_the_plan_are_text_and_hold_no_secret(self):
        self.write_all(".", QUERY_FILES)
        self.open_report(
            "group orders.csv --by shop --exec", f'env TOKEN=hunter2 cat # "{MARKUP}"'
        )
        for section in ["#summary", "#plan", "#steps"]:
            self.assert_says(self.text(section), MARKUP, "TOKEN=***")
        self.assertEqual(self.texts("main :is(img, b, script)"), [])
        self.assertIn("Send to a command", self.text("#plan"))
        self.assertNotIn("hunter2", self.read("report.html"))

    def test_explain_shows_the_plan_with_the_key_bytes(self):
        self.write_all(".", QUERY_FILES)
        self.open_report(f"{QUERY} --explain")
        self.assertEqual(self.rows_by_words(), QUERY_ROWS)
        self.assertRegex(self.text(".key-bytes"), rf"Oslo\S*\s+\w*{b'Oslo'.hex()}")
        self.assertIn("--by city --apply", self.text("#story h3"))
        self.assertTrue(self.texts(f".chips [data-bytes*='{b'Rome'.hex()}']"))

    def test_a_phone_does_not_scroll_sideways_and_follows_the_current_step(self):
        self.write_all(".", QUERY_FILES)
        self.open_report(f"{QUERY} --explain")
        self.use_width(390)
        self.assertEqual(
            self.browser.execute_script(
                "const page = document.documentElement; return [innerWidth, page.scrollWidth - page.clientWidth]"
            ),
            [390, 0],
        )
        is_in_view = """
            const box = document.querySelector("[aria-current=step]").getBoundingClientRect();
            const cover = document.querySelector(".narrator").getBoundingClientRect();
            return cover.top >= 0 && box.top >= cover.bottom && box.top + 30 <= innerHeight;
        """
        self.browser.find_element(By.CSS_SELECTOR, ".primary").click()
        for key in ["n", "n", Keys.END, "p", Keys.HOME]:
            self.press(key)
            self.assertTrue(self.browser.execute_script(is_in_view), repr(key))

    def test_a_long_explain_makes_a_small_report_with_true_counts(self):
        self.write("weather.txt", "1995 12\n" * 20_000)
        self.open_report("explain max-temp --input weather.txt --limit 100000")
        self.assertLess(len(self.read("report.html")), 1_000_000)
        self.assertIn("only the start", self.text("#story header"))
        self.press(Keys.END)
        self.assertIn("called with 20,000 records", self.text(".caption"))

    def test_an_error_in_parquet_names_its_row(self):
        if not (FARO.parent / "lib/faro/faro-arrow").exists():
            self.skipTest("it needs Parquet")
        self.write("table.csv", "n\n1\n2\nmany\n")
        self.faro("group table.csv --types n=str --output table.parquet")
        self.open_report("group table.parquet --sort n:num", status=1)
        self.assertIn("table.parquet, row 3", self.text("#error"))

    def test_a_command_that_fails_before_its_job_writes_a_report(self):
        for command, status, message in [
            ("run sort --input missing.txt --output out", 1, "missing.txt"),
            ("group pairs.txt --top many", 2, "--top must be"),
            ("streaming -input pairs.txt -output out -maper cat", 2, "-maper"),
            ("submit sort --input pairs.txt --output out", 1, "cluster"),
        ]:
            self.open_report(command, status=status)
            self.assertIn(message, self.text("#error"))
            self.assertIn(command, self.text("#summary"))
            (self.folder / "report.html").unlink()

    def test_heavy_reducers_are_ranked_and_only_a_heavy_group_is_named(self):
        # The partitioner goes by the first field, and a group is both.
        lines = ["a\tone"] * 3000 + [f"b\t{n}" for n in range(5000)] + ["c\tx"] * 2000
        self.write("skewed.txt", "\n".join(lines))
        self.open_report(
            "streaming -D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1"
            " -partitioner KeyFieldBasedPartitioner -input skewed.txt -output out"
            " -mapper cat -numReduceTasks 16"
        )
        many, one, last = self.texts("#partitions .readout")
        self.assert_says(many, "5,000 records", "many small groups")
        self.assert_says(one, "3,000 records", "About 100%", "one")
        self.assertIn("2,000 records", last)

    def test_the_list_counts_the_steps_that_a_job_has_finished(self):
        self.write_all(".", QUERY_FILES)
        self.write(
            "cities.py", "import time\ndef orders(key, rows):\n    time.sleep(600)\n"
        )
        self.browser.get(self.start_cluster())
        client = self.start(
            FARO,
            *shlex.split(QUERY),
            "--cluster",
            "faro/cluster",
            stderr=subprocess.DEVNULL,
        )
        self.wait_for("step 2 of 3", "#jobs")
        self.wait_for("--apply", "#plan")
        width = (
            "return parseFloat(document.querySelector('#jobs .meter span').style.width)"
        )
        self.wait_for("reduce", "#workers")
        self.assertTrue(49 < self.browser.execute_script(width) < 67)
        self.wait_until(
            lambda: "1 reduce" in self.text("#plan .plan-steps > :last-child")
        )
        self.faro("job kill 1")
        client.wait()

    def test_a_clean_job_shows_its_counters_and_partitions_and_no_trouble(self):
        result = self.open_report(
            "run max-temp --input weather.txt --output out --workers 2 --json -D typo=1"
        )
        counters = {
            name: f"{n:,}" for name, n in json.loads(result.stdout)["counters"].items()
        }
        self.assertEqual(
            dict(zip(self.texts("#counters dt"), self.texts("#counters dd"))), counters
        )
        self.assertEqual(
            self.texts("#partitions tbody td:nth-child(4)"), ["6", "0", "2"]
        )
        self.assertIn("never read -D typo", self.text("#warnings"))
        self.assertGreater(self.pixels("reduce"), 0)
        self.assertIn("planning", self.text(".legend"))
        planning = self.browser.find_element(By.CSS_SELECTOR, ".legend i.plan")
        self.assertIn(
            "107, 118, 136", planning.value_of_css_property("background-color")
        )
        self.assertEqual(
            [self.pixels(colour) for colour in ["retry", "backup", "failed"]], [0] * 3
        )

    @unittest.skipIf(IN_FIREFOX, "only Chromium can switch its colours")
    def test_faults_retries_and_backups_stand_out_in_light_and_dark(self):
        faults = "--fault kill-worker@after-map:1 --fault crash-task@reduce:0 --fault hang-task@map:4"
        self.open_report(f"run {SORT} --workers 2 {faults}")
        self.assertIn("on 3 workers", self.text("#timeline header"))
        self.assertEqual(len(self.texts("#incidents i.fault")), 3)
        self.assertEqual(len(self.texts("#incidents i.lost")), 1)
        backgrounds = set()
        for scheme in ["light", "dark"]:
            self.use_scheme(scheme)
            self.wait_until(
                lambda: all(map(self.pixels, ["retry", "backup", "failed", "fault"]))
            )
            backgrounds.add(
                self.browser.find_element(By.TAG_NAME, "body").value_of_css_property(
                    "background-color"
                )
            )
        self.assertEqual(len(backgrounds), 2)

    def test_the_keyboard_alone_reaches_attempts_incidents_and_the_shuffle(self):
        self.open_report(f"run {SORT} --workers 1 --fault crash-task@reduce:1")
        self.tab_to(".chart")
        for keys, attempt in [
            ([Keys.RIGHT], "plan on worker 1 finished"),
            ([Keys.RIGHT] * 2, "map 1 on worker 1 finished"),
            (["n"], "reduce 1 on worker 1 failed"),
            (["n"], "reduce 1, try 2 on worker 1 finished"),
            ([Keys.HOME, "+++++"], "plan on worker 1 finished"),
        ]:
            self.press(*keys)
            self.assertIn(attempt, self.text(".details"))
        self.assertEqual(self.pixels("retry"), 0)
        self.press("0")
        self.assertGreater(self.pixels("retry"), 0)
        self.tab_to("#incidents li:first-child button")
        self.press(Keys.ENTER)
        self.assertIn("reduce 1 on worker 1 failed", self.text(".details"))
        self.tab_to(".cells")
        self.press(*[Keys.UP] * 5, Keys.LEFT, Keys.DOWN, Keys.RIGHT)
        self.assertIn("from map 1 to reducer 1", self.text(".readout"))

    def test_a_failed_job_shows_stderr_and_file_names_as_text(self):
        self.write(MARKUP, "a line\n")
        printed = f"</script></pre>{MARKUP}"
        self.write("map.sh", f"printf '%s\\033[1m\\377\\n' '{printed}' >&2; exit 3")
        self.open_report(
            "streaming -output out -file map.sh -mapper 'sh map.sh' -input '<*'",
            status=1,
        )
        self.assertEqual(self.text(".badge"), "failed")
        self.assertEqual(self.text("main").count(f"{printed}\\x1b[1m\ufffd"), 1)
        self.assertIn(MARKUP, self.text("#error dd:not(:has(pre))"))
        self.assertEqual(self.texts("main :is(img, b, script)"), [])

    def test_a_long_stderr_opens_at_its_end_and_is_cut_between_characters(self):
        self.write("map.sh", "yes ééé | head -n 2001 >&2; echo cause >&2; exit 3")
        self.open_report(
            "streaming -input pairs.txt -output out -mapper 'sh map.sh'", status=1
        )
        log = self.text("#error .tail")
        self.assertNotIn("\ufffd", log)
        self.assertGreater(len(log.encode()), 8000)
        ends = "return ['.tail', '.tail span'].map((s) => document.querySelector(s).getBoundingClientRect().bottom)"
        frame, text = self.browser.execute_script(ends)
        self.assertLess(text, frame)
        self.assertIn("script-shipped", self.text("#warnings"))
        self.assertRegex(self.text("#counters"), r"Failed map tasks\s+4")

    def test_a_refused_job_replaces_an_earlier_report(self):
        job = "run sort --input numbers.txt --output out"
        self.open_report(job)
        self.open_report(job, status=1)
        self.assertEqual(self.text(".badge"), "failed")

    def test_a_reducer_with_nearly_half_of_the_records_stands_out_with_its_key(self):
        draw = random.Random(1).randrange
        lines = (
            "1990 0" if draw(100) < 45 else f"{draw(1000, 3000)} {draw(999)}"
            for _ in range(200_000)
        )
        self.write("skewed.txt", "\n".join(lines))
        self.open_report("run max-temp --input skewed.txt --output out --reducers 16")
        self.assertRegex(
            self.text("#partitions header"), r"7\.\d times the mean of records"
        )
        self.assertRegex(
            self.text("#partitions tbody tr:first-child"), r"9\d,\d{3}.* m?s"
        )
        self.assertIn("1990", self.text("#partitions code"))
        self.assertIn("1990", self.text("#warnings"))

    def test_right_to_left_fields_keep_their_order(self):
        fields = ["אבג", "דהו"]
        self.write("pairs.txt", "\t".join(fields))
        self.open_report("explain pair-group --input pairs.txt")
        first, second = self.browser.execute_script(FIND_LEFTS, ".chips li", fields)
        self.assertLess(first, second)
        self.assertEqual(len(self.texts(".step.line > code .tab")), 1)

    def test_explain_shows_its_filter_its_comparisons_and_the_line_that_failed(self):
        self.open_report("explain pair-group --input pairs.txt --comparisons")
        self.assertRegex(self.text("#story"), r"\) \? \(.*: (less|greater)")
        self.open_report("explain max-temp --input weather.txt --key 1995")
        self.assertIn("only the key 1995", self.text("#story header"))
        self.write("weather.txt", "1995 12\nwarm\n")
        self.open_report("explain max-temp --input weather.txt", status=1)
        self.assertEqual(self.text(".step.bad code"), "warm")

    @unittest.skipUnless(IN_FIREFOX, "it runs with the others that need conda-forge")
    def test_a_spark_job_has_a_report(self):
        self.environment["PATH"] = f"{ROOT}/build/spark/bin:{self.environment['PATH']}"
        self.environment["SPARK_LOCAL_IP"] = "127.0.0.1"
        self.write_all(".", QUERY_FILES)
        self.open_report(f"{QUERY} --engine spark --spark-master local[2]")
        self.assertIn("--engine spark", self.text("#summary pre"))
        self.assertEqual(self.rows_by_words(), QUERY_ROWS)
        self.assertIn("9 attempts", self.text("#timeline header"))
        self.assertEqual(len(self.texts("#partitions table")), 3)

    def test_explain_steps_through_the_records_by_keyboard(self):
        self.write("pairs.txt", f"b\t2\n{MARKUP}\t1\nb\t1\n")
        self.open_report("explain pair-group --input pairs.txt")
        self.assertEqual(self.texts("#story h3"), ["Map", "Partition", "Sort", "Group"])
        self.assertIn("Line 1 of pairs.txt becomes 1 record", self.text(".caption"))
        self.press("n", "n")
        expected = [f'("{MARKUP}", "1")', '("b", "1")', '("b", "2")']
        self.assertEqual(self.texts("[aria-current=step] .chips li"), expected)
        self.press(Keys.END)
        self.assertIn("the grouping comparator returns less", self.text(".caption"))
        self.assertEqual(self.texts("main :is(img, b, script)"), [])

    def test_ten_thousand_tasks_make_a_small_document(self):
        self.write("many.txt", "x\n" * 10_000)
        self.open_report(
            "streaming -input many.txt -output out -inputformat NLineInputFormat --no-sync --no-backup-tasks"
        )
        self.assertIn("10,002 attempts", self.text("#timeline header"))
        self.assertLess(
            self.browser.execute_script("return document.querySelectorAll('*').length"),
            500,
        )
        self.tab_to(".chart")
        self.press(Keys.END)
        self.assertIn("reduce 0 on worker", self.text(".details"))

    def test_the_live_page_follows_jobs_and_keeps_the_focus(self):
        self.browser.get(self.start_cluster())
        self.wait_for("No jobs yet", "#summary")
        self.assertEqual(len(self.texts("#workers li")), 2)
        self.write("weather.txt", "1995 12\n" + MARKUP + "\n")
        self.faro("submit max-temp --input weather.txt --output bad", status=1)
        self.faro(
            f"submit {SORT} --fault hang-task@reduce:1 --no-backup-tasks --detach"
        )
        self.wait_for("job 2, reduce 1", "#workers")
        self.wait_for("running", ".badge")
        self.wait_for("4,000", "#counters")
        self.tab_to(".chart")
        self.press(Keys.END)
        self.assertIn("reduce 1 on worker", self.text(".details"))
        self.tab_to("#jobs a[href='#1']")
        self.browser.execute_script(
            "getSelection().selectAllChildren(document.querySelector('h1'))"
        )
        shown = self.text(".tiles")
        self.wait_until(lambda: self.text(".tiles") != shown)
        self.assertEqual(
            self.browser.execute_script("return getSelection().toString()"), "sort"
        )
        self.faro("job kill 2")
        self.wait_for("killed", ".badge")
        self.assertIn("was stopped: the job ended", self.text(".details"))
        self.press(Keys.ENTER)
        self.wait_for(MARKUP, "#error")
        self.faro(f"submit {SORT} --fault hang-task@map:0 --no-backup-tasks --detach")
        self.wait_for("running", "#jobs")
        self.browser.execute_script("location.hash = 3")
        self.wait_for("job 3", "#summary")
        self.wait_for("job 3, map 0", "#workers")
        show_hung_map = "document.querySelector('#incidents button').click()"
        self.wait_until(lambda: self.texts("#incidents button"))
        self.browser.execute_script(show_hung_map)
        self.wait_for("is running", ".details")
        self.faro("cluster stop")
        self.wait_for("does not answer", "#trouble")
        self.assertEqual(self.text("#cluster"), "")
        self.assertNotIn("running", self.text("body"))

    def test_each_step_of_a_job_has_its_shuffle_and_its_story(self):
        self.write("words.txt", "b\na\nb\n")
        self.open_report(
            f"explain {built_job('ends_job')} -D job=histogram --input words.txt"
        )
        self.assertEqual(
            self.texts("#shuffle h2"), ["Shuffle of step 1", "Shuffle of step 2"]
        )
        self.assertEqual(
            self.texts("#story .stages h3"), 2 * ["Map", "Partition", "Sort", "Group"]
        )
        self.assertEqual(self.texts("#steps tbody th"), ["1", "2"])
        self.press(Keys.END)
        self.assertIn("2\t1", self.text("#story .stage.current"))

    def test_a_simulation_of_many_workers_is_marked_and_fits_a_screen(self):
        self.open_report(
            "simulate --scale-to 200G --reducers 500 --disk 40M --kill 50@5s",
            *("--profile", ROOT / "examples/terabyte_sort.json"),
            *("--sweep", "workers=100,2000"),
        )
        for section in ["#simulation", "#sweep", "#rates", "#timeline"]:
            self.assertIn("simulated", self.text(f"{section} header"))
        self.assertEqual(self.texts("#sweep tbody th"), ["100", "2000"])
        self.assertEqual(len(self.texts("#rates path")), 3)
        canvas = self.browser.find_element(By.CSS_SELECTOR, "#timeline canvas")
        self.assertLess(canvas.size["height"], 900)
        self.assertGreater(self.pixels("map", thin=True), 1000)


if __name__ == "__main__":
    unittest.main()
