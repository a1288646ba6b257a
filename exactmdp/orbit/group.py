"""The group of invertible matrices with L 1 = 1, and its action Phi_L on kernels."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import fmpq_mat

from exactmdp.algebra import multimodular
from exactmdp.algebra.linear.dense import solved_rows
from exactmdp.algebra.matrices import (
    Matrix,
    integer_matrix,
    read_square,
    rows_of,
    solve_dense,
    table,
)
from exactmdp.algebra.numbers import brief_text, fraction, from_flint, to_flint
from exactmdp.algebra.products import diagonal_matrix
from exactmdp.algebra.rows import Row
from exactmdp.arguments import MatrixLike, NumberLike, Ranges, Settings, StateMatrixLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget
from exactmdp.errors import InputError, NotAKernelError, is_on, quoted
from exactmdp.model import Kernel, Space, as_kernel
from exactmdp.model.state_matrices import in_state_order, over_states, states_of
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.orbit.value_map import carry, plus_identity

_SINGULAR = "the matrix is singular, and L must be invertible."


def _member(
    matrix: MatrixLike, size: int | None = None, reading: NumberReader | None = None
) -> fmpq_mat:
    """Read a square matrix whose rows sum to 1."""
    size = len(table(matrix)) if size is None else size
    if size == 0:
        raise InputError("the matrix has no rows.")
    lines = read_square(matrix, size, (reading or NumberReader()).number)
    X = fmpq_mat(size, size, [to_flint(x) for line in lines for x in line])
    sums = (X * fmpq_mat(size, 1, [1] * size)).entries()
    if problems := [
        f"row {number} of the matrix sums to {brief_text(from_flint(total))}, and L 1 = 1 needs 1."
        for number, total in enumerate(sums, 1)
        if total != 1
    ]:
        raise InputError(*problems)
    return X


def _inverse(X: fmpq_mat) -> fmpq_mat:
    try:
        return solve_dense(X)
    except ZeroDivisionError:
        raise InputError(_SINGULAR) from None


def _fractions(X: fmpq_mat) -> Matrix:
    return tuple(tuple(map(from_flint, line)) for line in X.tolist())


def invert(L: StateMatrixLike) -> Matrix:
    """Return L^-1, which undoes Phi_L (Proposition A.3)."""
    states = states_of(L)
    return over_states(states, _fractions(_inverse(_member(in_state_order(L, states)))))


def compose(M: StateMatrixLike, L: StateMatrixLike) -> Matrix:
    """Return M L, for which Phi_ML is Phi_L followed by Phi_M (Proposition A.3)."""
    states = states_of(M) or states_of(L)
    second = _member(in_state_order(M, states))
    product = second * _member(in_state_order(L, states), second.nrows())
    if product.det() == 0:
        raise InputError(_SINGULAR)
    return over_states(states, _fractions(product))


def determinant(L: StateMatrixLike) -> Fraction:
    """Return det L. Between equivalent kernels it is the ratio (22), whatever the policy.

    >>> determinant([["11/10", "-1/10"], ["1/5", "4/5"]])
    Fraction(9, 10)
    """
    return from_flint(_member(in_state_order(L, states_of(L))).det())


def transform(
    P: Kernel,
    matrix: StateMatrixLike,
    *,
    inverse: bool = False,
    discount: NumberLike | None = None,
    parameters: Ranges | None = None,
    set: Settings | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Kernel:
    """Return Phi_L(P), formula (13), where `matrix` is L or, with `inverse`, L^-1.

    The result keeps P's reward, and its terminal states as far as they stay absorbing. If it has
    negative entries, `NotAKernelError` names them. If the time runs out, `OutOfBudget` is raised.
    The matrix may hold expressions in P's parameters and in further `parameters`. One that a result
    gave, or a mapping state -> state -> entry, is matched to P by label.

    >>> from exactmdp import example
    >>> transform(example("3.9-p"), [["11/10", "-1/10"], ["1/5", "4/5"]]) == example("3.9-q")
    True
    """
    P = as_kernel(P) if parameters is None else as_kernel(P).with_parameters(parameters)
    P = as_kernel(P, discount, set)
    inverse = is_on("inverse", inverse)
    lines = in_state_order(matrix, P.states)
    reading, budget = NumberReader(), Budget(timeout)
    if P.parameters or P.fixed:
        from exactmdp.model.formulas import read_expressions
        from exactmdp.orbit.symbolic_maps import transform_symbolic

        formulas = read_expressions(lines, P, reading)
        if P.is_symbolic or any(x.names for row in formulas for x in row):
            return transform_symbolic(P, formulas, inverse, budget)
        lines = [[x.constant for x in row] for row in formulas]
    X = _member(lines, len(P.states), reading)
    budget.check("inverting the matrix")
    M, n = rows_of(X), len(P.states)
    if not inverse:
        scales = diagonal_matrix([row.denominator for row in M])
        try:
            M = solved_rows(integer_matrix(M, n), scales, range(n), budget)
        except ZeroDivisionError:
            raise InputError(_SINGULAR) from None
    rows = carry(P, [plus_identity(row, s, -1) for s, row in enumerate(M)], budget)
    if negative := list(_negative_entries(P.space, rows, budget)):
        # Only here can M be singular: a matrix that carries a kernel to a kernel never is.
        if inverse and multimodular.determinant(integer_matrix(M, n), budget) == 0:
            raise InputError(_SINGULAR)
        raise NotAKernelError(*negative)
    notes = (*P.notes, *(f"matrix: {note}" for note in reading.notes()))
    moved = {P.states[s] for s, p, q in zip(P.space.owners, P.rows, rows) if p != q}
    return P.replace(
        rows=tuple(rows), terminal=P.terminal - moved, ends=P.ends - moved, notes=notes
    ).admitting(P.rewards, *P.features.values())


def _negative_entries(space: Space, rows: Sequence[Row], budget: Budget) -> Iterator[str]:
    for i, row in enumerate(rows):
        if min(row.numerators) >= 0:
            continue
        budget.check("listing the negative entries")
        for column, x in zip(row.columns, row.numerators):
            if x < 0:
                yield (
                    f"{space.place(i)}: the probability of {quoted(space.states[column])} "
                    f"would be {brief_text(fraction(x, row.denominator))}."
                )
