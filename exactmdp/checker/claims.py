"""A whole certificate."""

from fractions import Fraction
from typing import Any, NamedTuple

from .comparing import check_comparisons, check_solution
from .guards import Refused, allowance_for, need, within
from .identifying import check_distance, check_identification
from .models import CLASSES, Model, expected_reward, read_model
from .reading import fields, items, labels, one_of, parse, typed

VERSION = 1

_MODELS = {"compare": 2, "solve": 1, "identify": 1, "distance": 2}


class Checked(NamedTuple):
    """A valid certificate: the lines of its `claim`, and what that claim is about."""

    claim: list[str]
    question: str
    models: list[Model]
    expected: list[Fraction]  # the reward on each row, if the question is "solve"


def check(data: str | bytes) -> Checked:
    """Return what the text of a certificate proves, or raise `Refused`.

    >>> check('{"version": 2}')
    Traceback (most recent call last):
    exactmdp.checker.guards.Refused: this checker reads version 1 only
    """
    try:
        with allowance_for(len(data)):
            return _check(typed(parse(data), dict))
    except MemoryError:
        raise Refused("the memory ran out") from None


def _check(document: dict[str, Any]) -> Checked:
    version = typed(document.get("version", VERSION), int)
    need(version == VERSION, f"this checker reads version {VERSION} only")
    need("claims" in document, 'it has no "claims", so it is not a certificate')
    _, question, claims, listed, given = fields(document, "version question claims actions models")
    with within("the actions"):
        actions = list(map(labels, items(listed)))
    with within("the models"):
        items(given, _MODELS[one_of(question, _MODELS)])
    with within("model P"):
        reward = typed(given[0], dict).pop("rewards", None) if question == "solve" else None
        P = Q = read_model(given[0], actions)
    if len(given) == 2:
        with within("model Q"):
            Q = read_model(given[1], actions, P)
    need(items(claims), "it claims nothing")
    need(len(claims) == 1 or question == "compare", "it has more than one claim")
    paid: list[Fraction] = []
    if question == "compare":
        sentences = check_comparisons(P, Q, claims)
    elif question == "solve":
        paid = expected_reward(reward, one_of(typed(claims[0], dict).get("rewards"), CLASSES), P)
        sentences = check_solution(P, reward, paid, claims[0])
    elif question == "identify":
        sentences = check_identification(P, claims[0])
    else:
        sentences = check_distance(P, Q, claims[0])
    subject = "P and Q are the embedded kernels" if len(given) == 2 else "P is the embedded kernel"
    size = f"states: {len(P.states)}, state-action pairs: {len(P.rows)}"
    heading = f"{subject} ({size}, discount: {given[0]['discount']})."
    return Checked([heading, *sentences], question, [P, Q][: len(given)], paid)
