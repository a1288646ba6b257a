"""Transition and reward arrays, dense or sparse, as state -> action -> row."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from exactmdp.algebra.double_arrays import printed, scalars
from exactmdp.algebra.doubles import precision_of
from exactmdp.algebra.matrices import is_list, plain, refuse_other_order
from exactmdp.algebra.numbers import kind_of, to_ratio
from exactmdp.errors import InputError, quoted
from exactmdp.formats.infer.axes import (
    ASS,
    SAS,
    Axes,
    approximate,
    find_axes,
    is_minus_infinity,
    read_axes,
)
from exactmdp.formats.infer.draft import Draft, labels_of
from exactmdp.formats.infer.large_arrays import (
    keep_blocks,
    keep_stack,
    keeps_row_order,
    sparse_copy,
)
from exactmdp.model.per_state import zero_elsewhere
from exactmdp.model.reward import Reward, has_vector_per_action, refuse_pairs
from exactmdp.model.validate.limits import MAX_ENTRIES, require_at_most
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.transposes import IF_COUNTS, NEARLY, column_total

Pair = tuple[str, str]

_ABSENT = object()
"""Pads a short list to the length of the others."""
_NOT_FULL = (
    "are not a full array: their lists differ in length. Write null in place of the row of an "
    "unavailable action, or write state -> action -> row."
)


def add_arrays(written: Any, draft: Draft, axes: Any, reader: NumberReader) -> None:
    """Replace a model's arrays by mappings, without the actions that are unavailable."""
    P = as_array(written, "transitions")
    R: Any = as_array(draft.rewards, "rewards") if is_list(draft.rewards) else None
    if draft.is_stack:
        if axes is not None and read_axes(axes)[2] != 2:
            raise InputError(f"a stack has the next state last, so its axes are not {axes}.")
        if isinstance(P, list) or P.ndim != 2:
            raise InputError("with s_indices and a_indices, the transitions are one stack of rows.")
        states = _labels(draft.states, "state", P.shape[1])
        if keep_stack(P, R, states, draft, reader):
            return
        pairs = _listed_pairs(P, states, draft)
        blocks, rewards = [P], _pair_rewards(P, R, states, pairs)
    else:
        order = _order(P, R, draft, axes, reader)
        blocks = _by_action(P, order)
        states = _labels(draft.states, "state", blocks[0].shape[0])
        actions = _labels(draft.actions, "action", len(blocks))
        is_table = getattr(R, "ndim", 0) == 2
        if is_table and isinstance(paid := draft.rewards, list | tuple):
            # Numbered states start the rows of the usual table too often by chance.
            is_usual = R.shape == (len(states), len(actions)) or len(states) == 2
            is_numbered = states == tuple(map(str, range(len(states))))
            if not (is_usual and is_numbered) or any(isinstance(row, tuple) for row in paid):
                refuse_pairs(states, paid)
        if is_table and has_vector_per_action(draft.rewards, len(actions), order == ASS):
            R = R.T
        elif len(actions) == len(states) > 1 and is_table:
            reader.remarks.append("read the square table of rewards with one row for each state.")
        if keep_blocks(blocks, R, (states, actions), draft, reader):
            return
        pairs = [(state, action) for action in actions for state in states]
        rewards = _product_rewards(R, order, blocks, states, pairs)
    rows = _probabilities(blocks, states, reader)
    if draft.is_stack and not keeps_row_order(choices := list(map(int, draft.a_indices))):
        ranked = sorted(range(len(rows)), key=choices.__getitem__)
        pairs, rows = [pairs[i] for i in ranked], [rows[i] for i in ranked]
    is_read = isinstance(draft.rewards, Reward)  # it stays whole, for the model to judge
    if R is None and draft.rewards is not None and not is_read:
        rewards = zero_elsewhere(draft.rewards, len(states), "states to rewards")
    draft.states = states
    draft.transitions, rewards = _available(states, pairs, rows, rewards, draft)
    draft.rewards = draft.rewards if is_read else rewards
    if cut := {a for s, a in pairs if a not in draft.transitions[s]}:
        for action, own in _grouped([pair[::-1] for pair in pairs], rows).items():
            if action in cut:
                _refuse_transpose(action, own, draft.transitions, len(own) == len(states))


