"""The claims of `identify` and `distance` results."""

from collections import defaultdict
from typing import Any

from exactmdp.algebra.numbers import number_text
from exactmdp.algebra.rows import make_row
from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.certificates.presenter import Claims, Footprint, claims
from exactmdp.identifiability import Bounds, Distance, EntryRange, HiddenRows, Identification, Probe
from exactmdp.identifiability.evidence import Extreme
from exactmdp.identifiability.members import Multipliers
from exactmdp.model import Kernel


@claims.register
def _identification(result: Identification) -> Claims:
    """Return the claim that P is identified or is not, with any dimension and bounds."""
    bounds, hidden = result.bounds_evidence(), result.hidden_rows
    claim: Document = {
        "rewards": result.rewards,
        "identified": result.identified,
        "hidden": result.hidden,
        "dimension": result.dimension,
        "bounds": [] if bounds is None else [_bound(result.P, found) for found in bounds.ranges],
        "alternative": None if result.alternative is None else encoding.model(result.alternative),
        "evidence": _state_action(result, bounds) if hidden is None else _transition(hidden),
    }
    if result.within is not None:
        claim["within"] = number_text(result.within)
    embedded = [] if result.alternative is None else [result.alternative]
    footprint = Footprint(bool(claim["bounds"]), embedded, ["alternative"])
    return Claims("identify", [claim], [result.P], footprint=footprint)


def _bound(P: Kernel, found: EntryRange) -> list[str]:
    state, action = P.states[P.space.owners[found.row]], P.space.action_of(found.row)
    return [state, action, P.states[found.column], number_text(found.low), number_text(found.high)]


def _state_action(result: Identification, bounds: Bounds | None) -> Document:
    ranges, members = (bounds.ranges, bounds.members) if bounds and bounds.ranges else ((), ())
    return {
        "map": None if result.value_map is None else encoding.value_map(result.value_map),
        "members": list(map(encoding.matrix, members)),
        "extremes": [[_extreme(end, result) for end in r.proofs or ()] for r in ranges],
    }


def _extreme(end: Extreme, result: Identification) -> list[Any]:
    return [end.member, _table(end.dual), *([] if result.within is None else [end.bits])]


def _transition(proof: HiddenRows) -> Document:
    vectors = [[u, encoding.row(h)] for u, h in proof.vectors]
    return {"vectors": vectors, "probes": list(map(_probe, proof.probes))}


def _probe(probe: Probe) -> Document:
    e = probe.estimate
    estimate = None if e is None else encoding.vector(e, probe.denominator)
    return {"weights": encoding.integers(probe.weights), "estimate": estimate}


def _table(weights: Multipliers) -> list[Any]:
    """Write multipliers by successor, each as a row over the kernel's rows."""
    columns: dict[int, dict[int, int]] = defaultdict(dict)
    for (i, x), numerator in sorted(zip(weights.entries, weights.numerators)):
        columns[x][i] = numerator
    return encoding.matrix(
        (x, make_row(column, list(column.values()), weights.denominator))
        for x, column in columns.items()
    )


@claims.register
def _distance(result: Distance) -> Claims:
    """Return the claim that Q is at this distance from P's class, or between these two."""
    evidence: Document = {
        "map": encoding.value_map(result.value_map),
        "weights": encoding.row(result.separation.rows),
        "table": _table(result.separation.table),
    }
    ends = {"distance": number_text(result.upper)}
    if result.within is not None:
        ends = {"lower": number_text(result.lower), "upper": number_text(result.upper)}
        evidence["bits"] = result.separation.bits
    claim = {**ends, "nearest": encoding.model(result.nearest), "evidence": evidence}
    footprint = Footprint(True, [result.nearest], ["nearest"])
    return Claims("distance", [claim], (result.P, result.Q), footprint=footprint)
