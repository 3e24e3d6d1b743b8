"""Data over a stack of simulated samples, with a panel that compares them."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arguments import Doubles, doubles, type_name
from .._axes import Axis
from .._histogram.hist import Hist, merge
from .._histogram.labels import as_list
from .curves import Curve, draw_curves, legend_text, load_mplhep
from .layout import drawn_edges, drawn_errors
from .markup import mathtext
from .plot import check_drawable, label_axis

_POINTS = {"histtype": "errorbar", "color": "black", "marker": "o", "markersize": 4}
_BAND = {"histtype": "band", "facecolor": "none", "edgecolor": "0.3", "alpha": 1, "linewidth": 0}


def _own_copy(h: Any, what: str) -> Hist:
    if not isinstance(h, Hist):
        raise TypeError(f"{what} must be a Hist, not {type_name(h)}")
    return h.copy()


def _samples(mc: Hist | Mapping[Any, Hist], shown: Axis) -> dict[Any, Hist]:
    """The histogram of each sample, with one axis, by label."""
    if isinstance(mc, Mapping):
        samples = {label: _own_copy(h, f"mc[{label!r}]") for label, h in mc.items()}
    else:
        mc = _own_copy(mc, "mc")
        others = [i for i, axis in enumerate(mc.axes) if not axis._has_edges]
        if len(others) > 1:
            others = [i for i in others if mc.axes[i].name != shown.name]
        samples = mc.split(others[0]) if (mc.ndim, len(others)) == (2, 1) else {"Simulation": mc}
    if not samples:
        raise ValueError("mc has no samples")
    for h in samples.values():
        if h.ndim != 1:
            raise ValueError(
                f"mc must have the axis of data, and at most a category axis of samples, not the "
                f"axes {h.axes.name}: select the nominal, or project, first"
            )
    return samples


def _bins_of_data(ours: Axis, theirs: Axis) -> list[int]:
    """For each bin of the simulation (`theirs`), that of the data: labels may differ in order."""
    if ours.name and theirs.name and ours.name != theirs.name:
        raise ValueError(f"data has the axis {ours.name!r}, but mc has {theirs.name!r}")
    places = {each: i for i, each in enumerate(ours)}
    if places.keys() != set(theirs):
        raise ValueError(f"data and mc must have the same bins, not {ours!r} and {theirs!r}")
    return [places[each] for each in theirs]


def _distances(band: Any, total: Hist) -> Doubles:
    if band is None:
        return drawn_errors(total, poisson=False)
    distances = doubles(band, "band")
    if distances.shape != (2, *total.shape):
        raise ValueError(
            f"band must be (down, up), each of shape {total.shape}, not an array of shape "
            f"{distances.shape}: add up the samples with band(over=...)"
        )
    if (distances < 0).any():
        raise ValueError("band must hold distances from the simulation, which are not negative")
    return distances


def _blinded(axis: Axis, blind: Any) -> Any:
    """Whether each bin is hidden. A range that hides nothing is taken for a mistake."""
    hidden = np.zeros(len(axis), bool)
    if blind is None or isinstance(blind, bool | np.bool_):
        return hidden | bool(blind)
    if not axis._has_edges:
        for label in as_list(blind):
            hidden[axis.index(label)] = True
        return hidden
    ranges = doubles(blind, "blind")
    if ranges.shape[-1:] != (2,):
        raise ValueError(f"blind must be (low, high), or a list of those, not {blind!r}")
    for low, high in ranges.reshape(-1, 2):
        touched = (axis.edges[1:] > low) & (axis.edges[:-1] < high)
        if not (low < high and touched.any()):
            raise ValueError(f"blind: no bin of {axis!r} lies between {low:g} and {high:g}")
        hidden |= touched
    return hidden


def _draw(ax: Any, axis: Axis, values: Doubles, errors: Any, **options: Any) -> None:
    errors = False if errors is None else np.array([errors])
    load_mplhep().histplot([Curve(axis, values)], ax=ax, yerr=errors, flow="none", **options)


def _over(numerator: Doubles, denominator: Doubles) -> Doubles:
    """NaN, which is not drawn, where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _largest(values: Doubles, least: float) -> float:
    return float(values[np.isfinite(values)].max(initial=least))


def _draw_ratio(
    ax: Any, axis: Axis, data: Doubles, errors: Doubles, mc: Doubles, band: Doubles
) -> None:
    ratio, relative = _over(data, mc), _over(band, mc)
    _draw(ax, axis, _over(mc, mc), relative, **_BAND)
    ax.axhline(1, color="0.3", linewidth=0.8)
    _draw(ax, axis, ratio, _over(errors, mc), **_POINTS)
    # Every point is in sight, but the long bars of nearly empty bins do not set the scale.
    reach = 1.25 * _largest(np.abs(ratio - 1), min(_largest(relative, 0.2), 0.8))
    ax.set(ylabel="Data / sim.", ylim=(max(1 - reach, -_largest(-ratio, 0) - 0.1), 1 + reach))


