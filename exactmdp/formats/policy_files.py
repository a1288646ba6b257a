"""Files that hold a policy, or the start from which one is evaluated."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from exactmdp.algebra.matrices import is_list
from exactmdp.errors import InputError, option
from exactmdp.formats.documents import is_records, is_result, is_table
from exactmdp.formats.files import Source, errors_in, notes_in
from exactmdp.formats.infer.envelopes import by_rows, is_by_state, unwrapped
from exactmdp.formats.options import (
    Options,
    as_records,
    check_settings,
    new_reader,
    refuse_axes,
    refuse_level_order,
    with_settings,
)
from exactmdp.formats.registry import parse
from exactmdp.model import Kernel, Policy, as_policy
from exactmdp.model.matching import refuse_model_options
from exactmdp.model.per_state import labelled, require_places
from exactmdp.model.policy import choices_by_position
from exactmdp.model.space import by_label
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.vocabulary import to_flag


def load_policy(path: Source, kernel: Kernel, **options: Unpack[Options]) -> Policy:
    """Read a policy against a model. Whatever it says of a terminal state is moot."""
    refuse_axes(options)
    refuse_model_options(kernel, options.get("discount"), options.get("reward_structure"))
    check_settings([with_settings(kernel, options, new_reader(options))], options)
    return load_shared_policy(path, kernel, options)


def load_shared_policy(
    path: Source, kernel: Kernel, options: Options, minimize: bool | None = None
) -> Policy:
    """Read a policy under options that other files share, and `minimize` if that is known."""
    reader = new_reader(options, kernel.floats)
    with errors_in(path):
        document, order = by_rows(parse(path), kernel, options), None
        is_saved = is_result(document)
        if not is_by_state(document, kernel) and "policy" in document:
            _check_direction(document.get("minimize"), kernel, minimize, reader)
            if minimize and to_flag(document.get("minimize")):
                kernel = kernel.replace(minimize=True)
            document, order = unwrapped(document, "policy", kernel, options, reader)
            has_names = is_records(document) and "state" in document[0]
            document = as_records(listing := document, options)
            is_sheet = has_names or document is not listing
        else:
            is_sheet = is_table(document)
        if is_sheet:
            from exactmdp.formats.infer.reward_tables import policy_table

            document = policy_table(document, kernel.space, options, reader)
        elif not is_saved:
            refuse_level_order(options.get("columns"))
        if isinstance(document, list):  # a file's integers have been kept as text
            document = [
                int(x) if re.fullmatch("0|[1-9][0-9]{0,8}", str(x)) else x for x in document
            ]
        if is_list(document) and order is not None:
            document = choices_by_position(kernel.space, document, kernel.terminal, order)
        if is_list(document):
            require_places(kernel.space.unplaced, document)
        else:
            choices = by_label(document, "states to actions").items()
            document = {state: choice for state, choice in choices if state not in kernel.terminal}
        policy = as_policy(kernel.space, document, reader, kernel.terminal)
        return replace(policy, notes=notes_in(path, reader.notes()))


def _check_direction(saved: Any, kernel: Kernel, asked: bool | None, reader: NumberReader) -> None:
    """Refuse a policy that was found for the other objective, or note it if that is still open."""
    said = "false" if asked or kernel.minimize else "true"
    if str(saved).lower() != said:
        return
    problem = f'this policy was found with "minimize": {said}, unlike the model.'
    if asked is not None:
        way_out = f"Pass {option('minimize', True)}, or" if said == "true" else "To use it anyway,"
        raise InputError(f"{problem} {way_out} delete that key.")
    reader.remarks.append(problem)


def start_in(path: Source, kernel: Kernel, options: Options, reader: NumberReader) -> Any:
    """Return the start distribution in a file, with its numbers still as written."""
    document, order = by_rows(parse(path), kernel, options), None
    inner = document.get("start") if isinstance(document, Mapping) else None
    if isinstance(inner, Mapping) or is_list(inner):
        document, order = unwrapped(document, "start", kernel, options, reader)
        document = by_rows(document, kernel, options)
    if is_table(document):
        from exactmdp.formats.infer.reward_tables import start_table

        return start_table(document, kernel.space, options, reader)
    if order is not None and is_list(document):
        return labelled(order, document, "states", stated=True)
    require_places(kernel.space.unplaced, document)
    return document
