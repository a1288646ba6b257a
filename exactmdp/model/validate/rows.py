"""The validator: from a state -> action -> row mapping to a space and its exact rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, compress, count, islice, starmap
from math import gcd
from operator import and_, itemgetter, ne, not_
from typing import Any, NamedTuple, Protocol

from exactmdp.algebra.matrices import refuse_other_order
from exactmdp.algebra.numbers import Ratio, brief_text, fraction
from exactmdp.algebra.rows import Row, make_row, rows_from
from exactmdp.errors import InputError, listed, quoted
from exactmdp.model.numbered import out_of_order, state_likeness
from exactmdp.model.per_state import zero_elsewhere
from exactmdp.model.space import (
    END,
    STAY,
    Space,
    by_label,
    flagged_states,
    in_order,
    to_label,
    unknown,
)
from exactmdp.model.validate.checked_table import CheckedTable
from exactmdp.model.validate.limits import (
    MAX_ENTRIES,
    MAX_PROBLEMS,
    MAX_STATES,
    TOO_MANY,
    require_at_most,
)
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.probabilities import looked_up, read_rows
from exactmdp.model.validate.row_forms import Faults, Line, Weights, WrittenRow, split_row
from exactmdp.model.validate.transposes import IF_COUNTS, column_total

Columns = tuple[int, ...]
_SAY_ORDER = 'Add a "states" list to give the order, or write each row as a mapping.'


class Transitions(NamedTuple):
    """A table, which has rows unless it has problems. `paid` holds its outcomes' rewards."""

    space: Space
    rows: Sequence[Row]
    terminal: frozenset[str]
    ends: frozenset[str] = frozenset()
    paid: list[Row] | None = None
    problems: tuple[str, ...] = ()


class StandIns(Protocol):
    """Keeps a model's expressions, and gives the validator numbers in their place."""

    numerators: Sequence[Sequence[int]]
    """The weights of each row's outcomes, after the float reading and any repairs."""

    def stand_in(self, i: int, line: Line) -> Line: ...
    def take_outcomes(self, columns: Sequence[Sequence[int]], outcomes: dict[int, Any]) -> None: ...


def read_transitions(
    transitions: Any,
    states: Any,
    terminal: Any,
    reader: NumberReader,
    symbols: StandIns | None = None,
) -> Transitions:
    """Return the space and the rows, or the space and every faulty row."""
    if isinstance(transitions, CheckedTable):
        return Transitions(transitions.space, transitions.rows, transitions.terminal)
    table = by_label(transitions, "states to actions")
    flagged = flagged_states(terminal, "terminal state")
    if states is None:
        order = (*table, *(label for label in flagged if label not in table))
    else:
        # A mapping to numbers is an index, whose values could give another order than its keys.
        keyed = isinstance(states, Mapping) and not any(hasattr(x, "real") for x in states.values())
        order = in_order(list(states) if keyed else states, "state")
    choices, ended, problems = _choices(table, order, flagged)
    unplaced = order[len(table) :] if states is None else ()
    with_rows = () if problems else filter(table.get, flagged)
    replaced = tuple((x, tuple(map(to_label, table[x]))) for x in with_rows)
    space = Space(order, _shared(map(tuple, choices)), unplaced, replaced)
    written = list(chain.from_iterable(map(dict.values, choices)))
    layout = _Layout(space, written, listed_states=states is not None)
    if layout.positional and states is None:
        _refuse_doubtful(space, len(table))
    if states is None and not layout.faults:
        problems += _stray_terminals(order, table, layout.columns[: space.starts[len(table)]])
    require_at_most(sum(map(len, layout.lines)), MAX_ENTRIES, "entries")
    if symbols is not None:
        layout.hand_over(symbols)
    divided: dict[int, Ratio] = {}
    weights, faults = read_rows(layout.lines, reader, layout.name, divided=divided)
    _name_split_actions(space, faults, weights)
    if (faults or divided) and not layout.faults:
        _name_transposes(space, faults, layout.columns, weights, divided)
    faults |= layout.faults
    if divided and layout.outcomes and not faults:
        _refuse_counted_pairs(space, [written[i] for i in layout.outcomes])
    row_problems = (f"{space.place(i)}: {x}" for i in sorted(faults) for x in faults[i])
    if problems:
        raise InputError(*problems, *row_problems)
    if faults:
        return Transitions(space, [], ended, problems=tuple(row_problems))
    if layout.outcomes:
        from exactmdp.model.validate.outcomes import merge

        if symbols is not None:
            symbols.numerators = weights.numerators
        if keyless := [
            label
            for row in layout.outcomes.values()
            if min(row.columns, default=0) < 0
            for label, column in zip(row.successors, row.columns)
            if column < 0 and label != END
        ]:
            space = replace(space, unplaced=tuple(dict.fromkeys([*unplaced, *keyless])))
        return Transitions(*merge(space, ended, layout.columns, weights, layout.outcomes, reader))
    if layout.labelled:
        _sort(layout.columns, weights.numerators)
    return Transitions(space, _rows(layout.columns, *weights), ended)


