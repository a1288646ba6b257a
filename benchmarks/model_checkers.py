"""Loading the files of model checkers, against the same model in JSON."""

import json
import random
from collections.abc import Iterator
from functools import partial

import exactmdp
from benchmarks.harness import Result, expect, scratch, time_call

_STATES = 100_000
_ACTIONS = ("left", "right")
_ROWS = (("0.5", "0.25", "0.25"), ("0.1", "0.8", "0.1"), ("1/3", "2/3"), ("1",))


def _table() -> dict[str, dict[str, dict[str, str]]]:
    rng = random.Random(0)

    def row() -> dict[str, str]:
        shares = rng.choice(_ROWS)
        return dict(zip(map(str, sorted(rng.sample(range(_STATES), len(shares)))), shares))

    return {str(s): {action: row() for action in _ACTIONS} for s in range(_STATES)}


def _tra(table: dict[str, dict[str, dict[str, str]]]) -> str:
    lines = [
        f"{state} {k} {successor} {p} {action}\n"
        for state, choices in table.items()
        for k, (action, row) in enumerate(choices.items())
        for successor, p in row.items()
    ]
    return f"{len(table)} {len(table) * len(_ACTIONS)} {len(lines)}\n{''.join(lines)}"


def run() -> Iterator[Result]:
    """Time each file beside a JSON file of the same model."""
    table = _table()
    rewards = {x: {"left": str(s % 7), "right": "1"} for s, x in enumerate(table)}
    with scratch() as folder:
        for name, extra in (("plain", {}), ("paid", {"rewards": rewards})):
            (folder / f"{name}.json").write_text(json.dumps({"transitions": table} | extra))
            exactmdp.convert(folder / f"{name}.json", folder / f"{name}.drn")
        (folder / "plain.tra").write_text(_tra(table))
        for name, what in (
            ("plain.tra", ".tra"),
            ("plain.drn", "DRN"),
            ("paid.drn", "DRN with a reward"),
        ):
            twin = (folder / name).with_suffix(".json")
            peer_seconds, wanted = time_call(partial(exactmdp.load, twin))
            seconds, model = time_call(partial(exactmdp.load, folder / name))
            expect(model == wanted, name)
            workload = f"load {what}, {_STATES:,} states"
            yield Result(workload, seconds, "the same model in JSON", peer_seconds, at_most=1.5)
