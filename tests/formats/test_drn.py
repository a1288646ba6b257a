"""DRN, read and written, and what Storm makes of the files that are written."""

from fractions import Fraction as F
from pathlib import Path

import pytest

from exactmdp import InputError, Kernel, convert, from_storm, load, save

TEXT = """// A comment
@type: MDP
@parameters

@reward_models
time fuel
@nr_states
2
@nr_choices
3
@model
state 0 [1, 0] init
//[x=0]
\taction go [0, 1/7]
\t\t0 : 1/3
\t\t1 : 2/3
\taction __NOLABEL__ [0, 0]
\t\t0 : 1
state 1 [0, 2] "the end"
\taction 0
\t\t1 : 1
"""
TABLE = {"a b": {"go left": ["1/3", "2/3"], "action": [1, 0], "__NOLABEL__": [0, 1]}, "é\n": {}}
BY_SUCCESSOR = {"a b": {"go left": {"a b": 3, "é\n": "-1/2"}, "action": {"é\n": 8}}}
LONG = 10**30 + 7
MODELS = [
    {"transitions": TABLE},
    {"transitions": TABLE, "discount": "9/10", "rewards": {"a b": "-1/3"}, "objective": "minimize"},
    {"transitions": TABLE, "rewards": {"a b": {"action": f"{LONG}/3"}}},
    {"transitions": TABLE, "rewards": {"a b": {"action": 0}}},
    {"transitions": TABLE, "rewards": {"a b": 0}},
    {"transitions": TABLE, "rewards": BY_SUCCESSOR},
    {"transitions": TABLE, "features": {"a cost": BY_SUCCESSOR, "reward": {"a b": 1}}},
    {"transitions": TABLE, "rewards": {"a b": 2}, "features": {"reward": {"a b": 1}}},
]
PARAMETRIC = {
    "parameters": {"p": [0, "1/2"], "c": [None, 0]},
    "discount": "1 - p/2",
    "transitions": {"x": {"go": {"x": "p^2", "y": "1 - p^2"}}, "y": {"go": {"x": 1}}},
    "features": {"f": {"x": "-p^2", "y": f"c/{LONG}"}, "g": {"x": {"go": {"y": "1/(1 + p)"}}}},
}


def test_a_file_is_read_exactly(write):
    model = load(write("m.drn", TEXT))
    assert model.replace(features={}) == Kernel(
        {0: {"go": ["1/3", "2/3"], 1: [1, 0]}, 1: {0: [0, 1]}}
    )
    assert model.features["time"] == {"0": 1, "1": 0}
    assert model.features["fuel"] == {"0": {"go": F(1, 7), "1": 0}, "1": {"0": 2}}
    assert load(write("m.txt", TEXT.replace("\n", " \r\n").replace(" : ", ":"))) == model


def test_parameters_and_placeholders(write):
    text = TEXT.replace("@parameters\n", "@parameters\np \n@placeholders\n$0 : (-1 * (p+(-1)))/(1)")
    write("m.drn", text.replace("1/3", "p").replace("2/3", "$0"))
    assert list(load("m.drn").parameters) == ["p"]
    assert load("m.drn", set="p=1/3") == load(write("n.drn", TEXT))


def test_repeated_labels_with_expressions_are_named_by_value(write):
    def model(first, second, **options):
        choices = "".join(f"action go\n0 : {p}\n1 : 1-({p})\n" for p in (first, second))
        header = "@type: MDP\n@parameters\np\n@nr_states\n2\n@model\n"
        return load(
            write("m.drn", f"{header}state 0\n{choices}state 1\naction a\n1 : 1"), **options
        )

    with pytest.raises(InputError, match="order depends on a parameter"):
        model("p", "1-p")
    assert model("p", "1-p", set="p=0.1") == model("(-1)*p+1", "(p)/(1)", set="p=0.1")
    assert model("p", "1") == model("1", "(p)/(1)")
    assert model("p", "1-p", set="p=1/4") == model("p", "1-p", set="p=3/4")


