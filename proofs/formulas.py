"""The little language in which steps are written, so that what is printed is what is checked.

A space multiplies. `X^-1`, `X^T` and `X^2` are as usual, and `X^pi` is short for `Pi X`: the rows
of X that the policy picks. `[1, 2; 3, 4]` is a matrix, and `Phi[L](P)` or `det(L)` is a call.
"""

import re
from functools import cache
from typing import Any

from exactmdp.replay_results import Math

Tree = tuple[Any, ...]

_TOKEN = re.compile(
    r"[A-Za-z]\w*\*?[\[(]|\]\(|[A-Za-z]\w*|\d+|\^(?:-1|pi0?|T|[1-9]\d*)\b|[!<>]=|\S"
)
_RELATIONS = ("=", "!=", ">", ">=", "<", "<=")
_SELECTORS = {"^pi": "Pi", "^pi0": "Pi_0"}

_LATEX = {
    **{
        name: f"\\{name}"
        for name in ("gamma", "delta", "eta", "lambda", "rho", "pi", "Pi", "Phi", "Delta")
    },
    **{name: f"\\operatorname{{{name}}}" for name in ("Opt", "rank", "det")},
    "eps": r"\varepsilon",
    "ones": r"\mathbf{1}",
    "rbar": r"\bar{r}",
    "^pi": r"^{\pi}",
    "^pi0": r"^{\pi_0}",
    "^T": r"^{\mathsf{T}}",
    "!=": r"\neq",
    ">=": r"\geq",
    "<=": r"\leq",
}
_LATEX_CALLS = {
    "V*": "V^{*}",
    **{name: rf"{name}^{{\pi}}" for name in "VAW"},
    **{f"{name}0": rf"{name}^{{\pi_0}}" for name in "VAW"},
}


@cache
def parse(formula: str) -> tuple[tuple[Tree, ...], tuple[str, ...]]:
    """Return the sides of a formula, and the relations between them.

    >>> parse("2 x = y")
    ((('*', ('number', 2), ('name', 'x')), ('name', 'y')), ('=',))
    """
    parser = _Parser(formula)
    sides, relations = [parser.sum()], []
    while parser.next in _RELATIONS:
        relations.append(parser.take())
        sides.append(parser.sum())
    parser.expect("")
    return tuple(sides), tuple(relations)


def sides_of(formula: str) -> list[str]:
    """Return the text of each side of a formula, with the relations between them.

    >>> sides_of("x = y - z >= 0")
    ['x', '=', 'y - z', '>=', '0']
    """
    return re.split(f" ({'|'.join(_RELATIONS)}) ", formula)


class _Parser:
    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(formula))]

    @property
    def next(self) -> str:
        return self._tokens[-1]

    def take(self) -> str:
        return self._tokens.pop()

    def expect(self, *tokens: str) -> str:
        if self.next not in tokens:
            raise SyntaxError(f"unexpected {self.next or 'end'!r} in {self._formula!r}")
        return self.take()

    def sum(self) -> Tree:
        if self.next == "-":
            self.take()
            tree: Tree = ("*", ("number", -1), self._product())
        else:
            tree = self._product()
        while self.next in ("+", "-"):
            tree = (self.take(), tree, self._product())
        return tree

    def _product(self) -> Tree:
        tree = self._factor()
        while self.next in ("/", "(", "[") or self.next[:1].isalnum():
            tree = (self.take() if self.next == "/" else "*", tree, self._factor())
        return tree

    def _factor(self) -> Tree:
        tree = self._atom()
        while self.next.startswith("^") and self.next != "^":
            suffix = self.take()
            if suffix in _SELECTORS:
                tree = ("*", ("name", _SELECTORS[suffix]), tree)
            elif suffix in ("^-1", "^T"):
                tree = (suffix, tree)
            else:
                base = tree
                for _ in range(int(suffix[1:]) - 1):
                    tree = ("*", tree, base)
        return tree

    def _atom(self) -> Tree:
        if not self.next[:1].isalnum():
            return self._group() if self.expect("(", "[") == "(" else self._matrix()
        token = self.take()
        if token.isdigit():
            return ("number", int(token))
        if not token.endswith(("[", "(")):
            return ("name", token)
        arguments = self._list()
        if self.expect(*(("]", "](") if token.endswith("[") else ")")) == "](":
            arguments += self._list()
            self.expect(")")
        return ("call", token[:-1], *arguments)

    def _group(self) -> Tree:
        tree = self.sum()
        self.expect(")")
        return tree

    def _matrix(self) -> Tree:
        rows = [("row", *self._list())]
        while self.expect(";", "]") == ";":
            rows.append(("row", *self._list()))
        return ("matrix", *rows)

    def _list(self) -> list[Tree]:
        trees = [self.sum()]
        while self.next == ",":
            self.take()
            trees.append(self.sum())
        return trees


def substitute(tree: Tree, names: dict[str, Tree]) -> Tree:
    """Return `tree` with each of `names` replaced by its meaning."""
    if tree[0] == "name":
        return names.get(tree[1], tree)
    return tuple(substitute(part, names) if isinstance(part, tuple) else part for part in tree)


@cache
def mentions(tree: Tree, name: str) -> bool:
    """Return whether `name` occurs in `tree`."""
    return tree == ("name", name) or any(
        mentions(part, name) for part in tree if isinstance(part, tuple)
    )


def typeset(formula: str) -> Math:
    r"""Return the formula beside its LaTeX, translated token by token.

    >>> print(typeset("Phi[L](P) != L^-1").latex)
    \Phi_{ L }( P ) \neq L ^{-1}
    """
    words, in_matrix = [], [False]
    for token in _TOKEN.findall(formula):
        if token.endswith("["):
            in_matrix.append(token == "[")
            name = token[:-1]
            words.append(
                f"{_LATEX_CALLS.get(name, _word(name))}_{{" if name else r"\begin{pmatrix}"
            )
        elif token.startswith("]"):
            words.append(r"\end{pmatrix}" if in_matrix.pop() else "}" + token[1:])
        elif in_matrix[-1] and token in (",", ";"):
            words.append("&" if token == "," else r"\\")
        else:
            words.append(_word(token[:-1]) + "(" if token.endswith("(") else _word(token))
    # A power of V[P, r] would be its second superscript.
    return Math(formula, " ".join(words).replace(" } ^", " }{} ^"))


def _word(token: str) -> str:
    stem, _, index = token.partition("_")
    if index:
        return f"{_word(stem)}_{{{_word(index)}}}"
    return _LATEX.get(token, f"^{{{token[1:]}}}" if token.startswith("^") else token)


def sentence(text: str) -> tuple[str | Math, ...]:
    """Split our own prose into words and the formulas that stand between dollar signs."""
    return tuple(typeset(part) if i % 2 else part for i, part in enumerate(text.split("$")) if part)
