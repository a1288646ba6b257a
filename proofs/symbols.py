"""Multiplying out a formula in matrix symbols, whose sizes are left open."""

from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from .expansion import Word, WordSum, add_multiple
from .formulas import Tree
from .notation import SHAPES
from .rewriting import NotDerived
from .signs import sign

SCALARS = ("gamma", "delta", "eps", "eta", "c", "k", "m", "n")
FIELD = sympy.QQ.frac_field(*sympy.symbols(SCALARS))

MatrixShape = tuple[str, str]
_NUMBER = ("1", "1")


class Value(NamedTuple):
    """A sum of products of matrix symbols. A number has no shape."""

    shape: MatrixShape | None
    terms: WordSum


@cache
def scalar_sign(coefficient: Any) -> int | None:
    """Return the sign that a coefficient always has, or None if none could be certified."""
    return sign(FIELD.to_sympy(coefficient))


@cache
def finite(coefficient: Any) -> bool:
    """Return whether a coefficient's denominator is never zero."""
    return bool(sign(FIELD.convert(coefficient).denom.as_expr()))


class Symbols:
    """The values of formulas. Only a matrix that was declared invertible is inverted.

    The inverse is a letter of its own, and `cancellations` say that it is the inverse.
    """

    def __init__(self) -> None:
        self.cancellations: list[WordSum] = []
        self._inverses: list[tuple[Value, Value]] = []
        self._inverse_shapes: dict[str, MatrixShape] = {}
        self._values: dict[Tree, Value] = {}

    def declare_invertible(self, tree: Tree, letter: str) -> None:
        """Take a square matrix as invertible, and write its inverse as `letter`."""
        matrix = self.value(tree)
        if matrix.shape is None or len(set(matrix.shape)) > 1:
            raise NotDerived("only a square matrix can be invertible")
        self._inverse_shapes[letter] = matrix.shape
        inverse = Value(matrix.shape, {(letter,): FIELD.one})
        self._inverses += [(matrix, inverse), (inverse, matrix)]
        for product in (_product(matrix, inverse), _product(inverse, matrix)):
            self.cancellations.append({**product.terms, (): -FIELD.one})

    def conforms(self, word: Word) -> bool:
        """Return whether the letters can be multiplied in this order."""
        return all(a[1] == b[0] for a, b in pairwise(map(self._shape, word)))

    def gap(self, left: Tree, right: Tree) -> WordSum:
        """Return left - right. A number stands for a 1 x 1 matrix, and 0 for any zero matrix."""
        sides = self.value(left), self.value(right)
        if len({side.shape or _NUMBER for side in sides if side.shape or side.terms}) > 1:
            raise NotDerived("the two sides differ in shape")
        gap = dict(sides[0].terms)
        add_multiple(gap, -1, (), sides[1].terms, ())
        return gap

    def value(self, tree: Tree) -> Value:
        """Return the tree multiplied out."""
        if tree not in self._values:
            self._values[tree] = self._compute(*tree)
        return self._values[tree]

    def _compute(self, operator: str, *parts: Any) -> Value:
        if operator == "number":
            return Value(None, {(): FIELD.convert(parts[0])} if parts[0] else {})
        if operator == "name":
            return self._letter(parts[0])
        if operator in ("call", "matrix"):
            raise TypeError("this needs explicit matrices")
        if operator == "^-1":
            return self._inverse(parts[0])
        first = self.value(parts[0])
        if operator == "^T":
            return self._transpose(first)
        if operator in "*/":
            return _product(first, (self.value if operator == "*" else self._inverse)(parts[1]))
        second = self.value(parts[1])
        if (first.shape or _NUMBER) != (second.shape or _NUMBER):
            raise NotDerived("two terms differ in shape")
        terms = dict(first.terms)
        add_multiple(terms, 1 if operator == "+" else -1, (), second.terms, ())
        return Value(first.shape or second.shape, terms)

    def _letter(self, name: str) -> Value:
        if name in SCALARS:
            return Value(None, {(): FIELD.gens[SCALARS.index(name)]})
        if name == "I":
            return Value(("n", "n"), {(): FIELD.one})
        return Value(self._shape(name), {(name,): FIELD.one})

    def _shape(self, letter: str) -> MatrixShape:
        if letter.endswith("^T"):
            rows, columns = self._shape(letter[:-2])
            return columns, rows
        return self._inverse_shapes.get(letter) or SHAPES[letter.partition("_")[0]]

    def _transpose(self, value: Value) -> Value:
        terms = {
            tuple(x[:-2] if x.endswith("^T") else f"{x}^T" for x in reversed(word)): coefficient
            for word, coefficient in value.terms.items()
        }
        return Value(value.shape and (value.shape[1], value.shape[0]), terms)

    def _inverse(self, tree: Tree) -> Value:
        value = self.value(tree)
        if value.terms.keys() <= {()}:
            number = value.terms.get((), FIELD.zero)
            if not scalar_sign(number):
                raise NotDerived(f"{number} may be zero")
            return Value(value.shape, {(): 1 / number})
        for known, inverse in self._inverses:
            if known == value:
                return inverse
        if tree[0] == "*":
            return _product(self._inverse(tree[2]), self._inverse(tree[1]))
        raise NotDerived("a matrix is not known to be invertible")


def _product(first: Value, second: Value) -> Value:
    shape = first.shape or second.shape
    if first.shape and second.shape:
        if first.shape[1] != second.shape[0]:
            raise NotDerived("two factors differ in shape")
        shape = first.shape[0], second.shape[1]
    terms: WordSum = {}
    for word, coefficient in second.terms.items():
        add_multiple(terms, coefficient, (), first.terms, word)
    return Value(shape, terms)
