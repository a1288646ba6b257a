"""The `regions` command."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from textwrap import indent

import click

from exactmdp import cones
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, timeout_option
from exactmdp.cli.output import Exit, finish, print_blocks, progress, reading_notes
from exactmdp.cones import Listing, Region, Regions
from exactmdp.formats.json_layout import json_text
from exactmdp.render import document
from exactmdp.render.blocks import MAX_ROWS, Headline
from exactmdp.render.readings import notes_of
from exactmdp.render.views import cones as view
from exactmdp.render.views.model import echo


@click.command()
@click.argument("model", type=FILE)
@click.option("--policy", type=FILE, metavar="FILE", help="Show this policy's region alone.")
@click.option("--reward", type=FILE, metavar="FILE", help="Only regions with this state reward.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Stop after N regions.")
@timeout_option
@answer_options("plot")
@reading_options
def regions(
    model: str,
    policy: str | None,
    reward: str | None,
    limit: int | None,
    timeout: float,
    answer: Answer,
    reader: Reader,
) -> None:
    """List the regions of state rewards on which one policy is optimal.

    The full-dimensional regions cover all rewards, and are printed as they are found. One
    policy's region is shown whatever its dimension. The exit status is 3 if --timeout or --limit
    cuts the list short.

    \b
    Example:
      exactmdp example 5.4-p -o p.json
      exactmdp regions p.json
    """
    kernel = reader.model(model)
    pi = None if policy is None else reader.policy(policy, kernel)
    r = None if reward is None else reader.reward(reward, kernel)
    whole = answer.as_latex or answer.plot is not None
    with progress() as listener:
        # On a terminal, a long list is its own progress.
        listener = listener if whole or not sys.stdout.isatty() else None
        query = cones.regions(kernel, pi, r, timeout=timeout, progress=listener)
        reading_notes(notes_of(query))
        stream = query.stream(limit)
        head = list(islice(stream, None if whole else MAX_ROWS + 1))
        streaming = not whole and len(head) > MAX_ROWS
        if streaming:
            reason = (_stream_json if answer.as_json else _stream_text)(query, chain(head, stream))
    if not streaming:
        listing = Listing.of(query, head)
        answer.emit(listing, [kernel])
        reason = listing.reason
    finish(Exit.DONE if reason is None else Exit.UNDECIDED)


def _stream_text(query: Regions, items: Iterator[Region | str]) -> str | None:
    print_blocks([Headline("many regions; their number follows the list"), echo(query.kernel)])
    count, reason = 0, None
    for item in items:
        if isinstance(item, str):
            reason = item
        else:
            count += 1
            click.echo()
            print_blocks(view.region_blocks(query, item, count))
    click.echo()
    print_blocks([view.headline(query, count, reason)])
    return reason


def _stream_json(query: Regions, items: Iterator[Region | str]) -> str | None:
    """Print one document piece by piece, so that the regions are never all in memory."""
    kernel = query.kernel
    notes = reading_notes(notes_of(query))
    read = {"states": kernel.states, "discount": kernel.discount, "notes": notes}
    click.echo(json_text(read).removesuffix("\n}\n") + ',\n  "regions": [', nl=False)
    separator, reason = "\n", None
    for item in items:
        if isinstance(item, str):
            reason = item
        else:
            click.echo(separator + indent(json_text(document(item)).rstrip(), "    "), nl=False)
            separator = ",\n"
    click.echo("\n  ]," + json_text(view.ending(reason)).removeprefix("{"), nl=False)
    return reason
