"""Appendix A: rewards without ties, and the composition laws."""

from . import library
from .cases import EQUIVALENT_PAIR, EXAMPLE_5_4, KERNEL
from .proof import Proof, claim


@claim("Lemma A.1", "Rewards without ties are dense in a policy's set")
def lemma_a_1(proof: Proof) -> None:
    proof.state(
        "The rewards for which a policy is optimal are the closure of those for which it is the "
        "only optimal policy."
    )
    x = proof.any_size()
    x.kernels("P")
    x.check("Advantages are linear in the reward.", "A[P, r + c rho] = A[P, r] + c A[P, rho]")
    proof.argue(
        "So they are continuous, by <calculus>, and a limit of rewards with no positive advantage "
        "has none. By <optimality>, the policy is optimal throughout the closure."
    )
    x.assume(
        "Conversely, let $pi$ be optimal for $r$, and let $i$ be the indicator of its pairs:",
        "i^pi = ones",
    )
    x.let("For $eps > 0$, put", "r_eps = r + eps i")
    x.check(
        "The policy earns the bonus at every step.",
        "V[P, i] = (I - gamma P^pi)^-1 ones"
        " = (I - gamma P^pi)^-1 (I - gamma P^pi) ones/(1 - gamma) = ones/(1 - gamma)",
    )
    x.check(
        "So the advantage of every other action falls by $eps$.",
        "A[P, r_eps] = A[P, r] + eps (i + (gamma P - E) V[P, i])"
        " = A[P, r] + eps (i + (gamma P - E) ones/(1 - gamma)) = A[P, r] - eps (E ones - i)",
    )
    proof.argue(
        "Those advantages are then negative. By <optimality> $pi$ is still optimal, and by "
        "<contraction> no other action is. As $eps$ tends to 0, $r_eps$ tends to $r$."
    )
    proof.qed()
    at = proof.explicit(KERNEL)
    at.let("Start from a reward that ties:", "r = B[P] [3; -1; 1/2]", "eps = 1/10^9")
    at.check(
        "The bonus makes each of the six policies the only optimal one.",
        "Opt[P, r] = E ones",
        "Opt[P, r + eps Pi^T ones] = Pi^T ones",
    )
    proof.library("solve sees that too.", lambda: library.solves(at, "P", "r + eps Pi^T ones"))


@claim("Corollary A.2", "Rewards without ties suffice")
def corollary_a_2(proof: Proof) -> None:
    proof.state(
        "Two kernels are state-action equivalent exactly when each policy is the only optimal one "
        "for the same rewards under both."
    )
    proof.argue(
        "Equivalent kernels have the same optimal policies, by <optimality>. Conversely, suppose "
        "that each policy is the only optimal one for the same rewards. By <A.1>, taking closures "
        "shows that each is optimal for the same rewards."
    )
    x = proof.any_size()
    x.kernels("P")
    x.let("Take any $v$, and the reward (9):", "r_v = B[P] v")
    x.check(
        "Under $P$, no policy has a positive advantage for it.",
        "V[P, r_v] = (I - gamma P^pi)^-1 (I - gamma P^pi) v = v",
        "A[P, r_v] = D[P, r_v](v) = 0",
    )
    proof.argue(
        "So every policy is optimal for it under $P$, and hence under $Q$. By <optimality> every "
        "action is. That is all that <3.2> needs, and its $L$ meets (iii) of <3.4>. The paper "
        "needs none of this algebra: by <optimality>, the same optimal policies give the same "
        "optimal actions."
    )
    proof.qed()
    at = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    at.let("Break the ties of (9) towards (a, a):", "r = B[P] [0; 20] + [1; 0; 1; 0]/10")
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
    proof.state(
        "For invertible $L$ and $M$ that fix $ones$, so do $M L$ and $L^-1$, and",
        "Phi[I](P) = P",
        "Phi[M](Phi[L](P)) = Phi[M L](P)",
        "Phi[L^-1](Phi[L](P)) = P",
    )
    x = proof.any_size()
    x.group("L", "M")
    x.check(
        "Products and inverses fix $ones$.",
        "M L ones = M ones = ones",
        "L^-1 ones = L^-1 L ones = ones",
    )
    x.check("The identity does nothing.", "Phi[I](P) = P + E (I - I)/gamma = P")
    x.check(
        "Transformations compose.",
        "Phi[M](Phi[L](P)) = Phi[L](P) M^-1 + E (I - M^-1)/gamma"
        " = (P L^-1 + E (I - L^-1)/gamma) M^-1 + E (I - M^-1)/gamma"
        " = P (M L)^-1 + E (I - (M L)^-1)/gamma = Phi[M L](P)",
    )
    x.check(
        "The inverse undoes one.",
        "Phi[L^-1](Phi[L](P)) = Phi[L](P) L + E (I - L)/gamma"
        " = P + E (L - I)/gamma + E (I - L)/gamma = P",
    )
    proof.qed()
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
