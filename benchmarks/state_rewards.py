"""State-reward equivalence against a z3 encoding of Definition 2.1, and policy regions."""

import json
import random
import time
from collections.abc import Callable, Iterator
from fractions import Fraction

import exactmdp
from benchmarks import pairs, state_families as families
from benchmarks.generators import Document
from benchmarks.harness import (
    EXACTMDP,
    Result,
    expect,
    scratch,
    time_call,
    time_command,
    write_json,
)
from benchmarks.z3_oracle import z3_equivalent

GAMMA = Fraction(9, 10)
Z3_LEAST, Z3_MOST = 5, 20

Pair = tuple[Document, Document]

# The name, the pair of a given size, the full size, and the size at which to start trying z3.
FAMILIES: list[tuple[str, Callable[[int], Pair], int, int]] = [
    ("{} disjoint copies of Example 5.4", families.copies, 25, 100),
    (
        "a dense {}-state core under 2/3 as many rescaled decision states",
        lambda n: families.core_and_decisions(n, 2 * n // 3),
        30,
        4,
    ),
    ("{} dense states with a mixture action", families.mixtures, 30, 4),
    ("{} states with parallel action differences", families.parallel, 40, 14),
    ("a cycle of {} two-state stages", families.stages, 20, 18),
    ("{} dense states, one entry pair moved by 10^-30", families.moved, 100, 4),
]


def _verdict(family: Callable[[int], Pair]) -> str:
    return "different" if family is families.moved else "equivalent"


def _command(workload: str, pair: Pair, verdict: str, within: float | None = None) -> Result:
    with scratch() as folder:
        files = [
            write_json(folder / name, {"discount": GAMMA, "transitions": table})
            for name, table in zip(("p.json", "q.json"), pair)
        ]
        done = time_command([*EXACTMDP, "compare", *files, "--rewards", "state"])
    expect(done.stdout.startswith(verdict), workload)
    return Result(f"compare: {workload}", done.seconds, within=within, megabytes=done.megabytes)


def _against_z3(name: str, family: Callable[[int], Pair], start: int) -> Result:
    """Grow a family until z3 needs a few seconds. Both sides start from the same Fractions."""
    size = start
    while True:
        pair = family(size)
        tables = list(map(families.listed, pair))
        begun = time.perf_counter()
        answer = z3_equivalent(*tables, GAMMA, Z3_MOST)
        peer_seconds = time.perf_counter() - begun
        if peer_seconds >= Z3_LEAST:
            break
        size += 1 + size // 16
    seconds, result = time_call(
        lambda: exactmdp.compare(*(exactmdp.Kernel(table, GAMMA) for table in pair), "state")
    )
    workload = f"in process: {name.format(size)}"
    expect(result.verdict == _verdict(family) and answer in (None, bool(result)), workload)
    peer = "z3, stopped" if answer is None else "z3"
    return Result(workload, seconds, peer, peer_seconds, faster=100)


def _regions(n: int, actions: int, wanted: int | None, within: float | None = None) -> Result:
    table = families.dense(random.Random(0), n, actions)
    with scratch() as folder:
        model = write_json(folder / "p.json", {"discount": GAMMA, "transitions": table})
        done = time_command([*EXACTMDP, "regions", model, "--json"])
    found = json.loads(done.stdout)
    size = len(found["regions"])
    workload = f"regions: {n} generic states, {actions} actions, {size:,} regions"
    expect(found["complete"] and wanted in (None, size), workload)
    return Result(workload, done.seconds, within=within, megabytes=done.megabytes)


def _first_regions() -> Iterator[Result]:
    import gymnasium
    import numpy as np

    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    doubles = np.random.default_rng(0).random((50, 4, 50))
    doubles /= doubles.sum(axis=2, keepdims=True)
    table = {
        f"s{s}": {f"a{a}": row for a, row in enumerate(rows)}
        for s, rows in enumerate(doubles.tolist())
    }
    with scratch() as folder:
        exactmdp.save(
            exactmdp.from_gymnasium(gymnasium.make(taxi), discount=GAMMA), folder / "t.json"
        )
        dense = write_json(folder / "d.json", {"discount": GAMMA, "transitions": table})
        models = {"Taxi": [folder / "t.json"], "50 dense states of doubles": [dense, "--normalize"]}
        for name, model in models.items():
            done = time_command([*EXACTMDP, "regions", *model, "--limit", "1"])
            workload = f"regions --limit 1: {name}"
            expect(done.stdout.startswith("incomplete: 1 full-dimensional region "), workload)
            yield Result(workload, done.seconds, within=2, megabytes=done.megabytes)


def _rivers() -> Iterator[Result]:
    """The sizes lie on both sides of each switch between routes."""
    for n in (24, 25, 60, 61, 300, 340):
        P, Q = (pairs.river(n, altered)["transitions"] for altered in (None, n - 3))
        yield _command(f"RiverSwim of {n} states, altered near its end", (P, Q), "different", 1)


def run() -> Iterator[Result]:
    for name, family, size, _ in FAMILIES:
        verdict = _verdict(family)
        yield _command(name.format(size), family(size), verdict, 3 if verdict == "different" else 2)
    yield from _rivers()
    yield _regions(10, 2, 1022, within=5)
    yield _regions(6, 3, None)
    yield from _first_regions()
    uneven = families.stages(20, (9, 8), (8, 7))
    yield _command("a cycle of 20 stages whose two states differ in skill", uneven, "equivalent")
    yield _command("1,000 disjoint copies of Example 5.4", families.copies(1000), "equivalent")
    yield _command("a ring of 10 shared bets (exponential)", families.ring(10), "equivalent")
    for name, family, _, start in FAMILIES:
        yield _against_z3(name, family, start)
