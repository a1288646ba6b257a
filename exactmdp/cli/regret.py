"""`regret`."""

from importlib import import_module

import click

from exactmdp import losses
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.families import FamilyChoice, family_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, timeout_option
from exactmdp.cli.output import Exit, finish, progress
from exactmdp.deadline import CLOCK
from exactmdp.render.plots import can_plot


@click.command()
@click.argument("first", metavar="P", type=FILE)
@click.argument("second", metavar="Q", type=FILE)
@family_options()
@click.option("--start", metavar="STATE", help="Take the loss at this state, not at the worst.")
@click.option("--at-most", metavar="X", help="Exit with 0 if the regret is at most X, 1 if not.")
@timeout_option
@answer_options("certificate", "plot", "report")
@reading_options
def regret(
    first: str,
    second: str,
    family: FamilyChoice,
    start: str | None,
    at_most: str | None,
    timeout: float,
    answer: Answer,
    reader: Reader,
) -> None:
    """Say what planning in the model Q loses when P is true.

    For a family of rewards, give the exact worst loss. With none, give a proved bracket over every
    reward r(s,a) in [0, 1], which is valid even if the time runs out. With --at-most, exit with 3
    if X lies inside the bracket.

    \b
    Example:
      exactmdp example 5.4-p -o p.json
      exactmdp example 5.4-q -o q.json
      exactmdp regret p.json q.json --discount 1/2
    """
    if family.features is not None and answer.certificate is not None:
        raise click.UsageError("The regret over --features has no certificate.")
    P, Q = reader.pair(first, second)
    rewards = family.read(reader, [P, Q])
    if (answer.plot or answer.report) and can_plot():
        import_module("exactmdp.render.plots.losses")  # the search may use all the time left
    with progress() as listener:
        result = losses.regret(
            P, Q, start=start, at_most=at_most, timeout=timeout, progress=listener, **rewards
        )
    with CLOCK.paused():  # a search that ran to the limit still has its answer
        answer.emit(result, [P, Q])
    if result.verdict in ("no", "undecided"):
        finish(Exit.NO if result.verdict == "no" else Exit.UNDECIDED)
