"""The evidence that two kernels have the same optimal actions for every state reward.

A checker can confirm all of it by substitution. That this suffices is proved in
docs/theory/state-rewards.md.

Conventions. States are numbered 0..n-1, and the (state, action) rows 0..N-1, state by state. A
`Row` is a sparse rational vector: (ascending columns, integer numerators, positive denominator).
`Pruned` uses the row numbers of the given kernels. Everything else is about the pruned kernels,
whose surviving rows are numbered afresh, in the same order; P and Q below are those.

For a set S of states, a kernel is *frozen outside S* when each other state keeps only its base
row. The kernels *agree on S* when, both frozen outside S, they have the same optimal sets for every
state reward.
"""

from dataclasses import dataclass, field

from exactmdp.algebra.rows import Row
from exactmdp.cones.search import Branch, Cut
from exactmdp.display import Displayable
from exactmdp.model.space import Space
from exactmdp.orbit.value_map import ValueMap

__all__ = ["Branch", "CoupledStates", "CoveredPart", "Cut", "Leaf", "Pruned", "Split", "StateProof"]


@dataclass(frozen=True)
class Pruned:
    """An action that is optimal exactly when some others all are, under both kernels.

    `first` and `second` have the same columns: other rows of the same state, none pruned earlier.
    Their entries are positive and sum to 1. `first` combines those rows of P into P's `row`, and
    `second` does the same for Q.
    """

    row: int
    first: Row
    second: Row


@dataclass(frozen=True, slots=True)
class Leaf:
    """The kernels agree wherever the path's policy pi is optimal for either.

    Let pi take the path's rows in the part, and the base rows elsewhere. For every row i = (s,a)
    of the part's states that pi does not take, W_P[i] = (P_s,pi(s) - P_sa) (I - gamma P^pi)^-1,
    and W_Q[i] likewise. `first` and `second` have one entry for each such i, in ascending order.
    The columns of an entry are such rows too; its numbers are positive, and i is among its columns.

        W_Q[i] = sum over j of first[i][j] W_P[j]        (the matrix A)
        W_P[i] = sum over j of second[i][j] W_Q[j]       (the matrix A')

    W can be had from G by a solve no larger than the part. Let G^pi hold the rows of G that pi
    takes in the part, and write M|S for the columns of M that belong to the part's states. Then

        Y = (I - G^pi|S)^-1 G^pi,    Z = G + G|S Y,    gamma W[(s,a)] = Y[s] - Z[(s,a)].

    Nothing leaks: for every row i of a state that is in the block but not in the part,

        G_Q[i]|S (Y_P - Y_Q) = 0.
    """

    first: tuple[Row, ...]
    second: tuple[Row, ...]


@dataclass(frozen=True)
class CoveredPart:
    """Some `states` of a block, ascending, and the search tree that covers all rewards for them.

    `tree` lists the nodes in preorder, so it can be read with a stack and no recursion.

    - `Branch(state, rows)`: the state is in the part and not yet on the path, and `rows` is a
      permutation of all its rows, no two of which are equal in P. One subtree follows for each,
      with that row chosen.
    - `Cut(weights)`: positive integers on at least one row (s,a), each passed over on the path for
      some (s,c). The sum of weight * (P_sc - P_sa) is the zero vector (a Farkas vector).
    - `Leaf`: every state of the part is on the path.
    """

    states: tuple[int, ...]
    tree: tuple[Branch | Cut | Leaf, ...]


@dataclass(frozen=True)
class CoupledStates:
    """Some `states`, ascending, on which the kernels agree.

    The `parts` are disjoint, and between them hold every state of the block at which a row of G
    differs. The block's other states need no tree.
    """

    states: tuple[int, ...]
    parts: tuple[CoveredPart, ...]


@dataclass(frozen=True)
class Split:
    """The invariants of both kernels, and the blocks that decide the question.

    `base[s]` is a row of state s. `first[i]` is row i = (s,a) of G_P, with states as columns:

        G_P[i] (I - gamma P^base) = gamma (P_sa - P_s,base(s)),

    and `second[i]` is that of G_Q. The rest a checker works out for itself:

    - A state *chooses* if it has two rows or more. Only such states appear in blocks.
    - A *group* holds the choosing states that have one same set of pairs (G_P[i], G_Q[i]).
    - A group *depends* on each group over whose states one of its rows, of G_P or of G_Q, has a
      non-zero sum.
    - A group is *affected* if its rows of G differ, or if it depends on an affected group.

    Each block is a union of affected groups, and holds every affected group that they depend on.
    Every affected group lies in some block. Blocks may overlap.
    """

    base: tuple[int, ...]
    first: tuple[Row, ...]
    second: tuple[Row, ...]
    blocks: tuple[CoupledStates, ...]


@dataclass(frozen=True)
class StateProof(Displayable, view="state_proof"):
    """Remove the `pruned` actions, in order, and the `rest` proves the pruned kernels equivalent.

    A `ValueMap` shows that they are state-action equivalent, exactly as in a state-action result.
    `space` holds the labels of the given kernels, before pruning.
    """

    space: Space = field(repr=False)
    pruned: tuple[Pruned, ...]
    rest: ValueMap | Split = field(repr=False)
