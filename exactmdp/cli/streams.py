"""Standard streams whose failure, wherever it is met, cannot be taken for an answer."""

import errno
import io
import os
import sys
from collections.abc import Callable
from typing import Any

from exactmdp.cli.output import Exit, note
from exactmdp.deadline import CLOCK


class _Outlet(io.RawIOBase):
    """The bytes of a standard stream, which is None if the process began with it closed."""

    def __init__(self, stream: Any, on_failure: Callable[[str], None]) -> None:
        self._raw = stream and getattr(stream.buffer, "raw", stream.buffer)
        self._on_failure = on_failure

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._raw and self._raw.isatty())

    def fileno(self) -> int:
        return int(self._raw.fileno()) if self._raw else super().fileno()

    def write(self, data: Any) -> int:
        reason = "it is closed"
        if self._raw:
            try:
                with CLOCK.paused():
                    written = self._raw.write(data)
                if written is not None:
                    return int(written)
                reason = os.strerror(errno.EAGAIN)
            except OSError as error:
                reason = str(error.strerror)
        self._on_failure(reason)
        return len(data)


def _guarded(stream: Any, on_failure: Callable[[str], None]) -> io.TextIOWrapper:
    return io.TextIOWrapper(
        io.BufferedWriter(_Outlet(stream, on_failure)),
        encoding=stream.encoding if stream else "utf-8",
        errors="backslashreplace",
        line_buffering=True,
    )


def _give_up(reason: str) -> None:
    note(f"standard output: cannot write: {reason}.")
    os._exit(Exit.BAD_INPUT)  # an exception could be caught, or be ignored in the last flush


def guard_streams() -> None:
    """End the process if the answer cannot be written, and carry on if a note cannot."""
    sys.stderr = _guarded(sys.stderr, lambda reason: None)
    sys.stdout = _guarded(sys.stdout, _give_up)
