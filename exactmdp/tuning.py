"""The sizes at which one exact route gives way to another. No result depends on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace


@dataclass
class Tuning:
    """Thresholds between routes. Read them from `TUNING` where the route is chosen."""

    flint_unknowns: int = 300
    """Up to this many unknowns, flint has solved a system before scipy is imported."""

    exact_policy_iteration_states: int = 24
    """Up to this many states, exact policy iteration runs with no estimate before it."""

    plain_sweep_entries: int = 4_000
    """With so few probabilities, Bellman backups in plain Python beat importing numpy."""

    nearby_tie_states: int = 64
    """A tie is first examined among at most this many states near it."""

    float_sweeps: int = 40
    """The Bellman backups in floats that come before policy iteration in floats."""

    float_policy_rounds: int = 14
    """The most rounds of policy iteration in floats."""

    discount_mixtures: int = 2
    """The random mixtures of rows from which candidate discounts are found."""

    state_probes: bool = True
    """Whether a few likely witnesses are tried before a proof for state rewards."""

    leaf_feedback_rank: int = 12
    """Up to this rank of G, a leaf of such a proof solves in G's numbers, not the kernel's."""

    leaf_states_per_rank: int = 3
    """It does so at any rank if the model has more states than this for each unit of rank."""

    whole_invariant_states: int = 20
    """Up to this many states, `group` finds the whole of G more quickly than one L."""


TUNING = Tuning()


@contextmanager
def tuned(**thresholds: float) -> Iterator[None]:
    """Set thresholds for the whole process, so that a test reaches a route on a small model."""
    before = vars(TUNING).copy()
    vars(TUNING).update(vars(replace(TUNING, **thresholds)))  # type: ignore[arg-type]
    try:
        yield
    finally:
        vars(TUNING).update(before)
