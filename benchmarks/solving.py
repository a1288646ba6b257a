"""`solve` and `sweep`, from a model to every exact value and optimal set."""

import random
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import exactmdp
from benchmarks import array_models, generators, solving_peers
from benchmarks.harness import (
    EXACTMDP,
    JSON_LOAD,
    Result,
    expect,
    scratch,
    time_call,
    time_command,
    write_json,
)
from benchmarks.identifiability import chain
from exactmdp import Kernel

DISCOUNT = "19/20"


def _model(document: generators.Document) -> Kernel:
    return exactmdp.convert(generators.with_rewards(document))


def grid(side: int) -> Kernel:
    """Return an open grid with slip 1/10 to each side and rewards on 5% of its cells."""
    rng = random.Random(0)
    kernel = exactmdp.gridworld(["." * side] * side, slip="1/10", discount=DISCOUNT)
    cells = rng.sample(kernel.states, side * side // 20)
    return kernel.with_rewards({cell: rng.randint(1, 100) for cell in cells})


def _everything(kernel: Kernel) -> list[Fraction]:
    """Solve a copy, which has none of the arrays that an earlier run left with the kernel."""
    solution = exactmdp.solve(kernel.replace())
    expect(all(solution.optimal.values()), "a state without an optimal action")
    return list(solution.values.values())


def against_storm() -> Iterator[Result]:
    workloads = [
        ("100 dense states", _model(generators.dense(100, discount=DISCOUNT)), 300),
        ("100 states, 5 successors", _model(generators.sparse(100, discount=DISCOUNT)), 150),
        ("25x25 grid", grid(25), 60),
    ]
    for name, kernel, target in workloads:
        seconds, values = time_call(partial(_everything, kernel))
        with scratch() as folder:
            solve, read = solving_peers.storm(kernel, folder)
        theirs, result = time_call(solve)
        expect(read(result) == values, f"Storm's values differ on {name}")
        yield Result(f"solve, {name}", seconds, "Storm exact", theirs, faster=target)


def against_flint() -> Iterator[Result]:
    kernel = grid(40)
    seconds, values = time_call(partial(_everything, kernel))
    theirs, guessed = time_call(solving_peers.floats_then_flint(kernel))
    expect(all(0 <= x - y < 1e-6 for x, y in zip(values, guessed)), "the grid's values differ")
    yield Result("solve, 40x40 grid", seconds, "float policy, one flint solve", theirs, faster=8)


def _optimal_sets(model: Any, normalize: bool) -> list[frozenset[str]]:
    kernel = exactmdp.from_quantecon(model, normalize=normalize)
    return list(exactmdp.solve(kernel, actions_only=True).optimal.values())


def against_quantecon(size: int = 100_000) -> Iterator[Result]:
    """From a `DiscreteDP` to every optimal action."""
    workloads = [
        (f"{size:,} states in hundredths", array_models.random_model(size, True), False, 4),
        (f"{size:,} states of random doubles", array_models.random_model(size, False), True, 4),
        ("a queue of 20,000 states", array_models.queue(20_000), False, None),
        ("an inventory of 2,000 states", array_models.inventory(2_000), True, None),
    ]
    # Its policy iteration factors the matrix, which fills in, and its value iteration is slower.
    peer = "QuantEcon, modified policy iteration in floats"
    for name, model, normalize, target in workloads:
        theirs, floats = time_call(partial(model.solve, "mpi"))
        seconds, optimal = time_call(partial(_optimal_sets, model, normalize))
        agree = sum(str(a) in best for a, best in zip(floats.sigma.tolist(), optimal, strict=True))
        expect(agree > 0.999 * len(optimal), f"the policies differ on {name}")
        workload = f"from_quantecon and solve for actions, {name}"
        yield Result(workload, seconds, peer, theirs, at_most=target)


def large_file(size: int = 100_000) -> Iterator[Result]:
    document = generators.with_rewards(generators.sparse(size, discount=DISCOUNT))
    name = f"solve --actions-only, {size:,} sparse states"
    with scratch() as folder:
        path = write_json(folder / "model.json", document)
        ours = time_command([*EXACTMDP, "solve", path, "--actions-only"])
        reading = time_command([*JSON_LOAD, path])
    expect(ours.status == 0, "the command failed")
    yield Result(
        f"{name}, whole command",
        ours.seconds,
        "json.load alone",
        reading.seconds,
        megabytes=ours.megabytes,
        under_megabytes=2000,
    )


def chains(size: int = 300) -> Iterator[Result]:
    """A random walk is one thin block, and a one-way chain has ever longer denominators."""
    steps = {s: {"walk": {max(s - 1, 0): "1/3", min(s + 1, size - 1): "2/3"}} for s in range(size)}
    walk, one_way = Kernel(steps, DISCOUNT), exactmdp.convert(chain(4000, 0))
    for name, line in ("random walk", walk), ("one-way chain", one_way):
        seconds, _ = time_call(partial(_everything, line.with_rewards({line.states[-1]: 1})))
        yield Result(f"solve, {name} of {len(line.states):,} states", seconds, within=1)


def sweeps() -> Iterator[Result]:
    """Rewards that hardly depend on the action leave the choice to the discount."""
    plain, rng = _model(generators.dense(20, actions=3)), random.Random(0)
    levels = {s: rng.randint(0, 97) for s in plain.states}
    close = {s: {a: levels[s] + rng.randint(0, 3) for a in plain.actions[s]} for s in plain.states}
    for kernel in plain, plain.with_rewards(close):
        seconds, result = time_call(partial(exactmdp.sweep, kernel))
        expect(result.at("9/10") == exactmdp.solve(kernel).optimal, "sweep and solve differ")
        name = f"sweep, 20 dense states, 3 actions, {len(result.breakpoints)} breakpoints"
        yield Result(name, seconds, within=5)


def run() -> Iterator[Result]:
    yield from against_storm()
    yield from against_flint()
    yield from against_quantecon()
    yield from large_file()
    yield from chains()
    yield from sweeps()
