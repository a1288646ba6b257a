"""Whole `compare --json` commands, beside the direct scripts."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import pairs
from benchmarks.generators import Document, sparse
from benchmarks.harness import (
    EXACTMDP,
    JSON_LOAD,
    Result,
    Run,
    expect,
    scratch,
    time_command,
    write_json,
)

HERE = Path(__file__).parent


def _files(folder: Path, P: Document, Q: Document) -> list[Path]:
    return [write_json(folder / "p.json", P), write_json(folder / "q.json", Q)]


def _ours(files: list[Path], verdict: str, repeats: int = 7) -> Run:
    run = time_command([*EXACTMDP, "compare", *files, "--json"], repeats, enough=6)
    expect(json.loads(run.stdout)["results"][0]["verdict"] == verdict, f"not {verdict}")
    return run


def _beside_script(
    name: str, P: Document, Q: Document, verdict: str, faster: float, library: str = "flint"
) -> Result:
    with scratch() as folder:
        files = _files(folder, P, Q)
        peer = time_command([sys.executable, HERE / f"{library}_script.py", *files], 7, enough=6)
        expect(peer.stdout.strip() == verdict, f"the {library} script on {name}")
        ours = _ours(files, verdict)
    return Result(name, ours.seconds, f"{library} script", peer.seconds, faster=faster)


def _beside_json(name: str, P: Document, Q: Document, verdict: str) -> Result:
    with scratch() as folder:
        files = _files(folder, P, Q)
        peer, ours = time_command([*JSON_LOAD, *files]), _ours(files, verdict)
    return Result(
        name,
        ours.seconds,
        "`json.load`",
        peer.seconds,
        at_most=15,
        megabytes=ours.megabytes,
        under_megabytes=1000,
    )


def run() -> Iterator[Result]:
    P, counts, small = pairs.positive(200), pairs.positive(200, counts=True), pairs.positive(40)
    Q = pairs.moved(P)
    yield _beside_script("200 dense states, short L^-1", P, Q, "equivalent", 15)
    yield _beside_script("the same, swapped: short L", Q, P, "equivalent", 1)
    yield _beside_script(
        "200 dense states, unrelated", P, pairs.positive(200, seed=1), "different", 10
    )
    restarts = pairs.restarting(P, 1), pairs.restarting(P, 2)
    yield _beside_script("200 dense states, changed restart", *restarts, "equivalent", 1)
    yield _beside_script(
        "200 dense states from counts", counts, pairs.moved(counts), "equivalent", 15
    )
    yield _beside_script("40 dense states", small, pairs.moved(small), "equivalent", 2, "sympy")
    for n in (2_000, 20_000):
        P = sparse(n)
        yield _beside_json(
            f"{n:,} sparse states, one row altered", P, pairs.altered(P), "different"
        )
    restarts = pairs.restarting_at(P, "s0"), pairs.restarting_at(P, "s1")
    yield _beside_json("20,000 sparse states, changed restart", *restarts, "equivalent")
    files = [HERE.parent / "examples" / f"3.9-{side}.json" for side in "pq"]
    imports = time_command([sys.executable, "-c", "import click, flint"], 20)
    ours = _ours(files, "equivalent", 20)
    yield Result("Example 3.9", ours.seconds, "`import click, flint`", imports.seconds, at_most=2)
