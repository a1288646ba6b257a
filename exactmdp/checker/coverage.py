"""Listed policies that cover all the weights, each with margins of the same signs in both kernels.

Let psi be a policy's values under P, summed over the states. At any x, some listed policy has the
largest psi . x, and so none of its walls is negative there. Its margins under P are non-negative
combinations of those walls, so it is optimal; and its margins under Q have the same signs.
"""

from typing import Any

from .guards import afford, need, within
from .models import Model
from .reading import fields, indices, items, vector, weights
from .weights import Family, Vector, primitive


def check_regions(models: list[Model], family: Family, listed: Any) -> None:
    """Check that the kernels have the same optimal actions for every member of the family."""
    names = "policy first second neighbours supports signs"
    regions = [fields(region, names) for region in items(listed)]
    need(regions, "it lists no region")
    n, size = len(models[0].states), family.size
    gains = [family.linear_gains(side) for side in (0, 1)]
    values = (vector(region[1], n * size) for region in regions)
    totals = [([sum(v[c::size]) for c in range(size)], below) for v, below in values]
    for k, (policy, first, second, neighbours, supports, signs) in enumerate(regions):
        with within(f"region {k}"):
            chosen = indices(policy, len(models[0].rows))
            need([models[0].owner[i] for i in chosen] == list(range(n)), "it has no policy")
            ours, theirs = (
                _margins(model, paid, vector(given, n * size), chosen)
                for model, paid, given in zip(models, gains, (first, second))
            )
            (psi, below), beside = totals[k], indices(neighbours, len(regions))
            afford(len(beside) * size * max(map(int.bit_length, [below, *psi])))
            walls = family.walls + [
                primitive(x * totals[j][1] - y * below for x, y in zip(psi, totals[j][0]))
                for j in beside
            ]
            for margin, support in zip(ours, items(supports, len(ours))):
                _check_support(margin, [walls[j] for j in indices(support, len(walls))])
            _check_signs(ours, theirs, walls, signs)


def _margins(
    model: Model, gains: list[tuple[Vector, int]], values: tuple[Vector, int], chosen: list[int]
) -> list[Vector]:
    """Return V(s) - gamma P(i) V - r(i) for each row, made primitive. On the policy it is zero."""
    flat, below = values
    size = len(flat) // len(chosen)
    afford(len(model.rows) * size * max(map(int.bit_length, [below, *flat])))
    columns = [dict(enumerate(flat[c::size])) for c in range(size)]
    top, bottom = model.gamma.as_integer_ratio()
    found = []
    for row, s, (paid, unit) in zip(model.rows, model.owner, gains):
        scale = bottom * row.denominator
        found.append(
            primitive(
                unit * (scale * v[s] - top * row.dot(v)) - scale * below * r
                for v, r in zip(columns, paid)
            )
        )
    need(not any(any(found[i]) for i in chosen), "the values are not those of the policy")
    return found


def _check_support(margin: Vector, walls: list[Vector]) -> None:
    """Solve for a margin's weights on independent walls, by Bareiss's elimination."""
    need(len(walls) <= len(margin), "a margin's walls are not independent")
    rest, solved, last = [list(line) for line in zip(*walls, margin)], list[Vector](), 1
    longest = max(x.bit_length() for line in rest for x in line)
    afford(len(margin) * len(walls) ** 2 * longest)
    for c in range(len(walls)):
        places = [k for k, line in enumerate(rest) if line[c]]
        need(places, "a margin's walls are not independent")
        pivot = rest.pop(places[0])
        for line in solved + rest:
            line[:] = [(pivot[c] * x - line[c] * y) // last for x, y in zip(line, pivot)]
        solved.append(pivot)
        last = pivot[c]
    need(not any(line[-1] for line in rest), "a margin is no combination of its walls")
    signs = (line[-1] * line[c] >= 0 for c, line in enumerate(solved))
    need(all(signs), "a margin has a negative weight on a wall")


def _check_signs(ours: list[Vector], theirs: list[Vector], walls: list[Vector], given: Any) -> None:
    """Each margin is its counterpart, or holds some of that or of t, plus some of the walls."""
    entries = [items(entry, 3) for entry in items(given)]
    unlike = [i for i, (a, b) in enumerate(zip(ours, theirs)) if a != b]
    listed = indices([entry[0] for entry in entries], len(ours))
    need(listed == unlike, "the signs are not given for exactly the margins that differ")
    for i, forward, backward in entries:
        for old, new, line in ((ours[i], theirs[i], forward), (theirs[i], ours[i], backward)):
            terms = [old, *walls]
            mix = weights(line, len(terms))
            need(mix.entries.keys() & {0, 1}, "a margin has no weight on its counterpart or on t")
            total = [sum(w * terms[j][c] for j, w in mix.entries.items()) for c in range(len(new))]
            need(
                total == [mix.denominator * x for x in new], f"row {i}'s margin is not as combined"
            )
