"""Fixtures that check a GPU fill against the reference, and tell which kernels ran."""

import numpy as np
import pytest

import histkit as hk

BLOCK_ROWS = 32768  # several tiles, and enough for weights to be summed in fixed point


class InterfaceOnly:
    """A device array that offers only __cuda_array_interface__, with these entries changed."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


class Launch(str):
    """A line of the trace. It equals its loop and sink, and has its numbers as attributes."""

    def __new__(cls, line):
        _, loop, sink, w_size, x_size, *numbers = line.split()
        self = super().__new__(cls, f"{loop} {sink}")
        self.w_size, self.x_size = int(w_size[1:]), int(x_size[1:])
        vars(self).update({name: int(n) for name, n in (pair.split("=") for pair in numbers)})
        return self


@pytest.fixture(scope="module")
def rows(cp):
    """Enough entries to give every block BLOCK_ROWS, and to be sorted into parts."""
    return max(cp.cuda.Device().attributes["MultiProcessorCount"] * BLOCK_ROWS, 2**22) + 77


@pytest.fixture(scope="module")
def shared_memory(cp):
    return cp.cuda.Device().attributes["MaxSharedMemoryPerBlockOptin"] - 64


@pytest.fixture
def launches(monkeypatch, capfd):
    """A function that gives the launches since it was last called."""
    monkeypatch.setenv("HISTKIT_GPU_TRACE", "1")
    return lambda: [
        Launch(line) for line in capfd.readouterr().err.splitlines() if line.startswith("histkit: ")
    ]


def assert_within(got, right, allowed):
    finite = np.isfinite(right)
    np.testing.assert_array_equal(got[~finite], right[~finite])
    assert np.all(abs(got[finite] - right[finite]) <= np.broadcast_to(allowed, got.shape)[finite])


def comparer(make, coords, weight, more):
    """A function that asserts that a histogram holds these entries."""

    def reference(w):
        return make().fill(*coords, weight=w, **more)

    truth = reference(weight)
    values, sumw2 = truth.values(flow=True), truth.variances(flow=True)
    bound = sizes = 0
    if isinstance(truth, hk.Profile):
        bound, sizes = 1e-7, abs(values) + 1
    elif weight is not None and not truth.exact:
        sizes = reference(abs(weight)).values(flow=True)
        ones = np.ones_like(weight) if np.ndim(weight) else 1
        bound = np.maximum(1e-12, reference(ones).values(flow=True) * 2.0**-53)

    def compare(h):
        assert (h.nentries, h.nfills) == (truth.nentries, truth.nfills)
        assert_within(h.values(flow=True), values, bound * sizes)
        slack = 1e-12 * isinstance(truth, hk.Profile)
        assert_within(h.variances(flow=True), sumw2, bound * np.nan_to_num(sumw2) + slack)

    return compare


@pytest.fixture
def check(cp, monkeypatch, launches):
    """Fills from contiguous coordinates, which may get a special kernel, and from strided ones.
    Gives the launches of both."""
    monkeypatch.setenv("HISTKIT_CPU", "reference")

    def on_gpu(value, step=1):
        if not isinstance(value, np.ndarray):
            return value
        return cp.asarray(value if step == 1 else np.repeat(value, step))[::step]

    def run(axes, coords, weight=None, exact=False, **more):
        def make():
            return hk.Profile(*axes) if "value" in more else hk.Hist(*axes, exact=exact)

        compare = comparer(make, coords, weight, more)
        named = {name: on_gpu(value) for name, value in {"weight": weight, **more}.items()}
        for step in (1, 2):
            compare(make().fill(*[on_gpu(x, step) for x in coords], **named))
        return launches()

    return run
