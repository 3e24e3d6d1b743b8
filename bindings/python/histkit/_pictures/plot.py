"""Hist.plot, which draws through mplhep."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

import numpy as np

from .._axes import Axis
from .curves import draw_curves, legend_text, load_mplhep, stand_in_axis
from .layout import bin_texts, drawn_edges, drawn_values, holds_integers, is_table, table_texts
from .markup import mathtext

if TYPE_CHECKING:
    from .._histogram.base import Histogram


def label_axis(drawn: Any, axis: Axis) -> None:
    """Labels a Matplotlib axis, and sets its ticks for categories, integers or infinite edges."""
    if axis.label or axis.name:
        drawn.set_label_text(mathtext(axis.label or axis.name))
    if texts := bin_texts(axis):
        edges = drawn_edges(axis)
        drawn.set_ticks((edges[:-1] + edges[1:]) / 2, list(map(mathtext, texts)))
        return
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


def check_drawable(h: Histogram, options: dict[str, Any]) -> None:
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


def _fit_numbers(ax: Any, texts: list[Any], shape: tuple[int, ...]) -> None:
    """Shrinks a table's numbers until they fit their squares."""
    width, height = ax.get_position().size * ax.figure.get_size_inches() * 72 / shape
    longest = max(len(text.get_text()) for text in texts)
    for text in texts:
        text.set_fontsize(min(text.get_fontsize(), 1.2 * width / max(longest, 1), 0.8 * height))


def _draw_map(h: Histogram, ax: Any, options: dict[str, Any]) -> Any:
    from .._histogram.hist import Hist

    if options.get("flow") == "sum":  # mplhep's own sum needs all four flow bins
        h, options = h.fold_flow(), {**options, "flow": "none"}
    plain = Hist(*map(stand_in_axis, h.axes))
    plain._write(drawn_values(h, flow=True), h.variances(flow=True), flow=True)
    if not is_table(h) or "labels" in options:
        return load_mplhep().hist2dplot(plain, ax=ax, **options)
    artists = load_mplhep().hist2dplot(plain, ax=ax, labels=table_texts(h), **options)
    ax.invert_yaxis()
    if "labels_fontsize" not in options:
        _fit_numbers(ax, artists.text, h.shape)
    return artists


def plot(h: Histogram, ax: Any, stack: bool | str, options: dict[str, Any]) -> Any:
    """A curve for one axis, one for each category beside another axis, and else a map."""
    stacked = {**options, "stack": bool(stack)}
    check_drawable(h, stacked)
    overlaid = _overlaid_axis(h, stack)
    load_mplhep()
    ax = ax or importlib.import_module("matplotlib.pyplot").gca()
    if h.kind == "MEAN" or not all(axis._has_edges for axis in h.axes if overlaid is None):
        stacked = {"flow": "none", **stacked}
    if overlaid is not None:
        parts = h.split(overlaid)
        stacked.setdefault("label", list(map(legend_text, parts)))
        artists, *shown = draw_curves(list(parts.values()), ax, stacked)
        ax.legend()
    elif h.ndim == 1:
        artists, *shown = draw_curves([h], ax, stacked)
    else:
        del stacked["stack"]
        artists, shown = _draw_map(h, ax, stacked), list(h.axes)
    for drawn, axis in zip((ax.xaxis, ax.yaxis), shown, strict=False):
        label_axis(drawn, axis)
    if h.title:
        ax.set_title(mathtext(h.title))
    return artists
