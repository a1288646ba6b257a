"""The `group` command."""

import click

from exactmdp import identifiability
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, timeout_option
from exactmdp.cli.output import progress
from exactmdp.equivalence.results import RewardClass
from exactmdp.equivalence.reward_classes import REWARD_CLASSES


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
