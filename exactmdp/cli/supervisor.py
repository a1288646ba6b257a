"""Run a command in a child process, so that even a call that never returns ends as undecided."""

import os
import signal
import time
from contextlib import suppress
from typing import NoReturn

from exactmdp.deadline import CLOCK

_UNDECIDED = 3


def supervise() -> None:
    """Return in the child. The parent only waits for it, and then ends in the same way.

    Where there is no `fork`, the command runs unsupervised, under its budgets alone.
    """
    if not hasattr(os, "fork"):
        return
    started = time.monotonic()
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
    CLOCK.started = started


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
        with suppress(OSError):
            os.write(2, b"undecided: the time ran out. Pass a larger --timeout.\n")
        status = _UNDECIDED
    elif status < 0:
        with suppress(OSError):  # SIGKILL has no handler to restore
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
        status = 128 - status
    os._exit(status)
