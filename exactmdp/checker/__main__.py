"""`python -S -m checker CERTIFICATE` exits with 0 if it is valid and 1 if it is refused.

A file or a stream that fails gives 2, a lack of memory 3, and a fault in the checker 4.
"""

import gc
import os
import signal
import sys
from contextlib import suppress

from . import Refused, check
from .guards import quote


def complain(message: str, status: int) -> int:
    """Explain a status on standard error, which may itself be closed or full."""
    with suppress(OSError):
        if sys.stderr is not None:
            print(message, file=sys.stderr, flush=True)
    return status


def answer(text: str, status: int) -> int:
    """Print a verdict, and return its status only if it was delivered."""
    if sys.stdout is None:
        return complain("standard output: cannot write: it is closed.", 2)
    try:
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        print(text, flush=True)
    except OSError as error:
        return complain(f"standard output: cannot write: {error.strerror}.", 2)
    return status


def main(arguments: list[str]) -> int:
    """Print the claim that was verified, or the reason for refusing it."""
    if len(arguments) != 1 or arguments[0] in ("-h", "--help"):
        return complain("usage: python -S -m checker CERTIFICATE", 2)
    name = arguments[0]
    try:
        with open(0 if name == "-" else name, "rb") as stream:
            data = stream.read()
    except OSError as error:
        return complain(f"cannot read {quote(name)}: {error.strerror}.", 2)
    try:
        return answer("\n".join(["valid", *check(data).claim]), 0)
    except Refused as refusal:
        return answer(f"refused: {refusal}.", 1)


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a long claim may be piped into `head`
    gc.disable()  # a large model is millions of objects without a cycle
    try:
        status = main(sys.argv[1:])
    except MemoryError:
        status = complain("undecided: the memory ran out.", 3)
    except Exception as error:
        status = complain(f"a fault in the checker: {error!r}", 4)
    os._exit(status)  # Python would flush a failed stream again, and change the status
