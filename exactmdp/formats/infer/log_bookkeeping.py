"""The columns that a log keeps beside its steps. Each must hold what its name says."""

import re
from collections.abc import Collection, Sequence
from itertools import compress, count, pairwise
from operator import gt, ne
from typing import Any

from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.model.validate.vocabulary import folded

_WHOLE = r"[0-9]+(\.0*)?"
_DECIMAL = r"[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?"
_TIME = r"([0-9]+ days?,? )?[0-9]+[-/:.][0-9]+[-/:][-+0-9/:. tz]*([ap]m|utc)?"
_SERIAL = rf"{_WHOLE}|(ep|episode|run|traj)[-_ ]?[0-9]+|(?=.*[0-9])[0-9a-f][0-9a-f-]{{7,}}"
LEVELS = tuple(f"level_{k}" for k in range(6))
"""The names given to the unnamed levels of a data frame's index."""
INDEXES = (
    *map(folded, LEVELS),
    *("unnamed:0", "unnamed:1", "unnamed:2", "i", "index", "idx", "row", "line"),
)
_EPISODES = "run runid trial worker rollout trajectory trajectoryid traj episode episodeid ep id"
SERIALS = ("seed", "epoch", "iteration", *_EPISODES.split())
"""The counters of runs and episodes, outermost first."""
_COUNTERS = {
    _EPISODES: _SERIAL,
    "step steps timestep iteration epoch seed t": _WHOLE,
    " ".join(INDEXES): f"{_WHOLE}|{_TIME}",
    "time timestamp date": f"{_DECIMAL}|{_TIME}",
}
CELLS = {name: pattern for names, pattern in _COUNTERS.items() for name in names.split()}
"""The names under which any whole number may stand, each with the pattern of all that may."""
CLOCK = re.compile("t|steps?|time.*|date")
"""The names under which only a fall, and no other change, starts an episode."""
_MISSING = {"", "None", "nan", "NaN", "NaT", "NA", "<NA>"}
_GYM_INFO = re.compile(r"""\{(["'](prob|action_mask)["']:[^:{}"']*)*\}""")
"""The `info` of a step, as printed, if it has only what Gymnasium's own environments put there."""


def is_bookkeeping(name: str, cells: Collection[Any]) -> bool:
    """Tell whether a column only numbers the steps, or names their one environment or run."""
    key, written = folded(name), set(map(str, cells))
    if len(written) == 1 and re.fullmatch("(env|environment|run)(id|name)?|id|index", key):
        return True
    if key in ("agent", "policy", "algorithm", "experiment"):
        return len(written) == 1 and not looks_numeric(*written)
    if key in ("info", "infos"):
        return all(map(_GYM_INFO.fullmatch, written - _MISSING))
    if key not in CELLS or name.strip() == "T":  # T(s, a, s') is a probability
        return False
    texts = written - _MISSING
    fits = all(map(re.compile(CELLS[key], re.IGNORECASE).fullmatch, texts))
    if key != "t":
        return fits
    if not (fits and texts):
        return texts <= {"False", "false"}
    # It starts at 0 or has no gap, unlike counts, and passes 1, unlike "terminal".
    times = set(map(float, texts))
    return max(times) != 1 and (0 in times or max(times) - min(times) < len(times))


def could_be_counts(name: str, cells: Sequence[Any], grouped: bool) -> bool:
    """Tell whether a counter holds whole numbers that do not just stay, go up by 1 or restart.

    If the rows are `grouped` by state and action, it may restart only if it has a 0. If not, it may
    also have a 0 or rise at every row.
    """
    written = list(map(str, cells))
    is_whole = all(re.fullmatch(r"[0-9]{1,9}(\.0*)?", x) for x in written)
    if not is_whole or folded(name) not in CELLS:
        return False
    numbers = list(map(float, written))
    if folded(name) == "t" and 0 in numbers:
        return False
    rises = all(map(gt, numbers[1:], numbers))
    if (name in LEVELS or not grouped) and folded(name) != "steps" and (rises or 0 in numbers):
        return False
    jumps = any(y - x not in (0, 1) and y > 1 for x, y in pairwise(numbers))
    if jumps or not any(map(gt, numbers, numbers[1:])):
        return jumps
    return (grouped and 0 not in numbers) or (numbers[0] > 1 and numbers[1] != numbers[0] + 1)


def ordinals(cells: Sequence[Any]) -> list[tuple[float, ...]]:
    """Return the numbers in each cell of a counter, by which it sorts."""
    written, numbers = list(map(str, cells)), re.compile(_DECIMAL.replace("(", "(?:")).findall
    return list(map({x: (*map(float, numbers(x)),) for x in set(written)}.__getitem__, written))


def last_rows(name: str, cells: Sequence[Any]) -> list[int]:
    """Return the rows after which a counter changes or, if it numbers the rows, falls."""
    written = list(map(str, cells))
    rows = list(compress(count(), map(ne, written, written[1:])))
    if folded(name) in SERIALS and len(rows) < len(written) - 1:  # episodes may be short
        return rows
    if 2 * len(rows) > len(written) or CLOCK.fullmatch(folded(name)):
        times = ordinals(written)
        rows = list(compress(count(), map(gt, times, times[1:])))
    return rows if 2 * len(rows) <= len(written) else []


def takes_any_number(name: str, head: Collection[str]) -> bool:
    """Tell whether a column that starts with `head` stays harmless if whole numbers follow."""
    return {"0", "2"}.issubset(head) if folded(name) == "t" else folded(name) in CELLS
