"""To UHI's dictionary form of a histogram: what uhi reads from io/layouts/uhi_write.c's files."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._axes import Axis, Boolean, Category
from .._histogram.contents import Contents
from .._lib import version
from .uhi_storage import fingerprint, get_storage

INTEGER_MARK = "histkit_integer"  # in an axis's metadata, which survives a round trip through hist


def is_free_metadata(name: str) -> bool:
    """Whether an attribute may go in UHI's metadata. Other names are reserved there."""
    return not name.startswith(("_", "@")) and name not in ("title", "label")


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


def _format_of(h: Contents, sparse: bool) -> int:
    """The lowest format number that can describe the histogram, as for a file."""
    if None in h._entries():
        return 12
    numeric = (axis for axis in h.axes if axis._has_edges)
    usual = all(all(axis.traits[:2]) and np.isfinite(axis.edges).all() for axis in numeric)
    return 1 if usual and h.kind == "COUNT" and not (h.exact or sparse) else 11


def to_uhi(h: Contents) -> dict[str, Any]:
    """Everything that a histogram holds, with exact sums rounded."""
    h = h.copy()  # which no other thread fills
    axes, storage, attrs = h.axes, get_storage(h), dict(h.attrs)
    ours = {"version": version().decode(), "fingerprint": fingerprint(h), "clamp": h.overflow}
    for name, count in zip(("nentries", "nfills"), h._entries(), strict=True):
        ours |= {name: 0, f"unknown_{name}": True} if count is None else {name: count}
    if (format := _format_of(h, "index" in storage)) > 1:
        ours["histkit_format"] = format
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
