"""Holding many answers, each a whole policy, against one kernel."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from exactmdp.algebra.numbers import Number, over_common_denominator
from exactmdp.budget import Budget
from exactmdp.errors import OutOfBudget
from exactmdp.inference.transcripts import Query
from exactmdp.model import Kernel
from exactmdp.solving.optimizer import Optimizer

_SCREENED_ROWS = 4000  # of all the tasks, from which importing numpy is repaid
_SCREENED_ENTRIES = 10**6  # rows times states, in a dense matrix


def screen(kernel: Kernel, count: int) -> Callable[[Sequence[Number], Sequence[int]], bool]:
    """Return a quick proof that a policy is optimal, if it pays for so many. It may always fail."""
    rows, states = len(kernel.rows), len(kernel.states)
    if kernel.discount == 1 or count * rows < _SCREENED_ROWS or rows * states > _SCREENED_ENTRIES:
        return lambda rewards, policy: False
    from exactmdp.inference.screening import Screen

    return Screen(kernel).proves


def unexplained(
    kernel: Kernel | None,
    worth: Sequence[Fraction],
    asked: Sequence[Query],
    proof: Sequence[Query],
    budget: Budget,
) -> list[str]:
    """Name the answers that are not shown to be optimal in a kernel, if it has a `proof`."""
    if kernel is None or not proof:
        return []
    proves, known = screen(kernel, len(asked)), {query.name for query in proof}
    factors, _ = over_common_denominator(worth)

    def fits(query: Query) -> bool:
        gains = [factor * x for factor, x in zip(factors, query.units)]
        try:
            budget.check("holding the kernel against every answer")
            if proves(gains, query.answer):
                return True
            solver = Optimizer(kernel, gains, budget, query.answer)
            return all(i in solver.optimal(s) for s, i in enumerate(query.answer))
        except OutOfBudget:
            return False

    return [query.name for query in asked if query.name not in known and not fits(query)]
