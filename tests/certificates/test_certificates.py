"""Every result's certificate is valid, says what the result says, and is about the user's files."""

import json
import os
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import oracle
import pytest
from certificate_oracle import claims_are_true

import exactmdp
from benchmarks import state_families as families
from exactmdp import Kernel, certify, compare, distance, example, identify, solve, verify


def proved(result, *kernels):
    text = certify(result)
    found = verify(text, kernels)
    assert found.valid, found.reason
    return json.loads(text), found.claim


def pair(name):
    return example(f"{name}-p"), example(f"{name}-q")


def random_pair(rng):
    P = oracle.random_kernel(rng, rng.randint(1, 4), total=rng.choice([1, 2, 12]))
    s = rng.choice(list(P))
    edited = P | {s: P[s] | {"a": oracle.random_row(rng, len(P), 2)}}
    return Kernel(P, "3/4"), Kernel(edited, "3/4")


def test_random_results_of_every_kind():
    rng = random.Random(0)
    for _ in range(15):
        P, Q = random_pair(rng)
        reward = {s: {a: rng.randint(-1, 1) for a in P.actions[s]} for s in P.states}
        for result, kernels in [
            (compare(P, Q, "all"), (P, Q)),
            (distance(P, Q), (P, Q)),
            (solve(P, reward, minimize=rng.random() < 0.5), (P,)),
            (identify(P, dimension=True, bounds=[("s0", "a")]), (P,)),
            (identify(P, "transition", dimension=True, bounds=True), (P,)),
        ]:
            assert claims_are_true(proved(result, *kernels)[0])


@pytest.mark.parametrize(
    "tables",
    [
        families.copies(3, F(1, 10)),
        families.core_and_decisions(4, 3, 3),
        families.mixtures(4),
        families.parallel(5),
        families.stages(3, (9, 8, 7), (8, 7, 6)),
        families.ring(4),
    ],
)
def test_state_proofs(tables):
    document, claim = proved(compare(*(Kernel(t, "9/10") for t in tables), "state"))
    assert "pruned" in document["claims"][0]["evidence"]
    assert "P and Q are equivalent for state rewards." in claim


def test_degenerate_pairs_for_state_rewards():
    rng, proofs = random.Random(1), 0
    for _ in range(120):
        result = compare(*(Kernel(t, "9/10") for t in families.degenerate_pair(rng)), "state")
        assert f"are {result.verdict} for state rewards" in proved(result)[1]
        proofs += result.proof is not None
    assert proofs > 10


def sparse_table(n, actions=2, seed=0):
    rng = random.Random(seed)

    def row():
        return dict(zip(rng.sample(range(n), 3), oracle.random_row(rng, 3, 20, True)))

    return {s: {a: row() for a in range(actions)} for s in range(n)}


def test_a_witness_for_a_sparse_model_grows_linearly():
    sizes = []
    for n in (300, 1200):
        table = sparse_table(n)
        other = table | {5: table[5] | {0: {1: 1}}}
        result = compare(Kernel(table, "9/10"), Kernel(other, "9/10"))
        sizes.append(len(certify(result)))
        assert "different" in proved(result)[1]
    assert sizes[1] < 4.6 * sizes[0]


def test_a_map_on_its_scope():
    upstream, other = sparse_table(120, 1), sparse_table(120, 1, seed=1)
    choice = {"x": {"a": {"x": 1}, "b": {"y": 1}}, "y": {"a": {"x": "1/3", "y": "2/3"}}}
    P, Q = Kernel(upstream | choice, "9/10"), Kernel(other | choice, "9/10")
    document, _ = proved(compare(P, Q), P, Q)
    assert document["claims"][0]["evidence"]["scope"] == [120, 121]
    assert "equivalent for transition" in proved(compare(P, Q, "transition"))[1]


