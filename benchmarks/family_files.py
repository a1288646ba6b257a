"""The files that each command needs, derived from one model of a family."""

import random
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import exactmdp as em
from benchmarks import pairs
from benchmarks.families import Family
from benchmarks.generators import Document
from benchmarks.harness import write_json

Row = dict[str, str]


class Files:
    """One family's model at one size. Each file is written in the current folder on first use."""

    def __init__(self, family: Family, n: int) -> None:
        self.held = family.make(n)
        self.read = family.read
        self.kernel = P = family.read(self.held)
        self.prefix = f"{n}-"
        self.state, self.action = P.states[0], P.actions[P.states[0]][0]
        self.table = {
            s: {a: {x: str(p) for x, p in P.row(s, a).items() if p} for a in P.actions[s]}
            for s in P.states
        }
        self.document = {"discount": str(P.discount), "transitions": self.table}

    def _json(self, name: str, document: Any) -> str:
        return str(write_json(Path(f"{self.prefix}{name}.json"), document))

    def _saved(self, name: str) -> str:
        em.save(self.kernel, self.prefix + name)
        return self.prefix + name

    def _with_rows(self, change: Callable[[str, Row], Row]) -> Document:
        table = {s: {a: change(s, row) for a, row in at.items()} for s, at in self.table.items()}
        return self.document | {"transitions": table}

    def _rewards(self, count: int, low: int = 0) -> Document:
        rng = random.Random(count)
        return {
            f"r{k}": {s: {a: rng.randint(low, 100) for a in at} for s, at in self.table.items()}
            for k in range(count)
        }

    def _leaking(self, target: Callable[[str], str]) -> Document:
        """Return the model in which each step from s goes to target(s) with probability p."""

        def leak(s: str, row: Row) -> Row:
            mixed = {x: f"(1 - p) * {q}" for x, q in row.items()}
            return mixed | {target(s): f"{mixed.get(target(s), 0)} + p"}

        return self._with_rows(leak) | {"parameters": {"p": [0, "1/2"]}}

    @cached_property
    def model(self) -> str:
        return self._saved("model.json")

    @cached_property
    def tra(self) -> str:
        """PRISM's explicit format, with a reward for each state in the file beside it."""
        rng, number = random.Random(3), {s: k for k, s in enumerate(self.table)}
        lines = [
            f"{number[s]} {choice} {number[x]} {p} {a}\n"
            for s, at in self.table.items()
            for choice, (a, row) in enumerate(at.items())
            for x, p in row.items()
        ]
        n, path = len(number), Path(f"{self.prefix}model.tra")
        path.write_text(f"{n} {len(self.kernel.rows)} {len(lines)}\n" + "".join(lines))
        rewards = "".join(f"{s} {rng.randint(1, 100)}\n" for s in range(n))
        path.with_suffix(".srew").write_text(f"{n} {n}\n{rewards}")
        return str(path)

    @cached_property
    def drn(self) -> str:
        return self._saved("model.drn")

    @cached_property
    def p(self) -> str:
        return self._json("p", self.document)

    @cached_property
    def altered(self) -> str:
        return self._json("altered", pairs.altered(self.document))

    @cached_property
    def learned(self) -> str:
        """Every row is the frequencies of 200 samples."""
        rng = random.Random(1)

        def sampled(_: str, row: Row) -> Row:
            seen = rng.choices(list(row), [float(Fraction(p)) for p in row.values()], k=200)
            return {x: f"{seen.count(x)}/200" for x in row if x in seen}

        return self._json("learned", self._with_rows(sampled))

    @cached_property
    def here(self) -> str:
        return self._json("here", pairs.restarting_at(self.document, self.state))

    @cached_property
    def there(self) -> str:
        return self._json("there", pairs.restarting_at(self.document, self.kernel.states[1]))

    @cached_property
    def here_p(self) -> str:
        return self._json("here_p", self._leaking(lambda _: self.state))

    @cached_property
    def there_p(self) -> str:
        return self._json("there_p", self._leaking(lambda _: self.kernel.states[1]))

    @cached_property
    def sticky(self) -> str:
        rewards = self._rewards(1)["r0"]
        return self._json("sticky", self._leaking(lambda s: s) | {"rewards": rewards})

    @cached_property
    def episodic(self) -> str:
        """Each step has a cost, until the first state or an absorbing one is reached."""
        stuck = (s for s, at in self.table.items() if all(list(row) == [s] for row in at.values()))
        ends = {self.state, *stuck}
        table = {s: {} if s in ends else at for s, at in self.table.items()}
        costs = {s: at for s, at in self._rewards(1, low=1)["r0"].items() if s not in ends}
        document = {"discount": 1, "objective": "minimize", "transitions": table, "rewards": costs}
        return self._json("episodic", document)

    @cached_property
    def policy(self) -> str:
        return self._json("policy", {s: next(iter(at)) for s, at in self.table.items()})

    @cached_property
    def tasks(self) -> str:
        return self._json("tasks", {"tasks": self._rewards(20)})

    @cached_property
    def observed(self) -> str:
        tasks, P = self._rewards(20), em.load(self.p)
        solved = {name: em.solve(P, r, actions_only=True).optimal for name, r in tasks.items()}
        seen = {name: {s: min(best[s]) for s in best} for name, best in solved.items()}
        return self._json("observed", {"tasks": tasks, "observed": seen})

    @cached_property
    def features(self) -> str:
        return self._json("features", {"features": self._rewards(2), "weights": "mixtures"})

    @cached_property
    def matrix(self) -> str:
        return self._json("matrix", em.recover(em.load(self.here), em.load(self.there)).L)

    @cached_property
    def certificate(self) -> str:
        path = f"{self.prefix}certificate.json"
        em.certify(em.compare(em.load(self.p), em.load(self.altered)), path)
        return path

    @cached_property
    def log(self) -> str:
        """Each action is tried 50 times at each state, in a shuffled order."""
        rng = random.Random(2)
        steps = [
            f"{s},{a},{x},{rng.randint(0, 3)}\n"
            for s, at in self.table.items()
            for a, row in at.items()
            for x in rng.choices(list(row), [float(Fraction(p)) for p in row.values()], k=50)
        ]
        rng.shuffle(steps)
        path = Path(f"{self.prefix}log.csv")
        path.write_text("state,action,next_state,reward\n" + "".join(steps))
        return str(path)
