"""The terminal drawing, the notebook's SVG, and plots through mplhep."""

import sys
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
        scattered([-np.inf, np.inf]),
        scattered([-np.inf, 0, np.inf], hk.Integer(-3, 500, flow=False)),
        scattered([*range(3000), np.inf]),
        scattered(hk.Boolean(), hk.Integer(0, 2), exact=True, overflow=True),
        hk.Profile([0, 1]),
        hk.Profile([0, 1], [0, 1]),
        hk.Profile([0, 1], [0, 1]).fill([0], [0], value=[-3]),
        hk.Profile(range(6)).fill([0, 1, 2, 3, 3], value=[np.nan, -1e308, 1e308, -1e200, 1e200]),
        hk.Profile(hk.Regular(5000, 0, 1), hk.Boolean(), [0, 1]).fill([0], [True], [0], value=[2]),
        sparse(),
    ]


def sparse():
    labels = hk.Category(range(1000))
    return hk.Hist(labels, labels, hk.Regular(1000, 0, 1)).fill([1, 999], [2, 5], [0.1, 0.5])


def means():
    axis = hk.Regular(3, 0, 3, label="x")
    return hk.Profile(axis).fill([0, 0, 0, 0, 2, 5], value=[8, 8, 12, 12, 20, 7])


def svg_texts(h):
    return list(ElementTree.fromstring(h._repr_svg_()).itertext())


def test_print(monkeypatch):
    monkeypatch.setenv("COLUMNS", "48")
    h = with_counts([8, 1, -4], hk.Regular(3, 0, 3, label="x"), [8, 1, 4], nentries=13, title="T")
    h[hk.overflow] = 2
    assert str(h).splitlines() == [
        "T",
        "x: 3 bins",
        "[0, 1)   8 " + "█" * 37,
        "[1, 2)   1 ████▋",
        "[2, 3)  -4 " + "░" * 19,
        "underflow 0, overflow 2",
        "sum 5 ± 3.606, 1.92308 effective entries",
    ]


def test_print_and_repr_tell_of_the_bins_and_not_of_inherited_counts():
    h = hk.Hist(hk.Category(), [0, 1]).fill("other", [0] * 1000).fill("signal", [0, 0])
    converted = with_counts([2], nentries=0)
    for two in (h["signal", :], converted):
        assert str(two).endswith("\nsum 2 ± 1.414, 2 effective entries")
        assert repr(two).endswith("  # sum 2 ± 1.414")
        assert "sum 2 ± 1.414" in svg_texts(two)


