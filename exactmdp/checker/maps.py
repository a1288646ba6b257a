"""State-action equivalence: a matrix I + H that carries one kernel to another (Theorem 3.4)."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .guards import Refused, need
from .models import Model
from .reading import fields, indices, matrix, one_of
from .rows import ZERO, Row, combine, minus, products, same


def carried(model: Model, offset: Mapping[int, Row], rows: Sequence[int]) -> Iterator[Row]:
    """Yield P(i) + P(i) H - H(s) / gamma for each row i, where s is its state."""
    top, bottom = model.gamma.as_integer_ratio()
    for i, moved in zip(rows, products([model.rows[i] for i in rows], offset)):
        row, own = model.rows[i], offset.get(model.owner[i], ZERO)
        if moved.entries or own.entries:
            row = combine([(top, row), (top, moved), (-bottom, own)], top)
        yield row


def check_map(P: Model, Q: Model, evidence: Any) -> None:
    """Check that L^-1 carries P to Q, or that L carries Q to P.

    With a `scope`, the matrix is given on those states alone. They must hold every state whose
    value enters a choice. Elsewhere the identity may miss, by the same row for all of a state's
    actions.
    """
    name, given, listed = fields(evidence, "matrix offset scope")
    source, target = (Q, P) if one_of(name, ("L", "L^-1")) == "L" else (P, Q)
    n = len(P.states)
    offset, scope = matrix(given, n, n), set(range(n))
    if listed is not None:
        scope = set(indices(listed, n))
        need(source.sources <= scope, "the scope omits a state that a choice depends on")
        need(source.walk(scope) == scope, "the scope is not closed")
        need(offset.keys() <= scope, "the matrix has a row outside its scope")
    miss = ZERO
    for i, row in enumerate(carried(source, offset, range(len(P.rows)))):
        s = P.owner[i]
        if s in scope:
            holds = same(row, target.rows[i])
        else:
            error = minus(row, target.rows[i])
            miss = error if i == P.at[s][0] else miss
            holds = same(miss, error)
        if not holds:
            raise Refused(f"{name} does not carry one kernel to the other at {P.place(i)}")
