"""Tables as programs and people write them, and the guesses that are in doubt."""

import datetime
import unittest

from tables import DOUBT, TableTest
from workbench import built_job


def column(*cells):
    return "".join(f"{cell}|x\n" for cell in ["v", *cells])


class MissingValues(TableTest):
    def test_the_usual_words_are_missing_among_numbers_and_dates(self):
        words = ["NA", "N/A", "#N/A", "NaN", "NULL", "None", r"\N", "null"]
        done = self.assert_gives(
            column(4.5, *words, 12),
            "--agg count,sum:v,mean:v,min:v",
            "count|sum_v|mean_v|min_v\n10|16.5|8.25|4.5\n",
        )
        self.assertIn("v as numbers, with 8 missing (NA)", done.stderr)
        days = ["2024-03-01", "2024-01-09", "NA"]
        self.assert_gives(column(*days[::-1]), "--sort v:desc", column(*days))

    def test_in_text_they_are_text(self):
        self.assert_gives(
            "c,n\nNA,1\nNO,2\nNA,4\n,8\n",
            "--by c --agg sum:n,min:c",
            "c,sum_n,min_c\nNA,5,NA\nNO,2,NO\n,8,\n",
        )

    def test_null_names_others_for_any_column_and_rows_keep_them(self):
        table = "k,v\n?,-999\n,4\na,?\na,1\n"
        nulls = "--null '?' --null=-999"
        self.assert_gives(table, f"--by k --agg sum:v {nulls}", "k,sum_v\na,1\n,4\n")
        self.assert_gives(table, f"--sort v {nulls}", "k,v\na,1\n,4\n?,-999\na,?\n")

    def test_the_hint_for_another_word_is_null_and_nothing_that_changes_the_answer(
        self,
    ):
        done = self.assert_refuses(
            column(9, "unknown", 10), "--sort v", "--null unknown"
        )
        self.assertNotIn(":text", done.stderr)
        self.assertNotIn("--skip-bad-records", done.stderr)

    def test_a_job_gets_an_empty_optional(self):
        self.write("t.csv", "name,count,price,time,paid\nNA,1,NaN,NULL,?\n")
        self.faro(
            f"run {built_job('ends_job')} -D job=typed --input t.csv --null ? --output o"
        )
        self.assertEqual(self.read("o/part-m-00000.csv").splitlines()[1], "NA,1,,,")


class Times(TableTest):
    def assert_orders(self, *cells, options=""):
        self.assert_gives(column(*cells[::-1]), f"--sort v {options}", column(*cells))

    def assert_apart(self, first, second, seconds, options=""):
        self.assert_gives(
            column(first, second),
            f"--delta v:date --select x {options}",
            f"x|delta_v\nx|\nx|{seconds}\n",
        )

    def test_the_time_may_come_first(self):
        self.assert_apart("2021-03-02", "23:10:05 2 Mar 2021", 83405)
        self.assert_apart("2021-03-02", "1:05 AM - Mar 2, 2021", 3900)
        self.assert_apart("2021-03-20", "3pm EST on 20/03/2021", 72000)

    def test_a_month_and_a_year(self):
        self.assert_orders("Nov-87", "Jan-90", "Mar-04")
        self.assert_orders("11/1987", "01/1990", "3/2004")

    def test_zones_by_name(self):
        for time, seconds in {
            "09:00 EST": 14 * 3600,
            "09:00:00 CEST": 7 * 3600,
            "09:00+02:00[Europe/Oslo]": 7 * 3600,
            "09:00 America/New_York": 13 * 3600,
            "09:00:00 +0530 IST": 12600,
            "09:00:00 GMT-0700 (Pacific Daylight Time)": 16 * 3600,
        }.items():
            with self.subTest(time):
                self.assert_apart("2024-07-01", f"2024-07-01 {time}", seconds)

    def test_lengths_of_time(self):
        self.assert_orders("-0:05:00", "9:15:00", "24:06:00", "125:02:00")
        for length, seconds in {
            "1 day, 2:03:04.5": 93784.5,
            "-1 days +23:00:00": -3600,
            "1.02:03:04": 93784,
            "P1DT2H0.25S": 93600.25,
            "1h30m15.5s": 5415.5,
            "250ms": 0.25,
        }.items():
            with self.subTest(length):
                self.assert_apart("0:00:00", length, seconds)

    def test_a_pattern_covers_the_rest_and_only_the_columns_that_it_fits(self):
        self.assert_gives(
            "a,b\n2024-01-02,10h00 3 Feb\n2024-01-02,09h30 29 Feb\n2024-01-01,00h00 1 Dec\n",
            "--sort a,b:desc --select b --time-format '%Hh%M %d %b'",
            "b\n00h00 1 Dec\n09h30 29 Feb\n10h00 3 Feb\n",
        )
        self.assert_orders("2024-02-01", "2024-01-02", options="--time-format %Y-%d-%m")
        pattern = "--time-format '%y%m%d_%H%M%S.%f %Z' --century 1900"
        self.assert_apart(
            "660101_000000.0 UTC", "660101_000001.25 PST", 28801.25, pattern
        )
        self.assert_refuses(column(1), "--time-format %K", "%K", status=2)


