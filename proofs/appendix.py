"""Appendix A: rewards without ties, and the composition laws."""

from . import library
from .cases import EQUIVALENT_PAIR, EXAMPLE_5_4, KERNEL
from .proof import Proof, claim


@claim("Lemma A.1", "Rewards without ties are dense in a policy's set")
def lemma_a_1(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P")
    x.check("Advantages are linear in the reward.", "A[P, r + c rho] = A[P, r] + c A[P, rho]")
    proof.not_replayed("So they are continuous, and their weak inequalities survive a limit.")
    x.assume("Let $i$ be the indicator of the policy's pairs:", "i^pi = ones")
    x.let("For $eps > 0$, define", "r_eps = r + eps i")
    x.check("The value rises as printed.", "V[P, r_eps] = V[P, r] + eps/(1 - gamma) ones")
    x.check("Every other action falls by $eps$.", "A[P, r_eps] = A[P, r] - eps (E ones - i)")
    proof.not_replayed("A policy whose other advantages are all negative is the only optimal one.")
    at = proof.explicit(KERNEL)
    at.let("Start from a reward that ties:", "r = (E - gamma P) [3; -1; 1/2]", "eps = 1/10^9")
    at.check(
        "The bonus makes each of the six policies the only optimal one.",
        "Opt[P, r] = E ones",
        "Opt[P, r + eps Pi^T ones] = Pi^T ones",
    )
    proof.library("solve sees that too.", lambda: library.solves(at, "P", "r + eps Pi^T ones"))


@claim("Corollary A.2", "Rewards without ties suffice")
def corollary_a_2(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume("Let $i$ be the indicator of the policy's pairs:", "i^pi = ones")
    x.let("For any $v$ and $eps > 0$, define", "r_v = E v - gamma P v", "r = r_v + eps i")
    x.check("Under $P$, every other action is $eps$ behind.", "A[P, r] = -eps (E ones - i)")
    x.check(
        "Under $Q$, a positive advantage for $r_v$ survives a small $eps$.",
        "A[Q, r] = A[Q, r_v] - eps (E ones - i)",
    )
    proof.not_replayed(
        "Equal sets have equal closures, which by Lemma A.1 are the sets where a policy is optimal."
    )
    at = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    at.let("Break the ties of (9) towards (a, a):", "r = (E - gamma P) [0; 20] + [1; 0; 1; 0]/10")
    at.check(
        "Each kernel has one optimal action at each state, and they differ.",
        "E^T Opt[P, r] = E^T Opt[Q, r] = ones",
        "Opt[Q, r] != Opt[P, r]",
        show=("Opt[P, r]^T", "Opt[Q, r]^T"),
    )
    proof.library(
        "The witness that compare gives has no ties either, when (6) is solved here.",
        lambda: library.separates_without_ties(at),
    )


@claim("Proposition A.3", "Composition laws")
def proposition_a_3(proof: Proof) -> None:
    x = proof.any_size()
    x.group("L", "M")
    x.check("Products and inverses fix ones too.", "M L ones = L^-1 ones = ones")
    x.check("The identity does nothing.", "Phi[I](P) = P")
    x.check("Transformations compose.", "Phi[M](Phi[L](P)) = Phi[M L](P)")
    x.check("The inverse undoes one.", "Phi[L^-1](Phi[L](P)) = P")
    at = proof.explicit(EQUIVALENT_PAIR)
    at.let("Choose", "M = [19, 0, 1; 0, 20, 0; -1, 1, 20]/20")
    at.check("The order matters.", "Phi[M](Q) = Phi[M L](P) != Phi[L M](P)")
    proof.library(
        "transform composes in the same order, and undoes.",
        lambda: (
            library.transforms(at, "Q", "M", "Phi[M L](P)")
            and library.transforms(at, "Q", "L^-1", "P")
        ),
    )
