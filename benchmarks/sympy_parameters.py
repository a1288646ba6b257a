"""Formula (20) for two models with one parameter, in sympy's `DomainMatrix` over Q(p)."""

import json
import os
import sys
from functools import reduce

os.environ["SYMPY_GROUND_TYPES"] = "python"  # else sympy would hand the work to flint

from sympy import QQ, Symbol, sympify
from sympy.polys.matrices import DomainMatrix

FIELD = QQ.frac_field(Symbol("p"))


def load(path):
    with open(path) as stream:
        model = json.load(stream)
    gamma, labels = number(model["discount"]), model["states"]

    def line(state, row):
        entries = row if isinstance(row, dict) else dict(zip(labels, row))
        return [
            int(x == state) - gamma * number(entries[x]) if x in entries else FIELD(int(x == state))
            for x in labels
        ]

    states = [[line(s, row) for row in model["transitions"][s].values()] for s in labels]
    rows, n = [row for state in states for row in state], len(labels)
    base = [state[0] for state in states]
    return DomainMatrix(rows, (len(rows), n), FIELD), DomainMatrix(base, (n, n), FIELD)


def number(text):
    return FIELD.from_sympy(sympify(text))


(B_P, base_P), (B_Q, base_Q) = map(load, sys.argv[1:3])
errors = (B_Q * base_Q.lu_solve(base_P) - B_P).to_list_flat()
divisor = reduce(lambda a, b: a.gcd(b), (x.numer for x in errors if x))
print(divisor.monic().as_expr())
