"""The named parameters of a model: their ranges, and the values that a user gives them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, Protocol, Self, TypeVar

from exactmdp.algebra.matrices import refuse_other_order
from exactmdp.algebra.numbers import brief_text, is_float, kind_of
from exactmdp.algebra.settings import NAME_RULE, by_name, read_settings as read_settings
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.space import unknown
from exactmdp.model.validate.number_reader import NumberReader

MAX_PARAMETERS = 64
_SAMPLES = 400
_OPEN = ("inf", ".inf", "infinity", "oo", "\u221e")


class Range(NamedTuple):
    """The closed range of a parameter. An end that is None is open."""

    low: Fraction | None
    high: Fraction | None

    def holds(self, value: Fraction) -> bool:
        """Tell whether a value lies in the range, its ends included."""
        return (self.low is None or self.low <= value) and (self.high is None or value <= self.high)

    def point(self, share: Fraction = Fraction(1, 2)) -> Fraction:
        """Return a value inside the range, a different one for each share between 0 and 1."""
        low, high = self
        if low is None:
            return (1 / (1 - share) if high is None else high + 1) - 1 / share
        return low + share / (1 - share) if high is None else low + share * (high - low)

    def __str__(self) -> str:
        low = "(-inf" if self.low is None else f"[{brief_text(self.low)}"
        return f"{low}, " + ("inf)" if self.high is None else f"{brief_text(self.high)}]")


class Sampled(Range):
    """A range with the `value` to advise, where some points of the ranges give no model."""

    value: Fraction | None = None

    def __repr__(self) -> str:
        return repr(Range(*self))


class Symbolic(Sequence[Any]):
    """Stands where a kernel's rows or a reward's amounts would, and refuses to be read as numbers.

    An entry is an `Expression`, or a sparse row of (column, `Expression`) pairs.
    """

    def __init__(self, entries: tuple[Any, ...], free: Mapping[str, Range]) -> None:
        self.entries, self.free = entries, free

    @staticmethod
    def holding(entries: Iterable[Any], free: Mapping[str, Range]) -> Any:
        """Return a stand-in for any sequence of numbers or rows."""
        return Symbolic(tuple(entries), FrozenMap(free))

    def reordered(self, order: Iterable[int], position: Sequence[int] | None) -> Any:
        """Return the entries in another order, with each column c of a row at `position[c]`."""
        entries = [self.entries[i] for i in order]
        if position is not None:
            entries = [tuple(sorted((position[c], x) for c, x in row)) for row in entries]
        return Symbolic(tuple(entries), self.free)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbolic) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: Any) -> NoReturn:
        raise needs_numbers(self.free)

    def __iter__(self) -> Iterator[Any]:
        raise needs_numbers(self.free)


def sample_points(ranges: Mapping[str, Range]) -> Iterator[dict[str, Fraction]]:
    """Yield values inside the ranges: short fractions first, and later ones that crowd the ends."""
    from random import Random

    rng = Random(0)
    for k in range(_SAMPLES):
        parts = 2 + k // 2
        shares = [Fraction(rng.randrange(1, parts), parts) for _ in ranges]
        if k >= 10 and k % 4:
            small = [share / (2 * len(shares)) ** rng.randrange(1, 3) for share in shares]
            shares = [x if k % 4 == 1 or rng.random() < 0.5 else 1 - x for x in small]
        yield {name: ranges[name].point(share) for name, share in zip(ranges, shares)}


class _Settable(Protocol):
    @property
    def parameters(self) -> Mapping[str, Range]: ...
    @property
    def fixed(self) -> Mapping[str, Any]: ...
    def replace(self, **changes: Any) -> Self: ...
    def with_parameters(self, parameters: Any) -> Self: ...


K = TypeVar("K", bound=_Settable)


def shared_ranges(*declared: Mapping[str, Range]) -> dict[str, Range]:
    """Return the ranges of several models' parameters, in which equal names are one parameter."""
    ranges: dict[str, Range] = {}
    for name, own in (item for one in declared for item in one.items()):
        lows, highs = (
            [x for x in ends if x is not None] for ends in zip(own, ranges.get(name, own))
        )
        if lows and highs and max(lows) >= min(highs):
            raise InputError(f"the ranges of {name}, {ranges[name]} and {own}, do not overlap.")
        ranges[name] = Range(max(lows, default=None), min(highs, default=None))
    return ranges


def sharing(P: K, Q: K) -> tuple[K, K]:
    """Return two models that both have the parameters of either, free or fixed."""
    if not (getattr(P, "parameters", None) or getattr(Q, "parameters", None)):
        return P, Q
    ranges = shared_ranges(P.parameters, Q.parameters)
    fixed = {x: value for k in (P, Q) for x, value in k.fixed.items() if x not in ranges}
    P, Q = (
        k.with_parameters(ranges).replace(fixed=FrozenMap({**fixed, **k.fixed})) for k in (P, Q)
    )
    return P, Q


