"""The advantages at a part's states, as linear maps of the reward, with other states frozen."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat, fmpz_mat

from exactmdp.algebra.matrices import rational_matrix, solve_dense
from exactmdp.algebra.numbers import to_flint
from exactmdp.algebra.products import bellman_matrix
from exactmdp.algebra.rows import Row, difference
from exactmdp.cones.frames import on
from exactmdp.model import Kernel
from exactmdp.tuning import TUNING

_Span = tuple[list[Row], list[int]]


class Advantages:
    """One kernel's Z of `Leaf`: advantages over the base rows.

    `frame` is the `span` of the part's rows of G. They see a reward only through as many
    coordinates q as it has pivots, and Z is given on those columns.
    """

    def __init__(
        self,
        kernel: Kernel,
        G: Sequence[Row],
        base: Sequence[int],
        states: Sequence[int],
        frame: _Span,
    ) -> None:
        self._kernel, self._base = kernel, base
        self._rows = [i for s in states for i in kernel.space.rows_at(s)]
        basis, self._columns = frame
        n, rank, owners = len(base), len(basis), kernel.space.owners
        # At a high rank, a solve in the kernel's short numbers beats one in G's long numbers.
        self._direct = rank > TUNING.leaf_feedback_rank and n <= TUNING.leaf_states_per_rank * rank
        if self._direct:
            gaps = [difference(kernel.rows[i], kernel.rows[base[owners[i]]]) for i in self._rows]
            self._stack = rational_matrix(gaps, n) * to_flint(kernel.gamma)
        else:
            self._seen = {
                i: [fmpq(x, G[i].denominator) for x in on(G[i], self._columns)] for i in self._rows
            }
            self._stack = fmpq_mat(list(self._seen.values()))
            # How y at the part's states feeds back into q.
            self._feedback = fmpq_mat(
                [[fmpq(x, row.denominator) for x in on(row, states)] for row in basis]
            )

    def under(self, chosen: Sequence[int]) -> dict[int, list[fmpq]]:
        """Return each row's advantage under the policy that takes these rows in the part."""
        resolvent = self._values(chosen) if self._direct else self._loop(chosen)
        return dict(zip(self._rows, (self._stack * resolvent).tolist()))

    def _loop(self, chosen: Sequence[int]) -> fmpq_mat:
        system = -self._feedback * fmpq_mat([self._seen[i] for i in chosen])
        for j in range(len(self._columns)):
            system[j, j] += 1
        return solve_dense(system)

    def _values(self, chosen: Sequence[int]) -> fmpq_mat:
        kernel, n = self._kernel, len(self._base)
        taken = {kernel.space.owners[i]: i for i in chosen}
        policy = [kernel.rows[taken.get(s, i)] for s, i in enumerate(self._base)]
        right = fmpz_mat(n, len(self._columns))
        for j, s in enumerate(self._columns):
            right[s, j] = kernel.gamma.denominator * policy[s].denominator
        return solve_dense(bellman_matrix(policy, range(n), kernel.gamma, n), right)
