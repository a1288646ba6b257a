"""The replay command."""

from dataclasses import replace
from importlib import import_module

import click

from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, json_option, timeout_option
from exactmdp.cli.output import Exit, finish, print_result, progress, reading_notes
from exactmdp.render.readings import notes_of
from exactmdp.render.replay_latex import standalone
from exactmdp.replay_results import Replay


@click.command()
@click.argument("claims", nargs=-1, metavar="[CLAIM]...")
@click.option(
    "--on", nargs=2, type=FILE, metavar="P Q", help="Run the steps of Theorem 3.4 on these models."
)
@click.option("--steps", is_flag=True, help="Show the steps even when no claim is named.")
@click.option("--latex", is_flag=True, help="Print the steps as a whole LaTeX document.")
@click.option("--markdown", is_flag=True, help="Print the steps as Markdown.")
@click.option(
    "--plot", type=FILE, metavar="FILE", help="With claim 4.5, draw Figure 1 as .svg, .png or .pdf."
)
@json_option
@reading_options
@timeout_option
def replay(
    claims: tuple[str, ...],
    on: tuple[str, str] | None,
    steps: bool,
    latex: bool,
    markdown: bool,
    plot: str | None,
    as_json: bool,
    reader: Reader,
    timeout: float,
) -> None:
    """Derive the paper again, and check its algebra.

    With no CLAIM, replay them all and print the status of each. A CLAIM is a number such as 3.9,
    A.3 or 22, and its derivation is shown. Exits with 1 if a step fails.

    \b
    Example:
      exactmdp replay
      exactmdp replay 3.9 5.4 --latex > examples.tex
      exactmdp replay 4.5 --plot figure1.svg
      exactmdp example 3.9-p -o p.json
      exactmdp example 3.9-q -o q.json
      exactmdp replay --on p.json q.json
    """
    if latex + markdown + as_json > 1:
        raise click.UsageError("Give only one of --json, --latex and --markdown.")
    if plot is not None:
        from exactmdp.render import plots

        plots.check_plot_path(plot)
    pair = reader.pair(*on) if on else None
    # By name, because a checkout keeps proofs/ beside the package, where mypy does not look.
    proofs = import_module("exactmdp.proofs")
    with progress() as listener:
        result: Replay = proofs.replay(
            *claims, on=pair, discount=reader.discount, timeout=timeout, progress=listener
        )
    if plot is not None:
        plots.plot(result, plot)
    reading_notes(notes_of(result))
    if latex:
        click.echo(standalone(result))
    elif markdown:
        click.echo(result.markdown())
    else:
        print_result(replace(result, detailed=True) if steps else result, as_json)
    finish(Exit.DONE if result.passed else Exit.NO)
