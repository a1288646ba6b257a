"""Files that commit b1aaa85 wrote. They are never regenerated, and always load."""

from fractions import Fraction as F
from pathlib import Path

import pytest

from exactmdp import load

FILES = sorted((Path(__file__).parents[1] / "released_files").glob("[a-z]*.*"))
MODELS = {
    "square": {
        "discount": F(4, 5),
        "rows": {
            ("wait", "low"): {"wait": F(13, 20), "work": F(7, 20)},
            ("wait", "high"): {"wait": F(1, 3), "work": F(2, 3)},
            ("work", "low"): {"wait": F(1, 4), "work": F(3, 4)},
            ("work", "high"): {"wait": F(1, 2), "work": F(1, 2)},
        },
        "rewards": {"wait": {"low": 1, "high": F(-1, 3)}, "work": {"low": 2}},
    },
    "numbered": {
        "rows": {
            ("0", "0"): {"0": F(1, 4), "1": F(3, 4)},
            ("0", "1"): {"0": F(1, 2), "1": F(1, 2)},
            ("1", "0"): {"0": 1},
            ("1", "1"): {"0": F(1, 8), "1": F(7, 8)},
        },
    },
    "bare": {"rows": {("0", "0"): {"0": F(1, 4), "1": F(3, 4)}, ("1", "0"): {"0": 1}}},
    "labels": {
        "discount": F(9, 10),
        "rows": {
            ("Aa", "*"): {"aa": F(1, 2), "1": F(1, 2)},
            ("aa", "cost"): {"Aa": 1},
            ("1", "go"): {"1.0": 1},
            ("1.0", "Go"): {"1": F(1, 3), "*": F(2, 3)},
            ("*", "go"): {"*": 1},
            ("any", "go"): {"Aa": 1},
            ("AA", "stay"): {"AA": 1},
        },
        "rewards": {"Aa": 1, "1.0": F(-5, 2)},
        "terminal": {"AA"},
    },
    "episodes": {
        "discount": F(1, 2),
        "rows": {
            ("start", "go"): {"goal": F(1, 2), "hole": F(1, 4), "__end__": F(1, 4)},
            ("hole", "go"): {"hole": 1},
            ("goal", "stay"): {"goal": 1},
            ("__end__", "stay"): {"__end__": 1},
        },
        "rewards": {"start": {"go": {"goal": 3, "hole": -1}}},
        "terminal": {"goal", "__end__"},
        "ends": {"hole"},
    },
}


def test_every_format_is_there():
    assert {path.suffix for path in FILES} >= {".json", ".yaml", ".csv", ".tsv", ".npz", ".npy"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_released_file_loads_whole(path):
    expected = MODELS[path.stem]
    model = load(path)
    assert {pair: model.row(*pair) for pair in model.space.pairs()} == expected["rows"]
    assert model.discount == expected.get("discount")
    assert model.terminal == expected.get("terminal", set())
    assert model.ends == expected.get("ends", set())
    assert model.rewards == model.with_rewards(expected.get("rewards")).rewards


@pytest.mark.parametrize("name", ["numbered.json", "numbered.yaml", "numbered.csv", "square.json"])
def test_axes_meant_for_another_file_leave_a_saved_model_alone(name):
    path = FILES[0].with_name(name)
    assert load(path, axes="ASS") == load(path)


@pytest.mark.parametrize("extension", [".mdp", ".drn", ".prism", ".tra", ".zip"])
def test_saved_json_loads_under_any_extension(extension, tmp_path):
    saved = next(path for path in FILES if path.suffix == ".json")
    (renamed := tmp_path / f"model{extension}").write_bytes(saved.read_bytes())
    assert load(renamed) == load(saved)
