"""What a ROOT histogram holds, taken from an object of uproot or PyROOT, with neither imported."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._arguments import Doubles

ALPHANUMERIC, CAN_EXTEND = 1, 2  # in TAxis::fBits2

# Histograms that we cannot take, by the start of their class's name.
_REMEDIES = {
    "TEfficiency": "it holds two histograms. Convert each, or load NAME/passed and NAME/total",
    "TH2Poly|TProfile2Poly": "its bins are polygons",
    "THn": "project it onto at most three axes in ROOT first",
    "THStack": "it holds several histograms. Write or convert each by itself",
    "TH1K": "it holds entries, not bins",
    "RooDataHist": "make a TH1 of it in ROOT first, with createHistogram",
}


class RootAxis(NamedTuple):
    title: str
    nbins: int
    lo: float
    hi: float
    edges: Doubles  # empty for fixed bins
    labels: dict[int, str]  # by bin, from 1
    alphanumeric: bool
    extends: bool


class RootHistogram(NamedTuple):
    title: str
    axes: list[RootAxis]
    # For each cell with x fastest: the sums of w and w², and for a profile of w y and w y².
    sums: list[Doubles]
    entries: float  # without those that are buffered
    error_option: str
    buffered: Doubles  # a row for each entry that is not in the sums: w, the coordinates, y
    value_range: tuple[float, float] = (0, 0)  # a profile ignores other values, unless it is empty
    bin_type: type[Any] = np.float64
    note: str = ""  # see entries_note


def fixed_edges(nbins: int, lo: float, hi: float) -> Doubles:
    """Those that TAxis::GetBinLowEdge works out."""
    return lo + np.arange(nbins + 1.0) * ((hi - lo) / nbins)


def entries_note(nentries: int, nfills: int) -> str:
    """ROOT does not count the visible entries. They go where it keeps text and never shows it:
    in the time format of the z axis, which a histogram of any dimension has."""
    return f"histkit: {nentries} of {nfills} entries are visible"


def visible_entries(note: str, nfills: int) -> int:
    """0 unless the note is still true: hadd and Fill change the entries, and keep the note."""
    found = re.fullmatch(entries_note(0, nfills).replace("0", r"(\d+)", 1), note)
    return min(int(found[1]), nfills) if found else 0


def is_root_object(source: Any) -> bool:
    """Whether it is an object of ROOT, other than those that serve as an axis or as edges."""
    if hasattr(source, "member") and hasattr(source, "classname"):
        return not source.classname.startswith(("TAxis", "TArray", "TVector"))
    return hasattr(source, "InheritsFrom")


def refusal(classname: str) -> str | None:
    """Why a histogram of this class cannot be converted, if that is known."""
    for start, remedy in _REMEDIES.items():
        if re.match(start, classname):
            return f"cannot convert a {classname}: {remedy}"
    return None


def _kind(classname: str, inherits: Callable[[str], bool]) -> tuple[int, bool]:
    """The number of axes, and whether it is a profile."""
    if why := refusal(classname):
        raise ValueError(why)
    if not inherits("TH1"):
        raise ValueError(f"cannot convert a {classname}: it is not a histogram")
    ndim = 3 if inherits("TH3") else 2 if inherits("TH2") else 1
    return ndim, any(map(inherits, ("TProfile", "TProfile2D", "TProfile3D")))


def _with_squares(sumw: Doubles, sumw2: Doubles) -> list[Doubles]:
    """ROOT keeps no squares while all weights are 1."""
    return [sumw, sumw2 if len(sumw2) else np.abs(sumw)]


# ---- uproot ----


def _text(text: str) -> str:
    """ROOT's text has no encoding. What is not UTF-8 is taken for Latin-1."""
    raw = str(text).encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def uproot_axis(axis: Any) -> RootAxis:
    title, nbins, lo, hi = map(axis.member, ("fTitle", "fNbins", "fXmin", "fXmax"))
    # The list is in the order in which they were set, and each knows its bin.
    listed = list(axis.member("fLabels", none_if_missing=True) or ())
    bins = [label.member("@fUniqueID") for label in listed]
    if not any(bins):  # as early releases of uproot wrote them
        bins = list(range(1, len(bins) + 1))
    bits = axis.member("fBits2", none_if_missing=True) or 0
    return RootAxis(
        *(_text(title), int(nbins), float(lo), float(hi)),
        edges=np.array(axis.member("fXbins"), float),
        labels=dict(zip(bins, map(_text, listed), strict=True)),
        alphanumeric=bool(bits & ALPHANUMERIC),
        extends=bool(bits & CAN_EXTEND),
    )


