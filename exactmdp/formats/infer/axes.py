"""Which axis of a transition array is the action, the state and the next state."""

import re
from typing import Any

import numpy as np

from exactmdp.algebra.numbers import kind_of, to_ratio
from exactmdp.errors import InputError, option

Axes = tuple[int, int, int]
"""The axes of the action, the state and the next state."""

ASS, SAS, SSA = (0, 1, 2), (1, 0, 2), (2, 0, 1)
_CONVENTIONS: dict[Axes, str] = {
    ASS: "ASS (pymdptoolbox)",
    SAS: "SAS (QuantEcon)",
    SSA: "SSA (R's MDPtoolbox)",
}


def read_axes(written: Any) -> Axes:
    """Read an order such as "SAS". The second S is the next state, unless a T or an S' marks it.

    >>> read_axes("SAS"), read_axes("a, s', s")
    ((1, 0, 2), (0, 2, 1))
    """
    text = "".join(map(str, written)) if isinstance(written, list | tuple) else str(written)
    letters = re.sub(r"[\s,()\[\]_>-]", "", re.sub("S['\u2019\u2032]", "T", text.upper()))
    if "T" not in letters:
        letters = "T".join(letters.rsplit("S", 1))
    if sorted(letters) != ["A", "S", "T"]:
        raise InputError(f"the axes are ASS, SAS or SSA, not {kind_of(written)}.")
    return letters.index("A"), letters.index("S"), letters.index("T")


def approximate(array: Any) -> Any:
    """Return an array as floats, with NaN for what is not a number. These only ever guess."""
    if array.dtype.kind in "fiu":
        return array

    def value(entry: Any) -> float:
        try:
            top, bottom = to_ratio(entry)
            return top / bottom
        except (InputError, OverflowError):
            return -np.inf if is_minus_infinity(entry) else np.nan

    known: dict[str, float] = {}
    flat = [
        (known[x] if x in known else known.setdefault(x, value(x))) if type(x) is str else value(x)
        for x in array.ravel().tolist()
    ]
    return np.array(flat, dtype=float).reshape(array.shape)


def is_minus_infinity(value: Any) -> bool:
    """Tell whether a reward marks an unavailable action."""
    if isinstance(value, str):
        return value.strip().lower() in ("-inf", "-infinity", "-.inf", "\u2212inf")
    return isinstance(value, float | np.floating) and value == -np.inf


def agreed_axes(own: Any, given: Any) -> Any:
    """Return the axes that a model states or the caller gives. Both together must agree."""
    if own is not None and given is not None and read_axes(own) != read_axes(given):
        raise InputError(
            f"this model's own axes are {own}, which {option('axes', str(given))} contradicts. "
            "Leave the option out, or correct the model."
        )
    return given if own is None else own


def find_axes(P: Any, R: Any, counts: tuple[int | None, int | None], given: Any) -> Axes:
    """Return the axes that are given, or else the one reading that the shape leaves."""
    n, m = counts
    fitting = [
        axes
        for axes in (_CONVENTIONS if given is None else [read_axes(given)])
        if P.shape[axes[1]] == P.shape[axes[2]]
        and n in (None, P.shape[axes[1]])
        and m in (None, P.shape[axes[0]])
    ]
    if not fitting:
        wanted = "(A,S,S), (S,A,S) or (S,S,A)" if given is None else f"the axes {given}"
        labels = "" if counts == (None, None) else " with the states and actions that are listed"
        raise InputError(f"an array of shape {P.shape} does not fit {wanted}{labels}.")
    if len(fitting) == 1:
        return fitting[0]
    numbers = approximate(P)
    by_middle, by_last = _sums_to_one(numbers, 1), _sums_to_one(numbers, 2)
    if by_middle and not by_last:
        raise InputError(
            f"an array of shape {P.shape} that sums to 1 along its middle axis can be read as "
            f"{_CONVENTIONS[SSA]} or as one matrix for each action whose columns sum to 1. Choose "
            f"with {option('axes', 'SSA')} or {option('axes', 'ATS')}, where T is the next state."
        )
    if by_last and not by_middle:
        fitting.remove(SSA)
    cubes = [P, R] if getattr(R, "shape", None) == P.shape else [P]
    if any(not np.array_equal(x, x.transpose(axes)) for axes in fitting for x in cubes):
        raise InputError(
            f"an array of shape {P.shape} can be read as "
            f"{' or '.join(_CONVENTIONS[axes] for axes in fitting)}, and these differ. Choose with "
            f"{' or '.join(option('axes', _CONVENTIONS[axes][:3]) for axes in fitting)}."
        )
    return ASS


def _sums_to_one(P: Any, axis: int) -> bool:
    """Tell whether every line along an axis could be a rounded distribution, or is left out."""
    with np.errstate(all="ignore"):
        sums = np.nansum(P, axis=axis, dtype=float)
    return bool(((abs(sums - 1) <= 0.05) | (sums == 0)).all())
