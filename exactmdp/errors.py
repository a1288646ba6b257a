"""The exceptions that exactmdp raises on purpose, and the wording that their messages share."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar


class ExactMDPError(Exception):
    """The base of every exception that exactmdp raises on purpose."""


class InputError(ExactMDPError, ValueError):
    """The input is wrong. `problems` lists each fault with its place and the way out."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)

    def within(self, place: str) -> "InputError":
        """Return the same error with `place`, usually a file name, before each problem."""
        return type(self)(*(f"{place}: {problem}" for problem in self.problems))


class NotAKernelError(InputError):
    """A valid matrix L carries the kernel to rows with negative entries."""


class OutOfBudget(ExactMDPError):
    """The time ran out, or the problem is too large to try. Nothing was decided."""


def quoted(label: str, limit: int = 60) -> str:
    """Return a user's text as it appears in a message: quoted, and cut if it is long."""
    return f'"{label}"' if len(label) <= limit else f'"{label[: limit - 3]}..."'


def listed(labels: Iterable[str], limit: int = 8) -> str:
    """Return the first few labels, quoted, and how many more there are.

    >>> listed("abc", limit=2)
    '"a", "b" and 1 more'
    """
    every = list(labels)
    shown = ", ".join(map(quoted, every[:limit]))
    return shown if len(every) <= limit else f"{shown} and {len(every) - limit} more"


def _as_keyword(name: str, value: str | bool | None) -> str:
    if value is None:
        return f"{name}="
    return f"{name}={value}" if isinstance(value, bool) else f'{name}="{value}"'


option_spelling: ContextVar[Callable[[str, str | bool | None], str]] = ContextVar(
    "option_spelling", default=_as_keyword
)
"""How the caller writes an option. The command line sets its own, which spells flags."""


def option(name: str, value: str | bool | None = None) -> str:
    """Name an option in a message, with a value if one is advised, as the caller would write it.

    >>> option("normalize", True), option("axes", "SAS"), option("discount")
    ('normalize=True', 'axes="SAS"', 'discount=')
    """
    return option_spelling.get()(name, value)


def is_on(name: str, value: object) -> bool:
    """Read a switch. Text is refused, since Python would take "False" for true."""
    if isinstance(value, str):
        raise InputError(f"{option(name)} is True or False, not the text {quoted(value)}.")
    return bool(value)
