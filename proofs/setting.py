"""What every kind of setting shares: naming things, and recording the steps that are checked."""

from abc import ABC, abstractmethod

from exactmdp.replay_results import GIVEN, SETTING, DerivationLine, Math, StepTable

from .formulas import Tree, parse, substitute
from .notation import unfold
from .rewriting import NotDerived
from .transcript import Transcript


class Setting(ABC):
    """Some named matrices, with hypotheses or values. It writes its steps in a transcript."""

    def __init__(self, transcript: Transcript, reach: str) -> None:
        self._transcript = transcript
        self._reach = reach
        self._next_given = SETTING
        self._names: dict[str, Tree] = {}

    def define(self, *definitions: str) -> None:
        """Give names to expressions, each as `name = expression`."""
        for definition in definitions:
            ((_, name), meaning), _relations = parse(definition)
            self._names[name] = self._meaning(meaning)

    def let(self, text: str, *definitions: str) -> None:
        """Define names, in a step that the reader sees."""
        self.define(*definitions)
        self._given(text, *definitions)

    def check(
        self, text: str, formula: str, *more: str, show: tuple[str | StepTable, ...] = ()
    ) -> bool:
        """Record whether all the formulas hold, with the values and tables in `show`."""
        for each in (formula, *more):
            if not parse(each)[1]:
                raise SyntaxError(f"{each!r} asserts nothing")
        return self._record(text, (formula, *more), True, show)

    def confirm(self, text: str, holds: bool, show: tuple[str | StepTable, ...] = ()) -> bool:
        """Record the outcome of a computation that is not one formula."""
        return self._record(text, (), holds, show)

    def _record(
        self, text: str, formulas: tuple[str, ...], holds: bool, show: tuple[str | StepTable, ...]
    ) -> bool:
        values: tuple[Math, ...] = ()
        lines: tuple[DerivationLine, ...] = ()
        reason = ""
        try:
            values = tuple(self._shown(item) for item in show if isinstance(item, str))
            lines = tuple(line for formula in formulas for line in self._lines(formula))
        except NotDerived as error:
            holds, reason = False, str(error)
        tables = tuple(item for item in show if isinstance(item, StepTable))
        outcome = {"passed": holds, "reason": reason}
        self._transcript.add(
            self._reach, text, *formulas, **outcome, values=values, tables=tables, lines=lines
        )
        return holds

    def _given(self, text: str, *formulas: str, lines: tuple[DerivationLine, ...] = ()) -> None:
        self._transcript.add(self._next_given, text, *formulas, lines=lines)
        self._next_given = GIVEN

    def _meaning(self, tree: Tree) -> Tree:
        return substitute(unfold(tree), self._names)

    def _tree(self, expression: str) -> Tree:
        (tree,), _ = parse(expression)
        return self._meaning(tree)

    def _shown(self, expression: str) -> Math:
        raise TypeError(f"{expression} has no value to show in this setting")

    @abstractmethod
    def _lines(self, formula: str) -> list[DerivationLine]:
        """Return any working that shows why the formula holds, or raise `NotDerived`."""
