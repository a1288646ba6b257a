"""The keys that are not read. Text and metadata pass, and whatever could be data is refused."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from exactmdp.algebra.matrices import is_list
from exactmdp.algebra.numbers import to_fraction
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.formats.infer.column_roles import EDGE_ORDER, LABELS
from exactmdp.formats.infer.locales import looks_numeric
from exactmdp.model.validate.vocabulary import folded

REMARK = ".*(note|comment|remark|description)s?"
PROSE = (
    rf"(row|line|edge|transition)?(id|no\.?|nr|#)|(reference|author|tag)s?|{REMARK}"
    r"|name|title|label|date|created|updated|year|source|.*version"
)
_START = r"(start|init).*|s0|mu0?|p0"
_METADATA = (
    rf"{PROSE}|{_START}|meta(data)?|info|.*seed|(optimal)?([vq]|pi|.*policy|(q|action)?values?)"
)
_METADATA += r"(star|\*|function)?|solution|results?|layout|positions|(n|num)?(samples|episodes)"
_METADATA += r"|page|chapter|section|example|exercise|figure|time(stamp)?|verified|checked"
_PARAMETERS = r"param(eter)?s"
_NO_PARAMETER = r"[ht]|step|living|(goal|end|target|exit|final)s?"
"""What a list of the numbers that a model was built from could hold, but the table does not."""
_OF_A_MODEL = rf"{_PARAMETERS}|solver|(max|n|num)?iter(ation)?s?|eps(ilon)?|tol(erance)?|theta"
_OF_A_RECORD = r"[hijwxyz]|index|row|col(umn)?|pos(ition)?|coord(inate)?s?"
_DESCRIBES = r".+(units?|range|type|kind)"
_WAYS_OUT = {
    "cost|penalt|^loss|objective|minimi[sz]|maximi[sz]|^sense$|^opt(imi[sz].*|sense|dir.*)?$"
    "|^min(imum)?$": 'If these are costs, give them as "rewards" and pass {minimize} when solving',
    "horizon|criteri|^finite|^average(reward)?$|undiscounted|^total$|timelimit"
    "|^(n|num|max)?(time)?(steps|stages|periods|epochs)$": (
        "A model has no horizon of its own, and its total reward is solved at discount 1"
    ),
    "reward|payoff|utilit|bonus": 'Put every reward, as it is paid, under "rewards"',
    "termina|absorb|(goal|final|end|sink)state": 'List them in the model, under "terminal"',
    "constraint|transitions?$": "Give each state just the actions that it has, with their rows",
    "observation(s$|prob|model|func|matri)|pomdp|^(ctm(c|dp)|smdp)$|continuoustime|^semimarkov": (
        "Only fully observed models in discrete time are read"
    ),
    "transpose|columnstochastic|^(axes|ass|sas|ssa|ats)$": (
        'Put the state first, or give a model its own "axes"'
    ),
}
_DISCOUNT = "discount|gamma|^beta$|\u03b3"
_ASSUMED = (
    r"(max(imi[sz]e|imum)?)?(the|expected|total|infinitehorizon|discounted)*(rewards?|return)?"
)
_SETTING = (
    r"costs?|loss|min(imum)?(costs?)?|minimi[sz].*|(average|total)(reward|cost)?|undiscounted"
    r"|finitehorizon|pomdp|ctm(c|dp)|continuoustime|columnstochastic|terminal|absorbing"
    r"|smdp|semimarkov.*|ass|sas|ssa|ats"
)
_IN_A_SENTENCE = r"(?<!in)finitehorizon|minimi[sz]|undiscounted|average(reward|cost)"
_OF_COSTS = (
    r"(cost|loss|penalt(y|ie)|regret)(e?s)?((in|per|\().*)?|(lowest|smallest|least)(costs?)?"
    r"|.*(arecosts|(lower|less|smaller)isbetter).*|r(\{.*\})?min=\?.*"
    r"|argmin|ssp|stochasticshortestpath(problem)?"
)
_MINIMIZED = r"min(imi[sz]e|imum)?(the|expected|total|infinitehorizon|discounted)*(costs?)?"


def words_of(text: str) -> list[str]:
    """Split text that could be a list of labels.

    >>> words_of("# ['low', 'high']")
    ['low', 'high']
    """
    return re.findall(r"""[^\s,;|#:()\[\]{}'"]+""", text)


class UnreadKeys(NamedTuple):
    """What a model says, against which the keys that are not read are judged."""

    states: Collection[str]
    actions: Collection[str]
    discount: Any
    minimize: bool = False

    def refuse_in_model(self, fields: Mapping[Any, Any], possible_discount: str | None) -> None:
        """Judge the other keys of a model, among which a solver's settings may stand."""
        for key, value in fields.items():
            if re.fullmatch(_PARAMETERS, folded(str(key))) and isinstance(value, Mapping):
                self.refuse({k: x for k, x in value.items() if self._is_no_parameter(str(k), x)})
        self.refuse(
            fields, f"{_METADATA}|{_OF_A_MODEL}|{re.escape(folded(possible_discount or ''))}"
        )

    def _is_no_parameter(self, key: str, value: Any) -> bool:
        is_state = isinstance(value, str) and value in self.states and not looks_numeric(value)
        return is_state or re.fullmatch(_NO_PARAMETER, folded(key)) is not None

    def refuse_in_record(self, fields: Mapping[Any, Any]) -> None:
        """Judge the other fields of a state or an action, which may also give its position."""
        self.refuse(fields, f"(?!values?$)(?:{_METADATA}|{_OF_A_RECORD})")

    def refuse(self, fields: Mapping[Any, Any], harmless: str | None = _METADATA) -> None:
        """Refuse a setting at any depth, and data outside the keys that are named `harmless`.

        >>> UnreadKeys(["x"], ["go"], None).refuse({"start": "x", "run": {"goal": "maximize"}})
        """
        for key, value in zip(map(str, fields), fields.values()):
            name = folded(key)
            if value is None or self._agrees(name, value):
                continue
            # A state's line that has slipped out of its table is never metadata.
            slipped = key in self.states and not (isinstance(value, str) and value in self.states)
            slipped = slipped or (re.fullmatch(_START, name) is not None and self._has_rows(value))
            exempt = harmless is None or (
                not slipped and re.fullmatch(f"{harmless}|{_DESCRIBES}", name)
            )
            way_out = self._setting(key, value)
            if not (way_out or exempt) and (self._is_data(value) or (slipped and value == {})):
                way_out = 'To keep it as a remark, move it under "metadata". Else check its place'
            if way_out:
                said = f": {quoted(str(value))}" if isinstance(value, str | int) else ""
                raise InputError(
                    f"{quoted(key)}{said} could change the answer, but is not read. If it changes "
                    f"nothing, delete it. {way_out}."
                )
            for inner in value if isinstance(value, list | tuple) else [value]:
                if isinstance(inner, Mapping):
                    self.refuse(inner, None if exempt else harmless)

    def _agrees(self, name: str, value: Any) -> bool:
        """Tell a count, or a setting that says what is assumed anyway."""
        if is_list(value):
            return "state" in name and list(map(str, value)) == list(self.states) and len(value) > 1
        text = folded(str(value)) if isinstance(value, str | int) else ""
        if count := re.fullmatch(r"(?:n|num|numberof)(state|action|terminal|transition).*", name):
            sizes = {"state": len(self.states), "action": len(self.actions)}
            return text.isdigit() and text == str(sizes.get(count[1], text))
        if re.search(_DISCOUNT, name):
            try:
                return to_fraction(value) == to_fraction(self.discount)
            except InputError:
                return False
        if name.startswith(("minimi", "maximi")):
            return text == str(name.startswith("max") != self.minimize).lower()
        if "horizon" in name:
            return text in ("inf", ".inf", "infinite", "infinity")
        undiscounted = "total" in text and "discounted" not in text
        if self.minimize and text.startswith(("min", "max")):
            return bool(re.fullmatch(_MINIMIZED, text)) > undiscounted
        return bool(text and "cost" not in name and re.fullmatch(_ASSUMED, text)) > undiscounted

    def _setting(self, key: str, value: Any) -> str | None:
        """Return the way out, if a key or its text speaks of what is optimized or how."""
        name = folded(key)
        if key in self.states or key in self.actions or re.fullmatch(PROSE, name):
            return None
        subjects = [] if name.startswith("reward") and re.fullmatch(_DESCRIBES, name) else [name]
        if isinstance(value, str) and value not in self.states:
            text = folded(value)
            opposed = self.minimize and re.fullmatch(r"max(imum|imi[sz].*)?", text)
            if opposed or re.fullmatch(_SETTING, text):
                subjects.append("objective" if opposed else text)
            elif found := re.search(_IN_A_SENTENCE, text):
                subjects.append(found[0])
            elif not self.minimize and re.fullmatch(_OF_COSTS, text):
                subjects.append("cost")
            elif "time" in name and text == "continuous":
                subjects.append("continuoustime")
        if self._is_other_order(value):
            return (
                'Put the state first and then the action, or give an array its own "axes". For '
                "columns, write each line as a record with named fields"
            )
        if self.discount is not None and re.search(_DISCOUNT, name):
            return "Give one discount"
        for pattern, way_out in _WAYS_OUT.items():
            if any(re.search(pattern, subject) for subject in subjects):
                return way_out.format(minimize=option("minimize", True))
        return None

    def _is_other_order(self, value: Any) -> bool:
        """Tell names of axes or of columns, such as "(A,S)", that depart from the usual order."""
        items = value if is_list(value) else [value]
        if len(items) > len(EDGE_ORDER) or not all(isinstance(x, str) for x in items):
            return False
        text = re.sub(r"^\w+(?=[(\[])", "", " ".join(items))  # the name of a function or an array
        words = re.findall(r"[\w']+", text)
        if "|" in text or all(x in self.states or x in self.actions for x in words):
            return False
        roles = [COLUMN.role(x) or COLUMN.role(x.removesuffix("s")) for x in words]
        if roles[:3] == ["state", "action", "state"]:
            roles[2] = "next"
        names_axes = {"state", "action"} <= set(roles) and 4 * roles.count(None) <= len(roles)
        return names_axes and tuple(roles) not in (
            EDGE_ORDER[: len(roles)],
            (*LABELS[:2], "reward"),
        )

    def _is_data(self, value: Any) -> bool:
        """Tell labels, a flag or a number, or anything that holds one under a label, from text."""
        if isinstance(value, Mapping):
            labels = (key for key in value if str(key) in self.states or str(key) in self.actions)
            return any(self._is_data(value[key]) for key in labels) or self._has_rows(value)
        if is_list(value):
            return any(map(self._is_data, value))
        text = str(value)
        words = words_of(text)
        is_label = text in self.states or text in self.actions
        is_label |= len(words) > 1 and all(x in self.states or x in self.actions for x in words)
        return is_label or looks_numeric(text) or folded(text) in ("true", "false", "yes", "no")

    def _has_rows(self, value: Any) -> bool:
        """Tell action -> row from a distribution."""
        rows = value.items() if isinstance(value, Mapping) else ()
        return any(
            (isinstance(row, Mapping) and any(str(x) in self.states for x in row))
            or (is_list(row) and str(action) in self.actions)
            for action, row in rows
        )