def _refuse_transpose(
    action: str, rows: dict[str, Any], table: dict[str, Any], is_square: bool
) -> None:
    """Sum the columns of an action with the rows that are unavailable, which the table lacks."""
    numbers = iter(np.nan_to_num(_guessed(chain(*map(dict.values, rows.values())))).tolist())
    lines = {state: list(islice(numbers, len(row))) for state, row in rows.items()}
    if all(abs(sum(x) - 1) < NEARLY for state, x in lines.items() if action in table[state]):
        return
    if total := column_total(((rows[s], x, 1) for s, x in lines.items() if any(x)), is_square):
        raise InputError(
            f"the columns of {quoted(action)} sum to {total}, and its rows do not. Transpose its "
            f"matrix, so that each row holds the moves out of one state. {IF_COUNTS}"
        )


def _guessed(values: Iterable[Any]) -> Any:
    return approximate(np.fromiter(values, object))


def _order(P: Any, R: Any, draft: Draft, axes: Any, reader: NumberReader) -> Axes:
    """Return the axes of the transitions. Lists of different lengths hold each state's actions."""
    given = None if axes is None else read_axes(axes)
    if isinstance(P, list) and given not in (None, ASS):
        raise InputError("a list of sparse matrices has one for each action: its axes are ASS.")
    lacking = _lacking(P)
    if lacking and (P.ndim != 3 or given not in (None, SAS) or len(P) != P.shape[2]):
        raise InputError(f"the transitions {_NOT_FULL}")
    if (lacking or _lacking(R)) and getattr(R, "ndim", 0) > 1 and _lacking(R) != lacking:
        raise InputError("the lists of rewards and of transitions differ in length.")
    if lacking:
        if draft.actions is not None:
            raise InputError("a short list does not say which action it lacks. Write null there.")
        reader.assume("read the lists of different lengths as each state's actions.")
        return SAS
    if isinstance(P, list) or P.ndim < 3:
        if given is not None and given[2] < given[1]:
            raise InputError(f"a lone matrix has a row for each state, so its axes are not {axes}.")
        return given or ASS
    return find_axes(P, R, (_count(draft.states, "state"), _count(draft.actions, "action")), axes)


def _lacking(array: Any) -> set[tuple[int, ...]]:
    """Return the places, along the first two axes, that lie past the end of a short list."""
    if not isinstance(array, np.ndarray) or array.dtype != object:
        return set()
    return {tuple(place[:2]) for place in np.argwhere(array == _ABSENT).tolist()}


def _is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr")


def _is_blank(value: Any) -> bool:
    return value is None or value is _ABSENT


def _unmasked(value: Any, what: str) -> Any:
    if hasattr(value, "filled") and np.any(value.mask):
        raise InputError(
            f"the {what} have masked entries. Fill them: a reward of -inf rules an action out."
        )
    refuse_other_order(value)
    if hasattr(value, "tolist") and getattr(value, "ndim", None) == 0:
        return np.asarray(value)[()]  # a short float keeps its precision
    return plain(value)


def as_array(written: Any, what: str) -> Any:
    """Return an array, a sparse matrix, or a list of one sparse matrix for each action."""
    if _is_sparse(written):
        written = written.tocsr() if hasattr(written, "keys") else written  # DOK is also a dict
        return written if written.ndim == 2 else as_array(written.toarray(), what)
    if not is_list(written := _unmasked(written, what)):
        raise InputError(f"expected the {what} as an array, found {kind_of(written)}.")
    if isinstance(written, np.ndarray) and (written.dtype != object or written.ndim > 1):
        array = np.asarray(written)
    elif any(map(_is_sparse, written)):
        return [as_array(matrix, what) for matrix in written]
    else:
        array = _nested([_unmasked(item, what) for item in written], what)
    if array.dtype.kind not in "fiuUO":
        raise InputError(f"the {what} hold {array.dtype} values, not real numbers.")
    if not 0 < array.ndim < 4 or not array.size:
        raise InputError(f"the {what} have the shape {array.shape}, which fits no model.")
    return array


