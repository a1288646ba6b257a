"""The setting of matrix symbols, in which a check holds for all numbers of states and actions."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from flint import fmpq

from exactmdp.replay_results import ALL_SIZES, DerivationLine, Math

from .expansion import RelationMultipliers, WordSum, confirms
from .formulas import Tree, mentions, parse, sides_of, typeset
from .notation import unfold
from .printing import combination
from .rewriting import NotDerived, derive
from .setting import Setting
from .symbols import FIELD, Symbols, finite, scalar_sign
from .transcript import Transcript

_MOST_PREMISES = 3
_TRIAL_POINT = [(gen, 2 * i + 7) for i, gen in enumerate(FIELD.field.ring.gens)]


class _Known(NamedTuple):
    """A relation `terms = 0` or `terms >= 0`, with the text of `terms`."""

    label: str
    terms: WordSum
    text: str


class AnySize(Setting):
    """Matrix symbols, hypotheses about them, and what has been derived from those so far.

    A formula is a chain, and each of its links is checked. An equation is confirmed by expanding
    multiples of earlier equations. An inequality holds entry by entry, and its difference must be
    written with sums and products of what is known to have no negative entry.
    """

    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript, ALL_SIZES)
        self._symbols = Symbols()
        self._equations: list[_Known] = []
        self._inequalities: list[_Known] = []
        self._written: set[Tree] = set()

    def define(self, *definitions: str) -> None:
        """Give new names to expressions. A letter in use keeps the meaning that it has."""
        for definition in definitions:
            (letter, meaning), _relations = parse(definition)
            if any(mentions(unfold(tree), letter[1]) for tree in (meaning, *self._written)):
                raise NotDerived(f"{letter[1]} already has a meaning in this setting")
            self._written.add(letter)
            super().define(definition)

    def assume(self, text: str, *formulas: str, invertible: tuple[str, ...] = ()) -> None:
        """Take the formulas as hypotheses, and the matrices in `invertible` as invertible."""
        for matrix in invertible:
            letter = f"({matrix})^-1" if " " in matrix else f"{matrix}^-1"
            self._symbols.declare_invertible(self._tree(matrix), letter)
        lines = []
        for formula in formulas:
            left, relation, right = sides_of(formula)
            label = self._keep(left, relation, right)
            lines.append(DerivationLine(typeset(left), typeset(f"{relation} {right}"), label))
        self._given(text, *formulas, lines=tuple(lines))

    def kernels(self, *names: str, policies: tuple[str, ...] = ("pi",)) -> None:
        """Assume that these are kernels, and that `policies` are deterministic policies."""
        text = f"Take any kernel{'s' if len(names) > 1 else ''} {_listed(names)}"
        if policies:
            text += f", and any {'policies' if len(policies) > 1 else 'policy'} "
            text += f"{_listed(policies).replace('0', '_0')}. The inverses in (5) exist by "
            text += "<contraction>"
        self.assume(
            f"{text}.",
            *(f"{name} ones = E ones" for name in names),
            *(f"E^{pi} = I" for pi in policies),
            invertible=tuple(f"I - gamma {name}^{pi}" for name in names for pi in policies),
        )

    def group(self, *names: str) -> None:
        """Assume that these matrices are invertible and fix the vector of ones."""
        equations = (f"{name} ones = ones" for name in names)
        self.assume(f"Take any invertible {_listed(names)} with", *equations, invertible=names)

    def _meaning(self, tree: Tree) -> Tree:
        self._written.add(tree)
        return super()._meaning(tree)

    def _lines(self, formula: str) -> list[DerivationLine]:
        parts = sides_of(formula)
        lines: list[DerivationLine] = []
        for left, relation, right in zip(parts[::2], parts[1::2], parts[2::2]):
            self._transcript.check_time()
            found = (self._equal if relation == "=" else self._ordered)(left, relation, right)
            if found is None:
                raise NotDerived(f"could not derive {left} {relation} {right}")
            shown = None if lines else typeset(left)
            lines.append(DerivationLine(shown, typeset(f"{relation} {right}"), "", *found))
        orders = set(parts[1::2]) - {"="}
        if len(orders) <= 1:
            label = self._keep(parts[0], orders.pop() if orders else "=", parts[-1])
            lines[-1] = lines[-1]._replace(label=label)
        return lines

    def _keep(self, left: str, relation: str, right: str) -> str:
        if relation not in ("=", ">=", "<="):
            raise SyntaxError(f"matrix symbols do not take {relation}")
        if relation == "<=":
            left, right = right, left
        terms = self._symbols.gap(self._tree(left), self._tree(right))
        subtracted = f"({right})" if parse(right)[0][0][0] in "+-" or right[0] == "-" else right
        text = left if right == "0" else f"{left} - {subtracted}"
        known = _Known(self._transcript.label(), terms, text)
        (self._equations if relation == "=" else self._inequalities).append(known)
        return known.label

    def _equal(self, left: str, _: str, right: str) -> tuple[str, Math | None] | None:
        goal = self._symbols.gap(self._tree(left), self._tree(right))
        if not goal:
            return "by expanding", None
        for used in self._premises(goal):
            hypotheses = [*(known.terms for known in used), *self._symbols.cancellations]
            found = derive(goal, hypotheses, lambda c: bool(scalar_sign(c)))
            if found and confirms(goal, hypotheses, found, finite, self._symbols.conforms):
                return _justification(found, used)
        return None

    def _premises(self, goal: WordSum) -> list[Sequence[_Known]]:
        """Guess which equations give the goal, with numbers for the scalars.

        The choices with the fewest multipliers come first, as a reader finds them most natural.
        """
        trial, always = (
            _at_trial_point(goal),
            list(map(_at_trial_point, self._symbols.cancellations)),
        )
        at_point = {known.label: _at_trial_point(known.terms) for known in self._equations}
        choices: list[tuple[int, Sequence[_Known]]] = []
        for size in range(_MOST_PREMISES + 1):
            for chosen in combinations(reversed(self._equations), size):
                if any(terms <= size for terms, _ in choices):
                    break
                found = derive(trial, [*(at_point[known.label] for known in chosen[::-1]), *always])
                if found is not None:
                    choices.append((sum(key[1] < size for key in found), chosen[::-1]))
        return [used for _, used in sorted(choices, key=lambda choice: choice[0])]

    def _ordered(self, left: str, relation: str, right: str) -> tuple[str, None] | None:
        if relation != ">=" or right != "0":
            raise SyntaxError("an inequality between matrix symbols is derived as X >= 0")
        labels = self._not_negative(self._tree(left))
        if labels is None:
            return None
        ordered = [known.label for known in self._inequalities if known.label in labels]
        return f"by {', '.join(ordered)}" if ordered else "by signs", None

    def _not_negative(self, tree: Tree) -> set[str] | None:
        """Return the labels of inequalities that leave the tree no negative entry, or None."""
        value = self._symbols.value(tree)
        if value.shape is None:
            return set() if scalar_sign(value.terms.get((), FIELD.zero)) in (0, 1) else None
        if tree[0] == "name" and tree[1] in ("E", "Pi", "Pi_0", "ones"):
            return set()
        for known in reversed(self._inequalities):
            if known.terms == value.terms:
                return {known.label}
        if tree[0] not in ("+", "*", "/", "^T") or (
            tree[0] == "/" and self._symbols.value(tree[2]).shape
        ):
            return None
        found = [self._not_negative(part) for part in tree[1:]]
        return None if None in found else {label for labels in found for label in labels or ()}


def _justification(found: RelationMultipliers, used: Sequence[_Known]) -> tuple[str, Math | None]:
    # The other terms are multiples of X^-1 X - I, which a reader cancels at sight.
    own = {key: factor for key, factor in found.items() if key[1] < len(used)}
    if not own:
        return "by cancelling", None
    labels = [used[position].label for position in sorted({key[1] for key in own})]
    return f"by {', '.join(labels)}", combination(own, [known.text for known in used])


def _listed(names: Sequence[str]) -> str:
    return " and ".join(f"${name}$" for name in names)


def _at_trial_point(terms: WordSum) -> WordSum:
    return {word: number for word, c in terms.items() if (number := _trial_value(c))}


@cache
def _trial_value(coefficient: Any) -> fmpq:
    value = coefficient.numer.evaluate(_TRIAL_POINT) / coefficient.denom.evaluate(_TRIAL_POINT)
    return fmpq(int(value.numerator), int(value.denominator))
