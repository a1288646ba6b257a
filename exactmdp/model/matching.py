"""Matching two models by label."""

from exactmdp.algebra.numbers import brief_text, kind_of
from exactmdp.arguments import NumberLike
from exactmdp.errors import InputError, option, quoted
from exactmdp.model.kernel import Kernel


def as_kernel(model: object, discount: NumberLike | None = None) -> Kernel:
    """Return a public function's model argument, with its discount overridden if one is given."""
    if not isinstance(model, Kernel):
        raise InputError(
            f"expected a Kernel, found {kind_of(model)}. Use exactmdp.load or exactmdp.Kernel."
        )
    return model if discount is None else model.with_discount(discount)


def align(
    P: Kernel,
    Q: Kernel,
    discount: NumberLike | None = None,
    names: tuple[str, str] = ("the first model", "the second model"),
) -> tuple[Kernel, Kernel]:
    """Return both models in P's label order, with one discount if either has any."""
    P, Q = as_kernel(P, discount), as_kernel(Q, discount)
    problems = P.space.mismatches(Q.space, names)
    if None not in (P.discount, Q.discount) and P.discount != Q.discount:
        problems.append(
            f"the discounts differ: {names[0]} has {brief_text(P.gamma)} and {names[1]} has "
            f"{brief_text(Q.gamma)}. Pass {option('discount')} to use one for both."
        )
    for name, kernel, other in zip(names, (P, Q), (Q, P)):
        if kernel.discount is None and other.discount is not None and kernel.ignored_discount:
            problems.append(
                f"{name} has no discount, but its ignored key {quoted(kernel.ignored_discount)} "
                f'could be one. Rename it "discount", or pass {option("discount")}.'
            )
    if problems:
        raise InputError(*problems)
    shared = P.discount or Q.discount
    return as_kernel(P, shared), as_kernel(Q, shared).on(P.space)
