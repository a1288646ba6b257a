"""What a result contributes to its certificate, as in `@claims.register`."""

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from exactmdp.algebra.numbers import kind_of
from exactmdp.certificates.encoding import Document
from exactmdp.display import Presenter
from exactmdp.errors import InputError
from exactmdp.model import Kernel, Reward


class Claims(NamedTuple):
    """The answers to one question, which names the checker's rule for them."""

    question: str
    claims: list[Document]
    models: Sequence[Kernel]
    reward: Reward | None = None
    """The reward that the first model carries, if the question is about one."""
    embedded: Sequence[Kernel] = ()
    """The kernels that the claims themselves hold."""


def _refuse(result: object) -> NoReturn:
    raise InputError(
        "only a verdict of compare at one discount, and the results of solve, identify and "
        f"distance, have certificates; not {kind_of(result)}."
    )


claims: Presenter[[], Claims] = Presenter("certificate", _refuse)
