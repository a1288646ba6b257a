"""What a reader does not read is refused, unless it is known to be harmless."""

import numpy as np
import pytest

import exactmdp
from exactmdp import InputError, Kernel, convert, load, load_matrix, load_policy, load_reward, solve

TABLE = {"x": {"go": {"y": 1}}, "y": {"go": {"x": 1}}}
MODEL = {"discount": "0.9", "transitions": TABLE, "rewards": {"x": 1}}
HEADER = "state,action,next,probability,reward"
SQUARE = {0: {0: [1, 0], 1: [0, 1]}, 1: {0: [1, 0], 1: [1, 0]}}


@pytest.mark.parametrize(
    "extra",
    [
        *({"y": 5}, {"y": {"go": 5}}, {"start": {"go": {"x": 1}}}, {"state_order": ["y", "x"]}),
        *({"end": ["y"]}, {"goal": "y"}, {"r_step": -0.04}, {"fees": {"x": 1}}, {"N": 10}),
        {"horizon_type": "finite"},
        {"layout": "ASS"},
        *({"n_states": 3}, {"task": "minimize expected cost"}, {"actions_by_state": {"x": ["go"]}}),
        *({"objective": "maximize total reward"}, {"actions": [{"name": "go", "r": 5}]}),
        *(
            {"states": ["x", {"name": "y", key: x}]}
            for key, x in [("type", "terminal"), ("final", True), ("price", 3), ("b", {"y": 1})]
        ),
    ],
    ids=str,
)
def test_data_under_an_unknown_key_is_refused(extra):
    with pytest.raises(InputError, match="could change the answer"):
        convert(MODEL | extra)


@pytest.mark.parametrize(
    "extra",
    [
        *({"initial": {"x": 0.5, "y": 0.5}}, {"start": "x"}, {"seed": 1}, {"type": "MDP"}),
        *({"objective": "maximise total discounted reward"}, {"discount_note": "from the book"}),
        *({"criterion": "infinite-horizon discounted"}, {"meta": {"gamma": "0.90"}}),
        *({"n_states": 2}, {"metadata": {"N": 10, "goal": "y"}}, {"policy": {"x": "go"}}),
        *({"$schema": "mdp.json"}, {"_comment": "lower is better"}, {"tags": ["toy", "week 3"]}),
        *({"solver": {"method": "value iteration", "tol": 1e-6}}, {"values": [5.3, 4.7]}),
        *({"actions": 1}, {"actions": {"go": "move on"}}, {"actions": [{"name": "go", "doc": ""}]}),
        {"states": ["x", {"name": "y", "x": 0, "pos": {"x": 0, "y": 1}}]},
    ],
    ids=str,
)
def test_remarks_and_metadata_pass(extra):
    assert convert(MODEL | extra) == convert(MODEL)


@pytest.mark.parametrize(
    "extra",
    [
        *(
            {"sign": "negative"},
            {"disabled": "x.go"},
            {"property": "Pmax=? [F y]"},
            {"type": "SSP"},
        ),
        *({"type": "episodic"}, {"time": "continuous"}, {"scale": "lower is better"}),
        *({"values": {"y": 10}}, {"initial_budget": 3}, {"solver": "backward induction"}),
        *({"params": {"slip": 0.1}}, {"Q": TABLE}, {"discount_rate": 0.9}, {"zweck": "billig"}),
    ],
    ids=str,
)
def test_any_other_key_is_refused_and_the_advice_works(extra):
    with pytest.raises(InputError, match="could change the answer") as refusal:
        convert(MODEL | extra)
    moved = {"metadata": extra} if "metadata" in str(refusal.value) else {}
    assert convert(MODEL | moved) == convert(MODEL)


@pytest.mark.parametrize(
    "inner", [{"horizon": 10}, {"sense": "min"}, {"kind": "cost"}, {"order": ["y", "x"]}], ids=str
)
def test_a_setting_is_no_metadata(inner):
    with pytest.raises(InputError, match="could change the answer"):
        convert(MODEL | {"metadata": {"run": inner}})


@pytest.mark.parametrize("actions", [3, {"go": 1}, {"x": "go"}, [{"name": "run"}]], ids=str)
def test_what_actions_says_must_agree_with_the_table(actions):
    with pytest.raises(InputError, match=r"actions|unknown action"):
        convert(MODEL | {"actions": actions})


def test_an_unknown_column_is_refused_until_it_is_left_out(write):
    path = write("p.csv", f"{HEADER},zustand\nx,a,x,1,1,offen\nx,b,x,1,4,gesperrt\n")
    with pytest.raises(InputError, match='columns="_=zustand"'):
        load(path)
    assert load(path, columns="_=zustand").actions["x"] == ("a", "b")


