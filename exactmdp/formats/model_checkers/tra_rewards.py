"""The reward files of the explicit format: PRISM's .srew and .trew, and Storm's .rew."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from exactmdp.errors import InputError, listed, quoted
from exactmdp.formats.files import Source, extension_of, without_compression
from exactmdp.formats.model_checkers.lines import (
    at_line,
    check_count,
    checked_number,
    lines_of,
    read_index,
)
from exactmdp.formats.model_checkers.listing import Listing, Structure
from exactmdp.formats.model_checkers.tra_lines import first_line, read_choices, read_counts

_OTHER_MODEL = "Does the file belong to another model?"
_NAMED = re.compile(r'#\s*reward[ _-]*structure\b(?:[^"]*"([^"]+)"|[ \t:=]*(.*))', re.IGNORECASE)


@dataclass(frozen=True)
class RewardFile:
    """The lines of a reward file, and the extension that says what they hold."""

    lines: Sequence[str]
    extension: str
    by_state: bool
    name: str
    """The name of the structure, if a comment gives it."""

    @classmethod
    def read(cls, data: bytes, path: Source) -> "RewardFile":
        """Split a file into lines. Storm's is empty if every reward is 0."""
        name, extension = without_compression(os.fspath(path)).lower(), extension_of(path)
        lines = lines_of(data) if data.strip() or extension != ".rew" else []
        by_state = name.endswith((".srew", ".state.rew"))
        if extension == ".rew" and not name.endswith((".state.rew", ".trans.rew")):
            by_state = _width(lines) < 3
        return cls(lines, extension, by_state, _structure_name(lines))

    def add_to(
        self, structure: Structure, model: Listing, indices: Callable[[int], Sequence[int]]
    ) -> None:
        """Fill in the rewards. `indices` gives the numbers under which a state's choices go."""
        at, counts, by_state = first_line(self.lines), [], self.by_state
        if self.extension == ".rew":
            chain = _width(self.lines) == 3
        else:
            wanted = "the counts of states and of rewards"
            counts = read_counts(self.lines, at, (2,) if by_state else (2, 3), wanted)
            chain, at = len(counts) == 2, at + 1
            if counts[0] != len(model.states):
                sizes = f"{counts[0]:,} states, but the model has {len(model.states):,}"
                raise at_line(at, f"the header says {sizes}. {_OTHER_MODEL}")
        if by_state:
            found = self._add_states(structure, len(model.states), at)
        else:
            if chain and len(model.rows) > len(model.states):
                problem = "these are a Markov chain's rewards, but the model has choices."
                raise at_line(first_line(self.lines) + 1, f"{problem} {_OTHER_MODEL}")
            if len(counts) == 3 and not _could_count(counts[1], model):
                sizes = f"{counts[1]:,} choices, but the model has {len(model.rows):,}"
                raise at_line(at, f"the header says {sizes}. {_OTHER_MODEL}")
            found = self._add_transitions(structure, model, indices, at, chain)
        if counts:
            check_count(counts[-1], found, "rewards")

    def _add_states(self, structure: Structure, size: int, at: int) -> int:
        found: dict[int, str] = {}
        for number, line in enumerate(self.lines[at:], at + 1):
            if not (fields := line.partition("#")[0].split()):
                continue
            if len(fields) != 2:
                raise at_line(number, f"expected a state and a reward, found {quoted(line)}.")
            if (s := read_index(fields[0], size, "state", number)) in found:
                raise at_line(number, f"state {s} is listed twice.")
            found[s] = checked_number(fields[1], number)
        if self.extension == ".rew" and len(found) > 1:
            (first, amount), *others = found.items()
            if amount == str(len(others)) and first > max(others)[0]:
                raise at_line(
                    at + 1,
                    "this could be a reward or PRISM's header. Put the states in ascending order, "
                    "or give a file with a header the extension .srew.",
                )
        structure.by_state.update(found)
        return len(found)

    def _add_transitions(
        self,
        structure: Structure,
        model: Listing,
        indices: Callable[[int], Sequence[int]],
        at: int,
        chain: bool,
    ) -> int:
        size = len(model.states)
        choices = read_choices(
            self.lines, at, chain, model.states, lambda s: len(indices(s)) if s < size else 0
        )
        for s, k, label, paid, line in zip(*choices):
            if s >= size or k not in (own := indices(s)):
                raise at_line(line, f"state {s} has no choice {k}. {_OTHER_MODEL}")
            c = model.starts[s] + own.index(k)
            if label and label not in (model.labels[c], model.labels[c].partition("#")[0]):
                problem = f"choice {k} of state {s} does not have the label {quoted(label)}."
                raise at_line(line, f"{problem} {_OTHER_MODEL}")
            if not paid.keys() <= model.rows[c].keys():
                target = quoted(next(x for x in paid if x not in model.rows[c]))
                problem = f"choice {k} of state {s} does not lead to state {target}."
                raise at_line(line, f"{problem} {_OTHER_MODEL}")
            for value in set(paid.values()):
                checked_number(str(value), line)
            structure.by_transition[c] = paid
        return sum(map(len, choices.rows))


def _structure_name(lines: Sequence[str]) -> str:
    """Return the one name that the comments give, or nothing."""
    found = filter(None, (_NAMED.search(line) for line in lines if "#" in line))
    names = sorted({(x[1] or x[2]).strip(" \t\r'\"“”") for x in found} - {""})
    if len(names) > 1:
        raise InputError(
            f"the comments name the reward structures {listed(names)}. Give each a file of its own."
        )
    return "".join(names)


def _width(lines: Sequence[str]) -> int:
    """Count the fields of the first line that has any."""
    return len("".join(lines[first_line(lines) :][:1]).partition("#")[0].split())


def _could_count(stated: int, model: Listing) -> bool:
    """Tell whether a count of choices fits a model, whose loops may have been added to it."""
    firsts = zip(model.states, map(model.rows.__getitem__, model.starts[:-1]))
    loops = (row.keys() == {state} for state, row in firsts)
    return stated == len(model.rows) or 0 < len(model.rows) - stated <= sum(loops)
