"""Checking certificates beside the direct flint script, and what writing one adds to a command."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import pairs
from benchmarks.generators import Document, dense, sparse, with_rewards
from benchmarks.harness import EXACTMDP, Result, Run, expect, scratch, time_command, write_json

HERE = Path(__file__).parent


def _files(folder: Path, models: Sequence[Document]) -> list[Path]:
    return [write_json(folder / f"{k}.json", model) for k, model in enumerate(models)]


def _writing(name: str, command: str, models: Sequence[Document], certificate: Path) -> Result:
    arguments = [*EXACTMDP, *command.split(), *_files(certificate.parent, models)]
    plain, ours = time_command(arguments), time_command([*arguments, "--certificate", certificate])
    return Result(f"writing: {name}", ours.seconds, "no certificate", plain.seconds, at_most=2)


def _checking(certificate: Path, claim: str) -> Run:
    run = time_command([*EXACTMDP, "verify", certificate])
    expect(run.status == 0 and claim in run.stdout, f"the certificate does not prove {claim}")
    return run


def _dense(certificate: Path) -> Iterator[Result]:
    P = pairs.positive(200)
    others = {"equivalent": pairs.moved(P), "different": pairs.positive(200, seed=1)}
    slow_pair = _files(certificate.parent, [P, others["equivalent"]])
    peer = time_command([sys.executable, HERE / "flint_script.py", *slow_pair])
    expect(peer.stdout.strip() == "equivalent", "the flint script")
    for verdict, Q in others.items():
        name = f"200 dense states, {verdict}"
        yield _writing(name, "compare", [P, Q], certificate)
        seconds = _checking(certificate, f"are {verdict}").seconds
        yield Result(f"checking: {name}", seconds, "flint script", peer.seconds, faster=2)


def _sparse_witnesses(certificate: Path) -> Iterator[Result]:
    sizes, runs = [], []
    for n in (2_000, 20_000):
        P = sparse(n)
        name = f"{n:,} sparse states, different"
        yield _writing(name, "compare", [P, pairs.altered(P)], certificate)
        runs.append(_checking(certificate, "are different"))
        sizes.append(certificate.stat().st_size)
    # Ten times the states, whose labels are one digit longer.
    expect(sizes[1] < 11.5 * sizes[0], "the witness certificate grows faster than the model")
    small, large = runs
    name = f"checking: {name}, {sizes[1] / sizes[0]:.1f} times the bytes"
    yield Result(name, large.seconds, "2,000 states", small.seconds, at_most=15)


def run() -> Iterator[Result]:
    others = [
        ("solve", [with_rewards(sparse(1_000))], "1,000 sparse states"),
        ("solve --actions-only", [with_rewards(sparse(10_000))], "10,000 sparse states"),
        ("identify --dimension", [pairs.restarting_at(sparse(10_000), "s0")], "10,000 states"),
        ("identify --bounds", [dense(8, 3)], "8 dense states"),
        ("distance", [dense(10, 3), dense(10, 3, seed=1)], "10 dense states"),
    ]
    with scratch() as folder:
        certificate = folder / "certificate.json"
        yield from _dense(certificate)
        yield from _sparse_witnesses(certificate)
        for command, models, size in others:
            yield _writing(f"`{command}`, {size}", command, models, certificate)
            _checking(certificate, "valid")
