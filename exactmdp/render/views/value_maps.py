"""The matrix L, or its inverse, as the results that hold one show it."""

from collections.abc import Iterator, Sequence
from typing import Any

from exactmdp.algebra.matrices import fraction_matrix
from exactmdp.algebra.numbers import fraction, ratio_texts
from exactmdp.algebra.rows import dense_numerators
from exactmdp.formats.model_data import row_document
from exactmdp.orbit.value_map import ValueMap
from exactmdp.render import blocks
from exactmdp.render.blocks import Block, Cell, NamedMatrix, Text, summary

MAP_FORMULAS = {"Q = Phi_L(P)": r"Q = \Phi_L(P)", "V_Q = L V_P": "V_Q = L V_P"}
LISTED_UP_TO = 500  # states; beyond that, JSON holds only the entries that differ from I


def matrix_blocks(held: ValueMap, labels: Sequence[str]) -> Iterator[Block]:
    """Show a small matrix whole, and a large one by where it differs from the identity."""
    name = "L^-1" if held.inverse else "L"
    count = sum(len(row.columns) for row in held.offset)

    def whole() -> list[Block]:
        return [NamedMatrix(name, labels, fraction_matrix(held.rows(), len(labels)))]

    if len(labels) <= blocks.MAX_COLUMNS and held.scope is None:
        yield from whole()
    elif count:
        cells: Iterator[list[Cell]] = (
            [label, labels[c], fraction(x, row.denominator)]
            for label, row in zip(labels, held.offset)
            for c, x in zip(row.columns, row.numerators)
        )
        whole_at = blocks.in_full("L_inverse" if held.inverse else "L")
        caption = f"Non-zero entries of {name} - I ({whole_at} gives them all)"
        table = summary(caption, ["row", "column", "entry"], cells, count)
        fits = len(labels) <= blocks.PAGE_COLUMNS and held.scope is None
        yield table._replace(whole=whole) if fits else table
    elif held.scope is None:
        yield Text("L is the identity.")
    if held.scope is not None:
        yield Text(
            f"Only the rows of {name} for the {len(held.scope):,} states on which a choice depends "
            "were computed. Formula (20) gives the others, whose entries may be very long."
        )


def matrix_document(held: ValueMap, labels: Sequence[str]) -> dict[str, Any]:
    """Return `L` or `L_inverse`, as a list of rows or in the compact form."""
    name = "L_inverse" if held.inverse else "L"
    if held.scope is None and len(labels) <= LISTED_UP_TO:
        return {name: matrix_texts(held)}
    offset = {
        label: row_document(row, labels) for label, row in zip(labels, held.offset) if row.columns
    }
    if held.scope is None:
        return {name: {"identity_plus": offset}}
    return {name: {"identity_plus": offset, "only_rows": [labels[s] for s in sorted(held.scope)]}}


def matrix_texts(held: ValueMap) -> list[list[str]]:
    """Return every entry, row by row."""
    return [
        ratio_texts(dense_numerators(row, len(held.offset)), row.denominator) for row in held.rows()
    ]
