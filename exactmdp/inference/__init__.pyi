from exactmdp.inference.confirming import confirm as confirm
from exactmdp.inference.inferring import infer as infer
from exactmdp.inference.processes import PlannerError as PlannerError
from exactmdp.inference.results import (
    Confirmation as Confirmation,
    Consistency as Consistency,
    Inference as Inference,
    ValueRange as ValueRange,
    Violation as Violation,
)
