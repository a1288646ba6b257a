"""One self-contained HTML page about a result."""

import html
import os
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import partial

from exactmdp.algebra.numbers import kind_of
from exactmdp.display import Displayable, presenter_modules
from exactmdp.equivalence import Comparison, Comparisons
from exactmdp.equivalence.reward_classes import REWARD_CLASSES
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.formats.files import write_file
from exactmdp.model import Kernel
from exactmdp.render.blocks import Text, unabridged, visible
from exactmdp.render.html import escape, render
from exactmdp.render.plots import NEEDS_EXTRA, can_plot, draw
from exactmdp.render.presenters import describe, question
from exactmdp.render.readings import models_of, notes_of
from exactmdp.render.views.model import echo, kernel_table
from exactmdp.version import __version__

# The policy makes the browser itself refuse scripts and the network.
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 54rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; line-height: 1.25; }
h2 { font-size: 1.25rem; margin-top: 2.5rem; border-bottom: 1px solid #c8c8c8; }
h3 { font-size: 1rem; margin: 1.5rem 0 .5rem; break-after: avoid; }
.yes, .no, .open { padding: .5rem .8rem; border-left: .4rem solid; }
.yes { border-color: #0072b2; background: #e8f3fa; }
.no { border-color: #c25400; background: #fdf0e3; }
.open { border-color: #595959; background: #f0f0f0; }
header h3 { margin: .5rem 0; }
p, td, th { white-space: pre-wrap; }
table { display: block; width: fit-content; max-width: 100%; max-height: 32rem; overflow: auto;
  border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; text-align: left; border-bottom: 1px solid #e2e2e2;
  overflow-wrap: break-word; max-width: 14rem; }
th { position: sticky; top: 0; background: #f4f4f4; }
.number { text-align: right; max-width: none; }
small { color: #595959; }
figure { margin: 1.5rem 0; break-inside: avoid; }
img { max-width: 100%; }
pre { background: #f4f4f4; padding: .6rem .8rem; white-space: pre-wrap; }
a { color: #005a8d; font-weight: 600; }
summary { cursor: pointer; margin: .5rem 0; }
@media print { table { max-height: none; } }
</style>"""


def report(comparison: Displayable, path: str | os.PathLike[str] | None = None) -> str:
    """Return a page with a result's answer, pictures, evidence and certificate; write it to `path`.

    The page has no script and loads nothing. Without matplotlib it has no pictures, and says so.

    >>> from exactmdp import compare, example
    >>> page = report(compare(example("3.9-p"), example("3.9-q")))
    >>> 'download="certificate.json"' in page
    True
    """
    is_result = describe.handles(type(comparison)) and not isinstance(comparison, Kernel)
    if not (is_result and models_of(comparison)):
        found = kind_of(comparison)
        raise InputError(f"a report is about a result, such as that of compare, not {found}.")
    page = "\n".join(_parts(comparison)) + "\n"
    if path is not None:
        write_file(path, page)
    return page


def _parts(thing: Displayable) -> Iterator[str]:
    answer, *evidence = describe(thing)
    kernels = models_of(thing)[:2]
    answers = [answer]
    title = getattr(answer, "text", "")
    if isinstance(thing, Comparison | Comparisons):
        results = thing.results if isinstance(thing, Comparisons) else (thing,)
        answers = [next(iter(describe(result))) for result in results]
        title = ", ".join(f"{result.verdict} for {_scope(result)}" for result in results)
    yield _HEAD
    yield f"<title>exactmdp: {html.escape(visible(title))}</title>"
    yield f"<header>\n<h1>{escape(question(thing))}</h1>"
    yield render([*answers, echo(kernels[0]), *map(Text, notes_of(thing))])
    yield "</header>"
    if presenter_modules(type(thing), "plot"):
        yield "<h2>Pictures</h2>"
        yield from _pictures(thing)
    if evidence:
        yield "<h2>Evidence</h2>"
        yield render(unabridged(evidence))
    if presenter_modules(type(thing), "certificate"):
        yield "<h2>Certificate</h2>"
        yield from _certificate(thing)
    yield "<h2>The kernels</h2>" if len(kernels) > 1 else "<h2>The kernel</h2>"
    for name, kernel in zip("PQ", kernels):
        table = render(unabridged([kernel_table(kernel, "", name=name)]))
        yield f"<details>\n<summary>The probabilities of {name}</summary>\n{table}\n</details>"
    yield f"<p><small>Decided in exact arithmetic by exactmdp {__version__}.</small></p>\n</html>"


def _scope(result: Comparison) -> str:
    is_class = result.rewards in REWARD_CLASSES
    return f"{result.rewards} rewards" if is_class else f"the {result.rewards}"


def _embedded(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def _pictures(thing: Displayable) -> Iterator[str]:
    if not can_plot():
        yield f"<p>The {escape(NEEDS_EXTRA)}</p>"
        return
    from exactmdp.render.plots.comparisons import Panel, panels
    from exactmdp.render.plots.sheet import Sheet

    parts: Iterable[tuple[str, Panel]] = [("", partial(draw, thing))]
    if isinstance(thing, Comparisons) or type(thing) is Comparison:
        parts = panels(thing)
    for about, panel in parts:
        try:
            panel(sheet := Sheet())
        except InputError as error:
            yield f"<p>There is no picture: {escape(str(error))}</p>"
            continue
        picture = sheet.finish()
        about = about or html.escape(visible(str(picture.get_label())))
        source = _embedded("image/svg+xml", picture.encode("svg"))
        width = round(picture.get_figwidth() * 112)
        yield f'<figure><img alt="{about}" width="{width}" src="{source}"></figure>'


def _certificate(thing: Displayable) -> Iterator[str]:
    from exactmdp.certificates import certify

    try:
        data = certify(thing).encode()
    except (OutOfBudget, InputError) as error:
        undecided = getattr(thing, "verdict", "undecided") == "undecided"
        text = f"There is none: {str(error).rstrip('.')}."
        if undecided and isinstance(error, OutOfBudget):
            text = "An undecided result has no certificate."
        yield f"<p>{escape(text)}</p>"
        return
    link = f'<a download="certificate.json" href="{_embedded("application/json", data)}">'
    yield (
        f"<p>{link}Download the certificate</a> ({len(data):,} bytes). It holds the kernels and "
        "the evidence for each decided verdict, with no number rounded. A checker that shares no "
        "code with the solver confirms it:</p>\n<pre>exactmdp verify certificate.json</pre>"
    )
