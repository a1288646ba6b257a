"""The time limit of a whole command, loading and printing included.

Every `Budget` ends by this limit, so work normally stops by itself and reports what it has. A call
into flint cannot be interrupted, so shortly afterwards the operating system's timer ends the
process, and `cli/supervisor.py` reports that. A Python caller never has this limit.
"""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LEAST_GRACE = 0.8  # seconds, in which to print what there is
_GRACE = 0.16  # as a share of a long limit
_LONGEST_TIMER = 10**8


class CommandClock:
    """The moment at which the process began, if a supervisor watches it, and the `deadline`."""

    def __init__(self) -> None:
        self.started: float | None = None
        self.seconds = self.deadline = math.inf

    def limit(self, seconds: float) -> None:
        """Give a supervised command this long, counted from its start."""
        if self.started is not None and seconds < _LONGEST_TIMER:
            self.seconds, self.deadline = seconds, self.started + seconds
            grace = max(_LEAST_GRACE, _GRACE * seconds)
            _set_timer(self.deadline + grace - time.monotonic())

    def stop(self) -> None:
        """Let the command end in its own time, as its answer is out."""
        if self.deadline < math.inf:
            signal.setitimer(signal.ITIMER_REAL, 0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold the timer, so that it cuts short neither a file nor a write to a slow reader."""
        left = signal.setitimer(signal.ITIMER_REAL, 0)[0] if self.deadline < math.inf else 0
        try:
            yield
        finally:
            if left:
                _set_timer(left)


def _set_timer(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.05))


CLOCK = CommandClock()