def _refuse_counted_pairs(space: Space, rows: list[Any]) -> None:
    """Refuse (weight, next) pairs that fit as (next, count), since no sum confirms their order."""
    for row in rows:
        if not all(type(pair) in (list, tuple) and len(pair) == 2 for pair in row):
            return
        firsts = {re.sub(r"\.0*$", "", str(pair[0])) for pair in row}
        whole = all(re.fullmatch(r"\d+(\.0*)?", str(x)) for pair in row for x in pair)
        if not (whole and len(firsts) == len(row) and firsts <= space.index.keys()):
            return
    raise InputError(
        "each pair could be a weight and a next state, or a next state and a count. Write each "
        "row as a mapping from next states to weights."
    )


def _stray_terminals(
    order: Sequence[str], table: Mapping[str, Any], columns: list[Columns]
) -> list[str]:
    """List the terminal states that nothing else mentions, which are most likely misspelt."""
    added = range(len(table), len(order))
    stray = sorted(set(added).difference(chain.from_iterable(columns))) if added else []
    return [f"terminal: {unknown('state', order[s], table)}" for s in stray[:MAX_PROBLEMS]]


def _name_split_actions(space: Space, faults: Faults, weights: Weights) -> None:
    """Point out two faulty rows of a state that sum to 1 together, as a misspelt action leaves."""
    tops, bottoms = weights
    for state in {space.owners[i] for i in islice(faults, MAX_PROBLEMS)}:
        rows = [i for i in space.rows_at(state) if i in faults and min(tops[i] or [0]) > 0]
        for i, j in combinations(rows[:20], 2):
            if sum(fraction(sum(tops[k]), bottoms[k]) for k in (i, j)) == 1:
                other = quoted(space.action_of(j))
                faults[i][-1] += f" With {other} it would: are they one action, spelt two ways?"


def _name_transposes(
    space: Space,
    faults: Faults,
    columns: list[Columns],
    weights: Weights,
    divided: dict[int, Ratio],
) -> None:
    """Give an action whose columns sum to 1 one fault, in place of its faulty or divided rows."""
    tops, bottoms = weights.numerators, _undivided(weights, divided)
    by_action: dict[str, list[int]] = {}
    for i, action in enumerate(chain.from_iterable(space.actions)):
        by_action.setdefault(action, []).append(i)
    for action, rows in by_action.items():
        missing = [i for i in rows if i in faults or i in divided]
        lines = ((columns[i], tops[i], bottoms[i]) for i in rows)
        if missing and (total := column_total(lines, len(rows) == len(space.states))):
            first = max(missing, key=lambda i: abs(sum(tops[i]) / bottoms[i] - total))
            own = brief_text(fraction(sum(tops[first]), bottoms[first]))
            faults.update((i, []) for i in missing)
            faults[first] = [
                f"probabilities sum to {own}, not {total}, but the columns of {quoted(action)} sum "
                f"to {total}. Transpose its matrix, or swap the states with the next states, so "
                f"that each row holds the moves out of one state.{f' {IF_COUNTS}' * bool(divided)}"
            ]


def _undivided(weights: Weights, divided: dict[int, Ratio]) -> list[int]:
    """Return the denominators that the lines had before they were divided by their sums."""
    return [divided[i][1] if i in divided else q for i, q in enumerate(weights.denominators)]


