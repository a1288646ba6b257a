"""Matching two models by label."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, groupby
from operator import ne
from typing import Any

from exactmdp.algebra.numbers import kind_of
from exactmdp.arguments import NumberLike, Settings
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.kernel import Kernel, discount_text
from exactmdp.model.parameters import Symbolic, read_settings, refuse_unknown
from exactmdp.model.reward import Reward
from exactmdp.model.space import STAY, Space


def as_kernel(
    model: object, discount: NumberLike | None = None, settings: Settings | None = None
) -> Kernel:
    """Return a public function's model argument, with any other discount and parameters set."""
    return as_kernels([model], discount, settings)[0]


def as_kernels(
    models: Iterable[object], discount: NumberLike | None, settings: Settings | None
) -> list[Kernel]:
    """Apply a public function's `discount` and `set` to its models. The two must agree.

    Either may name a parameter that only some of the models have.
    """
    kernels = list(map(_require_kernel, models))
    free = {name: ends for kernel in kernels for name, ends in kernel.parameters.items()}
    refuse_unknown(values := read_settings(settings), free)
    if discount is not None and free:
        from exactmdp.algebra.grammar import names_in

        named = [name for name in names_in(str(discount)) if name in free]
        kernels = [
            k.with_parameters({x: free[x] for x in named if x not in k.parameters}) for k in kernels
        ]
    return [_adjusted(kernel, discount, values) for kernel in kernels]


def with_own_settings(
    model: object, discount: NumberLike | None, settings: Settings | None
) -> Kernel:
    """Apply `discount` and `set` to a model, where `set` may also be for a file beside it."""
    return _adjusted(_require_kernel(model), discount, read_settings(settings))


def refuse_set_discount(models: Iterable[Kernel], settings: Settings | None) -> None:
    """Refuse to set a parameter that moves only the discount, where every discount is covered."""
    names = {*read_settings(settings)}
    moving: set[str] = set()
    for model in models if names else ():
        moving.update(getattr(model.discount, "names", ()))
        for row in model.rows.entries if isinstance(model.rows, Symbolic) else ():
            names.difference_update(*(entry.names for _, entry in row))
    if idle := sorted(names & moving):
        raise InputError(
            f"{option('all_discounts', True)} covers every discount, and {quoted(idle[0])} moves "
            f"no probability. Leave it out of {option('set')}."
        )


def refuse_model_options(kernel: Kernel, discount: NumberLike | None, structure: object) -> None:
    """Refuse the options that a policy or a matrix cannot obey, and the model has not."""
    if structure is not None:
        raise InputError(
            f"this file is no model, so {option('reward_structure')} cannot apply. Omit it here."
        )
    if discount is not None and kernel.with_discount(discount).discount != kernel.discount:
        raise InputError(
            f"{option('discount')} changes neither this file nor the model. Omit it, or pass "
            "model.with_discount(...) with the same value."
        )


def _require_kernel(model: object) -> Kernel:
    if not isinstance(model, Kernel):
        raise InputError(
            f"expected a Kernel, found {kind_of(model)}. Use exactmdp.load or exactmdp.Kernel."
        )
    return model


def _adjusted(model: Kernel, discount: NumberLike | None, values: Mapping[str, Any]) -> Kernel:
    kernel = model if discount is None else model.with_discount(discount)
    if not (own := {x: value for x, value in values.items() if x in model.parameters}):
        return kernel
    kernel = kernel.subs(own)
    if discount is not None:
        from exactmdp.model.validate.symbols import refuse_two_discounts

        refuse_two_discounts(model.discount, discount, kernel.discount, kernel.fixed_numbers())
    return kernel


def align(
    P: Kernel,
    Q: Kernel,
    discount: NumberLike | None = None,
    names: tuple[str, str] = ("the first model", "the second model"),
) -> tuple[Kernel, Kernel]:
    """Return both models in P's label order, with one discount if either has any."""
    P, Q = match_terminals(as_kernels([P, Q], discount, None))
    problems = P.space.mismatches(Q.space, names)
    if None not in (P.discount, Q.discount) and P.discount != Q.discount:
        problems.append(
            f"the discounts differ: {names[0]} has {_discount(P)} and {names[1]} has "
            f"{_discount(Q)}. Pass {option('discount')} to use one for both."
        )
    if problems:
        raise InputError(*problems)
    shared = P.discount or Q.discount
    P, Q = as_kernel(P, shared), as_kernel(Q, shared).on(P.space)
    if (state := _renumbered_at(P, Q)) is not None:
        note = (
            f"the models differ only in how their choices are numbered, as at state "
            f"{quoted(state)}. They are paired by number, so if the numbers are only an order in "
            "a file, the kernels are equal. Give the choices labels to pair them by those."
        )
        Q = Q.noted([note])
    return P, Q


