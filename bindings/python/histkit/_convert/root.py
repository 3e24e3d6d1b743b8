"""Hands histograms and axes of uproot and PyROOT to the library, which has the rules for them."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .. import _c as c
from .._axes import Axis
from .._histogram.contents import Contents

Member = tuple[str, str, Any]  # its name, its text and its numbers

_HISTOGRAM = re.compile(r"TH[123][CSILFD]|TProfile([23]D)?")


def is_root_object(source: Any) -> bool:
    """Whether it is an object of ROOT, other than those that serve as an axis or as edges."""
    if hasattr(source, "member") and hasattr(source, "classname"):
        return not source.classname.startswith(("TAxis", "TArray", "TVector"))
    return hasattr(source, "InheritsFrom")


def _convert(classname: str, members: Iterable[Member]) -> Contents:
    held = [(name, text, np.array(numbers, float, ndmin=1)) for name, text, numbers in members]
    described = (c.hist_root_member * len(held))()
    for i, (name, text, array) in enumerate(held):
        encoded = text.encode(errors="surrogateescape")
        described[i] = c.hist_root_member(name.encode(), encoded, array.ctypes.data, array.size)
    return Contents._adopt(c.hist_from_root_members(classname.encode(), described, len(held)))


def _uproot_members(model: Any, prefix: str = "") -> Iterator[Member]:
    for name, value in model.all_members.items():
        path, classname = prefix + name.removeprefix("@"), getattr(value, "classname", "")
        if classname == "TAxis":
            yield from _uproot_members(value, f"{path}.")
        elif name == "fLabels":
            yield from ((path, str(label), label.member("@fUniqueID")) for label in value or ())
        elif isinstance(value, str):
            yield path, str(value), ()
        elif isinstance(value, int | float | np.number | np.ndarray) or "TArray" in classname:
            yield path, "", value


def _lineage(model: Any) -> Iterator[Any]:
    """An uproot model, and the models of all its base classes."""
    yield model
    for base in model.bases:
        yield from _lineage(base)


def _from_uproot(source: Any) -> Contents:
    h = next((model for model in _lineage(source) if _HISTOGRAM.fullmatch(model.classname)), None)
    if h is None:
        return _convert(source.classname, [])
    bins = [("fArray", "", a) for a in _lineage(h) if a.classname.startswith("TArray")]
    return _convert(h.classname, [*_uproot_members(h), *bins])


def _from_pyroot(source: Any) -> Contents:
    names = (getattr(cls, "__cpp_name__", "") for cls in type(source).__mro__)
    classname = next(filter(_HISTOGRAM.fullmatch, names), None)
    if classname is None:
        return _convert(source.ClassName(), [])
    root = importlib.import_module("ROOT")
    source.BufferEmpty()
    if classname != source.ClassName():  # a copy, without what the user's class adds
        source = getattr(root, classname)(source)
    buffer = root.TBufferFile(root.TBuffer.kWrite)
    buffer.WriteObject(source)
    written = np.empty(buffer.Length(), np.uint8)
    buffer.SetReadMode()
    buffer.SetBufferOffset(0)
    buffer.ReadBuf(written, len(written))
    return Contents._adopt(c.hist_from_root_buffer(written.ctypes.data, len(written)))


def from_root(source: Any) -> Contents:
    return _from_pyroot(source) if hasattr(source, "InheritsFrom") else _from_uproot(source)


def _pyroot_axis_members(axis: Any) -> Iterator[Member]:
    yield "fTitle", axis.GetTitle(), ()
    yield "fNbins", "", axis.GetNbins()
    yield "fXmin", "", axis.GetXmin()
    yield "fXmax", "", axis.GetXmax()
    yield "fXbins", "", [axis.GetXbins().At(i) for i in range(axis.GetXbins().GetSize())]
    yield "fBits2", "", 2 * axis.CanExtend()
    yield from (("fLabels", x.GetName(), x.GetUniqueID()) for x in axis.GetLabels() or ())


def from_root_axis(axis: Any) -> Axis:
    """Converts an axis, by way of an empty TH1D that has it."""
    members = _uproot_members(axis) if hasattr(axis, "member") else _pyroot_axis_members(axis.tAx)
    return _convert("TH1D", [(f"fXaxis.{name}", text, x) for name, text, x in members])._axis(0)