def _draw_pull(
    ax: Any, axis: Axis, data: Doubles, errors: Doubles, mc: Doubles, band: Doubles
) -> None:
    """Divides each difference by the errors on the sides where data and mc face each other."""
    pull = _over(
        data - mc, np.where(data > mc, np.hypot(errors[0], band[1]), np.hypot(errors[1], band[0]))
    )
    _draw(ax, axis, pull, None, histtype="fill", color="0.55")
    ax.axhline(0, color="0.3", linewidth=0.8)
    reach = 1.1 * _largest(np.abs(pull), 3)
    ax.set(ylabel="Pull", ylim=(-reach, reach))


def _shade(panels: Any, axis: Axis, hidden: Any) -> None:
    ends = drawn_edges(axis)[np.flatnonzero(np.diff(hidden, prepend=False, append=False))]
    for ax in panels:
        for i, (low, high) in enumerate(ends.reshape(-1, 2)):
            ax.axvspan(
                low, high, color="0.92", linewidth=0, zorder=0, label=None if i else "Blinded"
            )


def _label(top: Any, bottom: Any, data: Hist, total: Hist, binwnorm: float | None) -> None:
    """Sets the legend, the title, the axes' labels and their limits."""
    axis = total.axes[0]
    handles, labels = top.get_legend_handles_labels()  # with the data last, which should be first
    top.legend(handles[-1:] + handles[:-1], labels[-1:] + labels[:-1], edgecolor="none")
    top.margins(y=0.15)
    top.set_ylabel(f"Events / {binwnorm:g}" if binwnorm else "Events")
    if title := data.title or total.title:
        top.set_title(mathtext(title))
    for ax in (top, bottom):
        ax.set_xlim(*drawn_edges(axis)[[0, -1]])
        label_axis(ax.xaxis, axis)
    label = data.axes[0].label or axis.label or axis.name or data.axes[0].name
    top.set_xlabel("")
    bottom.set_xlabel(mathtext(label))


def _new_panels() -> Any:
    pyplot = importlib.import_module("matplotlib.pyplot")
    return pyplot.subplots(2, sharex=True, height_ratios=(3, 1), layout="constrained")[1]


def plot_comparison(
    data: Hist,
    mc: Hist | Mapping[Any, Hist],
    *,
    band: Any = None,
    blind: Any = None,
    comparison: str = "ratio",
    binwnorm: float | None = None,
    color: Any = None,
    axes: Any = None,
) -> tuple[Any, tuple[Any, Any]]:
    """Draws data over a filled stack, and their "ratio" or "pull". Returns figure, (top, bottom).

    `mc` has the axis of `data`, perhaps beside a category axis of samples, or is a dict of those.
    `band` is (down, up), as from `Hist.band`; by default it is the statistical error of `mc`.
    `blind` hides the data in bins that overlap (low, high), or in a list of ranges or labels.
    `binwnorm` gives events per that width. `color` has one for each sample.
    `axes` are two of Matplotlib's to draw in.
    """
    panel = {"ratio": _draw_ratio, "pull": _draw_pull}.get(comparison)
    if not panel:
        raise ValueError(f'comparison must be "ratio" or "pull", not {comparison!r}')
    data = _own_copy(data, "data")
    if data.ndim != 1:
        raise ValueError(f"data must have one axis, not {data.ndim}: project or select first")
    check_drawable(data, {"stack": False, "binwnorm": binwnorm})
    samples = _samples(mc, data.axes[0])
    total = merge(samples.values())
    axis = total.axes[0]
    layers = [total.copy().reset() + h for h in samples.values()]  # with their labels in one order
    bins, hidden = _bins_of_data(data.axes[0], axis), _blinded(axis, blind)
    observed = np.where(hidden, np.nan, data.values()[bins])
    errors = np.where(hidden, np.nan, drawn_errors(data)[:, bins])
    distances = _distances(band, total)

    load_mplhep()
    top, bottom = _new_panels() if axes is None else axes
    stack = {"stack": True, "label": list(map(legend_text, samples)), "color": color}
    draw_curves(layers, top, {**stack, "flow": "none", "binwnorm": binwnorm})
    name = "Stat. uncertainty" if band is None else "Uncertainty"
    _draw(top, axis, total.values(), distances, label=name, binwnorm=binwnorm, **_BAND)
    _draw(top, axis, observed, errors, label="Data", binwnorm=binwnorm, **_POINTS)
    panel(bottom, axis, observed, errors, total.values(), distances)
    _shade((top, bottom), axis, hidden)
    _label(top, bottom, data, total, binwnorm)
    return top.figure, (top, bottom)
