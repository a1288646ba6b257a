"""From the columns of a log to its distinct steps, each with a count and a total reward."""

import decimal
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from itertools import chain, groupby
from operator import indexOf, mul
from typing import Any, TypeVar

from exactmdp.algebra.doubles import float_text
from exactmdp.algebra.numbers import is_float, kind_of, over_common_denominator
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.documents import CsvText
from exactmdp.formats.infer.column_roles import FLAGS, LABELS, Naming
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.locales import read_flag
from exactmdp.formats.infer.log_bookkeeping import CELLS, could_be_counts, last_rows
from exactmdp.formats.infer.log_labels import (
    is_value,
    refuse_doubtful_labels,
    require_one_class,
    require_one_kind,
)
from exactmdp.formats.infer.log_meanings import (
    is_missing,
    read_endings,
    refuse_time_limits,
    require_agreement,
    require_costs,
    role_advice,
)
from exactmdp.formats.infer.log_orders import (
    refuse_counts,
    refuse_probabilities,
    require_next_states,
)
from exactmdp.formats.infer.log_resets import (
    refuse_joined_episodes,
    refuse_resets,
    refuse_resets_after_ends,
    turn_length,
)
from exactmdp.formats.infer.log_sequence import may_be_reordered, restored_order
from exactmdp.formats.infer.logs import (
    MEASURED,
    ShortLog,
    log_columns,
    refuse_cut_line,
    refuse_header_rows,
    with_index_named,
    without_repeats,
)
from exactmdp.formats.options import Options, new_reader
from exactmdp.formats.syntax.repeated_lines import EXACT
from exactmdp.model import Kernel
from exactmdp.model.counting import Log, Step
from exactmdp.model.space import END, to_label
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

T = TypeVar("T")
Key = tuple[Any, ...]
Groups = dict[Key, list[Any]]
First = Callable[[float], tuple[Columns, list[tuple[int, bool]]]]
"""Reads a share of a log in order: its columns, and each row's step and whether it pays."""

_WHOLE = re.compile(r"-?[0-9]{1,40}(\.[0-9]{0,30}([eE][-+]?[0-9]{1,2})?)?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9]+(?:[.,]([0-9]*))?[eE]\+([0-9]{1,3})")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.000")
_PAYS = re.compile(r"[^/eE]*?[1-9]")
_BLANK = re.compile(r"(?i)#?n/?a|<na>|-?nan|nat|none|null|nil|nothing|missing|undefined|\\N|\.")
"""What programs write for a missing value."""


def read_log(
    log: Any, naming: Naming, options: Options, like: Kernel | None
) -> tuple[Log, tuple[str, ...]]:
    """Return the counted steps of a document or an object, and the notes on reading it."""
    if isinstance(log, CsvText):
        refuse_cut_line(log.text, naming)
        log = with_index_named(log, naming)
    commas = isinstance(log, CsvText) and not re.search("[;\t|]", log.text[:4096])

    def head(share: float) -> Columns:
        end = log.text.find("\n", int(share * len(log.text))) + 1 or None
        return log_columns(CsvText(log.text[:end]), naming, options, new_reader(options))

    with suppress(InputError):  # only the whole text gives a problem its line number
        if short := without_repeats(log, naming):
            reader = new_reader(options)
            columns = log_columns(short, naming, options, reader)
            return _count_steps(columns, naming, like, reader, commas, short, head), reader.notes()
    reader = new_reader(options)
    columns = log_columns(log, naming, options, reader)
    return _count_steps(columns, naming, like, reader, commas), reader.notes()


