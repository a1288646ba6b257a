"""The parts of a model, which every format arrives at, and the step from them to a `Kernel`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from exactmdp.arguments import NumberLike, RewardLike
from exactmdp.errors import InputError
from exactmdp.formats.options import Options
from exactmdp.model.kernel import Kernel, no_discount
from exactmdp.model.validate.number_reader import NumberReader


@dataclass(frozen=True)
class ModelParts:
    """A model whose layout is settled, and whose labels and numbers are not yet checked."""

    transitions: Mapping[Any, Any]
    """State -> action -> row, as `Kernel` takes it."""
    discount: NumberLike | None = None
    states: Sequence[str] | None = None
    rewards: RewardLike | None = None
    terminal: Sequence[str] = ()
    ends: Sequence[str] | None = None
    ignored_discount: str | None = None
    """An ignored key that could be a discount."""
    notes: tuple[str, ...] = ()
    """What a format's reader has to report."""

    def kernel(
        self, options: Options, reader: NumberReader, needs_discount: bool = False
    ) -> Kernel:
        """Return the validated model, or raise all its problems."""
        given = options.get("discount")
        discount = self.discount if given is None else given
        missing = [no_discount()] if needs_discount and discount is None else []
        reader.remarks += self.notes
        try:
            kernel = Kernel.read(
                reader,
                self.transitions,
                discount,
                self.states,
                self.rewards,
                self.terminal,
                self.ends,
            )
        except InputError as error:
            first = " ".join([error.problems[0], *(f"({x[:-1]})" for x in reader.assumptions)])
            raise InputError(first, *error.problems[1:], *missing) from None
        if missing:
            raise InputError(*missing)
        return kernel.replace(ignored_discount=self.ignored_discount)
