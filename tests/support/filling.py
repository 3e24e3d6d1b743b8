"""Ways to run one fill, and a NumPy statement of what it must give."""

import math

import numpy as np
import pytest

import histkit as hk

CPU_PATHS = ["reference", "portable", "avx2", "avx512"]
GPU_ENGINES = [pytest.param(name, marks=pytest.mark.gpu) for name in ("gpu-host", "gpu-device")]
ENGINES = CPU_PATHS + GPU_ENGINES
X = hk.Regular(25, -2, 2, name="x")


def to_device(value):
    """The same values in device memory, a matrix in the same order."""
    cupy = pytest.importorskip("cupy")
    if isinstance(value, hk.Jagged):
        return hk.Jagged(to_device(value.contents), to_device(value.offsets))
    if isinstance(value, hk.Masks | hk.Weights):
        return value._map(to_device)
    if isinstance(value, list) and value and isinstance(value[0], np.ndarray | hk.Jagged):
        return [to_device(item) for item in value]
    plain = type(value) is np.ndarray and value.dtype.kind in "fiub" and value.dtype.isnative
    return cupy.asarray(value) if plain and value.itemsize <= 8 else value


def filler(engine, monkeypatch):
    """A function like Hist.fill that uses this engine."""
    if engine == "gpu-host":
        return hk.Hist.fill_gpu
    if engine == "gpu-device":
        return lambda h, *args, **named: h.fill_gpu(
            *map(to_device, args), **{name: to_device(value) for name, value in named.items()}
        )
    monkeypatch.setenv("HISTKIT_CPU", engine)
    try:
        hk.Hist([0, 1]).fill([])
    except ValueError:
        pytest.skip(f"this CPU has no {engine}")
    return hk.Hist.fill


def exact_sums(cells, values, size):
    """Sums by cell in extended precision."""
    sums = np.zeros(size, np.longdouble)
    np.add.at(sums, cells, values.astype(np.longdouble))
    return sums


def check_of_entries(like, coords, weight=None):
    """A function that asserts that a histogram with the axes of `like` holds just these entries.

    It must do so exactly, or for weights within the accuracy rule. Finding the right sums takes far
    longer than a fill, so a test with many entries shares this function among the engines.
    """
    indices, visible, kept = [], True, np.ones(len(coords[0]), bool)
    for axis, given in zip(like.axes, coords, strict=True):
        x = np.asarray(given).astype(np.float64)
        index = np.searchsorted(axis.edges, x, side="right")
        indices.append(np.clip(index, 1, len(axis)) if like.overflow else index)
        kept &= ~(like.overflow & np.isnan(x))
        visible &= kept & (indices[-1] >= 1) & (indices[-1] <= len(axis))
    shape = like.values(flow=True).shape
    cells = np.ravel_multi_index(indices, shape)[kept]
    n = np.bincount(cells, minlength=math.prod(shape))
    right_and_allowed = [(n, 0), (n, 0)]
    if weight is not None:
        w = np.broadcast_to(weight, len(kept)).astype(np.float64)[kept]
        bound = np.maximum(1e-12, n * 2.0**-53)
        right_and_allowed = [
            (exact_sums(cells, terms, n.size), bound * np.bincount(cells, abs(terms), n.size))
            for terms in (w, w * w)
        ]

    def check(h):
        assert (h.nentries, h.nfills) == (visible.sum(), len(kept))
        sums = h.values(flow=True), h.variances(flow=True)
        for found, (right, allowed) in zip(sums, right_and_allowed, strict=True):
            close = abs(found.ravel() - right) <= allowed
            assert close.all(), f"cells {np.flatnonzero(~close)[:5]} are off"

    return check


def assert_filled(h, coords, weight=None):
    """That h holds just these entries: exactly, or for weights within the accuracy rule."""
    check_of_entries(h, coords, weight)(h)


def bins_of(h, **categories):
    """The bins of one category, as a flat list of counts and sumw2."""
    part = h[{name: hk.loc(category) for name, category in categories.items()}]
    return [*part.values(flow=True), *part.variances(flow=True)]


def bins_of_a_fill(x, weight=None, axis=X):
    """What `bins_of` must give for these entries."""
    h = hk.Hist(axis).fill(x, weight=weight)
    return pytest.approx([*h.values(flow=True), *h.variances(flow=True)], rel=1e-11, abs=1e-9)


def events(n, seed=0):
    """Offsets, object values, event weights, and each object's event."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(2, n) * (rng.random(n) < 0.7)
    offsets = np.concatenate([[0], counts.cumsum()])
    return offsets, rng.normal(size=offsets[-1]), rng.normal(size=n), np.arange(n).repeat(counts)


def around(edges, dtype):
    """Each edge, its neighbours in this type, and the values that trouble arithmetic."""
    info = np.finfo(dtype)
    special = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, info.max, info.min, info.tiny]
    with np.errstate(over="ignore"):
        x = np.concatenate([edges, special]).astype(dtype)
        return np.concatenate([x, np.nextafter(x, dtype(-np.inf)), np.nextafter(x, dtype(np.inf))])
