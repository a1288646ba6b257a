"""The package as a whole: its import graph, and what a user's type checker sees."""

import re
import subprocess
import sys
import typing
from pathlib import Path

import pytest
from import_graph import cycles

import exactmdp
from exactmdp.display import Displayable

ROOT = Path(__file__).parents[1]


def test_no_modules_import_one_another():
    assert cycles(ROOT) == []


def test_a_cycle_hidden_in_a_function_is_found(tmp_path):
    (package := tmp_path / "exactmdp").mkdir()
    (package / "a.py").write_text("def f():\n    from exactmdp import b\n")
    (package / "b.py").write_text("if TYPE_CHECKING:\n    from .a import f\n")
    assert cycles(tmp_path) == [["exactmdp.a", "exactmdp.b"]]


def test_every_result_type_is_exported():
    functions = [getattr(exactmdp, name) for name in exactmdp.__all__ if name.islower()]
    forms = [form for function in functions for form in (function, *typing.get_overloads(function))]
    returned = {
        x for form in forms for x in re.findall(r"\w+", str(form.__annotations__["return"]))
    }
    results, queue = set(), [Displayable]
    while queue:
        results.add((kind := queue.pop()).__name__)
        queue += kind.__subclasses__()
    assert {"Solution", "Regions"} <= returned & results <= set(exactmdp.__all__)


SCRIPT = """\
from fractions import Fraction

import exactmdp

P = exactmdp.Kernel({"x": {"go": {"x": 1}}}, "1/2")
value: Fraction = exactmdp.solve(P, {"x": 1}, terminal_reward="once").values["x"]
verdict: str = exactmdp.compare(P, P, timeout=3).verdict
exactmdp.compair(P, P)  # wrong
exactmdp.compare(P, P, timeot=3)  # wrong
exactmdp.solve(P, terminal_reward="onse")  # wrong
exactmdp.solve(P, 3.5)  # wrong
exactmdp.compare(P, P, "all").verdict  # wrong
exactmdp.load("p.json", normalise=True)  # wrong
"""


@pytest.mark.slow
def test_strict_mypy_finds_a_users_mistakes(tmp_path):
    pytest.importorskip("mypy")
    (script := tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", script]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    wrong = {k for k, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"script\.py:(\d+): error", report))) == wrong, report
