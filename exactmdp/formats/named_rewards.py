"""The direction of a named reward, which a model checker's file does not state."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from exactmdp.errors import InputError, option, quoted
from exactmdp.formats.options import Options
from exactmdp.formats.parts import DiscountRule, ModelParts
from exactmdp.formats.unspread_rewards import confined, is_unspread
from exactmdp.frozen import FrozenMap
from exactmdp.model import Kernel
from exactmdp.model.validate.number_reader import NumberReader

_COST = re.compile("cost|penalt|loss", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class PartsWithCosts(ModelParts):
    """A model whose file can ask for a structure's minimum, without making that its objective."""

    minimized: Collection[str] = ()


def cost_names(names: Iterable[str], minimized: Collection[str] = ()) -> list[str]:
    """Return the names that suggest something to minimize, or are among those `minimized`."""
    return [name for name in names if name in minimized or _COST.search(name)]


def require_savable_directions(kernel: Kernel) -> None:
    """Refuse to copy a feature that only the model's own file shows to be a cost."""
    lost = (x for x in kernel.features if x in kernel.minimized and not _COST.search(x))
    if not kernel.minimize and (name := next(lost, None)) is not None:
        raise InputError(
            f"a copy cannot keep the file's properties, and {_either_direction(name)} To keep it "
            'as a feature, put "cost" in its name, or delete the properties that minimize it.'
        )


def direction_of(picked: str | None) -> bool | None:
    """Return True for "min:NAME", False for "max:NAME", and None for anything else."""
    direction, _, name = str(picked).partition(":")
    return direction == "min" if name and direction in ("min", "max") else None


def directed_kernel(
    parts: ModelParts, options: Options, reader: NumberReader, rule: DiscountRule = "optional"
) -> Kernel:
    """Return the validated model, whose reward is not a cost that nobody asked to maximize.

    A structure is picked with its direction as "min:NAME" or "max:NAME".
    """
    picked = options.get("reward_structure")
    if picked not in parts.features and (minimize := direction_of(picked)) is not None:
        name = str(picked).partition(":")[2]
        directed = replace(parts, minimize=minimize)
        return directed.kernel(options | {"reward_structure": name}, reader, rule)
    marked = frozenset(parts.minimized if isinstance(parts, PartsWithCosts) else ())
    costs = [] if parts.minimize else cost_names(parts.features, marked)
    if picked in costs:
        raise InputError(_either_direction(str(picked)))
    kernel = parts.kernel(options, reader, rule).replace(minimized=marked)
    if is_unspread(parts.notes):
        kernel = kernel.replace(
            rewards=kernel.rewards and confined(kernel.rewards, kernel),
            features=FrozenMap((x, confined(paid, kernel)) for x, paid in kernel.features.items()),
        )
    if costs and picked is None and not kernel.features and kernel.rewards is not None:
        # The only structure stays a feature, so that whatever needs no reward still works.
        kept = kernel.replace(rewards=None, features=FrozenMap({costs[0]: kernel.rewards}))
        return kept.noted([_either_direction(costs[0])])
    return kernel


def _either_direction(name: str) -> str:
    least, most = (option("reward_structure", f"{x}:{name}") for x in ("min", "max"))
    return (
        f"the reward structure {quoted(name)} could be minimized, as the file suggests, or "
        f"maximized. To make it the model's reward, pass {least} or {most}."
    )
