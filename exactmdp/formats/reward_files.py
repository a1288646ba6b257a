"""Reward files, which are read against a model: a reward, a witness or another model."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import to_fraction
from exactmdp.arguments import TerminalRule
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.documents import CheckerModel, IndexedReward, is_records, is_table
from exactmdp.formats.files import Source, errors_in, notes_in
from exactmdp.formats.infer.aliases import MODEL
from exactmdp.formats.infer.envelopes import by_rows, is_by_state, require_discount, unwrapped
from exactmdp.formats.infer.layouts import read_model
from exactmdp.formats.infer.model_keys import OBJECTIVES
from exactmdp.formats.infer.nesting import is_order
from exactmdp.formats.infer.unread_keys import UnreadKeys
from exactmdp.formats.model_data import reward_document
from exactmdp.formats.options import (
    Options,
    as_records,
    check_settings,
    exact_options,
    new_reader,
    refuse_axes,
    refuse_level_order,
    with_settings,
)
from exactmdp.formats.parts import ModelParts
from exactmdp.formats.registry import parse
from exactmdp.formats.unspread_rewards import confined, is_unspread, other_successors
from exactmdp.model import Kernel, Reward
from exactmdp.model.matching import absorbs, with_own_settings, with_replaced
from exactmdp.model.per_state import labelled, require_places
from exactmdp.model.reward import by_position, refuse_action_first, state_first
from exactmdp.model.space import END, STAY, by_label
from exactmdp.model.terminals import paying
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import folded, to_flag

_WITNESS_KEYS = {"reward", "state", "first", "second", "task", "weights", "parameters", "minimize"}
_WITNESS_KEYS |= {"discount", "notes"}
_FINDINGS = {"policy", "action", "optimal"}
"""What the witness of a loss, or of a planner's violation, has besides."""
_RESULT_KEYS = {"states", "discount", "notes", "results", "tasks", "parameters", "witness", "hints"}
_RESULT_KEYS |= {"rewards", "start", "lower", "upper", "exact", "at_most", "corners", "minimize"}
_RESULT_KEYS |= {"verdict", "reason", "confirmed", "regret", "tolerance", "queries"}
_RESULT_KEYS |= {"L", "L_inverse", "hidden", "proof", "where", "unsafe", "features", "covered"}
_RESULT_KEYS |= {"decides_state_action", "always", "conditions", "solutions"}
"""The keys of a result that has a witness, or of one entry of its "results"."""


def load_reward(
    path: Source,
    kernel: Kernel,
    terminal_reward: TerminalRule | None = None,
    **options: Unpack[Options],
) -> Reward:
    """Read a reward against a model, ready for solving.

    The file holds the reward alone, a model, a witness, or what `compare --json` printed.
    """
    exact = exact_options(options, new_reader(options))
    kernel = with_own_settings(kernel, exact["discount"], exact["set"])
    return load_shared_reward(
        path, [kernel], terminal_reward, options, owns_structure=True, shared=False
    )


