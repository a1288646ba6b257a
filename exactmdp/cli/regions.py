"""The `regions` command."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from types import ModuleType
from typing import Any

import click

from exactmdp import cones
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.families import FamilyChoice, family_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, timeout_option
from exactmdp.cli.output import Exit, finish, print_blocks, progress, reading_notes
from exactmdp.cones import Listing, Regions, RegionStream
from exactmdp.cones.weights.results import WeightListing, WeightRegions
from exactmdp.formats.json_layout import json_pieces
from exactmdp.render import document
from exactmdp.render.blocks import MAX_ROWS, Headline
from exactmdp.render.readings import envelope, notes_of
from exactmdp.render.views import cones as cones_view, weights as weights_view
from exactmdp.render.views.model import echo


@click.command()
@click.argument("model", type=FILE)
@click.option("--policy", type=FILE, metavar="FILE", help="Show this policy's region alone.")
@click.option("--reward", type=FILE, metavar="FILE", help="Only regions with this state reward.")
@family_options("features")
@click.option(
    "--start",
    metavar="STATE|uniform|FILE",
    help="With --features, list the convex coverage set at this state or distribution.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Stop after N regions.")
@timeout_option
@answer_options("plot")
@reading_options
def regions(
    model: str,
    policy: str | None,
    reward: str | None,
    family: FamilyChoice,
    start: str | None,
    limit: int | None,
    timeout: float,
    answer: Answer,
    reader: Reader,
) -> None:
    """List the regions of state rewards, or of weights, on which one policy is optimal.

    The full-dimensional regions cover all rewards, and are printed as they are found. One
    policy's region is shown whatever its dimension. With --features the regions are those of the
    weights. The exit status is 3 if --timeout or --limit cuts the list short.

    \b
    Example:
      exactmdp example 5.4-p -o p.json
      exactmdp regions p.json
    """
    kernel = reader.model(model)
    pi = None if policy is None else reader.policy(policy, kernel)
    r = None if reward is None else reader.reward(reward, kernel)
    given: Any = {**family.read(reader, [kernel]), "start": reader.start(start, kernel)}
    whole = answer.as_latex or answer.plot is not None
    with progress() as listener:
        # On a terminal, a long list is its own progress.
        listener = listener if whole or not sys.stdout.isatty() else None
        query = cones.regions(kernel, pi, r, **given, timeout=timeout, progress=listener)
        reading_notes(notes_of(query))
        stream = RegionStream(query, limit)
        head = list(islice(stream, None if whole else MAX_ROWS + 1))
        streaming = not whole and len(head) > MAX_ROWS
        if streaming and answer.as_json:
            for piece in json_pieces(_members(query, head, stream)):
                click.echo(piece, nl=False)
        elif streaming:
            _print_as_found(query, head, stream)
    if not streaming:
        listing: Any = WeightListing if isinstance(query, WeightRegions) else Listing
        answer.emit(listing(query, tuple(head), stream.reason), [kernel])
    finish(Exit.DONE if stream.reason is None else Exit.UNDECIDED)


def _view(query: Regions | WeightRegions) -> ModuleType:
    return weights_view if isinstance(query, WeightRegions) else cones_view


def _print_as_found(
    query: Regions | WeightRegions, head: list[Any], rest: RegionStream[Any]
) -> None:
    view, many = _view(query), Headline("many regions; their number follows the list")
    print_blocks([many, echo(query.kernel), *view.preface(query)])
    for count, region in enumerate(chain(head, rest), 1):
        click.echo()
        print_blocks(view.region_blocks(query, region, count))
    click.echo()
    print_blocks([view.headline(query, count, rest.reason)])


def _members(
    query: Regions | WeightRegions, head: list[Any], rest: RegionStream[Any]
) -> Iterator[tuple[str, Any]]:
    """Yield the document's members as they are printed: the last are known only at the end."""
    yield from envelope(query.kernel, reading_notes(notes_of(query))).items()
    yield from _view(query).opening(query).items()
    yield "regions", map(document, chain(head, rest))
    yield from cones_view.ending(rest.reason).items()
