"""`compare` on every goal of two Taxi variants, beside a loop over `solve`."""

from collections.abc import Iterator, Sequence

import gymnasium

import exactmdp
from benchmarks.harness import EXACTMDP, Result, expect, scratch, time_call, time_command
from exactmdp import Kernel

STRIDE = 11  # shares no factor with the 4 destinations or the 5 places of the passenger
LOOP = f"a loop over solve(actions_only=True), scaled up from one goal in {STRIDE}"


def _taxi(**options: bool) -> Kernel:
    newest = max(name for name in gymnasium.registry if name.startswith("Taxi-"))
    return exactmdp.from_gymnasium(gymnasium.make(newest, **options), discount="9/10")


def _loop(P: Kernel, Q: Kernel, goals: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Return the states at which the optimal sets differ, for each goal that has any."""
    where = {}
    for goal in goals:
        first, second = (
            exactmdp.solve(x, {goal: 1}, actions_only=True, terminal_reward="forever").optimal
            for x in (P, Q)
        )
        if states := tuple(state for state in P.states if first[state] != second[state]):
            where[goal] = states
    return where


def run() -> Iterator[Result]:
    P, Q = _taxi(), _taxi(is_rainy=True)
    workload = f"compare on {len(P.states)} goals, dry and rainy Taxi"
    seconds, where = time_call(
        lambda: dict(exactmdp.compare(P.replace(), Q.replace(), goals=True).where)
    )
    sample = P.states[::STRIDE]
    loop, expected = time_call(lambda: _loop(P, Q, sample), repeats=1)
    loop *= len(P.states) / len(sample)
    found = {goal: where[goal] for goal in sample if goal in where}
    expect(found == expected, "the loop finds other optimal actions")
    yield Result(workload, seconds, LOOP, loop, faster=10)
    with scratch() as folder:
        files = folder / "dry.json", folder / "rainy.json"
        for kernel, path in zip((P, Q), files):
            exactmdp.save(kernel, path)
        done = time_command([*EXACTMDP, "compare", *files, "--goals"])
    expect(done.status == 1, "the kernels differ")
    yield Result(f"{workload}, whole command", done.seconds, LOOP, loop, faster=2)
