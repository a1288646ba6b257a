"""Sweeps over a parameter, against published breakpoints and against `solve` at single values."""

import pickle
import random
from fractions import Fraction as F

import pytest

from exactmdp import InputError, Kernel, example, gridworld, plot, solve, sweep

TINY = F(1, 10**30)


def checked(kernel, over="p", **options):
    """Sweep, and compare with `solve` inside each interval, and at and beside each breakpoint."""
    result = sweep(kernel, over=over, **options)
    cases = [(part.sample, part) for part in result.intervals]
    for point, below, above in zip(result.breakpoints, result.intervals, result.intervals[1:]):
        low, high = point.within(TINY).interval
        cases += [(low - TINY, below), (high + TINY, above)]
        cases += [] if point.rational is None else [(point.rational, point)]
        assert not below.optimal == point.optimal == above.optimal
    for x, part in cases:
        assert solve(kernel, set={over: x}, **options).optimal == part.optimal == result.at(x)
    return result


def choice(first, second, ends=(0, 1), discount="1/2"):
    table = {"s": {"a": {"end": 1}, "b": {"end": 1}}, "end": {}}
    return Kernel(table, discount, rewards={"s": {"a": first, "b": second}}, parameters={"p": ends})


def story(result, state="s"):
    parts = [x for pair in zip(result.intervals, result.breakpoints) for x in pair]
    return ["".join(sorted(x.optimal[state])) for x in (*parts, result.intervals[-1])]


def test_russell_and_norvigs_step_reward():
    world = gridworld(
        ["...G", ".#.T", "...."],
        discount=1,
        slip="1/10",
        step_reward="c",
        parameters={"c": [None, 0]},
    )
    result = checked(world, "c")
    places = [round(point.approx, 4) for point in result.breakpoints]
    assert len(places) == 8 and {-1.6497, -0.7311, -0.4526, -0.085, -0.0274, -0.0221} <= set(places)
    assert result.intervals[0].low is None and result.blackwell is None
    assert pickle.loads(pickle.dumps(result)) == result and "-infinity" in str(result)


@pytest.mark.parametrize("discount", ["9/10", 1])
@pytest.mark.parametrize("step", [0, "-1/25"])
def test_the_slip_of_a_grid(discount, step):
    grid = gridworld(
        ["T.G", "..T", "T.."],
        discount=discount,
        slip="p",
        step_reward=step,
        parameters={"p": [0, "1/2"]},
    )
    assert checked(grid).breakpoints


def test_the_discount_as_a_parameter_is_the_discount_sweep():
    cab = example("taxicab")
    table = {s: {a: dict(cab.row(s, a)) for a in cab.actions[s]} for s in cab.states}
    named = checked(Kernel(table, "p", rewards=cab.reward(), parameters={"p": [0, 1]}))
    assert named.breakpoints == sweep(cab).breakpoints == sweep(cab, over="discount").breakpoints
    assert named.blackwell == sweep(cab).blackwell and "95 p^2" in str(named.breakpoints[1])


@pytest.mark.parametrize("discount", ["1/2", 1])
def test_touching_crossing_and_rational_functions(discount):
    assert story(checked(choice("(2p - 1)^2", 0, discount=discount))) == ["a", "ab", "a"]
    assert story(checked(choice("p^2", 2, (None, None), discount))) == ["a", "ab", "b", "ab", "a"]
    assert story(checked(choice("1/(p - 1)", -2, discount=discount), minimize=True)) == [
        "b",
        "ab",
        "a",
    ]
    assert story(checked(choice(1, 2, discount=discount))) == ["b"]


def test_a_pole_inside_the_range_is_placed():
    with pytest.raises(InputError, match="1/3"):
        sweep(choice("1/(3p - 1)", 0), over="p")


def test_a_total_jumps_where_a_row_loses_a_successor():
    def leaky(leak):
        table = {"s": {"a": {"end": leak, "s": f"1 - {leak}"}, "b": {"end": 1}}, "end": {}}
        return Kernel(
            table, 1, rewards={"s": {"a": {"end": -2}, "b": {"end": -1}}}, parameters={"p": [0, 1]}
        )

    assert story(checked(leaky("(2p - 1)^2"))) == ["b", "a", "b"]
    assert story(checked(leaky("(2p^2 - 1)^2"))) == ["b", "a", "b"]


