"""A program's parameters range where its updates are probabilities, though Storm adds them up."""

import json

import pytest

from exactmdp import InputError, load

pytest.importorskip("stormpy")

MERGED = "[a] x=0 -> p/2:(x'=1) + 1/2:(x'=2) + (1-p)/2:(x'=2);"


def program(commands, kind="mdp", more=""):
    return f"{kind} const double p; {more} module m x:[0..3]; {commands} endmodule"


@pytest.mark.parametrize(
    "text",
    [
        program(MERGED),
        program(MERGED.replace("(1-p)", "(1+x-p)")),
        program(MERGED + "[b] x=3 -> 2*p:true + (1-2*p):(x'=0);"),
        program("[] x=0 -> p:(x'=1) + (1-p):true; [] true -> true;", "dtmc"),
    ],
)
def test_prism(write, text):
    assert load(write("m.prism", text)).parameters == {"p": (0, 1)}


def test_a_hidden_bound_on_two_parameters(write):
    text = program("[] x=0 -> p:(x'=1) + q:(x'=2) + (1-p-q):(x'=2);", more="const double q;")
    with pytest.raises(InputError, match="all but one"):
        load(write("m.prism", text))
    assert load("m.prism", set="q=1/4").parameters == {"p": (0, 0.75)}


def test_a_bound_that_the_rows_show(write):
    commands = "[] x=0 -> p:(x'=1) + q:(x'=2) + (1-p-q):(x'=3); [] x=0 -> true;"
    assert len(load(write("m.prism", program(commands, "dtmc", "const double q;"))).parameters) == 2


@pytest.mark.parametrize("local", [False, True])
def test_jani(write, local):
    def op(left, sign, right):
        return {"op": sign, "left": left, "right": right}

    def edge(start, top):
        chances = op("p", "/", 4), op(op(top, "-", "p"), "/", 4), op(op(4, "-", top), "/", 4)
        paid = [{"ref": "x", "value": 2}]
        ends = [
            {"location": to, "probability": {"exp": p}, "assignments": paid}
            for to, p in zip("abb", chances)
        ]
        return {"location": start, "action": "go", "destinations": ends}

    kind = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 3}
    variables = {"variables": [{"name": x, "type": kind, "initial-value": 3} for x in "xy"]}
    edges = [edge("a", op(op("x", "+", "y"), "-", 4)), edge("c", 0)]
    places = {"locations": [{"name": x} for x in "abc"], "initial-locations": ["a"]}
    document = {
        "jani-version": 1,
        "name": "m",
        "type": "mdp",
        "actions": [{"name": "go"}],
        "constants": [{"name": "p", "type": "real"}],
        "automata": [{"name": "A", "edges": edges, **places, **(variables if local else {})}],
        "system": {"elements": [{"automaton": "A"}]},
        **({} if local else variables),
    }
    assert load(write("m.jani", json.dumps(document))).parameters == {"p": (0, 1)}


@pytest.mark.parametrize("first", ["p:(x'=min(x+1,2)) + 1-p:(x'=0)", "p:true + 1-p:true"])
def test_a_negative_number_beside_a_parameter(write, first):
    text = f"""mdp const double p; module m x:[0..2]; [a] true -> {first};
    [b] true -> RATE*x+0.1:(x'=min(x+1,2)) + 0.9-RATE*x:true; endmodule"""
    assert len(load(write("m.prism", text.replace("RATE", "0.4"))).states) == 3
    with pytest.raises(InputError, match="negative"):
        load(write("m.prism", text.replace("RATE", "0.6")))


def test_a_structure_called_label(write):
    paid = 'rewards "label" true:1; endrewards rewards "time" true:2; endrewards'
    model = load(write("m.prism", f"mdp module m x:bool; [a] true -> true; endmodule {paid}"))
    assert sorted(model.features) == ["label", "time"]
