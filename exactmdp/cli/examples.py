"""The commands that write models: `example` and `gridworld`."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from exactmdp import builders
from exactmdp.cli.inputs import set_option
from exactmdp.cli.options import (
    FILE,
    Command,
    clock_option,
    json_option,
    latex_option,
    output_option,
)
from exactmdp.cli.output import emit_model, print_blocks, print_json
from exactmdp.formats.files import decode, errors_in, read_bytes
from exactmdp.render.blocks import Headline, Table, Text

_PAPER = (
    "From Optimal Actions to World Models: Identifiability of Transition Kernels in Discounted MDPs"
)


def _number_option(name: str, default: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(name, default=default, show_default=True, metavar="NUMBER", help=meaning)


def _ranges(context: click.Context, parameter: click.Parameter, given: Sequence[str]) -> Any:
    ranges: dict[str, list[str]] = {}
    for item in given:
        name, _, ends = map(str.strip, item.partition("="))
        if ends.count(",") != 1 or name in ranges:
            raise click.BadParameter("give each name one range, as in c=-2,0.")
        ranges[name] = [end.strip() for end in ends.strip("[]").split(",")]
    return ranges


def _names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in builders.EXAMPLES if name.startswith(typed)]


@click.command()
@click.argument("name", required=False, shell_complete=_names)
@set_option
@output_option
@json_option
@latex_option
def example(
    name: str | None, set: str | None, output: str | None, as_json: bool, as_latex: bool
) -> None:
    """Write a bundled model, or list them all.

    \b
    Example:
      exactmdp example
      exactmdp example taxicab -o taxicab.json
    """
    if name is not None:
        emit_model(builders.example(name, set=set), output, as_json, as_latex)
    elif output is not None or as_latex or set:
        raise click.UsageError("name the example to write. `exactmdp example` lists them.")
    else:
        _list_examples(as_json)


def _list_examples(as_json: bool) -> None:
    rows = [[name, entry.about, entry.credit] for name, entry in builders.EXAMPLES.items()]
    if as_json:
        print_json({"examples": [dict(zip(("name", "about", "credit"), row)) for row in rows]})
        return
    table = Table("", ["name", "model", "source"], rows)
    hints = f'The paper is "{_PAPER}".', "Write one with: exactmdp example NAME -o FILE"
    print_blocks([Headline(f"{len(rows)} bundled models"), table, *map(Text, hints)])


@click.command()
@click.argument("path", metavar="MAP", type=FILE)
@_number_option("--discount", "9/10", "The model's discount.")
@_number_option("--slip", "0", "The probability of slipping to each side, at most 1/2.")
@_number_option("--restart", "0", "The probability that any step goes to a start cell instead.")
@_number_option("--goal-reward", "1", "What entering a goal pays.")
@_number_option("--trap-reward", "-1", "What entering a trap pays.")
@_number_option("--step-reward", "0", "What every move pays besides.")
@click.option(
    "--parameter",
    "parameters",
    metavar="NAME=LOW,HIGH",
    multiple=True,
    callback=_ranges,
    help="The range of a name that the numbers use, as in c=-2,0.",
)
@set_option
@clock_option
@output_option
@json_option
@latex_option
def gridworld(
    path: str, set: str | None, output: str | None, as_json: bool, as_latex: bool, **numbers: Any
) -> None:
    """Build a model from a map: . floor, # wall, S start, G goal, T trap.

    Any of the numbers may be an expression in parameters, such as p or 1/10 + p^2.

    \b
    Example:
      printf 'S..\\n.#T\\n..G\\n' > map.txt
      exactmdp gridworld map.txt --slip 1/10 -o grid.json
      exactmdp solve grid.json
    """
    with errors_in(path):
        drawing = decode(read_bytes(path))
    emit_model(builders.gridworld(drawing, set=set, **numbers), output, as_json, as_latex)
