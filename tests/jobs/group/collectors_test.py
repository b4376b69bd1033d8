"""Aggregates and --top agree with the oracle, whether the hash table holds all, some or little."""

import json
import random
import unittest

import random_cases as cases
from oracle import Column, Query, evaluate
from support import GroupTest

HEADER = ["key", "time", "amount", "note"]
AMOUNT, NOTE = Column("amount", "num"), Column("note")
ENDS = [("first", NOTE), ("last", NOTE)]
AGGREGATES = [
    ("count", None),
    ("sum", AMOUNT),
    ("mean", AMOUNT),
    ("min", AMOUNT),
    ("max", NOTE),
    *ENDS,
]


def table_of(groups, rows):
    """With many ties, and now and then a number or a cell that the table cannot hold."""
    rng = random.Random(groups)
    rare = ["9" * 30, "0.123456789012345678", "900000000000000000", "1e3", "7.0", ""]
    return [
        [
            f"k{rng.randrange(groups)}",
            str(rng.randrange(3)),
            rng.choice(rare) if rng.random() < 0.01 else str(rng.randrange(-9, 9)),
            "x" * (3000 if rng.random() < 0.001 else rng.randrange(40)) + str(number),
        ]
        for number in range(rows)
    ]


class Collectors(GroupTest):
    def check(self, query, table):
        """Returns the counters."""
        self.write("t.csv", cases.to_csv([HEADER, *table]))
        flags = "--by key" + (" --sort time" if query.sort else "")
        flags += f" --top {query.top}" if query.top else ""
        for function, column in query.aggregates:
            flags += f" --agg {function}" + (f":{column.name}" if column else "")
        result = self.group(
            f"t.csv {flags} --workers 1 --memory 16M --json --output o.csv --overwrite"
        )
        self.assert_same_rows(
            cases.from_csv(self.read("o.csv"), ","), evaluate(query, HEADER, table)
        )
        return json.loads(result)["counters"]

    def test_every_way_gives_the_same_rows(self):
        order = [Column("key")], [Column("time", "num")]
        for query in [Query(*order, aggregates=AGGREGATES), Query(*order, top=3)]:
            with self.subTest(query=query):
                held = self.check(query, table_of(50, 20_000))
                self.assertEqual(held["Hashed records"], 20_000)
                self.assertLess(held["Spilled Records"], 1000)
                given_up = self.check(query, table_of(50_000, 100_000))
                self.assertIn(given_up["Hashed records"], range(1, 100_000))

    def test_a_row_too_large_for_what_the_table_leaves_keeps_its_place(self):
        table = [["a", "1", "1", note] for note in ["x", "y" * 600_000, "z"]]
        self.check(Query([Column("key")], aggregates=ENDS), table)
        self.check(Query([Column("key")], aggregates=ENDS), table[:2])
        self.check(Query([Column("key")], top=2), table)

    def test_a_sort_with_no_groups_is_shared_by_the_reducers(self):
        self.write(
            "t.csv",
            "n,pad\n"
            + "".join(f"{n * 7919 % 90_000},{'x' * 200}\n" for n in range(90_000)),
        )
        result = json.loads(
            self.group("t.csv --sort n --select n --workers 2 --json --output o.csv")
        )
        self.assertEqual((result["reduce"]["tasks"], result["warnings"]), (4, []))
        self.assertEqual(self.read("o.csv").split()[1:], list(map(str, range(90_000))))

    def test_explain_names_the_collector(self):
        self.write("t.csv", "k,n\na,1\n")
        for flags, collector in {
            "--agg count": "fold",
            "--top 1": "top",
            "": "sort",
        }.items():
            story = json.loads(self.group(f"t.csv --by k {flags} --explain --json"))
            self.assertEqual(story["collector"], collector)


if __name__ == "__main__":
    unittest.main()
