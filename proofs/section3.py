"""Section 3: state-action rewards, up to the classification and its two identities."""

from . import library
from .any_size import AnySize
from .cases import EQUIVALENT_PAIR, EXAMPLE_5_4, FORMULA_20, KERNEL
from .proof import Proof, claim

# The steps of Theorem 3.4, which also run on a reader's own pair.
EQUATION_16 = "(I - gamma Q^pi) L = I - gamma P^pi"
EQUATION_17 = "V[Q, r] = L V[P, r]"
EQUATION_18 = "V*[Q, r] = L V*[P, r]"
SAME_ADVANTAGES = "A[Q, r] = A[P, r]"
SAME_OPTIMA = "Opt[Q, r] = Opt[P, r]"

EQUATION_11 = "Q L = P + E (L - I)/gamma"
EQUATION_22 = "det(I - gamma P^pi)/det(I - gamma Q^pi) = det(L)"


def equivalent_pair(proof: Proof) -> AnySize:
    """Start afresh with two state-action equivalent kernels, and their L."""
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume(
        "Let them be state-action equivalent. By <3.4> there is an invertible $L$ with",
        "Q = Phi[L](P)",
        EQUATION_16,
        invertible=("L",),
    )
    return x


@claim("Lemma 3.1", "A reward that makes every action optimal", "9")
def lemma_3_1(proof: Proof) -> None:
    proof.state(
        "For any kernel $P$ and vector $v$, the reward $B[P] v$ of (9) has the optimal values $v$ "
        "and makes every action optimal. No other reward does both."
    )
    x = proof.any_size()
    x.let("Take any $v$, and put", "r_v = B[P] v")
    x.check(
        "The reward cancels the continuation term, at every pair.",
        "D[P, r_v](v) = (E v - gamma P v) + gamma P v - E v = 0",
    )
    proof.argue("So by <contraction>, $v$ is the optimal value and every action is optimal.")
    x.assume(
        "Conversely, let $r$ have the optimal values $v$ and make every action optimal. By "
        "<contraction>,",
        "D[P, r](v) = 0",
    )
    x.check("Then $r$ is the reward (9).", "r = D[P, r](v) + (E - gamma P) v = r_v")
    proof.qed()
    at = proof.explicit(KERNEL)
    at.let("Choose", "v = [3; -1; 1/2]", "r_v = B[P] v")
    at.check(
        "Solve (6) for this reward.", "V*[P, r_v] = v", "Opt[P, r_v] = E ones", show=("r_v^T",)
    )
    proof.library(
        "solve finds the same values and actions.", lambda: library.solves(at, "P", "r_v")
    )


@claim("Lemma 3.2", "One matrix L serves every policy", "10", "11", "12")
def lemma_3_2(proof: Proof) -> None:
    proof.state(
        "Let $P$ and $Q$ be state-action equivalent, or just suppose that every reward $B[P] v$ "
        "makes every action optimal under $Q$. Then exactly one $L$ satisfies (10), below, for "
        "every policy. It is invertible, it fixes $ones$, and it satisfies (11):",
        EQUATION_16,
        EQUATION_11,
    )
    proof.argue(
        "By <3.1>, each reward $B[P] v$ makes every action optimal under $P$. So for equivalent "
        "kernels it does under $Q$ as well."
    )
    x = proof.any_size()
    x.kernels("P", "Q", policies=("pi", "pi0"))
    x.assume(
        "Each column of $B[P]$ is such a reward. Let the columns of $X$ be their optimal values "
        "under $Q$. By the converse in <3.1>,",
        "B[Q] X = B[P]",
    )
    x.check(
        "The rows of either policy give (12).",
        "(I - gamma Q^pi) X = (B[Q] X)^pi = B[P]^pi = I - gamma P^pi",
        "(I - gamma Q^pi0) X = (B[Q] X)^pi0 = B[P]^pi0 = I - gamma P^pi0",
    )
    x.let(
        "Fix $pi_0$, and define a product of two invertible matrices:",
        "L = (I - gamma Q^pi0)^-1 (I - gamma P^pi0)",
    )
    x.check("This is $X$.", "L = (I - gamma Q^pi0)^-1 (I - gamma Q^pi0) X = X")
    x.check(
        "So it serves every policy $pi$, which is (10).",
        "(I - gamma Q^pi) L = (I - gamma Q^pi) X = I - gamma P^pi",
    )
    x.check(
        "It fixes $ones$.",
        "L ones = (1 - gamma) (I - gamma Q^pi0)^-1 ones"
        " = (I - gamma Q^pi0)^-1 (I - gamma Q^pi0) ones = ones",
    )
    x.check(
        "It satisfies (11).",
        "Q L = Q X = (E X - B[Q] X)/gamma = (E X - B[P])/gamma = P + E (L - I)/gamma",
    )
    x.assume("Let $M$ also satisfy (10) at $pi_0$:", "(I - gamma Q^pi0) M = I - gamma P^pi0")
    x.check("Then it is the same matrix.", "M = (I - gamma Q^pi0)^-1 (I - gamma Q^pi0) M = L")
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    at.check("Solve (6) under $Q$ for the three columns of $B[P]$.", "V*[Q, B[P]] = L")
    proof.library("compare finds this $L$.", lambda: library.finds_matrix(at))


