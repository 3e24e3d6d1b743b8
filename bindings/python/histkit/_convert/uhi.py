"""To and from UHI's dictionary form of a histogram."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arguments import Doubles, doubles
from .._axes import Axis, Category, Regular, Variable
from .._histogram.contents import Contents
from .._lib import version


def _without_empty(**texts: str) -> dict[str, str]:
    return {key: text for key, text in texts.items() if text}


def _axis_to_uhi(axis: Axis) -> dict[str, Any]:
    metadata = _without_empty(name=axis.name, label=axis.label)
    if isinstance(axis, Category):
        growth = axis.traits.growth
        return {
            "type": "category_str" if axis.dtype is str else "category_int",
            "categories": list(axis),
            "flow": False,
            "metadata": metadata,
            "writer_info": {"histkit": {"growth": growth}, "boost-histogram": {"growth": growth}},
        }
    # Never "regular": a reader would work out edges that differ from ours in the last bits.
    flags = {
        "underflow": axis.traits.underflow,
        "overflow": axis.traits.overflow,
        "circular": False,
    }
    return {"type": "variable", "edges": axis.edges, **flags, "metadata": metadata}


def to_uhi(h: Contents) -> dict[str, Any]:
    """Everything that a histogram holds."""
    h = h.copy()  # of one moment, even if another thread is filling
    ours = {"nentries": h.nentries, "nfills": h.nfills, "clamp": h.overflow}
    return {
        "uhi_schema": 1,
        "writer_info": {"histkit": {"version": version().decode(), **ours}},
        "axes": [_axis_to_uhi(h._axis(i)) for i in range(h.ndim)],
        "storage": {"type": "weighted", "values": h.values(True), "variances": h.variances(True)},
        # uproot reads a title, and hist a label.
        "metadata": _without_empty(title=h.title, label=h.title),
    }


def _text(holder: Mapping[str, Any], key: str) -> str:
    text = (holder.get("metadata") or {}).get(key)
    return text if isinstance(text, str) else ""


def _written_by(holder: Mapping[str, Any], writer: str) -> Mapping[str, Any]:
    return (holder.get("writer_info") or {}).get(writer) or {}


def axis_from_uhi(axis: Mapping[str, Any], number: int) -> Axis:
    """Our axis with the same bins. A regular one gets its edges by our own rule."""
    name, label, kind = _text(axis, "name"), _text(axis, "label"), axis["type"]
    if label == f"Axis {number}":  # what hist calls an axis that has no label
        label = ""
    if axis.get("circular"):
        raise ValueError(f"axis {number} is circular, which histkit cannot represent")
    if kind == "regular":
        return Regular(axis["bins"], axis["lower"], axis["upper"], name=name, label=label)
    if kind == "variable":
        return Variable(axis["edges"], name=name, label=label)
    if kind == "boolean":
        return Category([0, 1], name=name, label=label, growth=False)
    if kind not in ("category_str", "category_int"):
        raise ValueError(f"axis {number} is of type {kind!r}, which histkit cannot represent")
    growth = any(_written_by(axis, by).get("growth") for by in ("histkit", "boost-histogram"))
    dtype: Any = str if kind == "category_str" else int
    return Category(axis["categories"], name=name, label=label, growth=growth, dtype=dtype)


def _flow_bins(axis: Mapping[str, Any]) -> tuple[int, int]:
    return int(bool(axis.get("underflow"))), int(bool(axis.get("overflow", axis.get("flow"))))


def _dense(storage: Mapping[str, Any], key: str, shape: tuple[int, ...]) -> Doubles:
    array = doubles(storage[key], f"the storage's {key}")
    if "index" in storage:
        dense = np.zeros(shape)
        dense[tuple(np.asarray(storage["index"], np.intp).reshape(len(shape), -1))] = array
        return dense
    if array.shape != shape and (array.size or all(shape)):  # JSON loses the shape of no bins
        raise ValueError(f"the axes make shape {shape}, but the {key} have {array.shape}")
    return array.reshape(shape)


def _with_our_flow(h: Contents, array: Doubles, theirs: list[tuple[int, int]]) -> Doubles:
    for number, (under, over) in enumerate(theirs):
        along = np.moveaxis(array, number, 0)
        if h._has_edges(number):
            along = np.pad(along, [(1 - under, 1 - over)] + [(0, 0)] * (h.ndim - 1))
        elif along[:under].any() or along[len(along) - over :].any():
            raise ValueError(
                f"{h._tag(number)} has entries in a flow bin, which our category axes lack"
            )
        else:
            along = along[under : len(along) - over]
        array = np.moveaxis(along, 0, number)
    return array


def from_uhi(h: Contents, source: Mapping[str, Any]) -> None:
    """Initialises h."""
    if source.get("uhi_schema") != 1:
        raise ValueError(f"a UHI dictionary needs uhi_schema 1, not {source.get('uhi_schema')!r}")
    storage, ours = source["storage"], _written_by(source, "histkit")
    if storage["type"] not in ("int", "double", "weighted"):
        raise ValueError(f"histkit cannot represent storage of type {storage['type']!r}")
    axes = [axis_from_uhi(axis, i) for i, axis in enumerate(source["axes"])]
    h._create(axes, bool(ours.get("clamp")), _text(source, "title") or _text(source, "label"))
    nentries = ours.get("nentries", 0)
    h._set_entries(nentries, ours.get("nfills", nentries))
    if "values" not in storage:  # only the structure was kept
        return
    flow = [_flow_bins(axis) for axis in source["axes"]]
    shape = tuple(len(axis) + sum(ends) for axis, ends in zip(axes, flow, strict=True))
    keys = ("values", "variances") if storage["type"] == "weighted" else ("values",)
    counts, *sumw2 = (_with_our_flow(h, _dense(storage, key, shape), flow) for key in keys)
    h._write(counts, sumw2[0] if sumw2 else None, flow=True)
