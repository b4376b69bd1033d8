"""One group of 50 million rows, during which Python does not grow. scripts/soak runs this."""

import resource
import time
import unittest

from support import PackageTest, faro

ROWS = 50_000_000


def walk(key, rows):
    for count, row in enumerate(rows, 1):
        assert (row.t, row.v) == (count - 1, (count - 1) * 7 % ROWS)
        if count in (ROWS // 100, ROWS):
            yield key, count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


class LargeGroup(PackageTest):
    def test_python_stays_the_size_that_it_was(self):
        rows = f'for (i = {ROWS} - 1; i >= 0; i--) print "a," i "," i * 7 % {ROWS}'
        self.shell(f"""awk 'BEGIN {{ print "k,t,v"; {rows} }}' > t.csv""")
        began = time.monotonic()
        groups = faro.read("t.csv", memory="64M").group_by("k", sort="t")
        with self.assertWarnsRegex(faro.FaroWarning, "one group holds most"):
            early, last = groups.apply(walk, ["key", "rows", "kib"])
        print(f"{time.monotonic() - began:.1f} s: {early}, {last}")
        self.assertEqual(last.rows, ROWS)
        self.assertLess(last.kib, early.kib + 2048)


if __name__ == "__main__":
    unittest.main()
