"""A reward by transition whose parts by state and by choice are too many to repeat in full.

It lists them only where its own model can lead, so it is refused wherever else a kernel leads.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from exactmdp.algebra.numbers import Number
from exactmdp.algebra.rows import Row
from exactmdp.errors import InputError
from exactmdp.model import Kernel, Reward
from exactmdp.model.space import Space

UNSPREAD = "a reward of a state or a choice is kept only where the model can lead."
"""The note by which a reader reports such a reward."""


def is_unspread(notes: Iterable[str]) -> bool:
    """Tell whether a reader has reported such a reward."""
    return any(UNSPREAD in note for note in notes)


def other_successors(place: str) -> InputError:
    """Return the refusal for a row that leaves the successors of a reward's own model."""
    return InputError(
        f"{place} leads where the reward's own model does not, and that model is too large to "
        "keep its rewards of states and choices for every successor. Give the reward by state and "
        "action, or list it for the transitions of both models, in a JSON or CSV reward file."
    )


@dataclass(frozen=True, eq=False, repr=False)
class _Confined(Reward):
    own_rows: Sequence[Row] = ()

    def expected(self, rows: Sequence[Row]) -> Sequence[Number]:
        for i, (row, own) in enumerate(zip(rows, self.own_rows)):
            if row is not own and not {*row.columns} <= {*own.columns}:
                raise other_successors(self.space.place(i))
        return super().expected(rows)

    def on(self, space: Space) -> Reward:
        if (moved := super().on(space)) is self:
            return self
        assert isinstance(moved, _Confined)
        return replace(moved, own_rows=Reward(self.space, self.kind, self.own_rows).on(space).data)


def confined(reward: Reward, kernel: Kernel) -> Reward:
    """Return a reward that is refused wherever another kernel leads and this one does not."""
    if reward.kind != "transition" or kernel.is_symbolic:
        return reward
    stored = reward.space, reward.kind, reward.data, reward.final, reward.once, reward.discount
    return _Confined(*stored, reward.notes, kernel.rows)


def has_confined(kernel: Kernel) -> bool:
    """Tell whether a model has such a reward, which a saved copy must then mark."""
    found = [x for x in (kernel.rewards, *kernel.features.values()) if isinstance(x, _Confined)]
    for reward in found:
        reward.expected(kernel.rows)  # the model may have taken the reward from another
    return bool(found)