@claim("Lemma 3.3", "The transformation preserves action comparisons", "13", "14", "15")
def lemma_3_3(proof: Proof) -> None:
    proof.state(
        "Let $P$ be a kernel, let $L$ be invertible and fix $ones$, and let $Q = Phi[L](P)$. Then "
        "the rows of $Q$ sum to 1, and for every $r$, $v$ and policy, (14) and (15) hold:",
        "D[Q, r](L v) = D[P, r](v)",
        EQUATION_16,
    )
    x = proof.any_size()
    x.assume("Take any kernel $P$ and any policy $pi$.", "P ones = E ones", "E^pi = I")
    x.group("L")
    x.let("Put", "Q = Phi[L](P)")
    x.check("Multiply (13) by $gamma L$.", "gamma Q L = gamma P + E (L - I)")
    x.check("The rows sum to 1.", "Q ones = Q L ones = P ones + E (L - I) ones/gamma = E ones")
    x.check(
        "For (14),",
        "D[Q, r](L v) = r + gamma Q L v - E L v = r + gamma P v + E (L - I) v - E L v = D[P, r](v)",
    )
    x.check(
        "For (15), take the policy's rows.",
        "(I - gamma Q^pi) L = L - gamma P^pi - E^pi (L - I) = I - gamma P^pi",
    )
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    proof.library("transform builds this $Q$.", lambda: library.transforms(at, "P", "L", "Q"))


@claim("Theorem 3.4", "Classification for state-action rewards", "16", "17", "18")
def theorem_3_4(proof: Proof) -> None:
    proof.state(
        "For two kernels the following are equivalent. (i) They are state-action equivalent: every "
        "reward $r$ gives them the same optimal actions. (ii) $A[Q, r] = A[P, r]$ for every reward "
        "and policy. (iii) $Q = Phi[L](P)$ for an invertible $L$ that fixes $ones$. Then $L$ is "
        "unique, and (16), (17) and (18) hold:",
        EQUATION_16,
        EQUATION_17,
        EQUATION_18,
    )
    x = proof.any_size()
    x.assume(
        "Assume (i). Then <3.2> gives an invertible $L$ that fixes $ones$, with",
        EQUATION_11,
        invertible=("L",),
    )
    x.check("That is (iii).", "Q = Q L L^-1 = Phi[L](P)")
    x = proof.any_size()
    x.assume(
        "Assume (iii), and take any reward and policy. By <3.3>, (16) holds, and so does (14) at "
        "the policy's values, which exist by <contraction>:",
        EQUATION_16,
        "(gamma Q - E) L V[P, r] = (gamma P - E) V[P, r]",
        invertible=("I - gamma P^pi", "I - gamma Q^pi"),
    )
    x.check(
        "The values satisfy (17).",
        "V[Q, r] = (I - gamma Q^pi)^-1 (I - gamma P^pi) V[P, r]"
        " = (I - gamma Q^pi)^-1 (I - gamma Q^pi) L V[P, r] = L V[P, r]",
    )
    x.check(
        "So the advantages agree, which is (ii).",
        "A[Q, r] = D[Q, r](V[Q, r]) = D[Q, r](L V[P, r]) = A[P, r]",
    )
    proof.argue(
        "Assume (ii). By <optimality>, the two kernels have the same optimal policies for each "
        "reward, and so the same optimal actions. That is (i)."
    )
    proof.argue(
        "A policy that is optimal under both turns (17) into (18). Any $L$ in (iii) satisfies "
        "(16), so it is unique by <3.2>."
    )
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    at.bind_all("r", 6, 0, 1)
    at.check("Solve (6) for all 64 rewards $r$ of zeros and ones.", SAME_OPTIMA, EQUATION_18)
    proof.library(
        "compare finds this $L$, and evaluate finds these advantages.",
        lambda: library.finds_matrix(at) and library.evaluates(at, "Q", "[3; 1; -4; 1; 5; 9]"),
    )


