"""One self-contained HTML page about a comparison."""

import os
from base64 import b64encode
from collections.abc import Iterator

from exactmdp.algebra.numbers import kind_of
from exactmdp.equivalence import Comparison, Comparisons
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.formats.files import write_file
from exactmdp.render.blocks import Text, unabridged
from exactmdp.render.html import escape, render
from exactmdp.render.plots import NEEDS_EXTRA, can_plot
from exactmdp.render.presenters import describe
from exactmdp.render.readings import notes_of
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


def report(comparison: Comparison | Comparisons, path: str | os.PathLike[str] | None = None) -> str:
    """Return a page with the verdicts, pictures, evidence and certificate; write it to `path`.

    The page has no script and loads nothing. Without matplotlib it has no pictures, and says so.

    >>> from exactmdp import compare, example
    >>> page = report(compare(example("3.9-p"), example("3.9-q")))
    >>> 'download="certificate.json"' in page
    True
    """
    if not isinstance(comparison, Comparison | Comparisons):
        raise InputError(f"a report is about a result of compare, not {kind_of(comparison)}.")
    page = "\n".join(_parts(comparison)) + "\n"
    if path is not None:
        write_file(path, page)
    return page


def _parts(comparison: Comparison | Comparisons) -> Iterator[str]:
    results = comparison.results if isinstance(comparison, Comparisons) else (comparison,)
    P, Q = results[0].P, results[0].Q
    verdicts = ", ".join(f"{result.verdict} for {result.rewards} rewards" for result in results)
    yield _HEAD
    yield f"<title>exactmdp: {verdicts}</title>"
    yield "<header>\n<h1>Do the kernels P and Q give the same optimal actions?</h1>"
    notes = map(Text, notes_of(comparison))
    yield render([*(next(iter(describe(result))) for result in results), echo(P), *notes])
    yield "</header>\n<h2>Pictures</h2>"
    yield from _pictures(comparison)
    yield "<h2>Evidence</h2>"
    yield render(unabridged(list(describe(comparison))[1:]))
    yield "<h2>Certificate</h2>"
    yield from _certificate(comparison)
    yield "<h2>The kernels</h2>"
    for name, kernel in (("P", P), ("Q", Q)):
        table = render(unabridged([kernel_table(kernel, "", name=name)]))
        yield f"<details>\n<summary>The probabilities of {name}</summary>\n{table}\n</details>"
    yield f"<p><small>Decided in exact arithmetic by exactmdp {__version__}.</small></p>\n</html>"


def _embedded(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def _pictures(comparison: Comparison | Comparisons) -> Iterator[str]:
    if not can_plot():
        yield f"<p>The {escape(NEEDS_EXTRA)}</p>"
        return
    from exactmdp.render.plots.comparisons import panels
    from exactmdp.render.plots.sheet import Sheet

    for about, draw in panels(comparison):
        draw(sheet := Sheet())
        picture = sheet.finish()
        source = _embedded("image/svg+xml", picture.encode("svg"))
        width = round(picture.get_figwidth() * 112)
        yield f'<figure><img alt="{about}" width="{width}" src="{source}"></figure>'


def _certificate(comparison: Comparison | Comparisons) -> Iterator[str]:
    from exactmdp.certificates import certify

    try:
        data = certify(comparison).encode()
    except OutOfBudget:
        yield "<p>An undecided result has no certificate.</p>"
        return
    link = f'<a download="certificate.json" href="{_embedded("application/json", data)}">'
    yield (
        f"<p>{link}Download the certificate</a> ({len(data):,} bytes). It holds both kernels and "
        "the evidence for each decided verdict, with no number rounded. A checker that shares no "
        "code with the solver confirms it:</p>\n<pre>exactmdp verify certificate.json</pre>"
    )
