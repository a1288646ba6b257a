"""Labels that may not be what they seem: second spellings and wildcards."""

import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import chain, combinations, filterfalse, islice
from struct import pack, unpack
from typing import Any
from unicodedata import normalize

from exactmdp.errors import InputError, quoted
from exactmdp.model.validate.row_forms import successors

WILD = r"\.?\*+|[(<\[]\s*(\*|any|all)\s*[)>\]]"
MISSING = frozenset(["NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "\\N"])
"""What programs write in place of a label that they lack."""
_EVERY = r"(any|all|each|every|either|both)([ _-]?((state|action)s?|where|thing)|[ _-][sa])?|[?%_]"
_THE_REST = (
    r"else|((all|any|every)[ _-]?)?other(s|wise|[ _-]?states?)?|default|same|ditto|.*\*.*"
    r"|elsewhere|(any|all|every)?[ _-]?no[nt][ _-]?terminal([ _-]?state)?s?|(grand |sub)?totals?"
    r"|[ -/:-@\[-`{-~\u2010-\u2027\u2200\u3003]+"
    r"|[<>\u2264\u2265]=? ?[0-9]+"
    r"|(%|//|(--|[;!]|rem) ).+"  # a row that is commented out, as in other languages
)
_QUANTIFIER = (
    r"(any|every)(thing|where)?|all|each|either|both|others?|otherwise|else(where)?|remaining"
    r"|the[ _-]rest"
)
_PHRASE = re.compile(
    rf"[\W_]*((from|for|the) )*(\u2200 ?\w|({_QUANTIFIER})([ _-]+({_QUANTIFIER}|the|of|no[nt]|goal"
    r"|terminal|(state|action|cell|square|position|location|node|move|choice|case)s?|s))*"
    r"|(?<=[\W_])default)[\W_]*"
)
"""A label that says nothing but "all" or "the others", in whatever words and brackets."""
_OTHER_ACTIONS = re.compile(r"((all|any|every)(thing)?[ _-]?)?(else|other(s|wise|[ _-]?actions?)?)")
_OPEN_PART = re.compile(
    r"(?:^|(?<=[(\[,;:=|/])) ?(any|all|each|every|either|both|other|else|[?%_]) ?(?=[)\],;|/]|$)"
    r"|(\?|\[[0-9][-0-9,.]+\]|(?<![a-z])any(?![a-z]))"
)
"""A part of a label that could stand for any field of a tuple, or else for any number."""
_NO_ACTION = re.compile(
    r"((state|action|expected|immediate)[ _-]?)?(rewards?|costs?|payoffs?|utilit(y|ies))"
    r"|(q[ _-]?)?values|policy",
    re.IGNORECASE,
)
_SEPARATOR = r"\s*(?:[|/,;:+&\u2010-\u2014\u2026-]|\.\.+|\b(?:or|and|to)\b)\s*|\s+"
_STATE_PIECE = re.compile(r"\w+(?:\.[0-9]+)?'*|\W")
_ACTION_PIECE = re.compile(rf"[^\W\d]+(?:-[^\W\d]+)+\b|{_STATE_PIECE.pattern}")
"""What is not split in search of other labels. An action such as up-left is one word."""
_NUMBER = re.compile(r"([-+]?[0-9]*\.?[0-9]+(?:e[-+]?[0-9]{1,3})?)(?:\.|,0+)?")
_DECIMAL = re.compile(r"(?<![0-9.])[0-9]{1,40}\.[0-9]{0,40}(?:e[-+]?[0-9]{1,2})?(?![0-9.])")
_AMOUNT = re.compile(r"[$\xa3\xa5\u20ac]? ?([-+]?[0-9][0-9.,' ]*?) ?([$\xa3\xa5\u20ac%]?)")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
# A separator between numbers stays, so that 1_11 and 11_1 differ.
_BETWEEN_NUMBERS = re.compile(r"(?<=[0-9])[ _,]+(?=-?[0-9])")
_PADDING = re.compile(r"[ _]|(?<=[^\W\d]{2})-(?=[^\W\d])|(?<![0-9.])0+(?=[0-9])")
# The sign of a rounded zero. In -0,5 the comma may be a decimal mark.
_ZERO_SIGN = re.compile(
    r"(?<![-+0-9])[-+]{1,2}(?=0(?:\.0*(?![0-9])|(?![0-9.]|,0*[1-9])))"
    r"|(?<=[-(])-(?=0(?:,|\.?0*(?![0-9.])))"
)
_ACCENT = re.compile("[\u0300-\u0303\u0308\u0327]")
_FRACTION = re.compile(r"-?[0-9]{1,20}/[1-9][0-9]{0,19}")
_TYPOGRAPHY = str.maketrans(
    "\u2010\u2012\u2013\u2014\u2212\u2018\u2019\u201c\u201d\u2044",
    "-----''\"\"/",
    "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff",  # These are invisible.
)
_CYRILLIC = str.maketrans(
    "\u0430\u0432\u0435\u043a\u043c\u043d\u043e\u0440\u0441\u0442\u0443\u0445\u0456",
    "abekmhopctyxi",
)
"""The letters that look Latin, in one case or both."""
_MARKUP = re.compile(r"\x1b\[[0-9;]*m|</?[a-z]+>|\*\*|`")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_NormalForm = str | Decimal


def twins(labels: Iterable[str]) -> list[list[str]]:
    """Group the labels that differ only in case, spacing, typography or number spelling.

    >>> twins(["1,5", "1.5", "1, 5", "2,1", "2,10"])
    [['1,5', '1, 5'], ['1.5', '1,5']]
    """
    groups: dict[_NormalForm, list[str]] = {}
    formatted = []
    for label in labels:
        if label.isascii() and label.isdigit():
            groups.setdefault(Decimal(label), []).append(label)
            continue
        text = _plain(label)
        groups.setdefault(_normal_form(text), []).append(label)
        if len(text) < 100 and (amount := _AMOUNT.fullmatch(text)):
            formatted.append((label, amount))
    # 2,10 may be a pair, so it counts as an amount only with a unit, or beside that number.
    for label, amount in formatted:
        for value in _amounts(amount[1], amount[2] == "%"):
            if amount[0] != amount[1]:
                groups.setdefault(value, [])
            group = groups.get(value)
            # 1.000 is no thousand in a column that would write that as 1000.000.
            is_fixed = "." in label and any(x[-4:-3] == "." for x in group or ())
            if (
                group is not None
                and label not in group
                and (amount[0] != amount[1] or not is_fixed)
            ):
                group.append(label)
    return [group for group in groups.values() if len(group) > 1]


def _plain(label: str) -> str:
    """Remove case, typography, markup and Python's ways of printing."""
    if not label.isascii():
        label = normalize("NFKC", label).translate(_TYPOGRAPHY).casefold().translate(_CYRILLIC)
        if len(label) > 3:  # on a symbol, an accent makes another symbol
            label = _ACCENT.sub("", normalize("NFD", label))
    text = " ".join((label if label.isalnum() else _MARKUP.sub("", label)).casefold().split())
    return _as_typed(text) if text.endswith((")", "]", "'", '"')) else text


def _normal_form(text: str) -> _NormalForm:
    """Return a number's value, or else the text with one spelling for its numbers and gaps."""
    if "-0" in text or "+0" in text:
        text = _ZERO_SIGN.sub("", text)
    if "." in text:
        text = _DECIMAL.sub(_shortest, text)
    # Only in lowest terms, since 0/2 and 0/3 are scores or counts.
    if "/" in text and _FRACTION.fullmatch(text) and str(Fraction(text)) == text:
        return _without_drift(repr(float(Fraction(text))))
    if len(text) < 100 and "," not in text and (number := _NUMBER.fullmatch(text)):
        return Decimal(number[1])
    text = _PADDING.sub("", _BETWEEN_NUMBERS.sub(",", text.rstrip(".")))
    return text[1:-1] if "," in text and text[0] + text[-1] == "()" else text


def _shortest(decimal: re.Match[str]) -> str:
    """Write a decimal without final zeros or drift."""
    text = f"{_without_drift(decimal[0]):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _without_drift(text: str) -> Decimal:
    """Drop the digits that depend on how a float was computed, widened or printed."""
    value = Decimal(text)
    if len(text) < 15 or value == value.to_integral_value() or value.adjusted() > 11:
        return value
    rounded = f"{float(value):.13g}"
    single = pack("f", float(value))
    if Decimal(rounded) != value and f"{unpack('f', single)[0]:.13g}" == rounded:
        forms = (f"{value:.{digits}g}" for digits in range(1, 10))
        rounded = next((x for x in forms if pack("f", float(x)) == single), rounded)
    return Decimal(rounded)


def _amounts(text: str, is_percentage: bool) -> list[Decimal]:
    """Return what a spreadsheet could show as this text, with a decimal comma or in thousands."""
    readings = [text]
    if grouped := _GROUPED.fullmatch(text):
        readings.append(text.replace(grouped[1], ""))
    numbers = (_NUMBER.fullmatch(x.replace(",", ".")) for x in readings)
    return [_without_drift(x[1] + "e-2" * is_percentage) for x in numbers if x]


def _as_typed(text: str) -> str:
    """Undo the ways in which Python may print a string, a number or a tuple.

    >>> _as_typed("[np.float64(1.0), 2]"), _as_typed("'low'")
    ('(1.0, 2)', 'low')
    """
    if "np." in text:
        text = _NUMPY_SCALAR.sub(r"\1", text)
    if text.startswith(("'", '"')):
        return text[1:-1]
    if text.startswith("[") and text.endswith("]"):
        text = f"({text[1:-1]})"
    return text


def wild_states(states: Collection[str]) -> list[str]:
    """Return the labels that could stand for several states, unless some state leads to them."""
    general, separator = (
        re.compile(f"{_EVERY}|{_THE_REST}|{_PHRASE.pattern}"),
        re.compile(_SEPARATOR),
    )
    return [
        state
        for state in states
        if general.fullmatch(state.lower())
        or (
            not state.isalnum()
            and len(parts := separator.split(state.strip("{}"))) > 1
            and all(x in states for x in parts)
        )
    ] + _patterns(states)


def _patterns(states: Collection[str]) -> list[str]:
    """Return the labels with an open part that other labels fill in.

    A blank square of a board is no such part, since the next board has some too.

    >>> _patterns(["(0, 1)", "(0,any)", "s?", "s1", "all_up", "one_up"])
    ['(0,any)', 's?']
    """
    # The search is quadratic, and is for labels that were typed.
    marked = (x for x in states if not x.isalnum() and _OPEN_PART.search(x.lower()))
    labels = list(islice(marked, 20))
    texts = [x.lower().replace(" ", "") for x in states] if labels else []
    found = []
    for label in labels:
        parts = _OPEN_PART.split(label.lower())
        fixed = [re.escape(x.replace(" ", "")) for x in parts[::3]]
        holes = [r"[^)\],;|/]++" if field else "-?[0-9]++" for field in parts[1::3]]
        pattern = re.compile("".join(chain(*zip(fixed, [*holes, ""]))))
        fits = set(filter(pattern.fullmatch, texts)) - {label.lower().replace(" ", "")}
        if fits and not any(map(_OPEN_PART.search, fits)):
            found.append(label)
    return found


def composites(
    labels: Collection[str], among: Collection[str], piece: re.Pattern[str] = _STATE_PIECE
) -> dict[str, set[str]]:
    """Return the labels that are built from others `among` these, each with those others.

    >>> composites(["not low", "slow", "-1"], ["low", "1"])
    {'not low': {'low'}}
    """
    found: dict[str, set[str]] = {}
    labels = [x for x in labels if not (piece.fullmatch(x) or _NUMBER.fullmatch(x))]
    known = {x.casefold(): x for x in among if any(map(str.isalnum, x))} if labels else {}
    for label in labels:
        text = label.casefold()
        cuts = [0, *(x.end() for x in islice(piece.finditer(text), 40))]
        spans = {text[a:b] for a, b in combinations(cuts, 2)} - {text}
        if parts := {known[x] for x in spans if x in known}:
            found[label] = parts
    return found


def among_numbers(labels: Collection[str]) -> list[str]:
    """Return the labels among numbers that have a digit but are none, such as 1to3 or a lone s1."""
    if not list(islice(filter(_NUMBER.fullmatch, labels), 2))[1:]:
        return []
    odd = list(filterfalse(_NUMBER.fullmatch, filter(re.compile("[0-9]").search, labels)))
    return [x for x in odd if len(odd) == 1 or not x[0].isalpha()]


def wild_actions(choices: Collection[Collection[Any]], fewest_parts: int = 2) -> list[str]:
    """Return the actions, such as "any" or "go/wait", that some states have in place of others."""
    actions = list(map(str, dict.fromkeys(chain.from_iterable(choices))))
    built = composites(actions, actions, _ACTION_PIECE)
    if fewest_parts < 2:
        built |= {x: set(actions) - {x} for x in among_numbers(actions)}
    for choice in ({*map(str, x)} for x in choices) if built else ():
        for action in choice & built.keys():
            if not choice.isdisjoint(built[action]):  # beside a part, it is a choice of its own
                del built[action]
    wild = [x for x in built if len(built[x]) >= fewest_parts]
    phrases = [x for x in actions if not x.isalpha() and _PHRASE.fullmatch(x.lower())]
    for word in (x for x in actions if x in phrases or _OTHER_ACTIONS.fullmatch(x.lower())):
        usual = {action for choice in choices if len(choice) > 1 for action in choice}
        if any(word in choice and not usual.issubset(choice) for choice in choices):
            wild.append(word)
    return wild + [
        word
        for word in actions
        if re.fullmatch(_EVERY, word.lower())
        and any(len(choice) > 1 and word not in choice for choice in choices)
        # Beside another action, "all" is a choice of its own, as in a bet.
        and (
            word.lower() not in ("all", "both", "everything")
            or any(len(x) == 1 and word in x for x in choices)
        )
    ]


def _choices(table: Mapping[Any, Any]) -> dict[str, Any]:
    return {
        str(s): x if type(x) is dict or isinstance(x, Mapping) else {} for s, x in table.items()
    }


def _wildcard(label: str, what: str, way_out: str) -> InputError:
    return InputError(
        f"{quoted(label)} is not read as a wildcard. Write out each {what} or, if this is the name "
        f"of one, {way_out}."
    )


def refuse_wild_actions(table: Mapping[Any, Any], way_out: str) -> None:
    """Refuse an action of state -> action -> row that could stand for several, or for none."""
    choices = _choices(table).values()
    actions = map(str, dict.fromkeys(chain.from_iterable(choices)))
    if part := next(filter(_NO_ACTION.fullmatch, actions), None):
        raise InputError(
            f'{quoted(part)} stands among the actions. Rewards go under "rewards", beside the '
            f"transitions. If this is the name of an action, {way_out}."
        )
    if wild := ["*"] if any("*" in choice for choice in choices) else wild_actions(choices):
        raise _wildcard(wild[0], "action", way_out)


def refuse_lookalike_states(table: Mapping[Any, Any], terminal: Iterable[str]) -> None:
    """Refuse a key that could stand for several states, or be a second spelling of one."""
    choices = _choices(table)
    way_out = 'list the states under "states"'
    if "*" in choices:
        raise _wildcard("*", "state", way_out)
    labels = dict.fromkeys(chain(choices, terminal))
    wild, groups = wild_states(labels), twins(labels)
    if not (wild or groups):
        return
    reached = successors(chain.from_iterable(choice.values() for choice in choices.values()))
    if reached is None:  # the length of a list row confirms the number of states
        return
    if wild := [label for label in wild if label not in reached]:
        raise _wildcard(wild[0], "state", way_out)
    for pair in chain.from_iterable(islice(combinations(group, 2), 100) for group in groups):
        first, second = (set(choices.get(label, ())) for label in pair)
        # Two states that each define the same action cannot be halves of one.
        if first.isdisjoint(second) and ((first and second) or not reached.issuperset(pair)):
            raise InputError(
                f"{quoted(pair[0])} and {quoted(pair[1])} may be one state, spelt two ways. Spell "
                'it one way or, if they are two, add a "states" list.'
            )
