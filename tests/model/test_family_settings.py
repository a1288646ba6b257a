"""The settings of a family: open ends of its weights, and names that could be settings."""

import pytest

from exactmdp import InputError, Kernel, load_features

MODEL = Kernel({"x": {"go": {"y": 1}, "rest": {"x": 1}}, "y": {"rest": {"y": 1}}}, "1/2")


def test_yaml_infinities_are_open_ends(tmp_path):
    pytest.importorskip("yaml")
    (path := tmp_path / "f.yaml").write_text("features: {f: {y: 1}}\nweights: {f: [-.inf, .inf]}\n")
    found = load_features(path, MODEL).weights
    path.write_text("features: {f: {y: 1}}\nweights: {f: [null, null]}\n")
    assert found == load_features(path, MODEL).weights


@pytest.mark.parametrize("name", ["coefficients", "lower", "upper", "baseline", "discounts"])
def test_a_setting_is_no_feature_of_a_bare_file(tmp_path, name):
    (path := tmp_path / "f.json").write_text(f'{{"f": [0, 1], "{name}": [1, 2]}}')
    with pytest.raises(InputError, match="could be a feature"):
        load_features(path, MODEL)
    path.write_text(f'{{"features": {{"f": [0, 1], "{name}": [1, 2]}}}}')
    assert name in load_features(path, MODEL).names
