"""Every feature, as a command and as a call, on each family of models at two sizes."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import exactmdp as em
from benchmarks import families, pairs
from benchmarks.harness import EXACTMDP, expect, scratch, time_call, time_command, write_json

TIMEOUT = 30


class Inputs:
    """One family's files at one size, written in the current folder on first use."""

    def __init__(self, family: str, n: int) -> None:
        self.document = families.model(family, n)
        self.prefix = f"{n}-"

    def _file(self, name: str, document: Any) -> str:
        return str(write_json(Path(f"{self.prefix}{name}.json"), document))

    @cached_property
    def p(self) -> str:
        return self._file("p", self.document)

    @property
    def file(self) -> str:
        return self.p

    @cached_property
    def altered(self) -> str:
        return self._file("altered", pairs.altered(self.document))

    @cached_property
    def here(self) -> str:
        return self._file("here", pairs.restarting_at(self.document, "s0"))

    @cached_property
    def there(self) -> str:
        return self._file("there", pairs.restarting_at(self.document, "s1"))

    @cached_property
    def policy(self) -> str:
        table = self.document["transitions"]
        return self._file("policy", {s: next(iter(actions)) for s, actions in table.items()})

    @cached_property
    def matrix(self) -> str:
        return self._file("matrix", em.recover(em.load(self.here), em.load(self.there)).L)

    @cached_property
    def certificate(self) -> str:
        em.certify(em.compare(em.load(self.p), em.load(self.altered)), f"{self.prefix}c.json")
        return f"{self.prefix}c.json"

    def load(self, name: str) -> Any:
        """Return a file as the Python API takes it. Models come fresh, with nothing cached."""
        path = getattr(self, name)
        if name in ("policy", "matrix"):
            return getattr(em, f"load_{name}")(path, em.load(self.p))
        return path if name in ("file", "certificate") else em.load(path)


@dataclass(frozen=True)
class Feature:
    """A command line with {files}, and the same work as a function of those files, loaded."""

    name: str
    states: int
    command: str
    call: Callable[..., Any]


def _compare(rewards: str) -> Callable[..., Any]:
    return lambda P, Q: bool(em.compare(P, Q, rewards))


FEATURES = [
    Feature("`validate`", 10_000, "validate {file}", lambda path: em.validate(path)),
    Feature("`convert` to CSV", 10_000, "convert {p} -o o.csv", lambda P: em.save(P, "o.csv")),
    Feature("`compare`, different", 10_000, "compare {p} {altered}", _compare("state-action")),
    Feature("`compare`, equivalent", 10_000, "compare {here} {there}", _compare("state-action")),
    Feature(
        "`compare`, transition",
        10_000,
        "compare {p} {altered} --rewards transition",
        _compare("transition"),
    ),
    Feature("`compare`, state", 10_000, "compare {p} {altered} --rewards state", _compare("state")),
    Feature(
        "`compare --all-discounts`",
        10_000,
        "compare {p} {altered} --all-discounts",
        lambda P, Q: em.compare(P, Q, all_discounts=True),
    ),
    Feature(
        "`compare --report`",
        10_000,
        "compare {p} {altered} --report o.html",
        lambda P, Q: em.report(em.compare(P, Q)),
    ),
    Feature("`verify`", 10_000, "verify {certificate}", lambda path: em.verify(path)),
    Feature(
        "`solve --actions-only`",
        10_000,
        "solve {p} --actions-only",
        lambda P: dict(em.solve(P, actions_only=True).optimal),
    ),
    Feature(
        "`identify --dimension`",
        10_000,
        "identify {here} --dimension",
        lambda P: em.identify(P, dimension=True),
    ),
    Feature(
        "`identify`, transition",
        10_000,
        "identify {p} --rewards transition",
        lambda P: em.identify(P, "transition"),
    ),
    Feature(
        "`group`",
        10_000,
        "group {p} {altered} {here} {there}",
        lambda *kernels: em.group(kernels),
    ),
    Feature("`solve`", 500, "solve {p}", lambda P: dict(em.solve(P).values)),
    Feature(
        "`evaluate`",
        500,
        "evaluate {p} --policy {policy}",
        lambda P, policy: dict(em.evaluate(P, policy).values),
    ),
    Feature("`recover`", 500, "recover {here} {there}", lambda P, Q: em.recover(P, Q).L),
    Feature(
        "`transform`", 500, "transform {here} --matrix {matrix}", lambda P, L: em.transform(P, L)
    ),
    Feature(
        "`identify --row`",
        40,
        "identify {here} --row s0 {action}",
        lambda P: em.identify(P, bounds=[("s0", P.actions["s0"][0])]),
    ),
    Feature(
        "`distance`",
        40,
        "distance {here} {altered}",
        lambda P, Q: em.distance(P, Q),
    ),
    Feature("`sweep`", 40, "sweep {p}", lambda P: em.sweep(P)),
    Feature(
        "`regions --policy`",
        40,
        "regions {p} --policy {policy}",
        lambda P, policy: list(em.regions(P, policy)),
    ),
]


