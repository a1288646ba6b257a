"""The proof of which rows are hidden, with the substitutions that check it."""

from dataclasses import dataclass
from fractions import Fraction

from exactmdp.algebra.rows import Row


@dataclass(frozen=True)
class Probe:
    """Proof that some columns of G are not zero. The base policy takes each state's first action.

    Let g be the sum over the rows i of `weights[i]` (P_i - P_base(s(i))), and y the solution of
    y = g + gamma y P^base. Then gamma y is a combination of G's rows, so y(u) != 0 proves that
    column u is not zero. The signs of y are found without solving for it:

    1. `estimate` is None, or has n numerators e over `denominator`. If it is given, the 1-norm of
       g + gamma e P^base - e is at most (1 - gamma) `error`. So each state with |e(s)| > `error`
       is *settled*: y(s) has the sign of e(s). The hidden states and the gates are settled
       too, with no sign.
    2. A settled state is marked with its sign, and any other with the sign of g(s), if it has one.
       Marks then flow along the base policy's transitions into every state that is not settled.

    A state that ends with exactly one of the two marks has y != 0.
    """

    weights: tuple[int, ...]
    estimate: tuple[int, ...] | None = None
    denominator: int = 1
    error: Fraction = Fraction(0)


@dataclass(frozen=True)
class HiddenRows:
    """Proof that `states` are exactly the one-action states whose column of G is zero.

    The base policy takes each state's first action. `vectors` lists pairs (u, h), with h a sparse
    row over the states, in the order in which to check them. h - gamma P^base h is 1 at u, and 0
    at every other state except earlier gates. If (P_i - P_base(s(i))) h is 0 for every row i, then
    u is a *gate*: its column of G is zero, whatever its number of actions. Otherwise it is not.

    A *source* is a state to which two actions of one state give different probabilities. Walk from
    the sources along the base policy's transitions, never starting at or entering a gate. Every
    one-action state that the walk misses is hidden. Every one that it reaches is shown not to be,
    by its vector or by one of the `probes`.
    """

    states: tuple[int, ...]
    vectors: tuple[tuple[int, Row], ...] = ()
    probes: tuple[Probe, ...] = ()
