"""Immutable mappings for models and results."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from numbers import Real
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


class LabelledMap(Mapping[K, V]):
    """The base of every mapping in a model or a result. It gives numpy its values, not its keys."""

    __slots__ = ()
    __pandas_priority__ = 5000
    """Above a DataFrame's, so that pandas declines arithmetic, which would go by position."""

    def to_dict(self) -> dict[K, Any]:
        """Return plain nested dicts, from which pandas takes both labels and exact values."""
        return {k: v.to_dict() if isinstance(v, LabelledMap) else v for k, v in self.items()}

    def to_numpy(self, missing: float | None = None) -> Any:
        """Return the values as floats, with an axis for each level, ordered as in `axis_labels`.

        Where states have different actions, `missing` must say what stands in the gaps.

        >>> FrozenMap({"x": FrozenMap({"a": 1}), "y": FrozenMap({"b": 2})}).to_numpy(missing=0)
        array([[1., 0.],
               [0., 2.]])
        """
        return self._array(float, missing)

    def axis_labels(self) -> tuple[tuple[Any, ...], ...]:
        """Return the labels along each axis of `to_numpy()`."""
        return _levels(self, None)[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a mapping becomes an array only as a copy.")
        return self._array(float if dtype is None else dtype, None)

    def _array(self, dtype: Any, missing: float | None) -> Any:
        import numpy as np

        axes, cells = _levels(self, missing)
        if any(cell is None for cell in cells):
            raise TypeError(
                "the inner mappings have different labels, so the array would have gaps. Say what "
                "fills them, as in .to_numpy(missing=np.nan), or use .to_dict()."
            )
        if wrong := sorted(k.__name__ for k in set(map(type, cells)) if not issubclass(k, Real)):
            raise TypeError(f"this mapping holds {wrong[0]} values, not numbers. Use .to_dict().")
        return np.array(cells, dtype).reshape([len(labels) for labels in axes])


def _levels(top: Any, missing: float | None) -> tuple[tuple[tuple[Any, ...], ...], list[Any]]:
    """Return the labels at each level of nested mappings and tuples, and the cells below them."""
    axes, cells, gap = [], [top], object()
    while (held := [cell for cell in cells if cell is not gap]) and all(
        isinstance(cell, Mapping | tuple) for cell in held
    ):
        tables = list(map(_whole, held))
        axes.append(labels := _merged(list(dict.fromkeys(map(tuple, tables)))))
        following = iter(tables)
        padded = ({} if cell is gap else next(following) for cell in cells)
        cells = [table.get(label, gap) for table in padded for label in labels]
    return tuple(axes), [missing if cell is gap else cell for cell in cells]


def _whole(level: Any) -> dict[Any, Any]:
    zeros = dict.fromkeys(level.labels, 0) if isinstance(level, SparseMap) else {}
    return zeros | dict(enumerate(level) if isinstance(level, tuple) else level)


def _merged(orders: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Return the one order, or else numbers ascending and then the rest, longest list first."""
    if len(orders) == 1:
        return orders[0]
    every = dict.fromkeys(x for order in sorted(orders, key=len, reverse=True) for x in order)
    return tuple(sorted(every, key=lambda x: (0, int(x)) if str(x).isdecimal() else (1, 0)))


class FrozenMap(LabelledMap[K, V]):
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


class SparseMap(FrozenMap[K, V]):
    """The non-zero entries of a vector over `labels`. As an array it has its zeros too.

    >>> SparseMap({"b": 1}, "abc").to_numpy()
    array([0., 1., 0.])
    """

    __slots__ = ("labels",)

    def __init__(self, items: Mapping[K, V] | Iterable[tuple[K, V]], labels: Sequence[K]) -> None:
        super().__init__(items)
        self.labels = labels


class LazyMap(LabelledMap[K, V]):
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
