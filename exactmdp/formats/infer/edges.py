"""Edge lists: one transition to a line of a sheet, or to a record."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from itertools import chain, compress, count, groupby, islice, repeat
from operator import indexOf, is_, not_
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import brief_text, to_fraction
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.edge_writing import is_as_saved
from exactmdp.formats.infer.column_roles import EDGES, LABELS, Naming, read_naming
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.draft import Draft
from exactmdp.formats.infer.locales import read_flag
from exactmdp.formats.infer.nesting import is_order
from exactmdp.formats.infer.sheets import table_columns
from exactmdp.formats.infer.spellings import doubtful_labels
from exactmdp.formats.infer.unread import pass_over_columns
from exactmdp.formats.options import Options
from exactmdp.model.numbered import in_number_order, whole_label
from exactmdp.model.space import STAY
from exactmdp.model.validate.limits import MAX_PROBLEMS
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.outcomes import disputed

_Nested = dict[Any, dict[Any, dict[Any, Any]]]
_Outcomes = dict[str, dict[str, list[Any]]]


def add_edges(table: Any, draft: Draft, options: Options, reader: NumberReader) -> None:
    """Give a model the transitions, and whatever else, that CSV text or flat records hold."""
    naming = read_naming(options.get("columns"), EDGES)
    columns = table_columns(table, naming, options, reader)
    axes = options.get("axes") if draft.axes is None else draft.axes
    if not (axes is None or columns.headers or naming.by_position or is_order(axes, "SAS")):
        raise InputError(
            f"the axes {axes} are those of an array, and these columns have no names. List the "
            f"role of each in turn, as in {option('columns', ','.join(columns.values))}."
        )
    pass_over_columns(columns, naming, reader)
    nested = _nested(columns.values, "probability") if isinstance(table, CsvText) else None
    if nested:
        columns.found["state"] = dict.fromkeys(nested)
    lists = filter(is_list, (draft.states, draft.actions, draft.flagged))
    declared = set(map(str, chain.from_iterable(lists)))
    if doubts := list(
        islice(doubtful_labels(columns, declared, bool(reader.normalize)), MAX_PROBLEMS)
    ):
        if not (isinstance(table, CsvText) and is_as_saved(table, columns.values)):
            raise InputError(*dict.fromkeys(doubts))
        reader.assume(f"took each label as it stands, as in a saved model, but {doubts[0]}")
    _refuse_dead_ends(columns, nested, draft.flagged)
    if not (nested and _add_plain(columns, nested, draft)):
        del nested
        _add_outcomes(columns, draft)
        reader.assumptions += _repeats(draft.transitions)
    order = in_number_order(draft.transitions)
    if order != [*draft.transitions] and isinstance(table, CsvText):
        plain = in_number_order(draft.transitions, decimals=False)  # the order of a saved file
        order = plain if plain != order and is_as_saved(table, columns.values) else order
    draft.transitions = {x: draft.transitions[x] for x in order}
    _add_constants(columns, draft)
    _refuse_marked_states(columns, naming)


def _refuse_marked_states(columns: Columns, naming: Naming) -> None:
    """Refuse a flag that could mark a row's state as well as its outcome, if that matters."""
    headers = columns.headers or {}
    if "terminated" not in headers or naming.by_position or "terminated" in dict(naming.pairs):
        return
    name = headers["terminated"]
    own, flag, to = (columns.names.index(headers[x]) for x in ("state", "terminated", "next"))
    if not ("terminal" in name.casefold() or own < flag < to):
        return
    states, successors, cells, rewards = map(columns.get, ("state", "next", "terminated", "reward"))
    flags = {x: read_flag(x) for x in columns.distinct("terminated") if x not in (None, "")}
    ends = list(map(flags.get, cells))
    marked = set(compress(states, ends))
    if not marked.isdisjoint(compress(states, map(is_, ends, repeat(False)))):
        return
    live = {x for x, successor in zip(states, successors) if successor not in (None, x)} - marked
    for k in compress(count(), ends):
        acts = successors[k] not in (None, states[k]) or not _is_zero(rewards[k] or 0)
        if successors[k] is not None and (acts if flag < to else successors[k] in live):
            raise InputError(
                f"{columns.place(k)}: {quoted(name)} could mark the state {quoted(states[k])}, or "
                f"this outcome. For the outcome, pass {naming.advice(f'terminated={name}')}. For "
                "a terminal state, keep one row with only the state and the flag."
            )


