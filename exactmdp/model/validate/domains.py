"""The values of its parameters at which a model is one: no pole, and no negative probability."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice, pairwise, product
from typing import Literal, NamedTuple

from exactmdp.algebra.boxes import proved_sign
from exactmdp.algebra.expressions import Expression
from exactmdp.algebra.numbers import brief_text
from exactmdp.algebra.roots import AlgebraicNumber, algebraic_ends, rational_between, roots_between
from exactmdp.errors import InputError, option, quoted
from exactmdp.model.parameters import Range, Sampled, sample_points, values_text
from exactmdp.model.validate.limits import MAX_PROBLEMS

_MOST_CORNERS = 64
_NEAR = Fraction(1, 100)
_MOST_NOTES = 3
_APPROACHES = 4

Stretch = tuple[AlgebraicNumber | None, AlgebraicNumber | None]
"""An open interval, whose ends may be infinite."""


class Demand(NamedTuple):
    """What an entry must be. A reward need only be `finite`."""

    value: Expression
    kind: Literal["finite", "probability", "discount"]

    def fault(self, number: Fraction) -> str | None:
        """Say what is wrong with the entry's value at some point, if anything is."""
        if self.kind == "discount" and not 0 < number <= 1:
            return "is above 1" if number > 1 else "is not above 0"
        return "is negative" if self.kind == "probability" and number < 0 else None

    def fault_at(self, point: Mapping[str, Fraction]) -> str | None:
        """Say what is wrong with the entry once some parameters have these values."""
        try:
            number = self.value.subs(point).constant
        except ZeroDivisionError:
            return "has a pole"
        return None if number is None else self.fault(number)


Demands = Mapping[Demand, str]
"""Each distinct demand, and the first place that makes it."""


def _named(demand: Demand, demands: Demands) -> str:
    return f"{demands[demand]}, {quoted(str(demand.value))},"


def require_point(demands: Demands, point: Mapping[str, Fraction]) -> None:
    """Refuse values at which an entry is not what it must be."""
    problems = []
    for demand in demands:
        if fault := demand.fault_at(point):
            at = values_text({x: point[x] for x in demand.value.names if x in point})
            problems.append(f"{_named(demand, demands)} {fault}{f' at {at}' if at else ''}.")
    if problems:
        raise InputError(*problems[:MAX_PROBLEMS])


def valid_ranges(
    demands: Demands, ranges: Mapping[str, Range], narrowing: bool
) -> tuple[dict[str, Range], list[str]]:
    """Return ranges inside which every entry in one parameter is valid, and notes.

    An open end moves in to where the model stops being one. An end that the user wrote does so
    only if `narrowing`, and is otherwise refused. Entries in several parameters get notes.
    """
    found, notes = dict(ranges), []
    by_name: dict[tuple[str, ...], list[Demand]] = {}
    for demand in demands:
        by_name.setdefault(demand.value.names, []).append(demand)
    for name, given in ranges.items():
        stretches, problem = _valid_stretches(by_name.get((name,), []), name, given, demands)
        if problem is None:
            continue
        fits = [_inside(ends) for ends in stretches if _is_rational(ends)]
        kept = fits and all(old in (None, new) for old, new in zip(given, fits[0]))
        if len(fits) == len(stretches) == 1 and (narrowing or kept):
            found[name] = fits[0]
            notes.append(f"{name} ranges over {fits[0]}, since elsewhere this is not a model.")
            continue
        raise InputError(f"{problem} {_way_out(name, given, stretches)}")
    joint = (demand for names, group in by_name.items() if names[1:] for demand in group)
    remarks = (
        f"{_named(demand, demands)} {fault}. Such values give no model, and are left out."
        for demand in joint
        for fault in islice(_joint_faults(demand, found), 1)
    )
    notes += islice(remarks, _MOST_NOTES)
    return _sampled(demands, found) if any(names[1:] for names in by_name) else found, notes


def _sampled(demands: Demands, ranges: Mapping[str, Range]) -> dict[str, Range]:
    """Return the ranges with a point that meets all the demands, if a short search finds one."""
    valid = (x for x in _trials(ranges) if not any(demand.fault_at(x) for demand in demands))
    point = next(valid, {})
    sampled = {name: Sampled(*ends) for name, ends in ranges.items()}
    for name, value in point.items():
        sampled[name].value = value
    return dict(sampled)


