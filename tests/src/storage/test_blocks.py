"""Category axes cost only what is filled, and that shows in nothing but time and memory."""

import itertools
import os
import pickle
import subprocess
import sys

import h5py
import numpy as np
import pytest
from file_helpers import (
    assert_holds,
    assert_identical,
    both_layouts,
    histkit,
    in_empty_folder,  # noqa: F401
)

import histkit as hk

SAMPLES, VARIATIONS = [f"s{i}" for i in range(1000)], range(2000)


def vast(seed=0, pairs=40):
    """A billion bins, of which a few blocks are filled."""
    h = hk.Hist(
        hk.Category(SAMPLES, name="sample"),
        hk.Regular(500, 0, 1, name="x"),
        hk.Category(VARIATIONS, name="variation"),
        title="vast",
    )
    rng = np.random.default_rng(seed)
    for s, v in zip(rng.integers(10, size=pairs), rng.integers(2000, size=pairs), strict=True):
        h.fill(SAMPLES[s * 100], rng.uniform(-0.1, 1.1, 300), v, weight=rng.integers(1, 9, 300))
    return h


def test_operations_on_a_billion_bins():
    a, b = vast(1), vast(2)
    total = a + b
    assert total.nfills == 24_000
    assert total.integral(flow=True) == a.integral(flow=True) + b.integral(flow=True)
    assert total["s100", :, :] == a["s100", :, :] + b["s100", :, :]
    assert total["s1", :, :].integral(flow=True) == 0
    assert total.project("x") == a.project("x") + b.project("x")
    assert (total * 2).rebin(5).transpose().integral() == 2 * total.integral()
    assert (total - b).project("sample").values().tolist() == a.project("sample").values().tolist()
    assert total.normalize().integral() == pytest.approx(1)
    assert total.cumulative()[sum, -1, sum] == total.integral()
    assert total != a
    assert_identical(pickle.loads(pickle.dumps(total)), total)
    assert "projection on" in str(total)
    assert total.reset().integral(flow=True) == 0


def test_a_dense_array_of_them_is_refused():
    h = vast()
    for ask in (h.values, h.counts, h.to_numpy, lambda: h / h):
        with pytest.raises(ValueError, match=r"limit of 268435456 .*: select some categories"):
            ask()
    assert_identical(h, vast())


def test_the_limit_over_all_categories():
    axes = [hk.Category(range(n)) for n in (1 << 16, 1 << 16, 1 << 16)]
    h = hk.Hist(*axes).fill(5, 6, 7)
    with pytest.raises(ValueError, match=r"limit of 2\^48"):
        h.fill(-1, 0, 0)
    assert (h.nbins, h[5, 6, 7], h.integral()) == ((1 << 16,) * 3, 1, 1)


@both_layouts
def test_files_of_a_billion_bins(layout):
    a, b = vast(1), vast(2)
    a.save("a.h5", "h", format=layout)
    b.save("b.h5", "h")
    assert_holds("a.h5", {"h": a})
    histkit("merge", "-j2", f"--format={layout}", "sum.h5", "a.h5", "b.h5")
    assert_holds("sum.h5", {"h": a + b})
    assert os.path.getsize("sum.h5") < 1.3 * 80 * 502 * 16
    with h5py.File("b.h5") as file:
        assert file["h"].attrs["histkit_format"] == 11
        assert "weights" not in file["h"]


@both_layouts
@pytest.mark.parametrize("nbins", [1, 25, 3000])
def test_empty_blocks_take_little_room_in_a_dense_file(layout, nbins):
    n = 2_000_000 // (nbins + 2) // 100
    h = hk.Hist(hk.Category(range(100)), hk.Category(range(n)), hk.Regular(nbins, 0, 1))
    rng = np.random.default_rng(0)
    for _ in range(5):
        h.fill(rng.integers(100), rng.integers(n), rng.uniform(-0.1, 1.1, 1000))
    h.save("f.h5", "h", format=layout)
    assert_holds("f.h5", {"h": h})
    assert os.path.getsize("f.h5") < 1_000_000
    with h5py.File("f.h5") as file:
        if layout == "fhist":
            assert np.array_equal(file["h/weights"][...].T, h.values())
        else:
            assert np.array_equal(file["h/storage/values"], h.values(flow=True))


@pytest.mark.parametrize("fault", ["outside", "twice"])
def test_wrong_keys_in_a_file_are_refused(fault):
    vast().save("f.h5", "h")
    with h5py.File("f.h5", "a") as file:
        keys = file["h/block_keys"]
        keys[3] = [0, 2000] if fault == "outside" else keys[2]
    with pytest.raises(OSError, match=f"block 3 .*{fault}"):
        hk.load("f.h5")


