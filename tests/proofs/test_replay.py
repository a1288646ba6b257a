"""The replay as its users meet it: the claims, the command, and a pair of their own."""

import json
import pickle
import random
import re
import shutil
import subprocess
import time
from fractions import Fraction as F
from functools import partial
from graphlib import TopologicalSorter
from itertools import count
from pathlib import Path

import oracle
import pytest
from exactmdp.proofs import library
from exactmdp.proofs.cases import EXAMPLE_4_5
from exactmdp.proofs.printing import fractions
from exactmdp.proofs.proof import Proof

import exactmdp
from exactmdp import InputError, Kernel, OutOfBudget, replay
from exactmdp.render import document
from exactmdp.render.replay_latex import standalone
from exactmdp.render.replay_markdown import table
from exactmdp.replay_results import PROOF, PROSE, STATEMENT

DOCS = Path(__file__).parents[2] / "docs" / "reference" / "replay.md"
NUMBERS = "3.1 3.2 3.3 3.4 3.5 21 22 3.6 3.7 3.8 3.9 4.1 4.2 4.3 4.4 4.5 5.1 5.2 5.3 5.4 5.5"
OTHERS = "A.1 A.2 A.3 G affine shaping regret rows stability confirmation"
HOSTILE = ["\\input{x} $&#%_^~", "[a]*|<b>--\u00e9\u4e00\x1b[2J\n"]


@pytest.fixture(scope="module")
def whole():
    return replay()


def computed(claim):
    return [str(value) for step in claim.steps for value in step.values]


def test_every_numbered_statement_passes(whole):
    assert [claim.id for claim in whole] == f"{NUMBERS} {OTHERS}".split()
    assert [(claim.id, s.text) for claim in whole for s in claim.checks if not s.passed] == []
    assert str(whole).startswith("passed: 31 claims")


def test_statuses(whole):
    having = {
        status: [c.id for c in whole if c.status == status] for status in ("proved", "illustrated")
    }
    assert having == {"proved": ["3.3", "21", "A.3"], "illustrated": ["4.3"]}
    assert {claim.status for claim in whole} == {*having, "proved from named facts"}
    for claim in whole:
        unchecked = [s for s in claim.steps if s.part == PROOF and (s.kind == PROSE or s.cites)]
        assert (claim.status == "proved") == (not unchecked) == (not claim.facts)


def test_citations_lead_back_to_the_facts_without_a_cycle(whole):
    graph = {claim.id: claim.cites for claim in whole}
    assert set(TopologicalSorter(graph).static_order()) - set(graph) == {f.id for f in whole.facts}
    assert whole["5.5"].cites == ("3.9", "4.2", "5.3", "5.4")
    assert whole["5.5"].facts == ("contraction", "optimality")


def test_notation_and_the_statement_come_before_the_proof(whole):
    assert all(claim.steps[0].kind == STATEMENT for claim in whole)
    for text in (str(one := replay("5.1")), one.markdown(), one.latex()):
        places = [text.index(x) for x in ("Notation", "Fact 2.", "Statement", "Proof", "Cross-")]
        assert places == sorted(places)


def test_the_output_is_ascii(whole):
    for text in (json.dumps(document(whole), ensure_ascii=False), whole.latex(), whole.markdown()):
        assert text.isascii()


def test_the_timeout_is_obeyed_between_the_steps_of_one_claim(monkeypatch):
    now = time.monotonic()
    monkeypatch.setattr(time, "monotonic", partial(next, count(now)))
    with pytest.raises(OutOfBudget, match=r"Lemma 3\.3 step [3-9]"):
        replay("3.3", timeout=6)


def test_running_out_of_time_is_not_a_failed_cross_check():
    def slow():
        raise OutOfBudget("late")

    with pytest.raises(OutOfBudget):
        Proof().library("", slow)


def test_figure_1(run, tmp_path):
    pytest.importorskip("matplotlib")
    assert run("replay", "4.5", "--plot", str(tmp_path / "f.png")).exit_code == 0
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")
    other = run("replay", "3.3", "--plot", str(tmp_path / "g.png"))
    assert other.exit_code == 2 and "only Example 4.5 has a figure" in other.stderr
    assert not (tmp_path / "g.png").exists()
    replayed = Proof().explicit(EXAMPLE_4_5)
    for name in "PQ":
        drawn = exactmdp.example(f"4.5-{name.lower()}").matrix()
        assert list(map(list, drawn)) == fractions(replayed.value(name))


