"""A port of `f`, which gives the first card. It writes each call and its state to seen.txt."""

import sys

from parity16_port import Call, NotLegal, State, serve


def f(state: State, call: Call, seat: int) -> int:
    cards: list[int] = [card for hand in state["hands"] for card in hand]
    with open("seen.txt", "a") as seen:
        print(seat, state["size"], *cards, file=seen)
    if sys.argv[1:] == ["refuse"]:
        raise NotLegal("no such\ndeal")
    return cards[0]


serve({"f": f})
