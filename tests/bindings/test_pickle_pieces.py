"""Large sparse histograms, which are pickled a piece at a time."""

import copy
import io
import pickle
import tracemalloc

import numpy as np
import pytest
from file_helpers import assert_identical

import histkit as hk
from histkit import _pieces

# What histkit 1.1 stored, which every later release must load.
STORED = bytes.fromhex(
    "8004951f010000000000008c07686973746b6974948c04486973749493942981947d94288c0776657273696f6e94"
    "4b0b8c06706965636573948c0f686973746b69742e5f706965636573948c08526563656976657294939429529428"
    "8aa5686973746b69740b010000000000000000000000000000000200000000000000020000000000000002000000"
    "00000000020000000000000004000000000000000000000000000000010000000000000002000000000000000300"
    "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "01000000000000000000000000000000000000400000000000001040014b008a1d01000000000000000300000000"
    "000000000008400000000000002240014b006575622e"
)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(_pieces, "_LEAST_BINS", 1)
    monkeypatch.setattr(_pieces, "_PIECE_BINS", 5000)


def sparse(make=hk.Hist, n=30, **options):
    rng = np.random.default_rng(0)
    h = make(hk.Category(range(3 * n)), hk.Regular(1000, 0, 1), title="t", **options)
    h.attrs["lumi"] = 59.8
    value = {"value": rng.normal(size=n)} if h.kind == "MEAN" else {}
    weight = 10.0 ** rng.uniform(-20, 20, n)
    return h.fill(rng.permutation(3 * n)[:n], rng.random(n), weight=weight, **value)


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"make": hk.Profile}], ids=str)
def test_every_protocol_and_copy(options):
    h = sparse(**options)
    for protocol in range(1, pickle.HIGHEST_PROTOCOL + 1):
        pickled = pickle.dumps([h, h], protocol)
        assert (b"Receiver" in pickled) == (protocol >= 2)
        first, second = pickle.loads(pickled)
        assert (first is second, type(first)) == (True, type(h))
        assert_identical(first, h)
    assert_identical(pickle._loads(pickle._dumps(h)), h)  # as dill and joblib do
    twin = copy.deepcopy(h)
    assert_identical(twin, h)
    assert twin.reset() != h


def test_python_holds_no_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(_pieces, "_INTEGER_BYTES", 1 << 10)
    h = sparse(n=500)  # 8 MB
    tracemalloc.start()
    try:
        with open(tmp_path / "h", "wb") as file:
            pickle.dump(h, file)
        with open(tmp_path / "h", "rb") as file:
            loaded = pickle.load(file)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2_000_000
    assert_identical(loaded, h)


def test_a_histogram_that_changes_meanwhile_is_of_one_moment():
    h = sparse()

    class Meddler(io.BytesIO):
        def write(self, data):
            h.fill(np.arange(90), 0.5)
            return super().write(data)

    file, before = Meddler(), h.nentries
    pickle.dump(h, file)
    loaded = pickle.loads(file.getvalue())
    rounds, rest = divmod(loaded.nentries - before, 90)
    expected = sparse()
    for _ in range(rounds):
        expected.fill(np.arange(90), 0.5)
    assert (rounds > 0, rest) == (True, 0)
    assert_identical(loaded, expected)


class Noted(hk.Hist):
    def __getstate__(self):
        return {**super().__getstate__(), "note": "kept"}

    def __setstate__(self, state):
        super().__setstate__(state)
        self.note = state["note"]


def test_a_subclass_keeps_its_own_way():
    assert pickle.loads(pickle.dumps(sparse(Noted))).note == "kept"


def test_a_stored_pickle_loads():
    h = pickle.loads(STORED)
    assert (h.values().tolist(), h.variances().tolist()) == ([2, 0, 0, 3], [4, 0, 0, 9])


def test_damaged_digits_are_refused_before_room_is_made_for_them():
    state = hk.Hist([0, 1], exact=True).fill([0.5]).__getstate__()
    packed = bytearray(state["packed"])
    empty = hk.Hist([0, 1], exact=True).__getstate__()["packed"]
    packed[len(empty) - 9] = 200  # the digits of sumw2, just before the number of blocks
    with pytest.raises(OSError, match="cut short"):
        hk.Hist.__new__(hk.Hist).__setstate__({**state, "packed": bytes(packed)})
