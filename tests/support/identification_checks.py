"""The rules of identifiability/evidence.py, read literally, in plain Fractions and sets."""

from fractions import Fraction as F

import oracle

from exactmdp import Kernel


def sparse(row):
    return {c: F(x, row[2]) for c, x in zip(row[0], row[1])}


def stack(kernel):
    return [sparse(row) for row in kernel.rows]


def sparse_kernel(rng, n, most_actions=3, lazy=0.0, discount=None):
    """Rows with one to three successors. With chance `lazy`, all of a state's actions can stay."""
    table = {}
    for s in range(n):
        stays = {s} if rng.random() < lazy else set()
        table[s] = {}
        for a in "abcd"[: rng.randint(1 if rng.random() < 0.3 else most_actions, most_actions)]:
            support = stays | set(rng.sample(range(n), min(n, rng.choice([1, 1, 1, 2, 3]))))
            counts = {x: rng.randint(1, 3) for x in support}
            table[s][a] = {x: F(c, sum(counts.values())) for x, c in counts.items()}
    return Kernel(table, discount or rng.choice(["1/3", "4/5", "99/100"]))


def equivalent(P, Q, rewards="state-action"):
    test = (
        oracle.transition_equivalent if rewards == "transition" else oracle.state_action_equivalent
    )
    second = oracle.from_kernel(Q)
    valid = all(min(row) >= 0 and sum(row) == 1 for s in second.values() for row in s.values())
    return valid and test(oracle.from_kernel(P), second, P.gamma)


def free_pairs(P):
    n, rows, owners = len(P.states), stack(P), P.space.owners

    def risky(x):
        bound = set()
        while True:
            risks = {i for i, row in enumerate(rows) if row.keys() & (bound | {x})}
            more = {s for s in range(n) if risks.issuperset(P.space.rows_at(s))}
            if more == bound:
                return risks, bound
            bound = more

    found = [risky(x) for x in range(n)]
    anchors = set(range(n)).difference(*(bound for _, bound in found))
    pairs = set()
    for x, (risks, _) in enumerate(found):
        reached = set(anchors)
        for _ in range(n):
            safe = [row for i, row in enumerate(rows) if owners[i] in reached and i not in risks]
            reached.update(*safe)
        pairs |= {(s, x) for s in range(n) if s != x and s not in reached}
    return pairs


def levers(P, i):
    A = sparse(P.rows[i])
    s = P.space.owners[i]
    return A | {s: A.get(s, 0) - 1 / P.gamma}


def member(P, offset):
    """Return the rows that an offset makes, after checking that they are distributions."""
    H = {s: sparse(row) for s, row in offset}
    assert all(sum(row.values()) == 0 for row in H.values())
    rows = stack(P)
    for i, row in enumerate(rows):
        for s, a in levers(P, i).items():
            for x, h in H.get(s, {}).items():
                row[x] = row.get(x, 0) + a * h
        assert min(row.values()) >= 0
    return [{x: p for x, p in row.items() if p} for row in rows]


def weights(table):
    assert all(y > 0 for y in table.numerators) and len(set(table.entries)) == len(table.entries)
    return {
        e: F(y, table.denominator) for e, y in zip(table.entries, table.numerators, strict=True)
    }


def balanced(P, pairs, Y):
    totals = {}
    for (i, x), y in Y.items():
        for s, a in levers(P, i).items():
            totals[s, x] = totals.get((s, x), 0) + a * y
    return all(totals.get((s, x), 0) == totals.get((s, s), 0) for s, x in pairs)


def check_bounds(P, bounds):
    pairs, rows = free_pairs(P), stack(P)
    members = [member(P, offset) for offset in bounds.members]
    for found in bounds.ranges:
        ends = zip((1, -1), (found.low, -found.high), found.proofs, strict=True)
        for sign, value, proof in ends:
            assert sign * members[proof.member][found.row].get(found.column, 0) == value
            Y = {entry: -y for entry, y in weights(proof.dual).items()}
            Y[found.row, found.column] = Y.get((found.row, found.column), 0) + sign
            assert balanced(P, pairs, Y)
            assert sum(y * rows[i].get(x, 0) for (i, x), y in Y.items()) == value


def worst_row(first, second):
    return max(
        sum(abs(p.get(x, 0) - q.get(x, 0)) for x in p | q) / 2
        for p, q in zip(stack(first), stack(second), strict=True)
    )


def check_distance(result):
    P, Q, held = result.P, result.Q, result.value_map
    source, target = (P, result.nearest) if held.inverse else (result.nearest, P)
    assert member(source, list(enumerate(held.offset))) == stack(target)
    assert worst_row(result.nearest, Q) == result.distance
    w, f = sparse(result.separation.rows), weights(result.separation.table)
    assert min(w.values(), default=0) >= 0 and sum(w.values()) <= 1
    assert balanced(P, free_pairs(P), f)
    p, q = stack(P), stack(Q)
    terms = (min(y, w.get(i, 0)) * q[i].get(x, 0) - y * p[i].get(x, 0) for (i, x), y in f.items())
    assert sum(terms) == result.distance


def walk(base, starts, closed):
    seen, todo = set(starts), list(starts)
    while todo:
        new = base[todo.pop()].keys() - seen - closed
        seen |= new
        todo += new
    return seen


def check_hidden(P, proof):
    rows, space = stack(P), P.space
    base = [rows[i] for i in space.starts[:-1]]
    gaps = [
        {x: row.get(x, 0) - base[s].get(x, 0) for x in row | base[s]}
        for row, s in zip(rows, space.owners)
    ]
    gates, visible = set(), set()
    for u, vector in proof.vectors:
        h = sparse(vector)

        def value(row, h=h):
            return sum(p * h[x] for x, p in row.items() if x in h)

        for s in set(range(len(base))) - gates:
            assert h.get(s, 0) - P.gamma * value(base[s]) == (s == u)
        (visible if any(map(value, gaps)) else gates).add(u)
    sources = {x for gap in gaps for x, p in gap.items() if p}
    single = {s for s, actions in enumerate(space.actions) if len(actions) == 1}
    hidden = single - walk(base, sources - gates, gates)
    assert proof.states == tuple(sorted(hidden))
    for probe in proof.probes:
        visible |= _cleared(P.gamma, base, gaps, hidden | gates, probe)
    assert single - hidden <= visible


def _cleared(gamma, base, gaps, hidden, probe):
    g = [0] * len(base)
    for weight, gap in zip(probe.weights, gaps, strict=True):
        for x, p in gap.items():
            g[x] += weight * p
    marks, settled = dict(enumerate(g)), set(hidden)
    if probe.estimate is not None:
        e = [F(x, probe.denominator) for x in probe.estimate]
        residual = [a - b for a, b in zip(g, e, strict=True)]
        for s, row in enumerate(base):
            for x, p in row.items():
                residual[x] += gamma * e[s] * p
        assert sum(map(abs, residual)) <= (1 - gamma) * probe.error
        clear = {s: x for s, x in enumerate(e) if abs(x) > probe.error}
        marks |= clear
        settled |= clear.keys()
    above, below = ({s for s, x in marks.items() if k * x > 0} - hidden for k in (1, -1))
    return walk(base, above, settled) ^ walk(base, below, settled)
