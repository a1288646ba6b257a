# The public names. `lazy.exports` reads this list too, and loads each name on first use.

from exactmdp.algebra.expressions import Expression as Expression
from exactmdp.algebra.roots import AlgebraicNumber as AlgebraicNumber
from exactmdp.builders import example as example, gridworld as gridworld
from exactmdp.certificates import (
    Verification as Verification,
    certify as certify,
    verify as verify,
)
from exactmdp.cones import (
    Cone as Cone,
    Listing as Listing,
    Region as Region,
    Regions as Regions,
    regions as regions,
    state_action_region as state_action_region,
    state_region as state_region,
)
from exactmdp.cones.weights.results import (
    WeightListing as WeightListing,
    WeightRegion as WeightRegion,
    WeightRegions as WeightRegions,
)
from exactmdp.equivalence import (
    Comparison as Comparison,
    Comparisons as Comparisons,
    Witness as Witness,
    compare as compare,
)
from exactmdp.equivalence.discounts import (
    EquivalentDiscounts as EquivalentDiscounts,
    equivalent_discounts as equivalent_discounts,
)
from exactmdp.equivalence.features.results import FeatureComparison as FeatureComparison
from exactmdp.equivalence.parametric import ParametricComparison as ParametricComparison
from exactmdp.equivalence.tasks import TaskComparison as TaskComparison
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
    load_features as load_features,
    load_matrix as load_matrix,
    load_policy as load_policy,
    load_reward as load_reward,
    load_tasks as load_tasks,
    save as save,
    to_arrays as to_arrays,
    to_quantecon as to_quantecon,
    validate as validate,
)
from exactmdp.formats.estimation import estimate as estimate
from exactmdp.formats.model_checkers.storm_models import from_storm as from_storm
from exactmdp.formats.validation import Validation as Validation
from exactmdp.identifiability import (
    Distance as Distance,
    EquivalenceClass as EquivalenceClass,
    Grouping as Grouping,
    Identification as Identification,
    distance as distance,
    group as group,
    identify as identify,
)
from exactmdp.inference import (
    Confirmation as Confirmation,
    Consistency as Consistency,
    Inference as Inference,
    PlannerError as PlannerError,
    Violation as Violation,
    confirm as confirm,
    infer as infer,
)
from exactmdp.losses import (
    Regret as Regret,
    RegretWitness as RegretWitness,
    TaskLoss as TaskLoss,
    regret as regret,
)
from exactmdp.model import Kernel as Kernel, Policy as Policy, Reward as Reward
from exactmdp.model.families import Features as Features, Tasks as Tasks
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
from exactmdp.orbit.symbolic_maps import SymbolicRecovery as SymbolicRecovery
from exactmdp.proofs import replay as replay  # type: ignore[import-not-found,import-untyped,unused-ignore]
from exactmdp.render.plots import plot as plot
from exactmdp.render.report import report as report
from exactmdp.replay_results import Replay as Replay
from exactmdp.solving import (
    Breakpoint as Breakpoint,
    Evaluation as Evaluation,
    Interval as Interval,
    Solution as Solution,
    Stage as Stage,
    StagedSolution as StagedSolution,
    Sweep as Sweep,
    Trajectory as Trajectory,
    ValueIteration as ValueIteration,
    evaluate as evaluate,
    solve as solve,
    sweep as sweep,
    trajectory as trajectory,
    value_iteration as value_iteration,
)
from exactmdp.solving.symbolic_values import SymbolicEvaluation as SymbolicEvaluation

__version__: str
