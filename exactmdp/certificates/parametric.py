"""A comparison with free parameters has no certificate."""

from exactmdp.certificates.presenter import Claims, claims
from exactmdp.equivalence.parametric import ParametricComparison
from exactmdp.model.parameters import needs_numbers


@claims.register
def _refused(result: ParametricComparison) -> Claims:
    raise needs_numbers(result.parameters)
