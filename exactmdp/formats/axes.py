"""Which axis of a transition array is the action, the state and the next state."""

from typing import Any

import numpy as np

from exactmdp.algebra.numbers import kind_of, to_ratio
from exactmdp.errors import InputError

Axes = tuple[int, int, int]
"""The axes of the action, the state and the next state."""

_CONVENTIONS: dict[Axes, str] = {
    (0, 1, 2): "ASS (pymdptoolbox)",
    (1, 0, 2): "SAS (QuantEcon)",
    (2, 0, 1): "SSA (R's MDPtoolbox)",
}


def read_axes(written: Any) -> Axes:
    """Read an order such as "SAS". The second S is the next state, unless a T or an S' marks it.

    >>> read_axes("SAS"), read_axes("a, s', s")
    ((1, 0, 2), (0, 2, 1))
    """
    text = "".join(map(str, written)) if isinstance(written, list | tuple) else str(written)
    letters = "".join(filter(str.isalpha, text.upper().replace("S'", "T")))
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


def find_axes(P: Any, R: Any, counts: tuple[int | None, int | None], given: Any) -> Axes:
    """Return the axes that are given, or else the one reading that shapes and row sums leave."""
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
    if len(fitting) > 1:
        numbers, rewards = approximate(P), None if R is None else approximate(R)
        fitting = [axes for axes in fitting if _sums_fit(numbers, rewards, axes)] or fitting
    cubes = [P] if R is None or R.ndim < 3 else [P, R]
    if any(
        not np.array_equal(x.transpose(fitting[0]), x.transpose(a))
        for a in fitting[1:]
        for x in cubes
    ):
        raise InputError(
            f"an array of shape {P.shape} can be read as "
            f"{' or '.join(_CONVENTIONS[axes] for axes in fitting)}, and these differ. "
            "Choose one with --axes (axes= in Python)."
        )
    return fitting[0]


def _sums_fit(P: Any, R: Any, axes: Axes) -> bool:
    """Tell whether every row could be a rounded distribution, or one that is left out."""
    with np.errstate(all="ignore"):
        sums = P.transpose(axes).sum(axis=2, dtype=float)
        fits = (abs(sums - 1) <= 0.05) | (sums == 0)
    if R is not None and R.shape == sums.T.shape:
        fits |= np.isneginf(R.T)
    elif R is not None and R.shape == P.shape:
        fits |= np.isneginf(R.transpose(axes)).any(axis=2)
    return bool(fits.all())
