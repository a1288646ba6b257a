"""Totals, wildcards and second spellings among the labels of an edge list."""

import subprocess
import sys

import pytest

from exactmdp.model.validate.lookalikes import twins


@pytest.fixture
def solve(tmp_path):
    def run(rows, *flags):
        path = tmp_path / "m.csv"
        path.write_text("\n".join(["state,action,next,probability,reward", *rows.split()]))
        command = [sys.executable, "-m", "exactmdp", "solve", str(path), "--discount", "1/2"]
        done = subprocess.run([*command, *flags], capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    "pair",
    [
        *("1,000|1000", "1 000|1000", "1.000|1000", "1.000|1", "1,5|1.5", "1,5|1, 5", "1,0|1"),
        *("5%|5.0%", "50%|0.5", "$5|$5.00", "$1,000.00|1000", "[0. 1.]|[0 1]", "[ 0 -1]|(0, -1)"),
        *(
            "1_2|1.0_2.0",
            "x=1|x=1.0",
            "0.3|0.30000000000000004",
            "(0.8, 1)|(0.7999999999999999, 1)",
        ),
        "low-battery|low_battery",
    ],
)
def test_one_label_in_two_forms(pair):
    assert twins(pair.split("|"))


@pytest.mark.parametrize(
    "pair", ["1,1|1,10", "1_11|11_1", "s-1|s1", "1.0.1|1.1", "5%|5", "1.000|1000.000", "1,2|12"]
)
def test_two_labels(pair):
    assert not twins(pair.split("|"))


@pytest.mark.parametrize(
    "margin",
    ["a,go,All,4,0 b,go,All,4,0 All,go,a,1,0", "a,Sum,a,1,0 a,Sum,b,3,0", "Sum,go,b,7,0"],
)
def test_margins(solve, margin):
    counts = "a,go,a,1,0 a,go,b,3,0 b,go,b,4,1 "
    assert "total of other rows" in solve(counts + margin, "--normalize")
    assert "6/7" in solve(counts, "--normalize")


def test_a_state_named_all(solve):
    assert "1/3" in solve("a,go,a,2,0 a,go,all,1,0 all,go,all,1,2/3", "--normalize")


@pytest.mark.parametrize("word", ["anywhere", "everywhere", "either", "both", "non-terminal"])
def test_wildcards(solve, word):
    assert "stand for several" in solve(f"a,go,b,1,1 b,go,a,1,1 {word},reset,a,1,5")


def test_spilt_thousands(solve):
    assert "one number" in solve("a,g,a,1,000 a,g,b,2,500 b,g,b,1,000", "--normalize")


@pytest.mark.parametrize(
    "pair",
    [
        *("0.3333333333333333|0.333333333333333", "0.3333333333333333|0.33333333333333337"),
        *("1/3|3.333333333333333148e-01", "0.666666666666667|2/3", "1/7|0,142857142857143"),
        *("0.1|0.10000000149011612", "x=0.7|x=0.699999988079071", "\xbd|1/2", "\xbc|0.25"),
        "123456789012345|123456789012345.0",
    ],
)
def test_one_number_printed_two_ways(pair):
    assert twins(pair.split("|"))


def test_close_numbers_are_two():
    assert not twins(["0.3333333333333333", "0.3333333343333333", "0.33", "1.00000000000e-999"])
