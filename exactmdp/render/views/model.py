"""Kernels, rewards and policies."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from exactmdp.algebra.rows import Row, entries
from exactmdp.formats.model_data import action_list, model_document, reward_document
from exactmdp.model import Kernel, Policy, Reward, Space
from exactmdp.model.kernel import discount_text
from exactmdp.model.parameters import Symbolic
from exactmdp.render import blocks
from exactmdp.render.blocks import Block, Cell, Table, Text, counted, inline, some, summary
from exactmdp.render.presenters import describe, document, sources


@describe.register
def _kernel(kernel: Kernel) -> Iterator[Block]:
    yield echo(kernel)
    yield kernel_table(kernel, "Transition probabilities")
    if kernel.rewards is not None:
        yield reward_block(kernel.rewards, "Reward")
    for name, paid in kernel.features.items():
        yield reward_block(paid, f"Reward structure {name}")


@describe.register
def _reward(reward: Reward) -> list[Block]:
    return [reward_block(reward, "Reward")]


@describe.register
def _policy(policy: Policy) -> list[Block]:
    return [policy_table(policy, "Policy")]


document.register(model_document)
document.register(reward_document)


@document.register
def _policy_document(policy: Policy) -> dict[str, Any]:
    return dict(policy)


@sources.register
def _notes(thing: Kernel | Reward | Policy) -> Iterable[object]:
    return thing.notes


def echo(kernel: Kernel) -> Text:
    """Say which states, actions and discount were read, so that a misreading shows."""
    actions = list(dict.fromkeys(a for at_state in kernel.space.actions for a in at_state))
    discount = discount_text(kernel) + (", costs to minimize" if kernel.minimize else "")
    discount += "".join(f", {name} in {ends}" for name, ends in kernel.parameters.items())
    return Text(
        f"Read {counted(len(kernel.states), 'state')} ({some(kernel.states)}), "
        f"{counted(len(actions), 'action')} ({some(actions)}), {discount}."
    )


def kernel_table(
    kernel: Kernel, caption: str, rows: Sequence[int] | None = None, name: str = "P"
) -> Table:
    """Tabulate all rows or the chosen ones: by column if the states are few, else as lists."""
    space = kernel.space
    chosen = range(len(kernel.rows)) if rows is None else rows

    def line(i: int) -> list[Cell]:
        listed = [f"{space.states[c]}: {inline(p)}" for c, p in _entries(kernel.rows, i).items()]
        return [*_pair(kernel, i), some(listed, 5)]

    if len(space.states) <= blocks.MAX_COLUMNS:
        table = _by_column(kernel, caption, chosen)
    else:
        table = summary(caption, ["state", "action", "successors"], map(line, chosen), len(chosen))
    return table._replace(whole=lambda: _whole_kernel(kernel, caption, chosen, name))


def _entries(rows: Sequence[Row], i: int) -> dict[int, Any]:
    return dict(rows.entries[i]) if isinstance(rows, Symbolic) else entries(rows[i])


def _pair(kernel: Kernel, row: int) -> list[Cell]:
    return [kernel.states[kernel.space.owners[row]], kernel.space.action_of(row)]


def _by_column(kernel: Kernel, caption: str, rows: Sequence[int]) -> Table:
    def line(i: int) -> list[Cell]:
        row = _entries(kernel.rows, i)
        return _pair(kernel, i) + [row.get(c, 0) for c in range(len(kernel.states))]

    return summary(caption, ["state", "action", *kernel.states], map(line, rows), len(rows))


def _whole_kernel(kernel: Kernel, caption: str, rows: Sequence[int], name: str) -> Iterator[Block]:
    """Give each action's matrix, as the paper does, or else a table with every entry."""
    states, actions = kernel.states, kernel.space.actions
    count = sum(len(_entries(kernel.rows, i)) for i in rows)
    mostly_zero = len(states) > blocks.MAX_COLUMNS and count <= min(blocks.PAGE_ROWS, 3 * len(rows))
    uniform = (
        len(rows) == len(kernel.rows) <= blocks.PAGE_ROWS and len(set(map(frozenset, actions))) == 1
    )
    if uniform and len(states) <= 2 * blocks.MAX_COLUMNS:
        if caption:
            yield Text(caption)
        yield from (blocks.NamedMatrix(name, states, kernel.matrix(a), a) for a in actions[0])
    elif len(states) > blocks.PAGE_COLUMNS or mostly_zero:
        lines = (
            [*_pair(kernel, i), states[c], p]
            for i in rows
            for c, p in _entries(kernel.rows, i).items()
        )
        yield summary(caption, ["state", "action", "next", "probability"], lines, count)
    else:
        yield _by_column(kernel, caption, rows)


def reward_block(reward: Reward, caption: str) -> Block:
    """Tabulate the entries of a reward that are not zero."""
    header = ["state", "action", "next"][
        : 1 + ("state", "state-action", "transition").index(reward.kind)
    ]
    if reward.is_symbolic:
        count = sum(1 for _ in _paid(reward))
    elif reward.kind == "transition":
        count = sum(len(row.columns) for row in reward.data)
    else:
        count = sum(map(bool, reward.data))
    if not count:
        return Text(f"{caption}: 0 everywhere.")
    if reward.kind == "transition" or count < len(reward.data):
        caption += " (0 elsewhere)"
    if reward.once:
        caption += f", paid once at {some([reward.space.states[s] for s in reward.once])}"
    return summary(caption, [*header, "reward"], _paid(reward.as_written()), count)


def _paid(reward: Reward) -> Iterator[list[Cell]]:
    labels, data = reward.space.states, reward.data
    pairs = reward.space.pairs()
    if reward.kind == "transition":
        rows = (_entries(data, i) for i in range(len(data)))
        return ([*pair, labels[c], r] for pair, row in zip(pairs, rows) for c, r in row.items())
    amounts = data.entries if isinstance(data, Symbolic) else data
    if reward.kind == "state":
        return ([x, r] for x, r in zip(labels, amounts) if r)
    return ([*pair, r] for pair, r in zip(pairs, amounts) if r)


def policy_table(policy: Policy, caption: str) -> Table:
    """Tabulate a policy's action, or mixture of actions, at each state."""

    def text(choice: Any) -> str:
        if isinstance(choice, str):
            return choice
        return ", ".join(f"{action}: {inline(p)}" for action, p in choice.items())

    return summary(
        caption, ["state", "action"], ([s, text(policy[s])] for s in policy), len(policy)
    )


def changed_rows(given: Kernel, other: Kernel, caption: str, names: tuple[str, str]) -> Table:
    """Tabulate the rows of `other` that differ from `given`. `names` are those of the two."""
    changed = [i for i, (p, q) in enumerate(zip(given.rows, other.rows)) if p != q]
    if len(changed) < len(given.rows):
        caption += f", in the {counted(len(changed), 'row')} where it differs from {names[0]}"
    return kernel_table(other, caption, changed, name=names[1])


def actions_text(space: Space, state: str, actions: Collection[str]) -> str:
    """List some of a state's actions, in the model's order."""
    return ", ".join(action_list(space, state, actions))
