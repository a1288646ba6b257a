"""New labels for a model's states and actions."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Protocol, Self, TypeVar

from exactmdp.errors import InputError, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.reward import Reward
from exactmdp.model.space import STAY, Space, Split, by_label, to_label, unknown
from exactmdp.model.validate.limits import MAX_PROBLEMS


class _Labelled(Protocol):
    """The parts of a `Kernel` that hold labels."""

    @property
    def space(self) -> Space: ...
    @property
    def rewards(self) -> Reward | None: ...
    @property
    def terminal(self) -> frozenset[str]: ...
    @property
    def ends(self) -> frozenset[str]: ...
    @property
    def features(self) -> Mapping[str, Reward]: ...
    def replace(self, **changes: Any) -> Self: ...


K = TypeVar("K", bound=_Labelled)


def renamed(
    kernel: K, states: Mapping[Any, Any] | None = None, actions: Mapping[Any, Any] | None = None
) -> K:
    """Return a model with all its labels changed at once, by mappings from old to new.

    A label that is not mentioned is kept, and so is the action "stay" of a terminal state.
    """
    old, terminal = kernel.space, kernel.terminal
    offered = dict.fromkeys(a for x, a in zip(old.states, old.actions) if x not in terminal)
    known = dict.fromkeys(action for labels in offered for action in labels)
    state_names = _names(states, "state", old.index)
    action_names = _names(actions, "action", known | dict.fromkeys([STAY] if terminal else []))
    if action_names.get(STAY, STAY) != STAY and STAY not in known:
        raise InputError(f'the action of a terminal state is always "{STAY}". Leave it out.')
    choices = {labels: _applied(action_names, labels, "action") for labels in offered}
    space = Space(
        _applied(state_names, old.states, "state"),
        tuple(a if x in terminal else choices[a] for x, a in zip(old.states, old.actions)),
        tuple(state_names.get(x, x) for x in old.unplaced),
        split=tuple(
            Split(state_names.get(x, x), action_names.get(a, a), state_names.get(y, y), is_priced)
            for x, a, y, is_priced in old.split
        ),
    )
    return kernel.replace(
        space=space,
        rewards=None if kernel.rewards is None else replace(kernel.rewards, space=space),
        features=FrozenMap((x, replace(paid, space=space)) for x, paid in kernel.features.items()),
        terminal=frozenset(state_names.get(x, x) for x in terminal),
        ends=frozenset(state_names.get(x, x) for x in kernel.ends),
    )


def _names(given: Any, what: str, known: Collection[str]) -> dict[str, str]:
    table = by_label({} if given is None else given, f"old {what}s to new ones")
    if strangers := [label for label in table if label not in known]:
        raise InputError(*(unknown(what, label, known) for label in strangers[:MAX_PROBLEMS]))
    names = {}
    for label, new in table.items():
        try:
            names[label] = to_label(new)
        except InputError as error:
            raise error.within(f"the new name of the {what} {quoted(label)}") from None
    return names


def _applied(names: Mapping[str, str], labels: tuple[str, ...], what: str) -> tuple[str, ...]:
    """Return the labels under their new names, which must stay apart."""
    origin: dict[str, str] = {}
    for label in labels:
        if (other := origin.setdefault(new := names.get(label, label), label)) != label:
            raise InputError(
                f"the {what}s {quoted(other)} and {quoted(label)} would both be called "
                f"{quoted(new)}. Give each a name of its own."
            )
    return tuple(origin)
