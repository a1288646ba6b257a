"""Programs that Storm would build otherwise than they are written."""

import io
import json
import math
import random
import re
import tarfile
from fractions import Fraction as F

import pytest
import stormpy

from exactmdp import InputError, from_storm, load
from exactmdp.formats.model_checkers import prism_checks, storm_process
from exactmdp.formats.model_checkers.storm_expressions import require_exact


def built(write, text, language="prism", **settings):
    """Build in this process, which saves starting Storm for each case."""
    return storm_process.build(str(write(f"m.{language}", text)), language, settings).listing


def program(before="", guard="true", update="true", after=""):
    commands = f"[up] x<120 -> (x'=x+1); [a] {guard} -> {update};"
    return f"mdp {before} module m x:[0..120]; {commands} endmodule {after}"


PLACES = [
    lambda c: program(guard=c),
    lambda c: program(update=f"(x'={c} ? 0 : 1)"),
    lambda c: program(update=f"({c} ? 0.5 : 0) : (x'=0) + ({c} ? 0.5 : 1) : true"),
    lambda c: program(f"formula f = {c};", guard="f"),
    lambda c: program(f"const bool b = {c.replace('x', '1')};", guard="b"),
    lambda c: program(after=f"rewards {c} : 1; endrewards"),
    lambda c: program(after=f'rewards "r" // ;\n [a] true ? {c} : false : 1; endrewards'),
    lambda c: program(after=f"rewards true : {c} ? 1 : 2; endrewards"),
    lambda c: program(after=f"init {c} endinit"),
]


@pytest.mark.parametrize("place", PLACES)
def test_a_condition_is_examined_wherever_it_stands(write, place):
    with pytest.raises(InputError, match="floating point"):
        built(write, place("x/10 + 0.2 <= 0.3"))
    assert len(built(write, place("x + 2 <= 3")).states) == 121


@pytest.mark.parametrize(
    ("guard", "rewritten", "holds"),
    [
        ("x/100 <= 0.01", "x/100 <= 1/100", lambda x: x <= 1),
        ("x >= 109.0", "x >= 109", lambda x: x >= 109),
        ("5*floor(7*x/5) = 7*x", "5*floor((7*x - mod(7*x,5))/5) = 7*x", lambda x: x % 5 == 0),
        ("floor(log(x+1,3)) = 4", "x >= 80", lambda x: x >= 80),
        ("x+10000000000000000 = 10000000000000000", "x < 0.7", lambda x: x == 0),
        ("x>1 => x>2 => x>3", "x>1 => (!(x>2) | x>3)", lambda x: x != 3),
    ],
)
def test_what_storm_misjudges_is_refused_and_can_be_rewritten(write, guard, rewritten, holds):
    with pytest.raises(InputError, match=r"floating point|chain of =>"):
        built(write, program(guard=guard))
    model = built(write, program(guard=rewritten))
    enabled = [x for x, label in zip(model.owners, model.labels) if label == "a"]
    assert enabled == [f"x={x}" for x in range(121) if holds(x)]


def test_a_setting_is_examined_too(write):
    with pytest.raises(InputError, match="declare whole constants as int"):
        built(write, program("const double K;", "x >= K"), K="109")
    assert built(write, program("const int K;", "x >= K"), K="109").labels.count("a") == 12


def test_an_amount_is_exact(write):
    amount = "floor((x/10 + 0.7)*10) + x/3 + pow(2, -x) + 0.1 + x - 3*floor(x/3)"
    model = built(write, program(after=f"rewards true : {amount}; endrewards"))
    paid = {s: F(r) for s, r in model.structures["default"].by_state.items()}
    assert paid == {x: x + 7 + F(x, 3) + F(1, 2**x) + F(1, 10) + x % 3 for x in range(121)}


