"""The port of the program in hunt.rs. Its arguments are the mistakes that it makes."""

import sys
import time
from pathlib import Path

MAGIC = 0x12345678
NAMES = ["key", "opened", "load", "alarms", "noise[0]", "noise[1]", "noise[2]"]
KEY, OPENED, LOAD, ALARMS = range(4)
values = [0] * len(NAMES)


def count(field: int) -> None:
    values[field] = (values[field] + 1) % 0x10000
    print(f"set {field} {values[field]}")


for line in sys.stdin:
    match line.split():
        case ["parity16", *_]:
            print("parity16 1")
        case ["begin"]:
            print(*(f"has {name}" for name in NAMES), "ready", sep="\n", flush=True)
        case ["set", number, value]:
            values[int(number)] = int(value)
        case ["call", "open"]:
            if values[KEY] == MAGIC and "crash" in sys.argv:
                sys.exit("the lock broke")
            if values[KEY] == MAGIC and "magic" not in sys.argv:
                count(OPENED)
            print("done")
        case ["call", "weigh"] if "brittle" in sys.argv and values[LOAD] % 67 == 13:
            sys.exit("the scales broke")
        case ["call", "weigh"] if "patchy" in sys.argv and values[LOAD] % 7 == 3:
            print("unported")
        case ["call", "weigh"]:
            if "announce" in sys.argv:
                Path("called").touch()
            if values[LOAD] < 0 and "hang" in sys.argv:
                with Path("hangs").open("a") as hangs:
                    hangs.write(".")
                print("going to sleep", file=sys.stderr, flush=True)
                time.sleep(600)
            if values[LOAD] >= 1234 and "alarm" not in sys.argv:
                count(ALARMS)
            print("done")
        case ["call", "wait", _]:
            print("fail not written yet" if "unfinished" in sys.argv else "done")
    if line.startswith(("parity16", "call")):
        sys.stdout.flush()
