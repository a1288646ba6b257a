"""Computed values, written out in ASCII and in LaTeX."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy

from exactmdp.algebra.numbers import fraction, number_text
from exactmdp.model.space import Space
from exactmdp.replay_results import Math, StepTable

from .expansion import RelationMultipliers, Word
from .formulas import typeset
from .signs import sign
from .spaces import ActionChoice
from .symbols import FIELD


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


def kernel_table(space: Space, name: str, value: Any) -> StepTable:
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
    return StepTable(("", *actions), rows)


def policy_name(space: Space, policy: ActionChoice) -> str:
    """Write a policy as its actions in state order."""
    return "(" + ", ".join(map(space.action_of, policy)) + ")"


def combination(multipliers: RelationMultipliers, hypotheses: Sequence[str]) -> Math:
    """Write a sum of multiples of hypotheses as a formula, with like terms gathered."""
    gathered: dict[tuple[int, Word], list[tuple[Any, str]]] = {}
    for (left, position, right), factor in sorted(multipliers.items(), key=lambda x: x[0]):
        gathered.setdefault((position, right), []).append((FIELD.convert(factor), " ".join(left)))
    terms = []
    for (position, right), lefts in gathered.items():
        # An empty product is an identity of the hypothesis's height, which has no letter.
        groups = lefts
        if len(lefts) > 1 and all(word for _, word in lefts):
            groups = [(FIELD.one, f"({_sum(lefts)})")]
        for factor, before in groups:
            terms.append((factor, " ".join((before, f"({hypotheses[position]})", *right)).strip()))
    return typeset(_sum(terms))


def _sum(terms: Sequence[tuple[Any, str]]) -> str:
    written = []
    for factor, product in terms:
        top, bottom = factor.numer, factor.denom
        if sign(bottom.as_expr()) == -1:
            top, bottom = -top, -bottom
        negative = top.terms()[-1][1] < 0
        above, below = (_polynomial(x.as_expr()).text for x in (-top if negative else top, bottom))
        above = "" if above == "1" else f"({above}) " if len(top) > 1 else f"{above} "
        below = "" if below == "1" else f"/({below})" if " " in below else f"/{below}"
        written.append(f"{'-' if negative else '+'} {above}{product}{below}")
    text = " ".join(written)
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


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
