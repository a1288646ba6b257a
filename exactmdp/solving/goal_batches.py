"""The optimal rows for reaching each state, proved for many goals at once.

A reward paid only at g has the optimal values c u, where c > 0, u(g) = 1, and elsewhere u is the
largest gamma P u over the actions. So at every state, g included, the optimal actions maximise
P u. Floats guess u, integers then exclude actions, and a partition of the states proves the ties.
docs/theory/tasks.md has the argument. Each array has one column for each goal.
"""

from collections.abc import Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from exactmdp.algebra.graphs import predecessors, reachable, strong_components
from exactmdp.algebra.linear.arrays import Floats
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.model import Kernel
from exactmdp.solving.optimizer.enclosure import margin
from exactmdp.solving.optimizer.float_estimate import KernelArrays

Flags = NDArray[np.bool_]

_HALF = 30  # fixed-point numbers have twice as many bits
_LOW = (1 << _HALF) - 1
_MOST_GOALS, _MOST_CELLS = 64, 2**22  # of one batch
_MOST_SWEEPS = 4_000  # enough for a discount of 0.99, at about the cost of solving goals singly
_STEADY = 2.0**-50
_ALIKE = 2.0**-46


class GoalEvidence(NamedTuple):
    """The `states` that can reach a goal, and for each the estimate of u and the class."""

    states: list[int]
    estimate: ScaledVector
    classes: list[int]


