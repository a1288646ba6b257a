"""A whole certificate."""

from fractions import Fraction
from typing import Any, NamedTuple

from . import comparing, episodes, features, identifying, losses, planners, tasks
from .guards import Refused, allowance_for, need, within
from .models import REWARD_SHAPES, expected_reward, read_model
from .reading import fields, items, labels, one_of, parse, typed
from .rules import Rule, Subject

VERSION = 1

RULES = {
    "compare": comparing.COMPARE,
    "solve": comparing.SOLVE,
    "total": episodes.TOTAL,
    "horizon": episodes.HORIZON,
    "features": features.FEATURES,
    "confirm": planners.CONFIRM,
    "regret": losses.REGRET,
    "identify": identifying.IDENTIFY,
    "distance": identifying.DISTANCE,
    "tasks": tasks.TASKS,
}
"""The rule for each "question" that a certificate may answer."""


class Checked(NamedTuple):
    """A valid certificate: the lines of its `claim`, and what that claim is about."""

    claim: list[str]
    question: str
    rule: Rule
    subject: Subject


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
        rule = RULES[one_of(question, RULES)]
        items(given, rule.models)
    with within("model P"):
        reward = typed(given[0], dict).pop("rewards", None) if rule.rewarded else None
        P = Q = read_model(given[0], actions, undiscounted=rule.undiscounted)
    if len(given) == 2:
        with within("model Q"):
            Q = read_model(given[1], actions, P)
    need(items(claims), "it claims nothing")
    need(len(claims) == 1 or rule.several, "it has more than one claim")
    paid: list[Fraction] = []
    if rule.rewarded:
        shape = one_of(typed(claims[0], dict).get("rewards"), REWARD_SHAPES)
        paid = expected_reward(reward, shape, P)
    subject = Subject([P, Q][: rule.models], reward, paid)
    named = "P and Q are the embedded kernels" if rule.models == 2 else "P is the embedded kernel"
    size = f"states: {len(P.states)}, state-action pairs: {len(P.rows)}"
    heading = f"{named} ({size}, discount: {given[0]['discount']})."
    return Checked([heading, *rule.check(subject, claims)], question, rule, subject)
