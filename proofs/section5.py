"""Section 5: state rewards, and how the three equivalences compare."""

from itertools import product

from sympy import Rational

from exactmdp.replay_results import Grid, GridEntry

from . import library
from .cases import ANY_TWO_STATES, EQUIVALENT_PAIR, EXAMPLE_3_9, EXAMPLE_5_4, KERNEL
from .explicit import Explicit
from .formulas import typeset
from .printing import kernel_table, policy_name
from .proof import Proof, claim
from .spaces import Policy, numbered


@claim("Lemma 5.1", "The region of a policy")
def lemma_5_1(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P")
    x.check(
        "For a state reward $z$, the advantages are the region's inequalities, negated.",
        "A[P, E z] = -gamma W[P] z",
    )
    proof.not_replayed("A policy is optimal exactly when no advantage is positive.")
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
    x = proof.any_size()
    x.kernels("P")
    x.check("Adding a constant to a reward leaves every region alone.", "W[P] ones = 0")
    proof.not_replayed(
        "An action is optimal exactly when some optimal policy picks it. With Lemma 5.1, that is "
        "the theorem at any size."
    )
    two = proof.explicit(ANY_TWO_STATES)
    two.let("Define", "e_1 = [0; 1]", "k = (1 - gamma)/det(I - gamma P^pi)")
    two.check(
        "The regions depend only on which action at each state moves to state 1 more often.",
        "W[P] e_1 = k (E P^pi - P) e_1",
        "k > 0",
    )
    _sorted_alike(proof)


def _sorted_alike(proof: Proof) -> None:
    at = Explicit(proof.steps, numbered("ab", "ab"))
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
    x = proof.any_size()
    x.orbit()
    x.check("A state reward $z$ is the state-action reward $E z$.", "A[Q, E z] = A[P, E z]")
    x.check("Indeed, every region has the very same inequalities.", "W[Q] = W[P]")
    at = proof.explicit(EQUIVALENT_PAIR)
    at.bind_all("z", 3, -1, 0, 1)
    at.check("Solve (6) for all 27 rewards $z$ with entries -1, 0, 1.", "Opt[Q, E z] = Opt[P, E z]")
    proof.library(
        "compare calls the pair equivalent for state rewards.",
        lambda: library.decides(at, state=True),
    )


@claim("Example 5.4", "State equivalence is strictly weaker")
def example_5_4(proof: Proof) -> None:
    x = proof.explicit(EXAMPLE_5_4, symbols="gamma r_0 r_1")
    x.let("Keep $gamma$ and the reward symbolic, and define", "r = [r_0; r_1]", *_SHORTHANDS)
    x.check(
        "The differences between the actions are as printed: b moves to state 1 more often.",
        "Delta P = [4/10; 2/10] u",
        "Delta Q = [1/10; 3/10] u",
        show=tuple(kernel_table(x.space, name, x.value(name)) for name in "PQ"),
    )
    _value_gaps(x)
    proof.not_replayed(
        "The sign of the gap between the optimal values picks the action at both states. So that "
        "gap is one of these, and has the sign of $r_1 - r_0$."
    )
    _regions(x)
    _no_matrix(proof)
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
    "e_0 = [1; 0]",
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
        show=(Grid(("policy", "region under P", "region under Q"), rows),),
    )


def _no_matrix(proof: Proof) -> None:
    x = proof.explicit(EXAMPLE_5_4, symbols="c_0 c_1", again=True)
    x.define(*_SHORTHANDS)
    x.let(
        "Take the same kernels and shorthands, and any $L$ that fixes ones:",
        "L = [1 - c_0, c_0; c_1, 1 - c_1]",
        "lambda = u L e_1",
    )
    x.check("It scales $u$.", "u L = lambda u", show=("lambda",))
    x.let("Define", *(f"lambda_{s} = e_{s}^T Delta P e_1/(e_{s}^T Delta Q e_1)" for s in "01"))
    x.check(
        "Then (21) holds at state $s$ only if $lambda = lambda_s$.",
        *(f"e_{s}^T Delta (Q L - P) = (lambda - lambda_{s}) e_{s}^T Delta Q" for s in "01"),
    )
    x.check("The two states disagree, so no $L$ exists.", "lambda_0 = 4", "lambda_1 = 2/3")


@claim("Corollary 5.5", "The three equivalences are strictly nested")
def corollary_5_5(proof: Proof) -> None:
    x = proof.any_size()
    x.assume("Take any probability row $x$:", "x ones = 1")
    x.check("A reward $c$ that ignores the successor has the mean $c$.", "x (c ones) = c")
    proof.not_replayed("Each class of rewards contains the next, which gives both implications.")
    first = proof.explicit(EXAMPLE_3_9)
    first.let("Pay on (0, a) alone, with mean 0 under $P$:", "R = [1; 0; 0; 0] [-7, 13]")
    first.check(
        "This transition reward separates a pair that is state-action equivalent.",
        "rbar[P](R) = 0",
        "Opt[Q, rbar[Q](R)] != Opt[P, rbar[P](R)]",
        show=("Opt[P, rbar[P](R)]^T", "Opt[Q, rbar[Q](R)]^T"),
    )
    second = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    second.let("Use the reward (9):", "r = (E - gamma P) [0; 20]")
    second.check(
        "This state-action reward separates a pair that is state equivalent.",
        "Opt[Q, r] != Opt[P, r]",
        show=("r^T", "Opt[P, r]^T", "Opt[Q, r]^T"),
    )
    proof.library(
        "compare gives all six verdicts.",
        lambda: (
            library.decides(first, transition=False, state_action=True, state=True)
            and library.decides(second, transition=False, state_action=False, state=True)
        ),
    )


def _in_region(at: Explicit, kernel: str, policy: Policy) -> list[bool]:
    """Return, for each column of z, whether it meets the policy's inequalities."""
    return [min(row) >= 0 for row in at.value(f"(W[{kernel}] z)^T", policy).to_list()]


def _optimal(at: Explicit, kernel: str, policy: Policy) -> list[bool]:
    """Return, for each column of z, whether the policy picks only optimal actions."""
    return [all(row) for row in at.value(f"Opt[{kernel}, E z]^pi^T", policy).to_list()]
