"""Indexed rewards under another kernel, and under another numbering."""

from fractions import Fraction as F

import pytest

from exactmdp import InputError, load, load_reward, save, solve

P = "2 3 4\n0 0 0 1 a\n0 1 1 1 b\n1 0 0 0.5 c\n1 0 1 0.5 c\n"
Q = P.replace("0 0 0 1 a", "0 0 1 1 a")
LOOPS = "1 2 2\n0 0 0 1 a\n0 1 0 1 b\n"
HALF = "--discount", "1/2"


@pytest.mark.parametrize("copy", ["p.tra", "c.json", "c.drn", "c.csv"])
def test_a_state_reward_is_paid_under_another_kernel(write, copy):
    write("p.srew", "2 1\n0 10\n")
    write("p.trew", "2 3 1\n1 0 0 2\n")
    model, other = load(write("p.tra", P)), load(write("q.tra", Q), discount="1/2")
    if copy != "p.tra":
        save(model, copy)
    for reward in (model.rewards, load_reward(copy, other)):
        assert solve(other, reward).values["0"] == F(64, 5)
        assert other.reward(reward).expected(other.rows) == [10, 10, 1]


def test_a_choice_reward_is_paid_under_another_kernel(write):
    write("p.tra", P)
    write("p.trew", "2 3 3\n0 0 0 10\n0 1 1 1\n1 0 0 2\n")
    other = load(write("q.tra", Q))
    assert load_reward("p.trew", other).expected(other.rows) == [10, 1, 1]


def test_a_choice_reward_in_two_spellings(write):
    write("p.trew", "2 3 2\n1 0 0 2\n1 0 1 2.0\n")
    assert load(write("p.tra", P)).rewards["1"] == {"c": 2}


def test_a_large_reward_is_refused_under_other_successors(write, run):
    n = 400
    ring = "".join(f"{s} 0 {(s + 1) % n} 1\n" for s in range(2, n))
    for name, chance, target in (("p", "1/2", 2), ("near", "1/4", 2), ("far", "1/2", 3)):
        first = f"0 0 0 {chance}\n0 0 1 {1 - F(chance)}\n"
        write(f"{name}.tra", f"{n} {n} {n + 1}\n{first}1 0 {target} 1\n{ring}")
    write("p.trew", f"{n} {n} {n}\n0 0 0 4\n1 0 2 1\n{ring}")
    model, near, far = (load(f"{x}.tra", discount="1/2") for x in ("p", "near", "far"))
    assert sum(len(row.columns) for row in model.rewards.data) == n
    for reward in (model.rewards, load_reward("p.tra", model), load_reward("p.trew", model)):
        assert near.reward(reward).expected(near.rows) == [1] * n
        with pytest.raises(InputError, match="too large"):
            solve(far, reward)
    for copy in ("c.csv", "c.npz"):
        with pytest.raises(InputError, match="Write JSON or YAML"):
            save(model, copy)
    copies = "c.drn", "c.json", "c.yaml"
    for copy in copies:
        with pytest.raises(InputError, match="too large"):
            save(far.replace(rewards=model.rewards), copy)
        save(model, copy)
        assert load(copy) == model
        with pytest.raises(InputError, match="too large"):
            solve(far, load(copy).rewards)
    for file in ("p.tra", "p.trew", *copies):
        assert run("solve", "near.tra", "--reward", file, *HALF).exit_code == 0
        for command in (("solve", "far.tra"), ("regret", "p.tra", "far.tra")):
            assert "too large" in run(*command, "--reward", file, *HALF).stderr
    write("p.time.state.rew", "0 1\n")
    assert "too large" in run("compare", "p.tra", "far.tra", "--features", "p.tra", *HALF).stderr


def test_a_reward_file_does_not_borrow_a_shorter_name(write):
    write("m.tra", LOOPS)
    write("m2.trew", "1 2 1\n0 0 0 5\n")
    model = load(write("m2.csv", "state,action,next_state,probability\n0,b,0,1\n0,a,0,1\n"))
    with pytest.raises(InputError, match="could be those of"):
        load_reward("m2.trew", model)
    save(model, "m2.drn")
    assert load_reward("m2.trew", load("m2.drn"))["0"] == {"a": 0, "b": 5}


def test_an_old_export_lacks_an_action(write):
    text = "mdp module m x:[0..1] init 1; [a] true->(x'=1-x); [b] true->true; endmodule"
    model = load(write("v2.prism", text))
    write("v1.tra", "2 2 2\n0 0 1 1 a\n1 0 0 1 a\n")
    write("v1.sta", "(x)\n0:(0)\n1:(1)\n")
    with pytest.raises(InputError, match="states or actions"):
        load_reward(write("v1.trew", "2 2 2\n0 0 1 -1\n1 0 0 -1\n"), model)
    assert load_reward(write("v1.srew", "2 1\n0 3\n"), model) == {"x=0": 3, "x=1": 0}
    with pytest.raises(InputError, match="another order"):
        load_reward(write("r.state.rew", "0 3\n"), model)


