"""Arrays that stay arrays must give the general reader's model, refusals and answers."""

import pickle
import re
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import exactmdp
from exactmdp import InputError, from_arrays
from exactmdp.algebra.array_rows import ArrayRows
from exactmdp.algebra.double_arrays import UNIT, may_be_fractions
from exactmdp.algebra.doubles import float_reading, float_text
from exactmdp.budget import Budget
from exactmdp.model.validate import whole_arrays
from exactmdp.solving.optimizer.float_enclosure import enclose

ROWS = {
    "hundredths": lambda g: (g.multinomial(97, [1 / 3] * 3) + 1) / 100,
    "thirds": lambda g: np.array([1 / 3, 1 / 3, 1 / 3]),
    "complement": lambda g: np.array([p := g.choice([0.9999, 0.7, 0.1 + 0.2, 1 / 7]), 1 - p, 0]),
    "coin": lambda g: np.array([p := g.random(), 1 - p, 0]),
    "shares": lambda g: (c := g.integers(1, 900, 3)) / c.sum(),
    "random": lambda g: g.dirichlet([1, 1, 1]),
    "counts": lambda g: g.integers(1, 50, 3).astype(float),
    "tiny": lambda g: np.array([g.choice([1e-17, 1e-300, 5e-324, 1e-13]), 0.5, 0.5]),
    "minute": lambda g: np.array([5e-324, 2e-323, 1e-310]),
    "sure": lambda g: np.array([g.choice([1, 1 - 2**-53, 1 + 2**-52]), 0, -0.0]),
}
FAULTS = [np.nan, np.inf, -1e-18, -0.25, 0.123]
REWARDS = [
    lambda g, shape: g.normal(size=shape),
    lambda g, shape: g.integers(-2, 2, shape),
    lambda g, shape: g.integers(-9, 9, shape) / g.choice([3, 7, 10], shape),
    lambda g, shape: g.integers(0, 9, shape) * 0.1 * 10.0 ** g.integers(-20, 20),
    lambda g, shape: (g.integers(0, 9, shape) / 3).astype(np.float32),
    lambda g, shape: g.choice([0.3, 0.1 + 0.2, 0.3 + 1e-14, -1e12], shape),
]


@pytest.fixture
def both(monkeypatch):
    """Return a function that reads arrays in bulk and in general, to a model or its problems."""

    def read(few, arguments, options):
        monkeypatch.setattr(whole_arrays, "FEW_ENTRIES", few)
        try:
            return from_arrays(*arguments, **options)
        except InputError as error:
            return error.problems

    return lambda *arguments, **options: [read(few, arguments, options) for few in (0, 10**9)]


def cube(g, kinds, n=30, m=3):
    P = np.zeros((m, n, n))
    for row in P.reshape(-1, n):
        row[g.choice(n, 3, replace=False)] = ROWS[g.choice(kinds)](g)
    return P


def split_entries(matrix, g):
    """Return a sparse matrix that lists each entry as two halves, shuffled, beside a zero."""
    rows, columns = np.nonzero(matrix)
    order = g.permutation(2 * len(rows))
    data = np.append(np.tile(matrix[rows, columns] / 2, 2)[order], matrix.dtype.type(0))
    places = [np.append(np.tile(x, 2)[order], 0) for x in (rows, columns)]
    return sparse.coo_matrix((data, tuple(places)), shape=matrix.shape)


