"""What a user takes out of one object and passes to another call keeps its meaning."""

import pickle
from fractions import Fraction

import pytest

from exactmdp import (
    InputError,
    Kernel,
    certify,
    compare,
    compose,
    determinant,
    example,
    from_arrays,
    gridworld,
    identify,
    invert,
    load_matrix,
    recover,
    regret,
    solve,
    transform,
    verify,
)
from exactmdp.formats.matrix_files import matrix_with_notes
from exactmdp.model.family_reading import read_family

T = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"y": 1}, "b": {"x": 1}}}


def test_the_costs_of_a_family_stay_costs():
    costs = {"x": 1, "y": 5}
    C = Kernel(T, "1/2", objective="minimize", rewards=costs)
    tasks = read_family([C], tasks={"t": costs})
    features = read_family([C], features={"f": costs}, base=costs)
    again = read_family([C], tasks=tasks), read_family([C], features=features)
    members = [x.rewards[0] for x in (tasks, features, *again)]
    for cost in (*members, features.base, again[1].base, features.reward_at([0])):
        for form in (cost, cost.to_dict(), cost.as_written()):
            assert dict(form) == costs
            assert dict(solve(C, form).values) == {"x": 2, "y": 6}
            assert C.with_rewards(form) == C


@pytest.mark.parametrize("paid", [10, {"stay": 10}, {"stay": {"g": 10}}])
def test_a_reward_that_pays_once_shows_what_was_written(paid):
    G = Kernel({"s": {"go": {"g": 1}}, "g": {}}, "1/2")
    written, rule = {"g": paid}, {"terminal_reward": "once"}
    features = read_family([G], features={"features": {"f": written}}, **rule)
    for reward in (
        G.reward(written, "once"),
        solve(G, written, **rule).reward,
        read_family([G], tasks={"tasks": {"t": written}}, **rule).rewards[0],
        features.rewards[0],
        features.reward_at([1]),
    ):
        assert reward.to_dict()["g"] == paid
        assert "10" in str(reward) and "paid once at g" in str(reward)
        assert solve(G, reward).values["g"] == 10
        assert solve(G, reward.to_dict(), **rule).values["g"] == 10


def test_the_weights_of_a_member_are_read():
    family = read_family([Kernel(T, "1/2")], features=[{"x": 1}, {"y": 1}], base={"x": 1})
    assert dict(family.reward_at({0: 5, 1: 7})) == {"x": 6, "y": 7}
    assert dict(family.reward_at({"1": 7})) == {"x": 1, "y": 7}
    assert dict(family.reward_at([0.1, 1 / 3])) == {"x": Fraction(11, 10), "y": Fraction(1, 3)}
    for wrong in ([5], [5, 7, 0], {"z": 1}, "57"):
        with pytest.raises(InputError):
            family.reward_at(wrong)


def test_the_advice_on_a_reward_that_pays_once_works():
    G = Kernel({"s": {"go": {"g": 1}}, "g": {}}, "1/2")
    moving = Kernel({"s": {"go": {"g": 1}}, "g": {"stay": {"s": 1}}}, "1/2")
    reward = G.reward({"g": 10}, "once")
    with pytest.raises(InputError, match=r"reward\.as_written\(\)"):
        solve(G, reward, terminal_reward="forever")
    assert solve(G, reward.as_written(), terminal_reward="forever").values["g"] == 20
    with pytest.raises(InputError, match=r"reward\.as_written\(\)"):
        solve(moving, reward)
    assert solve(moving, reward.as_written()).values["g"] == Fraction(40, 3)


@pytest.mark.parametrize("what", ["tasks", "features"])
@pytest.mark.parametrize("name", ["terminal_mask", "expertPolicy", "true_weights", "weight_ranges"])
def test_a_setting_is_no_member_of_a_bare_family(what, name):
    M, table = Kernel(T, "1/2"), {"lightweight": {"x": 1}, name: [0, 1]}
    with pytest.raises(InputError, match=name):
        read_family([M], **{what: table})
    assert read_family([M], **{what: {what: table}}).names == ("lightweight", name)


def reordered(P):
    table = {x: {a: dict(P.row(x, a)) for a in P.actions[x]} for x in reversed(P.states)}
    return Kernel(table, P.discount, states=list(table), parameters=P.parameters)


