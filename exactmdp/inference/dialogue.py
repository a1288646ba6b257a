"""A dialogue with a planner: rewards go out in its own form, and its answers are checked."""

import math
import numbers
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from exactmdp.algebra.numbers import kind_of, ratio_texts
from exactmdp.arguments import TerminalRule
from exactmdp.budget import Budget
from exactmdp.deadline import CLOCK
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.inference.processes import CommandLine, PlannerError, PlannerProcess, Worker
from exactmdp.inference.transcripts import Query, by_labels, task_data, write_transcript
from exactmdp.model import Kernel
from exactmdp.model.matching import absorbs
from exactmdp.model.slots import action_slots
from exactmdp.model.space import by_label

Planner = Callable[[Any], Any] | CommandLine
"""A function from a reward to a policy, or the command of a program that speaks JSON lines."""


class Dialogue:
    """Asks a planner about the states and actions of a model, and keeps the `queries`."""

    def __init__(
        self, like: Kernel, arrays: bool, rule: TerminalRule | None, budget: Budget
    ) -> None:
        if rule not in (None, "once", "forever"):
            raise InputError(f'terminal_reward is "once" or "forever", not {kind_of(rule)}.')
        self.space, self.gamma, self.arrays, self._budget = like.space, like.gamma, arrays, budget
        self.resting = sorted(map(like.space.index.__getitem__, like.terminal | like.ends))
        """The states at which the model says that episodes end."""
        if rule == "once" and not self.resting and any(absorbs(like, x) for x in like.states):
            raise InputError(
                f"{option('terminal_reward', 'once')} cannot apply, since no state is terminal. "
                'List those that pay once in the model, under "terminal".'
            )
        self.anchor = self.resting[0] if self.resting else None
        """Constants are chosen so that it pays nothing, and so needs no rule."""
        self.rule = (rule or "forever") if self.resting else None
        once = set(self.resting if self.rule == "once" else ())
        self.shares = [1 - self.gamma if s in once else Fraction(1) for s in like.space.owners]
        """For each row, what a reward of 1 is worth at every step."""
        self.sign = -1 if like.minimize else 1
        self.worth = tuple([self.sign * share for share in self.shares])
        self.queries: list[Query] = []
        self.unexplained: Sequence[str] = ()
        """The queries whose answers the transcript keeps apart from the observed ones."""
        self._like = like
        self._call: Callable[[Sequence[int], int, str], tuple[int, ...]]

    @contextmanager
    def talking_to(
        self, planner: Planner, transcript: str | os.PathLike[str] | None
    ) -> Iterator[None]:
        """Start the planner. However this ends, end any child and then write the transcript."""
        with ExitStack() as stack:
            if transcript is not None:
                write_transcript(transcript, None)
            form = _Arrays(self._like) if self.arrays else _Mappings(self._like, callable(planner))
            exchange: Callable[[Any], Any]
            if callable(planner):
                exchange, last = partial(_guarded, planner), None
            elif self.arrays or not isinstance(planner, str | os.PathLike | list | tuple):
                wanted = f"with {option('arrays', True)} " if self.arrays else "a command or "
                raise InputError(f"the planner is {wanted}a function, not {kind_of(planner)}.")
            else:
                labels = sum(len(x) + len(a) for x, a in self.space.pairs())
                program = PlannerProcess(planner, (1 << 20) + 64 * labels)
                exchange, last = program.exchange, program.release
            if transcript is not None:
                stack.callback(self._save, transcript)
            worker = Worker() if last or self._budget.remaining < math.inf else None
            if worker is not None:
                stack.callback(worker.close, last)
            if last is not None:
                stack.callback(CLOCK.paused()(program.close))

            def call(units: Sequence[int], bits: int, status: str) -> tuple[int, ...]:
                asking = partial(exchange, form.reward(units, bits))
                return form.rows(worker.run(asking, self._budget, status) if worker else asking())

            self._call = call
            yield

    def ask(self, kind: str, gains: Sequence[int], bits: int, doing: str) -> Query:
        """Set the reward `gains` / 2^`bits`, as a cost if the model minimises."""
        number = len(self.queries) + 1
        self._budget.check(f"{doing}, query {number:,}")
        units = gains if self.sign > 0 else [-x for x in gains]
        try:
            answer = self._call(units, bits, f"waiting for the planner to answer query {number:,}")
        except InputError as error:
            failure = PlannerError(f"the planner failed at query {number:,}: {error}")
            raise failure from error.__cause__
        self.queries.append(query := Query(f"{kind} {number}", units, bits, answer))
        return query

    @CLOCK.paused()
    def _save(self, path: str | os.PathLike[str]) -> None:
        write_transcript(path, task_data(self._like, self.queries, self.rule, self.unexplained))


