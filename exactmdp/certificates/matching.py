"""Whether a valid certificate is about the user's own models."""

import json
import os
from collections.abc import Sequence
from typing import Any

from exactmdp import formats
from exactmdp.algebra.doubles import float_text
from exactmdp.algebra.rows import Row, make_row
from exactmdp.arguments import TerminalRule
from exactmdp.certificates.family_matching import MATCHERS, match_family
from exactmdp.checker import Checked, Refused
from exactmdp.checker.guards import quote
from exactmdp.checker.models import Model
from exactmdp.errors import InputError, option
from exactmdp.formats.files import name_of
from exactmdp.formats.loading import check_options
from exactmdp.formats.options import Options, check_settings
from exactmdp.model import Kernel, Space
from exactmdp.model.kernel import discount_text
from exactmdp.model.matching import match_terminals, with_own_settings
from exactmdp.model.validate.number_reader import float_readings


def match(
    checked: Checked,
    text: str | bytes,
    given: list[Any],
    family: dict[str, Any],
    options: Options,
) -> tuple[list[str], tuple[str, ...]]:
    """Return sentences that say what matches, and the readers' notes; or raise `Refused`."""
    reward, terminal_reward = family["reward"], family["terminal_reward"]
    rewarded, has_family = checked.rule.rewarded, checked.question in MATCHERS
    others = (x for x in ("tasks", "goals", "features", "weights", "base") if not has_family)
    if named := next((x for x in others if family[x] is not None and family[x] is not False), None):
        raise InputError(
            f"{option(named)} cannot be matched to a certificate of {checked.question}."
        )
    if rewarded and len(given) == len(checked.subject.models) + 1 and reward is None:
        *given, reward = given
    if reward is not None and not (rewarded or has_family):
        raise InputError(f"a certificate of {checked.question} is not about one reward.")
    if len(given) != len(checked.subject.models):
        count = ("one model", "two models")[len(checked.subject.models) - 1]
        raise Refused(f"it is about {count}, not {len(given)}")
    if not any(map(_is_file, [*given, reward, *family.values()])):
        for name in filter(options.get, ("snap", "axes", "columns", "reward_structure")):
            raise InputError(f"a Kernel is already read, so {option(name)} cannot apply.")
    names, kernels = _read(given, options)
    kernels = match_terminals(kernels)
    embedded = list(map(_kernel, checked.subject.models))
    problems = list(map(_difference, embedded, kernels, "PQ", names))
    if any(problems) and not any(map(_difference, embedded, kernels[::-1], "PQ", names)):
        if not checked.rule.symmetric:
            raise Refused("it has these two models in the other order, and its claim depends on it")
        names, kernels, problems = names[::-1], kernels[::-1], []
    if any(problems):
        raise Refused(next(filter(None, problems)))
    lines = [_sentence(*parts, options) for parts in zip("PQ", kernels, names)]
    lines += [line for x, name in zip(kernels, names) for line in _readings(x.notes, name)]
    notes = tuple(note for kernel in kernels for note in kernel.notes)
    if rewarded:
        P, kernel = embedded[0], kernels[0].replace(discount=embedded[0].discount)
        claim = json.loads(text)["claims"][0]
        paid, more = _match_reward(
            checked, claim, P, kernel, names[0], reward, terminal_reward, options
        )
        lines, notes = lines + paid, notes + more
    if has_family:
        models = [kernel.with_discount(embedded[0].gamma) for kernel in kernels]
        claim = json.loads(text)["claims"][0]
        line, more = match_family(checked, claim, embedded, models, family, options)
        lines, notes = [*lines, line, *_readings(more, "the family")], notes + more
    rule = terminal_reward if rewarded or has_family else None
    return lines + _repairs([*given, *family.values()], rule, options), notes


def _readings(notes: Sequence[str], name: str) -> list[str]:
    return [
        f"The match with {name} holds under the float reading, which took {taken}."
        for taken in float_readings(notes)
    ]


