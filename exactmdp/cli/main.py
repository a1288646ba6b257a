"""The `exactmdp` command: finds a subcommand, and maps every failure to its exit status."""

import os
import signal
import sys
from copy import copy
from importlib import import_module
from typing import Any, cast

import click

from exactmdp.cli.output import Exit, note
from exactmdp.cli.streams import guard_streams
from exactmdp.deadline import CLOCK
from exactmdp.errors import InputError, OutOfBudget, option_spelling
from exactmdp.version import __version__

# Purpose -> command -> its module, which is imported only when it runs, and its summary.
_COMMANDS = {
    "Compare two models": {
        "compare": ("comparing", "Decide whether they give the same optimal actions."),
        "regret": ("regret", "Say what planning in one loses when the other is true."),
        "distance": ("identifiability", "Measure how far they are from being equivalent."),
        "group": ("identifiability", "Sort any number of models into equivalent groups."),
    },
    "Solve one model": {
        "solve": ("solving", "Find the exact values and every optimal action."),
        "evaluate": ("solving", "Find the exact values of a given policy."),
        "sweep": ("solving", "Find the optimal actions at every value of a parameter."),
        "regions": ("regions", "List the rewards for which each policy is optimal."),
    },
    "Learn about a model from data or from an agent": {
        "estimate": ("estimating", "Count a log of transitions into a model."),
        "infer": ("planners", "Build a model from a planner's optimal actions."),
        "confirm": ("planners", "Test a model against a planner or observed actions."),
        "identify": ("identifiability", "Say what optimal actions leave open about a model."),
    },
    "Check evidence and the paper": {
        "verify": ("verifying", "Check a certificate with the independent checker."),
        "replay": ("replay", "Derive the paper's results again."),
        "transform": ("orbit", "Write the equivalent kernel that a matrix L gives."),
        "recover": ("orbit", "Compute the matrix L that relates two kernels."),
    },
    "Make and check model files": {
        "validate": ("files", "List every problem in each model file."),
        "convert": ("files", "Rewrite a model in another format, or with other labels."),
        "example": ("examples", "Write a bundled model, or list them all."),
        "gridworld": ("examples", "Build a model from a text map."),
    },
}
_MODULES = {name: module for group in _COMMANDS.values() for name, (module, _) in group.items()}


def _as_flag(name: str, value: str | bool | None) -> str:
    import shlex

    flag = f"--{name.replace('_', '-')}"
    return f"{flag} {shlex.quote(value)}" if isinstance(value, str) else flag


def _refuse_repeats(command: click.Command, args: list[str]) -> None:
    """Refuse two values for an option that takes one, of which click would keep the last."""
    twin = click.Command(None, params=list(map(copy, command.params)))
    single = [
        x for x in twin.params if isinstance(x, click.Option) and not (x.multiple or x.is_flag)
    ]
    for option in single:
        option.multiple = True
    values = twin.make_parser(click.Context(twin, resilient_parsing=True)).parse_args([*args])[0]
    for option in single:
        if len(set(values.get(str(option.name), ()))) > 1:
            raise click.UsageError(f"{option.opts[-1]} is given different values. Keep one.")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"exactmdp.cli.{_MODULES[cmd_name]}")
        return cast(click.Command, getattr(module, cmd_name))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not ctx.resilient_parsing:
            _refuse_repeats(command, rest)
        return name, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for purpose, group in _COMMANDS.items():
            with formatter.section(purpose):
                formatter.write_dl([(x.ljust(width), summary) for x, (_, summary) in group.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Python and click exit with 1 on any failure, which a script would read as "different"."""
        spelling = option_spelling.set(_as_flag)
        try:
            return super().invoke(ctx)
        except (click.exceptions.Exit, click.ClickException, click.Abort):
            raise
        except InputError as error:
            note(*error.problems)
            ctx.exit(Exit.BAD_INPUT)
        except OutOfBudget as error:
            note(f"undecided: {error}.")
            ctx.exit(Exit.UNDECIDED)
        except MemoryError:
            note("undecided: the memory ran out.")
            ctx.exit(Exit.UNDECIDED)
        except Exception:
            import traceback

            note(*traceback.format_exc().splitlines(), "This is a fault in exactmdp.")
            ctx.exit(Exit.FAULT)
        finally:
            option_spelling.reset(spelling)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="exactmdp")
def cli() -> None:
    """Answer questions about the optimal actions of MDPs exactly, with checkable evidence.

    \b
    Example:
      exactmdp example 3.9-p -o p.json
      exactmdp example 3.9-q -o q.json
      exactmdp compare p.json q.json

    Exit status: 0 done or yes, 1 no, 2 bad input, 3 undecided, 4 a fault in exactmdp.
    """


def _status() -> int:
    """Run a command. Only its own answer gives 1, which click would also use for its failures."""
    try:
        return int(cli.main(prog_name="exactmdp", standalone_mode=False) or Exit.DONE)
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except click.Abort:
        note("undecided: interrupted.")
        return Exit.UNDECIDED
    except SystemExit as stop:  # shell completion ends in this way
        return Exit.BAD_INPUT if stop.code else Exit.DONE


def main() -> int:
    """Run the command line as a process, and return its exit status."""
    # Python's own handlers would wait for a long call into flint, and then exit with 1.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # numpy only multiplies vectors here, and starting and waking BLAS threads costs more than that.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    guard_streams()
    try:
        return _status()
    finally:
        CLOCK.stop()
        sys.stdout.flush()
        sys.stderr.flush()
