"""How cells become values, and values cells."""

import traceback
import unittest
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from support import PackageTest, faro

MANY = 6000  # More than the rows from which types are inferred.
NOON = datetime.fromisoformat("2024-03-01 12:00")


class ValuesTest(PackageTest):
    def seen(self, table):
        """The values of column v, as a function gets them."""
        return [row.shown for row in table.map(lambda row: {"shown": repr(row.v)})]

    def column(self, cells, **options):
        return self.table(
            "n,v\n" + "".join(f'1,"{cell}"\n' for cell in cells), **options
        )

    def test_each_inferred_type(self):
        for cells, values in [
            (["1", "-20", "", "NA", "9" * 30], [1, -20, None, None, int("9" * 30)]),
            (["1", "2.50", "1e3", "-inf"], [1.0, 2.5, 1000.0, float("-inf")]),
            (["$1,200.50", "(3)"], [1200.5, -3.0]),
            (["007", "12"], ["007", "12"]),
            (["+4712345678"], ["+4712345678"]),
            (["NA", "é", "", " x "], ["NA", "é", None, " x "]),
            (["2024-03-01", "1969-12-31"], [date(2024, 3, 1), date(1969, 12, 31)]),
            (["13/03/2024", "1/3/2024"], [date(2024, 3, 13), date(2024, 3, 1)]),
            (
                ["2024-03-01T12:00:00.25", "2024-03-01"],
                [NOON + timedelta(seconds=0.25), NOON.replace(hour=0)],
            ),
            (
                ["2024-03-01 13:00:00+01:00", "2024-03-01 12:00:00Z"],
                [NOON.replace(tzinfo=UTC)] * 2,
            ),
            (["13:05:00", "1:00:00"], ["13:05:00", "1:00:00"]),
        ]:
            with self.subTest(cells):
                table, expected = self.column(cells), list(map(repr, values))
                self.assertEqual(self.seen(table), expected)
                self.assertEqual([repr(row.v) for row in table], expected)

    def test_each_given_type(self):
        for kind, cells, values in [
            (int, ["007", "NULL"], [7, None]),
            (float, ["1"], [1.0]),
            (Decimal, ["0.10", "-12"], [Decimal("0.10"), Decimal(-12)]),
            (str, ["12"], ["12"]),
            (bool, ["yes", "False", ""], [True, False, None]),
            (date, ["2024-03-01 12:00"], [NOON.date()]),
            (datetime, ["2024-03-01"], [NOON.replace(hour=0)]),
        ]:
            with self.subTest(kind):
                self.assertEqual(
                    self.seen(self.column(cells, types={"v": kind})),
                    list(map(repr, values)),
                )

    def test_a_given_type_orders_too(self):
        for kind, order in [(int, [9, 10]), (str, ["10", "9"])]:
            table = self.column([10, 9], types={"v": kind})
            self.assertEqual(
                [row.v for row in table.group_by("v").apply(lambda v, _: {"v": v})],
                order,
            )
            self.assertEqual([row.v for row in table.group_by([], sort="v")], order)

    def test_equal_keys_are_one_group(self):
        counts = (
            self.column(["1.5", "1.50", "2"])
            .group_by("v")
            .apply(lambda v, rows: (v, len(list(rows))))
        )
        self.assertEqual(list(counts), [(1.5, 2), (2.0, 1)])

    def test_json_keeps_strings_apart_from_numbers(self):
        for cells, values in [
            (['"12"', '""', "null"], ["12", "", None]),
            (["12", "null"], [12, None]),
            (["true", "false"], [True, False]),
            (['"2024-03-01 12:00:00"'], [NOON]),
        ]:
            table = self.table(
                "".join(f'{{"v":{cell}}}\n' for cell in cells), "t.jsonl"
            )
            self.assertEqual(self.seen(table), list(map(repr, values)))

    def test_a_late_value_of_another_kind_loses_nothing(self):
        self.assertEqual(
            self.seen(self.column([1] * MANY + ["2.5"]))[-2:], ["1", "2.5"]
        )
        self.assertEqual(
            self.seen(self.column([""] * MANY + ["2"]))[-2:], ["None", "2"]
        )
        with self.assertWarnsRegex(
            faro.FaroWarning, "column v is text in some rows.*types={'v': str}"
        ):
            self.assertEqual(self.seen(self.column([1] * MANY + ["007"]))[-1], "'007'")
        self.assertEqual(next(iter(self.column([1] * MANY + ["007"]))).v, "1")

    def test_a_bad_value_is_an_error_at_its_line_only_if_it_is_read(self):
        table = self.column([1, 2, "A12", 4])
        groups = table.group_by("n")
        error = self.failure(
            groups.apply(lambda _, rows: {"sum": sum(row.v for row in list(rows))})
        )
        self.assertEqual((error.file, error.line), ("t.csv", 4))
        self.assert_says(
            str(error), '"A12" in column v is not a number', "types={'v': str}"
        )
        self.assertEqual(
            self.written(groups.apply(lambda _, rows: rows)),
            "n,v\n1,1\n1,2\n1,A12\n1,4\n",
        )
        with self.assertWarnsRegex(faro.FaroWarning, "line 4"):
            self.assertEqual(
                self.seen(faro.read("t.csv", skip_bad_records=1)), ["1", "2", "4"]
            )

    def test_an_ambiguous_value_that_makes_its_column_text_is_a_warning(self):
        for cell in ["70,000", "01/03/2024"]:
            with (
                self.subTest(cell),
                self.assertWarnsRegex(faro.FaroWarning, f"(?s)taken as text.*{cell}"),
            ):
                self.assertEqual([row.v for row in self.column([cell])], [cell])

    def test_a_misspelt_attribute_is_answered_with_the_columns(self):
        with self.assertRaises(AttributeError) as raised:
            list(self.column([1]).map(lambda row: {"v": row.V}))
        told = "".join(traceback.format_exception(raised.exception))
        self.assertIn("the row's columns are n, v", told)

    def test_results_keep_their_types_and_their_bytes(self):
        values = {
            "int": -(2**63),
            "float": 0.1,
            "digits": "123",
            "empty": "",
            "marked": "a\x01",
            "none": None,
            "flag": True,
            "decimal": Decimal("1.10"),
            "date": NOON.date(),
            "time": NOON + timedelta(microseconds=1),
            "zoned": NOON.replace(tzinfo=UTC),
            "latin1": "\udce9",
        }
        results = self.column([1]).map(lambda _: values)
        for table in [
            results,
            results.group_by("digits").top(1),
            results.map(lambda row: row),
        ]:
            self.assertEqual(repr(dict(next(iter(table)))), repr(values))

    def test_options_are_those_of_group(self):
        self.write("t.csv", "title\n1|2,5|-\n".encode("utf-16"))
        options = {
            "encoding": "utf-16",
            "delimiter": "|",
            "skip_rows": 1,
            "no_header": True,
            "decimal": "comma",
            "null": ["-"],
        }
        self.assertEqual(list(faro.read("t.csv", **options)), [(1, 2.5, None)])
        with self.assertRaisesRegex(TypeError, "did you mean delimiter?"):
            faro.read("t.csv", delimeter=";")


if __name__ == "__main__":
    unittest.main()