def _nested(items: list[Any], what: str) -> Any:
    """Stack arrays of one type, and keep anything else as it is written, so that it stays exact."""
    kinds = {(x.dtype, x.shape) if isinstance(x, np.ndarray) else None for x in items}
    if len(kinds) == 1 and None not in kinds:
        return np.array(items)
    shape, level = [len(items)], items
    while (lengths := {len(item) for item in level if is_list(item)}) and len(shape) < 5:
        others = [item for item in level if not is_list(item)]
        if (len(lengths) > 1 and len(shape) > 1) or not all(map(_is_blank, others)):
            raise InputError(f"the {what} {_NOT_FULL}")
        shape.append(width := max(lengths))
        require_at_most(len(level) * width, MAX_ENTRIES, "entries")
        lines = (_unmasked(x, what) if is_list(x) else [x] * width for x in level)
        level = [x for line in lines for x in chain(line, [_ABSENT] * (width - len(line)))]
    return np.fromiter(level, object, len(level)).reshape(shape)


def _count(written: Any, what: str) -> int | None:
    return None if written is None else len(labels_of(written, what))


def _labels(written: Any, what: str, count: int) -> tuple[str, ...]:
    labels = labels_of(count if written is None else written, what)
    if len(labels) != count:
        raise InputError(f"{len(labels)} {what}s are listed, but the transitions have {count}.")
    return labels


def _by_action(array: Any, order: Axes) -> list[Any]:
    """Return one square matrix for each action. A lone matrix is the only action's."""
    if isinstance(array, list):
        blocks = array
    else:
        blocks = list(array.transpose(order)) if array.ndim == 3 else [array]
    size = blocks[0].shape[0]
    if shapes := [block.shape for block in blocks if block.shape != (size, size)]:
        raise InputError(
            f"a matrix has the shape {shapes[0]}, not {(size, size)}. A stack of state-action "
            "rows needs s_indices and a_indices."
        )
    return blocks


def _listed_pairs(P: Any, states: tuple[str, ...], draft: Draft) -> list[Pair]:
    """Read QuantEcon's other form: a stack of rows, with each one's state and action."""
    actions = None if draft.actions is None else labels_of(draft.actions, "action")
    columns = []
    for role, written, labels in (
        ("s_indices", draft.s_indices, states),
        ("a_indices", draft.a_indices, actions),
    ):
        indices = list(map(str, written)) if is_list(written) else []
        if len(indices) != P.shape[0]:
            raise InputError(f"{role} needs one entry for each of the {P.shape[0]} rows.")
        known = dict(zip(map(str, range(len(labels))), labels)) if labels else None
        if wrong := [x for x in indices if not (x.isdecimal() if known is None else x in known)]:
            raise InputError(f"{role} holds {quoted(wrong[0])}, which is out of range.")
        columns.append(indices if known is None else list(map(known.__getitem__, indices)))
    return list(zip(*columns))


def _rows(matrix: Any, states: Sequence[str], spell: Any = scalars) -> list[dict[str, Any]]:
    starts, columns, values = sparse_copy(matrix)
    labels, written = list(map(states.__getitem__, columns.tolist())), spell(values)
    return [dict(zip(labels[a:b], written[a:b])) for a, b in pairwise(starts.tolist())]


def _probabilities(blocks: list[Any], states: Sequence[str], reader: NumberReader) -> list[Any]:
    """Return every row as a mapping. Floats of one type go as text, under the float reading."""
    dtype = blocks[0].dtype
    as_text = dtype.kind in "fiu" and all(block.dtype == dtype for block in blocks)
    if as_text and dtype.kind == "f":
        reader.floats, reader.bits = True, precision_of(dtype)
    return [row for b in blocks for row in _rows(b, states, printed if as_text else scalars)]