def test_storm_judges_every_accepted_guard_as_fractions_do(write):
    rng = random.Random(0)

    def number(depth):
        if depth == 0:
            return rng.choice(["x", "x", "x", str(rng.randint(0, 12)), "0.25", "0.1"])
        a, b = number(depth - 1), number(rng.randrange(depth))
        quotient = f"({a}/{rng.choice([2, 3, 5, 10, 49, '(x+1)'])})"
        return rng.choice([quotient, quotient, f"floor({a})", f"({a}{rng.choice('+-**')}{b})"])

    def text(guards):
        commands = " ".join(f"[a{k}] {x.replace('==', '=')} -> true;" for k, x in enumerate(guards))
        return f"mdp module m x:[0..60]; [] x<60 -> (x'=x+1); {commands} endmodule"

    def is_accepted(guard):
        try:
            parsed = stormpy.parse_prism_program(write("one.prism", text([guard])))
            require_exact(prism_checks.expressions(parsed))
        except InputError:
            return False
        return True

    guards = [f"floor({x})==ceil({x})" for x in map(number, [2, 3] * 60)]
    guards += [f"{number(2)}{rng.choice(['<=', '>='])}{number(1)}" for _ in range(120)]
    guards = list(filter(is_accepted, guards))
    assert len(guards) > 80
    guards += [f"x/4=={k / 4}" for k in range(60)] + [f"x+40=={k}.0" for k in range(40, 100)]
    model = built(write, text(guards))
    enabled = set(zip(model.owners, model.labels))
    for k, guard in enumerate(guards):
        holds = eval("lambda x:" + re.sub(r"[\d.]+", r"F('\g<0>')", guard), {"F": F, **vars(math)})
        assert all(holds(F(x)) == ((f"x={x}", f"a{k}") in enabled) for x in range(61)), guard


def test_a_label_called_deadlock_hides_no_reward(write):
    text = """mdp module m x:[0..1]; [a] x=0 -> (x'=1); endmodule
    label "deadlock" = x=0; rewards true:1; endrewards"""
    assert built(write, text).structures["default"].by_state == {0: "1", 1: "1"}


def jani(model=(), automaton=(), edge=(), destination=(), reward=()):
    places = {"locations": [{"name": "l"}, {"name": "k"}], "initial-locations": ["l"]}
    step = {"location": "l", "destinations": [{"location": "k", **dict(destination)}], **dict(edge)}
    variables = [
        {"name": "x", "type": "int", "initial-value": 1},
        {"name": "r", "type": "real", "transient": True, "initial-value": 0, **dict(reward)},
    ]
    document = {"jani-version": 1, "name": "m", "type": "mdp", "variables": variables}
    document["automata"] = [{"name": "A", **places, "edges": [step], **dict(automaton)}]
    return json.dumps({**document, "system": {"elements": [{"automaton": "A"}]}, **dict(model)})


def assign(name, value):
    return {"assignments": [{"ref": name, "value": value}]}


THIRD = {"op": "/", "left": "x", "right": 3}
DOUBTFUL = {"op": "≤", "left": {"op": "/", "left": "x", "right": 100}, "right": 0.01}
SUM = {"op": "+", "left": 50.0, "right": 59.0}
LOCAL = {"name": "own", "type": "real", "transient": True, "initial-value": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (jani(edge={"guard": {"exp": DOUBTFUL}}), "floating point"),
        (jani(edge={"guard": {"exp": {"op": "≥", "left": "x", "right": SUM}}}), "floating point"),
        (jani(destination=assign("x", THIRD)), "must be an integer"),
        (jani(edge=assign("r", {"op": "ite", "if": DOUBTFUL, "then": 1, "else": 2})), "floating"),
        (jani(edge=assign("r", {"constant": "e"})), "as it is written"),
        (jani(edge={"gaurd": {"exp": False}}), '"gaurd" under "edges"'),
        (jani(edge={"rate": {"exp": 2}}), '"rate"'),
        (jani().replace('"location": "k"', '"location": "l", "location": "k"'), "twice"),
        (jani(edge=assign("x", 2)), "Move it into each"),
        (jani(reward={"initial-value": 5}), '"initial-value" 0'),
        (jani(automaton={"variables": [LOCAL]}), "global"),
        (jani(edge={"guard": {"exp": {"op": "=", "left": "r", "right": 0}}}), "transient"),
    ],
    ids=range(12),
)
def test_what_storm_would_misread_in_jani_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        built(write, text, "jani")


