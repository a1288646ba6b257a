"""The claims of `identify` and `distance`. Each function checks one, and yields its sentences."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from .classes import StateActionClass, free_pairs
from .comparing import label_set
from .guards import need, quote, within
from .hidden import classify, probed
from .maps import check_map
from .models import Model, read_model
from .reading import fields, index, items, labels, lookup, matrix, number, one_of, typed, weights
from .rows import ZERO, Row, minus
from .rules import Rule, Subject


class _Bound(NamedTuple):
    row: int
    column: int
    low: Fraction
    high: Fraction


def _identification(subject: Subject, claims: list[Any]) -> Iterator[str]:
    """Check whether P is alone in its class and, if claimed, the class's dimension and bounds."""
    (P,), (claim,) = subject.models, claims
    names = "rewards identified alternative hidden dimension bounds evidence"
    names += " within" if "within" in typed(claim, dict) else ""
    kind, identified, given, hidden, dimension, listed, evidence, *stated = fields(claim, names)
    width = number(stated[0]) if stated else None
    need(width is None or width > 0, "the width is not positive")
    need(typed(identified, bool) == (given is None), "an alternative goes with not identified")
    with within("the alternative"):
        Q = None if identified else read_model(given, P.actions, P)
        need(Q is None or P.changed(Q), "it is P itself")
    with within("the bounds"):
        bounds = [_read_bound(P, bound) for bound in items(listed)]
    if one_of(kind, ("transition", "state-action")) == "transition":
        size = _transition(P, Q, hidden, bounds, evidence)
    else:
        need(hidden is None, "hidden rows belong to transition rewards")
        _state_action(P, Q, bounds, evidence, width)
        asked = identified or dimension is not None
        size = sum(bits.bit_count() for _, _, bits in free_pairs(P)) if asked else 0
    need(not identified or size == 0, "another kernel has the same optimal actions")
    need(dimension is None or typed(dimension, int) == size, "the dimension is wrong")

    if identified:
        yield f"P is identified by {kind} rewards: no other kernel is equivalent to it."
    else:
        yield f"P is not identified by {kind} rewards."
        yield "  The certificate's alternative is another kernel that is equivalent to P."
    if hidden is not None:
        yield f"The states whose rows could be anything are exactly {label_set(hidden)}."
    if dimension is not None:
        yield f"The class of kernels equivalent to P has dimension {dimension}."
    if listed and stated:
        yield "Over the class of P, each probability stays in its interval,"
        yield f"and comes within {stated[0]} of both ends:"
    elif listed:
        yield "Over the class of P, each probability takes exactly the values in its interval:"
    for state, action, successor, low, high in listed:
        yield f"  P({quote(successor)} | {quote(state)}, {quote(action)}): [{low}, {high}]"


def _read_bound(P: Model, value: Any) -> _Bound:
    state, action, successor, low, high = items(value, 5)
    i = lookup(action, P.named[lookup(state, P.index)])
    return _Bound(i, lookup(successor, P.index), number(low), number(high))


def _transition(P: Model, Q: Model | None, named: Any, bounds: list[_Bound], evidence: Any) -> int:
    """The class is a product of simplices, one for each hidden state. Return its dimension."""
    vectors, probes = fields(evidence, "vectors probes")
    zero, visible = classify(P, vectors)
    for k, probe in enumerate(items(probes)):
        with within(f"probe {k}"):
            visible |= probed(P, zero, probe)
    hidden = P.single & zero
    need(P.single <= hidden | visible, "a one-action state is shown neither hidden nor visible")
    need({lookup(x, P.index) for x in labels(named)} == hidden, "the hidden states are wrong")
    if Q is not None:
        need({P.owner[i] for i in P.changed(Q)} <= hidden, "the alternative changes a visible row")
    for i, x, low, high in bounds:
        free = P.owner[i] in hidden and len(P.states) > 1
        need((low, high) == ((0, 1) if free else (P.rows[i].at(x),) * 2), "a bound is wrong")
    return len(hidden) * (len(P.states) - 1)


