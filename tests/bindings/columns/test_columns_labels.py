"""A label for each entry, from every library that holds strings."""

from collections import Counter

import numpy as np
import pytest
from filling import to_device

import histkit as hk
from histkit._columns.labels import Coded


def library(name):
    return pytest.importorskip(name)


def arrow(kind):
    return lambda items: library("pyarrow").array(items, "string").cast(kind)


def arrow_dictionary(items, **options):
    return library("pyarrow").array(items, "string").dictionary_encode(**options)


def in_chunks(make):
    return lambda items: library("pyarrow").chunked_array(
        [make(part) for part in (items[:1], [], items[1:3], items[3:])]
    )


def repeated_and_unused(items):
    pa = library("pyarrow")
    labels = ["unused", *items, None]
    return pa.DictionaryArray.from_arrays(pa.array(range(1, len(items) + 1), "int8"), labels)


def pandas(kind):
    return lambda items: library("pandas").Series(items, dtype=kind)


def polars(kind):
    def make(items):
        pl = library("polars")
        labels = ["unused", *sorted(set(items) - {None}, reverse=True)]
        dtype = pl.Enum(labels) if kind == "Enum" else getattr(pl, kind)
        return pl.Series([*labels, *items], dtype=pl.String).cast(dtype)[len(labels) :]

    return make


def awkward(items):
    return library("awkward").Array(["unused", *items])[1:]


COMPLETE = {
    "numpy": lambda items: np.array(items, "U"),
    "numpy, big-endian": lambda items: np.array(items[::-1], ">U12")[::-1],
    "numpy bytes": lambda items: np.array([item.encode() for item in items], "S"),
    "numpy column": lambda items: np.array(items, "U")[:, None],
}
WITH_NULLS = {
    "list": list,
    "objects": lambda items: np.array(items, object),
    "masked": lambda items: np.ma.masked_equal([item or "?" for item in items], "?"),
    "pandas": pandas("string"),
    "pandas objects": pandas(object),
    "pandas categorical": lambda items: pandas("category")(["unused", *items])[1:],
    "pandas over Arrow": lambda items: library("pandas").arrays.ArrowExtensionArray(
        arrow_dictionary(items)
    ),
    **{kind: arrow(kind) for kind in ("string", "large_string", "string_view", "binary")},
    "arrow slice": lambda items: arrow("string")(["unused", *items])[1:],
    "arrow chunks": in_chunks(arrow("string")),
    "arrow dictionary": arrow_dictionary,
    "arrow dictionary with null": lambda items: arrow_dictionary(items, null_encoding="encode"),
    "arrow dictionaries": in_chunks(arrow_dictionary),
    "arrow repeats": repeated_and_unused,
    **{f"polars {kind}": polars(kind) for kind in ("String", "Binary", "Categorical", "Enum")},
    "awkward": awkward,
    "awkward categorical": lambda items: library("awkward").str.to_categorical(awkward(items)),
}
MAKERS = COMPLETE | WITH_NULLS


def contents(h):
    return list(zip(h.axes[0], h.values().reshape(len(h.axes[0]), -1).sum(1), strict=True))


@pytest.mark.parametrize("source", MAKERS)
def test_a_string_for_each_entry(source):
    make = MAKERS[source]
    assert contents(hk.Hist(hk.Category()).fill(make(["e", "mu", "e"]))) == [("e", 2), ("mu", 1)]
    labels = make(["τ", "mu", "cut", "e", "mu", "old"])
    h = hk.Hist(hk.Category(["old"]), [0, 1])
    h.fill(labels, 0.5, weight=2.0 ** np.arange(6), mask=np.arange(6) != 2)
    assert contents(h) == [("old", 32), ("e", 8), ("mu", 18), ("τ", 1)]
    assert h.fill(labels[:0], []).nfills == 5


@pytest.mark.parametrize("source", WITH_NULLS)
def test_a_missing_label_counts_nowhere(source):
    h = hk.Hist(hk.Category()).fill(MAKERS[source]([None, "mu", None, "e", "mu"]), weight=range(5))
    assert (contents(h), h.nfills) == ([("e", 3), ("mu", 5)], 3)


@pytest.mark.parametrize("source", MAKERS)
@pytest.mark.parametrize("n", [2, 3])
def test_labels_still_name_the_columns_of_a_matrix(source, n):
    weight, names = np.ones((n, 1)) * [1, 10], MAKERS[source](["up", "down"])
    assert contents(hk.Hist(hk.Category()).fill(names, weight=weight)) == [
        ("up", n),
        ("down", 10 * n),
    ]