def test_derived_formulas_match_the_oracle(whole):
    """The printed L(gamma) and d_R, read back at one discount."""
    gamma = F(2, 7)

    def number(text, **symbols):
        python = re.sub(r"(?<=\w) (?=[a-z])", "*", text).replace("^", "**")
        return eval(python, {"gamma": gamma, **symbols})

    P, Q = (oracle.from_kernel(exactmdp.example(f"4.5-{x}")) for x in "pq")
    rows = computed(whole["4.5"])[0].removeprefix("L = ").strip("[]").split(";")
    assert [list(number(row)) for row in rows] == oracle.recover(P, Q, gamma)
    gaps = dict(value.split(" = ") for value in computed(whole["5.4"]))
    for name in "PQ":
        R = oracle.from_kernel(exactmdp.example(f"5.4-{name.lower()}"))
        for action, r_1 in (("b", 5), ("a", -3)):
            V, _ = oracle.optimal(R, gamma, {"0": 1, "1": r_1})
            assert number(gaps[f"d_{name}{action}"], r_0=1, r_1=r_1) == V["1"] - V["0"]


def test_results_pickle_and_print(whole):
    assert pickle.loads(pickle.dumps(whole)) == whole
    assert repr(whole) == "<Replay: 31 of 31 passed>"
    assert "(23/36, 13/36)" in str(whole["3.9"])


def claims_table(result):
    """The table in the docs."""
    rows = [[c.id, c.title, c.status, ", ".join(c.cites)] for c in result]
    return table([["Claim", "Statement", "Status", "Cites"], *rows]) + "\n"


def test_the_table_in_the_docs_is_current(whole):
    current = claims_table(whole)
    assert current in DOCS.read_text(encoding="utf-8"), f"the table should be:\n{current}"


def test_named_claims_show_their_steps(run):
    result = run("replay", "a.3", "(21)", "Proposition A.3")
    assert result.exit_code == 0
    assert result.stdout.startswith("passed: 2 claims, 8 checks\n")
    assert "Phi[M](Phi[L](P)) = Phi[L](P) M^-1 + E (I - M^-1)/gamma" in result.stdout
    assert "Phi[L](P) = (P + E (L - I)/gamma) L^-1" in result.stdout.partition("Notation")[2]


def test_json(run):
    (claim,) = json.loads(run("replay", "3.9", "--json").stdout)["claims"]
    assert (claim["id"], claim["passed"], claim["cites"]) == ("3.9", True, ["3.4"])
    assert claim["status"] == "proved from named facts"
    assert claim["method"] == "fixed size with symbolic entries; exact instances"
    tables = [table for step in claim["steps"] for table in step["tables"]]
    assert tables[1]["rows"][1] == ["Q(. | 1, .)", "(2/3, 1/3)", "(1/3, 2/3)"]


def test_markdown_and_latex_regenerate_the_tables(run):
    row = r"$Q(\cdot \mid 0, \cdot)$ | $\left(23/36, 13/36\right)$ | $\left(11/36, 25/36\right)$"
    assert row in run("replay", "3.9", "--markdown").stdout
    assert row.replace("|", "&") in run("replay", "3.9", "--latex").stdout


