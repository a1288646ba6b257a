"""A replay as Markdown, with formulas between dollar signs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from exactmdp.render import replay_text
from exactmdp.render.blocks import visible
from exactmdp.replay_results import STATEMENT, Math, Replay, Step


def markdown(replay: Replay) -> str:
    """Return the summary, the notation, the facts and every step."""
    return "\n\n".join(_parts(replay))


def _parts(replay: Replay) -> Iterator[str]:
    yield f"**{_inline(replay_text.answer(replay).text)}**"
    yield from map(_inline, replay_text.preface(replay))
    if len(replay.claims) > 1:
        yield replay_text.OVERVIEW
        yield table(replay_text.overview(replay))
    if replay.notation:
        yield "## Notation"
        for step in replay.notation:
            yield from _step("", step)
    if replay.facts:
        yield "## Standard facts, which are not checked"
        for fact in replay.facts:
            yield f"**{fact.name}.** " + "".join(map(_inline, fact.sentence))
    for claim in replay:
        yield f"## {_inline(replay_text.heading(claim))}"
        yield replay_text.standing(claim, replay)
        for title, steps in replay_text.parts(claim, replay):
            yield f"### {title}"
            for step in steps:
                mark = "" if step.kind == STATEMENT else f"*({replay_text.mark(step, replay)})* "
                yield from _step(mark, step)


def _step(label: str, step: Step) -> Iterator[str]:
    yield label + "".join(map(_inline, step.sentence))
    for line in replay_text.display_lines(step):
        yield f"$$\n{line}\n$$"
    if multipliers := replay_text.short_multipliers(step):
        yield f"The two sides differ by ${multipliers.latex}$."
    yield from (table(replay_text.cells(grid)) for grid in step.tables)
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
