"""Sparse models of awkward shapes, on which nothing was tuned."""

import random
from collections.abc import Callable

from benchmarks.generators import Document, probabilities, sparse, with_rewards


def ragged(n: int) -> Document:
    """From one to seven actions a state, with from one to six successors each."""
    rng = random.Random(11)
    states = [f"s{s}" for s in range(n)]

    def row(width: int) -> dict[str, str]:
        return dict(zip(rng.sample(states, width), probabilities(rng, width, 60)))

    table = {
        s: {f"a{a}": row(rng.randint(1, min(n, 6))) for a in range(rng.randint(1, 7))}
        for s in states
    }
    return {"discount": "9/10", "states": states, "transitions": table}


def chain(n: int) -> Document:
    """A line on which each action drifts one way."""
    states = [f"s{s}" for s in range(n)]

    def row(s: int, back: str, forth: str) -> dict[str, str]:
        return {states[max(s - 1, 0)]: back, states[min(s + 1, n - 1)]: forth}

    table = {
        label: {"left": row(s, "4/5", "1/5"), "right": row(s, "3/10", "7/10")}
        for s, label in enumerate(states)
    }
    return {"discount": "9/10", "states": states, "transitions": table}


def absorbing(n: int) -> Document:
    """Every other state is absorbing."""
    model = sparse(n, successors=min(n, 5), seed=12)
    model["transitions"].update({s: {"stay": {s: "1"}} for s in model["states"][1::2]})
    return model


_SHAPES: dict[str, Callable[[int], Document]] = {
    "ragged": ragged,
    "counts": lambda n: sparse(n, successors=min(n, 5), total=None, seed=13),
    "chain": chain,
    "absorbing": absorbing,
    "0.999": lambda n: sparse(n, successors=min(n, 5), discount="0.999", seed=14),
    "50 actions": lambda n: sparse(n, 50, successors=min(n, 3), seed=15),
}
FAMILIES = list(_SHAPES)


def model(family: str, n: int) -> Document:
    """Return the family's model on n states, with integer rewards."""
    return with_rewards(_SHAPES[family](n), seed=16)
