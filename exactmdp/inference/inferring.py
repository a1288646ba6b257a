"""`infer`: measure, fit, round, and keep the first kernel that the planner confirms."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from exactmdp.algebra.rows import Row, unit_row
from exactmdp.arguments import NumberLike, Settings, TerminalRule
from exactmdp.budget import DEFAULT_TIMEOUT, Budget, Progress
from exactmdp.errors import InputError, OutOfBudget
from exactmdp.identifiability import identify
from exactmdp.inference.dialogue import Dialogue, Planner
from exactmdp.inference.fitting import Fit
from exactmdp.inference.measuring import FINEST, Survey
from exactmdp.inference.probing import TOLERANCE, Prober, read_tolerance
from exactmdp.inference.rechecking import unexplained
from exactmdp.inference.results import Inference
from exactmdp.inference.transcripts import Query
from exactmdp.model import Kernel, as_kernel

MAX_STATES = 300  # the fit holds n matrices of n by n floats
_FIRST_PRECISION = 2.0**-5
_SPARE_STAGES = 4  # of measuring, past the precision that ought to be enough
_NO_FIT = (
    "no kernel was found that has all the planner's answers. It may be too coarse, or use another "
    "discount"
)
_TOO_FINE = "at this discount and tolerance, the search in floats cannot place a kernel so closely"


def infer(
    planner: Planner,
    like: Kernel,
    *,
    tolerance: NumberLike = TOLERANCE,
    arrays: bool = False,
    transcript: str | os.PathLike[str] | None = None,
    discount: NumberLike | None = None,
    set: Settings | None = None,
    terminal_reward: TerminalRule | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Inference:
    """Build a kernel from a planner's optimal actions, and prove a bound on its regret.

    `planner(reward)` takes state -> action -> Fraction and returns state -> action. With `arrays`
    it takes floats of shape (S, A) and returns action indices. A command starts a program that
    speaks JSON lines. `like` gives the labels and the discount; its probabilities are never read.

    A planner that fails raises `PlannerError`. If it is too coarse or the time runs out, the result
    is undecided. In every case `transcript` names a task file that gets the queries so far.

    >>> from exactmdp import solve
    >>> moves = {"a": [1, 0], "b": ["1/3", "2/3"], "c": [0, 1]}
    >>> P = Kernel({"x": moves, "y": moves}, "1/2")
    >>> def planner(reward):
    ...     return {state: min(best) for state, best in solve(P, reward).optimal.items()}
    >>> found = infer(planner, like=P)
    >>> found.regret, found.kernel.probability("x", "b", "y")
    (Fraction(1, 1000), Fraction(2, 3))
    """
    like, wanted = as_kernel(like, discount, set), read_tolerance(tolerance)
    if len(like.states) > MAX_STATES:
        raise InputError(f"infer takes at most {MAX_STATES} states, not {len(like.states):,}.")
    budget = Budget(timeout, progress)
    dialogue = Dialogue(like, arrays, terminal_reward, budget)
    search = _Search(like, dialogue, budget)
    with dialogue.talking_to(planner, transcript):
        try:
            reason = search.run(wanted)
        except OutOfBudget as error:
            reason = str(error)
        if transcript is not None:
            dialogue.unexplained = unexplained(
                search.kernel, dialogue.worth, dialogue.queries, search.proof, budget
            )
    identified = None
    if search.kernel is not None:
        with suppress(OutOfBudget):
            seconds = None if timeout is None else budget.remaining
            identified = identify(search.kernel, timeout=seconds, progress=progress).identified
    return Inference(
        verdict="undecided" if reason else "confirmed",
        regret=search.regret,
        tolerance=wanted,
        reason=reason,
        asked=tuple(dialogue.queries),
        proof=search.proof,
        worth=dialogue.worth,
        like=like,
        terminal_reward=dialogue.rule,
        kernel=search.kernel,
        identified=identified,
    )


class _Search:
    """Holds the latest `kernel`, and the `regret` that `proof` gives it, should time run out."""

    def __init__(self, like: Kernel, dialogue: Dialogue, budget: Budget) -> None:
        self._like, self._dialogue, self._budget = like, dialogue, budget
        self._prober = Prober(dialogue)
        self.kernel: Kernel | None = None
        self.regret = self._prober.trivial
        self.proof: tuple[Query, ...] = ()

    def run(self, tolerance: Fraction) -> str:
        """Return the reason why the tolerance was not confirmed, or nothing if it was."""
        prober = self._prober
        prober.require_optimiser()
        if ending := prober.stops_paying():
            return ending
        bound, reason = prober.within_reach(tolerance)
        refuted = None
        for kernel in self._guesses(float(prober.margin(bound))):
            if kernel != refuted and self._holds(kernel, bound):
                return reason
            refuted = kernel
        too_fine = prober.margin(bound) < FINEST * 4**_SPARE_STAGES
        reason = prober.flaw(bound) or (_TOO_FINE if too_fine else _NO_FIT)
        assert self.kernel is not None
        for looser in prober.looser_bounds(bound):
            if self._holds(self.kernel, looser):
                break
        return reason

    def _holds(self, kernel: Kernel, bound: Fraction) -> bool:
        queries, passed = self._prober.test(kernel, bound)
        if passed:
            self.kernel, self.regret, self.proof = kernel, bound, queries
        return passed

    def _guesses(self, eta: float) -> Iterator[Kernel]:
        """Measure ever more finely, and yield each kernel that is worth a test."""
        dialogue, precision = self._dialogue, _FIRST_PRECISION
        survey = Survey(dialogue)
        fit = Fit(dialogue.space, dialogue.gamma, dialogue.resting, self._budget)
        last = min(max(eta / 4**_SPARE_STAGES, FINEST), precision)
        while precision >= last:
            survey.refine(precision)
            fit.update(survey.estimate, precision)
            short = fit.short_rows()
            self.kernel = self._kernel(short or fit.rounded_rows())
            if short or precision < max(eta, 4 * last):
                yield self.kernel
            if short and precision < eta:
                yield self._kernel(fit.rounded_rows())
            precision /= 4
            if not self._prober.resolves(Fraction(precision)):
                return

    def _kernel(self, rows: list[Row]) -> Kernel:
        """Keep the marks of the terminal states that have turned out to be absorbing."""
        like, space = self._like, self._like.space
        absorbing = {
            space.states[s]
            for s in self._dialogue.resting
            if all(rows[i] == unit_row(s) for i in space.rows_at(s))
        }
        return Kernel.from_rows(space, rows, like.gamma).replace(
            terminal=like.terminal & absorbing, ends=like.ends & absorbing, minimize=like.minimize
        )
