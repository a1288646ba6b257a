"""Timing of calls and whole commands, and the record that every benchmark yields."""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXACTMDP = [sys.executable, "-m", "exactmdp"]
JSON_LOAD = [sys.executable, "-c", "import json,sys; [json.load(open(f)) for f in sys.argv[1:]]"]


@dataclass(frozen=True)
class Result:
    """One workload. Give at most one of the three time targets."""

    workload: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    faster: float | None = None  # target: at least this many times faster than the peer
    at_most: float | None = None  # target: at most this many times the peer's time
    within: float | None = None  # target: at most this many seconds
    megabytes: float | None = None
    under_megabytes: float | None = None


@dataclass(frozen=True)
class Run:
    """One run of a command."""

    seconds: float
    megabytes: float
    status: int
    stdout: str


def time_call(call: Callable[[], Any], repeats: int = 5, enough: float = 3) -> tuple[float, Any]:
    """Return the best wall time of a few calls, and the last value. Slow calls run once."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < enough:
        value = None
        gc.collect()
        start = time.perf_counter()
        value = call()
        times.append(time.perf_counter() - start)
    return min(times), value


def time_command(command: Sequence[object], repeats: int = 5, enough: float = 3) -> Run:
    """Return the fastest of a few runs of a whole process, with its peak memory."""
    runs: list[Run] = []
    while len(runs) < repeats and sum(run.seconds for run in runs) < enough:
        runs.append(_run(list(map(str, command))))
    return min(runs, key=lambda run: run.seconds)


# A child's peak memory starts from its parent's, so a small launcher stands in between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - start
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
with open(sys.argv[1], "w") as usage_file:
    print(seconds, megabytes, os.waitstatus_to_exitcode(status), file=usage_file)
"""


# As after an installation, bytecode is cached and output is buffered.
_ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONUNBUFFERED": ""}


def _run(command: list[str]) -> Run:
    with scratch() as folder, (folder / "out").open("w") as out:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, os.fspath(folder / "usage")]
        subprocess.run(
            launcher + command, stdout=out, stderr=subprocess.DEVNULL, check=True, env=_ENVIRONMENT
        )
        seconds, megabytes, status = (folder / "usage").read_text().split()
        return Run(float(seconds), float(megabytes), int(status), (folder / "out").read_text())


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def write_json(path: Path, document: Any) -> Path:
    """Write data as JSON, with Fractions as text."""
    path.write_text(json.dumps(document, default=str))
    return path


def expect(condition: object, what: str) -> None:
    """Stop if a timed run gave the wrong answer: its time would mean nothing."""
    if not condition:
        raise SystemExit(f"wrong answer: {what}")
