"""The options that name a family of rewards, and the reading of its file."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click

from exactmdp.cli.inputs import Reader
from exactmdp.cli.options import FILE, Command
from exactmdp.cli.output import reading_notes
from exactmdp.errors import quoted
from exactmdp.model import Kernel

if TYPE_CHECKING:
    from exactmdp.model.family_reading import FamilyOptions

_KINDS = ("reward", "tasks", "goals", "features")


class FamilyChoice(NamedTuple):
    """The family options of one command, as they were typed."""

    reward: str | None = None
    tasks: str | None = None
    goals: bool = False
    features: str | None = None
    weights: str | None = None

    @property
    def kinds(self) -> list[str]:
        """The kinds of family that were asked for. A command receives one, or none."""
        return [kind for kind in _KINDS if self._asdict()[kind] not in (None, False)]

    @property
    def ranges(self) -> str | dict[str, list[str | None]] | None:
        """The text of --weights, in the form that a file would have."""
        return _weights(self.weights)

    def read(self, reader: Reader, kernels: Sequence[Kernel]) -> "FamilyOptions":
        """Read the family against one model or an aligned pair, as keywords for a function."""
        rule = reader.terminal_reward
        if self.goals:
            return {"goals": True, "terminal_reward": rule}
        if not self.kinds:
            return {}
        from exactmdp.formats.family_sources import load_family

        (kind,) = self.kinds
        found = load_family(kind, self._asdict()[kind], kernels, rule, reader.options, self.ranges)
        reading_notes(found.notes)
        reader.done(kind)
        return cast("FamilyOptions", {kind: found})


def _weights(text: str | None) -> str | dict[str, list[str | None]] | None:
    if text is None or text in ("all", "mixtures"):
        return text
    ranges: dict[str, list[str | None]] = {}
    for item in text.split(","):
        name, _, ends = (part.strip() for part in item.rpartition("="))
        if not name or ends.count(":") != 1:
            raise click.UsageError(
                f"--weights is all, mixtures or ranges such as time=0:1,gold=1/2:, "
                f"not {quoted(item)}."
            )
        if name in ranges:
            raise click.UsageError(f"--weights gives two ranges for {quoted(name)}.")
        ranges[name] = [end.strip() or None for end in ends.split(":")]
    return ranges


_OPTIONS: dict[str, dict[str, Any]] = {
    "reward": {"type": FILE, "metavar": "FILE", "help": "Use the one reward in this file."},
    "tasks": {"type": FILE, "metavar": "FILE", "help": "Use each named reward in this file."},
    "goals": {"is_flag": True, "help": "Use one task for each state, which pays 1 there."},
    "features": {
        "type": FILE,
        "metavar": "FILE",
        "help": "Use the weighted sums of the features in this file.",
    },
    "weights": {
        "metavar": "WHICH",
        "help": "The features' weights: all, mixtures, or ranges such as time=0:1,gold=1/2:.",
    },
}


def family_options(*kinds: str) -> Callable[[Command], Command]:
    """Add the options for these kinds of family, or for all. The command receives `family`."""
    names = [*kinds, *(["weights"] if "features" in kinds else [])] or list(_OPTIONS)

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**others: Any) -> None:
            family = FamilyChoice(**{name: others.pop(name) for name in names})
            if len(family.kinds) > 1:
                given = " and ".join(f"--{kind}" for kind in family.kinds)
                raise click.UsageError(f"Give one family of rewards, not {given}.")
            if family.weights is not None and family.features is None:
                raise click.UsageError("--weights goes with --features.")
            command(family=family, **others)

        for name in reversed(names):
            click.option(f"--{name}", **_OPTIONS[name])(run)
        return run

    return decorate