class GoalBatches:
    """Solves the batch that holds a goal when it is first asked for. It may leave a goal open."""

    def __init__(self, kernel: Kernel, goals: Set[int], budget: Budget) -> None:
        self._kernel, self._budget = kernel, budget
        self._model = kernel.derived(KernelArrays)
        rows, space = kernel.rows, kernel.space
        successors = [
            list({c for i in space.rows_at(s) for c in rows[i].columns})
            for s in range(len(kernel.states))
        ]
        self._before = predecessors(successors)
        # The goals of one component are reached from the same states, so they share a batch.
        order = [s for component in strong_components(successors) for s in component if s in goals]
        size = max(1, min(_MOST_GOALS, _MOST_CELLS // len(rows)))
        batches = [order[k : k + size] for k in range(0, len(order), size)]
        self._batch = {goal: batch for batch in batches for goal in batch}
        self._found: dict[int, int | None] = {}
        self._evidence: dict[int, GoalEvidence | None] = {}
        self._failures = self._successes = 0

        top, bottom = kernel.gamma.as_integer_ratio()
        scaled = [(top * x << 2 * _HALF) // (bottom * d) for _, xs, d in rows for x in xs]
        weights = np.array(scaled, np.int64)
        longest = max(len(row.columns) for row in rows)
        self._spare = longest.bit_length()  # bits dropped, so that a row's sum fits in a word
        self._high = self._matrix(weights >> _HALF)
        self._low = self._matrix((weights & _LOW) >> self._spare)
        self._error = longest * ((1 << self._spare) + 1) + 2
        self._pattern = self._matrix(np.ones(len(weights), np.int32))
        names: dict[Any, int] = {}
        self._names = np.array([names.setdefault(row, len(names) + 1) for row in rows], np.int32)
        self._numerators: Any = None
        if max(row.denominator for row in rows) < 2**31:
            numerators = np.array([x for row in rows for x in row.numerators], np.int64)
            self._numerators = self._matrix(numerators)
            self._denominators = np.array([row.denominator for row in rows], np.int64)

    def _matrix(self, entries: NDArray[Any]) -> Any:
        like = self._model.rows.floats
        return csr_array((entries, like.indices, like.indptr), shape=like.shape)

    def optimal(self, goal: int) -> int | None:
        """Return the optimal rows as the bits of an integer, or None if they were not proved."""
        if goal not in self._found and self._worthwhile():
            goals = self._batch[goal]
            proved, alive, *_ = self._solve(goals)
            packed = np.packbits(alive.T, axis=1, bitorder="little")
            for g, bits, is_proved in zip(goals, packed, proved):
                self._found[g] = int.from_bytes(bits.tobytes(), "little") if is_proved else None
        return self._found.get(goal)

    def evidence(self, goal: int) -> GoalEvidence | None:
        """Return what proves the optimal rows, or None if they were not proved."""
        if goal not in self._evidence and self._worthwhile():
            goals = self._batch[goal]
            proved, _, u, classes = self._solve(goals)
            for k, g in enumerate(goals):
                (states,) = np.nonzero(u[:, k])
                estimate = ScaledVector(_fixed_point(u[states, k]).tolist(), 1 << 2 * _HALF)
                found = GoalEvidence(states.tolist(), estimate, classes[states, k].tolist())
                self._evidence[g] = found if proved[k] else None
        return self._evidence.get(goal)

    def _worthwhile(self) -> bool:
        return self._failures <= 3 * self._successes + _MOST_GOALS // 2

    def _solve(self, goals: list[int]) -> tuple[Flags, Flags, Floats, NDArray[np.intp]]:
        """Return which goals are proved, their surviving rows, the guess, and the classes."""
        model, pins = self._model, (np.array(goals), np.arange(len(goals)))
        u = np.clip(self._guess(goals), 0, 1)
        u[pins] = 1
        alive, live = self._survivors(u, pins), u > 0
        # Where the guess is 0 the value is too, if no row leads from there to another state.
        leaks = (self._pattern @ live.astype(np.int32) > 0) & ~live[model.owners]
        proved = ~leaks.any(axis=0)
        open_rows = alive & live[model.owners]
        names = self._names[:, None] * open_rows
        tied = (open_rows & (names != model.largest(names)[model.owners])).any(axis=0)
        classes = np.broadcast_to(np.arange(len(u))[:, None], u.shape)
        if self._numerators is None:
            proved &= ~tied
        elif tied.any():
            apart = u.copy()
            apart[pins] = 2  # a goal is a class of its own
            classes = np.where(tied, _classes(apart), classes)
            proved &= self._lumpable(classes, open_rows & tied)
        self._successes += int(proved.sum())
        self._failures += int((~proved).sum())
        return proved, alive, u, classes

    def _guess(self, goals: list[int]) -> Floats:
        """Iterate on the states that can reach a goal, with each goal's own value held at 1."""
        model = self._model
        states = np.array(sorted(reachable(self._before, goals)))
        counts, starts = model.counts[states], model.starts[states]
        # With the states of most actions first, each layer of actions is a leading block.
        order = np.argsort(-counts, kind="stable")
        states, counts, starts = states[order], counts[order], starts[order]
        P = model.rows.floats[:, states] * float(self._kernel.gamma)
        layers = [P[starts[counts > a] + a] for a in range(counts[0])]
        place = {s: k for k, s in enumerate(states.tolist())}
        pins = [place[goal] for goal in goals], np.arange(len(goals))
        u = np.zeros((len(states), len(goals)))
        for sweep in range(_MOST_SWEEPS):
            self._budget.check("estimating the values of a batch of goals")
            old, u = u, layers[0] @ u
            for layer in layers[1:]:
                block = u[: layer.shape[0]]
                np.maximum(block, layer @ old, out=block)
            u[pins] = 1
            if sweep % 4 == 3 and (u - old <= _STEADY * u).all():
                break
        whole = np.zeros((len(model.starts), len(goals)))
        whole[states] = u
        return whole

    def _survivors(self, guess: Floats, pins: Any) -> Flags:
        """Mark rows that include every optimal one. Each q is at most `_error` units too low."""
        model = self._model
        u = _fixed_point(guess)
        high, low = u >> _HALF, u & _LOW
        q = self._high @ high
        q += (self._high @ low) >> _HALF
        q += (self._low @ high) >> (_HALF - self._spare)
        best = model.largest(q)
        residuals = np.abs(best - u)
        residuals[pins] = 0
        allowed = [
            min(margin(self._kernel.gamma, 2 * (worst + self._error)) + self._error + 1, 1 << 61)
            for worst in residuals.max(axis=0).tolist()
        ]
        return np.asarray(q >= (best - np.array(allowed))[model.owners])

    def _lumpable(self, classes: NDArray[np.intp], marked: Flags) -> Flags:
        """Tell for each goal whether the marked rows of a class all give each class one chance."""
        n, count = classes.shape
        goals, rows = np.nonzero(marked.T)
        groups = goals * n + classes[self._model.owners[rows], goals]
        leader = np.zeros(n * count, np.intp)
        leader[groups] = rows
        leaders = leader[groups]
        goals, rows, leaders = (x[rows != leaders] for x in (goals, rows, leaders))

        def lumped(these: NDArray[np.intp], others: NDArray[np.intp]) -> Any:
            part = self._numerators[these]
            lengths = np.diff(part.indptr)
            entries = part.data * self._denominators[others].repeat(lengths)
            columns = classes[part.indices, goals.repeat(lengths)]
            matrix = csr_array((entries, columns, part.indptr), shape=part.shape)
            matrix.sum_duplicates()
            return matrix

        lumpable = np.ones(count, bool)
        lumpable[goals[(lumped(rows, leaders) - lumped(leaders, rows)).nonzero()[0]]] = False
        return lumpable


def _fixed_point(values: Floats) -> NDArray[np.int64]:
    return np.asarray(np.ldexp(values, 2 * _HALF), np.int64)


def _classes(values: Floats) -> NDArray[np.intp]:
    """Number the states of each column, so that those whose values seem equal share a number."""
    order = np.argsort(values, axis=0)
    rising = np.take_along_axis(values, order, axis=0)
    steps = np.diff(rising, axis=0, prepend=rising[:1]) > _ALIKE * rising
    classes = np.empty_like(order)
    np.put_along_axis(classes, order, steps.cumsum(axis=0), axis=0)
    return classes
