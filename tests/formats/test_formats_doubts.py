"""Files that could be read in two ways, and the bulk paths that must agree with the general one."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

import exactmdp
from exactmdp import InputError


@pytest.mark.parametrize("reward", [123456789012.34, 10000000000000.2, np.float32(123456.7)])
def test_a_large_reward_is_not_taken_for_a_short_fraction(reward, tmp_path):
    table = {"a": {"x": [1 / 3, 2 / 3]}, "b": {"x": [0, 1]}}
    assert exactmdp.Kernel(table, rewards={"a": reward}).rewards["a"] == Fraction(str(reward))
    path = tmp_path / "p.json"
    path.write_text(json.dumps({"P": table, "R": {"a": str(reward), "b": 100 / 3}}))
    assert dict(exactmdp.load(path).rewards) == {"a": Fraction(str(reward)), "b": Fraction(100, 3)}


@pytest.mark.parametrize(
    "fix", [{"worn": [1, 0]}, {"worn": [1, 0], "good": [1, 0]}], ids=["ragged", "reordered"]
)
def test_list_rows_need_states_where_the_actions_order_them_differently(fix):
    matrices = {"fix": fix, "run": {"good": ["0.9", "0.1"], "worn": [0, 1]}}
    with pytest.raises(InputError, match='Add a "states" list'):
        exactmdp.convert({"matrices": matrices})
    model = exactmdp.convert({"matrices": matrices, "states": ["good", "worn"]})
    assert model.row("worn", "fix") == {"good": 1}


def test_ragged_actions_that_agree_on_the_order_need_no_states():
    matrices = {"run": {"good": ["0.9", "0.1"], "worn": [0, 1]}, "fix": {"worn": [1, 0]}}
    assert exactmdp.convert({"matrices": matrices}).row("worn", "fix") == {"good": 1}


def test_a_list_of_rewards_is_refused_where_the_order_of_actions_is_in_doubt():
    rewards = [[1, 2], [2, 4]]
    keyed = {action: {"a": {"a": 1}, "b": {"a": 1}} for action in "uv"}
    with pytest.raises(InputError, match="order the actions differently"):
        exactmdp.convert({"matrices": keyed, "actions": ["v", "u"], "rewards": rewards})
    numbered = {"matrices": {action: [[1, 0], [1, 0]] for action in "10"}, "rewards": rewards}
    with pytest.raises(InputError, match="numbered actions do not ascend"):
        exactmdp.convert(numbered)
    assert exactmdp.convert(numbered | {"actions": [0, 1]}).rewards["0"] == {"0": 1, "1": 2}


def test_a_misspelt_key_that_names_the_terminal_state_is_refused():
    table = {"0": {"x": {"g": 1}}, "g": {"x": {"g": 1}}}
    with pytest.raises(InputError, match='Did you mean "terminal"'):
        exactmdp.convert({"P": table, "termnal": "g"})
    assert not exactmdp.convert({"P": table, "start": "g", "n_states": "2"}).terminal


def test_a_field_that_is_misspelt_in_one_record_is_refused():
    edge = {"from": "a", "to": "a", "p": 1}
    with pytest.raises(InputError, match='Did you mean "reward"'):
        exactmdp.convert([edge | {"action": "x", "reward": 2}, edge | {"action": "y", "rewad": 3}])


@pytest.mark.parametrize("seed", range(20))
def test_an_edge_list_reads_the_same_with_and_without_a_column_of_unset_flags(seed, tmp_path):
    rng = random.Random(seed)
    rewards = ["0", "-2", "1.125", "0.125", "-7/3", "1e2", "35%", "007", "12.5", "1234.567"]
    lines = [
        f"{state},{action},{successor},{p},{rng.choice(rewards)}"
        for state in range(4)
        for action in rng.sample(["x", "y", "terminal"], rng.randint(1, 3))
        for successor, p in zip(
            rng.sample(range(4), 3), rng.choice([["1", "0"], ["1/3", "2/3"], [repr(1 / 3)] * 3])
        )
    ]
    rng.shuffle(lines)
    plain, flagged = tmp_path / "plain.csv", tmp_path / "flagged.csv"
    plain.write_text("\n".join(["s,a,to,p,r", *lines]))
    flagged.write_text("\n".join(["s,a,to,p,r,done", *(f"{line},false" for line in lines)]))
    first, second = exactmdp.load(plain), exactmdp.load(flagged)
    assert first == second
    assert first.space == second.space


@pytest.mark.parametrize(
    "text",
    ['s,a,to,p\na,x,a,"1,250"\na,x,b,750\nb,x,b,1\n', "s;a;to;p\na;x;a;1.250\na;x;b;750\nb;x;b;1"],
)
def test_a_count_with_a_thousands_mark_is_not_taken_for_a_decimal(text, tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text(text)
    with pytest.raises(InputError, match="could be a decimal or 1250"):
        exactmdp.load(path, normalize=True)


def test_counts_with_thousands_marks_are_read_where_the_file_settles_them(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text('s,a,to,p,r\na,x,a,"1,250",0.5\na,x,b,750,0\nb,x,b,1,0\n')
    assert exactmdp.load(path, normalize=True).probability("a", "x", "a") == Fraction(5, 8)


def test_a_set_gives_no_order_of_states():
    with pytest.raises(InputError, match="no order"):
        exactmdp.Kernel({"a": {"x": [1, 0]}, "b": {"x": [1, 0]}}, states={"a", "b"})


def test_closed_standard_input_is_bad_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(InputError, match="closed"):
        exactmdp.load("-")


def test_an_unknown_label_is_reported_with_the_true_number_of_known_ones():
    table = {f"s{i}": {"x": {"s0": 1}} for i in range(3000)}
    with pytest.raises(InputError, match="and 2992 more"):
        exactmdp.Kernel(table, rewards={"goal": 1})


@pytest.mark.parametrize("odd", ["0.25", ".25", "0.5/2", "25.0%"])
def test_a_few_decimals_among_many_different_fractions_keep_their_values(odd):
    table = {s: {"x": {0: f"1/{s + 2}", 1: f"{s + 1}/{s + 2}"}} for s in range(2500)}
    table[7]["x"] = {0: odd, 1: "0.75"}
    model = exactmdp.Kernel(table)
    expected = [Fraction(1, 4 if s == 7 else s + 2) for s in range(2500)]
    assert [model.probability(s, "x", 0) for s in range(2500)] == expected
    table[7]["x"][0] = "0.2.5"
    with pytest.raises(InputError, match="not a number"):
        exactmdp.Kernel(table)


SWAP = {"x": {"go": {"y": 1}, "stay": {"x": 1}}, "y": {"go": {"x": 1}, "stay": {"y": 1}}}
BY_ACTION = {"a": [[1, 0], [0.5, 0.5]], "b": [[0.25, 0.75], [0, 1]]}
UNORDERED = {"a": {"y": {"y": 1}, "x": {"y": 1}}, "b": {"x": {"x": 1}, "y": {"x": 1}}}
ABSORBED = {"x": {"a": {"y": 1}}, "y": {"a": {"y": 1}}}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"actions": ["stay", "go"], "P": SWAP, "R": [[1, 0], [1, 0]]}, "order the actions"),
        ({"axes": "ASS", "P": SWAP}, '"axes" contradicts'),
        ({"axes": "SAS", "states": ["x", "y"], "matrices": BY_ACTION}, '"axes" contradicts'),
        ({"s_indices": [0, 1], "P": SWAP}, "one stack of rows"),
        ({"transitions": ABSORBED, "ends": {"y": False}}, "expected a list"),
        ({"P": ABSORBED | {"y": {"a": [[0.5, "y"]]}}, "terminal": ["y"]}, "does not sum to 1"),
        ({"P": ABSORBED | {"y": {"a": [[4, "y"], [-3, "y"]]}}, "terminal": ["y"]}, "not sum to 1"),
        ({"matrices": UNORDERED, "rewards": {"x": {"b": [1, 2]}}}, "order of a list is in doubt"),
    ],
)
def test_a_key_that_contradicts_the_table_is_not_passed_over(document, cause):
    with pytest.raises(InputError, match=cause):
        exactmdp.convert(document)


def test_a_reward_file_follows_the_models_list_of_actions():
    model = exactmdp.convert({"actions": ["stay", "go"], "P": SWAP, "axes": "SAS"})
    assert model.reward([[1, 0], [1, 0]])["x"] == {"stay": 1, "go": 0}
