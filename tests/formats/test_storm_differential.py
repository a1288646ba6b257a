"""Random programs, in both languages, against an evaluator that knows only fractions."""

import json
import math
import operator
import random
from fractions import Fraction as F

import pytest

from exactmdp import InputError
from exactmdp.formats.model_checkers import storm_process

STATES = [(x, y) for x in range(-4, 6) for y in range(1, 4)]
MEANINGS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
    "∧": operator.and_,
    "∨": operator.or_,
    "¬": operator.not_,
    "min": min,
    "max": max,
    "%": operator.mod,
    "pow": operator.pow,
    "floor": lambda a: F(math.floor(a)),
    "ceil": lambda a: F(math.ceil(a)),
    "ite": lambda c, a, b: a if c else b,
}
SPELLINGS = {"≠": "!=", "≤": "<=", "≥": ">=", "∧": "&", "∨": "|", "%": "mod"}


def value(e, names):
    if isinstance(e, tuple):
        return MEANINGS[e[0]](*(value(x, names) for x in e[1:]))
    return value(names[e], names) if e in names else F(str(e))


def prism(e):
    if not isinstance(e, tuple):
        return f"({e})" if str(e)[0] == "-" else str(e)
    op, parts = SPELLINGS.get(e[0], e[0]), list(map(prism, e[1:]))
    if op in ("ite", "¬"):
        return ("({} ? {} : {})" if op == "ite" else "(!{})").format(*parts)
    return f"{op}({','.join(parts)})" if op.isalpha() else f"({op.join(parts)})"


def jani(e):
    if not isinstance(e, tuple):
        return {"op": "call", "function": "f", "args": []} if e == "f" else e
    keys = [["exp"], ["left", "right"], ["if", "then", "else"]][len(e) - 2]
    return {"op": e[0], **dict(zip(keys, map(jani, e[1:])))}


class Maker:
    def __init__(self, rng):
        self.rng, self.wholes, self.reals = rng, ["N"], ["p"]

    def integer(self, depth):
        pick, d = self.rng.choice, depth - 1
        if depth <= 0:
            return pick([*self.wholes, self.rng.randint(-6, 12)])
        divisor = pick([2, 3, 7, "N", *(["y"] if "y" in self.wholes else [])])
        return pick(
            [
                lambda: (pick(["+", "-", "*", "min", "max"]), self.integer(d), self.integer(d - 1)),
                lambda: (pick(["floor", "ceil"]), self.real(depth)),
                lambda: ("%", self.integer(d), divisor),
                lambda: ("floor", ("pow", pick([-1, -2, ("-", 0, self.small())]), self.small())),
                lambda: ("ite", self.truth(d), self.integer(d), self.integer(0)),
            ]
        )()

    def small(self):
        return "%", self.integer(0), 4

    def real(self, depth):
        pick, d = self.rng.choice, depth - 1
        if depth <= 0:
            return pick([*self.reals, 0.1, 0.7, -0.3, 109.0, self.integer(0), self.integer(0)])
        divisor = pick([3, 10, -5, 49, 0.1, "p", *(["y"] if "y" in self.wholes else [])])
        return pick(
            [
                lambda: (pick(["+", "-", "*", "min", "max"]), self.real(d), self.real(d - 1)),
                lambda: ("*", pick(self.reals), self.integer(d)),
                lambda: ("/", self.real(d), divisor),
                lambda: ("pow", pick([-0.5, 0.1, "p"]), self.small()),
                lambda: ("/", ("*", 7, self.integer(d)), divisor),
                lambda: ("ite", self.truth(d), self.real(d), self.real(0)),
            ]
        )()

    def truth(self, depth):
        pick, kind = self.rng.choice, self.rng.random()
        if depth > 0 and kind < 0.3:
            return pick("∧∨=≠"), ("¬", self.truth(depth - 1)), self.truth(depth - 1)
        a = self.real(depth)
        if kind < 0.6:  # a tie, where rounding shows
            return pick("=≠<≤>≥"), a, (pick(["floor", "ceil"]), a)
        return pick("=≠<≤>≥"), a, self.integer(depth - 1)


def as_prism(constants, formula, cases):
    text = "mdp const int N; const double p;"
    text += "".join(f"const {kind} {x}={prism(e)};" for x, kind, e in constants)
    text += f"formula f={prism(formula)}; module m x:[-4..5]; y:[1..3];"
    text += "[] x<5 -> (x'=x+1); [] y<3 -> (y'=y+1);"
    for k, (guard, target, chance, _, _) in enumerate(cases):
        text += f"[a{k}] {prism(guard)} -> {prism(chance)}:(x'={prism(target)})"
        text += f" + 1-{prism(chance)}:true;"
    text += "endmodule"
    for k, (*_, condition, amount) in enumerate(cases):
        text += f' rewards "r{k}" {prism(condition)} : {prism(amount)}; endrewards'
    return text


