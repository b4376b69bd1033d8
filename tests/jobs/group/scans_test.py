"""--scan, against loops in Python."""

import random
import unittest
from decimal import Decimal

from support import GroupTest

PAYMENTS = "k,t,v\na,2,90\nb,1,20\na,1,70\na,3,10\nb,2,65\n"
SCANS = """--start debt=0 --scan 'debt=greatest(0, debt + coalesce(v, 0) - 5.00)'
    --scan 'streak=case when v > 5 then coalesce(streak, 0) + 1 else 0 end'
    --scan 'echo=state || streak' --start "state='idle'"
    --scan "state=case when debt = 0 then 'idle' when state = 'idle' then 'owing' else state end"
    --start 'mean=coalesce(v, 0)' --scan 'mean=0.75 * mean + 0.25 * coalesce(v, 0)'
    --scan 'last=list_append(last, t)[-2:]'""".replace("\n", "")


def scanned(rows):
    debt, streak, state, last = Decimal(0), 0, "idle", []
    mean = float(rows[0][1] or 0)
    for t, v in rows:
        debt = max(0, debt + (v or 0) - 5)
        streak = streak + 1 if v is not None and v > 5 else 0
        echo = f"{state}{streak}"  # `state` comes later, so it still has the last row's value.
        state = "idle" if debt == 0 else "owing" if state == "idle" else state
        mean = 0.75 * mean + 0.25 * float(v or 0)
        last = [*last, str(t)][-2:]
        yield debt, streak, echo, state, mean, "|".join(last)


class Scans(GroupTest):
    def test_they_agree_with_a_loop_at_any_split_size(self):
        for seed, size in enumerate(["64", "1K", "64M"]):
            draw = random.Random(seed)
            rows = [
                (
                    draw.choice("aaaaaabcd"),
                    t,
                    draw.choice([None, *[Decimal(draw.randrange(1100)) / 100] * 9]),
                )
                for t in draw.sample(range(9999), 300 if size == "64" else 3000)
            ]
            table = "k,t,v\n" + "".join(
                f"{k},{t},{'' if v is None else v}\n" for k, t, v in rows
            )
            printed = self.result(
                table, f"--by k --sort t {SCANS} --drop k,t,v --split-size {size}"
            )
            kinds = (Decimal, int, str, str, float, str)
            found = [
                tuple(kind(cell) for kind, cell in zip(kinds, line.split(",")))
                for line in printed.split()[1:]
            ]
            groups = (
                sorted(row[1:] for row in rows if row[0] == key) for key in "abcd"
            )
            self.assert_same_rows(
                found, [row for group in groups for row in scanned(group)]
            )

    def test_with_no_start_it_begins_as_missing(self):
        self.assertEqual(
            self.result(
                PAYMENTS,
                "--by k --sort t --scan s=s+v --scan 'c=coalesce(c, 0) + v' --select k,c",
            ),
            "k,c,s\na,70,\na,160,\na,170,\nb,20,\nb,85,\n",
        )

    def test_an_aggregate_and_a_later_step_can_use_it(self):
        scan = "--by k --sort t --start d=0 --scan 'd=greatest(0, d + v - 50)'"
        self.assertEqual(
            self.result(PAYMENTS, f"{scan} --agg max:d,last:d"),
            "k,max_d,last_d\na,60,20\nb,15,15\n",
        )
        self.assertEqual(
            self.result(
                PAYMENTS,
                f"{scan} --having 'd>0' --then --by d --agg count --split-size 8",
            ),
            "d,count\n15,1\n20,2\n60,1\n",
        )

    def test_it_sees_added_columns_and_whole_times(self):
        table = "t\n2024-03-01 10:00:00\n2024-03-01 10:20:00\n2024-03-01 10:40:00\n2024-03-02 09:00:00\n"
        opened = "--scan 'opened=case when opened is null or t - opened > interval 30 minute then t else opened end'"
        self.assertEqual(
            self.result(
                table, f"--by t:day --sort t {opened} --number --scan 'n=number * 2'"
            ).split("\n")[2:4],
            [
                "2024-03-01,2,2024-03-01 10:00:00,4",
                "2024-03-01,3,2024-03-01 10:40:00,6",
            ],
        )

    def test_a_text_may_grow_through_a_large_group(self):
        table = "t\n" + "".join(f"{t}\n" for t in range(3000))
        flags = """--sort t --scan "path=concat(path, repeat('x', 100))" --scan 'n=length(path)' --agg max:n --memory 16M"""
        self.assertEqual(self.result(table, flags), "max_n\n300000\n")

    def test_an_overflow_names_its_group_and_its_row(self):
        table = "k,v\n" + "big,1000000\n" * 9
        self.assert_refuses(
            table,
            "--by k --start p=1 --scan p=p*v",
            "p*v overflows",
            '"4" in column number',
            '"big" in column k',
        )

    def test_mistakes(self):
        for flags, words in {
            "--start d=0": "--start only goes with --scan",
            "--start e=0 --scan d=v": 'names "e", and no --scan does',
            "--scan d=v --scan d=t": "has d twice",
            "--start d=0 --scan d=k": "gives text, and its --start an integer",
            "--scan d=d+w": 'no column "w"',
        }.items():
            self.assert_refuses(PAYMENTS, flags, words, status=2)


if __name__ == "__main__":
    unittest.main()
