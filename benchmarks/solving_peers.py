"""The other solvers, each given a model in its own form before the clock starts."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from flint import fmpq_mat

from exactmdp import Kernel
from exactmdp.algebra.matrices import rational_matrix
from exactmdp.algebra.numbers import from_flint, number_text, parse_ratio, to_flint
from exactmdp.algebra.rows import entries
from exactmdp.solving.optimizer.float_estimate import KernelArrays
from exactmdp.solving.optimizer.problem import discount_up_to_one


def _drn(kernel: Kernel) -> str:
    """Storm's exact mode has no discounting, so each step stops with probability 1 - gamma.

    At discount 1, the step from a terminal state stops.
    """
    size = len(kernel.states)
    rewards = kernel.reward().expected(kernel.rows)
    lines = ["@type: MDP", "@parameters", "", "@reward_models", "r", "@nr_states", str(size + 1)]
    lines += ["@nr_choices", str(len(kernel.rows) + 1), "@model"]
    for s in range(size):
        lines.append(f"state {s} [0] init")
        gamma = (
            0
            if kernel.discount == 1 and kernel.states[s] in kernel.terminal
            else discount_up_to_one(kernel)
        )
        for a, i in enumerate(kernel.space.rows_at(s)):
            lines.append(f"\taction {a} [{number_text(rewards[i])}]")
            lines += [f"\t\t{x} : {gamma * p}" for x, p in entries(kernel.rows[i]).items() if gamma]
            lines += [f"\t\t{size} : {1 - gamma}"] * (gamma != 1)
    return "\n".join([*lines, f"state {size} [0] stop", "\taction 0 [0]", f"\t\t{size} : 1", ""])


def storm(
    kernel: Kernel, folder: Path
) -> tuple[Callable[[], Any], Callable[[Any], list[Fraction]]]:
    """Return Storm's exact solve, and a function that reads its values."""
    import stormpy

    (folder / "model.drn").write_text(_drn(kernel))
    model = stormpy.build_model_from_drn[stormpy.Rational](str(folder / "model.drn"))
    (question,) = stormpy.parse_properties(f'R{"min" if kernel.minimize else "max"}=? [F "stop"]')
    environment = stormpy.environments.exact()

    def values(result: Any) -> list[Fraction]:
        return [
            Fraction(*parse_ratio(str(result[s]).split()[0])) for s in range(len(kernel.states))
        ]

    return lambda: stormpy.model_checking(model, question, environment=environment), values


def quantecon(kernel: Kernel) -> Any:
    """Return QuantEcon's sparse float model, with its routines compiled."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    arrays = KernelArrays(kernel)
    rewards = np.array(kernel.reward().expected(kernel.rows), dtype=float)
    actions = np.arange(len(rewards)) - arrays.starts[arrays.owners]
    matrix = csr_matrix(arrays.rows.floats)
    model = DiscreteDP(rewards, matrix, float(kernel.gamma), arrays.owners, actions)
    model.solve("mpi", max_iter=2)
    return model


def floats_then_flint(kernel: Kernel) -> Callable[[], list[Fraction]]:
    """Return a solver that trusts a float policy and evaluates it by one dense exact solve."""
    model, size = quantecon(kernel), len(kernel.states)
    rewards = kernel.reward().expected(kernel.rows)

    def values() -> list[Fraction]:
        actions = model.solve("mpi", epsilon=1e-11).sigma.tolist()
        chosen = [first + a for first, a in zip(kernel.space.starts, actions)]
        matrix = rational_matrix([kernel.rows[i] for i in chosen], size) * to_flint(-kernel.gamma)
        for s in range(size):
            matrix[s, s] += 1
        right = fmpq_mat(size, 1, [to_flint(rewards[i]) for i in chosen])
        return list(map(from_flint, matrix.solve(right).entries()))

    return values
