"""YAML with the schema of JSON. Scalars stay text, so 0.1 is exact and `no` is a label."""

import re
from collections import ChainMap
from collections.abc import Iterator
from itertools import chain
from typing import Any
from unicodedata import is_normalized

import yaml

from exactmdp.errors import InputError, quoted
from exactmdp.formats.documents import Anchored
from exactmdp.formats.files import Source, decode
from exactmdp.formats.model_data import model_document
from exactmdp.model import Kernel
from exactmdp.model.validate.limits import MAX_DEPTH, MAX_ENTRIES, MAX_STATES, require_at_most

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_NULLS = ("", "~", "null", "Null", "NULL")
_OBEYED_TAGS = {
    "!!map": "{",
    "!!seq": r"\[",
    "!!python/tuple": r"\[",
    "!!str": "=.*",
    "!!int": "=-?(0|[1-9][0-9]*)",
    "!!float": "=[-+.0-9eE]+",
}
"""The tags that mean what is read anyway, each with its node: a bracket, or = and a scalar."""


def read(path: Source, data: bytes) -> Any:
    """Parse one document. Aliases count towards the limits as if they were written out."""
    text = decode(data)
    if text.count("\n") >= MAX_STATES:
        require_at_most(_most_outer_keys(text), MAX_STATES, "states")
    try:
        return _Builder(yaml.parse(text, _LOADER)).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = text.splitlines()[mark.line : mark.line + 1] if mark else []
        problem = f"{_place(mark)}: {error.problem}."
        if "\t" in "".join(line):
            problem += " YAML is indented with spaces, not tabs."
        if "\xa0" in text:
            problem += " The file has no-break spaces, which YAML takes for letters."
        raise InputError(problem) from None
    except yaml.YAMLError as error:
        raise InputError(f"{str(error).splitlines()[0]}.") from None


def _most_outer_keys(text: str) -> int:
    r"""Count the keys of the largest block mapping at depth 1 or 2, far faster than parsing it.

    >>> _most_outer_keys("P:\n  x:\n    a: 1\n  # no: key\n  y: {}\n  z: {}\nR:\n  x: 1\n")
    3
    """
    key = r"[^\s#\[{-][^\n:]*:\s"
    blocks = re.split(rf"\n(?={key})", f"\n{text}")
    most = len(blocks) - 1
    for block in blocks if most <= MAX_STATES else ():
        if first := re.search(r"\n +(?=[^\s#])", block):
            most = max(most, len(re.findall(f"{first[0]}(?={key})", block)))
    return most


def _place(mark: Any) -> str:
    return f"line {mark.line + 1}, column {mark.column + 1}"


def _fault(event: Any, problem: str) -> InputError:
    return InputError(f"{_place(event.start_mark)}: {problem}.")


def _check_tag(event: Any) -> None:
    tag = event.tag.replace("tag:yaml.org,2002:", "!!")
    brackets = {yaml.MappingStartEvent: "{", yaml.SequenceStartEvent: "["}
    node = brackets.get(type(event)) or f"={event.value}"
    if tag not in _OBEYED_TAGS or not re.fullmatch(_OBEYED_TAGS[tag], node):
        raise _fault(
            event, f"the tag {quoted(tag)} is not read. Write the plain value, such as 1/3"
        )


