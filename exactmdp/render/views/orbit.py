"""The recovery of the matrix L between two kernels."""

from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.orbit import Recovery
from exactmdp.render.blocks import Block, Headline, Text, inline, summary
from exactmdp.render.presenters import describe, document, sources
from exactmdp.render.views.model import policy_table
from exactmdp.render.views.value_maps import matrix_blocks, matrix_texts


@describe.register
def _describe(result: Recovery) -> Iterator[Block]:
    if result.equivalent:
        yield Headline("equivalent: L carries the first kernel to the second", "yes")
    else:
        yield Headline("not equivalent: L does not carry the first kernel to the second", "no")
    yield from matrix_blocks(result.value_map, result.policy.space.states)
    yield Text(f"det L = {inline(result.determinant)}.")
    yield policy_table(result.policy, "L is formula (20) for this policy")
    if result.failures:
        count = len(result.failures)
        yield summary("Identity (11) fails at", ["state", "action"], result.failures, count)


@document.register
def _document(result: Recovery) -> dict[str, Any]:
    return {
        "equivalent": result.equivalent,
        "L": matrix_texts(result.value_map),
        "determinant": result.determinant,
        "policy": result.policy,
        "failures": [{"state": state, "action": action} for state, action in result.failures],
    }


@sources.register
def _sources(result: Recovery) -> Iterable[object]:
    return result.P, result.Q, result.policy
