"""What a caller or an object states is obeyed or refused."""

from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

import exactmdp as em
from exactmdp import InputError, Kernel
from exactmdp.cli.solving import evaluate, solve, sweep

LOOP = {"x": {"a": {"x": 1}, "b": {"x": 1}}}
AMOUNTS = {"x": {"a": 1, "b": 2}}
COSTS = Kernel(LOOP, "1/2", rewards=AMOUNTS, objective="minimize")
RING = Kernel({s: {"a": {(s + 1) % 3: 1}, "b": {s: 1}} for s in range(3)}, "1/2")


def test_arrays_do_not_pay_a_prize_for_ever():
    table = {"x": {"a": {"y": 1}, "b": {"z": 1}}, "y": {}, "z": {}}
    model = Kernel(table, 1, rewards={"x": {"b": 3}, "y": {"stay": 2}})
    for rule in None, "once":
        with pytest.raises(InputError, match="pays once at"):
            em.to_arrays(model, terminal_reward=rule)
    assert em.to_arrays(model, terminal_reward="forever").R[1].max() == 2
    assert em.to_arrays(model, {"x": {"a": {"y": 2}, "b": {"z": 3}}}).R[0].tolist() == [2, 3]
    halved = Kernel(table, "1/2", rewards={"y": 2})
    assert em.to_arrays(halved, terminal_reward="once").R[1].max() == 1


@pytest.mark.parametrize(
    "call",
    [
        em.solve,
        em.sweep,
        Kernel.reward,
        lambda model, **given: em.solve(model, AMOUNTS, horizon=2, **given),
        lambda model, **given: em.evaluate(model, {"x": "b"}, **given),
        lambda model, **given: em.value_iteration(model, 2, **given).reward,
    ],
)
def test_an_explicit_maximum_of_costs(call):
    for no in False, 0, np.False_:
        with pytest.raises(InputError, match="minimize=False contradicts"):
            call(COSTS, minimize=no)
    assert call(COSTS).minimize and call(COSTS, minimize=True).minimize
    assert not call(COSTS.replace(minimize=False), minimize=False).minimize


def test_commands_leave_the_objective_to_the_model(tmp_path):
    em.save(COSTS, model := tmp_path / "m.json")
    (policy := tmp_path / "p.json").write_text('{"x": "a"}')
    for command, *more in [solve], [sweep], [evaluate, "--policy", str(policy)]:
        result = CliRunner().invoke(command, [str(model), *more])
        assert result.exit_code == 0 and "cost" in result.output
    assert em.solve(COSTS.replace(minimize=False)).optimal == {"x": {"b"}}


def test_pairs_are_not_two_features():
    with pytest.raises(InputError, match="could be a record"):
        em.compare(RING, RING, features=[("0", 5), ("2", 7), ("1", 9)])
    for table in (
        np.array([[0, 5], [2, 7], [1, 9]]),
        [[1, 0], [0, 1], [1, 1]],
        [[0, 0], [1, 1], [2, 4]],
    ):
        em.compare(RING, RING, features=table)


@pytest.mark.parametrize(
    ("name", "key", "part"), [("R", "rewards", {0: 3}), ("terminal_states", "terminal", [1])]
)
def test_parts_beside_an_environment_s_table(name, key, part):
    short = {0: {0: [(1.0, 1)]}, 1: {0: [(1.0, 1)]}}
    with pytest.raises(InputError, match=f"environment's {name} is no part"):
        em.from_gymnasium(SimpleNamespace(P=short, **{name: part}))
    assert getattr(em.convert({"transitions": short, key: part}), key)
    assert em.from_gymnasium(short) == em.from_gymnasium(SimpleNamespace(P=short, reward=0))
    full = {0: {0: [(1.0, 1, 3, True)]}, 1: {0: [(1.0, 1, 0, True)]}}
    assert em.from_gymnasium(SimpleNamespace(P=full, **{name: part})) == em.from_gymnasium(full)


def test_placeholders_in_an_environment_s_table():
    table = {s: {a: [(1.0, a, 0.0, False)] for a in (0, 1)} for s in (0, 1)}
    for part in {"R": np.array([0.0, 1.0])}, {"terminal_states": [0]}:
        with pytest.raises(InputError, match="is no part"):
            em.from_gymnasium(SimpleNamespace(P=table, **part))
    assert em.from_gymnasium(SimpleNamespace(P=table, R=np.zeros(2))) == em.from_gymnasium(table)


