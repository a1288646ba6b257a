"""A user's tasks, goals or features, read against one model or an aligned pair."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypedDict, Unpack

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import brief_text, kind_of
from exactmdp.algebra.rows import sparse_row
from exactmdp.arguments import Labelled, RewardLike, TerminalRule
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.families import (
    Family,
    Features,
    GoalRewards,
    Observed,
    Tasks,
    WeightRange,
    Weights,
)
from exactmdp.model.kernel import Kernel
from exactmdp.model.reward import Reward, RewardShape
from exactmdp.model.space import Space, by_label, unknown
from exactmdp.model.validate.number_reader import NumberReader

_BY_DEPTH: tuple[RewardShape, ...] = ("state", "state-action", "transition")


class FamilyOptions(TypedDict, total=False):
    """The keywords that name a family. Give at most one of the first four."""

    reward: RewardLike | None
    tasks: Labelled | Tasks | None
    goals: bool
    features: Labelled | Features | None
    weights: str | Labelled | None
    base: RewardLike | None
    terminal_reward: TerminalRule | None


def read_family(kernels: Sequence[Kernel], **given: Unpack[FamilyOptions]) -> Family | None:
    """Return the family that the keywords name, if they name one, in the first kernel's order.

    >>> P = Kernel({"x": {"go": {"y": 1}}, "y": {"go": {"x": 1}}}, "1/2")
    >>> family = read_family([P], features={"time": [-1, -1], "gold": {"y": 5}})
    >>> family.reward_at([1, 2])["y"]
    Fraction(9, 1)
    """
    if strange := [key for key in given if key not in FamilyOptions.__optional_keys__]:
        raise TypeError(f"unexpected keyword argument {strange[0]!r}")
    present = [key for key, value in given.items() if value is not None and value is not False]
    named = [key for key in ("reward", "tasks", "goals", "features") if key in present]
    if len(named) > 1:
        raise InputError(f"give one family of rewards, not {' and '.join(map(option, named))}.")
    for key in ("weights", "base"):
        if key in present and named != ["features"]:
            raise InputError(f"{option(key)} goes with {option('features')}.")
    reader = _Reader(kernels, given.get("terminal_reward"))
    match named:
        case ["reward"]:
            reward = reader.reward(given["reward"])
            return Tasks(("reward",), (reward,), notes=reward.notes)
        case ["tasks"]:
            return reader.tasks(given["tasks"])
        case ["goals"]:
            return reader.goals()
        case ["features"]:
            return reader.features(given["features"], given.get("weights"), given.get("base"))
    return None


class _Reader:
    def __init__(self, kernels: Sequence[Kernel], rule: TerminalRule | None) -> None:
        self._kernels, self._rule = kernels, rule
        self._space = kernels[0].space

    def reward(self, written: Any, place: str = "") -> Reward:
        """Read one reward, which must mean the same under each kernel."""
        first, *others = self._kernels
        try:
            if written is None:
                raise InputError("expected a reward, found null.")
            reward = first.reward(written, self._rule)
            for other in others:
                if other.terminal | other.ends == first.terminal | first.ends:
                    continue
                if other.reward(written, self._rule).data != reward.data:
                    raise InputError("it pays once at a state that only one model calls terminal.")
        except InputError as error:
            raise error.within(place) if place else error from None
        return reward

    def _named(self, written: Any, what: str) -> tuple[tuple[str, ...], tuple[Reward, ...]]:
        table = dict(enumerate(written)) if is_list(written) else written
        table = by_label(table, f"{what} names to rewards")
        if not table:
            raise InputError(f"there is no {what}. Give at least one.")
        return tuple(table), tuple(self.reward(r, f"{what} {quoted(x)}") for x, r in table.items())

    def tasks(self, written: Any) -> Tasks:
        if isinstance(written, Tasks):
            table = dict(zip(written.names, written.rewards))
            parts, notes = {"tasks": table, "observed": written.observed}, written.notes
        else:
            parts, notes = _parts(written, "tasks", "observed"), ()
        names, rewards = self._named(parts["tasks"], "task")
        observed = _observed(self._space, names, parts.get("observed") or {})
        return Tasks(names, rewards, observed, _notes(rewards, notes))

    def goals(self) -> Tasks:
        """A goal pays at every step, unless it is terminal and the rule says "once"."""
        ones = [1] * len(self._space.states)
        paid = _Reader(self._kernels, self._rule or "forever").reward(ones)
        return Tasks(self._space.states, GoalRewards(self._space, paid.data))

    def features(self, written: Any, weights: Any, base: Any) -> Features:
        if isinstance(written, Features):
            table, notes = dict(zip(written.names, written.rewards)), written.notes
            parts = {"features": table, "base": written.base, "weights": written.weights}
        else:
            parts, notes = _parts(written, "features", "base", "weights"), ()
        names, rewards = self._named(_by_feature(parts["features"]), "feature")
        base = parts.get("base") if base is None else base
        terms = [*rewards] if base is None else [*rewards, self.reward(base, "base")]
        numbers = NumberReader(floats=self._kernels[0].floats)
        ranges = _weights(names, parts.get("weights") if weights is None else weights, numbers)
        notes = _notes(terms, notes + numbers.notes())
        shape = max((term.kind for term in terms), key=_BY_DEPTH.index)
        terms = [self._widened(term, shape) for term in terms]
        paid = None if base is None else terms.pop()
        return Features(names, tuple(terms), paid, ranges, notes)

    def _widened(self, reward: Reward, shape: RewardShape) -> Reward:
        """Store a reward in a deeper shape. A transition pays wherever any kernel can lead."""
        if reward.kind == shape:
            return reward
        by_row = reward.expected(self._kernels[0].rows)
        if shape == "state-action":
            return replace(reward, kind=shape, data=tuple(by_row))
        rows = zip(*(kernel.rows for kernel in self._kernels))
        reached = ({c for row in same_pair for c in row.columns} for same_pair in rows)
        data = [sparse_row((c, r) for c in columns) for r, columns in zip(by_row, reached)]
        return replace(reward, kind=shape, data=tuple(data))


def _parts(written: Any, main: str, *optional: str) -> dict[str, Any]:
    """Return the keys of a file's data, or take a bare table as the `main` one."""
    if not (isinstance(written, Mapping) and main in written):
        return {main: written}
    if strange := [str(key) for key in written if key not in (main, *optional)]:
        raise InputError(f"beside {quoted(main)}: {unknown('key', strange[0], optional)}")
    return dict(written)


