"""The outcome of checking a certificate."""

from typing import Any

from exactmdp.certificates.verification import Verification
from exactmdp.render.blocks import Block, Headline, Text, visible


def headline(result: Verification) -> Headline:
    """Give the verdict."""
    if result.valid:
        return Headline("valid", "yes")
    return Headline(f"refused: {result.reason}.", "no")


def _lines(result: Verification) -> list[str]:
    return [] if result.claim is None else result.claim.split("\n")


def describe(result: Verification) -> list[Block]:
    """Give the verdict, and then all of the claim: a summary would leave out what was verified."""
    return [headline(result), *map(Text, _lines(result))]


def text(result: Verification) -> str:
    """Keep the claim's own lines, as the checker prints them: wrapping could alter a label."""
    return "\n".join([visible(headline(result).text), *_lines(result)])


def document(result: Verification) -> dict[str, Any]:
    """Return the outcome as JSON data."""
    keys = "valid", "claim", "reason", "notes"
    return {key: getattr(result, key) for key in keys}
