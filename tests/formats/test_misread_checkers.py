"""Model checkers' files that have two readings, or that Storm reads unlike PRISM."""

import os
import re
from pathlib import Path

import pytest
import stormpy

from exactmdp import (
    InputError,
    Kernel,
    compare,
    convert,
    from_storm,
    load,
    load_reward,
    save,
    solve,
)

STUCK = """mdp const int N;
module m s:[0..1] init 0; [wait] s=0 -> true; [go] s=0 -> (s'=1); endmodule
rewards s=0:1; s=1:N/3; endrewards // no line end"""
COSTS = """mdp module m s:[0..1];
[cheap] s=0 -> (s'=1); [dear] s=0 -> (s'=1); [done] s=1 -> true; endmodule
rewards "cost" [cheap] true:1; [dear] true:9; endrewards"""
TRA = "3 3 3\n0 0 1 1\n1 0 2 1\n2 0 2 1\n"
DRN = "@type: MDP\n@reward_models\nr\n@nr_states\n1\n@model\n{}\n{}\n0 : 1\n"


def unlabelled(*updates):
    commands = " ".join(f"[] s=0 -> {update};" for update in updates)
    return f"module m s:[0..1]; {commands} [] s=1 -> (s'=0); endmodule"


def values(model):
    return list(solve(model, discount="1/2").values.values())


@pytest.mark.parametrize("name", ["m.prism", "m.jani"])
def test_a_deadlock_is_paid_its_state_reward(write, name):
    program = stormpy.parse_prism_program(write("m.prism", STUCK))
    stormpy.io.export_jani_to_file("m.jani", program.to_jani([])[0])
    model = load(name, set="N=30")
    assert values(model) == [11, 20]
    looped = STUCK.replace("endmodule", "[] s=1 -> true; endmodule")
    assert model == load(write("n.prism", looped), set="N=30")


def test_a_deadlock_of_a_chain_is_paid_a_parameter(write):
    text = """dtmc const double p; module m s:[0..1]; [] s=0 -> p:true + (1-p):(s'=1); endmodule
    rewards s=1 : 6*p; endrewards"""
    assert load(write("m.pm", text)).subs("p=1/2") == load("m.pm", set="p=1/2")
    assert values(load("m.pm", set="p=1/2")) == [2, 6]


def test_a_cost_needs_its_direction(write, run):
    write("m.prism", COSTS)
    for picked in (), ("--reward-structure", "cost"):
        refused = run("solve", "m.prism", "--discount", "1/2", *picked)
        assert refused.exit_code == 2
        assert re.search("--reward-structure min:cost or .* max:cost", refused.stderr)
    assert values(load("m.prism", reward_structure="min:cost")) == [1, 0]
    assert values(load("m.prism", reward_structure="max:cost")) == [9, 0]
    assert convert("m.prism", "m.json") == load("m.json")
    assert run("compare", "m.prism", "m.json", "--discount", "1/2").exit_code == 0


def test_a_lone_feature_that_is_a_cost_follows_the_objective():
    model = {"transitions": {"x": {"a": {"x": 1}}}, "features": {"Fuel cost": {"x": 1}}}
    assert convert(model).rewards is None
    assert convert(model | {"objective": "minimize"}).rewards == {"x": 1}


def test_exports_of_one_program_are_equal_in_any_order_of_its_commands(write):
    updates = "(s'=1)", "0.5:true+0.5:(s'=1)"
    for name, order in ("p.drn", updates), ("q.drn", updates[::-1]):
        program = stormpy.parse_prism_program(write("m.prism", f"mdp {unlabelled(*order)}"))
        options = stormpy.BuilderOptions(build_full=True)
        stormpy.io.export_to_drn(stormpy.build_model(program, options=options), name)
    assert load("p.drn") == load("q.drn")


