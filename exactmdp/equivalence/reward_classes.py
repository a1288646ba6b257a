"""The classes of rewards that a verdict can range over, as one table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from exactmdp.budget import Budget
from exactmdp.equivalence.results import Comparison, RewardClass, VerdictScope
from exactmdp.equivalence.state_action import compare_state_action
from exactmdp.model import Kernel


class ClassRules(NamedTuple):
    """How a class is written and decided. Equivalence for it `implies` that for some others."""

    formula: str
    decide: Callable[[Kernel, Kernel, Budget], Comparison]
    implies: frozenset[RewardClass] = frozenset()


def _transition(P: Kernel, Q: Kernel, budget: Budget) -> Comparison:
    from exactmdp.equivalence.transition import compare_transition

    return compare_transition(P, Q, budget)


def _state(P: Kernel, Q: Kernel, budget: Budget) -> Comparison:
    from exactmdp.equivalence.state import compare_state

    return compare_state(P, Q, budget)


REWARD_CLASSES: Mapping[RewardClass, ClassRules] = {
    "transition": ClassRules("r(s,a,s')", _transition, frozenset({"state-action", "state"})),
    "state-action": ClassRules("r(s,a)", compare_state_action, frozenset({"state"})),
    "state": ClassRules("r(s)", _state),
}
"""Each class stands before those that it implies (Corollary 5.5)."""


def implied_by(rewards: VerdictScope) -> frozenset[RewardClass]:
    """Return the classes whose equivalence follows from that for a class. A family implies none."""
    return next((x.implies for name, x in REWARD_CLASSES.items() if name == rewards), frozenset())
