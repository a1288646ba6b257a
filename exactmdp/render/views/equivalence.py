"""Verdicts, with their matrices, hidden rows and witnesses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from exactmdp.algebra.numbers import decimal_text
from exactmdp.equivalence import Comparison, Comparisons, Witness
from exactmdp.equivalence.reward_classes import REWARD_CLASSES
from exactmdp.formats.model_data import action_list
from exactmdp.render.blocks import Block, Cell, Headline, Table, Text, Tone, inline, summary
from exactmdp.render.presenters import describe, document, question, sources
from exactmdp.render.views.model import kernel_table, reward_block
from exactmdp.render.views.value_maps import MAP_FORMULAS, matrix_blocks, matrix_document

if TYPE_CHECKING:
    from exactmdp.solving.results import OptimalValues

TONES: dict[str, Tone] = {"equivalent": "yes", "different": "no", "undecided": "open"}


@document.register
def _witness_document(witness: Witness) -> dict[str, Any]:
    first, second = _sets(witness)
    found = {"reward": witness.reward, "state": witness.state, "first": first, "second": second}
    origin = {key: getattr(witness, key) for key in ("task", "weights", "parameters")}
    origin["minimize"] = witness.minimize or None
    return found | {key: value for key, value in origin.items() if value is not None}


@document.register
def _document(thing: Comparison | Comparisons) -> dict[str, Any]:
    results = thing.results if isinstance(thing, Comparisons) else (thing,)
    return {"results": list(map(result_document, results))}


@sources.register
def _witness_sources(witness: Witness) -> Iterable[object]:
    return [witness.reward]


@sources.register
def _sources(thing: Comparison | Comparisons) -> Iterable[object]:
    return thing.results if isinstance(thing, Comparisons) else (thing.P, thing.Q)


def result_document(result: Comparison) -> dict[str, Any]:
    """Return the keys that every entry of "results" may have."""
    found: dict[str, Any] = {"rewards": result.rewards, "verdict": result.verdict}
    if result.reason is not None:
        found["reason"] = result.reason
    if result.witness is not None:
        found["witness"] = document(result.witness)
        found["hints"] = _hints(result, result.witness)
    if result.value_map is not None:
        found |= matrix_document(result.value_map, result.P.states)
    if result.hidden is not None:
        found["hidden"] = result.hidden
    if result.proof is not None:
        found["proof"] = document(result.proof)
    return found


@question.register
def _question(result: Comparison | Comparisons) -> str:
    return "Do the kernels P and Q give the same optimal actions?"


@describe.register
def _hierarchy(results: Comparisons) -> Iterator[Block]:
    verdicts = {result.verdict for result in results.results}
    worst = next(v for v in ("different", "undecided", "equivalent") if v in verdicts)
    yield Headline(", ".join(f"{r.rewards}: {r.verdict}" for r in results.results), TONES[worst])
    yield Text(
        "Equivalence for transition rewards implies it for state-action rewards, and that implies "
        "it for state rewards (Corollary 5.5)."
    )
    for result in results.results:
        if result.implied_by is not None:
            yield _headline(result)
            yield Text("This follows from the matrix above (Corollary 5.3).")
        else:
            yield from _comparison(result)


def _headline(result: Comparison) -> Headline:
    formulas: dict[str, str] = {name: rules.formula for name, rules in REWARD_CLASSES.items()}
    reward = f"{result.rewards} reward {formulas[result.rewards]}"
    text = {
        "equivalent": f"the same optimal actions for every {reward}",
        "different": f"some {reward} gives different optimal actions",
        "undecided": f"no verdict for {result.rewards} rewards",
    }[result.verdict]
    return Headline(f"{result.verdict}: {text}", TONES[result.verdict])


@describe.register
def _comparison(result: Comparison) -> Iterator[Block]:
    yield _headline(result)
    if result.reason is not None:
        yield Text(f"Stopped: {result.reason}.")
    yield from witness_blocks(result)
    if result.value_map is not None:
        special = " State rewards are a special case (Corollary 5.3)."
        also = special if result.rewards == "state" else ""
        yield Text(
            f"Q = Phi_L(P), so V_Q = L V_P and all advantages agree (Theorem 3.4).{also}",
            formulas=MAP_FORMULAS,
        )
        yield from matrix_blocks(result.value_map, result.P.states)
    if result.visits is not None:
        yield from _hidden(result)
    if result.proof is not None:
        yield from describe(result.proof)


def witness_blocks(result: Comparison) -> Iterator[Block]:
    """Give a result's witness, if it has one, with the numbers to check it and what to do next."""
    if (witness := result.witness) is not None:
        yield from _witness(witness)
        if witness.worked is not None:
            yield from _worked(witness.state, witness.worked)
        yield from map(Text, _hints(result, witness))


