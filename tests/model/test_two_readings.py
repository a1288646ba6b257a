"""Ranges, settings, pairs and defaults that could give one input two meanings."""

import json
from collections import ChainMap, Counter, UserDict, defaultdict
from fractions import Fraction as F
from types import MappingProxyType

import pytest
import sympy

import exactmdp as em
from exactmdp import InputError, Kernel

LOOPS = {"x": {"a": {"x": 1}, "b": {"x": 1}}}


def saved(tmp_path, document):
    (path := tmp_path / "model.json").write_text(json.dumps(document))
    return path


def test_ranges_and_settings_share_the_float_reading_of_a_file(tmp_path):
    row = {"x": 1 / 3, "y": 2 / 3}
    document = {
        "parameters": {"p": [1 / 3, 1]},
        "discount": 0.5,
        "transitions": {"x": {"a": row, "b": row}, "y": {}},
        "rewards": {"x": {"a": "p", "b": 1 / 3}},
    }
    P = em.load(path := saved(tmp_path, document))
    assert P.parameters["p"] == (F(1, 3), 1)
    assert em.evaluate(P, {"x": "a"}).is_optimal
    for fixed in em.load(path, set=f"p={1 / 3}"), P.subs(p=str(1 / 3)):
        assert fixed.rewards["x"] == {"a": F(1, 3), "b": F(1, 3)}


@pytest.mark.parametrize("as_written", [False, True])
def test_a_range_is_read_as_a_reward_is(as_written):
    given = {"parameters": {"p": [0, 1 / 3]}, "as_written": as_written}
    P = Kernel(LOOPS, 0.5, rewards={"x": {"a": 1 / 3, "b": "p"}}, **given)
    assert em.evaluate(P, {"x": "a"}).is_optimal
    assert ("as 1/3" in " ".join(Kernel(LOOPS, **given).notes)) != as_written


def test_pairs_that_fit_either_way_round_are_refused():
    rows = [[(1, 2), (2, 1)], [(0, 1), (2, 1)], [(2, 1)]]
    with pytest.raises(InputError, match="next state and a count"):
        Kernel({s: {"a": row} for s, row in enumerate(rows)}, normalize=True)
    P = Kernel({s: {"a": dict(row)} for s, row in enumerate(rows)}, normalize=True)
    assert P.row(1, "a") == {"0": F(1, 2), "2": F(1, 2)}
    P = Kernel({0: {"a": [(3, 0), (1, 1)]}, 1: {"a": [(1, 1)]}}, normalize=True)
    assert P.probability(0, "a", 0) == F(3, 4)


def test_a_table_of_small_counts_names_its_columns(tmp_path):
    lines = ["state,action,next,probability", "0,a,2,1", "0,a,1,2", "1,a,1,2", "2,a,1,2"]
    (path := tmp_path / "counts.csv").write_text("\n".join(lines))
    assert em.load(path, normalize=True).probability(0, "a", 1) == F(2, 3)


def test_a_set_discount_must_agree_with_its_override(tmp_path):
    document = {"parameters": {"gamma": [0, 1]}, "discount": "gamma", "transitions": LOOPS}
    path = saved(tmp_path, document)
    for source in path, em.load(path):
        with pytest.raises(InputError, match="discount 9/10, but"):
            em.convert(source, set="gamma=0.9", discount="0.5")
        assert em.convert(source, set="gamma=0.5", discount=0.5).discount == F(1, 2)
        assert em.convert(source, discount=0.5).discount == F(1, 2)
    assert em.load(path, set="gamma=0.5", discount="gamma/2").discount == F(1, 4)


@pytest.mark.parametrize(("sign", "ends"), [("positive", [0, None]), ("nonpositive", [None, 0])])
def test_a_range_must_keep_to_the_sign_of_its_symbol(sign, ends):
    c = sympy.Symbol("c", **{sign: True})
    for key, paid in (c, "c"), ("c", 2 * c):
        with pytest.raises(InputError, match="is assumed not to be"):
            Kernel(LOOPS, 0.5, rewards={"x": paid}, parameters={key: [None, None]})
        assert Kernel(LOOPS, 0.5, rewards={"x": paid}, parameters={key: ends}).parameters


class Costly(UserDict):
    def __missing__(self, key):
        return -1


def test_the_default_of_any_mapping_is_noticed():
    P, costs = Kernel({0: {"a": {0: 1}}, 1: {"a": {1: 1}}}, 0.5), defaultdict(lambda: -1, {0: 1})
    for reward in Costly({0: 1}), ChainMap(costs), MappingProxyType(costs):
        with pytest.raises(InputError, match="has a default"):
            P.reward(reward)
        assert P.reward(dict(reward))["1"] == 0
    for reward in Counter({0: 1}), ChainMap({0: 1}), MappingProxyType({0: 1}):
        assert P.reward(reward)["1"] == 0
