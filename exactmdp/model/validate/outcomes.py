"""Rows written as lists of outcomes, each with a probability, a successor, a reward and a flag."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import lcm
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import Ratio, common_denominator
from exactmdp.algebra.rows import ZERO_ROW, Row, make_row
from exactmdp.errors import InputError, listed, quoted
from exactmdp.model.numbered import whole_label
from exactmdp.model.space import END, STAY, Space, Split, unknown
from exactmdp.model.validate.lookalikes import twins
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.row_forms import Weights, WrittenRow
from exactmdp.model.validate.vocabulary import to_flag

_NOWHERE = -1
_ORDER = "Are the probability and the next state swapped?"
_NO_ROWS = "A state with no transitions of its own must be marked terminal."


class Outcomes(NamedTuple):
    """One row's outcomes, field by field."""

    successors: Collection[str]
    rewards: Sequence[Any]
    terminated: Sequence[bool]
    columns: tuple[int, ...]


def read_outcomes(row: WrittenRow, index: Mapping[str, int], listed_states: bool) -> Outcomes:
    """Read a list of outcomes. One that ends the episode may name a state that has no rows."""
    successors = row.successors or ()
    terminated = [flag is not None and to_flag(flag) for flag in row.flags]
    columns = tuple([index.get(label, _NOWHERE) for label in successors])
    if _NOWHERE in columns:
        columns = tuple([index.get(x, index.get(whole_label(x), _NOWHERE)) for x in successors])
        for p, label, column, ended in zip(row.probabilities, successors, columns, terminated):
            if column == _NOWHERE and (listed_states or not ended):
                swapped = isinstance(p, str) and p in index and p != "1"
                advice = _ORDER if swapped or label.startswith("0.") else _NO_ROWS
                raise InputError(f"{unknown('state', label, index)} {advice}")
    return Outcomes(successors, row.rewards, terminated, columns)


def merge(
    space: Space,
    terminal: frozenset[str],
    columns: list[tuple[int, ...]],
    weights: Weights,
    outcomes: Mapping[int, Outcomes],
    reader: NumberReader,
) -> tuple[Space, list[Row], frozenset[str], frozenset[str], list[Row] | None]:
    """Return the space, the rows, the terminal states, the ends and the rewards.

    Repeated successors add up, and their rewards average by probability.
    """
    numerators, denominators = weights
    ends, diverted = _divert(space, terminal, columns, numerators, outcomes)
    rows = list(map(_added, columns, numerators, denominators))
    paid = _paid(space, columns, numerators, outcomes, reader)
    if diverted:
        split = [
            Split(space.states[space.owners[i]], space.action_of(i), space.states[c], bool(paid))
            for i, row in outcomes.items()
            for c, moved, p in zip(row.columns, columns[i], numerators[i])
            if p and c != moved and c in rows[i].columns
        ]
        space = replace(space, split=tuple(split))
        reader.remarks.append(
            f"outcomes that end the episode go to the added terminal state {quoted(END)}, "
            f"in place of {listed(diverted)}."
        )
        if END in space.index and END not in terminal:
            raise InputError(f"the state {quoted(END)} must be terminal, or have another name.")
        if END not in space.index:
            rows.append(Row((len(space.states),), (1,), 1))
            paid = paid and [*paid, ZERO_ROW]
            space = replace(space, states=(*space.states, END), actions=(*space.actions, (STAY,)))
            terminal |= {END}
    return space, rows, terminal, frozenset(ends - terminal), paid


def _paid(
    space: Space,
    columns: Sequence[Sequence[int]],
    numerators: Sequence[Sequence[int]],
    outcomes: Mapping[int, Outcomes],
    reader: NumberReader,
) -> list[Row] | None:
    """Return each row's transition rewards, or None if no outcome gives one."""
    if all(r is None for row in outcomes.values() for r in row.rewards):
        return None
    paid = [ZERO_ROW] * len(columns)
    for i, row in outcomes.items():
        try:
            rewards = [
                (0, 1) if r is None else reader.number(r).as_integer_ratio() for r in row.rewards
            ]
            paid[i] = _averaged(columns[i], numerators[i], rewards)
        except InputError as error:
            raise error.within(f"{space.place(i)}: reward") from None
    return paid


def disputed(steps: Iterable[tuple[Any, Any, bool]]) -> set[Any]:
    """Return the targets where a flag belongs to the outcome, given each source, target and flag.

    Their arrivals disagree, or their loops do. The two are judged apart, since a saved model flags
    only the loops, and many a table only the arrivals.
    """
    kinds = {(target, source == target, ended) for source, target, ended in steps}
    return {target for target, loops, ended in kinds if (target, loops, not ended) in kinds}


