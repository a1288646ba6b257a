"""Whatever is written can be verified, and a long claim is summarised."""

import json
import random
from fractions import Fraction as F
from pathlib import Path

import pytest

import exactmdp
from benchmarks import state_families as families
from exactmdp import Kernel, certify, checker, compare, distance, identify, solve, verify
from exactmdp.certificates import limits
from exactmdp.certificates.presenter import claims
from exactmdp.checker import guards


def test_a_model_that_the_readers_accept_but_the_checker_cannot_afford(run, write):
    table = {"s": {f"a{a}": [1] for a in range(2000)}}
    model = write("m.json", json.dumps({"discount": "1/1" + "0" * 99_000, "transitions": table}))
    done = run("compare", model, model, "--certificate", "c.json")
    assert done.exit_code == 2 and "quivalent" in done.stdout and not Path("c.json").exists()
    assert "the checker would refuse it" in done.stderr and "memory limit" in done.stderr


def test_long_numbers_that_the_checker_can_afford_are_certified():
    P = Kernel({"s": {"a": [1]}}, "1/2")
    assert verify(certify(solve(P, {"s": 10**200_000})))
    with pytest.raises(exactmdp.InputError, match="300,000 digits"):
        certify(solve(P, {"s": 10**300_000}))


def test_a_certificate_too_long_to_read_is_not_written(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with pytest.raises(exactmdp.InputError, match="100 bytes"):
        certify(solve(exactmdp.example("taxicab")))


def results(rng):
    n, top = rng.randint(2, 3), rng.choice([4, 10**6, 10**15])
    gamma = 1 - F(1, rng.choice([4, 10**40]))

    def row():
        counts = [rng.randint(1, top) for _ in range(n)]
        return [F(count, sum(counts)) for count in counts]

    P, Q = (Kernel({f"s{s}": {"a": row(), "b": row()} for s in range(n)}, gamma) for _ in "PQ")
    yield solve(P, {"s0": F(10**60, 7)})
    yield (found := identify(P, bounds=[("s0", "a")]))
    yield from (compare(P, found.alternative, "all"), compare(P, Q, "all"), distance(P, Q))


def test_the_quick_bound_never_clears_what_the_checker_refuses(monkeypatch):
    rng = random.Random(0)
    found = [result for _ in range(8) for result in results(rng)]
    found.append(compare(*(Kernel(x, "1/2") for x in families.mixtures(4)), "state"))
    found.append(compare(exactmdp.example("5.4-p"), exactmdp.example("5.4-q"), "state"))
    for result in found:
        text = certify(result)
        written = claims(result), len(text)
        assert limits._within_limits(*written)
        low, high = 0, guards.allowance(len(text))
        with monkeypatch.context() as patch:
            while low + 1 < high:
                bits = (low + high) // 2
                patch.setattr(guards, "allowance", lambda _, bits=bits: bits)
                low, high = (low, bits) if limits._within_limits(*written) else (bits, high)
            patch.setattr(guards, "allowance", lambda _, bits=high: bits)
            assert checker.check(text).claim


def test_a_long_claim_is_summarised_in_plain_output_only(run, write):
    table = {f"s{s}": {"a": {f"s{s}": 1}} for s in range(1000)}
    P = Kernel(table, "1/2", rewards={"s0": 10**500})
    exactmdp.save(P, model := write("m.json", ""))
    path = write("c.json", certify(solve(P)))
    lines = run("verify", path, "--against", model).stdout.splitlines()
    assert len(lines) < 40 and max(map(len, lines)) < 300
    assert "  [976 more lines]" in lines and lines[5].endswith(" more characters]")
    assert "expected reward is the same" in lines[-2] and "--json" in lines[-1]
    assert str(verify(path, model)).splitlines() == [
        *lines[:-1],
        lines[-1].replace("--json", "`.claim`"),
    ]
    claim = json.loads(run("verify", path, "--json").stdout)["claim"]
    assert claim.split("\n") == checker.check(Path(path).read_text()).claim and '"s999"' in claim
    hidden = str(verify(certify(identify(P, "transition"))))
    assert len(hidden) < 1000 and "more characters]" in hidden


def test_claims_with_no_footprint_go_through_the_checker():
    found = claims(result := solve(exactmdp.example("taxicab")))
    altered = certify(result).replace('"9/10"', '"8/10"')
    limits.require_checkable(found, altered)
    with pytest.raises(exactmdp.InputError, match="the checker would refuse it"):
        limits.require_checkable(found._replace(footprint=None), altered)
