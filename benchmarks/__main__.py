"""Run the benchmarks and print a Markdown table for each topic."""

import os
import platform
import sys
from importlib import import_module

from benchmarks.harness import Result

TOPICS = [
    "compare",
    "state_rewards",
    "replay",
    "loading",
    "solving",
    "identifiability",
    "logs",
    "features",
    "planners",
    "regret",
    "model_checkers",
    "episodes",
    "tasks",
    "symbols",
    "certificates",
    "pictures",
    "everything",
]


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s"


def _line(result: Result) -> str:
    ours = _time(result.seconds) + (f", {result.megabytes:.0f} MB" if result.megabytes else "")
    peer = ratio = ""
    goals: dict[str, bool] = {}
    if result.peer_seconds:
        speed = result.peer_seconds / result.seconds
        peer = f"{result.peer}: {_time(result.peer_seconds)}"
        ratio = f"{speed:,.1f}x faster" if speed >= 1 else f"{1 / speed:.1f}x its time"
        if result.faster:
            goals[f"{result.faster:g}x faster"] = speed >= result.faster
        if result.at_most:
            goals[f"at most {result.at_most:g}x"] = 1 / speed <= result.at_most
    if result.within:
        goals[f"within {result.within:g} s"] = result.seconds <= result.within
    if result.megabytes and result.under_megabytes:
        goals[f"under {result.under_megabytes:g} MB"] = result.megabytes < result.under_megabytes
    targets = "; ".join(f"{goal}: {'met' if met else '**missed**'}" for goal, met in goals.items())
    return f"| {result.workload} | {ours} | {peer} | {ratio} | {targets} |"


def main(topics: list[str]) -> None:
    """Run the named topics, or all of them."""
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"unknown topic {sorted(unknown)}; choose from {TOPICS}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for topic in topics or TOPICS:
        print(f"\n### {topic}\n")
        for number, result in enumerate(import_module(f"benchmarks.{topic}").run()):
            if isinstance(result, Result) and number == 0:
                print(f"| Workload | exactmdp | Peer | Ratio | Target |\n{'|---' * 5}|")
            print(_line(result) if isinstance(result, Result) else result, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
