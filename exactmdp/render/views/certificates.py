"""The outcome of checking a certificate."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from exactmdp.certificates.verification import Verification
from exactmdp.render.blocks import MAX_ROWS, Block, Headline, Text, in_full, visible
from exactmdp.render.presenters import describe, document, own_form, sources

_KEPT = 200  # characters of a line that is more than twice as long


def headline(result: Verification) -> Headline:
    """Give the verdict."""
    if result.valid:
        return Headline("valid", "yes")
    return Headline(f"refused: {result.reason}.", "no")


def claim_summary(result: Verification) -> list[str]:
    """Return every statement of the claim, with long lists and long lines cut short, and marked."""
    lines = [] if result.claim is None else result.claim.split("\n")
    shown: list[str] = []
    for listed, group in groupby(lines, lambda line: line.startswith(" ")):
        run = list(group)
        left_out = len(run) - MAX_ROWS if listed else 0
        shown += map(_cut, run if left_out <= 1 else run[:MAX_ROWS])
        if left_out > 1:
            shown.append(f"  [{left_out:,} more lines]")
    if shown != lines:
        shown.append(f"The whole claim was verified. {in_full('claim')} has all of it.")
    return shown


def _cut(line: str) -> str:
    if len(line) <= 2 * _KEPT:
        return line
    return f"{line[:_KEPT]} [{len(line) - _KEPT:,} more characters]"


@describe.register
def _describe(result: Verification) -> list[Block]:
    """Give the verdict, and then the claim."""
    return [headline(result), *map(Text, claim_summary(result))]


@own_form.register
def _text(result: Verification, medium: str) -> str | None:
    """Keep the claim's own lines, as the checker prints them: wrapping could alter a label."""
    if medium != "text":
        return None
    lines = [visible(headline(result).text), *claim_summary(result), *map(visible, result.notes)]
    return "\n".join(lines)


@document.register
def _document(result: Verification) -> dict[str, Any]:
    """Return the outcome as JSON data."""
    keys = "valid", "claim", "reason", "notes"
    return {key: getattr(result, key) for key in keys}


@sources.register
def _sources(result: Verification) -> Iterable[object]:
    return result.notes
