"""Limits that stop an exact result before it exhausts the memory."""

from math import inf

from exactmdp.errors import OutOfBudget
from exactmdp.tuning import TUNING

_ENTRY_BYTES = 48  # a short Python integer, its column, and a reference to each


class OutOfRoom(OutOfBudget):
    """A matrix has outgrown its `MemoryLimit`."""


class MemoryLimit:
    """Counts the entries of a growing matrix, and stops it before it exhausts the memory."""

    def __init__(self, most_entries: float = inf) -> None:
        self._most_entries = most_entries
        self._entries = self._bytes = 0

    def take(self, count: int, denominator: int) -> None:
        """Count more entries, each about as long as their denominator, or raise `OutOfRoom`."""
        self._entries += count
        self._bytes += count * (_ENTRY_BYTES + denominator.bit_length() // 8)
        if self._entries > self._most_entries or self._bytes > TUNING.most_matrix_bytes:
            raise OutOfRoom(
                f"an exact matrix grew too large to hold, at {self._entries:,} entries and "
                f"{self._bytes // 10**6:,} MB"
            )


def require_room(size: int, bits: int, bound: str = "over") -> None:
    """Refuse a vector of numbers so long that it would exhaust the memory."""
    if size * bits > TUNING.most_vector_bits:
        raise OutOfBudget(
            f"the exact solution has {size:,} numbers of {bound} {bits * 3 // 10:,} digits each, "
            "which is too much to hold"
        )
