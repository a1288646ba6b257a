"""The names that need the key "tasks" or "features" above them, since they have another meaning."""

import re
from collections.abc import Iterable

from exactmdp.errors import InputError, option, quoted
from exactmdp.model.validate.setting_words import setting_kinds
from exactmdp.model.validate.vocabulary import OUTCOME, folded

_NUMBERING = "(id|idx|index|indices|no|nr|num(ber)?|name|label|order(ing)?|list|space)s?"
STATE_COLUMN = re.compile(
    f"(s|(from|current)?states?(from)?|from|src|source|idstatefrom|node|row)({_NUMBERING})?"
    rf"|(actions?)?{_NUMBERING}|actions?|level\d|unnamed:\d+|"
)
"""The headers of a column that says which state each line is for."""

_FAMILY_KINDS = {"task": {"cost"}, "feature": {"weight", "limit"}}
"""The kinds of setting that belong to a family itself, and so are in doubt even in a table."""
_SHARED_KEYS = "tasks|features|observed|unexplained|base|weights|terminalreward"
_MODEL_PARTS = (
    "[tq]|transitions?(prob(abilitie)?s|function|model|matri(x|ces)|tensor)?|matrices|probabilities"
    "|kernel|(state|action)rewards?|reward(function|matrix|vector)|rsa?|ends|axes|aindices"
    "|(goal|final|end)states?|model|mdp|version|paidonce"
)
_COLUMNS = f"(task|feature|next(state)?|act|a)({_NUMBERING})?|idaction|columns|data|schema"
_RESULTS = r"(optimal)?(q|action)?values?(star|\*|function)?|([vq]|pi)(star|\*)|solution"
_REMARKS = "(note|comment|remark|description|tag|keyword|author)s?|desc|title|meta(data)?|info|seed"
_KNOWN = re.compile("|".join([STATE_COLUMN.pattern, _MODEL_PARTS, _COLUMNS, _RESULTS, _REMARKS]))
_USUAL = ("a", "A", "t")
"""Everyday names of tasks. As parts or columns they come with other known names."""


def wrapping(what: str) -> str:
    """Say how a task or a feature can have any name."""
    return (
        f'To give a {what} that name, put all the {what}s under the key "{what}s". In a table or '
        "in a .npz file, rename it."
    )


def refuse_family_keys(names: Iterable[str], what: str) -> None:
    """Refuse a name that could be a key of the family itself, such as its base."""
    for name in names:
        if name in ("tasks", "features") and name != f"{what}s":
            raise InputError(f"these are {name}, not {what}s. Pass them with {option(name)}.")
        if re.fullmatch(_SHARED_KEYS, folded(name)):
            raise InputError(
                f'{quoted(name)} is a key of its own, beside the key "{what}s". {wrapping(what)}'
            )
        if setting_kinds(name) & _FAMILY_KINDS[what] or (what, folded(name)) == ("task", "goals"):
            other = "the goal states, or a cost" if what == "task" else "the weights, or the base"
            raise InputError(f"{quoted(name)} could be a {what}, {other}. {wrapping(what)}")


def refuse_known_names(names: Iterable[str], what: str) -> None:
    """Refuse a name that a model's part, a table's column, a remark or a setting also has."""
    for name in names:
        kinds = setting_kinds(name, anywhere=True) - {"reward", "cost", "limit"}
        is_known = name == "V" or kinds or _KNOWN.fullmatch(folded(name))
        if name not in _USUAL and (OUTCOME.role(name) or is_known):
            raise InputError(
                f"{quoted(name)} could be a {what}, or else a part of a model, a column of a "
                f"table, a remark or a setting. {wrapping(what)} Save a table as CSV or as "
                f"records, and pass a model's one reward with {option('reward')}."
            )
