"""A file as people save it gives the clean file's result."""

import bz2
import csv
import gzip
import unittest

from random_cases import as_faro_writes, to_csv
from support import GroupTest
from workbench import to_text

ROWS = [
    ["store", "item", "amount"],
    ["Zürich", "tea, green", "10"],
    ["Bern", '12" plate', "9.5"],
    ["Zürich", "cup", "9"],
    ["Bern", "a; b | c", "-2"],
]
GROUPED = [ROWS[i] for i in (0, 4, 2, 3, 1)]
QUERY = "--by store --sort amount"
CLEAN = to_csv(ROWS)
HEADER, _, BODY = CLEAN.partition("\n")


class Layouts(GroupTest):
    def assert_all_clean(self, forms, options=QUERY, delimiter=","):
        for name, text in forms.items():
            with self.subTest(name):
                self.assertEqual(
                    self.result(text, options), as_faro_writes(GROUPED, delimiter)
                )

    def test_any_delimiter_line_ending_and_quoting(self):
        for delimiter in ",;\t|":
            forms = {
                repr((delimiter, ending, quoting)): to_csv(
                    ROWS, delimiter, ending, quoting
                )
                for ending in ["\n", "\r\n", "\r"]
                for quoting in [csv.QUOTE_MINIMAL, csv.QUOTE_ALL]
            }
            self.assert_all_clean(forms, delimiter=delimiter)

    def test_marks_blank_rows_and_spaces(self):
        self.assert_all_clean(
            {
                "BOM": "\ufeff" + CLEAN,
                "BOM before a quote": "\ufeff" + to_csv(ROWS, quoting=csv.QUOTE_ALL),
                "no last ending": CLEAN.rstrip(),
                "mixed endings": CLEAN.replace("\n", "\r\n", 2),
                "doubled CR": to_csv(ROWS, ending="\r\r\n"),
                "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n \n"),
                "rows of empty cells": ",,\n"
                + CLEAN.replace("\n", '\n,,\n"","",""\n,\n'),
                "a delimiter ends each row": to_csv(ROWS, ending=",\n"),
                "empty columns at the right": to_csv(ROWS, ending=",,,\n"),
                "spaces around headers": " store ,item\u00a0, amount \n" + BODY,
                "a space after each comma": "".join(
                    ", ".join(to_csv([[c]], ending="") for c in row) + "\n"
                    for row in ROWS
                ),
            }
        )

    def test_title_rows(self):
        titles = [
            "Sales report\n",
            "Sales report,,\n,,\n",
            "Sales,Q1,2024\n",
            "Sales, by store\n\n",
            '"Sales\nby store"\n',
            'The "best" stores; all regions\nExported:,2024-01-05\n\n',
            "Report,Sales,\nPeriod,Q1,\n,,\n",
            "# exported 2024-01-05\n# by the till\n",
        ]
        self.assert_all_clean({title: title + CLEAN for title in titles})
        self.assert_all_clean(
            {"semicolons": "Sales, net, Q1\n" + to_csv(ROWS, ";")}, delimiter=";"
        )

    def test_excels_sep_line(self):
        for delimiter in ";,\t^":
            table = to_csv(ROWS, delimiter, "\r\n")
            forms = {
                line: line + table
                for line in [f"sep={delimiter}\r\n", f'\ufeff"sep={delimiter}"\r\n']
            }
            self.assert_all_clean(forms, delimiter=delimiter)

    def test_columns_by_number_or_in_another_case(self):
        for options in ["--by 1 --sort 3", "--by STORE --sort Amount:NUM:Asc"]:
            self.assert_all_clean({options: CLEAN}, options)

    def test_a_name_may_hold_anything(self):
        table = '"a,b",c:d,2024,Größe,x,X\n1,2,3,4,5,6\n'
        for name, cell in {
            "a,b": 1,
            "c:d": 2,
            "2024": 3,
            "GRÖßE": 4,
            "x": 5,
            "X": 6,
        }.items():
            with self.subTest(name):
                found = self.result(
                    table,
                    f"--by '{name}' --sort '{name}:desc' --agg 'sum:{name}' --skip-rows 0",
                )
                self.assertEqual(found.split("\n")[1], f"{cell},{cell}")

    def test_a_heading_wrapped_over_two_lines(self):
        found = self.result(
            '"Net\namount",k\n2,a\n1,b\n', "--sort 'net amount' --select k"
        )
        self.assertEqual(found, "k\nb\na\n")

    def test_flags_override_what_is_detected(self):
        self.assert_all_clean(
            {"colon": to_csv(ROWS, ":")}, f"{QUERY} --delimiter :", ":"
        )
        self.assert_all_clean(
            {"tab": to_csv(ROWS, "\t")}, f"{QUERY} --delimiter tab", "\t"
        )
        self.assert_all_clean(
            {"skip": "a,b,c\nd,e,f\n" + CLEAN}, f"{QUERY} --skip-rows 2"
        )
        self.assertEqual(
            self.result(BODY, "--no-header --by 1 --sort 3"), to_csv(GROUPED[1:])
        )
        self.assertEqual(
            self.result('k\tv\nb\t"x\na\t"y" z\n', "--by k --no-quoting"),
            'k\tv\na\t"y" z\nb\t"x\n',
        )

    def test_one_line_says_what_was_detected(self):
        self.write("t.csv", "Sales\n\n" + to_csv(ROWS, ";"))
        printed = self.shell(f"faro group t.csv {QUERY}").stderr
        lines = [line for line in printed.splitlines() if "semicolon" in line]
        self.assertEqual(len(lines), 1, printed)
        self.assert_says(
            lines[0], "t.csv", "header below 1 title row", "amount as numbers"
        )
        self.assertEqual(self.shell(f"faro group t.csv {QUERY} --quiet").stderr, "")

    def test_a_single_column(self):
        self.assertEqual(
            self.result("name\nb\na\nb\n", "--by name --agg count"),
            "name,count\na,1\nb,2\n",
        )

    def test_a_column_with_no_name(self):
        self.assertEqual(self.result(",k\n0,b\n1,a\n", "--by k"), ",k\n1,a\n0,b\n")

    def test_a_header_is_not_mistaken_for_a_title(self):
        self.assertEqual(
            self.result("k,,\nb,1,x\na,2,y\n", "--by k"), "k,,\na,2,y\nb,1,x\n"
        )

    def test_commas_in_the_cells_of_other_delimiters(self):
        for delimiter in ";\t|":
            table = "name, full#city, state#n\nLee, B#Austin, TX#1,5\nKim, A#Reno, NV#2,5\n".replace(
                "#", delimiter
            )
            found = self.result(table, "--by 'name, full' --select n")
            self.assertEqual(found, "n\n2,5\n1,5\n")

    def test_compressed_files(self):
        data = ("\ufeffTitle\n" + CLEAN).encode()
        self.write("t.csv.gz", gzip.compress(data[:40]) + gzip.compress(data[40:]))
        self.write("t.csv.bz2", bz2.compress(data))
        self.write("t.csv", data)
        self.shell("zstd -q t.csv")
        for name in ["t.csv.gz", "t.csv.bz2", "t.csv.zst", "- < t.csv.gz"]:
            self.assertEqual(self.group(f"{name} {QUERY}"), to_csv(GROUPED))

    def test_eight_bit_text_passes_through(self):
        self.assertEqual(
            self.result(CLEAN.encode("cp1252"), QUERY),
            to_text(to_csv(GROUPED).encode("cp1252")),
        )

    def test_other_encodings_are_converted_on_request(self):
        for encoding in ["utf-16", "utf-16le", "utf-32", "cp1252"]:
            self.assert_all_clean(
                {encoding: CLEAN.encode(encoding)}, f"{QUERY} --encoding {encoding}"
            )
        table = (
            "k|v\nポ|表\n"  # In Shift JIS, the second byte of ポ is that of the bar.
        )
        self.assertEqual(
            self.result(table.encode("shift_jis"), "--by k --encoding shift_jis"), table
        )

    def test_several_files_are_matched_by_name(self):
        self.write("a.csv", to_csv(ROWS[:2]))
        others = [["Amount ", "STORE", "item"]] + [[r[2], r[0], r[1]] for r in ROWS[2:]]
        self.write("b.csv", "\ufeffTitle\n" + to_csv(others, ";", "\r\n"))
        self.write("c.csv", HEADER)
        self.write("d.csv", "")
        self.assertEqual(
            self.group(f"a.csv b.csv c.csv d.csv {QUERY}"), to_csv(GROUPED)
        )
        self.assertEqual(self.group(f"'*.csv' {QUERY}"), to_csv(GROUPED))


