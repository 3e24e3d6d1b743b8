"""Exact sums: a bin is math.fsum of its weights, whatever the route."""

import math
import pickle
import subprocess
from fractions import Fraction

import h5py
import numpy as np
import pytest
from file_helpers import assert_holds, assert_identical, both_layouts, histkit, in_empty_folder  # noqa: F401

import histkit as hk

LARGEST = np.finfo(float).max


def fsum(terms):
    """math.fsum, also for sums that pass the largest double and for infinities of both signs."""
    if not np.all(np.isfinite(terms)):
        with np.errstate(invalid="ignore"):
            return np.sum(terms[~np.isfinite(terms)])
    try:
        return math.fsum(terms)
    except OverflowError:
        total = sum(map(Fraction, terms.tolist()))
        return (
            float(total) if abs(total) < 2**1024 - 2**970 else math.inf * (1 if total > 0 else -1)
        )


def exact_sums(size, cells, weight):
    """The counts and sumw2 of these entries, given their places in a flat array with flow."""
    order = np.argsort(cells, kind="stable")
    found, starts = np.unique(cells[order], return_index=True)
    groups = np.split(np.broadcast_to(weight, len(cells)).astype(float)[order], starts[1:])
    sums = np.zeros((2, size))
    with np.errstate(over="ignore", under="ignore"):
        sums[:, found] = [[fsum(w) for w in groups], [fsum(w * w) for w in groups]]
    return sums


def sums_in(h):
    return [h.values(True).ravel(), h.variances(True).ravel()]


def assert_exact(h, cells, weight):
    np.testing.assert_array_equal(sums_in(h), exact_sums(h.values(True).size, cells, weight))


def signs(rng, n):
    return rng.choice([-1.0, 1.0], n)


