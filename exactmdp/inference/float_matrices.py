"""A kernel as a dense matrix of floats. It needs only numpy: scipy is slow to import."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactmdp.algebra.rows import Row
from exactmdp.model.space import Space


def bellman_floats(space: Space, rows: Sequence[Row], gamma: float) -> Any:
    """Return E - gamma * rows."""
    matrix = np.eye(len(space.states))[list(space.owners)]
    for line, (columns, numerators, denominator) in zip(matrix, rows):
        line[list(columns)] -= [gamma * (x / denominator) for x in numerators]
    return matrix