@pytest.mark.parametrize(("share", "says"), [("0.5", True), ("0.25", False)])
def test_a_difference_in_numbering_alone_is_named(write, run, share, says):
    write("p.tra", "mdp\n0 0 1 1\n0 1 0 0.5\n0 1 1 0.5\n1 0 0 1\n")
    write("q.tra", f"mdp\n0 0 0 {share}\n0 0 1 {1 - float(share)}\n0 1 1 1\n1 0 0 1\n")
    done = run("compare", "p.tra", "q.tra", "--discount", "1/2")
    assert done.exit_code == 1
    assert ("only in how" in " ".join((done.stdout + done.stderr).split())) == says
    result = compare(load("p.tra"), load("q.tra"), discount="1/2")
    assert ("only in how" in " ".join(str(result).split())) == says


def test_a_name_never_depends_on_a_free_parameter(write):
    varying = "p:(s'=0)+(1-p):(s'=1)"
    write("m.prism", "mdp const double p; " + unlabelled(varying, "0.5:(s'=0)+0.5:(s'=1)"))
    with pytest.raises(InputError, match="order depends on a parameter"):
        load("m.prism")
    assert convert("m.prism", "m.json", set="p=0.1") == load("m.json")
    write("m.prism", "mdp const double p; " + unlabelled(varying, "(s'=0)"))
    convert("m.prism", "m.json")
    for setting in "p=0.1", "p=0.9":
        assert load("m.prism", set=setting) == load("m.json", set=setting)


@pytest.mark.parametrize("states", [("s=2", "s=1", "s=0"), ("2", "1", "0")])
def test_numbered_rewards_need_a_known_order(write, states):
    with pytest.raises(InputError, match="in another order"):
        load_reward(write("r.srew", "3 1\n0 1\n"), Kernel({x: {"go": {x: 1}} for x in states}))
    write("m.sta", "(s)\n0:(7)\n1:(8)\n2:(9)\n")
    assert load_reward("r.srew", load(write("m.tra", TRA)))["s=7"] == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.prism", f"mdp {unlabelled('true')}" + " rewards true:1; endrewards" * 2, "no name"),
        ("m.prism", f"mdp {unlabelled('true')} rewards true:log(8,2); endrewards", "logarithm"),
        ("m.drn", DRN.format("state 0 init [3]", "action a"), "line 7: .* before any label"),
        ("m.drn", DRN.format("state 0", "action\ta\t1"), "line 8: .* one word"),
        ("m.drn", DRN.format("state 0", "action a[1]"), "line 8: .* hold rewards"),
    ],
    ids=range(5),
)
def test_no_reward_is_dropped(write, name, text, message):
    with pytest.raises(InputError, match=message):
        load(write(name, text))


def test_a_bracket_in_a_label_or_a_comment_is_no_reward(write):
    assert load(write("m.drn", DRN.format('state 0 "a[1]" //[x=0]', "action a [2]"))).rewards


def test_doubtful_files_beside_a_model(write):
    write("g.tra", TRA)
    write("g2.srew", "3 1\n0 1\n")
    write("g.rew", "0 3\n")
    model = load("g.tra")
    assert model.rewards is None
    assert 'did not read "g.rew", "g2.srew"' in model.notes[0]
    write("g1.srew", "3 1\n0 1\n")
    assert list(load("g.tra").features) == ["1", "2", "g.rew"]
    write("g1.prism", "")
    assert load("g.tra").rewards is None
    write("h.state.rew", "2 1\n0 3\n")
    with pytest.raises(InputError, match="a reward or PRISM's header"):
        load(write("h.tra", TRA))


