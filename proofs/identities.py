"""Two identities that are not in the paper, and on which the library's algorithms rest."""

from . import library
from .cases import EQUIVALENT_PAIR, FORMULA_20
from .proof import Proof, claim


@claim("Identity G", "G is a complete invariant of the class")
def invariant(proof: Proof) -> None:
    x = proof.any_size()
    x.orbit()
    x.check("Then the invariant is the same.", "G[Q] = G[P]")
    x = proof.any_size()
    x.kernels("P", "Q")
    x.check("It is all that advantages know of a kernel.", "A[P, r] = r - E r^pi + G[P] r^pi")
    x.assume("Conversely, suppose that for this one policy", "G[Q] = G[P]")
    x.let("Define", f"L = {FORMULA_20}")
    x.check("Then $Q$ is in the class of $P$.", "L ones = ones", "Q = Phi[L](P)")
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
    x = proof.any_size()
    x.group("L")
    x.check("In terms of $L^-1$, (13) is affine.", "Phi[L](P) = P L^-1 + E (I - L^-1)/gamma")
    x.check("Equivalently,", "E - gamma Phi[L](P) = (E - gamma P) L^-1")
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume("Conversely, take any $M$, invertible or not, with", "Q = P M + E (I - M)/gamma")
    x.let("Define", f"L = {FORMULA_20}")
    x.check("Then $M$ is the inverse of $L$, and fixes ones.", "M = L^-1", "M ones = ones")
    proof.not_replayed("So the class is cut out by linear constraints on $M$: a convex polytope.")
    at = proof.explicit(EQUIVALENT_PAIR)
    at.let("Go a third of the way from $P$ to $Q$:", "M = (2 I + L^-1)/3")
    at.check("That mixture is in the class.", "Phi[M^-1](P) = (2 P + Q)/3")
    proof.library(
        "transform builds it from the inverse.",
        lambda: library.transforms(at, "P", "M", "(2 P + Q)/3", inverse=True),
    )
