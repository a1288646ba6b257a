import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from exactmdp.cli.main import cli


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
