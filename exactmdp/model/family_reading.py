"""A user's tasks, goals or features, read against one model or an aligned pair."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import Any, TypedDict, Unpack

from exactmdp.algebra.matrices import is_list, plain, refuse_other_order
from exactmdp.algebra.numbers import brief_text, is_float, kind_of, to_fraction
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
    negated,
)
from exactmdp.model.family_names import (
    STATE_COLUMN,
    refuse_family_keys,
    refuse_known_names,
    wrapping,
)
from exactmdp.model.kernel import Kernel
from exactmdp.model.per_state import labelled, require_places
from exactmdp.model.reward import Reward, RewardShape, by_position
from exactmdp.model.space import STAY, Space, by_label, label_list, unknown
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded

_BY_DEPTH: tuple[RewardShape, ...] = ("state", "state-action", "transition")
_KEYS = {
    "task": ("observed", "unexplained", "terminal_reward", "objective", "paid_once"),
    "feature": ("base", "weights", "terminal_reward"),
}
_ALL_FEATURES = re.compile("(phi|\u03c6|feature|.*features)(matrix|array|map|table|vectors?)?")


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
            written = _by_transition(self._space, written)
            reward, *again = (kernel.read_reward(written, self.numbers) for kernel in self._readers)
            if any(other.data != reward.data for other in again):
                raise InputError("the models give its parameters different values.")
            first, *others = (kernel.reward(reward, self._rule or rule) for kernel in self.kernels)
            if any(other.data != first.data for other in others):
                raise InputError("it pays once at a state that only one model calls terminal.")
        except InputError as error:
            raise error.within(place) if place else error from None
        return first

    def _parts(self, written: Any, what: str) -> dict[str, Any]:
        """Return the keys of a file's data, and adopt any rule for terminal states among them."""
        parts = _parts(written, what, self._space)
        if parts[f"{what}s"] is written and self._is_one_reward(written):
            raise InputError(
                f"this reads as one reward, state -> action -> reward. If it is {what} -> state -> "
                f'reward, put the {what}s under the key "{what}s". If it is one reward, pass it '
                f"with {option('reward')}."
            )
        if parts[f"{what}s"] is written and _is_by_state(written, self._space):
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
        if all(_is_own_goal(*item) for item in table.items()):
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
        for reward in _cells(written):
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
        if not self._minimize:
            return tuple(rewards)
        return tuple(replace(negated(cost), from_costs=True) for cost in rewards)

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
            given = map(negated, written.rewards) if written.minimize else written.rewards
            parts = {"tasks": dict(zip(written.names, given)), "observed": written.observed}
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
            own: Sequence[Any] = written.given or [*written.rewards, written.base]
            parts: dict[str, Any] = {"features": dict(zip(written.names, own))}
            parts["weights"] = written.weights
            parts["base"] = None if written.base is None else own[-1]
        else:
            parts = self._parts(written, "feature")
        names, given = self._named(_by_feature(parts["features"], self._space), "feature")
        if base is None:
            require_places(self._unplaced, base := parts.get("base"))
        given += [] if base is None else [self._reward(base, "base")]
        ranges = _weights(names, parts.get("weights") if weights is None else weights, self.numbers)
        notes = self._notes(given, written.notes if isinstance(written, Features) else ())
        shape = max((term.kind for term in given), key=_BY_DEPTH.index)
        terms = list(self._gains(self._widened(term, shape) for term in given))
        paid = None if base is None else terms.pop()
        return Features(names, tuple(terms), paid, ranges, notes, self._minimize, tuple(given))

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


