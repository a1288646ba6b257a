"""Reward, policy, start and matrix files, which are read against a model."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, Unpack

from exactmdp.algebra.matrices import Matrix, is_list, read_square, table
from exactmdp.algebra.numbers import fraction, to_ratio
from exactmdp.errors import InputError, listed
from exactmdp.formats.options import Options, new_reading
from exactmdp.formats.schema import is_records, read_model
from exactmdp.formats.sources import Sheet, Source, name_of, naming, parse, read_bytes
from exactmdp.formats.writing import reward_document
from exactmdp.model import Kernel, Policy, Reward, as_policy
from exactmdp.model.names import NAMES, folded, out_of_order
from exactmdp.model.reading import Reading
from exactmdp.model.reward import read_reward
from exactmdp.model.space import by_label, label_list


def _notes(path: Source, reading: Reading) -> tuple[str, ...]:
    return tuple(f"{name_of(path)}: {note}" for note in reading.notes())


def _is_by_state(document: Any, kernel: Kernel) -> bool:
    return not isinstance(document, Mapping) or all(key in kernel.space.index for key in document)


def load_reward(
    path: Source, kernel: Kernel, terminal_reward: str | None = None, **options: Unpack[Options]
) -> Reward:
    """Read a reward against a model, ready for solving.

    The file holds the reward alone, a model, a witness, or what `compare --json` printed.
    """
    reading = new_reading(options, kernel.floats)
    with naming(path):
        document = parse(path, read_bytes(path))
        if not _is_by_state(document, kernel) and (witness := _witness(document)) is not None:
            document, terminal_reward = witness, terminal_reward or "forever"
        else:
            document = _reward_in(document, kernel, options, reading)
        reward = read_reward(kernel.space, document, reading, kernel.terminal)
        return replace(kernel.reward(reward, terminal_reward), notes=_notes(path, reading))


def _witness(document: Mapping[str, Any]) -> Any:
    """Return the reward of the one witness in a comparison, a result or a witness."""
    if {"reward", "first", "second"} <= document.keys():
        return document["reward"]
    results = document.get("results", [document] if "verdict" in document else None)
    if not is_records(results):
        return None
    witnesses = [result.get("witness") for result in results if isinstance(result, dict)]
    rewards = [witness.get("reward") for witness in witnesses if isinstance(witness, dict)]
    if not rewards:
        raise InputError("this comparison found no difference, so it holds no reward.")
    if any(reward != rewards[0] for reward in rewards):
        raise InputError(
            f"this comparison holds {len(rewards)} witnesses. Compare one class, with --rewards."
        )
    return rewards[0]


def _reward_in(document: Any, kernel: Kernel, options: Options, reading: Reading) -> Any:
    """Return the reward that a document is, or holds."""
    if isinstance(document, Sheet) or is_records(document):
        from exactmdp.formats.keyed import reward_table

        rewards = reward_table(document, kernel.space, options, reading)
        if rewards is not None:
            return rewards
    elif _is_by_state(document, kernel):
        return document
    else:
        others = (key for key in document if key not in kernel.space.index)
        parts = {NAMES["model"].get(folded(key)): document[key] for key in others}
        if not parts.keys() & {"transitions", "matrices"}:
            if is_records(parts.get("rewards")):
                from exactmdp.formats.keyed import own_rewards

                parts["rewards"] = own_rewards(parts["rewards"], options, reading)
            return _unwrapped(document, parts, kernel)
    model = read_model(document, options, reading)
    if model.rewards is None:
        raise InputError("this model has no rewards.")
    return reward_document(model.rewards)


def _unwrapped(document: Mapping[str, Any], parts: dict[Any, Any], kernel: Kernel) -> Any:
    if "rewards" not in parts or any(key in kernel.space.index for key in document):
        return document
    rewards, states = parts["rewards"], parts.get("states")
    if is_list(rewards) and states is not None:
        labels = label_list(states, "state")
        if len(labels) != len(rewards):
            raise InputError(f"there are {len(rewards)} rewards for {len(labels)} states.")
        return dict(zip(labels, rewards))
    return rewards


def load_policy(path: Source, kernel: Kernel, **options: Unpack[Options]) -> Policy:
    """Read a policy against a model. Whatever it says of a terminal state is moot."""
    reading = new_reading(options, kernel.floats)
    with naming(path):
        document = parse(path, read_bytes(path))
        if isinstance(document, Sheet) or is_records(document):
            from exactmdp.formats.keyed import policy_table

            document = policy_table(document, options, reading)
        elif not _is_by_state(document, kernel):
            document = document.get("policy", document)
        if is_list(document):
            if len(document) != len(kernel.states) or out_of_order(kernel.states):
                raise InputError("this list does not fit the states. Write state -> action.")
            document = dict(zip(kernel.states, document))
        choices = by_label(document, "states to actions").items()
        chosen = {state: choice for state, choice in choices if state not in kernel.terminal}
        return replace(as_policy(kernel.space, chosen, reading), notes=_notes(path, reading))


def start_in(path: Source, options: Options, reading: Reading) -> Any:
    """Return the start distribution in a file, with its numbers still as written."""
    document = parse(path, read_bytes(path))
    if isinstance(document, Sheet) or is_records(document):
        from exactmdp.formats.keyed import start_table

        return start_table(document, options, reading)
    return document


def load_matrix(path: Source, kernel: Kernel, **options: Unpack[Options]) -> Matrix:
    """Read a square matrix: rows in the model's state order, or an object with `states` and `L`."""
    return matrix_with_notes(path, kernel, options)[0]


