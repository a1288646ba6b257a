"""Time limits and progress reports for work that can run long."""

import math
import time
from collections.abc import Callable
from numbers import Real

from exactmdp.deadline import CLOCK
from exactmdp.errors import InputError, OutOfBudget

DEFAULT_TIMEOUT = 300.0
_REPORT_EVERY = 0.25

Progress = Callable[[str], None]


class Budget:
    """A deadline, `seconds` from now or never, with an optional listener for progress."""

    def __init__(self, seconds: float | None = None, progress: Progress | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, Real) and seconds >= 0):
            raise InputError(f"the timeout is {seconds!r}; give a number of seconds, 0 or more.")
        now = time.monotonic()
        self._seconds = seconds
        self._deadline = math.inf if seconds is None else min(now + seconds, CLOCK.deadline)
        self._progress = progress
        self._next_report = now + _REPORT_EVERY

    @property
    def remaining(self) -> float:
        """The seconds left: infinite without a deadline, and never negative."""
        return max(0.0, self._deadline - time.monotonic())

    def check(self, status: str = "") -> None:
        """Raise `OutOfBudget` if the time is up, and now and then pass on `status`."""
        now = time.monotonic()
        if now >= self._deadline:
            doing = f" ({status})" if status else ""
            seconds = CLOCK.seconds if now >= CLOCK.deadline else self._seconds
            raise OutOfBudget(f"the budget of {seconds:g} s ran out{doing}")
        if status and self._progress and now >= self._next_report:
            self._next_report = now + _REPORT_EVERY
            self._progress(status)
