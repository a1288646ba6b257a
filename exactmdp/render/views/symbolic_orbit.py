"""The matrix L between two kernels, as expressions."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactmdp.formats.model_data import ranges_document
from exactmdp.orbit.symbolic_maps import SymbolicOffset, SymbolicRecovery, plus_identity
from exactmdp.render import blocks
from exactmdp.render.blocks import Block, Cell, Headline, NamedMatrix, Table, Text, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.model import policy_table
from exactmdp.render.views.value_maps import LISTED_UP_TO


@describe.register
def _describe(result: SymbolicRecovery) -> Iterator[Block]:
    if result.equivalent:
        yield Headline("equivalent: L always carries the first kernel to the second", "yes")
    else:
        yield Headline(
            "not equivalent: L does not always carry the first kernel to the second", "no"
        )
    yield matrix_block(result.offset, result.P.states)
    yield Table("", ["det L"], [[result.determinant]])
    yield policy_table(result.policy, "L is formula (20) for this policy")
    if result.failures:
        caption = "For some values, identity (11) fails at"
        yield summary(caption, ["state", "action"], result.failures, len(result.failures))


@document.register
def _document(result: SymbolicRecovery) -> dict[str, Any]:
    return {
        "parameters": ranges_document(result.parameters),
        "equivalent": result.equivalent,
        "L": result.L,
        "determinant": result.determinant,
        "policy": result.policy,
        "failures": [{"state": state, "action": action} for state, action in result.failures],
    }


@sources.register
def _sources(result: SymbolicRecovery) -> Iterable[object]:
    return result.P, result.Q, result.policy


def matrix_block(offset: SymbolicOffset, labels: Sequence[str]) -> Block:
    """Show a small matrix whole, and a large one by where it differs from the identity."""
    if len(labels) <= blocks.MAX_COLUMNS:
        return NamedMatrix("L", labels, plus_identity(offset))
    if not (count := sum(map(len, offset))):
        return Text("L is the identity.")
    cells: Iterator[list[Cell]] = (
        [label, labels[c], x] for label, row in zip(labels, offset) for c, x in row
    )
    caption = f"Non-zero entries of L - I ({blocks.in_full('L')} gives them all)"
    return summary(caption, ["row", "column", "entry"], cells, count)


def matrix_document(offset: SymbolicOffset, labels: Sequence[str]) -> Any:
    """Return L as a list of rows or, if it is large, in the compact form."""
    if len(labels) <= LISTED_UP_TO:
        return plus_identity(offset)
    rows = {x: {labels[c]: entry for c, entry in row} for x, row in zip(labels, offset) if row}
    return {"identity_plus": rows}
