"""What stands beside a list, a label or a saved result is obeyed, or the input is refused."""

import json
from fractions import Fraction

import pytest
import yaml

from exactmdp import (
    InputError,
    Kernel,
    convert,
    load,
    load_matrix,
    load_policy,
    load_reward,
    save,
    solve,
)
from exactmdp.model.matching import align
from exactmdp.model.numbered import out_of_order
from exactmdp.model.renaming import renamed

MOVES = {"wait": {"low": 1}, "work": {"high": 1}}
TABLE = {"low": MOVES, "high": MOVES}
MODEL = Kernel(TABLE, "9/10")


@pytest.mark.parametrize(
    "beside",
    [
        {"action": ["wait", "work"]},
        {"actions": ["wait", "work"]},
        {"start_state": ["high", "low"]},
        {"name": ["High", "Low"]},
    ],
    ids=str,
)
@pytest.mark.parametrize("paid", [[0, -1], [[0, 5], [-1, 7]]], ids=str)
def test_a_list_beside_a_reward_could_label_it(write, beside, paid):
    with pytest.raises(InputError, match="could label its entries"):
        load_reward(write("r.json", beside | {"reward": paid}), MODEL)


def test_a_column_of_actions_beside_the_states(write):
    columns = {"states": ["low", "high"], "action": ["wait", "work"], "reward": [0, -1]}
    with pytest.raises(InputError, match="could label its entries"):
        load_reward(write("r.json", columns), MODEL)


@pytest.mark.parametrize(
    ("read", "content"),
    [(load_policy, {"policy": ["wait", "work"]}), (load_matrix, {"L": [[1, 0], [1, 0]]})],
)
def test_a_list_beside_a_policy_or_a_matrix_could_label_it(write, read, content):
    with pytest.raises(InputError, match="could label its entries"):
        read(write("x.json", {"name": ["High", "Low"]} | content), MODEL)


@pytest.mark.parametrize(
    "beside",
    [
        {},
        {"V": [9, 10]},
        {"name": ["low", "high"]},
        {"states": ["low", "high"]},
    ],
    ids=str,
)
def test_lists_that_leave_a_reward_by_state(write, beside):
    reward = load_reward(write("r.json", beside | {"reward": [0, 1]}), MODEL)
    assert solve(MODEL, reward).values == {"low": 9, "high": 10}


@pytest.mark.parametrize("form", ["s{}", "{}", "{} left", "(0, {})", "s{}_idle", "{}.5"])
def test_sorted_keys_beside_a_named_goal(write, form):
    states = [*map(form.format, range(1, 11)), "win"]
    table = {s: {"go": [int(j == min(i + 1, 10)) for j in range(11)]} for i, s in enumerate(states)}
    data = {"discount": 0.5, "transitions": table, "rewards": {"win": 1}}
    with pytest.raises(InputError, match="do not ascend"):
        load(write("p.yaml", yaml.safe_dump(data)))
    ordered = load(write("p.yaml", yaml.safe_dump(data | {"states": states})))
    assert solve(ordered).values[states[0]] == Fraction(1, 512)


@pytest.mark.parametrize(
    "labels",
    ["x=-2 x=-1 x=0 end", "s-1 s-2 end", "0.25 0.5 1.0", "-1 0 1 end", "b1 a1 b2 a2", "r1c0 r0c0"],
)
def test_labels_whose_order_is_not_in_doubt(labels):
    assert not out_of_order(labels.split())


@pytest.mark.parametrize(
    ("saving", "replay"),
    [
        ("compare p.json q.json", "compare p.json q.json --reward"),
        ("regret p.json q.json", "solve p.json --reward"),
        ("recover p.json p.json", "transform p.json --matrix"),
    ],
)
def test_a_saved_result_keeps_its_discount(run, write, saving, replay):
    swapped = {"wait": {"high": 1}, "work": {"low": 1}}
    write("p.json", {"discount": "4/5", "P": TABLE, "R": {"high": 1}})
    write("q.json", {"discount": "4/5", "P": TABLE | {"low": swapped}, "R": {"high": 1}})
    saved = json.loads(run(*saving.split(), "--discount", "1/2", "--json").stdout)
    command = [*replay.split(), write("saved.json", saved)]
    refused = run(*command)
    assert refused.exit_code == 2
    assert 'for the discount "1/2"' in refused.stderr
    assert run(*command, "--discount", "1/2").exit_code < 2
    write("saved.json", saved | {"discount": 0.8})
    assert run(*command).exit_code < 2


def test_a_sweep_takes_a_witness_from_any_discount(run, write):
    witness = {"discount": "1/3", "reward": {"high": 1}, "first": ["work"], "second": ["wait"]}
    model = write("p.json", {"discount": "4/5", "P": TABLE})
    assert run("sweep", model, "--reward", write("w.json", witness)).exit_code == 0


@pytest.mark.parametrize("name", ["p.json", "p.yaml", "p.csv", "p.npz", "p.drn"])
def test_a_saved_model_has_any_labels_in_any_order(tmp_path, name):
    states = ["s2", "s1", "win"]
    table = {s: {"reward": {"win": 1}, "a2": {"s1": 1}, "a1": {"s2": 1}} for s in states}
    for paid in {"s1": 1}, {"s1": {"a1": 1}}, {"s1": {"a1": {"s2": 1}}}:
        model = Kernel(table, "1/2", states=states, rewards=paid)
        save(model, tmp_path / name)
        assert solve(load(tmp_path / name)).values == solve(model).values


