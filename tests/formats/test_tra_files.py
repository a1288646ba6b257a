"""Explicit files in PRISM's and Storm's dialects."""

import gzip
import json
import lzma
from fractions import Fraction as F
from pathlib import Path

import pytest

from exactmdp import InputError, Kernel, compare, load, load_reward
from exactmdp.formats import files

BODY = "0 0 0 0.25\n0 0 1 0.75\n0 1 0 1\n1 0 1 1\n"
PLAIN = f"2 3 4\n{BODY}"
FLOATS = (
    "2 3 4\n0 0 0 0.3333333333333333 fix\n0 0 1 0.6666666666666666 fix\n0 1 0 1 skip\n1 0 1 1\n"
)
EXACT = "# Transitions (MDP)\n2 3 4\n0 0 0 1 skip\n0 1 1 2/3 fix\n0 1 0 1/3 fix\n1 0 1 1\n"
MODEL = Kernel({0: {0: ["1/4", "3/4"], 1: [1, 0]}, 1: {0: [0, 1]}})
LABELLED = Kernel({0: {"fix": ["1/3", "2/3"], "skip": [1, 0]}, 1: {0: [0, 1]}})


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        f"MDP\n{BODY}",
        "\ufeff" + PLAIN.replace("\n", " \r\n").replace(" ", "\t") + "\n\n",
        "2 3 4\n0 0.25:0 0.75:1\n0 1:0\n1 1:1\n",
        "2 3 4 # sizes\n1 0 1 1\n0 0 0 .25 # slip\n# a b c\n0 1 0 1\n0 0 1 7.5e-1",
        "2 2 3\n0 0 0 0.25\n0 0 1 0.75\n0 1 0 1\n",
    ],
)
def test_each_form_gives_the_same_model(write, text):
    assert load(write("m.tra", text)) == MODEL


@pytest.mark.parametrize("header", ["2 3", "dtmc"])
def test_a_markov_chain_has_one_action(write, header):
    model = load(write("m.tra", f"{header}\n1 1 1\n0 0 0.5 a\n0 1 0.5 b\n"))
    assert model == Kernel({0: {0: ["1/2", "1/2"]}, 1: {0: [0, 1]}})


def test_exact_and_float_exports_are_equal_by_label(write):
    assert load(write("a.tra", FLOATS)) == load(write("b.tra", EXACT)) == LABELLED


def test_repeated_labels_are_named_by_content(write):
    first = "0 {0} 0 {1} go\n0 {0} 1 {2} go\n"
    second = "0 {0} 0 1/2 go\n0 {0} 1 1/2 go\n"

    def model(name, *choices):
        return load(write(name, f"2 3 5\n{''.join(choices)}1 0 1 1\n"), discount="1/2")

    P = model("p.tra", first.format(0, 1 / 3, 2 / 3), second.format(1))
    Q = model("q.tra", second.format(0), first.format(1, "1/3", "2/3"))
    other = model("r.tra", second.format(0), first.format(1, "1/4", "3/4"))
    assert P == Q != other
    assert P.actions["0"] == ("go#1", "go#2")
    assert compare(P, Q)
    assert "no label tells apart" in P.notes[-1]


def test_twin_choices_are_told_apart_by_their_rewards(write):
    for name, k in (("p", 0), ("q", 1)):
        write(f"{name}.tra", "1 2 2\n0 0 0 1 go\n0 1 0 1 go\n")
        write(f"{name}.trew", f"1 2 1\n0 {k} 0 5\n")
    assert load("p.tra") == load("q.tra")


def test_the_files_beside_a_model_give_names_and_rewards(write):
    write("m.tra", EXACT)
    write("m.sta", "# States\n(x,done)\n0:(3,false)\n1:(4,true)\n")
    write("m1.srew", '# Reward structure "time"\n# State rewards\n2 1\n0 1\n')
    write("m2.srew", '# Reward structure: "fuel"\n2 1\n0 0.5\n')
    write("m2.trew", '# Reward structure "fuel"\n2 3 2\n0 1 0 2\n0 1 1 2\n')
    write("m3.trew", "2 3 1\n0 1 1 7\n")
    write("m4.tra", PLAIN)
    write("m4.srew", "2 1\n0 9\n")
    a, b = "done=false,x=3", "done=true,x=4"
    model = load("m.tra")
    assert model.states == (a, b)
    assert list(model.features) == ["time", "fuel", "3"]
    assert model.features["time"] == {a: 1, b: 0}
    assert model.features["fuel"][a] == {"skip": F(1, 2), "fix": F(5, 2)}
    assert model.features["3"][a]["fix"] == {b: 7}
    assert load("m.tra", reward_structure="time").rewards == {a: 1, b: 0}


