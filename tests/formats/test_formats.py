"""Model files in JSON and YAML, the files read against a model, and the commands."""

import json
import random
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import oracle
import pytest

from exactmdp import InputError, Kernel, convert, load, save, validate
from exactmdp.formats import load_all, load_matrix, load_policy, load_reward

TABLE = {
    "low": {"wait": ["13/20", "7/20"], "go": ["1/3", "2/3"]},
    "high": {"wait": [0, 1], "go": ["1/2", "1/2"]},
}
MODEL = Kernel(TABLE, "9/10")
WAIT, GO = [["13/20", "7/20"], [0, 1]], [["1/3", "2/3"], [0.5, 0.5]]
STATES = {"discount": 0.9, "states": ["low", "high"]}
EDGES = [(s, a, x, str(p)) for s, a in MODEL.space.pairs() for x, p in MODEL.row(s, a).items()]
TYPED = """\ufeff// by hand\r
{gamma: 90%, /* the table */ 'P': {
  “low”: {"wait": ["65%", .35,], "go": (1/3, 2 / 3)},  # a comment
  "high": {"wait": {"high": 1}, "go": [½, 5e-1]},},}
"""
YAML = """\
Discount: 0.9
T:
  low: &low
    wait: [0.65, 0.35]
    go: {low: 1/3, high: 2/3}
  high:
    <<: *low
    wait: [[1, high]]
    go:
      - {to: low, p: 50%}
      - {to: high, p: 0.5}
"""


@pytest.mark.parametrize(
    "content",
    [
        TYPED,
        YAML,
        {"beta": "9/10", "Transitions": TABLE, "version": 1, "axes": "SAS"},
        STATES | {"matrices": {"wait": WAIT, "go": GO}},
        STATES | {"P": {"wait": WAIT, "go": GO}},
        STATES | {"P": {a: {s: TABLE[s][a] for s in TABLE} for a in ("go", "wait")}},
        STATES | {"actions": ["wait", "go"], "axes": "ASS", "P": [WAIT, GO]},
        {"discount": 0.9, "T": [dict(zip(["From", "a", "nextState", "prob"], e)) for e in EDGES]},
        {"discount": 0.9, "transitions": EDGES},
    ],
    ids=range(9),
)
def test_shapes_give_one_model(write, content):
    assert load(write("model", content)) == MODEL


def test_a_bare_mapping_is_a_model(write):
    assert load(write("p.json", TABLE), discount="0.9", axes="SAS") == MODEL
    assert load(write("p.json", {"A": {"go": {"S": 1}}, "S": {}})).states == ("A", "S")


def test_terminal_flags(write):
    start = {"start": {"go": {"goal": 1}}}
    documents = [
        {"transitions": start, "terminal": "goal"},
        {"transitions": start, "terminal": {"goal": True, "start": False}},
        {"transitions": start, "states": ["start", "goal"], "terminal": [False, True]},
        {"transitions": start, "states": ["start", {"name": "goal", "terminal": True}]},
        start | {"goal": {"terminal": True}},
    ]
    for document in documents:
        for name in ("p.json", "p.yaml"):
            assert load(write(name, document)) == Kernel(start | {"goal": {}})


