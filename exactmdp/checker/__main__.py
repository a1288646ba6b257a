"""`python -S -m checker CERTIFICATE` exits with 0 if it is valid and 1 if it is refused."""

import gc
import signal
import sys

from . import Refused, check
from .guards import quote


def main(arguments: list[str]) -> int:
    """Print the claim that was verified, or the reason for refusing it."""
    if len(arguments) != 1 or arguments[0] in ("-h", "--help"):
        print("usage: python -S -m checker CERTIFICATE", file=sys.stderr)
        return 2
    name = arguments[0]
    try:
        with open(0 if name == "-" else name, "rb") as stream:
            data = stream.read()
    except OSError as error:
        print(f"cannot read {quote(name)}: {error.strerror}.", file=sys.stderr)
        return 2
    try:
        print("valid", *check(data).claim, sep="\n")
    except Refused as refusal:
        print(f"refused: {refusal}.")
        return 1
    return 0


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a long claim may be piped into `head`
    gc.disable()  # a large model is millions of objects without a cycle
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(main(sys.argv[1:]))
