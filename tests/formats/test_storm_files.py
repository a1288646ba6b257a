"""PRISM's language, JANI and UMB, and Storm's own reading of explicit files."""

import json
import random
from fractions import Fraction as F

import pytest
import stormpy

from exactmdp import InputError, OutOfBudget, from_storm, load, load_reward, solve
from exactmdp.formats.model_checkers import storm_files

COMMANDS = [
    "[go] x<N -> p:(x'=x+1) + (1-p):(b'=!b);",
    "[] x=0 -> 1/3:(x'=1) + 2/3:(x'=0);",
    "[] x=0 -> (x'=1);",
    "[go] x=1 & loop -> (x'=0);",
]
VARIABLES = ["x: [0..N] init 0;", "b: bool init false;"]
SET = "N=2,p=1/3,loop=true"


def program(step=1):
    body = "\n".join(VARIABLES[::step] + COMMANDS[::step])
    return f"""mdp
    const int N; const double p; const bool loop;
    module m {body} endmodule
    label "top" = x=N;
    rewards "gain" x=1 : 2; [go] true : 1/7; endrewards
    rewards "time" x<N : 1; endrewards
    """


def instance(write):
    parsed = stormpy.parse_prism_program(write("m.prism", program()))
    return stormpy.instantiate_constants(parsed, SET)[0]


def built(source, numbers=stormpy.Rational):
    return stormpy.build_model[numbers](source, options=stormpy.BuilderOptions(build_full=True))


def test_a_program_is_built_exactly_and_named_by_its_variables(write):
    model = load(write("m.prism", program()), set={"N": 2, "p": F(1, 3), "loop": True})
    assert len(model.states) == 6
    assert model.row("b=false,x=0", "go") == {"b=false,x=1": F(1, 3), "b=true,x=0": F(2, 3)}
    assert sorted(model.actions["b=false,x=0"]) == ["#1", "#2", "go"]
    assert model.features["gain"]["b=true,x=1"] == {"go#1": F(15, 7), "go#2": F(15, 7)}
    assert model == from_storm(built(instance(write))) == from_storm(built(instance(write), float))


def test_a_refactoring_keeps_the_kernel_and_prints_only_the_answer(write, run, capfd):
    write("p.prism", program())
    write("q.nm", program(-1).replace("int N;", "int N = 2;"))
    write("r.prism", program(-1).replace("1/3:(x'=1) + 2/3", "1/4:(x'=1) + 3/4"))
    options = "--set", SET, "--discount", "0.9", "--json"
    assert run("compare", "p.prism", "q.nm", *options).exit_code == 0
    assert run("compare", "p.prism", "r.prism", *options).exit_code == 1
    assert capfd.readouterr().out == ""


def test_jani_umb_and_drn_hold_the_same_model(write):
    source = instance(write)
    stormpy.io.export_jani_to_file("m.jani", source.to_jani([])[0])
    stormpy.io.export_to_umb(built(source, float), "m.umb")
    stormpy.io.export_to_drn(built(source), "m.drn")
    model = load("m.prism", set=SET)
    assert load("m.jani") == load("m.umb") == model
    options = {"discount": "9/10", "reward_structure": "gain"}
    named, numbered = solve(load("m.umb", **options)), solve(load("m.drn", **options))
    assert list(named.values.values()) == list(numbered.values.values())


def test_prisms_numbers_are_not_taken_for_storms(write):
    model = load(write("m.prism", "mdp module m x: [0..1] init 1; [a] true -> (x'=0); endmodule"))
    with pytest.raises(InputError, match="in another order"):
        load_reward(write("out.srew", "2 1\n0 5\n"), model)
    write("out.tra", "2 2 2\n0 0 0 1 a\n1 0 0 1 a\n")
    write("out.sta", "(x)\n0:(0)\n1:(1)\n")
    assert load_reward("out.srew", model) == {"x=1": 0, "x=0": 5}
    assert load("out.tra").with_rewards(None) == model