@pytest.mark.parametrize("document", [*MODELS, PARAMETRIC])
def test_what_is_written_loads_back_equal(tmp_path, document):
    model = convert(document, tmp_path / "m.drn")
    assert load(tmp_path / "m.drn") == model


@pytest.mark.parametrize("document", MODELS)
def test_storm_reads_what_is_written(tmp_path, document):
    import stormpy

    model = convert(document, tmp_path / "m.drn")
    theirs = stormpy.build_model_from_drn[stormpy.Rational](tmp_path / "m.drn")
    pairs = list(model.space.pairs())
    assert (theirs.nr_states, theirs.nr_choices) == (len(model.states), len(pairs))
    for c, pair in enumerate(pairs):
        row = theirs.transition_matrix.get_row(c)
        assert {model.states[e.column]: F(str(e.value)) for e in row} == model.row(*pair)

    def by_choice(paid):
        own = paid.state_rewards if paid.has_state_rewards else [0] * len(model.states)
        more = paid.state_action_rewards if paid.has_state_action_rewards else [0] * len(pairs)
        return [F(str(own[s])) + F(str(r)) for s, r in zip(model.space.owners, more)]

    ours = [x for x in (model.rewards, *model.features.values()) if x is not None]
    wanted = sorted(list(reward.expected(model.rows)) for reward in ours)
    assert sorted(map(by_choice, theirs.reward_models.values())) == wanted


def test_storm_gives_the_expressions_the_same_values(tmp_path):
    import stormpy

    model = convert(PARAMETRIC, tmp_path / "m.drn").subs({"p": "1/3", "c": -2})
    theirs = stormpy.build_model_from_drn[stormpy.RationalFunction](tmp_path / "m.drn")
    back = from_storm(theirs, set="p=1/3,c=-2")
    assert back.rows == model.rows
    for name, reward in model.features.items():
        assert list(back.features[name].expected(back.rows)) == list(reward.expected(model.rows))


def test_an_edited_reward_is_not_overruled_by_the_comment(tmp_path):
    save(convert(MODELS[5]), path := Path(tmp_path, "m.drn"))
    path.write_text(path.read_text().replace("[2/3]", "[5]"))
    with pytest.raises(InputError, match="other rewards than line"):
        load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MDP", "CTMC", "line 2: this is a continuous-time"),
        ("MDP", "Markov Automaton", "continuous-time"),
        ("MDP", "POMDP", "partially observed"),
        ("MDP", "MDP\n@value_type: double-interval", "interval"),
        ("0 : 1/3", "0 : [0.1, 0.5]", "line 15: this is an interval"),
        ("MDP", "DTMC", "line 12: state 0 has several actions"),
        ("@nr_states\n2", "@nr_states\n3", "says 3 states, but the file has 2"),
        ("@nr_states\n2", "@nr_states\n9999999", "limit"),
        ("@nr_choices\n3", "@nr_choices\n4", "says 4 choices"),
        ("state 1", "state 2", "line 19: expected state 1"),
        ("2/3", "1/3", 'line 14: state "0", action "go": .* sum to 2/3'),
        ("1 : 2/3", "0 : 2/3", "line 16: .* twice"),
        ("1 : 2/3", "1 2/3", "line 16: expected"),
        ("1 : 2/3", "5 : 2/3", 'line 14: .*unknown state "5"'),
        ("\t\t1 : 1\n", "", "line 20: "),
        ("[0, 1/7]", "[0, 1/7", 'line 14: the "]"'),
        ("[0, 1/7]", "[0, 1, 2]", "line 14: there are 3 rewards"),
        ("[0, 1/7]", "[0, x]", "line 14: .* not a number"),
        ("action go", "action go left", "line 14: an action's name is one word"),
        ("action go", "action 1 []\n0 : 1\naction go", "says 3 choices"),
        ("@model", "@modle", "line 11: expected a header"),
        ("// A comment", '// exactmdp: {"states": ["a"]}', "does not name 2 states"),
        ("// A comment", "// exactmdp: [1]", "malformed"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, old, new, message):
    with pytest.raises(InputError, match=message):
        load(write("m.drn", TEXT.replace(old, new)))
