import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactmdp
from exactmdp.cli.main import cli

PEERS = {"gymnasium", "mdptoolbox", "pandas", "quantecon", "stormpy", "z3"}
SLOW = {"checker_rules", "cones", "latex", "plots", "replay_controls", "report", "state_rewards"}

if not find_spec("exactmdp.proofs"):  # in a source tree, proofs/ is beside the package
    exactmdp.__path__.append(str(Path(__file__).parent.parent))


def absent_peer(error):
    """Name the optional library whose absence caused this error. Other imports may not fail."""
    for cause in (error, error.__cause__):
        if isinstance(cause, ModuleNotFoundError) and cause.name in PEERS:
            return cause.name
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.failed and (peer := absent_peer(report.call.excinfo.value)):
        report.outcome, report.longrepr = "skipped", (str(collector.path), 1, f"needs {peer}")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except ModuleNotFoundError as error:
        if peer := absent_peer(error):
            pytest.skip(f"needs {peer}")
        raise


def pytest_itemcollected(item):
    if item.path.stem.removeprefix("test_") in SLOW:
        item.add_marker(pytest.mark.slow)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command line in an empty folder; the result has exit_code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin)
        assert result.exit_code != 4, result.stderr
        return result

    return invoke


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write text, or data as JSON with Fractions as text, and return the file's name."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        text = content if isinstance(content, str) else json.dumps(content, default=str)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write_file
