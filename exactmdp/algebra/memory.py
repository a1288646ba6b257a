"""Limits that stop an exact result before it exhausts the memory."""

from math import inf

from exactmdp.errors import OutOfBudget

_MOST_BYTES = 2 * 10**9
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
        if self._entries > self._most_entries or self._bytes > _MOST_BYTES:
            raise OutOfRoom(
                f"an exact matrix grew too large to hold, at {self._entries:,} entries and "
                f"{self._bytes // 10**6:,} MB"
            )
