"""The table of formats, and what a new line in it gets."""

import pytest

from exactmdp import InputError, Kernel, load, load_reward, save, validate
from exactmdp.formats import registry
from exactmdp.formats.parts import ModelParts
from exactmdp.formats.syntax import plain_json

CHAIN = Kernel({"0": {"0": ["1/4", "3/4"]}, "1": {"0": [0, 1]}})


@pytest.mark.parametrize("extension", [x for x, f in registry.FORMATS.items() if f.writer])
def test_each_extension_saves_and_loads(tmp_path, extension):
    save(CHAIN, tmp_path / f"p{extension}")
    assert load(tmp_path / f"p{extension}") == CHAIN


def test_a_new_format_is_a_reader_and_a_line(tmp_path, monkeypatch):
    def read_loop(path, data):
        table = {path.stem: {"wait": {path.stem: data.decode()}}}
        return ModelParts(table, "1/2", rewards={path.stem: 3}, notes=("one loop.",))

    monkeypatch.setattr(plain_json, "read_loop", read_loop, raising=False)
    entry = registry.Format("loop", (".loop",), "syntax.plain_json:read_loop")
    monkeypatch.setitem(registry.FORMATS, ".loop", entry)
    (path := tmp_path / "here.loop").write_text("1")
    model = load(path)
    assert model == Kernel({"here": {"wait": [1]}}, "1/2", rewards={"here": 3})
    assert model.notes == (f"{path}: one loop.",)
    assert load_reward(path, model)["here"] == 3
    with pytest.raises(InputError, match="read, but not written"):
        save(model, path)
    path.write_text("1/2")
    assert "sum to 1/2" in validate(path).files[0].problems[0]


def test_a_file_that_cannot_be_opened_is_told_from_a_bad_one(tmp_path):
    (tmp_path / "bad.json").write_text("{")
    reports = validate(tmp_path / "bad.json", tmp_path / "absent.json").files
    assert [(report.valid, report.opened) for report in reports] == [(False, True), (False, False)]
