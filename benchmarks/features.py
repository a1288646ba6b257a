"""Regions of weights, convex coverage sets beside Storm's, and comparisons on features."""

import json
import random
from collections.abc import Iterator
from fractions import Fraction

import exactmdp
from benchmarks.generators import Document, sparse
from benchmarks.harness import (
    EXACTMDP,
    Result,
    expect,
    scratch,
    time_call,
    time_command,
    write_json,
)


def _features(model: Document, count: int) -> Document:
    rng, table = random.Random(1), model["transitions"]
    return {
        f"f{j}": {s: {a: rng.randint(0, 9) for a in table[s]} for s in table} for j in range(count)
    }


def _drn(model: Document, features: Document) -> str:
    """Storm's exact mode has no discounting, so each step stops with probability 1 - gamma."""
    table, gamma = model["transitions"], Fraction(model["discount"])
    number, zeros = {s: k for k, s in enumerate(table)}, ", ".join("0" for _ in features)
    size, choices = len(table), sum(map(len, table.values()))
    lines = ["@type: MDP", "@parameters", "", "@reward_models", " ".join(features)]
    lines += ["@nr_states", str(size + 1), "@nr_choices", str(choices + 1), "@model"]
    for s, k in number.items():
        lines.append(f"state {k} [{zeros}]" + ("" if k else " init"))
        for j, (a, row) in enumerate(table[s].items()):
            lines.append(f"\taction {j} [{', '.join(str(f[s][a]) for f in features.values())}]")
            lines += [f"\t\t{number[t]} : {gamma * Fraction(p)}" for t, p in row.items()]
            lines.append(f"\t\t{size} : {1 - gamma}")
    lines += [f"state {size} [{zeros}]", f"\taction 0 [{zeros}]", f"\t\t{size} : 1", ""]
    return "\n".join(lines)


def _storm_front(model: Document, features: Document) -> tuple[float, set[tuple[Fraction, ...]]]:
    """Time Storm's exact multi-objective engine, on a model that it has already loaded."""
    import stormpy

    with scratch() as folder:
        (folder / "model.drn").write_text(_drn(model, features))
        loaded = stormpy.build_model_from_drn[stormpy.Rational](str(folder / "model.drn"))
    goals = ", ".join(f'R{{"{name}"}}max=? [C]' for name in features)
    (question,) = stormpy.parse_properties(f"multi({goals})")
    environment = stormpy.environments.exact()
    seconds, result = time_call(
        lambda: stormpy.model_checking(loaded, question, environment=environment)
    )
    points = result.get_under_approximation().vertices
    return seconds, {tuple(Fraction(str(x).split()[0]) for x in point) for point in points}


def _front(n: int, count: int) -> Result:
    model = sparse(n)
    features = _features(model, count)

    def ours() -> set[tuple[Fraction, ...]]:
        kernel = exactmdp.Kernel(model["transitions"], model["discount"])
        found = exactmdp.regions(kernel, features=features, weights="mixtures", start="s0")
        return {tuple(region.values.values()) for region in found}

    seconds, points = time_call(ours)
    peer_seconds, theirs = _storm_front(model, features)
    workload = f"in process: the front of {n} states and {count} features, {len(points)} points"
    expect(points == theirs, workload)
    return Result(workload, seconds, "Storm, exact", peer_seconds, faster=100)


def _unused_row_changed(model: Document, listed: list[Document]) -> Document:
    """Nudge the row of an action that no region takes. That keeps every region to be checked."""
    table = model["transitions"]
    used = {pair for region in listed for pair in region["policy"].items()}
    s, a = next((s, a) for s in table for a in table[s] if (s, a) not in used)
    (x, p), (y, q), *_ = table[s][a].items()
    step = Fraction(1, 10**6)
    row = table[s][a] | {x: Fraction(p) + step, y: Fraction(q) - step}
    return model | {"transitions": table | {s: table[s] | {a: row}}}


def _commands(n: int, count: int, within: float, compared: bool = True) -> Iterator[Result]:
    model = sparse(n)
    with scratch() as folder:
        first = write_json(folder / "p.json", model)
        family = {"features": _features(model, count), "weights": "mixtures"}
        options = ["--features", write_json(folder / "f.json", family)]
        done = time_command([*EXACTMDP, "regions", first, *options, "--json"])
        found = json.loads(done.stdout)
        workload = f"{n} states, {count} features, {len(found['regions']):,} regions"
        expect(found["complete"], workload)
        yield Result(f"regions: {workload}", done.seconds, within=within, megabytes=done.megabytes)
        if not compared:
            return
        second = write_json(folder / "q.json", _unused_row_changed(model, found["regions"]))
        done = time_command([*EXACTMDP, "compare", first, second, *options, "--json"])
    (result,) = json.loads(done.stdout)["results"]
    expect(
        result["verdict"] == "equivalent" and result["covered"] == len(found["regions"]), workload
    )
    yield Result(f"compare: {workload}", done.seconds, within=within, megabytes=done.megabytes)


def run() -> Iterator[Result]:
    yield from _commands(100, 2, within=3)
    yield from _commands(30, 3, within=3)
    yield from _commands(20, 4, within=15, compared=False)
    yield _front(30, 2)
    yield _front(6, 3)
