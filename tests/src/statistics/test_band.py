"""Uncertainty bands from variations."""

import fnmatch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import histkit as hk

VARIATIONS = ["pdf1", "puUp", "nominal", "scale1", "pdf2", "puDown", "scale2", "pdf3"]
SOURCES = st.lists(
    st.sampled_from(["pdf*", "scale?", ("puUp", "puDown"), ["pdf1", "pdf*", "puUp"], "*"]),
    max_size=2,
)


def by_numpy(values, variances, statistical, **sources):
    """The arrays have flow bins, and their first two axes are the variations and the samples."""
    nominal = VARIATIONS.index("nominal")
    lacking = ~variances.any(axis=tuple(range(2, values.ndim)), keepdims=True)
    totals = np.where(lacking, values[nominal], values).sum(1)
    squares = np.array([variances[nominal].sum(0) * statistical] * 2)
    for method, items in sources.items():
        for item in items:
            patterns = [item] if isinstance(item, str) else item
            members = totals[[any(fnmatch.fnmatch(v, p) for p in patterns) for v in VARIATIONS]]
            deviations = members - totals[nominal]
            if method == "envelope":
                squares += np.square([deviations.min(0, initial=0), deviations.max(0, initial=0)])
            else:
                squares += members.var(0, ddof=1) if method == "rms" else (deviations**2).sum(0)
    return np.sqrt(squares)


@given(
    st.integers(0, 2**32),
    st.sets(st.sampled_from(["x", "y", "region"])),
    st.fixed_dictionaries(dict.fromkeys(["envelope", "rms", "hessian"], SOURCES)),
    st.booleans(),
    st.booleans(),
)
def test_against_numpy(seed, others, sources, statistical, exact):
    rng, n = np.random.default_rng(seed), 150
    axes = {
        "variation": hk.Category(VARIATIONS, name="variation"),
        "sample": hk.Category(range(4), name="sample"),
        "x": hk.Regular(3, -1, 1, name="x"),
        "y": hk.Integer(0, 2, name="y", underflow=False),
        "region": hk.Category(range(3), name="region"),
    }
    names = ["variation", "sample", *sorted(others)]
    v, s = rng.integers(0, len(VARIATIONS), n), rng.integers(0, 4, n)
    columns = {"variation": np.array(VARIATIONS)[v], "sample": s, "x": rng.normal(size=n)}
    columns |= {"y": rng.integers(0, 3, n), "region": rng.integers(0, 3, n)}
    filled = (rng.random((len(VARIATIONS), 4)) < 0.7)[v, s]
    h = hk.Hist(*(axes[name] for name in rng.permutation(names)), exact=exact)
    h.fill(**{name: columns[name] for name in names}, weight=rng.normal(1, 1, n), mask=filled)
    remaining = [name for name in h.axes.name if name in others]
    ordered = h.transpose("variation", "sample", *remaining)
    expected = by_numpy(ordered.values(True), ordered.variances(True), statistical, **sources)
    options = {"over": "sample", "statistical": statistical, **sources}
    np.testing.assert_allclose(h.band(flow=True, **options), expected, atol=1e-12, strict=True)
    visible = {"x": slice(1, -1), "y": slice(-1), "region": slice(None)}
    expected = expected[(slice(None), *map(visible.get, remaining))]
    np.testing.assert_allclose(h.band("variation", **options), expected, atol=1e-12, strict=True)


def two_samples():
    h = hk.Hist(hk.Category(name="sample"), hk.Category(name="variation"), [0, 1, 2])
    h.fill("top", ["nominal", "nominal", "up"], [0, 1, 0], weight=[10, 2, 13])
    return h.fill("w", "nominal", [0, 1], weight=100)


def test_only_a_sample_with_nothing_at_all_takes_its_nominal():
    h, options = two_samples(), {"envelope": "up", "statistical": False}
    assert np.array(h.band(over="sample", **options)).tolist() == [[0, 2], [3, 0]]
    assert np.array((h * -1)["w", ...].band(**options)).tolist() == [[0, 0], [0, 0]]
    assert np.array(h.band(**options)).tolist() == [[[0, 2], [0, 0]], [[3, 0], [0, 0]]]
    h.fill("w", "up", [7])
    assert np.array(h.band(over="sample", **options)).tolist() == [[97, 102], [0, 0]]


def test_a_spoiled_member_spoils_its_bin():
    h = two_samples().fill("top", "a", [0], weight=np.nan)
    for method in ("envelope", "rms", "hessian"):
        sides = h.band(over="sample", **{method: [("a", "up")]})
        assert np.isnan(sides).tolist() == [[True, False]] * 2


def test_integer_variations_and_a_billion_bins():
    labels = hk.Category(range(1000))
    h = hk.Hist(labels, labels, hk.Regular(1000, 0, 1000)).fill([5, 7, 5], [1, 1, 900], [3, 3, 4])
    down, up = h.fill([7], [1], [3]).band(0, 5, over=1, hessian=[[7, 8]], statistical=False)
    assert down[3] == up[3] == up.sum() == 1
    with pytest.raises(ValueError, match="select some categories first"):
        hk.Hist(labels, *h.axes).band(0, 5)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"axis": "variation", "nominal": "central"}, KeyError, "no category 'central'"),
        ({"nominal": "central"}, TypeError, "about 'central' needs axis="),
        ({"envelope": ["pdf*"]}, KeyError, r"pattern 'pdf\*' matches none"),
        ({"hessian": [("up", "down")]}, KeyError, "no category 'down'"),
        ({"rms": ["up"]}, ValueError, "at least 2 members, not 1"),
        ({"envelope": [()]}, ValueError, "at least 1 member"),
        ({"axis": 2}, TypeError, "axis 2 has edges"),
        ({"over": 2}, TypeError, "axis 2 has edges"),
        ({"axis": 1, "over": 1}, ValueError, "given twice"),
    ],
)
def test_impossible_requests(options, error, message):
    with pytest.raises(error, match=message):
        two_samples().band(**options)