@pytest.mark.parametrize("minimize", [False, True])
def test_actions_alone_with_a_tie_that_needs_exact_values(minimize):
    tie = {"t": {"l": {"u": 1}, "r": {"v": 1}}, "u": {"a": {"u": 1}}, "v": {"a": {"u": 1}}}
    reward = {s: s % 7 for s in range(1200)} | {"u": 1, "v": 1}
    P = Kernel(sparse_table(1200) | tie, "9/10", rewards=reward)
    document, claim = proved(solve(P, actions_only=True, minimize=minimize), P)
    assert document["claims"][0]["evidence"]["closed"] == [1200, 1201, 1202]
    assert '"t": {"l", "r"}\n' in claim and "value" not in claim


def test_a_gate_with_a_choice_is_no_hidden_row():
    line = {s: {"a": {s + 1: 1}, "b": {s + 1: 1}} for s in range(1, 300)} | {300: {"a": {300: 1}}}
    P = Kernel({0: {"a": {1: 1}, "b": {"z": 1}}, "z": {"go": {2: 1}}} | line, "9/10")
    assert 'exactly {"300"}' in proved(identify(P, "transition"))[1]


def test_the_claim_states_the_witness_the_values_the_bounds_and_the_distance():
    witness = (result := compare(*pair("5.4"))).witness
    (first,), (second,) = witness.first, witness.second
    said = f'"{witness.state}", the optimal actions are {{"{first}"}} under P and {{"{second}"}}'
    assert said in proved(result)[1]
    assert '"A": {"stand"}, value 1459720/11999' in proved(solve(example("taxicab")))[1]
    claim = proved(identify(example("3.9-p"), dimension=True, bounds=True))[1]
    assert 'P("0" | "0", "a"): [15/46, 1]' in claim and "dimension 2" in claim
    assert "dimension" not in proved(identify(example("3.9-p")))[1]
    assert "class of P is 3/20." in proved(distance(*pair("5.4")))[1]


def test_values_too_long_to_reduce_are_cut_and_marked():
    third = F(1, 3) + F(1, 10**30000)
    table = {s: {"a": {s: 1}} for s in range(1, 9)} | {0: {"a": {0: third, 1: 1 - third}}}
    claim = proved(solve(Kernel(table, "1/2"), {0: -1}))[1]
    assert '"0": {"a"}, value -1.20000000000000000000...' in claim


def test_numbers_beyond_4300_digits():
    limit, tiny = sys.get_int_max_str_digits(), F(1, 10**5000)
    P, Q = pair("3.9")
    table = oracle.from_kernel(P)
    table["0"]["a"] = [F(13, 20) + tiny, F(7, 20) - tiny]
    near = Kernel(table, P.discount)
    moved = exactmdp.transform(P, [[1 + tiny, -tiny], [0, 1]])
    for result in (compare(P, near, "all"), compare(P, moved, "all"), solve(near, {"0": tiny})):
        proved(result)
    assert len(proved(distance(Q, near), Q, near)[1]) > 5000
    assert len(proved(identify(near, bounds=[("0", "a", "0")]), near)[1]) > 5000
    assert sys.get_int_max_str_digits() == limit


def test_labels_stay_text(run, write):
    odd = ["\x1b[2J\nvalid", 'a"b', "é  \u202e", "\ud800"]
    P = Kernel({s: {s + "!": {odd[0]: 1}} for s in odd}, "1/2", rewards={odd[0]: 1})
    out = run("verify", write("c.json", certify(solve(P)))).stdout
    assert all(line.isprintable() for line in out.split("\n"))
    for shown in (r'"\x1b[2J\nvalid"', r'"a\"b"', r'"é  \u202e"', r'"\ud800"'):
        assert f"  {shown}: " in out


