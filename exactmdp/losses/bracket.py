"""The regret over every reward in [0, 1]: both ends, improved in turn, and proved at all times."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from exactmdp.algebra.rounding import rounded_down, rounded_up
from exactmdp.algebra.rows import Row, same_rows
from exactmdp.algebra.threads import one_thread
from exactmdp.budget import Budget
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.errors import OutOfBudget
from exactmdp.losses.ceilings import Bounder
from exactmdp.losses.climbing import Candidate, Climber
from exactmdp.losses.floors import proved_floor, witness_floor, zero_floor
from exactmdp.losses.offsets import fitted_offset, split_offsets
from exactmdp.losses.pair import KernelPair
from exactmdp.losses.results import Ceiling, Question, Regret
from exactmdp.losses.tasks import has_short_values
from exactmdp.orbit.value_map import ValueMap

_DIGITS = 4
_LEAST_GAIN = Fraction(98, 100)  # a ceiling above this share of the last has stopped gaining
_FIRST_PATIENCE, _PATIENCE = 6, 60  # climbs that may fail in a row
_CLIMBING_WORK = 4 * 10**6  # those climbs, times the states, times the probabilities


def bracket(question: Question, budget: Budget) -> Regret:
    """Narrow the bracket until that stops gaining, the limit is settled or the time is up."""
    search, reason = _Search(question, budget), None
    try:
        with np.errstate(all="ignore"), one_thread():
            for _ in search.stages():
                if search.upper == search.lower:
                    break
                if question.settled_by(search.lower, search.upper):
                    reason = "the limit was settled"
                    break
    except OutOfBudget as error:
        reason = str(error)
    P, Q = question.P, question.Q
    minimize = P.minimize
    return Regret(
        P,
        Q,
        "all",
        search.lower,
        search.upper,
        (search.floor.as_cost() if minimize else search.floor).witness,
        question.start_label,
        question.at_most,
        evidence=search.evidence,
        minimize=minimize,
        reason=reason,
    )


class _Search:
    """The best proof of each end so far."""

    def __init__(self, question: Question, budget: Budget) -> None:
        self._question, self._budget = question, budget
        self.floor = zero_floor(question)
        self.evidence: Ceiling | ValueMap | None = None

    @property
    def lower(self) -> Fraction:
        """The lower end, as a short number."""
        return self._short(self.floor.bound, rounded_down)

    @property
    def upper(self) -> Fraction:
        """The upper end, as a short number."""
        if isinstance(self.evidence, ValueMap):
            return Fraction(0)
        horizon = 1 / (1 - self._question.P.gamma)
        if self.evidence is None:
            return horizon
        return min(self._short(self.evidence.bound, rounded_up), horizon)

    def _short(self, end: Fraction, rounding: Callable[[Fraction, int], Fraction]) -> Fraction:
        """Round outward, but never across the limit."""
        short, limit = rounding(end, _DIGITS), self._question.at_most
        if limit is None or (short <= limit) == (end <= limit):
            return short
        return limit if end <= limit else end

    def stages(self) -> Iterator[None]:
        """Improve one end after another, the cheapest steps first, and yield after each."""
        budget = self._budget
        P, Q, _, _ = self._question
        if same_rows(P.rows, Q.rows):
            self._try_equivalence()
            yield
        budget.check()
        pair = KernelPair(self._question)
        climber = Climber(pair, budget)
        self._climb(climber, pair, _FIRST_PATIENCE if pair.takes_programs else 1)
        yield
        if not self.floor.bound:
            self._try_equivalence()
            yield
        bounder = Bounder(pair)
        offset: Sequence[Row] = ()
        self._keep(bounder.ceiling(offset, False, budget))
        yield
        budget.check()
        if fitted := fitted_offset(pair):
            offset = fitted if self._keep(bounder.ceiling(fitted, False, budget)) else offset
            yield
        if not pair.takes_programs:
            return
        self._keep(bounder.ceiling(offset, True, budget))
        yield
        affordable = _CLIMBING_WORK // (pair.states * pair.bellman.nnz)
        self._climb(climber, pair, min(affordable, _PATIENCE))
        yield
        last = None
        for offset in split_offsets(pair, bounder.value_set, budget):
            self._keep(ceiling := bounder.ceiling(offset, True, budget))
            yield
            if last is not None and ceiling.bound > last * _LEAST_GAIN:
                break
            last = ceiling.bound
        budget.check()

    def _try_equivalence(self) -> None:
        """Prove a regret of 0, or else find a loss that was too small for floats to see."""
        found = find_value_map(self._question.P, self._question.Q, self._budget)
        if isinstance(found, ValueMap):
            self.evidence = found
        elif has_short_values(self._question.P, 1):
            self.floor = witness_floor(self._question, found, self._budget)

    def _keep(self, ceiling: Ceiling) -> bool:
        if isinstance(self.evidence, Ceiling) and self.evidence.bound <= ceiling.bound:
            return False
        self.evidence = ceiling
        return True

    def _climb(self, climber: Climber, pair: KernelPair, patience: int) -> None:
        """Prove the climber's record. A small pair's is proved even if the time has run out."""
        limit, record = self._question.at_most, None
        try:
            for record in climber.improve(patience):
                if limit is not None and record.loss * 0.999 > limit:
                    break
        finally:
            if record is not None:
                self._prove(record, Budget() if pair.takes_programs else self._budget)

    def _prove(self, record: Candidate, budget: Budget) -> None:
        if record.loss > 0:
            floor = proved_floor(self._question, record, budget)
            if floor is not None and floor.bound > self.floor.bound:
                self.floor = floor
