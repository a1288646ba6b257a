"""The letters and definitions from which everything else is derived.

A kernel is stacked: it has one row for each of the N state-action pairs, and n columns. So one
matrix equation says the same as the paper's equation for every state and action.
"""

import re
from collections.abc import Iterable
from functools import cache

from exactmdp.replay_results import GIVEN, Claim, Fact, Step

from .formulas import Tree, parse, sentence, substitute, typeset

# The rows and columns of each letter. An index, as in z_1, does not change the shape.
SHAPES = {
    name: shape
    for names, shape in {
        "P Q E Z": ("N", "n"),
        "Pi": ("n", "N"),
        "L M H X": ("n", "n"),
        "r rho d g i": ("N", "1"),
        "ones e h u v w z": ("n", "1"),
        "x y": ("1", "n"),
        "a b S t": ("1", "1"),
    }.items()
    for name in names.split()
}

_STACKING = (
    "A kernel has a row for each state-action pair and a column for each of the $n$ states, and a "
    "reward $r$ has an entry for each pair. The discount $gamma$ lies strictly between 0 and 1. "
    "The row of $E$ for a pair is the indicator of its state, and $ones$ is a column of $n$ ones. "
    "So $E ones$ is 1 at every pair. $I$ is the $n$ by $n$ identity. Policies are deterministic. "
    "$Pi$ picks the rows of a policy $pi$, and $X^pi$ is $Pi X$ for any $X$ with a row for each "
    "pair. An inequality holds entry by entry. The numbers $delta$, $eps$, $eta$, $k$ and $m$ are "
    "positive. Numbers in parentheses are the paper's equations."
)

_EQUIVALENCE = (
    "Two kernels with the same states, actions and discount are equivalent for a kind of reward "
    "if every such reward gives them the same optimal actions at every state (Definition 2.1). A "
    "state-action reward is any $r$, a state reward $z$ is paid as $E z$, and a transition reward "
    "also depends on the next state. The class of $P$ is the set of kernels that are state-action "
    "equivalent to it."
)

# Each may use those before it.
DEFINITIONS = (
    ("B[P] = E - gamma P", "The matrix that turns values into the reward (9):"),
    ("V[P, r] = (I - gamma P^pi)^-1 r^pi", "The values of the policy $pi$, (5):"),
    ("V0[P, r] = (I - gamma P^pi0)^-1 r^pi0", "The values of a second policy $pi_0$:"),
    ("D[P, r](v) = r + gamma P v - E v", "How far each action is from the Bellman equation (6):"),
    ("A[P, r] = D[P, r](V[P, r])", "The advantages against $pi$, (8):"),
    ("Phi[L](P) = (P + E (L - I)/gamma) L^-1", "The transformation (13):"),
    ("W[P] = (E P^pi - P) (I - gamma P^pi)^-1", "The inequalities of the region of $pi$:"),
    ("W0[P] = (E P^pi0 - P) (I - gamma P^pi0)^-1", "Those of the region of $pi_0$:"),
    ("G[P] = gamma (P - E P^pi) (I - gamma P^pi)^-1", "The invariant:"),
)

# Only explicit matrices can take these.
_COMPUTED = (
    ("V*[P, r]", "holds the optimal values (6), with a column for each column of $r$."),
    ("Opt[P, r]", "is 1 at the optimal pairs (7), and 0 elsewhere."),
    ("rbar[P](R)", "is the mean (25) of a transition reward $R$, whose columns are successors."),
)


@cache
def unfold(tree: Tree) -> Tree:
    """Return `tree` with every defined function replaced by its definition."""
    tree = tuple(unfold(part) if isinstance(part, tuple) else part for part in tree)
    if tree[0] == "call":
        for definition, _ in DEFINITIONS:
            (head, body), _relations = parse(definition)
            if head[1] == tree[1]:
                names = [parameter[1] for parameter in head[2:]]
                return substitute(unfold(body), dict(zip(names, tree[2:], strict=True)))
    return tree


def glossary(claims: Iterable[Claim], facts: Iterable[Fact] = ()) -> tuple[Step, ...]:
    """Return the notation that a reader of these claims and facts needs."""
    used = " ".join(f"{s.text} {' '.join(map(str, s.formulas))}" for c in claims for s in c.steps)
    used += " ".join(fact.text for fact in facts)
    steps = []
    for call, text in reversed(_COMPUTED):
        if _calls(call) <= _calls(used):
            steps.append(Step(GIVEN, sentence(f"${call}$ {text}")))
    for definition, text in reversed(DEFINITIONS):
        if _calls(definition.partition("=")[0]) <= _calls(used):
            steps.append(Step(GIVEN, sentence(text), (typeset(definition),)))
            used += f" {definition}"
    return (*(Step(GIVEN, sentence(text)) for text in (_STACKING, _EQUIVALENCE)), *reversed(steps))


def _calls(text: str) -> set[str]:
    return set(re.findall(r"([\w*]+)\[", text))