def test_jani_pays_a_quotient_exactly_and_obeys_a_destination(write):
    model = built(write, jani(edge=assign("r", THIRD), destination=assign("x", 2)), "jani")
    assert model.states == ["_loc_A=l,x=1", "_loc_A=k,x=2"]
    assert model.structures["r"].by_choice == {0: "1/3"}


def test_the_order_of_jani_locations_does_not_matter(write):
    swapped = jani(automaton={"locations": [{"name": "k"}, {"name": "l"}]})
    assert built(write, swapped, "jani").rows == built(write, jani(), "jani").rows


def test_a_reward_that_a_property_minimizes_needs_its_direction(write, run):
    least = {"op": "Emin", "exp": "r", "accumulate": ["steps"], "reach": False}
    asked = {"op": "filter", "fun": "values", "states": {"op": "initial"}, "values": least}
    write("m.jani", jani({"properties": [{"name": "p", "expression": asked}]}, edge=assign("r", 2)))
    refused = run("solve", "m.jani", "--discount", "1/2")
    assert (refused.exit_code, "--reward-structure min:r" in refused.stderr) == (2, True)
    assert load("m.jani", reward_structure="min:r").minimize


def in_doubles(write):
    text = program(after="rewards true : 1/3; [a] true : 1; endrewards")
    parsed = stormpy.parse_prism_program(write("m.prism", text))
    return stormpy.build_model[float](parsed, options=stormpy.BuilderOptions(build_full=True))


def test_a_built_model_obeys_or_refuses_each_option(write):
    model = in_doubles(write)
    assert from_storm(model).rewards["x=0"]["a"] == F(4, 3)
    assert from_storm(model, as_written=True).rewards["x=0"]["a"] == F("1.3333333333333333")
    with pytest.raises(InputError, match="cannot apply"):
        from_storm(model, axes="ASS")


def test_a_model_that_is_explored_in_part_is_refused(write):
    limits = stormpy.developer.ExplicitModelBuilderOptions[float]()
    limits.exploration_state_limit = 5
    parsed = stormpy.io.SymbolicModelDescription(
        stormpy.parse_prism_program(write("m.nm", program()))
    )
    model = stormpy.developer.build_sparse_model[float](parsed, stormpy.BuilderOptions(), limits)
    with pytest.raises(InputError, match="unexplored"):
        from_storm(model)


def test_an_unknown_annotation_of_umb_is_refused(write):
    stormpy.io.export_to_umb(in_doubles(write), "m.umb")
    with tarfile.open("m.umb") as old, tarfile.open("n.umb", "w") as new:
        for member in filter(tarfile.TarInfo.isfile, old):
            data = old.extractfile(member).read()
            if member.name == "index.json":
                data = data.replace(b'"rewards"', b'"costs": {}, "rewards"')
            member.size = len(data)
            new.addfile(member, io.BytesIO(data))
    with pytest.raises(InputError, match='"costs" in its index'):
        load("n.umb")


@pytest.mark.parametrize(("amount", "paid"), [("-1", "-1"), ("-0.04", "-1/25"), ("-c", "-3")])
def test_a_reward_may_be_negative(write, amount, paid):
    text = program("const c=3;", after=f"rewards [a] true:{amount}; x=0:{amount}; endrewards")
    structure = built(write, text).structures["default"]
    assert set(structure.by_choice.values()) == set(structure.by_state.values()) == {paid}