def ending_at(target, goal):
    table = {"s": {"go": [[1, target, None, True]], "wait": [[1, "s"]]}, goal: {}}
    return convert({"discount": "9/10", "P": table})


@pytest.mark.parametrize(
    ("target", "goal"), [("Goal", "goal"), ("gaol", "goal"), ("1.00", "1"), ("3", "s3")]
)
def test_a_misspelt_target_of_an_ended_outcome(target, goal):
    with pytest.raises(InputError, match=f'Did you mean "{goal}"'):
        ending_at(target, goal)
    table = {"s": {"go": [[1, target, None, True]]}, goal: {}, target: {}}
    assert Kernel(table, states=[*table]).row("s", "go") == {target: 1}


@pytest.mark.parametrize(("target", "goal"), [("done", "goal"), ("state_11", "state_1")])
def test_an_ended_outcome_may_name_a_state_with_no_key(target, goal):
    assert ending_at(target, goal).row("s", "go") == {"__end__": 1}


def test_a_terminal_state_with_no_key_never_gains_a_place(write):
    table = {"a": {"x": {"b": 1}, "y": {"c": 1}}, "c": {"x": {"c": 1}, "y": {"c": 1}}}
    P = Kernel(table, "1/2", terminal=["b"])
    Q = Kernel({"a": table["a"], "b": {}, "c": {}}, "1/2")
    ended = Kernel({"a": {"x": {"b": 1}, "y": [[1, "a", 0, True]]}}, "1/2", terminal=["b"])
    for model in align(P, Q)[0], renamed(P, {"b": "d"}), ended:
        with pytest.raises(InputError, match="has no key"):
            load_reward(write("r.json", [0, 1, 0]), model, "forever")


@pytest.mark.parametrize("name", ["rewards", "Reward", "cost", "policy"])
def test_rewards_among_the_actions(name):
    table = {s: {"a": [1, 0], "b": [0, 1], name: [0, 1]} for s in "lh"}
    matrices = {"a": [[1, 0], [0, 1]], name: [[0, 1], [1, 0]]}
    with pytest.raises(InputError, match="among the actions"):
        Kernel(table)
    assert name in Kernel(table, states=[*table]).space.actions[0]
    for data, actions in ({"P": table}, [*table["l"]]), ({"matrices": matrices}, [*matrices]):
        with pytest.raises(InputError, match="among the actions"):
            convert(data)
        assert name in convert(data | {"actions": actions}).space.actions[0]


@pytest.mark.parametrize("said", [{"rows": "actions"}, {"columns": "states"}], ids=str)
def test_metadata_that_transposes_a_reward(write, said):
    paid = {"rewards": [[0, 5], [-1, 7]]}
    with pytest.raises(InputError, match="state first"):
        load_reward(write("r.json", paid | {"metadata": said}), MODEL)
    usual = {"metadata": {"rows": "states", "columns": "actions"}}
    assert load_reward(write("r.json", paid | usual), MODEL)["low"]["work"] == 5


@pytest.mark.parametrize("key", ["actions", "A", "action_names"])
def test_states_actions_and_rewards_could_be_parallel_lists(write, key):
    by_state = {"states": ["low", "high"], "rewards": [5, 7]}
    with pytest.raises(InputError, match="could label its entries"):
        load_reward(write("r.json", by_state | {key: ["wait", "work"]}), MODEL)
    assert load_reward(write("r.json", by_state), MODEL)["high"] == 7


@pytest.mark.parametrize("key", ["objective", "sense"])
@pytest.mark.parametrize("word", ["min", "Minimise", "max", "maximize"])
def test_the_objective_of_a_reward_file_must_agree_with_the_option(run, write, key, word):
    model = write("p.json", {"discount": "0.9", "transitions": TABLE})
    command = "solve", model, "--reward", write("r.json", {key: word, "rewards": {"low": 1}})
    codes = [run(*command, *extra).exit_code for extra in ([], ["--minimize"])]
    assert codes == ([0, 2] if word.startswith("max") else [2, 0])


def test_a_matrix_that_was_only_a_candidate_is_noted(run, write):
    p = write("p.json", {"discount": "0.9", "transitions": TABLE})
    q = write("q.json", {"discount": "0.9", "P": TABLE | {"low": MOVES | {"work": {"low": 1}}}})
    for other in p, q:
        result = run(
            "transform", p, "--matrix", write("L.json", run("recover", p, other, "--json").stdout)
        )
        assert (result.exit_code, "only a candidate" in result.stderr) == (0, other == q)


def test_a_problem_may_have_a_title_but_no_setting():
    assert convert({"problem": "Recycling robot", "P": TABLE}).states == MODEL.states
    for words in "shortest path", "max", "cost minimization":
        with pytest.raises(InputError, match="could change the answer"):
            convert({"problem": words, "objective": "min", "P": TABLE})
