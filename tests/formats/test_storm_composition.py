"""Faults of a program that Storm would hide when it joins edges, branches and rewards."""

import json
from fractions import Fraction as F

import pytest

from exactmdp import InputError, from_storm, load, load_tasks, save, solve
from exactmdp.formats.model_checkers import storm_process


def op(left, name, right):
    return {"op": name, "left": left, "right": right}


def sets(values):
    return [{"ref": name, "value": value} for name, value in values.items()]


def to(chance=1, **values):
    return {"location": "l", "probability": {"exp": chance}, "assignments": sets(values)}


def edge(*destinations, action="a", guard=True, **values):
    found = {"location": "l", "action": action, "guard": {"exp": guard}}
    return found | {"destinations": destinations or [to()], "assignments": sets(values)}


def jani(*automata, at_location=(), **others):
    """Return a model whose automata, each a list of edges, take "a" together and "b" alone."""
    bounds = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 2}
    place = {"name": "l", "transient-values": sets(dict(at_location))}
    names = [f"A{k}" for k in range(len(automata))]
    vectors = ["a"] * len(names), ["b"] + [None] * (len(names) - 1)
    document = {
        "jani-version": 1,
        "name": "m",
        "type": "mdp",
        "actions": [{"name": "a"}, {"name": "b"}],
        "variables": [
            {"name": "x", "type": bounds, "initial-value": 0},
            {"name": "r", "type": "real", "transient": True, "initial-value": 0},
        ],
        "automata": [
            {"name": name, "locations": [place], "initial-locations": ["l"], "edges": edges}
            for name, edges in zip(names, automata)
        ],
        "system": {
            "elements": [{"automaton": name} for name in names],
            "syncs": [{"synchronise": x, "result": x[0]} for x in vectors],
        },
    }
    return json.dumps(document | others)


def asking(reward, *accumulate):
    most = {"op": "Emax", "exp": reward, "reach": False, "accumulate": accumulate}
    values = {"op": "filter", "fun": "values", "states": {"op": "initial"}, "values": most}
    return [{"name": "p", "expression": values}]


def built(write, text):
    return storm_process.build(str(write("m.jani", text)), "jani", {})


@pytest.mark.parametrize(
    "automata",
    [
        ([edge(r=5)], [edge(r=2)]),
        ([edge(r=5)], [edge(to(r=2))]),
        ([edge(to(r=5))], [edge()], [edge(to(0.5, r=2), to(0.5))]),
        ([edge(to(r=2), r=2)],),
        ([edge(to(0.5, r=2), to(0.5), r=2)],),
    ],
)
def test_one_step_sets_a_reward_once(write, automata):
    with pytest.raises(InputError, match="set the sum in one"):
        built(write, jani(*automata))


def test_edges_that_do_not_synchronise_share_a_reward(write):
    listing = built(write, jani([edge(), edge(action="b", r=4)], [edge(r=7)])).listing
    paid = listing.structures["r"].by_choice
    assert {listing.labels[c]: r for c, r in paid.items()} == {"a": "7", "b": "4"}


def test_a_property_must_count_both_parts_of_a_reward(write):
    def model(*counted):
        return jani([edge(r=2)], at_location={"r": 5}, properties=asking("r", *counted))

    for counted in ["steps"], ["exit"], ["steps", "time"]:
        with pytest.raises(InputError, match="does not count them"):
            built(write, model(*counted))
    paid = built(write, model("steps", "exit")).listing.structures["r"]
    assert (paid.by_state, paid.by_choice) == ({0: "5"}, {0: "2"})


def test_a_negated_reward_needs_its_direction(write):
    for reward, minimized in (("r", False), (op(0, "-", "r"), True)):
        text = jani([edge(r=2)], properties=asking(reward, "steps"))
        assert ("r" in built(write, text).minimized) == minimized


def prism(commands):
    return f"mdp const double p=0.7; module m x:[0..2]; {commands} endmodule"


WEIGHTS = edge(to(2, x=1), to(3), action="b")
CLASH = [edge(to(x=0), guard=op("x", "=", 1))], [edge(to(x=2))]
NEGATIVE = "[a] x=1 -> p:(x'=1) + p:(x'=0) + 1-2*p:true;"
ROUNDED = "[b] x=0 -> 0.333:(x'=1) + 0.666:true;"


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("jani", jani([edge(to(x=1))], [edge(to(x=2))]), "Multiple writes"),
        ("jani", jani([WEIGHTS, *CLASH[0]], CLASH[1]), "Multiple writes"),
        ("jani", jani([edge(to(2, x=1), to(2), to(-1))]), "negative"),
        ("prism", prism(f"[b] x=0 -> (x'=1); {NEGATIVE}"), "negative"),
        ("prism", prism(ROUNDED + NEGATIVE), "negative"),
        ("prism", prism(f"{ROUNDED} [a] x=1 -> (x'=x+2);"), "out-of-bounds"),
        ("prism", prism(f"{ROUNDED} [a] x=1 -> x-1:(x'=2);"), "sum to 0"),
        ("prism", prism("[a] x=0 -> 0:(x'=1);"), "sum to 0"),
    ],
    ids=range(8),
)
def test_a_repair_leaves_the_other_checks_on(write, language, text, message):
    with pytest.raises(InputError, match=message):
        load(write(f"m.{language}", text), normalize=True)


def test_weights_on_edges_are_normalized(write):
    model = load(write("m.jani", jani([WEIGHTS])), normalize=True)
    assert dict(model.row("x=0", "b")) == {"x=0": F(3, 5), "x=1": F(2, 5)}


