"""Models of awkward shapes, as their users hold them. Nothing was tuned on these."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import comb, isqrt
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from scipy.sparse import csr_matrix

import exactmdp
from benchmarks.generators import Document, probabilities, sparse, with_rewards
from exactmdp import Kernel


def ragged(n: int) -> Document:
    """From one to seven actions a state, with from one to six successors each, from counts."""
    rng = random.Random(11)
    states = [f"s{s}" for s in range(n)]

    def row(width: int) -> dict[str, str]:
        return dict(zip(rng.sample(states, width), probabilities(rng, width, None)))

    table = {
        s: {f"a{a}": row(rng.randint(1, min(n, 6))) for a in range(rng.randint(1, 7))}
        for s in states
    }
    return with_rewards({"discount": "9/10", "states": states, "transitions": table})


def queue(n: int) -> Document:
    """A queue with three speeds of service, paying for each speed and for each waiting job."""
    arrival, speeds = Fraction(3, 10), {"slow": 2, "medium": 4, "fast": 6}

    def row(s: int, speed: int) -> dict[str, str]:
        up, down = arrival * (s < n - 1), Fraction(speed, 10) * (s > 0)
        moves = {s - 1: down, s: 1 - up - down, s + 1: up}
        return {str(x): str(p) for x, p in moves.items() if p}

    return {
        "discount": "0.99",
        "transitions": {str(s): {a: row(s, k) for a, k in speeds.items()} for s in range(n)},
        "rewards": {str(s): {a: -s - k**2 for a, k in speeds.items()} for s in range(n)},
    }


def inventory(n: int) -> Document:
    """A stock with binomial demand and lost sales. Up to four units can be ordered at a time."""
    demand = [comb(5, k) * Fraction(2, 5) ** k * Fraction(3, 5) ** (5 - k) for k in range(6)]

    def row(stock: int) -> dict[str, str]:
        left = {str(stock - k): p for k, p in enumerate(demand[:stock])}
        return {x: str(p) for x, p in (left | {"0": sum(demand[stock:])}).items() if p}

    def profit(s: int, order: int) -> str:
        sold = sum(p * min(k, s + order) for k, p in enumerate(demand))
        return str(8 * sold - 2 * order - 4 * (order > 0) - Fraction(s + order, 10))

    def table(cell: Callable[[int, int], Any]) -> Document:
        return {str(s): {str(k): cell(s, k) for k in range(min(5, n - s))} for s in range(n)}

    transitions = table(lambda s, order: row(s + order))
    return {"discount": "0.95", "transitions": transitions, "rewards": table(profit)}


def floats(n: int) -> tuple[list[Any], Any]:
    """One scipy matrix of random doubles for each of three actions, and normal rewards."""
    rng = np.random.default_rng(17)

    def matrix() -> Any:
        targets = np.concatenate([rng.choice(n, 4, replace=False) for _ in range(n)])
        weights = rng.dirichlet(np.ones(4), n).ravel()
        return csr_matrix((weights, targets, np.arange(0, 4 * n + 1, 4)), shape=(n, n))

    return [matrix() for _ in range(3)], rng.normal(size=(n, 3))


def lake(n: int) -> Any:
    """Gymnasium's slippery FrozenLake, on the largest random square map of at most n cells."""
    return gymnasium.make("FrozenLake-v1", desc=generate_random_map(isqrt(n), p=0.9, seed=18))


@dataclass(frozen=True)
class Family:
    """How to make a user's object with about n states, and how that user would read it."""

    make: Callable[[int], Any]
    read: Callable[[Any], Kernel] = lambda document: Kernel(**document)
    shrink: int = 1  # what to divide the number of states by, where each has many rows


FAMILIES = {
    "ragged": Family(ragged),
    "0.999": Family(lambda n: with_rewards(sparse(n, 3, 4, discount="0.999", seed=14))),
    "30 actions": Family(lambda n: with_rewards(sparse(n, 30, 3, seed=15)), shrink=4),
    "floats": Family(floats, lambda PR: exactmdp.from_arrays(*PR, discount=0.95, normalize=True)),
    "queue": Family(queue),
    "inventory": Family(inventory),
    "lake": Family(lake, lambda env: exactmdp.from_gymnasium(env, discount=0.99)),
}