def _parts(written: Any, what: str, space: Space) -> dict[str, Any]:
    """Return the keys of a file's data, or take a bare table as the tasks or the features."""
    main, optional = f"{what}s", _KEYS[what]
    if isinstance(written, str | os.PathLike):
        raise InputError(f"expected the {main} themselves. exactmdp.load_{main} reads a file.")
    if isinstance(written, Reward):
        raise InputError(f"expected {main}, found one reward. Give a mapping of names to rewards.")
    if hasattr(written, "iloc"):
        raise InputError(
            f"a pandas object could have the {main} along either axis. If each column is a "
            f'{what} and the index holds the states, pass {{"{main}": frame.to_dict()}}.'
        )
    if not isinstance(written, Mapping):
        return {main: written}
    keys = [str(key) for key in written]
    if main in keys:
        if strange := [key for key in keys if key not in (main, *optional)]:
            known = unknown("key", strange[0], optional)
            raise InputError(f"beside {quoted(main)}: {known}", f"{quoted(main)}: {wrapping(what)}")
        _refuse_state_column(written[main], what, space)
        return dict(written)
    _refuse_state_column(written, what, space)
    for key, entry in zip(keys, written.values()):
        alone = len(keys) == 1 or (what == "feature" and _ALL_FEATURES.fullmatch(folded(key)))
        if alone and _could_be_all(entry, what, space):
            axis = "last" if what == "feature" else "first"
            raise InputError(
                f"{quoted(key)} could be one {what} or all of them. If it is all, name it "
                f'"{main}". If it is one, put it under the key "{main}" or, in a .npz file, name '
                f"it {main} and add a {axis} axis of length 1."
            )
    refuse_family_keys(keys, what)
    plain = {x for x, r in written.items() if _is_own_goal(x, r) or _pays_at_end(x, r, space)}
    refuse_known_names((str(x) for x in written if x not in plain), what)
    return {main: written}


def _refuse_state_column(table: Any, what: str, space: Space) -> None:
    """Refuse a table that is stored by column, whose row numbers would be taken for states."""
    for key, entry in table.items() if isinstance(table, Mapping) else ():
        if STATE_COLUMN.fullmatch(folded(str(key))) and not _is_own_goal(key, entry):
            cells = {str(cell).removesuffix(".0") for cell in _cells(entry)}
            if cells and cells <= space.index.keys():
                raise InputError(
                    f"{quoted(str(key))} could be a {what}, or the order of the states in the "
                    f"others. If it is a {what}, rename it. Otherwise write {what} -> state -> "
                    f"reward, or a CSV file with the columns {what},state,reward."
                )


def _is_own_goal(name: Any, reward: Any) -> bool:
    """Tell a reward that pays only at the state that it is named after."""
    return isinstance(reward, Mapping) and len(reward) == 1 and str(*reward) == str(name)


def _pays_at_end(name: Any, reward: Any, space: Space) -> bool:
    """Tell a reward by state that is called source or target from a column of an edge list."""
    if folded(str(name)) not in ("source", "target") or not isinstance(reward, Mapping):
        return False
    try:
        for amount in reward.values():
            to_fraction(amount)
    except InputError:
        return False
    cells = {str(amount).removesuffix(".0") for amount in reward.values()}
    could_be_column = len(reward) > 1 and not cells <= {"0", "1"} and cells <= space.index.keys()
    return bool(reward) and not could_be_column and all(str(x) in space.index for x in reward)


def _is_by_state(table: Any, space: Space) -> bool:
    """Tell whether a bare table could have the states first and the names second."""
    if not isinstance(table, Mapping) or not _lists_states(list(table), space):
        return False
    return len(table) > 1 and not all(
        isinstance(r, Reward) or is_list(r) or _is_own_goal(x, r) for x, r in table.items()
    )


def _could_be_all(entry: Any, what: str, space: Space) -> bool:
    """Tell whether a reward also reads as all the features by state, or as a list of tasks."""
    if what == "feature" and any(map(is_list, _cells(entry))):
        return True
    return is_list(entry) and all(
        set(map(str, x)) <= space.index.keys()
        if isinstance(x, Mapping)
        else is_list(x) and len(x) == len(space.states)
        for x in entry
    )


def _cells(entry: Any) -> Iterable[Any]:
    return entry.values() if isinstance(entry, Mapping) else entry if is_list(entry) else ()


def _lists_states(entry: Any, space: Space) -> bool:
    return set(map(str, _cells(entry))) == set(space.states)


