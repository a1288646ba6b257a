"""Solutions, evaluations, sweeps, trajectories and value iteration."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import singledispatch
from math import ceil, floor
from typing import Any

from exactmdp.algebra.numbers import decimal_text, integer_text
from exactmdp.model import Kernel
from exactmdp.render.blocks import (
    MAX_COLUMNS,
    Block,
    Cell,
    Headline,
    Table,
    Text,
    counted,
    inline,
    some,
    summary,
)
from exactmdp.render.views import algebra
from exactmdp.solving import Breakpoint, Evaluation, Solution, Sweep, Trajectory, ValueIteration

_PLACES = 6
_LONGEST_BOUND = 10**30


@singledispatch
def describe(result: object) -> list[Block]:
    raise TypeError(f"{type(result).__name__} has no view")


@singledispatch
def document(result: object) -> dict[str, Any]:
    raise TypeError(f"{type(result).__name__} has no view")


describe.register(Breakpoint, algebra.describe)


def _in_order(kernel: Kernel, state: str, actions: Collection[str]) -> list[str]:
    return [a for a in kernel.space.actions[kernel.space.index[state]] if a in actions]


def _sets(kernel: Kernel, sets: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    return {state: _in_order(kernel, state, actions) for state, actions in sets.items()}


def _action_table(result: Solution | Evaluation) -> Table:
    rows: Iterator[list[Cell]] = (
        [s, a, result.action_values[s][a], result.advantages[s][a]]
        for s, a in result.kernel.space.pairs()
    )
    header = ["state", "action", "action value", "advantage"]
    return summary("", header, rows, len(result.kernel.rows))


def _value_document(result: Solution | Evaluation) -> dict[str, Any]:
    return {
        "values": result.values,
        "action_values": result.action_values,
        "advantages": result.advantages,
    }


def _bound(value: Fraction, upward: bool) -> str:
    """Round outward, so that what is shown is still a bound."""
    if abs(value) > _LONGEST_BOUND:
        return f"~{decimal_text(value, 10)}"
    scaled = (ceil if upward else floor)(value * 10**_PLACES)
    digits = integer_text(abs(scaled)).zfill(_PLACES + 1)
    return f"{'-' * (scaled < 0)}{digits[:-_PLACES]}.{digits[-_PLACES:]}"


def _solution_headline(result: Solution) -> Headline:
    if result.unsettled:
        return Headline(f"Undecided at {counted(len(result.unsettled), 'state')}.", "open")
    ties = f"actions tie at {counted(len(result.ties), 'state')}"
    found = ties if result.ties else "every state has one optimal action"
    return Headline(f"Solved{' for least cost' * result.minimize}: {found}.", "yes")


@describe.register
def _solution(result: Solution) -> list[Block]:
    states, space = result.kernel.states, result.kernel.space

    def line(s: int) -> list[Cell]:
        actions = ", ".join(map(space.action_of, result.rows_at(s)))
        cells: list[Cell] = [
            states[s],
            f"undecided: {actions}" if s in result.unsettled else actions,
        ]
        if result.exact:
            return [*cells, result.values[states[s]]]
        low, high = result.intervals[states[s]]
        return [*cells, _bound(low, upward=False), _bound(high, upward=True)]

    word = "cost" if result.minimize else "value"
    header = ["state", "optimal", *([word] if result.exact else [f"{word} at least", "at most"])]
    table = summary("", header, map(line, range(len(states))), len(states))
    blocks: list[Block] = [_solution_headline(result), table]
    if result.exact:
        blocks.append(_action_table(result))
    if result.unsettled:
        blocks.append(
            Text(
                f"At {some([states[s] for s in result.unsettled])} several actions may be "
                f"optimal, and {result.reason}. All other states are proved."
            )
        )
    return blocks


@document.register
def _solution_document(result: Solution) -> dict[str, Any]:
    space = result.kernel.space
    listed = {x: list(map(space.action_of, result.rows_at(s))) for s, x in enumerate(space.states)}
    undecided = {space.states[s]: listed.pop(space.states[s]) for s in result.unsettled}
    found: dict[str, Any] = {"minimize": result.minimize, "optimal": listed}
    if not undecided:
        found["policy"] = {state: actions[0] for state, actions in listed.items()}
    if result.exact:
        return found | _value_document(result)
    found |= {"intervals": result.intervals, "undecided": undecided}
    return found | ({"reason": result.reason} if undecided else {})


@describe.register
def _evaluation(result: Evaluation) -> list[Block]:
    kernel, occupancy, better = result.kernel, result.occupancy, result.improvements
    headline = Headline("The policy is optimal.", "yes")
    if better:
        where = counted(len(better), "state")
        headline = Headline(f"The policy is not optimal: it can be improved at {where}.", "no")
    word = "cost" if result.minimize else "value"

    def line(s: str) -> list[Cell]:
        cells: list[Cell] = [s, result.values[s], *([occupancy[s]] if occupancy else [])]
        return [*cells, ", ".join(_in_order(kernel, s, better.get(s, ())))] if better else cells

    header = ["state", word, *["occupancy"] * bool(occupancy), *["better actions"] * bool(better)]
    blocks: list[Block] = [headline]
    if result.expected_return is not None:
        word = "cost" if result.minimize else "return"
        blocks.append(Text(f"Expected {word} from the start: {inline(result.expected_return)}."))
    table = summary("", header, map(line, kernel.states), len(kernel.states))
    return [*blocks, table, _action_table(result)]


@document.register
def _evaluation_document(result: Evaluation) -> dict[str, Any]:
    return {
        "minimize": result.minimize,
        "is_optimal": result.is_optimal,
        "improvements": _sets(result.kernel, result.improvements),
        **_value_document(result),
        "start": result.start,
        "expected_return": result.expected_return,
        "occupancy": result.occupancy,
        "action_occupancy": result.action_occupancy,
    }


def _changes(result: Sweep) -> Iterator[list[Cell]]:
    """Yield a line for each state whose optimal actions change at each breakpoint."""
    for point, below, above in zip(result.breakpoints, result.intervals, result.intervals[1:]):
        for s in result.kernel.states:
            sets = below.optimal[s], point.optimal[s], above.optimal[s]
            if len(set(sets)) > 1:
                texts = [", ".join(_in_order(result.kernel, s, actions)) for actions in sets]
                yield [algebra.short_text(point), s, *texts]


@describe.register
def _sweep(result: Sweep) -> list[Block]:
    kernel, points = result.kernel, result.breakpoints
    ends = [result.intervals[0].optimal, result.blackwell] if points else [result.blackwell]
    rows: Iterator[list[Cell]] = (
        [s, *(", ".join(_in_order(kernel, s, sets[s])) for sets in ends)] for s in kernel.states
    )
    actions = "least-cost actions" if result.minimize else "optimal actions"
    if not points:
        table = summary("", ["state", "optimal (and Blackwell optimal)"], rows, len(kernel.states))
        return [Headline(f"The {actions} are the same at every discount.", "yes"), table]
    changes = list(_changes(result))
    irrational = [point for point in points if point.rational is None]
    exactly = ([algebra.short_text(x), algebra.definition_text(x)] for x in irrational)
    blocks: list[Block] = [
        Headline(f"The {actions} change at {counted(len(points), 'discount')}.", "yes"),
        summary("", ["state", "near 0", "near 1 (Blackwell optimal)"], rows, len(kernel.states)),
        summary("", ["discount", "state", "below", "at", "above"], changes, len(changes)),
    ]
    if irrational:
        blocks.append(summary("", ["discount", "exactly"], exactly, len(irrational)))
    return blocks


@document.register
def _sweep_document(result: Sweep) -> dict[str, Any]:
    kernel = result.kernel
    return {
        "minimize": result.minimize,
        "breakpoints": [
            algebra.document(point) | {"optimal": _sets(kernel, point.optimal)}
            for point in result.breakpoints
        ],
        "intervals": [
            {"sample": part.sample, "optimal": _sets(kernel, part.optimal)}
            for part in result.intervals
        ],
        "blackwell": _sets(kernel, result.blackwell),
    }


@describe.register
def _trajectory(result: Trajectory) -> list[Block]:
    answer = f"Probability {inline(result.probability)}"
    if result.discounted_return is not None:
        answer += f", discounted return {inline(result.discounted_return)}"
    header, rewards = ["step", "state", "action", "next"], result.rewards
    rows: list[list[Cell]] = [[t, *step] for t, step in enumerate(result.steps)]
    if rewards is not None:
        rows += [[len(rows), "(the end)", "", ""]] * (len(rewards) - len(rows))
        header, rows = [*header, "reward"], [[*row, r] for row, r in zip(rows, rewards)]
    return [Headline(f"{answer}."), summary("", header, rows, len(rows))]


@describe.register
def _value_iteration(result: ValueIteration) -> list[Block]:
    steps = range(len(result.values))[-(MAX_COLUMNS // 2) :]
    states = result.values[0]
    rows: Iterator[list[Cell]] = ([s, *(result.values[k][s] for k in steps)] for s in states)
    return [
        Headline(f"{counted(len(result.greedy), 'step')} of value iteration"),
        summary("", ["state", *(f"V{k}" for k in steps)], rows, len(states)),
    ]
