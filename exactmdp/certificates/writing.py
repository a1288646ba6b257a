"""`certify`: a result and its evidence as one JSON document."""

import json
from typing import Any

from exactmdp.certificates import encoding
from exactmdp.certificates.limits import require_checkable
from exactmdp.certificates.presenter import claims
from exactmdp.display import Displayable
from exactmdp.formats.files import Source, write_file
from exactmdp.formats.json_layout import Layout
from exactmdp.formats.model_data import reward_document

VERSION = 1


def _spreads(value: Any, depth: int) -> bool:
    """Give a line to each key of the outer objects, so that the claims can be read in a pager."""
    if isinstance(value, dict):
        return depth < 4 and 0 < len(value) <= 1000
    return depth < 4 and isinstance(value, list) and bool(value) and isinstance(value[0], dict)


_LAYOUT = Layout(_spreads, json.JSONEncoder(separators=(",", ":"), check_circular=False).encode)


def certify(result: Displayable, path: Source | None = None) -> str:
    """Return the certificate of a `compare`, `solve`, `identify` or `distance` result.

    It is also written to `path`, if one is given. The same result gives the same bytes. An
    undecided result raises `OutOfBudget`; with `rewards="all"`, the decided classes are certified.
    A result whose numbers would pass the checker's limits raises `InputError`.

    >>> from exactmdp import compare, example, verify
    >>> verify(certify(compare(example("3.9-p"), example("3.9-q")))).valid
    True
    """
    found = claims(result)
    models = list(map(encoding.model, found.models))
    if found.reward is not None:
        models[0]["rewards"] = reward_document(found.reward)
    document = {
        "version": VERSION,
        "question": found.question,
        "claims": found.claims,
        "actions": found.models[0].space.actions,
        "models": models,
    }
    text = _LAYOUT.text(document) + "\n"
    require_checkable(found, text)
    if path is not None:
        write_file(path, text)
    return text
