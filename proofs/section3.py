"""Section 3: state-action rewards, up to the classification and its two identities."""

from . import library
from .cases import ANY_TWO_STATES, EQUIVALENT_PAIR, EXAMPLE_5_4, FORMULA_20, KERNEL
from .proof import Proof, claim

# The steps of Theorem 3.4, which also run on a reader's own pair.
EQUATION_16 = "(I - gamma Q^pi) L = I - gamma P^pi"
EQUATION_17 = "V[Q, r] = L V[P, r]"
EQUATION_18 = "V*[Q, r] = L V*[P, r]"
SAME_ADVANTAGES = "A[Q, r] = A[P, r]"
SAME_OPTIMA = "Opt[Q, r] = Opt[P, r]"

EQUATION_11 = "Q L = P + E (L - I)/gamma"
EQUATION_22 = "det(I - gamma P^pi)/det(I - gamma Q^pi) = det(L)"


@claim("Lemma 3.1", "A reward that makes every action optimal", "9")
def lemma_3_1(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P")
    x.let("For any vector $v$, define the reward (9):", "r_v = E v - gamma P v")
    x.check("Every action meets the Bellman equation at $v$.", "D[P, r_v](v) = 0")
    x.check("So every policy has the value $v$.", "V[P, r_v] = v")
    proof.not_replayed("The optimality operator is a contraction, so (6) has only one solution.")
    x.assume("Conversely, let every action be optimal for $r$, with value $v$:", "D[P, r](v) = 0")
    x.check("Then $r$ is the reward (9).", "r = r_v")
    at = proof.explicit(KERNEL)
    at.let("Choose", "v = [3; -1; 1/2]", "r_v = E v - gamma P v")
    at.check(
        "Solve (6) for this reward.", "V*[P, r_v] = v", "Opt[P, r_v] = E ones", show=("r_v^T",)
    )
    proof.library(
        "solve finds the same values and actions.", lambda: library.solves(at, "P", "r_v")
    )


@claim("Lemma 3.2", "One matrix L serves every policy", "10", "11", "12")
def lemma_3_2(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P", "Q", policies=("pi", "pi0"))
    proof.not_replayed(
        "By Lemma 3.1 and equivalence, (9) makes every action optimal under $Q$ as well."
    )
    x.assume(
        "So for $v$ each column of $I$, let that column of $X$ be the optimal value under $Q$:",
        "D[Q, E - gamma P](X) = 0",
    )
    x.check("Each policy's rows give (12).", "(I - gamma Q^pi) X = I - gamma P^pi")
    x.let("Define $L$ from one policy:", "L = (I - gamma Q^pi0)^-1 (I - gamma P^pi0)")
    x.check("It is invertible, and it gives those values.", "L^-1 L = I", "L = X")
    x.check("It serves every other policy: (10).", EQUATION_16)
    x.check("It fixes the vector of ones.", "L ones = ones")
    x.check("Row by row, this is (11).", EQUATION_11)
    x.assume("Let $M$ also satisfy (10):", "(I - gamma Q^pi) M = I - gamma P^pi")
    x.check("Then it is the same matrix.", "M = L")
    at = proof.explicit(EQUIVALENT_PAIR)
    at.check("Solve (6) under $Q$ for those three rewards.", "V*[Q, E - gamma P] = L")
    proof.library("compare finds this $L$.", lambda: library.finds_matrix(at))


@claim("Lemma 3.3", "The transformation preserves action comparisons", "13", "14", "15")
def lemma_3_3(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P")
    x.group("L")
    x.let("Define, by (13),", "Q = Phi[L](P)")
    x.check("Its rows sum to one.", "Q ones = E ones")
    x.check("For any $r$ and $v$, (14) holds.", "r + gamma Q L v - E L v = r + gamma P v - E v")
    x.check("For any policy, (15) holds.", EQUATION_16)
    at = proof.explicit(EQUIVALENT_PAIR)
    at.check("Here $Q$ is a kernel, and another one.", "Q >= 0", "Q ones = E ones", "Q != P")
    proof.library("transform builds this $Q$.", lambda: library.transforms(at, "P", "L", "Q"))


@claim("Theorem 3.4", "Classification for state-action rewards", "16", "17", "18")
def theorem_3_4(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume("From (i), Lemma 3.2 gives an invertible $L$ with", EQUATION_11, invertible=("L",))
    x.check("That is (iii).", "L ones = ones", "Q = Phi[L](P)")
    x = proof.any_size()
    x.orbit()
    x.check("From (iii), every policy satisfies (16).", EQUATION_16)
    x.check("For any reward, its values satisfy (17).", EQUATION_17)
    x.check("Its advantages agree, which is (ii).", SAME_ADVANTAGES)
    x.check("If $v$ solves (6) under $P$, then $L v$ does under $Q$.", "D[Q, r](L v) = D[P, r](v)")
    proof.not_replayed("That gives (18), since (6) has only one solution.")
    proof.not_replayed(
        "A policy is optimal exactly when no advantage is positive, so (ii) gives (i)."
    )
    at = proof.explicit(EQUIVALENT_PAIR)
    at.bind_all("r", 6, 0, 1)
    at.check("Solve (6) for all 64 rewards $r$ of zeros and ones.", SAME_OPTIMA, EQUATION_18)
    proof.library(
        "compare finds this $L$, and evaluate finds these advantages.",
        lambda: library.finds_matrix(at) and library.evaluates(at, "Q", "[3; 1; -4; 1; 5; 9]"),
    )


@claim("Corollary 3.5", "Recovering L, and testing membership", "19", "20")
def corollary_3_5(proof: Proof) -> None:
    x = proof.any_size()
    x.orbit()
    x.check("Any policy recovers $L$ by (20).", f"L = {FORMULA_20}")
    x = proof.any_size()
    x.kernels("P", "Q")
    x.let("Conversely, define", f"L = {FORMULA_20}")
    x.check("For two kernels, the first test never fails.", "L ones = ones")
    x.assume("Suppose that the second test, (11), holds:", EQUATION_11)
    x.check("Then $Q$ is in the set (19).", "Q = Phi[L](P)")
    member = proof.explicit(EQUIVALENT_PAIR)
    member.check("All six policies recover $L$.", f"{FORMULA_20} = L")
    other = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    other.let("Define", f"L = {FORMULA_20}")
    other.check("Here the test fails, whichever policy is used.", "Q L != P + E (L - I)/gamma")
    proof.library(
        "recover gives the same matrices and verdicts, from every policy.",
        lambda: library.recovers(member, True) and library.recovers(other, False),
    )


@claim("Identity (21)", "L carries differences between actions")
def identity_21(proof: Proof) -> None:
    x = proof.any_size()
    x.orbit()
    x.assume("Let $i_a$ and $i_b$ pick two actions at one state:", "i_a^T E = i_b^T E")
    x.check("Then (21) holds.", "(i_a - i_b)^T Q L = (i_a - i_b)^T P")
    at = proof.explicit(EQUIVALENT_PAIR)
    proof.library(
        "The $Q$ that transform builds satisfies it.",
        lambda: library.image_satisfies(at, "(Q - E Q^pi) L = P - E P^pi"),
    )


@claim("Identity (22)", "The ratio of determinants is det L")
def identity_22(proof: Proof) -> None:
    x = proof.any_size()
    x.orbit()
    x.check("Every policy satisfies (16).", EQUATION_16)
    proof.not_replayed("At any size, the determinant of a product is the product of determinants.")
    at = proof.explicit(ANY_TWO_STATES, symbols="c_0 c_1")
    at.let("Take any invertible $L$ that fixes ones:", "L = [1 - c_0, c_0; c_1, 1 - c_1]")
    at.let("Define", "Q = Phi[L](P)")
    at.check("All four policies give the same ratio.", EQUATION_22, show=("det(L)",))
    at = proof.explicit(EQUIVALENT_PAIR)
    at.check("So do all six here.", EQUATION_22, show=("det(L)",))
    proof.library("recover reports this determinant.", lambda: library.recovers(at, True))