def test_print_a_profile(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    assert str(means()).splitlines() == [
        "x: 3 bins",
        "[0, 1)  10 ± 1 ───●───",
        "[1, 2)   empty",
        "[2, 3)  20 ± 0 " + " " * 34 + "●",
        "underflow empty, overflow 7 ± 0",
        "mean 12 ± 1.96, 5 effective entries",
    ]
    assert repr(means()).endswith("# mean 12 ± 1.96")
    plane = hk.Profile([0, 1, 2, 3], [0, 1]).fill([0, 2], [0, 0], value=[-5, 0])
    row, *_, scale, _ = str(plane).splitlines()[1:]
    assert ("".join(dict.fromkeys(row.split("│")[1])), scale) == ("· █", "·░▒▓█ means from -5 to 0")


def test_print_tells_of_axes_and_attributes():
    h = hk.Hist(hk.Integer(-1, 39, name="n"), hk.Boolean(), [0, np.inf], exact=True)
    h.attrs.update({"lumi": 59.8, "blind": True, "era": MARKUP, "year": 2018})
    lines = [" ".join(line.split()) for line in str(h).splitlines()]
    assert lines[:2] == ["projection on n: 40 integers, joined by 3", "-1 to 1 0"]
    assert {"38 0", "projection on axis 1: Boolean", "true 0", "[0, inf) 0"} <= set(lines)
    assert lines[-5:] == [
        "blind = true",
        'era = <script>"&?[2J?',
        "lumi = 59.8",
        "year = 2018",
        "sum 0 ± 0, 0 effective entries, exact",
    ]


def test_the_largest_drawing_fits(monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    wide = "\N{MUSICAL NOTE}" * 60
    axes = [hk.Category([f"{i}{wide}" for i in range(17)], label=wide * 2) for _ in range(8)]
    h = hk.Hist(*axes, title=wide * 2)
    for i in range(17):
        h.fill(*[f"{i}{wide}"] * 8, weight=[1.0])
        h.attrs[f"{i}{wide}"] = wide
    assert "\nand 9 more\n" in str(h)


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
        assert 0 in h.shape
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


def test_svg_of_many_axes_shows_each_projection():
    h = scattered(hk.Category(["a", "b"], name="sample"), hk.Integer(3, 5), [0, 7, np.inf])
    panels = [list(e.itertext()) for e in ElementTree.fromstring(h._repr_svg_()) if len(e)]
    peaks = [f"{h.project(i).values().max():.5g}" for i in range(3)]
    assert panels == [
        ["a", "b", "0", peaks[0], "projection on sample"],
        ["3", "4", "0", peaks[1], "projection on axis 1"],
        ["0", "7", "∞", "0", peaks[2], "projection on axis 2"],
    ]
    assert " (the first 1000 of 2000)" in svg_texts(scattered(hk.Category(range(2000))))


def test_svg_of_a_profile_has_a_point_for_each_filled_bin():
    bars, dots = (path.get("d") for path in ElementTree.fromstring(means()._repr_svg_())[:2])
    assert dots == "M140.0 228.0h0M396.0 28.0h0"
    assert "M140.0 248.0V208.0" in bars
    assert {"9", "20", "mean"} <= set(svg_texts(means()))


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
    steps = mplhep.histplot(h.project(0, flow=False), ax=ax)[0].stairs.get_data()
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


def test_plot_stacks_categories(ax):
    h = by_sample()
    tops = [artist.stairs.get_data().values for artist in h.plot(ax, stack=True, histtype="fill")]
    np.testing.assert_allclose(tops[::-1], h.values().cumsum(0))
    g = scattered(hk.Category(["a", "b", "c"]), hk.Boolean(name="passed"))
    top = g.plot(ax, stack="passed")[0].stairs.get_data().values
    np.testing.assert_allclose(top, g.values().sum(1))


def test_plot_of_a_profile(ax):
    point, _, (_, bars) = means().plot(ax)[0].errorbar
    np.testing.assert_array_equal(point.get_xydata(), [[0.5, 10], [1.5, np.nan], [2.5, 20]])
    assert bars.get_segments()[0].tolist() == [[0.5, 9], [0.5, 11]]
    p = hk.Profile(hk.Category(["a", "b"]), [0, 1]).fill("b", [0], value=[-4])
    assert p.plot(ax)[1].errorbar[0].get_ydata().tolist() == [-4]
    mesh = hk.Profile([0, 1, 2], [0, 1]).fill([1], [0], value=[0]).plot(ax).pcolormesh
    assert mesh.get_array().tolist() == [[None, 0]]


def test_plot_of_integers_and_infinite_edges(ax):
    steps = scattered(hk.Integer(2, 5, underflow=False)).plot(ax)[0].stairs.get_data()
    assert steps.edges.tolist() == [1.5, 2.5, 3.5, 4.5]
    assert all(tick % 1 == 0 for tick in ax.get_xticks())
    ax.clear()
    steps = scattered([0, 10, 20, np.inf]).plot(ax)[0].stairs.get_data()
    assert steps.edges.tolist() == [0, 10, 20, 30]
    assert [text.get_text() for text in ax.get_xticklabels()][-2:] == ["20", "∞"]


@pytest.mark.parametrize("kind", [hk.Hist, hk.Profile])
def test_any_pair_of_axes_plots(ax, kind):
    axes = [hk.Integer(0, 3, flow=False), hk.Boolean(), hk.Variable([-np.inf, 0, np.inf])]
    axes.append(hk.Regular(2, 0, 2, overflow=False))
    value = {"value": [3, 4]} if kind is hk.Profile else {}
    for chosen in [*zip(axes), *zip(axes, axes[1:] + axes[:1], strict=True)]:
        panel = ax.figure.add_subplot()
        kind(*chosen).fill(*[[0, 1]] * len(chosen), **value).plot(panel)
        assert panel.has_data()
        assert np.isfinite(panel.axis()).all()


@pytest.mark.parametrize(
    ("h", "options", "error", "message"),
    [
        (means(), {"stack": True}, TypeError, "stack needs counts"),
        (means(), {"flow": "sum"}, TypeError, "flow='sum' needs counts"),
        (hk.Hist([0, np.inf]), {"density": True}, ValueError, "density.*infinite edge"),
        (hk.Hist([0, 1], [0, 1]), {"stack": True}, ValueError, "one category axis"),
        (by_sample(), {"stack": "met"}, ValueError, "category axis.*not 'met'"),
        (by_sample(), {"stack": "process"}, KeyError, "no axis named 'process'"),
    ],
)
def test_plot_refuses_what_would_mislead(h, options, error, message):
    with pytest.raises(error, match=message):
        h.plot(**options)


def test_plot_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "mplhep", None)
    with pytest.raises(ImportError, match=r"histkit\[plot\]"):
        by_sample().plot(stack=True)
