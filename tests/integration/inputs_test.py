"""What any job can read: tables with typed cells, and pipes."""

import gzip
import os
import unittest

from workbench import EXAMPLES, WorkbenchTest, built_job, to_bytes

TYPED = (
    f"run {built_job('ends_job')} -D job=typed --output out.csv --one-file --overwrite"
)
HEADER = "name,count,price,time,paid\n"


class TablesTest(WorkbenchTest):
    def echo(self, table, options=""):
        self.write("t.csv", table)
        self.faro(f"{TYPED} --input t.csv {options}")
        return self.read("out.csv").removeprefix(HEADER)

    def error(self, table, options="", status=1):
        self.write("t.csv", table)
        return self.faro_json(f"{TYPED} --input t.csv {options}", status=status)[
            "error"
        ]

    def test_cells_become_fields_and_empty_ones_are_missing(self):
        rows = '"a,""b""\nc",-7,1.5,2024-03-01 09:00:00.25+01:00,TRUE\n,0,,,\n'
        self.assertEqual(
            self.echo(HEADER + rows),
            '"a,""b""\nc",-7,1.5,2024-03-01T08:00:00.25Z,true\n,0,,,\n',
        )

    def test_a_spreadsheets_export_gives_the_same_fields(self):
        table = "\ufeffSales;;;;;\r\nPaid;Note;Time;Price;Count;Name\r\nfalse;x;31.01.2024;1.234,5;3;é\r\n"
        row = "é,3,1234.5,2024-01-31T00:00:00Z,false\n"
        self.assertEqual(self.echo(table), row)
        self.assertEqual(self.echo(table.encode("utf-16-le"), "--encoding UTF-16"), row)

    def test_several_files_go_by_column_name(self):
        self.write("in/1.csv", HEADER + "a,1,,,\n")
        self.write(
            "in/2.tsv.gz",
            gzip.compress(b"count\tpaid\ttime\tprice\tname\n2\t\t\t\tb\n"),
        )
        self.faro(f"{TYPED} --input in")
        self.assertEqual(self.read("out.csv"), HEADER + "a,1,,,\nb,2,,,\n")

    def test_splits_fall_between_rows_even_where_cells_look_like_rows(self):
        rows = "".join(f'"x,{n},,,\ny,1,,,\n",{n},,,\n' for n in range(90_000))
        self.assertTrue(self.echo(HEADER + rows, "--split-size 300K") == rows)

    def test_a_cell_that_does_not_fit_is_named_by_file_line_and_column(self):
        for cell in ["many", "1.5", "", "2147483648"]:
            with self.subTest(cell):
                error = self.error(f'{HEADER}"a\nb",1,,,\nc,{cell},,,\n')
                self.assertEqual((error["file"], error["line"]), ("t.csv", 4))
                self.assertIn("column count", error["message"])

    def test_bad_rows_can_be_skipped(self):
        table = HEADER + "a,1,,,\nb,x,,,\nc,3\nd,4,,,\n"
        self.assertEqual(self.echo(table, "--skip-bad-records 2"), "a,1,,,\nd,4,,,\n")

    def test_a_missing_column_is_refused_with_those_that_there_are(self):
        error = self.error("name,count,cost,time,paid\na,1,,,\n", status=2)
        self.assert_says(error["message"] + error["hint"], '"price"', "cost")

    def test_a_date_with_two_readings_needs_a_flag(self):
        table = HEADER + "a,1,,01/02/2024,\n"
        self.assertIn("--date-order", str(self.error(table)))
        self.assertEqual(
            self.echo(table, "--date-order dmy"), "a,1,,2024-02-01T00:00:00Z,\n"
        )

    def test_a_job_on_lines_refuses_the_flags_for_tables(self):
        self.write("t.csv", "a\n")
        refused = self.faro("run sort --input t.csv --output o --no-header", status=2)
        self.assertIn("reads lines", refused.stderr)

    def test_the_example_on_the_record_interface_keeps_first_rows(self):
        job = f"run {built_job('distinct')} -D column=visitor --reducers 1 --output out"
        self.faro(job, "--input", EXAMPLES / "tables/events.csv")
        self.assertEqual(
            self.read("out/part-r-00000.csv"),
            "visitor,time,page\nv1,2024-03-01 09:04:30,search\nv2,2024-03-01 09:15:00,home\n",
        )


