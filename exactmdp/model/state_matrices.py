"""Square matrices over the states, such as L, which are matched to a model by label."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exactmdp.errors import InputError, listed, quoted
from exactmdp.model.per_state import zero_elsewhere
from exactmdp.model.space import by_label, unknown


class StateMatrix(tuple[tuple[Any, ...], ...]):
    """A tuple of rows that knows the `states` of its rows and columns."""

    states: tuple[str, ...]


def over_states(states: Sequence[str] | None, rows: Iterable[Any]) -> tuple[tuple[Any, ...], ...]:
    """Return rows as a matrix that keeps their labels, if they have any."""
    if states is None:
        return tuple(rows)
    matrix = StateMatrix(rows)
    matrix.states = tuple(states)
    return matrix


def states_of(matrix: Any) -> tuple[str, ...] | None:
    """Return the states by which a user's matrix is labelled, if it is."""
    if isinstance(matrix, Mapping):
        return tuple(by_label(matrix, "states to rows"))
    return matrix.states if isinstance(matrix, StateMatrix) else None


def in_state_order(matrix: Any, states: Sequence[str] | None) -> Any:
    """Return a labelled matrix as rows in the order of `states`, and any other as it is.

    >>> in_state_order({"y": {"y": 1}, "x": {"x": 2, "y": -1}}, ["x", "y"])
    [[2, -1], [0, 1]]
    """
    if (own := states_of(matrix)) is None or states is None:
        return matrix
    if strange := sorted({*own} ^ {*states}):
        way_out = "" if isinstance(matrix, Mapping) else " To go by position, pass list() of it."
        raise InputError(
            f"the matrix is matched by label, and its states differ at {listed(strange)}.{way_out}"
        )
    if isinstance(matrix, Mapping):
        rows = by_label(matrix, "states to rows")
        return [_row(x, rows[x], states) for x in states]
    position = {state: s for s, state in enumerate(own)}
    order = [position[state] for state in states]
    return [[matrix[i][j] for j in order] for i in order]


def _row(state: str, written: Any, states: Sequence[str]) -> list[Any]:
    try:
        row = zero_elsewhere(written, len(states), "states to entries")
        if strange := row.keys() - states:
            raise InputError(unknown("state", min(strange), states))
    except InputError as error:
        raise error.within(f"row {quoted(state)} of the matrix") from None
    return [row.get(x, 0) for x in states]
