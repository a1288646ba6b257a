"""Answers on stdout, notes and progress on stderr, and the exit status."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any, NoReturn

import click

from exactmdp.budget import Progress
from exactmdp.formats import save
from exactmdp.formats.files import write_file
from exactmdp.formats.json_layout import json_text
from exactmdp.formats.registry import FORMATS
from exactmdp.model import Kernel
from exactmdp.render import describe, document, terminal
from exactmdp.render.blocks import Block, Headline, visible

_COLOURS = {"yes": "blue", "no": "yellow", "open": "magenta", "plain": None}


class Exit(IntEnum):
    """What a script can tell from the exit status."""

    DONE = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    FAULT = 4


def note(*lines: str) -> None:
    """Print on stderr, with users' control characters spelled out."""
    click.echo("\n".join(map(visible, lines)), err=True)


def reading_notes(lines: Iterable[str]) -> list[str]:
    """Print the notes that this command has not printed yet, and return all that it has."""
    printed: dict[str, None] = click.get_current_context().meta.setdefault(__name__, {})
    if new := dict.fromkeys(line for line in lines if line not in printed):
        note(*new)
        printed.update(new)
    return list(printed)


def _paint(headline: Headline) -> str:
    text = visible(headline.text)
    if os.environ.get("NO_COLOR"):
        return text
    return click.style(text, fg=_COLOURS[headline.tone], bold=True)  # a pipe gets it plain


def print_blocks(blocks: Iterable[Block]) -> None:
    """Print an explanation as text."""
    click.echo(terminal.render(blocks, _paint))


def print_json(data: Any) -> None:
    """Print one JSON document."""
    sys.stdout.write(json_text(data))


def print_result(result: object, as_json: bool) -> None:
    """Print a result that says for itself what was read, as JSON or as text."""
    if as_json:
        print_json(document(result))
    else:
        print_blocks(describe(result))


def emit_model(kernel: Kernel, output: str | None, as_json: bool, as_latex: bool) -> None:
    """Write a model to `output`. Print it if there is none, or if a printed form is asked for.

    LaTeX goes to `output` instead, unless that has the extension of a model file.
    """
    one_form(as_json, as_latex)
    if output is not None and output != "-":
        if as_latex and os.path.splitext(output)[1].lower() not in FORMATS:
            write_file(output, f"{kernel.latex()}\n")
            return
        save(kernel, output)
    if as_latex:
        click.echo(kernel.latex())
    elif as_json or output in (None, "-"):
        print_json(kernel)


def one_form(as_json: bool, as_latex: bool) -> None:
    """Refuse two forms of one answer."""
    if as_json and as_latex:
        raise click.UsageError("Give --json or --latex, not both.")


def finish(status: Exit) -> NoReturn:
    """End the command with this status."""
    click.get_current_context().exit(status)


@contextmanager
def progress() -> Iterator[Progress | None]:
    """Yield a listener that keeps one status line on a terminal, or None elsewhere."""
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda status: click.echo(f"\r{visible(status)[:78]}\x1b[K", err=True, nl=False)
    finally:
        click.echo("\r\x1b[K", err=True, nl=False)