def test_the_same_input_gives_the_same_bytes():
    script = (
        "from exactmdp import *\n"
        "P, Q, T = example('5.4-p'), example('5.4-q'), example('taxicab')\n"
        "tie = solve(T, {'A': 0})\n"
        "for r in compare(P, Q, 'all'), distance(P, Q), identify(P, bounds=True), tie:\n"
        "    print(certify(r))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    }
    assert len(outputs) == 1


def test_undecided_and_unsupported_results(tmp_path):
    results = compare(*pair("5.4"), "all")
    undecided = replace(results["state"], verdict="undecided", proof=None, reason="no time")
    with pytest.raises(exactmdp.OutOfBudget, match="no time"):
        certify(undecided, tmp_path / "c.json")
    with pytest.raises(exactmdp.OutOfBudget):
        certify(replace(solve(example("taxicab")), evidence=None))
    for other in (example("taxicab"), compare(*pair("3.9"), all_discounts=True), "text"):
        with pytest.raises(exactmdp.InputError, match="have certificates"):
            certify(other, tmp_path / "c.json")
    assert not list(tmp_path.iterdir())
    _, claim = proved(replace(results, results=(*results.results[:2], undecided)))
    assert "for state-action rewards" in claim and "for state rewards" not in claim


def test_verify_takes_text_bytes_and_paths(tmp_path):
    text = certify(compare(*pair("3.9")), path := tmp_path / "c.json")
    assert path.read_text() == text
    found = verify(text)
    saved = (text.encode("utf-8-sig"), text.replace("\n", "\r\n").encode("utf-16"))
    assert found and all(verify(form) == found for form in (path, str(path), *saved))
    assert pickle.loads(pickle.dumps(found)) == found and str(found) == f"valid\n{found.claim}"
    assert "state-action" in found._repr_html_() and "state-action" in found.latex()
    refused = verify(text[:-10])
    assert not refused and refused.claim is None and str(refused).startswith("refused: ")
    for bad in (tmp_path / "missing.json", compare(*pair("3.9"))):
        with pytest.raises(exactmdp.InputError):
            verify(bad)


@pytest.fixture
def files(run):
    for name in ("3.9-p", "3.9-q", "5.4-p", "5.4-q", "taxicab"):
        run("example", name, "-o", f"{name}.json")


@pytest.mark.parametrize(
    "command",
    [
        "compare 5.4-p.json 5.4-q.json --rewards all",
        "solve taxicab.json --actions-only --minimize",
        "identify 3.9-p.json --dimension --bounds",
        "distance 5.4-p.json 5.4-q.json",
    ],
)
def test_the_commands(run, files, command):
    run(*command.split(), "--certificate", "c.json")
    models = [word for word in command.split() if word.endswith(".json")]
    plain = run("verify", "c.json", "--against", *models)
    document = json.loads(run("verify", "c.json", "--against", *models, "--json").stdout)
    assert plain.exit_code == 0 and document["valid"] is True
    assert plain.stdout == f"valid\n{document['claim']}\n" and models[-1] in document["claim"]
    assert run("verify", "-", stdin=Path("c.json").read_text()).exit_code == 0
    wrong = run("verify", "c.json", "--json", "--against", *["3.9-q.json"] * len(models))
    assert wrong.exit_code == 1 and json.loads(wrong.stdout)["claim"] is None


def test_bad_usage(run, files):
    run("compare", "3.9-p.json", "3.9-q.json", "--certificate", "c.json")
    against = ("--against", "3.9-p.json", "3.9-q.json")
    for arguments in [
        ("missing.json",),
        ("c.json", "3.9-p.json"),
        ("c.json", "--discount", "1/2"),
        ("c.json", "--against", "3.9-p.json", "missing.json"),
        ("c.json", *against, "--reward", "taxicab.json"),
        ("-", "--against", "-", "3.9-q.json"),
    ]:
        assert run("verify", *arguments).exit_code == 2
    assert "not a certificate" in run("verify", "3.9-p.json").stdout
    assert "two models, not 1" in run("verify", "c.json", *against[:2]).stdout


def test_against_matches_by_label_and_minds_the_order(run, write, files):
    rows = {"1": {"b": {"0": 0.25, "1": 0.75}, "a": {"1": 0.45, "0": 0.55}}}
    rows["0"] = {"b": {"0": 0.35, "1": 0.65}, "a": {"0": 0.65, "1": 0.35}}
    write("shuffled.json", {"transitions": rows})
    run("compare", "3.9-p.json", "3.9-q.json", "--certificate", "c.json")
    swapped = run("verify", "c.json", "--against", "3.9-q.json", "--against", "shuffled.json")
    assert 'P has the transitions of "shuffled.json", which gives no discount' in swapped.stdout
    against = ("--against", "3.9-p.json", "3.9-q.json")
    run("distance", "3.9-q.json", "3.9-p.json", "--certificate", "d.json")
    assert "other order" in run("verify", "d.json", *against).stdout
    run("compare", "3.9-p.json", "3.9-q.json", "--discount", "1/2", "--certificate", "c.json")
    assert "discount is 1/2, not 4/5" in run("verify", "c.json", *against).stdout
    assert run("verify", "c.json", *against, "--discount", "0.5").exit_code == 0
    other = run("verify", "c.json", "--against", "taxicab.json", "3.9-q.json")
    assert other.exit_code == 1 and "the states differ" in other.stdout


def test_against_repeats_the_reading_options(run, write):
    write("p.json", '{"discount": 0.9, "transitions": {"a": {"x": [0.333, 0.666]}, "b": {}}}')
    run("identify", "p.json", "--normalize", "--certificate", "c.json")
    assert run("verify", "c.json", "--against", "p.json").exit_code == 2
    repeated = run("verify", "c.json", "--against", "p.json", "--normalize")
    assert repeated.exit_code == 0 and "p.json" in repeated.stderr
    assert repeated.stdout.endswith("These matches hold after --normalize.\n")


def test_a_discount_that_overrides_a_file_is_not_called_the_files_own(run, files):
    run("identify", "3.9-p.json", "--discount", "1/2", "--certificate", "c.json")
    against = ("verify", "c.json", "--against", "3.9-p.json")
    assert run(*against).exit_code == 1
    said = run(*against, "--discount", "1/2").stdout.splitlines()[-1]
    assert said == 'P has the transitions of "3.9-p.json", and the discount that was given.'


def test_against_compares_the_reward_of_a_solution(run, write, files):
    write("r.json", {"A": 1})
    run("solve", "taxicab.json", "--reward", "r.json", "--certificate", "c.json")
    against = ("verify", "c.json", "--against", "taxicab.json")
    assert (refused := run(*against)).exit_code == 1 and "--reward" in refused.stdout
    assert run(*against, "--reward", "r.json").exit_code == run(*against, "r.json").exit_code == 0
    assert run(*against, "--reward", write("other.json", {"A": 2})).exit_code == 1
    bare = example("taxicab").with_rewards(None)
    assert "reward was not compared" in verify("c.json", bare).claim
    assert verify("c.json", bare, reward={"A": 1}) and not verify("c.json", bare, reward={"B": 1})


def test_a_terminal_reward_is_embedded_as_it_was_paid():
    P = Kernel({"start": {"go": {"goal": 1}}, "goal": {}}, "9/10", rewards={"goal": 10})
    text = certify(solve(P, terminal_reward="once"))
    assert '"goal": {"stay"}, value 10\n' in verify(text, P, terminal_reward="once").claim
    assert verify(text, P, terminal_reward="once").claim.endswith('terminal_reward="once".')
    assert not verify(text, P, terminal_reward="forever")
    embedded = exactmdp.convert(json.loads(text)["models"][0])
    assert solve(embedded).values["goal"] == 10


def test_shifts_are_solved_at_the_rank_of_a_part():
    def sinks(p):
        rows = {"a": {"x": p, "y": 1 - p}, "b": {"x": 1 - p, "y": p}}
        return {f"s{s}": rows for s in range(20)} | {s: {"a": {s: 1}} for s in "xy"}

    for tables in families.parallel(8), (sinks(F(9, 10)), sinks(F(4, 5))):
        P, Q = (Kernel(table, "9/10") for table in tables)
        (claim,) = proved(compare(P, Q, "state"), P, Q)[0]["claims"]
        assert claim["evidence"]["rest"]["blocks"]