def _count_steps(
    columns: Columns,
    naming: Naming,
    like: Kernel | None,
    reader: NumberReader,
    commas: bool,
    short: ShortLog | None = None,
    head: Callable[[float], Columns] | None = None,
) -> Log:
    """Check a log's cells, each distinct one once, and add up its equal steps.

    If the columns are those of a `short` log, `head` reads a share of the whole one in order.
    In a file with `commas` between its cells, a point is a decimal mark.
    """
    weights = [short.repeats[number - 1] for number in columns.numbers] if short else None
    summed = bool(short and short.summed)
    if like is not None and like.minimize:
        require_costs(columns, naming)
    flags = [role for role in FLAGS if role in columns.values]
    roles = [*LABELS, *flags]
    try:
        counts, paid, shares = _grouped(columns, roles, weights)
    except TypeError:  # a state is a list or an array
        require_one_class(columns.values)
        for group in ("state", "next"), ("action",), *zip(flags):
            columns.values.update(zip(group, _without_lists(*map(columns.get, group))))
        counts, paid, shares = _grouped(columns, roles, weights)
    else:
        kinds = set(map(type, chain.from_iterable(counts)))
        if any(issubclass(kind, tuple | Enum) for kind in kinds):
            require_one_class(columns.values)
    if like is None:  # a model refuses the labels that it lacks
        refuse_header_rows(counts, naming, columns)
    cells = dict(zip(roles, zip(*counts)))
    known = (like.space.index, set().union(*like.space.actions)) if like else ((), ())
    states = _labels(columns, cells, ("state", "next"), known[0], commas)
    actions = _labels(columns, cells, ("action",), known[1], commas)
    marked = {role: _flags(columns, role, cells[role]) for role in flags}
    if all(map(is_missing, cells.get("truncated", ()))):
        marked.pop("truncated", None)
    if marked.keys() == {"done", "truncated"}:
        _require_limits(marked["done"], cells["truncated"])
    ended, doubtful = read_endings(marked, len(counts), columns, naming, like)
    if {"terminated", "done"} <= marked.keys():
        require_agreement(marked, cells["terminated"])
    if lost := [key for key, end in zip(counts, ended) if states[key[2]] is None and not end]:
        k = indexOf(zip(*map(columns.get, roles)), lost[0])
        word = lost[0][2]
        raise InputError(
            f"{columns.place(k)}: the next state is missing, and the episode goes on."
            + (f" If {quoted(word)} is a state, rename it." if _is_blank(word) else "")
        )
    taken = {key[1] for key in counts if states[key[2]] is not None}.union(known[1])
    if idle := [key for key in counts if key[1] not in taken and _is_blank(key[1])]:
        k = indexOf(zip(*map(columns.get, roles)), idle[0])
        raise InputError(
            f"{columns.place(k)}: the action {quoted(idle[0][1])} could be missing, as the next "
            "state is. If the row only shows the last state, delete it. If not, rename the action."
        )
    steps: list[Step] = [
        (states[key[0]], actions[key[1]], END if (to := states[key[2]]) is None else to, end)
        for key, end in zip(counts, ended)
    ]
    if like is None:
        require_one_kind(steps, states, actions)
        refuse_doubtful_labels(steps, columns.unit, partial(_first_rows, columns, roles))
    shares = None if summed else shares
    totals, scale = (None, 1) if paid is None else _totals(columns, paid, shares, reader, summed)
    flagged = "terminated" in marked or "done" in marked
    pays = [False] * len(steps) if paid is None else _pays(totals or (), paid.values())
    log = Log(steps, list(counts.values()), totals, scale, flagged, doubtful, pays)
    if columns.headers is None and not naming.by_position:
        require_next_states(log, columns.values, in_order=weights is None)
        refuse_probabilities(log, list(columns.values))
        refuse_counts(log, list(columns.values))

    @cache
    def first(share: float) -> tuple[Columns, list[tuple[int, bool]]]:
        whole = head(share) if head else columns
        size = None if head else int(share * len(columns.numbers)) + 1
        return whole, _in_order(whole, roles, counts, size)

    def check_resets(first: First) -> None:
        def rows(share: float) -> list[tuple[int, bool]]:
            return first(share)[1]

        if any(doubtful) and like is None:
            refuse_time_limits(log, naming, columns)
        elif limit := next((x for x in ("truncated", "done") if x in marked), None):
            cut = [flag and not end for flag, end in zip(marked[limit], ended)]
            cut, limit = (doubtful, "done") if any(doubtful) else (cut, limit)
            refuse_resets(log, cut, rows, like, role_advice(columns, naming, "_", limit))
        refuse_resets_after_ends(log, rows, like)
        if not any(marked.get("truncated", ())):
            _check_episodes(log, counters, first, like, naming)

    _refuse_tallies(log, columns, naming)
    extras = {**((short and short.dropped) or {}), **columns.ignored}
    counters = [x for x in extras if folded(x) in CELLS]
    for sequence in _sequences(log, counters, first):
        check_resets(sequence)
    return log


