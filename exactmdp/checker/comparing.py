"""The claims of `compare` and `solve`. Each function checks one, and yields its sentences."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from .guards import Refused, mention, need, quote, within
from .hidden import classify
from .maps import check_map
from .models import Model, expected_reward
from .reading import fields, items, labels, lookup, one_of, typed, vector
from .rules import Rule, Subject
from .state import check_state_proof
from .values import Enclosure, exact_optimum

_SHOWN_ENTRIES = 12  # of a reward


class _Class(NamedTuple):
    """A class of rewards: the check of its equivalence, and the classes for which that suffices."""

    check: Callable[[Model, Model, Any], None]
    implies: tuple[str, ...] = ()


def _check_hidden(P: Model, Q: Model, evidence: Any) -> None:
    hidden = P.single & classify(P, fields(evidence, "vectors")[0])[0]
    for i in P.changed(Q):
        if P.owner[i] not in hidden:
            raise Refused(f"the kernels differ at {P.place(i)}, which is not shown to be hidden")


def _check_state(P: Model, Q: Model, evidence: Any) -> None:
    (check_state_proof if "pruned" in typed(evidence, dict) else check_map)(P, Q, evidence)


_CLASSES = {
    "transition": _Class(_check_hidden, ("state-action", "state")),
    "state-action": _Class(check_map, ("state",)),
    "state": _Class(_check_state),
}


def _comparisons(subject: Subject, claims: list[Any]) -> Iterator[str]:
    """Check one verdict for each of some classes, none of which follows one that it implies."""
    P, Q = subject.models
    seen: set[str] = set()
    implied: set[str] = set()
    for claim in claims:
        kind, verdict, witness, evidence = fields(claim, "rewards verdict witness evidence")
        check, implies = _CLASSES[one_of(kind, _CLASSES)]
        need(seen.isdisjoint([kind, *implies]), "the classes are repeated or out of order")
        seen.add(kind)
        with within(f"{kind} rewards"):
            if one_of(verdict, ("equivalent", "different")) == "different":
                yield from _different(P, Q, kind, witness, evidence)
                continue
            need(witness is None, "an equivalence has a witness")
            if not (kind in implied and evidence is None):
                check(P, Q, evidence)
        implied.update(implies)
        yield f"P and Q are equivalent for {kind} rewards."
        yield "  Every such reward gives them the same optimal actions at every state."


def check_witness(
    models: list[Model], paid: Iterable[list[Fraction]], state: Any, sets: list[Any], evidence: Any
) -> None:
    """Check that two different sets are optimal at a state, given what each model's rows pay."""
    s = lookup(state, models[0].index)
    for name, model, gains, actions, enclosure in zip("PQ", models, paid, sets, items(evidence, 2)):
        with within(f"under {name}"):
            match_actions(model, s, actions, Enclosure(model, gains, enclosure).optimal(s))
    need(set(sets[0]) != set(sets[1]), "the two optimal sets are the same")


def _different(P: Model, Q: Model, kind: str, witness: Any, evidence: Any) -> Iterator[str]:
    reward, state, *sets = fields(witness, "reward state first second")
    check_witness([P, Q], (expected_reward(reward, kind, x) for x in (P, Q)), state, sets, evidence)
    yield f"P and Q are different for {kind} rewards."
    yield from described("  The witness reward", reward)
    yield (
        f"  At state {quote(state)}, the optimal actions are {label_set(sets[0])} under P and "
        f"{label_set(sets[1])} under Q."
    )


def _solution(subject: Subject, claims: list[Any]) -> Iterator[str]:
    """Check all the optimal actions at every state and, if they are given, the optimal values."""
    (model,), reward, paid = subject
    kind, goal, optimal, values, evidence = fields(
        claims[0], "rewards goal optimal values evidence"
    )
    sign = 1 if one_of(goal, ("maximize", "minimize")) == "maximize" else -1
    paid, n = paid if sign > 0 else [-r for r in paid], len(model.states)
    need(typed(optimal, dict).keys() == model.index.keys(), "the optimal sets omit or add a state")
    if values is None:
        best = list(map(Enclosure(model, paid, evidence).optimal, range(n)))
    else:
        need(evidence is None, "exact values need no other evidence")
        v, below = vector(values, n)
        best = exact_optimum(model, paid, [sign * x for x in v], below)
    for s, state in enumerate(model.states):
        match_actions(model, s, optimal[state], best[s])
    yield from described(f"The {kind} reward", reward)
    what = "actions" if values is None else "actions and values"
    yield f"To {goal} its expected discounted sum under P, the optimal {what} are:"
    for s, state in enumerate(model.states):
        value = "" if values is None else f", value {value_text(v[s], below, n)}"
        yield f"  {quote(state)}: {label_set(optimal[state])}{value}"


def match_actions(model: Model, s: int, claimed: Any, rows: list[int]) -> None:
    found = {model.actions[s][i - model.at[s][0]] for i in rows}
    if set(labels(claimed)) != found:
        raise Refused(f"the optimal actions at state {mention(model.states[s])} are not as claimed")


def label_set(names: list[str]) -> str:
    """Write a set of labels."""
    return "{" + ", ".join(map(quote, names)) + "}"


def _entries(table: Any, place: tuple[str, ...] = ()) -> Iterator[str]:
    for label, value in table.items():
        if type(value) is dict:
            yield from _entries(value, (*place, label))
        else:
            yield f"r({', '.join(map(quote, (*place, label)))}) = {value}"


def described(subject: str, reward: Any) -> list[str]:
    entries = [f"    {entry}" for entry in islice(_entries(reward), _SHOWN_ENTRIES + 1)]
    if len(entries) > _SHOWN_ENTRIES:
        return [f"{subject} is the one that the certificate lists."]
    return [f"{subject} is 0, except for:", *entries] if entries else [f"{subject} is 0."]


def value_text(above: int, below: int, count: int) -> str:
    """Write a value exactly or, where reducing `count` like it would take long, to 20 places.

    `Decimal` writes integers of any length, which `str` refuses to do.
    """
    if count * below.bit_length() ** 2 <= 1 << 36:
        top, bottom = Fraction(above, below).as_integer_ratio()
        return f"{Decimal(top)}" if bottom == 1 else f"{Decimal(top)}/{Decimal(bottom)}"
    whole, places = divmod(abs(above) * 10**20 // below, 10**20)
    return f"{'-' if above < 0 else ''}{Decimal(whole)}.{places:020}..."


COMPARE = Rule(_comparisons, 2, several=True, symmetric=True)
SOLVE = Rule(_solution, 1, rewarded=True)
