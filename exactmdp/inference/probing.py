"""The queries that prove a bound on a model's regret. docs/theory/planners.md has the proof.

Under Q the reward B_Q e_x ties every action. A small cost on all actions but those of one policy
then makes that policy the only right answer. If a planner gives it for every x, and for policies
that between them take every action, then B_Q e_x is nearly a tie in the planner's world too.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import floor
from typing import NamedTuple

from exactmdp.algebra.numbers import decimal_text, to_fraction
from exactmdp.algebra.rows import entries
from exactmdp.arguments import NumberLike
from exactmdp.errors import InputError, OutOfBudget, option, quoted
from exactmdp.inference.dialogue import Dialogue
from exactmdp.inference.processes import PlannerError
from exactmdp.inference.transcripts import Query
from exactmdp.model import Kernel

TOLERANCE = "1/1000"

_DOUBLE_BITS = 53
_HEADROOM = 4  # a planner is trusted at a margin if it notices a gain this many times smaller
_MAGNIFICATION = 20  # bits
_PLAIN_GAIN = Fraction(1, 32)
_TOO_FINE = "this tolerance needs finer rewards than an array of floats can hold"


class Round(NamedTuple):
    """The queries of one test, x by x. If it did not pass, the last one was answered otherwise."""

    queries: tuple[Query, ...]
    passed: bool


class Prober:
    """Sets a planner the rewards that test kernels, and those that test the planner itself."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue, space = dialogue, dialogue.space
        self._rest = rest = 1 - dialogue.gamma
        self.trivial = 1 / rest
        """The regret that no policy exceeds."""
        self._factor = len(space.states) / rest**3
        self._needs_no_rule = [len(space.actions[s]) for s in dialogue.resting] == [1]
        """Whether the one terminal state is the anchor, at which no test pays anything."""
        every = list(map(space.rows_at, range(len(space.states))))
        self._policies = [
            tuple(rows[min(j, len(rows) - 1)] for rows in every)
            for j in range(max(map(len, every)))
        ]

    def margin(self, tolerance: Fraction) -> Fraction:
        """Return the eta that proves this regret."""
        return tolerance / self._factor

    def within_reach(self, tolerance: Fraction) -> tuple[Fraction, str]:
        """Return the regret to aim for, with the reason if it is more than the tolerance."""
        bound = min(tolerance, self.trivial)
        room = _DOUBLE_BITS - floor(1 / min(self._dialogue.shares)).bit_length()
        while self._dialogue.arrays and self._bits(self.margin(bound) / _HEADROOM) > room:
            if (bound := bound * 4) >= self.trivial:
                raise OutOfBudget(_TOO_FINE)
        return bound, _TOO_FINE if bound > tolerance else ""

    def _bits(self, eta: Fraction) -> int:
        """Choose a grid on which rounding cannot change the right answer."""
        return floor(8 / (eta * self._rest)).bit_length()

    def _ask(self, kind: str, ties: dict[int, Fraction], eta: Fraction) -> Iterator[Query]:
        """Ask for each policy in turn. Cost and rounding together stay within `eta`."""
        dialogue, bits = self._dialogue, self._bits(eta)
        cost = floor(eta * 2**bits) - 1
        shares = dialogue.shares
        taken = [0] * len(shares)
        passed = [-cost if share == 1 else floor(-cost / share) for share in shares]
        for i, paid in ties.items():
            taken[i] = floor(paid * 2**bits / shares[i])
            passed[i] = floor((paid * 2**bits - cost) / shares[i])
        for policy in self._policies:
            units = passed.copy()
            for i in policy:
                units[i] = taken[i]
            yield dialogue.ask(kind, units, bits, "confirming")

    def test(self, Q: Kernel, tolerance: Fraction) -> Round:
        """Ask the m n rewards, up to the first answer that Q does not allow."""
        space, asked = Q.space, []
        columns = [dict.fromkeys(space.rows_at(x), Fraction(1)) for x in range(len(space.states))]
        for i, row in enumerate(Q.rows):
            for x, p in entries(row).items():
                columns[x][i] = columns[x].get(i, 0) - Q.gamma * p
        for x, ties in enumerate(columns):
            if x == self._dialogue.anchor:
                ties = {i: ties.get(i, 0) - self._rest for i in range(len(Q.rows))}
            queries = self._ask("confirm", ties, self.margin(tolerance))
            for policy, query in zip(self._policies, queries):
                asked.append(query)
                if query.answer != policy:
                    return Round(tuple(asked), False)
        return Round(tuple(asked), True)

    def _control(self, level: Fraction, eta: Fraction) -> Query | None:
        """Return any query that is answered wrongly, of some whose answer no kernel can change."""
        ties = dict.fromkeys(range(len(self._dialogue.shares)), level)
        pairs = zip(self._policies, self._ask("control", ties, eta))
        return next((query for policy, query in pairs if query.answer != policy), None)

    def require_optimiser(self) -> None:
        """Refuse a planner that misses an optimum which is plain in every world."""
        if (query := self._control(Fraction(0), Fraction(1))) is not None:
            aim = "minimise, as the model asks" if self._dialogue.sign < 0 else "maximise"
            raise PlannerError(
                f"the planner's answer to {quoted(query.name)} is optimal under no kernel: it took "
                f"an action that loses about 1 where another loses nothing. It must {aim}, and may "
                "choose at random only among actions that tie."
            )

    def resolves(self, gain: Fraction) -> bool:
        """Tell whether the planner notices a gain of this size, beside nothing else."""
        return self._control(Fraction(0), gain) is None

    def flaw(self, bound: Fraction) -> str | None:
        """Say how the planner is shown to be too coarse for this regret, if it is."""
        gain = self.margin(bound) / _HEADROOM
        query = self._control(Fraction(0), gain)
        if query is None and not self._needs_no_rule:
            query = self._control(Fraction(1, 2), gain)
        if query is None:
            return None
        return (
            f"the planner is too coarse: in {quoted(query.name)} it missed a gain of about "
            f"{decimal_text(gain, 2)} that is there under every kernel"
        )

    def wavers(self, query: Query) -> str | None:
        """Say so if magnifying a reward changes the answer, as it can under a stopping rule."""
        gains = [self._dialogue.sign * x << _MAGNIFICATION for x in query.units]
        if self._dialogue.ask("control", gains, query.bits, "confirming").answer == query.answer:
            return None
        return (
            f"the planner is too coarse: its answer to {quoted(query.name)} changed when the "
            "reward was multiplied by a constant"
        )

    def stops_paying(self) -> str | None:
        """Say so if a constant changes the planner's answers, as when its episodes end."""
        if self._needs_no_rule or (query := self._control(Fraction(1), _PLAIN_GAIN)) is None:
            return None
        if not self.resolves(_PLAIN_GAIN / _HEADROOM):
            return None
        other = "forever" if self._dialogue.rule == "once" else "once"
        return (
            f"in {quoted(query.name)}, adding 1 to every reward changed the planner's answer, so "
            "it does not pay at terminal states as assumed. Have it pay there at every step, or "
            f"if it pays {other}, mark those states in the model and pass "
            f"{option('terminal_reward', other)}"
        )

    def looser_bounds(self, bound: Fraction) -> Iterator[Fraction]:
        """Yield ever larger regrets, from the first that the planner is fine enough to confirm."""
        coarse = True
        while (bound := bound * 4) < self.trivial:
            if not (coarse := coarse and self.flaw(bound) is not None):
                yield bound


def read_tolerance(written: NumberLike) -> Fraction:
    """Return a user's tolerance."""
    try:
        if (tolerance := to_fraction(written)) <= 0:
            raise InputError("it must be positive: no finite test proves a regret of 0.")
    except InputError as error:
        raise error.within("the tolerance") from None
    return tolerance
