"""The direct recipe in python-flint: formula (20) by one solve, identity (11) by one product."""

import json
import sys

from flint import fmpq, fmpq_mat


def load(path):
    with open(path) as stream:
        model = json.load(stream)
    gamma, table = fmpq(model["discount"]), model["transitions"]
    rows = [(s, row) for s, state in enumerate(table.values()) for row in state.values()]
    B = fmpq_mat([[fmpq(x) for x in row] for _, row in rows]) * -gamma
    first = {}
    for i, (s, _) in enumerate(rows):
        B[i, s] += 1
        first.setdefault(s, i)
    return B, fmpq_mat([[B[i, x] for x in range(len(table))] for i in first.values()])


(B_P, base_P), (B_Q, base_Q) = map(load, sys.argv[1:3])
L = base_Q.solve(base_P)
print("equivalent" if B_Q * L == B_P else "different")
