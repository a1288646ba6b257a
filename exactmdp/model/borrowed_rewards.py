"""What a `Reward` must keep of its model when it is handed to another."""

from collections.abc import Sequence
from dataclasses import replace

from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError, listed
from exactmdp.model.parameters import Symbolic
from exactmdp.model.reward import Reward
from exactmdp.model.space import Space

_LACKS = "the reward comes from a model that lacks "


def owned(reward: Reward, space: Space, rows: Sequence[Row], minimize: bool) -> Reward:
    """Return a reward marked as that of the model with these rows and this objective."""
    origin = (space, rows) if reward.kind == "transition" else None
    known = reward.origin
    if reward.minimize is minimize and (
        origin is None or (known is not None and known[0] is space and known[1] is rows)
    ):
        return reward
    return replace(reward, minimize=minimize, origin=origin)


def holds_costs(reward: object) -> bool:
    """Tell whether a reward is marked as costs, for work that optimises nothing."""
    return isinstance(reward, Reward) and bool(reward.minimize)


def require_direction(reward: Reward, minimize: bool) -> None:
    """Refuse to take one model's costs for another's gains, or the reverse."""
    if reward.minimize not in (None, minimize):
        held, aim = ("costs", "maximize") if reward.minimize else ("gains", "minimize")
        raise InputError(
            f"this reward holds {held}, but the model would {aim} them. Give both models the same "
            "objective, or pass the reward's .to_dict(), which has the amounts alone."
        )


def require_ends(reward: Reward, ended: frozenset[str]) -> None:
    """Refuse to take the rule off a reward that pays once where no rule would be asked for."""
    if left := [x for s in reward.once if (x := reward.space.states[s]) not in ended]:
        raise InputError(
            f"this reward pays once at {listed(left)}, which this model does not mark as terminal. "
            'List that under "terminal" or, to pay at every step, pass reward.as_written().'
        )


def with_gaps(reward: Reward, space: Space, rows: Sequence[Row], ended: frozenset[str]) -> Reward:
    """Note the transitions of a model, outside its `ended` states, that a reward's own lacks."""
    if reward.origin is None or reward.kind != "transition":
        return reward
    (own_space, own_rows), count = reward.origin, 0
    if own_rows is not rows:
        places = {pair: i for i, pair in enumerate(own_space.pairs())}
        for i, pair in enumerate(space.pairs()):
            if pair[0] not in ended and pair in places:
                known = _successors(own_space, own_rows, places[pair])
                count += len(_successors(space, rows, i) - known)
    notes = tuple(note for note in reward.notes if not note.startswith(_LACKS))
    if count:
        notes += (
            f"{_LACKS}{count:,} of this one's transitions, which pay 0 unless it lists a reward.",
        )
    return reward if notes == reward.notes else replace(reward, notes=notes)


def _successors(space: Space, rows: Sequence[Row], i: int) -> set[str]:
    columns = [c for c, _ in rows.entries[i]] if isinstance(rows, Symbolic) else rows[i].columns
    return {space.states[c] for c in columns}