def test_yaml_scalars_stay_text(write):
    kernel = load(write("p.yml", "no: {on: {no: 0.1, 010: 0.9}}\n010: {}\n"))
    assert kernel.row("no", "on") == {"no": F(1, 10), "010": F(9, 10)}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.json", '{"x": {"a": [1]\n  "b": [1]}}', "line 2, column 3: expected a comma"),
        ("p.json", '{"x": {"a": [1], "a": [1]}}', 'column 18: the key "a" appears twice'),
        ("p.json", '{"x:": {"a": {"x:": 0, "x\\u003a": 1}}}', "twice"),
        ("p.json", '{"x": {"a": [1 2/3]}}', "mixed number"),
        ("p.json", '{"x": {"a": [0.5 0.5]}}', "comma is missing"),
        ("p.json", '{"x": {"a": {"x": 1//3\n}}}', "not a number"),
        ("p.json", '{"x": {"a": [NaN]}}', "finite"),
        ("p.json", '{"x": {"a": [1]}', "line 1, column 1 is still open"),
        ("p.json", " \n", "empty"),
        ("p.json", {"transitions": TABLE, "rewads": {}}, 'Did you mean "rewards"'),
        ("p.json", {"transitions": TABLE, "discont": 0.9}, 'Did you mean "discount"'),
        ("p.json", {"transitons": TABLE}, 'Did you mean "transitions"'),
        ("p.json", {"P": TABLE, "gamma": 0.9, "discount": 0.9}, "both give the discount"),
        ("p.json", {"P": TABLE, "version": 2}, "version"),
        ("p.json", {"P": TABLE, "actions": ["wait", "goo"]}, 'unknown action "go"'),
        ("p.json", {"P": TABLE, "actions": ["go", "wait"], "R": [[1, 2], [3, 4]]}, "in doubt"),
        ("p.json", {"P": {"wait": WAIT, "go": GO}}, "states or actions"),
        ("p.json", STATES | {"P": {"low": WAIT, "hihg": GO}}, "states or actions"),
        ("p.json", {"H": {"flip": {"T": 1}}, "T": {"flip": {"H": 1}}}, '"T" could be a state'),
        ("p.json", {"L": {"go": {"R": 1}}, "R": {}}, '"R" could be a state'),
        ("p.json", {"P": {"x": {"a": [[1, "x", 2]]}}, "R": {"x": 1}}, "both with the outcomes"),
        ("p.json", "[" * 100_000, "more than 100 deep"),
        ("p.json", '{"P": {"x": {}}, "z": ' + "[" * 100 + "]" * 100 + "}", "more than 100 deep"),
        ("p.json", {"states": 10**9, "P": {}}, "more than 2,000,000 states"),
        ("p.yaml", "[" * 101 + "]" * 101, "more than 100 deep"),
        ("p.yaml", "x: {}\nx: {}", "line 2, column 1: the key"),
        ("p.yaml", "x:\n\ta: [1]", "not tabs"),
        ("p.yaml", "x: {}\n---\ny: {}", "second document"),
        ("p.yaml", "x: &x {a: *x}", "no anchor"),
        (
            "p.yaml",
            "k0: &k0 [1, 1]\n"
            + "".join(f"k{i + 1}: &k{i + 1} [*k{i}, *k{i}]\n" for i in range(40)),
            "50,000,000 entries",
        ),
        ("p.xlsx", "x", "not supported"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_files_name_their_cause(write, name, content, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        load(write(name, content))


def test_other_encodings_and_large_files_are_refused(write, monkeypatch):
    for encoding in ("utf-16", "utf-16-le", "cp1252"):
        Path("p.json").write_bytes('{"café": {}}'.encode(encoding))
        with pytest.raises(InputError, match="Save it as UTF-8"):
            load("p.json")
    monkeypatch.setattr("exactmdp.formats.files.MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than"):
        load(write("p.json", TABLE))


def test_accents_are_composed(write):
    assert load(write("p.json", '{"cafe\u0301": {"a": {"caf\xe9": 1}}}')).states == ("caf\xe9",)


def test_one_float_reading_for_all_files(write):
    def model(name, row):
        return write(name, {"P": {"x": {"a": row}, "y": {}}, "R": {"x": 2 / 3}})

    p, q = model("p.json", [1 / 3, 2 / 3]), model("q.json", [1 / 3, 0.6666666666666667])
    assert load(q).notes == () and load(q) != load(p)
    P, Q = load_all([p, q])
    assert P == Q and Q.rewards["x"] == F(2, 3) and Q.notes[0].startswith("q.json: float reading")
    assert load_reward(write("r.json", {"x": 1 / 3}), Q)["x"] == F(1, 3)
    assert load_reward("r.json", load(q))["x"] == F("0.3333333333333333")
    with pytest.raises(InputError, match=r"p\.json"):
        load_all([p, q], as_written=True)


@pytest.mark.parametrize(
    ("extra", "borrows"),
    [({"n_states": 2}, True), ({"df": 0.5}, False), ({"metadata": {"gamma": 0.5}}, False)],
)
def test_a_discount_is_borrowed_unless_a_key_could_be_one(run, write, extra, borrows):
    save(MODEL, "p.json")
    result = run(
        "compare", "p.json", write("q.json", {"transitions": TABLE, "axes": "SAS"} | extra)
    )
    assert result.exit_code == (0 if borrows else 2)
    assert f'"{next(iter(extra))}"' in result.stderr


LABELS = ["no", "null", "", " a ", "=1+1", "'=x", "-1", "#7", "a,b;c\t", '"', "\n", "1.0", "<<"]
LABELS += ["é", "e\u0301", "😀", "\x1b[0m", "state", "terminal", "T", "stay", "0", "1", "\x85"]


def random_model(rng):
    states = rng.sample(LABELS, rng.randint(1, 4))
    shared = rng.sample(LABELS, rng.randint(1, 4))
    table = {}
    for state in states:
        actions = rng.choice([shared] * 6 + [[], rng.sample(LABELS, 2)])
        table[state] = {
            a: oracle.random_row(rng, len(states), rng.choice([1, 8, 21])) for a in actions
        }
        if actions and rng.random() < 0.1:
            table[state] = {a: [(1, state, None, True)] for a in actions}
    kernel = Kernel(table, rng.choice([None, "9/10", F(10**20, 10**20 + 1)]), states=states)

    def number():
        return rng.choice([0, 0, -3, F(1234, 1000), F(-1, 3), F("0.3333333333333333"), 10**400])

    paid = rng.choice([lambda: number(), lambda: {x: number() for x in states}])
    by_action = {s: {a: paid() for a in kernel.actions[s]} for s in states}
    return kernel.with_rewards(rng.choice([None, {s: number() for s in states}, by_action]))


@pytest.mark.parametrize("extension", ["json", "yaml", "csv", "tsv", "npz"])
def test_convert_then_load_gives_an_equal_model(tmp_path, monkeypatch, extension):
    monkeypatch.setattr("os.fsync", lambda _: None)
    rng, path = random.Random(5), tmp_path / f"p.{extension}"
    for _ in range(100):
        kernel = random_model(rng)
        assert convert(kernel, path) == load(path) == kernel


@pytest.mark.parametrize("extension", ["json", "yaml", "csv", "npz"])
def test_numbers_beyond_4300_digits_round_trip(tmp_path, extension):
    p = F(1, 3**10_000)
    kernel = Kernel({"x": {"a": [p, 1 - p]}, "y": {}}, 1 - p, rewards={"x": 1 / p})
    save(kernel, tmp_path / f"p.{extension}")
    assert load(tmp_path / f"p.{extension}") == kernel


@pytest.mark.parametrize("extension", ["json", "yaml", "csv", "npz"])
def test_a_file_that_could_not_be_loaded_is_not_written(tmp_path, extension):
    path = tmp_path / f"p.{extension}"
    longest = Kernel({"x": {"a": [1]}}, "1/2", rewards={"x": 10**100_000 - 1})
    save(longest, path)
    with pytest.raises(InputError, match=r"100,000 digits|arrays cannot hold"):
        save(Kernel({"x": {"a": [1]}}, "1/2", rewards={"x": 10**100_000}), path)
    assert load(path) == longest


def test_a_file_past_the_size_limit_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr("exactmdp.formats.writing.MAX_BYTES", 100)
    with pytest.raises(InputError, match="could not be loaded"):
        save(MODEL, tmp_path / "p.json")
    assert not list(tmp_path.iterdir())


PIECES = [*"{}[](),:;\"'\n\t #/-.e%&*!|019", "null", "true", "{}", "[]", "[[1]]", "-inf", "states"]


def mutated(rng, data):
    for _ in range(rng.randint(1, 3)):
        i, j = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.choice(PIECES).encode(), data[j : j + rng.randint(1, 30)]])
        data = data[:i] + piece + data[i + rng.choice([0, 1, len(piece), 9]) :]
    return data


