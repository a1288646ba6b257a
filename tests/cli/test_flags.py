"""Only the command line spells a flag. Below it, `errors.option` names an option."""

import ast
import re
from pathlib import Path

import exactmdp

ROOT = Path(exactmdp.__file__).parent
COMMAND = re.compile(r"`exactmdp [^`]*`")  # a whole command reads the same to every caller
FLAG = re.compile(r"(?<![\w-])--[a-z]")


def _flags(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
    return [x for x in texts if isinstance(x, str) and FLAG.search(COMMAND.sub("", x))]


def test_no_flag_is_spelled_below_the_command_line():
    assert _flags((ROOT / "cli" / "answers.py").read_text(encoding="utf-8"))
    files = [*ROOT.rglob("*.py"), *(ROOT.parent / "proofs").glob("*.py")]
    below = [path for path in files if path.parent.name != "cli" and path.name != "__main__.py"]
    found = {path.name: _flags(path.read_text(encoding="utf-8")) for path in below}
    assert {name: texts for name, texts in found.items() if texts} == {}