def _repairs(given: list[Any], terminal_reward: TerminalRule | None, options: Options) -> list[str]:
    """Name the options under which the numbers that matched may not be those that were written."""
    used = [option("snap", float_text(options["snap"]))] if options.get("snap") else []
    used += [option("normalize", True)] if options.get("normalize") else []
    used = used if any(map(_is_file, given)) else []
    used += [option("terminal_reward", terminal_reward)] if terminal_reward else []
    return [f"These matches hold after {' and '.join(used)}."] if used else []


def _is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _read(given: Sequence[Any], options: Options) -> tuple[list[str], list[Kernel]]:
    files = list(filter(_is_file, given))
    loaded = iter(formats.load_all(files, **options) if files else ())
    names = [
        quote(name_of(source)) if _is_file(source) else f"given model {k}"
        for k, source in enumerate(given, 1)
    ]
    discount, settings = options.get("discount"), options.get("set")
    kernels = [
        next(loaded) if _is_file(x) else with_own_settings(x, discount, settings) for x in given
    ]
    check_options(options)
    check_settings(kernels, options)
    return names, kernels


def _kernel(model: Model) -> Kernel:
    def canonical(entries: dict[int, int], denominator: int) -> Row:
        columns = sorted(entries)
        return make_row(columns, list(map(entries.__getitem__, columns)), denominator)

    space = Space(tuple(model.states), tuple(map(tuple, model.actions)))
    return Kernel.from_rows(space, [canonical(*row) for row in model.rows], model.gamma)


def _difference(embedded: Kernel, kernel: Kernel, letter: str, name: str) -> str | None:
    start = f"its {letter} is not {name}"
    if problems := embedded.space.mismatches(kernel.space, (letter, name)):
        return f"{start}: {problems[0].rstrip('.')}"
    if kernel.discount not in (None, embedded.discount):
        ours, theirs = (discount_text(x).removeprefix("discount ") for x in (embedded, kernel))
        hint = f"Repeat any {option('discount')} that made it"
        return f"{start}: its discount is {ours}, not {theirs}. {hint}"
    pairs = enumerate(zip(embedded.rows, kernel.on(embedded.space).rows))
    i = next((i for i, (ours, theirs) in pairs if ours != theirs), None)
    return None if i is None else f"{start}: they differ at {embedded.space.place(i)}"


def _sentence(letter: str, kernel: Kernel, name: str, options: Options) -> str:
    if options.get("discount") is not None:
        return f"{letter} has the transitions of {name}, and the discount that was given."
    if kernel.discount is None:
        return f"{letter} has the transitions of {name}, which gives no discount."
    return f"{letter} has the transitions and the discount of {name}."


def _match_reward(
    checked: Checked,
    claim: dict[str, Any],
    embedded: Kernel,
    kernel: Kernel,
    name: str,
    given: Any,
    terminal_reward: TerminalRule | None,
    options: Options,
) -> tuple[list[str], tuple[str, ...]]:
    if kernel.minimize and claim.get("goal") == "maximize":
        raise Refused(f"it maximizes, but the objective of {name} is to minimize")
    if given is None and kernel.rewards is None:
        return [f"The reward was not compared with any file: {name} has none."], ()
    if _is_file(given):
        from exactmdp.formats.reward_files import load_shared_reward

        reward = load_shared_reward(given, [kernel], terminal_reward, options, owns_structure=True)
        name = quote(name_of(given))
    else:
        costs = claim.get("goal") == "minimize"
        reward = kernel.reward(given, terminal_reward, minimize=costs or None)
        name = name if given is None else "the given reward"
    pairs = zip(checked.subject.expected, reward.on(embedded.space).expected(embedded.rows))
    i = next((i for i, (ours, theirs) in enumerate(pairs) if ours != theirs), None)
    if i is not None:
        hint = f". Repeat any {option('reward')} that made it" if given is None else ""
        raise Refused(f"its reward differs from {name} at {embedded.space.place(i)}{hint}")
    if "once" in claim and claim["once"] != list(reward.on(embedded.space).once):
        raise Refused(f"its reward is paid once at other states than in {name}")
    same = f"Each action's expected reward is the same as in {name}."
    return [same, *_readings(reward.notes, name)], reward.notes
