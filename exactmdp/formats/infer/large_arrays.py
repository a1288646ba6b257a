"""Large numeric arrays, which stay arrays. What is unusual or faulty is left to `arrays`."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from exactmdp.algebra.array_rows import Indices, Sparse
from exactmdp.algebra.double_arrays import Marks
from exactmdp.algebra.doubles import precision_of
from exactmdp.formats.infer.draft import Draft, labels_of
from exactmdp.model.collector import collector_paused
from exactmdp.model.reward import Reward, RewardShape
from exactmdp.model.space import STAY, Space
from exactmdp.model.validate import whole_arrays
from exactmdp.model.validate.checked_table import CheckedTable
from exactmdp.model.validate.limits import MAX_ENTRIES, MAX_STATES, require_at_most
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.whole_arrays import is_numeric, read_array_numbers, read_array_rows


def sparse_copy(matrix: Any) -> Sparse:
    """Return the entries of a dense or sparse matrix that may not be zero, sharing no memory."""
    if hasattr(matrix, "tocsr"):
        require_at_most(matrix.nnz, MAX_ENTRIES, "entries")
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        return Sparse(matrix.indptr, matrix.indices, matrix.data)
    kept = matrix != 0 if matrix.dtype.kind in "fiu" else matrix != "0"
    require_at_most(int(np.count_nonzero(kept)), MAX_ENTRIES, "entries")
    rows, columns = np.divmod(np.flatnonzero(kept), kept.shape[1])
    return Sparse(np.searchsorted(rows, np.arange(len(kept) + 1)), columns, matrix[rows, columns])


def keeps_row_order(choices: Any) -> bool:
    """Tell whether a stack orders each state's actions by its rows, and not by their indices.

    It does if it numbers the actions as they first appear, as a saved model does.
    """
    return bool((np.diff(np.maximum.accumulate(choices), prepend=-1) <= 1).all())


def keep_stack(P: Any, R: Any, states: tuple[str, ...], draft: Draft, reader: NumberReader) -> bool:
    """Fill the draft from a stack of rows with each one's state and action. Tell if that worked."""
    if not _suits([P], R, draft, reader) or (R is not None and R.shape != P.shape[:1]):
        return False
    owners, choices = (_indices(x, P.shape[0]) for x in (draft.s_indices, draft.a_indices))
    if owners is None or choices is None or owners.max() >= len(states):
        return False
    count = int(choices.max()) + 1
    actions = labels_of(count if draft.actions is None else draft.actions, "action")
    pairs = owners * count + choices
    if count > len(actions) or not (
        (np.diff(pairs) > 0).all() or np.diff(np.sort(pairs)).all()  # no pair comes twice
    ):
        return False
    order = np.argsort(owners if keeps_row_order(choices) else pairs, kind="stable")
    pairs = np.stack([order, owners[order], choices[order]])
    paid = None if R is None else _numbers(R)[order]
    return _keep([P], pairs, (states, actions), paid, "state-action", draft, reader)


def keep_blocks(
    blocks: list[Any],
    R: Any,
    labels: tuple[tuple[str, ...], tuple[str, ...]],
    draft: Draft,
    reader: NumberReader,
) -> bool:
    """Fill the draft from one square matrix for each action. Tell if that worked."""
    n, m = map(len, labels)
    if not _suits(blocks, R, draft, reader) or (R is not None and R.shape not in ((n,), (n, m))):
        return False
    owners, choices = np.arange(n).repeat(m), np.tile(np.arange(m), n)
    pairs = np.stack([choices * n + owners, owners, choices])
    paid = None if R is None else _numbers(R).flatten()
    kind: RewardShape = "state" if R is not None and R.ndim == 1 else "state-action"
    return _keep(blocks, pairs, labels, paid, kind, draft, reader)


def _suits(blocks: list[Any], R: Any, draft: Draft, reader: NumberReader) -> bool:
    if reader.snap or draft.parameters or blocks[0].shape[1] > MAX_STATES:
        return False
    if any(block.dtype != blocks[0].dtype or block.dtype.kind not in "fiu" for block in blocks):
        return False
    if sum(block.size for block in blocks) <= whole_arrays.FEW_ENTRIES:
        return False
    if R is None:
        return draft.rewards is None
    return isinstance(R, np.ndarray) and R.ndim < 3 and is_numeric(_numbers(R))


def _numbers(array: Any) -> Any:
    """Return an array of Python's floats, or of its integers, as one of numpy's."""
    if array.dtype == object and set(map(type, array.flat)) in ({float}, {int}):
        numeric = np.array(array.tolist())
        return numeric if (numeric.dtype.kind == "f") == (type(array.flat[0]) is float) else array
    return array


def _indices(written: Any, count: int) -> Indices | None:
    if type(written) in (list, tuple) and set(map(type, written)) == {int}:
        written = np.array(written)
    if type(written) is not np.ndarray or written.dtype.kind not in "iu":
        return None
    fits = written.shape == (count,) and written.min() >= 0 and written.max() < MAX_STATES
    return written.astype(np.int64) if fits else None


