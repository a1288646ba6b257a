"""The labels of a log's states, or of its actions, must be of one kind: numbers, vectors or text.

No list of labels vouches for them, so a value printed in a second way would count as a new label.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import Enum
from typing import Any

from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.columns import Columns
from exactmdp.formats.infer.printed_labels import (
    SCALAR,
    VECTOR,
    rewrapped,
    torn,
    unclosed,
    uninformative,
)
from exactmdp.formats.infer.spellings import doubtful_labels
from exactmdp.model.counting import Step
from exactmdp.model.space import END
from exactmdp.model.validate.lookalikes import composites

_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
_PHRASE = re.compile(
    r"(?i)(?!.*\b(all|any|every|each|other|else|except|or)\b)([^\W\d]+[ -])+[^\W\d]+"
)
_WORD = re.compile(r"(?i)(?!true$|false$)[<>]?=?\w[\w .+/%-]*")
_MEMBER = re.compile(r"<?[A-Z]\w*\.[^\W\d]\w*(: .*>)?")
_FLOAT = re.compile(
    r"(?<![\w.])[-+]?(?=[0-9]*[.e])([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?(?![\w.])"
    # Beside a letter or "_", as in s1.0 or 0.0_1, it must not be a piece of a hash such as a1e5.
    r"|(?<![0-9.])(-?[0-9]+((\.[0-9]*)?e[-+][0-9]{2,3}|\.[0-9]*)|-0)(?![0-9.])"
)
_FLAG = re.compile(r"(?:np\.(True|False)_|True|False|TRUE|FALSE|(?<![a-z])(true|false))(?![a-z])")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_INNERMOST = re.compile(r"(?<![\w.])[\w.]*[(\[][^()\[\]]*[)\]]")
_ITEM = re.compile(
    r"""(?x) [\w.]+\( | \w+['"]?: | \w+=(?:[A-Za-z'"<][^,)]*)?  # wrappers and keywords are no items
    | (?P<float>[-+]?(?:[0-9]+\.[0-9]*(?:e[-+]?[0-9]+)?|inf\b)) | (?P<integer>[-+]?[0-9]+\b)
    | (?P<flag>True\b|False\b) | (?P<boolean>true\b|false\b) | (?P<word>\w+)"""
)


def is_value(label: str) -> bool:
    """Tell whether a label is a printed number or vector, as opposed to text."""
    return bool(_NUMBER.fullmatch(label) or VECTOR.fullmatch(label))


def require_one_class(columns: Mapping[str, Sequence[Any]]) -> None:
    """Refuse objects that are told apart by their class or their fields, as labels keep neither."""
    for what, roles in ("states", ("state", "next")), ("actions", ("action",)):
        names = set()
        for cells in map(columns.__getitem__, roles):
            for kind in set(map(type, cells)):
                if issubclass(kind, Enum):
                    names.add(kind.__qualname__)
                elif hasattr(kind, "_fields"):
                    names.add(f"{kind.__name__}({', '.join(kind._fields)})")
                elif hasattr(kind, "iloc") or hasattr(kind, "dtype"):
                    fields = {_fields(x) for x in cells if type(x) is kind}
                    names.update(f"({', '.join(x)})" for x in fields if x)
        if len(names) > 1:
            raise InputError(
                f"the {what} differ in their class or fields ({listed(sorted(names))}), but are "
                "labelled by their values alone. Give them one class with one order of fields, "
                "or log each as a word of its own."
            )


def _fields(cell: Any) -> tuple[str, ...]:
    """Return the names of the items of a pandas Series or a structured array."""
    names = cell.index if hasattr(cell, "iloc") else getattr(cell.dtype, "names", None) or ()
    return tuple(x for x in names if isinstance(x, str))


def require_one_kind(
    steps: Sequence[Step], states: Mapping[Any, str | None], actions: Mapping[Any, str]
) -> None:
    """Refuse labels of mixed kinds, and pieces of a table. The mappings give each cell's label."""
    way_out = f"If the labels are right, rename them as plain words, or pass {option('like')}."
    for cells in states, actions:
        labels = dict.fromkeys(x for x in cells.values() if x and x != END)
        if all(map(str.isdigit, labels)):
            continue
        for _, problem in uninformative(labels):
            raise InputError(problem)
        for label in filter(unclosed, labels):
            raise InputError(f"{torn(label)} {way_out}")
        printed = any(isinstance(x, str) and VECTOR.fullmatch(x) for x in cells)
        if pair := _unlike(labels, printed, takes_words=cells is states):
            raise InputError(
                f"{listed(pair)} are written in different ways, so the log could have a missing "
                f"value, or one label, spelt in several ways. Write them alike. {way_out}"
            )
    _refuse_batches(steps, states, actions)
    words = {x for x in states.values() if x and not is_value(x)}
    if not words:
        return
    if any(x and x not in words for x in states.values()):
        stray = words - {END, *(step[0] for step in steps)}
        if lost := [to for _, _, to, ended in steps if to in stray and not ended]:
            raise InputError(
                f"no step starts from {quoted(lost[0])}, which is written unlike the other states, "
                "so it could be a missing value. If episodes end there, log a terminated column, "
                f"or pass {option('like')}."
            )


def refuse_doubtful_labels(
    steps: Sequence[Step], unit: str, numbers: Callable[[], Sequence[int]]
) -> None:
    """Check the steps as an edge list. `numbers` finds the first row of each, for a message."""
    states, actions, successors, _ = map(list, zip(*steps))
    values: dict[str, list[Any]] = {"state": states, "action": actions}
    values["next"] = [None if x == END else x for x in successors]
    # Each pair has a whole row, as it will in the estimate.
    whole = set(dict(zip(zip(states, actions), range(len(steps)))).values())
    values["probability"] = [int(k in whole) for k in range(len(steps))]
    edges = Columns(values, range(len(steps)), unit, {}, {})
    # A step starts from one state, so a phrase such as "not started" needs no step that reaches it.
    labels = set(states)
    phrases = composites(list(filter(_PHRASE.fullmatch, labels)), labels)
    plain = {x for x, parts in phrases.items() if len(parts) == 1}
    if any(doubtful_labels(edges, plain, False)):
        doubt = next(doubtful_labels(edges._replace(numbers=numbers()), plain, False))
        raise InputError(
            f"{doubt} Delete any row that is no step. If the labels are right, pass "
            f"{option('like')}."
        )


def _refuse_batches(
    steps: Sequence[Step], states: Mapping[Any, str | None], actions: Mapping[Any, str]
) -> None:
    """Refuse actions that are all vectors as long as their states, but for moves like (0, -1)."""
    if not all(map(VECTOR.fullmatch, actions.values())):
        return
    wide, long = ({x: _length(cell) for cell, x in cells.items()} for cells in (states, actions))
    is_signed = any(re.search(r"(?<!\w)-[0-9]", x) for x in actions.values())
    if max(long.values()) < 2 or (is_signed and {*long.values()} in ({2}, {3})):
        return
    if all(wide[step[0]] == long[step[1]] for step in steps):
        raise InputError(
            "each state has as many items as its action, so a row could be one joint step, or the "
            "steps of an episode or of several environments. For several steps, give each a row. "
            f"For one, number the actions, or pass {option('like')}."
        )


def _length(cell: Any) -> int:
    """Count the outermost items of a vector, which may be printed.

    >>> [_length(x) for x in ("[(0, 0), (0, 1)]", "['low stock', 'hi']", "array([1, 2, 3])")]
    [2, 2, 3]
    """
    if isinstance(cell, tuple):
        return len(cell)
    text, length = _QUOTED.sub("0", str(cell)), 0
    while (items := sum(bool(x.lastgroup) for x in _ITEM.finditer(text))) > 1 or not length:
        length, (text, groups) = items, _INNERMOST.subn(" 0 ", text)
        if not groups:
            break
    return length


def _unlike(labels: Collection[str], printed: bool, takes_words: bool) -> list[str]:
    """Return two labels that do not go together. If it `takes_words`, they go with any kind.

    Vectors need one shape only if some were `printed`, since Python compares tuples by value.
    """
    for pair in rewrapped(labels):
        return pair
    if len(by_kind := {not _MEMBER.fullmatch(x): x for x in labels}) > 1:
        return [*by_kind.values()]
    values: dict[str, str] = {}
    for label in (x for x in labels if is_value(x) or re.search(r"(?i)[0-9]|true|false|\)$", x)):
        if (first := values.setdefault(_value(label), label)) != label:
            return [first, label]
    vectors = dict.fromkeys(filter(VECTOR.fullmatch, labels))
    numbers = dict.fromkeys(filter(_NUMBER.fullmatch, labels))
    kinds = [*{_shape(x): x for x in vectors if printed}.values()] or [*vectors][:1]
    if kinds := kinds + [*numbers][:1]:
        rest = (x for x in labels if x not in vectors and x not in numbers)
        kinds += [x for x in rest if not (takes_words and _WORD.fullmatch(x))]
    return kinds[:2] if kinds[1:] else []


def _value(label: str) -> str:
    """Spell a label's numbers and flags in one way, with its sets sorted and no rounding errors.

    >>> _value("( -0.0, 0.30000000000000004, {8, 0})")
    '(0,0.3,{0,8})'
    >>> _value("s1.0_np.int64(2)_False")
    's1_2_0'
    """

    def rounded(number: re.Match[str]) -> str:
        x = round(float(number[0]), 12)
        return str(int(x)) if x.is_integer() else f"{x:.7g}"

    def in_order(items: re.Match[str]) -> str:
        return ",".join(sorted(re.findall(r"(?:\([^()]*\)|[^,])+", items[0])))

    label = _FLAG.sub(lambda x: str(int("t" in x[0].lower())), SCALAR.sub(r"\1", label))
    text = re.sub(r"(?<![\w'\"]) | (?![-\w'\"])", "", " ".join(_FLOAT.sub(rounded, label).split()))
    return re.sub(r"(?<={)[^{}]*(?=})", in_order, text)


def _shape(vector: str) -> str:
    """Replace each item by its type.

    >>> _shape("array([ 0, 10], dtype=int32)"), _shape("(1.5, False)")
    ('array([integer,integer],dtype=int32)', '(float,flag)')
    """
    return "".join(_ITEM.sub(lambda item: item.lastgroup or item[0], vector).split())
