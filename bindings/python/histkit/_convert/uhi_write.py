"""To UHI's dictionary form of a histogram: what uhi reads from io/layouts/uhi_write.c's files."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._arguments import Doubles
from .._axes import Axis, Boolean, Category
from .._histogram.contents import HIST_MAX_BINS, Contents
from .._lib import version
from . import blocks

FORMAT_11 = 11  # the histkit_format of what release 1.0 could not hold
INTEGER_MARK = "histkit_integer"  # among an axis's metadata, which hist hands back

# The arrays of each type of storage. The first two are the sums of w and w².
ARRAYS = {
    "weighted": ("values", "variances"),
    "weighted_mean": ("sum_of_weights", "sum_of_weights_squared", "values", "variances"),
}


def is_free_metadata(name: str) -> bool:
    """Whether an attribute of this name goes among the metadata, where others are not taken."""
    return not name.startswith(("_", "@")) and name not in ("title", "label")


def fingerprint(*sums: Doubles) -> int:
    """Tells whether the sums of w and w² are still those that the entry counts go with."""
    total = 0
    for array in sums:
        bits = array[(array != 0) & ~np.isnan(array)].view(np.uint64)
        bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        total += int((bits ^ bits >> np.uint64(32)).sum())
    return total % 2**53


def free_weights(sumw: Doubles, sumw2: Doubles) -> Doubles:
    """The weights less one effective entry, by which UHI's variances are divided."""
    with np.errstate(all="ignore"):
        return np.where((sumw == 0) | (sumw * sumw == sumw2), 0, sumw - sumw2 / sumw)


def _without_empty(**texts: str) -> dict[str, Any]:
    return {key: text for key, text in texts.items() if text}


def _axis_to_uhi(axis: Axis) -> dict[str, Any]:
    described: dict[str, Any] = {"metadata": _without_empty(name=axis.name, label=axis.label)}
    if isinstance(axis, Boolean):
        return {"type": "boolean", **described}
    if isinstance(axis, Category):
        growth = axis.traits.growth
        return {
            "type": "category_str" if axis.dtype is str else "category_int",
            "categories": list(axis),
            "flow": False,
            "writer_info": {"histkit": {"growth": growth}, "boost-histogram": {"growth": growth}},
            **described,
        }
    edges, traits = axis.edges, axis.traits
    described |= {"underflow": traits.underflow, "overflow": traits.overflow, "circular": False}
    if not traits.discrete:  # from "regular", each reader would work out edges of its own
        return {"type": "variable", "edges": edges, **described}
    described["metadata"][INTEGER_MARK] = True
    described["writer_info"] = {"boost-histogram": {"orig_type": "Integer"}}
    lower, upper = map(int, edges[[0, -1]])
    return {"type": "regular", "bins": len(axis), "lower": lower, "upper": upper, **described}


def _profile_arrays(cells: Doubles) -> list[Doubles]:
    sumw, sumw2, pivot, sumwd, sumwd2 = np.moveaxis(cells, -1, 0)
    free = free_weights(sumw, sumw2)
    with np.errstate(all="ignore"):
        distance = sumwd / sumw
        variances = (sumwd2 / sumw - distance * distance) * sumw / free
        means = np.where(sumw == 0, 0, pivot + distance)
    return [sumw.copy(), sumw2.copy(), means, np.where(free == 0, 0, variances)]


def _storage(h: Contents) -> dict[str, Any]:
    kind = "weighted_mean" if blocks.holds_means(h) else "weighted"
    storage: dict[str, Any] = {"type": kind}
    if math.prod(max(extent, 1) for extent in h._shape(flow=True)) > HIST_MAX_BINS:
        storage["index"], cells = blocks.read_listed(h)
        arrays = list(cells.T.copy()) if kind == "weighted" else _profile_arrays(cells)
    elif kind == "weighted":
        arrays = [h.values(flow=True), h.variances(flow=True)]
    else:
        arrays = _profile_arrays(blocks.read_dense(h))
    return storage | dict(zip(ARRAYS[kind], arrays, strict=True))


def _is_new(axis: Axis) -> bool:
    return axis._has_edges and not (all(axis.traits[:2]) and np.isfinite(axis.edges).all())


def to_uhi(h: Contents) -> dict[str, Any]:
    """Everything that a histogram holds, with exact sums rounded."""
    exact, h = h.exact, blocks.snapshot(h)
    axes, storage, attrs = h.axes, _storage(h), dict(h.attrs)
    ours = {
        "version": version().decode(),
        "nentries": h.nentries,
        "nfills": h.nfills,
        "fingerprint": fingerprint(*(storage[key] for key in ARRAYS[storage["type"]][:2])),
        "clamp": h.overflow,
    }
    if exact or blocks.holds_means(h) or "index" in storage or any(map(_is_new, axes)):
        ours["histkit_format"] = FORMAT_11
    # uproot reads a title, and hist a label.
    label = attrs.get("label")
    metadata = _without_empty(title=h.title, label=label if isinstance(label, str) else h.title)
    if attrs:
        ours["n_attrs"] = len(attrs)
    metadata |= {name: value for name, value in attrs.items() if is_free_metadata(name)}
    ours |= {f"attr_{name}": value for name, value in attrs.items() if not is_free_metadata(name)}
    return {
        "uhi_schema": 1,
        "writer_info": {"histkit": ours},
        "axes": [_axis_to_uhi(axis) for axis in axes],
        "storage": storage,
        "metadata": metadata,
    }
