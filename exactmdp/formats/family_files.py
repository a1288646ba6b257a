"""Files of tasks and of features, which are read against one model or a pair."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from exactmdp.arguments import Labelled, RewardLike, TerminalRule
from exactmdp.formats.files import Source, errors_in, name_of
from exactmdp.formats.options import Options, new_reader
from exactmdp.formats.registry import parse
from exactmdp.model import Kernel, as_kernel
from exactmdp.model.families import Features, Tasks
from exactmdp.model.family_reading import FamilyReader


def load_tasks(
    path: Source,
    kernels: Kernel | Sequence[Kernel],
    terminal_reward: TerminalRule | None = None,
    **options: Unpack[Options],
) -> Tasks:
    """Read named rewards against a model, or against an aligned pair, to pass as `tasks`."""
    reader = _reader(kernels, terminal_reward, options)
    with errors_in(path):
        tasks = reader.tasks(parse(path))
    return replace(tasks, notes=_notes(path, tasks.notes))


def load_features(
    path: Source,
    kernels: Kernel | Sequence[Kernel],
    terminal_reward: TerminalRule | None = None,
    *,
    weights: str | Labelled | None = None,
    base: RewardLike | None = None,
    **options: Unpack[Options],
) -> Features:
    """Read features against a model, or against an aligned pair, to pass as `features`.

    `weights` and `base` replace the file's own.
    """
    reader = _reader(kernels, terminal_reward, options)
    with errors_in(path):
        features = reader.features(parse(path), weights, base)
    return replace(features, notes=_notes(path, features.notes))


def _reader(
    kernels: Kernel | Sequence[Kernel], rule: TerminalRule | None, options: Options
) -> FamilyReader:
    given = kernels if isinstance(kernels, list | tuple) else [kernels]
    models = [as_kernel(kernel, options.get("discount")) for kernel in given]
    return FamilyReader(models, rule, new_reader(options, any(x.floats for x in models)))


def _notes(path: Source, notes: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"{name_of(path)}: {note}" for note in notes)
