"""Section 5: state rewards, and how the three equivalences compare."""

from itertools import product

from sympy import Rational

from exactmdp.replay_results import GridEntry, StepTable

from . import library
from .cases import EQUIVALENT_PAIR, EXAMPLE_3_9, EXAMPLE_5_4, KERNEL
from .explicit import Explicit
from .formulas import typeset
from .printing import kernel_table, policy_name
from .proof import Proof, claim
from .section3 import equivalent_pair
from .spaces import ActionChoice, numbered


@claim("Lemma 5.1", "The region of a policy")
def lemma_5_1(proof: Proof) -> None:
    proof.state(
        "A policy is optimal for the state reward $z$ exactly when $z$ lies in its region:",
        "W[P] z >= 0",
    )
    x = proof.any_size()
    x.kernels("P")
    x.let("Put", "v = (I - gamma P^pi)^-1 z")
    x.check("These are the policy's values.", "V[P, E z] = v")
    x.check(
        "The reward at a state is the same for all its actions, and cancels.",
        "A[P, E z] = gamma P v - E (v - z) = gamma P v - gamma E P^pi v = -gamma W[P] z",
    )
    proof.argue("By <optimality>, the policy is optimal exactly when none of these is positive.")
    proof.qed()
    at = proof.explicit(KERNEL)
    at.bind_all("z", 3, -1, 0, 1)
    inside = {pi: _in_region(at, "P", pi) for pi in at.policies}
    at.confirm(
        "For all six policies and all 27 state rewards with entries -1, 0, 1, the inequalities "
        "hold exactly when solving (6) makes the policy optimal.",
        all(inside[pi] == _optimal(at, "P", pi) for pi in at.policies),
    )
    proof.library(
        "regions gives inequalities that agree.", lambda: library.has_regions(at, "P", inside)
    )


@claim("Theorem 5.2", "Classification for state rewards")
def theorem_5_2(proof: Proof) -> None:
    proof.state(
        "Two kernels have the same optimal actions for every state reward exactly when each "
        "policy has the same region under both: $W[P] z >= 0$ and $W[Q] z >= 0$ hold for the "
        "same $z$."
    )
    proof.argue(
        "If the optimal actions are the same, then by <optimality> so are the optimal policies. "
        "By <5.1> the regions are the same."
    )
    proof.argue(
        "Conversely, let the regions be the same. Take a state reward $z$, and an action that is "
        "optimal under $P$ at some state. Let $pi$ be optimal under $P$, so that $W[P] z >= 0$ by "
        "<5.1>. Let $pi_0$ take that action at that state, and follow $pi$ elsewhere."
    )
    x = proof.any_size()
    x.kernels("P", policies=("pi", "pi0"))
    x.let("By <optimality>, the optimal values are", "v = (I - gamma P^pi)^-1 z")
    x.assume(
        "By <contraction>, the actions of $pi_0$ meet the Bellman equation:",
        "D[P, E z](v)^pi0 = 0",
    )
    x.assume("And $z$ lies in the region of $pi$:", "W[P] z >= 0")
    x.check(
        "So the two policies have the same values, and expect the same from the next state.",
        "(I - gamma P^pi0) v = z - D[P, E z](v)^pi0 = z",
        "(I - gamma P^pi0)^-1 z = (I - gamma P^pi0)^-1 (I - gamma P^pi0) v = v",
        "P^pi0 v = (v - z)/gamma = P^pi v",
    )
    x.check(
        "Hence $z$ lies in the region of $pi_0$ under $P$.",
        "W0[P] z = (E P^pi0 - P) v = (E P^pi - P) v = W[P] z >= 0",
    )
    proof.argue(
        "So $z$ lies in its region under $Q$. By <5.1> $pi_0$ is optimal under $Q$, and by "
        "<optimality> so is the chosen action. Exchange $P$ and $Q$ for the other inclusion. "
        "The paper needs none of this algebra: it takes from <optimality> that $pi_0$ is optimal."
    )
    proof.qed()
    _sorted_alike(proof)


def _sorted_alike(proof: Proof) -> None:
    at = Explicit(proof, numbered("ab", "ab"))
    at.let(
        "With two states, three rewards stand for all: the columns of $z$.",
        "z = [0, 0, 0; -1, 0, 1]",
        "gamma = 1/2",
    )
    names: list[str] = []
    for chances in product(
        (0, Rational(1, 3), 1), (Rational(1, 3),), (0, Rational(1, 2), 1), (0, 1)
    ):
        names.append(f"P_{len(names)}")
        at.bind(names[-1], [[1 - p, p] for p in chances])
    regions = [[_in_region(at, name, pi) for pi in at.policies] for name in names]
    optima = [at.signs(f"Opt[{name}, E z]") for name in names]
    classes = [optima.index(each) for each in optima]
    at.confirm(
        f"Among {len(names)} kernels, two have the same regions exactly when they have the same "
        f"optimal actions. They fall into {len(set(classes))} classes.",
        [regions.index(each) for each in regions] == classes,
    )
    proof.library(
        "group sorts them into the same classes.", lambda: library.classes(at, names) == classes
    )


