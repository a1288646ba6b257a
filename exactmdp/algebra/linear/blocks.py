"""Exact solves without floats: one strongly connected block at a time, with flint on each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from math import gcd, lcm

from flint import fmpz, fmpz_mat

from exactmdp.algebra.elimination import Elimination
from exactmdp.algebra.linear.dense import solve_integers
from exactmdp.algebra.linear.system import BellmanSystem
from exactmdp.algebra.matrices import require_dense, solve_vector
from exactmdp.algebra.memory import require_room
from exactmdp.algebra.multimodular import flint_seconds, require_time_modulo_prime
from exactmdp.algebra.numbers import Integer
from exactmdp.algebra.rows import ScaledVector, numerator_at
from exactmdp.budget import Budget
from exactmdp.tuning import TUNING

_ONE_BLOCK = 16  # a system up to this size is solved at once, whatever is left of the budget
_SHORT_BITS = 1_000
_THIN = 4  # large blocks with so few entries a row are eliminated before flint sees them

_Solver = Callable[[Sequence[int], Budget], tuple[list[Integer], Integer]]


class Blocks:
    """The matrix M of a `BellmanSystem`, or its transpose, in block triangular form."""

    def __init__(self, system: BellmanSystem, transposed: bool) -> None:
        self._lines = system.columns if transposed else system.rows
        self._diagonal = system.scales
        self._factor = system.gamma.numerator
        self._solvers: dict[int, _Solver] = {}
        size = len(self._lines)
        self.blocks: Sequence[Sequence[int]] = [range(size)]
        if size > _ONE_BLOCK and 2 * sum(len(line.columns) for line in self._lines) < size * size:
            self.blocks = system.components[::-1] if transposed else system.components

    def solve(self, right: Sequence[int], budget: Budget) -> ScaledVector:
        """Return the exact solution for an integer right side."""
        if len(self.blocks) == 1 and len(right) <= _ONE_BLOCK:
            return self._solve_block(range(len(right)), right, budget)
        tops, bottoms = [0] * len(right), [1] * len(right)
        for block in self.blocks:
            budget.check("solving exactly")
            sides, common = self._substitute(block, right, tops, bottoms)
            numerators, denominator = self._solve_block(block, sides, budget)
            denominator *= common
            require_room(len(right), denominator.bit_length())
            # Long gcds would cost more than all else, and rarely find much.
            if common > 1 and denominator.bit_length() < _SHORT_BITS:
                divisor = gcd(denominator, *numerators)
                numerators, denominator = [x // divisor for x in numerators], denominator // divisor
            for i, numerator in zip(block, numerators):
                tops[i], bottoms[i] = numerator, denominator
        return _over_one_denominator(tops, bottoms, budget)

    def _substitute(
        self, block: Sequence[int], right: Sequence[int], tops: list[int], bottoms: list[int]
    ) -> ScaledVector:
        """Move what is solved to the block's right side. The block's own unknowns still read 0."""
        if len(self.blocks) == 1:
            return ScaledVector([right[i] for i in block], 1)
        lines = [self._lines[i] for i in block]
        seen = {bottoms[j] for line in lines for j in line.columns}
        common = lcm(*seen)
        scale = {bottom: self._factor * (common // bottom) for bottom in seen}
        sides = [
            right[i] * common + sum(x * scale[bottoms[j]] * tops[j] for j, x in zip(columns, xs))
            for i, (columns, xs, _) in zip(block, lines)
        ]
        return ScaledVector(sides, common)

    def _solve_block(
        self, block: Sequence[int], sides: Sequence[int], budget: Budget
    ) -> ScaledVector:
        if len(block) == 1:
            (i,) = block
            pivot = self._diagonal[i] - self._factor * numerator_at(self._lines[i], i)
            divisor = gcd(pivot, sides[0])
            return ScaledVector([sides[0] // divisor], pivot // divisor)
        if not any(sides):
            return ScaledVector(sides, 1)
        if block[0] not in self._solvers:
            self._solvers[block[0]] = self._solver(block, budget)
        tops, bottom = self._solvers[block[0]](sides, budget)
        return ScaledVector(list(map(int, tops)), int(bottom))

    def _solver(self, block: Sequence[int], budget: Budget) -> _Solver:
        size, count = len(block), sum(len(self._lines[i].columns) for i in block)
        if size > TUNING.dense_block_unknowns and count < _THIN * size:
            return Elimination(list(self._equations(block)), budget).solve
        require_dense(size, size)
        require_time_modulo_prime(size, budget)
        flat = [0] * (size * size)
        for k, equation in enumerate(self._equations(block)):
            offset = k * size
            for j, entry in equation.items():
                flat[offset + j] = entry
        bits = max(self._diagonal[i] for i in block).bit_length()
        return partial(_solve_dense, fmpz_mat(size, size, flat), bits)

    def _equations(self, block: Sequence[int]) -> Iterator[dict[int, int]]:
        """Yield the block's rows of the matrix, by position in the block."""
        position, factor = dict(zip(block, range(len(block)))), -self._factor
        for i, k in position.items():
            columns, numerators, _ = self._lines[i]
            row = {position[j]: factor * x for j, x in zip(columns, numerators) if j in position}
            row[k] = row.get(k, 0) + self._diagonal[i]
            yield row


def _solve_dense(
    matrix: fmpz_mat, bits: int, sides: Sequence[int], budget: Budget
) -> tuple[list[Integer], Integer]:
    if flint_seconds(len(sides), bits) <= TUNING.longest_flint_solve:
        return solve_vector(matrix, sides)
    lines, denominator = solve_integers(matrix, fmpz_mat(len(sides), 1, list(sides)), budget)
    return [x for (x,) in lines], denominator


def _over_one_denominator(tops: list[int], bottoms: list[int], budget: Budget) -> ScaledVector:
    """`common_denominator`, for denominators so long that each division counts."""
    distinct = sorted(set(bottoms), reverse=True)
    if len(distinct) == 1:
        return ScaledVector(tops, distinct[0])
    # Along a chain each denominator divides the one before, and its scale follows from that one's.
    common, steps = fmpz(1), []
    for larger, bottom in pairwise([1, *distinct]):
        budget.check("solving exactly")
        quotient, remainder = divmod(fmpz(larger), bottom)
        steps.append(None if remainder else quotient)
        if remainder:
            common = common.lcm(bottom)
            require_room(len(tops), common.bit_length())
    scale, last = {}, common
    for bottom, step in zip(distinct, steps):
        budget.check("solving exactly")
        scale[bottom] = last = common // bottom if step is None else last * step
    return ScaledVector([int(scale[q] * p) for p, q in zip(tops, bottoms)], int(common))
