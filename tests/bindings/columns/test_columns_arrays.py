"""Arrays as users have them, and mistakes in them."""

import numpy as np
import pytest
from filling import assert_filled

import histkit as hk

EDGES = [-200, -1, 0, 0.5, 1, 2, 100, 250, 4e4, 3e9, 1e19]


@pytest.mark.parametrize("code", "?bBhHiIqQefdg")
def test_every_type_in_both_byte_orders(fill, code):
    raw = np.random.default_rng(0).integers(0, 256, 16 * 600, np.uint8)
    values = (np.arange(600) % 7 / 3).astype(code) if code in "?g" else raw.view(code)[:600]
    with np.errstate(invalid="ignore"):
        for x in (values, values.astype(values.dtype.newbyteorder())):
            w = np.where(abs(values.astype(float)) < 1e100, values, 1).astype(x.dtype)
            assert_filled(fill(hk.Hist(EDGES), x, weight=w), [values], w)


def test_every_half(fill):
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert_filled(fill(hk.Hist(np.unique(x[np.isfinite(x)])), x), [x])


def test_strided_reversed_unaligned_and_read_only(fill):
    matrix = np.random.default_rng(0).normal(size=(1000, 3))
    x, y, w = matrix[:, 1], matrix[:, 0].copy(), matrix[:, 2].copy()[::-1]
    assert_filled(fill(hk.Hist(EDGES, EDGES), x, y, weight=w), [x, y], w)
    packed = np.frombuffer(b"\0" + y.tobytes(), offset=1)
    assert_filled(fill(hk.Hist(EDGES), packed, weight=packed), [y], y)
    assert_filled(fill(hk.Hist(EDGES), np.broadcast_to(0.7, 1000), weight=y), [[0.7] * 1000], y)
    assert_filled(fill(hk.Hist(EDGES), matrix[:, :1]), [y])


@pytest.mark.parametrize(
    "x", [[0, 1.5, True], (0, 1, 1), range(3), np.array([0, 1, 2**70], object)]
)
def test_python_sequences(fill, x):
    assert_filled(fill(hk.Hist(EDGES), x, weight=[1, 2, 3]), [x], np.array([1, 2, 3]))


def test_pandas_columns(fill):
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"x": [0.2, 1.5, 7], "n": pd.array([1, None, 3], "Int64"), "w": [1, 2, 3]})
    table = table.iloc[::-1]
    h = fill(hk.Hist(EDGES, EDGES), table.x, table.n, weight=table.w, mask=table.w < 3)
    assert_filled(h, [[0.2], [1]], np.array([1]))


def test_categories_from_numpy_and_pandas(fill):
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"up": [1, 2, 3], "down": [4, 5, 6]})
    for labels in (
        table.columns,
        table.columns.to_numpy(),
        pd.Series(table.columns, dtype="category"),
    ):
        h = fill(hk.Hist([0, 1], hk.Category()), 0.5, labels, weight=table)
        assert (h[0, "up"], h[0, "down"]) == (6, 15)
    assert fill(hk.Hist([0, 1], hk.Category()), [0, 0], np.array("up"))[0, "up"] == 2


def test_masked_arrays(fill):
    x = np.ma.array([0.1, 0.7, 1.5], mask=[0, 1, 0])
    assert_filled(fill(hk.Hist(EDGES), x), [[0.1, 1.5]])
    w = np.ma.array([1.0, 2, 3], mask=[0, 0, 1])
    assert_filled(fill(hk.Hist(EDGES), x, weight=w), [[0.1]], 1.0)
    assert fill(hk.Hist(EDGES), x.data, weight=np.ma.masked).nfills == 0


def test_scalars_are_broadcast(fill):
    x = np.array([0.1, 0.7, 1.5])
    assert_filled(fill(hk.Hist(EDGES), x, weight=2.5), [x], 2.5)
    assert_filled(fill(hk.Hist(EDGES, EDGES), 0.7, x), [[0.7] * 3, x])
    assert_filled(fill(hk.Hist(EDGES, EDGES), x, -1e9, weight=x), [x, [-1e9] * 3], x)
    assert_filled(fill(hk.Hist(EDGES), 0.7, weight=x), [[0.7] * 3], x)
    assert_filled(fill(hk.Hist(EDGES), np.float32(0.7)), [[0.7]])


def test_by_name(fill):
    axes = hk.Variable(EDGES, name="x"), hk.Regular(3, 0, 3, name="weight")
    x, y = [0.1, 0.7], [2.5, 0.5]
    assert_filled(fill(hk.Hist(*axes), {"weight": y, "x": x}, weight=2), [x, y], 2)
    assert_filled(fill(hk.Hist(*axes), {"weight": y}, x=x), [x, y])
    assert_filled(fill(hk.Hist(*axes[::-1]), y, x=x), [y, x])


@pytest.mark.parametrize(
    ("coords", "named", "error", "cause"),
    [
        ([np.ones(3)], {"weight": np.ones(2)}, ValueError, "has 3 values, but the weight has 2"),
        ([np.ones(3)], {"weight": np.ones(1)}, ValueError, "has 3 values, but the weight has 1"),
        ([np.ones(3)], {"mask": np.ones(2, bool)}, ValueError, "the mask has 2"),
        ([np.ones(3)], {"mask": np.ones(3, int)}, TypeError, "must be Boolean"),
        ([np.ones(3), np.ones(3)], {}, ValueError, "has 1 axis, but the fill gives 2"),
        ([], {}, ValueError, "the fill gives 0"),
        ([np.ones((3, 2))], {}, ValueError, r"shape \(3, 2\)"),
        ([[[1], [2, 3]]], {}, ValueError, "not a regular array"),
        ([np.ones(3, complex)], {}, TypeError, "complex128"),
        ([np.array(["2026-01-01"], "datetime64[D]")], {}, TypeError, "datetime64"),
        ([["1.5"]], {}, TypeError, "takes numbers"),
        ([np.array([1, "2"], object)], {}, TypeError, "not text"),
        ([np.array([b"1"])], {}, TypeError, "holds bytes"),
        ([iter([1.5])], {}, TypeError, "a list or an array, not a list_iterator"),
        ([None], {}, TypeError, "is None"),
        ([np.ones(3)], {"weights": np.ones(3)}, TypeError, "named 'weights'"),
        ([np.ones(3)], {"x": np.ones(3)}, TypeError, "given twice"),
        ([np.ones(3)], {"threads": 0}, ValueError, "at least 1"),
    ],
)
def test_mistakes_change_nothing(fill, coords, named, error, cause):
    h = fill(hk.Hist(hk.Variable(EDGES, name="x")), [0.7])
    with pytest.raises(error, match=cause):
        fill(h, *coords, **named)
    assert_filled(h, [[0.7]])


def test_an_unknown_cpu_path_is_named(monkeypatch):
    monkeypatch.setenv("HISTKIT_CPU", "mmx")
    with pytest.raises(ValueError, match='HISTKIT_CPU is "mmx"'):
        hk.Hist(EDGES).fill([1])
