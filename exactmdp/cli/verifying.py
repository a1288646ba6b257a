"""`verify`."""

from pathlib import Path
from typing import Literal

import click

from exactmdp import certificates
from exactmdp.cli.families import FamilyChoice, family_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, clock_option, json_option
from exactmdp.cli.output import Exit, finish, note, print_blocks, print_json
from exactmdp.render import document
from exactmdp.render.views import certificates as view


@click.command()
@click.argument("certificate", metavar="CERT", type=FILE)
@click.argument("more", metavar="[--against FILE...]", nargs=-1, type=FILE)
@click.option(
    "--against",
    type=FILE,
    metavar="FILE...",
    multiple=True,
    help="Also confirm that the certificate is about these model files.",
)
@family_options()
@click.option(
    "--expect",
    type=click.Choice(["equivalent", "different"]),
    help="Refuse the certificate unless each of its verdicts is this one.",
)
@json_option
@clock_option
@reading_options
def verify(
    certificate: str,
    more: tuple[str, ...],
    against: tuple[str, ...],
    family: FamilyChoice,
    expect: Literal["equivalent", "different"] | None,
    as_json: bool,
    reader: Reader,
) -> None:
    """Check a certificate with the independent checker, and print the claim that it proves.

    Exits with 0 if it is valid, and 1 if it is refused. Long lists and numbers are cut short;
    --json has the whole claim. With --against, a family option names the rewards that it should
    be about.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      exactmdp example 3.9-q -o q.json
      exactmdp compare p.json q.json --certificate proof.json
      exactmdp verify proof.json --against p.json q.json
    """
    # An option of click's takes one value, so the files after the first arrive as arguments.
    if more and not against:
        raise click.UsageError("Give one certificate. Model files go after --against.")
    files = [*against, *more]
    if [certificate, *files, family.reward, family.tasks, family.features].count("-") > 1:
        raise click.UsageError('Standard input ("-") can stand for only one file.')
    # A path, unlike text, is never taken for the certificate itself.
    result = certificates.verify(
        certificate if certificate == "-" else Path(certificate),
        files,
        reward=family.reward,
        tasks=family.tasks,
        goals=family.goals,
        features=family.features,
        weights=family.ranges,
        expect=expect,
        terminal_reward=reader.terminal_reward,
        **reader.options,
    )
    reader.done("reward", "tasks", "features")
    if result.notes:
        note(*result.notes)
    if as_json:
        print_json(document(result))
    else:
        print_blocks([view.headline(result)])
        for line in view.claim_summary(result):
            click.echo(line)
    finish(Exit.DONE if result.valid else Exit.NO)
