"""Cassandra's format for MDPs, as the grammar of his program pomdp-solve defines it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from exactmdp.algebra.numbers import parse_ratio
from exactmdp.errors import InputError, quoted
from exactmdp.formats.files import Source
from exactmdp.formats.model_checkers.lines import (
    PartsWithLines,
    at_line,
    checked_number,
    is_count,
    lines_of,
    read_index,
)
from exactmdp.formats.model_checkers.model_types import refusal
from exactmdp.formats.parts import ModelParts
from exactmdp.formats.unspread_rewards import UNSPREAD
from exactmdp.model.space import distinct, unknown
from exactmdp.model.validate.limits import MAX_ENTRIES, MAX_STATES, require_at_most

_PREAMBLE = ("discount", "values", "states", "actions", "start", "start include", "start exclude")
_KEYWORDS = {*_PREAMBLE, "observations", "T", "O", "R"}
_WORD = re.compile(r"start\s+(?:in|ex)clude|[:*]|(?:[-+]\s+)?[^\s:*]+")
_NAME = re.compile(r"[^\W\d][\w.-]*")
_MAX_SPREAD = 2_000_000
"""How many rewards a wildcard may put on transitions that cannot happen."""


@dataclass
class _Statement:
    """A keyword, then the fields between colons (for T and R), and then values."""

    keyword: str
    line: int
    fields: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Line:
    """The numbers of one state and action: those of some successors, and one for the rest."""

    number: int
    rest: str = "0"
    given: dict[str, str] = field(default_factory=dict)

    def spread(self, successors: Any) -> dict[str, str]:
        """Return the numbers, with the rest written out for these successors."""
        if self.rest == "0":
            return self.given
        return dict.fromkeys(successors, self.rest) | self.given


def read(path: Source, data: bytes) -> ModelParts:
    """Read an MDP. Of two entries for one place, the last counts."""
    preamble: dict[str, _Statement] = {}
    entries = []
    for statement in _statements(lines_of(data)):
        if statement.keyword in ("observations", "O"):
            raise refusal("pomdp").within(f"line {statement.line}")
        if statement.keyword in ("T", "R"):
            entries.append(statement)
        elif preamble.setdefault(statement.keyword, statement) is not statement:
            raise at_line(statement.line, f'"{statement.keyword}:" is given twice.')
    tables = _Tables(preamble)
    for statement in entries:
        tables.enter(statement)
    transitions, notes = tables.transitions(), []
    if starts := [x for keyword, x in preamble.items() if keyword.startswith("start")]:
        if len(starts) > 1:
            raise at_line(starts[1].line, "the start is given twice.")
        tables.check_start(starts[0])
        notes.append("the start state is no part of a model here.")
    return PartsWithLines(
        transitions,
        _numbers(preamble["discount"], 1)[0] if "discount" in preamble else None,
        list(tables.states),
        tables.rewards(transitions, notes),
        minimize=_is_cost(preamble.get("values")),
        notes=tuple(notes),
        line_of=tables.line_of,
    )


def _statements(lines: Sequence[str]) -> Iterator[_Statement]:
    """Cut the words into statements. A line's end is white space like any other."""
    words, numbers = [], []
    for number, line in enumerate(lines, 1):
        found = _WORD.findall(line.partition("#")[0])
        words += found
        numbers += [number] * len(found)
    end, i = len(words), 0
    words += ["", ""]
    while i < end:
        keyword = " ".join(words[i].split())
        if keyword not in _KEYWORDS or words[i + 1] != ":":
            raise at_line(
                numbers[i],
                f'expected "discount:", "values:", "states:", "actions:", "start:", "T:" or "R:", '
                f"found {quoted(words[i])}.",
            )
        statement = _Statement(keyword, numbers[i])
        i += 1
        while keyword in ("T", "O", "R") and words[i] == ":":
            statement.fields.append(words[i + 1])
            i += 2
        first = i = i if statement.fields else i + 1
        while i < end and words[i + 1] != ":":
            if words[i].lower() in (*_PREAMBLE, "observations") and numbers[i] > numbers[i - 1]:
                raise at_line(
                    numbers[i],
                    f"{quoted(words[i])} could lack its colon. If it is a name, put it on the "
                    "line before.",
                )
            i += 1
        statement.values = words[first:i]
        yield statement


