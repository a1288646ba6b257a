"""What settles a square table of list rows, and what speaks against a reading."""

import json

import pytest

import exactmdp
from exactmdp.errors import InputError


def square(outer, inner, **more):
    matrices = [[1, 0], [0.9, 0.1]], [[0.2, 0.8], [0, 1]]
    table = {x: dict(zip(inner, rows)) for x, rows in zip(outer, matrices)}
    return {"gamma": 0.9, "P": table, "R": [0, 1], **more}


@pytest.fixture
def load(tmp_path):
    def read(document, **options):
        (path := tmp_path / "model.json").write_text(json.dumps(document))
        return exactmdp.load(path, **options)

    return read


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        (("left", "right"), ("A1", "A2")),
        (("keep", "replace"), ("a0", "a1")),
        (("0", "1"), ("A1", "A2")),
        (("x1", "x2"), ("good", "bad")),
        (("x=0", "x=1"), ("good", "bad")),
        (("on", "off"), ("x1", "x2")),
    ],
)
def test_weak_labels_settle_nothing_and_each_way_out_works(load, outer, inner):
    model = square(outer, inner)
    with pytest.raises(InputError, match="the states could be"):
        load(model)
    assert load(model, axes="SAS").states == outer
    assert load(model, axes="ASS").states == inner
    assert load(model, axes="ASS") == load(model | {"states": inner})
    assert load(model | {"actions": outer}).states == inner


@pytest.mark.parametrize(
    "hint",
    [
        {"start": "good"},
        {"start": ["good"]},
        {"values": {"good": 1, "bad": 0}},
        {"policy": ["keep", "fix"]},
        {"solution": {"policy": {"good": "keep", "bad": "fix"}}},
        {"metadata": {"start": "good"}},
    ],
)
def test_a_start_or_a_solution_outweighs_a_reward_by_outer_key(load, hint):
    model = square(("keep", "fix"), ("good", "bad"), R={"keep": 0, "fix": -1}, **hint)
    with pytest.raises(InputError, match="the states could be"):
        load(model)


def test_a_start_outweighs_the_papers_labels(load):
    with pytest.raises(InputError, match="the states could be"):
        load(square("12", "ab", start="a"))
    assert load(square("12", "ab", start="a"), axes="ASS").states == ("a", "b")
    assert load(square("12", "ab", start="1", policy=["a", "b"])).states == ("1", "2")
    assert load(square(("s0", "s1"), "01", start=0)).states == ("s0", "s1")


@pytest.mark.parametrize(
    "setting",
    [{"max_episode_steps": 10}, {"max_steps": 10}, {"lower_is_better": True}, {"inverse": True}],
)
def test_settings_in_metadata(load, setting):
    with pytest.raises(InputError, match="could change the answer"):
        load(square("12", "ab", metadata=setting))
    agreeing = {"lower_is_better": False, "higher_is_better": True, "inverse": False}
    assert load(square("12", "ab", metadata=agreeing)).states == ("1", "2")


def test_axes_beside_states_that_hold_their_actions(load):
    model = {"gamma": 0.9, "states": [{"name": "x", "actions": {"go": {"x": 1}}}]}
    assert load(model).states == ("x",)
    with pytest.raises(InputError, match='"axes" contradicts'):
        load(model | {"axes": "ASS"})


def test_a_successor_in_place_of_a_row_is_not_blamed_on_the_key(load):
    with pytest.raises(InputError) as caught:
        load({"P": {"x": {"a": "y"}, "y": {"a": {"x": 1}}}}, discount="0.9")
    assert "could be a state" not in str(caught.value)
