"""The weights of features: those that a family allows, and those of one member."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from exactmdp.algebra.matrices import is_list, refuse_other_order
from exactmdp.algebra.numbers import Number, brief_text, kind_of
from exactmdp.arguments import NumberLike
from exactmdp.errors import InputError, listed, quoted
from exactmdp.model.parameters import range_end
from exactmdp.model.per_state import labelled
from exactmdp.model.space import by_label, unknown
from exactmdp.model.validate.number_reader import NumberReader


class WeightRange(NamedTuple):
    """A closed range for one weight. None is an open end."""

    low: Fraction | None
    high: Fraction | None


Weights = Literal["all", "mixtures"] | tuple[WeightRange, ...]
"""Every vector, the non-negative ones that sum to 1, or a range for each feature."""


def weights_by(
    names: Sequence[str], weights: Mapping[str, NumberLike] | Sequence[NumberLike]
) -> list[Number]:
    """Read one weight for each feature: in order, or by name with 0 for any left out."""
    if isinstance(weights, Mapping):
        named = by_label(weights, "features to weights")
        if strange := [name for name in named if name not in names]:
            raise InputError(unknown("feature", strange[0], names))
        weights = [named.get(name, 0) for name in names]
    if not is_list(weights) or len(weights) != len(names):
        raise InputError(f"expected one weight for each of {listed(names)}.")
    refuse_other_order(weights, names)
    read = NumberReader().number
    return [w if type(w) is int or type(w) is Fraction else read(w) for w in weights]


def read_weights(names: Sequence[str], written: Any, numbers: NumberReader) -> Weights:
    if written is None or isinstance(written, str):
        if written in (None, "all", "mixtures"):
            return "mixtures" if written == "mixtures" else "all"
        raise InputError(
            f'weights are "all", "mixtures" or a range for each feature, not {quoted(written)}.'
        )
    if is_list(written) and len(written) != len(names):
        raise InputError(f"weights: there are {len(written)} ranges for {len(names)} features.")
    table = by_label(
        labelled(names, written, "features") if is_list(written) else written, "names to ranges"
    )
    if strange := [name for name in table if name not in names]:
        raise InputError(f"weights: {unknown('feature', strange[0], names)}")
    if missing := [name for name in names if name not in table]:
        raise InputError(f"weights: {listed(missing)} has no range. A free one is [null, null].")
    ranges = tuple(_range(name, table[name], numbers) for name in names)
    if is_list(written) and not isinstance(written[0], WeightRange) and _could_be_bounds(ranges):
        raise InputError(
            "weights: the two lists could be a range for each feature, or the lower and the upper "
            f"bounds. Give name -> [low, high], for the names {listed(names)}."
        )
    return ranges


def _could_be_bounds(ranges: Sequence[WeightRange]) -> bool:
    """Tell whether two ranges, transposed, are other ranges that let a weight vary."""
    if len(ranges) != 2 or ranges[0] == ranges[1] or ranges[0].high == ranges[1].low:
        return False
    return all(low is None or high is None or low <= high for low, high in zip(*ranges))


def _range(name: str, written: Any, numbers: NumberReader) -> WeightRange:
    try:
        if not is_list(written) or len(written) != 2:
            raise InputError(f"expected a range [low, high], found {kind_of(written)}.")
        refuse_other_order(written, WeightRange._fields)
        low, high = (range_end(x, sign, numbers.number) for x, sign in zip(written, ("-", "")))
        if low is not None and high is not None and low > high:
            raise InputError(f"the range is empty: {brief_text(low)} > {brief_text(high)}.")
    except InputError as error:
        raise error.within(f"weights, feature {quoted(name)}") from None
    return WeightRange(low, high)
