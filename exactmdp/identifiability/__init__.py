"""What optimal actions reveal about a kernel: its class, and the distance to that class.

Each name loads on first use, so `identify` never pays for the linear programs.
"""

from typing import TYPE_CHECKING

from exactmdp.lazy import exports

if TYPE_CHECKING:
    from exactmdp.identifiability.classes import EquivalenceClass as EquivalenceClass
    from exactmdp.identifiability.distances import distance as distance
    from exactmdp.identifiability.grouping import group as group
    from exactmdp.identifiability.identification import identify as identify
    from exactmdp.identifiability.results import (
        Distance as Distance,
        Grouping as Grouping,
        Identification as Identification,
    )

__all__, __getattr__ = exports(
    __name__,
    {
        "classes": "EquivalenceClass",
        "grouping": "group",
        "identification": "identify",
        "distances": "distance",
        "results": "Distance Grouping Identification",
    },
)