def test_a_total_can_fail_at_one_irrational_value():
    leaky = {"a": {"end": "(2p^2 - 1)^2", "s": "1 - (2p^2 - 1)^2"}}
    for way_out, amount, reason in [({"b": {"end": 1}}, 1, "unbounded"), ({}, -1, "can stop")]:
        table = {"r": {"a": {"r": "1 - p", "s": "p"}}, "s": leaky | way_out, "end": {}}
        kernel = Kernel(table, 1, rewards={"s": amount}, parameters={"p": [0, 1]})
        with pytest.raises(InputError, match=rf"at p = ~0\.707107.*{reason}"):
            sweep(kernel, over="p")


def test_resting_at_one_irrational_value_changes_the_choice_before_it():
    table = {
        "s": {"a": {"t": 1}, "b": {"end": 1}},
        "t": {"a": {"t": 1}, "b": {"end": 1}},
        "end": {},
    }
    paid = {"s": {"b": "-p"}, "t": {"a": "-(2p^2 - 1)^2", "b": -2}}
    result = checked(Kernel(table, 1, rewards=paid, parameters={"p": [0, 1]}))
    assert story(result) == story(result, "t") == ["b", "a", "b"]


def test_an_unbounded_part_of_the_range_is_placed():
    table = {"s": {"a": {"s": 1}, "b": {"end": 1}}, "end": {}}
    with pytest.raises(InputError, match=r'at p = .*unbounded.*"a" at "s"'):
        sweep(Kernel(table, 1, rewards={"s": {"a": "p"}}, parameters={"p": [-1, 1]}), over="p")
    resting = Kernel(table, 1, rewards={"s": {"b": "p"}}, parameters={"p": [-1, 1]})
    assert story(checked(resting)) == ["a", "ab", "ab"]


@pytest.mark.parametrize("discount", ["3/4", 1, "p", "(1 + p)/(2 + p)"])
def test_random_models(discount):
    rng, solved = random.Random(5), 0
    for _ in range(40):
        n = rng.randint(2, 4)
        table, reward = {n: {}}, {n: {"stay": rng.choice([0, 1, "p"])}}
        chances = rng.choice([["1/2", 1], ["p", "1/3", 1, "(2p - 1)^2", "1/(1 + p)"]])
        for s in range(n):
            table[s], reward[s] = {}, {}
            for a in range(rng.randint(1, 3)):
                (first, second), chance = rng.sample(range(n + 1), 2), rng.choice(chances)
                table[s][a] = {first: chance, second: f"1 - {chance}"}
                reward[s][a] = rng.choice([0, 0, -1, "-p", "p - 1", "-(3p - 1)^2", "1/2 - 2p"])
        kernel = Kernel(table, discount, rewards=reward, parameters={"p": [0, 1]})
        try:
            checked(kernel, terminal_reward="once")
            solved += 1
        except InputError as error:
            value = str(error).removeprefix("at p = ").split(":")[0]
            with pytest.raises(InputError, match="at discount 1"):
                solve(kernel, set={"p": value})
    assert solved > 15


def test_what_cannot_be_swept_is_explained():
    two = Kernel(
        {"s": {"a": [1]}}, "1/2", rewards={"s": "p + q"}, parameters={"p": [0, 1], "q": [0, 1]}
    )
    assert not sweep(two, over="p", set={"q": 0}).breakpoints
    for options, message in [({"over": "p"}, '"q"'), ({"over": "r"}, '"p", "q"'), ({}, "over=")]:
        with pytest.raises(InputError, match=message):
            sweep(two, **options)
    touching = choice(1, 0, discount="1 - (p - 1/2)^2")
    with pytest.raises(InputError, match=r"reaches 1.*0\.5"):
        sweep(touching, over="p")
    with pytest.raises(InputError, match="strictly between"):
        sweep(choice("p", 0), over="p").at(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ends", [(0, 2), (None, None)])
def test_the_curves_are_the_optimal_values(ends):
    (axes,) = [
        x
        for x in plot(sweep(choice("p^2", 1, ends), over="p", minimize=True)).axes
        if x.get_xlabel() == "p"
    ]
    places, values = axes.lines[0].get_data()
    assert list(values) == pytest.approx([min(x * x, 1) for x in places])