@pytest.mark.parametrize("line", ["steps,10", "N = 10", "# sign: negative", "max steps: 3"])
def test_a_setting_above_a_table_is_judged_as_a_key(write, line):
    table = f"{HEADER}\nx,a,x,1,1\n"
    with pytest.raises(InputError, match="could change the answer"):
        load(write("p.csv", f"{line}\n{table}"))
    kept = f"Note: {line}\nExported,2026-01-01\nTable 3: upkeep\n{table}"
    assert load(write("p.csv", kept)).rewards["x"]["a"]["x"] == 1


def test_a_policy_for_a_horizon_is_not_stationary(run, write):
    model = write("m.json", MODEL)
    write("p.json", run("solve", model, "--json").stdout)
    assert run("evaluate", model, "--policy", "p.json").exit_code == 0
    write("p.json", run("solve", model, "--json", "--horizon", "2").stdout)
    assert "horizon" in run("evaluate", model, "--policy", "p.json").stderr


def test_a_label_is_no_setting():
    table = {"C": {"go": {"loss": 1}}, "loss": {}}
    assert convert({"P": table, "initial": {"C": 1, "loss": 0}}) == Kernel(table)


@pytest.mark.parametrize(
    "extra",
    [
        *({"discount": 0.1}, {"state_rewards": {"y": 2}}, {"terminal": ["y"]}, {"axes": "AS"}),
        *({"default": -1}, {"index": {"x": 1, "y": 0}}),
        {"minimize": True, "states": ["x", "y"], "notes": "costs"},
    ],
    ids=str,
)
def test_a_reward_file_holds_nothing_else_that_counts(write, extra):
    model = convert(MODEL)
    assert load_reward(write("r.json", {"rewards": [1, 2], "discount": 0.9}), model)["y"] == 2
    with pytest.raises(InputError, match="could change the answer"):
        load_reward(write("r.json", {"rewards": [1, 2]} | extra), model)


def test_nor_does_a_policy_or_a_matrix_file(write):
    with pytest.raises(InputError, match="epsilon"):
        load_policy(write("p.json", {"policy": ["go", "go"], "epsilon": 0.1}), convert(MODEL))
    with pytest.raises(InputError, match="inverse"):
        load_matrix(write("l.json", {"L": [[1, 0], [0, 1]], "inverse": True}), convert(MODEL))


@pytest.mark.parametrize(
    "text",
    [
        ",allowed\nx,go,x,1,1,Y\nx,jump,x,1,4,N",
        ",status\nx,go,x,1,1,terminal",
        ",note\nx,a,x,1,1,000\nx,b,x,1,900,fine",
        "\nx,go,x,1,1\n# x is absorbing",
        "\nx,go,x,1,1\n# finite: 10 steps",
        '\n"(0,0)",a,"(0,0)",1,0\n"(0, 0)",b,"(0,0)",1,4',
        *(f"\ns1,a,s1,1,0\n{x},b,s1,1,4" for x in ("s 1", "s01", "s_1", "all other states", ">0")),
    ],
)
def test_a_doubtful_sheet_is_refused(write, text):
    with pytest.raises(InputError, match="could"):
        load(write("p.csv", HEADER + text))


def test_sensible_labels_and_titles_are_read(write):
    rows = "1,bet,2,1,0\n1,all,2,1,0\n2,bet,1,1,0\n2,quit,1,1,0"
    model = load(write("p.csv", f"Low-cost airline example\n{HEADER}\n{rows}"))
    assert model.actions["1"] == ("bet", "all")
    assert len(Kernel({"1_11": {"a": {"11_1": 1}}, "11_1": {"b": {"1_11": 1}}}).states) == 2


def test_only_the_bytes_of_a_saved_sheet_keep_twins(tmp_path):
    path, text = tmp_path / "p.csv", f"{HEADER}\r\nx,a,x,1,0\r\nX,b,x,1,4\r\n"
    path.write_bytes(text.encode())
    assert '"x" and "X"' in load(path).notes[0]
    for other in "\ufeff" + text, text.replace(",b,", ',"b",'), text + "\r\n":
        path.write_bytes(other.encode())
        with pytest.raises(InputError, match='"x" and "X"'):
            load(path)


@pytest.mark.parametrize("read", [Kernel, convert])
@pytest.mark.parametrize("key", ["*", "X", "other", "all_states", "s*", "x, y"])
def test_a_mapping_has_no_wildcards_or_twins(read, key):
    table = TABLE | {key: {"sell": {"x": 1}}}
    with pytest.raises(InputError, match='"states"'):
        read(table)
    assert key in Kernel(table, states=list(table)).states


def test_numbered_keys_of_a_square_table_may_be_actions():
    table = {a: {"low": [1, 0], "high": [0, 1]} for a in (0, 1)}
    with pytest.raises(InputError, match="square"):
        convert(table)
    assert convert(table, axes="ASS").states == ("low", "high")


