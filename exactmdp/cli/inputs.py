"""The options that say how files are read, and the reading of a command's files."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from exactmdp.algebra.matrices import Matrix
from exactmdp.algebra.rows import entries
from exactmdp.arguments import TerminalRule
from exactmdp.cli.output import reading_notes
from exactmdp.errors import InputError
from exactmdp.formats.files import errors_in, name_of
from exactmdp.formats.loading import read_models
from exactmdp.formats.named_rewards import direction_of
from exactmdp.formats.options import Options, SharedAxes, check_settings, new_reader
from exactmdp.formats.shared_columns import SharedColumns
from exactmdp.model import Kernel, Policy, Reward, align
from exactmdp.model.parameters import sharing


class Reader(NamedTuple):
    """Reads one command's files under its reading options, and reports the readers' notes."""

    options: Options
    terminal_reward: TerminalRule | None
    unread: set[str]
    """The options, such as "policy", whose files the command has yet to read."""
    has_reward_file: bool = False
    minimize: bool | None = None
    """Whether --minimize is given, or None if the command has no such option."""

    def done(self, *kinds: str) -> None:
        """Tick some files off. After the last, refuse a --columns or --axes that none obeyed."""
        self.unread.difference_update(kinds)
        for shared in () if self.unread else self.options.values():
            if isinstance(shared, SharedColumns | SharedAxes):
                shared.require_obeyed()

    @property
    def discount(self) -> Any:
        """The text of --discount, if it was given."""
        return self.options.get("discount")

    def models(self, paths: Sequence[str], side_file: str | None = None) -> list[Kernel]:
        """Read any number of models, which need not match, under one float reading."""
        kernels = read_models(paths, self.options)
        if side_file is None:
            check_settings(kernels, self.options)
        reading_notes([line for kernel in kernels for line in kernel.notes])
        self.done()
        return kernels

    def model(self, path: str, side_file: str | None = None) -> Kernel:
        """Read one model. Beside a reward file, --reward-structure gives it only its objective.

        A `side_file` may declare parameters too, so its reader checks the names under --set.
        """
        picked = self.options.get("reward_structure")
        if picked is None or not self.has_reward_file:
            return self.models([path], side_file)[0]
        reader = self._replace(options=self.options | {"reward_structure": None})
        kernel = reader.model(path, side_file)
        minimize = direction_of(picked)
        return kernel if minimize is None else kernel.replace(minimize=minimize)

    def pair(self, first: str, second: str, *, any_discount: bool = False) -> tuple[Kernel, Kernel]:
        """Read two models and match them by label. With `any_discount`, drop their discounts."""
        reader = self._replace(options=self.options | {"discount": "1/2"}) if any_discount else self
        P, Q = reader.models([first, second])
        if any_discount:
            P, Q = P.replace(discount=None), Q.replace(discount=None)
        return align(*sharing(P, Q), names=(name_of(first), name_of(second)))

    def reward(self, path: str | None, kernel: Kernel, costs: bool = False) -> Reward:
        """Read a reward file, or take the model's own reward, under --terminal-reward."""
        if costs and direction_of(picked := self.options.get("reward_structure")) is False:
            raise InputError(f"--minimize contradicts --reward-structure {picked}. Drop one.")
        if path is None:
            return kernel.reward(None, self.terminal_reward)
        from exactmdp.formats.reward_files import load_shared_reward

        reward = load_shared_reward(
            path, [kernel], self.terminal_reward, self.options, costs, owns_structure=True
        )
        reading_notes(reward.notes)
        self.done("reward")
        return reward

    def policy(self, path: str, kernel: Kernel) -> Policy:
        """Read a policy file."""
        from exactmdp.formats.policy_files import load_shared_policy

        policy = load_shared_policy(path, kernel, self.options, self.minimize)
        reading_notes(policy.notes)
        self.done("policy")
        return policy

    def start(self, start: str | None, kernel: Kernel) -> Any:
        """Return what --start names. A state's label comes before a file of the same name."""
        origin = self._start(start, kernel)
        self.done("start")
        return origin

    def _start(self, start: str | None, kernel: Kernel) -> Any:
        if start is None or start == "uniform" or start in kernel.space.index:
            return start
        if start != "-" and not os.path.exists(start) and not os.path.splitext(start)[1]:
            return start
        from exactmdp.formats.policy_files import start_in
        from exactmdp.solving.evaluation import read_start

        reading = new_reader(self.options, kernel.floats)
        with errors_in(start):
            row = read_start(kernel, start_in(start, kernel, self.options, reading), reading)
        reading_notes(f"{start}: {line}" for line in reading.notes())
        return {kernel.states[s]: p for s, p in entries(row).items()}

    def matrix(self, path: str, kernel: Kernel) -> tuple[Matrix, Kernel]:
        """Read a matrix file. Return the model too, with any parameters that the file declares."""
        from exactmdp.formats.matrix_files import matrix_with_notes

        matrix, kernel, notes = matrix_with_notes(path, kernel, self.options)
        reading_notes(notes)
        self.done("matrix")
        return matrix, kernel


set_option = click.option(
    "--set",
    metavar="NAME=VALUE",
    multiple=True,
    callback=lambda context, option, given: ",".join(given) or None,
    help="Fix a parameter, as in p=1/3.",
)

_OPTIONS = [
    click.option("--discount", metavar="NUMBER", help="Supply or override every file's discount."),
    click.option(
        "--snap", metavar="TOL", help="Move each probability to the simplest fraction within TOL."
    ),
    click.option("--normalize", is_flag=True, help="Divide each row that misses 1 by its sum."),
    click.option("--as-written", is_flag=True, help="Never read 0.3333333333333333 as 1/3."),
    click.option(
        "--columns",
        metavar="NAMES",
        multiple=True,
        callback=lambda _, __, given: SharedColumns(",".join(given)) if any(given) else None,
        help="A table's or a log's columns, as in state=From,next=To.",
    ),
    click.option(
        "--axes",
        metavar="ORDER",
        callback=lambda _, __, given: given and SharedAxes(given),
        help="A transition array's axes: ASS, SAS, SSA or ATS.",
    ),
    set_option,
    click.option(
        "--reward-structure",
        metavar="NAME",
        help="Pick one of a model's named rewards. min:NAME and max:NAME also give its direction.",
    ),
    click.option(
        "--terminal-reward",
        type=click.Choice(["once", "forever"]),
        help="How a reward at a terminal state is paid.",
    ),
]


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reading options to a command, which receives them as `reader`."""

    @functools.wraps(command)
    def run(terminal_reward: TerminalRule | None, **others: Any) -> None:
        options: Any = {name: others.pop(name) for name in Options.__optional_keys__}
        given = click.get_current_context().params
        kinds = ["reward", "tasks", "features", "matrix"]
        kinds += ["policy", "start"] if "policy" in given else []  # elsewhere, a start is no file
        unread = {kind for kind in kinds if given.get(kind) is not None}
        has_reward_file = others.get("reward") is not None
        reader = Reader(options, terminal_reward, unread, has_reward_file, given.get("minimize"))
        try:
            command(reader=reader, **others)
        except click.exceptions.Exit:
            reader.done(*kinds)
            raise
        reader.done(*kinds)

    for option in reversed(_OPTIONS):
        option(run)
    return run
