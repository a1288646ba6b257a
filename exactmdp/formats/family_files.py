"""Files of tasks and of features, which are read against one model or a pair."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack, cast

from exactmdp.arguments import Labelled, RewardLike, TerminalRule
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.documents import (
    TEMPLATE,
    CheckerModel,
    CsvText,
    IndexedReward,
    is_records,
    reused_anchors,
)
from exactmdp.formats.files import Source, errors_in, name_of, read_bytes
from exactmdp.formats.infer.aliases import MODEL
from exactmdp.formats.infer.envelopes import is_by_state
from exactmdp.formats.infer.layouts import read_model
from exactmdp.formats.model_data import reward_document
from exactmdp.formats.named_rewards import cost_names
from exactmdp.formats.options import (
    Options,
    check_settings,
    exact_options,
    new_reader,
    refuse_axes,
    with_settings,
)
from exactmdp.formats.parts import ModelParts
from exactmdp.formats.registry import parse
from exactmdp.formats.reward_files import check_lender, has_action_first
from exactmdp.model import Kernel, as_kernel
from exactmdp.model.families import Family, Features, Tasks
from exactmdp.model.family_names import refuse_family_keys, wrapping
from exactmdp.model.family_reading import FamilyReader
from exactmdp.model.matching import with_own_settings
from exactmdp.model.reward import state_first
from exactmdp.model.validate.vocabulary import folded


def load_tasks(
    path: Source,
    kernels: Kernel | Sequence[Kernel],
    terminal_reward: TerminalRule | None = None,
    **options: Unpack[Options],
) -> Tasks:
    """Read named rewards against a model, or against an aligned pair, to pass as `tasks`."""
    found = read_family_file("task", path, kernels, terminal_reward, options, shared=False)
    return cast(Tasks, found)


def load_features(
    path: Source,
    kernels: Kernel | Sequence[Kernel],
    terminal_reward: TerminalRule | None = None,
    *,
    weights: str | Labelled | None = None,
    base: RewardLike | None = None,
    **options: Unpack[Options],
) -> Features:
    """Read features against a model, or against an aligned pair, to pass as `features`.

    `weights` and `base` replace the file's own.
    """
    given = path, kernels, terminal_reward, options, weights, base
    return cast(Features, read_family_file("feature", *given, shared=False))


def read_family_file(
    what: str,
    path: Source,
    kernels: Kernel | Sequence[Kernel],
    rule: TerminalRule | None,
    options: Options,
    weights: str | Labelled | None = None,
    base: RewardLike | None = None,
    shared: bool = True,
) -> Family:
    """Read a file of the kind "task" or "feature", under options perhaps `shared` with models."""
    if not shared and options.get("reward_structure") is not None:
        raise InputError(
            f"a family has all the rewards in its file, so {option('reward_structure')} cannot "
            "apply. Omit it, or read one reward with exactmdp.load_reward."
        )
    given = list(map(as_kernel, kernels if isinstance(kernels, list | tuple) else [kernels]))
    numbers = new_reader(options, any(x.floats for x in given))
    exact = exact_options(options, numbers)
    given = [with_own_settings(x, exact["discount"], exact["set"]) for x in given]
    models = [with_settings(x, options, numbers) for x in given]
    reader = FamilyReader(models, rule, numbers, from_file=True)
    with errors_in(path):
        data = _family_in(path, what, reader, options, shared)
        numbers.action_first, base = has_action_first(models, options), state_first(base)
        family = reader.tasks(data) if what == "task" else reader.features(data, weights, base)
    return replace(family, notes=tuple(f"{name_of(path)}: {note}" for note in family.notes))


def _family_in(
    path: Source, what: str, reader: FamilyReader, options: Options, shared: bool
) -> Any:
    """Return a file's data in a form that `reader` takes. `what` is "task" or "feature"."""
    data, kernel = read_bytes(path), reader.kernels[0]
    is_arrays = data.startswith((b"\x93NUMPY", b"PK\x03\x04"))
    document = _arrays(data, what) if is_arrays else parse(path, data)
    if not _is_model(document):
        check_settings(reader.kernels, options)
        refuse_axes({} if shared else options)
    is_table = isinstance(document, CsvText) or _is_named_records(document, what, kernel)
    if not (shared or is_table or _is_model(document)) and options.get("columns") is not None:
        raise InputError(f"this file is no table, so {option('columns')} cannot apply. Omit it.")
    if is_arrays:
        return document
    if isinstance(document, IndexedReward):
        raise InputError(
            f"this file holds one reward, with no name. Pass it with {option('reward')}."
        )
    if _is_model(document):
        if what == "feature" and isinstance(document, Mapping) and "weights" in document:
            model = {key: value for key, value in document.items() if key != "weights"}
            named = _structures(model, what, reader, options)
            return {"features": named, "weights": document["weights"]}
        return {f"{what}s": _structures(document, what, reader, options)}
    if is_table:
        from exactmdp.formats.infer.family_tables import family_table

        named = family_table(document, what, kernel.space, options, reader.numbers)
        refuse_family_keys(named, what)
        return {f"{what}s": {name: state_first(paid) for name, paid in named.items()}}
    if isinstance(document, Mapping) and f"{what}s" not in document:
        templates = reused_anchors(document).union(filter(TEMPLATE.fullmatch, map(str, document)))
        if templates:
            raise InputError(
                f"{quoted(min(templates))} could be a {what}, or only hold what others share. If "
                f"it is none, write its entries into the others, and delete it. {wrapping(what)}"
            )
    return document


