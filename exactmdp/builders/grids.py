"""Gridworlds drawn as text."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import kind_of, over_common_denominator
from exactmdp.algebra.rows import make_row, sparse_row
from exactmdp.arguments import NumberLike, Ranges, Settings
from exactmdp.builders.grid_numbers import read_number
from exactmdp.errors import InputError, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel, Reward, Space
from exactmdp.model.parameters import Range, Symbolic, read_settings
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
    parameters: Ranges | None = None,
    set: Settings | None = None,
) -> Kernel:
    """Build the model of a map, given as text or as a list of lines.

    The cell in row 2 and column 0 is the state "r2c0". A move slips to each side with probability
    `slip`, and one into a wall or off the map stays put. Each move earns `step_reward`, plus the
    reward of a goal or trap that it enters; those then hold the agent. With probability `restart`,
    any step from any state goes instead to a start cell, chosen uniformly.

    Any of the numbers may be an expression. A name that `parameters` gives no range takes the
    widest that makes a model.

    >>> dict(gridworld(["S.", "#G"], slip="1/10").row("r0c1", "down"))
    {'r0c0': Fraction(1, 10), 'r0c1': Fraction(1, 10), 'r1c1': Fraction(4, 5)}
    """
    cells = _read_map(drawing)
    given = {"slip": slip, "restart": restart, "step reward": step_reward}
    given |= {"goal reward": goal_reward, "trap reward": trap_reward}
    given |= {} if discount is None else {"discount": discount}
    ranges: Mapping[str, Range] = {}
    reader = NumberReader()
    if parameters or any(map(_may_name, given.values())):
        from exactmdp.builders.grid_parameters import read_formulas

        numbers, ranges = read_formulas(given, parameters, read_settings(set), reader)
    else:
        numbers = {name: read_number(name, value, reader) for name, value in given.items()}
    motion = _Motion(cells, numbers["slip"], numbers["restart"], bool(ranges))
    prizes = {"G": numbers["goal reward"], "T": numbers["trap reward"]}
    amounts = {kind: numbers["step reward"] + prizes.get(kind, 0) for kind in {*cells.values()}}
    earned = [amounts[kind] for kind in cells.values()]
    labels = tuple(f"r{row}c{column}" for row, column in cells)
    actions = tuple((STAY,) if kind in prizes else tuple(_MOVES) for kind in cells.values())
    rows: list[Any] = []
    rewards: list[Any] = []
    for cell, offered in zip(cells, actions):
        for action in offered:
            rows.append(motion.row(cell, _DIRECTIONS[action]))
            reached = [x for x, _ in rows[-1]] if ranges else rows[-1].columns
            paid = [(x, earned[x]) for x in reached if action != STAY and earned[x]]
            rewards.append(tuple(paid) if ranges else sparse_row(paid))
    space = Space(labels, actions)
    terminal = frozenset(x for x, a in zip(labels, actions) if a == (STAY,) and not motion.restarts)
    kernel = Kernel.from_rows(space, rows, numbers.get("discount"))
    kernel = kernel.replace(terminal=terminal, notes=reader.notes())
    if not ranges:
        return kernel.replace(rewards=Reward(space, "transition", tuple(rewards))).subs(set)
    reward = Reward(space, "transition", Symbolic.holding(rewards, ranges), final=False)
    formulas = Symbolic.holding(rows, ranges)
    kernel = kernel.replace(rows=formulas, rewards=reward, parameters=FrozenMap(ranges))
    return kernel.subs(set) if set else kernel.checked()


class _Motion:
    """The rows of a map, from weights for going ahead, slipping and restarting.

    The weights are integers over one denominator, or else expressions.
    """

    def __init__(
        self, cells: Mapping[Square, str], slip: Any, restart: Any, symbolic: bool
    ) -> None:
        self._index = dict(zip(cells, range(len(cells))))
        starts = [self._index[cell] for cell, kind in cells.items() if kind == "S" and restart]
        if restart and not starts:
            raise InputError("a restart needs somewhere to go. Mark a start cell with S.")
        require_at_most(4 * len(cells) * (3 + len(starts)), MAX_ENTRIES, "transitions")
        shares: list[Any] = [
            (1 - restart) * (1 - 2 * slip),
            (1 - restart) * slip,
            restart / (len(starts) or 1),
        ]
        self._total = 0
        if not symbolic:
            shares, self._total = over_common_denominator(shares)
        self._ahead, self._aside, jump = shares
        self.restarts = dict.fromkeys(starts, jump)

    def row(self, cell: Square, direction: Square) -> Any:
        (r, c), (dr, dc) = cell, direction
        weights = Counter(self.restarts)
        here = self._index[cell]
        weights[self._index.get((r + dr, c + dc), here)] += self._ahead
        weights[self._index.get((r + dc, c + dr), here)] += self._aside
        weights[self._index.get((r - dc, c - dr), here)] += self._aside
        columns = sorted(weights)
        if not self._total:
            return tuple([(x, weights[x]) for x in columns if weights[x]])
        return make_row(columns, [weights[x] for x in columns], self._total)


def _may_name(value: Any) -> bool:
    """Tell whether a value has a letter that belongs to no number."""
    text = value if isinstance(value, str) else ""
    named = re.search(
        r"[^\W\d\xbc-\xbe\u2150-\u215e]",
        re.sub(r"(?i)[0-9.]e[-+]?[0-9]|\b(nan|inf(inity)?)\b", "", text),
    )
    return bool(named or getattr(value, "free_symbols", None) or hasattr(value, "quotient"))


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