@collector_paused()
def _keep(
    blocks: list[Any],
    pairs: Indices,
    labels: tuple[tuple[str, ...], tuple[str, ...]],
    paid: Any,
    kind: RewardShape,
    draft: Draft,
    reader: NumberReader,
) -> bool:
    """Validate the model whose `pairs` are rows of the stacked blocks, their states and actions."""
    if paid is not None and kind == "state-action" and (barred := paid == -np.inf).any():
        if reader.normalize and len((whole := _stacked(blocks, pairs[0])).values):
            used, n = np.flatnonzero(whole.lengths), len(labels[0])
            if whole_arrays.may_be_transposed(whole.take(used), pairs[2][used], n):
                return False
        pairs, paid = pairs[:, ~barred], paid[~barred]
    (rows, owners, choices), (states, actions) = pairs, labels
    if not np.bincount(owners, minlength=len(states)).all():
        return False
    matrix = _stacked(blocks, rows)
    if terminal := frozenset(draft.flagged):
        ended = np.fromiter(map(terminal.__contains__, states), bool)[owners]
        by_row = paid if kind == "state-action" else None
        if STAY in actions or not terminal.issubset(states):
            return False
        if (found := _staying(matrix, pairs, ended, by_row)) is None:
            return False
        matrix, kept = found
        owners, choices = owners[kept], np.where(ended, len(actions), choices)[kept]
        actions, paid = (*actions, STAY), paid if by_row is None else by_row[kept]
    counts = np.bincount(owners)
    if not (is_numeric(matrix.values) and len(matrix.values) > whole_arrays.FEW_ENTRIES):
        return False
    require_at_most(len(matrix.values), MAX_ENTRIES, "entries")
    if reader.normalize and whole_arrays.may_be_transposed(matrix, choices, len(states)):
        return False
    space, trial = Space(states, _offered(actions, choices, counts)), deepcopy(reader)
    if matrix.values.dtype.kind == "f":
        trial.floats, trial.bits = True, precision_of(matrix.values.dtype)
    if (exact := read_array_rows(matrix, trial, space.place)) is None:
        return False
    if paid is not None:
        if (amounts := read_array_numbers(paid, trial)) is None:
            return False
        draft.rewards = Reward(space, kind, amounts, final=False)
    draft.states, draft.transitions = states, CheckedTable(space, exact, terminal)
    vars(reader).update(vars(trial))
    return True


def _staying(
    matrix: Sparse, pairs: Indices, ended: Marks, paid: Any
) -> tuple[Sparse, Indices] | None:
    """Put one row that stays in place of each terminal state's rows. Also say which rows remain.

    The `ended` rows must be empty or stay for certain, pay alike, and have no action of their own.
    """
    (_, owners, choices), rows = pairs, np.flatnonzero(ended)
    own = matrix.take(rows)
    stays = (own.columns == owners[rows].repeat(own.lengths)) & (own.values == 1)
    if not (stays.all() and np.isin(choices[rows], choices[~ended]).all()):
        return None
    first = np.diff(owners, prepend=-1) > 0
    later = np.flatnonzero(ended & ~first)
    if paid is not None and (paid[later] != paid[later - 1]).any():
        return None
    loops, kept = owners[ended & first], np.flatnonzero(first | ~ended)
    units = Sparse(np.arange(len(loops) + 1), loops, np.ones(len(loops), matrix.values.dtype))
    sources = kept.copy()
    sources[ended[kept]] = len(owners) + np.arange(len(loops))
    return _joined([matrix, units]).take(sources), kept


def _joined(parts: list[Sparse]) -> Sparse:
    if len(parts) == 1:
        return parts[0]
    starts = np.concatenate([[0], *(part.lengths for part in parts)]).cumsum()
    columns = np.concatenate([part.columns for part in parts])
    return Sparse(starts, columns, np.concatenate([part.values for part in parts]))


def _stacked(blocks: list[Any], rows: Indices) -> Sparse:
    """Return some rows of the blocks, set one above the other, without their zeros."""
    matrix = _joined(list(map(sparse_copy, blocks)))
    if not np.array_equal(rows, np.arange(len(matrix.starts) - 1)):
        matrix = matrix.take(rows)
    if not matrix.values.all():
        kept = np.flatnonzero(matrix.values)
        starts = np.searchsorted(kept, matrix.starts)
        matrix = Sparse(starts, matrix.columns[kept], matrix.values[kept])
    return matrix


def _offered(
    actions: Sequence[str], choices: Indices, counts: Indices
) -> tuple[tuple[str, ...], ...]:
    """Return the action labels of each state. States with the same actions share one tuple."""
    first = choices[: counts[0]]
    if (counts == len(first)).all() and (choices.reshape(-1, len(first)) == first).all():
        return (tuple([actions[a] for a in first]),) * len(counts)
    lists = Sparse(np.concatenate(([0], counts.cumsum())), choices, choices).cut(choices.tolist())
    named = {offer: tuple([actions[a] for a in offer]) for offer in set(lists)}
    return tuple(map(named.__getitem__, lists))
