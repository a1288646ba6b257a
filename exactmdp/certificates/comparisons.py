"""The claims of a `compare` result."""

from collections.abc import Iterable
from typing import Any

from exactmdp.algebra.numbers import Ratio, common_denominator
from exactmdp.algebra.rows import make_row
from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.certificates.presenter import Claims, Footprint, claims, undecided
from exactmdp.equivalence.results import Comparison, Comparisons, Witness
from exactmdp.equivalence.reward_classes import implied_by
from exactmdp.formats.model_data import action_list, reward_document
from exactmdp.model import Kernel
from exactmdp.model.families import negated
from exactmdp.orbit.invariants import Visits


@claims.register
def _comparisons(thing: Comparison | Comparisons) -> Claims:
    results = thing.results if isinstance(thing, Comparisons) else (thing,)
    decided = [result for result in results if result.verdict != "undecided"]
    if not decided:
        raise undecided(results[0].reason)
    found = _verdicts(decided)
    proofs = [claim["evidence"] or {} for claim in found if claim["witness"] is None]
    has_trees = any("blocks" in proof.get("rest", ()) for proof in proofs)
    return Claims("compare", found, (decided[0].P, decided[0].Q), footprint=Footprint(has_trees))


def _verdicts(results: Iterable[Comparison]) -> list[Document]:
    """Return a claim for each decided result. One that an earlier one implies needs no evidence."""
    found = []
    implied: set[str] = set()
    for result in results:
        claim: Document = {"rewards": result.rewards, "verdict": result.verdict}
        if result.witness is not None:
            evidence = list(map(encoding.enclosure, result.witness.evidence))
            claim |= {"witness": witness_claim(result.P, result.witness), "evidence": evidence}
        else:
            proof = None if result.rewards in implied else _equivalence(result)
            claim |= {"witness": None, "evidence": proof}
            implied |= implied_by(result.rewards)
        found.append(claim)
    return found


def witness_claim(P: Kernel, witness: Witness) -> Document:
    """Write a witness. A certificate's rewards are always maximised."""
    return {
        "reward": reward_document(negated(witness.reward) if witness.minimize else witness.reward),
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
    columns: dict[int, dict[int, Ratio]] = {u: {} for u in visits.states}
    for s, (states, numerators, denominator) in enumerate(visits.rows):
        for u, numerator in zip(states, numerators):
            columns[u][s] = numerator, denominator
    return encoding.matrix(
        (u, make_row(column, *common_denominator(list(column.values()))))
        for u, column in columns.items()
    )
