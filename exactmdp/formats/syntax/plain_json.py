"""Standard JSON at the speed of the C decoder, with no duplicate key overlooked."""

import json
import re
from itertools import chain
from typing import Any

from exactmdp.formats.files import Source, decode
from exactmdp.model.validate.limits import MAX_DEPTH, MAX_ENTRIES, MAX_STATES, require_at_most

_AS_TEXT: dict[str, Any] = {"parse_int": str, "parse_float": str, "parse_constant": str}


def read(path: Source, data: bytes) -> Any:
    """Parse JSON, with numbers left as text. What the decoder refuses is read as hand-typed."""
    # The limits are checked on the bytes, as the parsed document takes many times their memory.
    if len(data) > 2 * MAX_ENTRIES:
        require_at_most(data.count(b","), MAX_ENTRIES, "entries")
    if len(data) > 4 * MAX_STATES and data.count(b"{") > MAX_STATES:
        require_at_most(_most_outer_keys(data), MAX_STATES, "states")
    text = decode(data)
    try:
        document = json.loads(text, **_AS_TEXT)
        if _keeps_every_key(document, text):
            return document
        del document
        return json.loads(text, object_pairs_hook=_without_duplicates, **_AS_TEXT)
    except (ValueError, RecursionError):
        from exactmdp.formats.syntax.typed_json import parse_typed

        return parse_typed(text)


def _most_outer_keys(data: bytes) -> int:
    """Count the keys of the largest object at depth 1 or 2, where a table of states would be.

    >>> _most_outer_keys(b'{"P": {"x": {"a": 1}, "y:{": {"a": 1, "b": 2, "c": 3, "d": 4}}}')
    2
    """
    import numpy as np

    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in data else data
    marks = unescaped.translate(None, bytes(set(range(256)) - set(b'{}[]":')))
    marks = re.sub(b'"[^"]*"', b"", marks.replace(b'""', b""))
    codes = np.frombuffer(marks, np.uint8)
    steps = np.frombuffer(marks.translate(bytes.maketrans(b"{[}]:", b"\1\1\xff\xff\0")), np.int8)
    depths, most = steps.cumsum(dtype=np.int8), 0
    for depth in (1, 2):
        keys = np.flatnonzero((codes == ord(":")) & (depths == depth))
        openings = np.flatnonzero((codes == ord("{")) & (depths == depth))
        most = max(most, np.diff(keys.searchsorted(openings), append=len(keys)).max(initial=0))
    return int(most)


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
