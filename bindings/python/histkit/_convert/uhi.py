"""From UHI's dictionary form of a histogram, by the rules of io/layouts/uhi_read.c."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any

from .. import _c as c
from .._arguments import whole
from .._axes import Axis, Boolean, Category, Integer, Regular, Variable
from .._histogram.contents import Contents
from .._histogram.total import Totals
from .uhi_storage import field, fingerprint, read_arrays, set_storage, type_of
from .uhi_write import INTEGER_MARK, is_free_metadata

_LARGEST_INTEGER = 2**53  # among the edges of an Integer axis


def _part(holder: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """The dictionary under a key, or an empty one."""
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


def _flow_bins(axis: Mapping[str, Any]) -> tuple[bool, bool]:
    if axis["type"] in ("regular", "variable"):
        return bool(axis.get("underflow")), bool(axis.get("overflow"))
    return False, bool(axis.get("flow"))


def _regular(axis: Mapping[str, Any], number: int) -> Axis:
    ends = (field(axis, key, f"UHI axis {number}") for key in ("lower", "upper"))
    regular = Regular(_count_bins(axis, number), *ends)
    lo, hi = regular.edges[[0, -1]].tolist()
    integer = _part(axis, "metadata").get(INTEGER_MARK) or (
        _written_by(axis, "boost-histogram").get("orig_type") == "Integer"
    )
    fits = lo.is_integer() and hi - lo == len(regular) and max(-lo, hi) <= _LARGEST_INTEGER
    return Integer(int(lo), int(hi)) if integer and fits else regular


def _categories(axis: Mapping[str, Any]) -> Axis:
    info = {**_written_by(axis, "boost-histogram"), **_written_by(axis, "histkit")}
    dtype: Any = str if axis["type"] == "category_str" else int
    labels = [_decoded(label) for label in axis["categories"]]
    return Category(labels, growth=bool(info.get("growth")), dtype=dtype)


def axis_from_uhi(axis: Mapping[str, Any], number: int, *, ours: bool = False) -> Axis:
    """The histkit axis with the same bins. `ours` says that histkit wrote the dictionary."""
    _count_bins(axis, number)  # for its checks
    if axis["type"] == "regular":
        made = _regular(axis, number)
    elif axis["type"] == "variable":
        made = Variable(axis["edges"])
    else:
        made = Boolean() if axis["type"] == "boolean" else _categories(axis)
    if made._has_edges:
        made._set_flow(True, *_flow_bins(axis))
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


def _counts_are_current(h: Totals, ours: Mapping[str, Any]) -> bool:
    """Whether the entry counts still go with the bins.

    Another program that adds histograms keeps the first one's writer_info, and so its counts.
    """
    if "fingerprint" in ours:
        return bool(ours["fingerprint"] == fingerprint(h))
    if "version" not in ours or h.nfills is None:
        return True
    # Release 1.0 wrote no fingerprint, but there are never more effective entries than entries.
    sumw, sumw2 = h.sum(flow=True)
    return not sumw * sumw > (h.nfills + 0.5) * sumw2 > 0


def _read_entries(h: Totals, ours: Mapping[str, Any]) -> None:
    nentries = None if ours.get("unknown_nentries") else ours.get("nentries")
    h._set_entries(nentries, None if ours.get("unknown_nfills") else ours.get("nfills", nentries))
    if not _counts_are_current(h, ours):
        h._set_entries(None, None)


def from_uhi(source: Mapping[str, Any]) -> Contents:
    """A histogram of counts or of means, as the storage is."""
    if source.get("uhi_schema") != 1:
        raise ValueError(f"a UHI dictionary needs uhi_schema 1, not {source.get('uhi_schema')!r}")
    ours = _written_by(source, "histkit")
    format = ours.get("histkit_format", 1)
    if format not in (0, 1, 11, 12):
        raise ValueError(f"format {format} needs a later histkit")
    storage, described = (field(source, key, "the UHI dictionary") for key in ("storage", "axes"))
    if not isinstance(described, Sequence):
        raise ValueError(f"UHI's axes must be a list, not {type(described).__name__}")
    # Shapes are checked before axes are made, since a bad `bins` could ask for gigabytes.
    shape = tuple(_count_bins(axis, i) + sum(_flow_bins(axis)) for i, axis in enumerate(described))
    arrays = read_arrays(storage, shape)
    axes = [axis_from_uhi(axis, i, ours=bool(ours)) for i, axis in enumerate(described)]
    h = Totals()
    kind = c.HIST_PROFILE if "mean" in type_of(storage) else 0
    h._create(axes, bool(ours.get("clamp")), "", kind)
    _read_metadata(h, source, ours)
    if arrays:
        set_storage(h, storage, shape, arrays)
    _read_entries(h, ours)
    return h
