"""flint's own solves stay in `algebra`, where they get a budget and a limit on their size."""

import ast
from pathlib import Path

import exactmdp

PACKAGE = Path(exactmdp.__file__).parent
INDEPENDENT = ("algebra/", "checker/", "equivalence/guesses.py")  # the last solves modulo a prime


def flint_solves(source):
    """Return the lines of `x.inv()` and `x.solve(y)`. Our own `solve` methods take more."""
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return [
        call.lineno
        for call in calls
        if isinstance(call.func, ast.Attribute)
        and (call.func.attr, len(call.args) + len(call.keywords)) in (("inv", 0), ("solve", 1))
    ]


def test_the_scan_tells_flint_from_a_resolvent():
    assert flint_solves("A.solve(B)\nresolvent.solve(b, budget)\nA.inv()") == [1, 3]


def test_only_algebra_calls_them():
    found = {
        name: lines
        for path in PACKAGE.rglob("*.py")
        if not (name := path.relative_to(PACKAGE).as_posix()).startswith(INDEPENDENT)
        and (lines := flint_solves(path.read_text(encoding="utf-8")))
    }
    assert found == {}
