"""The only file here that asks the library anything: a claim's last cross-check does.

Matrices are named by their expressions in an explicit setting, and are those of every policy
wherever they involve one.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, cast

import exactmdp
from exactmdp.equivalence.results import RewardClass
from exactmdp.model import Kernel

from .explicit import Explicit
from .printing import fractions
from .spaces import ActionChoice


def transforms(at: Explicit, P: str, L: str, Q: str, inverse: bool = False) -> bool:
    """Return whether `transform` carries P to Q."""
    image = exactmdp.transform(_kernel(at, P), fractions(at.value(L)), inverse=inverse)
    return bool(image == _kernel(at, Q))


def image_satisfies(at: Explicit, formula: str) -> bool:
    """Return whether the formula holds with Q as the library's own image of P under L."""
    image = exactmdp.transform(_kernel(at, "P"), fractions(at.value("L")))
    at.bind("Q", image.matrix())
    return at.holds(formula)


def finds_matrix(at: Explicit) -> bool:
    """Return whether `compare` calls P and Q equivalent, and gives L."""
    result = exactmdp.compare(_kernel(at, "P"), _kernel(at, "Q"))
    return result.verdict == "equivalent" and _rows(result.L) == fractions(at.value("L"))


def recovers(at: Explicit, equivalent: bool) -> bool:
    """Return whether `recover` gives L, its determinant and this verdict from every policy."""
    P, Q = _kernel(at, "P"), _kernel(at, "Q")
    found = {pi: exactmdp.recover(P, Q, policy=_policy(at, pi)) for pi in at.policies}
    return all(
        _rows(result.L) == fractions(at.value("L", pi))
        and [result.determinant] == _flat(at, "det(L)", pi)
        and result.equivalent == equivalent
        for pi, result in found.items()
    )


def decides(at: Explicit, Q: str = "Q", **expected: bool) -> bool:
    """Return whether `compare` calls P and Q equivalent or different as expected in each class."""
    pair = _kernel(at, "P"), _kernel(at, Q)
    return all(
        exactmdp.compare(*pair, cast(RewardClass, rewards.replace("_", "-"))).verdict
        == ("equivalent" if equivalent else "different")
        for rewards, equivalent in expected.items()
    )


def separates_without_ties(at: Explicit) -> bool:
    """Return whether the witness of `compare` gives P and Q one optimal policy each, and two."""
    witness = exactmdp.compare(_kernel(at, "P"), _kernel(at, "Q")).witness
    if witness is None:
        return False
    at.bind("r", [[paid] for paid in witness.reward.data])
    return at.holds("E^T Opt[P, r] = E^T Opt[Q, r] = ones") and at.holds("Opt[P, r] != Opt[Q, r]")


def solves(at: Explicit, P: str, r: str) -> bool:
    """Return whether `solve` gives the same optimal values and actions."""
    for pi in at.policies:
        solution = exactmdp.solve(_kernel(at, P), _by_pair(at, _flat(at, r, pi)))
        values = [solution.values[s] for s in at.space.states]
        optimal = [a in solution.optimal[s] for s, a in at.space.pairs()]
        if values != _flat(at, f"V*[{P}, {r}]", pi) or optimal != _flat(at, f"Opt[{P}, {r}]", pi):
            return False
    return True


def evaluates(at: Explicit, P: str, r: str) -> bool:
    """Return whether `evaluate` gives the same advantages."""
    kernel, reward = _kernel(at, P), _by_pair(at, _flat(at, r))
    found = {
        pi: exactmdp.evaluate(kernel, policy=_policy(at, pi), reward=reward) for pi in at.policies
    }
    return all(
        [result.advantages[s][a] for s, a in at.space.pairs()] == _flat(at, f"A[{P}, {r}]", pi)
        for pi, result in found.items()
    )


def loses(at: Explicit, r: str) -> bool:
    """Return whether `regret` gives the greatest loss under P of any policy, for one reward."""
    reward = _by_pair(at, _flat(at, r))
    found = exactmdp.regret(_kernel(at, "P"), _kernel(at, "Q"), reward=reward)
    worst = max(max(_flat(at, f"V*[P, {r}] - V[P, {r}]", pi)) for pi in at.policies)
    return bool(found.lower == found.upper == worst)


