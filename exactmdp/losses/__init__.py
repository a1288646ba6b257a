"""What planning in one kernel loses in another: on a family of rewards, or on all of them."""

from exactmdp.losses.dispatch import regret
from exactmdp.losses.results import Regret, RegretWitness, TaskLoss

__all__ = ["Regret", "RegretWitness", "TaskLoss", "regret"]