TWO = DRN.replace("\nr\n", "\nr s\n")
OURS = "// exactmdp: {}\n" + TWO.format("state 0 [1, 2]", "action a")
MDP = "states: a b\nactions: go stay\n{}\nT: * identity\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.drn", DRN.format("state 0 !2 init", "action a"), "continuous-time"),
        ("m.drn", DRN.format("state 0 {1}", "action a"), "partially observed"),
        ("m.drn", DRN.format("state 0 5", "action a"), '"5" is no label'),
        ("m.drn", DRN.format("state 0 [1] init [2]", "action a"), "is no label"),
        ("m.drn", DRN.format("state 0", "action a [1] 2"), "one word"),
        ("m.drn", TWO.format("state 0 [1]", "action a"), "2 names, but each list has 1"),
        ("m.drn", TWO.format("state 0 [1, 2]", "action a [3]"), "line 8: .* 2 rewards, not 1"),
        ("m.drn", "@placeholders\n$0 : 1\n$0 : 2\n" + DRN, "line 3: .* twice"),
        ("m.drn", OURS.replace("{}", '{"discount": 0.5, "discount": 0.9}'), "twice"),
        ("m.drn", OURS.replace("{}", '{"structures": {"r": "s"}}'), "two structures one name"),
        ("m.tra", "mdp\n0 0 0 1 5\n", 'line 2: "5" could be a label, a reward'),
        ("m.tra", "dtmc\n0 0 1 go 5\n", "line 2: .* too many fields"),
        ("m.tra", "# Transitions (MDP)\n1 1\n0 0 1\n", "line 2: .* does not fit the type MDP"),
        ("m.tra", "1 2\n0 1:0\n0 1:0\n", "several rows"),
        ("m.tra", "mdp\n0 1:0 go\n0 stop\n", 'line 3: expected "value:target"'),
        ("m.mdp", MDP.format("values cost"), "line 3: .* lack its colon"),
        ("m.mdp", MDP.format("start: a cost"), 'unknown state "cost"'),
        ("m.mdp", MDP.format("start: a\nstart exclude: a"), "line 4: .* twice"),
        ("m.mdp", MDP.format("").replace("a b", "a,b"), "line 1: .* cannot name state 0"),
    ],
    ids=range(19),
)
def test_no_word_is_passed_over(write, name, text, message):
    with pytest.raises(InputError, match=message):
        load(write(name, text))


def test_the_advice_on_words_works(write):
    assert load(write("m.drn", DRN.format('state 0 [2] "5"', "action a"))).rewards == {"0": 2}
    named = load(write("m.mdp", MDP.format("start: 0.5 0.5").replace("stay", "start")))
    assert named.actions["a"] == ("go", "start")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"m.trans.rew": "0 5\n"}, "line 1: the line is incomplete"),
        ({"m.state.rew": "0 0 1 5\n"}, "expected a state and a reward"),
        ({"m.trew": "3 3 1\n0 0 1 5 fix\n"}, 'does not have the label "fix"'),
        ({"m.tra.sta": ""}, r"Rename it to m\.sta"),
        ({"M.sta": ""}, r"Rename it to m\.sta"),
        ({"m.lab": '0="init" 1="unexplored"\n0: 0\n2: 1\n'}, "unexplored"),
        ({"m.lab": "#DECLARATION\nunexplored\n#END\n2 unexplored\n"}, "unexplored"),
        ({"m.srew": "3 0\n", "m.rewt": ""}, r"m\.rewt could be a part"),
        ({"m.srew": "3 0\n", "m.srew.gz": ""}, "could differ"),
    ],
)
def test_no_file_beside_a_model_is_guessed_at(write, files, message):
    for name, text in files.items():
        write(name, text)
    with pytest.raises(InputError, match=message):
        load(write("m.tra", TRA))


def test_a_reward_file_that_calls_itself_a_cost(write, run):
    text = '# Reward structure "cost"\n3 1\n0 1\n'
    command = "solve", write("m.tra", TRA), "--discount", "1/2"
    refused = run(*command, "--reward", write("r.srew", text))
    assert (refused.exit_code, "min:cost" in refused.stderr) == (2, True)
    write("m.srew", text)
    assert run(*command, "--reward-structure", "min:cost").exit_code == 0
    assert load("m.tra", reward_structure="min:cost").minimize


def test_a_reward_file_keeps_the_numbers_of_its_own_model(write):
    model = load(write("m.tra", "1 2 2\n0 0 0 1 a\n0 1 0 1 b\n"))
    write("n.tra", "1 2 2\n0 0 0 1 b\n0 1 0 1 c\n")
    with pytest.raises(InputError, match="another name"):
        load_reward(write("n.trew", "1 2 1\n0 0 0 5\n"), model)
    assert load_reward(write("r.trew", "1 2 1\n0 0 0 5\n"), model)["0"] == {"a": 5, "b": 0}


