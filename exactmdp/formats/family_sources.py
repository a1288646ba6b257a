"""A family's file, whichever of the keywords `reward`, `tasks` and `features` names it."""

from collections.abc import Sequence

from exactmdp.arguments import Labelled, RewardLike, TerminalRule
from exactmdp.formats.files import Source
from exactmdp.formats.options import Options
from exactmdp.model import Kernel, Reward
from exactmdp.model.families import Family


def load_family(
    kind: str,
    path: Source,
    kernels: Sequence[Kernel],
    rule: TerminalRule | None,
    options: Options,
    weights: str | Labelled | None = None,
    base: RewardLike | None = None,
) -> Reward | Family:
    """Return the value for the keyword `kind`. Only features take `weights` and `base`."""
    if kind == "reward":
        from exactmdp.formats.reward_files import load_shared_reward

        return load_shared_reward(path, kernels, rule, options)
    from exactmdp.formats.family_files import read_family_file

    return read_family_file(kind.removesuffix("s"), path, kernels, rule, options, weights, base)
