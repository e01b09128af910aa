"""Prints a script that shuffles once from each of N seeds: `python3 seeds.py N > seeds.csv`."""

import argparse

STRIDE = 0x9E3779B1  # Odd, so no seed comes twice.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("count", metavar="N", type=int)
count = parser.parse_args().count
print("case,step,entry,seed")
for case in range(count):
    print(f"seed{case},0,,{case * STRIDE % 2**32}\nseed{case},1,shuffle,")
