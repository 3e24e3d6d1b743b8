"""Drawing through mplhep, which is imported only here."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from .._tags import loc

if TYPE_CHECKING:
    from .._histogram.hist import Hist


def plot(h: Hist, ax: Any, options: dict[str, Any]) -> Any:
    """Steps for one axis, steps for each category beside one axis, and else a map."""
    if h.ndim > 2:
        raise ValueError(f"plot draws 1 or 2 axes, not {h.ndim}: project or select first")
    axes = h.axes
    for number, axis in enumerate(axes):
        if not len(axis):
            raise ValueError(f"{h._tag(number)} has no categories to plot yet")
    try:
        mplhep = importlib.import_module("mplhep")
    except ImportError as error:
        raise ImportError("plot needs mplhep: pip install 'histkit[plot]'") from error
    ax = ax or importlib.import_module("matplotlib.pyplot").gca()
    has_edges = list(map(h._has_edges, range(h.ndim)))
    if sorted(has_edges) == [False, True]:
        number = has_edges.index(False)
        parts = [h[{number: loc(label)}] for label in axes[number]]
        options = {"label": [str(label) for label in axes[number]], **options}
        artists, shown = mplhep.histplot(parts, ax=ax, **options), [axes[1 - number]]
        ax.legend()
    else:
        draw = mplhep.histplot if h.ndim == 1 else mplhep.hist2dplot
        if not all(has_edges):
            options = {"flow": "none", **options}
        artists, shown = draw(h, ax=ax, **options), list(axes)
    for axis, set_label in zip(shown, (ax.set_xlabel, ax.set_ylabel), strict=False):
        if axis.label or axis.name:
            set_label(axis.label or axis.name)
    if h.title:
        ax.set_title(h.title)
    return artists
