"""A reward under another model, and options that could only be meant for the file at hand."""

import pytest

import exactmdp as em
from exactmdp import InputError, Kernel, solve

T = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"x": 1}, "b": {"y": 1}}}
COSTS = Kernel(T, "9/10", rewards={"x": 1, "y": 2}, objective="minimize")
PLAIN = Kernel(T, "9/10")


@pytest.mark.parametrize(
    "use",
    [
        lambda r: solve(PLAIN, r),
        lambda r: em.sweep(PLAIN, r),
        lambda r: em.evaluate(PLAIN, {"x": "a", "y": "a"}, r),
        lambda r: em.compare(PLAIN, PLAIN, tasks={"one": r}),
        lambda r: Kernel(T, rewards=r),
        PLAIN.with_rewards,
    ],
)
def test_costs_are_not_maximized(use, tmp_path):
    (path := tmp_path / "r.json").write_text('{"x": 1, "y": 2}')
    others = em.load_reward(path, COSTS), em.expected_reward(PLAIN, COSTS.rewards)
    for reward in COSTS.rewards, COSTS.reward(), solve(COSTS).reward, *others:
        with pytest.raises(InputError, match="holds costs"):
            use(reward)
        use(reward.to_dict())


def test_gains_are_minimized_only_on_request():
    gains = PLAIN.with_rewards({"x": 1, "y": 2}).rewards
    with pytest.raises(InputError, match="holds gains"):
        solve(COSTS, gains)
    for reward in gains, COSTS.rewards:
        assert solve(PLAIN, reward, minimize=True).values == {"x": 10, "y": 11}


def test_transitions_that_the_reward_lacks_are_counted():
    own = PLAIN.with_rewards({"x": {"a": {"x": -1}, "b": {"y": -1}}})
    slips = Kernel({"y": T["y"], "x": {"a": {"x": "1/2", "y": "1/2"}, "b": {"y": 1}}}, "9/10")
    assert "lacks 1 of" in str(solve(slips, own.rewards))
    assert "lacks 1 of" in str(em.compare(own, slips, reward=own.rewards))
    assert "lacks 1 of" in slips.with_rewards(own.rewards).notes[0]
    assert not solve(PLAIN, own.rewards).reward.notes


def test_a_sympy_vector_is_a_reward_by_state():
    sympy = pytest.importorskip("sympy")
    assert PLAIN.reward(sympy.Matrix([1, 2])) == {"x": 1, "y": 2}


def test_a_series_never_pairs_by_position():
    pd = pytest.importorskip("pandas", "2.1")
    values = solve(COSTS).values
    with pytest.raises(TypeError):
        pd.Series({"y": 0, "x": 0}) - values
    assert list(pd.DataFrame({"v": values.to_dict()}, index=["y", "x"]).v) == [11, 10]
    assert list(pd.Series(values, index=["y", "x"])) == [11, 10]


@pytest.mark.parametrize(
    ("load", "text"), [(em.load_policy, '{"x": "a", "y": "a"}'), (em.load_matrix, "[[1,0],[0,1]]")]
)
def test_options_of_a_model_are_refused_for_other_files(load, text, tmp_path):
    (path := tmp_path / "f.json").write_text(text)
    for options in {"discount": "1/2"}, {"reward_structure": "time"}:
        with pytest.raises(InputError, match="Omit it"):
            load(path, PLAIN, **options)
    assert load(path, PLAIN.with_discount("1/2"), discount=0.5) == load(path, PLAIN)


def test_all_discounts_refuses_a_setting_of_the_discount():
    model = Kernel(T, "g", parameters={"g": [0, 1]})
    with pytest.raises(InputError, match="moves no probability"):
        em.compare(model, model, all_discounts=True, set={"g": "1/2"})
    em.compare(model, model, all_discounts=True)
