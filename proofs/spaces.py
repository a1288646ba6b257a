"""Explicit matrices over labelled states and actions, and optimal actions from (6) and (7)."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from exactmdp.budget import Budget
from exactmdp.model.space import Space

# The row of the stacked kernel that is chosen at each state.
ActionChoice = tuple[int, ...]


def matrix(rows: Sequence[Sequence[Any]], field: Any = QQ) -> Any:
    """Return the dense sympy matrix with these entries."""
    entries = [[field.convert(entry) for entry in row] for row in rows]
    return DomainMatrix(entries, (len(rows), len(rows[0])), field).to_dense()


def indicators(positions: Iterable[int], size: int, field: Any = QQ) -> Any:
    """Return the matrix whose rows are the unit rows at `positions`."""
    entries = {i: {j: field.one} for i, j in enumerate(positions)}
    return DomainMatrix(entries, (len(entries), size), field).to_dense()


def numbered(*actions: str) -> Space:
    """Return states 0, 1, ... with one-letter actions, as in `numbered("ab", "c")`."""
    return Space(tuple(map(str, range(len(actions)))), tuple(map(tuple, actions)))


def choices(space: Space) -> list[range]:
    """Return the rows of each state."""
    return [space.rows_at(s) for s in range(len(space.states))]


def every_policy(space: Space) -> list[ActionChoice]:
    """Return all deterministic policies, starting with that of each state's first action."""
    return list(product(*choices(space)))


def optimum(space: Space, P: Any, gamma: Any, r: Any, budget: Budget) -> tuple[Any, Any]:
    """Return the solution of (6) for each column of r, and the indicator of its maximisers.

    Policy iteration stops exactly when (6) holds, since it switches only on a strict gain. Columns
    that have reached the same policy share its solve.
    """
    (N, n), count = P.shape, r.shape[1]
    options, identity = choices(space), indicators(range(n), n)
    values, marks = {}, {}
    waiting = {space.starts[:-1]: list(range(count))}
    while waiting:
        budget.check("solving the Bellman equation")
        policy, columns = waiting.popitem()
        Pi, rewards = indicators(policy, N), r.extract(range(N), columns).to_dense()
        v = (identity - Pi * P * gamma).lu_solve(Pi * rewards)
        all_gains = (rewards + P * v * gamma).transpose().to_list()
        for j, value, gains in zip(columns, v.transpose().to_list(), all_gains):
            best = tuple(max((i, *rows), key=gains.__getitem__) for i, rows in zip(policy, options))
            if best == policy:
                values[j] = value
                marks[j] = [int(g == gains[best[s]]) for g, s in zip(gains, space.owners)]
            else:
                waiting.setdefault(best, []).append(j)
    V, Opt = (matrix([found[j] for j in range(count)]).transpose() for found in (values, marks))
    return V, Opt
