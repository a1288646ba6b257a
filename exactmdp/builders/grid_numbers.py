"""The numbers of a gridworld: its slip, restart, rewards and discount."""

from fractions import Fraction
from typing import Any

from exactmdp.algebra.numbers import brief_text
from exactmdp.errors import InputError
from exactmdp.model.validate.number_reader import NumberReader

MOST = {"slip": Fraction(1, 2), "restart": Fraction(1)}
"""The upper limit of each chance."""


def read_number(name: str, value: Any, reader: NumberReader) -> Fraction:
    """Read one of the numbers, which must lie within its limits."""
    if name == "discount":
        return reader.discount(value)
    try:
        number = reader.number(value)
    except InputError as error:
        raise error.within(name) from None
    if name in MOST and not 0 <= number <= MOST[name]:
        raise InputError(f"the {name} is {brief_text(number)}, not between 0 and {MOST[name]}.")
    return number
