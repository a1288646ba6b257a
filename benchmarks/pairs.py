"""Pairs of model files whose verdict is known by construction. Nothing here uses exactmdp."""

import copy
import random
from fractions import Fraction

from flint import fmpq, fmpq_mat

from benchmarks.generators import Document, composition, dense, sparse


def positive(n: int, counts: bool = False, seed: int = 0) -> Document:
    """Return a kernel, in ten-thousandths or from counts, with no entry near zero."""
    rng = random.Random(seed)

    def row() -> list[str]:
        floor = 4000 // n
        extra = rng.choices(range(60), k=n) if counts else composition(rng, 10_000 - floor * n, n)
        total = sum(extra) + floor * n
        return [str(Fraction(floor + x, total)) for x in extra]

    model = dense(n, total=None)
    for state in model["transitions"].values():
        state.update({action: row() for action in state})
    return model


def moved(model: Document, seed: int = 0) -> Document:
    """Return the equivalent kernel with L^-1 = I + H / (4000 n), for small integers H."""
    rng = random.Random(seed)
    table = model["transitions"]
    n, gamma = len(table), fmpq(model["discount"])
    H = [[rng.randint(-9, 9) for _ in range(n)] for _ in range(n)]
    for s, line in enumerate(H):
        line[s] -= sum(line)
    step = fmpq_mat(H) / (4000 * n)
    P = fmpq_mat([[fmpq(x) for x in row] for state in table.values() for row in state.values()])
    own = (step / gamma).tolist()
    rows = iter((P + P * step).tolist())
    result = {
        label: {a: [str(x - h) for x, h in zip(next(rows), own[s])] for a in state}
        for s, (label, state) in enumerate(table.items())
    }
    return model | {"transitions": result}


def restarting(model: Document, seed: int) -> Document:
    """Mix a restart, with probability 1/10 and a seeded distribution, into every dense row."""
    n = len(model["states"])
    restart = [fmpq(x, 10_000) for x in composition(random.Random(seed), 1000, n)]
    table = {
        label: {
            action: [str(fmpq(p) * 9 / 10 + q) for p, q in zip(row, restart)]
            for action, row in state.items()
        }
        for label, state in model["transitions"].items()
    }
    return model | {"transitions": table}


def restarting_at(model: Document, target: str) -> Document:
    """Mix a restart at one state, with probability 1/10, into every sparse row."""
    result = copy.deepcopy(model)
    for state in result["transitions"].values():
        for row in state.values():
            row.update({x: str(fmpq(p) * 9 / 10) for x, p in row.items()})
            row[target] = str(fmpq(row.get(target, 0)) + fmpq(1, 10))
    return result


def altered(model: Document, amount: Fraction = Fraction(1, 1000)) -> Document:
    """Move `amount` between two successors of one sparse row, at a state with a choice."""
    result = copy.deepcopy(model)
    choosing = [state for state in result["transitions"].values() if len(state) > 1]
    rows = [row for state in choosing for row in state.values() if len(row) > 1]
    row = rows[len(rows) // 2]
    most, *_, least = sorted(row, key=lambda x: Fraction(row[x]), reverse=True)
    row[most], row[least] = str(Fraction(row[most]) - amount), str(Fraction(row[least]) + amount)
    return result


def through_hubs(n: int, hubs: int, seed: int) -> Document:
    """Return a member of one sparse class, in which every row can reach the first few states.

    L^-1 = I + H leads to it from a fixed kernel, where H is short and lies in those columns.
    So between two members both L and its inverse are long.
    """
    model, rng = sparse(n), random.Random(seed)
    table, gamma = model["transitions"], fmpq(model["discount"])
    names = model["states"][:hubs]
    H = {s: (rng.sample(names, 2), fmpq(rng.randint(1, 99), 10**5)) for s in table}
    for s, state in table.items():
        for action, row in state.items():
            moved = {x: fmpq(p) / 2 for x, p in row.items()}
            for hub in names:
                moved[hub] = moved.get(hub, 0) + fmpq(1, 2 * hubs)
            for x, p in [*moved.items(), (s, -1 / gamma)]:
                (gains, loses), amount = H[x]
                moved[gains] += p * amount
                moved[loses] -= p * amount
            state[action] = {x: str(p) for x, p in moved.items()}
    return model


def river(n: int, altered_at: int | None = None) -> Document:
    """Return RiverSwim: left always succeeds, and right fights a current."""
    table = {}
    for s in range(n):
        swim = ("1/20", "11/20", "2/5") if s == altered_at else ("1/20", "3/5", "7/20")
        right: dict[str, Fraction] = {}
        for x, p in zip((max(s - 1, 0), s, min(s + 1, n - 1)), swim):
            right[f"s{x}"] = right.get(f"s{x}", 0) + Fraction(p)
        table[f"s{s}"] = {
            "left": {f"s{max(s - 1, 0)}": "1"},
            "right": {x: str(p) for x, p in right.items()},
        }
    return {"discount": "19/20", "states": list(table), "transitions": table}