def _hints(result: Comparison, witness: Witness) -> list[str]:
    from exactmdp.render.hints import loss_hint, replay_hint, rounding_hint

    P, Q = result.P, result.Q
    replay = replay_hint(P, witness.reward) or replay_hint(Q, witness.reward)
    rounding = rounding_hint(P, Q)
    safe = result.rewards == "tasks" and witness.second <= witness.first
    loss = None
    # Transition rewards separate even kernels whose regret over all r(s,a) is 0.
    if not (rounding or safe or result.rewards == "transition"):
        loss = loss_hint(P, Q, on_family=result.rewards not in REWARD_CLASSES)
    return [hint for hint in (replay, rounding, loss) if hint]


def _sets(witness: Witness) -> tuple[list[str], list[str]]:
    space, state = witness.reward.space, witness.state
    return action_list(space, state, witness.first), action_list(space, state, witness.second)


@describe.register
def _witness(witness: Witness) -> Iterator[Block]:
    first, second = ("{" + ", ".join(actions) + "}" for actions in _sets(witness))
    what = "cost" if witness.minimize else "reward"
    start = f"With the {what} below"
    if witness.task is not None:
        start = f"For the task {witness.task}, whose {what} is below"
    if witness.weights is not None:
        start = f"With the weights {_equations(witness.weights)}, which give the {what} below"
    if witness.parameters:
        start += f", and with {_equations(witness.parameters)}"
    yield Text(
        f"{start}, the optimal actions at state {witness.state} are {first} under "
        f"the first kernel (P) and {second} under the second (Q)."
    )
    yield reward_block(witness.reward, f"Witness {what}")


def _equations(values: Mapping[str, Fraction]) -> str:
    return ", ".join(f"{name} = {inline(value)}" for name, value in values.items())


def _worked(state: str, worked: "Sequence[OptimalValues]") -> Iterator[Block]:
    """Give the numbers with which a reader can check the Bellman equation by hand."""

    def table(caption: str, label: str, columns: Sequence[Mapping[str, Fraction]]) -> Table:
        rows: list[list[Cell]] = [[x, *(column[x] for column in columns)] for x in columns[0]]
        return summary(caption, [label, "under P", "under Q"], rows, len(rows))

    yield table("Optimal values", "state", [side.values for side in worked])
    gains = [side.action_values[state] for side in worked]
    yield table(f"Action values at state {state}", "action", gains)
    distinct = [set(column.values()) for column in gains]
    if any(len(set(map(decimal_text, values))) < len(values) for values in distinct):
        gaps = [{a: -x for a, x in side.advantages[state].items()} for side in worked]
        caption = "Some of these differ only in late digits. The gap to the best action"
        yield table(caption, "action", gaps)


def _hidden(result: Comparison) -> Iterator[Block]:
    if not result.hidden:
        yield Text("The kernels are equal, row for row.")
        return
    yield Text(
        "The kernels differ only at states u with one action, and a reward for visiting u changes "
        "no choice: with h_u its value, (P_sa - P_sb) h_u = 0 for all actions a and b of every "
        "state s (Theorem 4.2).",
        formulas={"(P_sa - P_sb) h_u = 0": "(P_{s,a} - P_{s,b}) h_u = 0", "h_u": "h_u"},
    )
    space = result.P.space
    rows = [space.starts[space.index[u]] for u in result.hidden]
    yield kernel_table(result.P, "Hidden rows of P", rows)
    yield kernel_table(result.Q, "Hidden rows of Q", rows, name="Q")
    cells = ((u, s, h) for u, vector in result.hidden.items() for s, h in vector.items())
    if count := sum(map(len, result.hidden.values())):
        caption = "Non-zero entries of h_u, under each state's first action"
        yield summary(caption, ["u", "state", "h_u"], cells, count)
    else:
        yield Text("No choice of action changes the chance of reaching such a state.")
