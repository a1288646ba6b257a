"""Gridworlds drawn as text."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactmdp.algebra.numbers import brief_text, kind_of, over_common_denominator
from exactmdp.algebra.rows import Row, make_row, sparse_row
from exactmdp.arguments import NumberLike
from exactmdp.errors import InputError, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Reward, Space
from exactmdp.model.space import STAY
from exactmdp.model.validate.limits import MAX_ENTRIES, MAX_STATES, require_at_most
from exactmdp.model.validate.number_reader import NumberReader

Square = tuple[int, int]

_MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_DIRECTIONS = FrozenMap(_MOVES | {STAY: (0, 0)})
_KINDS = {".": ".", "F": ".", "S": "S", "G": "G", "T": "T", "H": "T", "#": "#"}
_LEGEND = "Use . or F for floor, # for a wall, S for a start, G for a goal, and T or H for a trap."
_LABEL = re.compile(r"r(0|[1-9][0-9]{0,6})c(0|[1-9][0-9]{0,6})")


class GridLayout(NamedTuple):
    """Where a gridworld's states lie and its actions point, as (row, column) from the top left."""

    cells: Mapping[str, Square]
    directions: Mapping[str, Square]
    height: int
    width: int


def grid_layout(kernel: Kernel) -> GridLayout | None:
    """Recover a gridworld's layout from its labels, or return None if it is no gridworld.

    >>> layout = grid_layout(gridworld("S.G"))
    >>> layout.cells["r0c2"], layout.directions["left"]
    ((0, 2), (0, -1))
    """
    cells = {}
    for label, actions in zip(kernel.states, kernel.space.actions):
        match = _LABEL.fullmatch(label)
        if match is None or not all(action in _DIRECTIONS for action in actions):
            return None
        cells[label] = int(match[1]), int(match[2])
    height, width = (max(axis) + 1 for axis in zip(*cells.values()))
    return GridLayout(FrozenMap(cells), _DIRECTIONS, height, width)


def gridworld(
    drawing: str | Sequence[str],
    *,
    discount: NumberLike | None = "9/10",
    slip: NumberLike = 0,
    restart: NumberLike = 0,
    goal_reward: NumberLike = 1,
    trap_reward: NumberLike = -1,
    step_reward: NumberLike = 0,
) -> Kernel:
    """Build the model of a map, given as text or as a list of lines.

    The cell in row 2 and column 0 is the state "r2c0". A move slips to each side with probability
    `slip`, and one into a wall or off the map stays put. Each move earns `step_reward`, plus the
    reward of a goal or trap that it enters; those then hold the agent. With probability `restart`,
    any step from any state goes instead to a start cell, chosen uniformly.

    >>> dict(gridworld(["S.", "#G"], slip="1/10").row("r0c1", "down"))
    {'r0c0': Fraction(1, 10), 'r0c1': Fraction(1, 10), 'r1c1': Fraction(4, 5)}
    """
    cells = _read_map(drawing)
    gamma = None if discount is None else NumberReader().discount(discount)
    motion = _Motion(cells, _chance("slip", slip, Fraction(1, 2)), _chance("restart", restart, 1))
    step = _number("step reward", step_reward)
    prizes = {"G": _number("goal reward", goal_reward), "T": _number("trap reward", trap_reward)}
    earned = [step + prizes.get(kind, 0) for kind in cells.values()]
    labels = tuple(f"r{row}c{column}" for row, column in cells)
    actions = tuple((STAY,) if kind in prizes else tuple(_MOVES) for kind in cells.values())
    rows, rewards = [], []
    for cell, offered in zip(cells, actions):
        for action in offered:
            rows.append(motion.row(cell, _DIRECTIONS[action]))
            paid = ((x, earned[x]) for x in rows[-1].columns if action != STAY and earned[x])
            rewards.append(sparse_row(paid))
    space = Space(labels, actions)
    terminal = frozenset(x for x, a in zip(labels, actions) if a == (STAY,) and not motion.restarts)
    reward = Reward(space, "transition", tuple(rewards))
    return Kernel.from_rows(space, rows, gamma).replace(rewards=reward, terminal=terminal)


class _Motion:
    """The rows of a map, from integer weights for going ahead, slipping and restarting."""

    def __init__(self, cells: Mapping[Square, str], slip: Fraction, restart: Fraction) -> None:
        self._index = dict(zip(cells, range(len(cells))))
        starts = [self._index[cell] for cell, kind in cells.items() if kind == "S" and restart]
        if restart and not starts:
            raise InputError("a restart needs somewhere to go. Mark a start cell with S.")
        require_at_most(4 * len(cells) * (3 + len(starts)), MAX_ENTRIES, "transitions")
        shares = [
            (1 - restart) * (1 - 2 * slip),
            (1 - restart) * slip,
            restart / (len(starts) or 1),
        ]
        (self._ahead, self._aside, jump), self._total = over_common_denominator(shares)
        self.restarts = dict.fromkeys(starts, jump)

    def row(self, cell: Square, direction: Square) -> Row:
        (r, c), (dr, dc) = cell, direction
        weights = Counter(self.restarts)
        here = self._index[cell]
        weights[self._index.get((r + dr, c + dc), here)] += self._ahead
        weights[self._index.get((r + dc, c + dr), here)] += self._aside
        weights[self._index.get((r - dc, c - dr), here)] += self._aside
        columns = sorted(weights)
        return make_row(columns, [weights[x] for x in columns], self._total)


def _number(name: str, value: NumberLike) -> Fraction:
    try:
        return NumberReader().number(value)
    except InputError as error:
        raise error.within(name) from None


def _chance(name: str, value: NumberLike, most: Fraction | int) -> Fraction:
    chance = _number(name, value)
    if not 0 <= chance <= most:
        raise InputError(f"the {name} is {brief_text(chance)}, not between 0 and {most}.")
    return chance


def _read_map(drawing: str | Sequence[str]) -> dict[Square, str]:
    """Return the kind of each cell that is no wall, row by row."""
    lines = drawing.splitlines() if isinstance(drawing, str) else drawing
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise InputError(f"a map is text or a list of lines, not {kind_of(drawing)}.")
    numbered = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
    require_at_most(sum(len(w) for _, words in numbered for w in words), MAX_STATES, "cells")
    spaced = all(len(word) == 1 for _, words in numbered for word in words)
    cells = {}
    for row, (number, words) in enumerate(numbered):
        line, width = "".join(words), len("".join(numbered[0][1]))
        if len(words) > 1 and not spaced:
            raise InputError(f"line {number}: a space is not a cell. {_LEGEND}")
        for column, mark in enumerate(line):
            if mark.upper() not in _KINDS:
                raise InputError(
                    f"line {number}, cell {column + 1}: unknown {quoted(mark)}. {_LEGEND}"
                )
            if mark != "#":
                cells[row, column] = _KINDS[mark.upper()]
        if len(line) != width:
            raise InputError(f"line {number} has {len(line)} cells, but the first row has {width}.")
    if not cells:
        raise InputError(f"the map has no cell to stand on. {_LEGEND}")
    return cells