@pytest.mark.parametrize("negative", [-0.4, op(-0.4, "-", "x")])
def test_a_negative_probability_does_not_merge_into_another(write, negative):
    with pytest.raises(InputError, match="negative"):
        load(write("m.jani", jani([edge(to(0.7, x=1), to(op(0.7, "+", "x")), to(negative))])))


def test_a_jani_model_has_parameters_and_rewards(write):
    edges = [
        edge(to("p", x=1, r=3), to(op(1, "-", "p"), x=2), guard=op("x", "=", 0)),
        edge(action="b", guard=op("x", "=", 1), r="p"),
    ]
    text = jani(edges, at_location={"r": "x"}, constants=[{"name": "p", "type": "real"}])
    model = load(write("m.jani", text))
    assert str(model.row("x=0", "a")["x=1"]) == "p"
    paid = [str(r) for s in ("x=0", "x=1", "x=2") for r in model.rewards[s].values()]
    assert paid == ["3*p", "p + 1", "2"]


def test_an_unnamed_structure_is_not_lost_beside_storms_name_for_it(write):
    structures = 'rewards true:1; endrewards rewards "default_reward_model" true:2; endrewards'
    with pytest.raises(InputError, match="Name them"):
        load(write("m.prism", f"{prism('[a] true -> true;')} {structures}"))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("v  u ", "v default u"),
        ("v  u   ", "v default u"),
        ("v  u", "v default u"),
        ("v u  ", "v u default"),
        (" v u ", "default v u"),
        ("v  u ", "v u"),
        ("v u  ", "v u"),
    ],
)
def test_an_unnamed_structure_stands_anywhere_in_drn(write, header, names):
    paid = dict(zip(names.split(), range(1, 4)))
    body = f"@nr_states\n1\n@model\nstate 0 {list(paid.values())}\naction a\n0 : 1\n"
    model = load(write("m.drn", f"@type: MDP\n@reward_models\n{header}\n{body}"))
    assert {name: reward["0"] for name, reward in model.features.items()} == paid


def test_sums_that_cancel_when_edges_synchronise(write):
    text = jani([edge(to(x=1), to())], [edge(to(0.5))])
    with pytest.raises(InputError, match="sum to 2"):
        load(write("m.jani", text))
    text = """mdp module a x:[0..1]; [s] true -> 1:(x'=1) + 1:(x'=0); endmodule
    module b y:[0..1]; [s] true -> 0.5:(y'=1); endmodule"""
    with pytest.raises(InputError, match="sum to 2"):
        load(write("m.prism", text))


def test_a_property_must_count_the_only_part_of_a_reward(write):
    paying = {"steps": ([edge(r=2)], ()), "exit": ([edge()], {"r": 5})}
    for word, other in ("steps", "exit"), ("exit", "steps"):
        edges, own = paying[word]
        with pytest.raises(InputError, match=f'Add "{word}"'):
            built(write, jani(edges, at_location=own, properties=asking("r", other)))
        text = jani(edges, at_location=own, properties=asking("r", other, word))
        assert "r" in built(write, text).listing.structures


def test_a_constant_keeps_its_bounds(write):
    bounds = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 2}
    path = str(
        write("m.jani", text := jani([edge(r="N")], constants=[{"name": "N", "type": bounds}]))
    )
    for value in "7", "-1":
        with pytest.raises(InputError, match=f'"N" is {value}, but its'):
            storm_process.build(path, "jani", {"N": value})
    write("m.jani", text)
    assert storm_process.build(path, "jani", {"N": "2"}).listing.structures["r"].by_choice[0] == "2"


@pytest.mark.parametrize("written, name", [("time", "time"), ("default_reward_model", "default")])
def test_a_minimized_reward_is_never_maximized_unasked(write, run, written, name):
    text = jani([edge(r=2), edge(action="b", r=1)], properties=asking("r", "steps"))
    path = write("m.jani", text.replace("Emax", "Emin").replace('"r"', f'"{written}"'))
    model = load(path, discount="1/2")
    assert model.rewards is None and list(model.features) == [name]
    with pytest.raises(InputError, match=f"min:{name}"):
        load_tasks(path, model)
    for copy in "copy.json", "copy.drn":
        with pytest.raises(InputError, match=f"min:{name}"):
            save(model, copy)
    assert run("convert", "m.jani").exit_code == 2
    save(load(path, reward_structure=f"min:{name}"), "copy.json")
    assert load("copy.json").minimize


def test_a_built_jani_model_may_have_a_real_reward(write):
    stormpy = pytest.importorskip("stormpy")
    paid = {"probability": {"exp": 1}, "assignments": [{"ref": "x", "value": 1}], "location": "l"}
    edge = {"location": "l", "destinations": [paid], "assignments": [{"ref": "r", "value": 0.5}]}
    bit = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 1}
    model = {
        "jani-version": 1,
        "name": "m",
        "type": "mdp",
        "variables": [
            {"name": "x", "type": bit, "initial-value": 0},
            {"name": "r", "type": "real", "transient": True, "initial-value": 0},
        ],
        "automata": [
            {"name": "a", "locations": [{"name": "l"}], "initial-locations": ["l"], "edges": [edge]}
        ],
        "system": {"elements": [{"automaton": "a"}]},
    }
    program = stormpy.parse_jani_model(str(write("m.jani", json.dumps(model))))[0]
    built = stormpy.build_model(program, options=stormpy.BuilderOptions(build_full=True))
    assert solve(from_storm(built, discount="1/2")).values == {"x=0": 1, "x=1": 1}
