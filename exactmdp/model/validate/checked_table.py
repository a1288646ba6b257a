"""Transitions that were validated in bulk, on their way to a `Kernel`."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from exactmdp.algebra.rows import Row, entries
from exactmdp.frozen import LazyMap
from exactmdp.model.space import Space


class CheckedTable(Mapping[str, Mapping[str, Mapping[str, Fraction]]]):
    """State -> action -> row, over rows that are known to be canonical distributions."""

    def __init__(self, space: Space, rows: Sequence[Row], terminal: frozenset[str]) -> None:
        self.space, self.rows, self.terminal = space, rows, terminal

    def __getitem__(self, state: str) -> Mapping[str, Mapping[str, Fraction]]:
        s = self.space.index[state]
        return LazyMap(dict(zip(self.space.actions[s], self.space.rows_at(s))), self._row)

    def _row(self, i: int) -> Mapping[str, Fraction]:
        return {self.space.states[c]: p for c, p in entries(self.rows[i]).items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self.space.states)

    def __len__(self) -> int:
        return len(self.space.states)