def _grouped(pairs: Sequence[Pair], values: Sequence[Any]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for (state, action), value in zip(pairs, values):
        if action in table.setdefault(state, {}):
            raise InputError(f"state {quoted(state)}, action {quoted(action)} appears twice.")
        table[state][action] = value
    return table


def _pair_rewards(P: Any, R: Any, states: Sequence[str], pairs: list[Pair]) -> Any:
    if R is None:
        return None
    if isinstance(R, list) or R.shape not in (P.shape, P.shape[:1]):
        raise InputError(f"the rewards need the shape {P.shape[:1]} or {P.shape}.")
    return _grouped(pairs, scalars(R) if R.ndim == 1 else _rows(R, states))


def _product_rewards(
    R: Any, order: Axes, blocks: list[Any], states: Sequence[str], pairs: list[Pair]
) -> Any:
    """Read rewards of shape (S,), (S,A), or that of the transitions."""
    if R is None:
        return None
    n, m = len(states), len(blocks)
    if isinstance(R, list) or R.ndim == 3 or (m == 1 < n and R.shape == (n, n)):
        if order[2] < order[1] and getattr(R, "ndim", 0) != 3:
            raise InputError("with the next state first, give the rewards the transitions' shape.")
        if isinstance(R, list) and order != ASS and n == m > 1:
            raise InputError(
                "the list of rewards could have a matrix for each state or for each action. Give "
                "one dense array, with the axes of the transitions."
            )
        matrices = _by_action(R, order)
        if (len(matrices), matrices[0].shape[0]) != (m, n):
            raise InputError("rewards with three axes need the shape of the transitions.")
        return _grouped(pairs, [row for matrix in matrices for row in _rows(matrix, states)])
    if R.shape not in ((n,), (n, m)):
        raise InputError(
            f"the rewards have the shape {R.shape}. With {n} states and {m} actions they need "
            f"{(n,)}, {(n, m)} with one row for each state, or the shape of the transitions."
        )
    R = R.toarray() if _is_sparse(R) else R
    if R.ndim == 1:
        return dict(zip(states, scalars(R)))
    return _grouped(pairs, scalars(R.T.ravel()))


def _available(
    states: Sequence[str], pairs: list[Pair], rows: list[Any], rewards: Any, draft: Draft
) -> tuple[dict[str, Any], Any]:
    """Return the transitions and the rewards without the actions that have no row or pay -inf."""
    table = _grouped(pairs, rows)
    blank = {pair for pair, row in zip(pairs, rows) if row and all(map(_is_blank, row.values()))}
    terminal = set(draft.flagged)
    rewards = None if rewards is None else dict(rewards)
    for state, by_action in list((rewards or {}).items()):
        if isinstance(by_action, dict) and state in table:
            choice = table[state]
            by_action = zero_elsewhere(by_action, len(choice), "actions to rewards")
            if state in terminal:  # which needs no row to pay for an action
                offered = [a for a in choice if not _is_unpaid(by_action.get(a, 0))]
                choice = choice | {a: {} for a in offered if (state, a) in blank}
                blank -= {(state, a) for a in offered}
            barred = {a for a, paid in by_action.items() if _bars(paid, choice.get(a, {}))}
            table[state] = {a: row for a, row in choice.items() if a not in barred}
            barred |= {a for a in by_action if (state, a) in blank}
            rewards[state] = {a: _finite(paid) for a, paid in by_action.items() if a not in barred}
    for state, action in blank:
        table[state].pop(action, None)
    if stuck := [state for state in states if not table.get(state) and state not in terminal]:
        raise InputError(f"state {quoted(stuck[0])} has no available action. Is it terminal?")
    return table, rewards


def _is_unpaid(paid: Any) -> bool:
    if isinstance(paid, dict):
        return bool(paid) and all(map(_is_blank, paid.values()))
    return _is_blank(paid)


def _bars(paid: Any, row: dict[str, Any]) -> bool:
    if not isinstance(paid, dict):
        return is_minus_infinity(paid)
    if not (barred := [str(x) for x, r in paid.items() if is_minus_infinity(r)]):
        return False
    reached = {x for x, p in zip(row, _guessed(row.values())) if p or to_ratio(row[x])[0]}
    return not reached or not reached.isdisjoint(barred)


def _finite(paid: Any) -> Any:
    """Drop a reward of -inf for a successor that is never reached."""
    if not (isinstance(paid, dict) and any(map(is_minus_infinity, paid.values()))):
        return paid
    finite = copy(paid)  # with any default that it has
    finite.update((label, 0) for label, r in paid.items() if is_minus_infinity(r))
    return finite
