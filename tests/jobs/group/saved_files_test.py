"""What people and their programs put around a table, and within its cells."""

import gzip
import random
import unittest

from support import GroupTest

SALES = "day,shop,sold\n2024-03-01,north,410.50\n2024-03-02,south,62.25\n2024-03-03,east,7.00\n"
SUMS = "--agg count,sum:sold"
SALES_SUMS = "count,sum_sold\n3,479.75\n"


def large_table(rows):
    pick = random.Random(rows)
    sold = [pick.randrange(1000) for _ in range(rows)]
    lines = (f"shop {pick.random()},{each}\n" for each in sold)
    return "shop,sold\n" + "".join(lines), sum(sold)


class SavedFilesTest(GroupTest):
    def said(self, table, options, expected):
        self.write("t.csv", table)
        done = self.shell(f"faro group t.csv {options}")
        self.assertEqual(done.stdout, expected, table)
        return done.stderr


class BelowTheTable(SavedFilesTest):
    def test_totals_are_left_out_with_any_label_or_none(self):
        for totals in [
            "Total,,479.75",
            ",,479.75",
            "Kokku,,479.75",
            "\n,Gesamt:,479.75",
            ",合計,479.75\n\nExported on March 5, 2024\nby the shop",
        ]:
            said = self.said(SALES + totals + "\n", SUMS + " --strict", SALES_SUMS)
            self.assertIn("without the row of totals", said)
        self.said(
            "shop;sold\na;1.000,50\nb;2,25\nSumme;1.002,75\n",
            SUMS,
            "count,sum_sold\n2,1002,75\n".replace(",", ";", 2),
        )

    def test_a_flag_keeps_the_last_rows_or_leaves_them_out(self):
        table = SALES + "Total,,479.75\n"
        self.said(table, SUMS + " --skip-footer 0", "count,sum_sold\n4,959.50\n")
        self.said(table, SUMS + " --skip-footer 2", "count,sum_sold\n2,472.75\n")

    def test_thin_evidence_keeps_the_row_and_is_a_doubtful_guess(self):
        table = "shop,sold\nnorth,4\nsouth,7\nkokku,11\n"
        self.assertIn(
            "--skip-footer 1", self.said(table, SUMS, "count,sum_sold\n3,22\n")
        )
        self.assert_refuses(table, SUMS + " --strict", "totals")

    def test_data_that_happens_to_add_up_is_data(self):
        for table, total in [
            ("shop,sold\na,10\nb,20\nc,30\n", 60),
            ("shop,sold\na,400\nb,700\na,1100\n", 2200),
            ("day,sold\n2024-03-01,400\n2024-03-02,700\n2024-03-03,1100\n", 2200),
            ("review,sold\ngood,4\nfine,3\na total waste of my money,5\n", 12),
            ("shop,sold\na,4\nb,7\n\nc,\n", 11),
            ("shop,sold\nShell,400\nBP,700\nTotal,300\n", 1400),
        ]:
            self.said(table, SUMS + " --strict", f"count,sum_sold\n3,{total}\n")

    def test_totals_of_large_files(self):
        for rows in (5000, 700_000):
            table, total = large_table(rows)
            expected = f"count,sum_sold\n{rows},{total}\n"
            self.said(
                table + f",{total}\n",
                SUMS + " --strict --split-size 64K" * (rows < 10_000),
                expected,
            )
            self.assertNotIn("totals", self.said(table, SUMS + " --strict", expected))

    def test_totals_of_compressed_files(self):
        for rows in (5000, 60_000):
            table, total = large_table(rows)
            self.write("t.csv.gz", gzip.compress(f"{table}Total,{total}\n".encode(), 1))
            expected = f"count,sum_sold\n{rows},{total}\n"
            self.assertEqual(self.group(f"t.csv.gz {SUMS} --skip-footer 1"), expected)
            if rows == 5000:
                self.assertEqual(self.group(f"t.csv.gz {SUMS}"), expected)
            else:
                self.assert_fails(f"t.csv.gz {SUMS}", "totals", "--skip-footer 1")

    def test_notes_are_left_out_and_a_row_that_is_cut_short_is_not(self):
        for notes in [
            "\nSource: the till\n",
            ",,\nSource: the till,,\n",
            "\n(3 rows)\n",
        ]:
            self.assertIn(
                "notes", self.said(SALES + notes, SUMS + " --strict", SALES_SUMS)
            )
        said = self.said(SALES + "Source: the till\n", SUMS, SALES_SUMS)
        self.assertIn("--skip-footer 0", said)
        self.assert_refuses(SALES + "2024-03-04,we", SUMS, "2 cells", "--skip-footer")