@pytest.mark.parametrize("label", ["unexplored", "out_of_bounds"])
def test_a_drn_file_with_invented_transitions_is_refused(write, label):
    with pytest.raises(InputError, match=f"line 7.*{label}.*rename it"):
        load(write("m.drn", DRN.format(f"state 0 [1] init {label}", "action a [0]")))
    renamed = DRN.format(f"state 0 [1] my_{label} // {label}", f"action {label} [0]")
    assert values(load(write("m.drn", renamed))) == [2]
    model = Kernel({label: {label: {label: 1}}})
    save(model, "saved.drn")
    assert load("saved.drn") == model


def swapped_exports(write):
    write("m.tra", "2 3 3\n0 0 1 1 a\n0 1 1 1 b\n1 0 1 1 c\n")
    write("q.tra", "2 3 3\n0 0 1 1 b\n0 1 1 1 a\n1 0 1 1 c\n")


def paid(model, reward):
    kernel = load(model)
    return dict(solve(kernel, load_reward(reward, kernel), discount="1/2").policy)["0"]


@pytest.mark.parametrize(
    "name, text", [("m.time.trew", "2 3 1\n0 0 1 5\n"), ("m.time.rew", "0 0 1 5\n")]
)
def test_a_reward_file_that_extends_the_name_of_another_export(write, name, text):
    swapped_exports(write)
    assert paid("m.tra", write(name, text)) == "a"
    with pytest.raises(InputError, match=r"could be those of m\.tra"):
        paid("q.tra", name)
    os.remove(name)
    assert paid("q.tra", write(name.replace("m.time", "time"), text)) == "b"
    assert paid("q.tra", write(name.replace("m.time", "m"), text)) == "a"


def test_the_states_beside_a_reward_file_must_be_the_models(write):
    write("s.sta", "(x)\n0:(1)\n1:(0)\n")
    model = load(write("s.tra", "2 2 2\n0 0 0 1\n1 0 1 1\n"))
    write("t.srew", "2 1\n0 5\n")
    write("t.sta", "(x)\n0:(1)\n1:(0)\n")
    assert solve(model, load_reward("t.srew", model), discount="1/2").values["x=1"] == 10
    write("t.sta", "(x)\n0:(0)\n1:(1)\n")
    with pytest.raises(InputError, match=r"t\.sta numbers them otherwise"):
        load_reward("t.srew", model)
    write("t.tra", "2 2 2\n0 0 0 1\n1 0 1 1\n")
    assert solve(model, load_reward("t.srew", model), discount="1/2").values["x=0"] == 10


def test_labels_do_not_hide_choices_that_are_numbered_from_one(write):
    text = "mdp\n0 1 1 1 a\n0 2 1 1 b\n1 1 1 1 c\n"
    with pytest.raises(InputError, match="numbered otherwise"):
        paid(write("one.tra", text), write("r.trans.rew", "0 1 1 5\n"))
    write("r.tra", text)
    assert paid("one.tra", "r.trans.rew") == "a"


def test_a_structure_is_named_without_quotes(write):
    write("m.srew", "# Reward structure: cost\n# State rewards\n3 1\n0 5\n")
    assert load(write("m.tra", TRA)).rewards is None
    assert load("m.tra", reward_structure="min:cost").minimize


COIN = "mdp const double prob; module m s:[0..1]; [a] true -> prob:(s'=0) + 1-prob:(s'=1);endmodule"


@pytest.mark.parametrize(
    ("repair", "share"),
    [({"snap": "0.001"}, "1/3"), ({}, "333/1000")],
)
def test_a_repair_reaches_the_values_that_are_set(write, repair, share):
    program = stormpy.parse_prism_program(write("m.prism", COIN))
    built = stormpy.build_model[stormpy.RationalFunction](program)
    save(load("m.prism"), "m.drn")
    options = {"set": "prob=0.333", **repair}
    for model in load("m.prism", **options), load("m.drn", **options), from_storm(built, **options):
        first = model.states[0]
        assert str(model.row(first, model.actions[first][0])[first]) == share
        assert any("snapped" in note for note in model.notes) == bool(repair)
        assert [*model.fixed] == ["prob"]