def _is_cost(statement: _Statement | None) -> bool:
    word = " ".join(statement.values) if statement else "reward"
    if statement and word not in ("reward", "rewards", "cost", "costs"):
        raise at_line(statement.line, f'"values:" is "reward" or "cost", not {quoted(word)}.')
    return word.startswith("cost")


def _numbers(statement: _Statement, count: int) -> list[str]:
    """Return a statement's values, with every zero spelt "0"."""
    spelling = {
        text: text if parse_ratio(checked_number(text, statement.line))[0] else "0"
        for text in dict.fromkeys(statement.values)
    }
    if (found := len(statement.values)) != count:
        wanted = "one number" if count == 1 else f"{count:,} numbers"
        raise at_line(statement.line, f"expected {wanted}, found {found:,}.")
    return list(map(spelling.__getitem__, statement.values))


class _Names:
    """The states or the actions, each of which goes by its name and by its index."""

    def __init__(self, preamble: dict[str, _Statement], what: str) -> None:
        if (statement := preamble.get(f"{what}s")) is None or not statement.values:
            raise InputError(f'the line "{what}s:" is missing, with their number or their names.')
        names = statement.values
        if len(names) == 1 and is_count(names[0]):
            require_at_most(int(names[0]), MAX_STATES, f"{what}s")
            names = list(map(str, range(int(names[0]))))
        for i, name in enumerate(names):
            if name != str(i) and not _NAME.fullmatch(name):
                raise at_line(
                    statement.line,
                    f"{quoted(name)} cannot name {what} {i}. Give their number, or names that "
                    'start with a letter and go on with letters, digits, "_" and "-", with spaces '
                    "between them.",
                )
        try:
            self.names = distinct(names, what)
        except InputError as error:
            raise error.within(f"line {statement.line}") from None
        if not names:
            raise at_line(statement.line, f"the model has no {what}s.")
        self._known, self._what = set(names), what

    def matching(self, word: str, line: int) -> Sequence[str]:
        """Return the names for which a word stands."""
        if word in self._known:
            return (word,)
        if word == "*":
            return self.names
        if not is_count(word):
            raise at_line(line, unknown(self._what, word, self.names))
        return (self.names[read_index(word, len(self.names), self._what, line)],)


