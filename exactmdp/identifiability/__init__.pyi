from exactmdp.identifiability.classes import EquivalenceClass as EquivalenceClass
from exactmdp.identifiability.distances.results import Distance as Distance
from exactmdp.identifiability.distances.search import distance as distance
from exactmdp.identifiability.grouping.results import Grouping as Grouping
from exactmdp.identifiability.grouping.search import group as group
from exactmdp.identifiability.hidden.evidence import HiddenRows as HiddenRows, Probe as Probe
from exactmdp.identifiability.identification.evidence import (
    Bounds as Bounds,
    Cause as Cause,
    Range as Range,
)
from exactmdp.identifiability.identification.results import Identification as Identification
from exactmdp.identifiability.identification.search import identify as identify