@pytest.mark.parametrize("kind", ["mdp", "dtmc", "jani"])
@pytest.mark.parametrize(
    ("goal", "origins"),
    [('F "goal"', True), ("F x=1", True), ("F x=1", False), ("x!=1 U x=3", False)],
)
def test_a_model_that_is_cut_for_a_property_is_refused(write, kind, goal, origins):
    text = """module m x:[0..3]; [] x=0 -> 1/2:(x'=1) + 1/2:(x'=2); [] x=1 -> (x'=3);
    [] x=2 -> true; endmodule label "goal" = x=1;"""
    program = stormpy.parse_prism_program(write("m.nm", f"{kind.replace('jani', 'mdp')} {text}"))
    if kind == "jani":
        program = program.to_jani([])[0]

    def built(*formulas):
        options = stormpy.BuilderOptions([*formulas]) if formulas else stormpy.BuilderOptions()
        options.set_build_choice_origins(origins)
        return stormpy.build_model(program, options=options)

    (asked,) = stormpy.parse_properties(f"Pmax=? [{goal}]", program)
    with pytest.raises(InputError, match="without properties"):
        from_storm(built(asked.get_raw_formula()))
    assert len(from_storm(built()).states) == 4


@pytest.mark.parametrize(
    ("guard", "advice", "rewritten"),
    [
        ("!x=1", "!(x=1)", "!(x=1)"),
        ("b <=> x=1", "(a)=(b)", "(b)=(x=1)"),
        ("func(max,x,0)=0", "max(a,b)", "max(x,0)=0"),
    ],
)
def test_a_form_that_storm_cannot_parse_has_a_rewrite(write, guard, advice, rewritten):
    text = "mdp module m x:[0..1]; b:bool;\n[go] !b & ({}) -> (x'=1); endmodule"
    with pytest.raises(InputError, match=re.escape(f"Write {advice}.")) as caught:
        load(write("m.prism", text.format(guard)))
    assert str(caught.value).count("Write") == 1
    assert load(write("m.prism", text.format(rewritten))).actions["b=false,x=0"] == ("go",)
    assert load("m.prism").actions["b=false,x=1"] == ("0",)


@pytest.mark.parametrize("name", ["z.cost.trew", "z_cost.trew", "z.cost.trans.rew", "cost.trew"])
def test_a_cost_in_the_name_of_a_reward_file(write, run, name):
    extension = ".trew" if name.endswith(".trew") else ".trans.rew"
    write(name, text := ("3 3 1\n" if extension == ".trew" else "") + "0 0 1 5\n")
    command = "solve", write("z.tra", TRA), "--discount", "1/2", "--reward", name
    assert 'line # Reward structure "cost"' in run(*command).stderr
    assert run(*command, "--minimize").exit_code == 0
    own = write(name.replace(extension, ".tra"), TRA)
    assert run("solve", own, *command[2:]).exit_code == 0
    write(f"z{extension}", f'# Reward structure "cost"\n{text}')
    assert values(load("z.tra", reward_structure="min:cost")) == [5, 0, 0]


def test_a_cost_in_the_name_of_a_reward_file_in_another_folder(write, run):
    Path("rewards").mkdir()
    write("rewards/z_cost.trew", "3 3 1\n0 0 1 5\n")
    command = "solve", write("z.tra", TRA), "--discount", "1/2", "--reward", "rewards/z_cost.trew"
    assert "would be maximized" in run(*command).stderr
    assert run(*command, "--minimize").exit_code == 0


