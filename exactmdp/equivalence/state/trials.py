"""Trying state rewards on the given kernels."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from exactmdp.algebra.numbers import Number, primitive
from exactmdp.budget import Budget
from exactmdp.equivalence.results import Witness
from exactmdp.equivalence.state.probes import aims, probes, unit_rewards
from exactmdp.equivalence.witnesses import allowed_checks, check_witness, small_witness
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel, Reward
from exactmdp.model.float_gaps import float_sized_gaps
from exactmdp.tuning import TUNING

_LARGE = 60  # states


class Trials:
    """Rewards tried on P and Q before pruning. `suspect` is a row at which their G differs."""

    def __init__(self, P: Kernel, Q: Kernel, suspect: int, budget: Budget) -> None:
        self._P, self._Q, self._suspect, self._budget = P, Q, suspect, budget

    def check(self, amounts: Sequence[Number]) -> Witness | None:
        """Return a witness if this reward separates the kernels."""
        P, Q = self._P, self._Q
        if float_sized_gaps(P, Q):  # such a witness rests on an exact tie, which rounding loses
            return check_witness(P, Q, self._reward(amounts), self._budget)
        return small_witness(P, Q, "state", amounts, self._budget)

    @cached_property
    def probed(self) -> Witness | None:
        """The first probe that is a witness. They are solved once, when this is first read.

        On a large model each is first tried only where it aims: far from a local reward the gaps
        are exponentially small, and settling them all is the cost of a probe that fails.
        """
        if not TUNING.state_probes:
            return None
        P, Q, suspect = self._P, self._Q, self._suspect
        if len(P.states) > _LARGE:
            focus = aims(P, Q, suspect)
            for amounts in probes(P, Q, suspect):
                if witness := check_witness(P, Q, self._reward(amounts), self._budget, focus=focus):
                    return witness
        return next(filter(None, map(self.check, probes(P, Q, suspect))), None)

    def simplest(self, witness: Witness) -> Witness:
        """Prefer a reward at a single state, which shrinking a longer witness can miss."""
        n = len(self._P.states)
        if sum(map(bool, witness.reward.data)) > 1:
            with suppress(OutOfBudget):
                for amounts in islice(unit_rewards(n, range(n)), allowed_checks(self._P)):
                    if simpler := self.check(amounts):
                        return simpler
        return witness

    def _reward(self, amounts: Sequence[Number]) -> Reward:
        return Reward(self._P.space, "state", tuple(primitive(amounts)))
