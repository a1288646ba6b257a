"""Every printed form of a result says what it rests on, in words that suit the caller."""

import json
from fractions import Fraction as F

import pytest
from display_cases import Page, case, random_kernel

import exactmdp
from exactmdp import InputError, Kernel, compare, example

POLICY = {"0": "a", "1": "b"}
RESULTS = {
    "kernel": lambda P, Q: Q,
    "compare": compare,
    "all": lambda P, Q: compare(P, Q, "all"),
    "distance": exactmdp.distance,
    "recover": exactmdp.recover,
    "group": lambda P, Q: exactmdp.group({"p": P, "q": Q}),
    "identify": lambda P, Q: exactmdp.identify(Q),
    "class": lambda P, Q: exactmdp.EquivalenceClass(Q),
    "solve": lambda P, Q: exactmdp.solve(Q, {"0": 1}),
    "evaluate": lambda P, Q: exactmdp.evaluate(Q, POLICY, {"0": 1}),
    "sweep": lambda P, Q: exactmdp.sweep(Q, {"0": 1}),
    "trajectory": lambda P, Q: exactmdp.trajectory(Q, ["0", "a", "1"], reward={"0": 1}),
    "iteration": lambda P, Q: exactmdp.value_iteration(Q, 2, {"0": 1}),
    "regions": lambda P, Q: exactmdp.regions(Q),
    "listing": lambda P, Q: exactmdp.regions(Q).take(1),
    "region": lambda P, Q: exactmdp.state_region(Q, POLICY),
    "replay": lambda P, Q: exactmdp.replay(on=(P, Q)),
}


def forms(result):
    return [" ".join(str(result).split()), result.latex(), Page(result._repr_html_()).text]


@pytest.mark.parametrize("name", RESULTS)
def test_each_form_gives_the_discount_and_the_notes_once(name):
    result = RESULTS[name](example("3.9-p"), example("3.9-q").replace(notes=("A marked reading.",)))
    for form in forms(result):
        assert (form.count("discount 4/5."), form.count("A marked reading.")) == (1, 1)


def test_the_notes_of_a_reward_and_a_policy_are_printed():
    policy = {"0": {"a": 1 / 3, "b": 2 / 3}, "1": "a"}
    result = exactmdp.evaluate(example("3.9-p"), policy, {"0": 1 / 7})
    assert result.policy.notes and result.reward.notes
    for note in (*result.policy.notes, *result.reward.notes):
        assert note in forms(result)[0]


def test_a_command_prints_a_note_once_and_latex_carries_it(run, write):
    rows = {"s": {"a": [1 / 3, 2 / 3]}, "t": {"a": [0, 1]}}
    name = write("p.json", {"discount": "1/2", "transitions": rows})
    plain = run("compare", name, name)
    assert (plain.stdout.count("p.json: "), plain.stderr.count("p.json: ")) == (0, 1)
    fragment = run("compare", name, name, "--latex").stdout
    assert (fragment.count("p.json: "), fragment.count("discount 1/2")) == (1, 1)


def test_rewards_that_differ_are_said_to_play_no_part(run):
    P, Q = (example(f"3.9-{x}").with_rewards({"0": r}) for x, r in (("p", 1), ("q", 2)))
    assert all("play no part" in form for form in forms(compare(P, Q)))
    assert "play no part" in str(compare(P, Q, all_discounts=True))
    assert "play no part" not in str(compare(P, Q.with_rewards({"0": 1})))
    exactmdp.save(P, "p.json")
    exactmdp.save(Q, "q.json")
    done = run("compare", "p.json", "q.json", "--json")
    assert (done.exit_code, done.stderr.count("play no part")) == (0, 1)
    assert json.loads(done.stdout)["notes"] == done.stderr.splitlines()


def test_a_subclass_prints_as_its_base():
    class Mine(Kernel):
        pass

    assert forms(Mine({"s": {"a": [1]}}, "1/2")) == forms(Kernel({"s": {"a": [1]}}, "1/2"))


def test_action_values_that_print_alike_come_with_their_gap():
    result = case("tiny")
    values = exactmdp.solve(result.Q, result.witness.reward).action_values[result.witness.state]
    gap = max(values.values()) - min(values.values())
    table = str(result).partition("The gap to the best action")[2]
    shown = [F(word[1:]) for word in table.split() if word.startswith("~")]
    assert gap and any(abs(x / gap - 1) < F(1, 10**4) for x in shown)
    assert "The gap" not in str(case("5.4"))


def test_a_discount_of_1_is_no_obstacle_where_none_is_used(run, write):
    rows = {"dry": {"a": {"dry": 1}, "b": {"dry": 1}}}
    name = write("one.json", {"gamma": 1, "P": rows, "R": {"dry": {"a": 1, "b": 2}}})
    swept = json.loads(run("sweep", name, "--json").stdout)
    assert (swept["discount"], swept["blackwell"]) == ("1", {"dry": ["b"]})
    assert json.loads(run("compare", name, name, "--all-discounts", "--json").stdout)["always"]
    assert run("solve", name).exit_code == 2


def test_advice_is_spelled_for_the_caller(run):
    P = random_kernel(6)
    result = exactmdp.identify(P, bounds=True)
    assert "`.bounds` gives them all" in str(result) and result.bounds
    exactmdp.save(P, "p.json")
    assert "--json gives them all" in run("identify", "p.json", "--bounds").stdout
    with pytest.raises(InputError, match=r"all_discounts=True takes .* Omit rewards="):
        compare(P, P, "state", all_discounts=True)
    refused = run("compare", "p.json", "p.json", "--all-discounts", "--rewards", "state")
    assert "Omit --rewards." in refused.stderr