@pytest.mark.parametrize(
    ("comment", "name"),
    [
        ("Reward structure cost", "cost"),
        ("Reward structure 'cost'", "cost"),
        ('reward structure "cost" (in euros)', "cost"),
        ("Reward structure: fuel cost\r", "fuel cost"),
    ],
)
def test_a_typed_name_of_a_structure(write, comment, name):
    write("z.trew", f"# {comment}\n3 3 1\n0 0 1 5\n")
    assert load(write("z.tra", TRA)).rewards is None
    assert values(load("z.tra", reward_structure=f"min:{name}")) == [5, 0, 0]


def test_a_header_hides_no_cost_in_the_name_of_a_file(write, run):
    write("z.cost.trans.rew", '# Reward structure "time"\n0 0 1 5\n')
    command = "solve", write("z.tra", TRA), "--discount", "1/2"
    assert "would be maximized" in run(*command, "--reward", "z.cost.trans.rew").stderr
    assert "min:time@cost" in run(*command).stderr
    assert values(load("z.tra", reward_structure="min:time@cost")) == [5, 0, 0]


def test_a_chain_that_averages_labelled_commands_is_not_cut(write):
    text = "dtmc module m x:[0..1]; [u] x=0 -> (x'=1); [v] x=0 -> true; endmodule"
    program = stormpy.parse_prism_program(write("m.pm", text))
    built = stormpy.build_model(program, options=stormpy.BuilderOptions(build_full=True))
    assert from_storm(built).states == ("x=0", "x=1")


def test_a_name_below_the_counts(write):
    write("z.srew", '3 1\n# Reward structure 1: "cost"\n0 5\n')
    assert list(load(write("z.tra", TRA)).features) == ["cost"]


def test_two_structures_in_one_file(write):
    write("z.state.rew", '# Reward structure "time"\n0 5\n# Reward structure "fuel"\n1 3\n')
    with pytest.raises(InputError, match="a file of its own"):
        load(write("z.tra", TRA))


def test_half_of_a_reward_under_a_near_name(write):
    write("z.trew", "3 3 1\n0 0 1 5\n")
    write("z_state.srew", "3 1\n0 10\n")
    model = load(write("z.tra", TRA))
    assert (model.rewards, list(model.features)) == (None, ["default", "z_state.srew"])


def test_rates_are_not_normalized(write):
    counts = "2 3\n0 0 2\n0 1 3\n1 0 2\n"
    with pytest.raises(InputError, match=r"# Transitions \(DTMC\)"):
        load(write("z.tra", counts), normalize=True)
    model = load(write("z.tra", f"# Transitions (DTMC)\n{counts}"), normalize=True)
    assert model.row(0, 0)["1"] * 5 == 3
    model = load(write("z.tra", "2 3\n0 0 0.333\n0 1 0.666\n1 0 1\n"), normalize=True)
    assert model.row(0, 0)["1"] * 3 == 2


def test_a_typed_comment_on_rates(write):
    with pytest.raises(InputError, match="continuous-time"):
        load(write("z.tra", "# transitions (ctmc)\n2 2\n0 1 1\n1 0 1\n"))


def test_a_reward_file_with_a_longer_name_is_kept_apart(write):
    write("s.srew", "3 1\n0 1\n")
    write("s_2.trew", "3 3 1\n0 0 1 5\n")
    write("st.trew", "3 3 1\n0 0 1 5\n")
    assert 'kept "s_2.trew" apart' in load(write("s.tra", TRA)).notes[-1]
    write("s_2.tra", TRA)
    assert load("s.tra").notes == ('s.tra: also read "s.srew".',)


@pytest.mark.parametrize("name", ["m_trans_rewards.trew", "m_2.trew", "M.trew", "m.tra.trew"])
def test_a_reward_under_a_near_name_must_be_picked(write, name):
    write("m.srew", "3 1\n0 1\n")
    write("m.lab", '0="init" 1="unexplored"\n0: 0\n')
    write(name, "3 3 1\n0 0 1 5\n")
    model = load(write("m.tra", TRA))
    assert model.rewards is None
    assert values(load("m.tra", reward_structure="default"))[0] == 1
    assert values(load("m.tra", reward_structure=name))[0] == 5
    assert solve(model, load_reward(name, model), discount="1/2").values["0"] == 5
