"""A plain reading, in Fractions, of every rule in exactmdp/equivalence/state/proof.py."""

from fractions import Fraction as F

import oracle

from exactmdp.equivalence.state.proof import Branch, Cut, Split


def sparse(row):
    return {c: F(x, row[2]) for c, x in zip(row[0], row[1], strict=True)}


def combined(weights, rows):
    return [sum(column) for column in zip(*([w * x for x in rows[i]] for i, w in weights.items()))]


def minus(u, v):
    return [x - y for x, y in zip(u, v, strict=True)]


def check_proof(proof, P, Q, gamma):
    """Assert that the proof is valid for two oracle kernels."""
    pairs = [(s, a) for s in P for a in P[s]]
    alive = set(range(len(pairs)))
    for step in proof.pruned:
        alive.remove(step.row)
        assert step.first[0] == step.second[0] and set(step.first[0]) <= alive
        assert {pairs[i][0] for i in step.first[0]} == {pairs[step.row][0]}
        for kernel, weights in ((P, sparse(step.first)), (Q, sparse(step.second))):
            rows = [kernel[s][a] for s, a in pairs]
            assert min(weights.values()) > 0 and combined(weights, rows) == rows[step.row]
    kept = {pairs[i] for i in alive}
    P, Q = ({s: {a: K[s][a] for a in P[s] if (s, a) in kept} for s in P} for K in (P, Q))
    if isinstance(proof.rest, Split):
        SplitCheck(proof.rest, P, Q, gamma).run()
    else:
        assert oracle.state_action_equivalent(P, Q, gamma)


class SplitCheck:
    def __init__(self, split, P, Q, gamma):
        self.split, self.gamma, self.n = split, gamma, len(P)
        self.owner = [k for k, s in enumerate(P) for _ in P[s]]
        self.at = [[i for i, t in enumerate(self.owner) if t == s] for s in range(self.n)]
        self.rows = [[K[s][a] for s in P for a in P[s]] for K in (P, Q)]
        self.G = [
            [[sparse(row).get(x, 0) for x in range(self.n)] for row in G]
            for G in (split.first, split.second)
        ]

    def system(self, rows, policy):
        return [
            [(s == x) - self.gamma * p for x, p in enumerate(rows[i])] for s, i in enumerate(policy)
        ]

    def differs(self, s):
        return any(self.G[0][i] != self.G[1][i] for i in self.at[s])

    def run(self):
        base = self.split.base
        assert [self.owner[i] for i in base] == list(range(self.n))
        for rows, G in zip(self.rows, self.G):
            gaps = [minus(row, rows[base[s]]) for row, s in zip(rows, self.owner)]
            wanted = [[self.gamma * x for x in gap] for gap in gaps]
            assert oracle.multiply(G, self.system(rows, base)) == wanted
        needs = self.dependencies()
        affected = set(filter(self.differs, needs))
        for _ in needs:
            affected |= {s for s in needs if needs[s] & affected}
        assert {s for block in self.split.blocks for s in block.states} == affected
        for block in self.split.blocks:
            assert all(needs[s] & affected <= set(block.states) for s in block.states)
            searched = [s for part in block.parts for s in part.states]
            assert len(set(searched)) == len(searched)
            assert set(filter(self.differs, block.states)) <= set(searched) <= set(block.states)
            for part in block.parts:
                nodes = iter(part.tree)
                self.subtree(block, part, nodes, {})
                assert next(nodes, None) is None

    def dependencies(self):
        groups = {}
        for s, rows in enumerate(self.at):
            if len(rows) > 1:
                key = frozenset((tuple(self.G[0][i]), tuple(self.G[1][i])) for i in rows)
                groups.setdefault(key, []).append(s)

        def needs(s, group):
            rows = [G[i] for G in self.G for i in self.at[s]]
            return s in group or any(sum(row[t] for t in group) for row in rows)

        choosing = [s for group in groups.values() for s in group]
        return {s: {t for g in groups.values() if needs(s, g) for t in g} for s in choosing}

    def subtree(self, block, part, nodes, path):
        node = next(nodes, None)
        assert node is not None
        if isinstance(node, Branch):
            assert node.state in part.states and node.state not in path
            assert sorted(node.rows) == self.at[node.state]
            assert len({tuple(self.rows[0][i]) for i in node.rows}) == len(node.rows)
            for i in node.rows:
                self.subtree(block, part, nodes, path | {node.state: i})
        elif isinstance(node, Cut):
            weights, gaps = sparse(node.weights), self.gaps(self.rows[0], path)
            assert weights and weights.keys() <= gaps.keys() and min(weights.values()) > 0
            assert not any(combined(weights, gaps))
        else:
            assert sorted(path) == list(part.states)
            self.leaf(block, part, node, path)

    def gaps(self, rows, path):
        passed = sorted(i for s, c in path.items() for i in self.at[s] if i != c)
        return {i: minus(rows[path[self.owner[i]]], rows[i]) for i in passed}

    def leaf(self, block, part, leaf, path):
        policy = [path.get(s, i) for s, i in enumerate(self.split.base)]
        W, Y = [], []
        for rows, G in zip(self.rows, self.G):
            gaps, resolvent = self.gaps(rows, path), oracle.inverse(self.system(rows, policy))
            W.append(dict(zip(gaps, oracle.multiply(list(gaps.values()), resolvent))))
            chosen = [G[path[s]] for s in part.states]
            loop = [[(s == t) - row[t] for t in part.states] for s, row in zip(part.states, chosen)]
            Y.append(oracle.solve(loop, chosen))
        for A, source, target in ((leaf.first, *W), (leaf.second, *W[::-1])):
            assert len(A) == len(target)
            for i, weights in zip(target, map(sparse, A)):
                assert i in weights and min(weights.values()) > 0
                assert combined(weights, source) == target[i]
        shift = list(map(minus, *Y))
        for i in (i for s in set(block.states) - set(part.states) for i in self.at[s]):
            assert not any(oracle.multiply([[self.G[1][i][t] for t in part.states]], shift)[0])
