"""The explicit kernels that the steps run on.

The paper's examples hold only what the paper chooses. What it derives from them is written in the
claims, as the right side of a check.
"""

from .proof import Case
from .spaces import numbered

EXAMPLE_3_9 = Case(
    "Take Example 3.9, with rows (0, a), (0, b), (1, a), (1, b):",
    numbered("ab", "ab"),
    (
        "gamma = 4/5",
        "P = [13/20, 7/20; 7/20, 13/20; 11/20, 9/20; 1/4, 3/4]",
        "L = [11/10, -1/10; 1/5, 4/5]",
        "Q = Phi[L](P)",
    ),
)

EXAMPLE_4_5 = Case(
    "Take Example 4.5, with rows (0, a), (0, b), (1, c):",
    numbered("ab", "c"),
    ("P = [1/2, 1/2; 1/2, 1/2; 1, 0]", "Q = [1/2, 1/2; 1/2, 1/2; 1/2, 1/2]"),
)

EXAMPLE_5_4 = Case(
    "Take Example 5.4, with rows (0, a), (0, b), (1, a), (1, b):",
    numbered("ab", "ab"),
    ("P = [8, 2; 4, 6; 7, 3; 5, 5]/10", "Q = [6, 4; 5, 5; 8, 2; 5, 5]/10"),
)

_THREE_STATES = numbered("ab", "abc", "a")
_THREE_STATE_KERNEL = (
    "gamma = 9/10",
    "P = [6, 4, 2; 2, 5, 5; 3, 3, 6; 5, 3, 4; 4, 6, 2; 1, 5, 6]/12",
)

KERNEL = Case(
    "Take three states, with two, three and one action:", _THREE_STATES, _THREE_STATE_KERNEL
)

EQUIVALENT_PAIR = Case(
    KERNEL.text,
    _THREE_STATES,
    (*_THREE_STATE_KERNEL, "L = [21, -1, 0; 1, 18, 1; 0, 2, 18]/20", "Q = Phi[L](P)"),
)

# The actions at state 0 differ, yet every row of states 0 and 2 gives state 1 the same mass. So a
# reward at state 1 favours no action, while one at state 2 does.
HIDDEN_ROW = Case(
    "Take rows (0, a), (0, b), (1, c), (2, c):",
    numbered("ab", "c", "c"),
    (
        "gamma = 2/3",
        "P = [1/2, 1/4, 1/4; 1/8, 1/4, 5/8; 1/2, 1/3, 1/6; 1/4, 1/4, 1/2]",
        "e_1 = [0; 1; 0]",
        "e_2 = [0; 0; 1]",
    ),
)

UNIFORM_POLICY = Case(
    "Build that kernel with rows (0, a), (0, b), (1, c), (2, c):",
    numbered("ab", "c", "c"),
    (
        "gamma = 2/3",
        "P = E ones ones^T/3 + delta [1; 0; 0; 0] [0, 1, -1]",
        "h_1 = (I - gamma [0, 1, 0, 0; 0, 0, 1, 0; 0, 0, 0, 1] P)^-1 [0; 1; 0]",
    ),
)

ANY_ONE_CHOICE = Case(
    "Take any positive kernel with rows (0, a), (0, b), (1, c):",
    numbered("ab", "c"),
    ("P = [1 - p_a, p_a; 1 - p_b, p_b; 1 - p_c, p_c]", "e_1 = [0; 1]"),
    symbols="gamma p_a p_b p_c",
)

FORMULA_20 = "(I - gamma Q^pi)^-1 (I - gamma P^pi)"
