"""`certify`: a result and its evidence as one JSON document."""

import json
from typing import TYPE_CHECKING, Any

from exactmdp.algebra.numbers import kind_of
from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.certificates.limits import require_checkable
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.formats.files import Source, write_file
from exactmdp.formats.model_data import reward_document
from exactmdp.model import Kernel

if TYPE_CHECKING:
    from exactmdp.equivalence.results import Comparison
    from exactmdp.identifiability.results import Distance, Identification
    from exactmdp.solving.results import Solution

VERSION = 1

_Written = tuple[Document, tuple[Kernel, ...]]
"""A certificate, and every kernel that it embeds."""

_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def certify(result: object, path: Source | None = None) -> str:
    """Return the certificate of a `compare`, `solve`, `identify` or `distance` result.

    It is also written to `path`, if one is given. The same result gives the same bytes. An
    undecided result raises `OutOfBudget`; with `rewards="all"`, the decided classes are certified.
    A result whose numbers would pass the checker's limits raises `InputError`.

    >>> from exactmdp import compare, example, verify
    >>> verify(certify(compare(example("3.9-p"), example("3.9-q")))).valid
    True
    """
    # Going by name imports only the procedure that made the result.
    kind = type(result)
    if not kind.__module__.startswith("exactmdp.") or kind.__name__ not in _WRITERS:
        raise InputError(
            "only a verdict of compare at one discount, and the results of solve, identify and "
            f"distance, have certificates; not {kind_of(result)}."
        )
    document, kernels = _WRITERS[kind.__name__](result)
    text = _layout(document, 0) + "\n"
    require_checkable(document, kernels, text)
    if path is not None:
        write_file(path, text)
    return text


def _document(question: str, claims: list[Document], *kernels: Kernel) -> Document:
    return {
        "version": VERSION,
        "question": question,
        "claims": claims,
        "actions": kernels[0].space.actions,
        "models": list(map(encoding.model, kernels)),
    }


def _comparisons(*results: "Comparison") -> _Written:
    from exactmdp.certificates.comparisons import comparison_claims

    decided = [result for result in results if result.verdict != "undecided"]
    if not decided:
        raise OutOfBudget(f"an undecided comparison has no certificate: {results[0].reason}")
    pair = decided[0].P, decided[0].Q
    return _document("compare", comparison_claims(decided), *pair), pair


def _solution(result: "Solution") -> _Written:
    if result.evidence is None:
        raise OutOfBudget(f"a solution with undecided states has no certificate: {result.reason}")
    space = result.kernel.space
    claim = {
        "rewards": result.reward.kind,
        "goal": "minimize" if result.minimize else "maximize",
        "optimal": {
            state: list(map(space.action_of, sorted(result.rows_at(s))))
            for s, state in enumerate(space.states)
        },
        "values": encoding.vector(*result.estimate) if result.exact else None,
        "evidence": None if result.exact else encoding.enclosure(result.evidence),
    }
    document = _document("solve", [claim], result.kernel)
    document["models"][0]["rewards"] = reward_document(result.reward)
    return document, (result.kernel,)


def _identification(result: "Identification") -> _Written:
    from exactmdp.certificates.identifications import identification_claim

    kernels = (result.P,) if result.alternative is None else (result.P, result.alternative)
    return _document("identify", [identification_claim(result)], result.P), kernels


def _distance(result: "Distance") -> _Written:
    from exactmdp.certificates.identifications import distance_claim

    pair = result.P, result.Q
    return _document("distance", [distance_claim(result)], *pair), (*pair, result.nearest)


_WRITERS: dict[str, Any] = {
    "Comparison": _comparisons,
    "Comparisons": lambda results: _comparisons(*results.results),
    "Solution": _solution,
    "Identification": _identification,
    "Distance": _distance,
}


def _layout(value: Any, depth: int) -> str:
    """Give a line to each key of the outer objects, so that the claims can be read in a pager."""
    inner, outer = "\n" + "  " * (depth + 1), "\n" + "  " * depth
    if depth < 4 and isinstance(value, dict) and 0 < len(value) <= 1000:
        lines = [f"{_compact(key)}: {_layout(item, depth + 1)}" for key, item in value.items()]
        return "{" + inner + f",{inner}".join(lines) + outer + "}"
    if depth < 4 and isinstance(value, list) and value and isinstance(value[0], dict):
        lines = [_layout(item, depth + 1) for item in value]
        return "[" + inner + f",{inner}".join(lines) + outer + "]"
    return _compact(value)
