"""Two identities that are not in the paper, and on which the library's algorithms rest."""

from . import library
from .cases import EQUIVALENT_PAIR, FORMULA_20
from .proof import Proof, claim


@claim("Identity G", "G is a complete invariant of the class")
def invariant(proof: Proof) -> None:
    proof.state(
        "Fix any one policy. Two kernels are state-action equivalent exactly when", "G[Q] = G[P]"
    )
    x = proof.any_size()
    x.kernels("P", "Q")
    x.check(
        "First write $G$ through $B$.",
        "G[P] = (E (I - gamma P^pi) - B[P]) (I - gamma P^pi)^-1 = E - B[P] (I - gamma P^pi)^-1",
        "G[Q] = E - B[Q] (I - gamma Q^pi)^-1",
    )
    x.let("Define the invertible matrix", f"L = {FORMULA_20}")
    x.check(
        "The difference of the invariants is the error in (11), times an invertible matrix.",
        "(G[Q] - G[P]) (I - gamma P^pi) = B[P] - B[Q] L = gamma (Q L - P - E (L - I)/gamma)",
    )
    x.check(
        "This $L$ fixes $ones$.",
        "L ones = (1 - gamma) (I - gamma Q^pi)^-1 ones"
        " = (I - gamma Q^pi)^-1 (I - gamma Q^pi) ones = ones",
    )
    proof.argue("So by <3.5>, the kernels are equivalent exactly when that error is 0.")
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    at.let("Alter one row:", "Q_2 = Q + [1; 0; 0; 0; 0; 0] [1, -1, 0]/1000")
    at.check("Under every policy, $G$ tells them apart.", "G[P] = G[Q] != G[Q_2]")
    proof.library(
        "invariant gives this $G$, and group puts $P$ with $Q$, and $Q_2$ apart.",
        lambda: (
            library.has_invariant(at)
            and library.classes(at, ["P", "Q", "Q_2"], "state-action") == [0, 0, 2]
        ),
    )


@claim("Identity affine", "Phi is affine in the inverse of L")
def affine(proof: Proof) -> None:
    proof.state(
        "The class of $P$ is a convex polytope. It consists of the kernels that have this form for "
        "some $M$, which is then the inverse of their $L$:",
        "Q = P M + E (I - M)/gamma",
    )
    x = proof.any_size()
    x.assume("By <3.4>, each member comes from an invertible $L$.", invertible=("L",))
    x.check(
        "It has that form.",
        "Phi[L](P) = P L^-1 + E (L - I) L^-1/gamma = P L^-1 + E (I - L^-1)/gamma",
    )
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume("Conversely, take any $M$, invertible or not, with", "Q = P M + E (I - M)/gamma")
    x.let("Define the invertible matrix", f"L = {FORMULA_20}")
    x.check(
        "Then $M$ is its inverse.",
        "I - gamma Q^pi = I - gamma P^pi M - E^pi (I - M) = (I - gamma P^pi) M",
        "M = (I - gamma P^pi)^-1 (I - gamma P^pi) M = L^-1",
    )
    x.check(
        "So $L$ passes both tests of <3.5>.",
        "L ones = (1 - gamma) (I - gamma Q^pi)^-1 ones = ones",
        "Q L = (P M + E (I - M)/gamma) L = P + E (L - I)/gamma",
    )
    proof.argue("So the class is the part of an affine space that lies in the polytope of kernels.")
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    at.let("Go a third of the way from $P$ to $Q$:", "M = (2 I + L^-1)/3")
    at.check("That mixture is in the class.", "Phi[M^-1](P) = (2 P + Q)/3")
    proof.library(
        "transform builds it from the inverse.",
        lambda: library.transforms(at, "P", "M", "(2 P + Q)/3", inverse=True),
    )
