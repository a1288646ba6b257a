"""JSON and YAML that could be read as something else, and advice that works when followed."""

import json
from fractions import Fraction as F
from pathlib import Path

import pytest

from exactmdp import InputError, Kernel, convert, load, load_reward, save, solve
from exactmdp.formats.syntax import yaml_files

BY_ACTION = {
    "wait": {"low": ["0.65", "0.35"], "high": ["0.55", "0.45"]},
    "work": {"low": ["0.35", "0.65"], "high": ["0.25", "0.75"]},
}
BY_STATE = {s: {a: BY_ACTION[a][s] for a in BY_ACTION} for s in ("low", "high")}
PUMP = {"discount": "1/2", "transitions": {"pump": {"cheap": {"pump": 1}, "dear": {"pump": 1}}}}
GOAL = {"start": {"go": {"goal": 1}}, "goal": {"go": {"goal": 1}}}


def test_a_square_table_is_refused_until_it_is_settled(run, write):
    path = write("p.json", {"discount": 0.8, "transitions": BY_ACTION})
    with pytest.raises(InputError, match=r'"wait", "work" or "low", "high".*axes="ASS"'):
        load(path)
    assert "--axes ASS" in run("validate", path).stdout
    assert "2 states (low, high)" in run("validate", path, "--axes", "ASS").stdout
    assert load(path, axes="ASS") == Kernel(BY_STATE, "0.8")
    assert load(path, axes="SAS") == Kernel(BY_ACTION, "0.8")


@pytest.mark.parametrize("table", [BY_ACTION, BY_STATE])
@pytest.mark.parametrize("key", [{"states": ["low", "high"]}, {"actions": ["wait", "work"]}, None])
def test_a_key_settles_a_square_table(table, key):
    key = key or {"axes": "ASS" if table is BY_ACTION else "SAS"}
    assert convert({"transitions": table} | key) == Kernel(BY_STATE)


@pytest.mark.parametrize("row", [list, lambda row: dict(enumerate(row))])
def test_numbered_keys_are_states_unless_the_axes_say_otherwise(row):
    table = {0: {0: row([1, 0]), 1: row([0, 1])}, 1: {0: row([1, 0]), 1: row([0, 1])}}
    assert convert(table).row(0, 1) == {"1": 1}
    assert convert(table, axes="ASS").row(0, 1) == {"0": 1}


def test_axes_beside_matrices_are_obeyed_or_refused():
    matrices = [[[1, 0], [0, 1]], [[1, 0], [1, 0]]]
    model = convert({"discount": "0.9", "transitions": matrices, "rewards": [0, 1]}, axes="SAS")
    assert dict(solve(model).values) == {"0": F(90, 19), "1": F(9, 10) * F(90, 19) + 1}
    keyed = {"matrices": dict(enumerate(matrices))}
    with pytest.raises(InputError, match='contradicts "matrices"'):
        convert(keyed, axes="SAS")
    with pytest.raises(InputError, match="axes"):
        convert({"matrices": matrices, "axes": "ASS"}, axes="SAS")


@pytest.mark.parametrize(
    "extra",
    [
        {"values": "cost"},
        {"objective": "average"},
        {"Horizon": 10},
        {"costs": {"pump": 1}},
        {"minimize": True},
        {"maximize": False},
        {"sense": -1},
        {"criterion": "average"},
        {"stepReward": -1},
        {"nterminal": "pump"},
        {"step_reward": "-inf"},
        {"solver": {"gamma": "0.9"}},
        {"extra_transitions": [["pump", "fix", "pump", 1]]},
        {"states": [{"name": "pump", "discount": "0.9"}]},
        {"absorbing_states": ["pump"]},
        {"meta": {"runs": [{"time_horizon": 3}]}},
        {"solver": {"mode": "minimise"}},
        {"states": [{"name": "pump", "holding_cost": 2}]},
        {"actions": [{"name": "cheap", "cost": 1}, {"name": "dear", "cost": 9}]},
    ],
    ids=str,
)
def test_a_key_that_could_change_the_answer_is_refused(extra):
    with pytest.raises(InputError, match=r"could change the answer|Did you mean"):
        convert(PUMP | extra)


def test_keys_that_change_nothing_share_one_note():
    extra = {"name": "cost", "objective": "maximize", "horizon": "infinite", "seed": 0}
    model = convert(PUMP | extra | {"values": "reward", "minimize": False, "run": {"gamma": "1/2"}})
    assert model == convert(PUMP) and len(model.notes) == 1


def test_an_objective_beside_a_reward_is_refused(write):
    with pytest.raises(InputError, match="minimize=True"):
        load_reward(write("r.json", {"rewards": {"pump": 1}, "sense": "min"}), convert(PUMP))


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"states": ["start", {"name": "goal", "terminal": False}]}, "both terminal and not"),
        ({"P": GOAL | {"goal": {"go": {"goal": 1}, "terminal": False}}}, "both terminal and not"),
        ({"actions": {"start": ["go", "wait"]}}, "Make them agree"),
        ({"states": [{"name": "start", "actions": ["wait"]}, "goal"]}, "Make them agree"),
    ],
)
def test_parts_that_disagree_are_refused(extra, cause):
    with pytest.raises(InputError, match=cause):
        convert({"P": GOAL, "terminal": ["goal"]} | extra)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"low": {"a": {"low": 1}}, "Low": {"b": {"low": 1}}}, '"low" and "Low"'),
        ({"1": {"a": {"1.0": 1}}, "1.0": {"b": {"1": 1}}}, '"1" and "1.0"'),
        ({"x": {"a": {"x": 1}}, "*": {"b": {"x": 1}}}, "wildcard"),
        ({"x": {"a": {"x": 1}}, "default": {"b": {"x": 1}}}, "wildcard"),
    ],
)
def test_a_lookalike_is_a_state_only_if_it_is_listed(table, cause):
    with pytest.raises(InputError, match=cause):
        convert(table)
    assert convert({"P": table, "states": list(table)}).states == tuple(table)


