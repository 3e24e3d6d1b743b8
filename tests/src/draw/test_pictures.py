"""The terminal drawing and the notebook's SVG."""

from xml.etree import ElementTree

import numpy as np
import pytest
from histograms import by_sample, cutflow, means, scattered, with_counts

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
        hk.Profile(hk.Boolean(), hk.Category(["t#bar{t}" * 40])),
        scattered(hk.Category(["{" * 3000]), title="#sqrt{" * 500 + "}" * 500),
    ]


def sparse():
    labels = hk.Category(range(1000))
    return hk.Hist(labels, labels, hk.Regular(1000, 0, 1)).fill([1, 999], [2, 5], [0.1, 0.5])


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


def test_a_table_prints_its_numbers(monkeypatch):
    monkeypatch.setenv("COLUMNS", "48")
    assert str(cutflow()).splitlines()[:-1] == [
        "↕ cut: 2 categories",
        "               tt̄  W + jets  a sample with a…",
        "     all  1234567       300                 7",
        "p_T > 25   812.25        -2                 0",
        "          data",
        "     all    90",
        "p_T > 25    41",
        "↔ sample: 4 categories",
    ]


def test_a_table_in_a_notebook():
    texts = ElementTree.fromstring(cutflow()._repr_svg_()).findall("{*}text")
    columns = {}
    for text in texts[:-2]:
        columns.setdefault(text.get("x"), []).append("".join(text.itertext()))
    assert list(columns.values()) == [
        ["cut", "all", "pT > 25"],
        ["tt̄", "1234567", "812.25"],
        ["W + jets", "300", "-2"],
        ["a sample with a long name", "7", "0"],
        ["data", "90", "41"],
    ]


@pytest.mark.parametrize(("columns", "shape"), [(48, (64, 64)), (120, (64, 64)), (120, (64, 1))])
def test_the_largest_table_fits_and_tells_what_it_leaves_out(columns, shape, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    wide = "\N{MUSICAL NOTE}" * 60
    h = scattered(*(hk.Category([f"{i}{wide}" for i in range(n)]) for n in shape))
    assert "↔ axis 0: 64 categories, the first " in str(h)


def test_bins_that_root_labelled_show_their_labels():
    cuts = hk.Regular(2, 0, 2)
    cuts._set_bin_labels(["N_{#mu} #geq 2", ""])
    h = hk.Hist(hk.Category(["a"]), cuts).fill("a", [0] * 37 + [1] * 5 + [9])
    assert [" ".join(line.split()) for line in str(h).splitlines()[2:4]] == [
        "N_μ ≥ 2 37",
        "[1, 2) 5",
    ]
    assert {"[1, 2)", "37", "5"} <= set(svg_texts(h))
    assert "[1, 2)" in svg_texts(h["a", :])


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("p_{T}(#mu^{+}) [GeV]", "p_T(μ⁺) [GeV]"),
        ("#DeltaR(j_{1}, #ell), #mum, #etaj", "ΔR(j₁, ℓ), μm, ηj"),  # noqa: RUF001
        ("H#rightarrowbb, #sqrt{s}, fb^{-1}, {}^{40}Ca", "H→bb, √s, fb⁻¹, ⁴⁰Ca"),
        ("#frac{a + b}{m_{#mu#mu}}", "(a + b)/m_μμ"),
        ("#font[72]{A} #splitline{#it{b}}{#left(c#right)}", "A b (c)"),
        *[(text, text) for text in ("#muons, #jets, #items, #3", "jet_pt a^b {x}", "p_{T", "#bar")],
    ],
)
def test_roots_markup_prints_as_unicode(markup, shown):
    title, heading, *_ = str(hk.Hist(hk.Regular(1, 0, 1, label=markup), title=markup)).splitlines()
    assert (title, heading) == (shown, f"{shown}: 1 bins")


def test_roots_markup_in_a_notebook():
    picture = ElementTree.fromstring(hk.Hist([0, 1], title="E_{T}^{<b>}(#mu)")._repr_svg_())
    title = picture.findall("{*}text")[-2]
    assert title.text == "E"
    assert [(span.get("dy"), span.text) for span in title] == [
        ("3", "T"),
        ("-8", "<b>"),
        ("5", "(μ)"),
    ]
