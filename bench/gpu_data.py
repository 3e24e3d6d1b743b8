"""The columns and the read ceiling of the GPU benchmarks."""

import ctypes
from ctypes import c_double, c_int, c_size_t, c_void_p
from functools import cache

from common import BUILD, peer

import histkit as hk

if not hk.cuda_available():
    raise SystemExit("there is no usable GPU")
cp = peer("cupy")
if not cp:
    raise SystemExit("CuPy makes the data: pip install cupy-cuda12x or cupy-cuda13x")
PEERS = ctypes.CDLL(str(BUILD / "bench" / "libgpu_peers.so"))
PEERS.read_only.argtypes = c_void_p, c_size_t
PEERS.cub_histogram.argtypes = (
    *(c_void_p, c_int, c_int, c_void_p, c_double, c_double, c_int),
    *(c_void_p, c_void_p, c_size_t),
)
N = 2**28
SCRATCH = cp.random.default_rng(0).random(4 * N)  # read for the ceiling; CUB works in it
ROUNDS = 11


@cache
def column(kind, dtype, seed=0):
    rng = cp.random.default_rng(seed + 1)
    makers = {
        "normal": lambda: rng.standard_normal(N),
        "one bin": lambda: cp.full(N, 0.123),
        "uniform": lambda: rng.random(N) + 0.5,
        "log-normal": lambda: cp.exp(2 * rng.standard_normal(N)) * cp.sign(rng.random(N) - 0.5),
        "24 decades": lambda: 10 ** (24 * rng.random(N) - 12),
        "small": lambda: (rng.random(N) + 0.5) * 1e-9,
        "large": lambda: (rng.random(N) + 0.5) * 1e9,
    }
    return makers[kind]().astype(dtype)


def weight_matrix(kind, dtype, n, k, layout):
    flat = column(kind, dtype, 9)[: n * k]
    return flat.reshape(n, k) if layout == "rows" else flat.reshape(k, n).T


def variables_by_weights():
    """Each of twenty variables of 200,000 events with each of ten weights."""
    xs = list(column("normal", "float32", 0)[: 20 * 200_000].reshape(20, -1))
    ws = list(column("uniform", "float32", 9)[: 10 * 200_000].reshape(10, -1))
    return [(x, w) for x in xs for w in ws]


def order_by_cell(axes, coords):
    """The order in which neighbours share a cell, in any number of dimensions."""
    cell = cp.zeros(len(coords[0]), "i4")
    for axis, x in zip(axes, coords, strict=True):
        cell *= len(axis) + 2
        cell += cp.searchsorted(cp.asarray(axis.edges), x, side="right")
    return cp.argsort(cell)


def read_only(size):
    if PEERS.read_only(SCRATCH.data.ptr, size):
        raise SystemExit("the read kernel failed")
