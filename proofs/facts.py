"""The standard facts that the proofs may cite. Nothing here is checked."""

from exactmdp.replay_results import Fact

from .formulas import sentence

_TEXTS = {
    "contraction": (
        "The Bellman operator contracts. So $V*[P, r]$ is the only $v$ at which the greatest entry "
        "of $D[P, r](v)$ at every state is 0, and the optimal actions are those with the entry 0. "
        "Likewise $I - gamma P^pi$ has an inverse, the sum of the powers of $gamma P^pi$, which "
        "has no negative entry."
    ),
    "optimality": (
        "A deterministic policy is optimal exactly when none of its advantages is positive, and "
        "exactly when it picks an optimal action at every state. Its values are then $V*[P, r]$, "
        "and no policy's are greater. So the optimal policies and the optimal actions determine "
        "each other."
    ),
    "algebra": (
        "The determinant of a product is the product of the determinants. An inverse is a matrix "
        "of polynomials in the entries, divided by the determinant. If a linear map is onto, its "
        "null space has the dimension of its domain less that of its range."
    ),
    "calculus": (
        "A rational function is smooth wherever its denominator is not 0. A smooth map with a "
        "smooth left inverse is an embedding, and the tangent space of its image is the image of "
        "its derivative."
    ),
    "null": (
        "A polynomial that is not identically 0 vanishes on a set of measure zero, and a finite "
        "union of such sets has measure zero."
    ),
}

FACTS = {
    key: Fact(key, f"Fact {number}", sentence(text))
    for number, (key, text) in enumerate(_TEXTS.items(), 1)
}
