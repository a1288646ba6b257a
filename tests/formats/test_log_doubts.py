"""Labels, flags and unnamed columns of a log that have a second reading."""

import pytest

from exactmdp import estimate
from exactmdp.errors import InputError

HEADER = "state,action,next,reward,terminated\n"


def saved(tmp_path, text):
    path = tmp_path / "log.csv"
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("x,go,Goal,1,1\nx,go,goal,1,1\n", "one state or two"),
        ("home,go,work,1,0\nwork,go,home,1,0\nwork,go,Home,5,1\n", "one state or two"),
        ("1E+11,go,1E+11,1,0\n", "lost its last digits"),
        ("1e+06,go,999999,1,0\n999999,go,1e+06,1,0\n", "lost its last digits"),
        ('"1,23457E+11",go,"1,23457E+11",1,0\n', "lost its last digits"),
        ("x,*,x,1,0\n", "stand for several"),
        ("x,go,x,1,0\n*,go,x,1,0\n", "stand for several"),
    ],
)
def test_a_doubtful_label_is_refused(tmp_path, rows, problem):
    with pytest.raises(InputError, match=problem):
        estimate(saved(tmp_path, HEADER + rows))


def test_a_flag_that_may_be_a_time_limit_needs_more_evidence(tmp_path):
    either = "terminated_or_truncated=done"
    path = saved(tmp_path, "state,action,next,done\nx,go,y,0\ny,go,z,1\n")
    with pytest.raises(InputError, match="nothing tells the ends"):
        estimate(path, columns=either)
    assert estimate(path, columns=either, like=estimate(path)).terminal == {"z"}
    path = saved(tmp_path, "state,action,next,done,truncated\nx,go,y,0,\ny,go,z,1,\n")
    assert estimate(path, columns=either).terminal == {"z"}


@pytest.mark.parametrize(("p", "q"), [("0.9", "0.1"), ("1/3", "2/3"), ("0.33", "0.66")])
def test_unnamed_rewards_may_be_probabilities(tmp_path, p, q):
    path = saved(tmp_path, f"a,g,b,{p}\na,g,a,{q}\nb,g,a,1\n")
    with pytest.raises(InputError, match="adds up to 1"):
        estimate(path)
    assert 2 * estimate(path, columns="state,action,next,reward").probability("a", "g", "b") == 1
    path = saved(tmp_path, "a,g,b,1\na,g,a,0\nb,g,a,1\n")
    assert estimate(path).rewards["a"]["g"]["b"] == 1