def _by_transition(space: Space, written: Any) -> Any:
    """Label an array with three axes, which are the state, the action and the next state."""
    if getattr(written, "ndim", 0) != 3:
        return written
    n, actions = len(space.states), {*space.actions} - {(STAY,)} or {(STAY,)}
    if len(actions) > 1 or written.shape != (n, len(labels := min(actions)), n) or len(labels) == n:
        raise InputError(
            f"the axes of an array of shape {written.shape} are in doubt here. Write state -> "
            "action -> next state -> reward."
        )
    by_state = labelled(space.states, written, "states")
    return {state: labelled(labels, rows, "actions") for state, rows in by_state.items()}


def _by_feature(written: Any, space: Space) -> Any:
    """Split an array along its last axis, or a list with one list of numbers for each state."""
    states = len(space.states)
    by_name = isinstance(written, Mapping) and states > 1
    if by_name and _lists_states(list(written), space) and all(map(is_list, written.values())):
        raise InputError(
            "the keys are the states, so each list could be a feature, or the features of a state. "
            "Write feature -> state -> reward."
        )
    if not is_list(written):
        return written
    if all(isinstance(item, Mapping) for item in written):
        keys = {tuple(map(str, item)) for item in written if not isinstance(item, Reward)}
        is_numbered = len(keys) == 1 and all(x.isdigit() for x in min(keys))
        if is_numbered and len(written) == states > 1:
            raise InputError(
                "each mapping could be a feature, or the features of a state. Write feature -> "
                'state -> reward, under the key "features".'
            )
        return written
    if getattr(written, "ndim", 0) < 2:
        refuse_other_order(written, space.states)
        for line in written:
            refuse_other_order(line)
        lengths = {len(line) if is_list(line) else states for line in written}
        if len(written) == states and len(lengths) == 1 and states not in lengths:
            columns = list(map(list, zip(*written)))
            if not any(is_list(entry) for column in columns for entry in column):
                return columns
        raise InputError(
            "nested lists could have the features first or last. Give name -> reward, or a numpy "
            "array whose last axis is the features."
        )
    return plain(written).transpose(-1, *range(written.ndim - 1))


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


def _weights(names: Sequence[str], written: Any, numbers: NumberReader) -> Weights:
    if written is None or isinstance(written, str):
        if written in (None, "all", "mixtures"):
            return "mixtures" if written == "mixtures" else "all"
        raise InputError(
            f'weights are "all", "mixtures" or a range for each feature, not {quoted(written)}.'
        )
    if is_list(written) and len(written) != len(names):
        raise InputError(f"weights: there are {len(written)} ranges for {len(names)} features.")
    table = by_label(
        labelled(names, written, "features") if is_list(written) else written, "names to ranges"
    )
    if strange := [name for name in table if name not in names]:
        raise InputError(f"weights: {unknown('feature', strange[0], names)}")
    if missing := [name for name in names if name not in table]:
        raise InputError(f"weights: {listed(missing)} has no range. A free one is [null, null].")
    ranges = tuple(_range(name, table[name], numbers) for name in names)
    if is_list(written) and not isinstance(written[0], WeightRange) and _could_be_bounds(ranges):
        raise InputError(
            "weights: the two lists could be a range for each feature, or the lower and the upper "
            f"bounds. Give name -> [low, high], for the names {listed(names)}."
        )
    return ranges


def _could_be_bounds(ranges: Sequence[WeightRange]) -> bool:
    """Tell whether two ranges, transposed, are other ranges that let a weight vary."""
    if len(ranges) != 2 or ranges[0] == ranges[1] or ranges[0].high == ranges[1].low:
        return False
    return all(low is None or high is None or low <= high for low, high in zip(*ranges))


def _range(name: str, written: Any, numbers: NumberReader) -> WeightRange:
    def end(value: Any, infinite: float) -> Fraction | None:
        is_open = value is None or (is_float(value) and value == infinite)
        return None if is_open else numbers.number(value)

    try:
        if not is_list(written) or len(written) != 2:
            raise InputError(f"expected a range [low, high], found {kind_of(written)}.")
        refuse_other_order(written, WeightRange._fields)
        low, high = map(end, written, (-inf, inf))
        if low is not None and high is not None and low > high:
            raise InputError(f"the range is empty: {brief_text(low)} > {brief_text(high)}.")
    except InputError as error:
        raise error.within(f"weights, feature {quoted(name)}") from None
    return WeightRange(low, high)