def test_a_failed_step_is_shown_and_exits_with_one(run, monkeypatch):
    monkeypatch.setattr(library, "image_satisfies", lambda *_: False)
    result = run("replay", "21", "A.3")
    assert result.exit_code == 1
    assert result.stdout.startswith("failed: Identity (21)\n")
    assert "library: FAILED" in result.stdout
    citing = replay("5.4")
    assert [(claim.id, claim.status) for claim in citing] == [("5.4", "failed"), ("21", "failed")]
    assert "A claim that it cites failed." in str(citing)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["3.10"], 'there is no claim "3.10". The claims are 3.1, 3.2'),
        ([""], 'there is no claim ""'),
        (["--json", "--latex"], "only one of"),
        (["4.5", "--plot", "f.gif"], "ends in .svg"),
        (["3.9", "--discount", "1/2"], "applies only to your own pair"),
        (["3.9", "--on", "p.json", "p.json"], "only Theorem 3.4"),
        (["--on", "p.json", "other.json"], "the actions differ"),
        (["--on", "p.json", "missing.json"], "missing.json"),
        (["--on", "other.json", "other.json"], "no discount"),
    ],
)
def test_bad_input(run, write, arguments, message):
    write("p.json", {"discount": "1/2", "transitions": {"s": {"a": [1]}}})
    write("other.json", {"transitions": {"s": {"b": [1]}}})
    result = run("replay", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_pair_through_the_command(run):
    for name in ("3.9-p", "3.9-q", "5.4-p", "5.4-q"):
        run("example", name, "-o", f"{name}.json")
    same = run("replay", "3.4", "--on", "3.9-p.json", "3.9-q.json", "--json")
    found = json.loads(same.stdout)
    assert (same.exit_code, found["verdict"], found["states"]) == (0, "equivalent", ["0", "1"])
    L = found["claims"][0]["steps"][1]["tables"][0]["rows"]
    assert L == [["0", "11/10", "-1/10"], ["1", "1/5", "4/5"]]
    other = run("replay", "--on", "3.9-p.json", "3.9-q.json", "--discount", "1/2")
    assert other.exit_code == 1
    assert other.stdout.startswith("different: ")
    assert "FAILED" not in other.stdout


@pytest.mark.parametrize("seed", range(30))
def test_a_pair_gets_the_oracles_verdict_and_a_real_witness(seed):
    rng = random.Random(seed)
    gamma, n = F(rng.randint(1, 9), 10), rng.randint(1, 5)
    P = oracle.random_kernel(rng, n, 4, positive=True)
    Q = oracle.phi(P, gamma, oracle.random_L(rng, n))
    if seed % 2:
        Q["s0"]["a"] = oracle.random_row(rng, n)
    reordered = {s: dict(reversed(Q[s].items())) for s in Q}
    result = replay(on=(Kernel(P), Kernel(reordered)), discount=gamma)
    equivalent = oracle.state_action_equivalent(P, Q, gamma)
    assert (result.verdict, bool(result)) == (("different", "equivalent")[equivalent], equivalent)
    if not equivalent:
        (step,) = (s for s in result["3.4"].steps if s.text.startswith("Condition (i),"))
        rows = step.tables[0].rows
        reward = {s: {a: r for t, a, r, *_ in rows if t == s} for s in P}
        first, second = (oracle.optimal(K, gamma, reward)[1] for K in (P, Q))
        assert first != second
        assert [row[3:] for row in rows] == [
            tuple("yes" if a in best[s] else "no" for best in (first, second)) for s, a, *_ in rows
        ]


def test_a_pair_has_no_verdict_if_the_library_disagrees(monkeypatch):
    monkeypatch.setattr(library, "decides", lambda *_, **__: False)
    result = replay(on=(exactmdp.example("3.9-p"), exactmdp.example("3.9-q")))
    assert result.verdict is None
    assert str(result).startswith("failed: Theorem 3.4")


def test_limits_on_a_pair():
    ring = Kernel({s: {"go": {(s + 1) % 51: 1}} for s in range(51)}, "1/2")
    with pytest.raises(InputError, match="up to 50 states"):
        replay(on=(ring, ring))
    P = exactmdp.example("3.9-p")
    with pytest.raises(OutOfBudget):
        replay(on=(P, P), timeout=0)
    with pytest.raises(InputError, match="two models"):
        replay(on=P)


@pytest.fixture(scope="module")
def awkward():
    """A different pair with markup in its labels, more states than fit, and very long numbers."""
    states = [*HOSTILE, *map(str, range(10))]
    tiny = F(1, 10**4400)

    def kernel(p):
        rows = {s: {a: {s: 1} for a in HOSTILE} for s in states}
        rows[states[0]][HOSTILE[0]] = {states[0]: p, states[1]: 1 - p}
        return Kernel(rows, "1/2")

    return replay(on=(kernel(F(1, 2)), kernel(F(1, 2) + tiny)))


def test_labels_stay_text_and_long_numbers_stay_exact(awkward):
    assert awkward.verdict == "different"
    assert "\x1b" not in str(awkward) + awkward.markdown() + awkward.latex()
    assert max(map(len, str(awkward).splitlines())) < 400
    assert r"| \\input{x} \$\&#%\_^\~ | \[a\]\*\|\<b\>--" in awkward.markdown()
    assert r"\input" not in awkward.latex()
    L = document(awkward)["claims"][0]["steps"][1]["tables"][0]["rows"]
    assert len(L) == 12 and len(L[0][1]) > 8_000


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["whole", "awkward"])
def test_the_latex_compiles(request, tmp_path, name):
    (tmp_path / "replay.tex").write_text(standalone(request.getfixturevalue(name)), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "replay.tex"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="latin-1", timeout=120
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert name == "awkward" or "Overfull" not in done.stdout
