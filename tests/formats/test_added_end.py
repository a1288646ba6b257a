"""Side files and arguments beside a model with the added state __end__, and printed labels."""

import pickle

import pytest

import exactmdp
from exactmdp import InputError, Kernel
from exactmdp.model.family_reading import read_family

SOMETIMES = {
    "x": {"go": [("1/10", "y", None, False), ("9/10", "y", None, True)], "wait": {"x": 1}},
    "y": {"go": {"x": 1}},
}
NUMBERED = "state,action,next,probability,done\n0,0,0,1,0\n0,1,1,1,1\n1,0,1,1,0\n1,1,0,1,0\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "m.csv").write_text(text)
        return exactmdp.load(tmp_path / "m.csv", discount="1/2", **options)

    return load


def paid(kernel, *reward):
    return next(iter(kernel.reward(*reward).expected(kernel.rows)))


def test_a_reward_is_not_lost_on_the_share_that_ends():
    kernel, written = Kernel(SOMETIMES, "1/2"), {"x": {"go": {"y": 10}}}
    for model in kernel, pickle.loads(pickle.dumps(kernel)):
        with pytest.raises(InputError, match="never paid on the last step"):
            model.reward(written)
    with pytest.raises(InputError, match="never paid on the last step"):
        Kernel(SOMETIMES, "1/2", rewards=written).reward()
    assert paid(kernel, written, "forever") == 1
    assert paid(kernel, {"x": {"go": {"y": 10, "__end__": 10}}}, "once") == 10


def test_a_renamed_model_knows_the_share_that_ends():
    kernel = Kernel(SOMETIMES, "1/2").rename(states={"y": "z"}, actions={"go": "run"})
    with pytest.raises(InputError, match="never paid on the last step"):
        kernel.reward({"x": {"run": {"z": 10}}})


def test_a_reward_beside_another_ending_is_paid():
    def model(*outcomes):
        return Kernel({"x": {"go": list(outcomes)}, "y": SOMETIMES["y"]}, "1/2")

    other = model(("1/2", "y", None, False), ("1/2", "x", None, True))
    assert paid(other, {"x": {"go": {"y": 10}}}) == 5
    assert paid(model(("1/2", "y", 10, False), ("1/2", "y", 0, True))) == 5


@pytest.mark.parametrize("text", ["0,5\n", "0,0,5\n"])
def test_a_grid_without_the_added_state_is_in_doubt(load, tmp_path, text):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(InputError, match="could be a grid"):
        exactmdp.load_reward(
            tmp_path / "r.csv", load(NUMBERED + "2,0,0,1,0\n" * (text.count(",") - 1))
        )


@pytest.mark.parametrize(
    "family",
    [
        {"tasks": {"0": {"0": 1, "1": 2}, "1": {"0": 3, "1": 4}}},
        {"features": [{0: 1, 1: 2}, {0: 3, 1: 4}]},
        {"features": [[1, 2], [3, 4], [0, 0]]},
        {"reward": [1, 2]},
    ],
)
def test_a_family_without_the_added_state_is_in_doubt(load, family):
    with pytest.raises(InputError, match=r"could|reads as|needs one too"):
        read_family([load(NUMBERED)], **family)


def test_only_a_number_loses_its_decimal_zero(load):
    with pytest.raises(InputError, match=r"v1\.0"):
        load("state,action,next,probability\nv1,go,v1.0,1\n")
    assert load("state,action,next,probability\n-1,go,-1.0,1\n").states == ("-1",)


@pytest.mark.parametrize(
    ("a", "b", "problem"),
    [
        ("<S object at 0x7f01>", "y", "address"),
        ("[0 1 ... 9]", "y", "abbreviated"),
        ("(0", "1)", "piece"),
        ("1", "np.int64(1)", "one state or two"),
        ("up", "b'up'", "one state or two"),
    ],
)
def test_badly_printed_labels_are_refused(load, a, b, problem):
    with pytest.raises(InputError, match=problem):
        load(f"state,action,next,probability\n{a},go,{b},3\n{b},go,{a},2\n", normalize=True)


@pytest.mark.parametrize(
    ("a", "b"), [("a)", "b)"), ("((", "))"), ("(0 1]", "[1 2["), ("wait...", "0"), ("1", "[1]")]
)
def test_ordinary_labels_are_kept(load, a, b):
    kernel = load(f"state,action,next,probability\n{a},go,{b},1\n{b},go,{a},1\n")
    assert set(kernel.states) == {a, b}