@pytest.mark.parametrize(
    "part",
    [
        {"terminal_state": 0},
        {"goal_states": {1}},
        {"terminal_mask": np.array([False, True])},
        {"is_terminal": lambda self, state: state == 1},
        {"absorbing": property(lambda self: [1])},
        {"costs": {0: [0, 2]}},
        {"R_mat": np.ones((2, 1))},
        {"sink_states": [1]},
        {"minimize": True},
    ],
)
def test_parts_that_an_environment_inherits(part):
    table = {s: {0: [(1.0, 1, 0)]} for s in (0, 1)}
    base = type("Base", (), {"P": table, "done": False, "reward_range": (0, 1)})
    assert em.from_gymnasium(base()) == em.from_gymnasium(table)
    derived = type("Derived", (type("Holder", (base,), part),), {})
    with pytest.raises(InputError, match=f"{next(iter(part))} is no part"):
        em.from_gymnasium(derived())


def test_a_step_that_is_replaced():
    class Base:
        def __init__(self):
            self.P = {0: {0: [(1.0, 0, 1, False)]}}

        def step(self, action):
            return self.P[0][action][0][1:]

    class Dearer(Base):
        def step(self, action):
            return 0, -1, False

    assert em.from_gymnasium(Base()).states == ("0",)
    with pytest.raises(InputError, match="overrides step"):
        em.from_gymnasium(Dearer())
    lake = pytest.importorskip("gymnasium").make("FrozenLake-v1")
    lake.step = lambda action: (0, -1, False, False, {})
    with pytest.raises(InputError, match="could change the model"):
        em.from_gymnasium(lake)


@pytest.mark.parametrize("load", [em.load_tasks, em.load_features])
def test_columns_need_a_table(load, tmp_path):
    np.savez(arrays := tmp_path / "u.npz", near=np.array([1, 2, 3]))
    (text := tmp_path / "u.json").write_text('{"near": {"0": 1}}')
    for path in arrays, text:
        with pytest.raises(InputError, match="no table"):
            load(path, RING, columns="a,b")
        assert load(path, RING).names == ("near",)


def test_an_integer_symbol_has_no_real_range():
    sympy = pytest.importorskip("sympy")
    n = sympy.Symbol("n", integer=True)
    for key in n, "n":
        with pytest.raises(InputError, match="assumed to be an integer"):
            Kernel({"x": {"a": {"x": 1 / n, "y": 1 - 1 / n}}, "y": {}}, parameters={key: [1, 5]})


def test_features_as_a_dictionary_of_keys():
    sparse = pytest.importorskip("scipy.sparse")
    table = np.array([[1, 0], [0, 2], [3, 0]])
    forms = table, sparse.dok_matrix(table)
    dense, keyed = (str(em.compare(RING, RING, features=x)) for x in forms)
    assert dense == keyed


def test_no_step_is_paid_after_the_end_of_an_episode():
    table = {
        0: {0: [(1.0, 1, 1, True)], 1: [(1.0, 2, 1.5, True)]},
        1: {a: [(1.0, 1, 1, True)] for a in (0, 1)},
        2: {a: [(1.0, 2, 0, True)] for a in (0, 1)},
    }
    model = em.from_gymnasium(table, discount=1)
    for options in {}, {"horizon": 3}:
        with pytest.raises(InputError, match="remove the reward there"):
            em.solve(model, **options)
    assert em.solve(model, terminal_reward="once").values[0] == 2
    assert em.solve(model, {1: 5}).values[0] == 5
    table[1] = {a: [(1.0, 1, 0, True)] for a in (0, 1)}
    assert em.solve(em.from_gymnasium(table, discount=1)).values[0] == 1.5


def test_an_environment_with_a_mask_or_vector_rewards():
    table = {s: {a: [(1.0, a, 1, False)] for a in (0, 1)} for s in (0, 1)}
    for name in "valid_actions", "possible_actions", "get_actions":
        with pytest.raises(InputError, match="could rule out actions"):
            em.from_gymnasium(SimpleNamespace(P=table, **{name: {0: [0], 1: [0, 1]}}))
    with pytest.raises(InputError, match="reward"):
        em.from_gymnasium({0: {0: [(1.0, 0, np.array([1, 2]), False)]}})


def test_rewards_as_a_dictionary_of_keys():
    sparse = pytest.importorskip("scipy.sparse")
    P, R = np.array([np.eye(3), np.roll(np.eye(3), 1, 1)]), np.array([[1, 0], [0, 2], [3, 0]])
    assert em.from_arrays(P, sparse.dok_matrix(R)) == em.from_arrays(P, R)


@pytest.mark.parametrize("reward", [0, 1])
def test_an_environment_that_never_ends(reward):
    gymnasium = pytest.importorskip("gymnasium")
    table = {s: {a: [(1.0, a, reward, False)] for a in (0, 1)} for s in (0, 1)}
    env = type("Continuing", (gymnasium.Env,), {"P": table, "step": lambda self, action: None})()
    assert em.from_gymnasium(env) == em.from_gymnasium(table)
