"""The checker as a program: old certificates pass, and altered or malformed ones do not."""

import ast
import json
import random
import shutil
import subprocess
import sys
import tracemalloc
from fractions import Fraction as F
from pathlib import Path

import pytest
from certificate_oracle import claims_are_true

import exactmdp
from exactmdp import checker
from exactmdp.checker import Refused, check, comparing

FOLDER = Path(__file__).parents[1] / "released_certificates"
# Released certificates: add to them, but never regenerate or edit one.
FIXTURES = sorted(FOLDER.glob("*.json"))
SOURCE = Path(checker.__file__).parent


def fixture(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def reason(document):
    with pytest.raises(Refused) as refusal:
        check(document if isinstance(document, str | bytes) else json.dumps(document))
    return str(refusal.value)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_released_certificates_are_valid_in_any_key_order(path):
    document = json.loads(path.read_text())
    assert claims_are_true(document)
    assert check(path.read_bytes()).claim == check(json.dumps(document, sort_keys=True)).claim


def test_the_checker_stands_alone(tmp_path):
    shutil.copytree(SOURCE, tmp_path / "checker", ignore=shutil.ignore_patterns("__pycache__"))

    def run(path):
        command = [sys.executable, "-S", "-E", "-O", "-m", "checker", path]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    path = FOLDER / "state-equivalent.json"
    valid = run(path)
    assert valid.returncode == 0
    assert valid.stdout.splitlines() == ["valid", *check(path.read_text()).claim]
    for forged in sorted(FOLDER.glob("forged/*.json"))[:2]:
        refused = run(forged)
        assert (refused.returncode, refused.stderr) == (1, "") and "refused: " in refused.stdout
    assert run("missing.json").returncode == 2


def test_the_checker_imports_only_the_standard_library_and_never_asserts():
    nodes = [n for path in SOURCE.glob("*.py") for n in ast.walk(ast.parse(path.read_text()))]
    names = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    froms = [n for n in nodes if isinstance(n, ast.ImportFrom)]
    names |= {n.module for n in froms if n.level == 0}
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names
    assert max(n.level for n in froms) == 1
    assert not any(isinstance(n, ast.Assert) for n in nodes)


WORDS = [
    ("equivalent", "different"),
    ("state", "state-action", "transition"),
    ("maximize", "minimize"),
    ("L", "L^-1"),
    ("compare", "solve", "identify", "distance"),
    ("a", "b", "0", "1", "stand", "cruise", "l", "r"),
]


def variants(value):
    """Yield the values that differ from this one by one edit, at any depth."""
    if isinstance(value, dict):
        yield value | {"extra": 1}
        for key, inner in value.items():
            yield {k: v for k, v in value.items() if k != key}
            yield from (value | {key: other} for other in variants(inner))
    elif isinstance(value, list):
        yield from ([], value[::-1], [*value, 0], [*value, "a"])
        for k, inner in enumerate(value):
            yield value[:k] + value[k + 1 :]
            yield value[: k + 1] + value[k:]
            yield from ([*value[:k], other, *value[k + 1 :]] for other in variants(inner))
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from {value + 1, value - 1, -value, 2 * value, 0}
    elif isinstance(value, str):
        yield from (word for words in WORDS if value in words for word in words)
        if value.replace("/", "").lstrip("-").isdigit():
            yield from map(str, (F(value) + F(1, 100), -F(value), F(value) / 2))
    yield random.Random(repr(value)).choice([None, True, 1, "", [], {}, [[]], [{}], "0x1"])


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_every_accepted_mutant_is_true(path):
    original = json.loads(path.read_text())
    mutants = [mutant for mutant in variants(original) if mutant != original]
    mutants = random.Random(0).sample(mutants, min(len(mutants), 500))
    refused = 0
    for mutant in mutants:
        try:
            check(json.dumps(mutant))
        except Refused:
            refused += 1
        else:
            assert claims_are_true(mutant), mutant
    assert refused > 0.8 * len(mutants)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_evidence_does_not_carry_over_to_other_valid_models(path):
    rng, text = random.Random(0), path.read_text()
    for _ in range(12):
        mutant = json.loads(text)
        model = rng.choice(mutant["models"])
        if rng.random() < 0.2:
            for model in mutant["models"]:
                model["discount"] = "2/3"
        else:
            rows = rng.choice(list(model["transitions"].values()))
            targets = rng.sample(model["states"], rng.randint(1, 2))
            rows[rng.choice(list(rows))] = dict.fromkeys(targets, f"1/{len(targets)}")
        try:
            check(json.dumps(mutant))
        except Refused as refusal:
            assert not str(refusal).startswith("model")
        else:
            assert claims_are_true(mutant), mutant


FORGERIES = {
    "leak": "the shift shows at a state outside the part",
    "open-block": "omits a state that it depends on",
    "missing-block": "exactly the affected states",
    "missing-part": "is in no part",
}


@pytest.mark.parametrize("name", FORGERIES)
def test_false_state_proofs_that_break_one_rule(name):
    document = fixture(f"forged/{name}")
    assert not claims_are_true(document)
    assert FORGERIES[name] in reason(document)


def test_every_object_refuses_an_unknown_or_repeated_key():
    for path in FIXTURES:
        text = json.dumps(json.loads(path.read_text()))
        for k in (k for k, c in enumerate(text) if c == "{"):
            assert reason(text[: k + 1] + '"note": "1", ' + text[k + 1 :])
            key = text[k + 1 : text.index(":", k)]
            assert "twice" in reason(text[: k + 1] + f"{key}: 1, " + text[k + 1 :])


def test_every_truncation_is_refused():
    text = (FOLDER / "distance.json").read_text().rstrip()
    assert all("not complete JSON" in reason(text[:k]) for k in range(len(text)))


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"\xff\x00\xfe", "not complete JSON"),
        ("[" * 200_000, "nested too deeply"),
        ("[]", "expected an object"),
        ('{"version": 1.0}', "floating-point"),
        ('{"version": NaN}', "floating-point"),
        ('{"version": true}', "expected an integer"),
        ('{"version": ' + "1" * 5000 + "}", "too long"),
        ('{"version": 2, "future": 1}', "version 1 only"),
    ],
    ids=range(8),
)
def test_malformed_files(data, why):
    assert why in reason(data)


