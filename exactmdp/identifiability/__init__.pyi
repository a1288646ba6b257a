from exactmdp.identifiability.classes import EquivalenceClass as EquivalenceClass
from exactmdp.identifiability.distances import distance as distance
from exactmdp.identifiability.evidence import (
    Bounds as Bounds,
    Cause as Cause,
    EntryRange as EntryRange,
    HiddenRows as HiddenRows,
    Probe as Probe,
)
from exactmdp.identifiability.grouping import Grouping as Grouping, group as group
from exactmdp.identifiability.identification import identify as identify
from exactmdp.identifiability.results import Distance as Distance, Identification as Identification
