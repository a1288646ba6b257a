"""A user's tasks, goals or features, read against one model or an aligned pair."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from exactmdp.algebra.matrices import is_list, plain, refuse_other_order
from exactmdp.algebra.numbers import kind_of
from exactmdp.algebra.rows import sparse_row
from exactmdp.arguments import Labelled, RewardLike, TerminalRule
from exactmdp.errors import InputError, option, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.families import (
    Family,
    Features,
    GoalRewards,
    Observed,
    Tasks,
    negated,
)
from exactmdp.model.family_layouts import (
    by_feature,
    by_transition,
    cells_of,
    family_parts,
    is_by_state,
    is_own_goal,
)
from exactmdp.model.family_weights import read_weights
from exactmdp.model.kernel import Kernel
from exactmdp.model.per_state import require_places
from exactmdp.model.reward import Reward, RewardShape, by_position
from exactmdp.model.space import Space, by_label, label_list, unknown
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
    if (kind := named_family(given)) is None:
        return None
    reader = FamilyReader(kernels, given.get("terminal_reward"))
    match kind:
        case "reward":
            return reader.one_task(given["reward"])
        case "tasks":
            return reader.tasks(given["tasks"])
        case "goals":
            return reader.goals()
    return reader.features(given["features"], given.get("weights"), given.get("base"))


def named_family(given: FamilyOptions) -> str | None:
    """Return the one keyword that names a family, if there is one."""
    if strange := [key for key in given if key not in FamilyOptions.__optional_keys__]:
        raise TypeError(f"unexpected keyword argument {strange[0]!r}")
    if not isinstance(goals := given.get("goals", False), bool | None):
        raise InputError(
            f"goals is True or False, not {kind_of(goals)}. For some goals only, pass "
            "tasks={state: {state: 1} for state in goals}."
        )
    present = [key for key, value in given.items() if value is not None and value is not False]
    named = [key for key in ("reward", "tasks", "goals", "features") if key in present]
    if len(named) > 1:
        raise InputError(f"give one family of rewards, not {' and '.join(map(option, named))}.")
    for key in ("weights", "base"):
        if key in present and named != ["features"]:
            raise InputError(f"{option(key)} goes with {option('features')}.")
    return named[0] if named else None


def minimizes(kernels: Sequence[Kernel]) -> bool:
    """Tell whether the models take their rewards for costs, on which they must agree."""
    if len({kernel.minimize for kernel in kernels}) > 1:
        raise InputError(
            'only one of the models has "objective": "minimize", so the rewards could be gains or '
            "costs. Give both the same objective."
        )
    return kernels[0].minimize


class FamilyReader:
    """Reads one family, which must mean the same under each of the kernels."""

    def __init__(
        self,
        kernels: Sequence[Kernel],
        rule: TerminalRule | None,
        numbers: NumberReader | None = None,
        from_file: bool = False,
    ) -> None:
        self.kernels = [kernel.on(kernels[0].space) for kernel in kernels]
        self.numbers = numbers or NumberReader(floats=any(kernel.floats for kernel in kernels))
        self._rule, self._space = rule, kernels[0].space
        self._readers = [x for x in self.kernels if x.parameters or x.fixed] or self.kernels[:1]
        self._minimize = minimizes(kernels)
        # A program can ask a model for its order, which the author of a file may never have seen.
        self._unplaced = self._space.unplaced if from_file else ()

    def _reward(self, written: Any, place: str = "", rule: TerminalRule | None = None) -> Reward:
        try:
            written = by_transition(self._space, written)
            reward, *again = (kernel.read_reward(written, self.numbers) for kernel in self._readers)
            if any(other.data != reward.data for other in again):
                raise InputError("the models give its parameters different values.")
            first, *others = (kernel.reward(reward, self._rule or rule) for kernel in self.kernels)
            if any(other.data != first.data for other in others):
                raise InputError("it pays once at a state that only one model calls terminal.")
        except InputError as error:
            raise error.within(place) if place else error from None
        notes = tuple(dict.fromkeys(note for each in (first, *others) for note in each.notes))
        return first if notes == first.notes else replace(first, notes=notes)

    def _parts(self, written: Any, what: str) -> dict[str, Any]:
        """Return the keys of a file's data, and adopt any rule for terminal states among them."""
        parts = family_parts(written, what, self._space)
        if parts[f"{what}s"] is written and self._is_one_reward(written):
            raise InputError(
                f"this reads as one reward, state -> action -> reward. If it is {what} -> state -> "
                f'reward, put the {what}s under the key "{what}s". If it is one reward, pass it '
                f"with {option('reward')}."
            )
        if parts[f"{what}s"] is written and is_by_state(written, self._space):
            raise InputError(
                f"the keys are the states, so this could be state -> {what} -> reward. Write "
                f'{what} -> state -> reward, and put the {what}s under the key "{what}s".'
            )
        if (own := parts.get("terminal_reward")) is not None:
            if own not in ("once", "forever"):
                raise InputError(f'terminal_reward is "once" or "forever", not {kind_of(own)}.')
            if self._rule not in (None, own):
                given = option("terminal_reward", self._rule)
                raise InputError(f'the {what}s say "terminal_reward": "{own}". Omit {given}.')
            self._rule = "once" if own == "once" else "forever"
        self._require_meaning(parts)
        return parts

    def _require_meaning(self, parts: Mapping[str, Any]) -> None:
        """Refuse models under which the numbers would not mean what the file says they do."""
        objective = "minimize" if self._minimize else "maximize"
        if (said := parts.get("objective", objective)) not in ("minimize", "maximize"):
            raise InputError(f'objective is "minimize" or "maximize", not {kind_of(said)}.')
        if said != objective:
            raise InputError(
                f'the tasks say "objective": "{said}", but the model would {objective} them. Give '
                "it that key too, in a JSON or YAML file."
            )
        if "paid_once" in parts:
            once = set(label_list(parts["paid_once"], "state"))
            if self._rule != "once":
                raise InputError('"paid_once" goes with "terminal_reward": "once".')
            if odd := [x for k in self.kernels for x in sorted(once ^ (k.terminal | k.ends))]:
                raise InputError(
                    f"the tasks and the model differ on whether {quoted(odd[0])} pays once. Make "
                    'just the states under "paid_once" terminal in the model.'
                )

    def _is_one_reward(self, table: Any) -> bool:
        """Tell whether a bare table also reads as one reward. Each state's own goal does not."""
        if not isinstance(table, Mapping) or not all(str(x) in self._space.index for x in table):
            return False
        if not all(isinstance(r, Mapping) and not isinstance(r, Reward) for r in table.values()):
            return False
        if all(is_own_goal(*item) for item in table.items()):
            return False
        try:
            self._readers[0].read_reward(table, NumberReader())
        except InputError:
            return False
        return True

    def _require_objective(self, family: Family, what: str) -> None:
        if family.minimize != self._minimize:
            raise InputError(
                f"these {what}s were read as {'costs' if family.minimize else 'gains'}, for a "
                "model with the other objective. Load them against this model."
            )

    def _named(self, written: Any, what: str) -> tuple[tuple[str, ...], list[Reward]]:
        refuse_other_order(written)
        for reward in cells_of(written):
            require_places(self._unplaced, reward)
        if getattr(written, "ndim", 0) == 3:  # a slice is by state and action, and never pairs
            written = [by_position(self._space, table) for table in written]
        table = dict(enumerate(plain(written))) if is_list(written) else written
        table = by_label(table, f"{what} names to rewards")
        if not table:
            raise InputError(f"there is no {what}. Give at least one.")
        if flat := [
            name for name, r in table.items() if not (isinstance(r, Mapping) or is_list(r))
        ]:
            raise InputError(
                f"{what} {quoted(flat[0])}: expected a reward, found {kind_of(table[flat[0]])}. "
                f"Write {what} -> state -> reward, and so on for any action and next state."
            )
        return tuple(table), [self._reward(r, f"{what} {quoted(x)}") for x, r in table.items()]

    def _gains(self, rewards: Iterable[Reward]) -> tuple[Reward, ...]:
        return tuple(map(negated, rewards) if self._minimize else rewards)

    def _notes(self, rewards: Sequence[Reward], earlier: Sequence[str] = ()) -> tuple[str, ...]:
        own = (note for reward in rewards for note in reward.notes)
        return tuple(dict.fromkeys([*earlier, *self.numbers.notes(), *own]))

    def one_task(self, written: Any) -> Tasks:
        """Read one reward, as the task called "reward"."""
        rewards = [self._reward(written)]
        notes = self._notes(rewards)
        return Tasks(("reward",), self._gains(rewards), notes=notes, minimize=self._minimize)

    def tasks(self, written: Any) -> Tasks:
        """Read a file's data, a mapping from names to rewards, or a list of rewards."""
        if isinstance(written, Tasks):
            self._require_objective(written, "task")
            given = dict(zip(written.names, written.rewards))
            parts = {"tasks": given, "observed": written.observed}
        else:
            parts = self._parts(written, "task")
        names, rewards = self._named(parts["tasks"], "task")
        seen = parts.get("observed")
        observed = _observed(self._space, names, {} if seen is None else seen)
        notes = self._notes(rewards, written.notes if isinstance(written, Tasks) else ())
        return Tasks(names, self._gains(rewards), observed, notes, self._minimize)

    def goals(self) -> Tasks:
        """Give each state a task that gains 1 at each step there, or once if the rule says so."""
        paid = self._reward([1] * len(self._space.states), "goals", "forever")
        rewards = GoalRewards(self._space, tuple(paid.data))
        return Tasks(self._space.states, rewards, minimize=self._minimize)

    def features(self, written: Any, weights: Any = None, base: Any = None) -> Features:
        """Read a file's data, a mapping or an array. `weights` and `base` replace its own."""
        if isinstance(written, Features):
            self._require_objective(written, "feature")
            parts: dict[str, Any] = {"features": dict(zip(written.names, written.rewards))}
            parts |= {"weights": written.weights, "base": written.base}
        else:
            parts = self._parts(written, "feature")
        names, given = self._named(by_feature(parts["features"], self._space), "feature")
        if base is None:
            require_places(self._unplaced, base := parts.get("base"))
        given += [] if base is None else [self._reward(base, "base")]
        ranges = read_weights(
            names, parts.get("weights") if weights is None else weights, self.numbers
        )
        notes = self._notes(given, written.notes if isinstance(written, Features) else ())
        shape = max((term.kind for term in given), key=_BY_DEPTH.index)
        gains = self._gains(self._widened(term, shape) for term in given)
        paid = None if base is None else given.pop()
        return Features(names, tuple(given), paid, gains, ranges, notes, self._minimize)

    def _widened(self, reward: Reward, shape: RewardShape) -> Reward:
        """Store a reward in a deeper shape. A transition pays wherever any kernel can lead."""
        if reward.kind == shape:
            return reward
        by_row = reward.expected(self.kernels[0].rows)
        if shape == "state-action":
            return replace(reward, kind=shape, data=tuple(by_row))
        rows = zip(*(kernel.rows for kernel in self.kernels))
        reached = ({c for row in same_pair for c in row.columns} for same_pair in rows)
        data = [sparse_row((c, r) for c in columns) for r, columns in zip(by_row, reached)]
        return replace(reward, kind=shape, data=tuple(data))


def _observed(space: Space, names: Sequence[str], written: Any) -> Observed:
    def seen(state: str, actions: Any) -> frozenset[str]:
        s = space.find_state(state)
        many = actions if is_list(actions) or isinstance(actions, set | frozenset) else [actions]
        if not len(many):
            raise InputError(f"state {quoted(state)}: the list of actions is empty.")
        named = frozenset(space.action_of(space.find_row(s, action)) for action in many)
        is_odd = len(named) < len(many) or tuple(map(str, many)) == space.actions[s][::-1]
        is_mask = is_list(many) and 1 < len(many) == len(space.actions[s]) and named <= {"0", "1"}
        if is_odd and is_mask:
            raise InputError(
                f"state {quoted(state)}: the list could name actions, or mark each with 0 or 1. "
                "Name each optimal action once, in the order of the model."
            )
        return named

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
