"""Every command and code block in the manual runs, and prints what the page shows."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import exactmdp
from exactmdp.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMANDS = cli.list_commands(click.Context(cli))


def shell(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    return subprocess.run(["bash", "-c", command], capture_output=True, text=True, env=environment)


def run_console(body):
    for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
        command, _, shown = step.replace("\\\n", "").partition("\n")
        done = shell(command)
        lines = shown.rstrip("\n").splitlines()
        pattern = "".join(r"(?:.*\n)*?" if x == "..." else re.escape(x) + "\n" for x in lines)
        assert re.fullmatch(pattern, done.stdout), f"$ {command}\n{done.stdout}{done.stderr}"
        assert done.returncode in (0, 1, 3) or (shown and done.returncode == 2), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page.stem == "model-checkers" and page.parent.name == "guide":
        pytest.importorskip("stormpy")
    names = {}
    for language, title, body in FENCE.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "console":
            run_console(body)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs
        elif language == "sh":  # set-up, which .ci/run performs
            assert all(x.startswith(("make ", "pip install ")) for x in body.splitlines())
        else:
            assert language == "text", f"nothing would run this block:\n{body}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_that_works(name, run):
    example = run(name, "--help").stdout.partition("Example")[2].partition("\n")[2]
    script = example.partition("\n\n")[0]
    assert f"exactmdp {name}" in script
    done = shell(script)
    assert done.returncode in (0, 1), done.stderr
    assert "Error" not in done.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_and_option_is_documented(name):
    manual = (ROOT / "docs" / "reference" / "commands.md").read_text(encoding="utf-8")
    command = cli.get_command(click.Context(cli), name)
    options = [p.opts[-1] for p in command.params if isinstance(p, click.Option)]
    assert [word for word in [f"`{name}", *options] if word not in manual] == []


def test_each_public_name_exists_and_is_documented():
    manual = (ROOT / "docs" / "reference" / "python.md").read_text(encoding="utf-8")
    assert all(getattr(exactmdp, name).__doc__ for name in exactmdp.__all__)
    assert [name for name in exactmdp.__all__ if f"`{name}" not in manual] == []
