"""Programs that Storm would build otherwise than they are written."""

import io
import json
import tarfile
from fractions import Fraction as F

import pytest
import stormpy

from exactmdp import InputError, from_storm, load
from exactmdp.formats.model_checkers import storm_process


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
def test_a_condition_is_exact_wherever_it_stands(write, place):
    exact, plain = (built(write, place(x)) for x in ("x/10 + 0.2 <= 0.3", "x <= 1"))
    assert (exact.states, exact.rows, exact.structures) == (
        plain.states,
        plain.rows,
        plain.structures,
    )


@pytest.mark.parametrize(
    ("guard", "holds"),
    [
        ("x/100 <= 0.01", lambda x: x <= 1),
        ("x >= 109.0", lambda x: x >= 109),
        ("x <= p*N", lambda x: x <= 70),
        ("5*floor(7*x/5) = 7*x", lambda x: x % 5 == 0),
        ("floor(log(x+1,3)) = 4", lambda x: x >= 80),
        ("ceil(log(max(1,x),2)) = 3", lambda x: 4 < x <= 8),
        ("x = ceil(log(536870912,2))", lambda x: x == 29),
        ("round(x/10) = 1", lambda x: 5 <= x < 15),
        ("mod(12,max(1,x)) = 0", lambda x: x == 0 or 12 % x == 0),
        ("x>1 => (!(x>2) | x>3)", lambda x: x != 3),
        ("x<2 ? x=0 : x<5 ? x=3 : x=7", lambda x: x in (0, 3, 7)),
        ("x = (N=1000 ? 3 : 1/(N-1000))", lambda x: x == 3),
        (" | ".join(f"x={2 * k}" for k in range(150)), lambda x: x % 2 == 0),
    ],
    ids=range(13),
)
def test_what_doubles_misjudge_is_exact(write, guard, holds):
    text = program("const double p; const N=1000;", guard, after=f"rewards {guard}:1; endrewards")
    model = built(write, text, p="7/100")
    paid = list(model.structures["default"].by_state)
    assert enabled(model) == paid == list(filter(holds, range(121)))


def test_a_share_is_the_same_in_an_update_and_a_reward(write):
    text = """mdp const double p; const int N=10; const int K=floor(p*N);
    module m x:[0..10]; [stay] true->true; [go] x=0->(x'=K); endmodule rewards x=K:1; endrewards"""
    assert dict(load(write("k.prism", text), set="p=0.4").rewards) == {"x=0": 0, "x=4": 1}


def test_formulas_are_written_out_before_renaming(write):
    text = """mdp const A=1; const B=2; formula low = x<top; formula top = A; global g:bool;
    module m x:[0..2]; [low] low -> (x'=x+1); endmodule module n=m[x=y,A=B,low=b] endmodule
    rewards [b] low:-1; endrewards"""
    with pytest.raises(InputError, match="a renaming cannot name it"):
        built(write, text)
    model = load(write("m.prism", text.replace("[low]", "[a]").replace("low=b", "a=b")))
    assert set(model.states) == {f"g=false,x={x},y={y}" for x in range(2) for y in range(3)}
    assert model.rewards["g=false,x=0,y=1"] == {"a": 0, "b": -1}


def test_initial_states_may_use_remainders_and_shares(write):
    text = "mdp module m x:[-9..9]; [] true->true; endmodule init mod(x,3)=0 & x/10<=0.3 endinit"
    assert set(built(write, text).states) == {f"x={x}" for x in range(-9, 4, 3)}