def confirms_within_bound(at: Explicit) -> bool:
    """Return whether `confirm` asks what its theorem needs of Q, and reports its bound."""
    Q, (gamma,) = _kernel(at, "Q"), _flat(at, "gamma")
    columns = fractions(at.value("B[Q]^T"))
    spreads: list[Fraction] = []
    covered: set[tuple[int, tuple[str, str]]] = set()

    def planner(reward: dict[str, dict[str, Fraction]]) -> dict[str, str]:
        paid = [reward[s][a] for s, a in at.space.pairs()]
        premiums = [[x - y for x, y in zip(paid, column)] for column in columns]
        spread, state = min((max(d) - min(d), s) for s, d in enumerate(premiums))
        at.bind("r", [[x] for x in paid])
        best = [pair for pair, mark in zip(at.space.pairs(), _flat(at, "Opt[Q, r]")) if mark]
        spreads.append(spread)
        covered.update((state, pair) for pair in best)
        return dict(best)

    result = exactmdp.confirm(planner, Q, tolerance="1/100")
    reported = getattr(result, "regret", None)
    complete = len(covered) == len(columns) * len(Q.rows)
    return (
        complete
        and reported is not None
        and reported >= len(columns) * max(spreads) / (1 - gamma) ** 3
    )


def has_regions(at: Explicit, P: str, inside: dict[ActionChoice, list[bool]]) -> bool:
    """Return whether `regions` gives each policy a region with just these columns of z inside."""
    rewards = fractions(at.value("z^T"))
    for pi, expected in inside.items():
        (region,) = exactmdp.regions(_kernel(at, P), policy=_policy(at, pi))
        found = [
            all(sum(c * x for c, x in zip(row, z)) >= 0 for row in region.inequalities)
            for z in rewards
        ]
        if found != expected:
            return False
    return True


def has_invariant(at: Explicit) -> bool:
    """Return whether `invariant` gives the rows of G that are off the policy."""
    for pi in at.policies:
        found = exactmdp.invariant(_kernel(at, "P"), _policy(at, pi))
        rows = enumerate(zip(at.space.pairs(), fractions(at.value("G[P]", pi))))
        if found != {pair: tuple(row) for i, (pair, row) in rows if i not in pi}:
            return False
    return True


def dimension(at: Explicit) -> int | None:
    """Return the dimension that `identify` gives to the class of P."""
    return exactmdp.identify(_kernel(at, "P"), dimension=True).dimension


def identified(at: Explicit) -> bool:
    """Return whether `identify` says that transition rewards determine P."""
    return bool(exactmdp.identify(_kernel(at, "P"), rewards="transition").identified)


def classes(at: Explicit, names: Sequence[str], rewards: RewardClass = "state") -> list[int]:
    """Return, for each kernel, the position of the first that `group` puts with it."""
    groups = exactmdp.group({name: _kernel(at, name) for name in names}, rewards=rewards).groups
    first = {name: min(map(names.index, group)) for group in groups for name in group}
    return [first[name] for name in names]


def _kernel(at: Explicit, name: str) -> Kernel:
    (gamma,) = _flat(at, "gamma")
    return Kernel(_by_pair(at, fractions(at.value(name))), gamma, states=at.space.states)


def _by_pair(at: Explicit, values: Sequence[Any]) -> dict[str, dict[str, Any]]:
    return {state: at.space.at_state(s, values) for s, state in enumerate(at.space.states)}


def _policy(at: Explicit, policy: ActionChoice) -> dict[str, str]:
    return dict(zip(at.space.states, map(at.space.action_of, policy)))


def _flat(at: Explicit, expression: str, policy: ActionChoice | None = None) -> list[Fraction]:
    return [x for row in fractions(at.value(expression, policy)) for x in row]


def _rows(matrix: Any) -> list[list[Fraction]]:
    return [list(row) for row in matrix]
