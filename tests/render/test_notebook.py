"""Models, results and pictures show themselves in a notebook."""

from xml.etree import ElementTree

import pytest
from display_cases import HOSTILE, SHOWN, Page, case, random_kernel

import exactmdp
from exactmdp.render.blocks import visible

TAGS = {"div", "h3", "p", "table", "thead", "tbody", "tr", "th", "td", "small", "span"}
TAGS |= {"math", "mrow", "mi", "mo", "mn", "msub", "msup"}


def pieces(source):
    entities = source.replace("&hellip;", "...").replace("&asymp;", "~")
    return list(ElementTree.fromstring(entities).itertext())


@pytest.mark.parametrize("name", SHOWN)
def test_everything_is_well_formed_and_inert(name):
    source = case(name)._repr_html_()
    assert "".join(pieces(source)).strip()
    for tag, attributes in Page(source).elements:
        assert tag in TAGS
        assert set(attributes) <= {"class", "colspan", "display", "stretchy"}


def test_labels_are_read_neither_as_markup_nor_by_mathjax():
    found = pieces(case("hostile")._repr_html_())
    assert all(visible(label) in "".join(found) for label in HOSTILE)
    assert {piece for piece in found if "$" in piece or "\\" in piece} == {"$", "\\"}


def test_a_result_shows_its_exact_evidence():
    cells = set(pieces(case("3.9")._repr_html_()))
    assert {"11/10", "-1/10", "1/5", "4/5"} <= cells


def test_a_large_model_is_summarised():
    source = random_kernel(2000, 2, 3)._repr_html_()
    assert len(source) < 10_000
    assert "3,976 more" in source


def test_a_picture_shows_itself():
    data, metadata = exactmdp.plot(case("one state"))._repr_png_()
    assert data.startswith(b"\x89PNG")
    assert int.from_bytes(data[16:20]) == pytest.approx(2 * metadata["width"], abs=2)
