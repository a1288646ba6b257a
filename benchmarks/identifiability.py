"""`identify` on large sparse models, bounds beside float programs, `distance` and `group`."""

import json
import random
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

import exactmdp
from benchmarks import generators
from benchmarks.generators import Document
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
from exactmdp.formats.model_data import model_document

_MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def _document(table: dict[str, dict[str, dict[str, Fraction]]]) -> Document:
    return {"discount": "9/10", "states": list(table), "transitions": table}


def grid(side: int, holes: float = 0, stay: int = 0, restart: int = 0) -> Document:
    """Return a slippery torus. `stay` and `restart` are tenths, and a hole has one action."""
    rng = random.Random(0)

    def row(i: int, j: int, di: int, dj: int) -> dict[str, Fraction]:
        lazy = stay if (i, j) != (0, 0) else 0
        tenths = {"0,0": restart}
        steps = [(di, dj, 8 - lazy - restart), (dj, di, 1), (-dj, -di, 1), (0, 0, lazy)]
        for a, b, weight in steps:
            cell = f"{(i + a) % side},{(j + b) % side}"
            tenths[cell] = tenths.get(cell, 0) + weight
        return {cell: Fraction(weight, 10) for cell, weight in tenths.items() if weight}

    return _document(
        {
            f"{i},{j}": {"stay": {f"{i},{j}": Fraction(1)}}
            if rng.random() < holes
            else {name: row(i, j, *move) for name, move in _MOVES.items()}
            for i in range(side)
            for j in range(side)
        }
    )


def chain(n: int, choices: int) -> Document:
    """Return a lazy line with an absorbing end. Only the first `choices` states can go back."""
    third, half = Fraction(1, 3), Fraction(1, 2)
    table = {"0": {"on": {"1": Fraction(1)}, "back": {"0": Fraction(1)}}}
    for s in range(1, n - 1):
        table[str(s)] = {"on": {str(s): third, str(s + 1): 2 * third}}
        if s < choices:
            table[str(s)]["back"] = {str(s - 1): half, str(s): half}
    return _document(table | {str(n - 1): {"stay": {str(n - 1): Fraction(1)}}})


SHAPES: dict[str, Callable[[], Document]] = {
    "random successors": lambda: generators.sparse(10_000),
    "grid with 2,000 holes": lambda: grid(100, holes=0.2),
    "lazy grid": lambda: grid(100, stay=2),
    "grid with restarts": lambda: grid(100, holes=0.02, restart=1),
    "chain with choices": lambda: chain(10_000, 10_000),
    "chain with one choice": lambda: chain(10_000, 0),
}


def _identify() -> Iterator[Result]:
    with scratch() as folder:
        for shape, build in SHAPES.items():
            path = write_json(folder / "model.json", build())
            floor = time_command([*JSON_LOAD, path]).seconds
            for rewards in ("state-action", "transition"):
                ours = time_command([*EXACTMDP, "identify", path, "--rewards", rewards], repeats=3)
                expect(ours.status == 0 and "identified" in ours.stdout, shape)
                workload = f"`identify`, 10,000 states, {shape}, {rewards} rewards"
                yield Result(
                    workload, ours.seconds, "json.load", floor, at_most=10, megabytes=ours.megabytes
                )


def _kernel(document: Document) -> exactmdp.Kernel:
    return exactmdp.Kernel(document["transitions"], document["discount"])


def float_bounds(kernel: exactmdp.Kernel, count: int | None = None) -> list[float]:
    """Return the least and greatest values of the first `count` probabilities, by `linprog`."""
    P, n = np.array(kernel.matrix(), dtype=float), len(kernel.states)
    A = P - np.eye(n)[list(kernel.space.owners)] / float(kernel.gamma)
    forms = np.kron(A, np.vstack([np.eye(n - 1), -np.ones(n - 1)]))
    given = P.ravel()
    return [
        p + sign * linprog(sign * form, -forms, given, bounds=(None, None)).fun
        for p, form in zip(given[:count], forms)
        for sign in (1, -1)
    ]


def _bounds() -> Iterator[Result]:
    for name, total in (("thousandths", 1000), ("counts", None)):
        document = generators.dense(8, 3, total)
        seconds, found = time_call(lambda d=document: exactmdp.identify(_kernel(d), bounds=True))
        peer, floats = time_call(lambda d=document: float_bounds(_kernel(d)))
        exact = [float(end) for r in found.bounds_evidence().ranges for end in (r.low, r.high)]
        expect(np.allclose(exact, floats, atol=1e-6), "the bounds")
        workload = f"all bounds, 8 dense states, 3 actions, {name}"
        yield Result(workload, seconds, "linprog for each bound", peer, faster=2)


def _rounded(row: tuple[Fraction, ...]) -> list[str]:
    counts = [round(1000 * p) for p in row]
    counts[counts.index(max(counts))] += 1000 - sum(counts)
    return [f"{count}/1000" for count in counts]