def load_shared_reward(
    path: Source,
    kernels: Sequence[Kernel],
    terminal_reward: TerminalRule | None,
    options: Options,
    costs: bool = False,
    owns_structure: bool = False,
    shared: bool = True,
) -> Reward:
    """Read a reward against the first of some aligned models, and report its gaps under each.

    If the user has said that it holds `costs`, the file's objective need not be the model's. If
    it `owns_structure`, the option `reward_structure` has been applied to no other file. Unless
    the options are `shared` with the models, none of them has.
    """
    reader = new_reader(options, kernels[0].floats)
    kernels = [with_settings(x, options, reader) for x in kernels]
    kernel = kernels[0]
    with errors_in(path):
        document = by_rows(parse(path), kernel, options)
        is_picked = owns_structure and options.get("reward_structure") is not None
        if is_picked and not _is_model(document, kernel):
            raise InputError(
                "this file gives the reward, and has no named ones, so "
                f"{option('reward_structure')} cannot apply. For costs, pass "
                f"{option('minimize', True)}."
            )
        witness = None if is_by_state(document, kernel) else _witness(document)
        if witness is not None:
            minimize = witness.get("minimize", document.get("minimize"))
            _require_objective(to_flag(minimize), kernel, costs)
            _require_point(witness.get("parameters"), kernels)
            require_discount({**document, **witness}, kernel, options)
            document, terminal_reward = witness["reward"], terminal_reward or "forever"
            kernel = with_replaced(kernel, {})  # its "stay" is that of the matched models
            document = state_first(_best_at_terminals(document, kernel, costs or kernel.minimize))
        else:
            document = _reward_in(document, kernels, options, reader, costs)
        if isinstance(document, Kernel):
            assert document.rewards is not None
            kernel = with_replaced(kernel, document.actions)
            document = state_first(reward_document(document.rewards))
        else:
            refuse_axes({} if shared else options)
            check_settings(kernels, options)
        require_places(kernel.space.unplaced, document)
        reader.action_first = has_action_first(kernels, options)
        reward = kernel.read_reward(document, reader)
        if is_unspread(reader.remarks):
            reward = confined(reward, kernel)
        first, *others = (x.reward(reward, terminal_reward) for x in kernels)
        if witness is not None and any(x.once for x in (first, *others)):
            raise InputError(
                "a witness already says what a terminal state pays at every step, so "
                f"{option('terminal_reward', 'once')} cannot apply. Leave it out."
            )
        if any(other.once != first.once for other in others):
            raise InputError("it pays once at a state that only one model calls terminal.")
        return replace(first, notes=notes_in(path, reader.notes()))


def has_action_first(kernels: Sequence[Kernel], options: Options) -> bool:
    """Tell whether the models, or `axes`, suggest that another file has the action first too."""
    return any(x.action_first for x in kernels) or is_order(options.get("axes"), "ASS", "ATS")


def _is_model(document: Any, kernel: Kernel) -> bool:
    """Tell a model from a reward. A table could be either, which its columns settle."""
    if not isinstance(document, Mapping):
        return isinstance(document, ModelParts | CheckerModel)
    roles = (MODEL.role(key) for key in document if key not in kernel.space.index)
    return not {"transitions", "matrices"}.isdisjoint(roles)


def _require_point(point: Any, kernels: Sequence[Kernel]) -> None:
    """Refuse a witness that was found at other values of the parameters than the models have."""
    for name, value in by_label(point or {}, "parameters to values").items():
        if any(x.fixed.get(name) not in (None, to_fraction(value)) for x in kernels):
            raise InputError(
                f"this witness is for {option('set', f'{name}={value}')}. To use its reward at "
                "another value, give that reward alone."
            )


