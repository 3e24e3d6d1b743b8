"""Columns of lists, as uproot, Awkward, Arrow, Polars and pandas deliver them."""

import numpy as np
import pytest
from filling import assert_filled

import histkit as hk

EDGES = [0, 1, 2, 3, 4]
ak = pytest.importorskip("awkward")


def library(name):
    return pytest.importorskip(name)


def arrow(kind):
    def make(lists):
        pa = library("pyarrow")
        return pa.array([[9.0], *lists], getattr(pa, kind)(pa.float32()))[1:]

    return make


def arrow_chunks(lists):
    return library("pyarrow").chunked_array(
        [arrow("list_")(part) for part in (lists[:1], lists[1:])]
    )


def arrow_over_values(lists):
    """Missing lists that still span some values."""
    pa, full = library("pyarrow"), arrow("list_")([[7.0] if x is None else x for x in lists])
    offsets = np.asarray(full.offsets).copy()
    return pa.ListArray.from_arrays(
        offsets, full.values, mask=pa.array([x is None for x in lists], "bool")
    )


def polars(lists):
    pl = library("polars")
    parts = [
        pl.Series(part, dtype=pl.List(pl.Float64)) for part in ([[9.0], *lists[:1]], lists[1:])
    ]
    return pl.concat(parts, rechunk=False)[1:]


def masked(lists):
    full = ak.Array([[9.0], *([7.0] if x is None else x for x in lists)])[1:]
    return ak.mask(full, np.array([x is not None for x in lists], bool))


def lazy(lists):
    form, length, buffers = ak.to_buffers(ak.Array([[9.0], *lists])[1:])
    return ak.from_buffers(form, length, {key: (lambda b=b: b) for key, b in buffers.items()})


MAKERS = {
    "awkward": lambda lists: ak.Array([[9.0], *lists])[1:],
    "ak.mask": masked,
    "lazy": lazy,
    **{kind: arrow(kind) for kind in ("list_", "large_list", "list_view")},
    "arrow chunks": arrow_chunks,
    "arrow over values": arrow_over_values,
    "polars": polars,
    "pandas over Arrow": lambda lists: library("pandas").Series(
        library("pandas").arrays.ArrowExtensionArray(arrow("list_")(lists))
    ),
}
OBJECTS = {"pandas objects": lambda lists: library("pandas").Series(lists, dtype=object)}


@pytest.fixture(params=MAKERS | OBJECTS)
def make(request):
    return (MAKERS | OBJECTS)[request.param]


def test_lists_with_a_weight_for_each_event(make):
    x = make([[0.5, 1.5], [], [3.5], [2.5, 0.5]])
    h = hk.Hist(EDGES).fill(x, weight=[1, 2, 4, 8])
    assert_filled(h, [[0.5, 1.5, 3.5, 2.5, 0.5]], np.array([1, 1, 4, 8, 8]))
    assert hk.Hist(EDGES).fill(make([]), weight=[]).nfills == 0
    assert hk.Hist(EDGES).fill(make([[], []]), weight=[1, 2]).nfills == 0


def test_a_missing_event_counts_nowhere(make):
    x = make([[0.5, 1.5], None, [3.5], [2.5, 0.5]])
    assert hk.Hist(EDGES).fill(x, weight=[1, 2, 4, 8]).values().tolist() == [9, 1, 8, 4]
    whole = ak.Array([[1, 2], [3, 3, 3], [4], [8, 16]])
    assert hk.Hist(EDGES).fill(x, weight=whole).values().tolist() == [17, 2, 8, 4]
    other = make([None, [3, 3, 3], [4], [8, 16]])
    assert hk.Hist(EDGES).fill(x, weight=other, mask=whole < 9).values().tolist() == [0, 0, 8, 4]
    with pytest.raises(ValueError, match="differ in the number of objects"):
        hk.Hist(EDGES).fill(x, weight=make([[1], None, [4, 5], [8, 16]]))


def test_a_missing_object_counts_nowhere(make):
    assert_filled(hk.Hist(EDGES).fill(make([[None, 1.5], [3.5]])), [[1.5, 3.5]])


