"""The options that say how files are read, and the reading of a command's files."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click

from exactmdp.algebra.matrices import Matrix
from exactmdp.cli.output import note
from exactmdp.formats import load, load_matrix, load_policy, load_reward
from exactmdp.model import Kernel, Policy, Reward, align


@dataclass(frozen=True)
class Reader:
    """Reads one command's files under its reading options, and reports the readers' notes."""

    discount: str | None

    def models(self, paths: Sequence[str]) -> list[Kernel]:
        """Read any number of models, which need not match."""
        kernels = [load(path, discount=self.discount) for path in paths]
        for kernel in kernels:
            if kernel.notes:
                note(*kernel.notes)
        return kernels

    def model(self, path: str) -> Kernel:
        """Read one model."""
        return self.models([path])[0]

    def pair(self, first: str, second: str, *, any_discount: bool = False) -> tuple[Kernel, Kernel]:
        """Read two models and match them by label. With `any_discount`, drop their discounts."""
        P, Q = self.models([first, second])
        if any_discount:
            P, Q = P.replace(discount=None), Q.replace(discount=None)
        return align(P, Q, names=(first, second))

    def reward(self, path: str | None, kernel: Kernel) -> Reward:
        """Read a reward file, or take the model's own reward."""
        return kernel.reward() if path is None else load_reward(path, kernel)

    def policy(self, path: str, kernel: Kernel) -> Policy:
        """Read a policy file."""
        return load_policy(path, kernel)

    def matrix(self, path: str, kernel: Kernel) -> Matrix:
        """Read a matrix file."""
        return load_matrix(path, kernel)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reading options to a command, which receives them as `reader`."""

    @click.option("--discount", metavar="NUMBER", help="Supply or override every file's discount.")
    @functools.wraps(command)
    def run(discount: str | None, **others: Any) -> None:
        command(reader=Reader(discount), **others)

    return run
