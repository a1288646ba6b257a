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
    x = proof.any_size()
    x.assume(
        "Let the state rewards $z_1$ and $z_2$ make every action optimal, with values $w_i$:",
        "D[P, E z_1](w_1) = 0",
        "D[P, E z_2](w_2) = 0",
    )
    x.let("For any number $c$, define", "z = z_1 + c z_2", "w = w_1 + c w_2")
    x.check("Then $z$ makes every action optimal, with value $w$.", "D[P, E z](w) = 0")
    x.check(
        "Adding $z$ to any reward and $w$ to the value changes nothing in (6).",
        "D[P, r + E z](v + w) = D[P, r](v)",
    )
    proof.not_replayed("So the maximisers are unchanged, since (6) has only one solution.")
    at = proof.explicit(HIDDEN_ROW)
    at.let("Choose", "z = 7 e_1 - 2 ones", "r = [1; 0; 2; 5]")
    at.check("It favours no action.", "Opt[P, E z] = E ones")
    at.check("Adding it changes nothing.", "Opt[P, r + E z] = Opt[P, r]", show=("Opt[P, r]^T",))
    at.check("Adding a reward that favours one can.", "Opt[P, r - 20 E e_2] != Opt[P, r]")
    proof.library("solve finds the same actions.", lambda: library.solves(at, "P", "r + E z"))


@claim("Theorem 4.2", "Classification for transition rewards", "25", "26", "27")
def theorem_4_2(proof: Proof) -> None:
    _necessity(proof)
    x = proof.any_size()
    x.orbit()
    x.let("Define, by (26),", "h_u = (I - gamma P^pi)^-1 e_u")
    x.check(
        "The advantages for $e_u$ are the differences in (27), and are the same under $Q$.",
        "A[Q, E e_u] = A[P, E e_u] = gamma (P - E P^pi) h_u",
    )
    x.assume("Conversely, let (27) hold at $u$:", "(P - E P^pi) h_u = 0")
    x.check(
        "A row that differs at $u$ adds a multiple of $e_u$ to (25), which changes no advantage.",
        "A[Q, rho + c E e_u] = A[P, rho]",
    )
    proof.not_replayed("Several such rows add up by Lemma 4.1, and Theorem 3.4 gives (i).")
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
    x = proof.any_size()
    x.assume(
        "Take probability rows $x$ and $y$ that differ, so that $k > 0$ for $g = (y - x)^T$:",
        "x ones = 1",
        "y ones = 1",
        "(y - x) g = k",
    )
    x.let("Define", "h = (g - ones x g)/k")
    x.check("Its mean is 0 under one row and 1 under the other.", "x h = 0", "y h = 1")
    x.kernels("P", "Q")
    x.assume(
        "Pay $h$ on that pair alone: (25) is 0 under $P$, and the pair's indicator $i$ under $Q$. "
        "If its state has a choice, let the policy avoid it:",
        "i^pi = 0",
    )
    x.check(
        "Under $P$ all actions tie. Under $Q$ that pair gains 1.", "A[P, 0 i] = 0", "A[Q, i] = i"
    )
    proof.not_replayed(
        "So the optimal sets differ, which gives (ii). At a one-action state $u$ the indicator "
        "is the state reward $e_u$, which gives (iii)."
    )


@claim("Corollary 4.3", "When transition rewards identify the kernel")
def corollary_4_3(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P", "Q")
    x.assume("Let $Q$ differ from $P$ by the row $x$ at a one-action state $u$:", "Q = P + E e_u x")
    x.check(
        "Their advantages then differ by a multiple of those for $e_u$.",
        "A[Q, r] - A[P, r] = gamma A[P, E e_u] x V[Q, r]",
    )
    proof.not_replayed(
        "If $e_u$ favours some action, the right side vanishes for every $r$ only when $x = 0$. "
        "Theorem 4.2 covers several rows at once, and states with a choice."
    )
    at = proof.explicit(KERNEL)
    at.let("Reward the one-action state:", "e_2 = [0; 0; 1]")
    at.check("That favours some action, so the hypothesis holds.", "Opt[P, E e_2] != E ones")
    choices = proof.explicit(EXAMPLE_3_9)
    choices.check("Here it holds because every state has two actions.", "E^T E ones >= 2 ones")
    proof.library(
        "identify says that transition rewards determine both kernels.",
        lambda: library.identified(at) and library.identified(choices),
    )


@claim("Proposition 4.4", "Almost every positive kernel is identified")
def proposition_4_4(proof: Proof) -> None:
    x = proof.any_size()
    x.assume(
        "Take two different states $u$ and $v$ among $n$:",
        "ones^T ones = n",
        "ones^T e_u = 1",
        "e_u^T ones = 1",
        "e_v^T ones = 1",
        "e_u^T e_u = 1",
        "e_v^T e_u = 0",
    )
    x.assume(
        "Make the policy's rows uniform:", "P^pi = ones ones^T/n", invertible=("I - gamma P^pi",)
    )
    x.let(
        "Define",
        "h_u = (I - gamma P^pi)^-1 e_u",
        "y_b = ones^T/n",
        "y_a = y_b + delta (e_u - e_v)^T",
    )
    x.check("The value of $e_u$ is as printed.", "h_u = e_u + gamma/(n (1 - gamma)) ones")
    x.let("With $y_a$ and $y_b$ as the rows of two actions,", "f_u = (y_a - y_b) h_u")
    x.check("Then $y_a$ sums to one, and $f_u$ is not zero.", "y_a ones = 1", "f_u = delta")
    proof.not_replayed(
        "The zeros of a polynomial that is not identically zero have measure zero, and so does "
        "a finite union of such sets."
    )
    at = proof.explicit(ANY_ONE_CHOICE)
    at.let("Define", "f_1 = [1, -1, 0] P (I - gamma P^pi)^-1 e_1")
    at.check(
        "Under either policy, $f_1$ vanishes only where $p_a = p_b$. That of (a, c) is shown.",
        "f_1/(p_a - p_b) > 0",
        show=("f_1",),
    )
    at = proof.explicit(UNIFORM_POLICY, "delta = 1/10")
    at.check("Against (b, c, c), the value is $delta$.", "[1, -1, 0, 0] P h_1 = delta", "P > 0")
    proof.library("identify says that this kernel is determined.", lambda: library.identified(at))


@claim("Example 4.5", "A row that no reward reveals")
def example_4_5(proof: Proof) -> None:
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
    x.let("Reward the one-action state:", "e_1 = [0; 1]")
    x.check("That favours no action: condition (iii).", "A[P, E e_1] = 0")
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
