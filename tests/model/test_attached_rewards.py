"""Every public function that takes a reward, with each kind of object that a result holds."""

import inspect
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import exactmdp as E
from exactmdp import InputError, Kernel
from exactmdp.model.validate.number_reader import NumberReader

T = {0: {0: {0: 1}, 1: {1: 1}}, 1: {0: {1: 1}, 1: {1: 1}}}
P = [[[1, 0], [0, 1]], [[0, 1], [0, 1]]]
PAID = {0: {0: 2, 1: 0}, 1: {0: 10, 1: 10}}
BACKWARDS = {1: {1: {1: 1}, 0: {1: 1}}, 0: {1: {1: 1}, 0: {0: 1}}}
GAMMA = "9/10"
Q = Kernel(T, GAMMA)
MOVED = Kernel(T | {0: {0: {0: 1}, 1: {0: "1/2", 1: "1/2"}}}, GAMMA)
GO = {0: 1, 1: 0}
ONE = {"f": {0: 1}}


def document(**parts):
    return E.convert({"discount": GAMMA, "transitions": T} | parts)


ATTACH = {
    "Kernel rewards": lambda r: Kernel(T, GAMMA, rewards=r),
    "Kernel.with_rewards rewards": Q.with_rewards,
    "from_arrays R": lambda r: E.from_arrays(P, r, axes="ASS", discount=GAMMA),
    "convert rewards": lambda r: document(rewards=r),
    "convert arrays": lambda r: document(transitions=P, axes="ASS", R=r),
    "convert matrices": lambda r: document(transitions=None, matrices=dict(enumerate(P)), R=r),
    "convert feature": lambda r: document(features={"a": r}),
    "convert features": lambda r: document(features={"a": r, **ONE}),
    "from_matrices": lambda r: Kernel.from_matrices(dict(enumerate(P)), GAMMA).with_rewards(r),
}


def by_state(r):
    if not isinstance(r, E.Reward):
        return {0: 2, 1: 10} if r is PAID else r
    return replace(r, kind="state", data=tuple(r.data[r.space.find_row(s, 0)] for s in (0, 1)))


def observed(r):
    return {"tasks": {"a": r}, "observed": {"a": {0: 1}}}


def loaded_base(r):
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "features.json").write_text('{"features": {"f": {"0": 1}}}')
        return E.load_features(path, Q, base=r).base


def verified(**family):
    plain = {"reward": PAID, "tasks": {"a": PAID}, "features": {"a": PAID}, "base": PAID}
    asked = {key: ONE if x is ONE else plain[key] for key, x in family.items()}
    return (E.verify(E.certify(E.compare(Q, MOVED, **asked)), against=[Q, MOVED], **family)).valid


USE = {
    "Kernel.reward written": lambda r: Q.reward(r).to_dict(),
    "solve reward": lambda r: dict(E.solve(Q, r).values),
    "evaluate reward": lambda r: dict(E.evaluate(Q, GO, r).values),
    "sweep reward": lambda r: str(E.sweep(Q, r)),
    "value_iteration reward": lambda r: str(E.value_iteration(Q, 2, r)),
    "trajectory reward": lambda r: E.trajectory(Q, [0, 1, 1], reward=r).discounted_return,
    "expected_reward reward": lambda r: E.expected_reward(Q, r).to_dict(),
    "to_arrays reward": lambda r: E.to_arrays(Q, r).R.tolist(),
    "to_quantecon reward": lambda r: E.to_quantecon(Q, r).R.tolist(),
    "regions features": lambda r: str(E.regions(Q, features={"a": r})),
    "regions base": lambda r: str(E.regions(Q, features=ONE, base=r)),
    "regions reward": lambda r: str(E.regions(Q, reward=by_state(r))),
    "confirm tasks": lambda r: E.confirm(Q, tasks=observed(r)).confirmed,
    "load_features base": loaded_base,
    "Kernel.read_reward written": lambda r: Q.read_reward(r, NumberReader()).to_dict(),
    "compare reward": lambda r: E.compare(Q, MOVED, reward=r).verdict,
    "compare tasks": lambda r: E.compare(Q, MOVED, tasks={"a": r}).verdict,
    "compare features": lambda r: E.compare(Q, MOVED, features={"a": r}).verdict,
    "compare base": lambda r: E.compare(Q, MOVED, features=ONE, base=r).verdict,
    "regret tasks": lambda r: E.regret(Q, MOVED, tasks={"a": r}).upper,
    "verify reward": lambda r: verified(reward=r),
    "verify tasks": lambda r: verified(tasks={"a": r}),
    "verify features": lambda r: verified(features={"a": r}),
    "verify base": lambda r: verified(features=ONE, base=r),
}
OTHER_MEANING = {"compare rewards", "group rewards", "identify rewards"}
"""These name a class of rewards."""
BEHIND_CONVERT = {"Kernel.read rewards", "Kernel.read features"}


@pytest.fixture(params=ATTACH | USE)
def entry(request):
    if "quantecon" in request.param:
        pytest.importorskip("quantecon")
    return request.param, (ATTACH | USE)[request.param]


def test_every_entry_point_is_listed():
    public = {x: f for x in E.__all__ if inspect.isfunction(f := getattr(E, x))}
    public |= {f"Kernel.{x}": f for x, f in inspect.getmembers(Kernel, callable) if x[0] != "_"}
    names = {"reward", "rewards", "R", "written", "tasks", "features", "base"}
    found = {
        f"{name} {x}"
        for name, f in (public | {"Kernel": Kernel}).items()
        for x in names & {*inspect.signature(f).parameters}
    }
    assert found - {*ATTACH, *USE} <= OTHER_MEANING | BEHIND_CONVERT


