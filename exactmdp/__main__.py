"""The entry point of `exactmdp` and of `python -m exactmdp`."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    """Run the command line. Python would exit with 1, which means "no", if it failed to load."""
    # A large model is millions of acyclic objects, which the default collector rescans in vain.
    gc.set_threshold(2_000_000, 50, 50)
    try:
        from exactmdp.cli.supervisor import supervise

        supervise(sys.argv)
        from exactmdp.cli.main import main as run

        status = run()
        # Taking the interpreter apart would cost a small job a tenth of its time.
        atexit._run_exitfuncs()
        os._exit(status)
    except Exception:
        with suppress(Exception):
            sys.excepthook(*sys.exc_info())
            sys.stderr.write("This is a fault in exactmdp or in its installation.\n")
            sys.stderr.flush()
        os._exit(4)


if __name__ == "__main__":
    main()