def cancelling(rng, n):
    half = rng.lognormal(0, 30, n // 2)
    return np.concatenate([half, -half])[rng.permutation(n)] * np.where(
        rng.random(n) < 0.01, 1e-40, 1
    )


def with_specials(rng, n):
    w = rng.normal(size=n)
    w[rng.integers(n, size=6)] = np.nan, np.inf, np.inf, -np.inf, LARGEST, -LARGEST
    return w


WEIGHTS = {
    "log-normal": lambda rng, n: signs(rng, n) * rng.lognormal(0, 2, n),
    "float32": lambda rng, n: (signs(rng, n) * rng.lognormal(0, 2, n)).astype("f4"),
    "any float32": lambda rng, n: (signs(rng, n) * 2.0 ** rng.uniform(-149, 127, n)).astype("f4"),
    "ties": lambda rng, n: rng.choice([1, -1, 2.0**-53, 2.0**-52, -(2.0**-54), 2.0**-200, 0], n),
    "cancelling": cancelling,
    "any double": lambda rng, n: (
        signs(rng, n) * np.ldexp(rng.uniform(0.5, 1, n), rng.integers(-1074, 1000, n))
    ),
    "subnormal": lambda rng, n: rng.integers(-(2**30), 2**30, n) * 5e-324,
    "tiny squares": lambda rng, n: rng.normal(size=n) * 1e-160,
    "specials": with_specials,
    "integers": lambda rng, n: rng.integers(-(2**62), 2**62, n),
}


@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize(("nbins", "n"), [(50, 300), (12, 70_000)])
def test_any_weights(fill, kind, nbins, n):
    rng = np.random.default_rng(n)
    x, w = rng.integers(-1, nbins + 1, n), WEIGHTS[kind](rng, n)
    h = fill(hk.Hist(hk.Regular(nbins, 0, nbins), exact=True), x + 0.5, weight=w)
    assert_exact(h, x + 1, w)
    assert (h.exact, h.nentries, h.nfills) == (True, np.sum((x >= 0) & (x < nbins)), n)


@pytest.fixture(scope="module", params=[(100, 1), (100, 2), (5000, 2), (300_000, 2)], ids=str)
def long_fill(request):
    """An axis, the arguments of a fill, and the sums that every engine must give."""
    nbins, threads = request.param
    rng = np.random.default_rng(0)
    x = rng.integers(min(nbins, 2000), size=600_000) * max(1, nbins // 2000)
    x[:200_000] = 7  # a hot bin
    w = rng.lognormal(0, 2, 600_000)
    arguments = {"x": x + 0.5, "weight": w, "threads": threads}
    return hk.Regular(nbins, 0, nbins, name="x"), arguments, exact_sums(nbins + 2, x + 1, w)


def test_any_size_and_threads(fill, long_fill):
    axis, arguments, sums = long_fill
    np.testing.assert_array_equal(sums_in(fill(hk.Hist(axis, exact=True), **arguments)), sums)


@pytest.mark.parametrize("weight", [None, 0.1])
def test_no_weight_or_one_for_all(fill, weight):
    x = np.random.default_rng(0).integers(3, size=70_000)
    h = fill(hk.Hist(hk.Integer(0, 3), exact=True), x, weight=weight)
    assert_exact(h, x + 1, weight or 1)


def test_masks_jagged_columns_categories_and_several_weights(fill):
    rng = np.random.default_rng(1)
    counts = rng.poisson(3, 20_000)
    offsets, n = np.append(0, np.cumsum(counts)), counts.sum()
    x, labels = rng.uniform(-1, 4, n), rng.integers(3, size=n)
    w, keep = rng.lognormal(0, 9, (len(counts), 2)), rng.uniform(size=len(counts)) < 0.6
    h = hk.Hist(hk.Category([2, 1, 0]), hk.Regular(4, 0, 4, flow=False), hk.Category(), exact=True)
    fill(h, hk.Jagged(labels, offsets), hk.Jagged(x, offsets), ["up", "down"], weight=w, mask=keep)
    kept = np.repeat(keep, counts) & (x >= 0)
    cells = (((2 - labels) * 4 + x.astype(int))[kept, None] * 2 + [0, 1]).ravel()
    assert_exact(h, cells, np.repeat(w, counts, 0)[kept].ravel())


@pytest.mark.parametrize("nbins", [3, 300_000])
def test_a_range_that_changes_from_fill_to_fill(fill, nbins):
    rng, h = np.random.default_rng(2), hk.Hist(hk.Regular(nbins, 0, nbins), exact=True)
    weights = [rng.normal(size=30) * scale for scale in (1, 1e-30, 1e30, 1e-60, 1)]
    weights.append(-weights[2])
    for i, w in enumerate(weights):
        fill(h, np.arange(30) % 3, weight=w)
        if i == 1:
            assert h.nfills == 60
    assert_exact(h, np.arange(180) % 3 + 1, np.concatenate(weights))


def parts_of(kind, n_parts):
    rng = np.random.default_rng(3)
    x, labels, w = rng.integers(-1, 5, 600), rng.integers(2, size=600), WEIGHTS[kind](rng, 600)
    parts = [
        hk.Hist(hk.Regular(4, 0, 4), hk.Category([0, 1]), exact=True).fill(
            x[i], labels[i], weight=w[i]
        )
        for i in np.array_split(np.random.default_rng(n_parts).permutation(600), n_parts)
    ]
    return parts, x + 1, labels, w


@pytest.mark.parametrize("kind", WEIGHTS)
def test_operations_that_add_stay_exact(kind):
    parts, x, labels, w = parts_of(kind, 5)
    h = hk.merge(pickle.loads(pickle.dumps(part)) for part in parts)
    assert_identical(h, parts_of(kind, 1)[0][0])
    assert_exact(h, x * 2 + labels, w)
    assert_exact(h.project(0), x, w)
    assert_exact(h[:: hk.rebin(2), sum], (x + 1) // 2, w)
    np.testing.assert_equal(h.integral(flow=True), fsum(w.astype(float)))
    np.testing.assert_equal(
        h.cumulative()[-1, 0], fsum(w[(x > 0) & (x < 5) & (labels == 0)].astype(float))
    )
    if kind != "specials":
        assert np.array_equal((h - hk.merge(parts[1:])).values(), parts[0].values())


@both_layouts
@pytest.mark.parametrize("kind", WEIGHTS)
def test_any_split_merges_to_the_same_file(layout, kind):
    for n in (1, 7):
        for i, part in enumerate(parts_of(kind, n)[0]):
            part.save(f"{n}-{i}.h5", "h", format=("fhist", "uhi")[i % 2])
        hk.merge_files(f"{n}.h5", [f"{n}-{i}.h5" for i in range(n)], jobs=1 + n // 7, format=layout)
    subprocess.run(["cmp", "1.h5", "7.h5"], check=True)
    h = parts_of(kind, 1)[0][0]
    assert_holds("7.h5", {"h": h})
    with h5py.File("7.h5") as file:
        rounded = file["h/weights"][...].T if layout == "fhist" else file["h/storage/values"][1:-1]
        np.testing.assert_array_equal(rounded, h.values())


@both_layouts
def test_large_and_vast_files(layout):
    rng = np.random.default_rng(4)
    x, w = rng.uniform(size=90_000), rng.lognormal(0, 2, 90_000)
    vast = hk.Hist(hk.Category(range(50_000)), hk.Category(range(50_000)), [0, 1], exact=True)
    hists = {
        "large": hk.Hist(hk.Regular(30_000, 0, 1), exact=True).fill(x, weight=w),
        "vast": vast.fill(9, 7, x, weight=w).fill(2, 3, x, weight=-w),
        "empty": hk.Hist([0, 1], exact=True),
    }
    hk.save("f.h5", hists, format=layout)
    assert_holds("f.h5", hists)


@both_layouts
def test_a_sum_beyond_the_largest_double_can_come_back(layout):
    h = hk.Hist([0, 1], exact=True).fill(0.5, weight=[LARGEST, LARGEST, 1.0])
    h.save("f.h5", "h", format=layout)
    assert h[0] == np.inf
    assert hk.load("f.h5", "h").fill(0.5, weight=[-LARGEST, -LARGEST])[0] == 1


def test_the_others_start_from_the_rounded_values():
    h = parts_of("log-normal", 1)[0][0]
    plain = hk.Hist(h, exact=False)
    for operate in (
        lambda g: g * 0.3,
        lambda g: g / 3,
        lambda g: g / g.cumulative(),
    ):
        result = operate(h)
        assert result.exact
        assert np.allclose(result.values(), operate(plain).values(), rtol=1e-13)
    assert_identical(h * 0.3, hk.Hist(plain * 0.3, exact=True))
    assert h.normalize().integral() == pytest.approx(1)
    assert h.mean() == pytest.approx(plain.mean())
    assert np.allclose(h.profile(1).values(), plain.profile(1).values(), rtol=1e-13)
    h[0, 0] = 1e-300, 0
    assert h.fill(0.5, 0, weight=[1e100, -1e100])[0, 0] == 1e-300


def test_exact_and_plain_do_not_merge():
    exact, plain = hk.Hist([0, 1], exact=True).fill(0.5), hk.Hist([0, 1]).fill(0.5)
    with pytest.raises(ValueError, match="a plain histogram does not add to an exact histogram"):
        exact + plain
    assert (exact + hk.Hist(plain, exact=True))[0] == (hk.Hist(exact, exact=False) + plain)[0] == 2
    assert hk.Hist(exact).exact
    assert repr(exact).startswith("Hist(Regular(1, 0.0, 1.0), exact=True)")


def test_the_command():
    rng = np.random.default_rng(5)
    x, w = rng.integers(4, size=5000), rng.lognormal(0, 9, 5000)
    with h5py.File("in.h5", "w") as file:
        file["x"], file["w"] = x, w
    for part in range(3):
        histkit(
            "fill",
            "--exact",
            "--axis=x:4:0:4",
            "--weight=w",
            f"--part={part}/3",
            "in.h5",
            part,
            "h",
        )
    histkit("merge", "sum.h5", 2, 0, 1)
    assert_exact(hk.load("sum.h5", "h"), x + 1, w)


@pytest.mark.parametrize("devices", ["cpu", pytest.param("mixed", marks=pytest.mark.gpu)])
def test_real_events_in_1_7_and_50_jobs(data, devices):
    with h5py.File(data / "cms_ttbar.h5") as file:
        e = {name: column[...] for name, column in file["events"].items()}
    jets = np.split(e["Jet_pt"], e["Jet_offsets"][1:-1])
    weights = e["genWeight"][:, None].astype(float) * e["LHEScaleWeight"].reshape(len(jets), 9) / 3
    rng = np.random.default_rng(6)
    for n in (1, 7, 50):
        for job, events in enumerate(np.array_split(rng.permutation(len(jets)), n)):
            fill = hk.Hist.fill_gpu if devices == "mixed" and job % 2 else hk.Hist.fill
            offsets = np.cumsum([0, *(len(jets[i]) for i in events)])
            columns = {
                "jets": hk.Jagged(np.concatenate([jets[i] for i in events]), offsets),
                "met": e["MET_pt"][events],
            }
            axes = hk.Regular(20, 0, 200), hk.Category(range(9))
            hk.save(
                f"{n}-{job}.h5",
                {
                    name: fill(hk.Hist(*axes, exact=True), x, range(9), weight=weights[events])
                    for name, x in columns.items()
                },
            )
        histkit("merge", f"{n}.h5", *(f"{n}-{job}.h5" for job in rng.permutation(n)))
    for n in (7, 50):
        subprocess.run(["cmp", "1.h5", f"{n}.h5"], check=True)
    assert hk.load("50.h5", "met").integral(flow=True) == math.fsum(weights.ravel())


def test_parts_made_from_a_histogram_can_be_added_back_for_ever():
    h = hk.Hist(hk.Category(), [0, 1], exact=True).fill("a", [0], weight=0.1)
    for _ in range(1300):  # more than the doublings that the sums have room for
        h += h.copy().reset().fill("a", [0], weight=0.1)
        h["b", :] = h["a", :]
    assert h.values().tolist() == [[math.fsum([0.1] * 1301)]] * 2


def test_overlapping_regions_add_up_exactly(fill):
    regions = hk.Masks({str(i): np.array([True]) for i in range(64)})
    for weight in 2.0 ** np.arange(32):  # one of them lies just below the top of a digit
        h = hk.Hist([0, 1], hk.Category(), exact=True)
        fill(h, np.array([0.5]), regions, weight=np.array([weight]))
        total = h.project(0)
        assert (total.values()[0], total.variances()[0]) == (64 * weight, 64 * weight**2)
