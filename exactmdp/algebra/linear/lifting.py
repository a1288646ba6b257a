"""Exact solutions of a dense integer system A X = B, one digit in base p at a time.

This is Dixon's method, with the products in BLAS. The prime is so small that every sum is an
integer below 2^53, which a double holds exactly. A few mixtures of the columns suggest the common
denominator d. Then d X is a matrix of integers, which needs half the digits and no reconstruction,
and a residual of zero proves it. Unlike a solve in flint, this can stop between any two digits.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from math import isqrt
from random import Random
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mat, nmod_mat
from numpy.typing import NDArray

from exactmdp.algebra.linear.reconstruction import vector_from_residues
from exactmdp.algebra.matrices import require_dense
from exactmdp.algebra.memory import MemoryLimit
from exactmdp.algebra.multimodular import determinant, entry_bits, require_time_modulo_prime
from exactmdp.budget import Budget

_MIXTURES = 8
_ENTRIES_AT_ONCE = 8_000  # of the solution, so that the arrays of one step stay in the cache
_DIGITS_AT_ONCE = 256
_SPARE_BITS = 64
_UNLUCKY_PRIMES = 3

_Digits = NDArray[np.float64]
"""Whole numbers of at most about half the prime in size."""


def lift(A: fmpz_mat, B: fmpz_mat, budget: Budget) -> tuple[list[list[int]], int]:
    """Return the rows of A^-1 B over one denominator. A singular A raises ZeroDivisionError.

    >>> lift(fmpz_mat([[2, 1], [0, 3]]), fmpz_mat([[1, 0], [0, 1]]), Budget())
    ([[3, -1], [0, 2]], 6)
    """
    system, rng = _System(A, max(entry_bits(A), entry_bits(B)), budget), Random(0)
    sides = system.digits_of(_array(B))
    denominator, spare = 1, _SPARE_BITS
    while True:
        factor, bits = system.guess_denominator(B * denominator, rng)
        denominator *= factor
        MemoryLimit().take(B.nrows() * B.ncols(), denominator)
        if (rows := system.whole_solution(sides, denominator, bits + spare)) is not None:
            return rows, denominator
        spare *= 2


def _array(matrix: fmpz_mat | nmod_mat) -> NDArray[Any]:
    numbers = list(map(int, matrix.entries()))
    entries = np.array(numbers, np.int64 if max(map(abs, numbers)) < 2**62 else object)
    return entries.reshape(matrix.nrows(), matrix.ncols())


class _System:
    """The digits of A, and its inverse modulo the prime. No given entry has more than `bits`."""

    def __init__(self, A: fmpz_mat, bits: int, budget: Budget) -> None:
        self._size, self._budget = A.nrows(), budget
        require_time_modulo_prime(self._size, budget)
        # A place of the residual gathers size + 1 products of two digits, once for each place.
        places = bits // 10 + 8
        largest = isqrt(2**53 // ((self._size + 1) * places))
        for tried, prime in enumerate(p for p in count(largest, -1) if fmpz(p).is_prime()):
            try:
                inverse = nmod_mat(A, prime).inv()
                break
            except ZeroDivisionError:
                if tried == _UNLUCKY_PRIMES and determinant(A, budget) == 0:
                    raise
        self._prime = prime
        self._inverse = self._reduced(_array(inverse).astype(float))
        self._matrix = self.digits_of(_array(A))

    def digits_of(self, numbers: NDArray[Any]) -> _Digits:
        """Return the balanced digits of integers along a new first axis, the lowest first."""
        half, places = self._prime // 2, [np.zeros(numbers.shape)]
        while numbers.any():
            self._budget.check("solving exactly")
            require_dense(len(places) * len(numbers), numbers[0].size)
            higher = (numbers + half) // self._prime
            places.append((numbers - higher * self._prime).astype(float))
            numbers = higher
        return np.array(places[1:] or places)

    def _reduced(self, x: NDArray[np.float64]) -> _Digits:
        quotients: NDArray[np.float64] = np.rint(x / self._prime)
        return x - self._prime * quotients

    def _digits(self, sides: _Digits, factor: int) -> Iterator[_Digits]:
        """Yield the digits of A^-1 times the sides times a factor. Only those of integers end."""
        multiples = list(self.digits_of(np.array([[factor]], object)).ravel()[::-1])
        stacked, shape = self._matrix.reshape(-1, self._size), sides.shape[1:]
        residual = np.zeros((max(len(self._matrix), len(sides)) + 1, *shape))
        while multiples or residual.any():
            self._budget.check("solving exactly")
            if multiples:
                residual[: len(sides)] += multiples.pop() * sides
            digit = self._reduced(self._inverse @ self._reduced(residual[0]))
            residual[: len(self._matrix)] -= (stacked @ digit).reshape(-1, *shape)
            residual[1] += residual[0] / self._prime
            residual[:-1] = residual[1:]
            residual[-1] = 0
            yield digit

    def guess_denominator(self, B: fmpz_mat, rng: Random) -> tuple[int, int]:
        """Guess the denominator of A^-1 B, and the bits of its numerators."""
        width, mixed = B.ncols(), min(B.ncols(), _MIXTURES)
        right = fmpz_mat(width, mixed, rng.choices(range(1, 256), k=width * mixed))
        left = np.reshape(rng.choices(range(256), k=_MIXTURES * self._size), (_MIXTURES, -1))
        digits = self._digits(self.digits_of(_array(B * right)), 1)
        weights, residues, modulus = left.astype(float), [0] * (_MIXTURES * mixed), 1
        while True:
            steps = 4 + modulus.bit_length() // (4 * self._prime.bit_length())
            sums = [(weights @ digit).ravel() for digit in islice(digits, steps)]
            if len(sums) < steps:
                return 1, modulus.bit_length() + steps * self._prime.bit_length()
            more = np.zeros(len(residues), object)
            for place in reversed(sums):
                more = more * self._prime + place.astype(np.int64).astype(object)
            residues = [x + int(fmpz(modulus) * y) for x, y in zip(residues, more)]
            modulus *= self._prime**steps
            if found := vector_from_residues(residues, modulus):
                return found.denominator, max(map(int.bit_length, found.numerators))

    def whole_solution(self, sides: _Digits, factor: int, bits: int) -> list[list[int]] | None:
        """Return A^-1 times the sides times a factor, if it has integers of about so many bits."""
        length = max(bits, factor.bit_length()) // (self._prime.bit_length() - 1)
        most = length + len(self._matrix) + len(sides) + 4
        rows: list[list[int]] = [[] for _ in range(self._size)]
        step = max(1, _ENTRIES_AT_ONCE // self._size, self._size // 16)
        for start in range(0, sides.shape[2], step):
            batch = np.ascontiguousarray(sides[:, :, start : start + step])
            digits = [digit.ravel() for digit in islice(self._digits(batch, factor), most)]
            if len(digits) == most:
                return None
            numbers, width = self._integers(digits), batch.shape[2]
            for i, row in enumerate(rows):
                row += numbers[i * width : (i + 1) * width]
        return rows

    def _integers(self, digits: list[_Digits]) -> list[int]:
        """Return the integers with these digits."""
        self._budget.check("solving exactly")
        if len(digits) > _DIGITS_AT_ONCE:
            half = len(digits) // 2
            low, high = self._integers(digits[:half]), self._integers(digits[half:])
            unit = fmpz(self._prime) ** half
            return [x + int(unit * y) for x, y in zip(low, high)]
        length = len(digits) * self._prime.bit_length() // 16 + 2
        limbs = (self._powers[:length, : len(digits)] @ np.array(digits)).astype(np.int64)
        for k in range(length - 1):
            limbs[k + 1] += limbs[k] >> 16
        data, size = limbs.astype("<u2").T.tobytes(), 2 * length
        pieces = (data[i : i + size] for i in range(0, len(data), size))
        return [int.from_bytes(piece, "little", signed=True) for piece in pieces]

    @cached_property
    def _powers(self) -> NDArray[np.float64]:
        """Column k holds the prime to the power k, in limbs of 16 bits."""
        length = _DIGITS_AT_ONCE * self._prime.bit_length() // 16 + 2
        powers = ((self._prime**k).to_bytes(2 * length, "little") for k in range(_DIGITS_AT_ONCE))
        return np.frombuffer(b"".join(powers), "<u2").reshape(-1, length).T.astype(float)
