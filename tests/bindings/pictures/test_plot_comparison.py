"""plot_comparison: the numbers in what it draws."""

import numpy as np
import pytest
from histograms import cutflow

import histkit as hk

pytest.importorskip("mplhep")
pytestmark = pytest.mark.filterwarnings("error")

MASS = hk.Variable([100, 110, 120, 140, 150], name="mass", label="m_{#mu#mu}")
OBSERVED, EXPECTED = np.array([30, 0, 9, 2]), np.array([20, 8, 12, 0])
BAND = [2, 1, 3, 0], [4, 2, 6, 1]


@pytest.fixture(autouse=True)
def figures():
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    yield
    plt.close("all")


def data(counts=OBSERVED):
    return hk.Hist(MASS).fill(MASS.centers.repeat(counts))


def simulation():
    h = hk.Hist(hk.Category(name="sample"), MASS)
    h.fill("Z", MASS.centers.repeat([8, 4, 2, 0]), weight=2)
    return h.fill("t#bar{t}", MASS.centers.repeat([2, 0, 4, 0]), weight=2)


def points(ax):
    """The points, and the lower and upper ends of their bars."""
    ((line, _, (bars,)),) = ax.containers
    ends = [ends[:, 1] if len(ends) else [np.nan] * 2 for ends in bars.get_segments()]
    return np.vstack([line.get_ydata().astype(float), np.transpose(ends)])


def areas(ax):
    """The lower and upper outline of each."""
    drawn = [patch.get_data() for patch in ax.patches if hasattr(patch, "get_data")]
    return np.array([[area.baseline, area.values] for area in drawn])


def test_the_stack_the_data_the_band_and_the_ratio():
    figure, (top, bottom) = hk.plot_comparison(data(), simulation(), band=BAND)
    assert figure.axes == [top, bottom]
    lowest, band = [16, 8, 4, 0], [[18, 7, 9, 0], [24, 10, 18, 1]]
    np.testing.assert_allclose(areas(top), [[lowest, EXPECTED], [[0] * 4, lowest], band])
    assert all(patch.get_fill() for patch in top.patches)
    measured = np.array([OBSERVED, *data().poisson_interval()])
    np.testing.assert_allclose(points(top), measured)
    divisor = [20, 8, 12, np.nan]
    np.testing.assert_allclose(points(bottom), measured / divisor)
    np.testing.assert_allclose(areas(bottom), [np.divide(band, divisor)])
    assert bottom.get_ylim()[0] < 0 < 1.5 < bottom.get_ylim()[1]
    legend = [text.get_text() for text in top.get_legend().texts]
    assert legend == ["Data", r"t$\mathrm{\bar{t}}$", "Z", "Uncertainty"]
    assert (top.get_xlabel(), top.get_ylabel()) == ("", "Events")
    assert bottom.get_xlabel() == r"$\mathrm{m_{\mu \mu }}$"
    assert top.get_xlim() == bottom.get_xlim() == (100, 150)


def test_the_pull_takes_the_errors_that_face_each_other():
    _, (_, bottom) = hk.plot_comparison(data(), simulation(), band=BAND, comparison="pull")
    low, high = data().poisson_interval()
    errors = np.hypot([30 - low[0], high[1], high[2] - 9, 2 - low[3]], [4, 1, 3, 1])
    np.testing.assert_allclose(areas(bottom)[0, 1], (OBSERVED - EXPECTED) / errors)


@pytest.mark.parametrize(
    "arranged",
    [lambda h: h, lambda h: h.transpose(), lambda h: h.split(), lambda h: h.project("mass")],
)
def test_the_default_band_is_statistical_however_the_samples_come(arranged):
    _, (top, _) = hk.plot_comparison(data(), arranged(simulation()))
    error = np.sqrt(2 * EXPECTED)
    np.testing.assert_allclose(areas(top)[-1], [EXPECTED - error, EXPECTED + error])
    np.testing.assert_allclose(areas(top)[0, 1], EXPECTED)