def _guarded(planner: Callable[[Any], Any], reward: Any) -> Any:
    try:
        return planner(reward)
    except (Exception, SystemExit) as error:
        raise PlannerError(f"it raised {type(error).__name__}: {error}") from error


class _Mappings:
    """Rewards and answers by label. A function gets Fractions, and a program their text."""

    def __init__(self, like: Kernel, fractions: bool) -> None:
        self._space, self._fractions = like.space, fractions
        self._fraction = lru_cache(4 * len(like.space.owners))(Fraction)
        self._rows = {pair: i for i, pair in enumerate(like.space.pairs())}
        self._terminal = like.terminal

    def reward(self, units: Sequence[int], bits: int) -> Any:
        whole = 1 << bits
        if self._fractions:
            return by_labels(self._space, [self._fraction(x, whole) for x in units])
        return by_labels(self._space, ratio_texts(units, whole))

    def rows(self, answer: Any) -> tuple[int, ...]:
        """A state with one action may be left out, and a terminal state's action is not read."""
        space = self._space
        if not isinstance(answer, Mapping) and self._fractions:
            raise InputError(
                f"it returned {kind_of(answer)}, not state -> action. For a function on arrays, "
                f"pass {option('arrays', True)}."
            )
        chosen, rows = by_label(answer, "states to actions"), list(space.starts[:-1])
        for state, action in chosen.items():
            s = space.index[state] if state in space.index else space.find_state(state)
            if type(action) is str and (state, action) in self._rows:
                rows[s] = self._rows[state, action]
            elif state not in self._terminal:
                rows[s] = self._row(s, action)
        if len(chosen) < len(rows):
            open_ = zip(space.states, space.actions)
            if missing := [x for x, actions in open_ if len(actions) > 1 and x not in chosen]:
                raise InputError(f"it gave no action for the state {listed(missing)}.")
        return tuple(rows)

    def _row(self, s: int, action: Any) -> int:
        if isinstance(action, bool) or not isinstance(action, str | numbers.Integral):
            state = quoted(self._space.states[s])
            raise InputError(f"state {state}: expected one action, found {kind_of(action)}.")
        return self._space.find_row(s, action)


class _Arrays:
    """Rewards of shape (S, A), laid out as by `to_arrays`, and one action index for each state."""

    def __init__(self, like: Kernel) -> None:
        import numpy as np

        self._np, self._states = np, like.states
        actions, slots = action_slots(like)
        self._table = np.full((len(like.states), len(actions)), -1)
        for s, a, i in slots:
            self._table[s, a] = i

    def reward(self, units: Sequence[int], bits: int) -> Any:
        return self._np.ldexp(self._np.array([*units, -math.inf], float), -bits)[self._table]

    def rows(self, answer: Any) -> tuple[int, ...]:
        np, (n, m) = self._np, self._table.shape
        keys = list(map(str, answer.keys())) if hasattr(answer, "keys") else None
        is_counted = keys == list(map(str, range(n))) and set(keys) != set(self._states)
        if keys not in (None, list(self._states)) and not is_counted:
            raise InputError(f"expected {n} action indices, in the order of the model's states.")
        try:
            chosen = (
                np.ma.filled(answer, -1) if hasattr(answer, "compressed") else np.asarray(answer)
            )
        except (ValueError, TypeError):
            chosen = np.zeros(0)
        if chosen.shape != (n,) or chosen.dtype.kind not in "iuf":
            raise InputError(f"expected {n} action indices, one for each state, in one flat list.")
        known = np.isin(chosen, np.arange(m))
        rows = np.where(
            known, self._table[np.arange(n), np.where(known, chosen, 0).astype(int)], -1
        )
        if rows[s := int(rows.argmin())] < 0:
            raise InputError(f"state {quoted(self._states[s])}: unknown action index {chosen[s]}.")
        return tuple(rows.tolist())
