"""Removing the actions that are only ever optimal in a tie.

The actions that are optimal whenever a is are those on the least face of the state's convex hull
that holds a. Equivalent kernels therefore have the same faces, and a can be dropped if it has
company there. Afterwards the rows of each state are distinct vertices, in both kernels.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from exactmdp.algebra.numbers import primitive
from exactmdp.algebra.rows import Row, make_row
from exactmdp.budget import Budget
from exactmdp.cones.frames import Frame
from exactmdp.cones.points import relative_interior, step_inside
from exactmdp.equivalence.state.proof import Pruned
from exactmdp.model import Kernel
from exactmdp.model.space import Space


@dataclass(frozen=True)
class Exposed:
    """Under `kernel`, these optimal `values` give an optimal set that the other never has."""

    kernel: Kernel
    values: list[int]


def prune(P: Kernel, Q: Kernel, budget: Budget) -> tuple[Pruned, ...] | Exposed:
    """Return the actions to remove, or values that show the kernels to be different."""
    n = len(P.states)
    pruned: list[Pruned] = []
    for s in range(n):
        if len(rows := P.space.rows_at(s)) > 1:
            budget.check(f"pruning actions at state {s + 1:,} of {n:,}")
            if isinstance(found := _prune_state(P, Q, rows, budget), Exposed):
                return found
            pruned += found
    return tuple(pruned)


def has_mixture(P: Kernel, Q: Kernel, s: int, budget: Budget) -> bool:
    """Tell whether `prune` has anything to say about one state."""
    return bool(_prune_state(P, Q, P.space.rows_at(s), budget))


def _prune_state(P: Kernel, Q: Kernel, rows: range, budget: Budget) -> list[Pruned] | Exposed:
    if len(rows) == 2 and all(K.rows[rows[0]] != K.rows[rows[1]] for K in (P, Q)):
        return []
    identical = all(P.rows[i] == Q.rows[i] for i in rows)
    frames = [Frame(kernel.rows, [rows]) for kernel in ([P] if identical else [P, Q])]
    if all(len(frame.columns) == len(rows) - 1 for frame in frames):
        return []
    pruned, alive = [], list(rows)
    for i in reversed(rows):
        others = [j for j in alive if j != i]
        faces = [_face(frame, i, others, budget) for frame in frames]
        (first, v), (second, w) = faces[0], faces[-1]
        if not set(second.columns) <= set(first.columns):
            return Exposed(P, frames[0].values(v, len(P.states)))
        if first.columns != second.columns:
            return Exposed(Q, frames[1].values(w, len(P.states)))
        if first.columns:
            pruned.append(Pruned(i, first, second))
            alive = others
    return pruned


def _face(
    frame: Frame, i: int, others: Sequence[int], budget: Budget
) -> tuple[Row, tuple[int, ...]]:
    """Return row i as a mixture of the others on its face, and a point at which just those tie."""
    gaps = [frame.gap(i, j) for j in others]
    normals, size = [normal for normal, _ in gaps], len(frame.columns)
    point = step_inside((0,) * size, [normal for normal in normals if any(normal)])
    if point is None:
        point, weights = relative_interior(size, normals, budget)
    else:
        weights = {k: 1 for k, normal in enumerate(normals) if not any(normal)}
    face = sorted(weights)
    shares = primitive([weights[k] * gaps[k][1] for k in face])
    return make_row([others[k] for k in face], shares, sum(shares) or 1), point


def without(kernel: Kernel, pruned: Sequence[Pruned]) -> Kernel:
    """Return the kernel with the pruned rows left out."""
    space, gone = kernel.space, {step.row for step in pruned}
    actions = tuple(
        tuple(a for a, i in zip(labels, space.rows_at(s)) if i not in gone)
        for s, labels in enumerate(space.actions)
    )
    rows = (row for i, row in enumerate(kernel.rows) if i not in gone)
    return Kernel.from_rows(Space(space.states, actions), rows, kernel.discount)
