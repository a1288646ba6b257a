"""The commands that check and rewrite model files."""

import click

from exactmdp import formats
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, clock_option, json_option, latex_option, output_option
from exactmdp.cli.output import Exit, emit_model, finish, note, print_result, reading_notes
from exactmdp.formats.rename_files import with_new_labels
from exactmdp.render.readings import notes_of


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
@reading_options
@clock_option
@json_option
def validate(files: tuple[str, ...], reader: Reader, as_json: bool) -> None:
    """List every problem in each model file.

    Exits with 1 if any file has one, or else with 2 if any cannot be opened. A file without a
    discount needs --discount.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      exactmdp validate p.json
    """
    result = formats.validate(files, **reader.options)
    if result:
        reader.done()
    reading_notes(notes_of(result))
    print_result(result, as_json)
    if not result and not any(report.opened and report.problems for report in result.files):
        finish(Exit.BAD_INPUT)
    finish(Exit.DONE if result else Exit.NO)


@click.command()
@click.argument("file", type=FILE)
@click.option("--rename", type=FILE, metavar="FILE", help="New labels for states and actions.")
@output_option
@reading_options
@clock_option
@json_option
@latex_option
def convert(
    file: str, rename: str | None, output: str | None, reader: Reader, as_json: bool, as_latex: bool
) -> None:
    """Write any readable model as an exact model file.

    The extension of -o picks the format: .json, .yaml, .csv, .tsv, .npz or .npy. Standard output
    gets JSON. The file of --rename holds {"states": {old: new}, "actions": {old: new}}.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      exactmdp convert p.json -o p.csv
    """
    if file == rename == "-":
        raise click.UsageError('Standard input ("-") can stand for only one file.')
    emit_model(with_new_labels(reader.model(file), rename), output, as_json, as_latex)
    if reader.terminal_reward:
        note("A model file does not hold --terminal-reward. Pass it again when solving.")
