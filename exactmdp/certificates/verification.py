"""`verify`: the independent checker, and then a comparison with the user's own files."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeGuard, Unpack

from exactmdp import checker
from exactmdp.algebra.numbers import kind_of
from exactmdp.arguments import Labelled, RewardLike, TerminalRule
from exactmdp.display import Displayable
from exactmdp.errors import InputError, option
from exactmdp.formats.files import Source, errors_in, read_bytes
from exactmdp.formats.options import Options
from exactmdp.model import Kernel
from exactmdp.model.families import Features, Tasks


@dataclass(frozen=True)
class Verification(Displayable, view="certificates"):
    """Whether a certificate is `valid`, with the `claim` that it proves or the `reason` why not.

    `claim` has a line for each statement that was verified. `notes` say how the files were read.
    """

    valid: bool
    claim: str | None = None
    reason: str | None = None
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.valid


def verify(
    certificate: Source | bytes,
    against: Source | Kernel | Iterable[Source | Kernel] = (),
    *,
    reward: RewardLike | Source | None = None,
    tasks: Labelled | Tasks | Source | None = None,
    goals: bool = False,
    features: Labelled | Features | Source | None = None,
    weights: str | Labelled | None = None,
    base: RewardLike | None = None,
    expect: Literal["equivalent", "different"] | None = None,
    terminal_reward: TerminalRule | None = None,
    **options: Unpack[Options],
) -> Verification:
    """Check a certificate, given as a file name or as its text, with the independent checker.

    `against` lists the kernels or model files that it should be about, which are read with the
    `options` of `load` and matched by label. For a certificate of `solve`, `reward` is a reward or
    a reward file that replaces the model's own. A file that cannot be read raises `InputError`.

    For a certificate about a family of rewards, `reward`, `tasks`, `goals` or `features` gives the
    family that it should be about, as data or as a file. With `expect`, it is valid only if each of
    its verdicts is that one.

    >>> from exactmdp import certify, example, solve
    >>> text = certify(solve(example("taxicab")))
    >>> verify(text, against=[example("taxicab")]).valid
    True
    >>> verify(text.replace('"9/10"', '"8/10"')).reason
    'the values do not solve the optimality equation'
    """
    given = list(against) if _is_many(against) else [against]
    family = {"reward": reward, "tasks": tasks, "goals": goals, "features": features}
    family |= {"weights": weights, "base": base, "terminal_reward": terminal_reward}
    named = any(value is not None and value is not False for value in family.values())
    if not given and (named or any(options.values())):
        raise InputError("a reward and reading options apply only to models to check against.")
    if expect not in (None, "equivalent", "different"):
        raise InputError(
            f'{option("expect")} is "equivalent" or "different", not {kind_of(expect)}.'
        )
    content = _content(certificate)
    if content[:15].lower() in ("<!doctype html>", b"<!doctype html>"):
        reason = "it is a web page. Open it, save the certificate from its link, and verify that"
        return Verification(False, reason=reason)
    try:
        checked = checker.check(content)
        if expect is not None:
            _require_verdict(json.loads(content)["claims"], checked.question, expect)
        if not given:
            return Verification(True, "\n".join(checked.claim))
        from exactmdp.certificates.matching import match

        lines, notes = match(checked, content, given, family, options)
    except checker.Refused as refusal:
        return Verification(False, reason=str(refusal))
    return Verification(True, "\n".join([*checked.claim, *lines]), notes=notes)


def _require_verdict(claims: list[dict[str, Any]], question: str, expect: str) -> None:
    for claim in claims:
        if "verdict" not in claim:
            raise checker.Refused(
                f'a certificate of {question} has no verdict, so none is "{expect}"'
            )
        if claim["verdict"] != expect:
            scope = claim.get("rewards")
            about = (
                f" for {scope}{'' if scope in ('tasks', 'features') else ' rewards'}"
                if scope
                else ""
            )
            raise checker.Refused(f'it proves "{claim["verdict"]}"{about}, not "{expect}"')


def _is_many(against: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(against, Iterable) and not isinstance(against, str)


def _content(certificate: object) -> str | bytes:
    """Text that opens an object or has several lines is a certificate, unless it names a file."""
    if isinstance(certificate, bytes):
        return certificate
    if not isinstance(certificate, str | os.PathLike):
        found = kind_of(certificate)
        raise InputError(f"expected a certificate's file name or its text, found {found}.")
    is_text = isinstance(certificate, str) and re.match(r"\s*\{|.*\n", certificate)
    if is_text and not os.path.exists(certificate):
        return str(certificate)
    with errors_in(certificate):
        return read_bytes(certificate)
