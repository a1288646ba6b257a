"""A replay as Markdown, with formulas between dollar signs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from exactmdp.render.blocks import visible
from exactmdp.render.readings import notes_of
from exactmdp.render.replay_text import (
    LEGEND,
    OVERVIEW,
    answer,
    as_replay,
    cells,
    display_lines,
    heading,
    mark,
    overview,
)
from exactmdp.render.views.model import echo
from exactmdp.replay_results import Claim, Math, Replay, Step


def markdown(thing: Replay | Claim) -> str:
    """Return the summary, the notation and every step."""
    return "\n\n".join(_parts(as_replay(thing)))


def _parts(replay: Replay) -> Iterator[str]:
    yield f"**{_inline(answer(replay).text)}**"
    yield from (_inline(echo(kernel).text) for kernel in replay.kernels[:1])
    yield from map(_inline, notes_of(replay))
    yield LEGEND
    if len(replay.claims) > 1:
        yield OVERVIEW
        yield table(overview(replay))
    if replay.notation:
        yield "## Notation"
        for step in replay.notation:
            yield from _step("", step)
    for claim in replay:
        yield f"## {_inline(heading(claim))}"
        for number, step in enumerate(claim.steps, 1):
            yield from _step(f"**{number}.** *({mark(step, replay)})* ", step)


def _step(label: str, step: Step) -> Iterator[str]:
    yield label + "".join(map(_inline, step.sentence))
    for line in display_lines(step):
        yield f"$$\n{line}\n$$"
    yield from (table(cells(grid)) for grid in step.tables)
    if step.reason:
        yield f"Reason: {_inline(step.reason)}."


def table(rows: Iterable[Sequence[str | Math]]) -> str:
    """Return a table of text and formulas, whose first row is its header."""
    header, *body = (list(map(_inline, row)) for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def _inline(part: str | Math) -> str:
    if isinstance(part, str):
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", visible(part))
    return f"${part.latex}$"
