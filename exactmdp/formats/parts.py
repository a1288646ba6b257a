"""The parts of a model, which every format arrives at, and the step from them to a `Kernel`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from exactmdp.algebra.settings import read_settings
from exactmdp.arguments import NumberLike, RewardLike
from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.infer.aliases import MODEL
from exactmdp.formats.options import Options
from exactmdp.frozen import FrozenMap
from exactmdp.model.kernel import Kernel, no_discount
from exactmdp.model.parameters import read_ranges
from exactmdp.model.space import unknown
from exactmdp.model.validate.number_reader import NumberReader
from exactmdp.model.validate.setting_words import setting_kinds

DiscountRule = Literal["optional", "required"]
"""What is asked of a model's discount."""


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
    notes: tuple[str, ...] = ()
    """What a format's reader has to report."""
    minimize: bool = False
    features: Mapping[str, RewardLike] = field(default_factory=dict)
    """Named reward structures. The only one of a model with no other reward is its reward."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The [low, high] of each name that the numbers may use, with None for an open end."""
    is_saved: bool = False
    """Whether a release could have saved the file, which must then load as it is."""
    action_first: bool = False
    """Whether the transitions were written with the action first."""
    says_maximize: bool = False
    constants: Collection[str] = ()
    """Those names under the option `set` that the format's reader has used up."""

    def kernel(
        self, options: Options, reader: NumberReader, rule: DiscountRule = "optional"
    ) -> Kernel:
        """Return the validated model, or raise all its problems."""
        given = options.get("discount")
        discount = self.discount if given is None else given
        settings = read_settings(options.get("set"))
        rewards, features = self._rewards(options.get("reward_structure"))
        missing = [no_discount()] if rule == "required" and discount is None else []
        reader.remarks += self.notes
        reader.action_first = self.action_first
        try:
            kernel = Kernel.read(
                reader,
                self.transitions,
                discount,
                self.states,
                rewards,
                self.terminal,
                self.ends,
                features,
                self.parameters,
                settings,
                self.minimize,
            )
        except InputError as error:
            first = " ".join([error.problems[0], *(f"({x[:-1]})" for x in reader.assumptions)])
            raise InputError(first, *error.problems[1:], *missing) from None
        if missing:
            raise InputError(*missing)
        if given is not None and kernel.fixed:
            from exactmdp.model.validate.symbols import refuse_two_discounts

            refuse_two_discounts(self.discount, given, kernel.discount, kernel.fixed_numbers())
        replaced = re.findall(r"[^\W\d]\w*", str(self.discount)) if self.parameters else []
        for name in read_ranges(self.parameters):
            is_kept = self.is_saved and name not in settings
            if not (name in reader.names or name in replaced or is_kept):
                _refuse_model_key(name, name in settings, rewards is not None and not self.features)
        return kernel.replace(
            action_first=self.action_first,
            says_maximize=self.says_maximize,
            fixed=FrozenMap(
                {x: settings[x] for x in self.constants if x in settings} | {**kernel.fixed}
            ),
        )

    def _rewards(self, picked: str | None) -> tuple[RewardLike | None, Mapping[str, RewardLike]]:
        """Return the model's reward, and its features."""
        if picked is None:
            only = [*self.features.values()]
            if len(only) == 1 and (self.rewards is None or self.rewards is only[0]):
                return only[0], {}
            return self.rewards, self.features
        if not self.features:
            raise InputError(
                f"the model has no named rewards, so {option('reward_structure')} cannot apply."
            )
        if picked not in self.features:
            raise InputError(unknown("reward structure", str(picked), self.features))
        return self.features[picked], {}


def _refuse_model_key(name: str, is_set: bool, has_reward: bool) -> None:
    """Refuse an unused parameter that is named like a part of a model.

    A model keeps its gamma when its discount is replaced, so that is refused only if it is set.
    A model without a reward may declare a cost or a weight for its reward files.
    """
    role = MODEL.role(name) if name[1:] or not name.isascii() else None
    kinds = setting_kinds(name, anywhere=True) - {"symbol"}
    if not has_reward:
        kinds = set() if kinds & {"reward", "cost"} else kinds - {"weight", "limit"}
    is_discount = role == "discount" or kinds == {"discount"}
    if is_set if is_discount else role or kinds or "states" in name.lower():
        advice = f'Write "discount": "{name}"' if is_discount else "Move it to the top level"
        raise InputError(
            f"no expression uses the parameter {quoted(name)}, which is named like a part of the "
            f"model. {advice} if it is that part, and rename or delete it if not."
        )
