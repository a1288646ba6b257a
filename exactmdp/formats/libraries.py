"""Models from and to other libraries' objects. None of those libraries is required."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Unpack

from exactmdp.algebra.matrices import refuse_other_order
from exactmdp.algebra.rows import Row
from exactmdp.arguments import Array, Label, NumberLike, RewardLike, Settings, TerminalRule
from exactmdp.errors import InputError, listed, option
from exactmdp.formats.infer.aliases import MODEL
from exactmdp.formats.infer.layouts import read_model
from exactmdp.formats.options import Options, check_settings, new_reader
from exactmdp.model import Kernel, as_kernel
from exactmdp.model.slots import action_slots

_HARMLESS_WRAPPERS = {
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"),
    *("RenderCollection", "RecordVideo", "HumanRendering"),
}
"""Gymnasium's wrappers that leave states, actions, transitions and rewards as they are."""
_PARTS = {
    "rewards": (2, re.compile(r"(?i)^_?r(_|s?a?s?$)|rew(?!ard_(range|threshold))|cost|payoff")),
    "terminal": (3, re.compile(r"(?i)termina|absorb|goal|done|sink|exit|(final|end)_?state")),
}
"""Where an outcome holds each part, and the names of attributes that could hold it instead."""
_MASK = re.compile(
    r"(?i)action_?mask|(valid|legal|allowed|[ai]ble|permitted|forbidden|blocked|get)_?(action|move)s"
)
_OBJECTIVE = re.compile(r"(?i)minimi[sz]e|objective")
_TABLE_ALONE = "To read the table regardless, pass env.unwrapped.P."


def as_document(source: Any) -> Any:
    """Return a Gymnasium environment or a `DiscreteDP` as the data of a model file."""
    if hasattr(source, "unwrapped"):
        return _gymnasium(source)
    return _quantecon(source) if hasattr(source, "s_indices") else _unnamed(source)


def _unnamed(document: Any) -> Any:
    """Refuse named tuples in the parts that are read by position before the labels are known."""
    parts = document if isinstance(document, Mapping) else {"transitions": document}
    for key, part in parts.items():
        role = MODEL.role(str(key)) if isinstance(part, list | tuple) else None
        if role in ("transitions", "state_rewards", "terminal"):
            for value in part, *dict(zip(map(type, part), part)).values():
                refuse_other_order(value)
    return document


def _gymnasium(env: Any) -> dict[str, Any]:
    core = getattr(env, "unwrapped", env)
    table = core if isinstance(core, Mapping) else getattr(core, "P", None)
    if not isinstance(table, Mapping):
        raise InputError(
            "this environment has no transition table, env.unwrapped.P. FrozenLake, CliffWalking "
            "and Taxi have one."
        )
    while env is not core:
        is_harmless = _is_gymnasium_s(type(env)) and type(env).__name__ in _HARMLESS_WRAPPERS
        if not is_harmless or "step" in vars(env):
            raise InputError(
                f"the wrapper {type(env).__name__} could change the model, and is no part of the "
                "table P. To read the environment without its wrappers, pass env.unwrapped."
            )
        env = env.env
    if getattr(core, "fickle_passenger", False):
        raise InputError(f"a fickle passenger acts outside the table P. {_TABLE_ALONE}")
    # The last class to define `step`, apart from the abstract Env, made the table.
    kinds = (x for x in type(core).__mro__ if not (_is_gymnasium_s(x) and x.__name__ == "Env"))
    if sum("step" in getattr(x, "__dict__", ()) for x in (core, *kinds)) > 1:
        raise InputError(
            f"{type(core).__name__} overrides step(), so it could depart from the table P. "
            f"{_TABLE_ALONE}"
        )
    _refuse_parts_beside(core, table)
    return {"transitions": table, "axes": "SAS"}


