"""The quick routes to a cone's facets, against one linear program for each row."""

import random

import pytest

from exactmdp import Kernel, regions
from exactmdp.algebra.lp import Infeasible
from exactmdp.budget import Budget
from exactmdp.cones import facets, listing
from exactmdp.cones.points import direction, find_point, negated
from exactmdp.tuning import tuned


def needed(rows):
    def implied(row):
        others = [other for other in rows if other != row]
        return isinstance(find_point(len(row), [negated(row)], others, Budget()), Infeasible)

    return {row for row in rows if not implied(row)}


def found(rows):
    return set(facets.analyse(len(rows[0]), rows, Budget()).facets.values())


@pytest.mark.parametrize("seed", range(10))
def test_orders_between_coordinates(seed):
    rng = random.Random(seed)
    order = rng.sample(range(8), 8)
    pairs = {tuple(sorted(rng.sample(range(8), 2))) for _ in range(16)}
    rows = [tuple((c == order[a]) - (c == order[b]) for c in range(8)) for a, b in pairs]
    assert found(rows) == needed(rows)


@pytest.mark.parametrize("scale", [1, 10**30])
@pytest.mark.parametrize("seed", range(8))
def test_guesses_in_floats_never_decide(seed, scale):
    rng = random.Random(seed)

    def entry():
        return scale * rng.randint(-1, 1) + (rng.randint(-1, 1) if scale > 1 else 0)

    rows = sorted({direction([scale, *(entry() for _ in range(3))]) for _ in range(25)})
    with tuned(projected_facet_work=0):
        assert found(rows) == needed(rows)


def test_a_limit_describes_no_region_beyond_it(monkeypatch):
    described, region_at = [], listing.region_at
    monkeypatch.setattr(listing, "region_at", lambda *x: described.append(x) or region_at(*x))
    P = Kernel({s: {"x": {"x": 1}, "y": {"y": 1}} for s in "xy"}, "1/2")
    assert not regions(P).take(1).complete and len(described) == 1
