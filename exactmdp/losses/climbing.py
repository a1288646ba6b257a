"""A search in floats for a reward that loses much. It only guesses.

Every candidate is the reward min(1, B_Q V) for values V with B_Q V >= 0. Of all the rewards in
[0, 1] whose optimal values under Q are V, it pays most and ties most, so it loses most.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import eye_array, hstack

from exactmdp.algebra.linear.arrays import Floats
from exactmdp.budget import Budget
from exactmdp.losses.float_program import FloatProgram
from exactmdp.losses.pair import KernelPair
from exactmdp.solving.optimizer.float_estimate import guess_values

_TIE = 1e-6
_BARRED = 1e6  # a cost, in units of the largest gain, that keeps a policy from a row
_LEAST_GAIN = 1.002
_DENSE_STATES = 400
_ITERATED_STATES = 100
_SERIES_TERMS = 200
_STEPS = 12


class Candidate(NamedTuple):
    """The values V = `relative` + `level` / (1 - gamma), and what they seem to lose.

    `rival` and `followed` count the discounted visits to each row, under P, of the best policy and
    of `policy`, which is the worst that Q allows.
    """

    loss: float
    relative: Floats
    level: float
    policy: NDArray[np.intp]
    rival: Floats
    followed: Floats


class Climber:
    """Alternates between the two policies for given values, and the values for given policies."""

    def __init__(self, pair: KernelPair, budget: Budget) -> None:
        self._pair, self._budget = pair, budget
        self._random = np.random.default_rng(0)
        self._program = self._values_program() if pair.takes_programs else None
        self.best: Candidate | None = None

    def improve(self, patience: int) -> Iterator[Candidate]:
        """Yield each new record, until so many climbs in a row have gained next to nothing."""
        failures = 0
        while failures < patience:
            before = 0.0 if self.best is None else self.best.loss
            for found in self._climb(self._origin(failures)):
                if self.best is None or found.loss > self.best.loss:
                    self.best = found
                    yield found
            assert self.best is not None
            failures = 0 if self.best.loss > before * _LEAST_GAIN > 0 else failures + 1

    def _origin(self, turn: int) -> Candidate:
        """Start from the row that changed most, a shaken record, or random policies or values."""
        pair, best, random = self._pair, self.best, self._random
        marks = random.random(pair.states).round()
        if best is None:
            row = pair.delta[[int(abs(pair.delta).sum(axis=1).argmax())]]
            marks[row.indices] = row.data > 0
        elif turn % 3 and self._program:
            shaken = random.random(pair.states) < random.choice([0.1, 0.3])
            others = pair.truth.starts + random.integers(pair.truth.counts)
            policy = np.where(shaken, others, best.policy)
            slope = (best.rival - best.followed) @ pair.delta
            noise = random.normal(size=pair.states) * slope.std() * (turn % 3 - 0.7)
            return self._step(best._replace(policy=policy), slope + noise)
        elif turn % 12 and self._program:
            state = int(random.integers(pair.states)) if pair.start is None else pair.start
            policy, other = pair.truth.starts + random.integers([pair.truth.counts] * 2)
            kept = (random.random(pair.states) < 0.8) & (np.arange(pair.states) != state)
            rival = self._visits(np.where(kept, policy, other), state)
            slope = (rival - self._visits(policy, state)) @ pair.delta
            return self._step(best._replace(policy=policy, rival=rival), slope)
        return self._all_tied(marks, None if best is None else int(random.integers(pair.states)))

    def _climb(self, found: Candidate) -> Iterator[Candidate]:
        yield found
        for _ in range(_STEPS if self._program else 2):
            higher = self._step(found, (found.rival - found.followed) @ self._pair.delta)
            if not higher.loss > found.loss * _LEAST_GAIN:
                return
            yield (found := higher)

    def _values_program(self) -> FloatProgram:
        """The variables are the relative values, the level, and each row's excess over 1."""
        pair = self._pair
        matrix = hstack([pair.bellman, np.ones((pair.rows, 1)), -eye_array(pair.rows)])
        reach = np.full(pair.states + 1, min(1 / (1 - pair.gamma), _BARRED))
        reach[0] = 0
        none, all_ = np.zeros(pair.rows), np.ones(pair.rows)
        return FloatProgram(matrix, (none, all_), (np.r_[-reach, none], np.r_[reach, none]))

    def _step(self, found: Candidate, slope: Floats) -> Candidate:
        """Move to the values at which the two policies differ most."""
        pair, program = self._pair, self._program
        if program is None:
            return self._all_tied((slope > 0).astype(float))
        n, scale = pair.states, np.abs(slope).max() or 1.0
        room = np.full(pair.rows, np.inf)
        room[found.policy] = 0
        program.highs.changeColsBounds(
            pair.rows, program.columns[n + 1 :], np.zeros(pair.rows), room
        )
        costs = np.minimum(found.rival, _BARRED * scale) / scale
        point, _ = program.maximize(np.r_[slope / scale, 0, -costs], self._budget)
        return self._judged(point[:n], float(point[n]))

    def _all_tied(self, shape: Floats, start: int | None = None) -> Candidate:
        """Scale and shift values so that every row pays in [0, 1], and all actions tie under Q."""
        paid = self._pair.bellman @ shape
        span = max(np.ptp(paid), 1 / _BARRED)
        return self._judged(shape / span, -paid.min() / span, start)

    def _judged(self, relative: Floats, level: float, start: int | None = None) -> Candidate:
        """Solve under P with the advantages, whose small differences floats hold well."""
        pair = self._pair
        self._budget.check("looking for a reward that loses more")
        paid = pair.bellman @ relative + level
        tied = paid <= np.maximum(pair.truth.largest(-paid)[pair.truth.owners] * -1, 1 + _TIE)
        drift = pair.delta @ relative
        scale = np.abs(drift).max() or 1.0
        gains = drift / scale - np.minimum(np.where(tied, 0, paid - 1), _BARRED * scale) / scale
        rival, policy = self._policy(gains), self._policy(np.where(tied, -gains, -_BARRED))
        losses = self._solve(rival, gains[rival]) - self._solve(policy, gains[policy])
        start = start if pair.start is None else pair.start
        state = int(losses.argmax()) if start is None else start
        visits = self._visits(rival, state), self._visits(policy, state)
        return Candidate(float(losses[state] * scale), relative, level, policy, *visits)

    def _policy(self, rewards: Floats) -> NDArray[np.intp]:
        """Return a policy that seems optimal under P. On a small pair, iterate on policies."""
        truth, gamma = self._pair.truth, self._pair.gamma

        def greedy(q: Floats) -> NDArray[np.intp]:
            return truth.pick(~(q < truth.largest(q)[truth.owners]))

        if self._pair.states > _ITERATED_STATES:
            values = guess_values(truth, (rewards + 1) / 2, gamma, self._budget)
            return greedy(rewards / 2 + truth.rows.floats @ (gamma * values))
        policy = greedy(rewards)
        for _ in range(_ITERATED_STATES):
            advantages = rewards - self._pair.true_bellman @ self._solve(policy, rewards[policy])
            if advantages.max() <= _TIE:
                break
            policy = greedy(advantages)
        return policy

    def _visits(self, policy: NDArray[np.intp], state: int) -> Floats:
        origin, visits = np.zeros(self._pair.states), np.zeros(self._pair.rows)
        origin[state] = 1
        visits[policy] = self._solve(policy, origin, transposed=True)
        return visits

    def _solve(self, policy: NDArray[np.intp], right: Floats, transposed: bool = False) -> Floats:
        pair = self._pair
        if pair.states <= _DENSE_STATES:
            matrix = pair.true_bellman[policy]
            return np.linalg.solve(matrix.T if transposed else matrix, right).astype(float)
        chain = pair.truth.rows.floats[policy] * pair.gamma
        chain, total = chain.T if transposed else chain, right
        for _ in range(min(_SERIES_TERMS, int(4 / (1 - pair.gamma)))):
            total = right + chain @ total
        return total
