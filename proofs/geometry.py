"""Dimensions computed as ranks, for Proposition 3.6 and what follows from it."""

from itertools import product
from typing import Any

import sympy

from .explicit import Explicit
from .proof import Proof
from .spaces import matrix, numbered


def jacobian(at: Explicit) -> list[list[Any]]:
    """Differentiate (13) at L = I, without using (24).

    The direction (s, x) moves row s of L from its first column to column x. The first column of a
    kernel follows from the others, and is left out. I + q H is invertible for 0 <= q < 1.
    """
    n, q = len(at.space.states), sympy.Symbol("q")
    line = at.with_symbol("q", "P", "gamma")
    variable = line.field.from_sympy(q)
    columns = []
    for s, x in product(range(n), range(1, n)):
        line.bind("H", [[(i == s) * ((j == x) - (j == 0)) for j in range(n)] for i in range(n)])
        entries = line.value("Phi[I + q H](P)")[:, 1:].to_list_flat()
        columns.append([entry.diff(variable).subs(variable, 0).as_expr() for entry in entries])
    return [list(row) for row in zip(*columns)]


def class_dimension(at: Explicit) -> int:
    """Return the rank of the Jacobian."""
    rows = jacobian(at)
    return int(matrix(rows).rank()) if rows else 0


def ambient_dimension(at: Explicit) -> int:
    """Return the number of probabilities, less the rank of the constraints on their sums."""
    n, N = len(at.space.states), len(at.space.owners)
    sums = matrix([[int(j // n == i) for j in range(N * n)] for i in range(N)])
    return N * n - int(sums.rank())


def positive_kernel(proof: Proof, n: int, m: int) -> Explicit:
    """Return a setting with a positive kernel P that has n states and m actions at each."""
    space = numbered(*["abcdefgh"[:m]] * n)
    at = Explicit(proof, space, policies=[space.starts[:-1]])
    counts = [[1 + (i + 2) ** (j + 1) % 7 for j in range(n)] for i in range(m * n)]
    at.bind("P", [[sympy.Rational(count, sum(row)) for count in row] for row in counts])
    at.bind("gamma", [[sympy.Rational(3, 4)]])
    return at