def _renumbered_at(P: Kernel, Q: Kernel) -> str | None:
    """Return a state where two aligned models differ, if reordering numbered actions undoes all."""
    if P.is_symbolic or Q.is_symbolic:
        return None
    space, first = P.space, None
    for s, _ in groupby(compress(space.owners, map(ne, P.rows, Q.rows))):
        groups = [re.sub(r"^[0-9]+$|(?<=#)[0-9]+$", "", action) for action in space.actions[s]]
        ours, theirs = (
            Counter(zip(groups, map(x.rows.__getitem__, space.rows_at(s)))) for x in (P, Q)
        )
        if ours != theirs:
            return None
        first = space.states[s] if first is None else first
    return first


def _discount(kernel: Kernel) -> str:
    return discount_text(kernel).removeprefix("discount ")


def match_terminals(kernels: Sequence[Kernel]) -> list[Kernel]:
    """Give one list of actions to each state that is terminal in a model and absorbing in all.

    The state becomes terminal in all of them. If a model's own reward tells its actions there
    apart, all take those actions instead, so that nothing is lost. No verdict depends on which,
    since a choice between identical rows is made alike in every model.
    """
    if all(kernel.space == kernels[0].space for kernel in kernels):
        return list(kernels)
    resting = {
        state
        for kernel in kernels
        for state, actions in zip(kernel.states, kernel.space.actions)
        if actions == (STAY,)
    }
    shared = {}
    for state in resting:
        if all(absorbs(kernel, state) for kernel in kernels):
            keeping = (_actions(x, state) for x in kernels if not _pays_alike(x, state))
            shared[state] = next(keeping, (STAY,))
    replaced: dict[str, tuple[str, ...]] = {}
    for kernel in kernels:
        written = dict(kernel.space.replaced)
        for state in shared:
            if (actions := written.get(state, _actions(kernel, state))) != (STAY,):
                replaced[state] = tuple(dict.fromkeys(replaced.get(state, ()) + actions))
    return [with_replaced(_with_actions(kernel, shared), replaced) for kernel in kernels]


def with_replaced(kernel: Kernel, actions: Mapping[str, tuple[str, ...]]) -> Kernel:
    """Return a model in which `stay` stands for these actions, wherever a state is terminal."""
    replaced = tuple((x, actions[x]) for x in kernel.states if x in actions) if actions else ()
    if replaced == kernel.space.replaced:
        return kernel
    return kernel.replace(space=replace(kernel.space, replaced=replaced))


def _actions(kernel: Kernel, state: str) -> tuple[str, ...]:
    return kernel.space.actions[kernel.space.index[state]]


def absorbs(kernel: Kernel, state: str) -> bool:
    """Tell whether a model has this state, and no action leaves it."""
    return state in kernel.space.index and all(
        list(kernel.row(state, action)) == [state] for action in _actions(kernel, state)
    )


def _pays_alike(kernel: Kernel, state: str) -> bool:
    """Tell whether the model's own rewards are the same for all the actions of a state."""
    paid = [
        x
        for x in (kernel.rewards, *kernel.features.values())
        if x is not None and x.kind != "state"
    ]
    amounts = (list(reward[state].values()) for reward in paid)
    return all(x == by_action[0] for by_action in amounts for x in by_action)


def _with_actions(kernel: Kernel, shared: Mapping[str, tuple[str, ...]]) -> Kernel:
    """Replace the actions of absorbing states that pay alike by copies of the first."""
    old = kernel.space
    changes = {
        state: actions
        for state, actions in shared.items()
        if set(actions) != set(_actions(kernel, state)) and _pays_alike(kernel, state)
    }
    if not changes:
        return kernel
    space = Space(
        old.states, tuple(map(changes.get, old.states, old.actions)), old.unplaced, split=old.split
    )
    sources = [
        i
        for s, state in enumerate(old.states)
        for i in ([old.starts[s]] * len(changes[state]) if state in changes else old.rows_at(s))
    ]

    def copied(per_row: Sequence[Any]) -> Sequence[Any]:
        if isinstance(per_row, Symbolic):
            return Symbolic(tuple([per_row.entries[i] for i in sources]), per_row.free)
        return tuple([per_row[i] for i in sources])

    def moved(reward: Reward) -> Reward:
        data = reward.data if reward.kind == "state" else copied(reward.data)
        return replace(reward, space=space, data=data)

    merged = {state for state, actions in changes.items() if actions == (STAY,)}
    split = (changes.keys() - merged) & kernel.terminal
    changed = listed(state for state in old.states if state in changes)
    return kernel.replace(
        space=space,
        rows=copied(kernel.rows),
        rewards=None if kernel.rewards is None else moved(kernel.rewards),
        features=FrozenMap((name, moved(paid)) for name, paid in kernel.features.items()),
        terminal=(kernel.terminal - split) | merged,
        ends=(kernel.ends - merged) | split,
    ).noted([f"matched terminal states with states whose actions are all absorbing: {changed}."])
