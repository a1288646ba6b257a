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

    def spy(short, *rest):
        read.append(getattr(short, "sheet", short).text.count("\n"))
        return logs.log_columns(short, *rest)

    monkeypatch.setattr(log_counts, "log_columns", spy)
    paid = [Fraction(line.split(",")[3]) for line in lines if line.startswith("0,l,1,")]
    assert estimate(path).rewards["0"]["l"]["1"] == sum(paid) / len(paid)
    assert read[0] == 1 + 3 * 2 * 3
    assert sum(read) < len(lines) / 2  # the first episodes are also read in order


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


EXTRAS = {
    "": str,
    "episode": str,
    "t": lambda k: str(k % 2),
    "return": str,
    "info": lambda k: "{}",
    "env": lambda k: str(k % 3),
    "note": lambda k: "fine",
    "other": str,
}
ODD_CELLS = ["", "1", "7", "x", "True", "1.0", "0.5", "{'final_observation': 1}", "# x", "a b"]


@pytest.mark.parametrize("seed", range(60))
def test_any_layout_with_any_odd_line_reads_the_same(tmp_path, monkeypatch, seed):
    rng, path = random.Random(seed), tmp_path / "log.csv"
    noisy, mark = rng.random() < 0.3, rng.choice(",,\t;")
    own = {name: lambda k: str(rng.randrange(3)) for name in ("s", "a", "next")}
    if rng.random() < 0.7:
        own["r"] = lambda k: str(rng.random() if noisy else k % 2 / 2)
    before, after = (rng.sample(list(EXTRAS), rng.randrange(3)) for _ in range(2))
    names = [*before, *own, *after]
    rows = [[(EXTRAS | own)[name](k) for name in names] for k in range(1500)]
    odd = rows[rng.choice([0, 1400])]
    odd[rng.randrange(len(odd))] = rng.choice(ODD_CELLS)
    del odd[rng.randrange(1, 3 * len(odd)) :]
    path.write_text("\n".join(map(mark.join, [names, *rows][rng.random() < 0.1 :])))
    columns = rng.choice([None, None, "_=other,_=t", "_=other", "reward=other", "done=t"])
    monkeypatch.setattr(logs, "_LONG", 0)
    merged = outcome(path, columns=columns, unseen="stay")
    monkeypatch.setattr(log_counts, "without_repeats", lambda *_: None)
    whole = outcome(path, columns=columns, unseen="stay")
    assert merged == whole if isinstance(whole, str) else merged[:2] == whole[:2]