class WithinTheTable(SavedFilesTest):
    def test_a_second_header_row(self):
        options, expected = "--agg count,max:depth", "count,max_depth\n2,6\n"
        rows = "bay,4,7\nbay,6,8\n"
        for units in ["name,m,°C", ",(fathoms),"]:
            self.said(f"site,depth,t\n{units}\n{rows}", options + " --strict", expected)
        said = self.said(f"site,depth,t\ntext,deep,warm\n{rows}", options, expected)
        self.assertIn("--header-rows 1", said)
        table = f"site,depth,t\nname,fathoms,\n{rows}"
        self.assert_refuses(table, options + " --strict", "--header-rows 2")
        self.said(table, options + " --header-rows 2", expected)
        self.said(
            f"site,depth,t\nbay,m,m\n{rows}", "--agg count --strict", "count\n3\n"
        )

    def test_two_stray_quotes_are_a_doubtful_guess_and_an_address_is_not(self):
        table = 'k,note,n\na,"open,1\na,plain,2\na,pipe 5",4\n'
        self.assert_refuses(table, "--agg sum:n --strict", "--no-quoting")
        table = 'k,note,n\na,"1 Main St, Apt 4\nOslo, Norway",4\n'
        self.said(table, "--agg sum:n --strict", "sum_n\n4\n")

    def test_a_quote_within_a_cell_of_tsv_stays_bare(self):
        table = 'k\tsize\na\t5" nail\nb\t"""best"" nail"\n'
        self.said(table, "--by k", table)

    def test_amounts(self):
        cells = ["EUR 12.50", "3.00 EUR", "- €2.25", "+ €1.00", "'-5", "-EUR 0.25"]
        self.said(
            "k,n\n" + "".join(f"a,{cell}\n" for cell in cells),
            "--agg sum:n --strict",
            "sum_n\n9.00\n",
        )
        self.assert_refuses(
            "k,n\na,EUR 1.00\na,USD 5.00\n", "--agg sum:n --strict", "mixes"
        )

    def test_unix_times_where_a_time_is_asked_for(self):
        for zeros in ["", "000"]:
            table = "at\n" + "".join(
                f"{1709287200 + s}{zeros}\n" for s in (0, 60, 86400)
            )
            self.said(
                table,
                "--by at:day --agg count",
                "at,count\n2024-03-01,2\n2024-03-02,1\n",
            )
            self.said(
                table,
                "--sort at --session 30m --agg count",
                "session,count\n1,2\n2,1\n",
            )

    def test_zones_with_digits(self):
        table = "t\n2024-03-01 10:00 Etc/GMT+5\n2024-03-01T14:00:00Z\n"
        self.said(table, "--agg span:t", "span_t\n3600\n")

    def test_conditions_joined_by_a_word_are_refused(self):
        table = "k,shop\na,Salt and Pepper\nb,k=a or k=b\n"
        for condition in ["k=a or k=b", "k='a' OR k='b'", "k=a && shop!="]:
            self.assert_refuses(table, f'--where "{condition}"', "joins two", status=2)
        self.said(table, "--where 'shop=Salt and Pepper' --select k", "k\na\n")
        self.said(table, """--where 'shop="k=a or k=b"' --select k""", "k\nb\n")

    def test_a_pattern_matches_latin_1(self):
        for pattern in ["^Jos. D", "é"]:
            self.said(
                b"name\nJos\xe9 Diaz\nAnn Lee\n",
                f"--where 'name~{pattern}' --agg count",
                "count\n1\n",
            )

    def test_a_heading_like_excels_first_line_reads_back(self):
        self.write("t.jsonl", '{"sep=;":1}\n{"sep=;":2}\n')
        written = self.group("t.jsonl --output-format csv")
        self.said(written, "", written)

    def test_text_is_no_format_of_tables(self):
        self.assert_refuses(SALES, "--input-format text", "reads lines", status=2)

    def test_lz4_after_a_skippable_frame(self):
        self.write("t.csv", SALES)
        self.write("t.lz4", b"\x50\x2a\x4d\x18\x02\0\0\0hi")
        self.shell("lz4 -c t.csv >> t.lz4")
        self.assertEqual(self.group(f"t.lz4 {SUMS}"), SALES_SUMS)


class JsonLines(SavedFilesTest):
    def test_half_an_emoji(self):
        self.write("t.jsonl", r'{"k":"a","text":"\ud83d\ude00 \\ud83d cut \ud83d"}')
        self.assertEqual(
            self.group("t.jsonl --output-format csv"),
            "k,text\na,😀 \\ud83d cut \ufffd\n",
        )

    def test_a_dotted_key_beside_a_nested_field(self):
        self.write("t.jsonl", '{"k":3,"a.b":1,"a":{"b":2}}\n')
        self.assert_fails("t.jsonl --output-format csv", "a.b", "--select")
        self.assertEqual(
            self.group("t.jsonl --agg sum:k --output-format csv"), "sum_k\n3\n"
        )


class LakeFolders(SavedFilesTest):
    def test_they_are_refused_by_name(self):
        for name, log, data in [
            ("Delta", "_delta_log/0.json", "day=1"),
            ("Hudi", ".hoodie/hoodie.properties", "2024/03"),
            ("Iceberg", "metadata/v1.metadata.json", "data"),
        ]:
            for file in (log, f"{data}/a.parquet", f"{data}/b.parquet"):
                self.write(f"{name}/{file}", "")
            for given in ["", "--recursive", data, f"{data}/*.parquet"]:
                path = f"{name} {given}" if given.startswith("-") else f"{name}/{given}"
                self.assert_fails(path, f"table of {name}", "export")
            self.shell(f"rm -r {name}")


if __name__ == "__main__":
    unittest.main()
