"""Filling and merging over Dask."""

import gc
import importlib

import numpy as np
import pytest
from file_helpers import assert_identical

import histkit as hk

da = pytest.importorskip("dask.array")
dask = pytest.importorskip("dask")
hkd = importlib.import_module("histkit.dask")

rng = np.random.default_rng(7)
X, Y = rng.normal(size=(2, 1000))
# Whole numbers, so that the order of the sums does not matter.
W = rng.integers(-3, 9, size=(1000, 3)).astype(float)
RUN = np.repeat([3, 1, 7, 2], 250)


def plane():
    return hk.Hist(hk.Regular(5, -1, 1, name="x"), hk.Regular(3, -1, 1, name="y"), title="t")


def lazy(array, chunks=100):
    return da.from_array(array, chunks=chunks)


def test_chunks_of_any_size_beside_plain_arrays():
    h = plane().fill(0, 0)
    result = hkd.fill(h, lazy(X, 37), y=list(Y), weight=lazy(W[:, 0], 400), mask=X > Y)
    assert h.nfills == 1
    expected = h.copy().fill(X, Y, weight=W[:, 0], mask=X > Y)
    h.reset()
    assert_identical(result.compute(), expected)
    assert_identical(result.compute(), expected)


def test_mappings_scalars_and_masked_arrays():
    hidden = np.ma.masked_greater(X, 0.5)
    result = hkd.fill(plane(), {"x": lazy(hidden), "y": 0.5}, weight=lazy(W).max()).compute()
    assert_identical(result, plane().fill(hidden, 0.5, weight=W.max()))


@pytest.mark.parametrize("labels", [["nominal", "up", "down"], [0, 1, -1]])
@pytest.mark.parametrize("weight", [lazy(W, (300, 2)), [lazy(column) for column in W.T]])
def test_several_weights(labels, weight):
    h = hk.Hist(hk.Regular(5, -1, 1), hk.Category(labels), hk.Category())
    result = hkd.fill(h, lazy(X), labels, "ttbar", weight=weight).compute()
    assert_identical(result, h.fill(X, labels, "ttbar", weight=W))


def test_arrays_of_unknown_length():
    x, y = lazy(X), lazy(Y)
    result = hkd.fill(plane(), x[x > 0], y[x > 0]).compute()
    assert_identical(result, plane().fill(X, Y, mask=X > 0))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        hkd.fill(plane(), x[x > 0], Y)
    with pytest.raises(ValueError, match="lengths differ"):
        hkd.fill(plane(), x[x > 0], y[y > 0]).compute()


def test_mistakes():
    with pytest.raises(ValueError, match="axis 0 has 1000, axis 1 has 100"):
        hkd.fill(plane(), lazy(X), list(Y[:100]))
    with pytest.raises(TypeError, match="no array"):
        hkd.fill(plane(), 1, 2)
    with pytest.raises(TypeError, match="cut into chunks"):
        hkd.fill(plane(), lazy(X), dask.delayed(Y[:100]))
    with pytest.raises(ValueError, match="offsets"):
        hkd.fill(plane(), lazy(X), lazy(Y), offsets=[0, 1000])
    with pytest.raises(ValueError, match="no histograms"):
        hkd.merge([])
    with pytest.raises(ValueError, match="split_every"):
        hkd.merge([plane()], split_every=1)


def test_the_merge_is_a_tree():
    total = hkd.merge([plane().fill(0, 0) for _ in range(8)], split_every=2)
    assert len(total.dask) == 4 + 2 + 1
    assert total.compute().nentries == 8


def check_persisted_values_are_kept(client, h):
    """The caller keeps only the fill, so the fill must hold the futures that it needs."""
    pandas, frames = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    table = frames.from_pandas(pandas.DataFrame({"y": Y, "run": RUN}), npartitions=3)
    before = set(client.futures)
    fills = [
        hkd.fill(
            h, lazy(Y).persist() * 1, lazy(RUN).min().persist(), weight=lazy(W).max().persist()
        ),
        hkd.fill(h, table.y.persist(), table.run.min().persist(), weight=W.max()),
    ]
    gc.collect()
    # Two columns of 10 and 3 chunks, and three single values.
    assert sum(client.refcount[key] > 0 for key in set(client.futures) - before) == 16
    for fill in fills:
        assert fill.compute() == h.copy().fill(Y, 1, weight=W.max())


