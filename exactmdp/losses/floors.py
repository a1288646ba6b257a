"""The lower end of the bracket: a guessed reward, made exact, and what it is proved to lose."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.rows import ScaledVector, reward_for_values
from exactmdp.budget import Budget
from exactmdp.equivalence.state_action import Difference
from exactmdp.equivalence.state_action_witness import state_action_witness
from exactmdp.losses.climbing import Candidate
from exactmdp.losses.results import LossProof, Question, RegretWitness
from exactmdp.losses.tasks import measure
from exactmdp.losses.values import gap, greatest, least
from exactmdp.model import Kernel, Policy, Reward
from exactmdp.solving.optimizer import Evidence

_UNIT = 10**5  # of the values
_MARGIN = 4  # units by which the rewards keep inside [0, 1], so that rounding leaves the ties


class Floor(NamedTuple):
    """A reward in [0, 1] that loses at least `bound`."""

    bound: Fraction
    witness: RegretWitness

    def as_cost(self) -> "Floor":
        """Return the same witness as a cost in [0, 1]."""
        reward = self.witness.reward
        cost = replace(reward, data=tuple(1 - r for r in reward.data))
        return Floor(self.bound, replace(self.witness, reward=cost))


def zero_floor(question: Question) -> Floor:
    """Return the reward 0, which loses nothing."""
    P, n = question.P, len(question.P.states)
    reward, values = Reward(P.space, "state-action", (0,) * len(P.rows)), (0,) * n
    vector = ScaledVector(values, 1)
    proof = LossProof(reward, Evidence(values, 1), vector, vector, None)
    policy = Policy.from_rows(P.space, P.space.starts[:-1])
    return Floor(Fraction(0), RegretWitness(reward, policy, P.states[question.start or 0], proof))


def proved_floor(question: Question, guess: Candidate, budget: Budget) -> Floor | None:
    """Round the guessed values V, and enclose the loss of min(1, B_Q V), if V is optimal for it."""
    P, Q, start, _ = question
    values = _rounded_values(Q, guess)
    ratios = reward_for_values(Q.rows, Q.space.owners, Q.gamma, values.numerators)
    ratios = [(p, q * values.denominator) for p, q in ratios]
    tied = [p <= q for p, q in ratios]
    ties = [[i for i in Q.space.rows_at(s) if tied[i]] for s in range(len(Q.states))]
    if min(ratios)[0] < 0 or not all(ties):
        return None
    paid = tuple([fraction(min(p, q), q) for p, q in ratios])
    width = Fraction(max(guess.loss, 1e-300)) / 10**6
    optimal, worst = greatest(P, paid, width, budget), least(P, paid, width, budget, ties)
    loss, _, state = gap(optimal, worst, start)
    reward = Reward(P.space, "state-action", paid)
    evidence = Evidence(tuple(values.numerators), values.denominator)
    proof = LossProof(reward, evidence, optimal.vector, worst.vector, None)
    policy = Policy.from_rows(P.space, worst.policy)
    return Floor(loss, RegretWitness(reward, policy, P.states[state], proof))


def witness_floor(question: Question, found: Difference, budget: Budget) -> Floor:
    """Return the exact loss of a reward that separates the kernels, moved into [0, 1]."""
    P, Q = (kernel.replace(minimize=False) for kernel in question[:2])
    paid = state_action_witness(P, Q, found.base, found.row, budget).reward.expected(P.rows)
    low, high = min(paid), max(paid)
    reward = Reward(P.space, "state-action", tuple([Fraction(r - low, high - low) for r in paid]))
    measured = measure(question._replace(at_most=None), reward, True, budget)
    return Floor(measured.loss.worst, measured.witness(P, minimize=False))


def _rounded_values(Q: Kernel, guess: Candidate) -> ScaledVector:
    scale = _UNIT - 2 * _MARGIN
    top, bottom = ((round(guess.level * scale) + _MARGIN) / (1 - Q.gamma)).as_integer_ratio()
    relative = (guess.relative * scale).round().tolist()
    return ScaledVector([int(x) * bottom + top for x in relative], _UNIT * bottom)
