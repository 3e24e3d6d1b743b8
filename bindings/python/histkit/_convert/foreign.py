"""Describes other libraries' histograms as UHI dictionaries, without importing those libraries."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np


def is_histogram(source: Any) -> bool:
    """Whether it is a whole histogram, and not an axis or edges."""
    return (
        isinstance(source, Mapping)
        or hasattr(source, "_to_uhi_")
        or hasattr(source, "InheritsFrom")
        or all(hasattr(source, name) for name in ("axes", "kind", "variances"))
    )


def _root_axis(axis: Any) -> tuple[str, bool, float, float] | None:
    """The title, whether the bins are equal, and the limits, of an axis of uproot or PyROOT."""
    if hasattr(axis, "member"):
        title, edges, lo, hi = map(axis.member, ("fTitle", "fXbins", "fXmin", "fXmax"))
        return str(title), len(edges) == 0, lo, hi
    if hasattr(axis, "tAx"):
        root = axis.tAx
        return root.GetTitle(), root.GetXbins().GetSize() == 0, root.GetXmin(), root.GetXmax()
    return None


def describe_axis(axis: Any) -> dict[str, Any]:
    """An axis of the plotting protocol, without its flow bins."""
    texts = {key: getattr(axis, key, "") for key in ("name", "label")}
    if root := _root_axis(axis):
        texts = {"label": root[0]}  # ROOT's axis names are only xaxis, yaxis and zaxis
    growth = getattr(axis.traits, "growth", False)
    described = {
        "metadata": texts,
        "circular": axis.traits.circular,
        "writer_info": {"histkit": {"growth": growth}},
    }
    classes = {cls.__name__ for cls in type(axis).__mro__}
    if axis.traits.discrete and "Integer" not in classes:
        labels = list(axis)
        strings = "StrCategory" in classes or any(isinstance(label, str) for label in labels)
        return {
            **described,
            "type": f"category_{'str' if strings else 'int'}",
            "categories": labels,
        }
    if root and root[1]:
        lo, hi = root[2:]
    elif classes & {"Regular", "Integer"} and getattr(axis, "transform", None) is None:
        lo, hi = axis.edges[0], axis.edges[-1]
    else:
        pairs = list(axis)
        return {**described, "type": "variable", "edges": [pairs[0][0], *(p[1] for p in pairs)]}
    return {**described, "type": "regular", "bins": len(axis), "lower": lo, "upper": hi}


def _describe_plottable(h: Any) -> dict[str, Any]:
    if h.kind != "COUNT":
        raise ValueError(f"histkit cannot represent {type(h).__name__}, which holds means")
    try:
        values, variances = h.values(flow=True), h.variances(flow=True)
    except TypeError:  # flow bins are an optional part of the protocol
        values, variances = h.values(), h.variances()
    axes = [describe_axis(axis) for axis in h.axes]
    for described, axis, extent in zip(axes, h.axes, np.shape(values), strict=True):
        spare = extent - len(axis)
        described["underflow"] = spare == 2 or (spare == 1 and axis.traits.underflow)
        described["overflow"] = spare > described["underflow"]
    # With no sumw2, PyROOT gives the counts, even negative ones.
    sumw2 = np.abs(values if variances is None else variances)
    title, fills = getattr(h, "title", getattr(h, "label", "")), 0.0
    if hasattr(h, "GetEntries"):
        title, fills = h.GetTitle(), h.GetEntries()
    elif hasattr(h, "member"):
        fills = h.member("fEntries")
    # ROOT keeps this in a double, and uproot writes the sum of the weights there.
    nfills = int(fills) if float(fills).is_integer() and 0 <= fills < 2**64 else 0
    return {
        "uhi_schema": 1,
        "writer_info": {"histkit": {"nfills": nfills}},
        "axes": axes,
        "storage": {"type": "weighted", "values": values, "variances": sumw2},
        "metadata": {"title": title},
    }


def describe(source: Any) -> Mapping[str, Any]:
    """The UHI dictionary of a histogram."""
    if isinstance(source, Mapping):
        return source
    is_root = hasattr(source, "InheritsFrom")
    if is_root and not hasattr(source, "variances"):
        raise ValueError(f"cannot convert a {source.ClassName()}: PyROOT gives it no UHI interface")
    if is_root:
        source.BufferEmpty()  # buffered entries are not in the bins yet
    if getattr(source, "kind", None) == "COUNT" and source.variances() is None:
        warnings.warn(
            "this histogram has lost its sumw2, which becomes |count|: "
            "fill or scale it with Weight storage to keep its errors",
            stacklevel=3,
        )
    # PyROOT's own dictionary calls every axis regular, and has no sumw2 for the flow bins.
    if hasattr(source, "_to_uhi_") and not is_root:
        return dict(source._to_uhi_())
    return _describe_plottable(source)
