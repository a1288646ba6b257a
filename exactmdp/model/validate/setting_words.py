"""The words that name settings, wherever a name could also be a state, a reward or a parameter."""

import re

_KINDS = {
    "reward": "reward payoff utility",
    "cost": "cost penalty",
    "start": "start starting init initial s0 mu0 p0",
    "ending": "terminal absorbing",
    "policy": "policy mask",
    "discount": "discount gamma beta \u03b3 \u03b2",
    "problem": "horizon objective criterion minimize minimise maximize maximise setting option "
    "config configuration solver param parameter",
    "weight": "weight coef coeff coefficient base bound lb ub",
    "limit": "lower upper min max minimum maximum range baseline",
    "symbol": "w theta mu pi",
    "": "state action feature task step transition factor rate dist distribution prob probability "
    "function matrix vector table list value optimal expected immediate default per of goal "
    "final end time num n",
}
"""The words of each kind of setting. The last only qualify others, as in discount_factors."""
_KIND = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_ANYWHERE = {"weight", "policy", "mask", "terminal", "absorbing", "horizon"}
"""The words that can mark a setting beside any other word, as in expert_policy."""
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W\d_A-Z]+\d*|\d+")
_PIECE = re.compile("|".join(sorted((x for x in _KIND if x[2:]), key=len, reverse=True)))


def _words(name: str) -> list[str]:
    """Split a name into lower-case words without a plural s, even if they are run together."""
    words: list[str] = []
    for written in _WORD.findall(name):
        word = re.sub("s$", "", re.sub("ies$", "y", written.lower()))
        pieces = _PIECE.findall(word)
        words += pieces if pieces and "".join(pieces) == word else [word]
    return words


def setting_kinds(name: str, *, anywhere: bool = False) -> set[str]:
    """Return the kinds of setting in a name. It has none if one of its words is an ordinary one.

    >>> setting_kinds("actionCosts"), setting_kinds("fuel_cost"), setting_kinds("goal")
    ({'cost'}, set(), set())
    >>> setting_kinds("expert_policies"), setting_kinds("expert_policies", anywhere=True)
    (set(), {'policy'})
    """
    words = _words(name)
    if not all(word in _KIND for word in words):
        words = [word for word in words if anywhere and word in _ANYWHERE]
    return {_KIND[word] for word in words} - {""}


def setting_names(names: list[str]) -> list[str]:
    """Return the names that are settings. This is quick for many names, of which few are."""
    likely = (x for x in names if x[-1:].isalpha() and _PIECE.search(x.lower().replace("ies", "y")))
    return list(filter(setting_kinds, likely))