@pytest.mark.parametrize("labels", [list("abcdefghi"), range(9), list(range(9))])
@pytest.mark.parametrize("n", [1, 4, 9])
def test_nine_weights_in_each_event_are_a_matrix(make, labels, n):
    matrix, x = np.arange(9.0 * n).reshape(n, 9), np.arange(n) % 4
    jets = ak.unflatten(np.arange(2 * n) % 4, 2)[:, :]
    for coordinate in (x, 1.5, ak.from_regular(jets)):
        found, expected = (hk.Hist(EDGES, hk.Category(labels)) for _ in range(2))
        found.fill(coordinate, hk.Weights(make(matrix.tolist()), labels))
        assert found == expected.fill(coordinate, labels, weight=matrix)
    flat = hk.Hist(EDGES, hk.Category(labels))
    assert flat.copy().fill(x, labels, weight=make(matrix.tolist())) == flat.fill(
        x, labels, weight=matrix
    )
    assert found.values().sum(0).tolist() == (2 * matrix.sum(0)).tolist()


def test_a_matrix_with_missing_or_short_rows(make):
    h = hk.Hist(EDGES, hk.Category())
    h.fill([0, 1, 1], ["up", "down"], weight=make([[1, 2], None, [4, 8]]))
    assert (h.values()[:2].tolist(), h.nfills) == ([[1, 2], [4, 8]], 4)
    with pytest.raises(ValueError, match="lists of 1 to 2 values, but 2 labels"):
        h.fill([0, 1, 1], ["up", "down"], weight=make([[1, 2], [3], [4, 8]]))
    assert h.nfills == 4


def test_lists_that_are_not_named_weigh_their_objects():
    weights = ak.Array([[1, 2], [4, 8]])
    assert hk.Hist(EDGES).fill([0, 1], weight=weights).values().tolist() == [3, 12, 0, 0]
    h = hk.Hist(EDGES, hk.Category(dtype=int)).fill(weights % 3, np.array([7, 8]), weight=weights)
    assert h.values().T.tolist() == [[0, 1, 2, 0], [0, 4, 8, 0]]


def test_one_label_for_a_jagged_weight(make):
    varied = hk.Weights({"up": make([[1, 2], [], [4]])})
    assert hk.Hist(EDGES, hk.Category()).fill([0, 1, 2], varied).values().T.tolist() == [
        [3, 0, 4, 0]
    ]


@pytest.mark.parametrize("kind", [range, lambda k: list(range(k)), lambda k: list("abc"[:k])])
@pytest.mark.parametrize(("events", "objects", "k"), [(3, 3, 3), (2, 2, 2), (1, 1, 1), (4, 2, 3)])
def test_lists_of_weights_beside_jets_mean_the_same_for_any_lengths(make, kind, events, objects, k):
    """They could weigh the jets or be variations, so the call must say which."""
    jets, labels = ak.Array([list(range(objects))] * events), kind(k)
    matrix = np.arange(1.0, 1 + events * k).reshape(events, k)
    h = hk.Hist(EDGES, hk.Category(labels))
    for x, more in [(jets, {}), (ak.flatten(jets), {"offsets": jets.layout.offsets.data})]:
        with pytest.raises(ValueError, match=r"could weigh the objects, or .*hk.Weights"):
            h.fill(x, labels, weight=make(matrix.tolist()), **more)
    h.fill(jets, hk.Weights(make(matrix.tolist()), labels))
    assert h.values()[:objects].tolist() == [matrix.sum(0).tolist()] * objects
    of_events = np.resize(labels, events)
    h.reset().fill(jets, of_events, weight=make((jets + 1).tolist()))
    assert h.values()[objects - 1].tolist() == [objects * sum(of_events == x) for x in labels]


@pytest.mark.parametrize("n", [1, 2])
@pytest.mark.parametrize("wrap", [list, np.array])
def test_the_label_of_a_masked_row_is_not_added(fill, n, wrap):
    h = hk.Hist(EDGES, hk.Category())
    fill(h, np.zeros(n), wrap(["a"] * n), weight=np.ones(n), mask=np.zeros(n, bool))
    assert list(h.axes[1]) == []


@pytest.mark.parametrize("n", [2, 3])
def test_two_lists_that_could_name_the_weights(n):
    h = hk.Hist(hk.Category(), hk.Category(dtype=int))
    with pytest.raises(ValueError, match=r"any of the axes \[0, 1\] could name"):
        h.fill(["mu", "e", "e"][:n], range(2), weight=np.ones((n, 2)))


@pytest.mark.parametrize("events", [1, 2])
def test_lists_of_one_are_still_lists(make, events):
    with pytest.raises(ValueError, match="differ in the number of objects"):
        hk.Hist(EDGES).fill(ak.Array([[0, 1]] * events), weight=make([[2]] * events))
    assert (
        hk.Hist(EDGES).fill(ak.Array([[1]] * events), weight=make([[2]] * events))[1] == 2 * events
    )


