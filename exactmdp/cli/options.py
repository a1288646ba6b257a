"""Options that several commands share."""

import functools
import math
import os
from collections.abc import Callable
from typing import Any

import click

from exactmdp.budget import DEFAULT_TIMEOUT
from exactmdp.deadline import CLOCK

Command = Callable[..., None]

FILE = click.Path(allow_dash=True, readable=False)
"""A file name, which shell completion completes. The readers report what is wrong with it."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
latex_option = click.option("--latex", "as_latex", is_flag=True, help="Print a LaTeX fragment.")


def _start_clock(context: click.Context, parameter: click.Parameter, seconds: float) -> float:
    CLOCK.limit(seconds)
    return seconds


_timeout = functools.partial(
    click.option,
    "--timeout",
    type=click.FloatRange(min=0),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    callback=_start_clock,
    metavar="SECONDS",
    help="Give up as undecided after this long, loading and printing included.",
)
timeout_option = _timeout()
clock_option = _timeout(expose_value=False, default=math.inf, show_default=False)
"""--timeout for a command whose work keeps no budget of its own, and has no limit by default."""
reward_option = click.option(
    "--reward", type=FILE, metavar="FILE", help="A reward file, which replaces the model's own."
)


def protect_inputs(output: str) -> None:
    """Refuse an output option that would replace another of the command's files."""
    context = click.get_current_context()
    given = {p.name: context.params[str(p.name)] for p in context.command.params if p.type is FILE}
    paths = {name: os.path.realpath(x) for name, x in given.items() if x not in (None, "-")}
    if "-" in given.values() and os.path.isfile("/dev/stdin"):
        paths["-"] = os.path.realpath("/dev/stdin")
    if output in paths and list(paths.values()).count(paths[output]) > 1:
        raise click.UsageError(f"--{output} would replace another file of this command.")


def require_own_file(output: str) -> None:
    """Refuse standard output too, for a file that is written beside the answer."""
    if click.get_current_context().params[output] == "-":
        raise click.UsageError(f"--{output} needs a file: the answer goes to standard output.")
    protect_inputs(output)


def output_option(command: Command) -> Command:
    """Add -o to a command that writes a model."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        protect_inputs("output")
        command(**given)

    meaning = "Write here, not to standard output."
    return click.option("-o", "--output", type=FILE, metavar="FILE", help=meaning)(run)
