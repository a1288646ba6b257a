"""The list of bundled models."""

from typing import Any

from exactmdp.builders import EXAMPLES
from exactmdp.render.blocks import Block, Headline, Table, Text

_PAPER = (
    "From Optimal Actions to World Models: Identifiability of Transition Kernels in Discounted MDPs"
)


def catalogue_blocks() -> list[Block]:
    """List the bundled models, with their sources."""
    rows = [[name, entry.about, entry.credit] for name, entry in EXAMPLES.items()]
    return [
        Headline(f"{len(rows)} bundled models"),
        Table("", ["name", "model", "source"], rows),
        Text(f'The paper is "{_PAPER}".'),
    ]


def catalogue_document() -> dict[str, Any]:
    """Return the list as JSON data."""
    entries = EXAMPLES.items()
    return {"examples": [{"name": n, "about": e.about, "credit": e.credit} for n, e in entries]}
