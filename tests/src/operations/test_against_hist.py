"""The operations of an analysis agree with hist on random histograms."""

import numpy as np
import pytest

import histkit as hk

hist = pytest.importorskip("hist")


def random_axes(rng, name):
    """The same axis in both libraries."""
    n, flow = (
        int(rng.integers(2, 6)),
        dict(zip(("underflow", "overflow"), rng.random(2) < 0.7, strict=True)),
    )
    kind, arguments = [
        ("Regular", (n, 0.5, n + 0.5)),  # no entry on the last edge, which hist may include
        ("Integer", (0, n)),
        ("Variable", (np.cumsum(rng.uniform(0.2, 1, n + 1)),)),
    ][rng.integers(3)]
    options = {"name": name, **{end: bool(there) for end, there in flow.items()}}
    return [getattr(library, kind)(*arguments, **options) for library in (hk, hist.axis)]


@pytest.fixture(params=range(25))
def twins(request):
    """With the axes x, y and s in any order."""
    rng = np.random.default_rng(request.param)
    labels = rng.permutation(list("abcd")).tolist()
    samples = hk.Category(labels, name="s"), hist.axis.StrCategory(labels, name="s", growth=True)
    pairs = [random_axes(rng, "x"), random_axes(rng, "y"), samples]
    ours, theirs = zip(*(pairs[i] for i in rng.permutation(3)), strict=True)
    both = hk.Hist(*ours, exact=request.param % 5 == 0), hist.Hist(*theirs, storage="weight")
    for label in "cab":
        x, y = rng.integers(-1, 7, (2, 300))
        weight = rng.normal(1, 1, 300)
        both[0].fill(x=x, y=y, s=label, weight=weight)
        # With a single label, hist loses the whole fill if its first entry is dropped.
        both[1].fill(x=x, y=y, s=[label] * 300, weight=weight)
    return *both, rng


def assert_agree(ours, theirs):
    for read in ("values", "variances"):
        found, right = (getattr(h, read)(flow=True) for h in (ours, theirs))
        np.testing.assert_allclose(found, right, rtol=1e-11, atol=1e-11)
    for a, b in zip(ours.axes, theirs.axes, strict=True):
        assert list(a) == list(b) if a.name == "s" else np.allclose(a.edges, b.edges)


@pytest.mark.filterwarnings("ignore:List indexing")
def test_sums_and_labels(twins):
    ours, theirs, _ = twins
    for flow in (False, True):
        right = theirs.sum(flow=flow)
        assert ours.sum(flow=flow) == pytest.approx((right.value, right.variance))
    assert_agree(ours.sort(), theirs.sort("s"))
    for label, part in ours.split().items():
        assert_agree(part, theirs[{"s": label}])
    assert_agree(ours.group({"z": ["c", "a"]})[{"s": "z"}], theirs[{"s": "c"}] + theirs[{"s": "a"}])
    for label, part in ours.scale({"b": -0.3}).split().items():
        assert_agree(part, theirs[{"s": label}] * (-0.3 if label == "b" else 1))


def test_arrays(twins):
    ours, theirs, rng = twins
    for shape in (ours.shape, ours.values(flow=True).shape):
        array = rng.uniform(0.5, 2, shape)
        assert_agree(ours * array, theirs * array)
        assert_agree(ours / array, theirs / array)


def test_assignment(twins):
    ours, theirs, _ = twins
    ours[{"s": "d"}] = ours[{"s": "a"}] * 3
    theirs[{"s": "d"}] = (theirs[{"s": "a"}] * 3).view(flow=True)
    assert_agree(ours, theirs)


def test_uneven_rebinning(twins):
    ours, theirs, rng = twins
    edges = ours.axes["x"].edges
    cut = int(rng.integers(1, len(edges) - 1))
    groups, kept = [cut, len(edges) - 1 - cut], edges[[0, cut, -1]].tolist()
    right = theirs[{"x": hist.rebin(groups=groups)}]
    for step in (
        hk.rebin(groups=groups),
        hk.rebin(edges=kept),
        hist.rebin(groups=groups),
        hist.rebin(edges=kept),
        hist.rebin(hist.axis.Variable(kept)),
    ):
        assert_agree(ours[{"x": slice(None, None, step)}], right)


def test_lookup(twins):
    ours, theirs, rng = twins
    x, y = (rng.uniform(*ours.axes[name].edges[[0, -1]], 5) for name in "xy")
    bins = zip(
        *(np.searchsorted(theirs.axes[n].edges, v) - 1 for n, v in (("x", x), ("y", y))),
        strict=True,
    )
    right = [theirs[{"x": int(i), "y": int(j), "s": "a"}].value for i, j in bins]
    np.testing.assert_allclose(ours.lookup(x=x, y=y, s="a"), right, atol=1e-11)
