"""Immutable mappings for models and results."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")


def key_in(table: Container[Any], key: Any) -> Any:
    """Return the key to look up. An integer that is no key stands for the label with its digits.

    >>> key_in({"0": "a"}, 0), key_in({0: "a"}, 0)
    ('0', 0)
    """
    if key in table:
        return key
    if isinstance(key, tuple):
        return tuple([key_in((), part) for part in key])
    return str(key) if hasattr(key, "__index__") else key


class FrozenMap(Mapping[K, V]):
    """A mapping that keeps its order, cannot change, and pickles.

    >>> FrozenMap({"a": 1}) == {"a": 1}
    True
    """

    __slots__ = ("_items",)

    def __init__(self, items: Mapping[K, V] | Iterable[tuple[K, V]] = ()) -> None:
        self._items = dict(items)

    def __getitem__(self, key: K) -> V:
        return self._items[key_in(self._items, key)]

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


class LazyMap(Mapping[K, V]):
    """An immutable mapping that computes `value(index[key])` on demand, and pickles whole."""

    __slots__ = ("_index", "_known", "_value")

    def __init__(self, index: Mapping[K, int], value: Callable[[int], V]) -> None:
        self._index = index
        self._value = value
        self._known: dict[int, V] = {}

    def __getitem__(self, key: K) -> V:
        position = self._index[key_in(self._index, key)]
        if position not in self._known:
            self._known[position] = self._value(position)
        return self._known[position]

    def __iter__(self) -> Iterator[K]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def __contains__(self, key: object) -> bool:
        return key_in(self._index, key) in self._index

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)

    def __repr__(self) -> str:
        return repr(dict(self))