class ArchivesTest(WorkbenchTest):
    """They are long enough for a thread to read ahead."""

    TEXT = b"".join(b"%d\n" % (n % 1000) for n in range(3_000_000))

    def test_every_member_is_read_whatever_its_header_holds(self):
        self.write("a long name", self.TEXT[:3890])
        named = to_bytes(self.shell("gzip -c 'a long name'").stdout)
        self.write(
            "in.gz", gzip.compress(self.TEXT, 1) + 1000 * named + gzip.compress(b"")
        )
        self.faro("run wordcount --input in.gz --output out --one-file")
        self.assertEqual(set(self.read("out").split()[1::2]), {"4000"})

    def test_late_damage_fails_the_job(self):
        whole = gzip.compress(self.TEXT, 1)
        for fault, archive in {
            "truncated": whole[:-3],
            "damaged": whole[:-8] + bytes(8),
        }.items():
            self.write("in.gz", archive)
            self.assert_says(
                self.faro("run wordcount --input in.gz --output out", status=1).stderr,
                "in.gz",
                fault,
            )


class PipesTest(WorkbenchTest):
    def test_stdin_fifos_and_files_are_read_in_the_order_given(self):
        self.write("last.csv", HEADER + "c,3,,,\n")
        self.write("first.csv", HEADER + "a,1,,,\n")
        self.write("second.csv", HEADER + "b,2,,,\n")
        os.mkfifo(self.folder / "fifo")
        self.shell(
            f"gzip < second.csv > fifo & faro {TYPED} --input - fifo last.csv < first.csv"
        )
        self.assertEqual(self.read("out.csv"), HEADER + "a,1,,,\nb,2,,,\nc,3,,,\n")

    def test_an_error_names_the_stream_and_not_its_copy(self):
        failed = self.shell(
            "printf '1995 1\\nwarm\\n' | faro run max-temp --input - --output o", 1
        )
        self.assertIn("stdin, line 2", failed.stderr)
        self.assertNotIn(str(self.scratch), failed.stderr)

    def test_a_stream_is_left_unread_if_the_output_would_be_refused(self):
        self.write("out/mine", "")
        script = "echo kept | { faro run sort --input - --output out || cat; }"
        self.assertEqual(self.shell(script).stdout, "kept\n")


class RecordsTest(WorkbenchTest):
    PLACES = f"run {built_job('ends_job')} -D job=places --input in --output - --split-size 70"

    def places(self, options=""):
        lines = self.faro(f"{self.PLACES} {options}").stdout.splitlines()
        return [(n, int(at), int(size)) for n, at, size in map(str.split, lines)]

    def test_a_line_knows_its_offset_in_any_split(self):
        text = "\ufeff" + "ab\r\n" * 100
        self.write_all("in", {"a": text, "b.gz": gzip.compress(text.encode())})
        offsets = [0, *range(7, 403, 4)]
        self.assertEqual(
            self.places(), [(name, at, 2) for name in ("a", "b.gz") for at in offsets]
        )

    def test_a_whole_file_is_one_record_whatever_it_holds(self):
        binary = bytes(range(256)) * 2
        self.write_all("in", {"a": binary, "b": "", "c.gz": gzip.compress(b"x\ny\n")})
        self.assertEqual(
            self.places("-D length=0"), [("a", 0, 512), ("b", 0, 0), ("c.gz", 0, 4)]
        )

    def test_records_of_a_fixed_length_cross_splits_and_a_short_one_is_an_error(self):
        self.write("in/a", b"\0\n\r\xff" * 250)
        self.assertEqual(
            self.places("-D length=100"), [("a", at, 100) for at in range(0, 1000, 100)]
        )
        failed = self.faro(f"{self.PLACES} -D length=300", status=1)
        self.assert_says(failed.stderr, "in/a", "100 bytes", "300")


if __name__ == "__main__":
    unittest.main()