def test_an_amount_is_exact(write):
    amount = "floor((x/10 + 0.7)*10) + x/3 + pow(2, -x) + 0.1 + x - 3*floor(x/3)"
    model = built(write, program(after=f"rewards true : {amount}; endrewards"))
    paid = {s: F(r) for s, r in model.structures["default"].by_state.items()}
    assert paid == {x: x + 7 + F(x, 3) + F(1, 2**x) + F(1, 10) + x % 3 for x in range(121)}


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
TWICE = {"system": {"elements": [{"automaton": "A"}] * 2}}
PAYS = [{"ref": "r", "value": 2}]
LOCAL = {"name": "own", "type": "real", "transient": True, "initial-value": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (jani(automaton={"restrict-initial": {"exp": DOUBTFUL}}), "Move it to the top"),
        (
            jani(TWICE, {"locations": [{"name": "l", "transient-values": PAYS}, {"name": "k"}]}),
            "set the sum",
        ),
        (jani(TWICE | {"actions": [{"name": "a"}]}, edge={"action": "a"}), 'no "syncs"'),
        (jani(destination=assign("x", THIRD)), "needs an integer"),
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


def test_a_minimum_through_a_function_needs_the_direction(write):
    least = {"op": "Emin", "exp": {"op": "call", "function": "f", "args": []}, "reach": False}
    asked = {"op": "filter", "fun": "values", "states": {"op": "initial"}, "values": least}
    parts = {
        "functions": [{"name": "f", "type": "real", "parameters": [], "body": "r"}],
        "properties": [{"name": "p", "expression": asked}],
    }
    assert load(write("m.jani", jani(parts, edge=assign("r", 2)))).rewards is None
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


def signed(guard="true", update="true", before="", after=""):
    commands = f"[up] x<6 -> (x'=x+1); [a] {guard} -> {update};"
    return f"mdp {before} module m x:[-6..6] init -6; {commands} endmodule {after}"


def enabled(model):
    return [int(x[2:]) for x, label in zip(model.owners, model.labels) if label == "a"]


@pytest.mark.parametrize(
    ("guard", "holds"),
    [
        ("mod(x-2,2)=0", lambda x: x % 2 == 0),
        ("mod (x+1, // mod(\n 3)=1", lambda x: (x + 1) % 3 == 1),
        ("mod(mod(x,4)-min(x,2),(1+2))=0", lambda x: (x % 4 - min(x, 2)) % 3 == 0),
        ("x%3=0 | 1+(x-1) % max(4,1)=1", lambda x: x % 3 == 0 or x % 4 == 1),
        ("mod(x-1+N,N)=0", lambda x: x % 3 == 1),
        ("f=0", lambda x: x % 3 == 0),
        ("x=mod(-6,N)", lambda x: x == 0),
        ("floor((7*x - mod(7*x,5))/5)=-7", lambda x: x == -5),
        ("pow(0-x,2)=4", lambda x: x * x == 4),
        ("-pow(x,2)=-4 & 1-x^2=-3 & (x)-x^2<0", lambda x: x * x == 4),
        ("pow(-3,max(0,x))=-27", lambda x: x == 3),
        ("pow(-x,2)=4", lambda x: x * x == 4),
        ("x=pow(-2,2)", lambda x: x == 4),
    ],
)
def test_remainders_and_powers_of_negative_numbers(write, guard, holds):
    model = built(write, signed(guard, before="const N=3; formula f=mod(x,N);"))
    assert enabled(model) == list(filter(holds, range(-6, 7)))


def test_a_remainder_is_right_in_updates_and_rewards(write):
    text = signed(update="(x'=mod(x,3))", after='rewards "r" mod(x,3)=0 : 1; endrewards')
    model = built(write, text)
    rows = [row for row, label in zip(model.rows, model.labels) if label == "a"]
    assert dict(zip(enabled(model), rows)) == {x: {f"x={x % 3}": "1"} for x in range(-6, 7)}
    paid = {model.states[s] for s in model.structures["r"].by_state}
    assert paid == {f"x={x}" for x in range(-6, 7, 3)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (signed("pow(G,x)=1", before="const G;"), "its exponent"),
        (signed("mod(5,x)=1"), "positive divisor, and the bounds allow -6"),
        (signed("x+10000000000000000 = 10000000000000000"), r"2\^50"),
        (signed("x>1 => x>2 => x>3"), "chain of =>"),
        (signed(before="global y:int init 3000000000;"), "wider bounds"),
        ("mdp module m y:int; [] true->true; endmodule init y=5 endinit", "needs bounds"),
        (signed(before="observables x endobservables"), "not read|Storm cannot"),
        *((signed(f"{x}=1"), "two ways") for x in ("-x^2", "-1e-1^2", "-(x+1)^2", "2*x%3", "-x%3")),
        (signed(after="rewards true:-x^2; endrewards"), "two ways"),
        (signed("mod(x,-2)=0"), "positive divisor"),
    ],
    ids=range(14),
)
def test_what_cannot_be_made_safe_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        built(write, text, G="-1")


def test_a_power_in_a_reward_keeps_its_sign(write):
    model = built(write, signed(after="rewards true:pow(-x,2)+pow(-1,x+6)-x^2; endrewards"))
    paid = model.structures["default"].by_state
    assert paid == {s: str((-1) ** s) for s in range(13)}


def op(left, name, right):
    return {"op": name, "left": left, "right": right}


def test_signs_and_sizes_in_jani(write):
    model = built(write, jani(destination=assign("x", op(op("x", "-", 3), "%", 2))), "jani")
    assert model.states[1] == "_loc_A=k,x=0"
    late = {"assignments": [{"ref": "r", "value": 2, "index": 1}]}
    with pytest.raises(InputError, match='"index" other than 0'):
        built(write, jani(destination=late), "jani")
    for amount in "12345678901234567890", "0.333333333333333333333333", "-1e-30":
        text = jani(edge=assign("r", 777)).replace("777", amount)
        assert F(built(write, text, "jani").structures["r"].by_choice[0]) == F(amount)