def test_the_order_of_filling_shows_nowhere():
    rng = np.random.default_rng(0)
    fills = [(i // 5, rng.normal(size=50), i % 5, rng.normal(size=50)) for i in range(0, 25, 2)]
    hists = []
    for order in (fills, fills[::-1]):
        h = hk.Hist(hk.Category(range(5)), hk.Regular(7, -2, 2), hk.Category(range(5)))
        h.fill(len(hists), [0], 1, mask=[False])  # an empty block
        for *coords, weight in order:
            h.fill(*coords, weight=weight)
        h.save(f"{len(hists)}.h5", "h")
        hists.append(h)
    a, b = hists
    assert_identical(a, b)
    assert_identical(a.project(1), b.project(1))
    assert a.integral() == b.integral()
    subprocess.run(["cmp", "0.h5", "1.h5"], check=True)


LABELS = {
    "consecutive": np.arange(40),
    "close": np.arange(40) * 3 - 50,
    "far apart": np.append(np.arange(38) * 10**15, [-(2**63), 2**63 - 1]),
}


@pytest.fixture(scope="module", params=itertools.product([700, 600_000], [1, 2]), ids=str)
def apart(request):
    """Two fills, whose second category is a column or one label, and the counts they must give."""
    n, n_columns = request.param
    rng, fills, expected = np.random.default_rng(n), [], np.zeros((40, 20, 40, 3))
    for names in (["b", "a", "c"], ["c", "b", "a"]):
        i, x = rng.integers(40, size=n), rng.integers(20, size=n)
        j = (i + rng.integers(3, size=n)) % 40 if n_columns == 2 else 17
        weights, keep = rng.integers(1, 5, (n, 3)).astype(float), rng.uniform(size=n) < 0.7
        fills.append((i, x + 0.5, j, names, weights, keep))
        for k, name in enumerate(names):
            np.add.at(expected, (i, x, j, "abc".index(name)), weights[:, k] * keep)
    return fills, expected


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_columns_of_categories_reach_blocks_that_lie_apart(fill, labels, apart):
    fills, expected = apart[0], apart[1].copy()
    h = hk.Hist(hk.Category(labels), hk.Regular(20, 0, 20), hk.Category(labels), hk.Category())
    for i in (31, 2, 17):
        fill(h, labels[i], 0.5, labels[i], "a")
        expected[i, 0, i, 0] += 1
    for i, x, j, names, weights, keep in fills:
        fill(h, np.where(keep, labels[i], 12345), x, labels[j], names, weight=weights, mask=keep)
    assert np.array_equal(h.values(), expected)


def test_more_combinations_than_one_axis_may_have(fill):
    i, j = np.divmod(np.random.default_rng(0).permutation(700 * 700)[:300_000], 700)
    h = fill(hk.Hist(hk.Category(range(700)), hk.Category(range(700))), i, j)
    expected = np.zeros((700, 700))
    expected[i, j] = 1
    assert np.array_equal(h.values(), expected)


def test_labels_that_change_from_fill_to_fill(fill):
    rng, expected = np.random.default_rng(0), np.zeros(12)
    h = hk.Hist(hk.Category(range(12)), [0, 1])
    for i in range(60):
        labels = rng.choice(12, rng.integers(1, 12), replace=False)
        fill(h, labels, 0.5)
        expected[labels] += 1
        if i % 25 == 0:
            assert h.values()[:, 0].tolist() == expected.tolist()
    assert h.values()[:, 0].tolist() == expected.tolist()


def test_memory_follows_the_filled_blocks():
    code = """
import histkit as hk, numpy as np
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096
h = hk.Hist(hk.Category(dtype=int), hk.Category(dtype=int), hk.Regular(998, 0, 1))
i, j = np.divmod(np.random.default_rng(0).permutation(10**6)[:4000], 1000)
before = resident()
h.fill(i, j, 0.5)
print((resident() - before) / (4000 * 1000 * 16))"""
    assert float(subprocess.check_output([sys.executable, "-c", code])) < 1.3


def test_packed_bytes_are_checked():
    state = vast(pairs=2).__getstate__()
    packed = state["packed"]
    for damaged in (packed[:-1], packed + b"0", packed[:50], b"x" + packed[1:], b""):
        with pytest.raises(OSError, match="packed"):
            hk.Hist.__new__(hk.Hist).__setstate__({**state, "packed": damaged})


def test_empty_combinations_cost_nothing():
    """Dense, these bins would take 1.6 TB."""
    h = hk.Hist(*(hk.Category(range(n)) for n in (1000, 1000, 100)), hk.Regular(998, 0, 1))
    h.fill([1, 900], [2, 800], [3, 70], [0.5, 9], weight=[2, 3])
    h[hk.loc(1), ...] *= 2
    results = [
        h.scale({900: 2}, 0),
        h.group({-1: [1, 900]}, 0).sort(0),
        h.fold_flow(),
        h * h,
        h / np.full((1000, 1, 1), 2),
        h.split(2)[70],
    ]
    assert [one.sum(flow=True).value for one in results] == [10, 7, 7, 25, 3.5, 3]
    assert h.lookup([1, 5], 2, 3, 0.5).tolist() == [4, 0]


def test_a_category_axis_with_no_labels_yet():
    h = hk.Hist(hk.Category(), range(5))
    assert h[...] == h.cumulative() == h.transpose().transpose() == h
    assert (h.rebin(2).nbins, h.project(1).integral(), h.profile(0).nbins) == ((0, 2), 0, 0)
