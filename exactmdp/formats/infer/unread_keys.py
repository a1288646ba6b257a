"""The keys that are not read. One that is known to be harmless passes, and any other is refused."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import starmap
from typing import Any, NamedTuple

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import to_fraction
from exactmdp.errors import InputError, listed, option, quoted
from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.model.space import STAY
from exactmdp.model.validate.vocabulary import folded

REMARK = ".*(note|comment|remark|description)s?"
PROSE = (
    rf"({REMARK}|desc|doc|about|summary|explanation|why|reason|(model|mdp)?name|title|label|caption"
    r"|(row|line|edge|transition)?(id|no\.?|nr|#)|(reference|author|source)s?|ref|citation|url|link"
    r"|licen[cs]e|copyright|(created|generated|exported|updated|modified|checked)(at|by|on)?"
    r"|generator|date|timestamp|year|(format|schema|file|model|data|tool|numpy)?version"
    r"|\$schema|//|verified|course|lecture|paper|book"
    r"|page|chapter|section|example|exercise|figure|table|sheet|env(ironment)?(id|name)?|(random|rng)?seed)\d*"
)
"""The names of what describes a file, or says where it is from. Text there is never interpreted."""
_ROW_CAPTION = r"event|meaning|details?|sourceref|category|colou?r|displayname"
CAPTION = (
    rf"{_ROW_CAPTION}|model|problem|domain|currency|(time)?units?|student|instructor|assignment"
)
"""The names that are harmless only above words, and only if those name no setting."""
_CURRENCY = r"(us)?dollars?|euros?|pounds?|yen|cents?|usd|eur|gbp|jpy|chf|[$\xa3\xa5\u20ac]"
_LOADED_WORD = (
    r"goal|end(s|ed)?|done|final|sink|exit|stop|trap|dea(d|th)|wall|true|false|yes|no|inf|nan"
    r"|illegal|invalid|forbidden|unavailable|disabled|blocked|min|average|mean|total|finite"
    r"|episodic|continuous|semi|partial(ly)?|game|smg|ssp|shortest|interval|robust|rates?"
)
"""The words that could mark an end, an action that is ruled out, or another kind of problem."""
_METADATA = r"meta(data)?|info|tags?|keywords"
_START = r"(start(ing)?|init(ial)?)(states?)?(dist(ribution)?|prob(abilitie)?s)?|s0|mu0?|p0"
_POLICY = r"(optimal)?(policy|pi)(star|\*)?"
_VALUES = r"(optimal)?(v|(q|action)?values?)(star|\*|function)?|q(star|\*)"
SOLVER = r"(max|n|num)?iter(ation)?s?|eps(ilon)?|tol(erance)?|(n|num)(samples|episodes)"
POSITION = r"[xyz]|row|col(umn)?|pos(ition)?|coord(inate)?s?"
_CRITERION = r"objective|criterion|sense|direction|goal|task|problem|.*(type|units?)|kind|values"
_SECTION = r"solver|settings|options|config(uration)?|param(eter)?s|run|pos(ition)?"
_CHOICE = r"(action|control|decision|choice|move)"
_TOTAL = r"(the|expected|total|infinite(horizon)?|discounted)*"
_ASSUMED = {
    False: rf"mdp|(max(imi[sz]e|imum)?)?{_TOTAL}(rewards?|return)?",
    True: rf"mdp|(min(imi[sz]e|imum)?)?{_TOTAL}(costs?|penalty)?",
}
"""How a file may say what is assumed anyway, of a model that maximizes and of one that does not."""
_MAXIMIZING = r"\bmax(imi[sz]|(imum)?$)|minimi[sz]e false"
_SENSE = r"(maximi[sz]e|(?:high|great|larg)erisbetter)|minimi[sz]e|(?:low|small)erisbetter"
_ORDER = 'Give the order as a list under "states" or "actions"'
_AXES = 'Put the state first, or give a model its own "axes"'
_AS_DATA = "Give it as a mapping, or as the text that json.dumps makes of one"
_ASSIGNMENT = r"""(?<![\w-])([\w-]+)["']?[ \t]*[:=](?=[ \t]*["']?([^\s,;"')}]{0,80}))"""
_ROLES = ["state", "action", "next", "probability", "reward", "terminated"]
"""The order in which axes and columns are read."""
_WAYS_OUT = {
    "cost|penalt|^loss|objective|minimi[sz]|maximi[sz]|^sense$|^min(imum)?$|isbetter$": (
        'If these are costs, give them as "rewards", without this key, and pass {minimize} '
        "when solving"
    ),
    "horizon|criteri|^average(reward)?$|undiscounted|timelimit|^max(episode|time)?steps": (
        "A model has no horizon of its own, and its total reward is solved at discount 1"
    ),
    "discount|gamma|^beta$|\u03b3": 'Give one discount, under the key "discount"',
    "(reward|payoff|utilit(y|ie)|bonus)(e?s)?$": 'Put every reward, as it is paid, under "rewards"',
    "termina|absorb|(goal|final|end|sink)state": 'List them in the model, under "terminal"',
    "observations?$|pomdp|^(ctm(c|dp)|smdp)$|continuoustime": (
        "Only fully observed models in discrete time are read"
    ),
    "(state|action)s?(order|ind[ei]|toi|map|ids)": _ORDER,
    "transpose|columnstochastic|actions?(first|major)|^(axes|ass|sas|ssa|ats)$": _AXES,
}
"""The settings that are refused even as metadata, by their names or their one-word values."""


def _way_out(key: str, value: Any) -> str | None:
    """Return what to do in place of a setting, if this is one."""
    words = [key, value] if isinstance(value, str) and re.fullmatch(r"[\w-]+", value) else [key]
    found = (x for x in _WAYS_OUT for word in words if re.search(x, folded(word)))
    return _WAYS_OUT.get(next(found, ""), "").format(minimize=option("minimize", True)) or None


def are_captions(key: str, values: Collection[Any]) -> bool:
    """Tell words that only describe. Those for a whole model, such as its currency, must agree."""
    name = folded(key)
    if not re.fullmatch(CAPTION, name) or not all(isinstance(x, str) for x in values):
        return False
    texts = set(values)
    if len(texts) > 1 and not re.fullmatch(_ROW_CAPTION, name):
        return False
    if re.fullmatch("units?|currency", name) and all(
        re.fullmatch(_CURRENCY, folded(x)) for x in texts
    ):
        return True
    if name.startswith("unit") or not all(x[:1].isalpha() and "=" not in x for x in texts):
        return False
    words = texts | {word for x in texts for word in re.findall(r"[^\W\d_]+", x)}
    if name == "problem" and not {"max", "maximum"}.isdisjoint(map(folded, words)):
        return False
    return not any(_way_out(x, None) or re.fullmatch(_LOADED_WORD, folded(x)) for x in words)


def is_values(key: str) -> bool:
    """Tell the name of a solution's values."""
    return re.fullmatch(_VALUES, folded(key)) is not None


