"""The command that counts a log of transitions into a model."""

from typing import get_args

import click

from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, json_option, latex_option, output_option, timeout_option
from exactmdp.cli.output import emit_model, progress, reading_notes
from exactmdp.formats import estimation
from exactmdp.model.counting import Unseen


@click.command()
@click.argument("log", type=FILE)
@click.option(
    "--like", type=FILE, metavar="MODEL", help="Take the labels, discount and episode ends from it."
)
@click.option(
    "--unseen", type=click.Choice(get_args(Unseen)), help="What a pair that is never seen does."
)
@output_option
@reading_options
@timeout_option
@json_option
@latex_option
def estimate(
    log: str,
    like: str | None,
    unseen: Unseen | None,
    output: str | None,
    reader: Reader,
    timeout: float,
    as_json: bool,
    as_latex: bool,
) -> None:
    """Count a log of transitions into a model.

    Each row of LOG has a state, an action and a next state, and perhaps a reward and the flags
    terminated, done or truncated. --columns applies to LOG, and the repairs to MODEL.

    \b
    Example:
      printf 'state,action,next\\nx,go,x\\nx,go,y\\ny,go,x\\n' > log.csv
      exactmdp estimate log.csv --discount 9/10
    """
    if log == like == "-":
        raise click.UsageError('Standard input ("-") can stand for only one file.')
    if reader.terminal_reward is not None:
        raise click.UsageError("--terminal-reward has no effect here. Give it when solving.")
    for name, value in reader.options.items():
        if value and like is None and name not in ("discount", "columns", "as_written"):
            flag = name.replace("_", "-")
            raise click.UsageError(f"--{flag} applies to the model of --like, which is not given.")
    for_model = reader._replace(options=reader.options | {"columns": None})
    with progress() as listener:
        kernel = estimation.estimate(
            log,
            like=None if like is None else for_model.model(like),
            unseen=unseen,
            discount=reader.discount,
            columns=reader.options.get("columns"),
            as_written=reader.options.get("as_written", False),
            timeout=timeout,
            progress=listener,
        )
    reader.done()
    reading_notes(kernel.notes)
    emit_model(kernel, output, as_json, as_latex)
