"""The decision procedure: accept, probe, prune, split, and search what is left."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from exactmdp.algebra.numbers import Number, primitive
from exactmdp.budget import Budget
from exactmdp.equivalence.results import Comparison, Witness
from exactmdp.equivalence.state.blocks import Coverage, Search
from exactmdp.equivalence.state.invariants import base_policy, invariant_rows, is_local
from exactmdp.equivalence.state.probes import aims, probes, reward_with_values, unit_rewards
from exactmdp.equivalence.state.proof import StateProof
from exactmdp.equivalence.state.pruning import Exposed, has_mixture, prune, without
from exactmdp.equivalence.state.splitting import Pair
from exactmdp.equivalence.state_action import find_value_map
from exactmdp.equivalence.witnesses import allowed_checks, check_witness, small_witness
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel, Reward
from exactmdp.model.hints import float_sized_gaps
from exactmdp.orbit.value_map import ValueMap

_LARGE = 300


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
        outcome = _decide(P, Q, found.row, coverage, budget)
    except OutOfBudget as error:
        covered = f" ({coverage})" if coverage.blocks and str(coverage) not in str(error) else ""
        reason = f"{error}{covered}, with no difference found so far"
        return Comparison("state", "undecided", P, Q, reason=reason)
    if isinstance(outcome, Witness):
        return Comparison("state", "different", P, Q, witness=_simplest(P, Q, outcome, budget))
    return Comparison("state", "equivalent", P, Q, proof=outcome)


def _witness(P: Kernel, Q: Kernel, budget: Budget, reward: Sequence[Number]) -> Witness | None:
    if float_sized_gaps(P, Q):  # such a witness rests on an exact tie, which rounding would lose
        return check_witness(P, Q, Reward(P.space, "state", tuple(primitive(reward))), budget)
    return small_witness(P, Q, "state", reward, budget)


def _focused_probes(P: Kernel, Q: Kernel, suspect: int, budget: Budget) -> Iterator[Witness | None]:
    """On a large model, first try each probe only where it aims.

    Far from a local reward the gaps are exponentially small, and settling them all is the cost of
    a probe that fails.
    """
    if len(P.states) > _LARGE:
        focus = aims(P, Q, suspect)
        for amounts in probes(P, Q, suspect):
            reward = Reward(P.space, "state", tuple(primitive(amounts)))
            yield check_witness(P, Q, reward, budget, focus=focus)


def _decide(
    P: Kernel, Q: Kernel, suspect: int, coverage: Coverage, budget: Budget
) -> StateProof | Witness:
    space, check = P.space, partial(_witness, P, Q, budget)
    attempts = chain(_focused_probes(P, Q, suspect, budget), map(check, probes(P, Q, suspect)))

    def probe() -> Witness | None:
        return next(filter(None, attempts), None)

    def probe_unless_cheap(P: Kernel, Q: Kernel, base: Sequence[int]) -> Witness | None:
        """Where a proof costs less than the probes, they wait until the search meets trouble."""
        return None if is_local(P, base) and is_local(Q, base) else probe()

    # A probe that fails must settle every tie, so a difference that pruning may explain waits.
    mixed = has_mixture(P, Q, space.owners[suspect], budget)
    if not mixed and (witness := probe_unless_cheap(P, Q, space.starts[:-1])):
        return witness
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
    if witness := probe_unless_cheap(P, Q, base):
        return witness
    pair = Pair(P, Q, base, *invariant_rows(P, Q, base, budget))
    rest = Search(pair, check, probe, coverage, budget).run()
    return rest if isinstance(rest, Witness) else StateProof(space, pruned, rest)


def _simplest(P: Kernel, Q: Kernel, witness: Witness, budget: Budget) -> Witness:
    """Prefer a reward at a single state, which shrinking a longer witness can miss."""
    n = len(P.states)
    if sum(map(bool, witness.reward.data)) > 1:
        with suppress(OutOfBudget):
            for reward in islice(unit_rewards(n, range(n)), allowed_checks(P)):
                if simpler := _witness(P, Q, budget, reward):
                    return simpler
    return witness
