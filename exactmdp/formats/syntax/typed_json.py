"""JSON as people type it or paste it from Python, with the line and column of any fault.

Beyond the standard: bare fractions and percentages, comments, trailing commas, bare keys, single
and curly quotes, tuples, and True, False and None. A text that declares parameters may also
leave the quotes off its expressions.
"""

import json
import re
from typing import Any, NoReturn

from exactmdp.errors import InputError, quoted
from exactmdp.model.validate.limits import MAX_DEPTH

# No possessive quantifiers: Python 3.11.2 matches them wrongly after a group.
_SPACE = re.compile(r"(?:[\s\ufeff\u200b]+|(?://|#)[^\n\r]*|/\*.*?\*/)*", re.DOTALL)
_STRING = re.compile(
    r""" "((?:[^"\\\n]|\\.)*)" | '((?:[^'\\\n]|\\.)*)'
    | [\u201c\u201d\u201e]([^"\u201c\u201d\n]*)["\u201c\u201d] | \u2018([^\u2019\n]*)\u2019 """,
    re.VERBOSE,
)
# Anything up to the next mark or comment, so that "1 2/3" stays one value, which is then refused.
_BARE = re.compile(r"""(?:[^,:\[\]{}()"\n\r#/]|/(?![/*])|(?<=[0-9])//(?=[0-9]))+""")
_EXPRESSION = re.compile(r"(?:[\w \t.%+*^()\u2212\xb7\xd7-]|/(?![/*]))+")
_NUMERIC = re.compile(r"[-+\u2212\u2013]?\s*(?:[.0-9\xbc-\xbe\u2150-\u215e]|(?i:inf|nan))")
_TWO_VALUES = re.compile(r"[0-9.%]\s+[-+]?[0-9.]+(?![0-9.]|\s*/)|/\s*[0-9]+\s+[-+]?[0-9.]")
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


def parse_typed(text: str) -> Any:
    """Parse one value, with numbers left as text.

    >>> parse_typed('{a: [1/3, 2 / 3,], "b": 35%}  // a comment')
    {'a': ['1/3', '2 / 3'], 'b': '35%'}
    """
    parser = _Parser(text)
    document = parser.value(0)
    if parser.peek():
        parser.fail("there is more text after the end of the document")
    return document


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.has_parameters = re.search(r"(?i)parameters\W?\s*:", text) is not None

    def place(self, at: int) -> str:
        line, start = self.text.count("\n", 0, at) + 1, self.text.rfind("\n", 0, at)
        return f"line {line}, column {at - start}"

    def fail(self, problem: str, at: int | None = None) -> NoReturn:
        raise InputError(f"{self.place(self.at if at is None else at)}: {problem}.")

    def expected(self, what: str) -> NoReturn:
        rest = self.text[self.at : self.at + 20].partition("\n")[0].strip()
        if rest.startswith("/*"):
            self.fail("this comment is never closed")
        self.fail(f"expected {what}, found {f'`{rest}`' if rest else 'the end of the file'}")

    def peek(self) -> str:
        """Skip spaces and comments, and return the next character."""
        if space := _SPACE.match(self.text, self.at):
            self.at = space.end()
        return self.text[self.at : self.at + 1]

    def value(self, depth: int) -> Any:
        if self.peek() and self.has_parameters and (expression := self.expression()):
            return expression
        if self.peek() in _CLOSERS:
            return self.container(depth + 1)
        start = self.at
        if (string := self.string()) is not None:
            return string
        word = self.bare("a value")
        if word.lower() in _WORDS:
            return _WORDS[word.lower()]
        if not _NUMERIC.match(word):
            self.fail(f"{quoted(word)} is not a number, and text needs quotes", start)
        if _TWO_VALUES.search(word):
            self.fail(f"a comma is missing in {quoted(word)}", start)
        return word

    def expression(self) -> str | None:
        """Read a bare value that has a name in it, up to any bracket that it did not open."""
        match = _EXPRESSION.match(self.text, self.at)
        word, depth = match[0] if match else "", 0
        for k, mark in enumerate(word):
            depth += (mark == "(") - (mark == ")")
            if depth < 0:
                word = word[:k]
                break
        if depth > 0 or word.strip().lower() in _WORDS or not re.search(r"[^\W\d]", word):
            return None
        self.at += len(word)
        return word.strip()

    def string(self) -> str | None:
        match = _STRING.match(self.text, self.at)
        if match is None:
            if self.text.startswith(('"', "'", "\u201c"), self.at):
                self.fail("this quotation mark is not closed on its line")
            return None
        body = match[match.lastindex or 0]
        if "\\" in body:
            swaps = {"\\'": "'", '"': '\\"'}
            escaped = re.sub(r'\\.|"', lambda found: swaps.get(found[0], found[0]), body)
            try:
                body = json.loads(f'"{escaped}"', strict=False)
            except ValueError:
                self.fail("this text has a backslash that starts no escape. Write two")
        self.at = match.end()
        return str(body)

    def bare(self, what: str) -> str:
        match = _BARE.match(self.text, self.at)
        if match is None:
            self.expected(what)
        self.at = match.end()
        return match[0].strip()

    def container(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            self.fail(f"the nesting is more than {MAX_DEPTH} deep, which is the limit")
        start, closer = self.at, _CLOSERS[self.text[self.at]]
        self.at += 1
        mapping: dict[str, Any] = {}
        items = []
        while (mark := self.peek()) != closer:
            if not mark:
                self.fail(f"the file ends, but the bracket at {self.place(start)} is still open")
            if closer == "}":
                key = self.key(mapping)
                mapping[key] = self.value(depth)
            else:
                items.append(self.value(depth))
            if (mark := self.peek()) == ",":
                self.at += 1
            elif mark not in (closer, ""):
                self.expected(f"a comma or {closer}")
        self.at += 1
        return mapping if closer == "}" else items

    def key(self, mapping: dict[str, Any]) -> str:
        start = self.at
        key = self.string()
        key = self.bare("a key") if key is None else key
        if key in mapping:
            self.fail(f"the key {quoted(key)} appears twice", start)
        if self.peek() != ":":
            self.expected(f"a colon after the key {quoted(key)}")
        self.at += 1
        return key
