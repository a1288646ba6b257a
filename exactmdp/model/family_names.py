"""The names that need the key "tasks" or "features" above them, since they have another meaning."""

import re
from collections.abc import Iterable

from exactmdp.errors import InputError, option, quoted
from exactmdp.model.validate.vocabulary import OUTCOME, folded

_NUMBERING = "(id|idx|index|indices|no|nr|num(ber)?|name|label|order(ing)?|list|space)s?"
STATE_COLUMN = re.compile(
    f"(s|(from|current)?states?(from)?|from|src|source|idstatefrom|node|row)({_NUMBERING})?"
    rf"|(actions?)?{_NUMBERING}|actions?|level\d|unnamed:\d+|"
)
"""The headers of a column that says which state each line is for."""

_FAMILY_KEYS = {
    "task": "goals|costs?",
    "feature": "weight|bounds|ranges|basereward|coef(ficient)?s|lower|upper|baseline",
}
_SHARED_KEYS = "tasks|features|observed|unexplained|base|weights|terminalreward"
_MODEL_PARTS = (
    "[tq]|transitions?(prob(abilitie)?s|function|model|matri(x|ces)|tensor)?|matrices|probabilities"
    "|kernel|(state|action)rewards?|reward(function|matrix|vector)|rsa?|ends|axes|aindices"
    "|(terminal|absorbing|goal|final|end)states?|param(eter)?s|model|mdp|version"
    "|(start(ing)?|init(ial)?)(states?)?(dist(ribution)?|prob(abilitie)?s)?|s0|mu0?|p0"
)
_COLUMNS = f"(task|feature|next(state)?|act|a)({_NUMBERING})?|idaction|columns|data|schema"
_RESULTS = r"(optimal)?(policy|pi|(q|action)?values?)(star|\*|function)?|[vq](star|\*)|solution"
_REMARKS = "(note|comment|remark|description|tag|keyword|author)s?|desc|title|meta(data)?|info|seed"
_SETTINGS = (
    "discount(s|factor)?|gamma|beta|\u03b3|\u03b2|horizon|objective|criterion|m(in|ax)imi[sz]e"
    "|paidonce|w|theta|settings|options|config(uration)?|solver"
)
_KNOWN = re.compile(
    "|".join([STATE_COLUMN.pattern, _MODEL_PARTS, _COLUMNS, _RESULTS, _REMARKS, _SETTINGS])
)
_SETTING_WORDS = {
    "weight",
    "weights",
    "policy",
    "policies",
    "mask",
    "masks",
    "terminal",
    "terminals",
}
"""Words that mark a setting wherever they stand in a name, as in expert_policy."""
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
        if re.fullmatch(_FAMILY_KEYS[what], folded(name)):
            other = "the goal states, or a cost" if what == "task" else "the weights, or the base"
            raise InputError(f"{quoted(name)} could be a {what}, {other}. {wrapping(what)}")


def refuse_known_names(names: Iterable[str], what: str) -> None:
    """Refuse a name that a model's part, a table's column, a remark or a setting also has."""
    for name in names:
        words = map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))
        is_known = (
            name == "V" or _KNOWN.fullmatch(folded(name)) or _SETTING_WORDS.intersection(words)
        )
        if name not in _USUAL and (OUTCOME.role(name) or is_known):
            raise InputError(
                f"{quoted(name)} could be a {what}, or else a part of a model, a column of a "
                f"table, a remark or a setting. {wrapping(what)} Save a table as CSV or as "
                f"records, and pass a model's one reward with {option('reward')}."
            )
