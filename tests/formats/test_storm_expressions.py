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
        ("x>=0 & (mod(x,2)=0 ? 1 : -1)*pow(3,x)=-27", lambda x: x == 3),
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
        *(
            (signed(f"{x}=1", before="const G;"), "power of -a")
            for x in ("pow(-1,x)", "pow(-x,2)", "(-x)^2", "pow(G,x)", "pow(G<0 ? -x : x,2)")
        ),
        (signed(update="(x'=pow(-1,x))"), "power of -a"),
        *((signed(f"{x}=1"), "two ways") for x in ("-x^2", "-(x+1)^2", "2*x%3", "-x%3")),
        (signed(after="rewards true:-x^2; endrewards"), "two ways"),
        (signed("mod(x,-2)=0"), "positive divisor"),
    ],
    ids=range(12),
)
def test_signs_that_storm_misplaces_are_refused(write, text, message):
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
    for text, message in [
        (jani(edge={"guard": {"exp": op(op(-1, "pow", "x"), "=", 1)}}), "power of -a"),
        (jani(edge={"guard": {"exp": op(op(-2, "pow", 2), "=", "x")}}), "power of -a"),
        (jani(edge=late), "Move it into each"),
        (jani(edge=assign("r", 12345678901234567890)), r"Write 12345678901234567890\.0"),
    ]:
        with pytest.raises(InputError, match=message):
            built(write, text, "jani")
    assert built(write, jani(destination=late), "jani").structures["r"].by_choice == {0: "2"}
    text = jani(edge=assign("r", 777)).replace("777", "12345678901234567890.0")
    assert built(write, text, "jani").structures["r"].by_choice == {0: "12345678901234567890"}


@pytest.mark.parametrize("kind", ["real", "int"])
def test_a_reward_reads_only_inside_an_array(write, kind):
    def paying(index):
        read = {"op": "aa", "exp": {"op": "av", "elements": [5, 7]}, "index": index}
        text = jani({"features": ["arrays"]}, edge=assign("r", read), reward={"type": kind})
        return load(write("m.jani", text))

    assert paying("x").rewards["_loc_A=l"]["0"] == paying(1).rewards["_loc_A=l"]["0"] == 7
    with pytest.raises(InputError, match="beyond an array"):
        paying(op("x", "+", 1))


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
    with pytest.raises(InputError, match="out of its range"):
        load(write("m.prism", signed(update="(x'=x+1)")), snap="0.001")
    bounds = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 1}
    small = {"variables": [{"name": "x", "type": bounds, "initial-value": 1}]}
    with pytest.raises(InputError, match="out of its range"):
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
