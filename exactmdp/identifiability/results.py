"""The answers of `identify`, `distance` and `group`."""

from exactmdp.identifiability.distances.results import Distance as Distance
from exactmdp.identifiability.grouping.results import Grouping as Grouping
from exactmdp.identifiability.identification.evidence import Cause as Cause
from exactmdp.identifiability.identification.results import Identification as Identification
from exactmdp.identifiability.members import IdentifiableClass as IdentifiableClass
