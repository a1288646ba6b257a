"""The commands that learn from optimal actions: `infer` and `confirm`."""

import functools
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import click

from exactmdp import formats, inference
from exactmdp.cli.answers import Answer, answer_options
from exactmdp.cli.families import FamilyChoice, family_options
from exactmdp.cli.inputs import Reader, reading_options
from exactmdp.cli.options import FILE, Command, require_own_file, timeout_option
from exactmdp.cli.output import Exit, finish, note, progress
from exactmdp.formats.files import errors_in
from exactmdp.formats.registry import format_of
from exactmdp.render.blocks import Text

_STATUS = {True: Exit.DONE, False: Exit.NO, None: Exit.UNDECIDED}


def _planner_options(command: Command) -> Command:
    """Add the options that say how a planner is questioned."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name in {"transcript", "output"} & given.keys():
            require_own_file(name)
        command(**given)

    saves = "Save every reward and answer as a task file, even if the planner fails."
    click.option("--transcript", type=FILE, metavar="FILE", help=saves)(run)
    proves = "The regret to prove, for rewards in [0, 1].  [default: 1/1000]"
    click.option("--tolerance", metavar="NUMBER", help=proves)(run)
    speaks = 'A program that answers each line {"reward": ...} with a line {"policy": ...}.'
    return click.option("--planner", metavar="COMMAND", help=speaks)(run)


@contextmanager
def _outliving_the_planner() -> Iterator[None]:
    """Turn the signals that would end this process into exceptions, so that it cleans up."""
    before = {}
    if threading.current_thread() is threading.main_thread():
        for number in filter(
            None, (getattr(signal, x, 0) for x in ("SIGINT", "SIGTERM", "SIGHUP"))
        ):
            if signal.getsignal(number) == signal.SIG_DFL:
                before[number] = signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


@click.command()
@click.argument("model", type=FILE)
@_planner_options
@click.option("-o", "--output", type=FILE, metavar="FILE", help="Write the kernel as a model file.")
@timeout_option
@answer_options("certificate")
@reading_options
def infer(model: str, output: str | None, reader: Reader, answer: Answer, **options: Any) -> None:
    """Build a kernel from a planner's optimal actions, and prove a bound on its regret.

    MODEL gives the states, the actions and the discount. Its probabilities are not used. The
    planner is started once, with no shell.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      echo 'import json, sys; from exactmdp import load, solve' > agent.py
      echo 'for line in sys.stdin:' >> agent.py
      echo '  best = solve(load("p.json"), json.loads(line)["reward"]).optimal' >> agent.py
      echo '  policy = {state: min(best[state]) for state in best}' >> agent.py
      echo '  print(json.dumps({"policy": policy}), flush=True)' >> agent.py
      exactmdp infer p.json --planner "python agent.py" -o found.json
    """
    if options["planner"] is None:
        raise click.UsageError("Give --planner.")
    if output is not None:
        with errors_in(output):
            format_of(output)
    like, given = reader.model(model), {k: x for k, x in options.items() if x is not None}
    with progress() as listener, _outliving_the_planner():
        result = inference.infer(
            like=like, terminal_reward=reader.terminal_reward, progress=listener, **given
        )
    try:
        if output is not None and result.kernel is None:
            note(f"{output} was not written: no kernel was found.")
        elif output is not None and result.kernel is not None:
            formats.save(result.kernel, output)
    finally:
        unsaved = output is None and result.kernel is not None
        answer.emit(result, [like], [Text("Pass -o FILE to save the kernel.")] if unsaved else [])
    finish(_STATUS[result.confirmed])


@click.command()
@click.argument("model", type=FILE)
@_planner_options
@family_options("tasks")
@timeout_option
@answer_options("certificate")
@reading_options
def confirm(
    model: str, family: FamilyChoice, reader: Reader, answer: Answer, **options: Any
) -> None:
    """Test a model against a planner, or against the "observed" actions of a task file.

    With --tasks and one free parameter, find exactly the values that fit.

    \b
    Example:
      exactmdp example taxicab -o taxicab.json
      echo '{"tasks": {"to B": {"B": 1}}, "observed": {"to B": {"A": "stand"}}}' > seen.json
      exactmdp confirm taxicab.json --tasks seen.json
    """
    if (options["planner"] is None) == (family.tasks is None):
        raise click.UsageError("Give either --planner or --tasks.")
    if family.tasks is not None and answer.certificate is not None:
        raise click.UsageError("--certificate goes with --planner.")
    kernel = reader.model(model)
    options |= family.read(reader, [kernel]) or {"terminal_reward": reader.terminal_reward}
    with progress() as listener, _outliving_the_planner() if options["planner"] else nullcontext():
        result = inference.confirm(model=kernel, progress=listener, **options)
    answer.emit(result, [kernel])
    finish(_STATUS[result.confirmed])
