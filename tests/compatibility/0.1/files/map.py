# map.py
import sys

for line in sys.stdin:
    day, station, temperature = line.strip().split(",")
    print(station, temperature, day, sep="\t")