def test_on_a_cluster_of_processes():
    distributed = pytest.importorskip("distributed")
    h = hk.Hist(hk.Regular(5, -1, 1), hk.Category(dtype=int))
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(dashboard_address=None, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        result = hkd.fill(h, lazy(X, 50), lazy(RUN), weight=lazy(W[:, 0])).compute()
        assert result == h.copy().fill(X, RUN, weight=W[:, 0])

        x = (lazy(X, 50) + 0).persist()
        result = hkd.fill(h, x, lazy(RUN, 70).persist(), weight=x.max().persist() > 0).compute()
        assert result == h.copy().fill(X, RUN)
        check_persisted_values_are_kept(client, h)
        assert hkd.merge([hkd.fill(h, x, 3).persist()] * 2).compute().nfills == 2000

        def job(labels):
            return hk.Hist(hk.Category()).fill(labels[0]).fill(labels[1], weight=2)

        total = hkd.merge(client.map(job, ["ab", "ca"])).compute()
        assert dict(zip(total.axes[0], total.values(), strict=True)) == {"a": 3, "b": 2, "c": 1}
        with pytest.raises(ValueError, match="edge 1"):
            hkd.merge([client.submit(hk.Hist, [0, hi]) for hi in (1, 2)]).compute()


def test_a_list_of_weight_columns_may_start_with_a_number():
    h, x = hk.Hist([0, 9], hk.Category()), da.arange(4, chunks=2)
    weights = [1, x, range(4)]
    assert hkd.fill(h, x, ["a", "b", "c"], weight=weights).compute().values().tolist() == [
        [4, 6, 6]
    ]
    assert h.fill(range(4), ["a", "b"], weight=[1, range(4)]).values().tolist() == [[4, 6]]


def test_work_that_columns_share_is_done_once():
    calls = []
    x = lazy(X).map_blocks(lambda block: calls.append(1) or block, meta=X[:0])
    result = hkd.fill(plane(), x + 0, x * 1).compute(scheduler="sync")
    assert (result, len(calls)) == (plane().fill(X, X), 10)


@pytest.mark.parametrize("wrap", [lazy, list, np.asarray])
def test_a_string_for_each_entry(wrap):
    h, labels = hk.Hist(hk.Regular(5, -1, 1), hk.Category()), np.where(Y > 0, "e", "mu")
    assert hkd.fill(h, lazy(X), wrap(labels)).compute() == h.fill(X, labels)


def analysis():
    """Jagged columns, and three weights in each event."""
    ak = pytest.importorskip("awkward")
    jets, weights = ak.unflatten(X, [0, 3, 1, 4, 2] * 100), ak.from_regular(W[:500])
    h = hk.Hist(hk.Regular(5, -1, 1), hk.Category(dtype=int))
    return h, jets, weights, h.copy().fill(jets, range(3), weight=W[:500], mask=Y[:500] > 0)


def test_awkward_arrays_beside_dask_arrays():
    h, jets, weights, expected = analysis()
    assert (
        hkd.fill(h, jets, hk.Weights(weights, range(3)), mask=lazy(Y[:500]) > 0).compute()
        == expected
    )


def test_dask_awkward_arrays():
    dak = pytest.importorskip("dask_awkward")
    h, jets, weights, expected = analysis()
    columns = {"jets": jets, "weights": weights, "y": Y[:500]}
    events = dak.from_awkward(importlib.import_module("awkward").Array(columns), 4)
    result = hkd.fill(h, events.jets, hk.Weights(events.weights, range(3)), mask=events.y > 0)
    assert result.compute() == expected
    result = hkd.fill(h, events.jets, 0, weight=dak.num(events.y, axis=0))
    assert result.compute() == h.copy().fill(jets, 0, weight=500)
    with pytest.raises(TypeError, match=r"use histkit\.dask\.fill"):
        h.fill(events.jets, 0)
    with pytest.raises(TypeError, match="mix with no others"):
        hkd.fill(h, events.jets, 0, weight=Y[:500])
    with pytest.raises(ValueError, match="number of partitions"):
        hkd.fill(h, events.jets, 0, weight=dak.from_awkward(weights[:, 0], 3))


def test_a_profile():
    p = hk.Profile(hk.Regular(5, -1, 1))
    found = hkd.fill(p, lazy(X), value=lazy(Y, 300)).compute()
    np.testing.assert_allclose(found.values(), p.fill(X, value=Y).values())


@pytest.mark.parametrize("names", [["nominal", "up", "down"], [0, 1, -1]])
@pytest.mark.parametrize(("n", "chunks"), [(7, 3), (3, 2)])
def test_a_chunk_with_as_many_rows_as_weights(names, n, chunks):
    h = hk.Hist(hk.Regular(5, -1, 1), hk.Category(), hk.Category(names))
    labels = np.array(list("abcabca"[:n]))
    found = hkd.fill(h, lazy(X[:n], chunks), labels, names, weight=W[:n]).compute()
    assert found == h.fill(X[:n], labels, names, weight=W[:n])


def test_an_array_of_strings_names_a_matrix():
    h, names = hk.Hist(hk.Regular(5, -1, 1), hk.Category()), np.array(["nominal", "up", "down"])
    assert hkd.fill(h, lazy(X[:7], 3), names, weight=W[:7]).compute() == h.fill(
        X[:7], names, weight=W[:7]
    )


def test_chunks_do_not_change_what_lists_of_weights_mean():
    ak = pytest.importorskip("awkward")
    jets, keep = ak.unflatten(X[:12], [3, 3, 3, 0, 3]), np.ones(5, bool)
    of_events, of_jets = np.array(list("abcde")), ak.unflatten(W[:12, 0], ak.num(jets))
    for labels, weight in [(hk.Weights(ak.from_regular(W[:5]), [*"abc"]), 2), (of_events, of_jets)]:
        h = hk.Hist(hk.Regular(5, -1, 1), hk.Category())
        found = hkd.fill(h, jets, labels, weight=weight, mask=lazy(keep, (3, 1, 1))).compute()
        assert found == h.fill(jets, labels, weight=weight)
    with pytest.raises(ValueError, match="could weigh the objects"):
        hkd.fill(h, jets, list(of_events), weight=of_jets, mask=lazy(keep, (3, 1, 1))).compute()
    with pytest.raises(ValueError, match="3 weight columns need a list"):
        hkd.fill(h, 0, lazy(np.array([*"abcabc"]), 3), weight=W[:6])


def test_nulls_count_nowhere_in_any_chunk():
    pandas, frames = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    h, x = hk.Hist([0, 2, 4], hk.Category()), [1, None, None, None, 3, 3]
    labels = ["a", "a", None, None, "b", "b"]
    nullable = frames.from_pandas(pandas.Series(x, dtype="Float64"), npartitions=3)
    nullable_ones = nullable.fillna(0) * 0 + 1
    assert hkd.fill(h, nullable, "a", weight=nullable_ones).compute().nfills == 3
    found = hkd.fill(h, x, labels, weight=da.ones(6, chunks=2)).compute()
    assert (found.values().tolist(), found.nfills) == ([[1, 0], [0, 2]], 3)


def test_pandas_columns_beside_dask_arrays():
    pandas = pytest.importorskip("pandas")
    h = hk.Hist(hk.Regular(5, -1, 1), hk.Category(), hk.Category())
    weights = pandas.DataFrame(W, index=Y, columns=["nominal", "up", "down"])
    for kind in ("string", "category"):
        labels = pandas.Series(np.where(Y > 0, "e", None), index=Y, dtype=kind)
        found = hkd.fill(h, lazy(X, 400), labels, list(weights), weight=weights).compute()
        assert found == h.copy().fill(X, labels, list(weights), weight=W)


@pytest.mark.parametrize("n", [3, 1000])
def test_masks_and_weights(n):
    h, x, w = hk.Hist(hk.Regular(5, -1, 1), hk.Category(), hk.Category()), X[:n], W[:n]
    expected = h.copy().fill(
        x, hk.Masks({"all": True, "up": x > 0}), hk.Weights(w, [*"abc"]), weight=w[:, 0]
    )
    regions = hk.Masks({"all": True, "up": lazy(x, 70) > 0})
    for varied in (
        hk.Weights(lazy(w, (300, 2)), [*"abc"]),
        hk.Weights(w.tolist(), [*"abc"]),
        hk.Weights({"a": lazy(w[:, 0], 400), "b": w[:, 1], "c": list(w[:, 2])}),
    ):
        assert hkd.fill(h, lazy(x), regions, varied, weight=w[:, 0]).compute() == expected
    with pytest.raises(ValueError, match="the region 'cut' has 2"):
        hkd.fill(h, lazy(x), hk.Masks({"up": x > 0, "cut": x[:2] > 0}), "a")
