"""Every operation against DuckDB's window functions.

scripts/soak runs this, with a Python that has DuckDB.
"""

import random
import unittest
from decimal import Decimal

import duckdb
import random_cases as cases
import step_cases
from oracle import length
from step_cases import order, value
from support import GroupTest

SEEDS = 25


def aggregate(function, column, window="whole"):
    if not column:
        return f"count(*) OVER {window}"
    name, number = f'"{column.name}"', value(column)
    if function == "span":
        return f"max({number}) OVER {window} - min({number}) OVER {window}"
    if function.startswith("p"):
        return f"quantile_cont({number}::DOUBLE, {function[1:]} / 100) OVER {window}"
    call = {
        "count": f"count({name})",
        "sum": f"sum({number})",
        "mean": f"avg({number})",
        "stddev": f"stddev_samp({number})",
        "median": f"median({number}::DOUBLE)",
        "mode": f"first({name} ORDER BY times_{column.name} DESC, {number}, {name})",
        "distinct": f"count(DISTINCT {number})",
        "min": f"first({name} ORDER BY {number} NULLS LAST, {name})",
        "max": f"first({name} ORDER BY {number} DESC NULLS LAST, {name} DESC)",
        "first": f"first_value({name})",
        "last": f"last_value({name})",
        "collect": f"string_agg(replace(replace(coalesce({name}, ''), '\\', '\\\\'), '|', '\\|'), '|')",
    }[function]
    return f"{call} OVER {window}"


def rolling(query, partition, window, function, column):
    if window.isdigit():
        within = ", ".join([*order(query.sort), "id::INT"])
        frame = f"ORDER BY {within} ROWS {int(window) - 1} PRECEDING"
        return aggregate(function, column, f"(PARTITION BY {partition} {frame})")
    frame = f"ORDER BY {order(query.sort)[0]} RANGE {length(window)} PRECEDING"
    return f"if(time IS NULL, NULL, {aggregate(function, column, f'(PARTITION BY {partition} {frame})')})"


def delta(column):
    return f"{value(column)} - lag({value(column)}) OVER w"


def to_sql(query):
    partition = ", ".join(map(value, query.by)) or "true"
    within = ", ".join([*order(query.sort), "id::INT"])
    frame = f"ORDER BY {within} ROWS BETWEEN UNBOUNDED PRECEDING AND"
    window = f"WINDOW w AS (PARTITION BY {partition} {frame} CURRENT ROW)"
    starts = (
        f"abs({delta(query.sort[0])}) > {query.gap()}" if query.session else "false"
    )
    leads = "".join(
        f'lead("{c.name}") OVER w AS lead_{i}, ' for i, c in enumerate(query.leads)
    )
    ranked = f"SELECT *, {leads}row_number() OVER w AS n, coalesce({starts}, false) AS starts FROM t {window}"
    session = (
        f'if("{query.sort[0].name}" IS NULL, NULL, 1 + sum(starts::INT) OVER w)'
        if query.session
        else "1"
    )
    kept = f"SELECT *, {session} AS session FROM ({ranked}) WHERE n <= {query.top or 'n'} {window}"
    if query.aggregates:
        times = [
            f"count({value(c)}) OVER (PARTITION BY {partition}, session, {value(c)}) AS times_{c.name}"
            for function, c in query.aggregates
            if function == "mode"
        ]
        kept = f"SELECT {', '.join(['*', *times])} FROM ({kept})"
        cells = [f'"{c.name}"' for c in query.by] + (
            ["session"] if query.session else []
        )
        cells += [aggregate(*a) for a in query.aggregates]
    else:
        cells = [f'"{name}"' for name in query.select or cases.HEADER]
        cells += ["n"] if query.number else []
        cells += [f'lag("{c.name}") OVER w' for c in query.lags]
        cells += [delta(c) for c in query.deltas]
        cells += [f"sum({value(c)}) OVER w" for c in query.running_sums]
        cells += ["session"] if query.session else []
        if query.rank:
            cells.append(
                f"rank() OVER (PARTITION BY {partition} ORDER BY {', '.join(order(query.sort)) or 'true'})"
            )
        cells += [f"lead_{i}" for i in range(len(query.leads))]
        cells += [f'last_value("{c.name}" IGNORE NULLS) OVER w' for c in query.fills]
        cells += [rolling(query, partition, *each) for each in query.rolling]
    return f"""
        SELECT {", ".join(cells)} FROM ({kept})
        {window}, whole AS (PARTITION BY {partition}, session {frame} UNBOUNDED FOLLOWING)
        {"QUALIFY row_number() OVER whole = 1" if query.aggregates else ""}
        ORDER BY {", ".join([*order(query.by), "n"])}"""


class AgainstDuckDb(GroupTest):
    def setUp(self):
        super().setUp()
        self.db = self.enterContext(
            duckdb.connect(config={"autoinstall_known_extensions": False})
        )
        self.db.execute("SET TimeZone = 'UTC'")

    def load(self, name, rows):
        self.write(name, cases.to_csv(rows))
        self.db.execute(
            f"""CREATE OR REPLACE TABLE {name[0]} AS FROM read_csv(?, header = true,
                all_varchar = true, delim = ',', quote = '"', escape = '"', new_line = '\\n')""",
            [str(self.folder / name)],
        )

    def assert_agrees(self, output, sql, skipped=0):
        """Numbers that DuckDB computed are compared by value. Its means are doubles."""
        found = [row[skipped:] for row in cases.from_csv(output)[1:]]
        expected = self.db.execute(sql).fetchall()
        self.assertEqual(len(found), len(expected))
        for row, wanted_row in zip(found, expected):
            for cell, wanted in zip(row, wanted_row, strict=True):
                if isinstance(wanted, float):
                    self.assertAlmostEqual(
                        float(cell), wanted, delta=1e-9 * (1 + abs(wanted))
                    )
                elif isinstance(wanted, int | Decimal):
                    self.assertEqual(Decimal(cell), wanted, row)
                else:
                    self.assertEqual(cell, "" if wanted is None else str(wanted), row)

    def test_every_operation(self):
        for operation in cases.OPERATIONS:
            for seed in range(SEEDS):
                rng = random.Random(f"{operation} {seed}")
                self.load("t.csv", [cases.HEADER, *cases.table(rng, 150)])
                query = cases.query(rng, operation)
                command = f"t.csv {cases.arguments(rng, query)} --split-size 1K"
                with self.subTest(operation=operation, seed=seed, command=command):
                    self.assert_agrees(self.group(command), to_sql(query))

    def test_filters_buckets_joins_and_steps(self):
        for kind in step_cases.KINDS:
            for seed in range(SEEDS):
                rng = random.Random(f"{kind.__name__} {seed}")
                table = cases.table(rng, 150)
                case = kind(rng, table)
                for name, rows in (
                    case.files | {"t.csv": [cases.HEADER, *table]}
                ).items():
                    self.load(name, rows)
                with self.subTest(seed=seed, flags=case.flags):
                    output = self.group(f"t.csv {case.flags} --split-size 1K")
                    # DuckDB spells a bucket's start otherwise.
                    self.assert_agrees(output, case.sql, int(kind is step_cases.bucket))


if __name__ == "__main__":
    unittest.main()
