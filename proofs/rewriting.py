"""Searching for the multipliers that make a matrix identity follow from hypotheses.

Each hypothesis becomes a rule that rewrites its longest product, and rules that overlap are
combined into new ones (Buchberger's algorithm, for products that do not commute). Every rule
remembers which sum of multiples of the hypotheses it is. The search is bounded: failing to derive
an identity does not show it false.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from .expansion import RelationMultipliers, Word, WordSum, add_multiple

_LONGEST_OVERLAP = 7
_OVERLAPS = 60


class NotDerived(Exception):
    """A step could not be carried out. The message says why."""


class _Consequence(NamedTuple):
    """A polynomial, and the sum of multiples of the hypotheses that has been added to it."""

    terms: WordSum
    origin: RelationMultipliers

    def add(self, factor: Any, left: Word, other: "_Consequence", right: Word) -> None:
        add_multiple(self.terms, factor, left, other.terms, right)
        for (before, position, after), coefficient in other.origin.items():
            key = (left + before, position, after + right)
            if value := self.origin.pop(key, 0) + factor * coefficient:
                self.origin[key] = value


def derive(
    goal: WordSum, hypotheses: Sequence[WordSum], never_zero: Callable[[Any], bool] = bool
) -> RelationMultipliers | None:
    """Return multiples of the hypotheses that add up to `goal`, or None if none were found.

    `never_zero` says whether a coefficient may be divided by.

    >>> from fractions import Fraction
    >>> one = Fraction(1)
    >>> fixed, inverse = {("L", "v"): one, ("v",): -one}, {("M", "L"): one, (): -one}
    >>> sorted(derive({("M", "v"): one, ("v",): -one}, [fixed, inverse]))
    [((), 1, ('v',)), (('M',), 0, ())]
    >>> derive({("L", "M"): one, (): -one}, [fixed, inverse]) is None
    True
    """
    # A hypothesis gives itself, even if it makes no rule because its coefficients may be zero.
    if goal in hypotheses:
        return {((), hypotheses.index(goal), ()): 1}
    rules = _Rules(never_zero)
    for position, hypothesis in enumerate(hypotheses):
        rules.wait(0, _Consequence(dict(hypothesis), {((), position, ()): 1}))
    rest = _Consequence(dict(goal), {})
    for _ in range(len(hypotheses) + _OVERLAPS):
        if not rest.terms or not rules.waiting:
            break
        if rules.learn(heapq.heappop(rules.waiting)[2]):
            rules.reduce(rest)
    return None if rest.terms else {key: -factor for key, factor in rest.origin.items()}


class _Rules:
    """Consequences of the hypotheses, each under its longest product, whose coefficient is 1."""

    def __init__(self, never_zero: Callable[[Any], bool]) -> None:
        self.waiting: list[tuple[int, int, _Consequence]] = []
        self._never_zero = never_zero
        self._rules: dict[Word, _Consequence] = {}
        self._ticket = count()

    def wait(self, length: int, consequence: _Consequence) -> None:
        heapq.heappush(self.waiting, (length, next(self._ticket), consequence))

    def reduce(self, consequence: _Consequence) -> None:
        final: set[Word] = set()
        while words := consequence.terms.keys() - final:
            word = max(words, key=_order)
            span = next((s for s in _spans(word) if word[s] in self._rules), None)
            if span is None:
                final.add(word)
            else:
                factor, rule = -consequence.terms[word], self._rules[word[span]]
                consequence.add(factor, word[: span.start], rule, word[span.stop :])

    def learn(self, consequence: _Consequence) -> bool:
        """Return whether the consequence gave a new rule."""
        self.reduce(consequence)
        if not consequence.terms:
            return False
        head = max(consequence.terms, key=_order)
        if not self._never_zero(leading := consequence.terms[head]):
            return False
        if not head:
            raise NotDerived("the hypotheses contradict each other")
        for old in [old for old in self._rules if any(old[s] == head for s in _spans(old))]:
            self.wait(0, self._rules.pop(old))
        self._rules[head] = rule = _Consequence({}, {})
        rule.add(1 / leading, (), consequence, ())
        for other in self._rules:
            self._overlap(head, other)
            if other != head:
                self._overlap(other, head)
        return True

    def _overlap(self, first: Word, second: Word) -> None:
        """Queue the difference between the two ways to rewrite each word that joins the two."""
        for shared in range(1, min(len(first), len(second))):
            length = len(first) + len(second) - shared
            if first[-shared:] == second[:shared] and length <= _LONGEST_OVERLAP:
                difference = _Consequence({}, {})
                difference.add(1, (), self._rules[first], second[shared:])
                difference.add(-1, first[:-shared], self._rules[second], ())
                self.wait(length, difference)


def _order(word: Word) -> tuple[int, Word]:
    return len(word), word


def _spans(word: Word) -> Iterator[slice]:
    return (slice(i, j) for j in range(1, len(word) + 1) for i in range(j))
