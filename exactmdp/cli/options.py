"""Options that several commands share."""

import click

from exactmdp.budget import DEFAULT_TIMEOUT

FILE = click.Path(allow_dash=True, readable=False)
"""A file name, which shell completion completes. The readers report what is wrong with it."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
latex_option = click.option("--latex", "as_latex", is_flag=True, help="Print a LaTeX fragment.")
output_option = click.option(
    "-o", "--output", type=FILE, metavar="FILE", help="Write here, not to standard output."
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(min=0),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="Give up as undecided after this long.",
)
reward_option = click.option(
    "--reward", type=FILE, metavar="FILE", help="A reward file, which replaces the model's own."
)
