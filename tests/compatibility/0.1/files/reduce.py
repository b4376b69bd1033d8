# reduce.py
import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for station, readings in groupby(rows, key=lambda row: row[0]):
    for rank, (_, temperature, day) in enumerate(readings, 1):
        print(station, rank, temperature, day, sep="\t")