@claim("Corollary 5.3", "State-action equivalence gives state equivalence")
def corollary_5_3(proof: Proof) -> None:
    proof.state("State-action equivalent kernels have the same optimal actions for state rewards.")
    x = equivalent_pair(proof)
    x.check(
        "Every policy's region has the very same inequalities under both.",
        "(E Q^pi - Q) L = E P^pi - P + (E E^pi - E) (L - I)/gamma = E P^pi - P",
        "(I - gamma Q^pi)^-1 = (I - gamma Q^pi)^-1 (I - gamma Q^pi) L (I - gamma P^pi)^-1"
        " = L (I - gamma P^pi)^-1",
        "W[Q] = (E Q^pi - Q) L (I - gamma P^pi)^-1 = W[P]",
    )
    proof.argue(
        "Apply <5.2>. The paper argues more briefly that $z$ is the state-action reward $E z$."
    )
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    at.bind_all("z", 3, -1, 0, 1)
    at.check("Solve (6) for all 27 rewards $z$ with entries -1, 0, 1.", "Opt[Q, E z] = Opt[P, E z]")
    proof.library(
        "compare calls the pair equivalent for state rewards.",
        lambda: library.decides(at, state=True),
    )


@claim("Example 5.4", "State equivalence is strictly weaker", by_example=True)
def example_5_4(proof: Proof) -> None:
    proof.state(
        "At every discount, the kernels below have the same optimal actions for every state "
        "reward, and are not state-action equivalent."
    )
    x = proof.explicit(EXAMPLE_5_4, symbols="gamma r_0 r_1")
    x.let("Keep $gamma$ and the reward symbolic, and define", "r = [r_0; r_1]", *_SHORTHANDS)
    x.check(
        "The differences between the actions are as printed: b moves to state 1 more often.",
        "Delta P = [4/10; 2/10] u",
        "Delta Q = [1/10; 3/10] u",
        show=tuple(kernel_table(x.space, name, x.value(name)) for name in "PQ"),
    )
    _value_gaps(x)
    proof.argue(
        "Under either kernel, let $d$ be the optimal value of state 1 less that of state 0. By "
        "<contraction>, b alone is optimal at both states if $d > 0$, a alone if $d < 0$, and "
        "both if $d = 0$. By <optimality>, $d$ is then one of the gaps above, so it has the sign "
        "of $r_1 - r_0$. The optimal actions therefore do not depend on the kernel."
    )
    _no_matrix(proof)
    proof.argue("By <3.4> and <21>, the kernels are not state-action equivalent.")
    proof.qed()
    _regions(proof.explicit(EXAMPLE_5_4, symbols="gamma", again=True))
    at = proof.explicit(EXAMPLE_5_4, "gamma = 9/10", again=True)
    at.let("Take $r_1$ below, at and above $r_0$, in the columns of", "z = [0, 0, 0; -1, 0, 1]")
    at.check(
        "Solve (6): a, both and b are optimal.",
        "Opt[P, E z] = Opt[Q, E z] = [1, 1, 0; 0, 1, 1; 1, 1, 0; 0, 1, 1]",
    )
    proof.library(
        "compare calls them equivalent for state rewards only.",
        lambda: library.decides(at, state=True, state_action=False),
    )


_SHORTHANDS = (
    "u = [-1, 1]",
    "e_1 = [0; 1]",
    "Pi_a = [1, 0, 0, 0; 0, 0, 1, 0]",
    "Pi_b = [0, 1, 0, 0; 0, 0, 0, 1]",
    "Delta = Pi_b - Pi_a",
)


def _value_gaps(x: Explicit) -> None:
    cases = [(R, a, f"{R}{a}") for R in "PQ" for a in "ba"]
    x.let(
        "For each kernel, and each action kept at both states, take the gap between the values:",
        *(f"d_{Ra} = u (I - gamma Pi_{a} {R})^-1 r" for R, a, Ra in cases),
    )
    x.let(
        "Name the denominators that the paper prints:",
        *(f"k_{Ra} = 1 - gamma u Pi_{a} {R} e_1" for R, a, Ra in cases),
    )
    x.check(
        "Each gap is the paper's $d_R$.",
        *(f"d_{Ra} = (r_1 - r_0)/k_{Ra}" for _, _, Ra in cases),
        show=tuple(f"d_{Ra}" for _, _, Ra in cases),
    )
    x.check(
        "Each denominator is positive for every $gamma$ between 0 and 1.",
        *(f"k_{Ra} > 0" for _, _, Ra in cases),
        show=tuple(f"k_{Ra}" for _, _, Ra in cases),
    )


