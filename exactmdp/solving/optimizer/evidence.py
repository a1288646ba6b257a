"""What a checker needs to confirm optimal actions by substitution alone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Evidence:
    """A vector v that encloses V*, and exact values W on a set C of states where v is not enough.

    v(s) is `numerators[s] / denominator`, and W(`exact_states[k]`) is
    `exact_numerators[k] / exact_denominator`. Both belong to the reward that was maximised.

    The rule. Put q(s,a) = r(s,a) + gamma P(s,a).v and Tv(s) = max_a q(s,a), and let `span` be the
    largest entry of Tv - v minus the least. Action a *survives* at s when

        (1 - gamma) (Tv(s) - q(s,a)) <= gamma span.

    1. If span = 0, or all survivors at s have the same row and the same reward (a lone survivor
       does), then the survivors at s are exactly its optimal actions.
    2. Suppose that every survivor at every state of C has all its successors in C, and that on C
       W(s) is the largest r(s,a) + gamma P(s,a).W over the survivors a. Then W = V* on C, and the
       optimal actions at s in C are the survivors that attain W(s).

    Proof. T is monotone and T(v + c) = Tv + gamma c for a constant c. So if low <= Tv - v <= high,
    iterating T gives low/(1 - gamma) <= V* - v <= high/(1 - gamma). For two actions at s, the
    difference of their optimal action values is that of their q plus gamma (P(s,a) - P(s,b)).(V* -
    v), and the last term is at most gamma span/(1 - gamma) in size. So every optimal action
    survives. Some action is optimal, and actions with the same row and reward tie, while for
    span = 0 the differences of q are the true ones: that is 1. Dropping actions that are not
    optimal leaves V* unchanged, so V* restricted to C solves the equation of 2, which is a
    contraction and has no other solution.
    """

    numerators: tuple[int, ...]
    denominator: int
    exact_states: tuple[int, ...] = ()
    exact_numerators: tuple[int, ...] = ()
    exact_denominator: int = 1
