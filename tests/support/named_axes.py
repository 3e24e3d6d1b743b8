"""Random histograms on any of four named axes, and their bins as NumPy broadcasts them."""

import numpy as np
from hypothesis import strategies as st

import histkit as hk

NAMES = ["x", "n", "s", "k"]
seeds, orders = st.integers(0, 2**32), st.permutations(NAMES)


def patchy(rng, names, exact, labels=("a", "b", "c")):
    """Some bins are empty, and so are some combinations of labels."""
    axes = {
        "x": hk.Regular(2, 0, 1, name="x"),
        "n": hk.Integer(0, 3, name="n", underflow=False),
        "s": hk.Category(labels, name="s"),
        "k": hk.Category([5, 7], name="k"),
    }
    h = hk.Hist(*map(axes.get, names), exact=exact)
    shape = h.values(flow=True).shape
    blocks = [n if name in "sk" else 1 for n, name in zip(shape, names, strict=True)]
    filled = (rng.random(shape) < 0.9) & (rng.random(blocks) < 0.7)
    h[...] = np.where(filled[..., None], rng.integers([-3, 1], 20, (*shape, 2)) / 4, 0)
    return h


def spread_over(h, like):
    """Its counts and sumw2 with the axes and labels of `like`, for NumPy to broadcast."""
    if "s" in h.axes.name:
        h = h[{"s": list(like.axes["s"])}]
    h = h.transpose([name for name in like.axes.name if name in h.axes.name])
    index = tuple(slice(None) if name in h.axes.name else None for name in like.axes.name)
    return h.values(flow=True)[index], h.variances(flow=True)[index]
