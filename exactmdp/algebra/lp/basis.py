"""A basis: as many independent constraints as there are variables, all held with equality."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from flint import fmpz, fmpz_mat

from exactmdp.algebra.elimination import Elimination
from exactmdp.algebra.lp.constraints import ConstraintSystem, LinearForm, dense
from exactmdp.algebra.numbers import Integer
from exactmdp.errors import OutOfBudget

FlintVector = tuple[list[Integer], Integer]
"""The two fields of a `ScaledVector`, while its integers may still be flint's."""


class Basis(ABC):
    """The constraints and placeholders `active`, and exact solves with their matrix."""

    def __init__(self, system: ConstraintSystem, active: Sequence[int]) -> None:
        self.system = system
        self.active = list(active)
        self._vertex: tuple[FlintVector, list[Integer]] | None = None

    def vertex(self) -> tuple[FlintVector, list[Integer]]:
        """Return the point at which the active rows hold, and every constraint's scaled slack."""
        if self._vertex is None:
            point = self.solve([self.system.bound(i) for i in self.active])
            self._vertex = point, self.system.slacks(*point)
        return self._vertex

    def replace(self, k: int, i: int) -> None:
        """Put constraint `i` in position `k`. The rows must stay independent."""
        self.active[k] = i
        self._vertex = None

    @abstractmethod
    def solve(self, right: Sequence[Integer]) -> FlintVector:
        """Return the point at which the active rows take these values."""

    @abstractmethod
    def express(self, row: LinearForm) -> FlintVector:
        """Return the weights that combine the active rows into `row`."""


class SmallBasis(Basis):
    """Starts at the origin and keeps the adjugate, by Edmonds's fraction-free pivots."""

    def __init__(self, system: ConstraintSystem) -> None:
        n = system.size
        super().__init__(system, [~j for j in range(n)])
        self._determinant = fmpz(1)
        self._adjugate = fmpz_mat(n, n)
        for j in range(n):
            self._adjugate[j, j] = 1

    def solve(self, right: Sequence[Integer]) -> FlintVector:
        x = self._adjugate * fmpz_mat(len(right), 1, list(right))
        return list(x.entries()), self._determinant

    def express(self, row: LinearForm) -> FlintVector:
        return list(self._weights(row).entries()), self._determinant

    def _weights(self, row: LinearForm) -> fmpz_mat:
        n = self.system.size
        return fmpz_mat(1, n, dense(row, n)) * self._adjugate

    def replace(self, k: int, i: int) -> None:
        weights = self._weights(self.system.row(i))
        pivot, old = weights[0, k], self._determinant
        weights[0, k] = pivot - old
        unit = fmpz_mat(self.system.size, 1)
        unit[k, 0] = 1
        update = self._adjugate * pivot - (self._adjugate * unit) * weights
        self._adjugate = update / (old if pivot > 0 else -old)
        self._determinant = abs(pivot)
        super().replace(k, i)


class LargeBasis(Basis):
    """Starts anywhere and factors afresh at each pivot, so it suits a nearly optimal guess.

    Dependent rows raise ZeroDivisionError.
    """

    def __init__(self, system: ConstraintSystem, active: Sequence[int]) -> None:
        super().__init__(system, active)
        self._factor()
        self.vertex()

    def _factor(self) -> None:
        self._elimination = Elimination(
            [self.system.row(i) for i in self.active], self.system.budget
        )

    def solve(self, right: Sequence[Integer]) -> FlintVector:
        return self._elimination.solve(right)

    def express(self, row: LinearForm) -> FlintVector:
        return self._elimination.solve_transposed(dense(row, self.system.size))

    def replace(self, k: int, i: int) -> None:
        before = self.active[k]
        super().replace(k, i)
        try:
            self._factor()
        except OutOfBudget:
            self.active[k] = before  # the old factors stand, for the program's next use
            raise
