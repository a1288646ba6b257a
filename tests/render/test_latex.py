"""LaTeX compiles with amsmath alone, fits the page, and neither rounds nor drops an entry."""

import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from display_cases import SHOWN, TINY, case, hostile, nudged, random_kernel, wordy

import exactmdp
from exactmdp import Kernel, example
from exactmdp.render.blocks import Text
from exactmdp.render.latex import escape, render


def read_number(cell, source):
    if named := re.fullmatch(r"x_\{\d+\}", cell):
        cell = re.search(rf"\${re.escape(named[0])} = (.*?) \\approx", source)[1]
    plain = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", cell)
    return Fraction(re.sub(r"\\allowbreak |\\,", "", plain))


def read_matrices(source):
    bodies = re.findall(r"\\begin\{(?:pmatrix|array)\}.*?\n(.*?)\\end", source, re.DOTALL)
    cells = ([line[2:-3].split(" & ") for line in body.splitlines()] for body in bodies)
    return [[[read_number(cell, source) for cell in row] for row in matrix] for matrix in cells]


def read_tables(source):
    """Return each number by the words at the start of its row, and its column's title."""
    found = {}
    for body in re.findall(r"\\begin\{tabular\}.*?\n(.*?)\\end\{tabular\}", source, re.DOTALL):
        header, *rows = (line.partition(r" \\")[0].split(" & ") for line in body.splitlines())
        for row in rows:
            words = tuple(cell for cell in row if "$" not in cell)
            for title, cell in zip(header, row):
                if "$" in cell:
                    found[*words, title] = read_number(cell.strip("$"), source)
    return found


def probabilities(P):
    return {(s, a, x): p for s, a in P.space.pairs() for x, p in P.row(s, a).items()}


@pytest.mark.parametrize(
    "P", [example("3.9-p"), random_kernel(14), nudged(random_kernel(3), TINY**3, 0)]
)
def test_a_kernel_is_one_exact_matrix_for_each_action(P):
    expected = [list(map(list, P.matrix(action))) for action in P.space.actions[0]]
    assert read_matrices(P.latex()) == expected


@pytest.mark.parametrize("P", [example("taxicab"), random_kernel(28, 2, total=997)])
def test_a_ragged_or_wide_kernel_is_tabulated_whole(P):
    found = read_tables(P.with_rewards(None).latex())
    assert {place: p for place, p in found.items() if p} == probabilities(P)


def test_a_sparse_kernel_is_listed_whole():
    P = random_kernel(60, 2, 3).with_rewards(None)
    assert {place[:3]: p for place, p in read_tables(P.latex()).items()} == probabilities(P)


def test_a_matrix_with_long_entries_is_exact():
    result = exactmdp.recover(random_kernel(6, 1, total=9973), random_kernel(6, 1, total=9967))
    assert "x_{" in result.latex()
    assert read_matrices(result.latex()) == [list(map(list, result.L))]


def test_the_matrix_of_a_comparison_is_whole_beyond_what_a_terminal_shows():
    result = case("restart")
    (matrix,) = read_matrices(result.latex())
    assert tuple(map(tuple, matrix)) == (
        result.L_inverse if "L^{-1}" in result.latex() else result.L
    )


def test_a_long_witness_is_whole():
    P = random_kernel(40, 2, 3)
    witness = exactmdp.compare(P, nudged(P, TINY, 0)).witness
    paid = {(s, a, "reward"): r for s in P.states for a, r in witness.reward[s].items() if r}
    assert len(paid) > 24
    assert read_tables(witness.latex()) == paid


def test_what_cannot_fit_says_so():
    assert r"and 1,176 more rows" in random_kernel(200, 2, 3).latex()
    assert r"Entries marked $\approx$ are rounded" in case("huge").latex()


def test_only_declared_formulas_become_mathematics():
    source = render([Text("a_b is c_d", {"a_b": "a_{b}"})])
    assert r"$a_{b}$ is c\_d" in source


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex")
def test_everything_compiles_and_fits_the_page(tmp_path):
    kernels = [random_kernel(n, total=1000, label=wordy) for n in (2, 13, 25)]
    kernels += [
        random_kernel(2, label=hostile),
        Kernel({"": {"": [1, 0]}, "W" * 120: {"[": [1, 0]}}),
    ]
    parts = [thing.latex() for thing in (*map(case, SHOWN), *kernels)]
    parts.append(r"\raggedright " + escape(" ".join(map(chr, range(0x400)))))
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    text = "\n\n".join([start, *parts, r"\end{document}"])
    (tmp_path / "all.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    log = (tmp_path / "all.log").read_text(encoding="latin-1")
    assert re.findall(r"^(?:!|Overfull|Missing character).*", log, re.MULTILINE) == []
    assert done.returncode == 0
