"""Explicit models in PRISM's and Storm's dialects: a .tra file, and the files beside it."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import Any, NoReturn

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.documents import CheckerModel, IndexedReward
from exactmdp.formats.files import Source, decompressed, errors_in, read_bytes
from exactmdp.formats.infer.locales import may_sum_to_1
from exactmdp.formats.model_checkers.lines import (
    at_line,
    check_count,
    is_count,
    lines_of,
    read_index,
)
from exactmdp.formats.model_checkers.listing import UNNAMED, Distribution, Listing, Structure
from exactmdp.formats.model_checkers.model_types import is_chain, refusal
from exactmdp.formats.model_checkers.parametric import sortable
from exactmdp.formats.model_checkers.tra_companions import (
    Companion,
    companions,
    extends_name,
    namesake,
    state_names,
    tag_of,
)
from exactmdp.formats.model_checkers.tra_lines import Choices, first_line, read_choices, read_counts
from exactmdp.formats.model_checkers.tra_rewards import RewardFile
from exactmdp.formats.named_rewards import cost_names
from exactmdp.formats.options import Options
from exactmdp.formats.parts import ModelParts
from exactmdp.formats.unspread_rewards import UNSPREAD, other_successors
from exactmdp.model import Kernel
from exactmdp.model.space import Space
from exactmdp.model.validate.limits import MAX_ENTRIES, MAX_STATES, require_at_most

_PERHAPS_RATES = (
    "the rows do not all sum to 1. If the numbers are rates, this is a continuous-time model "
    "(CTMC), which exactmdp does not read."
)
_ODD_NUMBERS = "the choices of some state are not numbered 0, 1, 2 and so on."


@dataclass(frozen=True)
class _Explicit(CheckerModel):
    listing: Listing
    indices: list[int]
    """The number under which the file lists each choice."""
    could_be_rates: bool

    def indices_at(self, state: int) -> list[int]:
        return self.indices[self.listing.starts[state] : self.listing.starts[state + 1]]

    def parts(self, options: Options) -> ModelParts:
        rows = (map(str, row.values()) for row in self.listing.rows)
        if self.could_be_rates and options.get("normalize") and not all(map(may_sum_to_1, rows)):
            raise InputError(
                f"{_PERHAPS_RATES} If they are counts, start the file with # Transitions (DTMC)."
            )
        listing = sortable(self.listing, (), options)
        return listing.parts(doubt=_PERHAPS_RATES if self.could_be_rates else "")


def read(path: Source, data: bytes) -> _Explicit:
    """Read a .tra file, with the state names and rewards of the files beside it."""
    beside, strays = companions(path)
    names_file = next((x.path for x in beside if x.extension == ".sta"), None)
    names: list[str] = []
    if names_file:
        with errors_in(names_file):
            names = state_names(_content(names_file))
    lines = lines_of(data)
    try:
        choices, size, could_be_rates = _transitions(lines, names)
    except InputError:
        if not names:
            raise
        # Without the names, the file shows whether the fault is its own.
        choices, size, could_be_rates = _transitions(lines, ())
        if len(names) == size:
            raise
    if names_file and len(names) != size:
        raise InputError(
            f"{names_file}: it names {len(names):,} states, but the model has {size:,}. Is it cut "
            "short, or another model's?"
        )
    notes: list[str] = []
    states = names or list(map(str, range(size)))
    choices = _with_loops(choices, states, notes)
    rows, labels = choices.rows, choices.labels
    # An export with variables and labels comes from a program, whose choices have no order.
    if "" in labels and not (names and any(labels)):
        unlabelled = [s for s, label in zip(choices.owners, labels) if not label]
        if (names or any(labels)) and len(set(unlabelled)) < len(unlabelled):
            notes.append(
                "choices without a label go by their numbers, which can differ between two "
                "exports of one model."
            )
        labels = [label or str(k) for label, k in zip(labels, choices.indices)]
    counts = Counter(choices.owners)
    starts = list(accumulate(map(counts.__getitem__, range(size)), initial=0))
    # The numbers ascend, so a state's last one shows a gap. Labels would hide it.
    if any(choices.labels) and any(choices.indices[b - 1] >= b - a for a, b in pairwise(starts)):
        notes.append(_ODD_NUMBERS)
    listing = Listing(states, starts, labels, rows, lines=choices.lines, notes=notes)
    model = _Explicit(listing, choices.indices, could_be_rates)
    _add_rewards(model, [x for x in beside if x.extension != ".sta"])
    if beside:
        notes.append(f"also read {listed(os.path.basename(x.path) for x in beside)}.")
    if apart := [x.tag for x in beside if x.is_apart]:
        notes.append(
            f"kept {listed(apart)} apart from the other rewards. To add up a file of state rewards "
            "and one of transition rewards, give both the name of the .tra file."
        )
    if strays:
        notes.append(
            f"did not read {listed(strays)}. Pass it as {option('reward')} if it is a whole reward."
        )
    return model


def _content(path: str) -> bytes:
    return decompressed(path, read_bytes(path))


def _transitions(lines: Sequence[str], names: Sequence[str]) -> tuple[Choices, int, bool]:
    """Return the choices, the number of states, and whether the file could hold rates."""
    at = first_line(lines)
    declared = re.search(r"(?i)#\s*transitions\s*\(\s*(\w+)\s*\)", "\n".join(lines[:at]))
    if declared:
        is_chain(declared[1])

    def checked(markov: bool) -> bool:
        if declared and is_chain(declared[1]) != markov:
            raise at_line(at + 1, f"this header does not fit the type {declared[1]} above it.")
        return markov

    if word := re.fullmatch(r"\s*([A-Za-z]\w*)\s*(#.*)?", lines[at] if at < len(lines) else ""):
        try:
            markov = is_chain(word[1])
        except InputError as error:
            raise error.within(f"line {at + 1}") from None
        choices = read_choices(lines, at + 1, checked(markov), names)
        return choices, _size_without_header(choices), False
    if _has_observations(lines[at : at + 2]):
        raise refusal("pomdp")
    wanted = 'the counts of states, choices and transitions, or the word "mdp"'
    size, *counts = read_counts(lines, at, (2, 3), wanted)
    require_at_most(size, MAX_STATES, "states")
    require_at_most(counts[-1], MAX_ENTRIES, "entries")
    choices = read_choices(lines, at + 1, checked(len(counts) == 1), names)
    check_count(counts[-1], sum(map(len, choices.rows)), "transitions")
    if len(counts) == 2:
        check_count(counts[0], len(choices.rows), "choices")
    if choices.owners:
        read_index(str(choices.owners[-1]), size, "state", choices.lines[-1])
    return choices, size, len(counts) == 1 and not declared


def _has_observations(lines: Sequence[str]) -> bool:
    """Tell whether four counts are followed by a line that holds an observation."""
    first, second = [*(line.split() for line in lines), [], []][:2]
    return len(first) == 4 and len(second) > 4 and all(map(is_count, [*first, second[4]]))


def _size_without_header(choices: Choices) -> int:
    """Count the states. With no header, a last state that has no lines means a file cut short."""
    if not choices.rows:
        raise InputError("the file lists no transitions. Is it cut short?")
    size = choices.owners[-1] + 1
    require_at_most(size, MAX_STATES, "states")
    beyond = {x for x in set(chain.from_iterable(choices.rows)) if is_count(x) and int(x) >= size}
    if beyond:
        last = max(beyond, key=int)
        raise at_line(
            next(line for line, row in zip(choices.lines, choices.rows) if last in row),
            f"this choice leads to state {last}, but the file ends with state {size - 1}. Is it "
            f"cut short? If state {last} is absorbing, list its loop.",
        )
    return size


def _with_loops(choices: Choices, states: Sequence[str], notes: list[str]) -> Choices:
    """Let each state without a choice stay where it is, as PRISM and Storm do."""
    if len(listed_states := set(choices.owners)) == len(states):
        return choices
    stuck = [s for s in range(len(states)) if s not in listed_states]
    notes.append(
        f"{len(stuck):,} of the states, such as {quoted(states[stuck[0]])}, have no choice, and "
        'stay where they are under the action "0".'
    )
    merged = list(zip(*choices))
    merged += [(s, 0, "", {states[s]: "1"}, 0) for s in stuck]
    columns: list[Any] = [*map(list, zip(*sorted(merged, key=lambda choice: choice[0])))]
    return Choices(*columns)


def _add_rewards(model: _Explicit, files: Sequence[Companion]) -> None:
    """Read the structures. A state file and a transition file of one name add up."""
    contents = []
    for file in files:
        with errors_in(file.path):
            contents.append(RewardFile.read(_content(file.path), file.path))
    named = {file.tag: x.name for file, x in zip(files, contents) if x.name}
    seen: dict[tuple[str, bool], str] = {}
    for file, content in zip(files, contents):
        name = content.name or named.get(file.tag) or file.tag or UNNAMED
        if file.is_apart:  # under a name that no other structure has
            name = f"{content.name}@{file.tag}" if content.name else file.tag
        elif cost_names([file.tag]) and not cost_names([name]):
            name = f"{name}@{file.tag}"
        if (other := seen.setdefault((name, content.by_state), file.path)) != file.path:
            raise InputError(
                f"{other} and {file.path} both hold the reward structure {quoted(name)}. Move "
                "one of them away."
            )
        with errors_in(file.path):
            structure = model.listing.structures.setdefault(name, Structure())
            content.add_to(structure, model.listing, model.indices_at)


def read_reward(path: Source, data: bytes) -> IndexedReward:
    """Read a reward file by itself."""
    return _LoneReward(path, RewardFile.read(data, path))


@dataclass(frozen=True)
class _LoneReward(IndexedReward):
    path: Source
    content: RewardFile

    def parts(self, options: Options) -> NoReturn:
        """Refuse to stand for a model."""
        raise InputError(
            f"this file holds only a reward. Give the .tra file as the model, or pass this one as "
            f"{option('reward')}."
        )

    def labelled(
        self, kernels: Sequence[Kernel], options: Options, remarks: list[str]
    ) -> dict[str, Any]:
        """Take the numbers for those of the file's own .tra if it has one, else for the model's."""
        kernel, tag = kernels[0], tag_of(self.path)
        if not kernel.minimize and (costs := cost_names([self.content.name, tag])):
            name = self.content.name or tag
            first = f" start it with the line # Reward structure {quoted(name)},"
            raise InputError(
                f"{quoted(costs[0])} would be maximized, though its name suggests a cost. Put the "
                "file beside the .tra file, under the same name,"
                f"{'' if self.content.name else first} and pick it with "
                f"{option('reward_structure', f'min:{name}')} in place of {option('reward')}."
            )
        model = self._own_model(kernels, options) or self._in_order_of(kernels, remarks)
        listing = model.listing
        self.content.add_to(structure := Structure(), listing, model.indices_at)
        listing.notes.clear()
        reward = listing.reward(structure)
        if UNSPREAD in listing.notes:
            remarks.append(UNSPREAD)
            for i, ((state, action), row) in enumerate(zip(kernel.space.pairs(), kernel.rows)):
                if any(kernel.states[c] not in reward[state][action] for c in row.columns):
                    raise other_successors(kernel.space.place(i))
        return reward

    def _differ(self, first: Space, second: Space) -> bool:
        """Tell whether this file's numbers mean different things in two orders."""
        return first.states != second.states if self.content.by_state else first != second

    def _own_model(self, kernels: Sequence[Kernel], options: Options) -> _Explicit | None:
        if (path := namesake(self.path, ".tra")) is None:
            return None
        with errors_in(path):
            model = read(path, _content(path))
        listing, space = sortable(model.listing, (), options), kernels[0].space
        spans = pairwise(listing.starts)
        own = Space(tuple(listing.states), tuple(tuple(listing.actions[a:b]) for a, b in spans))
        # Variables tell the states apart, and a reward by state needs no more.
        suffices = self.content.by_state and not is_count(own.states[0])
        if {*own.states} != {*space.states} if suffices else own.mismatches(space, ("", "")):
            raise InputError(
                f"its numbers are those of {path}, whose states or actions are not this model's. "
                "Export that file again or, if they follow this model's order, give the reward "
                "file another name."
            )
        rivals = (x for x in kernels if self._differ(own, x.own_space) and _has_numbered_states(x))
        if extends_name(self.path, path) and any(rivals):
            raise InputError(
                f"its numbers could be those of {path} or this model's, which are in another "
                "order. Give it exactly the name of that file, but for the extension, or a name "
                "that starts differently."
            )
        return replace(model, listing=listing)

    def _other_states(self, space: Space) -> str | None:
        """Return the .sta file after which this one is named, if it disagrees with the model."""
        if (path := namesake(self.path, ".sta")) is None:
            return None
        with errors_in(path):
            return None if tuple(state_names(_content(path))) == space.states else path

    def _in_order_of(self, kernels: Sequence[Kernel], remarks: list[str]) -> _Explicit:
        kernel, space = kernels[0], kernels[0].space
        indices = [k for actions in space.actions for k in range(len(actions))]
        numbered = (x for x in space.actions if all(map(is_count, x)))
        if not _has_numbered_states(kernel):
            doubt = "states by number, and this model may have them in another order"
        elif any(self._differ(space, x.own_space) for x in kernels):
            doubt = "states and choices by number, and the two models number them differently"
        elif not is_count(space.states[0]) and (other := self._other_states(space)):
            doubt = f"states by number, and {other} numbers them otherwise than this model"
        elif not self.content.by_state and (
            any([*map(int, x)] != [*range(len(x))] for x in numbered)
            or any(_ODD_NUMBERS in note for x in kernels for note in x.notes)
        ):
            doubt = "choices by number, and this model's actions are numbered otherwise"
        else:
            remarks.append("its numbers are taken to follow the order of the model's own file.")
            successors = (map(space.states.__getitem__, row.columns) for row in kernel.rows)
            rows: list[Distribution] = [dict.fromkeys(row, "") for row in successors]
            labels = list(chain.from_iterable(space.actions))
            return _Explicit(Listing(space.states, space.starts, labels, rows), indices, False)
        raise InputError(
            f"it gives the {doubt}. Export the .tra and .sta files beside it under the same name, "
            "or name the states in a JSON or CSV reward file."
        )


def _has_numbered_states(kernel: Kernel) -> bool:
    """Tell whether a model's own file gives its k-th state the number k."""
    is_named = any(re.search(r"also read .*\.sta\b", note) for note in kernel.notes)
    return is_named or kernel.own_space.states == tuple(map(str, range(len(kernel.states))))