def loads(reader, *arguments):
    try:
        reader(*arguments)
    except InputError as error:
        assert error.problems
        return False
    return True


@pytest.mark.parametrize("extension", ["json", "yaml", "csv", "npz"])
def test_mutated_files_give_a_model_or_an_input_error(tmp_path, extension):
    rng, path = random.Random(6), tmp_path / f"p.{extension}"
    outcomes = set()
    for _ in range(12):
        kernel = random_model(rng)
        save(kernel, path)
        data = path.read_bytes()
        for _ in range(25):
            path.write_bytes(mutated(rng, data))
            outcomes.add(loads(load, path))
            loads(rng.choice([load_reward, load_policy, load_matrix]), path, kernel)
    assert outcomes == {True, False}


def regrown(rng, value):
    """Replace one part of some data by something of another shape."""
    if isinstance(value, dict) and value and rng.random() < 0.8:
        key = rng.choice([*value, *value, rng.choice(["terminal", "R", "actions", "ends", "axes"])])
        return value | {key: regrown(rng, value.get(key))}
    if isinstance(value, list | tuple) and value and rng.random() < 0.8:
        k = rng.randrange(len(value))
        return [*value[:k], regrown(rng, value[k]), *value[k + 1 :]]
    odd = [None, True, 0, 2, "low", "-inf", [], {}, [[]], [{}], [1, 0], [value], {"low": value}]
    return rng.choice([*odd, WAIT, [WAIT, GO], ["low"]])


