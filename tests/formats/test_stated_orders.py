"""Whatever a JSON or YAML file, or an option, says of its labels and their order is obeyed."""

from collections import defaultdict

import pytest

from exactmdp import (
    InputError,
    Kernel,
    convert,
    infer,
    load,
    load_policy,
    load_reward,
    solve,
    sweep,
)

TABLE = {"a": {"x": {"a": 1}, "y": {"b": 1}}, "b": {"x": {"a": 0.5, "b": 0.5}, "y": {"b": 1}}}
MODEL = Kernel(TABLE, "1/2")
RING = Kernel({s: {a: {(s + a) % 3: 1} for a in range(3)} for s in range(3)}, "1/2")
SQUARE = {0: {0: [1, 0], 1: [0, 1]}, 1: {0: [1, 0], 1: [1, 0]}}


@pytest.mark.parametrize("slip", ["reward:10", "reward: 1,250.50", "done:true"])
def test_a_slip_between_yaml_braces_is_no_empty_key(write, slip):
    with pytest.raises(InputError, match="a key with no value"):
        load(write("p.yaml", f"- {{state: a, action: x, next: a, p: 1, {slip}}}\n"))


@pytest.mark.parametrize(
    "extra",
    [
        {"states": [{"name": "a", "actions": ["move"]}, {"name": "b"}]},
        {"states": [{"name": "a", "actions": "move"}, {"name": "b"}]},
        *({"actions": {"a": ["move"]}}, {"actions": ["move"]}),
    ],
    ids=str,
)
def test_stay_is_an_action_like_any_other(extra):
    table = {"a": {"stay": {"a": 1}, "move": {"b": 1}}, "b": {"move": {"a": 1}}}
    with pytest.raises(InputError, match="stay"):
        convert({"P": table} | extra)


def test_lists_by_successor_follow_the_states_of_their_own_file(write):
    paid = {"states": ["b", "a"], "rewards": {"a": {"x": [0, 10], "y": [0, 10]}}}
    assert solve(MODEL, load_reward(write("r.json", paid), MODEL)).values["a"] == 20


def test_axes_are_obeyed_beside_a_terminal_state():
    by_action = {0: {0: [1, 0, 0], 1: [1, 0, 0]}, 1: {0: [0, 1, 0], 1: [0, 0, 1]}}
    model = convert({"states": [0, 1, 2], "terminal": [2], "P": by_action}, axes="ASS")
    assert (model.row(0, 1), model.row(1, 0)) == ({"1": 1}, {"0": 1})


def test_axes_that_could_apply_are_never_passed_over():
    rows = {0: {0: {1: 1}, 1: {0: 1}}, 1: {0: {0: 1}, 1: {1: 1}}}
    with pytest.raises(InputError, match="SAS or ASS"):
        convert(rows, axes="ATS")
    matrices = {a: list(x.values()) for a, x in SQUARE.items()}
    with pytest.raises(InputError, match="contradicts"):
        convert({"states": [0, 1], "matrices": matrices}, axes="SAS")


def test_a_list_of_rewards_needs_one_order_of_actions():
    with pytest.raises(InputError, match="order the actions differently"):
        convert({"P": TABLE, "actions": {s: ["y", "x"] for s in "ab"}, "R": [[5, 0], [5, 0]]})


@pytest.mark.parametrize(
    "extra",
    [
        *({"id": [2, 0, 1]}, {"metadata": {"states": [2, 0, 1]}}, {"risk_aversion": 2}),
        *({"metadata": {"state_index": {2: 0, 0: 1}}}, {"metadata": {"action_order": [1, 0, 2]}}),
    ],
    ids=str,
)
def test_an_order_is_no_remark(write, extra):
    with pytest.raises(InputError, match="could change the answer"):
        load_reward(write("r.json", {"reward": [10, 0, 1]} | extra), RING)


def test_square_lists_are_records_if_their_columns_are_named(write):
    counts = [[0, 0, 0, 3], [0, 0, 1, 1], [1, 0, 0, 2], [1, 0, 1, 2]]
    with pytest.raises(InputError, match="records or one square matrix"):
        convert(counts, normalize=True)
    assert len(convert(counts, normalize=True, columns="state,action,next,p").states) == 2
    assert len(convert([counts], normalize=True).states) == 4
    path = write("r.json", [[0, 1, 5], [1, 0, 3], [1, 2, 1]])
    assert load_reward(path, RING, columns="state,action,reward")["1"] == {"0": 3, "1": 0, "2": 1}


def test_pairs_are_no_rewards_beside_matrices():
    swap = [[0, 1], [1, 0]]
    with pytest.raises(InputError, match="could be a record"):
        convert({"states": [1, 2], "matrices": dict.fromkeys("xyz", swap), "R": [[1, -5], [2, 7]]})


def test_the_integers_of_a_policy_file_could_be_positions(write):
    model = Kernel({s: {a: {s: 1} for a in (-1, 0, 1)} for s in "ab"})
    with pytest.raises(InputError, match="positions"):
        load_policy(write("p.json", [1, 1]), model)
    assert load_policy(write("p.json", [2, 0, 1]), RING)["0"] == "2"


