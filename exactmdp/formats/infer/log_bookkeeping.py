"""The columns that a log keeps beside its steps. Each must hold what its name says."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from exactmdp.model.validate.vocabulary import folded

_WHOLE = r"[0-9]+(\.0*)?"
_DECIMAL = r"[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?"
_TIME = r"([0-9]+ days? )?[0-9]+[-/:.][0-9]+[-/:][-+0-9/:. tz]*([ap]m|utc)?"
_SERIAL = rf"{_WHOLE}|[a-z]+[-_ ]?[0-9]+|(?=.*[0-9])[0-9a-f][0-9a-f-]{{7,}}"
_COUNTERS = {
    "episode episodeid ep trajectory trajectoryid traj run runid trial rollout worker id": _SERIAL,
    "step steps timestep iteration epoch seed t": _WHOLE,
    "i index idx row line unnamed:0": f"{_WHOLE}|{_TIME}",
    "time timestamp date": f"{_DECIMAL}|{_TIME}",
    "env envid": "[0-9]+",
}
"""The names under which any whole number may stand, and all that may."""
_OTHERS = {
    "epsilon actionprob": r"[01](\.0*)?|0?\.[0-9]+|[0-9.]+e-[0-9]+",
    "logprob": rf"-{_DECIMAL}|0(\.0*)?",
    "return episodereturn": f"-?{_DECIMAL}",
    "info infos": r"""\{(['"]prob['"]: ?['"]?[0-9.e-]+['"]?)?\}""",
    "nextaction a'": "",
}
CELLS = {name: x for names, x in (_COUNTERS | _OTHERS).items() for name in names.split()}
"""The pattern of the cells under each name."""
_MISSING = {"", "None", "nan", "NaN", "NaT", "NA", "<NA>"}


def is_bookkeeping(name: str, cells: Collection[Any], roles: Mapping[str, Collection[Any]]) -> bool:
    """Tell whether a column cannot matter, beside the columns that have `roles`."""
    key = folded(name)
    if key not in CELLS or name.strip() == "T" or ("return" in key and "reward" not in roles):
        return False  # T(s, a, s') is a probability
    texts = set(map(str, cells)) - _MISSING
    if key in ("nextaction", "a'"):
        taken = {str(x).removesuffix(".0") for x in roles["action"]}
        return all(x.removesuffix(".0") in taken for x in texts)
    if key == "t":  # it starts at 0 or has no gap, unlike counts, and passes 1, unlike "terminal"
        if texts <= {"False", "false"} or not _fit(key, texts):
            return texts <= {"False", "false"}
        times = set(map(float, texts))
        return max(times) != 1 and (0 in times or max(times) - min(times) < len(times))
    is_one_name = len(texts) == 1 and key in ("env", "envid", "run", "runid", "id", "index")
    return is_one_name or _fit(key, texts)


def takes_any_number(name: str, head: Collection[str]) -> bool:
    """Tell whether a column that starts with `head` stays harmless if whole numbers follow."""
    if folded(name) == "t":
        return {"0", "2"}.issubset(head)
    return any(folded(name) in names.split() for names in _COUNTERS)


def _fit(key: str, texts: Collection[str]) -> bool:
    return all(map(re.compile(CELLS[key], re.IGNORECASE).fullmatch, texts))
