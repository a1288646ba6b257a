"""The bounds that `regret` and `confirm` report, which are not in the paper."""

from . import library
from .any_size import AnySize
from .cases import EXAMPLE_5_4
from .proof import Proof, claim


def _two_policies(proof: Proof) -> AnySize:
    x = proof.any_size()
    x.kernels("P", policies=("pi", "pi0"))
    x.assume(
        "Neither the kernel nor those inverses have a negative entry, again by <contraction>:",
        "P >= 0",
        "(I - gamma P^pi)^-1 >= 0",
        "(I - gamma P^pi0)^-1 >= 0",
    )
    return x


@claim("Lemma (shaping)", "Adding B w to a reward adds w to its values")
def shaping(proof: Proof) -> None:
    proof.state(
        "For every kernel, policy, reward $r$, vector $w$ and number $c$,",
        "V[P, r + B[P] w] = V[P, r] + w",
        "V[P, c E ones] = c ones/(1 - gamma)",
    )
    x = proof.any_size()
    x.kernels("P")
    x.check(
        "The policy's rows of $B[P]$ are the matrix that (5) inverts.",
        "V[P, r + B[P] w] = V[P, r] + (I - gamma P^pi)^-1 (E^pi - gamma P^pi) w"
        " = V[P, r] + (I - gamma P^pi)^-1 (I - gamma P^pi) w = V[P, r] + w",
    )
    x.check(
        "A constant reward is of that form.",
        "V[P, c E ones] = c V[P, B[P] ones]/(1 - gamma) = c ones/(1 - gamma)",
    )
    proof.qed()
    at = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    proof.library(
        "evaluate finds the same advantages for such a reward.",
        lambda: library.evaluates(at, "P", "[1; 0; 2; 5] + B[P] [3; -1]"),
    )


@claim("Theorem (regret)", "What planning in Q can lose in P")
def regret(proof: Proof) -> None:
    proof.state(
        "Take kernels $P$ and $Q$ and any $n$ by $n$ matrix $X$, and put "
        "$R = gamma (P - Q) - B[P] X$. Let a reward $r$ have the "
        "optimal values $v$ under $Q$, and put $g = B[Q] v - r$. Let $rho$ and $d$ be rewards "
        "with $R v - g <= rho$, and with $-R v <= d$ wherever $g$ is 0. Then every policy $pi$ "
        "that is optimal for $r$ under $Q$ has",
        "V*[P, r] - V[P, r] <= V*[P, rho] + V*[P, d]",
    )
    x = _two_policies(proof)
    x.let("Put", "R = gamma (P - Q) - B[P] X", "g = B[Q] v - r", "w = v + X v")
    x.assume(
        "Let $pi$ be optimal under $Q$. By <optimality> and <contraction> it picks only rows where "
        "$g$ is 0. So the hypotheses give",
        "g^pi = 0",
        "(d + R v)^pi >= 0",
        "rho - (R v - g) >= 0",
    )
    x.check("Split the reward.", "r = B[P] v + gamma (P - Q) v - g = R v - g + B[P] w")
    x.check(
        "The last term adds $w$ to every policy's values, as in <shaping>.",
        "V0[P, r] = V0[P, R v - g] + V0[P, B[P] w] = V0[P, R v - g] + w",
        "V[P, r] = V[P, R v - g] + w = V[P, R v] + w",
    )
    x.check(
        "Subtract these, and compare with the values of $rho$ and $d$.",
        "V0[P, rho] + V[P, d] - (V0[P, r] - V[P, r]) = V0[P, rho - (R v - g)] + V[P, d + R v] >= 0",
    )
    proof.argue(
        "Take $pi_0$ optimal for $r$ under $P$. By <optimality>, $V0[P, r] = V*[P, r]$, while "
        "$V0[P, rho] <= V*[P, rho]$ and $V[P, d] <= V*[P, d]$."
    )


@claim("Lemma (rows)", "Linear bounds on optimal values")
def rows(proof: Proof) -> None:
    proof.state(
        "These bounds supply $rho$ and $d$ in <regret>. Let $v$ be the optimal values of a reward "
        "between 0 and 1 under some kernel, and let the entries of $v$ differ by at most "
        "$S <= 1/(1 - gamma)$. Write a row "
        "$x$ as $x_1 - x_2$, where neither part has a negative entry, and let $a$ be the greater "
        "of 0 and $x ones$. Let $e$ be the indicator of a state, and let the row $y$ be at most "
        "the row of each action there. Then",
        "x v <= x_1 ones S + a (1/(1 - gamma) - S)",
        "e^T v - gamma y v <= (1 - gamma y ones)/(1 - gamma)",
    )
    x = proof.any_size()
    x.let("Put", "x = x_1 - x_2", "b = 1/(1 - gamma) - S")
    x.assume("The hypotheses are", "x_1 >= 0", "x_2 >= 0", "a >= 0", "a - x ones >= 0")
    x.assume(
        "By <contraction> and <optimality>, $v$ lies between 0 and $1/(1 - gamma)$. Let $t$ be the "
        "lesser of $b$ and the least entry of $v$. Then",
        "t >= 0",
        "1/(1 - gamma) - S - t >= 0",
        "v - ones t >= 0",
        "ones (t + S) - v >= 0",
    )
    x.check(
        "The slack in the first bound is a sum of products of these.",
        "x_1 ones S + a b - (x_1 - x_2) v"
        " = x_1 (ones (t + S) - v) + x_2 (v - ones t) + (a - x ones) t + a (b - t) >= 0",
    )
    x = proof.any_size()
    x.assume(
        "Let an optimal action at the state have the row $y_0$ and pay $t$. By <contraction>,",
        "e^T v = t + gamma y_0 v",
        "y_0 ones = 1",
        "1 - t >= 0",
        "y_0 - y >= 0",
        "ones/(1 - gamma) - v >= 0",
    )
    x.check(
        "So is the slack in the second.",
        "(1 - gamma y ones)/(1 - gamma) - (e^T v - gamma y v)"
        " = (1 - t) + gamma (y_0 - y) (ones/(1 - gamma) - v) >= 0",
    )


