"""State-reward equivalence in z3, as a peer and an oracle. It shares no code with exactmdp.

Kernels are state -> action -> list of Fractions.
"""

import z3


def z3_equivalent(P, Q, gamma, seconds=60):
    """Definition 2.1: is there no reward whose optimal sets differ? None if z3 gives up."""
    solver = z3.SolverFor("QF_LRA")
    solver.set(timeout=int(1000 * seconds))
    r = z3.RealVector("r", len(P))
    optimal = []
    for name, kernel in (("v", P), ("w", Q)):
        V = z3.RealVector(name, len(P))
        ties = []
        for i, s in enumerate(P):
            gains = [
                r[i] + z3.Sum([z3.RealVal(gamma * p) * v for p, v in zip(kernel[s][a], V) if p])
                for a in P[s]
            ]
            solver.add(*[V[i] >= gain for gain in gains], z3.Or([V[i] == g for g in gains]))
            ties += [V[i] == gain for gain in gains]
        optimal.append(ties)
    solver.add(z3.Or([z3.Xor(first, second) for first, second in zip(*optimal)]))
    return {"unsat": True, "sat": False, "unknown": None}[str(solver.check())]