def test_axes_on_a_square_mapping_are_obeyed_or_refused():
    model = {"states": [0, 1], "P": SQUARE}
    assert (
        convert(model | {"version": 1}, axes="ASS") == convert(model, axes="ASS") != convert(model)
    )
    with pytest.raises(InputError, match="SAS or ASS"):
        convert(model, axes="ATS")
    with pytest.raises(InputError, match="records"):
        convert(model | {"R": {0: {1: 5}}}, axes="ASS")
    records = [{"state": 0, "action": 1, "reward": 5}]
    assert convert(model | {"R": records}, axes="ASS").rewards["0"]["1"] == 5


def test_pairs_are_not_a_grid_of_rewards():
    model = Kernel(SQUARE, "1/2", states=[0, 1])
    with pytest.raises(InputError, match="could be a record"):
        solve(model, [(0, 5), (1, 3)])
    assert model.reward(np.array([[0, 5], [1, 3]]))["1"]["0"] == 1


def test_labels_in_no_order_are_refused():
    with pytest.raises(InputError, match="Pass a list"):
        Kernel.from_matrix([[1], [1]], {"x": {"stay", "go"}})
    with pytest.raises(InputError, match="Pass a list"):
        Kernel.from_matrices({"a": [[1, 0], [0, 1]]}, states={"y": 1, "x": 0})


@pytest.mark.parametrize("name", ["loss", "C"])
def test_a_lone_array_of_costs_is_no_reward(tmp_path, name):
    np.savez(tmp_path / "r.npz", **{name: [1.0, 2.0]})
    with pytest.raises(InputError, match=name):
        load_reward(tmp_path / "r.npz", convert(MODEL))


@pytest.mark.parametrize("bad", [("--axes", "XYZ"), ("--columns", "colour=x")])
def test_a_bad_option_is_not_an_invalid_file(run, write, bad):
    assert run("validate", write("p.json", MODEL), *bad).exit_code == 2


def test_the_papers_notation_and_a_citation_need_no_more_keys():
    rows = {"0": {"a": [1, 0], "b": [0, 1]}, "1": {"a": [1, 0], "b": [1, 0]}}
    model = exactmdp.convert({"transitions": rows, "page": 7, "n_samples": 1000})
    assert model.states == ("0", "1")
    assert model.row("0", "b") == {"1": 1}


@pytest.mark.parametrize(
    "extra",
    [
        *({"parameters": {"H": 10}}, {"parameters": {"T": 10, "step": -1}}),
        *({"params": {"goal": "y"}}, {"problem": "finite horizon, 10 steps"}),
        {"features": {"f": {"x": 1}, "g": {"y": 1}}, "weights": "mixtures"},
        {"states": ["x", {"name": "y", "value": 10}]},
        {"objective": "minimize", "direction": "maximize"},
        {"objective": "minimize", "maximize": True},
    ],
    ids=str,
)
def test_a_setting_is_refused_wherever_it_stands(extra):
    with pytest.raises(InputError, match="could change the answer"):
        convert(MODEL | extra)


def test_what_agrees_with_the_model_passes():
    extra = {"problem": "infinite horizon", "sense": "minimize cost"}
    costs = MODEL | {"objective": "minimize"}
    assert convert(costs | extra) == convert(costs)


def test_features_may_be_lists_in_the_order_of_the_states():
    model = convert(MODEL | {"states": ["y", "x"], "features": {"f": [1, 0], "g": [0, 2]}})
    assert model.features == {"f": {"y": 1, "x": 0}, "g": {"y": 0, "x": 2}}


def test_axes_do_not_order_the_columns_of_an_edge_list(write):
    rows = [[0, 0, 1, 1], [0, 1, 1, 1], [1, 0, 0, 1], [1, 1, 1, 1], [1, 1, 0, 0]]
    path = write("p.csv", "".join(f"{','.join(map(str, row))}\n" for row in rows))
    for source in path, rows:
        with pytest.raises(InputError, match="columns="):
            convert(source, axes="ASS")
        model = convert(source, axes="ASS", columns="action,state,next,probability")
        assert model.row(0, 1) == {"0": 1}
    with pytest.raises(InputError, match="columns="):
        convert({"axes": "ASS", "transitions": rows})


def test_a_side_file_is_read_at_the_values_that_are_set(write):
    model = convert({"transitions": TABLE, "parameters": {"c": [0, 1]}})
    assert load_reward(write("r.json", {"x": "2*c"}), model, set="c=1/4")["x"] == 0.5
    matrix = load_matrix(write("l.json", [["c", "1-c"], [0, 1]]), model, set="c=1/4")
    assert str(matrix[0][1]) == "3/4"
    with pytest.raises(TypeError, match="discont"):
        convert(model, discont=0.3)
