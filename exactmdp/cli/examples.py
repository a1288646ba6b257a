"""The commands that write models: `example` and `gridworld`."""

import click

from exactmdp import builders
from exactmdp.cli.options import json_option, output_option
from exactmdp.cli.output import emit_model, print_blocks, print_json
from exactmdp.render.views.builders import catalogue_blocks, catalogue_document


def _names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in builders.EXAMPLES if name.startswith(typed)]


@click.command()
@click.argument("name", required=False, shell_complete=_names)
@output_option
@json_option
def example(name: str | None, output: str | None, as_json: bool) -> None:
    """Write a bundled model, or list them all.

    \b
    Example:
      exactmdp example
      exactmdp example taxicab -o taxicab.json
    """
    if name is not None:
        emit_model(builders.example(name), output)
    elif output is not None:
        raise click.UsageError("name the example to write. `exactmdp example` lists them.")
    elif as_json:
        print_json(catalogue_document())
    else:
        print_blocks(catalogue_blocks())
