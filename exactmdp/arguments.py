"""The types of what users pass in, for their type checkers."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, SupportsFloat


class Array(Protocol):
    """A numpy array, or a scipy, sympy or flint matrix."""

    def tolist(self) -> Any: ...


Label = str | int
NumberLike = str | SupportsFloat
"""Text such as "1/3", or a Python, flint, sympy or numpy number."""

Labelled = Mapping[Any, Any] | list[Any] | tuple[Any, ...] | Array
"""Values by label, or listed in the model's order."""

RewardLike = Labelled
PolicyLike = Labelled
StartLike = Label | Labelled
MatrixLike = Sequence[Sequence[Any]] | Array
StateMatrixLike = MatrixLike | Mapping[Any, Mapping[Any, Any]]

Settings = Mapping[Any, NumberLike] | str
"""Values for parameters, as {"p": "1/3"} or "p=1/3"."""
Ranges = Mapping[Any, Sequence[NumberLike | None]]
"""The [low, high] of each parameter, with None for an open end."""

TerminalRule = Literal["once", "forever"]
"""How a reward at a terminal state is paid."""