def _witness(document: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """Return the one witness in a comparison, a result or a witness."""
    if {"reward", "first", "second"} <= document.keys() <= _WITNESS_KEYS:
        return _as_saved(document)
    results = document.get("results", [document] if "verdict" in document else None)
    if not is_records(results):
        return None
    found = (result.get("witness") for result in results if isinstance(result, dict))
    witnesses = [x for x in found if isinstance(x, dict) and x.get("reward") is not None]
    if not witnesses:
        raise InputError("this comparison found no difference, so it holds no reward.")
    if any(witness["reward"] != witnesses[0]["reward"] for witness in witnesses):
        raise InputError(
            f"this comparison holds {len(witnesses)} witnesses. "
            f"Compare one class, with {option('rewards')}."
        )
    UnreadKeys().refuse({key: x for key, x in document.items() if key not in _RESULT_KEYS})
    return _as_saved(witnesses[0])


def _as_saved(witness: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a witness, unless it has a key that exactmdp does not write, or not in that form."""
    for key, value in witness.items():
        is_odd = key == "weights" and not (value is None or isinstance(value, Mapping))
        if is_odd or key not in _WITNESS_KEYS | _FINDINGS:
            raise InputError(
                f"{quoted(str(key))} is not as exactmdp writes it in a witness, and could change "
                "the answer. Delete it, or give the reward alone."
            )
    return witness


def _best_at_terminals(reward: Any, kernel: Kernel, minimize: bool) -> Any:
    """Give `stay` the best that a witness pays at a terminal state, if that beats an omitted 0.

    A witness is about optimal actions, to which the other loops of an absorbing state are moot.
    """
    for state in kernel.terminal if isinstance(reward, dict) else ():
        if isinstance(paid := reward.get(state), Mapping) and paid:
            with suppress(InputError):  # what is no number is left to the reader
                loops = (x.get(state, 0) if isinstance(x, Mapping) else x for x in paid.values())
                gains = dict(zip(paid, ((-1 if minimize else 1) * to_fraction(x) for x in loops)))
                if gains[best := max(gains, key=gains.__getitem__)] > 0:
                    reward[state] = {STAY: paid[best]}
    return reward


def _reward_in(
    document: Any, kernels: Sequence[Kernel], options: Options, reader: NumberReader, costs: bool
) -> Any:
    """Return the reward that a document is or wraps, or the model that has it."""
    kernel = kernels[0].replace(minimize=True) if costs else kernels[0]
    if isinstance(document, IndexedReward):
        return state_first(document.labelled([kernel, *kernels[1:]], options, reader.remarks))
    if is_table(document):
        from exactmdp.formats.infer.reward_tables import reward_table

        rewards = reward_table(document, kernel.space, options, reader)
        if rewards is not None:
            return state_first(rewards)
    elif not _is_model(document, kernel):
        return _written_reward(document, kernel, options, reader, costs)
    model = read_model(document, options, reader)
    model.minimizing(costs or None)
    if model.rewards is None and model.features:
        name = next(iter(model.features))
        most, least = (option("reward_structure", f"{x}:{name}") for x in ("max", "min"))
        raise InputError(f"this model has only named rewards. Pick one, as in {most} or {least}.")
    if model.rewards is None:
        raise InputError("this model has no rewards.")
    check_lender(model, [model.rewards], kernels, options, reader, costs, is_table(document))
    return model


def check_lender(
    model: Kernel,
    rewards: Collection[Reward],
    kernels: Sequence[Kernel],
    options: Options,
    reader: NumberReader,
    costs: bool = False,
    is_edge_list: bool = False,
) -> None:
    """Refuse a model whose `rewards` would mean something else under the kernels.

    Every model file that serves as a reward, as tasks or as features passes through here.
    """
    check_settings([*kernels, model], options)
    theirs = {x.discount for x in kernels} - {None}
    if options.get("discount") is None and model.discount is not None and theirs - {model.discount}:
        raise InputError(
            f"this model has another discount. Pass {option('discount')} to use one for both."
        )
    if not is_edge_list:
        _require_objective(model.minimize, kernels[0], costs)
    _check_endings(model, kernels)
    for kernel in kernels:
        _check_terminals(model, rewards, kernel)
        for kind in sorted({paid.kind for paid in rewards}):
            _check_cover(model, kind, kernel, is_edge_list, reader)


def _written_reward(
    rewards: Any, kernel: Kernel, options: Options, reader: NumberReader, costs: bool
) -> Any:
    """Return a reward that stands alone, or under "rewards" among keys that are no states."""
    is_wrapped = isinstance(rewards, Mapping) and kernel.space.index.keys().isdisjoint(rewards)
    order = None
    if is_wrapped and (key := {MODEL.role(key): key for key in rewards}.get("rewards")):
        if (minimize := _stated_objective(rewards, costs)) is not None:
            _require_objective(minimize, kernel, costs)
            rewards = {name: x for name, x in rewards.items() if name != "objective"}
        rewards, order = unwrapped(rewards, key, kernel, options, reader)
    is_open = isinstance(rewards, Mapping) or is_records(rewards)
    has_levels = True
    if is_wrapped and is_records(rewards := as_records(rewards, options)):
        from exactmdp.formats.infer.reward_tables import own_rewards

        rewards = own_rewards(rewards, options, reader)
        is_open = has_levels = is_records(rewards)  # which are then one mapping to a state
    if has_levels:
        refuse_level_order(options.get("columns"))
    if order is not None:
        if is_list(rewards) and has_action_first([kernel], options):
            refuse_action_first(kernel.space, rewards, kernel.terminal | kernel.ends)
        listed = by_position(kernel.space, rewards, order) if is_list(rewards) else rewards
        rewards = _in_order(listed, order)
    return rewards if is_open else state_first(rewards)


def _in_order(paid: Any, order: Sequence[str], depth: int = 0) -> Any:
    """Label the lists by successor, which follow the file's own order of states."""
    if depth == 2 and is_list(paid):
        return labelled(order, paid, "states", stated=True)
    if depth == 2 or not isinstance(paid, Mapping):
        return paid
    return {label: _in_order(x, order, depth + 1) for label, x in paid.items()}


def _stated_objective(document: Any, costs: bool) -> bool | None:
    """Tell whether a file says to minimize, if it says. Said to hold `costs`, it cannot deny it."""
    said = document.get("objective") if isinstance(document, Mapping) else None
    minimize = OBJECTIVES.get(folded(str(said)))
    if costs and minimize is False:
        raise InputError(f'"objective" contradicts {option("minimize", True)}. Drop one.')
    return minimize


def _require_objective(minimize: bool, kernel: Kernel, costs: bool = False) -> None:
    """Refuse to take a file's costs for a model's gains, or the reverse."""
    if minimize != kernel.minimize and not costs:
        raise InputError(
            'only one of this file and the model has "objective": "minimize", so the rewards '
            "could be gains or costs. Give both the same objective."
        )


def _check_endings(model: Kernel, kernels: Sequence[Kernel]) -> None:
    """Refuse another model's reward if it ends the episode by a step at which no kernel does.

    Endings at a state that the kernels have by name are left to `_check_terminals`.
    """
    ending = model.terminal | model.ends
    own = {model.space.index[x] for x in ending if x == END or x not in kernels[0].space.index}
    stops = [(x, x.terminal | x.ends) for x in kernels]
    for i, (state, action) in enumerate(model.space.pairs() if own else ()):
        if own.isdisjoint(model.rows[i].columns) or state in stops[0][1]:
            continue
        if action in kernels[0].actions.get(state, ()) and all(
            ends.isdisjoint(x.row(state, action)) for x, ends in stops
        ):
            raise InputError(
                f"{model.space.place(i)} ends the episode only in this file. Mark it so in the "
                "model too, or give the reward alone."
            )


def _check_terminals(model: Kernel, rewards: Collection[Reward], kernel: Kernel) -> None:
    """Refuse a state that is terminal only in another model, unless it absorbs and pays nothing."""
    own = ((model.terminal | model.ends) - kernel.terminal - kernel.ends) & {*kernel.states}
    pays = {model.states[s] for paid in rewards for s in paying(paid, own)}
    if ending := sorted(x for x in own if x in pays or not absorbs(kernel, x)):
        raise InputError(
            f"state {quoted(ending[0])} is terminal only in this file. Mark it so in the model "
            "too, or give the reward alone."
        )


def _check_cover(
    model: Kernel, kind: str, kernel: Kernel, partial: bool, reader: NumberReader
) -> None:
    """Report where another model's rewards of some `kind` are silent, and so pay 0.

    An edge list may be `partial`. Any other model lacks an action because it rules it out.
    """
    theirs = dict(zip(model.space.pairs(), model.rows))
    silent = 0
    for i, (state, action) in enumerate(kernel.space.pairs()):
        settled = kind == "state" and state in model.space.index
        if settled or state in kernel.terminal or state in model.terminal:
            continue
        if (row := theirs.get((state, action))) is None and not partial:
            raise InputError(f"this model has no {kernel.space.place(i)}, so no reward for it.")
        if row is None or kind == "transition":
            successors = {model.states[c] for c in row.columns} if row else ()
            silent += sum(kernel.states[c] not in successors for c in kernel.rows[i].columns)
            if silent and is_unspread(reader.remarks):
                raise other_successors(kernel.space.place(i))
    if silent:
        reader.remarks.append(
            f"it lacks {silent:,} of the model's transitions, which pay 0 unless it lists a reward."
        )
