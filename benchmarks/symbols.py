"""Models with free parameters."""

import json
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import exactmdp
from benchmarks.harness import EXACTMDP, Result, expect, scratch, time_call, time_command

SYMPY = [sys.executable, Path(__file__).with_name("sympy_parameters.py")]
SLIP = {"p": [0, "1/2"]}


def drawing(size: int, start: int = 0) -> list[str]:
    """An open square, with a goal in the last corner."""
    cells = ["."] * (size * size - 1) + ["G"]
    cells[start] = "S"
    return ["".join(cells[k : k + size]) for k in range(0, len(cells), size)]


def _two_slips(size: int) -> Result:
    with scratch() as folder:
        files = [folder / "p.json", folder / "q.json"]
        for path, slip in zip(files, ["p", "1/10 + p^2"]):
            exactmdp.save(exactmdp.gridworld(drawing(size), slip=slip, parameters=SLIP), path)
        ours = time_command([*EXACTMDP, "compare", *files, "--json"])
        (result,) = json.loads(ours.stdout)["results"]
        expect(result["conditions"] == ["10*p**2 - 10*p + 1"], "where two slips agree")
        name = f"`compare`, {size}x{size} grids with slips p and 1/10 + p^2"
        if size > 5:
            return Result(name, ours.seconds)
        peer = time_command([*SYMPY, *files], repeats=1)
    expect(peer.stdout.strip() == "p**2 - p + 1/10", "sympy's divisor")
    return Result(name, ours.seconds, "sympy DomainMatrix", peer.seconds, faster=20)


def run() -> Iterator[Result]:
    """Yield the comparisons and an evaluation."""
    yield _two_slips(5)
    yield _two_slips(8)
    P, Q = (exactmdp.gridworld(drawing(5), slip=slip) for slip in "pq")
    seconds, found = time_call(lambda: exactmdp.compare(P, Q))
    expect(found.conditions == ("p - q",), "where two free slips agree")
    yield Result("`compare`, 5x5 grids with slips p and q", seconds)
    P, Q = (exactmdp.gridworld(drawing(25, k), slip="p", restart="e", discount="g") for k in (0, 9))
    seconds, found = time_call(lambda: exactmdp.compare(P, Q))
    expect(found.always, "restart invariance")
    yield Result(
        "`compare`, 25x25 grids with two restarts, for every slip, restart and discount", seconds
    )
    P = exactmdp.gridworld(drawing(8), slip="p")
    policy = {s: "down" if s.endswith("c7") else "right" for s in P.states[:-1]}
    seconds, free = time_call(lambda: exactmdp.evaluate(P, policy))
    fixed = exactmdp.evaluate(P, policy, set="p=1/7").values["r0c0"]
    expect(free.values["r0c0"].subs({"p": Fraction(1, 7)}) == fixed, "a symbolic value")
    yield Result("`evaluate`, an 8x8 grid with a free slip", seconds)
