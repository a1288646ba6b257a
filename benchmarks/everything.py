"""Every feature on each family of models, from the user's file or object to the answer."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

import exactmdp as em
from benchmarks.families import FAMILIES
from benchmarks.family_files import Files
from benchmarks.harness import EXACTMDP, expect, scratch, time_call, time_command

TIMEOUT = 10


@dataclass(frozen=True)
class Command:
    """A command line with {files}, and the exit statuses that a right answer can have."""

    name: str
    states: int
    line: str
    statuses: tuple[int, ...] = (0,)

    def seconds(self, files: Files) -> float | None:
        """Return the time of the whole process, or None if it is undecided."""
        words = [getattr(files, w[1:-1]) if w[0] == "{" else w for w in self.line.split()]
        limit = [] if words[0] == "convert" else ["--timeout", TIMEOUT]
        run = time_command([*EXACTMDP, *words, "--json", *limit], repeats=1)
        expect(run.status in (*self.statuses, 3), f"exit status {run.status} from {words}")
        return None if run.status == 3 else run.seconds


@dataclass(frozen=True)
class Call:
    """A function of the model, timed together with reading that from the user's object."""

    name: str
    states: int
    answer: Callable[[em.Kernel], Any]

    def seconds(self, files: Files) -> float | None:
        """Return the time of the call, or None if it is undecided."""
        try:
            seconds, answer = time_call(lambda: self.answer(files.read(files.held)), 2, enough=0.5)
            expect(answer, self.name)
        except em.OutOfBudget:
            return None
        return seconds


def _planner(model: em.Kernel) -> Callable[[Any], Any]:
    """Return policy iteration in floats, as a user would write it."""
    P, gamma = em.to_arrays(model, axes="SAS").P, float(model.discount)
    states = np.arange(len(P))

    def plan(R: Any) -> Any:
        policy = R.argmax(axis=1)
        while True:
            V = np.linalg.solve(np.eye(len(P)) - gamma * P[states, policy], R[states, policy])
            Q = R + gamma * P @ V
            better = Q.max(axis=1) > Q[states, policy] + 1e-14 * abs(V).max()
            if not better.any():
                return policy
            policy = np.where(better, Q.argmax(axis=1), policy)

    return plan


def _asking(function: Callable[..., Any]) -> Callable[[em.Kernel], Any]:
    """Return a call that proves a regret of at most 1% of the range of values."""
    return lambda P: function(
        _planner(P), P, tolerance=1 / (100 * (1 - P.gamma)), arrays=True, timeout=TIMEOUT
    )


_NO, _EITHER = (1,), (0, 1)
FEATURES = [
    Call("`solve`, actions only, in Python", 5000, lambda P: em.solve(P, actions_only=True).policy),
    Command("`solve --actions-only`", 5000, "solve {model} --actions-only"),
    Command("the same from `.tra`", 5000, "solve {tra} --actions-only --discount 0.9"),
    Command("the same from DRN", 5000, "solve {drn} --actions-only --discount 0.9"),
    Command("`convert` to CSV", 5000, "convert {model} -o out.csv"),
    Command("`compare`, different", 5000, "compare {p} {altered}", _NO),
    Command("`compare`, equivalent", 5000, "compare {here} {there}"),
    Command("`compare --rewards all`", 5000, "compare {p} {altered} --rewards all", _NO),
    Command("`compare --all-discounts`", 5000, "compare {p} {altered} --all-discounts"),
    Command("`verify`", 5000, "verify {certificate}"),
    Command("`identify --dimension`", 5000, "identify {here} --dimension"),
    Command("`group`", 1000, "group {p} {altered} {here} {there}"),
    Command("`estimate`, 50 steps a pair", 1000, "estimate {log} --like {p}"),
    Command("`compare`, 20 tasks", 1000, "compare {p} {learned} --tasks {tasks}", _EITHER),
    Command("`confirm`, 20 tasks", 1000, "confirm {p} --tasks {observed}"),
    Command("`regret`, 20 tasks", 200, "regret {p} {learned} --tasks {tasks}"),
    Command("`compare`, with a parameter", 200, "compare {here_p} {there_p}"),
    Command("`compare --goals`", 200, "compare {p} {learned} --goals", _EITHER),
    Command("`compare --report`", 200, "compare {p} {altered} --report out.html", _NO),
    Command("`solve`", 200, "solve {model}"),
    Command("`solve`, discount 1", 200, "solve {episodic}"),
    Command("`solve --horizon 10`", 200, "solve {model} --horizon 10"),
    Command("`evaluate`", 200, "evaluate {model} --policy {policy}"),
    Command("`recover`", 200, "recover {here} {there}"),
    Command("`transform`", 200, "transform {here} --matrix {matrix}"),
    Command("`regret --goals`", 50, "regret {p} {learned} --goals"),
    Command("`compare`, 2 features", 50, "compare {p} {altered} --features {features}", _EITHER),
    Command("`regions`, 2 features", 50, "regions {p} --features {features}"),
    Command("`regret`, 2 features", 50, "regret {p} {learned} --features {features}"),
    Command("`regions --policy`", 25, "regions {p} --policy {policy}"),
    Command("`sweep`", 25, "sweep {model}"),
    Command("`sweep --over`", 25, "sweep {sticky} --over p"),
    Call("`confirm` a planner, in Python", 25, _asking(em.confirm)),
    Command("`regret`, all rewards", 16, "regret {p} {learned}"),
    Command("`identify --row`", 16, "identify {here} --row {state} {action}"),
    Command("`distance`", 16, "distance {here} {altered}"),
    Call("`infer`, in Python", 9, _asking(em.infer)),
]


def run() -> Iterator[str]:
    """Yield a Markdown table of seconds. The variables FEATURE and FAMILY pick parts by name."""
    features = [f for f in FEATURES if os.environ.get("FEATURE", "") in f.name]
    names = [name for name in FAMILIES if os.environ.get("FAMILY", "") in name]
    cells: dict[str, list[str]] = {feature.name: [] for feature in features}
    for name in names:
        family = FAMILIES[name]
        with scratch() as folder, chdir(folder):
            files = cache(partial(Files, family))
            for feature in features:
                seconds = feature.seconds(files(max(feature.states // family.shrink, 4)))
                cells[feature.name].append("undecided" if seconds is None else f"{seconds:.2f}")
                print(name, feature.name, cells[feature.name][-1], sep="; ", file=sys.stderr)
    yield f"| Seconds | States | {' | '.join(names)} |"
    yield "|---" * (2 + len(names)) + "|"
    for feature in features:
        yield f"| {feature.name} | {feature.states:,} | {' | '.join(cells[feature.name])} |"