class Doubts(TableTest):
    def assert_doubts(self, table, options, phrases, settled, expected, name=None):
        """`settled` takes the place of the options."""
        done = self.group(table, f"{options} --quiet", name)
        self.assert_says(done.stderr, "warning: ", DOUBT, *phrases)
        self.assert_refuses(
            None, f"{options} --strict", "--strict", *phrases, name=name
        )
        self.assert_gives(None, settled, expected, name)

    def test_text_that_looks_like_numbers_or_times(self):
        for cells in [
            ("3 days", "21 days"),
            ("$8.2M", "$140M"),
            ("Q1 2023", "Q1 2024"),
        ]:
            self.assert_doubts(
                column(*cells[::-1]),
                "--sort v",
                ["column v", "--sort v:natural", "--sort v:text"],
                "--sort v:natural",
                column(*cells),
            )

    def test_names_and_codes_are_no_such_text(self):
        for cells in [
            ("u10", "u9"),
            ("2024-Q1", "2024-Q2"),
            ("3fa9c1e07b2d", "c81e728d9d4c"),
        ]:
            self.assert_gives(column(*cells[::-1]), "--sort v", column(*cells))

    def test_versions_that_could_be_dates(self):
        versions = column("1.4.10", "1.15.12", "2.1.10")
        self.assert_doubts(
            versions, "--sort v", ["version", "v:natural"], "--sort v:natural", versions
        )

    def test_a_two_digit_year_in_the_future_however_late_it_comes(self):
        year = (datetime.datetime.now(datetime.UTC).year + 2) % 100
        table = column(*["9/30/04"] * 6000, f"6/14/{year}")
        self.assert_doubts(
            table,
            "--agg max:v",
            ["column v", "--century", "line 6002"],
            f"--agg max:v --century 19{year}",
            "max_v\n9/30/04\n",
        )

    def test_a_month_whose_year_could_be_a_day(self):
        table = column("Dec-03", "Jan-24")
        self.assert_doubts(
            table,
            "--agg max:v",
            ["%b-%d"],
            "--agg max:v --time-format %b-%d",
            "max_v\nDec-03\n",
        )

    def test_minutes_that_could_be_hours(self):
        patterns = "--time-format %M:%S --time-format %H:%M:%S"
        table = column("1:02:03", "4:30")
        self.assert_doubts(
            table,
            "--agg max:v",
            ["%M:%S"],
            f"--agg max:v {patterns}",
            "max_v\n1:02:03\n",
        )

    def test_a_zone_with_several_meanings(self):
        table = column("2024-03-01 09:00 IST", "2024-03-01 08:00 CET")
        self.assert_doubts(table, "--sort v", ["IST"], "--sort v:date", table)

    def test_sums_of_different_units(self):
        for cells, phrase, total in [
            (["$5", "€5"], "$ and €", "10"),
            (["5%", "5"], "percentages", "5.05"),
            ([1] * 6000 + ["5%"], "percentages", "6000.05"),
        ]:
            self.assert_doubts(
                column(*cells),
                "--agg sum:v",
                [phrase, "--agg sum:v:num"],
                "--agg sum:v:num",
                f"sum_v\n{total}\n",
            )
        self.assert_gives(column("$5", "7", "($2)"), "--agg sum:v", "sum_v\n10\n")

    def test_a_quote_that_swallows_rows(self):
        table = 'item\tn\n"Retro lamp\t2\ncable\t5\nscreen 27"\t1\n'
        flags = ["--no-quoting", "line 2"]
        self.assert_doubts(
            table,
            "--agg sum:n",
            flags,
            "--agg sum:n --no-quoting",
            "sum_n\n8\n",
            "t.tsv",
        )
        self.assert_gives(None, """--agg sum:n --escape '"' """, "sum_n\n1\n", "t.tsv")

    def test_a_header_that_nothing_confirms(self):
        count = "--by 1 --agg count"
        self.assert_doubts(
            "u1,home\nu1,cart\n",
            count,
            ["--no-header"],
            f"{count} --no-header",
            "u1,2\n",
        )
        self.assert_gives("user,n\nu1,4\n", count, "user,count\nu1,1\n")

    def test_a_sparse_first_row(self):
        table = "id,,\na,b,c\nd,e,f\n"
        self.assert_doubts(
            table,
            "--agg count",
            ["title", "line 1"],
            "--agg count --skip-rows 0",
            "count\n2\n",
        )
        self.assert_gives(table, "--by b --agg count", "b,count\ne,1\n")

    def test_a_comment_as_wide_as_a_row(self):
        table = "k,v\n# twice, in fact\na,b\n"
        self.assert_doubts(
            table,
            "--agg count",
            ["--comment"],
            "--agg count --comment '#'",
            "count\n1\n",
        )
        self.assert_gives(table, "--agg count --comment ''", "count\n2\n")


