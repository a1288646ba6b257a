"""Models that Storm has built, as stormpy holds them."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from exactmdp.algebra.numbers import kind_of
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.model_checkers.listing import (
    UNNAMED,
    Listing,
    Structure,
    Written,
    by_index,
    valuation_names,
)
from exactmdp.formats.model_checkers.model_types import INVENTED_STATES, is_chain, refusal
from exactmdp.formats.model_checkers.parametric import sortable, unbounded
from exactmdp.formats.named_rewards import directed_kernel
from exactmdp.formats.options import Options, check_settings, new_reader
from exactmdp.formats.parts import ModelParts
from exactmdp.model import Kernel
from exactmdp.model.collector import collector_paused
from exactmdp.model.validate.limits import MAX_ENTRIES, MAX_STATES, require_at_most

NO_NAMES = ("", "default_reward_model")
"""What Storm calls a reward structure without a name."""
_LOCATION = "_loc_"
"""How Storm starts the name of the variable that holds a JANI automaton's location."""
_AUTOMATON = re.compile(rf"{_LOCATION}(?:Copy__\d+_Of)?(.*)")
Places = Mapping[str, Sequence[str]]
"""The names of each JANI automaton's locations, which Storm only numbers."""


def from_storm(model: Any, **options: Unpack[Options]) -> Kernel:
    """Return a sparse MDP or Markov chain that stormpy has built, with the options of `load`.

    States are named by their variables, and choices by their labels, if the model was built with
    these. Its reward structures are the model's features, and its parameters stay parameters.
    """
    reader = new_reader(options)
    if idle := [x for x in ("axes", "columns") if options.get(x) is not None]:
        raise InputError(f"Storm's model is no array or table, so {option(idle[0])} cannot apply.")
    with collector_paused():
        _refuse_cut(model, listing := listing_of(model))
        parts = parts_of(listing, parameters_of(model), options)
        kernel = directed_kernel(parts, options, reader)
    check_settings([kernel], options)
    return kernel


def parts_of(listing: Listing, parameters: list[str], options: Options, **named: Any) -> ModelParts:
    """Return what Storm has built by labels, with any other fields of `ModelParts`."""
    listing = sortable(listing, parameters, options, built=True)
    return listing.parts(parameters=unbounded(parameters), **named)


def _refuse_cut(model: Any, listing: Listing) -> None:
    """Refuse a model that shows a loop which Storm has put in at the goal of a property."""
    marked = {x: model.labeling.get_states(x) for x in model.labeling.get_labels()}
    loops = set(filter(model.is_sink_state, range(model.nr_states)))
    own = loops.difference(marked.get("deadlock", ()))
    if model.has_choice_origins():
        origins = model.choice_origins
        by_edges = origins.is_jani_choice_origins()
        sources = origins.get_edge_index_set if by_edges else origins.get_command_set
        cut = {s for s in own if not [*sources(listing.starts[s])]}
    else:  # only a property gives a label such as "(x = 1)". With "until", Storm stops outside it
        goals = [set(states) for x, states in marked.items() if re.fullmatch(r"!?\(.*\)", x)]
        goals += [set(range(model.nr_states)) - goal for goal in goals]
        cut = own.intersection(s for goal in goals if goal <= loops for s in goal)
    if cut:
        raise InputError(
            f"Storm seems to have stopped at state {quoted(listing.states[min(cut)])} for a "
            "property, and made it absorbing and unpaid. Build the model without properties."
        )


def parameters_of(model: Any) -> list[str]:
    """Return the names of a model's parameters."""
    found = model.collect_all_parameters() if model.supports_parameters else ()
    return sorted(variable.name for variable in found)


def listing_of(model: Any, names: list[str] | None = None) -> Listing:
    """Copy a model out of Storm, perhaps under given names of its states."""
    if not getattr(model, "is_sparse_model", False):
        raise InputError(
            f"expected a sparse model, as stormpy.build_model returns, found {kind_of(model)}."
        )
    chain = is_chain(model.model_type.name)
    if model.supports_uncertainty:
        raise refusal("interval")
    size = model.nr_states
    require_at_most(size, MAX_STATES, "states")
    require_at_most(model.nr_transitions, MAX_ENTRIES, "entries")
    for label in INVENTED_STATES & model.labeling.get_labels():
        if any(True for _ in model.labeling.get_states(label)):
            raise InputError(
                f"Storm has labelled some states {quoted(label)}, so their transitions are not the "
                "program's. Build the whole model."
            )
    names = names or state_names(model, {})
    states = names or list(map(str, range(size)))
    starts = list(range(size + 1) if chain else model.nondeterministic_choice_indices)
    labels = ["0"] * size if chain else _labels(model, starts, by_content=bool(names))
    write: Callable[[Any], Written] = str if model.is_exact or model.supports_parameters else float

    def rows(matrix: Any) -> list[dict[str, Written]]:
        every = map(matrix.get_row, range(matrix.nr_rows))
        found = [{states[entry.column]: write(entry.value) for entry in row} for row in every]
        if sum(map(len, found)) < matrix.nr_entries:
            raise InputError("a choice lists one successor twice. Join the two entries.")
        return found

    def paying(values: Any) -> dict[int, Written]:
        return {i: r for i, r in enumerate(map(write, values)) if r not in ("0", 0.0)}

    structures = {}
    for name, paid in sorted(model.reward_models.items()):
        structure = Structure(
            paying(paid.state_rewards) if paid.has_state_rewards else {},
            paying(paid.state_action_rewards) if paid.has_state_action_rewards else {},
            dict(enumerate(rows(paid.transition_rewards))) if paid.has_transition_rewards else {},
        )
        structures[structure_name(model, name)] = structure
    return Listing(states, starts, labels, rows(model.transition_matrix), structures)


def structure_name(model: Any, name: str) -> str:
    """Return our name for one of Storm's reward models."""
    unnamed = name in NO_NAMES and set(model.reward_models) & {UNNAMED, *NO_NAMES} == {name}
    return UNNAMED if unnamed else name


def _labels(model: Any, starts: list[int], by_content: bool) -> list[str]:
    """Return each choice's label. One that has none goes by its index, unless `by_content`."""
    labels = [""] * starts[-1]
    if model.has_choice_labeling():
        for label in sorted(model.choice_labeling.get_labels()):
            for c in model.choice_labeling.get_choices(label):
                labels[c] = f"{labels[c]}+{label}" if labels[c] else label
    return labels if by_content and model.has_choice_labeling() else by_index(labels, starts)


def state_names(model: Any, places: Places) -> list[str] | None:
    """Name the states by their variables, if the model has them and they tell the states apart."""
    if not model.has_state_valuations():
        return None
    valuations = model.state_valuations
    values = {
        variable.name: [str(x).lower() for x in valuations.get_values_states(variable)]
        for variable in valuations.get_all_variables()
        if variable.name != "_OutOfBoundsBit" and not variable.has_rational_type()  # a reward
    }
    candidates = [values]
    if any(name.startswith(_LOCATION) for name in values):
        # JANI keeps labels and rewards in variables, and gives even one location a variable.
        derived = {*model.reward_models, *model.labeling.get_labels()}
        derived |= {x for x in values if x.startswith(_LOCATION) and len(set(values[x])) == 1}
        for x, column in values.items():
            if (found := _AUTOMATON.fullmatch(x)) and (named := places.get(found[1])):
                values[x] = [named[int(k)] for k in column]
        if not (own := {x: column for x, column in values.items() if x not in derived}):
            return None
        candidates.insert(0, own)
    names = map(valuation_names, candidates)
    return next((x for x in names if len(set(x)) == model.nr_states), None)
