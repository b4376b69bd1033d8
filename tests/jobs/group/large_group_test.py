"""One group of 50 million rows, in the memory that is promised. scripts/soak runs this."""

import time
import unittest

from support import GroupTest

ROWS = 50_000_000
MEMORY = 64
LAST = (ROWS - 1) * 7 % ROWS


def peak_debt():
    debt = peak = 0
    for t in range(ROWS):
        debt = max(0, debt + t * 7 % ROWS - 25_000_000)
        peak = max(peak, debt)
    return peak


class LargeGroup(GroupTest):
    def test_each_operation(self):
        # Its values are the numbers below ROWS, each once.
        self.shell(
            f"""awk 'BEGIN {{ print "k,t,v"; for (i = 0; i < {ROWS}; i++) print "a," i "," i * 7 % {ROWS} }}' > t.csv"""
        )
        self.write("one.csv", f"k,t\na,{ROWS}\n")
        for options, row in {
            "t.csv --by k --agg median:v,distinct:v": f"a,{ROWS // 2 - 1}.5,{ROWS}",
            f"t.csv --by k --sort t --rolling {ROWS - 10}:min:t --select k --then --agg last:2": "10",
            "t.csv --by k --sort t --start debt=0 --scan 'debt=greatest(0, debt + v - 25000000)' --agg max:debt": f"a,{peak_debt()}",
            "one.csv --by k --join t.csv --select v --then --agg count,last:v": f"{ROWS},{LAST}",
            "t.csv --by k --sort t --as-of t.csv --select joined_v --then --agg count,last:1": f"{ROWS},{LAST}",
        }.items():
            began = time.monotonic()
            peak = self.peak_bytes(
                f"{options} --memory {MEMORY}M --workers 1 --output o.csv --overwrite --no-sync"
            )
            print(f"{options}: {time.monotonic() - began:.1f} s, {peak >> 20} MiB")
            self.assertEqual(self.read("o.csv").split()[1], row)
            self.assertLess(peak, (MEMORY + 48) << 20)


if __name__ == "__main__":
    unittest.main()