def as_jani(constants, formula, cases):
    def edge(guard, *outcomes, **more):
        ends = [
            {
                "location": "l",
                "probability": {"exp": jani(p)},
                "assignments": [{"ref": x, "value": jani(e)}],
            }
            for p, x, e in outcomes
        ]
        return {"location": "l", "guard": {"exp": jani(guard)}, "destinations": ends, **more}

    ranges = ("x", -4, 5), ("y", 1, 3)
    edges = [edge(("<", x, high), (1, x, ("+", x, 1))) for x, _, high in ranges]
    variables, paid = [], []
    for x, low, high in ranges:
        kind = {"kind": "bounded", "base": "int", "lower-bound": low, "upper-bound": high}
        variables.append({"name": x, "type": kind, "initial-value": low})
    for k, (guard, target, p, condition, amount) in enumerate(cases):
        edges.append(edge(guard, (p, "x", target), (("-", 1, p), "x", "x"), action=f"a{k}"))
        variables.append({"name": f"r{k}", "type": "real", "transient": True, "initial-value": 0})
        paid.append({"ref": f"r{k}", "value": jani(("ite", condition, amount, 0))})
    places = {"locations": [{"name": "l", "transient-values": paid}], "initial-locations": ["l"]}
    document = {"jani-version": 1, "name": "m", "type": "mdp", "variables": variables}
    document["features"] = ["derived-operators", "functions"]
    document["actions"] = [{"name": f"a{k}"} for k in range(len(cases))]
    document["constants"] = [{"name": "N", "type": "int"}, {"name": "p", "type": "real"}] + [
        {"name": x, "type": kind.replace("double", "real"), "value": jani(e)}
        for x, kind, e in constants
    ]
    document["functions"] = [{"name": "f", "type": "int", "parameters": [], "body": jani(formula)}]
    document["automata"] = [{"name": "A", "edges": edges, **places}]
    return json.dumps(document | {"system": {"elements": [{"automaton": "A"}]}})


def agrees(path, seed):
    rng = random.Random(seed)
    make = Maker(rng)
    settings = {
        "N": str(rng.choice([2, 10, 100])),
        "p": rng.choice(["2/5", "9/10", "1/3", "7/100"]),
    }
    constants = [("K", "int", make.integer(2)), ("q", "double", make.real(1))]
    make.wholes += ["K", "x", "x", "y"]
    make.reals.append("q")
    formula = make.integer(1)
    make.wholes.append("f")
    cases = [
        (
            make.truth(2),
            ("-", ("%", make.integer(2), 10), 4),
            ("ite", make.truth(1), 0.1, ("/", 1, ("+", 2, ("%", make.integer(1), 3)))),
            make.truth(2),
            ("+", rng.choice([make.real, make.integer])(3), ("pow", -2, ("-", make.small(), 2))),
        )
        for _ in range(4)
    ]
    language = path.suffix[1:]
    path.write_text((as_jani if language == "jani" else as_prism)(constants, formula, cases))
    try:
        model = storm_process.build(str(path), language, settings).listing
    except InputError as error:
        assert "2^50" in str(error), seed
        return False
    rows = dict(zip(zip(model.owners, model.labels), model.rows))
    for x, y in STATES:
        names = {**settings, **{c: e for c, _, e in constants}, "f": formula, "x": x, "y": y}
        state = f"x={x},y={y}"
        for k, case in enumerate(cases):
            guard, target, chance, condition, amount = (value(e, names) for e in case)
            row = {f"x={target},y={y}": chance, state: 1 - chance} if target != x else {state: 1}
            found = {s: F(p) for s, p in rows.get((state, f"a{k}"), {}).items()}
            assert found == (row if guard else {}), (seed, state, k)
            paid = model.structures[f"r{k}"].by_state.get(model.states.index(state), 0)
            assert F(paid) == (amount if condition else 0), (seed, state, k)
    return True


@pytest.mark.parametrize("language", ["prism", "jani"])
def test_random_programs_are_built_as_fractions_evaluate_them(tmp_path, language):
    assert sum(agrees(tmp_path / f"m.{language}", seed) for seed in range(40)) >= 36


def test_random_initial_conditions_pick_the_right_states(tmp_path):
    make, path = Maker(random.Random(0)), tmp_path / "m.prism"
    make.wholes += ["x", "x", "y"]
    for _ in range(40):
        start = "∨", make.truth(2), ("=", "x", 5)
        path.write_text(
            "mdp const N=10; const double p=0.4; module m x:[-4..5]; y:[1..3]; [] true->true; "
            f"endmodule init {prism(start)} endinit"
        )
        names = [{"N": 10, "p": 0.4, "x": x, "y": y} for x, y in STATES]
        right = {"x={x},y={y}".format(**x) for x in names if value(start, x)}
        assert set(storm_process.build(str(path), "prism", {}).listing.states) == right
