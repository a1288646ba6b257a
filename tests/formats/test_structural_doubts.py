"""Documents whose structure, and not a name, gives them a second reading."""

import pytest

import exactmdp
from exactmdp import InputError
from exactmdp.formats.family_files import load_features
from exactmdp.formats.policy_files import load_policy

pytest.importorskip("yaml")

NUMBERED = "discount: 0.5\nstates: [0, 1]\nP:\n" + "".join(
    f"  {s}: {{0: {{0: 1}}, 1: {{1: 1}}}}\n" for s in "01"
)
NAMED = "discount: 0.5\nP: {lo: {k: {hi: 1}}, hi: {k: {lo: 1}}}\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "file.yaml"
        path.write_text(text)
        return path

    return save


@pytest.mark.parametrize("one", ["1", "1.0"])
def test_pairs_whose_weight_could_be_a_state(saved, one):
    text = f"P: {{1: {{go: [[2, {one}]]}}, 2: {{go: [[1, {one}]]}}}}"
    with pytest.raises(InputError, match="each pair could be"):
        exactmdp.load(saved(text), normalize=True)


@pytest.mark.parametrize("use", ["{<<: *c, go: {a: 1}}", "{<<: [*c], go: {a: 1}}", "*c"])
@pytest.mark.parametrize("head", ["", "discount: 0.5\ntransitions:\n"])
def test_an_unreached_anchor_could_be_a_template(saved, head, use):
    rows = f"  zork: &c {{reset: {{a: 1}}}}\n  a: {use}\n"
    with pytest.raises(InputError, match='no state leads to "zork"'):
        exactmdp.load(saved(head + rows))
    assert len(exactmdp.load(saved("states: [zork, a]\ntransitions:\n" + rows)).states) == 2


@pytest.mark.parametrize(("anchor", "target"), [("c", "a"), ("id001", "b")])
def test_a_reached_or_dumped_anchor_is_a_state(saved, anchor, target):
    text = f"a: &{anchor} {{go: {{{target}: 1}}}}\nb: *{anchor}\n"
    assert exactmdp.load(saved(text)).states == ("a", "b")


def test_dashes_before_each_state(saved):
    kernel, dashed = exactmdp.load(saved(NUMBERED)), "rewards:\n- 0: 5\n- 1: 3\n"
    with pytest.raises(InputError, match="without the dashes"):
        exactmdp.load(saved(NUMBERED + dashed))
    with pytest.raises(InputError, match="without the dashes"):
        exactmdp.load_reward(saved(dashed), kernel)
    with pytest.raises(InputError, match="without the dashes"):
        load_policy(saved("policy:\n- 0: 1\n- 1: 1\n"), kernel)
    assert dict(load_policy(saved("policy:\n  0: 1\n  1: 1\n"), kernel)) == {"0": "1", "1": "1"}


@pytest.mark.parametrize("key", ["env", "environment", "table", "source"])
@pytest.mark.parametrize("value", ["{max_steps: 10}", "[{goal: hi}]", "[[0, 1]]", "[5, 3]"])
def test_a_remark_holds_text(saved, key, value):
    with pytest.raises(InputError, match="could change the answer"):
        exactmdp.load(saved(f"{NAMED}{key}: {value}"))


@pytest.mark.parametrize(
    "remark",
    [
        *("env: Lake", "authors: [Ann, Bo]", "seed: 3", "meta: {a: 1}"),
        *("source: {title: Notes, year: 2020}", "description: {lo: nearly empty, hi: charged}"),
    ],
)
def test_everyday_remarks_pass(saved, remark):
    assert exactmdp.load(saved(NAMED + remark)).states == ("lo", "hi")


def test_bounds_are_no_features(saved):
    kernel = exactmdp.load(saved(NAMED))
    with pytest.raises(InputError, match="could be a feature"):
        load_features(saved("{x: {hi: 1}, y: {lo: 1}, lower: [0, 0], upper: [1, 1]}"), kernel)


def test_records_may_call_the_action_policy(saved):
    kernel = exactmdp.load(saved(NAMED))
    policy = load_policy(saved("[{state: hi, policy: k}, {state: lo, policy: k}]"), kernel)
    assert dict(policy) == {"lo": "k", "hi": "k"}


