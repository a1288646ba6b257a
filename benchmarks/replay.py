"""Replaying the paper, and Theorem 3.4 on a pair at the size limit."""

from collections.abc import Iterator

from benchmarks.generators import dense
from benchmarks.harness import EXACTMDP, Result, expect, scratch, time_command, write_json


def run() -> Iterator[Result]:
    for arguments, within in (
        (["replay"], 5),
        (["replay", "--latex"], 5),
        (["replay", "3.9"], 2),
    ):
        done = time_command(EXACTMDP + arguments, repeats=3)
        expect(done.status == 0, f"{' '.join(arguments)} passes")
        yield Result(" ".join(arguments), done.seconds, within=within, megabytes=done.megabytes)
    with scratch() as folder:
        P, Q = (write_json(folder / f"{seed}.json", dense(50, seed=seed)) for seed in (0, 1))
        for verdict, other in (("equivalent", P), ("different", Q)):
            done = time_command([*EXACTMDP, "replay", "--on", P, other], repeats=3)
            expect(done.stdout.startswith(verdict), f"the pair is {verdict}")
            yield Result(f"replay --on, 50 dense states, {verdict}", done.seconds, within=10)
