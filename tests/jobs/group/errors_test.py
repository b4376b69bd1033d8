"""Each refusal names its cause, its place and its remedy, and prints no rows."""

import gzip
import io
import json
import unittest
import zipfile

from support import GroupTest

TABLE = "store,amount\na,1\nb,2\n"
MANY = "a,1\n" * 600_000  # More than is read to infer a type.
BAD_ROWS = {"c": "1 cell", "c,3,4": "3 cells", 'c,"3': "quote", '"c"d,3': "quote"}


class Usage(GroupTest):
    def test_an_unknown_column_lists_the_real_ones_and_the_nearest(self):
        for flag in [
            "--by ",
            "--sort ",
            "--select ",
            "--lag ",
            "--delta ",
            "--running-sum ",
            "--agg sum:",
        ]:
            with self.subTest(flag):
                self.assert_refuses(
                    TABLE,
                    f"--by store {flag}amuont",
                    "amuont",
                    "did you mean amount",
                    "store",
                    status=2,
                )

    def test_wrong_options(self):
        for options, phrase in {
            "--by 3": "store",
            "--by 0": "store",
            "--sort amount:dsc": "desc",
            "--sort amount:asc:desc": "[:asc|desc]",
            "--sort 'amount desc'": "COLUMN:desc",
            "--by store --top 0": "--top",
            "--by store --agg avg:amount": "mean",
            "--by store --agg sum": "sum:",
            "--by store --agg count --select store": "--select",
            "--by store --agg count --number": "--number",
            "--by store --session 30m": "--sort",
            "--sort store:text --session 30m": "store",
            "--sort amount --session soon": "soon",
            "--by store --delimiter ab": "--delimiter",
            "--by store --decimal dot": "point",
            "--by store --date-order ydm": "dmy",
            "--by store --encoding klingon": "klingon",
            "--by store --output o.xlsx": "cannot make a .xlsx",
            "--by store --output o.csv.gz --compress zstd": "gzip",
            "--by store --no-header": "--no-header",
        }.items():
            with self.subTest(options):
                self.assert_refuses(TABLE, options, phrase, status=2)

    def test_the_unit_of_a_gap_is_never_guessed(self):
        for table, gap, remedies in [
            ("t\n86400000\n", "30m", ["--session 1800 ", "--session 1800000 "]),
            ("t\n2024-03-04 10:00\n", "30", ["30s", "30m"]),
        ]:
            self.assert_refuses(table, f"--sort t --session {gap}", *remedies, status=2)

    def test_json_needs_an_output_file(self):
        self.write("t.csv", TABLE)
        self.assertIn("--output", self.shell("faro group t.csv --json", 2).stderr)

    def test_a_name_that_two_columns_have(self):
        self.assert_refuses("a,b,a\n1,2,3\n", "--by a", "1", "3", "number", status=2)
        self.assertEqual(self.group("t.csv --by b"), "a,b,a\n1,2,3\n")


