"""The claim of a `regret` result."""

from exactmdp.algebra.numbers import number_text
from exactmdp.certificates import encoding
from exactmdp.certificates.encoding import Document
from exactmdp.certificates.presenter import Claims, claims
from exactmdp.errors import InputError
from exactmdp.formats.model_data import reward_document
from exactmdp.losses.results import Ceiling, LossProof, Regret, TaskLoss
from exactmdp.orbit.value_map import ValueMap


@claims.register
def _regret(result: Regret) -> Claims:
    if result.rewards == "features":
        raise InputError("the regret over features has no certificate.")
    witness = result.witness
    tasks = {name: _task(loss) for name, loss in result.tasks.items()}
    claim = {
        "rewards": result.rewards,
        "start": result.start,
        "lower": number_text(result.lower),
        "upper": number_text(result.upper),
        "witness": {
            "state": witness.state,
            "policy": list(witness.policy.values()),
            "task": witness.task if tasks else _proof(witness.proof),
        },
        "evidence": tasks or _ceiling(result.evidence),
    }
    return Claims("regret", [claim], [result.P, result.Q])


def _task(loss: TaskLoss) -> Document:
    return {
        "worst": [number_text(loss.worst_at_least), number_text(loss.worst)],
        "best": [number_text(loss.best), number_text(loss.best_at_most)],
        "proof": _proof(loss.proof),
    }


def _proof(proof: LossProof) -> Document:
    return {
        "rewards": proof.reward.kind,
        "reward": reward_document(proof.reward),
        "ties": encoding.enclosure(proof.ties),
        "optimal": encoding.vector(*proof.optimal),
        "worst": encoding.vector(*proof.worst),
        "best": None if proof.best is None else encoding.vector(*proof.best),
        "truth": None if proof.truth is None else encoding.enclosure(proof.truth),
    }


def _ceiling(evidence: Ceiling | ValueMap | None) -> Document | None:
    if evidence is None:
        return None
    if isinstance(evidence, ValueMap):
        return encoding.value_map(evidence)
    gains, losses = (
        {"multipliers": encoding.matrix(duals.items()), "values": encoding.vector(*values)}
        for duals, values in zip(evidence.multipliers, evidence.values)
    )
    return {
        "offset": encoding.matrix(enumerate(evidence.offset)),
        "centre": None if evidence.centre is None else encoding.row(evidence.centre),
        "gains": gains,
        "losses": losses,
    }
