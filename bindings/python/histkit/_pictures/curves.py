"""Curves along one axis, drawn by mplhep, which is imported only here.

mplhep is given finished errors and flow bins. From variances it would guess at Poisson errors and
lose the scale of a stack's, and it treats the flow bins of each curve on their own.
"""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arguments import Doubles
from .._axes import Axis, Variable
from .layout import drawn_edges, drawn_errors, drawn_values, holds_integers
from .markup import mathtext

if TYPE_CHECKING:
    from .._histogram.base import Histogram


def load_mplhep() -> Any:
    try:
        return importlib.import_module("mplhep")
    except ImportError as error:
        raise ImportError("plots need mplhep: pip install 'histkit[plot]'") from error


def stand_in_axis(axis: Axis) -> Axis:
    """An axis with finite edges, and no text for mplhep to draw."""
    traits = axis.traits
    return Variable(drawn_edges(axis), underflow=traits.underflow, overflow=traits.overflow)


def legend_text(label: object) -> str:
    text = mathtext(str(label))
    return f" {text}" if text.startswith("_") else text  # Matplotlib hides labels that start with _


class Curve:
    """Values for mplhep, with no variances. `hints` are the ends to mark as having flow."""

    kind = "COUNT"

    def __init__(self, axis: Axis, values: Doubles, hints: Any = (0, 0)) -> None:
        self.axes = (Variable(drawn_edges(axis)),)
        self._all = np.concatenate([hints[:1], values, hints[1:]], dtype=float)

    def values(self, flow: bool = False) -> Doubles:
        return self._all if flow else self._all[1:-1]

    counts = values

    def variances(self, flow: bool = False) -> None:
        return None


def _filled_flow(parts: Sequence[Histogram]) -> list[bool]:
    """For each end of the axis, whether any part has something in a flow bin there."""
    cells = np.array([np.abs(part.values(True)) + part.counts(True) for part in parts])
    return [
        bool(has and cells[:, end].any())
        for has, end in zip(parts[0]._flow(0), (0, -1), strict=True)
    ]


def _with_flow(axis: Axis, wanted: list[bool]) -> tuple[Axis, slice]:
    """The axis with the wanted flow bins as infinite bins, and its slice of values(flow=True)."""
    under, over = (int(end) for end in np.isfinite(axis.edges[[0, -1]]) & wanted)
    bins = slice(axis.traits.underflow - under, axis.traits.underflow + len(axis) + over)
    if not (under or over):
        return axis, bins
    own = drawn_edges(axis) if holds_integers(axis) else axis.edges
    edges = [-np.inf] * under + own.tolist() + [np.inf] * over
    return Variable(edges, name=axis.name, label=axis.label), bins


def _errors(part: Histogram, bins: slice, method: Any) -> Doubles:
    """`method` is mplhep's w2method."""
    if callable(method):
        values = part.values(True)[bins]
        errors: Doubles = np.abs(np.subtract(method(values, part.variances(True)[bins]), values))
        return errors
    if method not in (None, "poisson", "sqrt"):
        raise ValueError(f'w2method must be "poisson", "sqrt" or a function, not {method!r}')
    return drawn_errors(part, True, method and method == "poisson")[:, bins]


def _order(parts: Sequence[Histogram], options: dict[str, Any]) -> list[int]:
    """The order that the option `sort` asks for. mplhep itself would leave the errors unsorted."""
    sort = options.get("sort")
    if not isinstance(sort, str):
        return list(range(len(parts)) if sort is None else sort)
    by = sort.removesuffix("_r")
    if by not in ("l", "label", "y", "yield"):
        raise ValueError(f'sort must be "label" or "yield", perhaps with "_r", not {sort!r}')
    keys: Any = options.get("label") if by[0] == "l" else [part.values().sum() for part in parts]
    order = np.argsort(np.broadcast_to(keys, len(parts)).astype(str if by[0] == "l" else float))
    return list(order if by == sort else order[::-1])


def draw_curves(parts: Sequence[Histogram], ax: Any, options: dict[str, Any]) -> tuple[Any, Axis]:
    """Draws histograms of one and the same axis. Returns the artists, and the axis as drawn."""
    if parts[0].kind == "MEAN" and "histtype" not in options:
        options = {"histtype": "errorbar", "xerr": True, **options}
    options = {"histtype": "fill" if options["stack"] else "step", "flow": "hint", **options}
    if options["flow"] == "sum":
        parts = [part.fold_flow() if part._has_edges(0) else part for part in parts]
    filled, shows = _filled_flow(parts), options["flow"] == "show"
    axis, bins = _with_flow(parts[0].axes[0], [shows and end for end in filled])
    if options["flow"] in ("sum", "show"):
        options["flow"] = "none"

    options["sort"] = _order(parts, options)
    method, ordered = options.pop("w2method", None), [parts[i] for i in options["sort"]]
    if options.get("yerr") is None or options["yerr"] is True:
        for i in range(1, len(ordered) if options["stack"] else 0):
            ordered[i] = ordered[i - 1] + ordered[i]
        options["yerr"] = np.array([_errors(part, bins, method) for part in ordered])
    curves = [Curve(axis, drawn_values(part, True)[bins], filled) for part in parts]
    return load_mplhep().histplot(curves, ax=ax, **options), axis