def hints_at_swap(fields: Mapping[Any, Any], states: set[str], actions: set[str]) -> bool:
    """Tell whether a start or a solution, at any depth, uses an action as a state or vice versa."""
    for key, value in fields.items():
        name, labels = folded(str(key)), value if is_list(value) else [value]
        if isinstance(value, Mapping):
            is_by_state = re.fullmatch(f"{_START}|{_POLICY}|{_VALUES}", name)
            if is_by_state and not actions.isdisjoint(map(str, value)):
                return True
            if hints_at_swap(value, states, actions):
                return True
        elif re.fullmatch(_POLICY, name) and not states.isdisjoint(map(str, labels)):
            return True
        elif re.fullmatch(_START, name):
            is_distribution = len(labels) > 1 and _is_numbers(labels)
            if not (is_distribution or actions.isdisjoint(map(str, labels))):
                return True
    return False


def _is_numbers(value: Any) -> bool:
    return all(map(_is_numbers, value)) if is_list(value) else looks_numeric(str(value))


def _is_text(value: Any) -> bool:
    """Tell one value, such as a title or a year, or a list of texts, from data with a structure."""
    if isinstance(value := _as_data(value), list | tuple):
        return all(isinstance(x, str) and not looks_numeric(x) for x in value)
    return not isinstance(value, Mapping)


def _as_data(value: Any) -> Any:
    """Return an array, a record or JSON text as the lists or the mapping that it holds."""
    if names := getattr(getattr(value, "dtype", None), "names", None):
        return {name: _as_data(value[name]) for name in names}
    if hasattr(value, "_asdict"):
        return value._asdict()
    value = value.tolist() if hasattr(value, "tolist") else value
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return list(value) if isinstance(value, set | frozenset) else value