def _refuse_parts_beside(core: Any, table: Mapping[Any, Any]) -> None:
    """Refuse the parts of a model that an environment holds and its table lacks."""
    inherited = {name for x in type(core).__mro__ if _is_gymnasium_s(x) for name in vars(x)}
    added = [name for name in dir(core) if name not in inherited and not name.endswith("__")]
    for name in filter(_OBJECTIVE.search, added):
        if _holds(getattr(core, name, None), zero_counts=False):
            raise InputError(f"the environment's {name} is no part of the table P. {_TABLE_ALONE}")
    if len({frozenset(x) for x in table.values() if isinstance(x, Mapping)}) == 1:
        for name in filter(_MASK.search, added):
            raise InputError(
                f"the environment's {name} could rule out actions that the table P offers. "
                f"Delete those from the table. {_TABLE_ALONE}"
            )
    for key, (place, names) in _PARTS.items():
        rows = (row for x in table.values() if isinstance(x, Mapping) for row in x.values())
        outcomes = (x for row in rows if isinstance(row, list | tuple) for x in row)
        items = (x[place] for x in outcomes if isinstance(x, list | tuple) and len(x) > place)
        if any(_holds(x, zero_counts=False) for x in items):
            continue
        for name in filter(names.search, added):
            if _holds(getattr(core, name, None), zero_counts=key == "terminal"):
                raise InputError(
                    f"the environment's {name} is no part of the table P. To read both, pass "
                    f'{{"transitions": env.unwrapped.P, "{key}": ...}} to exactmdp.convert, with '
                    f"each outcome cut to {place} items. {_TABLE_ALONE}"
                )


def _holds(part: Any, zero_counts: bool) -> bool:
    """Tell whether an attribute holds anything. Zero is a state, but is no reward."""
    if part is None or part is False:
        return False
    if hasattr(part, "count_nonzero"):  # a sparse matrix
        return bool(part.count_nonzero())
    part = part.tolist() if hasattr(part, "tolist") else part
    if isinstance(part, Collection) and not isinstance(part, str):
        items = part.values() if isinstance(part, Mapping) else part
        return any(_holds(x, zero_counts) for x in items)
    return zero_counts or part != 0