class Shapes(TableTest):
    def test_comments_anywhere(self):
        table = (
            "# Trial\n" * 300 + "# units: a, b, kg\nk,p,v\nL,A,4\n# again\nL,B,3\n#\n"
        )
        self.assert_gives(table, "--by 1 --agg sum:v", "k,sum_v\nL,7\n")
        self.assert_gives(
            "## meta\n#id\tv\n#1\t2\n", "--by id --agg sum:v", "#id\tsum_v\n#1\t2\n"
        )
        self.assert_gives("# x,y\n1,2\n", "--agg sum:x", "sum_# x\n1\n")

    def test_a_named_comment_may_hold_anything(self):
        table = "k,v\n" + '// a,"b\na,1\n' * 3000
        self.assert_gives(
            table, "--agg sum:v --comment // --split-size 1K", "sum_v\n3000\n"
        )
        self.assert_refuses("k,v\na,1\n#b\n", "--agg count", "line 3", "--comment")

    def test_extra_empty_cells_at_the_right(self):
        self.assert_gives("k,v\na,1,,\nb,2\nc,3, \n", "--agg sum:v", "sum_v\n6\n")
        self.assert_refuses(
            "k,v\na,1\nb,2\nc,3,4\n", "--agg sum:v", "line 4", "3 cells"
        )

    def test_short_rows(self):
        table = "k;v;w\na;1;x\nb;2\nc\n"
        self.assert_refuses(table, "--sort v", "line 3", "--ragged")
        self.assert_gives(table, "--sort v --ragged", "k;v;w\na;1;x\nb;2;\nc;;\n")
        self.assert_gives(
            "a,1\nb,2,x\nc,3\n", "--ragged --no-header", "a,1,\nb,2,x\nc,3,\n"
        )

    def test_rs_header_is_one_cell_short(self):
        self.assert_gives(
            "t\tn\ng1\tleaf\t7\ng2\tleaf\t2\n",
            "--sort n",
            "\tt\tn\ng2\tleaf\t2\ng1\tleaf\t7\n",
        )
        self.assert_gives(
            '"t","n"\n"1","a",7\n"2","a",2\n', "--agg sum:n", "sum_n\n9\n"
        )
        self.assertIn(DOUBT, self.group("t,n\na,1,5\nb,2,5\n", "--agg sum:n").stderr)

    def test_sparks_backslashes(self):
        row = 'a,"say \\"hi\\",\n\\"b\\",\\\\ \\d"\n'
        expected = 'a,"say ""hi"",\n""b"",\\ \\d"\n'
        self.assert_gives(
            "k,v\n" + row * 500, "--split-size 100", "k,v\n" + expected * 500
        )
        late = "k,v\n" + "a,b\n" * 300 + row
        self.assert_refuses(late, "--agg count", "line 302", "--escape")
        self.assert_gives(late, "--agg count --escape '\\'", "count\n301\n")

    def test_a_count_of_no_rows(self):
        self.assert_gives("k,v\n", "--agg count,sum:v", "count,sum_v\n0,\n")
        self.assert_gives("", "--agg count", "count\n0\n")
        self.assert_gives("k,v\n", "--by k --agg count", "k,count\n")

    def test_fold_joins_keys_that_differ_in_case_spacing_or_form(self):
        table = column("Café Ö", " cafe\u0301  ö", "CAFÉ\u00a0Ö", "cafe ö")
        self.assert_gives(
            table, "--by v:fold --agg count", "v|count\ncafe ö|1\nCafé Ö|3\n"
        )
        self.assertEqual(self.group(None, "--by v --agg count").stdout.count("|1\n"), 4)

    def test_folders_give_their_columns_back(self):
        table = "d,v\n../x,1\n,3\na=b/c,2\n"
        self.group(table, "--partition-by d --output days")
        self.assert_gives(None, "--sort v", "v,d\n1,../x\n2,a=b/c\n3,\n", "days")
        self.assert_gives(None, "--sort v --recursive", "v\n1\n2\n3\n", "days")
        self.assert_gives(None, "--agg max:d", "max_d\na=b/c\n", "days/*/*.csv")


if __name__ == "__main__":
    unittest.main()
