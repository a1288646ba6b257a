"""The claim of `regret`: the loss of each task, or a bracket over all rewards in [0, 1]."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from .ceilings import ceiling
from .gaps import Bounds, bounds, gap
from .graphs import reachable
from .guards import mention, need, quote, within
from .maps import check_map
from .models import REWARD_SHAPES, Model, expected_reward
from .reading import fields, items, lookup, number, one_of, typed
from .rules import Rule, Subject
from .values import Enclosure

_NOTHING = Fraction(0), Fraction(0)


class _Loss:
    """One reward, Q's optimal rows for it, and enclosures of its values under P."""

    def __init__(self, P: Model, Q: Model, proof: Any) -> None:
        kind, reward, ties, optimal, self._worst, self._best, self._truth = fields(
            proof, "rewards reward ties optimal worst best truth"
        )
        self.P, self.kind = P, one_of(kind, REWARD_SHAPES)
        self.paid = expected_reward(reward, kind, P)
        planned = expected_reward(reward, kind, Q) if kind == "transition" else self.paid
        with within("under Q"):
            self.ties = list(map(Enclosure(Q, planned, ties).optimal, range(len(Q.states))))
        self._optimal = bounds(P, self.paid, optimal, P.at, max)

    def of_policy(self, policy: Any, state: int) -> Fraction:
        """Return a lower bound on the loss of one of Q's optimal policies."""
        P = self.P
        rows = list(map(lookup, items(policy, len(P.states)), P.named))
        need(all(i in tied for i, tied in zip(rows, self.ties)), "it is not optimal under Q")
        followed = bounds(P, self.paid, self._worst, [[i] for i in rows], min)
        return self._gap(followed, state)[0]

    def extremes(self, start: int | None) -> list[tuple[Fraction, Fraction]]:
        """Enclose the losses of the worst and of the best of Q's optimal policies."""
        P, ties = self.P, self.ties
        best = self._worst if self._best is None else self._best
        most = self._gap(bounds(P, self.paid, self._worst, ties, min), start)
        fewest = self._gap(bounds(P, self.paid, best, ties, max), start)
        if self._truth is not None:
            right = list(map(Enclosure(P, self.paid, self._truth).optimal, range(len(ties))))
            if all(set(ties[s]) <= set(right[s]) for s in self._reached(start)):
                most = fewest = _NOTHING
            elif all(set(rows) & set(others) for rows, others in zip(ties, right)):
                fewest = _NOTHING
        return [most, fewest]

    def _gap(self, followed: Bounds, start: int | None) -> tuple[Fraction, Fraction]:
        low, high = gap(self._optimal, followed, start)
        return max(low, Fraction(0)), high

    def _reached(self, start: int | None) -> Iterable[int]:
        ties, rows = self.ties, self.P.rows
        if start is None:
            return range(len(ties))
        return reachable([start], lambda s: (t for i in ties[s] for t in rows[i].entries))


def _regret(subject: Subject, claims: list[Any]) -> Iterator[str]:
    P, Q = subject.models
    kind, label, lower, upper, witness, evidence = fields(
        claims[0], "rewards start lower upper witness evidence"
    )
    start = None if label is None else lookup(label, P.index)
    state, policy, task = fields(witness, "state policy task")
    need(label in (None, state), "the witness is not at the start")
    lines: list[str] = []
    if one_of(kind, ("all", "tasks")) == "all":
        with within("the witness"):
            loss = _Loss(P, Q, task)
            need(loss.kind != "transition", "it is not a reward r(s,a)")
            need(0 <= min(loss.paid) <= max(loss.paid) <= 1, "its reward is not in [0, 1]")
        with within("the upper end"):
            most = _most(P, Q, evidence, start)
        over, cause = "every reward r(s,a) in [0, 1]", "For the reward that the certificate lists"
    else:
        lookup(task, typed(evidence, dict))
        most = Fraction(0)
        for name, entry in evidence.items():
            with within(f"task {mention(name)}"):
                found, worst, line = _task(P, Q, entry, start)
            most = max(most, worst)
            lines.append(f"  {quote(name)}: {line}")
            if name == task:
                loss = found
        over, cause = "the tasks that the certificate lists", f"On task {quote(task)}"
    need(most <= number(upper), "the evidence does not prove the upper end")
    with within("the witness's policy"):
        least = loss.of_policy(policy, lookup(state, P.index))
    need(least >= number(lower), "the witness is not shown to lose as much as the lower end")
    where = "at any state" if label is None else f"at state {quote(label)}"
    yield f"Over {over}, no policy that is optimal under Q loses more than {upper} under P {where}."
    yield f"{cause}, one loses at least {lower} at state {quote(state)}."
    if lines:
        yield "The worst and the best of Q's optimal policies lose:"
        yield from lines


def _most(P: Model, Q: Model, evidence: Any, start: int | None) -> Fraction:
    """All values lie in [0, 1/(1 - gamma)], so that bound needs no evidence."""
    horizon = 1 / (1 - P.gamma)
    if evidence is None:
        return horizon
    if "matrix" in typed(evidence, dict):
        check_map(P, Q, evidence)
        return Fraction(0)
    return min(ceiling(P, Q, evidence, start), horizon)


def _task(P: Model, Q: Model, entry: Any, start: int | None) -> tuple[_Loss, Fraction, str]:
    *claimed, proof = fields(entry, "worst best proof")
    loss, texts = _Loss(P, Q, proof), []
    for ends, (low, high) in zip(claimed, loss.extremes(start)):
        first, last = map(number, items(ends, 2))
        need(first <= low and high <= last, "its loss is not shown to be as claimed")
        texts.append(ends[0] if first == last else f"from {ends[0]} to {ends[1]}")
    return loss, number(claimed[0][1]), " and ".join(texts)


REGRET = Rule(_regret, 2)