class Files(GroupTest):
    def test_a_missing_file(self):
        self.assert_fails("absent.csv --by a", "absent.csv")

    def test_an_empty_file_is_remarked_on(self):
        self.write("t.csv", "")
        done = self.shell("faro group t.csv --by a")
        self.assertEqual((done.stdout, done.stderr), ("", "the input has no rows\n"))

    def test_a_first_row_of_values_is_not_taken_for_a_header(self):
        for table in ["a,5\nb,7\n", "a,2024-01-05\nb,2024-01-06\n", "k,2024\na,1\n"]:
            self.assert_refuses(table, "--by 1", "t.csv", "--no-header", "--skip-rows")
        for options in ["--by k", "--by 1 --skip-rows 0"]:
            self.assertEqual(self.group(f"t.csv {options}"), "k,2024\na,1\n")

    def test_a_row_of_data_is_not_taken_for_a_header_that_was_asked_for(self):
        self.assert_refuses(TABLE + "c,3\n", "--by b", "no column", status=2)

    def test_two_delimiters_that_fit_equally_well(self):
        self.assert_refuses(
            "a;1,5\nb;2,5\n", "--no-header --by 1", "--delimiter semicolon"
        )

    def test_workbooks_and_parquet_are_refused_by_name(self):
        book = io.BytesIO()
        with zipfile.ZipFile(book, "w") as archive:
            archive.writestr("[Content_Types].xml", "<Types/>")
            archive.writestr("xl/workbook.xml", "<workbook/>")
        for name, data, phrase in [
            ("t.xlsx", book.getvalue(), "workbook"),
            ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "workbook"),
            ("t.parquet", b"PAR1\x15\x04\x15" + bytes(60) + b"PAR1", "Parquet"),
        ]:
            self.write(name, data)
            self.assert_fails(f"{name} --by a", name, phrase)
            self.assert_fails(f"- --by a < {name}", phrase)

    def test_utf16_names_the_flag(self):
        for encoding in ["utf-16", "utf-16le"]:
            self.assert_refuses(
                TABLE.encode(encoding), "--by store", "t.csv", "--encoding"
            )

    def test_bytes_that_are_not_of_the_encoding(self):
        self.assert_refuses(
            b"a,b\n1,2\n\x81\x20,3\n",
            "--by a --encoding shift_jis",
            "t.csv",
            "shift_jis",
        )
        self.assert_refuses(
            TABLE.encode("utf-16")[:-1], "--by store --encoding utf-16", "t.csv"
        )

    def test_a_truncated_archive(self):
        self.write("t.gz", gzip.compress((TABLE + MANY).encode())[:-30])
        self.assert_fails("t.gz --by store", "t.gz")

    def test_a_file_that_lacks_a_column(self):
        self.write("other.csv", "store,price\nc,3\n")
        self.assert_refuses(TABLE, "other.csv --by store", "other.csv", "amount")
        self.assertEqual(
            self.group("t.csv other.csv --by store --select store"), "store\na\nb\nc\n"
        )

    def test_a_later_files_extra_column_is_not_dropped_in_silence(self):
        self.write("other.csv", "store,amount,tax\nc,3,1\n")
        self.assert_refuses(
            TABLE, "other.csv --by store", "other.csv", "tax", "--select"
        )


class Rows(GroupTest):
    def test_a_bad_row_is_named_by_file_and_line(self):
        for row, phrase in BAD_ROWS.items():
            for options in ["", "--split-size 5"]:
                with self.subTest(row=row, options=options):
                    table = f"Title\r\n\r\nstore,amount\r\na,1\r\n\r\nb,2\r\n{row}\r\nd,4\r\n"
                    self.assert_refuses(
                        table,
                        f"--by store {options}",
                        "t.csv, line 7",
                        phrase,
                        "--skip-bad-records",
                    )

    def test_the_header_of_a_second_file_that_was_joined_on(self):
        for mark in ["", "\ufeff"]:
            self.assert_refuses(
                2 * (mark + TABLE), "--by store", "t.csv, line 4", "repeats the header"
            )

    def test_lines_within_cells_count(self):
        self.assert_refuses(
            'store,amount\n"a\n\nb",1\nc\n', "--by store", "t.csv, line 5"
        )

    def test_a_bad_row_is_named_in_any_kind_of_input(self):
        table = TABLE + MANY + "c\n"
        self.write("t.gz", gzip.compress(table.encode()))
        self.write("t.utf16", table.encode("utf-16"))
        self.assert_refuses(table, "--by store --split-size 500K", "t.csv, line 600004")
        self.assert_fails("t.gz --by store", "t.gz, line 600004")
        self.assert_fails("- --by store < t.csv", "stdin, line 600004")
        self.assert_fails(
            "t.utf16 --by store --encoding utf-16", "t.utf16, line 600004"
        )

    def test_bad_rows_are_skipped_up_to_the_number_allowed(self):
        for row in BAD_ROWS:
            with self.subTest(row):
                self.write("t.csv", f"store,amount\nb,2\n{row}\na,1\n")
                done = self.shell("faro group t.csv --by store --skip-bad-records 1")
                self.assertEqual(done.stdout, TABLE)
                self.assertIn("t.csv, line 3", done.stderr)
        self.assert_refuses(
            TABLE + "c\nd\n", "--by store --skip-bad-records 1", "--skip-bad-records"
        )

    def test_a_header_narrower_than_its_rows_is_no_title(self):
        self.assert_refuses(
            "store,amount\na,1,x,x\nb,2,y,y\nc,3,z,z\n",
            "--by store",
            "t.csv, line 2",
            "4 cells",
        )

    def test_a_row_over_the_limit(self):
        self.assert_refuses(
            TABLE + "c," + "9" * 3_000_000,
            "--by store --memory 16M",
            "t.csv",
            "--memory",
        )

    def test_json_has_the_place(self):
        self.write("t.csv", TABLE + "c\n")
        done = self.shell("faro group t.csv --by store --json --output o.csv", 1)
        error = json.loads(done.stdout)["error"]
        self.assertEqual((error["line"], error["text"]), (4, "c"))
        self.assertFalse((self.folder / "o.csv").exists())


