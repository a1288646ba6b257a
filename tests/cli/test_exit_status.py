"""Exit status 1 means "no", whatever happens to the process's streams or its installation."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

EXACTMDP = f"{shlex.quote(sys.executable)} -m exactmdp"
CHECKER = f"{EXACTMDP}.checker"
NOTED = '{"discount": "1/2", "transitions": {"s": {"a": [0.3333333333333333, 0.6666666666666666]},'
NOTED += ' "t": {"a": [0, 1]}}}'

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def files(run, write):
    run("example", "3.9-p", "-o", "p.json")
    run("example", "3.9-q", "-o", "q.json")
    run("compare", "p.json", "q.json", "--certificate", "c.json")
    write("noted.json", NOTED)


def shell(command, stdout=subprocess.PIPE):
    return subprocess.run(["bash", "-c", command], stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
@pytest.mark.parametrize(
    "command",
    [
        f"{EXACTMDP} compare p.json q.json",
        f"{EXACTMDP} compare p.json q.json --rewards transition --json",
        f"PYTHONUNBUFFERED=1 {EXACTMDP} example gridworld",
        f"{EXACTMDP} regions p.json",
        f"{EXACTMDP} --help",
        f"{EXACTMDP} --version",
        f"{CHECKER} c.json",
        f"{CHECKER} p.json",
    ],
    ids=lambda command: command.partition(" -m ")[2],
)
def test_an_answer_that_cannot_be_written_gives_2(command, redirection):
    done = shell(f"{command} {redirection}")
    assert done.returncode == 2
    assert done.stderr.startswith("standard output: cannot write: ")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
@pytest.mark.parametrize(
    ("command", "status", "answer"),
    [
        (f"{EXACTMDP} compare noted.json noted.json", 0, "equivalent"),
        (f"{EXACTMDP} compare p.json q.json --rewards transition", 1, "different"),
        (f"{EXACTMDP} compare p.json missing.json", 2, ""),
        (f"{EXACTMDP} compare", 2, ""),
        (f"{EXACTMDP} compare p.json q.json >/dev/full", 2, ""),
        (f"{CHECKER} missing.json", 2, ""),
    ],
    ids=["yes", "no", "input", "usage", "both", "checker"],
)
def test_lost_notes_change_neither_answer_nor_status(command, status, answer, redirection):
    done = shell(f"{command} {redirection}")
    assert (done.returncode, done.stdout.partition(":")[0]) == (status, answer)


def test_the_noted_file_has_a_note_to_lose(run):
    assert "noted.json: " in run("compare", "noted.json", "noted.json").stderr


def test_a_stream_that_is_not_needed_may_be_closed():
    assert shell(f"{EXACTMDP} convert p.json -o r.json >&- 2>&- <&-").returncode == 0
    assert Path("r.json").read_text() == Path("p.json").read_text()


@pytest.mark.parametrize(
    "command",
    [
        f"{EXACTMDP} compare - q.json <&-",
        f"{EXACTMDP} validate - <&-",
        f"{EXACTMDP} validate p.json missing.json",
        f"{EXACTMDP} verify .",
        f"{CHECKER} - <&-",
        f"_EXACTMDP_COMPLETE=unknown_source {EXACTMDP}",
    ],
    ids=lambda command: command.partition(" -m ")[2],
)
def test_what_cannot_be_read_is_not_a_no(command):
    done = shell(command)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "command", [f"{EXACTMDP} --help", f"{CHECKER} c.json"], ids=["cli", "checker"]
)
def test_a_broken_pipe_ends_the_process_by_its_signal(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = shell(f"exec {command}", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, "")


@pytest.mark.parametrize("library", ["click", "flint"])
def test_a_broken_installation_is_a_fault(library, write):
    write(f"{library}.py", "raise ImportError('damaged')")
    done = shell(f"{EXACTMDP} compare p.json q.json")
    assert done.returncode == 4
    assert "damaged" in done.stderr
    assert shell(f"{EXACTMDP} compare p.json q.json 2>/dev/full").returncode == 4


@pytest.mark.parametrize(
    ("failure", "status"),
    [
        ("click.Abort()", 3),
        ("KeyboardInterrupt", 3),
        ("click.FileError('f')", 2),
        ("SystemExit(1)", 2),
    ],
)
def test_the_failures_for_which_click_gives_1_do_not(failure, status, write):
    lines = ["import click, exactmdp.__main__, exactmdp.equivalence"]
    lines += [f"def fail(*_, **__): raise {failure}", "exactmdp.equivalence.compare = fail"]
    write("failing.py", "\n".join([*lines, "exactmdp.__main__.main()"]))
    done = shell(f"{shlex.quote(sys.executable)} failing.py compare p.json q.json")
    assert done.returncode == status
