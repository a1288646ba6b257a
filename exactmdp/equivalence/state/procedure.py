"""The decision procedure: accept, probe, prune, split, and search what is left."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from exactmdp.algebra.numbers import Number
from exactmdp.budget import Budget
from exactmdp.equivalence.results import Comparison, Witness
from exactmdp.equivalence.state.blocks import Coverage, Search
from exactmdp.equivalence.state.invariants import base_policy, invariant_rows
from exactmdp.equivalence.state.probes import probes, reward_with_values, unit_rewards
from exactmdp.equivalence.state.proof import Split, StateProof
from exactmdp.equivalence.state.pruning import Exposed, prune, without
from exactmdp.equivalence.state.splitting import Pair, find_blocks
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.equivalence.witnesses import allowed_checks, small_witness
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel
from exactmdp.orbit.offsets import ValueMap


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
        tried = (_witness(P, Q, budget, reward) for reward in probes(P, Q, found.row))
        outcome = next(filter(None, tried), None) or _decide(P, Q, coverage, budget)
    except OutOfBudget as error:
        covered = f" ({coverage})" if coverage.blocks and str(coverage) not in str(error) else ""
        reason = f"{error}{covered}, with no difference found so far"
        return Comparison("state", "undecided", P, Q, reason=reason)
    if isinstance(outcome, Witness):
        return Comparison("state", "different", P, Q, witness=_simplest(P, Q, outcome, budget))
    return Comparison("state", "equivalent", P, Q, proof=outcome)


def _witness(P: Kernel, Q: Kernel, budget: Budget, reward: Sequence[Number]) -> Witness | None:
    return small_witness(P, Q, "state", reward, budget)


def _decide(P: Kernel, Q: Kernel, coverage: Coverage, budget: Budget) -> StateProof | Witness:
    space, check = P.space, partial(_witness, P, Q, budget)
    pruned = prune(P, Q, budget)
    if isinstance(pruned, Exposed):
        witness = check(reward_with_values(pruned.kernel, pruned.values))
        if witness is None:
            raise AssertionError("a reward that exposes a face of one kernel only is no witness")
        return witness
    if pruned:
        P, Q = without(P, pruned), without(Q, pruned)
        if isinstance(found := find_value_map(P, Q, budget), ValueMap):
            return StateProof(space, pruned, found)
    base = base_policy(P, Q)
    first, second = invariant_rows(P, Q, base, budget)
    pair = Pair(P, Q, base, first, second)
    search, blocks = Search(pair, check, coverage, budget), []
    wanted = find_blocks(pair, budget)
    coverage.blocks = len(wanted)
    for states in wanted:
        if isinstance(block := search.decide(states), Witness):
            return block
        blocks.append(block)
        coverage.blocks_done += 1
    return StateProof(space, pruned, Split(base, first, second, tuple(blocks)))


def _simplest(P: Kernel, Q: Kernel, witness: Witness, budget: Budget) -> Witness:
    """Prefer a reward at a single state, which shrinking a longer witness can miss."""
    n = len(P.states)
    if sum(map(bool, witness.reward.data)) > 1:
        with suppress(OutOfBudget):
            for reward in islice(unit_rewards(n, range(n)), allowed_checks(P)):
                if simpler := _witness(P, Q, budget, reward):
                    return simpler
    return witness
