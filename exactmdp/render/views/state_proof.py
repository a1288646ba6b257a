"""Why two kernels have the same optimal actions for every state reward."""

from collections.abc import Iterator
from typing import Any

from exactmdp.algebra.rows import Row, entries
from exactmdp.equivalence.state.proof import CoveredPart, Cut, Leaf, Split, StateProof
from exactmdp.model.space import Space
from exactmdp.render.blocks import Block, Cell, Text, counted, inline, some, summary
from exactmdp.render.presenters import describe, document
from exactmdp.render.views.value_maps import matrix_blocks, matrix_document


@describe.register
def _describe(proof: StateProof) -> Iterator[Block]:
    space = proof.space
    if proof.pruned:
        yield Text(
            f"Set aside {counted(len(proof.pruned), 'action')}. In both kernels each is a mixture "
            "of the same other actions, so it is optimal exactly when they all are."
        )
        rows = (
            [*_pair(space, step.row), _mixture(space, step.first), _mixture(space, step.second)]
            for step in proof.pruned
        )
        yield summary("", ["state", "action", "under P", "under Q"], rows, len(proof.pruned))
    if isinstance(proof.rest, Split):
        yield from _blocks(space, proof.rest)
    else:
        yield Text("Without them the kernels are state-action equivalent (Corollary 5.3).")
        yield from matrix_blocks(proof.rest, space.states)


def _blocks(space: Space, split: Split) -> Iterator[Block]:
    parts = [(k, part) for k, block in enumerate(split.blocks, 1) for part in block.parts]
    text = "The kernels are not state-action equivalent, so their regions were compared. "
    if len(split.blocks) > 1:
        text += f"The question splits into {len(split.blocks):,} blocks of states. "
    if len({s for block in split.blocks for s in block.states}) < len(space.states):
        text += "The difference cannot reach the choices at the states outside the blocks. "
    if any(len(block.parts[0].states) < len(block.states) for block in split.blocks):
        text += "Within a block, no part's difference in value shows in the other states' choices. "
    regions = counted(sum(_count(part, Leaf) for _, part in parts), "region")
    yield Text(
        f"{text}The optimal actions agree, ties included, on {regions}, which cover all "
        "rewards (Theorem 5.2)."
    )
    rows: Iterator[list[Cell]] = (
        [k, some([space.states[s] for s in part.states]), _count(part, Leaf), _count(part, Cut)]
        for k, part in parts
    )
    yield summary("", ["block", "states", "regions", "empty branches"], rows, len(parts))


def _count(part: CoveredPart, kind: type) -> int:
    return sum(isinstance(node, kind) for node in part.tree)


def _pair(space: Space, row: int) -> tuple[str, str]:
    return space.states[space.owners[row]], space.action_of(row)


def _shares(space: Space, weights: Row) -> dict[str, Any]:
    return {space.action_of(i): share for i, share in entries(weights).items()}


def _mixture(space: Space, weights: Row) -> str:
    return some([f"{action}: {inline(share)}" for action, share in _shares(space, weights).items()])


@document.register
def _document(proof: StateProof) -> dict[str, Any]:
    """Return the outline of a proof. A certificate holds its numbers."""
    space = proof.space
    pruned = [
        dict(zip(("state", "action"), _pair(space, step.row)))
        | {"first": _shares(space, step.first), "second": _shares(space, step.second)}
        for step in proof.pruned
    ]
    if not isinstance(proof.rest, Split):
        return {"pruned": pruned, **matrix_document(proof.rest, space.states)}

    def labelled(states: tuple[int, ...]) -> dict[str, Any]:
        return {"states": [space.states[s] for s in states]}

    def outline(part: CoveredPart) -> dict[str, Any]:
        return labelled(part.states) | {"regions": _count(part, Leaf), "cuts": _count(part, Cut)}

    blocks = [
        labelled(b.states) | {"parts": list(map(outline, b.parts))} for b in proof.rest.blocks
    ]
    return {"pruned": pruned, "blocks": blocks}
