"""The quick ways of reading a fill's arguments give what the general way gives, errors too."""

import itertools

import awkward as ak
import numpy as np
import pytest

import histkit as hk
from histkit._columns import batch, reader

X, OFFSETS = np.arange(6.0), np.array([0, 2, 2, 6])
LISTS = ak.unflatten(X, np.diff(OFFSETS))
MATRIX = np.arange(18.0).reshape(6, 3)
COORDINATES = [X, X[:3], 2.5, LISTS, ak.Array([[1.0], [2], [3]]), np.ma.masked_less(X, 1)]
LABELS = ["a", ["a"], ["a", "b", "c"], ("c", "b", "c"), list("abcdef"), np.array(list("abc"))]
WEIGHTS = [None, 2.0, X, X[:3], MATRIX, MATRIX[:3, ::-1], MATRIX[:, :1], [X, -X, X], LISTS]
MASKS = [None, False, X > 1, X[:3] > 0, LISTS > 0]


def outcome(fill, h, *arguments):
    try:
        fill(h, *arguments)
    except (TypeError, ValueError) as error:
        return type(error), str(error)
    return h


def spy_on(monkeypatch, owner, name):
    """A list of what it returns, and a switch that makes it decline."""
    original, results, declining = getattr(owner, name), [], []

    def spy(*arguments):
        results.append(None if declining else original(*arguments))
        return results[-1]

    monkeypatch.setattr(owner, name, spy)
    return results, declining


def compare(cases, fill, make, declining):
    for case in cases:
        declining.clear()
        quick = outcome(fill, make(), *case)
        declining.append(True)
        assert quick == outcome(fill, make(), *case), case


@pytest.mark.parametrize("offsets", [None, OFFSETS], ids=["flat", "offsets"])
def test_names_and_lists(monkeypatch, offsets):
    results, declining = spy_on(monkeypatch, reader, "pack_usual")
    compare(
        itertools.product(COORDINATES, LABELS, WEIGHTS, MASKS),
        lambda h, x, label, w, mask: h.fill(x, label, weight=w, mask=mask, offsets=offsets),
        lambda: hk.Hist(range(7), hk.Category()),
        declining,
    )
    assert sum(map(bool, results)) > 100


def test_many_fills(monkeypatch):
    results, declining = spy_on(monkeypatch, batch.BatchReader, "plain_input")
    coordinates = [*COORDINATES, {"x": X}, list(X), object()]
    more = [{}, {"offsets": OFFSETS}, {"x": X}, {"threads": 1}]
    compare(
        itertools.product(coordinates, WEIGHTS, MASKS, more),
        lambda h, x, w, mask, more: hk.fill_many(
            [(h, x, {"weight": w, **more}), (h, x, {"mask": mask}), (h, x, {"mask": X > 3})]
        ),
        lambda: hk.Hist(hk.Regular(6, 0, 6, name="x")),
        declining,
    )
    assert sum(map(bool, results)) > 100


@pytest.mark.parametrize("n", [2, 1024, 1025])
def test_a_list_of_names_is_read_as_it_is_now(n):
    names, weights = [f"v{k}" for k in range(n)], np.arange(1.0, n + 1).reshape(1, n)
    h = hk.Hist([0, 1], hk.Category()).fill(np.zeros(1), names, weight=weights)
    names[0], names[-1] = "new", "v0"
    h.fill(np.zeros(1), names, weight=weights)
    assert [h[:, name].integral() for name in ("v0", "new", f"v{n - 1}")] == [1 + n, 1, n]