def test_a_free_probability_is_a_parameter(write):
    model = load(write("m.prism", program()), set="N=2,loop=false")
    assert list(model.parameters) == ["p"]
    assert model.subs({"p": "1/3"}) == load("m.prism", set="N=2,loop=false,p=1/3")


def test_the_front_of_two_structures(write, run):
    text = """mdp module m x: [0..1];
    [a] x=0 -> (x'=1); [b] x=0 -> (x'=1); [c] x=0 -> (x'=1); [d] x=0 -> (x'=1); endmodule
    rewards "f" [a] true: 1; [c] true: 2/3; [d] true: 1/3; endrewards
    rewards "g" [b] true: 1; [c] true: 2/3; [d] true: 1/3; endrewards"""
    write("m.prism", text)
    options = "--start", "x=0", "--weights", "mixtures", "--discount", "1/2", "--json"
    done = run("regions", "m.prism", "--features", "m.prism", *options)
    front = {tuple(region["values"].values()) for region in json.loads(done.stdout)["regions"]}
    assert front == {("1", "0"), ("2/3", "2/3"), ("0", "1")}


@pytest.mark.parametrize("seed", range(5))
def test_storm_reads_explicit_files_as_we_do(write, seed):
    rng, size = random.Random(seed), 6
    edges = [
        (s, k, t, p)
        for s in range(size)
        for k in range(rng.randint(1, 3))
        for t, p in zip(sorted(rng.sample(range(size), 3)), rng.sample([0.5, 0.125, 0.375], 3))
    ]
    write("m.tra", "mdp\n" + "".join("{} {} {} {}\n".format(*edge) for edge in edges))
    write("m.trans.rew", "".join(f"{s} {k} {t} {rng.randint(1, 9)}\n" for s, k, t, _ in edges))
    write("m.state.rew", "1 2.5\n4 1\n")
    write("m.lab", "#DECLARATION\ninit\n#END\n0 init\n")
    rewards = {"state_rewards": "m.state.rew", "transition_rewards": "m.trans.rew"}
    theirs = stormpy.build_model_from_explicit("m.tra", "m.lab", **rewards)
    assert load("m.tra") == from_storm(theirs)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (program(), None, 'leaves "N", "loop" without a value'),
        (program(), "N=1/2,loop=true", "is an integer"),
        (program().replace("N;", "N = 3;", 1), SET, "a value of its own"),
        (program().replace("x<N ->", "true ->"), SET, "out-of-bounds"),
        (program().replace("1/3:", "1/x:"), SET, "divides by zero"),
        (program().replace("endmodule", ""), SET, r"error at \d+:\d+"),
        ("ctmc module m x: bool; [] true -> 2:(x'=!x); endmodule", None, "continuous-time"),
        (
            "mdp module m x: bool; [] true -> [0.1,0.5]:(x'=!x) + [0.5,0.9]:true; endmodule",
            None,
            "an interval model",
        ),
        (
            "pomdp observables x endobservables module m x: bool; [] true -> (x'=!x); endmodule",
            None,
            "partially observed",
        ),
    ],
    ids=range(9),
)
def test_a_bad_program_is_refused_with_its_cause(write, capfd, text, settings, message):
    with pytest.raises(InputError, match=message):
        load(write("m.prism", text), set=settings)
    assert capfd.readouterr() == ("", "")


def test_storm_ends_with_the_commands_time(write, monkeypatch):
    monkeypatch.setattr(storm_files.CLOCK, "deadline", 0.0)
    with pytest.raises(OutOfBudget, match="while Storm"):
        load(write("m.prism", program()), set=SET)


def test_without_stormpy_it_says_how_to_install_it(write, monkeypatch):
    monkeypatch.setattr(storm_files, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"exactmdp\[storm\].* pip install"):
        load(write("m.prism", program()))


def test_only_a_built_model_is_taken(write):
    with pytest.raises(InputError, match="expected a sparse model"):
        from_storm(instance(write))


def test_the_constants_of_a_built_model_cannot_be_set(write):
    with pytest.raises(InputError, match='"N"'):
        from_storm(built(instance(write)), set="N=3")
