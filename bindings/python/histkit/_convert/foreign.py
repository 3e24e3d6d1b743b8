"""Takes other libraries' histograms and axes, without importing those libraries."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._axes import Axis
from .._histogram.contents import Contents
from .root import from_root, from_root_axis, is_root_object
from .uhi import axis_from_uhi, from_uhi
from .uhi_write import INTEGER_MARK


def is_histogram(source: Any) -> bool:
    """Whether it is a whole histogram, and not an axis or edges."""
    return (
        isinstance(source, Mapping)
        or hasattr(source, "_to_uhi_")
        or is_root_object(source)
        or all(hasattr(source, name) for name in ("axes", "kind", "variances"))
    )


def _describe_axis(axis: Any) -> dict[str, Any]:
    """An axis of the plotting protocol in UHI's form, without its flow bins."""
    described: dict[str, Any] = {
        "metadata": {key: getattr(axis, key, "") for key in ("name", "label")},
        "circular": axis.traits.circular,
        "writer_info": {"histkit": {"growth": getattr(axis.traits, "growth", False)}},
    }
    classes = {cls.__name__ for cls in type(axis).__mro__}
    if "Boolean" in classes:
        return {**described, "type": "boolean"}
    if axis.traits.discrete and "Integer" not in classes:
        labels = list(axis)
        strings = "StrCategory" in classes or any(isinstance(label, str) for label in labels)
        kind = "category_str" if strings else "category_int"
        return {**described, "type": kind, "categories": labels}
    if classes & {"Regular", "Integer"} and getattr(axis, "transform", None) is None:
        lo, hi = axis.edges[0], axis.edges[-1]
        described["metadata"][INTEGER_MARK] = "Integer" in classes
        return {**described, "type": "regular", "bins": len(axis), "lower": lo, "upper": hi}
    pairs = list(axis)
    return {**described, "type": "variable", "edges": [pairs[0][0], *(p[1] for p in pairs)]}


def axis_from(axis: Any, number: int) -> Axis:
    """A histkit axis with the same bins and flow bins."""
    if hasattr(axis, "member") or hasattr(axis, "tAx"):
        return from_root_axis(axis)
    described = _describe_axis(axis)
    if "categories" not in described and getattr(axis.traits, "growth", False):
        raise ValueError(
            f"axis {number} grows, which in histkit only a category axis can: give it a range "
            "that holds the data, or for integers use Category(dtype=int)"
        )
    flow = {end: getattr(axis.traits, end, True) for end in ("underflow", "overflow")}
    return axis_from_uhi(described | flow, number)


def _describe_plottable(h: Any) -> dict[str, Any]:
    if h.kind != "COUNT":
        raise ValueError(
            f"cannot convert {type(h).__name__}, which holds means: "
            "it has no _to_uhi_ to give their weights"
        )
    try:
        values, variances = h.values(flow=True), h.variances(flow=True)
    except TypeError:  # flow bins are an optional part of the protocol
        values, variances = h.values(), h.variances()
    axes = [_describe_axis(axis) for axis in h.axes]
    for described, axis, extent in zip(axes, h.axes, np.shape(values), strict=True):
        spare = extent - len(axis)
        described["underflow"] = spare == 2 or (spare == 1 and axis.traits.underflow)
        described["overflow"] = described["flow"] = spare > described["underflow"]
    return {
        "uhi_schema": 1,
        "axes": axes,
        "storage": {"type": "weighted", "values": values, "variances": variances},
        "metadata": {"title": getattr(h, "title", getattr(h, "label", ""))},
    }


def _describe(source: Any) -> Mapping[str, Any]:
    """The UHI dictionary of a histogram."""
    if isinstance(source, Mapping):
        return source
    described = dict(
        source._to_uhi_() if hasattr(source, "_to_uhi_") else _describe_plottable(source)
    )
    storage = described["storage"]
    if getattr(source, "kind", None) == "COUNT" and source.variances() is None:
        # The source was filled with weights and lost its variances. Whole sums would look Poisson.
        unknown = np.full(np.shape(storage["values"]), np.nan)
        described["storage"] = {**storage, "variances": unknown}
    return described


def convert(source: Any, means: bool) -> Contents:
    """Any histogram as a histkit one, not copied if it is one. `means`: it must be a profile."""
    if isinstance(source, Contents):
        h, what = source, "a profile" if source.kind == "MEAN" else "a Hist"
    elif is_root_object(source):
        h, what = from_root(source), "this ROOT histogram"
    else:
        described = _describe(source)
        h = from_uhi(described)
        what = f"storage of type {described['storage']['type']!r}"
    if (h.kind == "MEAN") != means:
        held, remedy = ("counts", "Hist") if means else ("means", "Profile")
        raise ValueError(f"{what} holds {held}: convert it with histkit.{remedy}")
    return h
