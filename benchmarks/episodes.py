"""Total reward beside Storm's exact engine, and sweeps over a parameter."""

from collections.abc import Iterator

from benchmarks.harness import Result, expect, scratch, time_call
from benchmarks.solving_peers import storm
from exactmdp import Kernel, Sweep, gridworld, solve, sweep


def square(side: int) -> list[str]:
    """Russell and Norvig's world, grown to a square: a goal, a trap below it, and one wall."""
    floor = "." * side
    return [f"{floor[1:]}G", f".#{floor[3:]}T", *[floor] * (side - 2)]


def gambler(goal: int) -> Kernel:
    """Sutton and Barto's gambler, who wins each stake with probability 2/5."""
    table = {
        s: {a: {s + a: "2/5", s - a: "3/5"} for a in range(1, min(s, goal - s) + 1)}
        for s in range(goal + 1)
    }
    return Kernel(table, 1, rewards={goal: 1})


def _total(name: str, kernel: Kernel, faster: float) -> Result:
    seconds, values = time_call(lambda: list(solve(kernel.replace()).values.values()))
    with scratch() as folder:
        run, read = storm(kernel, folder)
        peer, answer = time_call(run)
    expect(values == read(answer), name)
    return Result(f"solve at discount 1, {name}", seconds, "Storm exact", peer, faster=faster)


def _check(result: Sweep, name: str) -> None:
    """Compare a few intervals and rational breakpoints with `solve`."""
    points = [point for point in result.breakpoints if point.rational is not None]
    cases = [(x.sample, x.optimal) for x in result.intervals[:: len(result.intervals) // 3 + 1]]
    for value, optimal in cases + [(point.interval[0], point.optimal) for point in points[:1]]:
        expect(solve(result.kernel, set={str(result.over): value}).optimal == optimal, name)


def _swept(name: str, kernel: Kernel, over: str, within: float) -> Result:
    seconds, result = time_call(lambda: sweep(kernel, over=over))
    _check(result, name)
    return Result(
        f"sweep over {name} ({len(result.breakpoints)} breakpoints)", seconds, within=within
    )


def run() -> Iterator[Result]:
    """Yield each workload."""
    yield _total("the gambler to 100", gambler(100), 1)
    # Storm takes no negative rewards, so the grid has costs.
    costs = gridworld(
        square(25), discount=1, slip="1/10", step_reward="1/25", goal_reward=0, trap_reward=2
    )
    yield _total("25x25 grid", costs.replace(minimize=True), 20)
    for side, within in ((4, 1), (8, 30)):
        grid = gridworld(square(side), slip="p", step_reward="-1/25", parameters={"p": [0, "1/2"]})
        yield _swept(f"the slip, {side}x{side} grid", grid, "p", within)
    grid = gridworld(square(25), slip="1/10", step_reward="c", parameters={"c": [-2, 0]})
    yield _swept("the step reward, 25x25 grid", grid, "c", 60)