def test_a_labelled_matrix_is_matched_by_label():
    P, Q = example("3.9-p").with_rewards(None), example("3.9-q").with_rewards(None)
    L, back = recover(P, Q).L, compare(reordered(Q), P).L
    by_label = {1: {0: "1/5", 1: "4/5"}, 0: {1: "-1/10", 0: "11/10"}}
    for matrix in (L, pickle.loads(pickle.dumps(L)), compare(P, Q).L, by_label, invert(back)):
        assert transform(P, matrix) == transform(reordered(P), matrix) == Q
        assert transform(reordered(Q), matrix, inverse=True) == P
        assert transform(reordered(P), compose(L, compose(back, matrix))) == Q
        assert determinant(matrix) == Fraction(9, 10)
    assert transform(reordered(Q), compare(P, Q).L_inverse) == P
    other = P.rename({0: "x"})
    with pytest.raises(InputError, match=r"pass list\(\)"):
        transform(other, L)
    assert transform(other, list(L)) == Q.rename({0: "x"})
    for wrong in ({0: {0: 1}}, {0: {0: 1}, 1: {2: 1}}, {0: [1, 0], 1: [0, 1]}):
        with pytest.raises(InputError):
            transform(P, wrong)


def test_a_matrix_of_expressions_is_matched_by_label():
    P, Q = (
        Kernel({"x": {"a": row}, "y": {"a": {"y": 1}}}, "1/2", parameters={"p": [0, 1]})
        for row in ({"x": "p", "y": "1 - p"}, {"y": 1})
    )
    for L in (recover(P, Q).L, compare(P, Q).L):
        assert transform(reordered(P), L).subs(p="1/3") == Q.subs(p="1/3")


def test_ranges_are_read_as_a_model_reads_them():
    floats = Kernel({"x": {"a": [1 / 3, 2 / 3]}, "y": {}}, "1/2")
    for kernel in (
        floats.with_parameters({"p": [0, "0.14285714285714285"]}),
        Kernel(T).with_parameters({"p": [0, 1 / 7]}),
        gridworld("S.G", slip="p", parameters={"p": [0, 1 / 7]}),
    ):
        assert kernel.parameters["p"].high == Fraction(1, 7)
        assert any("as 1/7" in note for note in kernel.notes)


def test_a_mask_of_terminal_states_is_called_one():
    with pytest.raises(InputError, match="mask"):
        Kernel({0: {"a": {1: 1}}, 1: {"a": {2: 1}}, 2: {}}, terminal=[0, 0, 1])
    with pytest.raises(InputError, match="mask"):
        from_arrays([[[0, 1, 0], [0, 0, 1], [0, 0, 1]]], terminal=[0, 0, 1])


def test_the_rule_is_part_of_a_reward():
    G = Kernel({"s": {"go": {"g": 1}}, "g": {}}, "1/2")
    once, forever = (G.reward({"g": 10}, rule) for rule in ("once", "forever"))
    assert once != forever and once == G.reward([0, 10], "once") == {"s": 0, "g": 10}
    with pytest.raises(InputError, match="cannot apply"):
        regret(G, G, terminal_reward="once")
    assert regret(G, G, terminal_reward="forever").upper == 0


def test_a_switch_is_never_text():
    M = Kernel(T, "1/2", rewards={"x": 1})
    for call in (
        lambda: transform(M, [[1, 0], [0, 1]], inverse="False"),
        lambda: identify(M, dimension="False"),
        lambda: compare(M, M, all_discounts="False"),
        lambda: solve(M, actions_only="False"),
    ):
        with pytest.raises(InputError, match="True or False"):
            call()


def test_verify_refuses_options_that_no_file_takes():
    M = Kernel(T, "1/2", rewards={"x": 1})
    for options in ({"reward_structure": "time"}, {"snap": "0.01"}, {"set": "p=1"}):
        with pytest.raises(InputError, match="cannot"):
            verify(certify(solve(M)), M, **options)


def test_a_matrix_file_keeps_its_labels_and_reads_its_ranges(tmp_path):
    P, Q = example("3.9-p").with_rewards(None), example("3.9-q").with_rewards(None)
    (path := tmp_path / "L.json").write_text('[["11/10", "-1/10"], ["1/5", "4/5"]]')
    assert transform(reordered(P), load_matrix(path, P)) == Q
    path.write_text('{"parameters": {"p": [0, 0.14285714285714285]}, "L": [[1, 0], [0, 1]]}')
    floats = Kernel({"x": {"a": [1 / 3, 2 / 3]}, "y": {}}, "1/2")
    _, kernel, notes = matrix_with_notes(path, floats, {})
    assert kernel.parameters["p"].high == Fraction(1, 7) and "as 1/7" in notes[0]
