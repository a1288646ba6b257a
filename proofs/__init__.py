"""The paper, derived again from its definitions in sympy, and then compared with the library."""

from exactmdp.arguments import NumberLike
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError, option
from exactmdp.model import Kernel, align
from exactmdp.replay_results import Claim, Math, Replay, Step, StepTable

from .catalogue import STATEMENTS, find
from .facts import FACTS
from .notation import glossary
from .pair import replay_pair
from .status import replay_claim

__all__ = ["Claim", "Math", "Replay", "Step", "StepTable", "replay"]


def replay(
    *claims: str,
    on: tuple[Kernel, Kernel] | None = None,
    discount: NumberLike | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Replay:
    """Replay the claims with these numbers, or all of them.

    Every check is computed now, in exact arithmetic, and so are those of the claims that these
    cite. With `on`, a pair of models, test the three conditions of Theorem 3.4 on it instead.

    >>> [claim.status for claim in replay("3.3", "3.4")]
    ['proved', 'proved from named facts']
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
    done: dict[str, Claim] = {}
    shown = [replay_claim(statement, done, budget) for statement in named or STATEMENTS]
    # A claim that fails only through what it cites is shown with the cause.
    shown += [claim for claim in done.values() if not claim.passed and claim not in shown]
    facts = tuple(fact for id, fact in FACTS.items() if any(id in each.facts for each in shown))
    return Replay(tuple(shown), glossary(shown, facts), detailed=bool(named), facts=facts)