def _sequences(log: Log, names: Sequence[str], first: First) -> list[First]:
    """Return the orders in which to look for resets: that of the counters, and that of the rows.

    Beside the former, the latter counts only if it shows environments that take turns.
    """
    if not names:
        return [first]

    def counters(columns: Columns, size: int) -> dict[str, Sequence[Any]]:
        return {x: columns.ignored[x][:size] for x in names if x in columns.ignored}

    whole, order = first(share := min(1, 2000 / sum(log.counts)))
    if share < 1:
        if not may_be_reordered(counters(whole, len(order))):
            return [first]
        whole, order = first(1)
    steps, given = [log.steps[k] for k, _ in order], counters(whole, len(order))
    if not (rows := restored_order(given, steps)):
        return [first]
    moved = whole._replace(ignored={x: [cells[k] for k in rows] for x, cells in given.items()})
    order = [order[k] for k in rows]

    def restored(share: float) -> tuple[Columns, list[tuple[int, bool]]]:
        return moved, order[: int(share * len(order)) + 1]

    return [restored, first] if turn_length(steps[:2000]) else [restored]


def _refuse_tallies(log: Log, columns: Columns, naming: Naming) -> None:
    """Refuse what could be counts, if each step stands once and a pair has several."""
    if max(log.counts) > 1 or not columns.ignored:
        return
    pairs = [pair for pair, _ in groupby(step[:2] for step in log.steps)]
    grouped = len(set(pairs)) == len(pairs)
    names = [x for x, cells in columns.ignored.items() if could_be_counts(x, cells, grouped)]
    if names and len(set(pairs)) < len(log.steps):
        advice = naming.advice(*(f"_={x}" for x in names))
        raise InputError(
            f"no step is logged twice, so {quoted(names[0])} could say how often each was seen. If "
            "so, this is a model: load or convert it with "
            f"{option('columns', f'probability={names[0]}')} and "
            f"{option('normalize', True)}. If not, pass {advice}."
        )


def _first_rows(columns: Columns, roles: Sequence[str]) -> list[int]:
    """Return the number of the row in which each distinct step first stands."""
    rows: dict[Key, int] = {}
    for step, number in zip(zip(*map(columns.get, roles)), columns.numbers):
        rows.setdefault(step, number)
    return list(rows.values())


def _check_episodes(
    log: Log,
    names: Sequence[str],
    first: First,
    like: Kernel | None,
    naming: Naming,
) -> None:
    """Look for resets where any of the columns of these `names` shows that episodes stop.

    A long log is read in order only as far as its episodes may lead to one another.
    """
    total, steps = sum(log.counts), log.steps
    pending = names
    for size in 2000, 20_000, total:
        if not pending:
            break
        whole, order = first(min(1, size / total))
        found = {x: last_rows(x, whole.ignored.get(x, ())[: len(order)]) for x in pending}
        if size > 2000 or any(found.values()):
            pending = [x for x in pending if found[x]]
        for name, stops in found.items():
            joined = sum(steps[order[k][0]][2] in (steps[order[k + 1][0]][0], END) for k in stops)
            if stops and (size >= total or 10 * joined < 9 * len(stops)):
                pending = [x for x in pending if x != name]
                advice = naming.advice(*(f"_={x}" for x in names))
                refuse_joined_episodes(log, order, stops, like, advice)
        if size >= total:
            break


def _in_order(
    columns: Columns, roles: Sequence[str], steps: Iterable[Key], size: int | None
) -> list[tuple[int, bool]]:
    """Return the number of the step in each of the first rows, and whether the row pays."""
    numbers = {step: k for k, step in enumerate(steps)}
    rewards = columns.get("reward")[:size]
    pays = {x: bool(_PAYS.match(x) if isinstance(x, str) else x) for x in set(rewards)}
    try:
        found = map(numbers.__getitem__, zip(*map(columns.get, roles)))
        return list(zip(found, map(pays.__getitem__, rewards)))
    except KeyError:
        raise InputError("the first rows of the log are read unlike the rest.") from None


def _grouped(
    columns: Columns, roles: Sequence[str], weights: list[int] | None
) -> tuple[Mapping[Key, int], Groups | None, Groups | None]:
    """Return how often each step is logged, its rewards and their weights."""
    table = [columns.values[role] for role in roles]

    def by_step(column: list[Any]) -> Groups:  # with no Python call for a row
        groups: Groups = defaultdict(list)
        deque(map(list.append, map(groups.__getitem__, zip(*table)), column), maxlen=0)
        return groups

    paid = by_step(columns.values["reward"]) if "reward" in columns.values else None
    if weights is not None:
        shares = by_step(weights)
        return dict(zip(shares, map(sum, shares.values()))), paid, shares
    counts = Counter(zip(*table)) if paid is None else dict(zip(paid, map(len, paid.values())))
    return counts, paid, None


