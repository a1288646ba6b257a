"""What every command shares: exit statuses, start-up imports, output files and the terminal."""

import ast
import json
import os
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactmdp
from exactmdp.cli.main import cli
from exactmdp.formats.json_layout import json_pieces, json_text
from exactmdp.render import terminal
from exactmdp.render.blocks import Table

ROOT = Path(__file__).parents[2]
PAIR = [str(ROOT / "examples" / f"3.9-{side}.json") for side in "pq"]


@pytest.mark.parametrize("rewards", ["state-action", "all"])
@pytest.mark.parametrize("name", ["3.9", "5.4"])
def test_a_small_comparison_imports_no_heavy_library(name, rewards):
    files = [path.replace("3.9-", f"{name}-") for path in PAIR]
    command = [sys.executable, "-X", "importtime", "-m", "exactmdp", "compare", *files]
    done = subprocess.run([*command, "--rewards", rewards], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "flint" in imported
    assert not imported & {"numpy", "scipy", "sympy", "highspy", "yaml", "matplotlib"}


def test_the_launcher_works_from_a_checkout():
    done = subprocess.run([sys.executable, ROOT / "cli.py", "compare", *PAIR], capture_output=True)
    assert (done.returncode, done.stdout[:11]) == (0, b"equivalent:")


def test_a_crash_is_never_read_as_a_verdict(monkeypatch):
    monkeypatch.setattr("exactmdp.equivalence.compare", lambda *_, **__: 1 / 0)
    result = CliRunner().invoke(cli, ["compare", *PAIR])
    assert result.exit_code == 4
    assert "fault in exactmdp" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        [PAIR[0], "missing.json"],
        [PAIR[0], "."],
        [*PAIR, "--discount", "1"],
        [*PAIR, "--timeout", "nan"],
        [*PAIR, "--json", "--latex"],
        [*PAIR, "--certificate", "-"],
        [*PAIR, "--all-discounts", "--certificate", "c.json"],
        [*PAIR, "--plot", "picture.bmp"],
    ],
)
def test_bad_usage_and_bad_input_exit_with_2(run, arguments):
    result = run("compare", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr


def test_an_output_never_replaces_an_input(run):
    run("example", "3.9-p", "-o", "p.json")
    before = Path("p.json").read_bytes()
    assert run("compare", "p.json", PAIR[1], "--certificate", "./p.json").exit_code == 2
    assert Path("p.json").read_bytes() == before


def test_a_failed_write_leaves_the_old_file(run, monkeypatch):
    Path("p.json").write_text("old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = run("example", "3.9-p", "-o", "p.json")
    assert (result.exit_code, os.listdir(), Path("p.json").read_text()) == (2, ["p.json"], "old")
    assert "No space left" in result.stderr


def test_colour_only_on_a_terminal(run, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in run("compare", *PAIR).stdout
    assert "\x1b[" in CliRunner().invoke(cli, ["compare", *PAIR], color=True).stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in CliRunner().invoke(cli, ["compare", *PAIR], color=True).stdout


def test_labels_cannot_drive_the_terminal(run):
    label = "\x1b[2J\nequivalent\u202e"
    for name, p in (("p.json", "1/2"), ("q.json", "1/3")):
        rows = {label: {label: p, "x": 1 - F(p)}, "b": {"x": 1}}
        exactmdp.save(exactmdp.Kernel({label: rows, "x": {"b": {"x": 1}}}, "1/2"), name)
    shown = CliRunner().invoke(cli, ["compare", "p.json", "q.json"], color=True).stdout
    assert "\\x1b[2J\\nequivalent\\u202e" in shown
    assert "\x1b[2J" not in shown


def test_fractions_line_up_and_long_ones_get_a_decimal():
    rows = [["a", F(-11, 10)], ["b", F(1, 500)], ["c", F(1234567, 7654321)], ["d", F(1, 10**99)]]
    lines = terminal.render([Table("", ["", "value"], rows)]).splitlines()[1:]
    assert len({line.index("/") for line in lines[:3]}) == 1
    assert [line.partition("~")[2] for line in lines] == ["", "", "0.16129", "1e-99"]


def test_the_replay_imports_nothing_from_the_layers_above_it():
    nodes = [n for path in ROOT.glob("proofs/*.py") for n in ast.walk(ast.parse(path.read_bytes()))]
    modules = {n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module}
    assert any(name.startswith("exactmdp.") for name in modules)
    assert not [name for name in modules if name.startswith(("exactmdp.cli", "exactmdp.render"))]


def test_commands_that_write_a_model_also_give_it_as_latex(run, write):
    shown = run("example", "3.9-q", "--latex", "-o", "q.json").stdout
    assert "{23}{36}" in shown
    assert "pmatrix" in shown
    assert run("convert", "q.json", "--latex").stdout == shown
    L = write("L.json", [["11/10", "-1/10"], ["1/5", "4/5"]])
    assert run("transform", PAIR[0], "--matrix", L, "--latex").stdout == shown


def test_latex_goes_to_the_output_file(run):
    assert run("example", "3.9-q", "--latex", "-o", "q.tex").stdout == ""
    assert Path("q.tex").read_text() == run("example", "3.9-q", "--latex").stdout
    assert run("example", "3.9-q", "-o", "q.pdf").exit_code == 2


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("S.G\n", "gridworld f.txt"),
        ("state,action,next,p,reward\ns,a,s,1,5\n", "convert f.txt"),
        ("[[1, 0], [0, 1]]", "transform p.json --matrix f.txt"),
    ],
)
def test_the_output_never_replaces_an_input(run, write, text, command):
    run("example", "3.9-p", "-o", "p.json")
    assert run(*command.split(), "-o", f"./{write('f.txt', text)}").exit_code == 2
    assert Path("f.txt").read_text() == text
    assert run(*command.split(), "-o", "other.json").exit_code == 0


def test_the_kernels_that_are_found_can_be_saved(run):
    assert run("identify", PAIR[0], "--alternative", "other.yaml").exit_code == 0
    assert run("compare", PAIR[0], "other.yaml").exit_code == 0
    assert run("compare", PAIR[0], "other.yaml", "--rewards", "transition").exit_code == 1
    found = run("distance", *PAIR, "--discount", "1/2", "--nearest", "near.json", "--json")
    assert json.loads(Path("near.json").read_text()) == json.loads(found.stdout)["nearest"]
    run("example", "gridworld", "-o", "grid.json")
    assert "not written" in run("identify", "grid.json", "--alternative", "none.json").stderr
    assert not Path("none.json").exists()


def test_a_report_is_not_taken_for_a_failed_proof(run):
    run("compare", *PAIR, "--report", "page.html")
    assert "save the certificate" in run("verify", "page.html").stdout


def test_the_output_never_replaces_standard_input(write):
    text = "state,action,next,p,reward\ns,a,s,1,5\n"
    with open(write("f.csv", text)) as stream:
        command = [sys.executable, "-m", "exactmdp", "convert", "-", "-o", "f.csv"]
        assert subprocess.run(command, stdin=stream, capture_output=True).returncode == 2
    assert Path("f.csv").read_text() == text


def test_an_output_of_the_wrong_kind_is_refused_before_the_work(run):
    for words in (["compare", *PAIR, "--report"], ["identify", PAIR[0], "--alternative"]):
        refused = run(*words, "out.json" if "--report" in words else "out.tex")
        assert (refused.exit_code, refused.stdout) == (2, "")


def test_sweep_shows_the_files_own_discount(run):
    run("example", "taxicab", "-o", "t.json")
    assert json.loads(run("sweep", "t.json", "--json").stdout)["discount"] == "9/10"
    assert "discount 9/10." in run("sweep", "t.json").stdout


def test_streamed_json_has_the_layout_of_a_whole_document():
    document = {"states": ["a"], "regions": [{"rows": [[1], [2]]}, {"n": 1}], "complete": True}
    streamed = document | {"regions": iter(document["regions"])}
    assert "".join(json_pieces(streamed.items())) == json_text(document)


def test_help_groups_the_commands_and_cuts_no_summary_short(run):
    listing = run("--help").stdout.partition("Compare two models:")[2]
    assert "\n  regret " in listing.partition("Solve one model:")[0]
    assert "..." not in listing
