"""Has every field but `other`. Its arguments are its capabilities."""

import sys

names: list[str] = []
given: dict[int, str] = {}
live: dict[int, str] = {}
calls = 0

for line in sys.stdin:
    match line.split():
        case ["parity16", *_]:
            print("parity16 1 from-the-future", *sys.argv[1:])
        case ["field", name, _] if name != "other":
            names.append(name)
        case ["begin"]:
            print(*(f"has {name}" for name in names), "ready", sep="\n")
        case ["reset"]:
            calls = 0
        case ["restore"]:
            assert "restore" in sys.argv
            live = given.copy()
        case ["set", number, value]:
            live[int(number)] = given[int(number)] = value
        case ["call", "add", slot]:
            calls += 1
            live[int(slot)] = str(int(live[int(slot)]) + calls)
            print(f"set {slot} {live[int(slot)]}\ndone {calls}")
        case ["call", "echo", *args]:
            print(*(f"set {number} {value}" for number, value in live.items()), sep="\n")
            print("chatter " * 1000, file=sys.stderr)
            print("done", *args)
        case ["call", "crash"]:
            sys.exit("crashed")
    sys.stdout.flush()