def _is_zero(cell: Any) -> bool:
    return not str(cell).strip("0.%")


def _add_plain(columns: Columns, table: _Nested, draft: Draft) -> bool:
    """Take the rows as mappings, which are read in bulk, if they need nothing of an outcome.

    That holds if no transition is repeated, and episodes end only at undisputed absorbing states.
    """
    values = columns.values
    if len(values.keys() & {"reward", "state_reward", "action_reward"}) > 1:
        return False
    if "reward" in values and not all(values["reward"]):
        return False
    try:
        flags = {x: read_flag(x) for x in columns.distinct("terminated") if x}
    except InputError:
        return False
    size = sum(map(len, chain.from_iterable(map(dict.values, table.values()))))
    successors = columns.distinct("next").keys() - {None}
    if size < len(columns.numbers) or None in table or not table.keys() >= successors:
        return False
    flagged = list(compress(count(), map(flags.get, values["terminated"]))) if flags else []
    partial = [values[role] for role in LABELS if None in columns.distinct(role)]
    partial += [] if all(values["probability"]) else [values["probability"]]
    gaps = set(chain.from_iterable(map(_gaps, partial)))
    terminal, ends = {}, {}
    for k in sorted(gaps.union(flagged)):
        state, successor, p = (values[role][k] for role in ("state", "next", "probability"))
        if k not in gaps:
            if not to_fraction(p):
                return False
            ends[successor] = table[successor]
            continue
        flag = flags.get(values["terminated"][k]) if flags else None
        may_end = state in successors if flag is None else flag
        if not may_end or table[state] not in ({None: {None: None}}, {None: {state: "1"}}):
            return False
        terminal[state] = k
    if any(row.keys() != {x} for x in ends.keys() - terminal for row in ends[x].values()):
        return False
    if unmarked := ends.keys() - terminal:
        steps = zip(values["state"], values["next"], values["terminated"])
        arrivals = compress(steps, map(unmarked.__contains__, values["next"]))
        if disputed((state, to, flags.get(flag, False)) for state, to, flag in arrivals):
            return False
    draft.transitions = table | {state: {STAY: {state: "1"}} for state in terminal}
    for state in terminal:
        draft.flag(state, True)
    draft.ends = list(ends)
    if "reward" in values:
        paid = {state: {STAY: {state: values["reward"][k]}} for state, k in terminal.items()}
        draft.rewards = _nested(values, "reward") | paid
    return True


def _gaps(column: list[Any]) -> Iterator[int]:
    return compress(count(), map(is_, column, repeat(None)))


def _nested(values: dict[str, list[Any]], role: str) -> _Nested:
    """Return state -> action -> successor -> the value in one column."""
    table: _Nested = {}
    row: dict[Any, Any] = {}
    last_state = last_action = object()
    for state, action, successor, value in _by_state(*map(values.__getitem__, (*LABELS, role))):
        if action is not last_action or state is not last_state:  # a row's lines are often together
            if (choice := table.get(state)) is None:
                choice = table[state] = {}
            if action in choice:
                row = choice[action]
            else:
                row = choice[action] = {}
            last_state, last_action = state, action
        row[successor] = value
    return table


def _by_state(states: list[Any], *others: list[Any]) -> Iterator[tuple[Any, ...]]:
    """Return the lines, gathered by state if they seem shuffled.

    Filling one state's rows at a time keeps them in the processor's cache.
    """
    if 2 * sum(map(is_, states[::100], states[1::100])) >= len(states) // 100:
        return zip(states, *others)
    gathered: dict[Any, list[Any]] = defaultdict(list)
    deque(map(list.extend, map(gathered.__getitem__, states), zip(states, *others)), maxlen=0)
    cells = chain.from_iterable(map(gathered.pop, list(gathered)))
    return zip(*[cells] * (1 + len(others)))


