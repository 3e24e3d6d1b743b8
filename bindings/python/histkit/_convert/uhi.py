"""From UHI's dictionary form of a histogram, by the rules of io/layouts/uhi_read.c."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any

import numpy as np

from .._arguments import Doubles, whole
from .._axes import Axis, Boolean, Category, Integer, Regular, Variable
from .._histogram.contents import Contents
from .._lib import HIST_PROFILE
from .uhi_storage import array_names, field, read_arrays, write_storage
from .uhi_write import FORMAT_11, INTEGER_MARK, fingerprint, is_free_metadata, to_uhi

__all__ = ["axis_from_uhi", "from_uhi", "to_uhi"]

_LARGEST_INTEGER = 2**53  # among the edges of an Integer axis


def _part(holder: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """An optional dictionary within one."""
    part = holder.get(key) or {}
    if not isinstance(part, Mapping):
        raise ValueError(f"UHI's {key} must be a dictionary, not {type(part).__name__}")
    return part


def _decoded(value: Any) -> Any:
    """h5py gives text of a fixed length as bytes."""
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _text(holder: Mapping[str, Any], key: str) -> str:
    text = _decoded(_part(holder, "metadata").get(key))
    return text if isinstance(text, str) else ""


def _written_by(holder: Mapping[str, Any], writer: str) -> Mapping[str, Any]:
    return _part(_part(holder, "writer_info"), writer)


# ---- Axes ----


def _listed(axis: Any, key: str, number: int) -> Any:
    items = field(axis, key, f"UHI axis {number}")
    if not isinstance(items, Sized) or isinstance(items, str):
        raise ValueError(f"the {key} of UHI axis {number} must be a list, not {items!r:.60}")
    return items


def _count_bins(axis: Any, number: int) -> int:
    kind = field(axis, "type", f"UHI axis {number}")
    if axis.get("circular"):
        raise ValueError(f"axis {number} is circular, which histkit cannot represent")
    if kind == "regular":
        bins = field(axis, "bins", f"UHI axis {number}")
        whole_float = isinstance(bins, float) and bins.is_integer()
        return whole(int(bins) if whole_float else bins, f"the bins of axis {number}", 1)
    if kind == "variable":
        return len(_listed(axis, "edges", number)) - 1
    if kind in ("category_str", "category_int"):
        return len(_listed(axis, "categories", number))
    if kind != "boolean":
        raise ValueError(f"axis {number} is of type {kind!r}, which histkit cannot represent")
    return 2


def _flow_bins(axis: Mapping[str, Any]) -> tuple[int, int]:
    return int(bool(axis.get("underflow"))), int(bool(axis.get("overflow", axis.get("flow"))))


def _regular(axis: Mapping[str, Any], number: int, means: bool) -> Axis:
    ends = (field(axis, key, f"UHI axis {number}") for key in ("lower", "upper"))
    regular = Regular(_count_bins(axis, number), *ends)
    lo, hi = regular.edges[[0, -1]].tolist()
    # Another library's Integer axis becomes ours only in a profile. Release 1.0 read it as a
    # regular one, and mean() of those counts must not move from the centres to the integers.
    integer = _part(axis, "metadata").get(INTEGER_MARK) or (
        means and _written_by(axis, "boost-histogram").get("orig_type") == "Integer"
    )
    fits = lo.is_integer() and hi - lo == len(regular) and max(-lo, hi) <= _LARGEST_INTEGER
    return Integer(int(lo), int(hi)) if integer and fits else regular


def _categories(axis: Mapping[str, Any]) -> Axis:
    info = {**_written_by(axis, "boost-histogram"), **_written_by(axis, "histkit")}
    dtype: Any = str if axis["type"] == "category_str" else int
    labels = [_decoded(label) for label in axis["categories"]]
    return Category(labels, growth=bool(info.get("growth")), dtype=dtype)


def axis_from_uhi(
    axis: Mapping[str, Any], number: int, *, ours: bool = False, means: bool = False
) -> Axis:
    """Our axis with the same bins. A regular one gets its edges by our own rule."""
    _count_bins(axis, number)
    if axis["type"] == "regular":
        made = _regular(axis, number, means)
    elif axis["type"] == "variable":
        made = Variable(axis["edges"])
    else:
        made = Boolean() if axis["type"] == "boolean" else _categories(axis)
    made.name, label = _text(axis, "name"), _text(axis, "label")
    made.label = label if ours or label != f"Axis {number}" else ""  # hist's word for no label
    return made


# ---- The histogram ----


def _read_metadata(h: Contents, source: Mapping[str, Any], ours: Mapping[str, Any]) -> None:
    title, label = _text(source, "title"), _text(source, "label")
    h.title = title if ours else title or label
    metadata = _part(source, "metadata") if "n_attrs" in ours or not ours else {}
    attrs = {k: v for k, v in metadata.items() if isinstance(k, str) and is_free_metadata(k)}
    attrs |= {k.removeprefix("attr_"): v for k, v in ours.items() if k.startswith("attr_")}
    if not ours and label not in ("", h.title):
        attrs["label"] = label
    for name, value in attrs.items():
        with suppress(TypeError, ValueError):  # metadata may be anything, and attrs may not
            h.attrs[name] = _decoded(value)


def _counts_are_current(ours: Mapping[str, Any], nfills: int, sums: list[Doubles]) -> bool:
    """A program that adds histograms keeps the first one's writer_info."""
    if "fingerprint" in ours:
        return bool(ours["fingerprint"] == fingerprint(*sums))
    if "version" not in ours or len(sums) < 2:
        return True
    # Release 1.0 wrote no fingerprint, but there are never more effective entries than entries.
    with np.errstate(all="ignore"):
        return not sums[0].sum() ** 2 > (nfills + 0.5) * sums[1].sum() > 0


def from_uhi(source: Mapping[str, Any]) -> Contents:
    """A histogram of counts or of means, as the storage is."""
    if source.get("uhi_schema") != 1:
        raise ValueError(f"a UHI dictionary needs uhi_schema 1, not {source.get('uhi_schema')!r}")
    ours = _written_by(source, "histkit")
    format = ours.get("histkit_format", 1)
    if format not in (0, 1, FORMAT_11):
        raise ValueError(f"format {format} needs a later histkit")
    storage, described = (field(source, key, "the UHI dictionary") for key in ("storage", "axes"))
    if not isinstance(described, Sequence):
        raise ValueError(f"UHI's axes must be a list, not {type(described).__name__}")
    # The shapes come first, since one number can ask for gigabytes of edges.
    nbins = [_count_bins(axis, i) for i, axis in enumerate(described)]
    flow = [_flow_bins(axis) for axis in described]
    arrays = read_arrays(storage, tuple(n + sum(ends) for n, ends in zip(nbins, flow, strict=True)))
    means = len(array_names(storage)) > 2
    axes = [axis_from_uhi(a, i, ours=bool(ours), means=means) for i, a in enumerate(described)]
    for axis, (under, over) in zip(axes, flow, strict=True):
        if format == FORMAT_11 and axis._has_edges:  # any other writer's axes get both
            axis._set_flow(True, bool(under), bool(over))
    h = Contents()
    h._create(axes, bool(ours.get("clamp")), "", HIST_PROFILE if means else 0)
    _read_metadata(h, source, ours)
    nentries = ours.get("nentries", 0)
    h._set_entries(nentries, ours.get("nfills", nentries))
    if h.nfills and not _counts_are_current(ours, h.nfills, arrays[:2]):
        h._set_entries(0, 0)
    if arrays:
        write_storage(h, storage, arrays, flow)
    return h
