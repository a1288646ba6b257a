"""Checking that a reward separates two kernels, and making it simple enough to check on paper."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from exactmdp.algebra.numbers import Number, primitive
from exactmdp.algebra.rows import ScaledVector
from exactmdp.budget import Budget
from exactmdp.equivalence.results import Witness
from exactmdp.errors import OutOfBudget
from exactmdp.model import Kernel, Reward, RewardShape
from exactmdp.solving.optimizer import Optimizer
from exactmdp.solving.results import OptimalValues

_SHRINKING_EFFORT = 60_000  # checks x entries of the kernel; a count keeps the result repeatable
_MOST_CHECKS = 400
_WORKED_UP_TO = 10  # states


def check_witness(
    P: Kernel,
    Q: Kernel,
    reward: Reward,
    budget: Budget,
    *,
    unique: bool = False,
    starts: tuple[Sequence[int] | None, Sequence[int] | None] = (None, None),
    focus: Collection[int] | None = None,
) -> Witness | None:
    """Solve both kernels exactly, and return a witness if some state's optimal sets differ.

    With `unique`, every state must also have a single optimal action under each kernel.
    `starts` are guesses at the optimal policies, which only save time. With `focus`, the only
    states settled are those, and any at which the first estimates differ, so None proves nothing.
    """
    space = P.space
    first = Optimizer(P, reward.expected(P.rows), budget, starts[0])
    second = Optimizer(Q, reward.expected(Q.rows), budget, starts[1])
    choosing = [s for s, actions in enumerate(space.actions) if len(actions) > 1]
    if unique and any(len(side.optimal(s)) > 1 for side in (first, second) for s in choosing):
        return None

    def effort(s: int) -> tuple[bool, int]:
        mine, theirs = first.candidates(s), second.candidates(s)
        return mine == theirs, min(len(mine), len(theirs))

    order = sorted(choosing, key=effort)
    if focus is not None:
        order = [s for s in order if s in focus] + [s for s in order if not effort(s)[0]]
    for s in order:
        if first.optimal(s) != second.optimal(s):
            mine, theirs = (frozenset(map(space.action_of, x.optimal(s))) for x in (first, second))
            evidence = first.evidence([s]), second.evidence([s])
            worked = None
            if len(space.states) <= _WORKED_UP_TO:
                V, W = (ScaledVector.of(*side.values()) for side in (first, second))
                worked = OptimalValues(P, reward, False, V), OptimalValues(Q, reward, False, W)
            return Witness(reward, space.states[s], mine, theirs, evidence, worked)
    return None


def small_witness(
    P: Kernel, Q: Kernel, kind: RewardShape, amounts: Sequence[Number], budget: Budget
) -> Witness | None:
    """Check a state or state-action reward and, if it is a witness, shrink it to small integers.

    A state-action witness has, and keeps, one optimal action everywhere under both kernels.
    """

    def check(values: Sequence[int]) -> Witness | None:
        reward = Reward(P.space, kind, tuple(values))
        return check_witness(P, Q, reward, budget, unique=kind == "state-action")

    witness = check(primitive(amounts))
    return None if witness is None else _shrunk(witness, check, allowed_checks(P))


def allowed_checks(kernel: Kernel) -> int:
    """Return how many rewards are worth trying for the sake of a simpler witness."""
    size = len(kernel.rows) * len(kernel.states)
    return min(_MOST_CHECKS, _SHRINKING_EFFORT // size)


def complexity(values: Sequence[int]) -> tuple[int, int]:
    """Rank rewards by how much there is to write down, and then by size."""
    sizes = [abs(x) for x in values if x]
    return sum(3 + size.bit_length() for size in sizes), sum(sizes)


def _shrunk(
    witness: Witness, check: Callable[[Sequence[int]], Witness | None], checks: int
) -> Witness:
    tried: set[tuple[int, ...]] = set()
    # The verdict is already proved, so running out of time only ends the polishing.
    with suppress(OutOfBudget):
        while len(tried) < checks:
            current = witness.reward.data
            for values in (tuple(primitive(v)) for v in chain(_coarser(current), _edits(current))):
                if values in tried or complexity(values) >= complexity(current):
                    continue
                tried.add(values)
                if simpler := check(values):
                    witness = simpler
                if simpler or len(tried) >= checks:
                    break
            else:
                break
    return witness


def _coarser(values: Sequence[int]) -> Iterator[list[int]]:
    """Shift the commonest value to zero, which changes no choice, and round to coarser grids."""
    common = Counter(values).most_common(1)[0][0]
    yield [x - common for x in values]
    largest = max(map(abs, values))
    steps = 1
    while steps < largest:
        yield [(2 * x * steps + largest) // (2 * largest) for x in values]
        steps += 1 + (steps // 3 if steps < 100 else steps * (steps.bit_length() - 6))


def _edits(values: Sequence[int]) -> Iterator[list[int]]:
    """Change one entry, the largest first: to 0, to 1 in size, by half, by a quarter, by 1."""
    order = sorted((i for i, x in enumerate(values) if x), key=lambda i: -abs(values[i]))
    for step in range(5):
        for i in order:
            size = abs(values[i])
            size = (0, 1, size // 2, size - size // 4, size - 1)[step]
            yield [*values[:i], size if values[i] > 0 else -size, *values[i + 1 :]]
