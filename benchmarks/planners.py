"""`infer` against QuantEcon's policy iteration: the queries, and the time beside the planner's."""

import time
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from quantecon.markov import DiscreteDP

import exactmdp
from benchmarks.harness import Result, expect
from exactmdp import Kernel


def _lake(**settings: Any) -> Kernel:
    return exactmdp.from_gymnasium(gymnasium.make("FrozenLake-v1", **settings), discount="9/10")


def _counted(n: int, m: int) -> Kernel:
    rng = np.random.default_rng(n)

    def row() -> list[Fraction]:
        counts = rng.integers(1, 200, n).tolist()
        return [Fraction(count, sum(counts)) for count in counts]

    return Kernel({s: {a: row() for a in range(m)} for s in range(n)}, "9/10")


def _inferred(name: str, truth: Kernel, allowed: int, exactly: bool) -> Result:
    P, spent = exactmdp.to_arrays(truth, axes="SAS").P, []

    def planner(R: Any) -> Any:
        start = time.perf_counter()
        policy = DiscreteDP(R, P, 0.9).solve().sigma
        spent.append(time.perf_counter() - start)
        return policy

    planner(np.zeros(P.shape[:2]))  # numba compiles on the first call
    spent.clear()
    start = time.perf_counter()
    found = exactmdp.infer(planner, truth, arrays=True)
    own = time.perf_counter() - start - sum(spent)
    each = found.queries / (len(truth.rows) - len(truth.states))
    expect(found.confirmed and found.regret == Fraction(1, 1000), f"the regret of {name}")
    expect(not exactly or found.kernel == truth.with_rewards(None), f"the kernel of {name}")
    expect(each <= allowed, f"{name} took {each:.0f} queries per (m - 1) n")
    workload = f"infer {name}: {found.queries:,} queries, {each:.0f} per (m - 1) n; own time"
    return Result(workload, own, "the planner", sum(spent), within=2 * sum(spent) + 5)


def run() -> Iterator[Result]:
    """Yield the time that `infer` adds to the planner's, for lakes and for dense kernels."""
    lakes = {
        "4x4": _lake(),
        "8x8": _lake(map_name="8x8"),
        "4x4, success 0.8": _lake(success_rate=0.8),
        "8x8, success 0.7": _lake(map_name="8x8", success_rate=0.7),
        "random 6x6": _lake(desc=generate_random_map(6, seed=3)),
    }
    for name, lake in lakes.items():
        yield _inferred(f"FrozenLake {name}", lake, 80, exactly=True)
    for n, m in (5, 2), (12, 4), (30, 3):
        yield _inferred(f"{n} dense states, {m} actions", _counted(n, m), 120, exactly=False)
