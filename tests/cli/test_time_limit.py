"""The time limit ends even a call that never returns, and cuts no file short."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PROGRAM = """
import os, sys, time
import exactmdp.__main__, exactmdp.cli.comparing
{change}
exactmdp.__main__.main()
"""
# Like a call into flint, this holds the interpreter, and no Python handler or thread can run.
NEVER_RETURNS = """
def stuck(*given, **options):
    print(os.getpid(), flush=True)
    sum(iter(int, 1))
exactmdp.equivalence.compare = stuck
"""
SHORT_DEFAULT = """
next(x for x in exactmdp.cli.comparing.compare.params if x.name == "timeout").default = 0.2
exactmdp.equivalence.compare = lambda *given, **options: time.sleep(100)
"""
SLOW_DISK = "os.fsync = lambda descriptor: time.sleep(2.5)"


@pytest.fixture
def start(run):
    processes = []

    def started(change, *options):
        run("example", "3.9-p", "-o", "p.json")
        command = [sys.executable, "-c", PROGRAM.format(change=change), "compare", "p.json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen([*command, "p.json", *options], **pipes))
        return processes[-1]

    yield started
    for process in processes:
        process.terminate()


def test_a_call_that_never_returns_ends_as_undecided(start):
    process = start(NEVER_RETURNS, "--timeout", "0.2")
    assert "the time ran out" in process.communicate(timeout=60)[1]
    assert process.returncode == 3


def test_the_default_limit_holds_without_a_second_process(start):
    process = start(SHORT_DEFAULT)
    assert "the time ran out" in process.communicate(timeout=60)[1]
    assert process.returncode == 3


def test_a_file_being_written_is_finished(start, run):
    process = start(SLOW_DISK, "--timeout", "1.5", "--certificate", "proof.json")
    process.communicate(timeout=60)
    assert sorted(os.listdir()) == ["p.json", "proof.json"]
    assert run("verify", "proof.json").exit_code == 0


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_the_work_ends_with_the_command(start, name):
    if name == "SIGKILL" and sys.platform != "linux":
        pytest.skip("only Linux ends the child of a killed parent at once")
    process = start(NEVER_RETURNS, "--timeout", "100")
    assert int(process.stdout.readline()) != process.pid
    process.send_signal(getattr(signal, name))
    process.communicate(timeout=60)  # returns only when no process holds the pipes
    assert process.returncode == -getattr(signal, name)
