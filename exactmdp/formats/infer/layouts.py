"""From a document to a model. A layout's own module loads only when a document has it."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.documents import (
    TEMPLATE,
    CheckerModel,
    CsvText,
    IndexedReward,
    is_records,
    reused_anchors,
)
from exactmdp.formats.infer.aliases import STATE
from exactmdp.formats.infer.draft import Draft
from exactmdp.formats.infer.model_keys import read_keys, refuse_misspelt_keys
from exactmdp.formats.named_rewards import directed_kernel
from exactmdp.formats.options import (
    Options,
    as_records,
    lists_action_first,
    refuse_level_order,
    refuse_picked_keys,
)
from exactmdp.formats.parts import DiscountRule, ModelParts
from exactmdp.model import Kernel
from exactmdp.model.kernel import no_discount
from exactmdp.model.numbered import numbering
from exactmdp.model.parameters import read_ranges
from exactmdp.model.space import END
from exactmdp.model.validate.lookalikes import refuse_lookalike_states, refuse_wild_actions
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.row_forms import has_outcomes, successors
from exactmdp.model.validate.setting_words import setting_kinds, setting_names


def read_model(
    document: Any, options: Options, reader: NumberReader, rule: DiscountRule = "optional"
) -> Kernel:
    """Return the model that a document holds, or raise all its problems."""
    found = model_parts(document, options, reader)
    try:
        return directed_kernel(found, options, reader, rule)
    except InputError as error:
        if found.transitions is document and error.problems != (no_discount(),):
            refuse_misspelt_keys(document)
        if not found.parameters and isinstance(document, Mapping) and '"parameters"' in str(error):
            read_ranges(document.get("parameters") or {})  # what kept them from being taken as such
        raise


def model_parts(document: Any, options: Options, reader: NumberReader) -> ModelParts:
    """Settle a document's layout."""
    if isinstance(document, CheckerModel):
        return document.parts(options)
    if isinstance(document, IndexedReward):
        raise InputError(
            "this file holds only a reward. Give the .tra file as the model, or pass this one as "
            f"{option('reward')}."
        )
    if isinstance(document, ModelParts):
        return document
    if isinstance(document, CsvText):
        from exactmdp.formats.infer.edges import add_edges

        add_edges(document, draft := Draft(), options, reader)
        draft.action_first = lists_action_first(options)
        return draft.finished()
    draft = read_keys(document, reader)
    draft.rewards = as_records(written := draft.rewards, options)
    is_archive = draft.is_stack or (draft.axes is not None and hasattr(draft.transitions, "dtype"))
    is_saved = draft.states is not None and (draft.is_saved or is_archive)
    is_settled = is_saved or draft.rewards is not written
    if is_records(draft.rewards):
        from exactmdp.formats.infer.reward_tables import own_rewards

        draft.rewards = own_rewards(draft.rewards, options, reader)
        draft.has_reward_records = not is_records(draft.rewards)  # else one mapping to a state
    is_flat = is_list(draft.transitions)
    anchors = reused_anchors(draft.transitions)
    if options.get("axes") is not None or not _is_plain(draft):
        from exactmdp.formats.infer.shapes import reshape

        reshape(draft, options, reader)
    if (columns := options.get("columns")) is not None and not draft.is_edge_list:
        is_for_outcomes = not is_flat and _orders_outcomes(draft.transitions, columns)
        if not (is_settled or is_for_outcomes):
            refuse_level_order(columns)
    if not is_flat and draft.version is None and not is_list(draft.actions):
        refuse_wild_actions(draft.transitions, 'list the actions under "actions"')
    if not is_flat and draft.states is None:
        refuse_lookalike_states(draft.transitions, draft.flagged)
        _refuse_templates(draft.transitions, anchors)
        _refuse_settings(draft.transitions)
    if draft.unread or draft.unread_fields:
        _refuse_unread(draft, options)
    return draft.finished()


def _orders_outcomes(table: Mapping[Any, Any], columns: Any) -> bool:
    """Tell whether a list of roles can only be meant for outcomes. It must be their one order."""
    from exactmdp.formats.infer.column_roles import EDGES, read_naming

    naming = read_naming(columns, EDGES)
    roles, usual = naming.listing, ("probability", "next", "reward", "terminated")
    rows = [x for choice in table.values() if isinstance(choice, Mapping) for x in choice.values()]
    records = (x for row in rows if has_outcomes(row) for x in row if isinstance(x, Mapping))
    fields = {str(field) for record in records for field in record}
    for role, name in naming.pairs:
        if name in fields and read_naming(None, EDGES).role(name) != role:
            raise InputError(
                f"{option('columns')} cannot apply to the field {quoted(name)} of a nested "
                "outcome. Rename or delete that field."
            )
    if not roles or not {*roles}.isdisjoint(("state", "action")):
        return False
    has_lists = any(has_outcomes(row) and any(map(is_list, row)) for row in rows)
    if has_lists and roles != usual[: len(roles)]:
        raise InputError(
            f"{option('columns')} cannot reorder an outcome, which is ({', '.join(usual)}). "
            "Write each in that order, or as a mapping with those keys."
        )
    return has_lists


