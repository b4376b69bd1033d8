"""How many steps of a funnel each user took in order. It gets each user's rows together, by time."""

import csv
import sys
from itertools import groupby

STEPS = ["view", "cart", "pay"]

out = csv.writer(sys.stdout)
out.writerow(["user", "steps"])
for user, rows in groupby(csv.DictReader(sys.stdin), lambda row: row["user"]):
    taken = 0
    for row in rows:
        taken += STEPS[taken : taken + 1] == [row["event"]]
    out.writerow([user, taken])
