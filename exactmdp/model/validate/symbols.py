"""Reading the entries of a model that has parameters.

The validator does not know expressions. It is shown stand-ins with the same zeros, settles the
labels and the layout, and the expressions are then put in their places.
"""

import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from exactmdp.algebra.expressions import Expression
from exactmdp.algebra.grammar import (
    TOO_LARGE,
    is_small,
    name_in_exponent,
    names_in,
    parse_expression,
)
from exactmdp.algebra.numbers import brief_text, parse_ratio
from exactmdp.algebra.rows import Row, entries
from exactmdp.errors import InputError, option, quoted
from exactmdp.model.parameters import Range, Symbolic, require_sign
from exactmdp.model.reward import Reward, read_reward
from exactmdp.model.space import Space
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.row_forms import Line

Terms = tuple[tuple[int, Expression], ...]
"""A sparse row of expressions: ascending columns, each with an entry that is not zero."""

ZERO = Expression.of(0)


def terms_of(pairs: Iterable[tuple[int, Expression]]) -> Terms:
    """Return the sparse row in which the entries of each column are added up."""
    row: dict[int, Expression] = {}
    for column, value in pairs:
        row[column] = row[column] + value if column in row else value
    return tuple((column, row[column]) for column in sorted(row) if row[column])


def lifted(rows: Iterable[Row]) -> tuple[Terms, ...]:
    """Return rows of numbers as rows of expressions, which share their equal entries."""
    known: dict[tuple[int, int], Expression] = {}

    def entry(top: int, bottom: int) -> Expression:
        if (top, bottom) not in known:
            known[top, bottom] = Expression.of(Fraction(top, bottom))
        return known[top, bottom]

    return tuple(tuple((c, entry(x, q)) for c, x in zip(cs, xs)) for cs, xs, q in rows)


