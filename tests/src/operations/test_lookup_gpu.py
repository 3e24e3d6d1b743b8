"""Looking up on a GPU, held to the same lookup on the CPU."""

import numpy as np
import pytest
from histograms import scattered

import histkit as hk

pytestmark = pytest.mark.gpu


def table(**options):
    return scattered(
        hk.Variable([20, 30, 50, 200], name="pt"),
        hk.Category([5, 0, 4], name="flavour"),
        hk.Regular(4, -2, 2, name="eta", underflow=False),
        hk.Category(["up", "down"], name="shift"),
        **options,
    )


def points(n, real="f8", integer="i8"):
    rng = np.random.default_rng(n)
    pt, eta = rng.integers(0, 25, n) * 10.0, rng.integers(-6, 7, n) / 2
    if real[0] == "f":
        pt[3::50], pt[4::50], eta[5::50] = np.nan, np.inf, -np.inf
    return pt.astype(real), rng.choice([0, 4, 5, 1], n).astype(integer), eta.astype(real)


def assert_same(cp, found, expected):
    assert isinstance(found, hk.DeviceCounts)
    np.testing.assert_array_equal(cp.asarray(found).get(), expected, strict=True)


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"overflow": True}])
@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize("types", [("f8", "i8"), ("f4", "i4"), ("f2", "u1"), ("i4", "f4")])
def test_columns(cp, options, clamp, types):
    h = table(**options)
    for n, step in [(0, 1), (1, 1), (257, -2), (20_001, 1)]:
        columns = points(n, *types)
        found = h.lookup(*(cp.asarray(x)[::step] for x in columns), "down", clamp=clamp)
        assert_same(cp, found, h.lookup(*(x[::step] for x in columns), "down", clamp=clamp))


@pytest.mark.parametrize(
    "axis",
    [
        hk.Regular(1000, 0.1, 3.1),
        hk.Log(1000, 1e-3, 3),
        hk.Variable([-np.inf, 0, 1e-12, 2e-12, 1, np.inf]),
        hk.Regular(100_000, -3, 3),
    ],
    ids=["regular", "log", "crowded", "large"],
)
def test_the_edges_decide(cp, axis):
    h, edges = hk.Hist(axis), np.asarray(axis.edges)
    h[...] = np.arange(len(axis))
    near = [edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)]
    x = np.concatenate([*near, np.random.default_rng(0).normal(size=2_000_000)])
    for clamp in (False, True):
        assert_same(cp, h.lookup(cp.asarray(x), clamp=clamp), h.lookup(x, clamp=clamp))


def test_single_values_and_host_columns(cp):
    h, (pt, flavour, eta) = table(), points(500)
    for rest in [
        (4, 0.5, "up"),
        (1, 0.5, "up"),
        (4, 9, "up"),
        (4, None, "up"),
        (4, 0.5, "sideways"),
        (flavour[::-1], eta.tolist(), "down"),
        (np.ma.masked_equal(flavour, 4), 0, "down"),
    ]:
        assert_same(cp, h.lookup(cp.asarray(pt), *rest), h.lookup(pt, *rest))
    pt, eta = pt.reshape(-1, 4).T, eta.reshape(4, -1)
    assert_same(cp, h.lookup(cp.asarray(pt), 0, cp.asarray(eta), "up"), h.lookup(pt, 0, eta, "up"))


def test_it_sees_the_latest_fill_and_a_profiles_means(cp):
    x = cp.asarray([0.5, 1.5, 0.5])
    h, p = hk.Hist([0, 1, 2]), hk.Profile([0, 1, 2]).fill(x, value=cp.asarray([1, 5, 3]))
    for times in (1, 2):
        assert_same(cp, h.fill(x).lookup(x), np.array([2.0, 1, 2]) * times)
    assert_same(cp, p.lookup(x), np.array([2.0, 5, 2]))


@pytest.mark.parametrize("mean", [0.01, 3, 700])
@pytest.mark.parametrize("offsets_on_gpu", [False, True])
def test_jagged(cp, mean, offsets_on_gpu):
    h, offsets = table(), np.cumsum([7, *np.random.default_rng(1).poisson(mean, 900)], dtype="i4")
    (pt, flavour, _), eta = points(offsets[-1] - 7), points(900)[2]
    expected = h.lookup(hk.Jagged(pt, offsets), hk.Jagged(flavour, offsets), eta, "up")
    offsets = cp.asarray(offsets) if offsets_on_gpu else offsets
    lists = [hk.Jagged(cp.asarray(x), offsets) for x in (pt, flavour)]
    found = h.lookup(*lists, cp.asarray(eta), "up")
    assert found.offsets is offsets
    assert_same(cp, found.contents, expected.contents)


def test_a_fill_takes_the_result_as_its_weight(cp):
    sf, pt = hk.Hist([0, 1, 2]).fill([0, 1, 1]), hk.Jagged(cp.asarray([0, 1, 1.5]), [0, 1, 3])
    assert hk.Hist([0, 2]).fill(pt, weight=sf.lookup(pt)).values().tolist() == [5]


def test_pytorch(cp):
    torch, h, columns = pytest.importorskip("torch"), table(), points(100, "f4")
    tensors = [torch.tensor(x, device="cuda") for x in columns]
    found = torch.from_dlpack(h.lookup(tensors[0].requires_grad_(), *tensors[1:], "up"))
    np.testing.assert_array_equal(found.cpu(), h.lookup(*columns, "up"))


def test_awkward(cp):
    ak, h = pytest.importorskip("awkward"), table()
    pt, eta = ak.Array([[25.0, 40], [], [900]]), np.array([0.5, 0, -1])
    found = h.lookup(ak.to_backend(pt, "cuda"), 5, cp.asarray(eta), "up", clamp=True)
    assert ak.backend(found) == "cuda"
    assert ak.to_backend(found, "cpu").tolist() == h.lookup(pt, 5, eta, "up", clamp=True).tolist()


def test_mistakes(cp):
    h, x = table(), cp.ones(3)
    for pt, eta, message in [
        (x, x[:2], "one shape"),
        (hk.Jagged(x, [0, 1, 3]), x, "3 elements, not 2"),
        (hk.Jagged(x, [0, 2]), 0, "must span the 3 entries"),
        (hk.Jagged(x, cp.asarray([0, 4, 3])), 0, "must not fall"),
        (hk.Jagged(x, [0, 1, 3]), hk.Jagged(x, [0, 2, 3]), "lengths of their lists"),
    ]:
        with pytest.raises(ValueError, match=message):
            h.lookup(pt, 0, eta, "up")