def test_an_empty_action_is_named(saved):
    with pytest.raises(InputError, match='"go"'):
        exactmdp.load(saved("P:\n  a:\n    go:\n    stay: {a: 1}\n"))


@pytest.mark.parametrize(
    "key", ["action", "actions", "a", "action_names", "states: [0, 1], actions"]
)
def test_a_reward_by_action_among_numbered_states(saved, key):
    kernel = exactmdp.load(saved(NUMBERED))
    with pytest.raises(InputError, match="could label its entries"):
        exactmdp.load_reward(saved(f"{{{key}: [0, 1], reward: [5, 7]}}"), kernel)
    table = exactmdp.load_reward(saved("{states: [0, 1], rewards: [5, 7]}"), kernel)
    assert table.to_dict() == {"0": 5, "1": 7}


def test_a_template_among_tasks(saved):
    kernel = exactmdp.load(saved(NAMED))
    tasks = "{common: &c {lo: -1, hi: -1}, up: {<<: *c, hi: 5}}"
    with pytest.raises(InputError, match="only hold what others share"):
        exactmdp.load_tasks(saved(tasks), kernel)
    assert exactmdp.load_tasks(saved(f"tasks: {tasks}"), kernel).names == ("common", "up")


def test_columns_cannot_skip_the_field_of_an_outcome(saved):
    path = saved("P: {x: {a: [{p: 1, next: x, r: 5}]}}")
    with pytest.raises(InputError, match='the field "r"'):
        exactmdp.load(path, columns="_=r")
    assert exactmdp.load(path, columns="reward=r,state=From") == exactmdp.load(path)


def test_rewards_with_the_keys_of_the_matrices(saved):
    stay = "[[1, 0, 0], [0, 1, 0], [0, 0, 1]]"
    text = f"matrices: {{1: {stay}, 2: {stay}}}\nrewards: {{1: 5, 2: 6}}\n"
    with pytest.raises(InputError, match="could be by action"):
        exactmdp.load(saved(text))
    assert exactmdp.load(saved(f"{text}states: 3")).rewards.to_dict() == {"0": 0, "1": 5, "2": 6}


@pytest.mark.parametrize("ends", ["low high", "lo hi", "wmin wmax"])
def test_the_ends_of_the_weights_are_no_features(saved, ends):
    kernel = exactmdp.load(saved(NUMBERED))
    text = "{{f: [1, 0], g: [2, 0], {}: [0, 0], {}: [1, 1]}}".format(*ends.split())
    with pytest.raises(InputError, match="could be"):
        load_features(saved(text), kernel)
    assert len(load_features(saved(f"features: {text}"), kernel).names) == 4


def test_columns_cannot_pick_a_key(saved):
    kernel = exactmdp.load(saved(NAMED))
    both = "reward: {lo: 1, hi: 2}\nvalue: {lo: 7, hi: 8}\n"
    with pytest.raises(InputError, match="cannot pick it"):
        exactmdp.load_reward(saved(both), kernel, columns="reward=value")
    with pytest.raises(InputError, match="cannot pick it"):
        exactmdp.load(saved(NAMED + both), columns="reward=value")
    policies = saved("policy: {lo: k, hi: k}\noptimal_policy: {lo: k, hi: k}")
    with pytest.raises(InputError, match="cannot pick it"):
        load_policy(policies, kernel, columns="action=optimal_policy")


@pytest.mark.parametrize("key", ["theta: [-1]", "theta: -1", "parameters: {theta: -1}"])
def test_theta_beside_features_could_weigh_them(saved, key):
    with pytest.raises(InputError, match="could change the answer"):
        exactmdp.load(saved(f"{NAMED}features: {{height: {{hi: 1}}}}\n{key}"))
    assert exactmdp.load(saved(f"{NAMED}theta: 0.001")).states == ("lo", "hi")


def test_a_policy_that_is_an_objective(saved):
    with pytest.raises(InputError, match="could change the answer"):
        exactmdp.load(saved(f"{NAMED}policy: minimize"))
    assert exactmdp.load(saved(f"{NAMED}policy: greedy\nstart: uniform")).states == ("lo", "hi")


def test_a_list_under_a_state_is_told_its_form(saved):
    with pytest.raises(InputError, match="Write state -> action -> reward"):
        exactmdp.load(saved(f"{NUMBERED}rewards: {{0: [1, 2], 1: [3, 4]}}"))
