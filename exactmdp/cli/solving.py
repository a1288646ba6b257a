"""The commands about one model and one reward: `solve`, `evaluate` and `sweep`."""

from typing import Any

import click

from exactmdp import solving
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, reward_option, timeout_option
from exactmdp.cli.output import Exit, finish, progress
from exactmdp.render.blocks import Text

model_argument = click.argument("model", type=FILE)
minimize_option = click.option("--minimize", is_flag=True, help="Read the reward as a cost.")


def _as_asked(options: dict[str, Any]) -> dict[str, Any]:
    """Leave the objective to the model where --minimize is absent."""
    return options | {"minimize": options["minimize"] or None}


@click.command()
@model_argument
@reward_option
@minimize_option
@click.option(
    "--actions-only", is_flag=True, help="Prove the optimal actions, and only bound the values."
)
@click.option("--horizon", type=int, metavar="T", help="Solve for T steps, by backward induction.")
@timeout_option
@answer_options("certificate", "plot")
@reading_options
def solve(model: str, reward: str | None, reader: Reader, answer: Answer, **options: Any) -> None:
    """Find the exact optimal values and every optimal action.

    \b
    Example:
      exactmdp example taxicab -o taxicab.json
      exactmdp solve taxicab.json
      exactmdp solve taxicab.json --discount 16/115    # two actions tie
      exactmdp solve taxicab.json --discount 1 --horizon 3
    """
    kernel = reader.model(model, reward)
    given = reader.reward(reward, kernel, options["minimize"])
    with progress() as listener:
        result = solving.solve(kernel, given, progress=listener, **_as_asked(options))
    answer.emit(result, [kernel])
    finish(Exit.UNDECIDED if result.undecided else Exit.DONE)


@click.command()
@model_argument
@click.option("--policy", type=FILE, metavar="FILE", required=True, help="The policy file.")
@reward_option
@click.option(
    "--start",
    metavar="START",
    help='A state, "uniform", or a file of state -> probability. Adds the return and occupancy.',
)
@minimize_option
@timeout_option
@answer_options()
@reading_options
def evaluate(
    model: str,
    policy: str,
    reward: str | None,
    start: str | None,
    reader: Reader,
    answer: Answer,
    **options: Any,
) -> None:
    """Find a policy's exact values and advantages, and whether it is optimal.

    \b
    Example:
      exactmdp example taxicab -o taxicab.json
      echo '{"A": "cruise", "B": "stand", "C": {"cruise": "1/2", "stand": "1/2"}}' > policy.json
      exactmdp evaluate taxicab.json --policy policy.json --start A
    """
    kernel = reader.model(model, reward)
    given = reader.policy(policy, kernel), reader.reward(reward, kernel, options["minimize"])
    origin = reader.start(start, kernel)
    with progress() as listener:
        result = solving.evaluate(
            kernel, *given, start=origin, progress=listener, **_as_asked(options)
        )
    occupancy = "" if kernel.discount == 1 else " and the discounted occupancy"
    hint = Text(f"Pass --start for the expected return{occupancy}.")
    answer.emit(result, [kernel], [hint] if start is None else [])


@click.command()
@model_argument
@click.option("--over", metavar="NAME", help="The parameter that varies, instead of the discount.")
@reward_option
@minimize_option
@timeout_option
@answer_options("plot")
@reading_options
def sweep(
    model: str, over: str | None, reward: str | None, reader: Reader, answer: Answer, **options: Any
) -> None:
    """Find every optimal action at every discount, or every value of a parameter.

    The values at which they change are exact. Without --over, the model needs no discount, and
    any that it has is not used.

    \b
    Example:
      exactmdp example taxicab -o taxicab.json
      exactmdp sweep taxicab.json
    """
    from exactmdp.solving.sweeps import for_any_discount, swept_parameter

    kernel = reader.model(model, reward)
    over = swept_parameter(kernel, over)
    reading = for_any_discount(kernel) if over is None else kernel
    if over is None:  # the discount of a reward file is as moot as the model's
        reader = reader._replace(options=reader.options | {"discount": reading.discount})
    given = reader.reward(reward, reading, options["minimize"])
    with progress() as listener:
        result = solving.sweep(kernel, given, over=over, progress=listener, **_as_asked(options))
    answer.emit(result, [kernel])
