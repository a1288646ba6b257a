"""The three equivalences of Definition 2.1, decided with evidence."""

from exactmdp.equivalence.dispatch import compare
from exactmdp.equivalence.results import Comparison, Comparisons, Witness

__all__ = ["Comparison", "Comparisons", "Witness", "compare"]
