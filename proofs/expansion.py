"""Sums of products of matrix symbols, and the plain expansion that confirms every identity.

The rewriter only proposes multipliers. An identity counts once `confirms` has multiplied them out,
so a fault in the rewriter can lose a proof but cannot make one.
"""

from collections.abc import Callable, Sequence
from typing import Any

Word = tuple[str, ...]
WordSum = dict[Word, Any]

# The coefficient of each term `left * hypothesis * right`, with the hypothesis as its position.
RelationMultipliers = dict[tuple[Word, int, Word], Any]


def add_multiple(total: WordSum, factor: Any, left: Word, part: WordSum, right: Word) -> None:
    """Add factor * left * part * right to `total`."""
    for middle, coefficient in part.items():
        word = left + middle + right
        term = factor * coefficient
        if value := total.pop(word) + term if word in total else term:
            total[word] = value


def confirms(
    goal: WordSum,
    hypotheses: Sequence[WordSum],
    multipliers: RelationMultipliers,
    finite: Callable[[Any], bool],
    conforms: Callable[[Word], bool],
) -> bool:
    """Return whether the multiples of the hypotheses add up to `goal`.

    Every coefficient must be `finite` for all allowed values of its symbols, and the factors of
    every product must conform in shape.
    """
    total: WordSum = {}
    for (left, position, right), factor in multipliers.items():
        hypothesis = hypotheses[position]
        if not finite(factor) or not all(conforms(left + word + right) for word in hypothesis):
            return False
        add_multiple(total, factor, left, hypothesis, right)
    add_multiple(total, -1, (), goal, ())
    return not total