def test_costs_are_never_maximized(entry):
    name, call = entry
    costs = Kernel(T, GAMMA, rewards=PAID, objective="minimize").rewards
    if name.split()[0] in ("expected_reward", "trajectory"):  # they optimise nothing
        assert call(costs) == call(PAID)
    else:
        with pytest.raises(InputError, match="holds costs"):
            call(costs)


def paid_once():
    return Kernel(T, GAMMA, rewards=PAID, terminal=[1]).reward(None, "once")


@pytest.mark.parametrize("name", ATTACH)
def test_a_model_that_would_pay_for_ever_refuses_a_reward_that_pays_once(name):
    once = paid_once()
    with pytest.raises(InputError, match=r"pays once|stay"):
        ATTACH[name](once)
    ending = document(ends=[1], rewards=PAID).reward(None, "once")
    with pytest.raises(InputError, match="does not mark as terminal"):
        ATTACH[name](ending)
    assert ATTACH[name](ending.as_written()) == ATTACH[name](Q.reward(PAID))


@pytest.mark.parametrize("name", [x for x in USE if "verify" not in x])
def test_a_reward_that_pays_once_is_used_as_such(name):
    if "quantecon" in name:
        pytest.importorskip("quantecon")
    once = document(ends=[1], rewards=PAID).reward(None, "once")
    if name.split()[0] in ("solve", "evaluate", "to_arrays", "to_quantecon", "compare", "regret"):
        assert USE[name](once) == USE[name](PAID | {1: {0: 1, 1: 1}})
    elif name.split()[0] in ("Kernel.reward", "Kernel.read_reward", "expected_reward"):
        assert USE[name](once) == once.to_dict()
    else:
        assert USE[name](once) != USE[name](once.as_written())


def test_marking_the_state_lets_a_model_hold_the_reward():
    model = E.from_arrays(P, paid_once(), axes="ASS", discount=GAMMA, terminal=[1])
    assert dict(E.solve(model, terminal_reward="once").values) == {"0": 20, "1": 10}
    with pytest.raises(InputError, match="terminal_reward"):
        E.solve(model)


def test_a_policy_is_no_reward(entry):
    with pytest.raises(InputError, match="found a Policy"):
        entry[1](E.solve(Q, PAID).policy)


def test_a_policy_is_no_vector_of_values():
    policy = E.solve(Q, PAID).policy
    with pytest.raises(InputError, match="found a Policy"):
        E.shaping_reward(Q, policy)
    with pytest.raises(InputError, match="found a Policy"):
        E.value_iteration(Q, 1, PAID, initial=policy)


def test_results_in_another_order_go_by_label(entry):
    other = Kernel(BACKWARDS, GAMMA, rewards=PAID)
    assert entry[1](other.rewards) == entry[1](Q.reward(PAID))
    if "verify" not in entry[0]:
        table = E.solve(other).values
        assert entry[1](table) == entry[1]({x: table[x] for x in Q.states})


def test_gains_are_never_minimized():
    with pytest.raises(InputError, match="holds gains"):
        document(rewards=Q.reward(PAID), objective="minimize")
    assert document(rewards=Q.reward(PAID).to_dict(), objective="minimize").minimize


@pytest.mark.parametrize("name", ATTACH)
def test_transitions_that_a_reward_lacks_are_noted(name):
    idle = Kernel(T | {0: {0: {0: 1}, 1: {0: 1}}}, rewards={0: {1: {0: 3}}})
    assert any("lacks 1 of" in note for note in ATTACH[name](idle.rewards).notes)


def test_a_transform_notes_the_transitions_that_it_adds():
    model = Kernel({0: {0: {1: 1}}, 1: {0: {0: 1}}}, "1/2", rewards={0: {0: {1: 3}}})
    mixes = [["9/10", "1/10"], ["1/10", "9/10"]]
    assert any("lacks 2 of" in note for note in E.transform(model, mixes, inverse=True).notes)


def test_an_action_that_a_reward_lacks_does_not_pay_zero():
    barred = E.from_arrays(P, [[-np.inf, -1], [-1, -1]], axes="ASS")
    with pytest.raises(InputError, match="action"):
        E.from_arrays(P, barred.rewards, axes="ASS")


@pytest.mark.parametrize("name", ATTACH)
def test_a_reward_with_parameters_needs_a_model_with_them(name):
    with pytest.raises(InputError, match="parameters"):
        ATTACH[name](Kernel(T, rewards={0: "p"}, parameters={"p": [0, 1]}).rewards)


def test_a_policy_array_names_the_columns_of_a_table_with_gaps():
    model = E.from_arrays([np.eye(2)] * 3, [[-np.inf, 1, 0], [0, 1, 0]], discount=0.5)
    assert E.evaluate(model, np.array([1, 1])).is_optimal


def test_a_discount_may_be_an_array_without_axes():
    assert E.solve(Q, PAID, discount=np.array(0.5)).kernel.discount == Fraction(1, 2)
    assert Kernel(T, np.array(0.9, np.float32)).discount == Fraction(9, 10)
    assert Kernel(T, np.array(0.5), parameters={"p": [0, 1]}).discount == Fraction(1, 2)