def test_mutated_structures_give_a_model_or_an_input_error(write):
    rng = random.Random(7)
    records = [dict(zip(["s", "a", "to", "p", "r", "done"], [*edge, 1, False])) for edge in EDGES]
    documents = [
        STATES | {"P": TABLE, "R": {"low": {"go": {"high": 1}}}},
        {"low": {"go": [[1, "high", 2, True]]}, "high": {"go": [{"p": 1, "to": "low"}]}},
        {"states": [{"name": "low", "terminal": False}, "high"], "T": records},
        STATES | {"matrices": {"wait": WAIT, "go": GO}, "R": [[1, 2], [3, "-inf"]]},
        {"P": [WAIT, GO, GO], "R": [WAIT, GO, GO]},
        {"P": WAIT, "s_indices": [0, 1], "a_indices": [0, 0], "R": [1, 2]},
        {"states": ["high", "low"], "L": WAIT},
        {"results": [{"witness": {"reward": {"low": 1}}}]},
        [{"state": "low", "action": "go", "reward": 1}, {"state": "high", "action": "go"}],
        EDGES,
    ]
    outcomes = set()
    for _ in range(700):
        path = write("p.json", json.dumps(regrown(rng, rng.choice(documents))))
        outcomes.add(loads(load, path))
        loads(rng.choice([load_reward, load_policy, load_matrix]), path, MODEL)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", {"high": {"go": "1/2"}}),
        ("r.json", {"rewards": {"high": {"go": 0.5}}}),
        ("r.json", {"P": TABLE, "axes": "SAS", "R": [[0, 0], [0, 0.5]]}),
        ("r.json", [{"state": "high", "action": "go", "reward": 0.5}]),
        ("r.yaml", "high:\n  go: 1/2"),
        ("r.csv", "Rewards\nAction;State;Value\ngo;high;0,5\n"),
        ("r.csv", "high,go,0.5\n"),
        ("r.csv", "s,a,to,p,action_reward\nhigh,go,high,1,0.5\n"),
    ],
)
def test_reward_files(write, name, content):
    assert load_reward(write(name, content), MODEL) == MODEL.reward({"high": {"go": F(1, 2)}})


@pytest.mark.parametrize("rewards", ["state-action", "transition"])
def test_a_saved_comparison_replays(run, write, rewards):
    def model(name, p):
        table = {"x": {"a": {"x": 1}, "b": {"x": 1 - p, "goal": p}}, "goal": {}}
        return write(name, {"discount": 0.5, "transitions": table})

    files = model("p.json", F(1, 2)), model("q.json", F(0))
    output = run("compare", *files, "--rewards", rewards, "--json").stdout
    witness = json.loads(output)["results"][0]["witness"]
    for content, rule in [(output, None), (witness, None), (witness["reward"], "forever")]:
        for file, which in zip(files, ("first", "second")):
            kernel = load(file)
            reward = load_reward(write("r.json", content), kernel, rule)
            best = oracle.optimal(oracle.from_kernel(kernel), kernel.discount, reward)[1]
            assert best[witness["state"]] == set(witness[which])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pi.json", {"low": "go", "high": {"wait": 1}}),
        ("pi.json", {"policy": ["go", "wait"]}),
        ("pi.csv", "state,action\nhigh,wait\nlow,go\n"),
        ("pi.csv", "low\tgo\t1\nhigh\twait\t100%\n"),
    ],
)
def test_policy_files(write, name, content):
    assert load_policy(write(name, content), MODEL) == {"low": "go", "high": "wait"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("L.json", "[[4/3, -1/3], [0.2, 0.8]]"),
        ("L.json", [[4 / 3, -1 / 3 + 1e-16 / 2], [0.2, 0.8]]),
        ("L.json", {"states": ["high", "low"], "L": [[0.8, 0.2], ["-1/3", "4/3"]]}),
        ("L.csv", "4/3;-1/3\n0,2;0,8\n"),
        ("L.csv", ",high,low\nlow,-1/3,4/3\nhigh,0.8,0.2\n"),
        ("L.csv", "high,0.8,0.2\nlow,-1/3,4/3\n"),
    ],
)
def test_matrix_files(write, name, content):
    assert load_matrix(write(name, content), MODEL) == ((F(4, 3), F(-1, 3)), (F(1, 5), F(4, 5)))


