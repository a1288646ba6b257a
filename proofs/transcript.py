"""The steps of one claim as they are written down, with what they cite."""

import re
from collections.abc import Mapping
from typing import Any

from exactmdp.budget import Budget
from exactmdp.replay_results import PROOF, Step

from .formulas import sentence, typeset

_CITATION = re.compile(r"<([\w.]+)>")


class Transcript:
    """A list of steps. Their text may cite, as in `<3.1>`, any id of `citable`, which has its name.

    Only facts and earlier claims are citable, so the citations cannot form a cycle.
    """

    def __init__(
        self, citable: Mapping[str, str] | None = None, budget: Budget | None = None, name: str = ""
    ) -> None:
        self.steps: list[Step] = []
        self.part = PROOF
        self.budget = budget or Budget()
        self._citable = citable or {}
        self._name = name
        self._labels = 0

    def check_time(self) -> None:
        """Raise `OutOfBudget` if the time is up."""
        self.budget.check(f"{self._name} step {len(self.steps) + 1}".strip())

    def label(self) -> str:
        """Return a number for an equation, by which later steps refer to it."""
        self._labels += 1
        return f"[{self._labels}]"

    def add(self, kind: str, text: str, *formulas: str, **fields: Any) -> None:
        """Append a step, with any further `fields` of a `Step`."""
        self.check_time()
        cites = tuple(dict.fromkeys(_CITATION.findall(text)))
        if unknown := [id for id in cites if id not in self._citable]:
            raise LookupError(f"{unknown[0]} is neither a fact nor an earlier claim")
        words = sentence(_CITATION.sub(lambda found: self._citable[found[1]], text))
        printed = tuple(map(typeset, formulas))
        self.steps.append(Step(kind, words, printed, part=self.part, cites=cites, **fields))
