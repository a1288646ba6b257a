"""`regret` between a model and the one that counting samples from it gives."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

import exactmdp
from benchmarks import generators
from benchmarks.harness import Result, expect, scratch, time_call, write_json
from exactmdp import regret

LAKES = {
    "4x4": "SFFF FHFH FFFH HFFG",
    "8x8": "SFFFFFFF FFFFFFFF FFFHFFFF FFFFFHFF FFFHFFFF FHHFFFHF FHFFHFHF FFFHFFFG",
}


def lake(name: str) -> generators.Document:
    """Return slippery FrozenLake, with four absorbing actions in each hole, as Gymnasium has."""
    cells = LAKES[name].split()
    side, moves = len(cells), [(0, -1), (1, 0), (0, 1), (-1, 0)]

    def row(y: int, x: int, action: int) -> dict[str, str]:
        reached = [
            min(max(y + dy, 0), side - 1) * side + min(max(x + dx, 0), side - 1)
            for dy, dx in (moves[(action + turn) % 4] for turn in (-1, 0, 1))
        ]
        reached = [y * side + x] * 3 if cells[y][x] in "HG" else reached
        return {str(s): f"{reached.count(s)}/3" for s in reached}

    table = {
        str(s): {str(a): row(*divmod(s, side), a) for a in range(4)} for s in range(side * side)
    }
    return {"discount": "19/20", "transitions": table}


def learned(model: generators.Document, samples: int) -> generators.Document:
    """Return the frequencies of so many samples from each row."""
    random = np.random.default_rng(samples)

    def counted(row: Any) -> Any:
        chances = [float(Fraction(p)) for p in (row.values() if isinstance(row, dict) else row)]
        shares = [f"{k}/{samples}" for k in random.multinomial(samples, chances)]
        return dict(zip(row, shares)) if isinstance(row, dict) else shares

    rows = model["transitions"].items()
    return model | {"transitions": {s: {a: counted(p) for a, p in ps.items()} for s, ps in rows}}


def _small(name: str, model: generators.Document, seconds: float) -> Iterator[Result]:
    for samples in (1_000, 100_000):
        with scratch() as folder:
            P = exactmdp.load(write_json(folder / "p.json", model))
            Q = exactmdp.load(write_json(folder / "q.json", learned(model, samples)))
        taken, found = time_call(lambda P=P, Q=Q: regret(P, Q), repeats=1)  # type: ignore[misc]
        expect(0 < found.upper <= 10 * found.lower, "the ends are within a factor of 10")
        expect(exactmdp.verify(exactmdp.certify(found)), "the certificate holds")
        ratio = float(found.upper / found.lower)
        workload = f"regret, {name}, {samples:,} samples a row (upper = {ratio:.1f} x lower)"
        yield Result(workload, taken, within=seconds)


def _large(name: str, model: generators.Document, task: bool) -> Iterator[Result]:
    with scratch() as folder:
        files = (
            write_json(folder / "p.json", model),
            write_json(folder / "q.json", learned(model, 10_000)),
        )
        loading, (P, Q) = time_call(lambda: [exactmdp.load(file) for file in files], repeats=2)
    taken, found = time_call(lambda: regret(P.replace(), Q.replace()), repeats=2)
    expect(0 < found.lower <= found.upper, "the bracket is not empty")
    yield Result(f"regret, {name}", taken, "loading both files", loading, at_most=5)
    if task:
        reward = generators.with_rewards(model)["rewards"]
        taken, one = time_call(lambda: regret(P.replace(), Q.replace(), reward=reward), repeats=2)
        expect(0 < one.lower <= one.upper < one.lower * Fraction(1001, 1000), "it is narrow")
        yield Result(f"regret of one task, {name}", taken, "loading both files", loading, at_most=5)


def run() -> Iterator[Result]:
    """Time the bracket on learned models, and the enclosure of one task's loss."""
    yield from _small("FrozenLake 4x4", lake("4x4"), 5)
    yield from _small("15 dense states", generators.dense(15), 5)
    yield from _small("FrozenLake 8x8", lake("8x8"), 30)
    yield from _large("500 dense states", generators.dense(500), task=False)
    yield from _large("20,000 sparse states", generators.sparse(20_000), task=True)
