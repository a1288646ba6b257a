"""Standard JSON at the speed of the C decoder, with no duplicate key overlooked."""

import json
from itertools import chain
from typing import Any

from exactmdp.formats.files import Source, decode
from exactmdp.model.validate.limits import MAX_DEPTH, MAX_ENTRIES, require_at_most

_AS_TEXT: dict[str, Any] = {"parse_int": str, "parse_float": str, "parse_constant": str}


def read(path: Source, data: bytes) -> Any:
    """Parse JSON, with numbers left as text. What the decoder refuses is read as hand-typed."""
    text = decode(data)
    if len(text) > 2 * MAX_ENTRIES:
        require_at_most(text.count(","), MAX_ENTRIES, "entries")
    try:
        document = json.loads(text, **_AS_TEXT)
        if _keeps_every_key(document, text):
            return document
        del document
        return json.loads(text, object_pairs_hook=_without_duplicates, **_AS_TEXT)
    except (ValueError, RecursionError):
        from exactmdp.formats.syntax.typed_json import parse_typed

        return parse_typed(text)


def _keeps_every_key(document: Any, text: str) -> bool:
    """Prove that no key was dropped as a duplicate, by finding one key for every colon.

    The walk also checks the depth. It ends once every bracket is accounted for, above the numbers.
    """
    colons, brackets = text.count(":"), text.count("{") + text.count("[")
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        mappings = [item for item in level if type(item) is dict]
        lists = [item for item in level if type(item) is list]
        if not (mappings or lists):
            return not colons
        colons -= sum(map(len, mappings))
        brackets -= len(mappings) + len(lists)
        level = list(chain(*map(dict.values, mappings), *lists)) if brackets else []
    raise RecursionError


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("duplicate key")
    return mapping