def _without_lists(*table: Any) -> Sequence[list[Any]]:
    """Turn lists and arrays into tuples, and take off the brackets that all have around one item.

    A bare value may stand beside a list of one value, as a reset's state does beside a step's.
    """
    with suppress(TypeError):
        set().union(*table)
        return table
    hashed = [list(map(_hashable, column)) for column in table]
    nested, depth = [x for x in set().union(*hashed) if isinstance(x, tuple)], 0
    while nested and all(isinstance(x, tuple) and len(x) == 1 for x in nested):
        nested, depth = [x[0] for x in nested], depth + 1
    for _ in range(depth):
        hashed = [[x[0] if isinstance(x, tuple) else x for x in column] for column in hashed]
    return hashed


def _hashable(cell: Any) -> Any:
    if getattr(cell, "__hash__", None) is None and hasattr(cell, "tolist"):
        # One number stays a numpy number, since a short float would print with other digits.
        cell = cell.to_numpy() if hasattr(cell, "iloc") else cell
        is_number = hasattr(cell, "flat") and cell.size == 1 and cell.dtype.kind in "fm"
        cell = ([cell.flat[0]] if cell.ndim else cell[()]) if is_number else cell.tolist()
    if getattr(cell, "__hash__", None) is None and not isinstance(cell, list):
        raise InputError(f"a cell of the log is {kind_of(cell)}, not a label, a number or a flag.")
    return tuple(map(_hashable, cell)) if isinstance(cell, list | tuple) else cell


def _read_cells(
    columns: Columns, role: str, cells: Iterable[Any], read: Callable[[Any], T]
) -> dict[Any, T]:
    """Read each distinct cell, or name the first row that has a faulty one."""
    meanings = {}
    for cell in dict.fromkeys(cells):
        try:
            meanings[cell] = read(cell)
        except InputError as error:
            k = next(k for k, x in enumerate(columns.values[role]) if x is cell or x == cell)
            raise error.within(f"{columns.place(k)}: {role}") from None
    return meanings


def _flags(columns: Columns, role: str, cells: Sequence[Any]) -> list[bool]:
    """Read a column of flags. An empty cell is false, unless other ends are marked as false."""
    marks = _read_cells(columns, role, cells, lambda x: None if is_missing(x) else read_flag(x))
    if role != "truncated" and {None, False} <= set(marks.values()):
        k = indexOf(map(is_missing, columns.values[role]), True)
        raise InputError(
            f"{columns.place(k)}: {role}: the cell is empty where others are false, so the row "
            "could be incomplete. Fill it in, or delete the row."
        )
    return list(map(bool, map(marks.__getitem__, cells)))


def _require_limits(done: Sequence[bool], truncated: Sequence[Any]) -> None:
    """Refuse an end with no word on the time limit, if steps that go on do have one.

    Old Gym writes `truncated` only at the limit, so there an empty cell is false.
    """
    if {(True, True), (False, False)} <= set(zip(done, map(is_missing, truncated))):
        raise InputError(
            '"truncated" is empty in a row that is done, and filled in elsewhere, so that row '
            "could be an end or a time limit. Fill it in, or delete the row."
        )


def _is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and _BLANK.fullmatch(cell) is not None


def _labels(
    columns: Columns,
    cells: Mapping[str, Sequence[Any]],
    roles: Sequence[str],
    known: Collection[str],
    commas: bool,
) -> dict[Any, Any]:
    """Return the label of each cell. Only a next state may have none.

    Whole numbers that were saved as floats, such as 3.0, stand for the integers. A word such as
    NA is a label only if it is `known`, or stands under the first role and among text alone.
    """
    used = set(cells[roles[0]])
    blanks = {x for x in used.union(cells[roles[-1]]) if _is_blank(x) and x not in known}
    if blanks and all(isinstance(x, str) and not is_value(x) for x in used):
        blanks -= used
    labels: dict[Any, Any] = {}
    for role in roles:
        read = partial(_successor if role == "next" else _label, blanks=blanks)
        labels |= _read_cells(columns, role, cells[role], read)
    vectors: dict[str, Any] = {}
    for cell in (x for x in labels if isinstance(x, tuple)):
        other = vectors.setdefault(labels[cell], cell)
        if other != cell and _parts(other) != _parts(cell):
            raise InputError(
                f"{other} and {cell} are different vectors with one label. Write their items "
                "without commas or brackets."
            )
    texts = set(labels.values()) - {None}
    for found in filter(None, map(_SCIENTIFIC.fullmatch, sorted(texts))):
        if int(found[2]) > len(found[1] or "") and found[0] not in known:
            raise _rounded(found[0])
    floats = [x for x in sorted(texts) if "." in x and x not in known and _WHOLE.fullmatch(x)]
    numbers = {text: Fraction(text) for text in floats}
    for text, number in numbers.items():
        if abs(number) >= 2**53 or int(decimal.Decimal(text).as_tuple().exponent) > 0:
            raise _rounded(text)
    if not all(map(_WHOLE.fullmatch, texts)) or any(x.denominator > 1 for x in numbers.values()):
        return labels
    if floats and not commas and all(map(_THOUSANDS.fullmatch, floats)):
        whole, grouped = numbers[floats[0]], floats[0].replace(".", "")
        raise InputError(
            f"the label {quoted(floats[0])} could be {whole} or {grouped}. Write it with no point."
        )
    return {x: str(numbers.get(y, y)) if y else y for x, y in labels.items()}


