"""A solution's values as shades and short numbers."""

from exactmdp.algebra.numbers import Number, decimal_text, fraction
from exactmdp.render.plots.lettering import ABOUT, numeral
from exactmdp.render.plots.scales import ratio
from exactmdp.solving.results import Solution


class Readings:
    """The values over one denominator. Few are ever reduced: that can cost more than solving."""

    def __init__(self, solution: Solution) -> None:
        self.numerators, self._denominator = solution.estimate
        self.noun = "cost" if solution.minimize else "value"
        self.undecided = {solution.kernel.space.index[state] for state in solution.undecided}
        low, high = solution.offsets
        self._shift, self._error = (low + high) / 2, (high - low) / 2
        least, most = min(self.numerators), max(self.numerators)
        self.ends = self.numerators.index(least), self.numerators.index(most)
        span = most - least
        self.shares = [(x - least) / span if span else 0.5 for x in self.numerators]
        self.low, self.high = (fraction(x, self._denominator) + self._shift for x in (least, most))
        self.largest = max(self.high, -self.low)

    def in_units(self, unit: Number) -> list[float]:
        """Return each value over `unit`, as a float."""
        start, span = ratio(self.low, unit), ratio(self.high - self.low, unit)
        return [start + share * span for share in self.shares]

    def text(self, state: int, limit: int, digits: int) -> str:
        """Write one value, marked if it is rounded or only an estimate."""
        value = fraction(self.numerators[state], self._denominator) + self._shift
        if not self._error:
            return numeral(value, limit, digits)
        shown = value if abs(value) > self._error else 0
        return ABOUT + numeral(shown, 0, digits).removeprefix(ABOUT)

    @property
    def accuracy(self) -> str:
        """The sentence that says how far an estimate may be off, if the values are estimates."""
        if not self._error:
            return ""
        return f"The {self.noun}s are estimates, good to about {decimal_text(self._error, 1)}."
