"""Measuring H = G - E, the advantages that optimal actions reveal. All of this is guessing.

The first actions are the base policy. Pay 1 at the state x, give each state one rival action with
a premium, and put the other actions out of reach. Every state is at a tie exactly when the premiums
are column x of H, on the rivals' rows. So all the premiums move at once against the answers.
"""

from math import ceil, log2
from typing import Any

import numpy as np

from exactmdp.inference.dialogue import Dialogue

_FIRST_STEP = 0.5
_FACTORS = np.array([0.5, 0.8, 1.0, 1.3])
"""What a step is multiplied by, on the first, second and later moves in one direction.

Faster growth makes the premiums of nearly deterministic kernels chase each other without end.
"""
_LAG = 100  # no step may be more than this many times smaller than the largest
FINEST = 2.0**-42
"""The smallest step that doubles can usefully carry."""


class Survey:
    """The current estimate of H, which `refine` improves."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        space = dialogue.space
        self._gamma = gamma = float(dialogue.gamma)
        self._base = np.array(space.starts[:-1])
        self._owners = np.array(space.owners)
        counts = np.diff(space.starts)
        self._rivals = [self._base[counts > j] + j for j in range(1, counts.max())]
        self._cost = 2.0 ** ceil(log2(4 / (1 - gamma) ** 2))
        self._patience = 60 + ceil(4 / (1 - gamma) ** 0.75)
        self._scale = np.array([float(1 / share) for share in dialogue.shares])
        shape = len(space.owners), len(space.states)
        self.estimate = np.zeros(shape)
        self._steps = np.full(shape, _FIRST_STEP)
        self._runs = np.zeros(shape, int)  # the signed number of moves in the same direction

    def refine(self, precision: float) -> None:
        """Ask until every step is below `precision`, or a column has had its share of queries."""
        for rivals in self._rivals:
            for x in range(len(self._base)):
                self._column(rivals, x, precision)

    def _column(self, rivals: Any, x: int, precision: float) -> None:
        premiums, steps, runs = (a[rivals, x] for a in (self.estimate, self._steps, self._runs))
        owners, reach = self._owners[rivals], self._gamma / (1 - self._gamma)
        paid = (self._owners == x) - float(x == self._dialogue.anchor)
        reward = np.full(len(paid), -self._cost)
        reward[self._base] = paid[self._base]
        bits = min(ceil(-log2(precision)) + 10, 52 - ceil(log2((1 + reach) * self._scale.max())))
        status = f"measuring to within {precision:.0e}"
        for _ in range(self._patience):
            if steps.max() < precision:
                break
            reward[rivals] = paid[rivals] + premiums
            units = list(map(int, np.rint(np.ldexp(reward * self._scale, bits)).tolist()))
            answer = np.array(self._dialogue.ask("measure", units, bits, status).answer)
            moves = np.where(answer[owners] == rivals, -1, 1)
            runs = np.where(moves * runs > 0, runs + moves, moves)
            steps *= _FACTORS[np.minimum(np.abs(runs), len(_FACTORS)) - 1]
            steps = np.clip(steps, steps.max() / _LAG, reach / 2)
            premiums = np.clip(premiums + moves * steps, -reach, reach)
        self.estimate[rivals, x], self._steps[rivals, x] = premiums, steps
        self._runs[rivals, x] = runs
