"""Section 3.1: the local geometry of a class, and Example 3.9."""

from fractions import Fraction

from exactmdp.replay_results import Grid

from . import library
from .cases import ANY_TWO_STATES, EXAMPLE_3_9, FORMULA_20, KERNEL
from .geometry import ambient_dimension, class_dimension, jacobian, positive_kernel
from .printing import kernel_table, policy_name
from .proof import Proof, claim


@claim("Proposition 3.6", "The class has local dimension n(n - 1)", "24")
def proposition_3_6(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P")
    x.assume(
        "Take a direction $H$, and $eps > 0$ so small that $I + eps H$ is invertible:",
        "H ones = 0",
        invertible=("I + eps H",),
    )
    x.let("Define", "L = I + eps H", "T = E H/gamma - P H")
    x.check("This $L$ fixes ones, and the rows of $T$ sum to zero.", "L ones = ones", "T ones = 0")
    x.check("The first-order term is $T$, as in (24).", "Phi[L](P) = P + eps T - eps^2 T H L^-1")
    x.check("$T$ determines $H$: the Jacobian has full rank.", "H = gamma (I - gamma P^pi)^-1 T^pi")
    proof.not_replayed("$H ones = 0$ is $n$ independent equations, which leaves $n (n - 1)$.")
    proof.not_replayed(
        "Near $I$ the entries stay positive, and a smooth map with the smooth inverse (20) "
        "is an embedding."
    )
    at = proof.explicit(ANY_TWO_STATES)
    at.bind("J", jacobian(at))
    at.check(
        "Differentiate the last column of (13) at $L = I$, along the two directions $H$. "
        "The Jacobian $J$ is (24), and a minor that is never zero gives it rank 2.",
        "J = E/gamma - P",
        "det(J^pi) > 0",
        show=("J",),
    )
    at = proof.explicit(KERNEL)
    at.bind("J", jacobian(at))
    at.check("The Jacobian $J$ of (13) at $L = I$ has rank $n (n - 1)$.", "rank(J) = 3 (3 - 1)")
    proof.library(
        "identify finds this dimension.", lambda: library.dimension(at) == at.value("J").rank()
    )


@claim("Corollary 3.7", "Dimensions with m actions at every state", "23")
def corollary_3_7(proof: Proof) -> None:
    x = proof.any_size()
    x.check(
        "Each of the $m n$ rows has $n$ entries and one constraint, which gives (23).",
        "m n n - m n = m n (n - 1)",
    )
    x.check("$L$ has $n^2$ entries and $n$ constraints.", "n^2 - n = n (n - 1)")
    proof.not_replayed("At any size, those constraints are independent.")
    cases = {(n, m): positive_kernel(proof, n, m) for n in (1, 2, 3) for m in (1, 2, 3)}
    found = {size: (ambient_dimension(at), class_dimension(at)) for size, at in cases.items()}
    rows = tuple((*size, *dimensions) for size, dimensions in found.items())
    cases[3, 2].confirm(
        "At one positive kernel of each size, count both dimensions from the ranks of the "
        "constraints and of the Jacobian. They are $m n (n - 1)$ and $n (n - 1)$.",
        all(found[n, m] == (m * n * (n - 1), n * (n - 1)) for n, m in cases),
        show=(Grid(("n", "m", "all kernels", "the class"), rows),),
    )
    proof.library(
        "identify finds the same dimension of each class.",
        lambda: all(library.dimension(cases[size]) == found[size][1] for size in cases),
    )


@claim("Remark 3.8", "The ratio of dimensions is 1/m")
def remark_3_8(proof: Proof) -> None:
    x = proof.any_size()
    x.let("The remark needs two states or more: at $n = 1$ the ratio is $0/0$.", "n = 1 + k")
    x.check("Then the ratio does not depend on $n$.", "n (n - 1)/(m n (n - 1)) = 1/m")
    cases = {m: positive_kernel(proof, 3, m) for m in (1, 2, 4)}
    cases[2].confirm(
        "With three states and one, two or four actions, the computed ranks have that ratio.",
        all(m * class_dimension(at) == ambient_dimension(at) > 0 for m, at in cases.items()),
    )
    proof.library(
        "The dimensions that identify finds have it too.",
        lambda: all(
            library.dimension(at) == Fraction(ambient_dimension(at), m) for m, at in cases.items()
        ),
    )


@claim("Example 3.9", "Different kernels with the same optimal actions")
def example_3_9(proof: Proof) -> None:
    at = proof.explicit(EXAMPLE_3_9)
    at.check("$L$ is invertible and fixes ones.", "det(L) != 0", "L ones = ones", show=("det(L)",))
    at.check(
        "The derived $Q$ is the one that the paper prints.",
        "Q = [23/36, 13/36; 11/36, 25/36; 2/3, 1/3; 1/3, 2/3]",
        show=tuple(kernel_table(at.space, name, at.value(name)) for name in "PQ"),
    )
    at.check("It is a kernel, and another one.", "Q >= 0", "Q ones = E ones", "Q != P")
    recovered = tuple((policy_name(at.space, pi), at.math(FORMULA_20, pi)) for pi in at.policies)
    at.check(
        "All four policies recover $L$.",
        f"{FORMULA_20} = L",
        show=(Grid(("policy", "formula (20)"), recovered),),
    )
    x = proof.explicit(EXAMPLE_3_9, symbols="r_0a r_0b r_1a r_1b", again=True)
    x.let("Take the same kernels, and a symbolic reward:", "r = [r_0a; r_0b; r_1a; r_1b]")
    x.check(
        "The advantages agree under all four policies. Those against (a, a) are shown.",
        "A[Q, r] = A[P, r]",
        show=("A[Q, r]",),
    )
    proof.library(
        "transform builds this $Q$, and compare finds this $L$.",
        lambda: library.transforms(at, "P", "L", "Q") and library.finds_matrix(at),
    )
