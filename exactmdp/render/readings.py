"""What a result rests on: the models that were read, and the notes on reading them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactmdp.formats.model_data import discount_document
from exactmdp.model import Kernel
from exactmdp.render.blocks import Block, Text
from exactmdp.render.presenters import sources
from exactmdp.render.views.model import echo

_OWN_REWARDS = (
    "The models' own rewards differ. They play no part: only the transitions are compared, "
    "under the same rewards for both."
)


def _inputs(thing: object) -> Iterator[object]:
    """Yield a thing, its notes and all that it was computed from."""
    yield thing
    for source in sources(thing):
        yield from _inputs(source)


def models_of(thing: object) -> list[Kernel]:
    """Return the models that a result is about."""
    return [x for x in _inputs(thing) if isinstance(x, Kernel)]


def notes_of(*things: object) -> list[str]:
    """Return, once each, the notes of a result and of its models, reward and policy."""
    inputs = [x for thing in things for x in _inputs(thing)]
    notes = [x for x in inputs if isinstance(x, str)]
    rewards = [x.rewards for x in inputs if isinstance(x, Kernel)]
    paid = [None if r is None else (r.kind, r.data) for r in rewards]
    if any(one != paid[0] for one in paid[1:]):
        notes.append(_OWN_REWARDS)
    return list(dict.fromkeys(notes))


def with_reading(
    blocks: Iterable[Block], models: Sequence[Kernel], notes: Iterable[str] = ()
) -> list[Block]:
    """Put what was read between the answer, which is the first block, and the evidence."""
    answer, *evidence = blocks
    read = [line for line in map(echo, models[:1]) if line != answer]
    return [answer, *read, *map(Text, notes), *(block for block in evidence if block not in read)]


def envelope(model: Kernel, notes: Sequence[str]) -> dict[str, Any]:
    """Return the keys with which an answer's JSON begins: what was read, and how."""
    return {"states": model.states, "discount": discount_document(model), "notes": notes}
