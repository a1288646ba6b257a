"""Section 4: rewards that depend on the next state."""

from . import library
from .cases import (
    ANY_ONE_CHOICE,
    EXAMPLE_3_9,
    EXAMPLE_4_5,
    FORMULA_20,
    HIDDEN_ROW,
    KERNEL,
    UNIFORM_POLICY,
)
from .printing import kernel_table
from .proof import Proof, claim

_SAME_ADVANTAGES = "A[Q, rbar[Q](R)] = A[P, rbar[P](R)]"


@claim("Lemma 4.1", "Rewards that favour no action form a subspace")
def lemma_4_1(proof: Proof) -> None:
    proof.state(
        "A state reward $z$ is the state-action reward $E z$. For a kernel $P$, those that make "
        "every action optimal form a subspace, and adding one to any reward changes no "
        "optimal action."
    )
    x = proof.any_size()
    x.assume(
        "Let $z_1$ and $z_2$ be two, with optimal values $w_1$ and $w_2$. By <contraction>,",
        "E w_1 = E z_1 + gamma P w_1",
        "E w_2 = E z_2 + gamma P w_2",
    )
    x.let("For any number $c$, put", "z = z_1 + c z_2", "w = w_1 + c w_2")
    x.check(
        "The Bellman equation holds for the combination, at every pair.",
        "D[P, E z](w) = D[P, E z_1](w_1) + c D[P, E z_2](w_2) = 0",
    )
    proof.argue(
        "So by <contraction>, $z$ makes every action optimal. So does the zero reward, with the "
        "values 0. Hence these rewards form a subspace."
    )
    x.check(
        "For any reward $r$ and any $v$,",
        "D[P, r + E z](v + w) = D[P, r](v) + D[P, E z](w) = D[P, r](v)",
    )
    proof.argue(
        "Take $v = V*[P, r]$. By <contraction>, $v + w$ is the optimal value of $r + E z$, with "
        "the same optimal actions."
    )
    proof.qed()
    at = proof.explicit(HIDDEN_ROW)
    at.let("Choose", "z = 7 e_1 - 2 ones", "r = [1; 0; 2; 5]")
    at.check("It favours no action.", "Opt[P, E z] = E ones")
    at.check("Adding it changes nothing.", "Opt[P, r + E z] = Opt[P, r]", show=("Opt[P, r]^T",))
    at.check("Adding a reward that favours one can.", "Opt[P, r - 20 E e_2] != Opt[P, r]")
    proof.library("solve finds the same actions.", lambda: library.solves(at, "P", "r + E z"))


@claim("Theorem 4.2", "Classification for transition rewards", "25", "26", "27")
def theorem_4_2(proof: Proof) -> None:
    proof.state(
        "Two kernels have the same optimal actions for every transition reward exactly when: (i) "
        "they are state-action equivalent; (ii) their rows agree at every state with a choice; "
        "and (iii) if they differ at a one-action state $u$, then its indicator $e_u$, as a state "
        "reward, makes every action optimal under $P$. Given (i), $Q$ may replace $P$ in (iii). "
        "For any policy, with $h_u = (I - gamma P^pi)^-1 e_u$, that condition on $e_u$ is (27):",
        "(P - E P^pi) h_u = 0",
    )
    _necessity(proof)
    _sufficiency(proof)
    _direct_test(proof)
    proof.qed()
    at = proof.explicit(HIDDEN_ROW)
    at.let(
        "Change the row of state 1, or that of state 2:",
        "Q = P + E e_1 [-1/2, 1/2, 0]",
        "Q_2 = P + E e_2 [-1/8, 0, 1/8]",
    )
    at.check(
        "Test (27) agrees with solving (6): it holds at state 1 and fails at state 2.",
        "(P - E P^pi) (I - gamma P^pi)^-1 e_1 = 0",
        "Opt[P, E e_1] = E ones",
        "(P - E P^pi) (I - gamma P^pi)^-1 e_2 != 0",
        "Opt[P, E e_2] != E ones",
    )
    at.let("Reward state 2 by $h$ with mean 0 under $P$:", "R = E e_2 [-4, 0, 2]")
    at.check(
        "That exposes the second change.",
        "rbar[P](R) = 0",
        "Opt[Q_2, rbar[Q_2](R)] != Opt[P, rbar[P](R)]",
    )
    at.let("Do the same at state 1:", "R = E e_1 [-2, 3, 0]")
    at.check("The first stays hidden.", "rbar[Q](R) != rbar[P](R)", _SAME_ADVANTAGES)
    proof.library(
        "compare calls the first pair equivalent and the second different.",
        lambda: (
            library.decides(at, transition=True) and library.decides(at, "Q_2", transition=False)
        ),
    )


