"""The evidence for state-reward equivalence, with the shift that spares the checker a solve."""

from collections.abc import Iterator, Sequence
from functools import cache

from exactmdp.algebra.matrices import rational_matrix, rows_of, solve_dense
from exactmdp.algebra.products import restricted
from exactmdp.algebra.rows import Row, difference
from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.equivalence.state.proof import Branch, CoveredPart, Cut, Split, StateProof


def state_proof(proof: StateProof) -> Document:
    """Return the pruning steps, and the proof for the pruned kernels."""
    pruned = [
        {"row": step.row, "first": encoding.row(step.first), "second": encoding.row(step.second)}
        for step in proof.pruned
    ]
    if not isinstance(split := proof.rest, Split):
        return {"pruned": pruned, "rest": encoding.value_map(split)}
    blocks = [
        {
            "states": block.states,
            "parts": [{"states": p.states, "tree": list(_tree(split, p))} for p in block.parts],
        }
        for block in split.blocks
    ]
    first, second = (list(map(encoding.row, G)) for G in (split.first, split.second))
    rest = {"base": split.base, "first": first, "second": second, "blocks": blocks}
    return {"pruned": pruned, "rest": rest}


def _tree(split: Split, part: CoveredPart) -> Iterator[Document]:
    """Follow the preorder with a stack of the rows still to come, to know each leaf's policy."""
    branches = (node.rows for node in part.tree if isinstance(node, Branch))
    shifts, row = _Shifts(split, part.states, set().union(*branches)), cache(encoding.row)
    stack: list[tuple[int, list[int]]] = []
    path: dict[int, int] = {}
    for node in part.tree:
        if isinstance(node, Branch):
            stack.append((node.state, list(reversed(node.rows))))
            yield {"branch": node.state, "rows": node.rows}
        elif isinstance(node, Cut):
            yield {"cut": row(node.weights)}
        else:
            yield {
                "shift": list(map(row, shifts.at([path[s] for s in part.states]))),
                "first": list(map(row, node.first)),
                "second": list(map(row, node.second)),
            }
        while stack and not stack[-1][1]:
            stack.pop()
        if stack:
            path[stack[-1][0]] = stack[-1][1].pop()


class _Shifts:
    """Solves shift = G_Q - G_P + G_Q|S shift, on the rows that a policy takes in the part S.

    G_Q|S is C B, for a basis B of its rows. Then u = B shift solves a system as small as the rank.
    """

    def __init__(self, split: Split, states: Sequence[int], rows: set[int]) -> None:
        gaps = [difference(split.second[i], split.first[i]) for i in rows]
        self._columns = sorted({column for gap in gaps for column in gap.columns})
        self._gaps = dict(zip(rows, restricted(gaps, self._columns)))
        loops = restricted([split.second[i] for i in rows], states)
        basis = _basis(loops)
        self._basis = rational_matrix(basis, len(states))
        self._weights = dict(zip(rows, restricted(loops, [row.columns[0] for row in basis])))

    def at(self, chosen: Sequence[int]) -> list[Row]:
        B, rank = self._basis, self._basis.nrows()
        gaps = rational_matrix([self._gaps[i] for i in chosen], len(self._columns))
        C = rational_matrix([self._weights[i] for i in chosen], rank)
        system = -(B * C)
        for k in range(rank):
            system[k, k] += 1
        solved = rows_of(gaps + C * solve_dense(system, B * gaps))
        return [Row(tuple(map(self._columns.__getitem__, c)), xs, d) for c, xs, d in solved]


def _basis(rows: Sequence[Row]) -> list[Row]:
    """Return rows in reduced echelon form that span these. At a high rank, unit rows do better."""
    used = sorted({column for row in rows for column in row.columns})
    echelon, rank = rational_matrix(restricted(sorted(set(rows)), used), len(used)).rref()
    if 2 * rank >= len(used):
        return [Row((column,), (1,), 1) for column in used]
    return [Row(tuple(map(used.__getitem__, c)), xs, d) for c, xs, d in rows_of(echelon)[:rank]]
