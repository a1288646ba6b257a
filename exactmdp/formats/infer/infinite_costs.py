"""The infinite cost, which bars an action in an array as the reward -inf does."""

from math import inf
from typing import Any

import numpy as np

from exactmdp.errors import InputError
from exactmdp.formats.infer.axes import is_minus_infinity

_WRONG_SIGN = (
    'under "objective": "minimize", a cost of -inf would be the best of all. To rule an action '
    "out, give it the cost inf."
)


def with_barred(costs: Any) -> Any:
    """Return costs with -inf, the mark of an unavailable action, in place of each inf."""
    if type(costs) in (list, tuple):
        return type(costs)(map(with_barred, costs))
    if type(costs) is dict:
        return {label: with_barred(cost) for label, cost in costs.items()}
    if hasattr(costs, "tocsr"):
        costs = costs.tocsr(copy=True)
        costs.data = with_barred(costs.data)
    elif isinstance(costs, np.ndarray) and costs.dtype.kind == "O":
        return np.frompyfunc(with_barred, 1, 1)(costs)
    elif isinstance(costs, np.ndarray) and costs.dtype.kind == "f":
        if (costs == -inf).any():
            raise InputError(_WRONG_SIGN)
        costs = costs.copy()
        costs[costs == inf] = -inf
    elif is_minus_infinity(costs):
        raise InputError(_WRONG_SIGN)
    elif isinstance(costs, str | float | np.floating):
        return -inf if is_minus_infinity("-" + str(costs).strip().removeprefix("+")) else costs
    return costs
