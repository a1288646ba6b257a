"""The sizes at which one exact route gives way to another. No verdict depends on them."""

from collections.abc import Iterator
from contextlib import contextmanager


class Tuning:
    """Thresholds between routes. Read them from `TUNING` where the route is chosen."""

    flint_unknowns: int = 300
    """Up to this many unknowns, flint has solved a system before scipy is imported."""

    dense_block_unknowns: int = 60
    """Up to this many unknowns, even a thin block goes to flint as a dense matrix."""

    flint_steps_per_second: float = 1e10
    """A generous guess at flint's speed, since its solve cannot be interrupted."""

    longest_flint_solve: float = 0.3
    """Many right sides that may take flint more seconds than this are lifted in numpy."""

    planar_band: int = 16
    """A grid's band, squared, is at most this multiple of its size, and it factors well."""

    most_factoring_work: float = 2e10
    """A factorisation in floats cannot be interrupted, so it must not take long."""

    dense_float_unknowns: int = 3_000
    """Up to this many unknowns, many right sides share dense factors if sparse ones fill in."""

    quick_krylov_steps: int = 50
    """Enough for a chain that mixes fast, which then needs no more of scipy."""

    krylov_steps: int = 400
    """The steps of BiCGSTAB after which a factorisation or the Neumann series takes over."""

    series_steps: int = 2_000
    """The terms of that series."""

    most_vector_bits: int = 2**32
    """The size of the largest exact solution that is held."""

    most_matrix_bytes: int = 2 * 10**9
    """The size of the largest exact sparse matrix that is held."""

    exact_pivoting_work: int = 3 * 10**7
    """Up to this work, a linear program is pivoted exactly sooner than HiGHS is imported."""

    interior_point_variables: int = 800
    """From here on, an interior-point method finds a distant basis sooner than the simplex."""

    exact_policy_iteration_states: int = 24
    """Up to this many states, exact policy iteration runs with no estimate before it."""

    exact_policy_iteration_work: int = 1_000
    """After so many rounds times states, policy iteration in floats repays importing scipy."""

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

    dense_plan_states: int = 120
    """Up to this many states, one dense solve gives a policy's values for all the features."""

    ray_dimensions: int = 6
    """Up to this dimension a region of weights is held by its rays, and beyond by its facets."""

    projected_facet_work: int = 10_000
    """From this many rows times the dimension squared, floats guess a cone's facets."""


TUNING = Tuning()


@contextmanager
def tuned(**thresholds: float) -> Iterator[None]:
    """Set thresholds for the whole process, so that a test reaches a route on a small model."""
    before = {name: getattr(TUNING, name) for name in thresholds}
    vars(TUNING).update(thresholds)
    try:
        yield
    finally:
        vars(TUNING).update(before)
