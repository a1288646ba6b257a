"""Computed values, written out in ASCII and in LaTeX."""

from fractions import Fraction
from typing import Any

import sympy

from exactmdp.algebra.numbers import fraction, number_text
from exactmdp.model.space import Space
from exactmdp.replay_results import Grid, Math

from .spaces import Policy


def fractions(value: Any) -> list[list[Fraction]]:
    """Return the rows of a matrix of numbers."""
    return [[fraction(x.numerator, x.denominator) for x in row] for row in value.to_list()]


def value_of(value: Any) -> Math:
    """Write a matrix. One entry is written as a number, and one row in parentheses."""
    rows = _entries(value)
    if len(rows) == 1:
        return rows[0][0] if len(rows[0]) == 1 else _tuple(rows[0])
    text = "; ".join(", ".join(x.text for x in row) for row in rows)
    between = r" \\[2ex] " if any("frac" in x.latex for row in rows for x in row) else r" \\ "
    latex = between.join(" & ".join(x.latex for x in row) for row in rows)
    return Math(f"[{text}]", rf"\begin{{pmatrix}} {latex} \end{{pmatrix}}")


def kernel_table(space: Space, name: str, value: Any) -> Grid:
    """Lay out a kernel as the paper does: a line for each state and a column for each action."""
    cells = dict(zip(space.pairs(), map(_tuple, _entries(value))))
    actions = tuple(dict.fromkeys(action for _, action in space.pairs()))
    rows = tuple(
        (
            Math(f"{name}(. | {s}, .)", rf"{name}(\cdot \mid {s}, \cdot)"),
            *(cells.get((s, a), "") for a in actions),
        )
        for s in space.states
    )
    return Grid(("", *actions), rows)


def policy_name(space: Space, policy: Policy) -> str:
    """Write a policy as its actions in state order."""
    return "(" + ", ".join(map(space.action_of, policy)) + ")"


def _tuple(row: list[Math]) -> Math:
    latex = ", ".join(x.latex for x in row)
    return Math(f"({', '.join(x.text for x in row)})", rf"\left({latex}\right)")


def _entries(value: Any) -> list[list[Math]]:
    return [[_entry(x) for x in row] for row in value.to_Matrix().tolist()]


def _entry(expression: Any) -> Math:
    if expression.is_Rational:
        text = number_text(fraction(expression.p, expression.q))
        return Math(text, text)
    # Rising powers, so that a denominator reads 10 - 3 gamma, with its sign plain to see.
    above, below = (sympy.expand(part) for part in sympy.fraction(sympy.cancel(expression)))
    if below.as_coeff_Add()[0] < 0:
        above, below = -above, -below
    top, bottom = (_polynomial(part) for part in (above, below))
    if below == 1:
        return top
    return Math(
        f"{f'({top})' if above.is_Add else top}/{bottom if below.is_Atom else f'({bottom})'}",
        rf"\dfrac{{{top.latex}}}{{{bottom.latex}}}",
    )


def _polynomial(expression: Any) -> Math:
    text = sympy.sstr(expression, order="rev-grlex").replace("**", "^").replace("*", " ")
    return Math(text, sympy.latex(expression, order="rev-grlex"))
