"""The picture that a notebook shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._arguments import Doubles
from .._axes import Axis
from .layout import bin_texts, drawn_edges, drawn_values, holds_integers, is_table, table_texts
from .markup import plain, scripts

if TYPE_CHECKING:
    from .._histogram.base import Histogram

WIDTH, HEIGHT = 480, 300
LEFT, RIGHT, TOP, BOTTOM = 76, 460, 28, 254
COLOUR, NEGATIVE_COLOUR = "#3f90da", "#bd1f01"
# The most bins drawn on an axis. More would only make the notebook large.
MOST_STEPS, MOST_POINTS, MOST_SQUARES = 1000, 200, 64
MOST_LABELS, CHARACTERS_ACROSS = 12, 58
TABLE_CHARACTERS, CHARACTER_WIDTH, LINE_HEIGHT = 28, 7.5, 18
SHIFTS = {"": 0, "_": 3, "^": -5}  # of subscripts and superscripts
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")

Ticks = list[tuple[float, str]]


class Side(NamedTuple):
    """An axis on the page: its edges and ticks in pixels, and its label."""

    edges: Doubles
    ticks: Ticks
    label: str


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    spans, level = "", 0
    for script, piece in scripts(_NOT_IN_XML.sub(" ", text)):
        if piece and (script or level):
            size = ' font-size="9"' if script else ""
            spans += f'<tspan dy="{SHIFTS[script] - level}"{size}>{escape(piece)}</tspan>'
            level = SHIFTS[script]
        else:
            spans += escape(piece)
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{extra}>{spans}</text>'


def _shortened(label: str, room: int) -> str:
    shown = plain(label)
    return label if len(shown) <= room else shown[: room - 1] + "…"


def _pixels(values: Doubles, start: float, end: float) -> Doubles:
    """Maps the range of the values, halved so that it cannot overflow, onto start to end."""
    halves = values / 2 - values.min() / 2
    pixels: Doubles = start + halves / (halves.max() or 1) * (end - start)
    return pixels


def _ticks(axis: Axis, pixels: Doubles) -> Ticks:
    edges, labels = axis.edges, bin_texts(axis)
    if not labels and not holds_integers(axis):
        # An infinite bin is drawn with a width, so the edge where it starts is named too.
        ends = {0, int(np.isinf(edges[0])), len(axis) - int(np.isinf(edges[-1])), len(axis)}
        return [(pixels[i], f"{edges[i]:.7g}".replace("inf", "∞")) for i in sorted(ends)]
    bins = range(0, len(axis), -(-len(axis) // MOST_LABELS))
    room = max(CHARACTERS_ACROSS // len(bins), 5)
    texts = (_shortened(labels[i] if labels else f"{edges[i]:.0f}", room) for i in bins)
    return [((pixels[i] + pixels[i + 1]) / 2, text) for i, text in zip(bins, texts, strict=True)]


def _fitted(h: Histogram, most: int) -> tuple[Histogram, list[Side]]:
    """With bins joined, and categories cut off, until no axis has more than `most`."""
    sides = []
    for number, (axis, ends) in enumerate(
        zip(h.axes, ((LEFT, RIGHT), (BOTTOM, TOP)), strict=False)
    ):
        label, factor = axis.label or axis.name, -(-len(axis) // most)
        if factor > 1 and axis._has_edges:
            h = h.rebin(np.append(axis.edges[:-1:factor], axis.edges[-1]), axis=number)
        elif factor > 1:
            h = h[{number: slice(most)}]
            label += f" (the first {most} of {len(axis)})"
        fitted = h.axes[number]
        pixels = _pixels(drawn_edges(fitted), *ends)
        sides.append(Side(pixels, _ticks(fitted, pixels), label))
    return h, sides


def _frame(x: Side, y_ticks: Ticks, y_label: str) -> Iterator[str]:
    yield f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="currentColor"/>'
    yield from (_text(at, BOTTOM + 16, text) for at, text in x.ticks)
    yield from (_text(LEFT - 5, at + 4, text, "end") for at, text in y_ticks)
    yield _text((LEFT + RIGHT) / 2, HEIGHT - 10, x.label)
    yield _text(-(TOP + BOTTOM) / 2, 14, y_label, extra=' transform="rotate(-90)"')


def _steps(h: Histogram) -> Iterator[str]:
    h, (x,) = _fitted(h, MOST_STEPS)
    counts = np.nan_to_num(h.values(), posinf=0, neginf=0)
    zero, *ys = _pixels(np.append(0, counts), BOTTOM, TOP)
    outline = "".join(f"V{y:.1f}H{edge:.1f}" for edge, y in zip(x.edges[1:], ys, strict=True))
    yield f'<path d="M{LEFT} {zero:.1f}{outline}V{zero:.1f}Z" fill="{COLOUR}"/>'
    ticks = [(BOTTOM, min(counts.min(), 0)), (TOP, max(counts.max(), 0))]
    yield from _frame(x, [(at, f"{count:.5g}") for at, count in ticks], "")


def _points(h: Histogram) -> Iterator[str]:
    h, (x,) = _fitted(h, MOST_POINTS)
    means = drawn_values(h)
    bins = np.flatnonzero(np.isfinite(means))
    if not len(bins):
        yield from _frame(x, [], "mean")
        return
    reach = means[bins, None] + np.outer(np.nan_to_num(h.binerrors[bins], posinf=0), [-1, 0, 1])
    flat = reach.min() == reach.max()
    ys = _pixels(reach, (TOP + BOTTOM) / 2 if flat else BOTTOM - 6, TOP)
    bars, dots = "", ""
    for i, (low, y, high) in zip(bins, ys, strict=True):
        left, right = x.edges[i : i + 2]
        bars += f"M{left:.1f} {y:.1f}H{right:.1f}M{(left + right) / 2:.1f} {low:.1f}V{high:.1f}"
        dots += f"M{(left + right) / 2:.1f} {y:.1f}h0"
    yield f'<path d="{bars}" stroke="{COLOUR}"/>'
    yield f'<path d="{dots}" stroke="{COLOUR}" stroke-width="6" stroke-linecap="round"/>'
    ticks = {ys.max(): f"{reach.min():.5g}", ys.min(): f"{reach.max():.5g}"}
    yield from _frame(x, list(ticks.items()), "mean")


def _map(h: Histogram) -> Iterator[str]:
    h, (x, y) = _fitted(h, MOST_SQUARES)
    values, means = drawn_values(h), h.kind == "MEAN"
    filled = np.isfinite(values) & (means | (values != 0))
    shown = values[filled]
    # Counts are shaded from 0, and means from the lowest.
    scale = np.append(shown, shown[:1]) if means else np.append(np.abs(shown), 0)
    shades = _pixels(scale, 0.15 if means else 0.05, 1) if len(shown) else shown
    for (i, j), shade in zip(np.argwhere(filled), shades, strict=False):
        left, right, low, high = *x.edges[i : i + 2], *y.edges[j : j + 2]
        yield (
            f'<path d="M{left:.1f} {low:.1f}H{right:.1f}V{high:.1f}H{left:.1f}Z" '
            f'fill="{COLOUR if means or values[i, j] > 0 else NEGATIVE_COLOUR}" '
            f'opacity="{shade:.2f}"/>'
        )
    yield from _frame(x, y.ticks, y.label)
    if means and len(shown):
        yield _text(RIGHT, HEIGHT - 10, f"{shown.min():.4g} to {shown.max():.4g}", "end")


def _line(h: Histogram) -> Iterator[str]:
    return _points(h) if h.kind == "MEAN" else _steps(h)


def _projections(h: Histogram) -> Iterator[str]:
    """A panel for each axis, two in a row."""
    for number in range(h.ndim):
        line, (row, column) = h.project(number), divmod(number, 2)
        axis = line.axes[0]
        axis.label = f"projection on {axis.label or axis.name or f'axis {number}'}"
        yield f'<svg x="{column * WIDTH}" y="{row * HEIGHT}">{"".join(_line(line))}</svg>'


def _table(h: Histogram) -> tuple[str, int, int]:
    """A column for each label of the first axis, with the width and height that they need."""
    heads, labels = (
        [_shortened(label, TABLE_CHARACTERS) for label in bin_texts(axis) or ()] for axis in h.axes
    )
    corner = _shortened(h.axes[1].label or h.axes[1].name, TABLE_CHARACTERS)
    shapes, right = "", 0.0
    for head, texts in zip([corner, *heads], [labels, *table_texts(h)], strict=True):
        right += CHARACTER_WIDTH * (2 + max(len(plain(text)) for text in [head, *texts]))
        shapes += _text(right, TOP + LINE_HEIGHT - 6, head, "end")
        for row, text in enumerate(texts, 2):
            shapes += _text(right, TOP + row * LINE_HEIGHT, "NaN" if text == "nan" else text, "end")
    shapes += f'<path d="M0 {TOP + LINE_HEIGHT}H{right:.0f}" stroke="currentColor"/>'
    return shapes, max(WIDTH, int(right) + 20), TOP + (len(labels) + 2) * LINE_HEIGHT


def _picture(h: Histogram) -> tuple[str, int, int]:
    columns, rows = (1, 1) if h.ndim <= 2 else (2, -(-h.ndim // 2))
    return "".join({1: _line, 2: _map}.get(h.ndim, _projections)(h)), columns * WIDTH, rows * HEIGHT


def svg(h: Histogram) -> str | None:
    """Steps or points for one axis, a map or a table for two, and projections for more."""
    if 0 in h.shape:
        return None
    shapes, width, height = (_table if is_table(h) else _picture)(h)
    heading = _text(LEFT, TOP - 10, h.title, "start")
    heading += _text(width - WIDTH + RIGHT, TOP - 10, h._summary().replace("nan", "NaN"), "end")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="max-width:100%;height:auto" '
        f'font-family="sans-serif" font-size="12" fill="currentColor" xml:space="preserve">'
        f"{shapes}{heading}</svg>"
    )