def values_text(values: Mapping[str, Fraction]) -> str:
    """Write some parameters' values inside a sentence."""
    return ", ".join(f"{name} = {brief_text(value)}" for name, value in values.items())


def read_ranges(written: Any, reader: NumberReader | None = None) -> dict[str, Range]:
    """Read name -> [low, high], where a name may also be a sympy symbol."""
    if not isinstance(written, Mapping):
        raise InputError(f"parameters: expected name -> [low, high], found {kind_of(written)}.")
    if len(written) > MAX_PARAMETERS:
        raise InputError(f"there are more than {MAX_PARAMETERS} parameters, which is the limit.")
    ranges, number = {}, (reader or NumberReader()).number
    for key, (name, ends) in zip(written, by_name(written).items()):
        try:
            if not name.isidentifier():
                raise InputError(NAME_RULE)
            ranges[name] = _range(ends, number)
        except InputError as error:
            raise error.within(f"parameter {quoted(name)}") from None
        require_sign(key, ranges[name])
    return ranges


def require_sign(symbol: Any, ends: Range) -> None:
    """Refuse a sympy symbol that assumes an integer, or a sign that its range goes beyond."""
    low, high = ends
    if getattr(symbol, "is_integer", None):
        raise InputError(
            f"sympy's {quoted(str(symbol))} is assumed to be an integer, but a parameter takes "
            "every real value in its range. Drop the assumption, or substitute each integer."
        )
    if getattr(symbol, "is_nonnegative", None) and (low is None or low < 0):
        wrong, advice = "negative", "Start"
    elif getattr(symbol, "is_nonpositive", None) and (high is None or high > 0):
        wrong, advice = "positive", "End"
    else:
        return
    raise InputError(
        f"sympy's {quoted(str(symbol))} is assumed not to be {wrong}, but its range is {ends}. "
        f"{advice} the range at 0, or drop the assumption."
    )


def are_ranges(value: Any) -> bool:
    """Tell a declaration of parameters from a remark under the same key."""
    try:
        return bool(read_ranges(value))
    except InputError:
        return False


def _range(ends: Any, number: Callable[[Any], Fraction]) -> Range:
    if not (isinstance(ends, list | tuple) and len(ends) == 2):
        raise InputError(f"expected its range as [low, high], found {kind_of(ends)}.")
    refuse_other_order(ends, Range._fields)
    low, high = range_end(ends[0], "-", number), range_end(ends[1], "", number)
    if low is not None and high is not None and low >= high:
        raise InputError(f"the low end of its range {Range(low, high)} must be below the high end.")
    return Range(low, high)


def range_end(value: Any, sign: str, number: Callable[[Any], Fraction]) -> Fraction | None:
    """Read one end of a range. It is open if it is None, or the infinity that has this sign."""
    named = isinstance(value, str) or is_float(value) or getattr(value, "is_infinite", None) is True
    infinite = named and str(value).lower().removeprefix("+") in [sign + x for x in _OPEN]
    return None if value is None or infinite else number(value)


def values_in(
    ranges: Mapping[str, Range], settings: Mapping[str, Any], reader: NumberReader
) -> dict[str, Fraction]:
    """Return the settings of those parameters that have these ranges, each within its own."""
    values = {}
    for name in filter(settings.__contains__, ranges):
        try:
            values[name] = reader.number(settings[name])
        except InputError as error:
            raise error.within(f"parameter {quoted(name)}") from None
        if not ranges[name].holds(values[name]):
            raise InputError(
                f"{name} = {brief_text(values[name])} is outside its range {ranges[name]}."
            )
    return values


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    """Refuse to set a name that no model declares."""
    for name in names:
        if not known:
            raise InputError(f"{quoted(name)} cannot be set, since the model has no parameters.")
        if name not in known:
            raise InputError(unknown("parameter", name, known))


def needs_numbers(free: Mapping[str, Range]) -> InputError:
    """Return the refusal of work that cannot be done with these parameters left free."""
    point = {
        x: ends.value if isinstance(ends, Sampled) else ends.point() for x, ends in free.items()
    }
    values = [f"{name}={brief_text(x)}" for name, x in point.items() if x is not None]
    advice = f"Pass, for example, {option('set', ','.join(values))}."
    if len(values) < len(free):
        advice = f"Pass {option('set')}, with values at which every row is a distribution."
    subject = "parameter {} is" if len(free) == 1 else "parameters {} are"
    return InputError(f"this needs numbers, but the {subject.format(listed(free))} free. {advice}")
