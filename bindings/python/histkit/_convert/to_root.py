"""Our histograms as uproot's models of TH1D, TH2D, TH3D and the three profiles."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arguments import Doubles
from .._axes import Axis, Regular
from .._histogram.contents import Contents
from .._lib import warn
from . import blocks
from .root_objects import ALPHANUMERIC, CAN_EXTEND, entries_note, fixed_edges

_MOST_BYTES = 2**30 - 2**20  # of one object's arrays: ROOT counts its bytes in 30 bits
_SPREAD_TOLERANCE = 1e-3  # of a variance, before its loss to rounding is worth a warning


def escape(label: object) -> str:
    """A label as one part of a path, with what ROOT would read as syntax encoded as in a URL."""
    text = str(label)
    special = r"\." if text in (".", "..") else r"[%/:;\x00-\x1f]"
    return re.sub(special, lambda found: f"%{ord(found[0]):02X}", text) or "%"


def _is_fixed(edges: Doubles) -> bool:
    """Whether ROOT, and then we, would work out these very edges from their ends."""
    n, lo, hi = len(edges) - 1, float(edges[0]), float(edges[-1])
    return (
        math.isfinite(hi - lo)
        and np.array_equal(edges, fixed_edges(n, lo, hi))
        and np.array_equal(edges, Regular(n, lo, hi).edges)
    )


def _taxis(identify: Any, axis: Axis, letter: str) -> Any:
    edges = axis.edges
    members: dict[str, Any] = {} if _is_fixed(edges) else {"fXbins": edges}
    if not axis._has_edges:
        labels = [identify.to_TObjString(str(label)) for label in axis]
        for number, label in enumerate(labels, 1):
            label.bases[0].members["@fUniqueID"] = number  # its bin
        # As ROOT marks an axis whose bins all have labels, so that hadd matches them.
        members = {"fLabels": identify.to_THashList(labels), "fBits2": ALPHANUMERIC | CAN_EXTEND}
    return identify.to_TAxis(f"{letter}axis", axis.label, len(axis), *edges[[0, -1]], **members)


def _coordinates(axis: Axis) -> Doubles:
    """What ROOT's statistics take for the entries of each bin."""
    if not axis._has_edges:
        return np.zeros(len(axis))
    return axis.edges[:-1] if axis.traits.discrete else axis.centers


def _statistics(axes: Sequence[Axis], sums: Sequence[Doubles]) -> dict[str, float]:
    """The sums over the visible bins that ROOT keeps while it fills."""
    sumw, sumw2, *of_values = (array[(slice(1, -1),) * len(axes)] for array in sums)
    along = dict(zip("xyz", np.ix_(*map(_coordinates, axes)), strict=False))
    members = {"fTsumw": sumw.sum(), "fTsumw2": sumw2.sum()}
    filled = sumw != 0  # an empty bin may have an infinite centre
    for a, x in along.items():
        members[f"fTsumw{a}"] = np.sum(sumw * x, where=filled)
        members[f"fTsumw{a}2"] = np.sum(sumw * x * x, where=filled)
    for a, b in itertools.combinations(along, 2):
        members[f"fTsumw{a}{b}"] = np.sum(sumw * along[a] * along[b], where=filled)
    for power, array in zip(("", "2"), of_values, strict=False):
        members[f"fTsumw{'yzt'[len(axes) - 1]}{power}"] = array.sum()
    return members


def _sums(cells: Doubles) -> list[Doubles]:
    """Those of w and w², and for a profile those of w y and w y²."""
    sumw, sumw2, *rest = np.moveaxis(cells, -1, 0)
    if not rest:
        return [sumw, sumw2]
    pivot, sumwd, sumwd2 = rest
    return [sumw, sumw2, sumwd + pivot * sumw, sumwd2 + pivot * (2 * sumwd + pivot * sumw)]


def _loses_spread(cells: Doubles) -> bool:
    sumw, _, sumwy, sumwy2 = _sums(cells)
    ours = cells[..., 4] / sumw - (cells[..., 3] / sumw) ** 2
    theirs = sumwy2 / sumw - (sumwy / sumw) ** 2
    real = np.abs(ours) > 1e-9 * np.abs(cells[..., 4] / sumw)  # and not itself left by rounding
    return bool(np.any(real & (np.abs(theirs - ours) > _SPREAD_TOLERANCE * np.abs(ours))))