class Values(GroupTest):
    def assert_ascending(self, cells, options="", delimiter=";"):
        with self.subTest(cells):
            rows = [[cell, str(i)] for i, cell in enumerate(cells)]
            table = to_csv([["v", "i"], *rows[::-1]], delimiter)
            self.assertEqual(
                self.result(table, f"--sort v {options}"),
                to_csv([["v", "i"], *rows], delimiter),
            )

    def test_numbers(self):
        for delimiter in ",;":
            for cells in [
                ["-10", "-9", "+2", " 3 ", "010", ""],
                ["1e-3", ".5", "2.", "1.5E+1", "100"],
                ["-1,5", "0,25", "1,234", "9", "10"],
                ["9", "999.5", "1,234", "1,234,567.5"],
                ["9", "999,5", "1.234", "1.234.567,5"],
                ["9", "1,234", "1,000,000"],
                ["9,5", "1 000", "12\u00a0000,5", "100\u202f000"],
                ["9.5", "1'000", "12’000.5"],
                ["($20.00)", "-$3.50", "$9.00", "$1,200.00"],
                ["9,50 €", "10,00 €"],
                ["9%", "10.5%"],
            ]:
                self.assert_ascending(cells, delimiter=delimiter)

    def test_dates(self):
        for cells in [
            [
                "2024-01-01T09:00:00+09:00",
                "2023-12-31T20:00:00-05:00",
                "2024-01-01 02:00Z",
            ],
            ["2024/1/9", "2024/1/10", "2024/10/1"],
            ["9 Jan 2024", "10-Feb-24", "April 1, 2024", "Sept. 3rd 2024"],
            ["04/03/2024", "03/04/2024", "13/04/2024"],
            ["03/04/2024", "04/03/2024", "04/13/2024"],
            ["31.12.2023 23:59", "1.2.2024 9:05", "1.2.2024 10:00"],
            ["12/31/99 12:05 AM", "12/31/99 9:00 AM", "12/31/99 1:00 PM", "1/2/00"],
            ["9:05", "10:00", "13:00:01"],
        ]:
            self.assert_ascending(cells)

    def test_flags_settle_what_the_data_does_not(self):
        self.assert_ascending(["1,234", "5"], "--decimal comma")
        self.assert_ascending(["5", "1,234"], "--decimal point")
        self.assert_ascending(["04/03/2024", "03/04/2024"], "--date-order dmy")
        self.assert_ascending(["03/04/2024", "04/03/2024"], "--date-order mdy")

    def test_three_places_are_decimals_between_commas_or_tabs(self):
        self.assert_ascending(["1.234", "5"], delimiter=",")
        self.assert_ascending(["1.234", "5"], delimiter="\t")

    def test_a_value_far_down_may_settle_the_order_of_dates(self):
        for first in ["03/04/2024", "04/04/2024"]:
            table = "v,i\n" + f"{first},a\n" * 50_000 + "04/03/2024,b\n13/04/2024,c\n"
            self.assertEqual(
                self.result(table, "--sort v --top 1"), "v,i\n04/03/2024,b\n"
            )

    def test_a_gap_in_time_takes_compact_dates_as_dates(self):
        found = self.result("t\n20240131\n20240201\n", "--sort t --session 2d")
        self.assertEqual(found, "t,session\n20240131,1\n20240201,1\n")

    def test_results_have_the_columns_decimal_mark(self):
        self.assertEqual(
            self.result("k;v\na;1.000,5\na;0,25\n", "--by k --agg sum:v"),
            "k;sum_v\na;1000,75\n",
        )
        self.assertEqual(
            self.result('k,v\na,"1,5"\n', "--by k --agg sum:v"), 'k,sum_v\na,"1,5"\n'
        )


if __name__ == "__main__":
    unittest.main()