def _refuse_unread(draft: Draft, options: Options) -> None:
    from exactmdp.formats.infer.unread_keys import POSITION, SOLVER, UnreadKeys

    table = draft.transitions
    states = dict.fromkeys(map(str, chain(draft.states or table, draft.flagged)))
    choices = (choice for choice in table.values() if isinstance(choice, Mapping))
    actions = dict.fromkeys(map(str, chain.from_iterable(choices)))
    if draft.features and "weights" in draft.unread:
        raise InputError(
            '"weights" could change the answer, but is not read in a model. Move it, with the '
            f'"features", to a file of their own, and pass that as {option("features")}.'
        )
    keys = UnreadKeys((), actions, draft.discount, draft.minimize)
    is_given = options.get("discount") is not None
    whole = keys._replace(states=states, discount_is_given=is_given)
    solver = SOLVER if draft.features else f"{SOLVER}|theta"  # a threshold, or their weights
    whole.refuse(draft.unread, solver)
    refuse_picked_keys(draft.unread, options)
    if not draft.minimize:  # a key that passes only beside gains says that these are gains
        beside_costs = whole._replace(minimize=True).passes
        draft.says_maximize |= not all(beside_costs(k, x, solver) for k, x in draft.unread.items())
    for place, fields in draft.unread_fields:
        try:
            keys.refuse(fields, POSITION)  # without the states, of which x may also be one
        except InputError as error:
            raise error.within(place) from None
    _refuse_numbering(draft.unread_fields)


def _refuse_numbering(records: list[tuple[str, Mapping[str, Any]]]) -> None:
    """Refuse a field that numbers the states, or the actions, in another order than their list."""
    columns: dict[tuple[str, str], list[str]] = {}
    for place, fields in records:
        for name, value in fields.items():
            columns.setdefault((place.split()[0].removesuffix("s"), name), []).append(str(value))
    for (level, name), column in columns.items():
        _, numbers = numbering(column) or ("", [0])
        if numbers != sorted(numbers) == [*range(min(numbers), min(numbers) + len(numbers))]:
            raise InputError(
                f"{quoted(str(name))} numbers the {level}s in another order than they are listed "
                "in. List them in that order or, if it orders nothing, delete it."
            )


def _refuse_templates(table: Mapping[Any, Any], anchors: set[str]) -> None:
    """Refuse a key that no state leads to, if its name or its reuse says it holds shared rows."""
    if not (names := [x for x in map(str, table) if x in anchors or TEMPLATE.fullmatch(x)]):
        return
    choices = (x for x in table.values() if isinstance(x, Mapping))
    reached = successors(row for choice in choices for row in choice.values())
    if reached is None:  # list rows confirm the number of states
        return
    if any(x.startswith((".", "_")) for x in reached - {END}):  # a board may start with a blank
        names = [x for x in names if x in anchors]
    if unreached := [x for x in names if x not in reached]:
        raise InputError(
            f"no state leads to {quoted(unreached[0])}, so it could be a state or only hold rows "
            'for others. List the states under "states", or remove it and write its rows, with '
            "any anchor, at the first state that has them."
        )


def _refuse_settings(table: Mapping[Any, Any]) -> None:
    """Refuse a key that no state leads to, if it is named like a setting and not like a place."""
    choices = {str(state): x for state, x in table.items() if isinstance(x, Mapping) and x}
    for name in setting_names([*choices]):
        kinds = setting_kinds(name) - {"ending", "weight", "limit"}
        if kinds == {"start"}:  # the usual first state, unless it has a key such as "distribution"
            others = {action for state, x in choices.items() if state != name for action in x}
            phrases = (f"{name} {action}" for action in choices[name] if action not in others)
            if not any(setting_kinds(x) == kinds for x in phrases):
                continue
        rows = (row for state, x in choices.items() if state != name for row in x.values())
        if kinds and (reached := successors(rows)) is not None and name not in reached:
            raise InputError(
                f"no state leads to {quoted(name)}, so it could be a state or a setting. If it is "
                'a state, list the states under "states". If not, put only the states under '
                '"transitions", and this key beside that one.'
            )


def _is_plain(draft: Draft) -> bool:
    """Tell whether a model is already state -> action -> row, with at most a list of labels."""
    table, states = draft.transitions, draft.states
    others = draft.actions, draft.state_rewards, draft.terminal, draft.axes
    if draft.is_stack or any(part is not None for part in others):
        return False
    if type(table) is not dict or set(map(type, table.values())) != {dict}:
        return False
    if states is not None and (type(states) is not list or states != list(table)):
        return False
    actions = set(chain.from_iterable(table.values()))
    if states is None and len(actions) == len(table):  # square, so perhaps action -> state -> row
        return False
    return "terminal" not in map(STATE.role, actions)
