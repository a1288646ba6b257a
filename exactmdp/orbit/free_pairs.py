"""The shape of the state-action class, from the support graph alone.

Three definitions, each a fixed point:

- A row *risks* x if one of its successors is x or is bound for x. A state is *bound for* x if all
  its rows risk x. (The least solution: no policy can avoid x for ever.)
- An *anchor* is a state that is bound for nothing.
- The pair (s,x), x != s, is *free* if no path from an anchor to s, the empty one included, uses
  only rows that do not risk x.

L^-1 - I is zero at every other pair off the diagonal, for every member of the class, and the
dimension of the class is the number of free pairs. Sets of x are held as the bits of an integer.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from heapq import heapify, heappop, heappush
from itertools import pairwise

from exactmdp.algebra.graphs import strong_components
from exactmdp.algebra.rows import Row
from exactmdp.budget import Budget
from exactmdp.model import Kernel

_WINDOW = 1 << 14  # values of x handled at once, which keeps the memory linear in the states


def common_successors(kernel: Kernel) -> list[set[int]]:
    """Return, for each state, the states to which all its actions give positive probability."""
    supports, starts = [row.columns for row in kernel.rows], kernel.space.starts
    return [
        set(supports[first]).intersection(*supports[first + 1 : end])
        for first, end in pairwise(starts)
    ]


def _members(bits: int, start: int) -> list[int]:
    """Return the positions of the set bits, counted from `start`."""
    return [x for x, bit in enumerate(bin(bits)[:1:-1], start) if bit == "1"]


class Support:
    """The free pairs of one kernel.

    With `direct`, only a state's own self-loops can bind it. That finds some of the free pairs,
    and all of them if no state has a common successor other than itself.
    """

    def __init__(self, kernel: Kernel, budget: Budget, *, direct: bool = False) -> None:
        self._space = kernel.space
        self._supports = [row.columns for row in kernel.rows]
        self._common = kernel.derived(common_successors)
        self._budget = budget
        self._direct = direct
        n = len(kernel.states)
        self._windows = [range(x, min(x + _WINDOW, n)) for x in range(0, n, _WINDOW)]
        self._last: tuple[range, list[int]] | None = None

    @cached_property
    def dimension(self) -> int:
        """The number of free pairs."""
        return sum(bits.bit_count() for _, free in self.windows() for bits in free)

    def free_columns(self) -> dict[int, list[int]]:
        """Return the x of each free pair (s,x), for the states s that have one."""
        columns: dict[int, list[int]] = {}
        for start, free in self.windows():
            for s, bits in enumerate(free):
                if bits:
                    columns.setdefault(s, []).extend(_members(bits, start))
        return dict(sorted(columns.items()))

    def allows(self, changes: Sequence[Row]) -> bool:
        """Tell whether the entries of Q - P that are not zero are all ones that can move."""
        loose, owners = self._loose, self._space.owners
        changed = [(i, row.columns) for i, row in enumerate(changes) if row.columns]
        if not any(loose):
            return not changed
        for start, free in self.windows():
            for i, columns in changed:
                near = (owners[i], *self._supports[i])
                bits = _union(free, near)
                inside = (x for x in columns if start <= x < start + _WINDOW)
                if not all(bits >> (x - start) & 1 or (loose[x] and x in near) for x in inside):
                    return False
        return True

    def windows(self) -> Iterator[tuple[int, list[int]]]:
        """Yield a first x and, for each state, the free x from there on, until all are covered."""
        loose = self._loose
        if any(loose):
            order = self._outwards(loose)
            for window in self._windows:
                yield window.start, self._free(window, loose, order)

    @cached_property
    def entering(self) -> list[list[int]]:
        """For each state, the rows of other states that can lead to it."""
        rows: list[list[int]] = [[] for _ in self._common]
        for i, (support, s) in enumerate(zip(self._supports, self._space.owners)):
            for t in support:
                if t != s:
                    rows[t].append(i)
        return rows

    @cached_property
    def _loose(self) -> list[bool]:
        """Which states are not anchors."""
        if self._only_loops:
            return [s in common for s, common in enumerate(self._common)]
        loose = list(map(bool, self._common))
        for window in self._windows:
            if not all(loose):
                loose = [known or bits != 0 for known, bits in zip(loose, self._bound(window))]
        return loose

    @cached_property
    def _only_loops(self) -> bool:
        return self._direct or all(len(c) == (s in c) for s, c in enumerate(self._common))

    def _bound(self, window: range) -> list[int]:
        """Return the states of the window for which each state is bound.

        If no anchor is left, every pair is free whatever these are, and the search stops short.
        """
        if self._last is not None and self._last[0] == window:
            return self._last[1]
        own, owners = self._own_bits(window), self._space.owners
        bound, risked = [0] * len(own), list(own)

        anchors = set(range(len(own)))

        def update(s: int) -> Iterable[int]:
            if not anchors:
                return ()
            bits = -1
            for i in self._space.rows_at(s):
                if not (bits := bits & _union(risked, self._supports[i])):
                    break
            else:
                anchors.discard(s)
            bound[s] = bits
            if bits | own[s] == risked[s]:
                return ()
            risked[s] = bits | own[s]
            return map(owners.__getitem__, self.entering[s])

        starts = [s for s, common in enumerate(self._common) if common]
        self._settle(self._depth_first(), starts, update)
        self._last = window, bound
        return bound

    def _own_bits(self, window: range) -> list[int]:
        return [1 << (s - window.start) if s in window else 0 for s in range(len(self._common))]

    def _free(self, window: range, loose: list[bool], order: list[int]) -> list[int]:
        own, everything = self._own_bits(window), (1 << len(window)) - 1
        free = [everything ^ bit if is_loose else 0 for bit, is_loose in zip(own, loose)]
        if not order:
            return free
        risked = own if self._only_loops else [a | b for a, b in zip(own, self._bound(window))]
        owners, supports, entering = self._space.owners, self._supports, self.entering

        def update(s: int) -> Iterable[int]:
            if not (bits := free[s]):
                return ()
            for i in entering[s]:
                t = owners[i]
                # No safe path enters x, and only an anchor starts there.
                blocked = free[t] | own[t] if loose[t] else 0
                if bits & blocked != bits:
                    bits &= blocked | _union(risked, supports[i])
                    if not bits:
                        break
            if bits == free[s]:
                return ()
            free[s] = bits
            return (t for t in self._successors(s) if free[t])

        self._settle(order, order, update)
        return free

    def _successors(self, s: int) -> set[int]:
        starts = self._space.starts
        return set().union(*self._supports[starts[s] : starts[s + 1]])

    def _outwards(self, loose: list[bool]) -> list[int]:
        """Return the other states that the anchors can reach, nearest first."""
        if all(loose):
            return []
        owners, waiting = self._space.owners, {s for s, is_loose in enumerate(loose) if is_loose}
        order = [s for s in sorted(waiting) if not all(loose[owners[i]] for i in self.entering[s])]
        waiting.difference_update(order)
        for s in order:
            found = self._successors(s) & waiting
            waiting -= found
            order += sorted(found)
        return order

    def _depth_first(self) -> list[int]:
        """Return every state after those that it can reach, as far as cycles allow."""
        successors = [sorted(self._successors(s)) for s in range(len(self._common))]
        return [s for component in strong_components(successors) for s in component]

    def _settle(
        self, order: list[int], starts: Iterable[int], update: Callable[[int], Iterable[int]]
    ) -> None:
        """Update states until none changes. `update` returns those that a change affects.

        The sweeps alternate in direction, so a change crosses a long chain in one or two.
        """
        place = dict(zip(order, range(1, len(order) + 1)))
        stale, sign, done = set(starts), 1, 0
        while stale:
            queue = [sign * place[s] for s in stale]
            heapify(queue)
            while queue:
                if done % 512 == 0:
                    self._budget.check("following the support graph")
                done += 1
                now = heappop(queue)
                s = order[abs(now) - 1]
                stale.remove(s)
                for t in update(s):
                    if t not in stale:
                        stale.add(t)
                        if sign * place[t] > now:
                            heappush(queue, sign * place[t])
            sign = -sign


def _union(bits: Sequence[int], states: Iterable[int]) -> int:
    total = 0
    for s in states:
        total |= bits[s]
    return total
