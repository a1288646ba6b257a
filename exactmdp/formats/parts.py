"""The parts of a model, which every format arrives at, and the step from them to a `Kernel`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from exactmdp.algebra.numbers import to_fraction
from exactmdp.arguments import NumberLike, RewardLike
from exactmdp.errors import InputError
from exactmdp.formats.options import Options
from exactmdp.model.kernel import Kernel, no_discount
from exactmdp.model.validate.number_reader import NumberReader

DiscountRule = Literal["optional", "required", "lenient"]
"""What is asked of a model's discount. Under "lenient", one that is out of range is dropped."""


@dataclass(frozen=True, eq=False, repr=False)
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
        self, options: Options, reader: NumberReader, rule: DiscountRule = "optional"
    ) -> Kernel:
        """Return the validated model, or raise all its problems."""
        given = options.get("discount")
        discount = self.discount if given is None else given
        if rule == "lenient" and given is None:
            with suppress(InputError):  # what is no number is reported with the other problems
                discount = discount if 0 < to_fraction(discount) < 1 else None
        missing = [no_discount()] if rule == "required" and discount is None else []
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