def _shared(actions: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
    """Let states with the same actions share one tuple."""
    seen: dict[tuple[str, ...], tuple[str, ...]] = {}
    return tuple([seen.setdefault(labels, labels) for labels in actions])


def _choices(
    table: dict[str, Any], order: tuple[str, ...], flagged: Sequence[str]
) -> tuple[list[dict[str, Any]], frozenset[str], list[str]]:
    """Return each state's action -> row mapping, the terminal states and the faulty states."""
    require_at_most(len(order), MAX_STATES, "states")
    if not order:
        raise InputError("the model has no states.")
    choices: list[Any] = list(map(table.get, order))
    plain = not flagged and len(table) == len(order) and set(map(type, choices)) == {dict}
    if plain and all(choices) and set(map(type, chain.from_iterable(choices))) == {str}:
        return choices, frozenset(), []
    from exactmdp.model.validate.terminal_rows import stay

    known, ended = set(order), set(flagged)
    if strangers := [label for label in chain(table, flagged) if label not in known]:
        hints = [unknown("state", label, order) for label in strangers[:MAX_PROBLEMS]]
        raise InputError(*hints, *([TOO_MANY] if len(strangers) > MAX_PROBLEMS else []))
    problems: list[str] = []
    offered = len({str(a) for choice in choices if isinstance(choice, Mapping) for a in choice})
    for s, state in enumerate(order):
        try:
            if choices[s] is None and state not in ended:
                raise InputError("it has no actions. If it is terminal, give it {} or flag it.")
            given = {} if choices[s] is None else choices[s]
            choices[s] = zero_elsewhere(given, 0 if state in ended else offered, "actions to rows")
            if state in ended or not choices[s]:
                choices[s] = stay(state, choices[s], order)
                ended.add(state)
        except InputError as error:
            problems += error.within(f"state {quoted(state)}").problems
            choices[s] = {STAY: {state: "1"}}
    return choices, frozenset(ended), problems


class _Layout:
    """The successors and the written probabilities of every row, whatever its form."""

    def __init__(self, space: Space, written: list[Any], listed_states: bool) -> None:
        self.space = space
        self.faults: Faults = {}
        self.outcomes: dict[int, Any] = {}
        self.positional = self.labelled = False
        self.every = tuple(range(len(space.states)))
        self.columns: list[Columns] = []
        self.lines: list[Line] = []
        if not self._take_plain(written):
            for i, row in enumerate(written):
                try:
                    columns, line = self._row(i, _split(row, len(self.every)), listed_states)
                except InputError as error:
                    self.faults[i] = list(error.problems)
                    columns, line = (0,), ("1",)
                    if len(self.faults) > MAX_PROBLEMS:
                        self.faults[i] = [TOO_MANY]
                        break
                self.columns.append(columns)
                self.lines.append(line)

    def _take_plain(self, written: list[Any]) -> bool:
        """Take rows that are all mappings of known states, or all full lists, in bulk."""
        types = set(map(type, written))
        if types == {dict}:
            try:
                self.columns = looked_up(self.space.index, written)
            except KeyError:
                return False
            self.lines, self.labelled = list(map(dict.values, written)), True
        elif (
            types == {list}
            and set(map(len, written)) == {len(self.every)}
            and set(map(type, map(itemgetter(0), written))) == {str}
        ):
            self.columns, self.lines = [self.every] * len(written), written
            self.positional = True
        return bool(self.lines)

    def _row(self, i: int, row: WrittenRow, listed_states: bool) -> tuple[Columns, Line]:
        if row.flags:
            from exactmdp.model.validate.outcomes import read_outcomes

            self.outcomes[i] = read_outcomes(row, self.space.index, listed_states)
            return self.outcomes[i].columns, row.probabilities
        columns = _columns(row, self.space.index, "state")
        self.labelled |= columns is not None
        self.positional |= columns is None
        return self.every if columns is None else columns, row.probabilities

    def hand_over(self, symbols: StandIns) -> None:
        """Replace the lines that hold expressions."""
        self.lines = list(self.lines)
        for i, line in enumerate(self.lines):
            try:
                self.lines[i] = symbols.stand_in(i, line)
            except InputError as error:
                self.faults[i] = list(error.problems)
                self.lines[i] = ["1", *["0"] * (len(line) - 1)]
                if len(self.faults) > MAX_PROBLEMS:
                    places = sorted(self.faults.items())[:MAX_PROBLEMS]
                    raise InputError(
                        *(f"{self.space.place(k)}: {x[0]}" for k, x in places), TOO_MANY
                    ) from None
        # Merging outcomes may redirect their successors, in place. Sorting must not show.
        columns = self.columns if self.outcomes else list(self.columns)
        symbols.take_outcomes(columns, self.outcomes)

    def name(self, i: int, position: int | None) -> str:
        if position is None:
            return self.space.place(i)
        if i in self.outcomes:
            return quoted(list(self.outcomes[i].successors)[position])
        return quoted(self.space.states[self.columns[i][position]])


def _split(row: Any, size: int, what: str = "state") -> WrittenRow:
    """Take apart a distribution over `size` labels, in which those omitted must have 0."""
    if isinstance(row, dict) and type(row) is not dict:
        row = zero_elsewhere(row, size, f"{what}s to probabilities")
    return split_row(row, what)


def _columns(row: WrittenRow, index: Mapping[str, int], what: str) -> Columns | None:
    """Return the columns of a mapping, or None for a list with an entry for each."""
    if row.successors is None:
        if (size := len(row.probabilities)) != len(index):
            raise InputError(f"the row has {size} entries for {len(index)} {what}s.")
        refuse_other_order(row.probabilities, index)
        return None
    if missing := [label for label in row.successors if label not in index]:
        raise InputError(*(unknown(what, label, index) for label in missing[:3]))
    return tuple(map(index.__getitem__, row.successors))


def _sort(columns: list[Columns], numerators: list[tuple[int, ...]]) -> None:
    """Put each row's successors in state order."""
    for i in list(compress(count(), map(ne, map(sorted, columns), map(list, columns)))):
        ordered = tuple(sorted(columns[i]))
        numerators[i] = itemgetter(*ordered)(dict(zip(columns[i], numerators[i])))
        columns[i] = ordered


def _rows(
    columns: list[Columns], numerators: list[tuple[int, ...]], denominators: list[int]
) -> list[Row]:
    """Return canonical rows. The numerators sum to the denominator, so their gcd divides it."""
    rows = rows_from(columns, numerators, denominators)
    canonical = map(and_, map((1).__eq__, starmap(gcd, numerators)), map(all, numerators))
    for i in compress(count(), map(not_, canonical)):
        rows[i] = make_row(*rows[i])
    return rows


def _refuse_doubtful(space: Space, keyed: int) -> None:
    """Refuse list rows whose order, or whose nesting, only a `states` list could settle."""
    states, inner = space.states, space.actions[0]
    if keyed < len(states):
        raise InputError(
            f"the terminal state {quoted(states[keyed])} has no place in the order of the list "
            f"rows. {_SAY_ORDER}"
        )
    if out_of_order(states):
        raise InputError(
            f"the numbered states do not ascend ({listed(states)}), so the order of the list rows "
            f"is in doubt. {_SAY_ORDER}"
        )
    square = len(inner) == len(states) > 1 and len(set(map(frozenset, space.actions))) == 1
    if square and state_likeness(inner) > state_likeness(states):
        raise InputError(
            f"the table is square, and its inner keys ({listed(inner)}) look more like states "
            f'than its outer keys ({listed(states)}). Add a "states" list to say which they are.'
        )


def read_distributions(
    written: Sequence[tuple[str, Any, Mapping[str, int]]], what: str, reader: NumberReader
) -> list[Row]:
    """Read (place, label -> probability, column of each label) triples with one reader."""
    columns: list[Columns] = []
    lines = []
    for place, row, index in written:
        try:
            entries = _split(row, len(index), what)
            columns.append(_columns(entries, index, what) or ())
        except InputError as error:
            raise error.within(place) from None
        lines.append(entries.probabilities)

    def name(i: int, position: int | None) -> str:
        return written[i][0] if position is None else quoted(str(list(written[i][1])[position]))

    divided: dict[int, Ratio] = {}
    weights, faults = read_rows(lines, reader, name, divided=divided)
    if faults:
        raise InputError(*(f"{written[i][0]}: {x}" for i in sorted(faults) for x in faults[i]))
    labels = (map(str, row) for _, row, _ in written)
    undivided = zip(labels, weights.numerators, _undivided(weights, divided))
    if divided and (total := column_total(undivided, is_square=False)):
        raise InputError(
            f"the probabilities of each {what} sum to {total} over the states, and those at each "
            f"state do not. Transpose the table. {IF_COUNTS}"
        )
    _sort(columns, weights.numerators)
    return _rows(columns, *weights)
