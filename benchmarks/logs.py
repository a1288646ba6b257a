"""Counting a million logged steps into a model, against Python's `csv` reader alone."""

import csv
import random
from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

from benchmarks.harness import Result, expect, scratch, time_call
from exactmdp import estimate

_ROWS = 1_000_000
_HEADER = ("state", "action", "next_state", "reward", "terminated")

Step = tuple[int, int, int, float, bool]


def _walk(states: int, reward: Callable[[random.Random], float]) -> list[Step]:
    """Return steps round a ring with four actions. Reaching the last state ends the episode."""
    rng = random.Random(0)
    steps = []
    for _ in range(_ROWS):
        state, action = rng.randrange(states - 1), rng.randrange(4)
        to = (state + action + rng.randrange(3)) % states
        steps.append((state, action, to, reward(rng), to == states - 1))
    return steps


def _lines(steps: list[Step], numbered: str | None) -> Iterator[tuple[object, ...]]:
    """Yield the header and the steps, with episode and step numbers "first", "last" or nowhere."""
    for k, step in enumerate([_HEADER, *steps], -1):
        numbers = () if numbered is None else ("episode", "step") if k < 0 else divmod(k, 100)
        yield (*numbers, *step) if numbered == "first" else (*step, *numbers)


def _read_only(path: Path) -> None:
    with path.open(newline="") as stream:
        deque(csv.reader(stream), maxlen=0)


def _few(rng: random.Random) -> float:
    return rng.choice([0.0, 0.0, 1.0, -0.5])


_WORKLOADS = [
    ("16 states", 16, _few, None),
    ("500 states", 500, _few, None),
    ("500 states, with episode and step numbers", 500, _few, "first"),
    ("500 states, with those numbers last", 500, _few, "last"),
    ("500 states, every reward different", 500, lambda rng: rng.gauss(0, 1), None),
]


def run() -> Iterator[Result]:
    """Time each log from its file, and the first also from a list of tuples."""
    with scratch() as folder:
        path = folder / "log.csv"
        for name, states, reward, numbered in _WORKLOADS:
            steps = _walk(states, reward)
            with path.open("w", newline="") as stream:
                csv.writer(stream).writerows(_lines(steps, numbered))
            peer = time_call(lambda: _read_only(path), repeats=3)[0]
            seconds, model = time_call(lambda: estimate(path), repeats=3)
            reached = [to for state, action, to, _, _ in steps if state == action == 0]
            expect(model.probability(0, 0, 1) == Fraction(reached.count(1), len(reached)), name)
            yield Result(f"a million steps, {name}", seconds, "csv.reader", peer, at_most=3)
            if states == 16:
                seconds, same = time_call(lambda steps=steps: estimate(steps), repeats=3)
                expect(same == model, name)
                yield Result("the same, as tuples", seconds, "csv.reader", peer, at_most=3)
