"""What every kind of setting shares: naming things, and recording the steps that are checked."""

from abc import ABC, abstractmethod

from exactmdp.replay_results import GIVEN, INSTANCES, SETTING, Grid, Math, Step

from .formulas import Tree, parse, sentence, substitute, typeset
from .notation import unfold
from .rewriting import NotDerived


class Setting(ABC):
    """Some named matrices, with hypotheses or values. It appends its steps to `steps`."""

    def __init__(self, steps: list[Step], reach: str) -> None:
        self._steps = steps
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

    def check(self, text: str, formula: str, *more: str, show: tuple[str | Grid, ...] = ()) -> bool:
        """Record whether all the formulas hold, with the values and tables in `show`."""
        return self._record(text, (formula, *more), True, show)

    def holds(self, formula: str) -> bool:
        """Return whether every relation in the formula is certain to hold."""
        sides, relations = parse(formula)
        if not relations:
            raise SyntaxError(f"{formula!r} asserts nothing")
        trees = list(map(self._meaning, sides))
        return all(map(self._related, trees, relations, trees[1:]))

    def confirm(self, text: str, holds: bool, show: tuple[str | Grid, ...] = ()) -> bool:
        """Record the outcome of a computation that is not one formula."""
        return self._record(text, (), holds, show)

    def _record(
        self, text: str, formulas: tuple[str, ...], holds: bool, show: tuple[str | Grid, ...]
    ) -> bool:
        values: tuple[Math, ...] = ()
        try:
            values = tuple(self._shown(item) for item in show if isinstance(item, str))
            unmet = [formula for formula in formulas if not self.holds(formula)]
            passed, reason = holds and not unmet, self._reason(unmet, len(formulas))
        except NotDerived as error:
            passed, reason = False, str(error)
        tables = tuple(item for item in show if isinstance(item, Grid))
        printed = tuple(map(typeset, formulas))
        self._steps.append(
            Step(self._reach, sentence(text), printed, passed, values, tables, reason)
        )
        return passed

    def _reason(self, unmet: list[str], checked: int) -> str:
        """Only on an instance does failing to confirm a formula show that it is false."""
        if self._reach != INSTANCES:
            return f"could not derive {unmet[0]}" if unmet else ""
        return f"{unmet[0]} does not hold" if unmet and checked > 1 else ""

    def _given(self, text: str, *formulas: str) -> None:
        self._steps.append(Step(self._next_given, sentence(text), tuple(map(typeset, formulas))))
        self._next_given = GIVEN

    def _meaning(self, tree: Tree) -> Tree:
        return substitute(unfold(tree), self._names)

    def _tree(self, expression: str) -> Tree:
        (tree,), _ = parse(expression)
        return self._meaning(tree)

    def _shown(self, expression: str) -> Math:
        raise TypeError(f"{expression} has no value to show in this setting")

    @abstractmethod
    def _related(self, left: Tree, relation: str, right: Tree) -> bool:
        """Return whether the relation is certain to hold."""
