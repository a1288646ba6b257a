"""What a log's counters, order and labels show about its meaning."""

import random
from fractions import Fraction

import pytest

from exactmdp import InputError, estimate

WEAR = ["new", "worn", "broken", "broken"]


def shifted(**counters):
    return [
        {"state": WEAR[k % 4], "action": "go", "next": WEAR[(k + 1) % 4]}
        | {name: count(*divmod(k, 4)) for name, count in counters.items()}
        for k in range(79)
    ]


@pytest.mark.parametrize(
    ("name", "count"),
    [(x, lambda e, _: e) for x in ("id", "seed", "epoch", "worker", "iteration")]
    + [(x, lambda _, k: k) for x in ("time", "iteration", "index")]
    + [("time", lambda _, k: f"0:00:{5 * k}")],
)
def test_any_counter_shows_joined_episodes(name, count):
    rows = shifted(**{name: count})
    with pytest.raises(InputError, match="could be a reset"):
        estimate(rows)
    assert len(estimate(rows, columns=f"_={name}").space.states) == 3


@pytest.mark.parametrize("levels", [["e", "k"], ["k"]])
def test_an_unnamed_index_shows_joined_episodes(levels):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(shifted(e=lambda e, _: e, k=lambda _, k: k)).set_index(["e", "k"])
    frame = frame if levels[1:] else frame.droplevel("e")
    frame.index.names = [None] * len(levels)
    with pytest.raises(InputError, match="could be a reset"):
        estimate(frame)
    skipped = ",".join(f"_=level_{k}" for k in range(len(levels)))
    assert len(estimate(frame, columns=skipped).space.states) == 3


@pytest.mark.parametrize("width", [3, 4])
def test_next_states_before_actions(width, tmp_path):
    rows, state, draw = [], 0, random.Random(0)
    for _ in range(20_000):
        action = draw.randrange(2)
        to = action if draw.random() < 0.8 else 1 - action
        rows.append((state, to, action, 0.5)[:width])
        state = to
    (path := tmp_path / "log.csv").write_text("".join(f"{str(x)[1:-1]}\n" for x in rows))
    order = ",".join(["state", "next", "action", "reward"][:width])
    seen = [x[1] for x in rows if x[0] == x[2] == 0]
    for log in rows, path:
        with pytest.raises(InputError, match=order):
            estimate(log)
        row = estimate(log, columns=order).rows[0]
        assert Fraction(row[1][0], row[2]) == Fraction(seen.count(0), len(seen))


@pytest.mark.parametrize(
    "row",
    ['"""",go,x', 'x,"""",y', "x,NA,y", "...,...,...", "\u2026,\u2026,\u2026", "any,go,x"],
)
def test_labels_are_checked_as_in_an_edge_list(row, tmp_path):
    text = f"state,action,next\nx,go,y\nx,go,y\n{row}\ny,go,x\n"
    (path := tmp_path / "log.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=r"line 4: .* could be a label"):
        estimate(path, unseen="stay")