def test_validate_lists_every_problem(run, write):
    save(MODEL, "good.json")
    write("bad.json", {"x": {"a": ["1/2"], "b": ["1/3"]}})
    result = run("validate", "good.json", "bad.json", "none.json", "--json")
    files = json.loads(result.stdout)["files"]
    assert result.exit_code == 1
    assert [(f["valid"], len(f["problems"])) for f in files] == [(True, 0), (False, 3), (False, 1)]
    assert "no discount" in files[1]["problems"][2]
    assert run("validate", "good.json").exit_code == 0
    assert run("validate", "good.json", "--snap", "x").exit_code == 2
    assert validate("good.json") and "sum to 1/3" in str(validate("bad.json"))


def test_convert(run, write):
    assert run("convert", "-", "-o", "p.csv", stdin=YAML).exit_code == 0
    assert load(write("p.json", run("convert", "p.csv").stdout)) == MODEL
    write("old.npy", "kept")
    result = run("convert", "p.json", "-o", "old.npy")
    assert result.exit_code == 2 and "Write .npz" in result.stderr
    assert Path("old.npy").read_text() == "kept"


def test_a_plain_file_imports_no_other_reader(write):
    save(MODEL, "p.json")
    code = "import exactmdp, sys; exactmdp.load('p.json'); print(*sys.modules)"
    command = [sys.executable, "-c", code]
    modules = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.split()
    late = {"numpy", "yaml", "csv", "difflib", "typed_json", "shapes", "repairs", "outcomes"}
    assert "exactmdp.model" in modules and not late & {x.split(".")[-1] for x in modules}


def test_a_models_rewards_may_be_records(write):
    records = [
        {"state": "low", "action": "go", "reward": 2},
        {"state": "high", "action": "go", "reward": 1},
    ]
    wanted = MODEL.with_rewards({"low": {"go": 2}, "high": {"go": 1}})
    assert convert(STATES | {"transitions": TABLE, "rewards": records}) == wanted
    assert load_reward(write("r.json", {"rewards": records}), MODEL) == wanted.rewards
    with pytest.raises(InputError, match='"move" have no place'):
        convert({"transitions": TABLE, "rewards": [{"state": "low", "move": "go", "reward": 2}]})


def test_actions_named_s_and_r_are_not_fields():
    model = convert({"transitions": {"x": {"s": [1], "r": [1]}}, "rewards": [{"s": 1, "r": 2}]})
    assert model.rewards["x"] == {"s": 1, "r": 2}


def test_a_decimal_comma_in_yaml_is_named(write):
    with pytest.raises(InputError, match='line 1, column 15: "3" is a key with no value'):
        load(write("p.yaml", "a: {go: {a: 0,3, b: 0,7}}\nb: {}\n"))


def test_too_many_states_are_refused_before_json_is_parsed(write, monkeypatch):
    monkeypatch.setattr("exactmdp.formats.syntax.plain_json.MAX_STATES", 3)
    table = {f'"s{k}:{{': {"go": {'"s0:{': 1}} for k in range(4)}
    with pytest.raises(InputError, match="more than 3 states"):
        load(write("big.json", json.dumps({"transitions": table})[:-1]))
    table.popitem()
    assert len(load(write("small.json", {"transitions": table})).states) == 3
