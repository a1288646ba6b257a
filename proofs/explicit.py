"""The setting of explicit matrices, whose entries are numbers or rational functions of symbols."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import sympy
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from exactmdp.model.space import Space
from exactmdp.replay_results import FIXED_SIZE, INSTANCES, DerivationLine, Math

from .formulas import Tree, mentions, parse, typeset
from .printing import value_of
from .rewriting import NotDerived
from .setting import Setting
from .signs import sign
from .spaces import ActionChoice, every_policy, indicators, matrix, optimum
from .transcript import Transcript

_SIGNS = {">": (1,), ">=": (0, 1), "<": (-1,), "<=": (-1, 0)}


class Explicit(Setting):
    """Matrices over one space. A formula that involves the policy is checked for all `policies`.

    A number is a 1 x 1 matrix. With symbols, an equation is an identity of rational functions, an
    inequality is certified by `sign`, and `!=` needs an entry whose difference is never zero.
    Nothing is divided by, or inverted, unless it is non-singular for every allowed value.
    """

    def __init__(
        self,
        transcript: Transcript,
        space: Space,
        symbols: str = "",
        policies: Sequence[ActionChoice] = (),
    ) -> None:
        super().__init__(transcript, FIXED_SIZE if symbols else INSTANCES)
        self.space = space
        self._symbols = symbols
        self.policies = policies or every_policy(space)
        self.field = sympy.QQ.frac_field(*sympy.symbols(symbols, seq=True)) if symbols else sympy.QQ
        self._known: dict[tuple[Tree, ActionChoice | None], Any] = {}
        n, N = len(space.states), len(space.owners)
        for name in symbols.split():
            self.bind(name, [[sympy.Symbol(name)]])
        self.bind("ones", [[1]] * n)
        self._store("I", indicators(range(n), n, self.field))
        self._store("E", indicators(space.owners, n, self.field))
        self._store("Pi_0", indicators(self.policies[0], N, self.field))

    def bind(self, name: str, rows: Sequence[Sequence[Any]]) -> None:
        """Give a name to a matrix that was built in Python."""
        self._store(name, matrix(rows, self.field))

    def bind_all(self, name: str, size: int, *entries: int) -> None:
        """Give a name to the matrix whose columns are all vectors of `size` with these entries."""
        self.bind(name, list(zip(*product(entries, repeat=size))))

    def with_symbol(self, symbol: str, *names: str) -> "Explicit":
        """Return a setting with one more symbol, in which `names` keep their values."""
        wider = Explicit(self._transcript, self.space, f"{self._symbols} {symbol}", self.policies)
        for name in names:
            wider.bind(name, self.value(name).to_Matrix().tolist())
        return wider

    def value(self, expression: str, policy: ActionChoice | None = None) -> Any:
        """Return the expression's sympy matrix, under `policy` or else the first policy."""
        return self._value(self._tree(expression), policy or self.policies[0])

    def math(self, expression: str, policy: ActionChoice | None = None) -> Math:
        """Return the expression's value, ready to print."""
        return value_of(self.value(expression, policy))

    def signs(self, expression: str, policy: ActionChoice | None = None) -> list[int | None]:
        """Return the certified sign of each entry, row by row."""
        return self._signs(self.value(expression, policy))

    def holds(self, formula: str) -> bool:
        """Return whether every relation in the formula is certain to hold."""
        sides, relations = parse(formula)
        trees = list(map(self._meaning, sides))
        return all(map(self._related, trees, relations, trees[1:]))

    def _lines(self, formula: str) -> list[DerivationLine]:
        if self.holds(formula):
            return []
        # Only on an instance does failing to confirm a formula show that it is false.
        numbers = self.field.is_QQ
        raise NotDerived(f"{formula} does not hold" if numbers else f"could not derive {formula}")

    def _store(self, name: str, value: Any) -> None:
        # Each binding is a new leaf, so nothing remembered about the old one can be reused.
        self._names[name] = leaf = ("bound", len(self._known))
        self._known[leaf, None] = value

    def _shown(self, expression: str) -> Math:
        name, value = typeset(expression), self.math(expression)
        return Math(f"{name.text} = {value.text}", f"{name.latex} = {value.latex}")

    def _signs(self, value: Any) -> list[int | None]:
        if self.field.is_QQ:
            return [(x > 0) - (x < 0) for x in value.to_list_flat()]
        return [sign(self.field.to_sympy(x)) for x in value.to_list_flat()]

    def _related(self, left: Tree, relation: str, right: Tree) -> bool:
        varies = mentions(left, "Pi") or mentions(right, "Pi")
        for policy in self.policies if varies else self.policies[:1]:
            gap = self._value(left if right == ("number", 0) else ("-", left, right), policy)
            if relation == "=":
                holds = not any(gap.to_list_flat())
            elif relation == "!=":
                holds = any(self._signs(gap))
            else:
                holds = all(s in _SIGNS[relation] for s in self._signs(gap))
            if not holds:
                return False
        return True

    def _value(self, tree: Tree, policy: ActionChoice) -> Any:
        key = (tree, policy if mentions(tree, "Pi") else None)
        if key not in self._known:
            self._known[key] = self._compute(tree, policy)
        return self._known[key]

    def _compute(self, tree: Tree, policy: ActionChoice) -> Any:
        self._transcript.check_time()
        operator, *parts = tree
        if operator == "number":
            return matrix([parts], self.field)
        if operator == "name":
            if parts != ["Pi"]:
                raise NameError(f"{parts[0]} has no value in this setting")
            return indicators(policy, len(self.space.owners), self.field)
        if operator == "call":
            return self._call(parts[0], [self._value(part, policy) for part in parts[1:]], policy)
        return _apply(operator, *(self._value(part, policy) for part in parts))

    def _call(self, name: str, arguments: list[Any], policy: ActionChoice) -> Any:
        if name in ("det", "rank"):
            if name == "rank" and not self.field.is_QQ:
                raise NotDerived("a rank can drop at some values of the symbols")
            return matrix([[getattr(arguments[0], name)()]], self.field)
        P, r = arguments
        if name == "rbar":
            return P.mul_elementwise(r) * self.value("ones")
        if not self.field.is_QQ:
            raise NotDerived("the optimal actions can change with the values of the symbols")
        (gamma,) = self.value("gamma", policy).to_list_flat()
        return optimum(self.space, P, gamma, r, self._transcript.budget)[("V*", "Opt").index(name)]


def _apply(operator: str, first: Any, *others: Any) -> Any:
    if operator in ("row", "matrix"):
        return first.hstack(*others) if operator == "row" else first.vstack(*others)
    if operator == "^T":
        return first.transpose()
    if operator == "^-1":
        # The field of rational functions would invert whatever is not identically singular.
        if not first.domain.is_QQ and not sign(first.domain.to_sympy(first.det())):
            raise NotDerived("a matrix may be singular, or a divisor may be zero")
        try:
            return first.inv()
        except DMNonInvertibleMatrixError:
            raise NotDerived("a matrix is singular, or a divisor is zero") from None
    (second,) = others
    if operator == "/":
        return _apply("*", first, _apply("^-1", second))
    if operator == "*":
        if first.shape == (1, 1):
            return second * first.to_list_flat()[0]
        return first * (second.to_list_flat()[0] if second.shape == (1, 1) else second)
    if first.shape != second.shape:
        raise NotDerived("two matrices differ in shape")
    return first + second if operator == "+" else first - second