def _arrays(data: bytes, what: str) -> Any:
    """Return one array of all the rewards, or an array for each name."""
    from exactmdp.formats.syntax.numpy_files import parse_numpy

    arrays = parse_numpy(data)
    if not isinstance(arrays, dict):
        return arrays
    if _is_model(arrays) or {"P", "R"} <= arrays.keys():
        raise InputError(f"these arrays are a model, with no {what}s. Save one array for each.")
    if list(arrays) == ["arr_0"]:
        raise InputError(
            f"the one array could be one {what} or all of them. Name it {what}s if it is all, and "
            "give it another name if it is one."
        )
    return arrays


def _is_model(document: Any) -> bool:
    """Tell a model from named rewards, of which one may well be called T or P."""
    if not isinstance(document, Mapping):
        return isinstance(document, ModelParts | CheckerModel)
    keys = {MODEL.role(key): key for key in document if isinstance(key, str)}
    key = keys.get("transitions") or keys.get("matrices")
    return key is not None and (len(key) > 1 or "discount" in keys or "features" in document)


def _is_named_records(document: Any, what: str, kernel: Kernel) -> bool:
    """Tell the lines of a table from a list of rewards, whose keys are all states."""
    if not is_records(document) or is_by_state(document[0], kernel):
        return False
    return any(folded(str(key)).startswith(what) for key in document[0])


def _structures(document: Any, what: str, reader: FamilyReader, options: Options) -> dict[str, Any]:
    """Return the named reward structures of a model file, whose other parts are not used."""
    model = read_model(document, options, reader.numbers)
    if not model.features and model.rewards is not None:
        raise InputError(f"this model has just one reward. Pass it with {option('reward')}.")
    if not model.features:
        raise InputError('this model has no named rewards, which stand under "features".')
    check_lender(model, model.features.values(), reader.kernels, options, reader.numbers)
    costs = cost_names(model.features, model.minimized)
    if what == "task" and costs and not model.minimize:
        least = option("reward_structure", f"min:{costs[0]}")
        raise InputError(
            f"the task {quoted(costs[0])} would be maximized, though the file suggests a cost. "
            f"Pass this file as {option('reward')} with {least}, or write the tasks as gains in a "
            "file of their own."
        )
    if model.rewards is not None and model.rewards not in model.features.values():
        raise InputError(
            'this model has a reward of its own beside its named ones. Move it under "features", '
            'or copy those to a file of their own, where a feature file can have it as its "base".'
        )
    return {name: state_first(reward_document(paid)) for name, paid in model.features.items()}