def _regions(x: Explicit) -> None:
    """Give each policy's region, from the signs of the coefficients of r_1 - r_0."""
    x.let("Take the same kernels at any discount, with", "e_1 = [0; 1]")
    x.check("Every inequality is a multiple of $r_1 - r_0$.", "W[P] ones = 0", "W[Q] ones = 0")
    names: dict[frozenset[int | None], str] = {
        frozenset({0, -1}): "r_1 <= r_0",
        frozenset({0, -1, 1}): "r_1 = r_0",
        frozenset({0, 1}): "r_1 >= r_0",
    }
    found = [
        [names.get(frozenset(x.signs(f"W[{R}] e_1", pi)), "?") for R in "PQ"] for pi in x.policies
    ]
    printed = ["r_1 <= r_0", "r_1 = r_0", "r_1 = r_0", "r_1 >= r_0"]
    rows: tuple[tuple[GridEntry, ...], ...] = tuple(
        (policy_name(x.space, pi), *map(typeset, row)) for pi, row in zip(x.policies, found)
    )
    x.confirm(
        "The multiples keep their signs at every discount, so the regions are the same.",
        found == [[region, region] for region in printed],
        show=(StepTable(("policy", "region under P", "region under Q"), rows),),
    )


def _no_matrix(proof: Proof) -> None:
    x = proof.explicit(EXAMPLE_5_4, symbols="c_0 c_1", again=True)
    x.define(*_SHORTHANDS)
    x.let(
        "Take the same kernels and shorthands, and any $L$ that fixes ones:",
        "L = [1 - c_0, c_0; c_1, 1 - c_1]",
        "lambda = u L e_1",
        "e_0 = [1; 0]",
    )
    x.check("It scales $u$.", "u L = lambda u", show=("lambda",))
    x.let("Define", *(f"lambda_{s} = e_{s}^T Delta P e_1/(e_{s}^T Delta Q e_1)" for s in "01"))
    x.check(
        "Then (21) holds at state $s$ only if $lambda = lambda_s$.",
        *(f"e_{s}^T Delta (Q L - P) = (lambda - lambda_{s}) e_{s}^T Delta Q" for s in "01"),
    )
    x.check("The two states disagree.", "lambda_0 = 4", "lambda_1 = 2/3")


@claim("Corollary 5.5", "The three equivalences are strictly nested", by_example=True)
def corollary_5_5(proof: Proof) -> None:
    proof.state(
        "Equivalence for transition rewards implies state-action equivalence, which implies "
        "equivalence for state rewards. Neither implication can be reversed."
    )
    proof.argue("The first implication is (i) of <4.2>, and the second is <5.3>.")
    first = proof.explicit(EXAMPLE_3_9)
    first.let(
        "This pair is state-action equivalent, by <3.9>. Pay on (0, a) alone, by successor:",
        "R = [1; 0; 0; 0] [-7, 13]",
    )
    first.check(
        "Solving (6) shows that this transition reward separates the pair.",
        "rbar[P](R) = 0",
        "rbar[Q](R) = [2/9; 0; 0; 0]",
        "Opt[P, rbar[P](R)] = [1; 1; 1; 1]",
        "Opt[Q, rbar[Q](R)] = [1; 0; 1; 0]",
    )
    second = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    second.let(
        "This pair is equivalent for state rewards, by <5.4>. Use a reward (9):", "r = B[P] [0; 20]"
    )
    second.check(
        "Solving (6) shows that this state-action reward separates the pair.",
        "Opt[P, r] = [1; 1; 1; 1]",
        "Opt[Q, r] = [1; 0; 0; 1]",
        show=("r^T",),
    )
    proof.qed()
    proof.library(
        "compare gives all six verdicts.",
        lambda: (
            library.decides(first, transition=False, state_action=True, state=True)
            and library.decides(second, transition=False, state_action=False, state=True)
        ),
    )


def _in_region(at: Explicit, kernel: str, policy: ActionChoice) -> list[bool]:
    """Return, for each column of z, whether it meets the policy's inequalities."""
    return [min(row) >= 0 for row in at.value(f"(W[{kernel}] z)^T", policy).to_list()]


def _optimal(at: Explicit, kernel: str, policy: ActionChoice) -> list[bool]:
    """Return, for each column of z, whether the policy picks only optimal actions."""
    return [all(row) for row in at.value(f"Opt[{kernel}, E z]^pi^T", policy).to_list()]