def test_lists_of_a_fixed_size():
    pa, pl = library("pyarrow"), library("polars")
    lists = [[9, 9], [0, 1], None, [3, 1]]
    for x in (pa.array(lists, pa.list_(pa.int16(), 2)), pl.Series(lists, dtype=pl.Array(int, 2))):
        assert hk.Hist(EDGES).fill(x[1:], weight=[1, 2, 4]).values().tolist() == [1, 5, 0, 4]
        assert hk.Hist(hk.Category()).fill(["a", "b"], weight=x[1:]).values().tolist() == [3, 2]
        h = hk.Hist(EDGES, hk.Category(dtype=int))
        h.fill(ak.Array([[0, 1], [2, 2]]), hk.Weights(x[:2], [7, 8]))
        assert h.values().T.tolist() == [[9, 9, 0, 0], [9, 9, 2, 0]]
    regular = ak.mask(np.array([[0, 1], [9, 9], [3, 1]]), [True, False, True])
    assert hk.Hist(hk.Category()).fill(["a", "b"], weight=regular).values().tolist() == [3, 2]


@pytest.mark.parametrize("name", ["pyarrow.array", "polars.Series"])
def test_masks_and_what_cannot_be_read(name):
    module, maker = name.split(".")
    make = getattr(library(module), maker)
    h = hk.Hist(EDGES).fill(make([[0, 1], [2]]), mask=make([[True, None], [False]]))
    assert_filled(h, [[0]])
    h = hk.Hist(hk.Category()).fill(["a", "b"], weight=[make([1, 2]), make([3, 4])])
    assert h.values().tolist() == [3, 7]
    for bad, cause in [([[[1]]], "lists within lists"), ([[{"pt": 1}]], r"fields \['pt'\]")]:
        with pytest.raises((ValueError, TypeError), match=cause):
            hk.Hist(EDGES).fill(make(bad))


def test_only_the_filled_branches_of_a_lazy_tree_are_read(tmp_path):
    uproot = library("uproot")
    pt, met = ak.Array([[0.5, 1.5], [], [3.5]]), np.array([1.0, 2, 4])
    with uproot.recreate(tmp_path / "events.root") as file:
        file.mktree("Events", {"pt": "var * float64", "eta": "var * float64", "met": "f8"})
        file["Events"].extend({"pt": pt, "eta": pt, "met": met})
    with uproot.open(tmp_path / "events.root") as file:
        events = file["Events"].arrays(virtual=True)
        assert hk.Hist(EDGES).fill(events.pt, weight=events.met).values().tolist() == [1, 1, 0, 4]
        assert not events.eta.layout.is_any_materialized
        events = file["Events"].arrays(virtual=True)
        assert_filled(hk.Hist(EDGES).fill(events[events.met > 1].pt), [[3.5]])


def test_a_profiles_value_is_read_as_a_coordinate_is():
    jets, weight = ak.Array([[0, 1], None, [1]]), [1, 2, 3]
    for value, means in [(ak.Array([[2, 4], [9], [8]]), [2, 7]), ([2, 9, 6], [2, 5]), (3, [3, 3])]:
        one, many = hk.Profile([0, 1, 2]), hk.Profile([0, 1, 2])
        hk.fill_many([(many, jets, {"value": value, "weight": weight})])
        assert one.fill(jets, value=value, weight=weight).values().tolist() == means
        assert many.values().tolist() == means
    assert hk.Hist(hk.Variable(EDGES, name="value")).fill(value=jets).nfills == 3


def test_the_lists_of_a_prebinned_weight_must_be_those_of_the_entries():
    ak, h = pytest.importorskip("awkward"), hk.Hist([0, 1, 2, 3])
    binned = h.prebin(ak.Array([[0], [1, 2]]))
    assert binned.sum(hk.Jagged([1, 2, 4], [5, 6, 8]))[0].tolist() == [1, 2, 4]
    assert binned.sum(ak.Array([None, [2, 4]]))[0].tolist() == [0, 2, 4]
    with pytest.raises(ValueError, match="differ in the number of objects"):
        binned.sum(ak.Array([[1, 2], [4]]))
    with pytest.raises(ValueError, match="differ in the number of objects"):
        h.prebin(ak.Array([None, [1]])).sum(ak.Array([[1], None]))
