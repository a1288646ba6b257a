"""Values enclosed by the residuals of any vector, and the difference of two such values."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from .guards import afford
from .models import Model
from .reading import vector
from .values import Backup


class Bounds(NamedTuple):
    """Values that lie between `v` / `below` + `low` and `v` / `below` + `high`."""

    v: list[int]
    below: int
    low: Fraction
    high: Fraction

    def __neg__(self) -> "Bounds":
        return Bounds([-x for x in self.v], self.below, -self.high, -self.low)


def bounds(
    model: Model,
    paid: Sequence[Fraction],
    written: Any,
    choices: Sequence[Sequence[int]],
    pick: Callable[[Iterable[Fraction]], Fraction],
) -> Bounds:
    """Enclose the fixed point of the backup T that takes the `max` or `min` over some rows.

    T is monotone and T(v + c) = Tv + gamma c, so the fixed point, less v, lies within the range of
    Tv - v divided by 1 - gamma.
    """
    v, below = vector(written, len(model.states))
    backup = Backup(model, paid, dict(enumerate(v)), below)
    low, high = backup.residual_range(choices, pick)
    unit = backup.unit * (1 - model.gamma)
    return Bounds(v, below, low / unit, high / unit)


def gap(first: Bounds, second: Bounds, start: int | None) -> tuple[Fraction, Fraction]:
    """Enclose `first` - `second` at the start or, with none, its largest entry."""
    states = range(len(first.v)) if start is None else [start]
    afford(len(states) * (first.below.bit_length() + second.below.bit_length()))
    largest = max(first.v[s] * second.below - second.v[s] * first.below for s in states)
    middle = Fraction(largest, first.below * second.below)
    return middle + first.low - second.high, middle + first.high - second.low
