"""The steps of Theorem 3.4, on a reader's own pair of kernels."""

from math import prod

from exactmdp.budget import Budget
from exactmdp.errors import InputError
from exactmdp.model import Kernel
from exactmdp.model.space import Space
from exactmdp.replay_results import CROSS_CHECK, FAILED, ILLUSTRATED, Claim, StepTable

from . import library, section3
from .explicit import Explicit
from .printing import fractions
from .proof import Proof
from .spaces import ActionChoice, choices, every_policy

MAX_STATES = 50
MAX_PAIRS = 500
_ALL_POLICIES_UP_TO = 32


def replay_pair(P: Kernel, Q: Kernel, budget: Budget) -> tuple[Claim, str | None]:
    """Test each condition of Theorem 3.4 separately, on two kernels over the same space.

    The verdict is None unless the three conditions and the library all agree.
    """
    proof = Proof(budget=budget)
    proof.part = CROSS_CHECK
    at = _setting(proof, P, Q)
    conditions = {_transformation(at), _advantages(at), _optimal_actions(at)}
    at.confirm(
        "(i), (ii) and (iii) hold or fail together, as the theorem says.", len(conditions) == 1
    )
    equivalent = all(conditions)
    proof.library(
        "compare gives the same verdict.", lambda: library.decides(at, state_action=equivalent)
    )
    theorem = section3.theorem_3_4
    agree = all(step.passed for step in proof.steps[-2:])
    status = ILLUSTRATED if agree else FAILED
    claim = Claim(theorem.id, theorem.name, theorem.title, tuple(proof.steps), status)
    if not agree:
        return claim, None
    return claim, "equivalent" if equivalent else "different"


def _setting(proof: Proof, P: Kernel, Q: Kernel) -> Explicit:
    n, N = len(P.states), len(P.rows)
    if n > MAX_STATES or N > MAX_PAIRS:
        raise InputError(
            f"the replay takes up to {MAX_STATES} states and {MAX_PAIRS} state-action pairs, and "
            f"these kernels have {n:,} and {N:,}. Use compare, which decides larger pairs."
        )
    policies, which = _policies(P.space)
    at = Explicit(proof, P.space, policies=policies)
    at.bind("gamma", [[P.gamma]])
    at.bind("P", P.matrix())
    at.bind("Q", Q.matrix())
    at.let(
        f"The steps that involve a policy run on {which}. With $pi_0$ taking each state's first "
        "action, the only possible $L$ is",
        "L = (I - gamma Q^pi0)^-1 (I - gamma P^pi0)",
    )
    return at


def _policies(space: Space) -> tuple[list[ActionChoice], str]:
    options = choices(space)
    if (count := prod(map(len, options))) <= _ALL_POLICIES_UP_TO:
        return every_policy(space), f"all {count} policies" if count > 1 else "the only policy"
    ends = [tuple(rows[end] for rows in options) for end in (0, -1)]
    return ends, "two policies, of each state's first and of its last action"


def _transformation(at: Explicit) -> bool:
    states = at.space.states
    L = StepTable(
        ("L", *states), tuple((s, *row) for s, row in zip(states, fractions(at.value("L"))))
    )
    at.check("It is invertible and fixes ones.", "det(L) != 0", "L ones = ones", show=(L,))
    left, right = (fractions(at.value(side)) for side in section3.EQUATION_11.split("="))
    misses = tuple(
        (*pair, x, a, b)
        for pair, *rows in zip(at.space.pairs(), left, right)
        for x, a, b in zip(states, *rows)
        if a != b
    )
    table = StepTable(("state", "action", "column", "left side", "right side"), misses)
    holds = at.check(
        "Condition (iii), row by row.", section3.EQUATION_11, show=(table,) if misses else ()
    )
    at.check("Equation (16).", section3.EQUATION_16)
    return holds


def _advantages(at: Explicit) -> bool:
    at.let(
        "The next two steps are linear in $r^pi$, and nothing else of $r$ matters to them. So "
        "these $n$ columns stand for every reward:",
        "r = Pi^T",
    )
    at.check("Equation (17).", section3.EQUATION_17)
    return at.check("Condition (ii).", section3.SAME_ADVANTAGES)


def _optimal_actions(at: Explicit) -> bool:
    at.let(
        "By the proof of Lemma 3.2, the $n$ rewards (9) in these columns decide (i):",
        "r = E - gamma P",
    )
    advantages = at.value("A[Q, r]^T").to_list()
    untied = next((j for j, column in enumerate(advantages) if any(column)), None)
    tables = []
    if untied is not None:
        at.bind("e", [[int(s == untied)] for s in range(len(advantages))])
        at.let(f"Column {untied + 1} has unequal advantages under $Q$. Keep it alone as $r$.")
        at.define("r = r e")
        tables.append(_witness(at))
    holds = at.check("Condition (i), by solving (6).", section3.SAME_OPTIMA, show=tuple(tables))
    at.bind("r", [[i * i % 7] for i in range(len(at.space.owners))])
    at.check(
        "Equation (18), for the reward $i^2$ modulo 7 on row $i$, from 0.", section3.EQUATION_18
    )
    return holds


def _witness(at: Explicit) -> StepTable:
    r, first, second = (fractions(at.value(f"{x}^T"))[0] for x in ("r", "Opt[P, r]", "Opt[Q, r]"))
    rows = tuple(
        (*pair, paid, *("yes" if mark else "no" for mark in marks))
        for pair, paid, *marks in zip(at.space.pairs(), r, first, second)
    )
    return StepTable(("state", "action", "reward", "optimal under P", "optimal under Q"), rows)