def _refuse_dead_ends(columns: Columns, table: _Nested | None, terminal: Collection[str]) -> None:
    """Refuse a state whose probabilities are all 0, which is how some tools mark a terminal one."""
    states, probabilities = columns.values["state"], columns.values["probability"]
    if table:
        samples = [next(iter(next(iter(choice.values())).values())) for choice in table.values()]
    else:
        samples = list(dict(zip(states, probabilities)).values())
    if any(map(_is_zero, set(map(str, samples)))):
        zeros = set(filter(_is_zero, set(map(str, probabilities))))
        moves = map(not_, map(zeros.__contains__, map(str, probabilities)))
        live = {None, *terminal, *compress(states, moves)}
        if dead := [state for state in columns.distinct("state") if state not in live]:
            raise InputError(
                f"{columns.place(states.index(dead[0]))}: every probability from {listed(dead)} "
                "is 0. For a terminal state, keep one row with the action, the next state and the "
                "probability left empty, or delete its rows if nothing leads to it."
            )


def _add_outcomes(columns: Columns, draft: Draft) -> None:
    table: _Outcomes = {}
    states = columns.distinct("state")
    successors = {x if x in states else whole_label(x) for x in columns.distinct("next") if x}
    roles = ("state", "action", "probability", "next", "reward", "terminated")
    problems: list[str] = []
    for k, (state, action, p, successor, reward, flag) in enumerate(zip(*map(columns.get, roles))):
        try:
            ended = read_flag(flag) if flag not in (None, "") else None
            if state is None or action is None or p is None or successor is None:
                reached = state in successors or draft.flags.get(state, False)
                _require_terminal(state, action, p, successor, reached if ended is None else ended)
                draft.flag(state, True)
                action, p, successor, ended = STAY, "1", state, None
        except InputError as error:
            problems += error.within(columns.place(k)).problems
            continue
        table.setdefault(state, {}).setdefault(action, []).append((p, successor, reward, ended))
    if problems:
        raise InputError(*problems)
    draft.transitions = table


def _repeats(table: _Outcomes) -> list[str]:
    """Name the first transition that stands twice, which may be why a row does not sum to 1."""
    for state, choice in table.items():
        for action, outcomes in choice.items():
            if len(outcomes) > 1 and len({(str(p), to) for p, to, *_ in outcomes}) < len(outcomes):
                place = f"state {quoted(state)}, action {quoted(action)}"
                return [f"a transition of {place} stands twice, and was added up."]
    return []


def _require_terminal(state: Any, action: Any, p: Any, successor: Any, may_end: bool) -> None:
    """Refuse an incomplete row, unless it names a terminal state: no action, and no way out."""
    if state is None:
        raise InputError("the state is missing. Every row names its own.")
    if action is not None:
        raise InputError(f"the {'probability' if p is None else 'next state'} is missing.")
    if successor not in (None, state) or (p is not None and to_fraction(p) != 1) or not may_end:
        raise InputError(
            f"the action is missing. Only a terminal state has none, and {quoted(state)} is not "
            "shown to be one."
        )


def _add_constants(columns: Columns, draft: Draft) -> None:
    """Read the columns whose value is shared by all rows, a state's rows, or an action's."""
    if "discount" in columns.values:
        if draft.discount is not None:
            raise InputError("the discount is given in two places. Keep one.")
        cells = columns.values["discount"]
        uniform = cells.count(cells[0]) == len(cells)
        draft.discount = cells[0] if uniform else _shared(columns, "discount").get(())
    if "state_reward" in columns.values:
        paid = _shared(columns, "state_reward", "state")
        draft.set_rewards({state: reward for (state,), reward in paid.items()})
    if "action_reward" in columns.values:
        rewards: dict[str, dict[str, Any]] = {state: {} for state in columns.distinct("state")}
        for (state, action), reward in _shared(columns, "action_reward", "state", "action").items():
            rewards[state][STAY if action is None else action] = reward
        draft.set_rewards(rewards)


def _shared(columns: Columns, role: str, *owners: str) -> dict[tuple[Any, ...], Any]:
    """Return the one value that a column has for each combination of some labels."""
    table = [columns.values[x] for x in (role, *owners)]
    values: dict[tuple[Any, ...], Any] = {}
    for line, _ in groupby(zip(*table)):
        value = line[0]
        if value is not None and (first := values.setdefault(line[1:], value)) != value:
            old, new = to_fraction(first), to_fraction(value)
            if old != new:
                raise InputError(
                    f"{columns.place(indexOf(zip(*table), line))}: the {role} is "
                    f"{brief_text(new)}, but it was {brief_text(old)} above."
                )
    return values