def _orders_in(value: Any) -> Iterator[list[str]]:
    """Yield the orders that a list, a mapping or records could state: as written, or by index."""
    if isinstance(value, Mapping):
        columns = [[*value], [*value.values()]]
    else:
        rows = [[*x.values()] if isinstance(x, Mapping) else x for x in value]
        is_table = all(isinstance(row, list | tuple) for row in rows)
        columns = list(map(list, zip(*rows))) if is_table else [rows]
    texts = [[str(x) for x in column] for column in columns]
    counts = [*map(str, range(len(value) + 1))]
    indices = [x for x in texts if {*x} in ({*counts[:-1]}, {*counts[1:]})]
    if not isinstance(value, Mapping):
        yield from texts
    elif not indices:
        yield texts[1]
    for index in indices:
        for column in (x for x in texts if x is not index):
            yield [x for _, x in sorted(zip(map(int, index), column))]


def _axis(word: str) -> str | None:
    return COLUMN.role(re.sub(r"^(n|num)_|(?<=\w\w)s$", "", word))


def _names_axes(words: list[str]) -> bool:
    """Tell whether some words put axes or columns in another order than the one that is read."""
    roles = list(map(_axis, words))
    is_usual = roles == _ROLES[: len(roles)]
    return not is_usual and sum(role in _ROLES[:3] for role in roles) >= max(2, len(roles) - 3)