@claim("Theorem (stability)", "Regret measures the distance from the class")
def stability(proof: Proof) -> None:
    proof.state(
        "Call half the sum of a row's absolute entries its size. For kernels $P$ and $Q$, let $c$ "
        "be the least, over all "
        "$H$ with $H ones = 0$, of the largest size of a row of $P - Q - B[P] H$. Over all rewards "
        "between 0 and 1 and all states, the most that a policy which is optimal under $Q$ loses "
        "under $P$ lies between $gamma c/(1 + gamma)$ and $2 gamma c/(1 - gamma)^2$."
    )
    _at_most(proof)
    _at_least(proof)
    proof.qed()
    at = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    at.let("Take a reward of that form:", "r = (B[Q] [0; 1] + gamma E ones)/(1 + gamma)")
    at.check("Under $Q$ every action is optimal.", "Opt[Q, r] = E ones", show=("r^T",))
    proof.library(
        "regret finds the greatest loss of these four policies.", lambda: library.loses(at, "r")
    )


def _at_most(proof: Proof) -> None:
    x = proof.any_size()
    x.kernels("P", "Q", policies=())
    x.assume("For the upper end, take the best $H$:", "H ones = 0")
    x.let("In <regret>, take $X = gamma H$, so that", "R = gamma (P - Q - B[P] H)")
    x.check("Its rows sum to 0.", "R ones = gamma (P ones - Q ones) - gamma B[P] H ones = 0")
    proof.argue(
        "So in each row the positive entries sum to at most $gamma c$, and the negative ones to "
        "as much below 0. By <contraction>, $v$ lies between 0 and $1/(1 - gamma)$, and $g >= 0$. "
        "So the constant $gamma c/(1 - gamma)$ serves for both $rho$ and $d$. By <shaping> each "
        "has the value $gamma c/(1 - gamma)^2$, and <regret> gives the upper end."
    )


def _at_least(proof: Proof) -> None:
    x = _two_policies(proof)
    x.assume("For the lower end, $Q$ is a kernel too:", "Q ones = E ones", "Q >= 0")
    x.let("Put", "H = V[P, P - Q]", "R = gamma (P - Q - B[P] H)")
    x.check(
        "This $H$ is allowed, and $R$ vanishes on the rows of $pi$.",
        "H ones = V[P, P ones - Q ones] = 0",
        "R ones = gamma (P ones - Q ones) - gamma B[P] H ones = 0",
        "R^pi = gamma (P - Q)^pi - gamma (I - gamma P^pi) H = 0",
    )
    proof.argue(
        "So some row of $R$ has size at least $gamma c$. Let $w$ be 1 where that row is negative, "
        "and 0 elsewhere. That entry of $R w$ is at most $-gamma c$. Let $pi_0$ take that row at "
        "its state, and follow $pi$ elsewhere."
    )
    x.assume("Since $R$ is 0 on the rows of $pi$,", "w >= 0", "ones - w >= 0", "(-R w)^pi0 >= 0")
    x.let(
        "Put",
        "r = (B[Q] w + gamma E ones)/(1 + gamma)",
        "v = (w + gamma ones/(1 - gamma))/(1 + gamma)",
    )
    x.check(
        "This reward lies between 0 and 1.",
        "r = (E w + gamma Q (ones - w))/(1 + gamma) >= 0",
        "E ones - r = (E (ones - w) + gamma Q w)/(1 + gamma) >= 0",
    )
    x.check("It has the form (9).", "r = B[Q] v")
    proof.argue("So by <3.1> and <optimality>, every policy is optimal under $Q$.")
    x.let("To evaluate it under $P$, put", "u = v + gamma H v")
    x.check(
        "Split it, as in <regret>.",
        "r = B[Q] v = B[P] u + R v = B[P] u + R w/(1 + gamma)",
        "V[P, r] = V[P, B[P] u] + V[P, R w]/(1 + gamma) = V[P, B[P] u] = u",
        "V0[P, r] = V0[P, B[P] u] + V0[P, R w]/(1 + gamma) = u + V0[P, R w]/(1 + gamma)",
    )
    x.check(
        "The first step of $pi_0$ already loses.",
        "(1 + gamma) (V[P, r] - V0[P, r]) + (R w)^pi0 = V0[P, -R w] + (R w)^pi0"
        " = gamma P^pi0 V0[P, -R w] >= 0",
    )
    proof.argue(
        "So at the state of that row, $pi_0$ falls short of $pi$ by at least "
        "$gamma c/(1 + gamma)$. By <optimality> it falls at least as far short of the optimum."
    )


