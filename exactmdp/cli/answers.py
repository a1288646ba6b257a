"""The options that say how a result is delivered, and its delivery."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import click

from exactmdp import render
from exactmdp.cli.options import (
    FILE,
    Command,
    json_option,
    latex_option,
    require_own_file,
)
from exactmdp.cli.output import note, one_form, print_blocks, print_json, reading_notes
from exactmdp.errors import OutOfBudget
from exactmdp.formats import save
from exactmdp.formats.files import errors_in
from exactmdp.formats.registry import FORMATS, format_of
from exactmdp.model import Kernel
from exactmdp.render.blocks import Block
from exactmdp.render.readings import envelope, notes_of, with_reading


class Answer(NamedTuple):
    """Delivers one command's result in the forms that its options ask for."""

    as_json: bool
    as_latex: bool
    certificate: str | None = None
    plot: str | None = None
    report: str | None = None
    alternative: str | None = None
    nearest: str | None = None

    def emit(self, result: object, models: Sequence[Kernel], after: Iterable[Block] = ()) -> None:
        """Print the result, with what was read. `after` adds hints to the plain output."""
        # Files come first, since a reader such as `head` may end this process as it prints. One
        # that cannot be written still does not cost the user the answer.
        try:
            self._write_files(result)
        finally:
            self._print(result, models, after)

    def _print(self, result: object, models: Sequence[Kernel], after: Iterable[Block]) -> None:
        notes = reading_notes(notes_of(*models, result))
        if self.as_json:
            print_json(envelope(models[0], notes) | render.document(result))
        elif self.as_latex:
            from exactmdp.render import latex

            click.echo(latex.render(with_reading(render.describe(result), models, notes)))
        else:
            print_blocks([*with_reading(render.describe(result), models), *after])

    def _write_files(self, result: Any) -> None:
        if self.certificate is not None:
            from exactmdp.certificates import certify

            try:
                certify(result, self.certificate)
            except OutOfBudget as error:
                reason = "an undecided result has no certificate"
                if getattr(result, "verdict", "undecided") != "undecided":
                    reason = str(error)  # the time ran out on the evidence
                note(f"{self.certificate} was not written: {reason}.")
        if self.plot is not None:
            from exactmdp.render.plots import plot

            plot(result, self.plot)
        if self.report is not None:
            from exactmdp.render.report import report

            report(result, self.report)
        if self.nearest is not None:
            save(result.nearest, self.nearest)
        if self.alternative is not None:
            if result.alternative is None:
                note(f"{self.alternative} was not written: there is no other such kernel.")
            else:
                save(result.alternative, self.alternative)


_FILES = {
    "certificate": "Write a certificate that `exactmdp verify` checks.",
    "plot": "Draw the result as .svg, .png or .pdf.",
    "report": "Write one self-contained HTML page with the evidence and pictures.",
    "alternative": "Write another kernel with the same optimal actions as a model file.",
    "nearest": "Write the nearest equivalent kernel as a model file.",
}


def answer_options(*files: str) -> Callable[[Command], Command]:
    """Add --json, --latex and the named file options. The command receives them as `answer`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(as_json: bool, as_latex: bool, **others: Any) -> None:
            one_form(as_json, as_latex)
            answer = Answer(as_json, as_latex, **{name: others.pop(name) for name in files})
            for name in files:
                require_own_file(name)
            for path in filter(None, (answer.alternative, answer.nearest)):
                with errors_in(path):
                    format_of(path)
            if answer.report and os.path.splitext(answer.report)[1].lower() in FORMATS:
                raise click.UsageError("--report writes a web page. Name it FILE.html.")
            if answer.plot is not None:
                from exactmdp.render.plots import check_plot_path

                check_plot_path(answer.plot)
            command(answer=answer, **others)

        for name in files:
            click.option(f"--{name}", type=FILE, metavar="FILE", help=_FILES[name])(run)
        return json_option(latex_option(run))

    return decorate