def _divert(
    space: Space,
    terminal: frozenset[str],
    columns: list[tuple[int, ...]],
    numerators: Sequence[Sequence[int]],
    outcomes: Mapping[int, Outcomes],
) -> tuple[set[str], list[str]]:
    """Send terminated outcomes to the end state unless their targets absorb and are not disputed.

    Return the targets that are kept and the others.
    """
    flagged = {i: row for i, row in outcomes.items() if any(row.terminated)}
    targets = {c for row in flagged.values() for c in row.columns}
    absorbing = {
        s
        for s in (range(len(space.states)) if _NOWHERE in targets else targets)
        if all(c == s for i in space.rows_at(s) for c, p in zip(columns[i], numerators[i]) if p)
    }
    if unmarked := {s for s in absorbing if s != _NOWHERE and space.states[s] not in terminal}:
        absorbing -= disputed(
            (space.owners[i], c, i in flagged and flagged[i].terminated[k])
            for i in range(len(columns))
            if not unmarked.isdisjoint(columns[i])
            for k, c in enumerate(columns[i])
            if c in unmarked and numerators[i][k]
        )
    end = space.index.get(END, len(space.states))
    ends: set[str] = set()
    diverted: dict[str, None] = {}
    for i, row in flagged.items():
        moved = list(row.columns)
        for k, (label, ended, p) in enumerate(zip(row.successors, row.terminated, numerators[i])):
            if ended and p and moved[k] in absorbing:
                ends.add(space.states[moved[k]])
            elif ended and p:
                moved[k] = end
                diverted[label] = None
        columns[i] = tuple(moved)
    if _NOWHERE in targets:
        strangers = [x for x in diverted if not space.index.keys() & {x, whole_label(x)}]
        _refuse_misspelt(strangers, [space.states[s] for s in sorted(absorbing - {end})])
    return ends, list(diverted)


def _refuse_misspelt(strangers: list[str], absorbing: list[str]) -> None:
    """Refuse an unknown target that is nearly an absorbing state, where the outcome would stay."""
    from difflib import get_close_matches

    known = set(absorbing)
    pairs = [
        (x[-1], x[0]) for x in twins(absorbing + strangers) if (x[0] in known) > (x[-1] in known)
    ]
    # The search is quadratic, and is for labels that were typed. Another number is another state.
    for label in strangers[:100]:
        digits = [*filter(str.isdigit, label)]
        alike = {x.lower()[:80]: x for x in absorbing[:200] if [*filter(str.isdigit, x)] == digits}
        pairs += [(label, alike[x]) for x in get_close_matches(label.lower()[:80], alike, n=1)]
    if pairs:
        label, state = map(quoted, pairs[0])
        raise InputError(
            f"an outcome ends at the unknown state {label}. Did you mean {state}? If it is "
            "another state, add it with the actions {}."
        )


def _added(columns: Sequence[int], numerators: Sequence[int], denominator: int) -> Row:
    total = dict(zip(columns, numerators))
    if len(total) < len(columns):
        total = dict.fromkeys(columns, 0)
        for column, numerator in zip(columns, numerators):
            total[column] += numerator
    ordered = sorted(total)
    return make_row(ordered, list(map(total.__getitem__, ordered)), denominator)


def _averaged(columns: Sequence[int], weights: Sequence[int], rewards: list[Ratio]) -> Row:
    """Return the reward at each successor. With no probability, several average to nothing."""
    amounts, denominator = common_denominator(rewards)
    if not any(amounts):
        return ZERO_ROW
    if len(set(columns)) == len(columns) and _NOWHERE not in columns:
        return _added(columns, amounts, denominator)
    mass = dict.fromkeys(columns, 0)
    for column, weight in zip(columns, weights):
        mass[column] += weight
    scale = lcm(*filter(None, mass.values()))
    only: dict[int, int] = {}
    for column, amount in zip(columns, amounts):
        only[column] = amount if only.get(column, amount) == amount else 0
    total = {c: 0 if m else only[c] * scale for c, m in mass.items() if c != _NOWHERE}
    for column, weight, amount in zip(columns, weights, amounts):
        if weight:
            total[column] += amount * weight * (scale // mass[column])
    return _added(list(total), list(total.values()), denominator * scale)
