"""`transform` and `recover`."""

from typing import Any

import click

from exactmdp import orbit
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, json_option, latex_option, output_option, timeout_option
from exactmdp.cli.output import Exit, emit_model, finish, note, print_json, progress, reading_notes
from exactmdp.errors import InputError, NotAKernelError

_MOST_SHOWN = 50


@click.command()
@click.argument("model", metavar="P", type=FILE)
@click.option("--matrix", type=FILE, required=True, metavar="FILE", help="The matrix L.")
@click.option("--inverse", is_flag=True, help="The file holds L^-1, not L.")
@timeout_option
@output_option
@json_option
@latex_option
@reading_options
def transform(
    model: str, matrix: str, inverse: bool, timeout: float, reader: Reader, **form: Any
) -> None:
    """Write Phi_L(P), the state-action equivalent kernel that the matrix L gives.

    Exits with 1, and names the entries, if any would be negative.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      echo '[["11/10", "-1/10"], ["1/5", "4/5"]]' > L.json
      exactmdp transform p.json --matrix L.json -o q.json
    """
    P = reader.model(model, matrix)
    if P.discount in (None, 1):
        P.require_discount()  # before the matrix is read, so that its file is not blamed
    L, P = reader.matrix(matrix, P)
    try:
        Q = orbit.transform(P, L, inverse=inverse, timeout=timeout)
    except NotAKernelError as error:
        if form["as_json"]:
            print_json({"states": P.states, "kernel": False, "problems": error.problems})
        more = len(error.problems) - _MOST_SHOWN
        rest = [f"... and {more:,} more; --json lists them all."] if more > 0 else []
        note("Phi_L(P) is not a kernel:", *error.problems[:_MOST_SHOWN], *rest)
        finish(Exit.NO)
    except InputError as error:
        raise error.within(matrix) from None
    reading_notes([line for line in Q.notes if line not in P.notes])
    emit_model(Q, **form)


@click.command()
@click.argument("first", metavar="P", type=FILE)
@click.argument("second", metavar="Q", type=FILE)
@click.option("--policy", type=FILE, metavar="FILE", help="Default: each state's first action.")
@timeout_option
@answer_options()
@reading_options
def recover(
    first: str, second: str, policy: str | None, timeout: float, answer: Answer, reader: Reader
) -> None:
    """Compute L from one policy by formula (20), and check that it carries P to Q.

    Exits with 1 if it does not. Under --json, the output is a matrix file for `transform`.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      exactmdp example 3.9-q -o q.json
      exactmdp recover p.json q.json
    """
    P, Q = reader.pair(first, second)
    chosen = None if policy is None else reader.policy(policy, P)
    with progress() as listener:
        result = orbit.recover(P, Q, chosen, timeout=timeout, progress=listener)
    answer.emit(result, [P, Q])
    if not result:
        finish(Exit.NO)
