"""Validating all the parts of a model together, so that all their problems are raised at once."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from exactmdp.algebra.deferred import frozen
from exactmdp.errors import InputError, quoted
from exactmdp.frozen import FrozenMap
from exactmdp.model.parameters import Symbolic, read_ranges
from exactmdp.model.per_state import require_places
from exactmdp.model.reward import Reward, read_reward
from exactmdp.model.space import flagged_states, unknown
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.rows import Transitions, read_transitions

T = TypeVar("T")


def read_fields(
    reader: NumberReader,
    transitions: Any,
    discount: Any,
    states: Any,
    rewards: Any,
    terminal: Any,
    ends: Any,
    features: Mapping[str, Any],
    parameters: Mapping[Any, Any],
) -> dict[str, Any]:
    """Return the fields of a `Kernel`. With `parameters`, its rows and rewards are expressions."""
    problems: list[str] = []

    def attempt(read: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return read(*arguments)
        except InputError as error:
            problems.extend(error.problems)
            return None

    symbols = None
    if ranges := read_ranges(parameters, NumberReader(as_written=reader.as_written)):
        from exactmdp.model.validate.symbols import SymbolReader

        symbols = SymbolReader(ranges, reader, ranges)
    table = attempt(read_transitions, transitions, states, terminal, reader, symbols)
    problems.extend(table.problems if table else ())
    gamma = None if discount is None else attempt(read_discount, discount, reader, symbols)
    if table is None:
        raise InputError(*problems)
    ranges = read_ranges(parameters, reader)  # the rows have settled the float reading

    def reward(written: Any) -> Reward:
        require_places(table.space.unplaced, written)
        if symbols is None:
            return read_reward(table.space, written, reader, table.terminal).as_written()
        return symbols.reward(table.space, written, table.terminal, ranges).as_written()

    outcomes = None
    if table.paid is not None:
        outcomes = Reward(table.space, "transition", tuple(table.paid), final=False)
    elif symbols is not None and not table.problems:
        outcomes = attempt(symbols.outcome_rewards, table.space, ranges)
    paid = attempt(_own_reward, outcomes, rewards, reward)
    named = {x: attempt(_feature, x, r, reward) for x, r in features.items()}
    ends = None if table.problems else attempt(_ends, table, ends)
    if problems:
        raise InputError(*(problems if ranges else _with_hint(problems)))
    rows = table.rows if symbols is None else symbols.rows(table.rows)
    return {
        "space": table.space,
        "rows": frozen(rows) if symbols is None else Symbolic.holding(rows, ranges),
        "discount": gamma,
        "rewards": paid,
        "features": FrozenMap(named),
        "terminal": table.terminal,
        "ends": ends,
        "parameters": FrozenMap(ranges),
    }


def read_discount(written: Any, reader: NumberReader, symbols: Any) -> Any:
    """Read a discount, which may be an expression if there is a reader for those."""
    if symbols is not None:
        try:
            if (formula := symbols.formula(written)) is not None:
                return formula if formula.names else reader.discount(formula.constant)
        except InputError as error:
            raise error.within("discount") from None
    return reader.discount(written)


def _own_reward(
    outcomes: Reward | None, written: Any, read: Callable[[Any], Reward]
) -> Reward | None:
    if written is None:
        return outcomes
    if outcomes is not None and any(row for paid in outcomes.values() for row in paid.values()):
        raise InputError("rewards are given both with the outcomes and apart. Keep one kind.")
    return read(written)


def _feature(name: str, written: Any, read: Callable[[Any], Reward]) -> Reward:
    try:
        return read(written)
    except InputError as error:
        raise error.within(f"feature {quoted(name)}") from None


def _with_hint(problems: list[str]) -> list[str]:
    """Add how to declare a parameter, to the first entry that seems to name one."""
    for k, problem in enumerate(problems):
        if re.search(
            r'[^\W\d][^"]*" is not a number\.|found a value of type (Symbol|Add|Mul|Pow)', problem
        ):
            hint = 'If it names a parameter, give the model "parameters", such as {"p": [0, 1]}.'
            return [*problems[:k], f"{problem} {hint}", *problems[k + 1 :]]
    return problems


def _ends(table: Transitions, written: Any) -> frozenset[str]:
    space = table.space
    labels = flagged_states(written, "end state")
    for label in labels:
        if label not in space.index:
            raise InputError(f"ends: {unknown('state', label, space.states)}")
        if any(
            table.rows[i].columns != (space.index[label],)
            for i in space.rows_at(space.index[label])
        ):
            raise InputError(f"ends: the state {quoted(label)} is not absorbing.")
    return table.ends.union(labels) - table.terminal
