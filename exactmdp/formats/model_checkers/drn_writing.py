"""Writing a model as DRN, which Storm reads, and which loads back equal."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import chain, count
from typing import Any

from exactmdp.algebra.numbers import number_text
from exactmdp.errors import InputError, listed
from exactmdp.formats.model_checkers.drn_extras import MARK, MODEL_KEYS, Extras, expected
from exactmdp.formats.model_checkers.drn_reading import NO_LABEL
from exactmdp.formats.model_data import model_document
from exactmdp.model import Kernel

_STORMS_WORDS = ("true", "false", "min", "max", "floor", "ceil", "round", "pow", "mod", "log")


def write(kernel: Kernel) -> str:
    """Return a model as DRN. Its first state is the initial one, which Storm needs."""
    if foreign := [x for x in kernel.parameters if not x.isascii() or x in _STORMS_WORDS]:
        raise InputError(f"Storm cannot read a parameter called {listed(foreign)}. Write JSON.")
    document = model_document(kernel)
    extras: Extras = {key: document[key] for key in MODEL_KEYS if key in document}
    if extras["states"] == list(map(str, range(len(kernel.states)))):
        del extras["states"]
    actions = _words(chain.from_iterable(kernel.space.actions), "action")
    if "" in actions:
        raise InputError("DRN cannot hold an action whose name is empty. Write JSON.")
    structures = _words(document.get("features", ()), "structure")
    rewards = {word: document["features"][name] for name, word in structures.items()}
    if "rewards" in document:
        word = next(_fresh("reward", rewards))
        rewards[word] = document["rewards"]
        if structures:
            extras["reward"] = word
    for key, words in (("actions", actions), ("structures", structures)):
        if changed := {word: name for name, word in words.items() if word != name}:
            extras[key] = changed
    if whole := {word: paid for word, paid in rewards.items() if _needs_keeping(paid)}:
        extras["whole"] = whole
        if "unspread" in document:
            extras["unspread"] = True
    header = [
        *([MARK + json.dumps(extras)] if extras else []),
        "@type: MDP",
        f"@value_type: {'parametric' if kernel.parameters else 'rational'}",
        *("@parameters", " ".join(kernel.parameters)),
        *("@reward_models", " ".join(rewards)),
        *("@nr_states", str(len(kernel.states))),
        *("@nr_choices", str(kernel.space.starts[-1])),
        "@model",
    ]
    body = _body(document["transitions"], actions, list(rewards.values()), kernel.parameters)
    return "\n".join([*header, *body, ""])


def _fresh(stem: str, taken: Any) -> Iterator[str]:
    return (x for x in chain([stem], (f"{stem}_{k}" for k in count(2))) if x not in taken)


def _words(names: Iterable[str], stem: str) -> dict[str, str]:
    """Return a word that DRN can hold for each name: the name itself, where that will do."""
    words = {name: name for name in names}
    fresh = _fresh(stem, set(words))
    for name in words:
        if name == NO_LABEL or not re.fullmatch(r"[\w#+.,=()-]+", name, re.ASCII):
            words[name] = next(fresh)
    return words


def _needs_keeping(reward: dict[str, Any]) -> bool:
    """Tell whether rewards by choice would lose a reward's successors, or just its shape."""
    values = [x for paid in reward.values() if isinstance(paid, dict) for x in paid.values()]
    return bool(values) and (isinstance(values[0], dict) or values == ["0"])


def _body(
    table: dict[str, Any], actions: dict[str, str], rewards: list[Any], parameters: Collection[str]
) -> Iterator[str]:
    index = dict(zip(table, count()))
    spelt: Callable[[str], str] = cache(_for_storm) if parameters else str

    def bracketed(amounts: Iterable[str]) -> str:
        return f" [{', '.join(map(spelt, amounts))}]" if rewards else ""

    def mean(row: dict[str, Any], paid: Any) -> str:
        if isinstance(paid, str):
            return paid
        value = expected(row, paid, parameters)
        return str(value) if parameters else number_text(value)

    for s, (state, choices) in enumerate(table.items()):
        paid = [reward.get(state, "0") for reward in rewards]
        own = ("0" if isinstance(x, dict) else x for x in paid)
        yield f"state {s}{bracketed(own)}{'' if s else ' init'}"
        for action, written in choices.items():
            row = written if isinstance(written, dict) else dict(zip(table, written))
            means = (mean(row, x.get(action, "0")) if isinstance(x, dict) else "0" for x in paid)
            yield f"\taction {actions[action]}{bracketed(means)}"
            yield from (f"\t\t{index[x]} : {spelt(p)}" for x, p in row.items())


def _for_storm(expression: str) -> str:
    """Spell an expression for Storm, to which -p^2 is p^2, and an integer has at most 64 bits.

    >>> _for_storm("-p**2 + 1/10000000000000000000")
    '-1*p^2 + 1/10000000000000000000.0'
    """
    signed = re.sub(r"(^|\()-(?=[A-Za-z_])", r"\1-1*", expression.replace("**", "^"))
    return re.sub(r"\b\d{10,}\b", r"\g<0>.0", signed)
