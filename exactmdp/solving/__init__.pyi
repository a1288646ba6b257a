from exactmdp.solving.evaluation import evaluate as evaluate
from exactmdp.solving.finite_steps import (
    Trajectory as Trajectory,
    ValueIteration as ValueIteration,
    trajectory as trajectory,
    value_iteration as value_iteration,
)
from exactmdp.solving.horizons import Stage as Stage, StagedSolution as StagedSolution
from exactmdp.solving.results import Evaluation as Evaluation, Solution as Solution
from exactmdp.solving.solution import solve as solve
from exactmdp.solving.sweeps import (
    Breakpoint as Breakpoint,
    Interval as Interval,
    Sweep as Sweep,
    sweep as sweep,
)
