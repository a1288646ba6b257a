"""The setting of matrix symbols, in which a check holds for all numbers of states and actions."""

from functools import reduce
from typing import Any

import sympy

from exactmdp.replay_results import ALL_SIZES, Step

from .formulas import Tree, parse
from .notation import SHAPES
from .rewriting import NotDerived, Polynomial, Rules, Word, add_multiple
from .setting import Setting
from .signs import sign

_SCALARS = {name: sympy.Symbol(name) for name in ("gamma", "delta", "eps", "c", "k", "m", "n")}
_FIELD = sympy.QQ.frac_field(*_SCALARS.values())
_SIZES = {"1": 1, "n": sympy.Symbol("states"), "N": sympy.Symbol("pairs")}


class AnySize(Setting):
    """Matrix symbols and hypotheses about them. Only what is known to be invertible is inverted.

    A check that passes is not kept as a hypothesis: each follows from the given steps alone.
    """

    def __init__(self, steps: list[Step]) -> None:
        super().__init__(steps, ALL_SIZES)
        self._rules = Rules(never_zero=lambda c: bool(sign(_FIELD.to_sympy(c))))
        self._inverses: list[tuple[Polynomial, Any]] = []

    def assume(self, text: str, *equations: str, invertible: tuple[str, ...] = ()) -> None:
        """Take the equations as hypotheses, and the matrices in `invertible` as invertible."""
        for expression in invertible:
            self._declare_invertible(self._value(self._tree(expression)))
        for equation in equations:
            (left, right), (relation,) = parse(equation)
            self._rules.assume(self._gap(self._meaning(left), relation, self._meaning(right)))
        self._given(text, *equations)

    def kernels(self, *names: str, policies: tuple[str, ...] = ("pi",)) -> None:
        """Assume that these are kernels, and that `policies` are deterministic policies."""
        bases = tuple(f"I - gamma {name}^{pi}" for name in names for pi in policies)
        whose = " and ".join(f"${name}$" for name in names)
        which = " and ".join(f"${pi.replace('0', '_0')}$" for pi in policies)
        self.assume(
            f"Take any kernel{'s' if len(names) > 1 else ''} {whose}, and any deterministic "
            f"{'policies' if len(policies) > 1 else 'policy'} {which}. "
            "The inverses in (5) exist.",
            *(f"{name} ones = E ones" for name in names),
            *(f"E^{pi} = I" for pi in policies),
            invertible=bases,
        )

    def group(self, *names: str) -> None:
        """Assume that these matrices are invertible and fix the vector of ones."""
        listed = " and ".join(f"${name}$" for name in names)
        equations = (f"{name} ones = ones" for name in names)
        self.assume(f"Take any invertible {listed} with", *equations, invertible=names)

    def orbit(self) -> None:
        """Assume that P and Q are kernels and that Q is the image of P under some L."""
        self.kernels("P", "Q")
        self.assume(
            "Suppose that for an invertible $L$,",
            "L ones = ones",
            "Q = Phi[L](P)",
            invertible=("L",),
        )

    def _related(self, left: Tree, relation: str, right: Tree) -> bool:
        return self._rules.derives(self._gap(left, relation, right))

    def _gap(self, left: Tree, relation: str, right: Tree) -> Polynomial:
        if relation != "=":
            raise TypeError("matrix symbols take equations only")
        first, second = self._value(left), self._value(right)
        # A number stands for a 1 x 1 matrix, and 0 for any zero matrix.
        shapes = {side.shape if side.is_Matrix else (1, 1) for side in (first, second) if side != 0}
        if len(shapes) > 1:
            raise NotDerived("the two sides differ in shape")
        gap = _polynomial(first)
        add_multiple(gap, -1, (), _polynomial(second), ())
        return gap

    def _value(self, tree: Tree) -> Any:
        operator, *parts = tree
        if operator == "number":
            return sympy.Integer(parts[0])
        if operator == "name":
            return _letter(parts[0])
        if operator in ("call", "matrix"):
            raise TypeError("this needs explicit matrices")
        first, *others = map(self._value, parts)
        if operator == "^-1":
            return self._inverse(first)
        if operator == "^T":
            return first.T
        (second,) = others
        if operator in "*/":
            return _product(first, second if operator == "*" else self._inverse(second))
        return _sum(first, second if operator == "+" else _product(sympy.S.NegativeOne, second))

    def _inverse(self, value: Any) -> Any:
        if not value.is_Matrix:
            if not sign(value):
                raise NotDerived(f"{value} may be zero")
            return 1 / value
        polynomial = _polynomial(value)
        if polynomial == {(): _FIELD.one}:
            return value
        for known, inverse in self._inverses:
            if known == polynomial:
                return inverse
        if value.is_MatMul:
            return reduce(_product, map(self._inverse, reversed(value.args)))
        raise NotDerived(f"{value} is not known to be invertible")

    def _declare_invertible(self, matrix: Any) -> None:
        inverse = sympy.MatrixSymbol(f"~{len(self._inverses)}", *matrix.shape)
        self._inverses += [(_polynomial(matrix), inverse), (_polynomial(inverse), matrix)]
        for product in (_product(matrix, inverse), _product(inverse, matrix)):
            self._rules.assume({**_polynomial(product), (): -_FIELD.one})


# sympy checks only the shapes that are numbers, and its operators spend most of their time on
# simplifications that `_polynomial` makes anyway.
def _product(first: Any, second: Any) -> Any:
    if first.is_Matrix and second.is_Matrix and first.cols != second.rows:
        raise NotDerived("two factors differ in shape")
    return sympy.MatMul(first, second) if first.is_Matrix or second.is_Matrix else first * second


def _sum(first: Any, second: Any) -> Any:
    if getattr(first, "shape", None) != getattr(second, "shape", None):
        raise NotDerived("two terms differ in shape")
    return sympy.MatAdd(first, second) if first.is_Matrix else first + second


def _letter(name: str) -> Any:
    if name in _SCALARS:
        return _SCALARS[name]
    if name == "I":
        return sympy.Identity(_SIZES["n"])
    return sympy.MatrixSymbol(name, *(_SIZES[size] for size in SHAPES[name.partition("_")[0]]))


def _polynomial(value: Any) -> Polynomial:
    """Multiply out a sympy expression into a sum of products of its matrix symbols."""
    if not value.is_Matrix:
        return {(): _FIELD.from_sympy(value)} if value != 0 else {}
    if value.is_ZeroMatrix or value.is_Identity:
        return {(): _FIELD.one} if value.is_Identity else {}
    total: Polynomial = {}
    if value.is_MatAdd:
        for term in value.args:
            add_multiple(total, 1, (), _polynomial(term), ())
        return total
    if not value.is_MatMul and not isinstance(value, sympy.MatPow):
        word: Word = (value.name,) if value.is_symbol else (f"{value.arg.name}^T",)
        return {word: _FIELD.one}
    total = {(): _FIELD.one}
    for factor in value.args if value.is_MatMul else [value.base] * int(value.exp):
        so_far, total = total, {}
        for word, coefficient in _polynomial(factor).items():
            add_multiple(total, coefficient, (), so_far, word)
    return total