def _necessity(proof: Proof) -> None:
    proof.argue(
        "Necessity. A reward that ignores the successor is its own mean (25) under every kernel. "
        "So equivalence for transition rewards gives (i)."
    )
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume(
        "Let $i$ be the indicator of a pair whose rows differ. Let $w$ be the difference of those "
        "rows, as a column, and let $k > 0$ be the sum of its squares:",
        "i^T E ones = 1",
        "i^T (Q - P) w = k",
    )
    x.let("Put", "h = (w - ones i^T P w)/k")
    x.check(
        "Its mean is 0 under the row of $P$, and 1 under that of $Q$.",
        "i^T P h = (i^T P w - i^T P ones i^T P w)/k = 0",
        "i^T Q h = (i^T Q w - i^T Q ones i^T P w)/k = i^T (Q - P) w/k = 1",
    )
    x.let(
        "Pay $h$, by successor, on that pair alone. The means (25) of this transition reward are",
        "rho_P = i i^T P h",
        "rho_Q = i i^T Q h",
    )
    x.check("They differ.", "rho_P = 0", "rho_Q = i")
    proof.argue(
        "Under $P$ the reward is 0, so by <3.1> every action is optimal. By equivalence, every "
        "action is optimal under $Q$ for the reward $i$."
    )
    x.assume("If the pair's state has a choice, let $pi$ avoid the pair:", "i^pi = 0")
    x.check(
        "Under $Q$ it earns nothing, and that pair has the advantage 1.",
        "V[Q, rho_Q] = (I - gamma Q^pi)^-1 i^pi = 0",
        "A[Q, rho_Q] = rho_Q + (gamma Q - E) V[Q, rho_Q] = i",
    )
    proof.argue(
        "By <optimality> $pi$ is not optimal, although it picks only optimal actions. This "
        "contradiction gives (ii). So the pair is the only one at its state $u$, and $i = E e_u$. "
        "That reward makes every action optimal under $Q$, and by (i) under $P$, which is (iii). "
        "By (i), it does so under one kernel exactly when it does under the other."
    )


def _sufficiency(proof: Proof) -> None:
    proof.argue(
        "Sufficiency. Let a transition reward have the mean $rho$ under $P$. By (ii), its mean "
        "under $Q$ is $rho + E z$, where $z$ is a combination of the $e_u$ in (iii). By (iii) and "
        "<4.1>, $z$ makes every action optimal under $P$."
    )
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume(
        "By <3.1> for its optimal values $w$, and by (i) and <3.4>,",
        "E z = B[P] w",
        "A[Q, rho + E z] = A[P, rho + E z]",
    )
    x.check(
        "So each kernel, with its own mean, gives every policy the same advantages.",
        "V[P, E z] = (I - gamma P^pi)^-1 B[P]^pi w = w",
        "A[Q, rho + E z] = A[P, rho + E z] = A[P, rho] + E z - B[P] V[P, E z] = A[P, rho]",
    )
    proof.argue("By <optimality>, the optimal actions are the same.")