def _state_action(
    P: Model, Q: Model | None, bounds: list[_Bound], evidence: Any, width: Fraction | None
) -> None:
    """A member attains each end, or comes within `width`, and multipliers show none to pass it."""
    value_map, members, extremes = fields(evidence, "map members extremes")
    if Q is None:
        need(value_map is None, "there is a map but no alternative")
    else:
        with within("the alternative"):
            check_map(P, Q, value_map)
    items(extremes, len(bounds))
    if not bounds:
        items(members, 0)
        return
    polytope = StateActionClass(P)
    attained: list[list[tuple[int, int, Fraction]]] = [[] for _ in items(members)]
    for k, ((i, x, *ends), proofs) in enumerate(zip(bounds, extremes)):
        for sign, end, proof in zip((1, -1), ends, items(proofs, 2)):
            with within(f"bound {k}"):
                member, dual, *bits = items(proof, 2 if width is None else 3)
                attained[index(member, len(members))].append((i, x, end))
                table = _table(P, dual)
                table[x] = minus(table.get(x, ZERO), Row({i: sign}, 1))
                spare = -sign * end - polytope.ceiling(table, *bits)
                need(spare >= 0 if width else spare == 0, "the multipliers prove another bound")
    for k, (member, entries) in enumerate(zip(members, attained)):
        with within(f"member {k}"):
            rows = polytope.member(member, {i for i, _, _ in entries})
            misses = (abs(rows[i].at(x) - end) for i, x, end in entries)
            need(max(misses, default=0) <= (width or 0), "it does not attain its bound")


def _table(P: Model, value: Any) -> dict[int, Row]:
    """Read non-negative multipliers of a kernel's entries: for each successor, a row over rows."""
    table = matrix(value, len(P.states), len(P.rows))
    least = min((y for line in table.values() for y in line.entries.values()), default=1)
    need(least > 0, "a multiplier is negative")
    return table


def _distance(subject: Subject, claims: list[Any]) -> Iterator[str]:
    """Check that one member of P's class is at this distance from Q, and that none is nearer.

    An enclosure has an upper end for the first, and a lower end for the second.
    """
    (P, Q), (claim,) = subject.models, claims
    exact = "lower" not in typed(claim, dict)
    ends, rounding = ("distance", "") if exact else ("lower upper", "bits")
    given, evidence, *texts = fields(claim, f"nearest evidence {ends}")
    value_map, shares, dual, *bits = fields(evidence, f"map weights table {rounding}")
    lower, upper = number(texts[0]), number(texts[-1])
    with within("the nearest kernel"):
        nearest = read_model(given, P.actions, P)
        check_map(P, nearest, value_map)
        gaps = map(minus, Q.rows, nearest.rows)
        far = max(Fraction(sum(map(abs, gap.values())), 2 * below) for gap, below in gaps)
        need(lower <= far <= upper, "it is at another distance")
    w, table = weights(shares, len(P.rows)), _table(P, dual)
    need(sum(w.entries.values()) <= w.denominator, "the weights of the rows sum to more than 1")
    terms = ((i, x, line.at(i)) for x, line in table.items() for i in line.entries)
    constant = StateActionClass(P).ceiling(table, *bits) if table else 0
    least = sum(min(f, w.at(i)) * Q.rows[i].at(x) for i, x, f in terms) - constant
    need(least >= lower, "the multipliers prove another distance")
    if exact:
        yield f"The distance from Q to the state-action class of P is {texts[0]}."
        yield "  Every kernel of that class has a row at least so far from Q's, in total variation."
        yield "  The certificate's nearest kernel is in the class, and has no row that is farther."
    else:
        low, high = texts
        yield f"The distance from Q to the state-action class of P is between {low} and {high}."
        yield f"  Every kernel of that class has a row at least {low} from Q's, in total variation."
        yield f"  The certificate's nearest kernel is in the class, and has no row beyond {high}."


IDENTIFY = Rule(_identification, 1)
DISTANCE = Rule(_distance, 2)
