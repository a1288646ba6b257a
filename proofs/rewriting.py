"""Deriving matrix identities from hypotheses, whatever the matrices' sizes.

sympy expands products of matrix symbols, but cannot use a hypothesis such as L 1 = 1. Here each
hypothesis becomes a rule that rewrites its longest product, and rules that overlap are combined
into new ones (Buchberger's algorithm, for products that do not commute). Every rule is a sum of
multiples of the hypotheses, so whatever is rewritten to zero follows from them. The search is
bounded: failing to derive an identity does not show it false.
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

Word = tuple[str, ...]
Polynomial = dict[Word, Any]

_LONGEST_OVERLAP = 7
_OVERLAPS_PER_GOAL = 250


class NotDerived(Exception):
    """A step could not be carried out. The message says why."""


def add_multiple(total: Polynomial, factor: Any, left: Word, part: Polynomial, right: Word) -> None:
    """Add factor * left * part * right to `total`."""
    for middle, coefficient in part.items():
        word = left + middle + right
        term = factor * coefficient
        if value := total.pop(word) + term if word in total else term:
            total[word] = value


class Rules:
    """The consequences of some equations `polynomial = 0`.

    `never_zero` says whether a coefficient may be divided by.

    >>> rules = Rules(never_zero=bool)
    >>> rules.assume({("L", "v"): 1, ("v",): -1})
    >>> rules.assume({("M", "L"): 1, (): -1})
    >>> rules.derives({("M", "v"): 1, ("v",): -1}), rules.derives({("L", "M"): 1, (): -1})
    (True, False)
    """

    def __init__(self, never_zero: Callable[[Any], bool]) -> None:
        self._never_zero = never_zero
        self._rules: dict[Word, Polynomial] = {}
        self._waiting: list[tuple[int, int, Polynomial]] = []
        self._ticket = count()

    def assume(self, polynomial: Polynomial) -> None:
        """Take `polynomial = 0` as given."""
        self._wait(0, polynomial)

    def derives(self, goal: Polynomial) -> bool:
        """Return True only if `goal = 0` follows from what is given."""
        for _ in range(_OVERLAPS_PER_GOAL):
            goal = self._reduce(goal)
            if not goal or not self._waiting:
                break
            self._learn(heapq.heappop(self._waiting)[2])
        return not goal

    def _wait(self, length: int, polynomial: Polynomial) -> None:
        heapq.heappush(self._waiting, (length, next(self._ticket), polynomial))

    def _reduce(self, polynomial: Polynomial) -> Polynomial:
        rest, reduced = dict(polynomial), {}
        while rest:
            word = max(rest, key=_order)
            coefficient = rest.pop(word)
            span = next((s for s in _spans(word) if word[s] in self._rules), None)
            if span is None:
                reduced[word] = coefficient
            else:
                rule = self._rules[word[span]]
                add_multiple(rest, coefficient, word[: span.start], rule, word[span.stop :])
        return reduced

    def _learn(self, polynomial: Polynomial) -> None:
        polynomial = self._reduce(polynomial)
        if not polynomial:
            return
        head = max(polynomial, key=_order)
        leading = polynomial.pop(head)
        if not self._never_zero(leading):
            return
        if not head:
            raise NotDerived("the hypotheses contradict each other")
        for old in [old for old in self._rules if any(old[s] == head for s in _spans(old))]:
            self._wait(0, {**self._rules.pop(old), old: -(leading**0)})
        self._rules[head] = {word: -c / leading for word, c in polynomial.items()}
        for other in self._rules:
            self._overlap(head, other)
            if other != head:
                self._overlap(other, head)

    def _overlap(self, first: Word, second: Word) -> None:
        """Queue the difference between the two ways to rewrite each word that joins the two."""
        for shared in range(1, min(len(first), len(second))):
            length = len(first) + len(second) - shared
            if first[-shared:] == second[:shared] and length <= _LONGEST_OVERLAP:
                difference: Polynomial = {}
                add_multiple(difference, 1, (), self._rules[first], second[shared:])
                add_multiple(difference, -1, first[:-shared], self._rules[second], ())
                self._wait(length, difference)


def _order(word: Word) -> tuple[int, Word]:
    return len(word), word


def _spans(word: Word) -> Iterator[slice]:
    return (slice(i, j) for j in range(1, len(word) + 1) for i in range(j))
