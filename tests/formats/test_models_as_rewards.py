"""Rewards that are read against a model whose order, discount or states they may not share."""

from fractions import Fraction

import pytest

from exactmdp import InputError, convert, load, load_features, load_reward, load_tasks, solve

MATRICES = {"wait": [[1, 0], [1, 0]], "work": [[0, 1], [0, 1]]}
MODEL = {"gamma": "1/2", "states": ["lo", "hi"], "matrices": MATRICES}
NAMED = {"f": {"lo": {"wait": 1}, "hi": {"work": 3}}, "g": {"hi": 1}}
WALK = {1: {"l": [[1, 0, 0, True]], "r": [[1, 2]]}, 2: {"l": [[1, 1]], "r": [[1, 2]]}}
STEPS = [(1, "l", 0, True), (1, "r", 2, False), (2, "l", 1, False), (2, "r", 2, False)]
RECORDS = [dict(zip(("state", "action", "next", "done"), x), probability=1) for x in STEPS]


def thirds(model, reward=None):
    return [3 * x for x in solve(model, reward).values.values()]


@pytest.mark.parametrize("table", [WALK, RECORDS])
def test_a_keyless_target_has_no_place_in_a_list(write, table):
    written = {"gamma": "1/2", "P": table}
    model = load(write("p.json", written))
    with pytest.raises(InputError, match="has no key"):
        load_reward(write("r.json", [0, 5, 0]), model)
    with pytest.raises(InputError, match="has no key"):
        convert(written | {"R": [0, 5, 0]})
    assert thirds(model, load_reward(write("r.json", {1: 5}), model)) == [20, 10, 0]
    placed = written | {"states": [0, 1, 2], "terminal": [0], "R": [0, 5, 0]}
    assert thirds(convert(placed)) == [0, 20, 10]


def test_a_square_list_is_in_doubt_in_every_file(write):
    model, square = convert(MODEL), [[0, 4], [-1, 0]]
    for read, written in [
        (load_reward, square),
        (load_reward, {"R": square}),
        (load_reward, {"states": ["lo", "hi"], "R": square}),
        (load_tasks, {"tasks": {"t": square}}),
        (load_features, {"features": {"t": square}}),
    ]:
        with pytest.raises(InputError, match="either first"):
            read(write("r.json", written), model)
    paid = {"lo": {"work": -1}, "hi": {"wait": 4}}
    assert thirds(model, load_reward(write("r.json", paid), model)) == [4, 14]
    assert thirds(convert(MODEL | {"R": paid})) == [4, 14]
    arrays = convert({"gamma": "1/2", "matrices": [*MATRICES.values()]})
    assert thirds(arrays, load_reward(write("r.json", square), arrays)) == [14, 4]


@pytest.mark.parametrize("read", [load_reward, load_tasks, load_features])
def test_a_model_lends_its_rewards_under_one_set_of_checks(write, read):
    model = convert(MODEL)
    paid = {"R": NAMED["f"]} if read is load_reward else {"features": NAMED}
    path = write("t.json", MODEL | paid | {"gamma": "9/10"})
    with pytest.raises(InputError, match="another discount"):
        read(path, model)
    assert read(path, model, discount="1/2") == read(write("u.json", MODEL | paid), model)
    with pytest.raises(InputError, match="objective"):
        read(write("t.json", MODEL | paid | {"objective": "minimize"}), model)


def test_every_named_reward_is_checked_at_a_terminal_state(write):
    written = {"gamma": "1/2", "P": {"x": {"a": {"y": 1}}, "y": {"stay": {"y": 1}}}}
    lender = written | {"terminal": ["y"], "features": {"f": {"y": 1}, "g": {"x": 1}}}
    with pytest.raises(InputError, match="terminal only in this file"):
        load_tasks(write("t.json", lender), convert(written))


def test_a_repeating_decimal_is_no_product():
    def paying(amount):
        table = {"x": {"a": {"x": 1}}}
        return convert({"gamma": "g", "parameters": {"g": [0, 1]}, "P": table, "R": {"x": amount}})

    for amount in "0.1(6)", "0.(3)", "g + .1 (6)":
        with pytest.raises(InputError, match="repeating decimal"):
            paying(amount)
    assert paying("0.1*(6)").rewards["x"] == paying("0.1(7 - 1)").rewards["x"] == Fraction(3, 5)


@pytest.mark.parametrize("key", [".template", "_base", "defaults"])
def test_a_key_that_holds_shared_rows_is_no_state(key):
    table = {key: {"rest": {"x": 1}}, "x": {"rest": {"x": 1}}}
    with pytest.raises(InputError, match="only hold rows"):
        convert({"P": table})
    assert convert({"P": table, "states": [key, "x"]}).states == (key, "x")
    assert len(convert({"P": table | {"x": {"go": {key: 1}}}}).states) == 2


def test_a_state_that_is_not_terminal_needs_actions():
    states = [{"name": "x", "actions": {"a": {"y": 1}}}, {"name": "y", "terminal": False}]
    with pytest.raises(InputError, match='"y" is not terminal, but has no actions'):
        convert({"states": states})
