"""What a kind of certificate tells the checker about itself."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from .models import Model


class Subject(NamedTuple):
    """What the claims are about: P, or P and Q, and any reward with its expectation on each row."""

    models: list[Model]
    reward: Any
    expected: list[Fraction]


class Rule(NamedTuple):
    """`check` takes the subject and the claims, and yields what they prove or raises `Refused`."""

    check: Callable[[Subject, list[Any]], Iterator[str]]
    models: int  # one or two
    several: bool = False  # there may be more than one claim
    rewarded: bool = False  # P has "rewards", of the shape that the claim's "rewards" names
    symmetric: bool = False  # the question is the same with P and Q exchanged
    undiscounted: bool = False  # the discount may be 1
