"""What a result contributes to its certificate, as in `@claims.register`."""

from collections.abc import Container, Sequence
from typing import NamedTuple, NoReturn

from exactmdp.algebra.numbers import kind_of
from exactmdp.certificates.encoding import Document
from exactmdp.display import Presenter
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.model import Kernel, Reward


class Footprint(NamedTuple):
    """What `limits` needs for its quick bound, which a kind of claim must be known to obey."""

    fills_tables: bool = False
    """Whether checking stores numbers for each row and state, and not only for each row."""
    kernels: Sequence[Kernel] = ()
    """The kernels that the claims hold."""
    skipped: Container[str] = ()
    """The claims' keys that hold those kernels, or no numbers."""


class Claims(NamedTuple):
    """The answers to one question, which names the checker's rule for them."""

    question: str
    claims: list[Document]
    models: Sequence[Kernel]
    reward: Reward | None = None
    """The reward that the first model carries, if the question is about one."""
    footprint: Footprint | None = None
    """Without one, the checker is run on each certificate before it is written."""


def undecided(reason: str | None) -> OutOfBudget:
    """Return the refusal to certify a comparison that stopped for this reason."""
    return OutOfBudget(f"an undecided comparison has no certificate: {reason}")


def _refuse(result: object) -> NoReturn:
    raise InputError(
        f"there is no certificate of {kind_of(result)}. Results such as those of compare at one "
        "discount, solve, identify and distance have certificates."
    )


claims: Presenter[[], Claims] = Presenter("certificate", _refuse)