def awkward(seed):
    g = np.random.default_rng(seed)
    normalize = bool(seed % 2)
    valid = list(ROWS) if normalize or seed % 10 == 0 else [*list(ROWS)[:3], "shares", "sure"]
    P = cube(g, g.choice(valid, g.integers(1, 4)))
    m, n, _ = P.shape
    if g.random() < 0.15:
        P[1, 4, g.integers(n)] = g.choice(FAULTS)
    if g.random() < 0.3:
        P[2] = P[0]
    P = P.astype(g.choice([float, float, float, np.float32, np.float16]))
    R = REWARDS[g.integers(len(REWARDS))](g, (n, m))
    if R.dtype.kind == "f" and g.random() < 0.4:
        R[g.integers(n, size=9), g.integers(m, size=9)] = g.choice([-np.inf] * 6 + [np.nan])
    options = {"normalize": normalize, "as_written": g.random() < 0.1}
    options["discount"] = g.choice([0.5, 0.95, 2 / 3, 0.9999])
    form = g.integers(5)
    if form == 0 and P.dtype != np.float16:
        return ([split_entries(x, g) for x in P], R), options
    if form == 1:
        return (P.transpose(1, 0, 2), R[:, 0]), options
    if form == 2:
        order = g.permutation(n * m)[: n * m - g.integers(5)]
        order[0] = order[int(g.random() < 0.1)]
        options |= {"s_indices": order % n, "a_indices": (order // n).tolist()}
        return (P.reshape(-1, n)[order], R.T.ravel()[order]), options
    return (P, R.tolist() if form == 3 else R), options


def assert_same_notes(kept, plain):
    """The notes agree, but for the order of the examples, and for counts that are only bounded."""
    assert [x.split()[0] for x in kept.notes] == [x.split()[0] for x in plain.notes]
    for ours, theirs in zip(kept.notes, plain.notes):
        if ours.startswith("float reading"):
            assert ours.count(" as ") == theirs.count(" as ")
            a, b = (int((re.findall(r"(\d+) more", x) or [0])[0]) for x in (ours, theirs))
            assert a <= b if "at least" in ours else a == b
        else:
            assert ours == theirs or "every row that missed" in ours


@pytest.mark.parametrize("seed", range(150))
def test_awkward_arrays_give_the_same_model_or_refusal(both, seed):
    arguments, options = awkward(seed)
    kept, plain = both(*arguments, **options)
    if isinstance(plain, tuple):
        assert kept == plain
        return
    assert isinstance(kept.rows, ArrayRows) and type(plain.rows) is tuple
    assert (kept.space, kept.floats) == (plain.space, plain.floats)
    assert_same_notes(kept, plain)
    for minimize in False, True:
        copy = pickle.loads(pickle.dumps(kept))
        ours = exactmdp.solve(copy, minimize=minimize, actions_only=True)
        theirs = exactmdp.solve(plain, minimize=minimize)
        assert ours.optimal == theirs.optimal
        assert all(a <= theirs.values[x] <= b for x, (a, b) in ours.intervals.items())
    for i in 0, 7, -1:
        assert (kept.rows[i], kept.rewards.data[i]) == (plain.rows[i], plain.rewards.data[i])
    assert kept == plain == kept and hash(kept) == hash(plain)
    assert kept.rewards == plain.rewards
    for row, floats in zip(plain.rows, kept.rows.written.cut(kept.rows.floats.tolist())):
        exact = [Fraction(p, row.denominator) for p in row.numerators]
        assert sum(abs(Fraction(x) - p) for x, p in zip(floats, exact)) <= (len(exact) + 4) * UNIT
    for x, r in zip(kept.rewards.data.floats.tolist(), plain.rewards.data):
        assert abs(Fraction(x) - r) <= 6 * Fraction(UNIT) * abs(r)


@pytest.mark.parametrize("in_row", [False, True])
def test_the_screen_marks_every_double_that_has_a_float_reading(in_row):
    g = np.random.default_rng(1)
    q = (10 ** g.uniform(0, 6.1, 6000)).astype(int)
    x = np.ceil(q * 10 ** g.uniform(-6, 0 if in_row else 7, len(q))) / q
    x = x + g.integers(-5, 6, len(q)) * np.where(in_row & (q % 2 == 0), UNIT / 4, np.spacing(x))
    read = np.array([bool(float_reading(float_text(y), 53, in_row=in_row)) for y in x.tolist()])
    assert read.sum() > 1000 and may_be_fractions(x, in_row)[read].all()
    assert may_be_fractions(g.random(20_000), in_row).sum() < 60


@pytest.mark.parametrize("seed", range(12))
def test_the_enclosure_bounds_the_exact_residuals(both, seed):
    g = np.random.default_rng(seed)
    P, R = cube(g, list(ROWS)), REWARDS[seed % len(REWARDS)](g, (30, 3))
    kernel = both(P, R, discount=0.99, normalize=True)[0]
    rewards = kernel.reward().expected(kernel.rows)
    enclosure = enclose(kernel, rewards, Budget())
    v, (low, high) = enclosure.vector().fractions(), enclosure.residuals()
    for s in range(30):
        q = {
            i: rewards[i] + kernel.gamma * sum(p * v[c] for c, p in zip(columns, tops)) / bottom
            for i in kernel.space.rows_at(s)
            for columns, tops, bottom in [kernel.rows[i]]
        }
        assert low <= (best := max(q.values())) - v[s] <= high
        slack = kernel.gamma / (1 - kernel.gamma) * (high - low)
        assert {i for i in q if best - q[i] <= slack} <= set(enclosure.survivors(s))


@pytest.mark.parametrize("seed", range(4))
def test_frequencies_are_read_as_the_general_reader_reads_them(both, seed):
    g = np.random.default_rng(seed)
    totals = g.choice([*g.integers(9, 1_100_000, 20), 7, 100, 2**19, 5**8, 10**6], 3000)
    counts = np.array([g.multinomial(x, g.dirichlet([0.3] * 4)) for x in totals])
    P = np.pad(counts / totals[:, None], ((0, 0), (0, 296))).reshape(10, 300, 300)
    kept, plain = both(P, g.integers(-999, 999, (300, 10)) * 0.1, normalize=True)
    assert kept == plain and kept.floats and "at least" in kept.notes[0]


@pytest.mark.parametrize("seed", range(40))
def test_terminal_states_give_the_same_model_or_refusal(both, seed):
    g = np.random.default_rng(seed)
    P, R = cube(g, ["thirds", "hundredths"]), g.integers(0, 9, (30, 3)) / 3
    ends = g.choice(30, 3, replace=False)
    P[:, ends] = 0
    P[:, ends, ends], R[ends] = g.integers(0, 2, (3, 3)), g.choice([0, 1 / 7], (3, 1))
    R[ends[0], g.integers(3)] = g.choice([R[ends[0], 0], -np.inf, -np.inf, 5])
    if spoilt := seed % 5 == 0:
        P[0, ends[1], g.choice([ends[1], 0])] = g.choice([0.5, 1 - 1e-9, 1])
    R = R[:, 0].clip(0) if seed % 3 == 0 else R
    kept, plain = both(P, R, terminal=ends.tolist(), discount=0.9)
    assert kept == plain
    if not isinstance(plain, tuple):
        assert kept.space == plain.space and (spoilt or isinstance(kept.rows, ArrayRows))
        assert_same_notes(kept, plain)
        for rule in "once", "forever":
            ours = exactmdp.solve(kept, terminal_reward=rule, actions_only=True)
            assert ours.optimal == exactmdp.solve(plain, terminal_reward=rule).optimal


def test_a_gap_below_the_precision_of_doubles_is_decided_exactly(both):
    g = np.random.default_rng(2)
    P = cube(g, ["hundredths"], n=90, m=1).repeat(3, axis=0)
    R = np.zeros((90, 3))
    R[::2], R[1::2, 1] = g.random((45, 1)), 1e-40
    optimal = exactmdp.solve(both(P, R, discount=0.9)[0], actions_only=True).optimal
    assert list(optimal.values()) == [{"0", "1", "2"}, {"1"}] * 45


def test_a_large_model_is_solved_without_exact_rows_and_ignores_later_changes():
    g = np.random.default_rng(3)
    P, R = cube(g, ["random"], n=400, m=2), g.random((400, 2))
    matrices = [sparse.csr_matrix(x) for x in P]
    kernels = [
        from_arrays(x, R, discount=0.9, normalize=True) for x in (P, matrices, P.tolist()[:])
    ]
    expected = exactmdp.solve(kernels[2], actions_only=True).optimal
    P[:], R[:], matrices[0].data[:], matrices[1].indices[:] = 0, 0, 0, 0
    for kernel in kernels[:2]:
        assert exactmdp.solve(kernel, actions_only=True).optimal == expected
        assert kernel.rows._all is None and kernel.rewards.data._all is None
        assert kernel == kernels[2]


def test_saving_comparing_and_certificates(both, tmp_path):
    g = np.random.default_rng(4)
    P, R = cube(g, ["thirds", "random", "hundredths"]), g.integers(0, 9, (30, 3)) / 7
    P[2], R[:, 2] = P[0], R[:, 0]
    kept, plain = both(P, R, discount=0.9, normalize=True)
    for actions_only in True, False:
        solution = exactmdp.solve(kept, actions_only=actions_only)
        assert pickle.loads(pickle.dumps(solution)).optimal == solution.optimal
        assert exactmdp.verify(exactmdp.certify(solution)).valid
    assert solution.values == exactmdp.solve(plain).values
    assert exactmdp.compare(kept, plain).verdict == "equivalent"
    exactmdp.save(kept, tmp_path / "model.json")
    assert exactmdp.load(tmp_path / "model.json") == plain


def test_a_large_npz_file_stays_arrays(tmp_path):
    g = np.random.default_rng(5)
    P, R = cube(g, ["thirds", "hundredths"], n=300), g.random((300, 3))
    np.savez(tmp_path / "model.npz", P=P, R=R, gamma=0.9, seed=5)
    kernel = exactmdp.load(tmp_path / "model.npz")
    assert isinstance(kernel.rows, ArrayRows)
    assert kernel == from_arrays(P.tolist(), R.tolist(), discount=0.9)


def test_exported_arrays_negate_costs_and_fix_parameters():
    kernel = exactmdp.Kernel(
        {"x": {"go": {"x": "p", "y": "1 - p"}}, "y": {"go": {"y": 1}}},
        "1/2",
        rewards={"x": 3},
        objective="minimize",
        parameters={"p": [0, 1]},
    )
    arrays = exactmdp.to_arrays(kernel, set={"p": "1/4"})
    assert (arrays.P[0, 0].tolist(), arrays.R.tolist()) == ([0.25, 0.75], [[-3], [0]])
    pytest.importorskip("quantecon")
    assert exactmdp.to_quantecon(kernel, set={"p": "1/4"}).R.tolist() == [-3, 0]


def small_and_odd(seed):
    """Return arrays of unusual types, with terminal states, barred actions and odd labels."""
    g = np.random.default_rng(seed)
    n, m = g.integers(2, 6), g.integers(1, 4)
    counts = g.integers(0, 4, (m, n, n))
    counts[..., 0] += counts.sum(2) == 0
    P = (counts / counts.sum(2, keepdims=True)).astype(g.choice(["f8", "f4", "f2", ">f8", "g"]))
    P = counts if g.random() < 0.2 else P
    R = (g.integers(0, 9, (n, m)) / 3).astype(g.choice(["f8", "f4", "f2", "u1", "?", "O"]))
    options = {"normalize": bool(seed % 2), "actions": ["a", "b", "stay"][g.integers(2) :][:m]}
    options["actions"] = options["actions"] if len(options["actions"]) == m else None
    if g.random() < 0.4:
        options["terminal"] = [0]
        P[:, 0], R[0] = np.eye(n)[0] * g.choice([0, 1, 1, 2]), g.integers(2)
    if R.dtype.kind == "f" and g.random() < 0.4:
        R[g.integers(n), g.integers(m)] = -np.inf
    if g.random() < 0.5:
        return (P, R), options | {"axes": "ASS"}
    kept = g.permutation(n * m)[g.integers(2) :]
    indices = {"s_indices": kept % n, "a_indices": kept // n}
    return (P.reshape(-1, n)[kept], R.T.ravel()[kept]), options | indices


def test_odd_arrays_are_read_and_refused_alike(both):
    in_bulk = refused = 0
    for seed in range(300):
        arguments, options = small_and_odd(seed)
        bulk, general = both(*arguments, **options)
        assert bulk == general, seed
        refused += isinstance(bulk, tuple)
        in_bulk += isinstance(getattr(bulk, "rows", None), ArrayRows)
    assert min(in_bulk, refused) > 50
