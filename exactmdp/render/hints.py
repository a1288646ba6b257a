"""Sentences that tell a reader what to do next about a verdict."""

from fractions import Fraction

from exactmdp.algebra.doubles import FLOAT_SIZED, MAX_DENOMINATOR
from exactmdp.algebra.products import combine
from exactmdp.algebra.rows import Row
from exactmdp.algebra.simplest import simplest_ratio
from exactmdp.errors import listed, option
from exactmdp.model.float_gaps import float_sized_gaps
from exactmdp.model.kernel import Kernel
from exactmdp.model.reward import Reward
from exactmdp.model.terminals import paying, stranded, unreached_prizes

_TRIED = 50
_NEARBY = Fraction(1, 8)  # the mean chance that a row leads elsewhere under the other kernel


def replay_hint(kernel: Kernel, reward: Reward) -> str | None:
    """Say how to solve with a saved witness, if terminal states make that need an option."""
    if not (kernel.terminal or kernel.ends):
        return None
    reward = reward.on(kernel.space)
    replay = f"To replay it from a file, pass {option('terminal_reward', 'forever')} to solve."
    if reward.once:
        labels = listed(kernel.states[s] for s in reward.once)
        return (
            f"This reward pays once at the terminal state {labels}, and is saved as the amount "
            f"at every step that is worth as much. {replay}"
        )
    if states := paying(reward, kernel.terminal | kernel.ends):
        labels = listed(kernel.states[s] for s in states)
        return f"This reward pays at every step spent in the terminal state {labels}. {replay}"
    if stranded(reward, kernel.rows, kernel.own_space.split) or unreached_prizes(
        reward, kernel.rows
    ):
        return f"This reward is to be taken as it stands where episodes end. {replay}"
    return None


def rounding_hint(P: Kernel, Q: Kernel) -> str | None:
    """Name `snap` if a difference between two aligned kernels may rest on rounding alone."""
    snap = f"Loading with {option('snap', '1e-13')} takes the simplest fractions that close."
    if float_sized_gaps(P, Q):
        return f"The kernels differ by less than 1e-13 everywhere, as rounded floats do. {snap}"
    for which, kernel in (("first", P), ("second", Q)):
        decimal = (
            row
            for row in kernel.rows
            if row.denominator > FLOAT_SIZED and 10**30 % row.denominator == 0
        )
        if any(_looks_rounded(row) for row, _ in zip(decimal, range(_TRIED))):
            return (
                f"The {which} model has decimals within 1e-13 of short fractions, and was read as "
                f"written, so this difference may rest on float-sized gaps. {snap}"
            )
    return None


def loss_hint(P: Kernel, Q: Kernel, on_family: bool) -> str | None:
    """Name the questions that remain when Q differs from P, but may still be a good model of it."""
    regret = "exactmdp regret" if option("goals").startswith("-") else "exactmdp.regret"
    if on_family:
        return f"To see how much planning in Q loses in P, give the same arguments to {regret}."
    if not _nearby(P, Q):
        return None
    tasks, goals, features = option("tasks"), option("goals", True), option("features")
    return (
        "The kernels are close, so Q may still plan well. To compare them on your own rewards, "
        f"pass {option('reward')}, {tasks}, {goals} or {features}. To bound what planning in Q "
        f"loses in P, give the two models to {regret}."
    )


def _nearby(P: Kernel, Q: Kernel) -> bool:
    """Judge by a few of the rows that differ."""
    changed = (pair for pair in zip(P.rows, Q.rows) if pair[0] != pair[1])
    gaps = [combine(zip((1, -1), pair)) for pair, _ in zip(changed, range(_TRIED))]
    moved = sum(Fraction(sum(map(abs, gap.numerators)), 2 * gap.denominator) for gap in gaps)
    return moved <= _NEARBY * len(gaps)


def _looks_rounded(row: Row) -> bool:
    bottom = row.denominator * FLOAT_SIZED
    tops = (p * FLOAT_SIZED for p in row.numerators)
    nearby = (
        simplest_ratio((max(0, p - row.denominator), bottom), (p + row.denominator, bottom))
        for p in tops
    )
    return all(q <= MAX_DENOMINATOR for _, q in nearby)
