"""`infer` and `confirm` on the command line, with programs that work and programs that do not."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import exactmdp

EXAMPLE = Path(__file__).parents[2] / "examples" / "planner.py"
START = """
import json, os, sys, time
open("pid", "w").write(str(os.getpid()))
def answer():
    reward = json.loads(input())["reward"]
    policy = {s: next(a for a, r in paid.items() if r == "0") for s, paid in reward.items()}
    print(json.dumps({"policy": policy}), flush=True)
answer()
"""


def python(*words):
    return shlex.join([sys.executable, *map(str, words)])


def command(*words):
    return [sys.executable, "-m", "exactmdp", *words]


def child_is_gone():
    try:
        os.kill(int(Path("pid").read_text()), 0)
    except ProcessLookupError:
        return True
    return False


def test_from_a_program_to_a_model_a_transcript_and_a_certificate(run):
    world = exactmdp.gridworld("S.\nHG", discount="9/10")
    exactmdp.save(world, "world.json")
    planner = "--planner", python(EXAMPLE, "world.json")
    files = "-o", "found.json", "--transcript", "t.json", "--certificate", "c.json"
    done = run("infer", "world.json", *planner, *files, "--json")
    found = json.loads(done.stdout)
    assert done.exit_code == 0 and found["regret"] == "1/1000"
    assert found["model"] == json.loads(Path("found.json").read_text())
    assert len(json.loads(Path("t.json").read_text())["tasks"]) == found["queries"]
    assert run("compare", "world.json", "found.json").exit_code == 0
    assert run("verify", "c.json", "--against", "found.json").exit_code == 0
    assert run("confirm", "found.json", "--tasks", "t.json").exit_code == 0
    assert run("confirm", "found.json", *planner, "--latex").exit_code == 0

    wrong = run("confirm", "found.json", *planner, "--discount", "1/2", "--json")
    assert wrong.exit_code == 1
    assert {"reward", "state", "action"} <= json.loads(wrong.stdout)["witness"].keys()
    assert run("confirm", "found.json", "--tasks", "t.json", "--discount", "1/2").exit_code == 1


@pytest.mark.parametrize(
    ("then", "status", "message"),
    [
        ("sys.exit(1)", 2, "query 2: it exited with status 1"),
        ("os.close(0); os.close(1); time.sleep(60)", 2, "closed its output"),
        ("time.sleep(60)", 3, "waiting for the planner to answer query 2"),
        ("print('loading', flush=True); time.sleep(60)", 2, 'it wrote "loading"'),
        ("while True: sys.stdout.write('x' * 9999)", 2, "without ending the line"),
        ("print(json.dumps({'policy': {'A': 'fly'}}))", 2, 'unknown action "fly"'),
    ],
)
def test_a_failing_program_is_named_and_ended(write, then, status, message):
    exactmdp.save(exactmdp.example("taxicab"), "m.json")
    planner = python(write("planner.py", START + then))
    words = "infer", "m.json", "--planner", planner, "--transcript", "t.json", "--timeout", "6"
    done = subprocess.run(command(*words), capture_output=True, text=True, timeout=50)
    assert done.returncode == status
    assert message in " ".join((done.stdout + done.stderr).split())
    assert child_is_gone()
    assert list(json.loads(Path("t.json").read_text())["observed"]) == ["control 1"]


def test_a_program_that_never_reads_or_never_starts(write):
    exactmdp.save(exactmdp.example("taxicab"), "m.json")
    words = "confirm", "m.json", "--transcript", write("t.json", "an earlier run"), "--planner"
    assert subprocess.run(command(*words, "./absent"), capture_output=True).returncode == 2
    assert Path("t.json").read_text() == "an earlier run"
    done = subprocess.run(command(*words, "true"), capture_output=True, text=True)
    assert done.returncode == 2 and "exited with status 0" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_ends_the_program_and_keeps_the_transcript(write, stop):
    exactmdp.save(exactmdp.example("taxicab"), "m.json")
    planner = python(write("planner.py", START + "input(); open('hung', 'w'); time.sleep(60)"))
    words = "infer", "m.json", "--planner", planner, "--transcript", "t.json"
    with subprocess.Popen(command(*words), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not os.path.exists("hung"):
            time.sleep(0.05)
        process.send_signal(stop)
        assert process.wait(30) == 3
    assert child_is_gone() and len(json.loads(Path("t.json").read_text())["tasks"]) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["confirm", "m.json"], "either --planner or --tasks"),
        (["infer", "m.json"], "Give --planner"),
        (["infer", "m.json", "--planner", "./absent"], "cannot start"),
        (["infer", "m.json", "--planner", "'x"], "cannot be split"),
        (["infer", "m.json", "--planner", "x", "--tolerance", "0"], "must be positive"),
        (["infer", "m.json", "--planner", "x", "--transcript", "m.json"], "would replace"),
        (["infer", "m.json", "--planner", "x", "--transcript", "no/t.json"], "cannot be written"),
    ],
)
def test_bad_options(run, words, message):
    run("example", "taxicab", "-o", "m.json")
    done = run(*words)
    assert done.exit_code == 2 and message in done.stderr


def test_a_program_that_answers_with_its_input_closed_does_not_end_the_command(write):
    exactmdp.save(exactmdp.example("taxicab"), "m.json")
    closing = START.replace("    print(", "    os.close(0)\n    print(")
    planner = python(write("planner.py", closing + "print(json.dumps({'policy': {'A': 'fly'}}))"))
    done = subprocess.run(command("infer", "m.json", "--planner", planner), capture_output=True)
    assert done.returncode == 2 and b"unknown action" in done.stderr