class Values(GroupTest):
    def test_a_later_value_that_does_not_fit_names_the_flag(self):
        self.assert_refuses(
            TABLE + MANY + "c,x9\n",
            "--sort amount",
            "t.csv, line 600004",
            "x9",
            "amount:text",
        )
        self.assertEqual(
            self.group("t.csv --sort amount:text:desc --top 1"), "store,amount\nc,x9\n"
        )

    def test_numbers_with_a_stray_word_are_not_sorted_as_text(self):
        self.assert_refuses(
            "k,v\na,9\nb,tbd\nc,10\n", "--sort v", "t.csv, line 3", "--null tbd"
        )
        self.assert_refuses(
            "k,v\nb,B2\na,9\nc,10\n", "--sort v", "t.csv, line 2", "B2", "v:text"
        )
        self.assert_refuses(
            "k,v\na,2024-02-28\nb,2024-02-30\n",
            "--sort v",
            "t.csv, line 3",
            "not a date",
        )

    def test_placeholders_do_not_make_a_column_text(self):
        self.assert_refuses("k,v\na,?\nb,?\nc,-\nd,9\n", "--sort v", "--null '?'")
        self.assertEqual(self.result("v\nNA\nEU\n", "--sort v"), "v\nEU\nNA\n")

    def test_dates_with_no_year_are_not_sorted_as_text(self):
        for cell in ["4 March", "Mar 4 13:05:00"]:
            self.assert_refuses(f"k,v\na,{cell}\n", "--sort v", cell, "not a date")

    def test_a_column_that_starts_empty_is_not_taken_for_text(self):
        table = "k,v\n" + "a,\n" * 900_000 + "b,10\nc,9\n"
        self.assertEqual(self.result(table, "--sort v --top 1"), "k,v\nc,9\n")

    def test_text_cannot_be_summed(self):
        for options in ["--agg sum:v", "--agg mean:v", "--running-sum v", "--delta v"]:
            self.assert_refuses(
                "k,v\na,1\nb,x\n", f"--by k {options}", "t.csv, line 3", "not a number"
            )

    def test_two_readings_name_the_flag(self):
        for table, value, flag in [
            ("k,v\na,03/04/2024\nb,05/06/2024\n", "03/04/2024", "--date-order"),
            ("k,v\na,24-03-15\nb,23-12-20\n", "24-03-15", "year is first"),
            ('k,v\na,"1,234"\nb,5\n', "1,234", "--decimal"),
            ("k;v\na;1,234\nb;5\n", "1,234", "--decimal"),
            ("k;v\na;1.234\nb;5\n", "1.234", "--decimal"),
            ("k,v\n" + MANY + 'b,"1,234"\n', "1,234", "--decimal"),
        ]:
            with self.subTest(table[:30]):
                self.assert_refuses(table, "--sort v", "t.csv", value, flag)
                self.assert_fails("t.csv --sort v --skip-bad-records 9", value, flag)

    def test_a_column_in_two_conventions(self):
        self.assert_refuses(
            "k,v\na,13/04/2024\nb,04/13/2024\n",
            "--sort v",
            "t.csv, line 3",
            "--date-order",
        )
        self.assert_refuses(
            "k;v\na;1,5\nb;2.5\n", "--sort v", "t.csv, line 2", "--decimal"
        )

    def test_one_files_convention_is_not_taken_for_anothers(self):
        self.write("de.csv", "k;v\na;1,5\n")
        self.assert_refuses("k,v\nb,1.234\n", "de.csv --agg sum:v", "--decimal")

    def test_a_huge_exponent_can_be_sorted_but_not_summed(self):
        self.assert_refuses(
            "k,v\na,1e999999999\nb,1\n", "--agg sum:v", "t.csv, line 2", "limit"
        )
        self.assertEqual(self.group("t.csv --sort v --select k"), "k\nb\na\n")


if __name__ == "__main__":
    unittest.main()