@claim("Corollary 3.5", "Recovering L, and testing membership", "19", "20")
def corollary_3_5(proof: Proof) -> None:
    proof.state(
        "The class of $P$ is the set (19) of kernels $Phi[L](P)$, for invertible $L$ that fix "
        "$ones$. Any policy recovers $L$ by (20), below. A kernel $Q$ is in the class exactly when "
        "that matrix fixes $ones$ and satisfies (11).",
        f"L = {FORMULA_20}",
    )
    proof.argue("The set (19) is condition (iii) of <3.4>.")
    x = equivalent_pair(proof)
    x.check("This gives (20).", f"L = (I - gamma Q^pi)^-1 (I - gamma Q^pi) L = {FORMULA_20}")
    x.check("The test (11) holds.", EQUATION_11)
    x = proof.any_size()
    x.kernels("P", "Q")
    x.let("Conversely, define the invertible matrix", f"L = {FORMULA_20}")
    x.check(
        "It fixes $ones$, so the first test never fails for two kernels.",
        "L ones = (1 - gamma) (I - gamma Q^pi)^-1 ones"
        " = (I - gamma Q^pi)^-1 (I - gamma Q^pi) ones = ones",
    )
    x.assume("Suppose that the second test holds:", EQUATION_11)
    x.check("Then $Q$ is in the set (19).", "Q = Q L L^-1 = Phi[L](P)")
    proof.qed()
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
    proof.state(
        "Let $Q = Phi[L](P)$, and let $i_a$ and $i_b$ be the indicators of two pairs with the same "
        "state. Then",
        "(i_a - i_b)^T Q L = (i_a - i_b)^T P",
    )
    x = proof.any_size()
    x.assume(
        "Let $L$ be invertible. The pairs share a state:", "i_a^T E = i_b^T E", invertible=("L",)
    )
    x.let("Put", "Q = Phi[L](P)")
    x.check(
        "The term that (13) adds is the same for both.",
        "(i_a - i_b)^T Q L = (i_a - i_b)^T P + (i_a^T E - i_b^T E) (L - I)/gamma = (i_a - i_b)^T P",
    )
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    proof.library(
        "The $Q$ that transform builds satisfies it.",
        lambda: library.image_satisfies(at, "(Q - E Q^pi) L = P - E P^pi"),
    )


@claim("Identity (22)", "The ratio of determinants is det L")
def identity_22(proof: Proof) -> None:
    proof.state("For state-action equivalent kernels, and every policy,", EQUATION_22)
    x = proof.any_size()
    x.assume(
        "By <3.4>, $Q = Phi[L](P)$ for an invertible $L$. Take any policy:",
        "E^pi = I",
        invertible=("L",),
    )
    x.let("So", "Q = Phi[L](P)")
    x.check(
        "The matrix in the numerator is the product of the other two.",
        "I - gamma P^pi = L - gamma P^pi - E^pi (L - I) = (I - gamma Q^pi) L",
    )
    proof.argue(
        "Take determinants. By <algebra>, $det(I - gamma P^pi) = det(I - gamma Q^pi) det(L)$. The "
        "first factor on the right is not 0, since by <contraction> its matrix has an inverse. "
        "Divide by it."
    )
    proof.qed()
    at = proof.explicit(EQUIVALENT_PAIR)
    at.check("All six policies give this ratio.", EQUATION_22, show=("det(L)",))
    proof.library("recover reports this determinant.", lambda: library.recovers(at, True))