class SymbolReader:
    """Reads numbers and expressions in some names, and each distinct text once."""

    def __init__(
        self,
        names: Collection[str],
        numbers: NumberReader,
        declared: Mapping[str, Range] | None = None,
    ) -> None:
        self._names, self._numbers, self._declared = names, numbers, declared or {}
        self._known: dict[str, Expression | None] = {}
        self._sums: dict[tuple[Expression, ...], Expression] = {}
        self._lines: dict[int, tuple[Expression, ...]] = {}
        self._columns: Sequence[Sequence[int]] = ()
        self._paid: dict[int, Sequence[Any]] = {}
        self.numerators: Sequence[Sequence[int]] = ()

    def formula(self, value: Any) -> Expression | None:
        """Return what is written as an expression, or None for what is written as a number."""
        if isinstance(value, Expression) and all(x in self._names for x in value.names):
            self._numbers.names.update(value.names)
            return value
        if isinstance(value, Expression):
            value = str(value)
        elif getattr(value, "free_symbols", None):
            value = self._sympy_text(value)
        if not isinstance(value, str):
            return None
        if value not in self._known:
            try:
                parse_ratio(value)
                number = not name_in_exponent(value, self._names)
            except InputError:
                if re.fullmatch(r"[-+]?[0-9\s.,/%]*", value):  # a number, and a faulty one
                    raise
                number = False
            self._known[value] = found = None if number else parse_expression(value, self._names)
            self._numbers.names.update(() if found is None else found.names)
        return self._known[value]

    def _sympy_text(self, formula: Any) -> str:
        """Write a sympy expression from its tree, as sympy prints too few digits and brackets."""
        sympy = sys.modules["sympy"]
        for kind, mark in (sympy.Add, " + "), (sympy.Mul, "*"), (sympy.Pow, "**"):
            if isinstance(formula, kind):
                parts = map(self._sympy_text, formula.args)
                return mark.join(x if re.fullmatch(r"\w+", x) else f"({x})" for x in parts)
        if isinstance(formula, sympy.Float):
            if formula != float(formula):
                raise InputError(
                    f"sympy's Float {formula} is not a double. Write it as a Rational."
                )
            return str(self._numbers.number(float(formula)))
        named = getattr(formula, "is_Symbol", False) and str(formula).isidentifier()
        if not (named or isinstance(formula, sympy.Number)):
            raise InputError(
                f"sympy's {quoted(str(formula))} is no parameter, rational number, sum, product "
                "or power."
            )
        if str(formula) in self._declared:
            require_sign(formula, self._declared[str(formula)])
        return str(formula)

    def read(self, value: Any) -> Expression:
        """Read a number or an expression: text, an `Expression`, or one of sympy's."""
        formula = self.formula(value)
        return Expression.of(self._numbers.number(value)) if formula is None else formula

    def stand_in(self, i: int, line: Line) -> Line:
        """Return the line itself if it holds only numbers, and else one with the same zeros."""
        if all(self.formula(value) is None for value in line):
            return line
        self._lines[i] = row = tuple(map(self.read, line))
        if row not in self._sums:
            total = ZERO
            for value in row:
                if not is_small(total := total + value):
                    raise InputError(f"the sum of the probabilities {TOO_LARGE}.")
            self._sums[row] = total
        if (total := self._sums[row]) != 1:
            always = " They must sum to 1 for all values of the parameters." if total.names else ""
            raise InputError(
                f"probabilities sum to {quoted(str(total), 200)[1:-1]}, not 1.{always}"
            )
        share = f"1/{sum(map(bool, row))}"
        return [share if value else "0" for value in row]

    def take_outcomes(self, columns: Sequence[Sequence[int]], outcomes: dict[int, Any]) -> None:
        """Keep the successors, and take the outcomes' rewards away from the validator."""
        self._columns = columns
        if any(r is not None for row in outcomes.values() for r in row.rewards):
            for i, row in outcomes.items():
                self._paid[i] = row.rewards
                outcomes[i] = row._replace(rewards=[None] * len(row.rewards))

    def rows(self, checked: Sequence[Row]) -> tuple[Terms, ...]:
        """Return the validator's rows, with the expressions in place of their stand-ins."""
        rows = list(lifted(checked))
        for i, line in self._lines.items():
            rows[i] = terms_of(zip(self._columns[i], line))
        return tuple(rows)

    def outcome_rewards(self, space: Space, free: Mapping[str, Range]) -> Reward | None:
        """Return the outcomes' rewards, which average by probability at a repeated successor."""
        if not self._paid:
            return None
        paid: list[Terms] = [()] * space.starts[-1]
        for i, written in self._paid.items():
            groups: dict[int, list[tuple[Expression, Expression]]] = {}
            weights = self._lines.get(i) or map(Expression.of, self.numerators[i])
            try:
                for column, p, r in zip(self._columns[i], weights, written):
                    pair = p, ZERO if r is None else self.read(r)
                    groups.setdefault(column, []).append(pair)
            except InputError as error:
                raise error.within(f"{space.place(i)}: reward") from None
            paid[i] = terms_of((c, _average(group)) for c, group in groups.items() if c >= 0)
        return Reward(space, "transition", Symbolic.holding(paid, free), final=False)

    def reward(
        self, space: Space, written: Any, terminal: Collection[str], free: Mapping[str, Range]
    ) -> Reward:
        """Read a reward as `read_reward` does, with expressions for its amounts."""
        if isinstance(written, Reward):
            return written.on(space)
        numbering = _Numbering(self)
        numbering.action_first = self._numbers.action_first
        reward = read_reward(space, written, numbering, terminal)
        amounts = list(numbering.index)
        data: list[Any]
        if reward.kind == "transition":
            data = [tuple((c, amounts[int(k)]) for c, k in entries(r).items()) for r in reward.data]
        else:
            data = [amounts[int(k)] for k in reward.data]
        return replace(reward, data=Symbolic.holding(data, free))


def refuse_two_discounts(own: Any, given: Any, used: Any, values: Mapping[str, Fraction]) -> None:
    """Refuse values that make a model's `own` discount another than the one `given` and `used`."""
    try:
        formula = SymbolReader(values, NumberReader()).formula(own)
        if formula is None or not formula.names or set(formula.names) & set(names_in(str(given))):
            return
        value = formula.subs(values).constant
    except InputError:  # these values give it none
        return
    if value is not None and value != used:
        raise InputError(
            f"{option('set')} makes the model's discount {brief_text(value)}, but "
            f"{option('discount')} gives another. Make them agree, or leave one out."
        )


def _average(group: list[tuple[Expression, Expression]]) -> Expression:
    if len({r for _, r in group}) == 1 or not (mass := sum((p for p, _ in group), ZERO)):
        return group[0][1]
    return sum((p * r for p, r in group), ZERO) / mass


class _Numbering(NumberReader):
    """Reads each amount as its place among the distinct amounts, of which 0 is the first."""

    def __init__(self, symbols: SymbolReader) -> None:
        super().__init__()
        self._symbols = symbols
        self.index = {ZERO: 0}

    def number(self, value: Any) -> Fraction:
        return Fraction(self.index.setdefault(self._symbols.read(value), len(self.index)))
