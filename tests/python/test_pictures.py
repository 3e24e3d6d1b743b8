"""The terminal drawing, the notebook's SVG, and plots through mplhep."""

from xml.etree import ElementTree

import numpy as np
import pytest
from histograms import by_sample, scattered, with_counts

import histkit as hk

MARKUP = '<script>"&\x1b[2J\n'


def awkward_histograms():
    return [
        hk.Hist([0, 1]),
        hk.Hist([0, 1], [0, 1]),
        with_counts([np.nan, np.inf, -1e308, 1e308]),
        with_counts([1, 5e-324], [-1e308, 0, 1e308]),
        scattered(hk.Regular(100_003, 0, 1)),
        scattered(hk.Log(301, 1, 1e9), hk.Regular(203, 0, 1)),
        scattered(hk.Category(range(2000))),
        scattered(hk.Category(["a", "b"]), hk.Category([1])),
        hk.Hist(hk.Category(), [0, 1]),
        hk.Hist(hk.Category()),
        scattered(hk.Category([MARKUP], label=MARKUP), title=MARKUP * 50),
        scattered([0, 1], [0, 1], hk.Category(["é" * 200])),
        by_sample(),
    ]


def test_print(monkeypatch):
    monkeypatch.setenv("COLUMNS", "48")
    h = with_counts([8, 1, -4], hk.Regular(3, 0, 3, label="x"), nentries=13, title="T")
    h[hk.overflow] = 2
    assert str(h).splitlines() == [
        "T",
        "x: 3 bins",
        "[0, 1)   8 " + "█" * 37,
        "[1, 2)   1 ████▋",
        "[2, 3)  -4 " + "░" * 19,
        "underflow 0, overflow 2",
        "13 entries, integral 5",
    ]


def test_a_map_has_its_first_axis_across_and_its_second_upwards():
    h = hk.Hist2D(binedges=([0, 1, 2], [0, 1, 2]), bincounts=[[0, 0], [0, 7]])
    top, bottom = (line.split("│")[1] for line in str(h).splitlines() if "│" in line)
    assert (top[0], top[-1], bottom.strip()) == (" ", "█", "")


@pytest.mark.parametrize("h", awkward_histograms())
def test_any_histogram_prints_within_the_terminal(h, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = str(h).split("\n")
    assert len(lines) < 70
    assert all(len(line) <= 60 and line.isprintable() for line in lines)
    assert "entries" in lines[-1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("h", awkward_histograms())
def test_any_svg_is_small_and_well_formed(h):
    svg = h._repr_svg_()
    if svg is None:
        assert h.ndim > 2 or len(h.axes[0]) in (0, 2000)
        return
    assert len(svg) < 400_000
    assert "nan" not in svg
    assert {e.tag.split("}")[1] for e in ElementTree.fromstring(svg).iter()} == {
        "svg",
        "path",
        "text",
    }


def test_svg_labels_stay_text():
    svg = hk.Hist(hk.Regular(1, 0, 1, label="a < b & c"), title="</svg>")._repr_svg_()
    assert {"a < b & c", "</svg>"} <= set(ElementTree.fromstring(svg).itertext())


@pytest.fixture
def ax():
    pytest.importorskip("mplhep")
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    yield plt.subplots()[1]
    plt.close("all")


def test_mplhep_takes_a_histogram_as_it_is(ax):
    import mplhep

    h = scattered([0, 1, 3], [0, 1, 2, 4])
    steps = mplhep.histplot(h.project(0), ax=ax)[0].stairs.get_data()
    assert (steps.values.tolist(), steps.edges.tolist()) == (h.values().sum(1).tolist(), [0, 1, 3])
    mesh = mplhep.hist2dplot(h, ax=ax).pcolormesh
    np.testing.assert_array_equal(mesh.get_array(), h.values().T)


def test_plot_overlays_categories(ax):
    assert len(by_sample().plot(ax)) == 3
    assert [text.get_text() for text in ax.get_legend().texts] == ["ttbar", "wjets", "data"]
    assert (ax.get_xlabel(), ax.get_title()) == ("MET [GeV]", "Events")


def test_plot_of_categories_alone(ax):
    by_sample().project("sample").plot()
    assert [text.get_text() for text in ax.get_xticklabels()] == ["ttbar", "wjets", "data"]
    assert ax.get_xlabel() == "sample"
    h = scattered(hk.Category(["a", "b"]), hk.Category([1, 2, 3]))
    np.testing.assert_array_equal(h.plot().pcolormesh.get_array(), h.values().T)


def test_plot_refuses_three_axes():
    with pytest.raises(ValueError, match="project or select"):
        hk.Hist([0, 1], [0, 1], [0, 1]).plot()
