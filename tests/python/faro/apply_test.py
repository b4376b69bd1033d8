"""What functions get, what they may give, and how calls chain."""

import collections
import copy
import dataclasses
import itertools
import random
import unittest

from support import PackageTest, faro

EVENTS = "user,time,cents,any name\nb,3,30,x\na,2,20,y\nb,1,10,z\na,2,5,w\n"


@dataclasses.dataclass
class Total:
    user: str
    total: int


Pair = collections.namedtuple("Pair", "user total")


class ApplyTest(PackageTest):
    def setUp(self):
        super().setUp()
        self.events = self.table(EVENTS)
        self.users = self.events.group_by("user", sort="time")

    def test_a_second_loop_is_an_error_and_going_on_is_not(self):
        def twice(_, rows):
            top = max(row.cents for row in rows)
            return [{"gap": top - row.cents} for row in rows]

        self.assertIn(
            "keep()", str(self.failure(self.users.apply(twice), RuntimeError))
        )

        def going_on(_, rows):
            seen = [next(rows).cents]
            for row in rows:
                seen.append(row.cents)
                break
            return tuple(seen + [row.cents for row in rows] + [next(rows, None)])

        self.assertEqual(
            list(self.users.apply(going_on)), [(20, 5, None), (10, 30, None)]
        )

    def test_kept_rows_take_any_number_of_loops_in_a_group_of_any_size(self):
        count = 150_000
        table = self.table(
            "k,n\nsmall,1\nsmall,2\n" + "".join(f"big,{n}\n" for n in range(count))
        )

        def loops(_, rows):
            next(rows)
            kept = rows.keep()
            pairs = sum(a.n == b.n for a, b in zip(kept, kept))
            return sum(row.n for row in kept), max(row.n for row in kept), pairs

        self.assertEqual(
            list(table.group_by("k").apply(loops)),
            [(sum(range(count)), count - 1, count - 1), (2, 2, 1)],
        )

    def test_a_bare_value_stands_beside_its_key(self):
        totals = self.users.apply(lambda _, rows: sum(row.cents for row in rows))
        self.assertEqual(
            [dict(row) for row in totals],
            [{"user": "a", "value": 25}, {"user": "b", "value": 40}],
        )

    def test_no_heading_hides_a_column(self):
        (row,) = self.table("keys,v,v,v_2\n8,1,2,3\n")
        self.assertEqual(dict(row), {"keys": 8, "v": 1, "v_3": 2, "v_2": 3})

    def test_rows_come_in_order_with_ties_as_they_came(self):
        seen = self.users.apply(
            lambda user, rows: ((user, row.cents, row["any name"]) for row in rows)
        )
        self.assertEqual(
            list(seen), [("a", 20, "y"), ("a", 5, "w"), ("b", 10, "z"), ("b", 30, "x")]
        )

    def test_a_key_is_one_value_or_a_tuple_for_a_list(self):
        for by, keys in [
            ("user", ["'a'", "'b'"]),
            (["user"], ["('a',)", "('b',)"]),
            (["user:desc", "time"], ["('b', 1)", "('b', 3)", "('a', 2)"]),
            ([], ["()"]),
        ]:
            table = self.events.group_by(by).apply(lambda key, _: {"key": repr(key)})
            self.assertEqual([row.key for row in table], keys)

    def test_a_key_need_not_be_among_the_columns(self):
        table = faro.read("t.csv", columns="cents").group_by("user", sort="time:desc")
        self.assertEqual(
            self.written(table.apply(lambda user, rows: {"user": user, **next(rows)})),
            "user,cents\na,20\nb,30\n",
        )

    def test_a_bucket_is_the_key_and_a_row_keeps_its_time(self):
        table = self.table("t\n2024-03-01 10:00:00\n2024-03-01 09:00:00\n").group_by(
            "t:day", sort="t"
        )
        text = self.written(
            table.apply(lambda day, rows: {"day": day, "first": next(rows).t})
        )
        self.assertEqual(text, "day,first\n2024-03-01,2024-03-01 09:00:00\n")

    def test_every_shape_of_result(self):
        expected = "user,total\na,25\nb,40\n"
        for shape, columns in [
            (lambda *values: dict(zip(Pair._fields, values)), None),
            (Total, None),
            (Pair, None),
            (lambda *values: values, ["user", "total"]),
            (lambda *values: [None, Total(*values)], None),
            (lambda *values: (Pair(*values),), None),
            (lambda *values: iter([values]), Pair._fields),
        ]:
            totals = self.users.apply(
                lambda user, rows, shape=shape: shape(
                    user, sum(row.cents for row in rows)
                ),
                columns,
            )
            self.assertEqual(self.written(totals), expected)

    def test_rows_pass_through_and_a_dict_is_taken_as_it_is_when_yielded(self):
        def running(_, rows):
            state = {"sum": 0}
            for row in rows:
                state["sum"] += row.cents
                yield state

        self.assertEqual(
            self.written(self.users.apply(running)), "sum\n20\n25\n10\n40\n"
        )
        self.assertEqual(
            self.written(self.users.apply(lambda _, rows: rows)),
            self.written(self.users),
        )

    def test_columns_are_united_by_name(self):
        def differing(user, _):
            return {"user": user, "n": 1} if user == "a" else {"late": "", "n": 2.5}

        text = self.written(self.users.apply(differing), "out.jsonl")
        self.assertEqual(
            text, '{"user":"a","n":1,"late":null}\n{"user":null,"n":2.5,"late":""}\n'
        )

    def test_no_result_and_no_input(self):
        self.assertEqual(self.written(self.users.apply(lambda *_: None)), "")
        self.assertEqual(
            self.written(self.users.apply(lambda *_: [], ["a", "b"])), "a,b\n"
        )
        for text in ["", "user,time\n"]:
            self.assertEqual(
                list(self.table(text).group_by("user").apply(lambda *_: 1 / 0)), []
            )

    def test_a_result_that_is_no_row_is_refused(self):
        for result, words in [
            ([[1, 2]], "a row of its result is a value, a dict"),
            (object(), "column 'value' has a value of type object"),
            ({"path": [{1}]}, "column 'path' has a value of type set"),
        ]:
            self.assertIn(
                words,
                str(
                    self.failure(
                        self.users.apply(lambda *_, result=result: result), TypeError
                    )
                ),
            )
        self.assertIn(
            "3 values", str(self.failure(self.users.apply(lambda *_: (1, 2, 3), ["a"])))
        )

    def test_a_row_acts_as_a_mapping_and_as_a_tuple(self):
        row = next(iter(self.events))
        self.assertEqual(
            dict(row), {"user": "b", "time": 3, "cents": 30, "any name": "x"}
        )
        self.assertEqual(
            (tuple(row), row[-1], len(row), "user" in row),
            (("b", 3, 30, "x"), "x", 4, True),
        )
        self.assertEqual({copy.deepcopy(row)}, {row})
        with self.assertRaisesRegex(KeyError, "user, time"):
            row["usr"]
        with self.assertRaises(AttributeError):
            row.cents = 1

    def test_calls_chain_into_steps_of_one_job(self):
        self.write("tiers.csv", "user,time,tier\na,0,gold\nb,2,tin\n")
        table = (
            self.events.where("cents > 5")
            .map(lambda row: {**row, "cents": 2 * row.cents} if row.time != 1 else None)
            .group_by("user", sort="time")
            .as_of("tiers.csv")
            .top(1)
            .apply(
                lambda user, rows: (
                    {"tier": row.tier, "cents": row.cents} for row in rows
                )
            )
            .group_by("tier:desc")
            .agg("count", total="sum:cents")
            .where("total >= 40")
        )
        self.assertEqual(self.written(table), "tier,count,total\ntin,1,60\ngold,1,40\n")

    def test_the_operations_mirror_the_flags(self):
        self.write("u.csv", "user,tier\na,1\n")
        for table, flags in [
            (self.users.top(1).select("user", "cents"), "--top 1 --select user,cents"),
            (
                self.users.where("cents<30").agg("median:cents"),
                "--where cents<30 --agg median:cents",
            ),
            (
                self.users.top(1).where("cents=20").agg("count"),
                "--top 1 --having cents=20 --then --by user --agg count",
            ),
            (self.users.join("u.csv", inner=True), "--join u.csv --inner"),
            (self.users.join(faro.read("u.csv").where("tier=1")), "--join u.csv"),
        ]:
            self.assertEqual(
                self.written(table),
                self.faro(f"group t.csv --by user --sort time {flags}").stdout,
            )

    def test_kept_rows_keep_their_values_in_groups_of_any_size(self):
        pick = random.Random(1)
        sizes = [
            1,
            4095,
            4096,
            4097,
            3,
            20_000,
            8192,
            *(pick.randrange(1, 900) for _ in range(40)),
        ]
        rows = [(key, n) for key, size in enumerate(sizes) for n in range(size)]
        pick.shuffle(rows)
        kept = []

        def check(key, rows):
            some = itertools.islice(rows, 5000 if key == 5 else None)
            seen = list(some) if key % 2 else [row.n for row in some]
            kept.append(seen[-1] if key % 2 else None)
            assert all(
                row is None
                or row.n == min(sizes[row.key], 5000 if row.key == 5 else 10**6) - 1
                for row in kept
            )
            return (
                key,
                [getattr(row, "n", row) for row in seen] == list(range(len(seen))),
                len(seen),
            )

        table = self.table("key,n\n" + "".join(f"{key},{n}\n" for key, n in rows))
        expected = [
            (key, True, 5000 if key == 5 else size) for key, size in enumerate(sizes)
        ]
        self.assertEqual(
            list(table.group_by("key:num", sort="n").apply(check)), expected
        )
        self.assertEqual(list(table), rows)

    def test_the_command_line(self):
        self.write("lib/helper.py", "FACTOR = 2\n")
        self.write(
            "lib/json.py",
            "from helper import FACTOR\n"
            "def double(user, rows):\n    print('at', user)\n    return {'user': user, 'n': FACTOR * len(list(rows))}\n",
        )
        self.write("t.tsv", EVENTS.replace(",", "\t"))
        done = self.faro(
            "group t.tsv --by user --sort time --top 1 --apply lib/json.py:double --having n=2"
        )
        self.assertEqual(done.stdout, "user\tn\na\t2\nb\t2\n")
        self.assertIn("at a\nat b\n", done.stderr)
        for flags, words in {
            "--apply lib/json.py:triple": "it defines double",
            "--apply lib/json.py": "FILE.py:FUNCTION",
            "--apply gone.py:f": "there is no file gone.py",
            "--apply lib/json.py:double --agg count": "put --then between",
            "--types cents=money": "a type is int",
            "--types cent=int": "did you mean cents?",
        }.items():
            self.assertIn(
                words, self.faro(f"group t.csv --by user {flags}", status=2).stderr
            )


if __name__ == "__main__":
    unittest.main()
