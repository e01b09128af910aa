"""A port of estwhi16.exe's shuffle. Run it with `parity16 replay --port 'python3 shuffle.py'`."""

import sys
from pathlib import Path

CARDS = 52
SWAPS = 1000
FIELDS = ["seed", *(f"deck[{place}]" for place in range(CARDS))]


def draw(seed: int, is_logged: bool) -> tuple[int, int]:
    """The next seed, and Random(52) as Turbo Pascal for Windows computes it."""
    seed = (seed * 134775813 + 1) % 2**32
    place = (seed >> 16) * CARDS >> 16
    if is_logged:
        caller = sys._getframe(1)
        print(f"op random_int {CARDS} -> {place} @ {Path(__file__).name}:{caller.f_lineno}")
    return seed, place


def shuffle(seed: int, is_logged: bool) -> tuple[int, list[int]]:
    deck = list(range(1, CARDS + 1))
    for _ in range(SWAPS):
        seed, one = draw(seed, is_logged)
        seed, other = draw(seed, is_logged)
        deck[one], deck[other] = deck[other], deck[one]
    return seed, deck


def main() -> None:
    values = [0] * len(FIELDS)
    is_logged = False
    for line in sys.stdin:
        match line.split():
            case ["parity16", *_]:
                print("parity16 1 log", flush=True)
            case ["begin"]:
                print(*(f"has {name}" for name in FIELDS), "ready", sep="\n", flush=True)
            case ["set", number, value]:
                values[int(number)] = int(value)
            case ["log"]:
                is_logged = True
            case ["call", "shuffle"]:
                seed, deck = shuffle(values[0], is_logged)
                is_logged = False
                values = [seed, *deck]
                answer = "".join(f"set {number} {value}\n" for number, value in enumerate(values))
                print(answer + "done", flush=True)
            case ["call", entry, *_]:
                print("fail there is no entry", entry, flush=True)


if __name__ == "__main__":
    main()
