"""The picture that a notebook shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from .._arguments import Doubles
from .._axes import Axis

if TYPE_CHECKING:
    from .._histogram.hist import Hist

WIDTH, HEIGHT = 480, 300
LEFT, RIGHT, TOP, BOTTOM = 76, 460, 28, 254
COLOUR, NEGATIVE_COLOUR = "#3f90da", "#bd1f01"
MOST_BINS = {1: 1000, 2: 64}  # on each axis; more would only make the notebook large
MOST_LABELS = 12
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    safe = escape(_NOT_IN_XML.sub(" ", text))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{extra}>{safe}</text>'


def _pixels(values: Doubles, start: float, end: float) -> Doubles:
    """Maps the range of the values, halved so that it cannot overflow, onto start to end."""
    halves = values / 2 - values.min() / 2
    pixels: Doubles = start + halves / (halves.max() or 1) * (end - start)
    return pixels


def _ticks(axis: Axis, start: float, end: float) -> list[tuple[float, str]]:
    if axis._has_edges:
        edges = axis.edges
        return [(start, f"{edges[0]:.7g}"), (end, f"{edges[-1]:.7g}")]
    step = -(-len(axis) // MOST_LABELS)
    places = start + axis.centers / len(axis) * (end - start)
    return [(places[i], f"{axis[i]!s:.12}") for i in range(0, len(axis), step)]


def _frame(h: Hist, y_ticks: list[tuple[float, str]], y_label: str) -> Iterator[str]:
    x = h.axes[0]
    yield f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="currentColor"/>'
    yield from (_text(at, BOTTOM + 16, text) for at, text in _ticks(x, LEFT, RIGHT))
    yield from (_text(LEFT - 5, at + 4, text, "end") for at, text in y_ticks)
    yield _text((LEFT + RIGHT) / 2, HEIGHT - 10, x.label or x.name)
    yield _text(-(TOP + BOTTOM) / 2, 14, y_label, extra=' transform="rotate(-90)"')
    yield _text(LEFT, TOP - 10, h.title, "start")
    yield _text(RIGHT, TOP - 10, f"{h.nentries} entries", "end")


def _steps(h: Hist, counts: Doubles) -> Iterator[str]:
    xs = _pixels(h.binedges, LEFT, RIGHT)
    zero, *ys = _pixels(np.append(0, counts), BOTTOM, TOP)
    outline = "".join(f"V{y:.1f}H{x:.1f}" for x, y in zip(xs[1:], ys, strict=True))
    yield f'<path d="M{LEFT} {zero:.1f}{outline}V{zero:.1f}Z" fill="{COLOUR}"/>'
    ticks = [(BOTTOM, min(counts.min(), 0)), (TOP, max(counts.max(), 0))]
    yield from _frame(h, [(at, f"{count:.5g}") for at, count in ticks], "")


def _map(h: Hist, counts: Doubles) -> Iterator[str]:
    x, y = h.axes
    xs, ys = _pixels(x.edges, LEFT, RIGHT), _pixels(y.edges, BOTTOM, TOP)
    peak = np.abs(counts).max()
    for i, j in np.argwhere(counts):
        yield (
            f'<path d="M{xs[i]:.1f} {ys[j]:.1f}H{xs[i + 1]:.1f}V{ys[j + 1]:.1f}H{xs[i]:.1f}Z" '
            f'fill="{COLOUR if counts[i, j] > 0 else NEGATIVE_COLOUR}" '
            f'opacity="{0.05 + 0.95 * (abs(counts[i, j]) / peak):.2f}"/>'
        )
    yield from _frame(h, _ticks(y, BOTTOM, TOP), y.label or y.name)


def svg(h: Hist) -> str | None:
    """Steps for one axis and a map for two. None where there is no sensible picture."""
    if h.ndim not in MOST_BINS:
        return None
    h = h.copy()
    for number, axis in enumerate(h.axes):
        factor = -(-len(axis) // MOST_BINS[h.ndim])
        if not axis._has_edges and factor != 1:
            return None
        if factor > 1:
            h = h.rebin(np.append(axis.edges[:-1:factor], axis.edges[-1]), axis=number)
    counts = np.nan_to_num(h.values(), posinf=0, neginf=0)
    shapes = "".join((_steps if h.ndim == 1 else _map)(h, counts))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12" '
        f'fill="currentColor">{shapes}</svg>'
    )
