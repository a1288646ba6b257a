"""The same recipe in sympy's fastest matrices, `DomainMatrix` over the rationals."""

import json
import os
import sys

os.environ["SYMPY_GROUND_TYPES"] = "python"  # else sympy would hand the work to flint

from sympy import QQ
from sympy.polys.matrices import DomainMatrix


def load(path):
    with open(path) as stream:
        model = json.load(stream)
    gamma, n = number(model["discount"]), len(model["transitions"])
    states = [
        [[int(s == x) - gamma * number(p) for x, p in enumerate(row)] for row in state.values()]
        for s, state in enumerate(model["transitions"].values())
    ]
    rows = [row for state in states for row in state]
    return DomainMatrix(rows, (len(rows), n), QQ), DomainMatrix([s[0] for s in states], (n, n), QQ)


def number(text):
    return QQ(*map(int, text.split("/")))


(B_P, base_P), (B_Q, base_Q) = map(load, sys.argv[1:3])
L = base_Q.lu_solve(base_P)
print("equivalent" if B_Q * L == B_P else "different")
