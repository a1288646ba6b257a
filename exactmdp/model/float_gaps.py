"""Differences between kernels that rounding alone could explain."""

from exactmdp.algebra.doubles import FLOAT_SIZED
from exactmdp.algebra.rows import difference
from exactmdp.model.kernel import Kernel


def float_sized_gaps(P: Kernel, Q: Kernel) -> bool:
    """Tell whether two aligned kernels differ, but nowhere by more than printed doubles do."""
    gaps = (difference(p, q) for p, q in zip(P.rows, Q.rows) if p != q)
    small = (max(map(abs, gap.numerators)) * FLOAT_SIZED < gap.denominator for gap in gaps)
    return next(small, False) and all(small)