def _by_feature(written: Any) -> Any:
    """Split an array along its last axis."""
    if not is_list(written) or all(isinstance(item, Mapping) for item in written):
        return written
    if getattr(written, "ndim", 0) < 2:
        raise InputError(
            "nested lists could have the features first or last. Give name -> reward, or a numpy "
            "array whose last axis is the features."
        )
    return [written[..., k] for k in range(written.shape[-1])]


def _notes(rewards: Sequence[Reward], others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*others, *(note for reward in rewards for note in reward.notes)]))


def _observed(space: Space, names: Sequence[str], written: Any) -> Observed:
    def seen(state: str, actions: Any) -> frozenset[str]:
        s = space.find_state(state)
        many = actions if is_list(actions) or isinstance(actions, set | frozenset) else [actions]
        return frozenset(space.action_of(space.find_row(s, action)) for action in many)

    known, found = set(names), {}
    for task, by_state in by_label(written, "tasks to observed actions").items():
        if task not in known:
            raise InputError(f"observed: {unknown('task', task, names)}")
        try:
            table = by_label(by_state, "states to actions")
            found[task] = FrozenMap((state, seen(state, a)) for state, a in table.items())
        except InputError as error:
            raise error.within(f"observed, task {quoted(task)}") from None
    return FrozenMap(found)


def _weights(names: Sequence[str], written: Any, numbers: NumberReader) -> Weights:
    if written is None or isinstance(written, str):
        if written in (None, "all", "mixtures"):
            return "mixtures" if written == "mixtures" else "all"
        raise InputError(
            f'weights are "all", "mixtures" or a range for each feature, not {quoted(written)}.'
        )
    if is_list(written) and len(written) != len(names):
        raise InputError(f"weights: there are {len(written)} ranges for {len(names)} features.")
    table = dict(zip(names, written)) if is_list(written) else by_label(written, "names to ranges")
    if strange := [name for name in table if name not in names]:
        raise InputError(f"weights: {unknown('feature', strange[0], names)}")
    if missing := [name for name in names if name not in table]:
        raise InputError(f"weights: {listed(missing)} has no range. A free one is [null, null].")
    return tuple(_range(name, table[name], numbers) for name in names)


def _range(name: str, written: Any, numbers: NumberReader) -> WeightRange:
    def end(value: Any) -> Fraction | None:
        return None if value is None else numbers.number(value)

    try:
        if not is_list(written) or len(written) != 2:
            raise InputError(f"expected a range [low, high], found {kind_of(written)}.")
        low, high = map(end, written)
        if low is not None and high is not None and low > high:
            raise InputError(f"the range is empty: {brief_text(low)} > {brief_text(high)}.")
    except InputError as error:
        raise error.within(f"weights, feature {quoted(name)}") from None
    return WeightRange(low, high)
