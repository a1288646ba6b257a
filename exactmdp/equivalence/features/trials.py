"""Trying weights, the simplest first, as witnesses."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, takewhile

from exactmdp.budget import Budget
from exactmdp.cones.points import IntVector, direction
from exactmdp.cones.weights.domain import Domain
from exactmdp.equivalence.results import Witness
from exactmdp.equivalence.witnesses import allowed_checks, check_witness
from exactmdp.errors import OutOfBudget
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel
from exactmdp.model.families import gain_at

_PROBES = 4
_LEAST_CHECKS = 12
_CANDIDATES = 4_000  # short points to look at, of which a narrow domain holds few


class WeightTrials:
    """Checks points of a domain exactly, under both kernels."""

    def __init__(self, P: Kernel, Q: Kernel, domain: Domain, budget: Budget) -> None:
        self._P, self._Q, self._domain, self._budget = P, Q, domain, budget
        self._short = _short_points(domain)

    def check(self, x: IntVector) -> Witness | None:
        """Return the witness at a point, if the optimal sets differ there."""
        family, weights = self._domain.family, self._domain.weights(x)
        witness = check_witness(self._P, self._Q, gain_at(family, weights), self._budget)
        named = FrozenMap(zip(family.names, weights))
        return None if witness is None else replace(witness, weights=named)

    def probe(self) -> Witness | None:
        """Try the few simplest weights."""
        return next(filter(None, map(self.check, islice(self._short, _PROBES))), None)

    def simplest(self, x: IntVector) -> Witness:
        """Return a witness that is no longer than a point at which the kernels must differ."""
        witness = self.check(x := self._domain.whole(x))
        if witness is None:
            raise AssertionError("weights at which a margin changes sign are no witness")
        checks = max(allowed_checks(self._P) // 4, _LEAST_CHECKS)
        shorter = islice(takewhile(lambda y: _length(y) < _length(x), self._short), checks)
        # The verdict is already proved, so running out of time only ends the polishing.
        with suppress(OutOfBudget):
            if simple := next(filter(None, map(self.check, shorter)), None):
                return simple
            for _, j in sorted((abs(entry), j) for j, entry in enumerate(x) if entry)[:checks]:
                sparser = self._domain.whole(direction([*x[:j], 0, *x[j + 1 :]]))
                if sparser != x and self._domain.holds(sparser) and (found := self.check(sparser)):
                    x, witness = sparser, found
        return witness


def _length(x: IntVector) -> int:
    return sum(map(abs, x))


def _short_points(domain: Domain) -> Iterator[IntVector]:
    """Yield points of the domain in order of length, with no two for the same weights."""
    signs = (1,) if domain.mixtures else (1, -1)
    points = (x for length in count(1) for x in _of_length(domain.size, length, signs))
    for x in islice(points, _CANDIDATES):
        if domain.holds(x) and x == domain.whole(direction(x)):
            yield x


def _of_length(size: int, length: int, signs: tuple[int, ...]) -> Iterator[IntVector]:
    """Yield the integer vectors whose entries' sizes have this sum."""
    if not length:
        yield (0,) * size
        return
    for last in reversed(range(size)):  # the last entry that is not zero
        for amount in range(1, length + 1) if last else (length,):
            for sign in signs:
                for rest in _of_length(last, length - amount, signs):
                    yield (*rest, sign * amount, *(0,) * (size - last - 1))
