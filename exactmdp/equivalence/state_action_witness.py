"""State-action witnesses.

Pay 1 for the base action at a state x. Another action (s,a) then breaks even at the price
[s = x] - G(s,a)(x). If the kernels' G differ there, any reward for (s,a) between their two prices
is worth taking under one kernel and not under the other.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from math import ceil, floor

from flint import fmpz

from exactmdp.algebra.linear import Approximation
from exactmdp.algebra.matrices import fraction_matrix
from exactmdp.algebra.numbers import fraction
from exactmdp.algebra.simplest import simplest_between
from exactmdp.budget import Budget
from exactmdp.equivalence.results import Witness
from exactmdp.equivalence.witnesses import allowed_checks, check_witness, complexity, small_witness
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel, Reward
from exactmdp.orbit.invariants import AdvantageEstimates, invariant_rows

_HAND_SIZED = 400  # entries of the kernel, up to which every entry of G is worth comparing
_POLICIES = 16


def state_action_witness(
    P: Kernel, Q: Kernel, base: Sequence[int], row: int, budget: Budget
) -> Witness:
    """Return a checked witness, given a row at which G differs against the policy `base`.

    It has one optimal action at every state under both kernels (Corollary A.2).
    """
    s = P.space.owners[row]
    x, first, second = _entries_apart(
        *(AdvantageEstimates(K, base, budget).row(row) for K in (P, Q))
    )
    # The middle half leaves both kernels a margin that floats and enclosures can see.
    margin = abs(first - second) / 4
    price = (s == x) - simplest_between(min(first, second) + margin, max(first, second) - margin)
    amounts = _forced(P, base, row, _offer(P, base, row, x, price))
    if allowed_checks(P):
        witness = small_witness(P, Q, "state-action", amounts, budget)
    else:
        switched = [*base[:s], row, *base[s + 1 :]]
        starts = (switched, base) if first > second else (base, switched)
        reward = Reward(P.space, "state-action", tuple(amounts))
        witness = check_witness(P, Q, reward, budget, unique=True, starts=starts)
    if witness is None:
        raise RuntimeError("a reward that was built to separate the kernels does not")
    if len(P.rows) * len(P.states) <= _HAND_SIZED:
        with suppress(OutOfBudget):
            return _simplest(P, Q, witness, budget)
    return witness


def _entries_apart(
    first: Iterator[Approximation], second: Iterator[Approximation]
) -> tuple[int, Fraction, Fraction]:
    """Refine two unequal vectors until, at some index, their errors are dwarfed by their gap."""
    a, b = next(first), next(second)
    while True:
        left, right = fmpz(b.denominator), fmpz(a.denominator)  # flint multiplies long ones faster
        gaps = [abs(p * left - q * right) for p, q in zip(a.numerators, b.numerators)]
        x = max(range(len(gaps)), key=gaps.__getitem__)
        p, q = fraction(a.numerators[x], a.denominator), fraction(b.numerators[x], b.denominator)
        if abs(p - q) > 16 * max(a.error, b.error):
            return x, p, q
        a, b = (next(first), b) if a.error > b.error else (a, next(second))


def _offer(P: Kernel, base: Sequence[int], row: int, x: int, price: Fraction) -> list[int]:
    """Return the reward that pays 1 at x and `price` for the row, scaled to integers."""
    amounts = [0] * len(P.rows)
    amounts[base[x]], amounts[row] = price.denominator, price.numerator
    return amounts


def _forced(P: Kernel, base: Sequence[int], row: int, amounts: list[int]) -> list[int]:
    """Raise the base policy and the one row by more than any other action could make up."""
    bonus = floor((max(0, *amounts) - min(0, *amounts)) / (1 - P.gamma)) + 1
    unit = 10 ** int((bonus.bit_length() - 1) * 0.3)
    bonus = ceil(Fraction(bonus, unit)) * unit
    raised = list(amounts)
    for i in (*base, row):
        raised[i] += bonus
    return raised


def _simplest(P: Kernel, Q: Kernel, witness: Witness, budget: Budget) -> Witness:
    """Look among several policies for a two-entry reward that is simpler than this witness."""
    spans = map(P.space.rows_at, range(len(P.states)))
    offers = {
        tuple(amounts): (base, row)
        for base in islice(product(*spans), _POLICIES)
        for row, amounts in _offers(P, Q, base, budget)
    }
    ranked = sorted(offers, key=complexity)
    forced = (_forced(P, *offers[amounts], list(amounts)) for amounts in ranked[:1])
    for amounts in (*ranked[: allowed_checks(P) // 2], *forced):
        if found := small_witness(P, Q, "state-action", amounts, budget):
            return min(witness, found, key=lambda w: complexity(w.reward.data))
    return witness


def _offers(
    P: Kernel, Q: Kernel, base: Sequence[int], budget: Budget
) -> Iterator[tuple[int, list[int]]]:
    first, second = (fraction_matrix(G, len(base)) for G in invariant_rows([P, Q], base, budget))
    for row, s in enumerate(P.space.owners):
        for x, (p, q) in enumerate(zip(first[row], second[row])):
            if p != q:
                here = int(s == x)
                price = simplest_between(here - max(p, q), here - min(p, q))
                amounts = _offer(P, base, row, x, price)
                yield row, amounts
                yield row, [-amount for amount in amounts]
