"""Puts each mistake into the port in turn, and reports whether `replay` and `hunt` catch it."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
ALL = [f"B{number}" for number in range(1, 29)]
DIVERGED = 1


@dataclass
class Finding:
    seconds: float
    steps: int
    fields: int


def build(names: list[str], profile: str) -> str:
    """Gives the path of the program that has these mistakes."""
    command = ["cargo", "build", "-p", "mistakes", "--profile", profile, "--message-format=json"]
    environment = {**os.environ, "MISTAKES": ",".join(names)}
    messages = subprocess.run(
        command, cwd=ROOT, env=environment, check=True, stdout=subprocess.PIPE
    ).stdout
    programs = [json.loads(line).get("executable") for line in messages.splitlines()]
    return str([program for program in programs if program][-1])


def report(program: str, arguments: list[str]) -> Any:
    """The JSON report of a command that found a divergence, or None if it found none."""
    done = subprocess.run([program, *arguments, "--format=json"], cwd=ROOT, capture_output=True)
    if done.returncode > DIVERGED or done.returncode < 0:
        sys.exit(f"{' '.join(arguments)} could not judge:\n{done.stderr.decode()}")
    return json.loads(done.stdout) if done.returncode == DIVERGED else None


def replay(program: str, name: str) -> int:
    """How many traces diverge."""
    verdict = report(program, [name, "replay", "--on", "port"])
    return sum(trace["status"] == "diverged" for trace in verdict["traces"]) if verdict else 0


def hunt(program: str, name: str, limit: list[str]) -> Finding | None:
    with tempfile.TemporaryDirectory() as folder:
        start = ["--no-traces", "--start", "new_game 2"]
        found = report(program, [name, "hunt", *start, "--first", "--out", folder, *limit])
        if found is None:
            return None
        if report(program, [name, "replay", folder, "--on", "port"]) is None:
            sys.exit(f"{name}: the finding does not diverge when it is replayed")
    first = found["findings"][0]
    return Finding(first["seconds"], first["steps"], first["injected_fields"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=ALL, metavar="MISTAKE")
    parser.add_argument("--seconds", default="60", help="how long each hunt may take")
    parser.add_argument("--cases", help="a limit that does not depend on the machine's speed")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--profile", default="release", help="cargo's profile")
    options = parser.parse_args()
    limit = ["--cases", options.cases] if options.cases else ["--seconds", options.seconds]
    program = build(options.names, options.profile)

    print("| Mistake | Traces that catch it | Hunt, seconds | Steps | Fields injected |")
    print("|---|---|---|---|---|")
    replayed, times = 0, []
    for name in options.names:
        traces = replay(program, name)
        found = hunt(program, name, [*limit, "--seed", options.seed])
        cells = f"{found.seconds:.2f} | {found.steps} | {found.fields}" if found else "missed | | "
        print(f"| {name} | {traces} | {cells} |", flush=True)
        replayed += traces > 0
        times.append(found.seconds if found else float("inf"))

    count, hunted = len(times), sum(time != float("inf") for time in times)
    print(f"\nreplay: {replayed} of {count}; hunt: {hunted} of {count}", end="")
    print(f", with a median of {statistics.median(times):.2f} s")
    sys.exit(replayed < count or hunted < count)


if __name__ == "__main__":
    main()