def _rounded(text: str) -> InputError:
    return InputError(
        f"the label {text} could have lost its last digits, and so stand for several. Log such "
        "labels as integers in full, or as words."
    )


def _parts(cell: Any) -> Any:
    return tuple(map(_parts, cell)) if isinstance(cell, tuple) else _label((cell,))


def _successor(cell: Any, blanks: Set[str]) -> str | None:
    return None if is_missing(cell) or cell in blanks else _label(cell)


def _label(cell: Any, blanks: Set[str] = frozenset()) -> str:
    if is_missing(cell):
        raise InputError("the cell is empty.")
    if cell in blanks:
        raise InputError(f"{quoted(cell)} could be a missing value. If it is a label, rename it.")
    if isinstance(cell, tuple):
        parts = (str(x) if str(x) in ("True", "False") else _label(x) for x in cell)
        return f"({', '.join(parts)})"
    if is_float(cell):
        if not float(cell).is_integer():
            raise InputError(f"{float_text(cell)} is no label. Sort such values into bins first.")
        if abs(cell) + (one := type(cell)(1)) - abs(cell) != one:
            raise _rounded(float_text(cell))
        return str(int(cell))
    _refuse_duration(cell)
    return to_label(cell)


def _refuse_duration(cell: Any) -> None:
    if type(cell).__name__ in ("timedelta", "Timedelta", "timedelta64"):  # the last is Integral
        raise InputError(f"{cell} is a duration. Divide it by the unit that you mean.")


def _totals(
    columns: Columns, paid: Groups, shares: Groups | None, reader: NumberReader, measured: bool
) -> tuple[list[int], int]:
    """Return the sum of each step's rewards, over one denominator."""

    def sums(amounts: Callable[[list[Any]], Iterable[Any]]) -> list[Any]:
        terms = map(amounts, paid.values())
        return list(map(sum, map(partial(map, mul), terms, shares.values()) if shares else terms))

    def read(cell: Any) -> Fraction:
        if is_missing(cell):
            raise InputError("the cell is empty.")
        _refuse_duration(cell)
        return reader.number(cell)

    column = columns.values["reward"]
    try:
        many = measured or len(set(column[: 4 * MEASURED])) > MEASURED
        many = many or len(columns.distinct("reward")) > MEASURED
    except TypeError:  # each reward is a list or an array, which may hold one number
        column[:], *groups = _without_lists(column, *paid.values())
        paid.update(zip(list(paid), groups))
        return _totals(columns, paid, shares, reader, measured)
    if many:
        reader = NumberReader(as_written=True)
        with suppress(ArithmeticError, TypeError, ValueError), decimal.localcontext(EXACT):
            return over_common_denominator(list(map(Fraction, sums(_decimals))))
    amounts = _read_cells(columns, "reward", columns.distinct("reward"), read)
    numerators, scale = over_common_denominator(list(amounts.values()))
    return sums(partial(map, dict(zip(amounts, numerators)).__getitem__)), scale


def _pays(totals: Sequence[int], groups: Iterable[list[Any]]) -> list[bool]:
    """Tell of each step whether a reward is not 0. Rewards that cancel have different cells."""
    read = NumberReader(as_written=True).number
    return [
        bool(total) or (len(cells := set(group)) > 1 and any(map(read, cells)))
        for total, group in zip(totals, groups)
    ]


def _decimals(cells: list[Any]) -> Iterable[decimal.Decimal]:
    """Read cells as exact decimals. One that is anything else raises an error."""
    return map(
        EXACT.create_decimal,
        map(str.strip, cells) if type(cells[0]) is str else map(float_text, cells),
    )