def matrix_with_notes(
    path: Source, kernel: Kernel, options: Options
) -> tuple[Matrix, tuple[str, ...]]:
    """Return a matrix file's matrix, in the model's state order, and the report of its reading."""
    reading = new_reading(options, kernel.floats)
    with naming(path):
        document = parse(path, read_bytes(path))
        if isinstance(document, Sheet):
            from exactmdp.formats.keyed import matrix_table

            document = matrix_table(document.text, kernel.states, reading)
        written, order = _matrix_in(document, kernel)
        lines = table(written)
        as_written = read_square(lines, len(order), lambda value: fraction(*to_ratio(value)))
        rows = _as_meant(lines, list(map(list, as_written)), reading)
    position = dict(zip(order, range(len(order))))
    places = [position[state] for state in kernel.states]
    return tuple(tuple(rows[i][j] for j in places) for i in places), _notes(path, reading)


def _matrix_in(document: Any, kernel: Kernel) -> tuple[Any, tuple[str, ...]]:
    """Return the rows that a document is, or holds, and the order of their states."""
    if not isinstance(document, Mapping):
        return document, kernel.states
    parts = {folded(key): value for key, value in document.items()}
    if parts.get("l") is None:
        raise InputError(
            f'expected a list of rows, or an object with "states" and "L", found the keys '
            f"{listed(document)}. `exactmdp recover --json` writes such an object."
        )
    order = label_list(parts.get("states", kernel.states), "state")
    if strangers := sorted(set(order) ^ set(kernel.states)):
        raise InputError(
            f"only one of the matrix and the model has the states {listed(strangers)}."
        )
    return parts["l"], order


def _as_meant(
    lines: list[Any], rows: list[list[Fraction]], reading: Reading
) -> list[list[Fraction]]:
    """Apply the float reading as for a kernel: to a row that then sums to 1, if one needs it."""
    in_force = reading.floats or hasattr(lines[0], "dtype")
    if not in_force and all(sum(filter(None, row)) == 1 for row in rows):
        return rows
    reading.floats = True
    meant = {}
    for i, line in enumerate(lines):
        changes = [reading.meant(value, in_row=True) for value in line]
        row = [old if new is None else fraction(*new) for old, new in zip(rows[i], changes)]
        if any(changes) and sum(row) == 1:
            meant[i] = row, {str(value): new for value, new in zip(line, changes) if new}
    if in_force or any(sum(rows[i]) != 1 for i in meant):
        for i, (row, doubles) in meant.items():
            rows[i] = row
            reading.doubles.update(doubles)
    return rows
