"""The claims of a `compare` result."""

from collections.abc import Iterable
from math import lcm
from typing import Any

from exactmdp.algebra.rows import Row, make_row
from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.certificates.presenter import Claims, claims
from exactmdp.equivalence.results import Comparison, Comparisons, Witness
from exactmdp.errors import OutOfBudget
from exactmdp.formats.model_data import action_list, reward_document
from exactmdp.model import Kernel
from exactmdp.orbit.invariants import Visits


@claims.register
def _comparisons(thing: Comparison | Comparisons) -> Claims:
    results = thing.results if isinstance(thing, Comparisons) else (thing,)
    decided = [result for result in results if result.verdict != "undecided"]
    if not decided:
        raise OutOfBudget(f"an undecided comparison has no certificate: {results[0].reason}")
    return Claims("compare", _verdicts(decided), (decided[0].P, decided[0].Q))


def _verdicts(results: Iterable[Comparison]) -> list[Document]:
    """Return a claim for each decided result, given from the finest equivalence to the coarsest."""
    found, implied = [], False
    for result in results:
        claim: Document = {"rewards": result.rewards, "verdict": result.verdict}
        if result.witness is not None:
            evidence = list(map(encoding.enclosure, result.witness.evidence))
            claim |= {"witness": _witness(result.P, result.witness), "evidence": evidence}
        else:
            claim |= {"witness": None, "evidence": None if implied else _equivalence(result)}
            implied = True
        found.append(claim)
    return found


def _witness(P: Kernel, witness: Witness) -> Document:
    return {
        "reward": reward_document(witness.reward),
        "state": witness.state,
        "first": action_list(P.space, witness.state, witness.first),
        "second": action_list(P.space, witness.state, witness.second),
    }


def _equivalence(result: Comparison) -> Document:
    if result.visits is not None:
        return {"vectors": _vectors(result.visits)}
    if result.value_map is not None:
        return encoding.value_map(result.value_map)
    from exactmdp.certificates.state_proofs import state_proof

    assert result.proof is not None
    return state_proof(result.proof)


def _vectors(visits: Visits) -> list[Any]:
    """Return each state's vector (26). One outside the scope has none, and needs none."""
    columns: dict[int, list[tuple[int, int, int]]] = {u: [] for u in visits.states}
    for s, (states, numerators, denominator) in enumerate(visits.rows):
        for u, numerator in zip(states, numerators):
            columns[u].append((s, numerator, denominator))
    return encoding.matrix((u, _column(entries)) for u, entries in columns.items())


def _column(entries: list[tuple[int, int, int]]) -> Row:
    common = lcm(*{q for _, _, q in entries})
    return make_row([s for s, _, _ in entries], [p * (common // q) for _, p, q in entries], common)
