"""Whatever says that the action comes first is obeyed or refused, and never passed over."""

from fractions import Fraction

import pytest

from exactmdp import (
    InputError,
    convert,
    load,
    load_all,
    load_matrix,
    load_policy,
    load_reward,
    save,
    solve,
)

ROLES = "action,state,next,probability"
EDGES = [[a, s, a, 1] for a in (0, 1) for s in (0, 1)]
RECORDS = [dict(zip(ROLES.split(","), edge)) for edge in EDGES]
NESTED = {a: {s: {a: 1} for s in (0, 1)} for a in (0, 1)}
ARRAY = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]]
TEXT = "".join(f"{a},{s},{a},1\n" for a, s, _, _ in EDGES)


@pytest.mark.parametrize(
    ("model", "options"), [({"P": RECORDS, "axes": "ASS"}, {}), ({"P": EDGES}, {"columns": ROLES})]
)
def test_an_edge_list_with_the_action_first(write, model, options):
    model = model | {"gamma": "1/2"}
    for square in {0: {1: 5}}, [[0, 5], [0, 0]]:
        with pytest.raises(InputError, match="either first"):
            convert(model | {"R": square}, **options)
    with pytest.raises(InputError, match="either first"):
        load_reward(write("r.json", {0: {1: 5}}), convert(model, **options))
    paid = [{"state": 1, "action": 0, "reward": 5}]
    assert solve(convert(model | {"R": paid}, **options)).values["1"] == Fraction(20, 3)


def test_a_csv_file_with_the_action_first(write):
    with pytest.raises(InputError, match="either first"):
        load_reward(write("r.json", {0: {1: 5}}), load(write("p.csv", TEXT), columns=ROLES))


@pytest.mark.parametrize("columns", [ROLES, "action,state", {"action": 0, "state": 1}])
@pytest.mark.parametrize("table", [NESTED, ARRAY])
def test_roles_cannot_order_transitions(write, table, columns):
    path = write("p.json", {"P": table, "axes": "SAS"})
    with pytest.raises(InputError, match="cannot order"):
        load(path, columns=columns)
    with pytest.raises(InputError, match="cannot order"):
        convert({"P": table}, columns=columns, axes="SAS")
    assert convert({"P": table}, axes="ASS").row("0", "1") == {"1": 1}
    assert load(path, columns="state=From").row("0", "1") == {"0": 1}


@pytest.mark.parametrize(
    ("read", "data", "columns"),
    [
        (load_reward, {0: {1: 5}}, "action,state,reward"),
        (load_reward, {"rewards": [[0, 5], [0, 0]]}, "action,state,reward"),
        (load_reward, {"P": NESTED, "R": {0: {1: 5}}}, ROLES),
        (load_reward, {0: 5}, "next,reward"),
        (load_policy, {0: 1, 1: 1}, "action,state"),
        (load_policy, {"policy": [[0, 1], [1, 0]]}, "action,state,probability"),
    ],
)
def test_roles_cannot_order_other_files(write, read, data, columns):
    path, model = write("x.json", data), convert({"P": NESTED})
    with pytest.raises(InputError, match="cannot order"):
        read(path, model, columns=columns)
    assert read(path, model, columns="probability=W") == read(path, model)


def test_roles_for_another_file(run, write):
    model = convert({"P": NESTED, "gamma": "1/2", "R": {0: 1}})
    save(model, saved := write("s.json", ""))
    assert load(saved, columns=ROLES) == model
    assert load_reward(saved, model, columns=ROLES)["0"] == 1
    result = write("o.json", run("solve", saved, "--json").stdout)
    assert load_policy(result, model, columns=ROLES) == load_policy(result, model)
    paths = write("p.json", {"P": NESTED}), write("p.csv", TEXT)
    assert len(load_all(paths, columns=ROLES)) == 2


def test_state_rewards_beside_keys_that_descend():
    model = {"P": {s: {"a": {s: 1}} for s in (1, 0)}, "state_rewards": [5, 7]}
    with pytest.raises(InputError, match="do not ascend"):
        convert(model)
    assert convert(model | {"states": [1, 0]}).rewards["1"] == 5


@pytest.mark.parametrize("key", ["P", "matrices"])
def test_actions_as_records_beside_an_array(key):
    model = {key: ARRAY, "actions": [{"name": "l", "description": "left"}, {"name": "r"}]}
    assert convert(model, axes="ASS").row("0", "r") == {"1": 1}
    with pytest.raises(InputError, match="cost"):
        convert(model | {"actions": [{"name": "l", "cost": 3}, {"name": "r"}]}, axes="ASS")


def test_roles_cannot_order_a_matrix(run, write):
    save(model := convert({"P": NESTED, "gamma": "1/2"}), saved := write("s.json", ""))
    for path in write("l.json", [[0, 1], [0, 1]]), write("l.csv", "0,1\n0,1\n"):
        with pytest.raises(InputError, match="cannot order"):
            load_matrix(path, model, columns="next,state")
        assert load_matrix(path, model, columns="state=From")[0][1] == 1
    result = write("o.json", run("recover", saved, saved, "--json").stdout)
    assert load_matrix(result, model, columns=ROLES)[0][0] == 1


@pytest.mark.parametrize("table", [NESTED, NESTED | {1: {0: {0: 1}}}])
def test_a_saved_archive_passes(write, table):
    save(model := convert({"P": table, "gamma": "1/2"}), saved := write("s.npz", ""))
    assert load(saved, columns=ROLES) == model
