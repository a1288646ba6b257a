"""Pairs of kernels with structure, for the tests and benchmarks of state rewards.

Each function returns two tables, state -> action -> successor -> Fraction. All but `moved` give
pairs that are equivalent for state rewards, though not for state-action rewards.
"""

import random
from fractions import Fraction as F


def listed(table):
    """Write out the zeros, for the oracles."""
    return {s: {a: [F(row.get(x, 0)) for x in table] for a, row in table[s].items()} for s in table}


def mix(weight, first, second):
    return {x: weight * first.get(x, 0) + (1 - weight) * second.get(x, 0) for x in first | second}


def spread(rng, states):
    """A positive row in thousandths or, with many states, in finer steps."""
    total = max(1000, 100 * len(states))
    counts = [rng.randint(1, total // len(states)) for _ in states]
    counts[rng.randrange(len(states))] += total - sum(counts)
    return {x: F(count, total) for x, count in zip(states, counts)}


def dense(rng, n, actions):
    states = [f"s{i}" for i in range(n)]
    return {s: {f"a{a}": spread(rng, states) for a in range(actions)} for s in states}


def copies(count, leak=0):
    """Copies of Example 5.4. With `leak`, each drains into the next with that probability."""

    def table(tenths):
        return {
            f"c{k}.{i}": {
                a: mix(leak, {f"c{min(k + 1, count - 1)}.0": 1}, row) if leak else row
                for a, t in zip("ab", tenths[i])
                for row in [{f"c{k}.0": F(t, 10), f"c{k}.1": F(10 - t, 10)}]
            }
            for k in range(count)
            for i in range(2)
        }

    return table([(8, 4), (7, 5)]), table([(6, 5), (8, 5)])


def core_and_decisions(core, decisions, actions=2, seed=0):
    """A dense core, under states that are never revisited and whose differences are rescaled."""
    rng = random.Random(seed)
    P = dense(rng, core, actions)
    Q, states = dict(P), list(P)
    for k in range(decisions):
        P[f"d{k}"] = rows = {f"a{a}": spread(rng, states) for a in range(actions)}
        scale = F(rng.randint(1, 9), 10)
        Q[f"d{k}"] = {a: mix(scale, row, rows["a0"]) for a, row in rows.items()}
    return P, Q


def mixtures(n, actions=2, seed=0):
    """Dense states with one more action, which mixes two others with different weights."""
    rng = random.Random(seed)
    table = dense(rng, n, actions)
    return tuple(
        {
            s: rows | {"mix": mix(F(rng.choice(tenths), 10), rows["a0"], rows["a1"])}
            for s, rows in table.items()
        }
        for tenths in ((1, 3, 5), (2, 4, 8))
    )


def parallel(n, seed=0):
    """Dense states whose action differences are all parallel, rescaled state by state."""
    rng = random.Random(seed)
    table = dense(rng, n, 1)
    up, down = spread(rng, list(table)), spread(rng, list(table))

    def rows(s):
        pull = mix(F(rng.randint(1, 99), 100), up, down)
        return {"a": mix(F(1, 2), table[s]["a0"], down), "b": mix(F(1, 2), table[s]["a0"], pull)}

    return {s: rows(s) for s in table}, {s: rows(s) for s in table}


def stages(count, first=(9, 9), second=(8, 8)):
    """A cycle of stages. The action aims at a state of the next, and hits in so many tenths."""

    def table(tenths):
        width = len(tenths)
        return {
            f"t{k}.{i}": {
                f"to{j}": {
                    f"t{(k + 1) % count}.{x}": F(hit, 10)
                    if x == j
                    else F(10 - hit, 10 * width - 10)
                    for x in range(width)
                }
                for j in range(width)
            }
            for k in range(count)
            for i, hit in enumerate(tenths)
        }

    return table(first), table(second)


def ring(count, first=F(9, 10), second=F(4, 5)):
    """An even ring of states that each make two bets, one shared with each neighbour.

    A judge compares the even states with the odd ones, in which every bet cancels. All the
    2^count regions have to be searched.
    """

    def table(hit):
        def bet(k, side):
            return {f"x{k % count}.{side}": hit, f"x{k % count}.{1 - side}": 1 - hit}

        coins = {f"x{k}.{i}": {"stay": {f"x{k}.{i}": 1}} for k in range(count) for i in range(2)}
        players = {
            f"p{k}": {
                f"b{i}{j}": mix(F(1, 2), bet(k, i), bet(k + 1, j)) for i in (0, 1) for j in (0, 1)
            }
            for k in range(count)
        }
        sides = {a: {f"p{k}": F(2, count) for k in range(i, count, 2)} for i, a in enumerate("eo")}
        return coins | players | {"judge": sides}

    return table(first), table(second)


def nudged(table, state, action, gain, loss, amount=F(1, 10**30)):
    """Move a little probability between two successors of one row."""
    row = dict(table[state][action])
    row[gain], row[loss] = row.get(gain, 0) + amount, row[loss] - amount
    return table | {state: table[state] | {action: row}}


def moved(n, actions=2, seed=0):
    """Dense states with one entry pair moved by 10^-30: a different pair."""
    P = dense(random.Random(seed), n, actions)
    return P, nudged(P, f"s{n // 2}", "a1", "s0", f"s{n - 1}")


def coarse(rng, states):
    draws = rng.choices(states, k=rng.choice([1, 2, 2, 3, 4]))
    return {x: F(draws.count(x), len(draws)) for x in states if x in draws}


def _layered(rng, states):
    def rows(k):
        later = states[k + 1 :] or states[k:]
        return {a: coarse(rng, later) for a in "abc"[: rng.randint(1, 3)]}

    return {s: rows(k) for k, s in enumerate(states)}


def _few_rows(rng, states):
    """Every row comes from a short list, so walls are shared and states repeat each other."""
    pool = [coarse(rng, states[-3:]) for _ in range(rng.randint(2, 3))]
    pool.append(mix(F(1, 2), pool[0], pool[1]))
    return {s: {a: rng.choice(pool) for a in "abc"[: rng.randint(1, 3)]} for s in states}


def _unstructured(rng, states):
    return {
        s: {a: coarse(rng, states) for a in "abc"[: rng.choice([1, 1, 2, 2, 3])]} for s in states
    }


def _edited(rng, table):
    """Change one state, or all, in a way that often goes unseen."""
    weight, states, kind = F(rng.randint(1, 3), 4), list(table), rng.randrange(5)
    common, result = coarse(rng, states), dict(table)
    for s in states if rng.random() < 0.3 else [rng.choice(states)]:
        rows = table[s]
        a, b = rng.choice(list(rows)), rng.choice(list(rows))
        result[s] = [
            {c: mix(weight, row, rows[a]) for c, row in rows.items()},
            {c: mix(weight, row, common) for c, row in rows.items()},
            {c: mix(weight, row, {s: 1}) for c, row in rows.items()},
            rows | {a: mix(weight, rows[a], rows[b])},
            rows | {a: common},
        ][kind]
    return result


def degenerate_pair(rng, most_states=4):
    """A small pair full of ties, which may or may not be equivalent."""
    states = [f"s{i}" for i in range(rng.randint(2, most_states))]
    P = rng.choice([_layered, _few_rows, _few_rows, _unstructured])(rng, states)
    Q = P
    for _ in range(6):
        if listed(Q) == listed(P) or rng.random() < 0.1:
            Q = _edited(rng, Q)
    if rng.random() < 0.3:
        s = rng.choice(states)
        ends = rng.choices(list(P[s]), k=2)
        for _ in range(2):
            extra = mix(F(rng.choice([0, 1, 1, 2, 2, 3]), 4), *(P[s][a] for a in ends))
            P, Q = Q, P | {s: P[s] | {"m": extra}}
    return P, Q
