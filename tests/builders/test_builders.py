"""The bundled models and the gridworld builder."""

import json
from fractions import Fraction as F
from pathlib import Path

import gymnasium
import oracle
import pytest

import exactmdp
from exactmdp import InputError, example, formats, gridworld
from exactmdp.builders import EXAMPLES, grid_layout

FOLDER = Path(__file__).parents[2] / "examples"


def test_the_files_are_the_bundled_models(run):
    assert {path.stem for path in FOLDER.glob("*.json")} == set(EXAMPLES)
    for name in EXAMPLES:
        assert exactmdp.load(FOLDER / f"{name}.json") == example(name)
        assert run("example", name).stdout == (FOLDER / f"{name}.json").read_text()


@pytest.mark.parametrize("name, equivalent", [("3.9", 1), ("4.5", 1), ("5.4", 0), ("restart", 1)])
def test_each_pair_is_what_it_claims(name, equivalent):
    first, second = example(f"{name}-p"), example(f"{name}-q")
    P, Q = oracle.from_kernel(first), oracle.from_kernel(second)
    assert P != Q and oracle.state_action_equivalent(P, Q, first.gamma) == equivalent


def test_the_example_command(run):
    assert all(name in run("example").stdout for name in [*EXAMPLES, "Howard", "Batra"])
    assert len(json.loads(run("example", "--json").stdout)["examples"]) == len(EXAMPLES)
    for arguments, message in [(["3.9"], '"3.9-q"'), (["taxi"], "taxicab"), (["-o", "x"], "name")]:
        refused = run("example", *arguments)
        assert refused.exit_code == 2 and message in refused.stderr


def test_frozen_lake_is_a_gridworld():
    lake = formats.from_gymnasium(gymnasium.make("FrozenLake-v1"), discount="9/10")
    grid = gridworld(["SFFF", "FHFH", "FFFH", "HFFG"], slip="1/3", trap_reward=0)
    for s, label in enumerate(grid.states):
        for a, action in enumerate(["left", "down", "right", "up"]):
            ours = grid.row(label, "stay" if label in grid.terminal else action)
            assert {str(grid.states.index(x)): p for x, p in ours.items()} == lake.row(s, a)
    assert [*exactmdp.solve(grid).values.values()] == [*exactmdp.solve(lake).values.values()]


def test_walls_rewards_and_restarts():
    grid = gridworld("S#S\n.GT", slip="1/4", restart="1/5", step_reward="-0.1", goal_reward=2)
    assert grid.states == ("r0c0", "r0c2", "r1c0", "r1c1", "r1c2") and not grid.terminal
    moved = {"r1c1": F(2, 5), "r0c0": F(3, 10), "r1c0": F(1, 5), "r0c2": F(1, 10)}
    assert grid.row("r1c0", "right") == moved
    assert grid.row("r1c1", "stay") == {"r1c1": F(4, 5), "r0c0": F(1, 10), "r0c2": F(1, 10)}
    assert grid.rewards["r1c0"]["right"] == dict.fromkeys(moved, F(-1, 10)) | {"r1c1": F(19, 10)}
    assert grid.rewards["r0c2"]["down"]["r1c2"] == F(-11, 10) and not grid.rewards["r1c1"]["stay"]


def test_a_map_as_people_save_it(run, tmp_path):
    for data in b"S.\n#G", b"\xef\xbb\xbfS.\r\n#G\r\n\r\n", b"\n  s .\n  # g \n", b"S\t.\n#\tG\n":
        (tmp_path / "map.txt").write_bytes(data)
        assert run("gridworld", "map.txt", "--slip", "10%", "-o", "grid.json").exit_code == 0
        assert exactmdp.load("grid.json") == gridworld(["S.", "#G"], slip=0.1)
    layout = grid_layout(exactmdp.load("grid.json"))
    assert layout.cells == {"r0c0": (0, 0), "r0c1": (0, 1), "r1c1": (1, 1)}
    assert (layout.height, layout.width) == (2, 2) and grid_layout(example("taxicab")) is None


@pytest.mark.parametrize(
    "drawing, options, message",
    [
        ("S..\n.G", {}, "line 2 has 2 cells"),
        ("S.\n\n.x", {}, 'line 3, cell 2: unknown "x"'),
        ("####\n#S G", {}, "a space is not a cell"),
        ("##", {}, "no cell"),
        ("", {}, "no cell"),
        (7, {}, "a map is text"),
        (".G", {"restart": "1/10"}, "Mark a start"),
        ("SG", {"slip": "0.6"}, "slip is 3/5"),
        ("SG", {"restart": -1}, "restart is -1"),
        ("SG", {"goal_reward": "1,5"}, "goal reward"),
        ("SG", {"discount": 2}, "discount"),
        ("S" * 5000, {"restart": "1/2"}, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_maps_are_refused(drawing, options, message):
    with pytest.raises(InputError, match=message):
        gridworld(drawing, **options)
