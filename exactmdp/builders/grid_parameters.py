"""The numbers of a gridworld as expressions, and the ranges of their names."""

from collections.abc import Mapping
from typing import Any

from exactmdp.algebra.expressions import Expression
from exactmdp.algebra.grammar import names_in
from exactmdp.builders.grid_numbers import MOST, read_number
from exactmdp.errors import InputError
from exactmdp.model.parameters import Range, read_ranges, values_in
from exactmdp.model.validate.domains import Demand, require_point, valid_ranges
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.symbols import SymbolReader


def read_formulas(
    given: Mapping[str, Any], parameters: Any, settings: Mapping[str, Any], reader: NumberReader
) -> tuple[dict[str, Any], dict[str, Range]]:
    """Read each number as an expression. A name that is not declared gets its widest range."""
    declared = read_ranges(parameters or {}, reader)
    named = (name for value in given.values() for name in names_in(str(value)))
    ranges = read_ranges(dict.fromkeys(named, (None, None)) | declared)
    symbols = SymbolReader(ranges, reader)
    found: dict[str, Any] = {}
    demands: dict[Demand, str] = {}
    for name, written in given.items():
        try:
            found[name] = value = symbols.read(written)
        except InputError as error:
            raise error.within(name) from None
        if not value.names:
            number = read_number(name, value.constant, reader)
            found[name] = number if name == "discount" else Expression.of(number)
        elif name == "discount":
            demands[Demand(value, "discount")] = "the discount"
        elif name in MOST:
            demands[Demand(value, "probability")] = f"the {name}"
            demands[Demand(1 - value / MOST[name], "probability")] = f"the chance of no {name}"
    require_point(demands, values_in(ranges, settings, NumberReader()))
    free = {x: place for x, place in demands.items() if settings.keys().isdisjoint(x.value.names)}
    return found, valid_ranges(free, ranges, narrowing=False)[0]