def _effective_entries(sumw: Doubles, sumw2: Doubles) -> float:
    total = float(sumw.sum())
    entries = total * (total / sumw2.sum()) if sumw2.any() else abs(total)
    # ROOT takes a histogram with no entries for empty.
    return entries if 0 < entries < math.inf else float(np.count_nonzero(sumw))


def _model(
    identify: Any, title: str, axes: Sequence[Axis], cells: Doubles, entries: tuple[Any, Any]
) -> Any:
    nentries, nfills = entries
    missing = [(1 - axis.traits.underflow, 1 - axis.traits.overflow) for axis in axes]
    sums = _sums(np.pad(cells, [*missing, (0, 0)]))
    members: dict[str, Any] = {
        "fName": None,
        "fTitle": title,
        "fEntries": float(nfills or 0) or _effective_entries(*sums[:2]),
        **_statistics(axes, sums),
    }
    for letter, axis in zip("xyz", axes, strict=False):
        members[f"f{letter.upper()}axis"] = _taxis(identify, axis, letter)
    if nentries:
        z = members.setdefault("fZaxis", identify.to_TAxis("zaxis", "", 1, 0.0, 1.0))
        z.members["fTimeFormat"] = identify.to_TString(entries_note(nentries, nfills))
    if len(sums) == 2:
        make, names = f"to_TH{len(axes)}x", ["data", "fSumw2"]
    else:
        make = ("to_TProfile", "to_TProfile2D", "to_TProfile3D")[len(axes) - 1]
        names = ["fBinEntries", "fBinSumw2", "data", "fSumw2"]
    arrays = {name: array.ravel(order="F") for name, array in zip(names, sums, strict=True)}
    return getattr(identify, make)(**members, **arrays)


def _check_fits(h: Contents, axes: Sequence[Axis]) -> None:
    if len(axes) > 3:
        raise ValueError(
            f"ROOT's histograms have at most 3 axes, and this one needs {len(axes)}: "
            "project it, or save it as HDF5"
        )
    if not all(map(len, axes)):
        raise ValueError("it has an axis with no labels yet, and ROOT needs at least one bin")
    n = math.prod(len(axis) + 2 for axis in axes)
    if n * (32 if blocks.holds_means(h) else 16) > _MOST_BYTES:
        raise ValueError(f"its {n} bins are past ROOT's limit of 1 GiB: save it as HDF5")


def label_depth(h: Contents) -> int:
    """How many labels follow its name in the paths of its parts."""
    return sum(not h._has_edges(i) for i in range(h.ndim)) % h.ndim


def to_root(identify: Any, h: Contents, name: str) -> dict[str, Any]:
    """The models by path. `identify` is uproot's module that makes them."""
    h = blocks.snapshot(h)
    axes = [h._axis(i) for i in range(h.ndim)]
    if label_depth(h):
        labelled = [axis for axis in axes if not axis._has_edges]
        axes = [axis for axis in axes if axis._has_edges]
        _check_fits(h, axes)
        keys, cells = blocks.read_blocks(h)
        paths = [
            "/".join([name, *(escape(axis[i]) for axis, i in zip(labelled, key, strict=True))])
            for key in keys.tolist()
        ]
        # The entries are counted for all labels together.
        entries = h._entries() if len(paths) == 1 else (0, 0)
    else:
        _check_fits(h, axes)
        paths, cells, entries = [name], blocks.read_dense(h)[np.newaxis], h._entries()
    if not paths:
        warn(f"{name}: none of its labels is filled, so nothing is written for it")
    with np.errstate(all="ignore"):
        if blocks.holds_means(h) and _loses_spread(cells):
            warn(
                f"{name}: ROOT's sums of squares lose the spread of values so far from 0, "
                "so its errors will be off: subtract an offset before filling, or save it as HDF5"
            )
        return {
            path: _model(identify, h.title, axes, part, entries)
            for path, part in zip(paths, cells, strict=True)
        }
