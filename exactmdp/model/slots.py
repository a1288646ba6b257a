"""Where each state and action stands in an array of shape (S, A)."""

from exactmdp.model.kernel import Kernel
from exactmdp.model.numbered import in_number_order


def action_slots(kernel: Kernel) -> tuple[tuple[str, ...], list[tuple[int, int, int]]]:
    """Return the actions and each (state, action, row). A terminal row serves every action."""
    space = kernel.space
    moving = (action for state, action in space.pairs() if state not in kernel.terminal)
    actions = tuple(in_number_order(dict.fromkeys(moving))) or space.actions[0]
    index = dict(zip(actions, range(len(actions))))
    slots = [
        (space.owners[i], a, i)
        for i, (state, action) in enumerate(space.pairs())
        for a in (range(len(actions)) if state in kernel.terminal else [index[action]])
    ]
    return actions, sorted(slots)
