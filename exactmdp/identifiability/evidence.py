"""The evidence behind `identify`."""

from exactmdp.identifiability.hidden.evidence import HiddenRows as HiddenRows, Probe as Probe
from exactmdp.identifiability.identification.evidence import Range as Range
from exactmdp.identifiability.members import Weights as Weights