def test_events_per_width():
    plain, scaled = (
        hk.plot_comparison(data(), simulation(), band=BAND, binwnorm=norm)[1] for norm in (None, 10)
    )
    for read in (points, areas):
        np.testing.assert_allclose(read(scaled[0]), read(plain[0]) * [1, 1, 0.5, 1])
        np.testing.assert_allclose(read(scaled[1]), read(plain[1]))


@pytest.mark.parametrize("comparison", ["ratio", "pull"])
@pytest.mark.parametrize(
    ("blind", "hidden"),
    [
        ((115, 135), [0, 1, 1, 0]),
        ((110, 120), [0, 1, 0, 0]),
        ([(0, 101), (139, np.inf)], [1, 0, 1, 1]),
        (True, [1, 1, 1, 1]),
    ],
)
def test_blinded_data_leave_no_trace(blind, hidden, comparison):
    pictures = []
    for counts in (OBSERVED, OBSERVED + 5000 * np.array(hidden)):
        options = {"blind": blind, "comparison": comparison}
        figure, (top, bottom) = hk.plot_comparison(data(counts), simulation(), **options)
        figure.canvas.draw()
        pictures.append((top.axis(), bottom.axis(), bytes(figure.canvas.buffer_rgba())))
        assert np.isnan(points(top)).tolist() == [list(map(bool, hidden))] * 3
        below = points(bottom) if comparison == "ratio" else areas(bottom)[:, 1]
        assert np.isnan(below[:, np.array(hidden, bool)]).all()
    assert pictures[0] == pictures[1]


def test_categories_match_by_label_and_are_blinded_by_label():
    observed = hk.Hist(hk.Category(name="cut")).fill("p_{T} > 25", weight=[1] * 3)
    observed.fill("all", weight=[1] * 5)
    _, (top, _) = hk.plot_comparison(observed, cutflow())
    assert points(top)[0].tolist() == [5, 3]
    _, (top, bottom) = hk.plot_comparison(observed, cutflow(), blind=["all"])
    np.testing.assert_array_equal(points(top)[0], [np.nan, 3])
    assert bottom.get_xticklabels()[0].get_text() == "all"


def test_drawing_in_given_axes():
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(2)
    drawn = hk.plot_comparison(data(), simulation(), axes=axes, color=["red", "blue"])
    assert drawn == (figure, tuple(axes))
    assert [layer.get_facecolor() for layer in axes[0].patches[:2]] == [(0, 0, 1, 1), (1, 0, 0, 1)]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"comparison": "diff"}, ValueError, '"ratio" or "pull"'),
        ({"data": simulation()}, ValueError, "data must have one axis"),
        ({"data": hk.Profile(MASS)}, TypeError, "data must be a Hist"),
        ({"data": hk.Hist([100, 110, 120, 130, 150])}, ValueError, "same bins"),
        ({"data": hk.Hist(hk.Variable(MASS.edges, name="pt"))}, ValueError, "'pt'.*'mass'"),
        ({"mc": hk.Hist(hk.Category(), hk.Category(), MASS)}, ValueError, "select the nominal"),
        ({"mc": hk.Hist(hk.Category(), MASS)}, ValueError, "no samples"),
        ({"band": np.ones((2, 2, 4))}, ValueError, "over="),
        ({"band": -np.ones((2, 4))}, ValueError, "not negative"),
        ({"blind": (135, 115)}, ValueError, "no bin"),
        ({"blind": (115_000, 135_000)}, ValueError, "no bin"),
        ({"blind": 125}, ValueError, r"\(low, high\)"),
    ],
)
def test_mistakes_are_named_before_anything_is_drawn(change, error, message):
    import matplotlib.pyplot as plt

    with pytest.raises(error, match=message):
        hk.plot_comparison(**{"data": data(), "mc": simulation(), **change})
    assert plt.get_fignums() == []
