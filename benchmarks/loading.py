"""Loading model files, against `json.load` on the same bytes."""

import json
import random
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import exactmdp
from benchmarks.generators import Document, composition, dense, sparse, with_rewards
from benchmarks.harness import (
    EXACTMDP,
    Result,
    expect,
    scratch,
    time_call,
    time_command,
    write_json,
)

_LOAD = [sys.executable, "-c", "import exactmdp,sys; exactmdp.load(sys.argv[1])"]


def _decimals(n: int) -> Document:
    """Return a dense kernel of bare three-place decimals, many of them zero."""
    rng = random.Random(0)

    def row() -> list[float]:
        return [(count - 1) / 1000 for count in composition(rng, 1000 + n, n)]

    table = {f"s{s}": {f"a{a}": row() for a in range(4)} for s in range(n)}
    return {"discount": 0.9, "transitions": table}


def _unordered(document: Document) -> Document:
    """Write each row's successors in reverse."""
    for choice in document["transitions"].values():
        choice.update({action: dict(reversed(row.items())) for action, row in choice.items()})
    return document


def _counts(n: int, printed: bool) -> Document:
    """Return a dense kernel of counts, a fifth of them zero, as "p/q" or as printed doubles."""
    rng = random.Random(0)

    def row() -> list[float | str]:
        counts = [max(0, rng.randint(-250, 1000)) for _ in range(n)]
        total = sum(counts)
        return [c / total if printed else str(Fraction(c, total)) for c in counts]

    return {"transitions": {f"s{s}": {f"a{a}": row() for a in range(4)} for s in range(n)}}


def _corridor(n: int, as_lists: bool) -> Document:
    """Return a walk with slips of a printed third, ragged rows and a terminal state at its end."""

    def row(s: int, step: int) -> object:
        entries = {s: 1 / 3, s + step: 2 / 3} if s + step >= 0 else {s: 1}
        return [entries.get(x, 0) for x in range(n)] if as_lists else entries

    table = {s: {"left": row(s, -1), "right": row(s, 1)} for s in range(n - 1)}
    return {"transitions": table | {n - 1: {}}}


_WORKLOADS = [
    ("200 dense states, repeating p/q", lambda: dense(200), 5),
    ("200 dense states, repeating decimals", lambda: _decimals(200), 5),
    ("200 dense states, counts", lambda: dense(200, total=None), 20),
    ("200 dense states, 10-digit denominators", lambda: dense(200, total=7_200_000_000), 20),
    ("632 dense states, repeating p/q", lambda: dense(632), 5),
    ("632 dense states, counts", lambda: dense(632, total=None), 20),
    ("20,000 sparse states, repeating p/q", lambda: sparse(20_000), 5),
    ("20,000 sparse states, successors unordered", lambda: _unordered(sparse(20_000)), 5),
    ("20,000 sparse states, with rewards", lambda: with_rewards(sparse(20_000)), 5),
    ("20,000 sparse states, counts", lambda: sparse(20_000, total=None), 20),
    ("200 dense states, counts with zeros", lambda: _counts(200, False), 20),
    ("200 dense states, counts as printed doubles", lambda: _counts(200, True), 20),
    ("500 states in list rows, printed thirds", lambda: _corridor(500, True), 5),
    ("40,000 sparse states, printed thirds", lambda: _corridor(40_000, False), 5),
    ("200,000 sparse states, repeating p/q", lambda: sparse(200_000), 5),
]


def _json_load(path: Path) -> object:
    with path.open() as stream:
        return json.load(stream)


def _measure(workload: str, path: Path, states: int, bound: float) -> Result:
    peer = time_call(lambda: _json_load(path))[0]
    seconds, kernel = time_call(lambda: exactmdp.load(path))
    expect(len(kernel.states) == states, workload)
    megabytes = time_command([*_LOAD, path], repeats=1).megabytes
    return Result(workload, seconds, "json.load", peer, at_most=bound, megabytes=megabytes)


def _as_edge_lists(folder: Path) -> Iterator[Result]:
    """Time `validate` on an edge list, against the same command on the same model in JSON."""
    for name, document, shuffled in (
        ("20,000 sparse states", sparse(20_000), False),
        ("20,000 sparse states, with rewards", with_rewards(sparse(20_000)), False),
        ("20,000 sparse states, lines shuffled", sparse(20_000), True),
        ("300 dense states, counts", dense(300, total=None), False),
    ):
        model = exactmdp.convert(document)
        paths = folder / "p.csv", folder / "p.json"
        exactmdp.save(model, paths[0])
        if shuffled:
            header, *lines = paths[0].read_text().splitlines(keepends=True)
            random.Random(0).shuffle(lines)
            paths[0].write_text("".join([header, *lines]))
            model = exactmdp.load(paths[0])  # the order of the labels follows the lines
        exactmdp.save(model, paths[1])
        runs = [time_command([*EXACTMDP, "validate", path], repeats=3) for path in paths]
        expect(exactmdp.load(paths[0]) == exactmdp.load(paths[1]) and not runs[0].status, name)
        yield Result(
            f"{name}, validate on CSV",
            runs[0].seconds,
            "the same on JSON",
            runs[1].seconds,
            at_most=1.5,
            megabytes=runs[0].megabytes,
            under_megabytes=1.5 * runs[1].megabytes,
        )


def run() -> Iterator[Result]:
    """Time plain JSON against its targets, and then one model in each other format."""
    with scratch() as folder:
        for workload, make, bound in _WORKLOADS:
            document = make()
            path, states = write_json(folder / "p.json", document), len(document["transitions"])
            del document
            yield _measure(workload, path, states, bound)
        model = exactmdp.convert(sparse(2_000))
        for extension in ("json", "yaml", "csv"):
            path = folder / f"p.{extension}"
            exactmdp.save(model, path)
            seconds, kernel = time_call(lambda path=path: exactmdp.load(path))
            expect(kernel == model, extension)
            yield Result(f"2,000 sparse states, as {extension}", seconds)
        yield from _as_edge_lists(folder)