@dataclass(frozen=True)
class Timing:
    command: float
    megabytes: float
    call: float


def _measure(feature: Feature, inputs: Inputs) -> Timing | None:
    """Return None if the command is undecided within the time limit."""
    action = next(iter(inputs.document["transitions"]["s0"]))
    words = feature.command.replace("{action}", action).split()
    names = [word[1:-1] for word in words if word.startswith("{")]
    words = [getattr(inputs, word[1:-1]) if word.startswith("{") else word for word in words]
    if words[0] not in ("validate", "convert", "verify", "transform"):
        words += ["--timeout", str(TIMEOUT)]
    run = time_command([*EXACTMDP, *words, "--json"], repeats=2, enough=1)
    if run.status == 3:
        return None
    expect(run.status in (0, 1), f"exit status {run.status} from {words}")
    best = []
    while len(best) < 2 and sum(best) < 2:  # the first call also pays for the imports
        loaded = list(map(inputs.load, names))
        best.append(time_call(lambda loaded=loaded: feature.call(*loaded), repeats=1)[0])
    return Timing(run.seconds, run.megabytes, min(best))


def _cells(small: Timing | None, large: Timing | None) -> tuple[str, str]:
    if small is None or large is None:
        return "undecided", "undecided"
    return (
        f"{small.command:.1f} / {large.command:.1f} s, {large.megabytes:.0f} MB",
        f"{large.call:.3f} s ({large.call / small.call:.1f}x)",
    )


def run() -> Iterator[str]:
    """Yield two Markdown tables. The environment variable FEATURE picks features by name."""
    chosen = [f for f in FEATURES if os.environ.get("FEATURE", "") in f.name]
    cells: dict[str, list[tuple[str, str]]] = {feature.name: [] for feature in chosen}
    for family in families.FAMILIES:
        with scratch() as folder, chdir(folder):
            inputs: dict[int, Inputs] = {}
            for feature in chosen:
                # Fifty actions make a model ten times as large, so that family has fewer states.
                n = feature.states // (10 if family == "50 actions" and feature.states > 40 else 1)
                for size in {n // 10, n} - set(inputs):
                    inputs[size] = Inputs(family, size)
                timings = (_measure(feature, inputs[size]) for size in (n // 10, n))
                cells[feature.name].append(_cells(*timings))
                print(family, feature.name, *cells[feature.name][-1], sep="; ", file=sys.stderr)
    for k, title in enumerate(["Command: small / large, memory", "Call: large (growth)"]):
        yield f"| {title} | States | " + " | ".join(families.FAMILIES) + " |"
        yield "|---" * (2 + len(families.FAMILIES)) + "|"
        for feature in chosen:
            line = " | ".join(cell[k] for cell in cells[feature.name])
            yield f"| {feature.name} | {feature.states:,} | {line} |"
        yield ""
