"""The commands `identify`, `distance` and `group`."""

from typing import Any

import click

from exactmdp import identifiability
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, timeout_option
from exactmdp.cli.output import progress
from exactmdp.equivalence.results import RewardClass
from exactmdp.equivalence.reward_classes import REWARD_CLASSES

_within_option = click.option(
    "--within",
    metavar="EPS",
    help="Give proved enclosures at most EPS wide, in place of exact values. It is much quicker.",
)


@click.command()
@click.argument("model", type=FILE)
@click.option(
    "--rewards",
    type=click.Choice(["state-action", "transition"]),
    default="state-action",
    show_default=True,
    help="The rewards for which the optimal actions are known.",
)
@click.option("--dimension", is_flag=True, help="Give the dimension of the kernel's class.")
@click.option("--bounds", is_flag=True, help="Give the range of every probability over the class.")
@click.option("--state", multiple=True, metavar="STATE", help="Bound only this state's rows.")
@click.option("--row", nargs=2, multiple=True, metavar="STATE ACTION", help="Bound only this row.")
@click.option(
    "--entry", nargs=3, multiple=True, metavar="STATE ACTION NEXT", help="Bound only this entry."
)
@_within_option
@timeout_option
@reading_options
@answer_options("certificate", "plot", "alternative")
def identify(model: str, bounds: bool, reader: Reader, answer: Answer, **options: Any) -> None:
    """Decide whether its optimal actions determine a kernel.

    If they do not, show another kernel with the same optimal actions for every reward. The options
    --state, --row and --entry imply --bounds, and can be repeated.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      exactmdp identify p.json --dimension --row 0 a
    """
    P = reader.model(model)
    chosen = [place for name in ("state", "row", "entry") for place in options.pop(name)]
    with progress() as listener:
        result = identifiability.identify(P, bounds=chosen or bounds, progress=listener, **options)
    answer.emit(result, [P])


@click.command()
@click.argument("first", type=FILE, metavar="P")
@click.argument("second", type=FILE, metavar="Q")
@_within_option
@timeout_option
@reading_options
@answer_options("certificate", "plot", "nearest")
def distance(first: str, second: str, reader: Reader, answer: Answer, **options: Any) -> None:
    """Measure how far Q is from being equivalent to P.

    The distance is the total variation, in the worst row, from Q to the nearest kernel that is
    state-action equivalent to P. It bounds what is lost by planning with Q when P is true.

    \b
    Example:
      exactmdp example 5.4-p -o p.json
      exactmdp example 5.4-q -o q.json
      exactmdp distance p.json q.json --discount 1/2
    """
    P, Q = reader.pair(first, second)
    with progress() as listener:
        result = identifiability.distance(P, Q, progress=listener, **options)
    answer.emit(result, [P, Q])


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
@click.option(
    "--rewards",
    type=click.Choice(list(REWARD_CLASSES)),
    default="state-action",
    show_default=True,
    help="The equivalence by which to sort.",
)
@timeout_option
@reading_options
@answer_options()
def group(
    files: tuple[str, ...], rewards: RewardClass, timeout: float, reader: Reader, answer: Answer
) -> None:
    """Sort kernels into classes with the same optimal actions.

    The files must have the same states, actions and discount.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      exactmdp example 3.9-q -o q.json
      exactmdp group p.json q.json
    """
    names = list(dict.fromkeys(files))
    kernels = dict(zip(names, reader.models(names)))
    with progress() as listener:
        result = identifiability.group(kernels, rewards, timeout=timeout, progress=listener)
    answer.emit(result, list(result.kernels.values()))
