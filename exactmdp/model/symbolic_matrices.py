"""The matrices of a kernel with free parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

from exactmdp.algebra.expressions import Expression
from exactmdp.algebra.matrices import MatrixKind, export_matrix, require_dense
from exactmdp.algebra.rows import entries
from exactmdp.model.parameters import Symbolic
from exactmdp.model.policy import Policy
from exactmdp.model.validate.symbols import ZERO, terms_of

ExpressionMatrix = tuple[tuple[Expression, ...], ...]


def policy_rows(
    rows: Sequence[Mapping[int, Expression]], policy: Policy
) -> list[dict[int, Expression]]:
    """Return the rows of P^pi."""
    return [
        dict(rows[weight.columns[0]])
        if len(weight.columns) == 1
        else dict(
            terms_of((c, p * w) for i, w in entries(weight).items() for c, p in rows[i].items())
        )
        for weight in policy.weights
    ]


def dense(rows: Sequence[Mapping[int, Expression]], width: int) -> ExpressionMatrix:
    """Return sparse rows with their zeros."""
    require_dense(len(rows), width)
    return tuple(tuple(row.get(c, ZERO) for c in range(width)) for row in rows)


def symbolic_matrix(rows: Symbolic, width: int, policy: Policy | None, kind: MatrixKind) -> Any:
    """Return all rows, or P^pi, as tuples of expressions or as a sympy matrix."""
    if kind not in ("fraction", "sympy"):
        return export_matrix(rows, width, kind)  # which says what is wrong
    sparse = list(map(dict, rows.entries))
    matrix = dense(sparse if policy is None else policy_rows(sparse, policy), width)
    if kind == "fraction":
        return matrix
    import sympy

    return sympy.ImmutableMatrix([[entry._sympy_() for entry in row] for row in matrix])
