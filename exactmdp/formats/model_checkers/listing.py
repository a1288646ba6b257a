"""A model as model checkers list it, by index, and its translation into labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from exactmdp.algebra.numbers import number_text, to_fraction
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.model_checkers.lines import PartsWithLines
from exactmdp.formats.unspread_rewards import UNSPREAD
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.probabilities import read_rows

Written = str | float
"""A number or an expression as text, or a double that Storm holds."""
Distribution = dict[str, Written]
_SortValue = Callable[[Written], tuple[Fraction, Fraction]]
UNNAMED = "default"
"""The name of a reward structure that has none."""
_MAX_SPREAD = 100_000
"""The most entries over which rewards of states and choices are repeated for every successor."""
_READ_AND_ADDED = "doubles that add up to one reward are read as the fractions they stand for."


@dataclass
class Structure:
    """One reward structure, whose three parts add up. What they omit is 0."""

    by_state: dict[int, Written] = field(default_factory=dict)
    by_choice: dict[int, Written] = field(default_factory=dict)
    by_transition: dict[int, Distribution] = field(default_factory=dict)


@dataclass
class Listing:
    """States 0..n-1 and their choices 0..N-1, state by state."""

    states: Sequence[str]
    starts: Sequence[int]
    """The first choice of each state, and then N."""
    labels: Sequence[str]
    """The label of each choice, which may be empty, and may repeat within a state."""
    rows: Sequence[Distribution]
    """For each choice, the successor's name -> its probability."""
    structures: dict[str, Structure] = field(default_factory=dict)
    lines: Sequence[int] = ()
    """The line on which each choice starts."""
    notes: list[str] = field(default_factory=list)
    value_of: Callable[[Written], Fraction] = to_fraction
    """The value by which a number or an expression is sorted."""
    is_free: Callable[[Written], bool] | None = None
    """Whether an expression has a parameter that is not set."""
    as_written: bool = False
    """Whether doubles are added up without the float reading."""
    repairs: NumberReader | None = None
    """What repairs the rows before they are sorted. Its notes are left to the validator."""
    respelt: Mapping[Written, Written] = field(default_factory=dict)
    """Probabilities as the repairs must see them, which pass over expressions."""
    filled_in: Collection[str] = ()
    """The parameters whose values stand in those."""

    def parts(self, **others: Any) -> PartsWithLines:
        """Return the model by labels, with any other fields of `ModelParts`."""
        actions = self.actions
        rows = [*map(self._for_repairs, self.rows)] if self.respelt else self.rows
        spans = zip(self.states, pairwise(self.starts))
        table = {state: dict(zip(actions[a:b], rows[a:b])) for state, (a, b) in spans}
        if "features" not in others:
            others["features"] = {name: self.reward(x) for name, x in self.structures.items()}
        others |= {"line_of": self._line_of, "filled_in": self.filled_in}
        return PartsWithLines(table, states=self.states, notes=tuple(self.notes), **others)

    def _for_repairs(self, row: Distribution) -> Distribution:
        return {x: self.respelt.get(p, p) for x, p in row.items()}

    def _line_of(self, state: str, action: str) -> int | None:
        return self._lines.get((state, action))

    @cached_property
    def _lines(self) -> dict[tuple[str, str], int]:
        return dict(zip(zip(self.owners, self.actions), self.lines))

    @cached_property
    def owners(self) -> list[str]:
        """The state of each choice."""
        return [x for x, (a, b) in zip(self.states, pairwise(self.starts)) for _ in range(a, b)]

    @cached_property
    def actions(self) -> list[str]:
        """A name for each choice that is unique in its state, whatever the order of the choices.

        Choices that share a label are numbered by their content, as in "go#1" and "go#2". The only
        choice without a label is "0", and several are "#1", "#2" and so on.
        """
        names = [label or "0" for label in self.labels] if "" in self.labels else [*self.labels]
        shared = [
            (s, a, b)
            for s, (a, b) in enumerate(pairwise(self.starts))
            if b - a > 1 and len(set(names[a:b])) < b - a
        ]
        value = cache(self._sort_value)
        rows = self._repaired([c for _, a, b in shared for c in range(a, b)])
        for s, a, b in shared:
            groups = defaultdict(list)
            for c in range(a, b):
                groups[self.labels[c]].append(c)
            for label, group in groups.items():
                if len(group) > 1:
                    group.sort(key=lambda c: self._content(c, rows[c], value))
                    for pair in pairwise(group) if self.is_free else ():
                        self._require_fixed_order(s, [rows[c] for c in pair], value)
                    for rank, c in enumerate(group, 1):
                        names[c] = f"{label}#{rank}"
            if len(set(names[a:b])) < b - a:
                name = quoted(Counter(names[a:b]).most_common(1)[0][0])
                place = f"line {self.lines[a]}: " if self.lines else ""
                raise InputError(
                    f"{place}two choices of state {quoted(self.states[s])} would both be called "
                    f"{name}. Give each a label of its own."
                )
        if shared:
            self.notes.append(
                f"{len(shared):,} of the states, such as {quoted(self.states[shared[0][0]])}, have "
                'choices that no label tells apart. These are numbered "#1", "#2" and so on by '
                "their transitions, so two models pair them off in that order."
            )
        return names

    def _repaired(self, choices: list[int]) -> dict[int, Distribution]:
        """Return some rows as the validator will repair them, and the faulty ones as they are."""
        rows = {c: self._for_repairs(self.rows[c]) for c in choices}
        if self.repairs and rows:
            lines = [tuple(row.values()) for row in rows.values()]
            weights, faults = read_rows(lines, self.repairs, lambda i, k: "")
            for i, (c, numerators, denominator) in enumerate(zip(choices, *weights)):
                if i not in faults:
                    shares = (number_text(Fraction(p, denominator)) for p in numerators)
                    rows[c] = dict(zip(rows[c], shares))
        return rows

    def _require_fixed_order(self, s: int, pair: list[Distribution], value: _SortValue) -> None:
        """Refuse two choices whose numbers would swap with the value of a parameter."""
        first, second = ({x: p for x, p in row.items() if value(p)[1]} for row in pair)
        if self.is_free is None or first.keys() != second.keys():
            return
        differing = [x for x in first if value(first[x]) != value(second[x])]
        if differing and any(self.is_free(row[min(differing)]) for row in (first, second)):
            raise InputError(
                f"no label tells two choices of state {quoted(self.states[s])} apart, and their "
                "order depends on a parameter, so a name could mean either. Give each a label of "
                f"its own, or fix the parameters with {option('set')}."
            )

    def _sort_value(self, written: Written) -> tuple[Fraction, Fraction]:
        """Return a number rounded, so that a float sorts as its fraction does, and in full."""
        try:
            value = self.value_of(written)
        except InputError:  # the validator reports it
            value = Fraction(-1)
        return round(value, 9), value

    def _content(self, c: int, chances: Distribution, value: _SortValue) -> tuple[list[Any], ...]:
        row = sorted((x, *value(p)) for x, p in chances.items() if value(p)[1])
        paid = [
            value(self._sum(own.by_choice.get(c, "0"), own.by_transition.get(c, {}).get(x, "0")))
            for _, own in sorted(self.structures.items())
            for x, _, _ in row
        ]
        return [entry[0] for entry in row], [entry[1] for entry in row], row, paid

    def reward(self, structure: Structure) -> dict[str, Any]:
        """Return a structure by labels, in the simplest shape that holds it."""
        by_state, by_choice = structure.by_state, dict(structure.by_choice)
        varying, value = {}, cache(_number_or_text)
        for c, paid in structure.by_transition.items():
            unpaid = (p for x, p in self.rows[c].items() if x not in paid)
            if len(set(map(value, paid.values()))) == 1 and all(value(p) == 0 for p in unpaid):
                by_choice[c] = self._sum(by_choice.get(c, "0"), next(iter(paid.values())))
            else:
                varying[c] = paid
        if not (by_choice or varying):
            return {self.states[s]: r for s, r in by_state.items()}
        add, actions = cache(self._sum), self.actions
        spans = list(pairwise(self.starts))
        amounts: list[Any] = [
            add(by_state.get(s, "0"), by_choice.get(c, "0"))
            for s, (a, b) in enumerate(spans)
            for c in range(a, b)
        ]
        if varying:
            # Another kernel can lead anywhere, and the state and the choice pay there too.
            fits = len(self.states) * sum(value(r) != 0 for r in amounts) <= _MAX_SPREAD
            if not fits and UNSPREAD not in self.notes:
                self.notes.append(UNSPREAD)
            amounts = [
                dict.fromkeys(self.states if fits and value(r) else row, r)
                | {x: add(r, more) for x, more in varying.get(c, {}).items()}
                for c, (r, row) in enumerate(zip(amounts, self.rows))
            ]
        return {x: dict(zip(actions[a:b], amounts[a:b])) for x, (a, b) in zip(self.states, spans)}

    def _sum(self, first: Written, second: Written) -> Written:
        if first == "0" or second == "0":
            return second if first == "0" else first
        try:
            total = written = to_fraction(str(first)) + to_fraction(str(second))
        except InputError:
            return f"({first})+({second})"
        if float in (type(first), type(second)) and not self.as_written:
            total = to_fraction(first) + to_fraction(second)
        if total != written and _READ_AND_ADDED not in self.notes:
            self.notes.append(_READ_AND_ADDED)
        return number_text(total)


def _number_or_text(written: Written) -> Fraction | Written:
    try:
        return to_fraction(str(written))
    except InputError:
        return written


def by_index(labels: Sequence[str], starts: Sequence[int]) -> list[str]:
    """Let each choice without a label go by its index within its state."""
    indices = (k for a, b in pairwise(starts) for k in range(b - a))
    return [label or str(k) for label, k in zip(labels, indices)]


def valuation_names(values: Mapping[str, Sequence[str]]) -> list[str]:
    """Name each state by its variables, in alphabetical order.

    >>> valuation_names({"x": ["0", "1"], "done": ["false", "true"]})
    ['done=false,x=0', 'done=true,x=1']
    """
    columns = [[f"{name}={value}" for value in values[name]] for name in sorted(values)]
    return list(map(",".join, zip(*columns)))


def renamed(rows: Sequence[Distribution], names: Sequence[str]) -> list[Distribution]:
    """Give the successors their names in place of their indices. The validator reports others."""
    name = dict(zip(map(str, range(len(names))), names)).get
    return [dict(zip(map(name, row, row), row.values())) for row in rows]