class _Builder:
    """Builds from the parser's events, so that nothing is built past a limit."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.entries = 0
        self.deepest = 0
        self.has_lists = False
        """Whether some list could follow the order of a mapping's keys."""
        self.reordering: Any = None
        """A << whose keys PyYAML puts in another order than they are written in."""

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self.value(next(self.events), 0)
                if found is not None and value is not None:
                    raise _fault(event, "a second document starts. Keep one to a file")
                found = found if value is None else value
        if found is None:
            raise InputError("the file is empty.")
        if self.reordering and self.has_lists:
            raise _fault(
                self.reordering,
                "this << leaves the order of the keys in doubt, and a list may follow that order. "
                "Write the keys out, or merge one mapping before the other keys",
            )
        return found

    def value(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.AliasEvent:
            return self.alias(event, depth)
        if event.tag:
            _check_tag(event)
        before, outer, self.deepest = self.entries, self.deepest, depth
        value: Any
        if type(event) is yaml.ScalarEvent:
            self.entries += 1
            value = event.value if event.style or event.tag or event.value not in _NULLS else None
        elif depth >= MAX_DEPTH:
            raise _fault(event, f"the nesting is more than {MAX_DEPTH} deep, which is the limit")
        else:
            self.deepest += 1
            if type(event) is yaml.MappingStartEvent:
                value = self.mapping(depth + 1, bool(event.flow_style))
            else:
                value = self.sequence(depth + 1)
            self.entries += not value
            require_at_most(self.entries, MAX_ENTRIES, "entries")
        if event.anchor:
            # PyYAML numbers the anchors that it writes, and those hold no template.
            if isinstance(value, dict) and not re.fullmatch(r"id\d{3,}", event.anchor):
                value = Anchored(value)
            self.anchors[event.anchor] = value, self.entries - before, self.deepest - depth
        self.deepest = max(outer, self.deepest)
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise _fault(event, f"the alias {quoted(event.anchor)} has no anchor before it")
        value, entries, height = self.anchors[event.anchor]
        if isinstance(value, Anchored):
            value.is_reused = True
            value = dict(value)
        self.entries += entries
        self.deepest = max(self.deepest, depth + height)
        require_at_most(self.entries, MAX_ENTRIES, "entries once the aliases are expanded")
        require_at_most(self.deepest, MAX_DEPTH, "levels of nesting once the aliases are expanded")
        return value

    def sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := next(self.events)) is not yaml.SequenceEndEvent:
            items.append(self.value(event, depth))
        self.has_lists = self.has_lists or not all(isinstance(x, dict) for x in items)
        return items

    def mapping(self, depth: int, in_braces: bool) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merge, sources, place = None, [], 0
        while type(event := next(self.events)) is not yaml.MappingEndEvent:
            is_scalar = type(event) is yaml.ScalarEvent
            is_bare = is_scalar and not (event.anchor or event.tag)
            key = event.value if is_bare else self.value(event, depth)
            if not isinstance(key, str):
                raise _fault(event, "a key is a label, not a list or a mapping. Put it in quotes")
            if key in own:
                raise _fault(event, f"the key {quoted(key)} appears twice")
            value = self.value(after := next(self.events), depth)
            if value is None and in_braces and getattr(after, "value", None) == "":
                advice = "Put a space after a colon, and no comma in a number. For none, write null"
                raise _fault(event, f"{quoted(key)} is a key with no value. {advice}")
            if key == "<<" and is_bare and not event.style:
                if merge is not None:
                    raise _fault(
                        event, 'the key "<<" appears twice. Write <<: [*a, *b], in which a wins'
                    )
                merge, place = event, len(own)
                sources = value if isinstance(value, list) else [value]
                if not all(isinstance(source, dict) for source in sources):
                    raise _fault(event, "<< merges mappings only")
            else:
                own[key] = value
        if merge is None:
            return own
        merged = ChainMap(own, *sources)
        written = dict.fromkeys(chain([*own][:place], *sources, own))
        if [*written] != [*dict.fromkeys(chain(*reversed(sources), own))]:
            self.reordering = self.reordering or merge
        return {key: merged[key] for key in written}


def write(kernel: Kernel) -> str:
    """Write a model as YAML, with one row to a line."""
    document = model_document(kernel)
    try:
        layout: dict[str, Any] = {"default_flow_style": None, "sort_keys": False, "width": 2**30}
        # Reading composes accents, so labels that keep theirs apart need escapes.
        labels = chain(document["states"], *document["transitions"].values())
        readable = all(is_normalized("NFC", f"a{label}") for label in labels)
        return str(yaml.dump(document, Dumper=_DUMPER, allow_unicode=readable, **layout))
    except UnicodeError:
        raise InputError("a label is not valid Unicode, which YAML needs. Write JSON.") from None