def test_rewards_in_rows_list_every_choice(write):
    write("m.trew", "1 2 1\n0 4:0\n")
    with pytest.raises(InputError, match="one row for each of its 2 choices"):
        load(write("m.tra", "1 2 2\n0 1:0\n0 1:0\n"))
    for text, paid in (("1\n0\n0 4:0", [0, 4]), ("1\n0 4:0\n0", [4, 0])):
        write("m.trew", f"1 2 {text}\n")
        assert [*load("m.tra").rewards["0"].values()] == paid
    write("m.trew", "1 2 0\n0\n0\n")
    assert load("m.tra").rewards == {"0": 0}


def test_actions_that_count_from_one(write):
    model = load(write("m.csv", "state,action,next_state,probability\n0,1,0,1\n0,2,0,1\n"))
    with pytest.raises(InputError, match="numbered otherwise"):
        load_reward(write("r.trans.rew", "0 1 0 5\n"), model)
    assert load_reward(write("r.state.rew", "0 5\n"), model) == {"0": 5}


@pytest.mark.parametrize(
    "name", ["m.chlab", "m.chlab.gz", "m.trew.bz2", "m.sta.zst", "m1.srew.tar.gz", "m.srew.txt"]
)
def test_a_companion_that_is_not_read(write, name):
    write(name, "")
    with pytest.raises(InputError, match="is not read"):
        load(write("m.tra", LOOPS))
    assert load(write("n.tra", LOOPS)).rewards is None


@pytest.mark.parametrize("middle", ["x=2 | x=3", "x=2 | x=3 | x=5", "x=2 & x=3 | x=5"])
def test_a_chain_of_implications_around_an_or(write, middle):
    text = "mdp module m x:[0..1]; [a] true->true; endmodule rewards x=1 => {} => x=4:1; endrewards"
    with pytest.raises(InputError, match="chain of =>"):
        load(write("m.prism", text.format(middle)))


@pytest.mark.parametrize("name", ["stage_cost", "state_cost", "trew_loss"])
def test_a_cost_whose_name_starts_like_an_extension(write, name):
    model = load(write("m.tra", "mdp\n0 0 0 1\n0 1 0 1\n"), discount="1/2")
    with pytest.raises(InputError, match=f"min:{name}"):
        load_reward(write(f"m.{name}.trans.rew", "0 0 0 1\n0 1 0 5\n"), model)


@pytest.mark.parametrize("command", ["compare", "regret"])
def test_a_lone_reward_needs_one_order_of_two_models(write, run, command):
    write("a.tra", "2 3 3\n0 0 0 1 stay\n0 1 1 1 go\n1 0 1 1 stay\n")
    write("b.tra", "2 3 3\n0 0 1 1 go\n0 1 0 1 stay\n1 0 1 1 stay\n")
    write("r.trew", "2 3 1\n0 1 1 5\n")
    write("r.srew", "2 1\n1 5\n")

    def result(reward, *models):
        return run(command, *models, "--reward", reward, "--discount", "1/2")

    assert "number them differently" in result("r.trew", "a.tra", "b.tra").output
    assert result("r.srew", "a.tra", "b.tra").exit_code == 0
    write("a.sta", "(x)\n0:(0)\n1:(1)\n")
    write("b.sta", "(x)\n0:(1)\n1:(0)\n")
    write("b.tra", "2 3 3\n0 0 0 1 stay\n1 0 1 1 stay\n1 1 0 1 go\n")
    for models in ("a.tra", "b.tra"), ("b.tra", "a.tra"):
        assert "number them differently" in result("r.srew", *models).output
        write("a.srew", "2 1\n1 5\n")
        assert result("a.srew", *models).exit_code == 0


@pytest.mark.parametrize(
    "rounded, exact, repair",
    [
        (
            ["0.334 0.333 0.333", "0.333 0.5 0.167"],
            ["1/3 1/3 1/3", "1/3 1/2 1/6"],
            {"snap": "0.001"},
        ),
        (["0.333 0.333", "0.4 0.6"], ["0.5 0.5", "0.4 0.6"], {"normalize": True}),
    ],
)
def test_choices_are_numbered_after_their_repair(write, rounded, exact, repair):
    def model(name, rows):
        lines = [f"0 {k} {t} {p} go" for k, x in enumerate(rows) for t, p in enumerate(x.split())]
        text = "\n".join(["mdp", *lines, "1 0 1 1 stay", "2 0 2 1 stay"])
        return load(write(name, text), discount="1/2", **repair)

    other = model("b.tra", exact)
    assert model("a.tra", rounded) == other
    ours, theirs = (
        load_reward(write(x, "0 0 0 6\n"), other, **repair) for x in ("a.trans.rew", "b.trans.rew")
    )
    assert ours == theirs