class _Tables:
    """The probabilities and the rewards, as the entries so far leave them."""

    def __init__(self, preamble: dict[str, _Statement]) -> None:
        self._states, self._actions = _Names(preamble, "state"), _Names(preamble, "action")
        self.states, self._start = self._states.names, preamble.get("start")
        require_at_most(len(self.states) * len(self._actions.names), MAX_ENTRIES, "entries")
        self._tables: dict[str, dict[tuple[str, str], _Line]] = {"T": {}, "R": {}}
        self._entered = 0

    def enter(self, statement: _Statement) -> None:
        """Apply one "T:" or "R:"."""
        fields, number = statement.fields, statement.line
        if statement.keyword == "R" and fields[3:] == ["*"]:  # any observation
            fields = fields[:3]
        if len(fields) > 3 or "" in fields:
            raise at_line(
                number, f'expected at most "{statement.keyword}: action : state : successor".'
            )
        table, actions = self._tables[statement.keyword], self._actions.matching(fields[0], number)
        states = self._states.matching(fields[1], number) if len(fields) > 1 else self.states
        if len(fields) == 3 and fields[2] != "*":
            (successor,) = self._states.matching(fields[2], number)
            (value,) = _numbers(statement, 1)
            self._count(len(states) * len(actions))
            for pair in product(states, actions):
                line = table.setdefault(pair, _Line(number))
                line.given[successor], line.number = value, number
            return
        lines = self._whole_lines(statement, len(fields), states)
        self._count(len(actions) * sum(len(line.given) or 1 for line in lines))
        for (state, line), action in product(zip(states, lines), actions):
            table[state, action] = _Line(number, line.rest, dict(line.given))

    def _count(self, entries: int) -> None:
        self._entered += entries
        require_at_most(self._entered, MAX_ENTRIES, "entries")

    def _whole_lines(self, statement: _Statement, depth: int, states: Sequence[str]) -> list[_Line]:
        """Return what a statement puts in place of each state's line."""
        size, number = len(self.states), statement.line
        word = statement.values[0] if len(statement.values) == 1 else ""
        if depth == 3:
            return [_Line(number, _numbers(statement, 1)[0])] * len(states)
        if statement.keyword == "T" and word == "uniform":
            return [_Line(number, f"1/{size}")] * len(states)
        if statement.keyword == "T" and word == "identity":
            return [_Line(number, given={state: "1"}) for state in states]
        if statement.keyword == "T" and word == "reset":
            return [_Line(number, given={self._start_state(number): "1"})] * len(states)
        values = _numbers(statement, size if depth == 2 else size * size)
        rows = (zip(self.states, values[i : i + size]) for i in range(0, len(values), size))
        lines = [_Line(number, given={x: p for x, p in row if p != "0"}) for row in rows]
        return lines * len(states) if depth == 2 else lines

    def check_start(self, statement: _Statement) -> None:
        """Refuse a start that is not "uniform", a vector or some states."""
        words = statement.values
        if len(words) == len(self.states) and not any(map(_NAME.fullmatch, words)):
            _numbers(statement, len(words))
        elif words != ["uniform"]:
            for word in words:
                self._states.matching(word, statement.line)

    def _start_state(self, line: int) -> str:
        if self._start is None or len(self._start.values) != 1 or self._start.values == ["*"]:
            raise at_line(line, '"reset" needs a line "start:" that names one state.')
        return self._states.matching(self._start.values[0], self._start.line)[0]

    def line_of(self, state: str, action: str) -> int | None:
        """Return the last line that set a probability of a row."""
        line = self._tables["T"].get((state, action))
        return line.number if line else None

    def transitions(self) -> dict[str, dict[str, dict[str, str]]]:
        """Return state -> action -> row."""
        table, actions = self._tables["T"], self._actions.names
        for state, action in product(self.states, actions):
            if (state, action) not in table:
                raise InputError(
                    f'no "T:" covers the action {quoted(action)} at the state {quoted(state)}. '
                    "In this format every state has every action. Is the file cut short?"
                )
        require_at_most(self._spread_size("T"), MAX_ENTRIES, "entries")
        return {x: {a: table[x, a].spread(self.states) for a in actions} for x in self.states}

    def _spread_size(self, keyword: str) -> int:
        return len(self.states) * sum(x.rest != "0" for x in self._tables[keyword].values())

    def rewards(self, transitions: dict[str, Any], notes: list[str]) -> dict[str, Any] | None:
        """Return r(s,a), or r(s,a,s') if any reward depends on the successor."""
        table, size = self._tables["R"], len(self.states)
        for line in table.values():
            if len(line.given) == size and len(values := set(line.given.values())) == 1:
                line.rest, line.given = values.pop(), {}
        varies = any(r != line.rest for line in table.values() for r in line.given.values())
        in_full = self._spread_size("R") <= _MAX_SPREAD
        if varies and not in_full:
            notes.append(UNSPREAD)
        rewards: dict[str, Any] = {}
        for (state, action), line in table.items():
            successors = self.states if in_full else transitions[state][action]
            rewards.setdefault(state, {})[action] = line.spread(successors) if varies else line.rest
        return rewards or None
