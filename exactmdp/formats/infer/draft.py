"""A model while its layout is being worked out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, quoted
from exactmdp.formats.parts import ModelParts
from exactmdp.model.reward import state_first
from exactmdp.model.space import label_list, to_label
from exactmdp.model.validate.limits import MAX_STATES, require_at_most


@dataclass(eq=False, repr=False)
class Draft:
    """What a document has under each role of `aliases.MODEL`, or None, and what was found since."""

    transitions: Any = None
    matrices: Any = None
    version: Any = None
    discount: Any = None
    states: Any = None
    actions: Any = None
    rewards: Any = None
    state_rewards: Any = None
    terminal: Any = None
    ends: Any = None
    axes: Any = None
    s_indices: Any = None
    a_indices: Any = None
    flags: dict[str, bool] = field(default_factory=dict)
    """Whether a state is terminal, from every place that says so."""
    offered: Mapping[str, Any] = field(default_factory=dict)
    """The actions that the records of the states list."""
    unread: dict[str, Any] = field(default_factory=dict)
    """The document's other keys, which are judged once the labels are known."""
    unread_fields: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)
    """Likewise the other fields of each record, after its place."""
    is_saved: bool = False
    """Whether the document has a version, and only the keys that a saved model has."""
    has_reward_records: bool = False
    is_edge_list: bool = False
    action_first: bool = False
    minimize: bool = False
    says_maximize: bool = False
    features: Mapping[str, Any] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def flagged(self) -> list[str]:
        """The terminal states."""
        return [state for state, flag in self.flags.items() if flag]

    @property
    def is_stack(self) -> bool:
        """Whether the transitions are said to be one stack of state-action rows."""
        return self.s_indices is not None or self.a_indices is not None

    @property
    def has_reward_lists(self) -> bool:
        """Whether the rewards are nested lists, and so depend on the order of the actions."""
        return is_list(self.rewards) and any(map(is_list, self.rewards))

    def flag(self, state: str, flag: bool) -> None:
        """Record whether a state is terminal. Every place that says so must agree."""
        if self.flags.setdefault(state, flag) != flag:
            raise InputError(f"state {quoted(state)} is marked both terminal and not. Keep one.")

    def set_rewards(self, rewards: Any) -> None:
        """Give the model a reward, unless it has one from another place."""
        if self.rewards is not None:
            raise InputError("rewards are given in two places. Keep one.")
        self.rewards = rewards

    def finished(self) -> ModelParts:
        """Return the parts, once the transitions are state -> action -> row."""
        rewards = state_first(self.rewards)  # `reshape` has judged them as they were written
        settled = self.transitions, self.discount, self.states, rewards, self.flagged
        return ModelParts(
            *settled,
            self.ends,
            self.notes,
            minimize=self.minimize,
            says_maximize=self.says_maximize,
            features=self.features,
            parameters=self.parameters,
            is_saved=self.is_saved,
            action_first=self.action_first,
        )


def labels_of(written: Any, what: str) -> tuple[str, ...]:
    """Read a list of labels, or their number n, which stands for 0 to n - 1."""
    if is_list(written) or isinstance(written, range):
        return label_list(written, what)
    count = to_label(written) if isinstance(written, str) or hasattr(written, "__index__") else ""
    if not (count.isascii() and count.isdigit()):
        raise InputError(f"expected a list of {what}s, found {kind_of(written)}.")
    require_at_most(int(count[:12]), MAX_STATES, f"{what}s")
    return tuple(map(str, range(int(count))))
