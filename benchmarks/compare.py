"""Whole `compare --json` commands, beside the direct scripts."""

import json
import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import pairs
from benchmarks.generators import Document, sparse
from benchmarks.harness import (
    EXACTMDP,
    JSON_LOAD,
    Result,
    Run,
    expect,
    scratch,
    time_command,
    write_json,
)

HERE = Path(__file__).parent


def _files(folder: Path, P: Document, Q: Document) -> list[Path]:
    return [write_json(folder / "p.json", P), write_json(folder / "q.json", Q)]


def _ours(files: list[Path], verdict: str, repeats: int = 7, rewards: str = "state-action") -> Run:
    command = [*EXACTMDP, "compare", *files, "--rewards", rewards, "--json"]
    run = time_command(command, repeats, enough=6)
    expect(json.loads(run.stdout)["results"][0]["verdict"] == verdict, f"not {verdict}")
    return run


def _beside_script(
    name: str, P: Document, Q: Document, verdict: str, faster: float, library: str = "flint"
) -> Result:
    with scratch() as folder:
        files = _files(folder, P, Q)
        peer = time_command([sys.executable, HERE / f"{library}_script.py", *files], 7, enough=6)
        expect(peer.stdout.strip() == verdict, f"the {library} script on {name}")
        ours = _ours(files, verdict)
    return Result(name, ours.seconds, f"{library} script", peer.seconds, faster=faster)


def _beside_json(
    name: str,
    P: Document,
    Q: Document,
    verdict: str,
    rewards: str = "state-action",
    at_most: float | None = 15,
) -> Result:
    with scratch() as folder:
        files = _files(folder, P, Q)
        peer, ours = time_command([*JSON_LOAD, *files]), _ours(files, verdict, rewards=rewards)
    return Result(
        name,
        ours.seconds,
        "`json.load`",
        peer.seconds,
        at_most=at_most,
        megabytes=ours.megabytes,
        under_megabytes=1000,
    )


def _beside_a_choice(table: Document) -> Document:
    """Add three states, one of them with a choice, that never reach the others."""
    ends = {end: {"stay": {end: "1"}} for end in "xy"}
    choice = {"c": {"a": {"x": "1"}, "b": {"y": "1"}}}
    return {"discount": "9/10", "transitions": table | ends | choice}


def _layers(seed: int, width: int = 400, depth: int = 6) -> Document:
    rng = random.Random(seed)
    return {
        f"{k} {i}": {"go": {f"{k + 1} {j}": "1/4" for j in rng.sample(range(width), 4)}}
        for k in range(depth)
        for i in range(width)
    } | {f"{depth} {i}": {"go": {f"{depth} {i}": "1"}} for i in range(width)}


def passive_pairs() -> Iterator[tuple[str, Document, Document, str, str]]:
    """Yield pairs that differ only at states with one action, with a reward class and verdict."""
    P, Q = (_beside_a_choice(sparse(2_000, 1, seed=seed)["transitions"]) for seed in (0, 1))
    yield "2,000 states that no choice reaches, long L", P, Q, "state-action", "equivalent"
    P, Q = (_beside_a_choice(_layers(seed)) for seed in (0, 1))
    yield "2,800 states that no choice reaches, short dense L", P, Q, "state-action", "equivalent"
    model = sparse(2_000)
    P, Q = (
        model | {"transitions": model["transitions"] | {"s0": {"go": {target: "1"}}}}
        for target in ("s1", "s2")
    )
    yield "2,000 sparse states, a one-action row altered", P, Q, "transition", "different"


def _both_long() -> Iterator[Result]:
    """Two members of one class, each a short matrix away from a third."""
    centre = pairs.positive(200)
    for name, member in (
        ("200 dense states", partial(pairs.moved, centre)),
        ("2,000 sparse states and 40 hubs", partial(pairs.through_hubs, 2_000, 40)),
    ):
        with scratch() as folder:
            run = time_command([*EXACTMDP, "compare", *_files(folder, member(1), member(2))], 1)
        expect(run.stdout.startswith("equivalent"), f"not equivalent: {name}")
        yield Result(
            f"{name}, L and L^-1 both long", run.seconds, within=4, megabytes=run.megabytes
        )


def run() -> Iterator[Result]:
    P, counts, small = pairs.positive(200), pairs.positive(200, counts=True), pairs.positive(40)
    Q = pairs.moved(P)
    yield _beside_script("200 dense states, short L^-1", P, Q, "equivalent", 15)
    yield _beside_script("the same, swapped: short L", Q, P, "equivalent", 2)
    yield _beside_script(
        "200 dense states, unrelated", P, pairs.positive(200, seed=1), "different", 10
    )
    restarts = pairs.restarting(P, 1), pairs.restarting(P, 2)
    yield _beside_script("200 dense states, changed restart", *restarts, "equivalent", 1)
    yield _beside_script(
        "200 dense states from counts", counts, pairs.moved(counts), "equivalent", 15
    )
    yield _beside_script("40 dense states", small, pairs.moved(small), "equivalent", 2, "sympy")
    for n in (2_000, 20_000):
        P = sparse(n)
        yield _beside_json(
            f"{n:,} sparse states, one row altered", P, pairs.altered(P), "different"
        )
    restarts = pairs.restarting_at(P, "s0"), pairs.restarting_at(P, "s1")
    yield _beside_json("20,000 sparse states, changed restart", *restarts, "equivalent")
    files = [HERE.parent / "examples" / f"3.9-{side}.json" for side in "pq"]
    imports = time_command([sys.executable, "-c", "import click, flint"], 20)
    ours = _ours(files, "equivalent", 20)
    yield Result("Example 3.9", ours.seconds, "`import click, flint`", imports.seconds, at_most=2)
    yield from _both_long()
    for name, P, Q, rewards, verdict in passive_pairs():
        yield _beside_json(name, P, Q, verdict, rewards, at_most=None)
