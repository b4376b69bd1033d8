"""Random expressions over random tables give what DuckDB gives. SEEDS=N runs more."""

import contextlib
import math
import os
import random
import unittest
from datetime import timedelta

from workbench import rerun_in

rerun_in("parquet-peers")

import duckdb
from random_expressions import COLUMNS, FORMS, random_expression, random_value
from recipes import TABLES, read_recipes
from support import GroupTest

SEEDS = int(os.environ.get("SEEDS", "8"))
ROWS = 40
EXPRESSIONS = 120


def agree(found, expected):
    if isinstance(expected, timedelta) and isinstance(found, int):
        found = timedelta(microseconds=found)  # As DuckDB reads Arrow's durations.
    if isinstance(found, float) or isinstance(expected, float):
        return None not in (found, expected) and math.isclose(
            found, expected, rel_tol=1e-9, abs_tol=1e-9
        )
    return found == expected


class RandomExpressions(GroupTest):
    def setUp(self):
        super().setUp()
        self.db = self.enterContext(duckdb.connect())
        self.enterContext(contextlib.chdir(self.folder))

    def make_table(self, draw, name):
        """Returns its columns. CSV has no lists, and its floats would be read as decimals."""
        kinds = [kind for kind in COLUMNS if name.endswith("parquet") or kind != "list"]
        columns = [(column, kind) for kind in kinds for column in COLUMNS[kind][0]]
        types = ", ".join(f"{column} {COLUMNS[kind][1]}" for column, kind in columns)
        self.db.execute(f"create or replace table t (id bigint, {types})")
        rows = [
            [n, *(random_value(draw, kind) for _, kind in columns)] for n in range(ROWS)
        ]
        self.db.executemany(
            f"insert into t values ({', '.join('?' * len(rows[0]))})", rows
        )
        self.db.execute(f"copy t to '{name}'")
        return [column for column, _ in columns]

    def cases(self, draw, columns, kinds, count):
        """Each is an expression and DuckDB's values. It leaves out those that DuckDB refuses."""
        cases = []
        for _ in range(count):
            text = random_expression(
                draw, draw.choice(kinds), draw.randint(1, 3), columns
            )
            with contextlib.suppress(duckdb.Error):
                found = self.db.execute(f"select {text} from t order by id").fetchall()
                cases.append((text, [row[0] for row in found]))
        self.assertGreater(len(cases), 0.7 * count)
        return cases

    def each_table(self):
        for seed in range(SEEDS):
            name = ["t.parquet", "t.csv"][seed % 2]
            draw = random.Random(seed)
            yield draw, name, self.make_table(draw, name)

    def test_added_columns(self):
        for draw, name, columns in self.each_table():
            cases = self.cases(draw, columns, list(FORMS), EXPRESSIONS)
            adds = [f"--add=c{n}={text}" for n, (text, _) in enumerate(cases)]
            self.faro(
                f"group {name} --types x=float --types y=float --output o.parquet --overwrite",
                *adds,
            )
            for n, (text, expected) in enumerate(cases):
                query = self.db.execute(f"select c{n} from 'o.parquet' order by id")
                found = [row[0] for row in query.fetchall()]
                with self.subTest(name=name, expression=text):
                    for row, pair in enumerate(zip(found, expected, strict=True)):
                        self.assertTrue(agree(*pair), f"row {row}: {pair}")

    def test_filters(self):
        for draw, name, columns in self.each_table():
            for text, values in self.cases(draw, columns, ["bool"], 10):
                with self.subTest(name=name, filter=text):
                    found = self.faro(
                        f"group {name} --select id --types x=float --types y=float",
                        f"--filter={text}",
                    )
                    kept = [str(row) for row, holds in enumerate(values) if holds]
                    self.assertEqual(found.stdout.split()[1:], kept)

    def test_each_recipes_sql_gives_what_the_page_shows(self):
        def plain(cell):
            with contextlib.suppress(ValueError):
                return round(float(cell), 9)
            return cell.replace("T", " ")

        for recipe in read_recipes():
            with self.subTest(recipe.command), contextlib.chdir(TABLES):
                self.db.sql(recipe.sql).write_csv(str(self.folder / "o.csv"))
                found, shown = (
                    [list(map(plain, line.split(","))) for line in text.splitlines()]
                    for text in (self.read("o.csv"), recipe.output)
                )
                self.assertEqual(found, shown)


if __name__ == "__main__":
    unittest.main()
