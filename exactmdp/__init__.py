"""Exact answers, with evidence, about the optimal actions of discounted MDPs.

Public names load on first use, so a small comparison never imports numpy or sympy.
"""

from typing import TYPE_CHECKING

from exactmdp.display import Displayable
from exactmdp.lazy import exports

if TYPE_CHECKING:
    from exactmdp.builders import example as example, gridworld as gridworld
    from exactmdp.certificates import (
        Verification as Verification,
        certify as certify,
        verify as verify,
    )
    from exactmdp.cones import (
        Cone as Cone,
        Region as Region,
        regions as regions,
        state_action_region as state_action_region,
        state_region as state_region,
    )
    from exactmdp.equivalence import (
        Comparison as Comparison,
        Comparisons as Comparisons,
        Witness as Witness,
        compare as compare,
    )
    from exactmdp.errors import (
        ExactMDPError as ExactMDPError,
        InputError as InputError,
        NotAKernelError as NotAKernelError,
        OutOfBudget as OutOfBudget,
    )
    from exactmdp.formats import (
        convert as convert,
        from_arrays as from_arrays,
        from_gymnasium as from_gymnasium,
        from_quantecon as from_quantecon,
        load as load,
        load_all as load_all,
        load_matrix as load_matrix,
        load_policy as load_policy,
        load_reward as load_reward,
        save as save,
        to_arrays as to_arrays,
        to_quantecon as to_quantecon,
        validate as validate,
    )
    from exactmdp.identifiability import (
        Distance as Distance,
        EquivalenceClass as EquivalenceClass,
        Grouping as Grouping,
        Identification as Identification,
        distance as distance,
        group as group,
        identify as identify,
    )
    from exactmdp.model import Kernel as Kernel, Policy as Policy, Reward as Reward
    from exactmdp.orbit import (
        Recovery as Recovery,
        compose as compose,
        determinant as determinant,
        expected_reward as expected_reward,
        invariant as invariant,
        invert as invert,
        recover as recover,
        shaping_reward as shaping_reward,
        transform as transform,
    )
    from exactmdp.render.plots import plot as plot
    from exactmdp.render.report import report as report
    from exactmdp.solving import (
        Evaluation as Evaluation,
        Solution as Solution,
        Sweep as Sweep,
        evaluate as evaluate,
        solve as solve,
        sweep as sweep,
        trajectory as trajectory,
        value_iteration as value_iteration,
    )

__all__, __getattr__ = exports(
    __name__,
    {
        "errors": "ExactMDPError InputError NotAKernelError OutOfBudget",
        "model": "Kernel Policy Reward",
        "formats": "load load_all load_reward load_policy load_matrix save "
        "convert validate from_arrays from_gymnasium from_quantecon to_arrays to_quantecon",
        "orbit": "transform recover Recovery compose "
        "invert determinant invariant shaping_reward expected_reward",
        "solving": "solve evaluate sweep trajectory value_iteration Solution Evaluation Sweep",
        "equivalence": "compare Comparison Comparisons Witness",
        "cones": "regions state_region state_action_region Region Cone",
        "identifiability": "identify distance group "
        "EquivalenceClass Identification Distance Grouping",
        "builders": "example gridworld",
        "certificates": "certify verify Verification",
        "proofs": "replay",
        "render.plots": "plot",
        "render.report": "report",
    },
)
__version__ = "0.1.0"


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _show(thing: object, medium: str) -> str:
    from exactmdp.render import show

    return show(thing, medium)


Displayable.renderer = _show