def test_an_array_is_refused(write):
    read = {"op": "aa", "exp": {"op": "av", "elements": [5, 7]}, "index": op("x", "+", 1)}
    with pytest.raises(InputError, match="without arrays"):
        built(write, jani({"features": ["arrays"]}, destination=assign("x", read)), "jani")


def test_a_lone_automaton_needs_no_syncs_at_a_deadlock(write):
    places = {"locations": [{"name": "l"}, {"name": "k", "transient-values": PAYS}]}
    model = built(write, jani({"actions": [{"name": "a"}]}, places, {"action": "a"}), "jani")
    assert (model.labels[0], model.structures["r"].by_state) == ("a", {1: "2"})


def test_a_parameter_that_only_a_deadlock_pays(write):
    text = """mdp const double c; module m x:[0..1]; [a] x=0 -> (x'=1); endmodule
    rewards x=1:c; endrewards"""
    assert list(load(write("m.prism", text)).parameters) == ["c"]
    assert load("m.prism", set="c=3").rewards["x=1"] == 3


@pytest.mark.parametrize(
    ("update", "options"),
    [
        ("0.333:(x'=1-x)+0.667:true", {"snap": "0.001"}),
        ("0.333:(x'=1-x)+0.666:true", {"snap": "0.001"}),
        ("0.3:(x'=1-x)+0.6:true", {"normalize": True}),
        ("1:(x'=1-x)+2:true", {"normalize": True}),
    ],
)
def test_a_program_is_repaired_on_request(write, update, options):
    text = "mdp module m x:[0..1]; [a] true -> {}; endmodule rewards [a] x=0:0.333; endrewards"
    exact = load(write("exact.prism", text.format("1/3:(x'=1-x)+2/3:true")))
    found = load(write("m.prism", text.format(update)), **options)
    assert (found.states, found.rows, found.rewards) == (exact.states, exact.rows, exact.rewards)


def test_a_repair_hides_no_other_fault(write):
    with pytest.raises(InputError, match="out-of-bounds"):
        load(write("m.prism", signed(update="(x'=x+1)")), snap="0.001")
    bounds = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 1}
    small = {"variables": [{"name": "x", "type": bounds, "initial-value": 1}]}
    with pytest.raises(InputError, match="out-of-bounds"):
        load(write("m.jani", jani(small, destination=assign("x", 2))), snap="0.001")
    assert load(write("m.jani", jani(small)), snap="0.001") == load("m.jani")
    chances = [{"location": "k", "probability": {"exp": p}} for p in (0.333, 0.667)]
    chances[0] |= {"location": "l", **assign("r", 3)}
    with pytest.raises(InputError, match="averaged"):
        load(write("m.jani", jani(edge={"destinations": chances})), snap="0.001")
    assert load("m.jani", snap="1e-9").rewards["_loc_A=l"]["0"] == F(999, 1000)


def test_a_cost_in_a_file_name_is_not_maximized(write, run):
    write("z.tra", "mdp\n0 0 0 1\n")
    write("z.cost.state.rew", "0 2\n")
    solve = ("solve", "z.tra", "--discount", "1/2")
    refused = run(*solve, "--reward", "z.cost.state.rew")
    assert (refused.exit_code, "--reward-structure min:cost" in refused.stderr) == (2, True)
    assert run(*solve, "--reward-structure", "min:cost").exit_code == 0
    assert run(*solve, "--reward", "z.cost.state.rew", "--minimize").exit_code == 0
    assert "with --reward-structure max:cost or --reward-structure min:cost" in run(*solve).stderr
    assert run(*solve, "--reward-structure", "max:cost").exit_code == 0
    assert "contradicts" in run(*solve, "--reward-structure", "max:cost", "--minimize").stderr


def test_a_parameter_in_the_condition_of_a_reward_needs_a_value(write):
    with pytest.raises(InputError, match='set="p=VALUE"'):
        load(write("m.prism", program("const double p;", after="rewards x<p:1; endrewards")))


def test_a_recursive_function_is_refused(write):
    call = {"op": "call", "function": "f", "args": []}
    endless = {"name": "f", "type": "int", "parameters": [], "body": op(call, "+", 1)}
    text = jani({"features": ["functions"], "functions": [endless]}, destination=assign("x", call))
    with pytest.raises(InputError, match="calls itself"):
        load(write("m.jani", text))


def test_a_program_without_a_type_is_told_to_name_one(write):
    with pytest.raises(InputError, match="with mdp or dtmc"):
        load(write("m.prism", "module m x:bool; [a] true -> true; endmodule"))
