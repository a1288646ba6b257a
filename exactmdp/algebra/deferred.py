"""Long sequences of exact items, each made when it is first asked for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from exactmdp.algebra.numbers import Number

T = TypeVar("T")


class Deferred(Sequence[T]):
    """Stands for a tuple, and compares and hashes as that tuple does. It pickles without its items.

    A subclass makes one item in `_make`, and may make them all more quickly in `_make_all`.
    """

    def __init__(self, length: int) -> None:
        self._length = length
        self._some: dict[int, T] = {}
        self._all: tuple[T, ...] | None = None

    def _make(self, i: int) -> T:
        raise NotImplementedError

    def _make_all(self) -> tuple[T, ...]:
        return tuple(map(self._make, range(self._length)))

    def whole(self) -> tuple[T, ...]:
        """Return all the items."""
        if self._all is None:
            self._all, self._some = self._make_all(), {}
        return self._all

    def __getitem__(self, i: Any) -> Any:
        if self._all is not None:
            return self._all[i]
        if i.__class__ is slice:
            return tuple(map(self.__getitem__, range(self._length)[i]))
        if (item := self._some.get(i)) is None:
            if 3 * len(self._some) > self._length:
                return self.whole()[i]
            item = self._some[i] = self._make(range(self._length)[i])
        return item

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return iter(self.whole())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Deferred | tuple):
            return NotImplemented
        return self is other or self.whole() == tuple(other)

    def __hash__(self) -> int:
        return hash(self.whole())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_some": {}, "_all": None}


class DeferredNumbers(Deferred[Number]):
    """Numbers that can be rearranged and negated without being made."""

    def repeated(self, counts: Sequence[int]) -> "DeferredNumbers":
        """Return each number as many times as its count says."""
        raise NotImplementedError

    def negated(self) -> "DeferredNumbers":
        """Return the numbers with their signs changed."""
        raise NotImplementedError


def frozen(items: Iterable[T]) -> Sequence[T]:
    """Return the items as a tuple, unless they are deferred."""
    return items if isinstance(items, Deferred) else tuple(items)
