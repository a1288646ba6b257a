"""Section 3.1: the local geometry of a class, and Example 3.9."""

from exactmdp.replay_results import StepTable

from . import library
from .cases import EXAMPLE_3_9, FORMULA_20, KERNEL
from .geometry import ambient_dimension, class_dimension, jacobian, positive_kernel
from .printing import kernel_table, policy_name
from .proof import Proof, claim


@claim("Proposition 3.6", "The class has local dimension n(n - 1)", "24")
def proposition_3_6(proof: Proof) -> None:
    proof.state(
        "Near a kernel $P$ with positive entries, its class is a smooth embedded manifold of "
        "dimension $n (n - 1)$. Its tangent space (24) consists of the matrices $E H/gamma - P H$ "
        "with $H ones = 0$."
    )
    x = proof.any_size()
    x.assume("Let $e$ be the indicator of one state:", "e^T ones = 1")
    x.check("The map from $H$ to $H ones$ reaches every vector $v$.", "(v e^T) ones = v")
    proof.argue(
        "So by <algebra> the $H$ with $H ones = 0$ form a space of dimension $n^2 - n$. The "
        "invertible $L$ that fix $ones$ are an open set of the matrices $I + H$."
    )
    proof.argue(
        "By <calculus>, (13) is smooth in $L$ and (20) is smooth in $Q$. Near $I$ the entries of "
        "$Phi[L](P)$ stay positive, and by <3.3> its rows sum to 1, so it is a kernel. By <3.5> it "
        "is in the class, and (20) returns $L$. Conversely, a member of the class near $P$ comes "
        "from the $L$ of (20), which is near $I$. So by <calculus> the class near $P$ is an "
        "embedded copy of a neighbourhood of $I$."
    )
    x.assume(
        "To differentiate, take a direction $H$ with $H ones = 0$, and $eps$ so small that "
        "$I + eps H$ has an inverse.",
        invertible=("I + eps H",),
    )
    x.let("Put", "L = I + eps H", "T = E H/gamma - P H")
    x.check(
        "Expand (13) about $I$.",
        "Phi[L](P) = (P L + eps T) L^-1 = P + eps T L^-1 = P + eps T - eps^2 T H L^-1",
    )
    proof.argue("So the derivative along $H$ is $T$, and <calculus> gives (24).")
    proof.qed()
    at = proof.explicit(KERNEL)
    at.bind("J", jacobian(at))
    at.check("The Jacobian $J$ of (13) at $L = I$ has rank $n (n - 1)$.", "rank(J) = 3 (3 - 1)")
    proof.library(
        "identify finds this dimension.", lambda: library.dimension(at) == at.value("J").rank()
    )


@claim("Corollary 3.7", "Dimensions with m actions at every state", "23")
def corollary_3_7(proof: Proof) -> None:
    proof.state(
        "With $m$ actions at each of $n$ states, the kernels form a space of dimension "
        "$m n (n - 1)$. Near one with positive entries, its class has dimension $n (n - 1)$."
    )
    x = proof.any_size()
    x.assume(
        "Let $P$ be that kernel, and $e$ the indicator of one state:",
        "P ones = E ones",
        "e^T ones = 1",
    )
    x.check(
        "The rows of $P + Z$ sum to 1 exactly when $Z ones = 0$.", "(P + Z) ones - E ones = Z ones"
    )
    x.check(
        "These constraints are independent: the map from $Z$ to $Z ones$ reaches every $r$.",
        "(r e^T) ones = r (e^T ones) = r",
    )
    proof.argue(
        "With $N$ pairs, that map takes $N$ rows of $n$ entries onto $N$ numbers. By <algebra> its "
        "null space has dimension $N (n - 1)$. For every small $Z$ in it, $P + Z$ is positive, and "
        "so is a kernel. That is (23), and here $N = m n$. The dimension of the class is that in "
        "<3.6>."
    )
    proof.qed()
    cases = {(n, m): positive_kernel(proof, n, m) for n in (1, 2, 3) for m in (1, 2, 3)}
    found = {size: (ambient_dimension(at), class_dimension(at)) for size, at in cases.items()}
    rows = tuple((*size, *dimensions) for size, dimensions in found.items())
    cases[3, 2].confirm(
        "At one positive kernel of each size, count both dimensions from the ranks of the "
        "constraints and of the Jacobian. They are $m n (n - 1)$ and $n (n - 1)$.",
        all(found[n, m] == (m * n * (n - 1), n * (n - 1)) for n, m in cases),
        show=(StepTable(("n", "m", "all kernels", "the class"), rows),),
    )
    proof.library(
        "identify finds the same dimension of each class.",
        lambda: all(library.dimension(cases[size]) == found[size][1] for size in cases),
    )


@claim("Remark 3.8", "The ratio of dimensions is 1/m")
def remark_3_8(proof: Proof) -> None:
    proof.state(
        "With at least two states, the ratio of the two dimensions in <3.7> is $1/m$. With "
        "one state both are 0, a case that the paper does not set aside."
    )
    x = proof.any_size()
    x.let(
        "The dimensions are those of <3.7>. For some $k > 0$, the number of states is", "n = 1 + k"
    )
    x.check("Their ratio does not depend on $n$.", "n (n - 1)/(m n (n - 1)) = n k/(m n k) = 1/m")


@claim("Example 3.9", "Different kernels with the same optimal actions", by_example=True)
def example_3_9(proof: Proof) -> None:
    proof.state("The kernels $P$ and $Q$ below differ, and are state-action equivalent.")
    at = proof.explicit(EXAMPLE_3_9)
    at.check("$L$ is invertible and fixes ones.", "det(L) != 0", "L ones = ones", show=("det(L)",))
    at.check(
        "The derived $Q$ is the one that the paper prints.",
        "Q = [23/36, 13/36; 11/36, 25/36; 2/3, 1/3; 1/3, 2/3]",
        show=tuple(kernel_table(at.space, name, at.value(name)) for name in "PQ"),
    )
    at.check("It is a kernel, and another one.", "Q >= 0", "Q ones = E ones", "Q != P")
    proof.argue("That is condition (iii) of <3.4>.")
    proof.qed()
    recovered = tuple((policy_name(at.space, pi), at.math(FORMULA_20, pi)) for pi in at.policies)
    at.check(
        "All four policies recover $L$.",
        f"{FORMULA_20} = L",
        show=(StepTable(("policy", "formula (20)"), recovered),),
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