def _direct_test(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P")
    x.let("For the test (27), define by (26)", "h_u = (I - gamma P^pi)^-1 e_u")
    x.check(
        "Its left side gives the advantages for the reward $e_u$.",
        "A[P, E e_u] = D[P, E e_u](h_u) = gamma P h_u - E (h_u - e_u) = gamma (P - E P^pi) h_u",
    )
    proof.argue(
        "By <optimality> and <contraction>, every action is optimal exactly when these are all 0."
    )


@claim("Corollary 4.3", "When transition rewards identify the kernel")
def corollary_4_3(proof: Proof) -> None:
    proof.state(
        "Suppose that for each one-action state $u$, the state reward $e_u$ leaves some action "
        "not optimal. Then transition rewards determine $P$. In particular they do so if every "
        "state has a choice."
    )
    proof.argue(
        "Let $Q$ be equivalent to $P$ for transition rewards. By (ii) of <4.2> their rows agree "
        "at every state with a choice. A row that differed at a one-action state would, by (iii), "
        "contradict the hypothesis. So $Q = P$. This argument has no algebra to check."
    )
    proof.qed()
    at = proof.explicit(KERNEL)
    at.let("Reward the one-action state:", "e_2 = [0; 0; 1]")
    at.check("That favours some action, so the hypothesis holds.", "Opt[P, E e_2] != E ones")
    choices = proof.explicit(EXAMPLE_3_9)
    proof.library(
        "identify says that transition rewards determine both kernels.",
        lambda: library.identified(at) and library.identified(choices),
    )


@claim("Proposition 4.4", "Almost every positive kernel is identified")
def proposition_4_4(proof: Proof) -> None:
    proof.state(
        "Let there be at least two states, and a choice at one or more. Among positive kernels, "
        "those that transition rewards do not determine lie in a set of measure zero."
    )
    proof.argue(
        "Fix two actions at one state, with rows $y_a$ and $y_b$, and a policy $pi$ that picks the "
        "second. For a one-action state $u$, put $f_u = (y_a - y_b) (I - gamma P^pi)^-1 e_u$. If "
        "$P$ is not determined, then by <4.2> some $u$ passes the test (27), so that $f_u = 0$. By "
        "<algebra>, $f_u det(I - gamma P^pi)$ is a polynomial in the free entries of $P$. It "
        "remains to find one kernel at which it is not 0."
    )
    x = proof.any_size()
    x.assume(
        "Take $u$ and any other state $v$, among $n$:",
        "ones^T ones = n",
        "ones^T e_u = 1",
        "e_u^T ones = 1",
        "e_v^T ones = 1",
        "e_u^T e_u = 1",
        "e_v^T e_u = 0",
    )
    x.assume(
        "Make the policy's rows uniform. The inverse in (5) exists by <contraction>.",
        "P^pi = ones ones^T/n",
        invertible=("I - gamma P^pi",),
    )
    x.let(
        "So $y_b$ is uniform. With $0 < delta < 1/n$, make $y_a$ another positive row, and put",
        "y_b = ones^T/n",
        "y_a = y_b + delta (e_u - e_v)^T",
        "h = e_u + gamma ones/(n (1 - gamma))",
    )
    x.check("That row sums to 1.", "y_a ones = ones^T ones/n + delta (e_u - e_v)^T ones = 1")
    x.check(
        "The value of $e_u$ is $h$, as the paper says.",
        "P^pi h = ones ones^T h/n = ones/(n (1 - gamma))",
        "(I - gamma P^pi)^-1 e_u = (I - gamma P^pi)^-1 (I - gamma P^pi) h = h",
    )
    x.check(
        "So $f_u$ is not 0 there.",
        "(y_a - y_b) (I - gamma P^pi)^-1 e_u = delta (e_u - e_v)^T h"
        " = delta (e_u - e_v)^T e_u = delta",
    )
    proof.argue("By <null>, the zeros of these finitely many polynomials have measure zero.")
    proof.qed()
    at = proof.explicit(ANY_ONE_CHOICE)
    at.check(
        "Under either policy, the polynomial vanishes only where $p_a = p_b$.",
        "det(I - gamma P^pi) [1, -1, 0] P (I - gamma P^pi)^-1 e_1 = (1 - gamma) (p_a - p_b)",
    )
    at = proof.explicit(UNIFORM_POLICY, "delta = 1/10")
    at.check("Against (b, c, c), the value is $delta$.", "[1, -1, 0, 0] P h_1 = delta", "P > 0")
    proof.library("identify says that this kernel is determined.", lambda: library.identified(at))


@claim("Example 4.5", "A row that no reward reveals", by_example=True)
def example_4_5(proof: Proof) -> None:
    proof.state(
        "At every discount, the kernels below differ, and have the same optimal actions for every "
        "transition reward. The paper draws them in Figure 1."
    )
    x = proof.explicit(EXAMPLE_4_5, symbols="gamma r_a0 r_a1 r_b0 r_b1 r_c0 r_c1")
    x.check(
        "The kernels differ, but not at the state with a choice: condition (ii).",
        "Q != P",
        "[1, 0, 0; 0, 1, 0] (Q - P) = 0",
        show=tuple(kernel_table(x.space, name, x.value(name)) for name in "PQ"),
    )
    x.let("Keep $gamma$ symbolic, and define", f"L = {FORMULA_20}")
    x.check(
        "This $L$ carries $P$ to $Q$ at every discount: condition (i).",
        "det(L) > 0",
        "L ones = ones",
        "Phi[L](P) = Q",
        show=("L", "det(L)"),
    )
    x.check(
        "No action changes a row, so every reward passes the test (27): condition (iii).",
        "P - E P^pi = 0",
    )
    proof.argue("By <3.4> for (i), the three conditions of <4.2> hold.")
    proof.qed()
    x.let("Take any transition reward:", "R = [r_a0, r_a1; r_b0, r_b1; r_c0, r_c1]")
    x.check(
        "Its means can differ, yet the advantages agree. Those against (a, c) are shown.",
        _SAME_ADVANTAGES,
        show=("(rbar[Q](R) - rbar[P](R))^T", "A[P, rbar[P](R)]^T"),
    )
    at = proof.explicit(EXAMPLE_4_5, "gamma = 9/10", again=True)
    at.define(f"L = {FORMULA_20}")
    proof.library(
        "compare calls them equivalent for transition rewards, and finds this $L$.",
        lambda: library.decides(at, transition=True) and library.finds_matrix(at),
    )
