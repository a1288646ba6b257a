"""Searches for regions, which are read as streams."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, Generic, TypeVar, overload

from exactmdp.budget import Budget, Progress
from exactmdp.errors import OutOfBudget

T = TypeVar("T")

Pending = Callable[[], T]
"""A region that is known to exist. Describing it can cost far more than finding it did."""


def ready(region: T) -> Pending[T]:
    """Return a region that is already described, as a pending one."""
    return lambda: region


class RegionStream(Iterator[T]):
    """One reading of up to `limit` regions. At its end, `reason` says why if there may be more."""

    def __init__(self, query: "RegionSearch[T]", limit: int | None = None) -> None:
        self.reason: str | None = None
        self._regions = self._read(query, limit)

    def __next__(self) -> T:
        return next(self._regions)

    def _read(self, query: "RegionSearch[T]", limit: int | None) -> Iterator[T]:
        try:
            for count, region in enumerate(query.pending()):
                if count == limit:
                    self.reason = f"there are more than {limit:,}"
                    return
                yield region()
        except OutOfBudget as error:
            self.reason = str(error)


class RegionSearch(Generic[T]):
    """A stream that can be read again, always in the same order.

    Each reading has `timeout` seconds and raises `OutOfBudget` after them, so a loop that ends by
    itself has seen every region. `len` and `complete` run the whole search once, and keep it.
    """

    timeout: float | None
    progress: Progress | None

    def _search(self, budget: Budget) -> Iterator[Pending[T]]:
        raise NotImplementedError

    def pending(self) -> Iterator[Pending[T]]:
        """Yield each region before it is described."""
        # `list` asks for the length after the iterator, so this looks only when first advanced.
        if "_kept" in vars(self) and self.complete:
            yield from map(ready, self._kept[0])
        else:
            yield from self._search(Budget(self.timeout, self.progress))

    def __iter__(self) -> Iterator[T]:
        return (region() for region in self.pending())

    def _take(self, limit: int | None) -> tuple[tuple[T, ...], str | None]:
        stream = RegionStream(self, limit)
        return tuple(stream), stream.reason

    @cached_property
    def _kept(self) -> tuple[tuple[T, ...], str | None]:
        return self._take(None)

    @property
    def complete(self) -> bool:
        """Whether the search finds every region within the budget."""
        return self._kept[1] is None

    def __len__(self) -> int:
        found, reason = self._kept
        if reason is not None:
            raise OutOfBudget(reason)
        return len(found)

    def __bool__(self) -> bool:
        return next(self.pending(), None) is not None

    @overload
    def __getitem__(self, position: int) -> T: ...
    @overload
    def __getitem__(self, position: slice) -> tuple[T, ...]: ...
    def __getitem__(self, position: int | slice) -> T | tuple[T, ...]:
        """Search no further than the position, unless it counts from the end."""
        ends = position if isinstance(position, slice) else slice(position, position + 1)
        forward = all(x is None or x >= 0 for x in (ends.start, ends.stop, ends.step))
        return tuple(islice(self, ends.stop if forward else None))[position]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"progress": None}
