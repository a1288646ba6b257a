"""Pictures are legible and repeatable, and what they mark is decided exactly."""

import math
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from display_cases import DRAWN, TINY, case, nudged, random_kernel
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.text import Text

import exactmdp
from exactmdp import InputError, Kernel, compare, example, plot
from exactmdp.render.plots import check_plot_path
from exactmdp.render.plots.diagrams import CHANGED
from exactmdp.render.plots.lettering import ABOUT, MINUS, names, numeral
from exactmdp.render.plots.sweeps import rescaled_values
from exactmdp.render.plots.wedges import span

pytestmark = pytest.mark.filterwarnings("error")


def written(figure):
    """Return the texts of the page and of its charts, and the tick labels that are in view."""
    found = [artist for artist in figure.artists if isinstance(artist, Text)]
    for axes in figure.findobj(Axes):
        found += [*axes.texts, *(axes.legend_.texts if axes.legend_ else [])]
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                low, high = sorted(axis.get_view_interval())
                ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels())
                found += [axis.label, *(label for at, label in ticks if low <= at <= high)]
    return [text for text in found if text.get_text()]


def texts(figure):
    return [text.get_text() for text in written(figure)]


def layout_faults(figure):
    """List the texts that overlap or leave the figure, as matplotlib itself measures them."""
    figure.set_dpi(200)
    FigureCanvasAgg(figure).draw()
    boxes = [(text.get_text(), text.get_window_extent()) for text in written(figure)]
    faults = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    inked = [(text, box.padded(-1.5).extents.tolist()) for text, box in boxes]
    for (first, a), (second, b) in combinations(inked, 2):
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
            faults.append((first, second))
    return faults


def svg_texts(figure):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        root = ElementTree.fromstring(figure.encode("svg"))
    return {node.text.strip() for node in root.iter("{http://www.w3.org/2000/svg}text")}


def prose(figure):
    return " ".join(texts(figure))


@pytest.mark.parametrize("name", DRAWN)
def test_no_text_overlaps_or_is_clipped(name):
    figure = plot(case(name))
    assert texts(figure)
    assert layout_faults(figure) == []
    assert max(figure.get_size_inches()) < 14