@pytest.mark.parametrize("names", [["up", "down"], range(2)])
@pytest.mark.parametrize("n", [2, 3])
def test_labels_of_entries_beside_those_of_weights(fill, names, n):
    h = hk.Hist(hk.Category(), hk.Category(names))
    fill(h, np.array(["mu", "e", "e"][:n]), names, weight=np.ones((n, 1)) * [1, 10])
    assert h.values().tolist() == [[n - 1, 10 * (n - 1)], [1, 10]]


@pytest.mark.parametrize("kind", ["U", ">U9", "S"])
def test_a_long_array_of_many_strings(kind):
    numbers = np.random.default_rng(0).integers(3000, size=20_000)
    labels = numbers.astype("U").astype(kind)[::2]
    expected = sorted(Counter(map(str, numbers[::2])).items())
    assert contents(hk.Hist(hk.Category()).fill(labels)) == expected


def test_labels_of_events_and_of_objects(fill):
    offsets, x = np.array([0, 2, 2, 3]), np.array([0.5, 0.5, 0.5])
    h = fill(hk.Hist(hk.Category(), [0, 1]), ["b", "empty", "a"], hk.Jagged(x, offsets))
    assert contents(h) == [("a", 1), ("b", 2)]
    h = fill(hk.Hist(hk.Category(), [0, 1]), ["b", "c", "a"], x, offsets=offsets, weight=[2, 9, 3])
    assert contents(h) == [("a", 3), ("b", 2), ("c", 2)]


@pytest.mark.parametrize("name", ["awkward.Array", "pyarrow.array", "polars.Series"])
def test_lists_of_labels(name):
    module, maker = name.split(".")
    labels = getattr(library(module), maker)([["mu", None, "e"], [], None, ["mu"]])
    assert contents(hk.Hist(hk.Category()).fill(labels, weight=[1, 2, 4, 8])) == [
        ("e", 1),
        ("mu", 9),
    ]


@pytest.mark.parametrize("n_codes", [7, 150_000])
@pytest.mark.parametrize("place", ["cpu", pytest.param("device", marks=pytest.mark.gpu)])
def test_many_codes_for_few_labels_on_two_axes(place, n_codes):
    rng = np.random.default_rng(0)
    labels = [f"label {i % 5}" for i in range(n_codes)]
    codes, move = (
        rng.integers(n_codes, size=(2, 300_000)),
        np.asarray if place == "cpu" else to_device,
    )
    h = hk.Hist(hk.Category(), hk.Category(), hk.Regular(5000, 0, 1))
    h.fill(*(Coded(move(row), labels) for row in codes), 0.5)
    counts = Counter(zip(*(codes % 5).tolist(), strict=True))
    assert h.values().sum(2).tolist() == [[counts[i, j] for j in range(5)] for i in range(5)]
    with pytest.raises(ValueError, match=f"the code {n_codes}, but its dictionary"):
        h.fill(Coded(move(np.array([0, n_codes])), labels), "new", 0.5)
    assert (h.nfills, h.nbins[1]) == (300_000, 5)


@pytest.mark.parametrize(
    ("labels", "named", "error", "cause"),
    [
        (["new", 1], {}, TypeError, "axis 0 has the category 1, which must be a string"),
        (["new", ["a"]], {}, TypeError, "mixes strings with other things"),
        (["new", "a\0"], {}, ValueError, "NUL"),
        ([b"new", b"\xff"], {}, ValueError, "not UTF-8"),
        (np.array([["a", "b"], ["c", "d"]]), {}, TypeError, "a matrix of text"),
        (
            ["new", None],
            {"weight": np.ones((3, 2))},
            TypeError,
            "label must be a string or an integer, not None",
        ),
        (["new", "a"], {"weight": np.array(["1", "2"])}, TypeError, "the weight takes numbers"),
        (["new", "a"], {"weight": [1, 2, 3]}, ValueError, "lengths differ"),
    ],
)
def test_mistakes_change_nothing(labels, named, error, cause):
    h = hk.Hist(hk.Category()).fill(b"old")
    with pytest.raises(error, match=cause):
        h.fill(labels, **named)
    assert contents(h) == [("old", 1)]
