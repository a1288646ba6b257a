"""Sparse linear systems whose entries are polynomials, by Bareiss's elimination."""

from collections.abc import Mapping, Sequence
from typing import Any

from exactmdp.budget import Budget

Polynomial = Any
"""One of flint's polynomials, in one variable or several. Its `/` is exact division."""


def solve_polynomial(
    rows: Sequence[Mapping[int, Polynomial]], sides: Sequence[Sequence[Polynomial]], budget: Budget
) -> tuple[list[list[Polynomial]], Polynomial]:
    """Return d x for each right side b, where A x = b, and the determinant d of A.

    The pivots are on the diagonal, so no principal minor may be the zero polynomial. None of
    I - gamma P is. Every entry along the way is a minor, so every division is exact.

    >>> from flint import fmpz_poly
    >>> x, one = fmpz_poly([0, 1]), fmpz_poly([1])
    >>> solve_polynomial([{0: one, 1: -x}, {0: -x, 1: one}], [[one, 0 * x]], Budget())
    ([[1, x]], (-1)*x^2 + 1)
    """
    size = len(rows)
    work = {s: {c: x for c, x in row.items() if x != 0} for s, row in enumerate(rows)}
    users: dict[int, set[int]] = {s: set() for s in work}
    for s, row in work.items():
        for c in row.keys() - {s}:
            users[c].add(s)
        row.update((size + k, side[s]) for k, side in enumerate(sides) if side[s] != 0)
    pivot = rows[0][0] ** 0
    # A row that a step does not touch is only scaled by it, and that is put off until it is used.
    scales = [pivot] * size
    eliminated = []
    while work:
        budget.check(f"solving with polynomials, {len(work):,} equations to go")
        s = min(work, key=lambda s: len(users[s]) * len(work[s]))
        lead = row = work.pop(s)
        if scales[s] is not pivot:
            lead = {c: x * pivot / scales[s] for c, x in row.items()}
        eliminated.append((s, dict(row)))
        pivot = lead.pop(s)
        inner = [c for c in lead if c < size]
        for t in users.pop(s):
            budget.check()
            factor = work[t].pop(s)
            updated = {c: x * pivot for c, x in work[t].items()}
            for c, x in lead.items():
                updated[c] = updated.get(c, 0) - factor * x
            work[t] = {c: x / scales[t] for c, x in updated.items()}
            scales[t] = pivot
            for c in inner:
                if c != t:
                    users[c].add(t)
        for c in inner:
            users[c].discard(s)
    solutions = []
    for k in range(size, size + len(sides)):
        u = [pivot * 0] * size
        for s, row in reversed(eliminated):
            budget.check()
            known = sum(x * u[c] for c, x in row.items() if c < size and c != s)
            u[s] = (pivot * row.get(k, 0) - known) / row[s]
        solutions.append(u)
    return solutions, pivot