def test_a_model_that_serves_as_a_reward_must_pose_the_same_problem(write):
    path = write("r.json", {"P": TABLE, "R": {"a": 1}, "discount": 0.9})
    with pytest.raises(InputError, match="another discount"):
        load_reward(path, MODEL)
    assert load_reward(path, MODEL, discount="1/2")["a"] == 1
    with pytest.raises(InputError, match="terminal only in this file"):
        load_reward(write("r.json", {"P": TABLE | {"b": {}}, "R": {"a": 1}}), MODEL)


def test_flags_by_position_need_the_order_of_the_states():
    edges = [[1, "x", 2, 1], [2, "x", 3, 1], [3, "x", 3, 1]]
    model = {"terminal": [False, False, True], "P": edges}
    with pytest.raises(InputError, match='needs a "states" list'):
        convert(model)
    assert convert(model | {"states": [1, 2, 3]}).terminal == {"3"}


ENDLESS = {"a": {"x": {"g": 1}, "y": {"a": 1}}, "g": {"x": {"g": 1}}}


@pytest.mark.parametrize("rule", [(), ("--terminal-reward", "once")])
def test_the_ends_of_either_model_count_for_a_reward(run, write, rule):
    files = write("p.json", {"P": ENDLESS}), write("q.json", {"P": ENDLESS, "ends": ["g"]})
    reward = "--reward", write("r.json", {"g": {"x": 10}}), "--discount", "1/2", *rule
    assert [run("compare", *pair, *reward).exit_code for pair in (files, files[::-1])] == [2, 2]


def test_a_model_that_serves_as_a_reward_does_not_lose_its_ends(write):
    path = write("r.json", {"P": ENDLESS, "ends": ["g"], "R": {"g": 10}})
    with pytest.raises(InputError, match="terminal only in this file"):
        load_reward(path, Kernel(ENDLESS, "1/2"))


def test_paying_once_must_have_something_to_pay():
    table = {"a": {"x": [(1, "b", None, True)]}, "b": {"x": {"c": 1}}, "c": {"x": {"b": 1}}}
    model = Kernel(table, "1/2")
    with pytest.raises(InputError, match="nothing to pay once"):
        solve(model, {"b": 10}, terminal_reward="once")
    assert solve(model, {"__end__": 10}, terminal_reward="once").values["a"] == 5
    with pytest.raises(InputError, match="no state is terminal"):
        infer(lambda reward: {}, like=Kernel(ENDLESS, "1/2"), terminal_reward="once")


def test_rewards_beside_matrices_could_have_the_action_first():
    matrices = {0: [[1, 0], [0, 1]], 1: [[0, 1], [1, 0]]}
    with pytest.raises(InputError, match="either first"):
        convert({"matrices": matrices, "R": {0: {0: [0, 0], 1: [0, 5]}, 1: {0: [0, 1], 1: [0, 0]}}})
    table = {0: {0: {1: 1}, 1: {2: 1}}, 1: {0: {2: 1}, 1: {0: 1}}}
    with pytest.raises(InputError, match="either first"):
        convert({"axes": "ASS", "states": 3, "terminal": [2], "P": table, "R": {0: {1: 10}}})


def test_axes_are_obeyed_or_refused_where_a_terminal_state_is_not_listed():
    table = {0: {0: [[1, 1, 0]], 1: [[1, 2, 10, True]]}, 1: {0: [[1, 0, 1]], 1: [[1, 0, 2]]}}
    assert solve(convert(table, axes="ASS", discount="1/2")).values["1"] == 10
    table = {a: {"low": [1, 0, 0], "high": [0, 0, 1]} for a in ("wait", "work", "rest")}
    with pytest.raises(InputError, match="another length"):
        convert(table, axes="ASS")


def test_listed_roles_apply_under_a_key(write):
    rows, roles = [[0, 1, 5], [1, 2, 3], [2, 0, 4]], "state,action,reward"
    assert load_reward(write("r.json", {"R": rows}), RING, columns=roles)["1"]["2"] == 3
    table = {s: {a: {s: 1} for a in range(3)} for s in range(3)}
    assert convert({"P": table, "R": rows}, columns=roles).rewards["1"]["1"] == 0
    path = write("p.json", {"policy": [[1, 0], [0, 1]]})
    assert load_policy(path, convert(SQUARE), columns="state,action") == {"0": "1", "1": "0"}


@pytest.mark.parametrize("actions", [{"y": "Work", "x": "Idle"}, dict.fromkeys("ab", ("y", "x"))])
def test_any_stated_order_of_actions_is_kept(actions):
    assert convert({"P": TABLE, "actions": actions}).actions["a"] == ("y", "x")


@pytest.mark.parametrize(
    "inner",
    [
        {"env": {"horizon": 3}},
        {"b": {"terminal": True}},
        {"type": "finite-horizon"},
        {"b": 0, "a": 1},
    ],
    ids=str,
)
def test_a_setting_is_found_at_any_depth_of_metadata(inner):
    with pytest.raises(InputError, match="could change the answer"):
        convert({"P": TABLE, "metadata": inner})


