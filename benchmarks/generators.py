"""Seeded model files, as plain JSON data, that several benchmarks share."""

import random
from fractions import Fraction
from itertools import pairwise
from typing import Any

Document = dict[str, Any]


def composition(rng: random.Random, total: int, parts: int) -> list[int]:
    """Return `parts` positive integers that sum to `total`."""
    cuts = [0, *sorted(rng.sample(range(1, total), parts - 1)), total]
    return [high - low for low, high in pairwise(cuts)]


def probabilities(rng: random.Random, parts: int, total: int | None) -> list[str]:
    """Return a positive row over `total` or, without one, over the sum of its own counts."""
    counts = composition(rng, total, parts) if total else rng.choices(range(1, 1000), k=parts)
    size = sum(counts)
    return [str(Fraction(count, size)) for count in counts]


def dense(
    n: int, actions: int = 4, total: int | None = 1000, discount: str = "9/10", seed: int = 0
) -> Document:
    """Return a positive kernel whose rows are lists."""
    rng = random.Random(seed)
    table = {
        f"s{s}": {f"a{a}": probabilities(rng, n, total) for a in range(actions)} for s in range(n)
    }
    return {"discount": discount, "states": list(table), "transitions": table}


def sparse(
    n: int,
    actions: int = 4,
    successors: int = 5,
    total: int | None = 1000,
    discount: str = "9/10",
    seed: int = 0,
) -> Document:
    """Return a kernel whose rows each have a few random successors."""
    rng = random.Random(seed)
    states = [f"s{s}" for s in range(n)]

    def row() -> dict[str, str]:
        targets = [states[x] for x in sorted(rng.sample(range(n), successors))]
        return dict(zip(targets, probabilities(rng, successors, total)))

    table = {state: {f"a{a}": row() for a in range(actions)} for state in states}
    return {"discount": discount, "states": states, "transitions": table}


def with_rewards(document: Document, seed: int = 0) -> Document:
    """Add integer state-action rewards from 0 to 100."""
    rng = random.Random(seed)
    table = document["transitions"]
    return document | {"rewards": {s: {a: rng.randint(0, 100) for a in table[s]} for s in table}}
