"""The lines of an edge list may come in any order."""

import random
from fractions import Fraction

from exactmdp import load


def test_shuffled_lines_keep_their_values_and_the_order_of_first_mention(tmp_path):
    rooms = [f"room {a}{b}" for a in "abcdefghij" for b in "abcdefghij"]
    edges = [
        (rooms[s], action, rooms[(s + k) % 100], Fraction(k, 6), s - k)
        for s in range(100)
        for action in ("left", "right")
        for k in (1, 2, 3)
    ]
    random.Random(0).shuffle(edges)
    lines = [("state", "action", "next", "probability", "reward"), *edges]
    path = tmp_path / "p.csv"
    path.write_text("\n".join(",".join(map(str, line)) for line in lines))
    model = load(path)
    assert list(model.states) == list(dict.fromkeys(edge[0] for edge in edges))
    for state, action, to, p, reward in edges:
        assert model.probability(state, action, to) == p
        assert model.rewards[state][action].get(to, 0) == reward
