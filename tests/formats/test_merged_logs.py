"""A long log whose lines are merged reads as it does line by line."""

import random
from fractions import Fraction

import pytest

from exactmdp import InputError, estimate
from exactmdp.formats.infer import log_counts, logs
from exactmdp.formats.syntax import repeated_lines

HEADER = "state,action,next,reward,terminated,episode,step"


def steps(noisy):
    rng = random.Random(0)
    for k in range(5000):
        reward = rng.gauss(0, 1) if noisy else rng.choice([0.1, 1 / 3])
        state, action, to = rng.randrange(3), rng.choice("lr"), rng.randrange(3)
        yield f"{state},{action},{to},{reward},False,{k // 9},{k}"


def outcome(path, **options):
    try:
        model = estimate(path, **options)
    except InputError as error:
        return str(error)
    return model, model.rewards, model.notes


@pytest.fixture(autouse=True)
def short_trial(monkeypatch):
    monkeypatch.setattr(repeated_lines, "_TRIAL", 1000)


def test_the_mean_of_noisy_rewards_is_exact(tmp_path, monkeypatch):
    lines, path = list(steps(noisy=True)), tmp_path / "log.csv"
    path.write_text("\n".join([HEADER, *lines]))
    read = []

    def spy(sheet, *rest):
        read.append(sheet.text.count("\n"))
        return logs.log_columns(sheet, *rest)

    monkeypatch.setattr(log_counts, "log_columns", spy)
    paid = [Fraction(line.split(",")[3]) for line in lines if line.startswith("0,l,1,")]
    assert estimate(path).rewards["0"]["l"]["1"] == sum(paid) / len(paid)
    assert read == [1 + 3 * 2 * 3]


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        *("", ",,,,,,", ",,,,,1,2", "a footnote", "# a comment", HEADER),
        *("0,l,1,2", "0,l,1", "0,l,1,2,5,False,1,2", " 0 , l , 1 , 2 , False,1,2", "0,l,,2,True"),
        *(
            f"0,l,1,{x},False,1,2"
            for x in ("nan", "inf", "1/3", "1.234", "1e-450", "1_0", "\u0661")
        ),
    ],
)
def test_an_odd_line_has_the_same_effect(tmp_path, monkeypatch, noisy, line):
    lines, path = list(steps(noisy)), tmp_path / "log.csv"
    lines.insert(4500, line)
    path.write_bytes("\r\n".join([HEADER, *lines]).encode())
    merged = outcome(path)
    monkeypatch.setattr(log_counts, "without_repeats", lambda *_: None)
    assert merged == outcome(path)


@pytest.mark.parametrize(
    ("header", "delimiter", "columns"),
    [
        (HEADER, ";", None),
        (HEADER, "\t", "_=episode"),
        (HEADER.replace("step", "t"), ",", None),
        (HEADER.replace("step", "weight"), ",", None),
        (HEADER.replace("reward", "gain"), ",", "reward=gain"),
        (HEADER, ",", "reward=step"),
    ],
)
def test_other_layouts_read_the_same(tmp_path, monkeypatch, header, delimiter, columns):
    path = tmp_path / "log.csv"
    path.write_text("\n".join([header, *steps(noisy=True)]).replace(",", delimiter))
    merged = outcome(path, columns=columns)
    monkeypatch.setattr(log_counts, "without_repeats", lambda *_: None)
    assert merged == outcome(path, columns=columns)