def _trials(ranges: Mapping[str, Range]) -> Iterator[dict[str, Fraction]]:
    """Yield any point found before, then a low one, which suits 1 - p - q, and then others."""
    before = {x: getattr(ends, "value", None) for x, ends in ranges.items()}
    if any(isinstance(ends, Sampled) for ends in ranges.values()):
        yield {x: ranges[x].point() if value is None else value for x, value in before.items()}
    yield {name: ends.point(Fraction(1, 10)) for name, ends in ranges.items()}
    yield from sample_points(ranges)


def _way_out(name: str, given: Range, stretches: list[Stretch]) -> str:
    """Advise a value or a range, by preference one that meets (0, 1)."""
    ranges = list(map(_inside, stretches))
    likely = [x for x in ranges if (x.low is None or x.low < 1) and (x.high is None or x.high > 0)]
    example = (likely or ranges)[:1]
    if given == (None, None):
        such = f", such as {example[0]}" if example else ""
        return f"Fix the value of {name} with {option('set')}, or give it a range{such}."
    such = f", for example to {example[0]}" if example else ""
    return f"Narrow the range of {name}{such}, or fix its value with {option('set')}."


def _is_rational(ends: Stretch) -> bool:
    return all(end is None or end.rational is not None for end in ends)


def _inside(stretch: Stretch) -> Range:
    """Return nearly all of an interval, with short fractions for ends that are irrational."""
    middle = rational_between(*stretch)

    def near(end: AlgebraicNumber | None) -> Fraction | None:
        if end is None or end.rational is not None:
            return None if end is None else end.rational
        inner = AlgebraicNumber.of(middle)
        for _ in range(_APPROACHES):
            inner = AlgebraicNumber.of(rational_between(*sorted([end, inner])))
        return inner.rational

    return Range(near(stretch[0]), near(stretch[1]))


def _valid_stretches(
    group: list[Demand], name: str, given: Range, demands: Demands
) -> tuple[list[Stretch], str | None]:
    """Return the longest intervals in which all demands are met, and the first failure."""
    ends = algebraic_ends(*given)
    valid: list[Stretch] = [ends]
    problem = None
    for demand in group:
        top, bottom = demand.value.polynomials()
        barriers = dict.fromkeys(roots_between(bottom, *given), "has a pole")
        if demand.kind == "discount":
            barriers |= dict.fromkeys(roots_between(top, *given), "is not above 0")
        limit = {"finite": bottom, "probability": top, "discount": top - bottom}[demand.kind]
        cuts = sorted({*barriers, *roots_between(limit, *given)})
        faults = [f"{why} at {name} = {_text(x)}" for x, why in barriers.items()]
        own: list[Stretch] = []
        for low, high in pairwise([ends[0], *cuts, ends[1]]):
            if fault := demand.fault_at({name: rational_between(low, high)}):
                faults.append(f"{fault} for {_text(low, '-')} < {name} < {_text(high)}")
            elif own and own[-1][1] == low and low not in barriers:
                own[-1] = own[-1][0], high
            else:
                own.append((low, high))
        if faults:
            problem = problem or f"{_named(demand, demands)} {faults[0]}."
            valid = [both for a in valid for b in own if (both := _overlap(a, b))]
    return valid, problem


def _overlap(first: Stretch, second: Stretch) -> Stretch | None:
    low = max(filter(None, (first[0], second[0])), default=None)
    high = min(filter(None, (first[1], second[1])), default=None)
    return (low, high) if low is None or high is None or low < high else None


def _text(number: AlgebraicNumber | None, sign: str = "") -> str:
    if number is None:
        return f"{sign}inf"
    return f"~{number.approx:.6g}" if number.rational is None else brief_text(number.rational)


def _joint_faults(demand: Demand, ranges: Mapping[str, Range]) -> Iterator[str]:
    """Yield the faults of an entry in several parameters that show near the corners of the box."""
    value = demand.value
    if not proved_sign(value.bottom, ranges):
        yield f"has a pole wherever {Expression(value.bottom)} = 0"
    sides = [[ranges[x].point(share) for share in (_NEAR, 1 - _NEAR)] for x in value.names]
    for corner in islice(product(*sides), _MOST_CORNERS if demand.kind != "finite" else 0):
        point = dict(zip(value.names, corner))
        if fault := demand.fault_at(point):
            yield f"{fault} at some values, such as {values_text(point)}"
