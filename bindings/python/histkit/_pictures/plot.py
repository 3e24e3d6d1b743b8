"""Drawing through mplhep, which is imported only here."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

import numpy as np

from .._axes import Axis, Variable
from .layout import drawn_edges, drawn_values, holds_integers

if TYPE_CHECKING:
    from .._histogram.base import Histogram


def _stand_in_axis(axis: Axis) -> Axis:
    if not axis._has_edges:
        return axis
    under, over = axis.traits[:2]
    return Variable(
        drawn_edges(axis), name=axis.name, label=axis.label, underflow=under, overflow=over
    )


def _stand_in(h: Histogram) -> Histogram:
    """A plain histogram with finite edges, which mplhep draws as `h` should look."""
    from .._histogram.hist import Hist

    plain = Hist(*map(_stand_in_axis, h.axes))
    plain._write(drawn_values(h, flow=True), h.variances(flow=True), flow=True)
    return plain


def _label_axis(drawn: Any, axis: Axis) -> None:
    """Gives one of Matplotlib's axes its label, and ticks that mean what they say."""
    if axis.label or axis.name:
        drawn.set_label_text(axis.label or axis.name)
    if holds_integers(axis):
        ticker = importlib.import_module("matplotlib.ticker")
        drawn.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
        drawn.set_major_formatter("{x:.0f}")
    ends, places = axis.edges[[0, -1]], drawn_edges(axis)[[0, -1]]
    if np.isinf(ends).any():
        finite = axis.edges[np.isfinite(axis.edges)]
        ticks = [t for t in drawn.get_ticklocs() if (finite <= t).any() and (finite >= t).any()]
        labels = {tick: f"{tick:g}" for tick in ticks or finite}
        labels |= {
            at: f"{end:g}".replace("inf", "∞")
            for at, end in zip(places, ends, strict=True)
            if np.isinf(end)
        }
        drawn.set_ticks(sorted(labels), [labels[at] for at in sorted(labels)])


def _overlaid_axis(h: Histogram, stack: bool | str) -> int | None:
    """The category axis, of two, whose labels each get a curve."""
    categories = [number for number in range(h.ndim) if not h._has_edges(number)]
    if isinstance(stack, str):
        if h._number(stack) not in categories or h.ndim == 1:
            raise ValueError(f"stack takes a category axis beside one other axis, not {stack!r}")
        return h._number(stack)
    if h.ndim == 2 and stack and len(categories) != 1:
        raise ValueError("stack needs one category axis, or the name of one of two")
    return categories[0] if (h.ndim, len(categories)) == (2, 1) else None


def _check_drawable(h: Histogram, options: dict[str, Any]) -> None:
    if h.ndim > 2:
        raise ValueError(f"plot draws 1 or 2 axes, not {h.ndim}: project or select first")
    by_width = [name for name in ("density", "binwnorm") if options.get(name)]
    for number, axis in enumerate(h.axes):
        if not len(axis):
            raise ValueError(f"{h._tag(number)} has no categories to plot yet")
        if by_width and np.isinf(axis.edges).any():
            raise ValueError(
                f"{by_width[0]} needs widths, but {h._tag(number)} has an infinite edge"
            )
    adding = by_width + ["stack"] * bool(options["stack"])
    adding += ["flow='sum'"] * (options.get("flow") == "sum")
    if h.kind == "MEAN" and adding:
        raise TypeError(f"{adding[0]} needs counts, but a profile holds means")


def _curves(mplhep: Any, parts: list[Histogram], ax: Any, options: dict[str, Any]) -> Any:
    if parts[0].kind == "MEAN":
        errors = [part.binerrors for part in parts]
        points = {} if "histtype" in options else {"histtype": "errorbar", "xerr": True}
        options = {"yerr": errors, **points, **options}
    return mplhep.histplot(list(map(_stand_in, parts)), ax=ax, **options)


def plot(h: Histogram, ax: Any, stack: bool | str, options: dict[str, Any]) -> Any:
    """A curve for one axis, one for each category beside another axis, and else a map."""
    stacked = {**options, "stack": bool(stack)}
    _check_drawable(h, stacked)
    overlaid, shown = _overlaid_axis(h, stack), list(h.axes)
    try:
        mplhep = importlib.import_module("mplhep")
    except ImportError as error:
        raise ImportError("plot needs mplhep: pip install 'histkit[plot]'") from error
    ax = ax or importlib.import_module("matplotlib.pyplot").gca()
    if h.kind == "MEAN" or not all(axis._has_edges for axis in shown if overlaid is None):
        options = {"flow": "none", **options}
    if overlaid is not None:
        labels = [str(label) for label in shown.pop(overlaid)]
        parts = [h[{overlaid: i}] for i in range(len(labels))]
        artists = _curves(mplhep, parts, ax, {"label": labels, **options, **stacked})
        ax.legend()
    elif h.ndim == 1:
        artists = _curves(mplhep, [h], ax, {**options, **stacked})
    else:
        artists = mplhep.hist2dplot(_stand_in(h), ax=ax, **options)
    for drawn, axis in zip((ax.xaxis, ax.yaxis), shown, strict=False):
        _label_axis(drawn, axis)
    if h.title:
        ax.set_title(h.title)
    return artists
