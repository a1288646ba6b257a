"""End a command as undecided when its time is up, even during a call that never returns."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from exactmdp.deadline import CLOCK

_UNDECIDED = 3


def supervise(arguments: Sequence[str]) -> None:
    """Start the command's clock, and see to it that the system's timer gives exit status 3.

    A handler in Python runs only between calls into flint, which is soon enough for the default
    limit's long grace. For a limit that the user sets, this returns in a child process, which the
    timer kills at once. The parent only waits for it, and reports. Windows has neither.
    """
    if not hasattr(os, "fork"):
        return
    CLOCK.started = time.monotonic()
    signal.signal(signal.SIGALRM, lambda number, frame: _out_of_time())
    if not any(word.startswith("--timeout") for word in arguments):
        return
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it were ignored, the status would be lost
    parent_gone, parent_alive = os.pipe()
    try:
        child = os.fork()
    except OSError:
        return
    if child:
        _wait_for(child)
    os.close(parent_alive)
    _end_with(parent_gone)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _out_of_time() -> NoReturn:
    with suppress(OSError):
        os.write(2, b"undecided: the time ran out. Pass a larger --timeout.\n")
    os._exit(_UNDECIDED)


def _end_with(pipe: int) -> None:
    """Have the system signal this process when the pipe closes, as it does if the parent dies."""
    import fcntl

    with suppress(OSError):
        fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _wait_for(child: int) -> NoReturn:
    for passed_on in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(passed_on, lambda number, frame: os.kill(child, number))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGALRM:
        _out_of_time()
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to restore
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
        status = 128 - status
    os._exit(status)
