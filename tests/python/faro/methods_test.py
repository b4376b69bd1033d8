"""The flags as methods, declared results, and what a table says of itself."""

import dataclasses
import re
import shlex
import shutil
import unittest
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Optional

from support import PackageTest, faro
from workbench import EXAMPLES

CLICKS = EXAMPLES / "tables/clicks.csv"


@dataclasses.dataclass
class Visit:
    user: str
    share: float
    left: Optional[date]  # noqa: UP045
    pages: "list[str]"


class Methods(PackageTest):
    def setUp(self):
        super().setUp()
        self.clicks = faro.read(CLICKS)
        self.users = self.clicks.group_by("user", sort="ts")

    def test_every_flag_is_a_method_or_an_option(self):
        flags = set(
            re.findall(
                r"^ +--([a-z-]+)",
                self.faro("group --help").stdout.partition("Report options")[0],
                re.MULTILINE,
            )
        )
        arguments = {"by", "start", "on", "within", "inner", "then", "output", "fault"}
        names = {flag.replace("-", "_") for flag in flags - arguments}
        self.assertGreater(len(names), 50)
        self.assertEqual(names - set(dir(faro.Table)) - faro._options.ALL, set())

    def test_methods_give_what_their_flags_do(self):
        by = "--by user --sort ts"
        for table, flags in [
            (
                self.clicks.add(s="ms / 1000", n=2).filter("s * n > 0.5"),
                "--add s=ms/1000 --add n=2 --filter 's * n > 0.5'",
            ),
            (
                self.users.scan(d="greatest(0, d + ms - 200)", start={"d": 0}),
                f"{by} --start d=0 --scan 'd=greatest(0, d + ms - 200)'",
            ),
            (
                self.users.number().lag("page").delta("ms").running_sum("ms"),
                f"{by} --number --lag page --delta ms --running-sum ms",
            ),
            (
                self.users.rank().lead("ms").fill("ms").rolling(w="2:sum:ms"),
                f"{by} --rank --lead ms --fill ms --rolling w=2:sum:ms",
            ),
            (self.users.session(timedelta(minutes=30)), f"{by} --session 30m"),
            (self.users.session("30m").agg("count"), f"{by} --session 30m --agg count"),
            (
                self.clicks.group_by("user").sort("ms:desc").top(1),
                "--by user --sort ms:desc --top 1",
            ),
            (
                self.clicks.sort("ms").head(2).drop("ts").rename(ms="t"),
                "--sort ms --head 2 --drop ts --rename ms=t",
            ),
            (
                self.clicks.group_by("ts:6h")
                .agg("count")
                .fill_gaps()
                .having("count<3"),
                "--by ts:6h --agg count --fill-gaps --having 'count<3'",
            ),
            (
                self.clicks.add(c="string_split(page, 'e')").explode("c"),
                """--add "c=string_split(page, 'e')" --explode c""",
            ),
            (
                self.clicks.join(CLICKS, on={"page": "event"}),
                f"--join {shlex.quote(str(CLICKS))} --on page=event",
            ),
            (self.users.exec("head -n 2"), f"{by} --exec 'head -n 2'"),
        ]:
            with self.subTest(flags):
                self.assertEqual(
                    self.written(table), self.faro(f"group {flags}", CLICKS).stdout
                )

    def test_added_columns_and_map_keep_the_groups(self):
        expected = [("u1", 1260), ("u2", 400), ("u3", 140)]
        added = self.users.lag(before="page").add(twice="ms * 2")
        self.assertEqual(list(added.agg("last:twice")), expected)
        self.assertEqual(
            list(added.apply(lambda user, rows: (user, [*rows][-1].twice))), expected
        )
        mapped = self.users.map(lambda row: {"twice": row.ms * 2})
        self.assertEqual(list(mapped.agg("last:twice")), expected)
        self.assertEqual(
            [row.session for row in mapped.session("30m")][:4], [1, 1, 2, 2]
        )
        self.assertEqual(next(iter(mapped)).keys(), ("twice",))

    def test_schema_runs_no_job(self):
        self.write("bad.csv", "a,b\n" + "1,x\n" * 9000 + "too,many,cells\n")
        table = faro.read("bad.csv").add(c="a * 1.5", d="[b]").group_by("b")
        self.assertEqual(table.schema, {"a": int, "b": str, "c": Decimal, "d": list})
        self.assertEqual(
            table.agg("count", "mean:a").schema,
            {"b": str, "count": int, "mean_a": float},
        )
        applied = table.apply(lambda *_: 1 / 0, schema={"t": datetime}).add(h="hour(t)")
        self.assertEqual(applied.schema, {"t": datetime, "h": int})
        joined = table.join(self.clicks.select("page", "ms"), on={"b": "page"})
        self.assertEqual(list(joined.schema), [*"abcd", "ms"])
        with self.assertRaisesRegex(faro.Error, "schema="):
            _ = table.apply(lambda *_: 1).schema
        with self.assertRaisesRegex(faro.Error, r"(?s)^add x: .*nope\n +\^"):
            _ = table.add(x="nope").schema

    def test_an_annotated_decimal_is_in_the_schema_and_keeps_its_places(self):
        @dataclasses.dataclass
        class Total:
            amount: Decimal

        def total(*_) -> Total:
            return Total(Decimal("1.50"))

        table = self.users.apply(total).top(1)
        self.assertEqual(table.schema, {"amount": Decimal})
        self.assertEqual(self.written(table), "amount\n1.50\n")

    def test_a_table_shows_itself(self):
        table = self.table("a,<b>\n" + "1,<script>\n" * 20).filter("a > 0")
        self.assertEqual(
            repr(table),
            "<faro.Table of t.csv\n  calculate: a > 0\n  -> a: int, <b>: str>",
        )
        page = table._repr_html_()
        self.assertEqual(page.count("<td>&lt;script&gt;</td>"), 10)
        self.assertIn("<th>&lt;b&gt;</th>", page)
        self.assertIn("none.csv", repr(faro.read("none.csv")))

    def test_declared_types_do_not_depend_on_the_values(self):
        def annotated(user, _) -> Iterator[Visit]:
            yield Visit(user, 1, None, [])

        row = '{"user":"u1","share":1.0,"left":null,"pages":[]}\n'
        for table in [
            self.users.apply(lambda user, _: (user, 1, None, []), schema=Visit),
            self.users.apply(lambda user, _: Visit(user, 1, None, [])),
            self.users.apply(annotated),
        ]:
            self.assertEqual(self.written(table.head(1), "o.jsonl"), row)
            self.assertEqual([each.y for each in table.add(y="left + 1")], [None] * 3)
        self.assertEqual(self.users.apply(annotated).schema["left"], date)
        self.assertEqual(
            self.written(self.users.apply(lambda *_: None, schema=Visit)),
            "user,share,left,pages\n",
        )

    def test_a_value_of_another_type_than_the_schemas_is_refused(self):
        error = self.failure(self.users.apply(lambda *_: {"n": "x"}, schema={"n": int}))
        self.assertIn("has 'n' as int, and the function gave 'x'", str(error))
        with self.assertRaisesRegex(TypeError, "the type of 'n'"):
            self.users.apply(print, schema={"n": set})

    def test_a_plain_value_comes_out_beside_its_key(self):
        table = self.users.apply(
            lambda _, rows: len([*rows]), schema={"user": str, "n": float}
        )
        self.assertEqual(self.written(table), "user,n\nu1,4.0\nu2,3.0\nu3,2.0\n")

    @unittest.skipUnless(shutil.which("mypy"), "scripts/lint installs mypy")
    def test_a_users_script_passes_strict_mypy(self):
        script = """
import faro
from collections.abc import Iterator

def peak(user: str, rows: faro.Rows[faro.Row]) -> Iterator[dict[str, int]]:
    yield {"peak": max(row.debt for row in rows)}

users: faro.Table = faro.read("t.csv").add(x="a * 2", y=1).group_by("user").sort("ts")
scanned = users.session("30m").lag("x").scan(debt="debt + x", start={"debt": 0})
kinds: dict[str, type] = scanned.apply(peak, schema={"peak": int}).head(3).schema
scanned.head("three")
"""
        self.write("script.py", script)
        self.environment["MYPYPATH"] = self.environment["PYTHONPATH"]
        found = self.command(
            "mypy", "--strict", "--cache-dir=/dev/null", "script.py", status=1
        ).stdout
        self.assertRegex(
            found, r'\Ascript.py:11: error: Argument 1 to "head".*\nFound 1 error'
        )


if __name__ == "__main__":
    unittest.main()
