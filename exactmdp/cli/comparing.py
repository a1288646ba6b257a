"""`compare`."""

import os

import click
from click.core import ParameterSource

from exactmdp import equivalence
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.families import FamilyChoice, family_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, timeout_option
from exactmdp.cli.output import Exit, finish, progress
from exactmdp.equivalence.reward_classes import REWARD_CLASSES
from exactmdp.model.parameters import needs_numbers
from exactmdp.render.blocks import Text


@click.command()
@click.argument("first", metavar="P", type=FILE)
@click.argument("second", metavar="Q", type=FILE)
@click.option(
    "--rewards",
    type=click.Choice([*REWARD_CLASSES, "all"]),
    default="state-action",
    show_default=True,
    help="The class of rewards: r(s,a), r(s), r(s,a,s'), or each in turn.",
)
@click.option(
    "--all-discounts",
    is_flag=True,
    help="List the discounts at which the kernels are state-action equivalent.",
)
@family_options()
@timeout_option
@answer_options("certificate", "plot", "report")
@reading_options
def compare(
    first: str,
    second: str,
    rewards: str,
    all_discounts: bool,
    family: FamilyChoice,
    timeout: float,
    answer: Answer,
    reader: Reader,
) -> None:
    """Decide whether P and Q give the same optimal actions for every reward.

    With --reward, --tasks, --goals or --features, decide it for those rewards only.

    Exits with 0 if they do, 1 if they differ in any class asked for, and 3 if undecided.

    \b
    Example:
      exactmdp example 5.4-p -o p.json
      exactmdp example 5.4-q -o q.json
      exactmdp compare p.json q.json --rewards all
      exactmdp compare p.json q.json --goals
    """
    typed = click.get_current_context().get_parameter_source("rewards") != ParameterSource.DEFAULT
    if family.kinds and typed:
        raise click.UsageError(f"Give a class with --rewards, or --{family.kinds[0]}, not both.")
    if family.reward in (*REWARD_CLASSES, "all") and not os.path.exists(str(family.reward)):
        raise click.UsageError(f"--reward takes a file. Did you mean --rewards {family.reward}?")
    if all_discounts and (answer.certificate or answer.plot or answer.report):
        raise click.UsageError("--all-discounts has no certificate, plot or report.")
    P, Q = reader.pair(first, second, any_discount=all_discounts)
    symbolic = P.is_symbolic or Q.is_symbolic
    if symbolic and (answer.certificate or answer.plot or answer.report):
        raise needs_numbers(P.parameters)
    given = family.read(reader, [P, Q])
    with progress() as listener:
        result = equivalence.compare(  # type: ignore[call-overload]
            P, Q, rewards, all_discounts=all_discounts, timeout=timeout, progress=listener, **given
        )
    if not isinstance(result, equivalence.Comparison | equivalence.Comparisons):
        answer.emit(result, [P, Q])
        return
    results = result.results if isinstance(result, equivalence.Comparisons) else (result,)
    measured = {"state-action", *REWARD_CLASSES["state-action"].implies}
    separated = {r.rewards for r in results if r.verdict == "different"}
    hints = [_distance_hint(first, second, reader)] if separated & measured and not symbolic else []
    answer.emit(result, [P, Q], hints)
    if separated:
        finish(Exit.NO)
    if any(r.verdict == "undecided" for r in results):
        finish(Exit.UNDECIDED)


def _distance_hint(first: str, second: str, reader: Reader) -> Text:
    """Name the command that measures the same two kernels, read in the same way."""
    import shlex

    words = ["exactmdp", "distance", first, second]
    for name, value in sorted(reader.options.items()):
        if value:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return Text(f"To see how far from equivalent they are: {shlex.join(words)}")