def test_storms_reward_files_have_no_header(write):
    write("m.tra", f"mdp\n{BODY}")
    write("m.state.rew", "1 3\n")
    write("m.trans.rew", "0 1 0 2\n")
    assert load("m.tra").rewards == {"0": {"0": 0, "1": 2}, "1": {"0": 3}}
    assert load_reward("m.state.rew", MODEL) == {"0": 0, "1": 3}


def test_a_reward_by_index_follows_its_own_export(write, run):
    write("floats.tra", FLOATS)
    write("exact.tra", EXACT)
    write("exact.trew", "2 3 1\n0 0 0 5\n")
    write("loose.trew", "2 3 1\n0 1 0 5\n")
    for name in ("exact.trew", "loose.trew"):
        done = run("solve", "floats.tra", "--reward", name, "--discount", "1/2", "--json")
        assert json.loads(done.stdout)["values"] == {"0": "10", "1": "0"}
    with pytest.raises(InputError, match="only a reward"):
        load("exact.trew")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN[:-8], "says 4 transitions, but the file has 3"),
        (PLAIN[:-3], "line 5: the line is incomplete"),
        (f"2 4 4\n{BODY}", "says 4 choices"),
        (f"1 3 4\n{BODY}", "line 5: there is no state 1"),
        (f"mdp\n{BODY[:-8]}", "line 2: .* cut short"),
        ("mdp\n", "no transitions"),
        ("# only this\n", "only comments"),
        (BODY, "line 1: expected the counts"),
        (PLAIN.replace("0.75", "0.5"), 'line 2: state "0", action "0": .* sum to 3/4'),
        (PLAIN.replace("0.75", "0,75"), "line 2: .*comma"),
        (PLAIN.replace("1 0 1 1", "1 0 7 1"), 'line 5: .*unknown state "7"'),
        (PLAIN.replace("0 0 1", "0 0 0"), "line 3: .* twice"),
        (PLAIN.replace("0 1 0 1", "-1 1 0 1"), "line 4: expected the number of a state"),
        (EXACT.replace("1/3 fix", "1/3 fox"), "line 5: the label"),
        (PLAIN.replace("0 1 0 1", "0 1 0 1 0").replace("2 3 4", "2 4"), "line 2: .*Markov chain"),
        (f"ctmdp\n{BODY}", "continuous-time"),
        ("# Transitions (CTMC)\n1 1\n0 0 1\n", "continuous-time"),
        ("2 2\n0 1 3\n1 0 4.5\n", "continuous-time"),
        ("1 1 1\n0 0 0 [0.4,1] a\n", "interval"),
        ("1 1 1\n0 0 0 [0.4, 1] a\n", "interval"),
        ("1 1 1 1\n- - 0 - 0\n0 0 0 1 0 a\n", "partially observed"),
        ("1 1 1 1\n0 0 0 1 0 a\n", "partially observed"),
        ("2000001 1 1\n0 0 0 1\n", "limit"),
        ("mdp\n999999999999 0 0 1\n", "limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load(write("m.tra", text))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.srew", "2 2\n1 3\n", "says 2 rewards, but the file has 1"),
        ("m.srew", "3 1\n1 3\n", "line 1: the header says 3 states"),
        ("m.srew", "2 2\n1 3\n1 4\n", "line 3: state 1 is listed twice"),
        ("m.srew", "2 1\n1 x\n", "line 2: .* not a number"),
        ("m.trew", "2 3 1\n0 1 1 3\n", 'line 2: .* does not lead to state "1"'),
        ("m.trew", "2 3 1\n1 1 1 3\n", "line 2: state 1 has no choice 1"),
        ("m.trew", "2 5 1\n1 0 1 3\n", "line 1: the header says 5 choices"),
        ("m.sta", "(x)\n0:(1)\n", "names 1 states"),
        ("m.sta", "(x)\n0:(1)\n1:(1)\n", "same values"),
        ("m.sta", "(x)\n0:(1)\n1:(1,2)\n", "line 3"),
    ],
)
def test_a_bad_file_beside_the_model_is_named(write, name, text, message):
    write(name, text)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load(write("m.tra", PLAIN))


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("xz", lzma.compress)])
def test_the_limit_on_size_holds_after_unpacking(tmp_path, monkeypatch, suffix, pack):
    path = Path(tmp_path, f"m.tra.{suffix}")
    path.write_bytes(packed := pack(PLAIN.encode() + b"\n" * 9000))
    assert load(path) == MODEL
    monkeypatch.setattr(files, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match=r"unpacked: .* limit"):
        load(path)
    path.write_bytes(packed[:30])
    with pytest.raises(InputError, match="damaged or cut short"):
        load(path)


@pytest.mark.parametrize("name", ["m.tra", "m.prism", "m.unknown", "m.json.gz"])
def test_a_format_that_is_not_written_gets_no_json(write, run, name):
    done = run("convert", write("p.tra", PLAIN), "-o", name)
    assert (done.exit_code, Path(name).exists()) == (2, False)
