"""Tables that are read in several pieces, against reading them line by line."""

import random

import pytest

import exactmdp
from exactmdp import InputError
from exactmdp.formats.syntax import csv_grids
from exactmdp.formats.syntax.csv_files import read_lines

CELLS = ["a", "b7", "0.5", " c ", "", '"d,e"', '"f\ng"', '""', '5" h', "\xa0i", "# j"]


@pytest.mark.parametrize("seed", range(60))
def test_pieces_hold_the_lines_of_the_whole(monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(csv_grids, "_PIECE", rng.choice([1, 20, 90]))
    mark, end = rng.choice(",\t; "), rng.choice(["\n", "\r\n", "\r"])
    cells, width = CELLS[: rng.randint(3, len(CELLS))], rng.choice([3, 3, 4])
    widths = [width if rng.random() < 0.9 else rng.randrange(7) for _ in range(80)]
    text = end.join(mark.join(rng.choices(cells, k=k)) for k in widths) + rng.choice([end, ""])
    grid = csv_grids.read_grid(text, mark, ["state", None, "state"], after=2)
    found = list(map(grid.line, range(len(grid.numbers))))
    assert found == [line for line in read_lines(text, mark) if line[0] > 2]


def test_too_many_states_are_refused_before_the_rest_is_read(monkeypatch, write):
    monkeypatch.setattr(csv_grids, "MAX_STATES", 100)
    rows = "".join(f"{s},a,{s},1\n" for s in range(30_000))
    with pytest.raises(InputError, match="more than 100 states"):
        exactmdp.load(write("p.csv", f'state,action,next,probability\n{rows}"unclosed'))
