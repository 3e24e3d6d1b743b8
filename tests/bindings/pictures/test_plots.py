"""Hist.plot: the numbers and texts in what mplhep draws."""

import sys

import numpy as np
import pytest
from histograms import by_sample, cutflow, means, scattered, with_counts

import histkit as hk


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
    tops = [artist.stairs.get_data().values for artist in h.plot(ax, stack=True)]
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


def bars(artist):
    """The lower and upper ends of the error bars."""
    return np.array(artist.errorbar[2][-1].get_segments())[:, :, 1].T


def steps(artist):
    return artist.stairs.get_data()


def two_samples(weight=1):
    """Only the first overflows."""
    h = hk.Hist(hk.Category(name="sample"), [0, 1, 5])
    h.fill("b", [0] * 9 + [2] * 16 + [7] * 4, weight=weight)
    return h.fill("a", [0] * 16 + [2] * 20, weight=weight)


@pytest.mark.parametrize("histtype", ["step", "errorbar"])
def test_a_difference_has_the_error_of_both(ax, histtype):
    (artist,) = (with_counts([109, 3]) - with_counts([100, 6])).plot(ax, histtype=histtype)
    np.testing.assert_allclose(bars(artist), [[9 - 209**0.5, -6], [9 + 209**0.5, 0]], atol=1e-12)


def test_only_unweighted_counts_have_poisson_errors(ax):
    counts = with_counts([0, 4])
    np.testing.assert_allclose(bars(counts.plot(ax)[0]), counts.poisson_interval())
    np.testing.assert_allclose(bars(counts.plot(ax, w2method="sqrt")[0]), [[0, 2], [0, 6]])
    for factor in (3, 1e-9):
        np.testing.assert_allclose(bars((counts * factor).plot(ax)[0]) / factor, [[0, 2], [0, 6]])
    assert bars(counts.plot(ax, yerr=[1.0, 3.0])[0]).tolist() == [[-1, 1], [1, 7]]
    assert counts.plot(ax, yerr=False)[0].errorbar is None


def test_a_stack_is_filled(ax):
    upper, lower = two_samples().plot(ax, stack=True)
    assert upper.stairs.get_fill()
    assert lower.stairs.get_fill()
    assert steps(upper).baseline.tolist() == steps(lower).values.tolist() == [9, 16]


@pytest.mark.parametrize(("option", "scale"), [({"binwnorm": 2}, 2), ({"density": True}, 1 / 122)])
def test_a_scaled_stack_has_scaled_errors(ax, option, scale):
    upper, lower = two_samples(weight=2).plot(ax, stack=True, histtype="step", **option)
    per_width = scale / np.array([1, 4])
    np.testing.assert_allclose(steps(upper).values, [50, 72] * per_width)
    np.testing.assert_allclose(bars(upper), [[40, 60], [60, 84]] * per_width)
    np.testing.assert_allclose(bars(lower), [[12, 24], [24, 40]] * per_width)


@pytest.mark.parametrize("sort", ["label", "yield_r", [1, 0]])
def test_sorted_curves_keep_their_own_errors(ax, sort):
    first, _ = two_samples(weight=2).plot(ax, sort=sort)
    np.testing.assert_allclose(bars(first)[:, 0], [24, 40])
    assert ax.get_legend().texts[0].get_text() == "a"


@pytest.mark.parametrize("weight", [1, -1])
@pytest.mark.parametrize("stack", [False, True])
def test_flow_that_only_one_sample_has(ax, stack, weight):
    h = two_samples(weight)
    for flow, edges, b, a in [
        ("show", [0, 1, 5, 7.5], [9, 16, 4], [16, 20, 0]),
        ("sum", [0, 1, 5], [9, 20], [16, 20]),
        ("hint", [0, 1, 5], [9, 16], [16, 20]),
    ]:
        ax.clear()
        first, second = h.plot(ax, stack=stack, flow=flow, yerr=False)[:: -1 if stack else 1]
        assert steps(first).edges.tolist() == steps(second).edges.tolist() == edges
        assert (steps(first).values * weight).tolist() == b
        assert ((steps(second).values - steps(second).baseline) * weight).tolist() == a
        assert (ax.get_xticklabels()[-1].get_text() == "∞") == (flow == "show")
        marks = [mark.get_offsets().tolist() for mark in ax.collections]
        assert marks == ([[[5, 0]]] if flow == "hint" else [])


def test_shown_flow_is_scaled_by_its_drawn_width(ax):
    top = two_samples().plot(ax, stack=True, flow="show", binwnorm=1)[0]
    np.testing.assert_allclose(steps(top).values, [25, 9, 4 / 2.5])


def test_a_map_sums_the_flow_that_it_has(ax):
    h = hk.Hist(hk.Regular(2, 0, 2, underflow=False), [0, 1]).fill([0, 9, 9], [0, 0, -1])
    assert h.plot(ax, flow="sum").pcolormesh.get_array().tolist() == [[1, 2]]


def test_a_table_has_its_numbers(ax):
    numbers = {text.get_position(): text.get_text() for text in cutflow().plot(ax).text}
    assert [numbers[x + 0.5, 0.5] for x in range(4)] == ["1234567", "300", "7", "90"]
    assert [numbers[x + 0.5, 1.5] for x in range(4)] == ["812.25", "-2", "0", "41"]
    assert ax.yaxis_inverted()
    assert [t.get_text() for t in ax.get_yticklabels()] == ["all", r"$\mathrm{p_{T}}$ > 25"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("p_{T}(#mu) [GeV]", r"$\mathrm{p_{T}}$($\mathrm{\mu }$) [GeV]"),
        ("#DeltaR_{a b}^{2}", r"$\mathrm{\Delta R_{a\ b}^{2}}$"),
        ("#frac{#sqrt{s}}{#font[42]{5%}}", r"$\mathrm{\frac{\sqrt{s}}{5\%}}$"),
        ("30#circ for 5$", r"30$\mathrm{°}$ for 5\$"),
        ("x_{1}_{2}", "x₁₂"),
        (r"$\nonsense{$", r"\$\nonsense{\$"),
        ("$$", r"\$\$"),
        ("$a\n^$ b $c$", "\\$a\n^\\$ b \\$c\\$"),
        *[(t, t) for t in (r"$p_{T}(\mu)$", "#muons, jet_pt, 5$ & 7%", "p_{T", "two\nlines")],
    ],
)
def test_markup_is_mathematics_and_other_text_stays(ax, text, drawn):
    h = scattered(hk.Category([text]), hk.Regular(2, 0, 1, label=text), title=text)
    h.plot(ax)
    assert ax.get_title() == ax.get_xlabel() == ax.get_legend().texts[0].get_text() == drawn
    table = ax.figure.add_subplot()
    scattered(hk.Category([text], label=text), hk.Category([text])).plot(table)
    assert table.get_xlabel() == table.get_yticklabels()[0].get_text() == drawn
    ax.figure.canvas.draw()


def test_a_label_with_a_leading_underscore_is_in_the_legend(ax):
    scattered(hk.Category(["_a", "b"]), [0, 1]).plot(ax)
    assert [text.get_text().strip() for text in ax.get_legend().texts] == ["_a", "b"]