def _distance() -> Iterator[Result]:
    document = generators.dense(16, 4)
    Q = exactmdp.EquivalenceClass(_kernel(document)).sample()
    rounded = exactmdp.Kernel.from_matrix(list(map(_rounded, Q.matrix())), Q.actions, Q.discount)
    with scratch() as folder:
        first = write_json(folder / "p.json", document)
        second = write_json(folder / "q.json", model_document(rounded))
        ours = time_command([*EXACTMDP, "distance", first, second, "--json"])
    expect(0 < Fraction(json.loads(ours.stdout)["distance"]) < Fraction(1, 100), "the distance")
    yield Result("`distance`, 16 states, 4 actions, rounded to 3 decimals", ours.seconds, within=5)


def float_distance(P: np.ndarray, Q: np.ndarray, gamma: float) -> float:
    """Return the distance by `linprog`, for arrays by state, action and successor."""
    n, actions, _ = P.shape
    rows, size = n * actions, P.size
    A = P.reshape(rows, n) - np.eye(n).repeat(actions, axis=0) / gamma
    matrix = sparse.block_array(
        [
            [-sparse.kron(A, sparse.eye_array(n)), -sparse.eye_array(size), None],
            [None, sparse.kron(sparse.eye_array(rows), np.ones((1, n))), -np.ones((rows, 1))],
        ]
    )
    sums = sparse.kron(sparse.eye_array(n), np.ones((1, n)))
    return linprog(
        np.r_[np.zeros(n * n + size), 1],
        matrix,
        np.r_[(P - Q).ravel(), np.zeros(rows)],
        sparse.hstack([sums, sparse.csr_array((n, size + 1))]),
        np.zeros(n),
        [(None, None)] * n**2 + [(0, q) for q in Q.ravel()] + [(None, None)],
        method="highs-ipm",  # its quickest method on this program
    ).fun


def _from_array(array: np.ndarray) -> exactmdp.Kernel:
    return exactmdp.from_arrays(array, discount="0.9", axes="SAS", normalize=True)


def _enclosed_distance() -> Iterator[Result]:
    rng = np.random.default_rng(0)
    for n, within in ((25, "1e-6"), (100, "1e-4")):
        P, Q = (x / x.sum(axis=2, keepdims=True) for x in rng.random((2, n, 4, n)))
        seconds, found = time_call(
            lambda P=P, Q=Q, w=within: exactmdp.distance(_from_array(P), _from_array(Q), within=w),
            repeats=3 if n == 25 else 1,
        )
        expect(0 < found.upper - found.lower <= Fraction(within), "the width")
        workload = f"`distance --within {within}`, {n} dense states, 4 actions, arrays of doubles"
        if n == 25:
            peer, value = time_call(lambda P=P, Q=Q: float_distance(P, Q, 0.9), repeats=3)
            expect(found.lower - 1e-8 <= value <= found.upper + 1e-8, "the distance")
            yield Result(workload, seconds, "linprog", peer, faster=2)
        else:
            expect(bool(exactmdp.compare(found.P, found.nearest)), "the nearest kernel")
            yield Result(workload, seconds, within=60)


def _enclosed_bounds() -> Iterator[Result]:
    P = np.random.default_rng(1).random((25, 4, 25))
    P /= P.sum(axis=2, keepdims=True)
    places = [("0", "0", str(x)) for x in range(4)]
    seconds, found = time_call(
        lambda: exactmdp.identify(_from_array(P), bounds=places, within="1e-6"), repeats=2
    )
    peer, floats = time_call(lambda: float_bounds(found.P, len(places)), repeats=1)
    ends = [float(end) for r in found.bounds_evidence().ranges for end in (r.low, r.high)]
    expect(np.allclose(ends, floats, rtol=0, atol=1.1e-6), "the bounds")
    workload = "4 ranges `--within 1e-6`, 25 dense states, 4 actions, arrays of doubles"
    yield Result(workload, seconds, "linprog for each bound", peer, faster=2)


def _group() -> Iterator[Result]:
    with scratch() as folder:
        paths = []
        for seed in range(100):
            kernels = exactmdp.EquivalenceClass(_kernel(generators.dense(10, seed=seed)))
            for k in range(10):
                document = model_document(kernels.sample(k))
                paths.append(write_json(folder / f"{k}-{seed}.json", document))
        ours = time_command([*EXACTMDP, "group", *sorted(paths), "--json"])
    expect([len(g) for g in json.loads(ours.stdout)["groups"]] == [10] * 100, "the groups")
    yield Result("`group`, 1,000 kernels of 10 states in 100 classes", ours.seconds, within=5)


def run() -> Iterator[Result]:
    """Yield every workload."""
    yield from _identify()
    yield from _bounds()
    yield from _distance()
    yield from _enclosed_distance()
    yield from _enclosed_bounds()
    yield from _group()
