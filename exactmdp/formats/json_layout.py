"""JSON text with one row to a line."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import chain, repeat
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import number_text
from exactmdp.formats.model_data import model_document, reward_document
from exactmdp.model import Kernel, Reward


def _plain(value: object) -> Any:
    if isinstance(value, Fraction):
        return number_text(value)
    if isinstance(value, Kernel):
        return model_document(value)
    if isinstance(value, Reward):
        return reward_document(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "quotient"):  # an Expression, whose module loads only where there is one
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _nests(value: object) -> bool:
    return type(value) is not str and isinstance(value, dict | list | tuple | Kernel | Mapping)


def _holds_rows(value: Any, depth: int) -> bool:
    if isinstance(value, dict):
        return not depth or any(map(_nests, value.values()))
    return isinstance(value, list | tuple) and bool(value) and _nests(value[0])


class Layout(NamedTuple):
    """Which objects and lists give a line to each member, by depth, and how the rest is written."""

    spreads: Callable[[Any, int], bool] = _holds_rows
    flat: Callable[[Any], str] = json.JSONEncoder(default=_plain, check_circular=False).encode

    def text(self, value: Any, depth: int = 0) -> str:
        """Write one value, at its depth in a document."""
        pieces: list[str] = []
        self._write(value, depth, pieces)
        return "".join(pieces)

    def _write(self, value: Any, depth: int, pieces: list[str]) -> None:
        """Gather the text in pieces, since joining at each depth would copy a long one again."""
        if isinstance(value, Kernel | Mapping) and not isinstance(value, dict):
            value = _plain(value)
        if not self.spreads(value, depth):
            pieces.append(self.flat(value))
            return
        outer, named = "\n" + "  " * depth, isinstance(value, dict)
        lead, between = ("{" if named else "[") + outer + "  ", f",{outer}  "
        for key, member in value.items() if named else enumerate(value):
            pieces.append(f"{lead}{self.flat(key)}: " if named else lead)
            self._write(member, depth + 1, pieces)
            lead = between
        pieces.append(("" if value else lead) + outer + ("}" if named else "]"))


def json_text(document: Any) -> str:
    """Write JSON with one row to a line. Fractions become text, and models model files."""
    return Layout().text(document) + "\n"


def json_pieces(members: Iterable[tuple[str, Any]]) -> Iterator[str]:
    """Write an object as its members arrive. An iterator becomes a list, and is never all held."""
    layout = Layout()
    for opening, (key, value) in zip(chain("{", repeat(",")), members):
        yield f"{opening}\n  {layout.flat(key)}: "
        if isinstance(value, Iterator):
            yield "["
            for comma, item in zip(chain([""], repeat(",")), value):
                yield f"{comma}\n    {layout.text(item, 2)}"
            yield "\n  ]"
        else:
            yield layout.text(value, 1)
    yield "\n}\n"
