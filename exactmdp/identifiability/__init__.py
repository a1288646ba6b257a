"""What optimal actions reveal about a kernel: its class, and the distance to that class.

Each name loads on first use, so `identify` never pays for the linear programs.
"""

from typing import TYPE_CHECKING

from exactmdp.lazy import exports

if TYPE_CHECKING:
    from exactmdp.identifiability.classes import EquivalenceClass as EquivalenceClass
    from exactmdp.identifiability.distances.results import Distance as Distance
    from exactmdp.identifiability.distances.search import distance as distance
    from exactmdp.identifiability.grouping.results import Grouping as Grouping
    from exactmdp.identifiability.grouping.search import group as group
    from exactmdp.identifiability.identification.results import Identification as Identification
    from exactmdp.identifiability.identification.search import identify as identify

__all__, __getattr__ = exports(
    __name__,
    {
        "classes": "EquivalenceClass",
        "distances.search": "distance",
        "distances.results": "Distance",
        "grouping.search": "group",
        "grouping.results": "Grouping",
        "identification.search": "identify",
        "identification.results": "Identification",
    },
)
