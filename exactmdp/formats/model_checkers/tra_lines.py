"""The grammar of explicit transition files, which transition rewards share.

PRISM's dialect starts with counts, and Storm's with the type of the model. Both are described in
the appendix "Explicit Model Files" of PRISM's manual and in Storm's explicit parsers.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers.lines import at_line, is_count, read_index
from exactmdp.formats.model_checkers.listing import Distribution
from exactmdp.formats.model_checkers.model_types import refusal

NumberedFields = Iterable[tuple[int, list[str]]]
_ANY = 10**18
_NUMBER = re.compile(r"[-+.\d]")


class Choices(NamedTuple):
    """The choices that a file lists, in ascending order. Successors go by their names."""

    owners: list[int]
    indices: list[int]
    labels: list[str]
    rows: list[Distribution]
    lines: list[int]


def first_line(lines: Sequence[str]) -> int:
    """Return the position of the first line that is neither empty nor a comment."""
    filled = (i for i, line in enumerate(lines) if line.lstrip()[:1] not in ("", "#"))
    return next(filled, len(lines))


def read_choices(
    lines: Sequence[str],
    start: int,
    chain: bool,
    states: Sequence[str],
    choices_at: Callable[[int], int] | None = None,
) -> Choices:
    """Read "state choice target value label" from `start` on. A Markov chain has no choice.

    If the `states` have no names, the targets keep their numbers. A file of rewards comes
    with the number of `choices_at` each state.
    """
    names = dict(zip(map(str, range(len(states))), states))
    sample = lines[start : start + 1000]
    in_rows = any(re.match(r"\s*\d+\s+[^\s:]+:\d", line) for line in sample)
    if choices_at and sample:  # rewards in rows can start with any number of unpaid choices
        in_rows |= all(re.fullmatch(r"\s*(\d+(\s+[A-Za-z_]\w*)?)?\s*", line) for line in sample)

    def numbered() -> NumberedFields:
        fields = enumerate(map(str.split, islice(lines, start, None)), start + 1)
        return (
            _from_rows(fields, choices_at) if in_rows else _from_chain(fields) if chain else fields
        )

    try:
        choices = _grouped(numbered(), names)
    except ValueError:
        choices = None
    if choices is None or not _is_regular(choices):
        ordered = sorted(_checked(numbered()), key=lambda x: [*map(int, x[1][:2])])
        choices = _grouped(ordered, names)
    if numbers := {x for x in set(choices.labels) if _NUMBER.match(x)}:
        line, label = next(x for x in zip(choices.lines, choices.labels) if x[1] in numbers)
        raise at_line(
            line,
            f"{quoted(label)} could be a label, a reward or an observation. Start a label with a "
            "letter, and put rewards in a file of their own.",
        )
    if chain and len(set(choices.owners)) < len(choices.owners):
        raise InputError("the header is a Markov chain's, but a state has several rows.")
    return choices._replace(labels=[""] * len(choices.labels)) if chain else choices


def _grouped(numbered: NumberedFields, names: dict[str, str]) -> Choices:
    """Gather the lines of each choice, trusting their form."""
    owners, indices, labels, rows, lines = choices = Choices([], [], [], [], [])
    state = index = label = ""
    row: Distribution = {}
    for number, fields in numbered:
        if len(fields) == 5:
            s, k, target, value, name = fields
        elif fields:
            (s, k, target, value), name = fields, ""
        else:
            continue
        successor = names.get(target) if names else target
        if successor is None:  # another spelling of a number, or no state
            successor = names[str(read_index(target, len(names), "state", number))]
        if k != index or s != state:
            state, index, label, row = s, k, name, {}
            owners.append(int(s))
            indices.append(int(k))
            labels.append(name)
            rows.append(row)
            lines.append(number)
        elif successor in row:
            raise at_line(number, f"the transition from state {s} to {target} is listed twice.")
        elif name != label:
            raise at_line(
                number,
                f"the label is {quoted(name)}, but line {lines[-1]} gives the same choice the "
                f"label {quoted(label)}.",
            )
        row[successor] = value
    return choices


def _is_regular(choices: Choices) -> bool:
    """Tell whether the choices ascend, and whether the labels can be taken as they are."""
    keys = list(zip(choices.owners, choices.indices))
    ascend = all(map(tuple.__lt__, keys, islice(keys, 1, None)))
    if not ascend or min(choices.owners, default=0) < 0 or min(choices.indices, default=0) < 0:
        return False
    values = choices.rows[0].values() if keys else ()
    return not any(str(word).startswith(("#", "[")) for word in [*set(choices.labels), *values])


def _checked(numbered: NumberedFields) -> Iterator[tuple[int, list[str]]]:
    """Pass over comments, and refuse the first line that is not a transition."""
    for number, fields in numbered:
        fields = _without_comment(fields)
        if not fields:
            continue
        if any(field.startswith("[") for field in fields[3:4]):
            raise refusal("interval").within(f"line {number}")
        if len(fields) not in (4, 5):
            cause = "has too many fields" if len(fields) > 5 else "is incomplete"
            raise at_line(
                number,
                f"the line {cause}. Expected a state, a choice (in an MDP), a target, a number "
                "and perhaps a label, with spaces between them.",
            )
        whats = ("state", "choice", "state")
        indices = (read_index(text, _ANY, what, number) for text, what in zip(fields, whats))
        yield number, [*map(str, indices), *fields[3:]]


def _without_comment(fields: list[str]) -> list[str]:
    return fields[: next((i for i, x in enumerate(fields) if x.startswith("#")), len(fields))]


def _from_chain(numbered: NumberedFields) -> Iterator[tuple[int, list[str]]]:
    """Give each state the one choice 0. Labels belong to single transitions, and are dropped."""
    for number, fields in numbered:
        if len(fields) != 3:
            fields = _without_comment(fields)
        if len(fields) > 3 and _NUMBER.match(fields[3]) and fields[2][0] != "[":
            raise at_line(
                number,
                "the header is a Markov chain's, whose lines have three numbers, not four. An "
                'MDP starts with three counts, or with "mdp".',
            )
        if fields and fields[0][0] != "#":
            yield number, [fields[0], "0", *(fields if len(fields) > 4 else fields[:3])[1:]]


def _from_rows(
    numbered: NumberedFields, choices_at: Callable[[int], int] | None
) -> Iterator[tuple[int, list[str]]]:
    """Spread PRISM's row form, "state value:target value:target label", over single lines.

    Only its place tells which choice a row is, so a choice that pays nothing has an empty row.
    """
    rows: dict[int, list[int]] = {}
    for number, fields in numbered:
        if not (fields := _without_comment(fields)):
            continue
        state, *entries = fields
        label = [entries.pop()] if entries and ":" not in entries[-1] else []
        (own := rows.setdefault(read_index(state, _ANY, "state", number), [])).append(number)
        is_unpaid = choices_at and not entries and not _NUMBER.match("".join(label))
        for entry in () if is_unpaid else entries or fields[-1:]:
            value, colon, target = entry.partition(":")
            if not colon:
                raise at_line(number, f'expected "value:target", found {quoted(entry)}.')
            yield number, [state, str(len(own) - 1), target, value, *label]
    for s, own in rows.items():
        if choices_at and len(own) != choices_at(s):
            raise at_line(
                own[0],
                f"state {s} needs one row for each of its {choices_at(s)} choices, but has "
                f'{len(own)}. A choice that pays nothing has the row "{s}".',
            )


def read_counts(lines: Sequence[str], at: int, sizes: Sequence[int], wanted: str) -> list[int]:
    """Read a header of counts."""
    if at == len(lines):
        raise InputError("the file holds only comments.")
    words = _without_comment(lines[at].split())
    if len(words) not in sizes or not all(map(is_count, words)):
        raise at_line(at + 1, f"expected {wanted}, found {quoted(lines[at].strip())}.")
    return list(map(int, words))