class UnreadKeys(NamedTuple):
    """What a model says, against which the keys that are not read are judged."""

    states: Collection[str] = ()
    actions: Collection[str] = ()
    discount: Any = None
    minimize: bool = False
    discount_is_given: bool = False
    """Whether the caller's discount overrides whatever the file says."""

    def refuse(self, fields: Mapping[Any, Any], numeric: str = "") -> None:
        """Refuse every key that is not harmless. Those that match `numeric` may hold numbers.

        >>> UnreadKeys(["x"], ["go"]).refuse({"start": "x", "run": {"goal": "maximize"}})
        """
        doubtful = {str(k): x for k, x in fields.items() if not self.passes(str(k), x, numeric)}
        for key, value in doubtful.items():
            said = f": {quoted(str(value))}" if isinstance(value, str | int) else ""
            way_out = _way_out(key, said and re.sub(r"\W", "", said)) or self._setting_in(value)
            if self.minimize and re.search(_MAXIMIZING, f"{key} {value if said else ''}".lower()):
                way_out = "It says to maximize, but the objective here is to minimize"
            remark = 'To keep it as a remark, move it under "metadata". Else check its place'
            others = f" The same holds for {listed([*doubtful][1:])}." if len(doubtful) > 1 else ""
            raise InputError(
                f"{quoted(key)}{said} could change the answer, but is not read. If it changes "
                f"nothing, delete it. {way_out or remark}.{others}"
            )

    def passes(self, key: str, value: Any, numeric: str = "") -> bool:
        """Tell whether a key is known to leave the answer as it is."""
        name = folded(key)
        if value is None or self._agrees(name, value):
            return True
        if key in self.states or key in self.actions:  # it may have slipped out of its table
            is_text = isinstance(value, str) and not looks_numeric(value)
            return is_text and re.fullmatch(f"{PROSE}|{_START}", name) is not None
        if re.fullmatch(f"{_START}|{_POLICY}", name):  # unless it is a state, with its rows
            if is_list(value) and re.fullmatch(_START, name):
                return not any(is_list(x) and len(x) == len(value) > 1 for x in value)  # a matrix
            if isinstance(value, str) and value not in self.states and value not in self.actions:
                return not self._setting_in([value])
            return not isinstance(value, Mapping) or all(str(x) in self.states for x in value)
        if re.fullmatch(f"{_METADATA}|solution", name):
            return not self._setting_in(value)
        if re.fullmatch(PROSE, name):
            if isinstance(value, Mapping):  # as of an author, or with a text for each state
                return all(starmap(self._describes, value.items())) and not self._setting_in(value)
            return isinstance(value, str) or (_is_text(value) and not self._setting_in(value))
        if are_captions(key, [value]):
            return not self._setting_in(value)
        if re.fullmatch(_VALUES, name):  # those of a few states could be what they are worth
            if isinstance(value, Mapping):
                return {*map(str, value)} == {*self.states}
            return is_list(value) and len(value) == len(self.states)
        if isinstance(value, Mapping) and re.fullmatch(_SECTION, name):
            return all(self.passes(str(k), x, numeric) for k, x in value.items())
        return bool(name and re.fullmatch(numeric, name)) and _is_numbers(value)

    def _describes(self, key: Any, value: Any) -> bool:
        if str(key) in self.states or str(key) in self.actions:
            return isinstance(value, str) and not looks_numeric(value)
        is_remark = re.fullmatch(f"{PROSE}|email|affiliation", folded(str(key)))
        return is_remark is not None and _is_text(value)

    def _agrees(self, name: str, value: Any) -> bool:
        """Tell a count, an order or a setting that says what is read or assumed anyway."""
        if is_list(value):
            order = re.fullmatch(r"(state|action)s?(order|labels|names|list|ids)?", name)
            labels = self.states if name.startswith("state") else self.actions
            return order is not None and list(map(str, value)) == list(labels)
        text = folded(str(value)) if isinstance(value, str | int) else ""
        if count := re.fullmatch(r"(?:n|num|numberof)(state|action)s?", name):
            return text == str(len(self.states if count[1] == "state" else self.actions))
        if re.fullmatch("(discount|gamma|beta|\u03b3)(factor)?", name):
            try:
                return to_fraction(value) == to_fraction(self.discount)
            except InputError:
                return self.discount_is_given and looks_numeric(text)
        if sense := re.fullmatch(_SENSE, name):
            return text == str(bool(sense[1]) != self.minimize).lower()
        if name.endswith("horizon"):
            return text in ("inf", ".inf", "infinite", "infinity")
        if name in ("solver", "method", "algorithm"):
            return text in ("valueiteration", "policyiteration", "vi", "pi", "lp")
        if not (text and re.fullmatch(_CRITERION, name)):
            return False
        undiscounted = "total" in text and "discounted" not in text
        return re.fullmatch(_ASSUMED[self.minimize], text) is not None and not undiscounted

    def _setting_in(self, value: Any) -> str | None:
        """Return the way out, if a remark holds a setting, a row or an order at any depth."""
        if isinstance(value := _as_data(value), Mapping | list | tuple):
            for order in _orders_in(value):
                if way_out := self._other_order(order):
                    return way_out
        if isinstance(value, Mapping):
            for key, inner in zip(map(str, value), value.values()):
                name, is_state = folded(key), key in self.states
                is_prose = isinstance(inner, str) and re.fullmatch(PROSE, name)
                if inner is None or is_prose or re.fullmatch(f"{_START}|{_POLICY}", name):
                    continue
                if re.fullmatch("(is)?inver(se|ted)", name) and str(inner).lower() == "true":
                    return "Give the matrix itself, and not its inverse"
                way_out = _way_out("" if is_state else key, None) or self._setting_in(inner)
                way_out = _AXES if self._is_transposed(name, _as_data(inner)) else way_out
                if way_out and not self._agrees(name, inner):
                    return way_out
        elif isinstance(value, list | tuple):
            return next(filter(None, map(self._setting_in, value)), None)
        elif isinstance(value, str) and value not in self.states and value not in self.actions:
            words = re.findall(r"[\w']+", value)
            if value.lstrip().startswith("{"):
                return _AS_DATA
            labels = [x.strip("'") for x in words]
            joined = " ".join(value) if re.fullmatch("[AS](x?[AS]){1,2}", value) else value
            axes = [x for x in re.findall(r"(?:[^\W_]|')+", joined) if x.lower() not in ("x", "by")]
            if all(map(_axis, axes)) and self._other_order(axes) == _AXES:
                return _AXES
            is_listing = all(x.lower() == "x" or COLUMN.role(x) for x in labels)
            if is_listing or all(x in self.states or x in self.actions for x in labels):
                return _way_out("", value) or self._other_order(labels)
            settings = ({key: x} for key, x in re.findall(_ASSIGNMENT, value))
            return _way_out("", value) or next(filter(None, map(self._setting_in, settings)), None)
        elif hasattr(value, "__dict__") and not isinstance(value, str):
            return _AS_DATA
        return None

    def _is_transposed(self, name: str, value: Any) -> bool:
        """Tell whether a key could give a table's rows to the actions, or its columns to states."""
        is_columns = re.match("col|head", name)
        if isinstance(value, str) and _axis(value) and re.match("row|col|index", name):
            return _axis(value) in (("state",) if is_columns else ("action", "next"))
        value = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value
        if not isinstance(value, Mapping | list | tuple) or len(value) < 2:
            return False
        moving = [action for action in self.actions if action != STAY]
        orders = [x for x in _orders_in(value) if (x == [*self.states]) != (x == moving)]
        if is_columns:
            return [*self.states] in orders
        return moving in orders and not re.fullmatch(f"a|.*{_CHOICE}.*", name)

    def _other_order(self, words: list[str]) -> str | None:
        """Return the way out, if these are the labels, or the axes, in another order."""
        moving = [action for action in self.actions if action != STAY]
        for known in self.states, self.actions, moving:
            if len(words) == len(known) and words != list(known) and {*words} == {*known}:
                return _ORDER
        are_labels = all(x in self.states or x in self.actions for x in words)
        return _AXES if len(words) < 9 and not are_labels and _names_axes(words) else None