@claim("Theorem (confirmation)", "What a planner's answers prove")
def confirmation(proof: Proof) -> None:
    proof.state(
        "Take kernels $P$ and $Q$, and "
        "policies that between them pick every action. Suppose that for each of them, and "
        "each state's indicator $e$, the policy is optimal under $P$ for a reward $B[Q] e + d$, "
        "where the entries of $d$ differ by at most $eta$. Then for every reward $r$ between 0 "
        "and 1, a policy $pi$ that is optimal under $Q$ loses little under $P$:",
        "V*[P, r] - V[P, r] <= n eta ones/(1 - gamma)^3",
    )
    _one_answer(proof)
    _any_reward(proof)
    proof.qed()
    at = proof.explicit(EXAMPLE_5_4, "gamma = 1/2")
    proof.library(
        "The rewards that confirm sets for $Q$ have this form, and it reports at least the bound.",
        lambda: library.confirms_within_bound(at),
    )


def _one_answer(proof: Proof) -> None:
    x = _two_policies(proof)
    x.let(
        "Write $rho$ for the reward $B[Q] e$. Let $pi$ be one of the given policies, and let "
        "$pi_0$ be optimal for $rho$ under $P$. Its values and advantages are",
        "u = V0[P, rho]",
        "g = D[P, rho](u)",
    )
    x.assume(
        "Let $c$ be the least entry of $d$. By the hypotheses and <optimality>,",
        "d - c E ones >= 0",
        "(c + eta) E ones - d >= 0",
        "V[P, rho + d] - V0[P, rho + d] >= 0",
        "-g >= 0",
    )
    x.let("Put", "k = eta/(1 - gamma)")
    x.check(
        "Constants are valued as in <shaping>.",
        "V[P, E ones] = ones/(1 - gamma)",
        "V0[P, E ones] = ones/(1 - gamma)",
    )
    x.check(
        "Without $d$, the policy $pi$ loses at most $k$.",
        "k ones - (u - V[P, rho]) = (V[P, rho + d] - V0[P, rho + d])"
        " + V0[P, d - c E ones] + V[P, (c + eta) E ones - d] >= 0",
    )
    x.check(
        "Its loss is at least the size of the advantage of its first action.",
        "u - V[P, rho] = V[P, B[P] u - rho] = V[P, -g] = -g^pi + gamma P^pi V[P, -g]",
        "g^pi + k ones = (k ones - (u - V[P, rho])) + gamma P^pi V[P, -g] >= 0",
    )
    proof.argue(
        "The given policies pick every action, so every entry of $g$ lies between $-k$ and 0. For "
        "the $n$ indicators $e$, let the vectors $u$ be the columns of $X$, and the vectors $g$ "
        "those of $Z$."
    )


def _any_reward(proof: Proof) -> None:
    x = _two_policies(proof)
    x.let("Again put", "k = eta/(1 - gamma)")
    x.let("By the definition of each $g$,", "Z = B[Q] - B[P] X")
    x.assume(
        "Its entries have the bounds just found, and there are $n$ states:",
        "-Z >= 0",
        "Z + k E ones ones^T >= 0",
        "ones^T ones = n",
    )
    x.let("Let $r$ have the optimal values $v$ under $Q$. This time put", "g = B[Q] v - r")
    x.assume(
        "Let $r$ lie between 0 and 1, and let $pi$ be optimal for it under $Q$. By <contraction> "
        "and <optimality>,",
        "v >= 0",
        "ones/(1 - gamma) - v >= 0",
        "g >= 0",
        "g^pi = 0",
    )
    x.let("Put", "c = n k/(1 - gamma)")
    x.check(
        "The entries of $Z v$ are at least $-c$.",
        "Z v + c E ones = (Z + k E ones ones^T) v + k E ones ones^T (ones/(1 - gamma) - v) >= 0",
    )
    x.check(
        "Split the reward, and evaluate it as in <shaping>.",
        "r = B[P] X v + Z v - g",
        "V0[P, r] = X v - V0[P, g + (-Z) v]",
        "V[P, r] = X v + V[P, Z v - g] = X v + V[P, Z v]",
    )
    x.check(
        "Subtract these.",
        "n eta ones/(1 - gamma)^3 - (V0[P, r] - V[P, r]) = V[P, c E ones] - (V0[P, r] - V[P, r])"
        " = V0[P, g + (-Z) v] + V[P, Z v + c E ones] >= 0",
    )
    proof.argue("Take $pi_0$ optimal for $r$ under $P$. By <optimality>, $V0[P, r] = V*[P, r]$.")
