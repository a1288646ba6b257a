"""The paper, derived again from its definitions in sympy, and then compared with the library."""

from exactmdp.arguments import NumberLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError, option
from exactmdp.model import Kernel, align
from exactmdp.replay_results import Claim, Grid, Math, Replay, Step

from .catalogue import STATEMENTS, find
from .notation import glossary
from .pair import replay_pair

__all__ = ["Claim", "Grid", "Math", "Replay", "Step", "replay"]


def replay(
    *claims: str,
    on: tuple[Kernel, Kernel] | None = None,
    discount: NumberLike | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Replay:
    """Replay the claims with these numbers, or all of them.

    Every check is computed now, in exact arithmetic, and says how far it reaches. With `on`, a pair
    of models, test the three conditions of Theorem 3.4 on that pair instead.

    >>> example = replay("3.9")["3.9"]
    >>> example.passed, example.method
    (True, 'fixed size with symbolic entries; exact instances')
    """
    budget = Budget(timeout, progress)
    named = list(dict.fromkeys(find(str(claim)) for claim in claims))
    if on is not None:
        if any(statement.id != "3.4" for statement in named):
            raise InputError("only Theorem 3.4 runs on your own pair. Name 3.4, or no claim.")
        if not isinstance(on, tuple | list) or len(on) != 2:
            raise InputError("on= takes two models, as in replay(on=(P, Q)).")
        P, Q = align(*on, discount=discount)
        claim, verdict = replay_pair(P, Q, budget)
        return Replay((claim,), glossary([claim]), True, (P, Q), verdict)
    if discount is not None:
        raise InputError(f"a discount applies only to your own pair. Give one with {option('on')}.")
    done = []
    for statement in named or STATEMENTS:
        budget.check(statement.name)
        done.append(statement.replay())
    return Replay(tuple(done), glossary(done), detailed=bool(named))
