"""Pictures, the report and LaTeX, from a result in hand and as whole commands."""

import random
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import exactmdp
from benchmarks import generators
from benchmarks.harness import (
    EXACTMDP,
    Result,
    expect,
    scratch,
    time_call,
    time_command,
    write_json,
)


def _model(document: generators.Document) -> exactmdp.Kernel:
    return exactmdp.Kernel(
        document["transitions"],
        document["discount"],
        states=document["states"],
        rewards=document.get("rewards"),
    )


def _nudged(document: generators.Document) -> generators.Document:
    """Move 10^-60 between two entries of the first row."""
    table, tiny = document["transitions"], Fraction(1, 10**60)
    row = table["s0"]["a0"].copy()
    first, second = list(row)[:2] if isinstance(row, dict) else (0, 1)
    row[first], row[second] = Fraction(row[first]) + tiny, Fraction(row[second]) - tiny
    return document | {"transitions": table | {"s0": table["s0"] | {"a0": row}}}


def _pair(document: generators.Document, rewards: str = "transition") -> object:
    return exactmdp.compare(_model(document), _model(_nudged(document)), rewards)


def _grid(side: int) -> object:
    rng = random.Random(side)
    lines = ["".join(rng.choices(".#GT", [40, 4, 1, 1], k=side)) for _ in range(side)]
    return exactmdp.solve(exactmdp.gridworld(lines), actions_only=True)


def _results() -> Iterator[tuple[str, object, float]]:
    yield "compare, 3 states, with regions", _pair(generators.dense(3), "state"), 2
    yield "compare, 200 dense states", _pair(generators.dense(200)), 2
    yield "compare, 20,000 sparse states", _pair(generators.sparse(20_000)), 4
    yield "identify, 2 states", exactmdp.identify(exactmdp.example("3.9-p")), 1
    yield (
        "sweep, 20 states",
        exactmdp.sweep(_model(generators.with_rewards(generators.dense(20)))),
        2,
    )
    yield "solve, 25x25 grid", _grid(25), 2
    yield "solve, 150x150 grid", _grid(150), 5


def run() -> Iterator[Result]:
    with scratch() as folder:
        exactmdp.plot(exactmdp.example("taxicab"), folder / "warm.png")  # imports and fonts
        for name, result, target in _results():
            for extension in ("png", "svg"):
                draw = partial(exactmdp.plot, result, folder / f"picture.{extension}")
                yield Result(f"plot {name}, {extension}", time_call(draw, 2)[0], within=target)
            if isinstance(result, exactmdp.Comparison):
                seconds, page = time_call(partial(exactmdp.report, result), 2)
                expect("certificate.json" in page, f"the report of {name}")
                yield Result(f"report {name}", seconds, within=2 * target)
        seconds, _ = time_call(_model(generators.dense(30)).latex)
        yield Result("LaTeX of 30 dense states", seconds, within=0.2)
        small = generators.dense(2)
        files = write_json(folder / "p.json", small), write_json(folder / "q.json", _nudged(small))
        for option, name in (("--plot", "out.svg"), ("--report", "out.html")):
            done = time_command([*EXACTMDP, "compare", *files, option, folder / name], 3)
            expect(done.status == 1 and (folder / name).exists(), f"compare {option}")
            yield Result(
                f"compare {option}, 2 states, CLI", done.seconds, megabytes=done.megabytes, within=2
            )