@pytest.mark.parametrize(
    ("extension", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
@pytest.mark.parametrize("name", ["profile", "sweep"])
def test_the_same_input_gives_the_same_bytes(name, extension, start, tmp_path):
    paths = [tmp_path / f"{k}.{extension}" for k in range(2)]
    for path in paths:
        plot(case(name), path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert paths[0].read_bytes().startswith(start)


def test_labels_stay_text_whatever_the_settings(tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "none"}):
        before = dict(matplotlib.rcParams)
        plot(
            Kernel({"$x^2$": {"<b>\x00": {"日": 1}}, "日": {"$\\bad{$": [1, 0]}}),
            tmp_path / "k.svg",
        )
        assert dict(matplotlib.rcParams) == before
    root = ElementTree.parse(tmp_path / "k.svg").getroot()
    shown = {node.text for node in root.iter("{http://www.w3.org/2000/svg}text")}
    assert {"$x^2$", "<b>\\x00: 1", "[U+65E5]", "$\\bad{$: 1"} <= shown


def test_figure_1_marks_only_the_changed_row():
    marked = [text for text in texts(plot(case("4.5"))) if text.startswith(CHANGED)]
    assert sorted(marked) == [f"{CHANGED}c: 1", f"{CHANGED}c: 1/2", f"{CHANGED}c: 1/2"]


def test_a_change_below_the_range_of_floats_is_mapped():
    P = random_kernel(40, 2, 3)
    figure = plot(compare(P, nudged(P, TINY**7, 5, 77), "transition"))
    gaps = figure.axes[0].images[2].get_array()
    assert sorted({int(row) for row in (gaps != 255).any(axis=2).nonzero()[0]}) == [5, 77]
    assert f"+1e{MINUS}420" in texts(figure)


def test_a_probability_below_the_range_of_floats_is_not_white():
    table = {s: {"go": {s: 1}} for s in range(30)} | {0: {"go": {0: 1 - TINY**7, 9: TINY**7}}}
    cells = plot(Kernel(table)).axes[0].images[0].get_array()
    assert (cells[0] != 255).any(axis=1).nonzero()[0].tolist() == [0, 9]


def test_a_gridworld_has_an_arrow_for_every_tied_action():
    solution = exactmdp.solve(exactmdp.gridworld(["S..", "...", "..G"]))
    arrows = {}
    for line in plot(solution).artists:
        if isinstance(line, Line2D) and isinstance(outline := line.get_marker(), list):
            tip = max(outline, key=lambda point: math.hypot(*point))
            arrows[round(tip[0] * 2), round(tip[1] * 2)] = line.get_xydata().tolist()
    assert sorted(arrows) == [(0, -1), (1, 0)]
    down, right = arrows[0, -1], arrows[1, 0]
    assert (len(down), len(right), sum(cell in right for cell in down)) == (6, 6, 4)
    assert max(y for _, y in down) < max(y for _, y in right)  # the bottom row only goes right


@pytest.mark.parametrize("name", ["grid", "huge", "profile"])
def test_an_undecided_state_is_not_drawn_as_a_tie(name):
    solution = case(name)
    ties = {s: rows for s, rows in solution.ties.items() if s}
    figure = plot(replace(solution, ties=ties, _unsettled={0: (0, 1)}))
    assert "undecided, at 1 state" in prose(figure)
    assert layout_faults(figure) == []


@pytest.mark.parametrize("seed", range(4))
def test_wedges_tile_the_disc_and_hold_their_own_rewards(seed):
    P = random_kernel(3, 2, seed=seed)
    table = {s: {a: P.row(s, a) for a in P.actions[s]} for s in P.states}
    table["s1"] = dict(table["s0"])
    P = nudged(Kernel(table, "9/10"), TINY, 2)  # two walls all but coincide
    spans = {region: span(region) for region in exactmdp.regions(P)}
    assert sum(angle for _, angle in spans.values()) == pytest.approx(2 * math.pi)
    assert min(angle for _, angle in spans.values()) < 1e-12
    for region, (start, angle) in spans.items():
        if angle > 1e-6:
            middle = start + angle / 2
            reward = [round(1e9 * math.cos(middle - math.radians(a))) for a in (90, 210, 330)]
            assert reward in region


def test_the_caption_says_which_regions_hold_the_witness():
    P, Q = random_kernel(3), random_kernel(3, seed=1)
    figure = plot(result := compare(P, Q, "state"))
    cells = texts(figure)[texts(figure).index("at state") :]
    for kernel, title in ((P, "P"), (Q, "Q")):
        name = prose(figure).partition(f" under {title}")[0].split()[-1]
        optimal = exactmdp.solve(kernel, result.witness.reward).optimal
        assert [{a} for a in cells[cells.index(name) + 1 :][:3]] == list(optimal.values())


def test_the_class_of_example_3_9_has_its_exact_ends_and_corners():
    shown = texts(plot(exactmdp.identify(example("3.9-p"))))
    assert {"[15/46, 1]", "(15/46, 15/46)", "(1, 1)"} <= set(shown)


@pytest.mark.parametrize("options", [{}, {"minimize": True}, {"terminal_reward": "once"}])
def test_the_curves_of_a_sweep_are_the_optimal_values(options):
    P = Kernel({"s": {"stay": [1, 0], "quit": ["1/2", "1/2"]}, "end": {}}, states=["s", "end"])
    reward, options = {"s": 10**400, "end": 3 * 10**400}, {"terminal_reward": "forever"} | options
    gammas = [Fraction(1, 4), Fraction(7, 8)]
    values, unit = rescaled_values(exactmdp.sweep(P, reward, **options), list(map(float, gammas)))
    for gamma, drawn in zip(gammas, values):
        exact = exactmdp.solve(P, reward, discount=gamma, **options).values.values()
        assert list(drawn) == pytest.approx([float((1 - gamma) * v / unit) for v in exact])


def test_the_curves_of_a_large_sweep_are_the_optimal_values():
    P = random_kernel(60, 1, 2)
    (drawn,), unit = rescaled_values(exactmdp.sweep(P), [0.5])
    exact = exactmdp.solve(P, discount="1/2").values.values()
    assert list(drawn) == pytest.approx([v / 2 / unit for v in exact])


def test_a_user_can_restyle_a_sweep():
    figure = plot(case("sweep"))
    (axes,) = figure.axes
    assert [line.get_label() for line in axes.lines] == ["A", "B", "C"]
    gamma, value = axes.lines[0].get_xydata()[40]
    exact = exactmdp.solve(example("taxicab"), discount=Fraction(gamma)).values["A"]
    assert value == pytest.approx((1 - gamma) * exact)
    assert {"γ₁", "γ₃", "0.2"} <= svg_texts(figure)
    axes.set(xlim=(0.7, 0.9), xlabel="patience")
    axes.lines[0].set(color="#123456", label="town A")
    axes.legend()
    shown = svg_texts(figure)
    assert {"patience", "town A", "γ₃", "0.800"} <= shown
    assert not {"γ₁", "0.2"} & shown
    assert b"#123456" in figure.encode("svg")


def test_charts_are_in_data_coordinates():
    solution = exactmdp.solve(example("taxicab"))
    bars = plot(solution).axes[0].collections[0].get_segments()
    assert [end[0] for _, end in bars] == pytest.approx(list(solution.values.values()))
    ranges, polygon = plot(case("polygon")).axes
    assert ranges.collections[0].get_segments()[0].tolist() == [[15 / 46, 0], [1, 0]]
    assert [15 / 46, 15 / 46] in polygon.patches[0].get_xy().tolist()


@pytest.mark.parametrize(
    ("analyse", "n"), [(exactmdp.sweep, 2), (exactmdp.solve, 2), (exactmdp.solve, 50)]
)
@pytest.mark.parametrize("form", ["${}^$", "_{}", "\\${}$"])
def test_labels_stay_text_in_charts(analyse, n, form):
    with matplotlib.rc_context({"text.usetex": True, "text.parse_math": False}):
        before = dict(matplotlib.rcParams)
        figure = plot(analyse(random_kernel(n, 2, 2, label=form.format)))
        shown = svg_texts(figure)
        assert dict(matplotlib.rcParams) == before
    assert {text for text in shown if "s0" in text} == {form.format("s0")}


def test_a_sweep_names_its_breakpoints_and_ties():
    shown = prose(plot(case("sweep")))
    assert "= 16/115" in shown
    assert f"{ABOUT} 0.524318" in shown
    assert shown.count("{cruise, stand}") == 3


def test_only_a_rounded_number_is_marked_as_rounded():
    assert numeral(Fraction(79, 200)) == "0.395"
    assert numeral(Fraction(79, 200) + TINY) == f"{ABOUT}0.395"
    assert numeral(-(10**5000)) == f"{MINUS}1e5000"
    assert numeral(10**5000 + 1) == f"{ABOUT}1e5000"


@pytest.mark.parametrize("ends", [["", ""], ["x" * 30, "y" * 30]])
def test_clipped_labels_stay_distinct(ends):
    labels = [f"{'a' * 30}{k}{'b' * 30}" for k in range(12)] + ends[: 1 + any(ends)]
    short = names(labels, 16)
    assert len(set(short)) == len(labels)
    assert max(map(len, short)) <= 20


def test_refusals(monkeypatch, tmp_path):
    with pytest.raises(InputError, match=r"\.svg, \.png or \.pdf"):
        plot(case("kernel"), tmp_path / "picture.jpg")
    with pytest.raises(InputError, match="no picture of"):
        plot(case("recovery"))
    with pytest.raises(InputError, match="state rewards"):
        plot(exactmdp.state_action_region(example("3.9-p"), {"0": "a", "1": "a"}))
    with pytest.raises(InputError, match="cannot write"):
        plot(case("one state"), tmp_path / "absent" / "picture.svg")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=r'pip install "\.\[plot\]"'):
        check_plot_path("picture.svg")


def test_the_command_line_refuses_before_it_reads_and_draws_after_it_answers(run):
    refused = run("compare", "absent.json", "absent.json", "--plot", "out.gif")
    assert (refused.exit_code, ".svg" in refused.stderr) == (2, True)
    run("example", "taxicab", "-o", "p.json")
    assert run("solve", "p.json", "--plot", "out.svg").exit_code == 0
    assert "Optimal values" in Path("out.svg").read_text(encoding="utf-8")


def test_matplotlib_loads_late_and_pyplot_never():
    script = """
import sys, exactmdp.render.plots as plots, exactmdp
plots.check_plot_path("a.svg")
print("matplotlib" in sys.modules)
plots.plot(exactmdp.example("3.9-p")).encode("png")
print("matplotlib.pyplot" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "False"], done.stderr