@pytest.mark.parametrize(
    "number", ["1e999999999", "0.5", "1/0", "1/-2", " 1/2", "+1/2", "١/٢", "1_0/20", "1/2\n", ""]
)
def test_only_plain_fractions_are_numbers(number):
    document = fixture("distance")
    document["models"][0]["discount"] = number
    assert "expected a number" in reason(document)


def solution(rows, values):
    states = list(map(str, range(len(rows))))
    table = {s: {"a": row} for s, row in zip(states, rows)}
    model = {"version": 1, "discount": "1/2", "states": states, "transitions": table, "rewards": {}}
    optimal = {s: ["a"] for s in states}
    claim = {"rewards": "state", "goal": "maximize", "optimal": optimal, "values": values}
    document = {"version": 1, "question": "solve", "actions": [["a"]] * len(rows)}
    return document | {"models": [model], "claims": [claim | {"evidence": None}]}


def test_numbers_that_would_swell_are_refused_in_little_memory():
    n, loop = 6000, {"0": "1"}
    assert check(json.dumps(solution([loop] * 2, [[0, 0], 1])))
    unrelated = [f"1/{10**60 + k}" for k in range(n)]
    for document, why in [
        (solution([unrelated] + [loop] * (n - 1), None), "memory limit"),
        (solution([loop] * n, [["0x" + "f" * 10**6] + [0] * (n - 1), 1]), "memory limit"),
        (solution([loop], [["0x" + "f" * 2**21], 1]), "limit on length"),
        (solution([["1/" + "7" * 400_000]], None), "300,000 digits"),
    ]:
        text = json.dumps(document)
        tracemalloc.start()
        refusal, peak = reason(text), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert why in refusal and peak < 30e6


def worst_as_best():
    """The claim that "b" is optimal, where "a" pays 1 and "b" pays -1."""
    document = solution([{"0": "1"}], None) | {"actions": [["a", "b"]]}
    model, claim = document["models"][0], document["claims"][0]
    model["transitions"]["0"]["b"] = {"0": "1"}
    model["rewards"] = {"0": {"a": "1", "b": "-1"}}
    claim |= {"rewards": "state-action", "optimal": {"0": ["b"]}}
    return document, claim


@pytest.mark.parametrize(
    ("values", "estimate", "closed", "exact", "why"),
    [
        ([[2], -1], None, None, None, "not positive"),  # it would turn every comparison round
        ([[2], "-0x1"], None, None, None, "not positive"),
        ([[0], 0], None, None, None, "not positive"),
        ([[], 1], None, None, None, "a list of 1"),
        (None, [[0], -1], [], [[], 1], "not positive"),
        (None, [[0], 1], [0], [[2], -1], "not positive"),
        (None, [[0], 1], [-1], [[-2], 1], "out of range"),
        (None, [[0], 1], [False], [[-2], 1], "not an integer"),
        (None, [[0], 1], [0, 0], [[2, -2], 1], "do not ascend"),
        (None, [[0], 1], [0], [[], 1], "a list of 1"),
        (None, [[0], 1], [], [[], 1], "not as claimed"),
    ],
)
def test_the_worst_action_cannot_pass_for_the_best(values, estimate, closed, exact, why):
    document, claim = worst_as_best()
    evidence = {"estimate": estimate, "closed": closed, "exact": exact}
    claim |= {"values": values, "evidence": None if values else evidence}
    assert why in reason(document)


def test_a_claim_goes_without_evidence_only_where_an_earlier_one_implies_it(monkeypatch):
    P, Q = exactmdp.example("3.9-p"), exactmdp.example("3.9-q")
    text = exactmdp.certify(exactmdp.compare(P, Q, "all"))
    assert json.loads(text)["claims"][-1]["evidence"] is None and check(text)
    unrelated = comparing._CLASSES["state-action"]._replace(implies=())
    monkeypatch.setitem(comparing._CLASSES, "state-action", unrelated)
    with pytest.raises(Refused, match="state rewards"):
        check(text)