def _ancestors(model: Any) -> dict[str, Any]:
    found = {model.classname: model}
    for base in model.bases:
        found |= _ancestors(base)
    return found


def _from_uproot(h: Any) -> RootHistogram:
    def array(name: str) -> Doubles:
        member = h.member(name, none_if_missing=True)
        return np.array(() if member is None else member, float)

    ancestors = _ancestors(h)
    ndim, profile = _kind(h.classname, ancestors.__contains__)
    contents = [np.asarray(a) for name, a in ancestors.items() if name.startswith("TArray")]
    if not contents:
        raise ValueError(f"cannot convert a {h.classname}: it has no array of bins")
    # The first number counts the entries, and is negative once they are in the bins.
    buffer, columns = array("fBuffer"), 1 + ndim + profile
    waiting = max(int(buffer[0]), 0) if len(buffer) else 0
    found = RootHistogram(
        title=_text(h.member("fTitle")),
        axes=[uproot_axis(h.member(f"f{letter}axis")) for letter in "XYZ"[:ndim]],
        sums=_with_squares(contents[0].astype(float), array("fSumw2")),
        bin_type=contents[0].dtype.type,
        entries=h.member("fEntries"),
        error_option="",
        note=str(h.member("fZaxis").member("fTimeFormat", none_if_missing=True)),
        buffered=buffer[1 : 1 + waiting * columns].reshape(waiting, columns),
    )
    if not profile:
        return found
    sums = [*_with_squares(array("fBinEntries"), array("fBinSumw2")), contents[0], array("fSumw2")]
    value = "YZT"[ndim - 1]
    return found._replace(
        sums=sums,
        error_option={1: "s", 2: "i", 3: "g"}.get(h.member("fErrorMode"), ""),
        value_range=(h.member(f"f{value}min"), h.member(f"f{value}max")),
    )


# ---- PyROOT ----


def _each(get: Callable[[int], float], n: int) -> Doubles:
    return np.fromiter(map(get, range(n)), float, n)


def _tarray(array: Any) -> Doubles:
    return _each(array.GetAt, array.GetSize())


def pyroot_axis(axis: Any) -> RootAxis:
    return RootAxis(
        *(axis.GetTitle(), axis.GetNbins(), axis.GetXmin(), axis.GetXmax()),
        edges=_tarray(axis.GetXbins()),
        labels={label.GetUniqueID(): label.GetName() for label in axis.GetLabels() or ()},
        alphanumeric=bool(axis.IsAlphanumeric()),
        extends=bool(axis.CanExtend()),
    )


def _from_pyroot(h: Any) -> RootHistogram:
    ndim, profile = _kind(h.ClassName(), h.InheritsFrom)
    h.BufferEmpty()
    contents, squares = _each(h.GetAt, h.GetNcells()), _tarray(h.GetSumw2())
    if profile:
        sumw = _each(h.GetBinEntries, len(contents))
        sums = [*_with_squares(sumw, _tarray(h.GetBinSumw2())), contents, squares]
    else:
        sums = _with_squares(contents, squares)
    axes = [pyroot_axis(axis) for axis in (h.GetXaxis(), h.GetYaxis(), h.GetZaxis())[:ndim]]
    option = h.GetErrorOption() if profile else ""
    found = RootHistogram(h.GetTitle(), axes, sums, h.GetEntries(), option, np.empty((0, 0)))
    return found._replace(note=h.GetZaxis().GetTimeFormat())


def read_object(source: Any) -> RootHistogram:
    return _from_pyroot(source) if hasattr(source, "InheritsFrom") else _from_uproot(source)