def test_a_lone_record_does_not_overrule_a_flag():
    edges = [{"s": "a", "a": "x", "to": "b", "p": 1}, {"s": "b"}]
    with pytest.raises(InputError, match="both terminal and not"):
        convert({"terminal": {"b": False}, "P": edges})


def test_a_gamma_that_nothing_uses_is_not_swept_for_the_discount():
    model = {"P": TABLE, "R": {"a": 1}, "discount": "0.9", "parameters": {"gamma": [0, 1]}}
    with pytest.raises(InputError, match='uses "gamma"'):
        sweep(convert(model), over="gamma")
    assert sweep(convert(model | {"discount": "gamma"}), over="gamma").over == "gamma"


def test_a_default_row_under_matrices_is_not_dropped():
    reset = defaultdict(lambda: {"a": 1}, a={"a": 1})
    with pytest.raises(InputError, match="defaultdict"):
        convert({"matrices": {"wait": {"a": {"b": 1}, "b": {"b": 1}}, "reset": reset}})


@pytest.mark.parametrize(
    "layout", ["action_state", "action_by_state", "AxS", "actions x states", "AS"]
)
def test_axes_in_one_word_are_no_metadata(write, layout):
    paid = {"rewards": [[1, 2], [3, 4]]}
    with pytest.raises(InputError, match="could change the answer"):
        load_reward(write("r.json", paid | {"metadata": {"layout": layout}}), MODEL)
    usual = paid | {"metadata": {"layout": "state_action"}}
    assert load_reward(write("r.json", usual), MODEL)["a"]["y"] == 2


def test_large_integers_of_a_policy_file_could_be_positions(write):
    with pytest.raises(InputError, match="positions"):
        load_policy(write("p.json", [100]), Kernel({"x": {a: {"x": 1} for a in range(1, 102)}}))


def test_a_matrix_is_no_start():
    with pytest.raises(InputError, match="P0"):
        convert({"P": TABLE, "P0": [[0, 1], [1, 0]]})


def test_a_witness_has_no_other_keys(write):
    witness = {"reward": {"a": 1}, "state": "a", "first": ["x"], "second": ["y"]}
    assert load_reward(write("r.json", witness), MODEL)["a"] == 1
    with pytest.raises(InputError, match="horizon"):
        load_reward(write("r.json", witness | {"horizon": 3}), MODEL)


def test_a_witness_in_yaml_keeps_its_objective(write):
    path = write("w.yaml", "{reward: {a: -1}, state: a, first: [x], second: [y], minimize: true}")
    with pytest.raises(InputError, match="gains or costs"):
        load_reward(path, MODEL)
    assert load_reward(path, MODEL.replace(minimize=True))["a"] == -1


def test_a_witness_holds_at_its_own_values_of_the_parameters(write):
    model = Kernel(TABLE, "1/2", parameters={"t": [0, 1]})
    witness = {"reward": {"a": 1}, "first": ["x"], "second": ["y"], "parameters": {"t": "1/2"}}
    with pytest.raises(InputError, match="t=1/2"):
        load_reward(write("w.json", witness), model.subs(t="9/10"))
    assert load_reward("w.json", model.subs(t="1/2"))["a"] == 1


def test_a_list_of_matrices_puts_square_rewards_in_doubt_too():
    with pytest.raises(InputError, match="either first"):
        convert({"matrices": [[[1, 0], [0, 1]], [[0, 1], [0, 1]]], "R": {0: {1: 2}, 1: {0: 3}}})


@pytest.mark.parametrize(
    "labels",
    [
        *("0.25 0.5 0.75", "1.25 1.5 1.75", "b=0.25 b=0.5 b=0.75", ".25 .5 .75", "1/4 1/3 1/2"),
        *("-0.3 -0.2 -0.1", "x=-3 x=-2 x=-1", "\u22123 \u22122 \u22121", "1e-07 1e-06 1e-05"),
    ],
)
def test_the_last_digits_of_a_number_give_no_order(tmp_path, labels):
    states = tuple(labels.split())
    rows = "".join(f"{x},go,{x},1\n" for x in states)
    (path := tmp_path / "m.csv").write_text(f"state,action,next,probability\n{rows}", "utf-8")
    for model in load(path), convert({x: {"go": {x: 1}} for x in states}):
        assert model.states == states
        assert model.reward([1, 2, 3]).to_dict() == dict(zip(states, [1, 2, 3]))


@pytest.mark.parametrize("prefix", ["s-", "No.", "s_", "room 1-"])
def test_a_prefix_may_end_in_a_mark(tmp_path, prefix):
    rows = "".join(f"{prefix}{k},go,{prefix}{k},1\n" for k in (10, 2))
    (path := tmp_path / "m.csv").write_text(f"state,action,next,probability\n{rows}")
    assert load(path).states == (f"{prefix}2", f"{prefix}10")


def test_rewards_without_probability_have_no_average():
    for paid in (7, 9), (9, 7):
        outcomes = [(1, "a", 1), *((0, "b", r) for r in paid)]
        model = convert({"a": {"go": outcomes}, "b": {"go": [(1, "b", 0)]}})
        assert model.rewards["a"]["go"] == {"a": 1}
