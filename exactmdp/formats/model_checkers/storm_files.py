"""PRISM's language, JANI and UMB, which Storm reads and builds."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from exactmdp.algebra.numbers import number_text, to_fraction
from exactmdp.deadline import CLOCK
from exactmdp.errors import InputError, OutOfBudget, listed, option, quoted
from exactmdp.formats.documents import CheckerModel
from exactmdp.formats.files import Source, decode, inflated
from exactmdp.formats.model_checkers.listing import Listing
from exactmdp.formats.model_checkers.storm_models import parts_of
from exactmdp.formats.options import Options, new_reader
from exactmdp.formats.parts import ModelParts
from exactmdp.model.parameters import read_settings

_LONGEST_WAIT = 10**6  # seconds, beyond which the system call overflows


class Built(NamedTuple):
    """What Storm made of a file."""

    listing: Listing
    parameters: list[str]
    constants: list[str]
    """The names under the option `set` that the file has."""
    minimized: list[str]
    """The reward structures whose minimum a property asks for."""
    averaged: bool = False
    """Whether Storm has averaged some reward with the probabilities as they are written."""
    chances: Sequence[str] = ()
    """Those probabilities of its updates that have a parameter."""
    free: Sequence[str] = ()
    """The constants without a value, of which some may have cancelled out."""


class MissingConstants(InputError):
    """Constants that need values. Only the caller's process knows how to spell the option."""


def read_prism(path: Source, data: bytes) -> CheckerModel:
    """Read a program in PRISM's language."""
    return _Program("prism", decode(data).encode())


def read_jani(path: Source, data: bytes) -> CheckerModel:
    """Read a JANI file."""
    return _Program("jani", decode(data).encode())


def read_umb(path: Source, data: bytes) -> CheckerModel:
    """Read a UMB archive, which is unpacked here so that the limit on its size holds."""
    return _Program("umb", inflated(data))


@dataclass(frozen=True)
class _Program(CheckerModel):
    language: str
    content: bytes

    def parts(self, options: Options) -> ModelParts:
        if find_spec("stormpy") is None:
            raise InputError(
                "PRISM programs, JANI and UMB need stormpy, the extra exactmdp[storm]. Run "
                'pip install stormpy or, in a checkout: pip install ".[storm]"'
            )
        settings = {x: _text(x, value) for x, value in read_settings(options.get("set")).items()}
        try:
            built = self._built(settings, bool(options.get("snap") or options.get("normalize")))
        except MissingConstants as error:
            example = ",".join(f"{name}=VALUE" for name in error.problems)
            raise InputError(
                f"the file leaves {listed(error.problems)} without a value. Pass "
                f"{option('set', example)}."
            ) from None
        named = {"constants": built.constants, "minimized": built.minimized}
        ranges = {}
        if built.chances:
            from exactmdp.formats.model_checkers.update_ranges import update_ranges

            ranges = update_ranges(built.listing, built.parameters, built.chances, built.free)
        parts = parts_of(built.listing, built.parameters, options, **named)
        parts = replace(parts, parameters={**parts.parameters, **ranges})
        if built.averaged and options.get("snap"):
            parts.kernel(options | {"reward_structure": None}, reader := new_reader(options))
            if any(remark.startswith("snapped") for remark in reader.remarks):
                raise InputError(
                    f"{option('snap')} would change probabilities by which the rewards of the "
                    "destinations are averaged. Write them as fractions in the file."
                )
        return parts

    def _built(self, settings: dict[str, str], repairs: bool) -> Built:
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, f"model.{self.language}"), Path(folder, "answer")
            source.write_bytes(self.content)
            request = {"path": str(source), "language": self.language, "settings": settings}
            done = _run(request | {"repairs": repairs}, result)
            if done.returncode:
                raise InputError(f"Storm cannot build it: {_cause(done)}")
            answer: Built | InputError = pickle.loads(result.read_bytes())
        if isinstance(answer, InputError):
            raise answer
        return answer


def _text(name: str, value: object) -> str:
    if isinstance(value, bool | str) and str(value).lower() in ("true", "false"):
        return str(value).lower()
    try:
        return number_text(to_fraction(value))
    except InputError as error:
        raise error.within(f"the value of {quoted(name)}") from None


def _run(request: dict[str, Any], result: Path) -> subprocess.CompletedProcess[bytes]:
    """Run Storm's process, and end it when the command's time is up."""
    left = CLOCK.deadline - time.monotonic()
    try:
        return subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.storm_process", result],
            input=json.dumps(request).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=left if left < _LONGEST_WAIT else None,
        )
    except subprocess.TimeoutExpired:
        raise OutOfBudget("the time ran out while Storm was building the model") from None


def _cause(done: subprocess.CompletedProcess[bytes]) -> str:
    if done.returncode == -signal.SIGFPE:
        return "it divides by zero at some state."
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"it stopped with status {done.returncode}. {said}".rstrip()
