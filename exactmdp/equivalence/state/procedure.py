"""The decision procedure: accept, probe, prune, split, and search what is left."""

from collections.abc import Sequence

from exactmdp.budget import Budget
from exactmdp.equivalence.results import Comparison, Witness
from exactmdp.equivalence.state.base import base_policy, is_local
from exactmdp.equivalence.state.blocks import Coverage, Search
from exactmdp.equivalence.state.probes import reward_with_values
from exactmdp.equivalence.state.proof import StateProof
from exactmdp.equivalence.state.pruning import Exposed, has_mixture, prune, without
from exactmdp.equivalence.state.splitting import Pair
from exactmdp.equivalence.state.trials import Trials
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel
from exactmdp.orbit.invariants import invariant_rows
from exactmdp.orbit.value_map import ValueMap


def compare_state(P: Kernel, Q: Kernel, budget: Budget) -> Comparison:
    """Decide state-reward equivalence (Theorem 5.2) of aligned kernels.

    The verdict is "undecided", with what was covered, if the budget runs out.

    >>> from exactmdp import example
    >>> result = compare_state(example("5.4-p"), example("5.4-q"), Budget())
    >>> result.verdict, [block.states for block in result.proof.rest.blocks]
    ('equivalent', [(0, 1)])
    """
    coverage = Coverage()
    try:
        found = find_value_map(P, Q, budget)
        if isinstance(found, ValueMap):
            return Comparison("state", "equivalent", P, Q, value_map=found)
        trials = Trials(P, Q, found.row, budget)
        outcome = _decide(P, Q, found.row, trials, coverage, budget)
    except OutOfBudget as error:
        covered = f" ({coverage})" if coverage.blocks and str(coverage) not in str(error) else ""
        reason = f"{error}{covered}, with no difference found so far"
        return Comparison("state", "undecided", P, Q, reason=reason)
    if isinstance(outcome, Witness):
        return Comparison("state", "different", P, Q, witness=trials.simplest(outcome))
    return Comparison("state", "equivalent", P, Q, proof=outcome)


def _decide(
    P: Kernel, Q: Kernel, suspect: int, trials: Trials, coverage: Coverage, budget: Budget
) -> StateProof | Witness:
    space = P.space
    # A probe that fails must settle every tie, so a difference that pruning may explain waits.
    mixed = has_mixture(P, Q, space.owners[suspect], budget)
    if not mixed and not _cheap_to_prove(P, Q, space.starts[:-1]) and trials.probed:
        return trials.probed
    pruned = prune(P, Q, budget)
    if isinstance(pruned, Exposed):
        witness = trials.check(reward_with_values(pruned.kernel, pruned.values))
        if witness is None:
            raise AssertionError("a reward that exposes a face of one kernel only is no witness")
        return witness
    if pruned:
        P, Q = without(P, pruned), without(Q, pruned)
        if isinstance(found := find_value_map(P, Q, budget), ValueMap):
            return StateProof(space, pruned, found)
    base = base_policy(P, Q)
    if not _cheap_to_prove(P, Q, base) and trials.probed:
        return trials.probed
    pair = Pair(P, Q, base, *map(tuple, invariant_rows([P, Q], base, budget)))
    rest = Search(pair, trials, coverage, budget).run()
    return rest if isinstance(rest, Witness) else StateProof(space, pruned, rest)


def _cheap_to_prove(P: Kernel, Q: Kernel, base: Sequence[int]) -> bool:
    """Where a proof costs less than the probes, they wait until the search meets trouble."""
    return is_local(P, base) and is_local(Q, base)
