"""Calls that may never return: a user's function, and a program that speaks JSON lines."""

import contextvars
import json
import os
import queue
import shlex
import signal
import subprocess
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from exactmdp.budget import Budget
from exactmdp.errors import InputError, listed, quoted

CommandLine = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_POLL = 0.1  # seconds between looks at the budget
_GRACE = 0.5  # seconds in which a program may end by itself


class PlannerError(InputError):
    """The planner failed, or gave something that is not an answer."""


class Worker:
    """Runs calls in one thread of its own, so that the caller can stop waiting for them."""

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        self._outcomes: queue.SimpleQueue[tuple[Any, BaseException | None]] = queue.SimpleQueue()
        run = contextvars.copy_context().run
        threading.Thread(target=run, args=(self._serve,), daemon=True).start()

    def _serve(self) -> None:
        while (call := self._calls.get()) is not None:
            try:
                self._outcomes.put((call(), None))
            except BaseException as error:
                self._outcomes.put((None, error))

    def run(self, call: Callable[[], Any], budget: Budget, status: str) -> Any:
        """Return what the call returns, or raise what it raises, or `OutOfBudget`."""
        self._calls.put(call)
        while True:
            try:
                value, error = self._outcomes.get(timeout=min(_POLL, budget.remaining))
            except queue.Empty:
                budget.check(status)
                continue
            if error is not None:
                raise error
            return value

    def close(self, last: Callable[[], Any] | None = None) -> None:
        """Let the thread end, after any call in progress and then `last`. This does not wait."""
        self._calls.put(last)
        self._calls.put(None)


class PlannerProcess:
    """A child process, started once with no shell. Its standard error is the caller's."""

    def __init__(self, command: CommandLine, longest_line: int) -> None:
        self._longest, self._idle = longest_line, True
        words = _words(command)
        try:
            self._child = subprocess.Popen(
                words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise PlannerError(f"the planner {quoted(words[0])} cannot start: {cause}.") from None

    def exchange(self, reward: Any) -> Any:
        """Write one reward, and return the policy that comes back. A `Worker` calls this."""
        assert self._child.stdin and self._child.stdout
        self._idle = False
        if hasattr(signal, "pthread_sigmask"):  # or writing to a dead child could end this process
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPIPE})
        query = json.dumps({"reward": reward}).encode() + b"\n"
        try:
            self._child.stdin.write(query)
            self._child.stdin.flush()
        except (OSError, ValueError):  # what the program wrote before it closed its input says more
            with suppress(OSError):  # leave nothing to flush in a thread that the signal would end
                self._child.stdin.close()
        while (line := self._child.stdout.readline(self._longest)).isspace() and len(line) < 80:
            pass
        if not line:
            raise PlannerError(f"it {self._ending()} without answering.")
        if len(line) == self._longest:
            raise PlannerError(f"it wrote {self._longest:,} bytes without ending the line.")
        policy = _policy(line)
        self._idle = True
        return policy

    def _ending(self) -> str:
        try:
            status = self._child.wait(_GRACE)
        except subprocess.TimeoutExpired:
            return "closed its output"
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def close(self) -> None:
        """End the program and all that it started. An idle one first sees its input end."""
        child = self._child
        assert child.stdin and child.stdout
        try:
            if self._idle:
                with suppress(OSError, subprocess.TimeoutExpired):
                    child.stdin.close()
                    child.wait(_GRACE)
        finally:
            if hasattr(os, "killpg"):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()

    def release(self) -> None:
        """Close the pipes. This waits for any read in progress, so it is the worker's job."""
        for pipe in (self._child.stdin, self._child.stdout):
            if pipe is not None:
                with suppress(OSError):
                    pipe.close()


def _policy(line: bytes) -> Any:
    """Read an answer. Any other key could say that it is not optimal, or how to read it."""
    try:
        answer = json.loads(line, object_pairs_hook=_members)
    except InputError:
        raise
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict) or "policy" not in answer:
        raise PlannerError(
            f"it wrote {quoted(line.decode(errors='replace').strip())}, not one line of JSON such "
            'as {"policy": {"STATE": "ACTION"}}. Any other output belongs on standard error.'
        )
    if others := [key for key in answer if key not in ("policy", "value", "values")]:
        raise PlannerError(
            f'it wrote {listed(others)} beside "policy", which could change the answer but is not '
            "read. Any other output belongs on standard error."
        )
    return answer["policy"]


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise PlannerError(f"it wrote the key {quoted(repeated)} twice.")
    return members


def _words(command: CommandLine) -> list[str]:
    if isinstance(command, os.PathLike):
        return [os.fspath(command)]
    try:
        words = (
            shlex.split(command) if isinstance(command, str) else [os.fspath(x) for x in command]
        )
    except (ValueError, TypeError) as error:
        raise InputError(f"the planner's command cannot be split into words: {error}.") from None
    if not words:
        raise InputError("the planner's command is empty.")
    return words
