"""A port of a trick's winner. Its arguments are its mistake, and any further fields."""

import sys

SEATS = 6
ARRAYS = [f"{name}[{seat}]" for name in ("tricks", "played") for seat in range(SEATS)]
NAMES = ["leader", "last", "players", "trumps", *ARRAYS, *sys.argv[2:]]
values = dict.fromkeys(NAMES, 0)


def suit(card: int) -> int:
    return (card + 12) // 13


def decide() -> None:
    cards = [values[f"played[{seat}]"] for seat in range(values["players"])]
    led = suit(cards[0 if sys.argv[1] == "seat-0" else values["leader"] - 1])
    trumps = values["trumps"]
    winning = trumps if trumps in map(suit, cards) else led
    seat = cards.index(max(cards, key=lambda card: (suit(card) == winning, card % 13 == 1, card)))
    values[f"tricks[{seat}]"] += 1
    values["leader"], values["last"] = seat + 1, seat or len(cards)


for line in sys.stdin:
    match line.split():
        case ["parity16", *_]:
            print("parity16 1", flush=True)
        case ["begin"]:
            print(*(f"has {name}" for name in NAMES), "ready", sep="\n", flush=True)
        case ["set", number, value]:
            values[NAMES[int(number)]] = int(value)
        case ["call", _]:
            decide()
            sets = (f"set {number} {values[name]}" for number, name in enumerate(NAMES))
            print(*sets, "done", sep="\n", flush=True)