def test_a_wildcard_is_an_action_only_if_it_is_listed():
    table = {"x": {"*": {"x": 1}}}
    with pytest.raises(InputError, match="wildcard"):
        convert(table)
    assert convert({"P": table, "actions": ["*"]}).actions["x"] == ("*",)


def test_genotypes_are_distinct_states():
    table = {"AA": {}, "Aa": {"self": {"AA": "1/4", "Aa": "1/2", "aa": "1/4"}}, "aa": {}}
    assert convert(table).states == ("AA", "Aa", "aa")


@pytest.mark.parametrize(
    ("rewards", "cause"),
    [
        ("{x: {a: !!python/object/apply:fractions.Fraction [1, 2]}}", "the tag"),
        ("!cost {x: 1}", 'the tag "!cost"'),
        ("{!state x: 1}", "the tag"),
        ("{x: !!int 010}", "the tag"),
        ("{<<: {x: 1}, <<: {x: 5}}", "appears twice"),
    ],
)
def test_yaml_drops_no_tag_and_no_merge(write, rewards, cause):
    with pytest.raises(InputError, match=cause):
        load(write("p.yaml", f"P: {{x: {{a: {{x: 1}}}}, y: {{}}}}\nR: {rewards}"))


def test_yaml_tags_that_change_nothing_are_read(write):
    text = "!!str null: {a: [!!python/tuple [!!float 1.0, !!str null]]}"
    assert load(write("p.yaml", text)).row("null", "a") == {"null": 1}


def test_states_actions_and_outcomes_may_be_records(write):
    text = """\
discount: 0.5
states:
  - id: dry
    actions:
      - id: water
        outcomes:
          - {next: dry, prob: 1, reward: 2}
"""
    assert solve(load(write("p.yaml", text))).values["dry"] == 4


def test_transitions_under_actions_are_read_once_renamed():
    table = {"water": {"dry": [{"next": "wet", "p": 1}], "wet": [{"next": "wet", "p": 1}]}}
    with pytest.raises(InputError, match='rename it: "matrices" if "water" are actions'):
        convert({"states": ["dry", "wet"], "actions": table})
    assert convert({"states": ["dry", "wet"], "matrices": table}).row("dry", "water") == {"wet": 1}


def test_columns_that_sum_to_one_are_read_as_advised():
    matrix = [["0.25", "1"], ["0.75", "0"]]
    with pytest.raises(InputError, match=r"columns.*Transpose"):
        convert({"matrices": {"go": matrix}})
    model = convert({"matrices": {"go": list(zip(*matrix))}})
    assert model.row(0, "go") == {"0": F(1, 4), "1": F(3, 4)}


@pytest.mark.parametrize("name", ["p.txt", "p", "p.unknown"])
@pytest.mark.parametrize("first", ["2 3 4", "ctmdp", "numStates 2"])
def test_other_tools_formats_are_refused_by_name(write, name, first):
    with pytest.raises(InputError, match=r"not supported\. The formats are \.json"):
        load(write(name, f"{first}\n0 0 0 0.25\n0 0 1 0.75\n1 0 0 1\n"))


def test_a_text_file_with_a_header_is_a_table(write):
    assert load(write("p.txt", "state action next p\nx a x 1\n")).states == ("x",)


def test_an_unknown_extension_is_not_written(tmp_path):
    with pytest.raises(InputError, match=r"\.jsn is not supported"):
        save(convert(PUMP), tmp_path / "p.jsn")
    assert not list(tmp_path.iterdir())


def test_a_read_only_file_is_kept(run, write):
    kept = Path(write("kept.json", "kept"))
    kept.chmod(0o444)
    result = run("convert", write("p.json", json.dumps(PUMP)), "-o", str(kept))
    assert result.exit_code == 2 and "read-only" in result.stderr
    assert kept.read_text() == "kept"


def test_a_given_discount_may_be_a_parameter(write, run):
    write("m.json", {"parameters": {"g": ["1/4", "1/2"]}, "transitions": {"x": {"a": {"x": 1}}}})
    assert str(load("m.json", discount="g").discount) == "g"
    assert load("m.json", discount="1-g", set="g=1/4").discount == 0.75
    write("plain.json", {"x": {"a": {"x": 1}}})
    for name in "m.json", "plain.json":
        assert run("validate", name, "--discount", "h").exit_code == 2


@pytest.mark.parametrize(("start", "indent"), [("", ""), ("transitions:\n", "  ")])
def test_yaml_past_the_state_limit_is_refused_unparsed(write, monkeypatch, start, indent):
    monkeypatch.setattr(yaml_files, "MAX_STATES", 3)
    rows = [f"{indent}s{k}:\n{indent}  go: {{s0: 1}}\n" for k in range(4)]
    assert len(load(write("m.yaml", start + "".join(rows[:3]))).states) == 3
    with pytest.raises(InputError, match="more than 3 states"):
        load(write("m.yaml", start + "".join(rows) + "]"))