def _is_gymnasium_s(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in ("gymnasium", "gym")


def _read(document: dict[str, Any], options: Options) -> Kernel:
    from exactmdp.formats.infer.axes import agreed_axes

    agreed_axes(document.get("axes"), options.get("axes"))
    if options.get("columns") is not None:
        raise InputError(f"{option('columns')} applies only to an edge list.")
    kernel = read_model(_unnamed(document), options, new_reader(options))
    check_settings([kernel], options)
    return kernel


def _quantecon(ddp: Any) -> dict[str, Any]:
    if not all(hasattr(ddp, name) for name in ("Q", "R", "beta", "s_indices", "a_indices")):
        raise InputError("expected a quantecon.markov.DiscreteDP.")
    document = {"transitions": ddp.Q, "rewards": ddp.R, "discount": ddp.beta}
    if ddp.s_indices is None:
        return document | {"axes": "SAS"}
    return document | {"s_indices": ddp.s_indices, "a_indices": ddp.a_indices}


def from_gymnasium(env: Any, **options: Unpack[Options]) -> Kernel:
    """Read the table `env.unwrapped.P`, with its rewards and its `terminated` flags.

    Pass `discount`, which the table lacks. A time limit is left out, and a wrapper that could
    change the model is refused.

    >>> from_gymnasium({0: {0: [(1.0, 1, -1, True)]}, 1: {0: [(1.0, 0, 0, False)]}}).states
    ('0', '1', '__end__')
    """
    return _read(_gymnasium(env), options)


def from_quantecon(ddp: Any, **options: Unpack[Options]) -> Kernel:
    """Read a `DiscreteDP` in either of its forms, with its rewards and its discount."""
    return _read(_quantecon(ddp), options)


def from_arrays(
    P: Any,
    R: Any = None,
    *,
    states: Sequence[Label] | Array | int | None = None,
    actions: Sequence[Label] | Array | int | None = None,
    terminal: Label | Iterable[Any] | None = None,
    s_indices: Sequence[int] | Array | None = None,
    a_indices: Sequence[int] | Array | None = None,
    **options: Unpack[Options],
) -> Kernel:
    """Read transitions from an array, nested lists, or one scipy.sparse matrix for each action.

    `axes` is "ASS", "SAS" or "SSA", and is needed only with as many states as actions. R has the
    shape (S,), (S,A) or that of P, or is a tuple of one numpy vector for each action, with -inf for
    an unavailable action. With `s_indices` and `a_indices`, P is a stack of rows, as in QuantEcon.

    >>> from_arrays([[[0.5, 0.5], [0, 1]]], [1, 0], discount=0.9).row(0, 0)
    {'0': Fraction(1, 2), '1': Fraction(1, 2)}
    """
    from exactmdp.formats.infer.arrays import as_array

    if hasattr(R, "is_Matrix") or (type(R) in (list, tuple) and R and hasattr(R[0], "tocsr")):
        R = as_array(R, "rewards")
    document: dict[str, Any] = {
        "states": states,
        "actions": actions,
        "terminal": terminal,
        "rewards": R,
    }
    document |= {"s_indices": s_indices, "a_indices": a_indices}
    transitions = as_array(P, "transitions")
    return _read(document | {"transitions": transitions}, options)


class Arrays(NamedTuple):
    """A model rounded to floats. R has the shape (S,A), with -inf for an unavailable action."""

    P: Any
    R: Any
    discount: float | None
    states: tuple[str, ...]
    actions: tuple[str, ...]


def _expected(
    kernel: Kernel, reward: RewardLike | None, terminal_reward: TerminalRule | None
) -> list[float]:
    if reward is None and kernel.rewards is None:
        return [0.0] * len(kernel.rows)
    paid = kernel.reward(reward, terminal_reward)
    if paid.once and paid.discount == 1:
        raise InputError(
            f"the reward pays once at {listed(kernel.states[s] for s in paid.once)}, but at "
            "discount 1 arrays would pay it at every step. Put it on the transitions that lead "
            "there, or give the model a discount below 1."
        )
    try:
        return [float(-x if kernel.minimize else x) for x in paid.expected(kernel.rows)]
    except OverflowError:
        raise InputError("a reward is too large for a float.") from None


def to_arrays(
    model: Kernel,
    reward: RewardLike | None = None,
    *,
    axes: str = "ASS",
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
) -> Arrays:
    """Return the transitions and the expected rewards as numpy floats. No reward means zeros.

    An unavailable action stays where it is and pays -inf. The costs of a model that is to be
    minimised are negated, since the solvers of such arrays maximise.

    >>> to_arrays(Kernel({"x": {"a": {"y": 1}, "b": {"x": 1}}, "y": {"a": {"y": 1}}})).R.tolist()
    [[0.0, 0.0], [0.0, -inf]]
    """
    import numpy as np

    from exactmdp.formats.array_writing import dense_array
    from exactmdp.formats.infer.axes import read_axes

    kernel, order = as_kernel(model, None, set), read_axes(axes)
    actions, slots = action_slots(kernel)
    n, m = len(kernel.states), len(actions)
    expected = _expected(kernel, reward, terminal_reward)
    rows: list[Row] = [Row((s,), (1,), 1) for _ in actions for s in range(n)]
    R = np.full((n, m), -np.inf)
    for s, a, i in slots:
        rows[a * n + s], R[s, a] = kernel.rows[i], expected[i]
    P = np.moveaxis(dense_array(rows, n).reshape(m, n, n), (0, 1, 2), order)
    discount = None if kernel.discount is None else float(kernel.discount)
    return Arrays(np.ascontiguousarray(P), R, discount, kernel.states, actions)


def to_quantecon(
    model: Kernel,
    reward: RewardLike | None = None,
    *,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
) -> Any:
    """Return a sparse `DiscreteDP`, in floats, numbered as `to_arrays` lists states and actions."""
    from scipy.sparse import csr_matrix

    kernel = as_kernel(model, discount, set)
    states, actions, chosen = map(list, zip(*action_slots(kernel)[1]))
    values = [p / row.denominator for row in kernel.rows for p in row.numerators]
    places = zip(*((i, c) for i, row in enumerate(kernel.rows) for c in row.columns))
    Q = csr_matrix((values, tuple(places)), shape=(len(kernel.rows), len(kernel.states)))
    expected = _expected(kernel, reward, terminal_reward)
    R = [expected[i] for i in chosen]
    markov = import_module("quantecon.markov")
    return markov.DiscreteDP(R, Q[chosen], float(kernel.gamma), states, actions)
