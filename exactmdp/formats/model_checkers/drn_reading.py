"""Reading Storm's format DRN, as its own DirectEncodingParser does."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from operator import eq
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.documents import CheckerModel
from exactmdp.formats.files import Source
from exactmdp.formats.model_checkers.drn_extras import MARK, Extras, with_extras
from exactmdp.formats.model_checkers.lines import (
    at_line,
    check_count,
    checked_number,
    is_count,
    lines_of,
    unique_keys,
)
from exactmdp.formats.model_checkers.listing import (
    UNNAMED,
    Distribution,
    Listing,
    Structure,
    Written,
)
from exactmdp.formats.model_checkers.model_types import INVENTED_STATES, is_chain, refusal
from exactmdp.formats.model_checkers.parametric import sortable, unbounded
from exactmdp.formats.options import Options
from exactmdp.formats.parts import ModelParts
from exactmdp.model.validate.limits import MAX_ENTRIES, MAX_STATES, require_at_most

NO_LABEL = "__NOLABEL__"
_OURS = re.compile(rf"{MARK}|//\s*exactmdp\s*:\s*(?={{)")
_WITH_NEXT_LINE = ("@parameters", "@reward_models", "@nr_states", "@nr_choices")


@dataclass
class _Header:
    chain: bool | None = None
    parameters: list[str] = field(default_factory=list)
    placeholders: dict[str, str] = field(default_factory=dict)
    structures: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    extras: Extras | None = None
    length: int = 0
    """The number of lines up to "@model"."""


@dataclass(frozen=True)
class _File(CheckerModel):
    header: _Header
    listing: Listing

    def parts(self, options: Options) -> ModelParts:
        parameters, others = self.header.parameters, dict[str, Any]()
        listing = sortable(self.listing, parameters, options)
        if self.header.extras is not None:
            listing, others = with_extras(listing, parameters, self.header.extras)
        return listing.parts(**{"parameters": unbounded(parameters)} | others)


def read(path: Source, data: bytes) -> CheckerModel:
    """Read an MDP or a Markov chain. Its states go by their numbers."""
    lines = lines_of(data)
    header = _header(lines)
    return _File(header, _listing(lines, header))


def _header(lines: Sequence[str]) -> _Header:
    header, seen = _Header(), set()
    pending = ""
    for number, written in enumerate(lines, 1):
        line = written.strip()
        key, _, value = (part.strip() for part in line.partition(":"))
        try:
            if comment := _OURS.match(line):
                if header.extras is not None:
                    raise InputError("this is a second comment of exactmdp's. Merge the two.")
                header.extras = _json(line[comment.end() :])
            elif line.startswith("//") or (not line and pending != "@reward_models"):
                continue
            elif pending and not line.startswith("@"):
                _set(header, pending, written)
                pending = ""
            elif line == "@model":
                if header.chain is None or "@nr_states" not in header.counts:
                    raise InputError('"@type:" and "@nr_states" must come before "@model".')
                header.length = number
                return header
            elif key in seen:
                raise InputError(f"{quoted(key)} is given twice.")
            else:
                seen.add(key)
                pending = key if line in _WITH_NEXT_LINE else ""
                if not pending:
                    _set(header, key, value)
        except InputError as error:
            raise error.within(f"line {number}") from None
    raise InputError('the file ends before "@model". Is it cut short?')


def _json(text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=unique_keys)
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("this comment of exactmdp's is not JSON. Delete it.") from None


def _set(header: _Header, key: str, value: str) -> None:
    if key == "@type":
        header.chain = is_chain(value)
    elif key == "@value_type":
        if "interval" in value:
            raise refusal("interval")
        if value not in ("double", "rational", "parametric"):
            raise InputError(f"{quoted(value)} is not double, rational or parametric.")
    elif key == "@parameters":
        header.parameters = value.split()
    elif key == "@reward_models":
        # Storm puts a space after each name, so one space too many may stand for an empty name.
        splits = (x.split(" ") for x in (value.rstrip(), value.removesuffix(" ")))
        unnamed = (x for x in splits if value and x.count("") == 1 and "\t" not in value)
        header.structures = next(unnamed, value.split())
    elif key in ("@nr_states", "@nr_choices"):
        if not is_count(value.strip()):
            raise InputError(f"expected a count after {key}, found {quoted(value)}.")
        limit = (MAX_STATES, "states") if key == "@nr_states" else (MAX_ENTRIES, "entries")
        require_at_most(int(value), *limit)
        header.counts[key] = int(value)
    elif key in header.placeholders:
        raise InputError(f"{quoted(key)} is given twice.")
    elif key.startswith("$") and value:
        header.placeholders[key] = header.placeholders.get(value, value)
    elif key != "@placeholders" or value:
        raise InputError(f'expected a header such as "@type: MDP", found {quoted(key)}.')


def _listing(lines: Sequence[str], header: _Header) -> Listing:
    ids, labels, choice_lines, state_lines = [], [], [], []
    starts: list[int] = []
    rows: list[Distribution] = []
    row: Distribution | None = None
    body = map(str.split, islice(lines, header.length, None))
    for number, fields in enumerate(body, header.length + 1):
        if len(fields) == 3:
            target, colon, value = fields
            if colon == ":" and row is not None and target not in row and target[0] != "/":
                row[target] = value
                continue
        elif not fields:
            continue
        if fields[0] == "action" and len(fields) > 1 and starts:
            rows.append(row := {})
            labels.append(fields[1])
            choice_lines.append(number)
        elif fields[0] == "state" and len(fields) > 1:
            row = None
            ids.append(fields[1])
            starts.append(len(rows))
            state_lines.append(number)
        elif not fields[0].startswith("//"):
            _add_transition(row, lines[number - 1], number)
        elif _OURS.match(lines[number - 1].strip()):
            raise at_line(number, 'this comment of exactmdp\'s belongs before "@model".')
    starts.append(len(rows))
    _check_states(ids, starts, state_lines, header)
    check_count(header.counts.get("@nr_choices", len(rows)), len(rows), "choices")
    if glued := [label for label in dict.fromkeys(labels) if "[" in label]:
        problem = f"{quoted(glued[0])} could be a name or hold rewards. Put a space before the [."
        raise at_line(choice_lines[labels.index(glued[0])], problem)
    if header.chain:
        labels = ["0"] * len(labels)
    elif NO_LABEL in labels:
        labels = _without_placeholder(labels, starts)
    if named := header.placeholders.get if header.placeholders else None:
        rows = [{x: named(str(p), p) for x, p in row.items()} for row in rows]
    if rows and any(str(p).startswith("[") for p in rows[0].values()):
        raise refusal("interval").within(f"line {choice_lines[0] + 1}")
    structures = _structures(lines, state_lines, choice_lines, header)
    return Listing(ids, starts, labels, rows, structures, choice_lines)


def _without_placeholder(labels: list[str], starts: list[int]) -> list[str]:
    """Give a state's only unlabelled choice its index, and leave several to go by their content.

    Storm writes the placeholder for a program's choices, whose order is that of its commands.
    """
    names = []
    for a, b in pairwise(starts):
        own = labels[a:b]
        alone = own.count(NO_LABEL) == 1
        names += [x if x != NO_LABEL else str(k) if alone else "" for k, x in enumerate(own)]
    return names


def _add_transition(row: Distribution | None, line: str, number: int) -> None:
    """Read a line that is not spaced as "1 : 0.5", or say what is wrong with it."""
    target, colon, value = (part.strip() for part in line.partition("//")[0].partition(":"))
    if not (colon and value and is_count(target)):
        wanted = '"state", "action" or a transition such as "1 : 0.5"'
        if line.split()[0] == "action":
            wanted = 'a "state" and then an "action" with a name'
        raise at_line(number, f"expected {wanted}, found {quoted(line.strip())}.")
    if row is None:
        raise at_line(number, 'this transition follows no "action".')
    if value.startswith("["):
        raise refusal("interval").within(f"line {number}")
    if target in row:
        raise at_line(number, f"the transition to state {target} is listed twice.")
    row[target] = value


def _check_states(ids: list[str], starts: list[int], lines: list[int], header: _Header) -> None:
    if not all(map(eq, ids, map(str, range(len(ids))))):
        s = next(s for s, written in enumerate(ids) if written != str(s))
        raise at_line(lines[s], f"expected state {s}, found {quoted(ids[s])}.")
    check_count(header.counts["@nr_states"], len(ids), "states")
    if len(set(starts)) < len(starts) or (header.chain and starts[-1] > len(ids)):
        sizes = enumerate(b - a for a, b in pairwise(starts))
        s, size = next((s, k) for s, k in sizes if k == 0 or (header.chain and k > 1))
        problem = "several actions, but the type is DTMC" if size else "no action"
        raise at_line(lines[s], f"state {s} has {problem}.")


def _structures(
    lines: Sequence[str], state_lines: list[int], choice_lines: list[int], header: _Header
) -> dict[str, Structure]:
    """Read the lists of rewards, as in "state 0 [1, 0] init" and "action go [0, 2]"."""
    structures = [Structure() for _ in header.structures]
    width = 0
    for numbers, is_state in ((state_lines, True), (choice_lines, False)):
        known: dict[str, list[tuple[int, Written]]] = {}
        for i, number in enumerate(numbers):
            if len(fields := lines[number - 1].split(None, 2)) < 3:
                continue
            if (rest := fields[2]) not in known:
                values = _reward_list(rest, number, header, is_state)
                known[rest] = [(k, r) for k, r in enumerate(values) if r != "0"]
                if values and len(values) != (width := width or len(values)):
                    raise at_line(number, f"earlier lines have {width} rewards, not {len(values)}.")
                structures += [Structure() for _ in range(len(structures), width)]
            for k, value in known[rest]:
                (structures[k].by_state if is_state else structures[k].by_choice)[i] = value
    spaced = len(header.structures) > width  # the space too many stands for nothing
    names = [name or UNNAMED for name in header.structures if name or not spaced]
    if 0 < width < len(names):
        raise InputError(f'"@reward_models" has {len(names)} names, but each list has {width}.')
    names += [f"rew{k}" for k in range(len(names), width)]
    if len(set(names)) < len(names):
        raise InputError("two of the reward models have the same name.")
    return dict(zip(names, structures))


def _check_labels(text: str, number: int, is_state: bool) -> None:
    """Refuse all but a comment and, for a state, its labels."""
    if not is_state and (rest := text.partition("//")[0].strip()):
        raise at_line(number, f"an action's name is one word, but {quoted(rest)} follows it.")
    for word in re.sub(r'"[^"]*"|//.*', " ", text).split():
        if word in INVENTED_STATES:
            raise at_line(
                number,
                f"Storm gives the label {quoted(word)} to a state whose transitions are not the "
                "program's. Export the whole model or, if the label is your own, rename it.",
            )
        if word[0] in "!{":  # an exit rate, or an observation
            raise refusal("ctmc" if word[0] == "!" else "pomdp").within(f"line {number}")
        if word == "action" or not re.fullmatch(r"[^\W\d][^][:]*|\(.*", word):
            raise at_line(
                number,
                f"{quoted(word)} is no label. A state's rewards stand in brackets after its "
                "number, before any label. Put any other label in double quotes.",
            )


def _reward_list(rest: str, number: int, header: _Header, is_state: bool) -> list[str]:
    """Read what follows a state's number or an action's name."""
    if not rest.startswith("["):
        _check_labels(rest, number, is_state)
        return []
    if rest.startswith("[["):
        raise refusal("interval").within(f"line {number}")
    inside, closed, after = rest[1:].partition("]")
    if not closed:
        raise at_line(number, 'the "]" after the rewards is missing.')
    if re.match(r"\s*\[[-0-9./, ]+\]", after):
        raise at_line(number, "write the rewards in one pair of brackets, with commas between.")
    _check_labels(after, number, is_state)
    values = [header.placeholders.get(x, x) for x in map(str.strip, inside.split(","))]
    if any(header.structures) and len(values) > len(header.structures):
        named = len(header.structures)
        raise at_line(number, f'there are {len(values)} rewards for {named} "@reward_models".')
    return values if header.parameters else [checked_number(x, number) for x in values]
