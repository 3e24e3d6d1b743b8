"""Columns with a list of objects for each event."""

from __future__ import annotations

from typing import Any

import numpy as np


class Jagged:
    """The objects of all events, end to end, and the n + 1 offsets that divide them into events."""

    __slots__ = ("contents", "offsets")

    def __init__(self, contents: Any, offsets: Any):
        self.contents = contents
        self.offsets = offsets


def is_awkward(value: Any) -> bool:
    """Without importing Awkward."""
    return type(value).__module__.startswith("awkward.")


def _without_indirection(layout: Any, what: str) -> Any:
    while layout.is_indexed or layout.is_option:
        inner = layout.project()
        if inner.length != layout.length:
            raise ValueError(
                f"{what} has missing lists: replace them by ak.fill_none(array, [], axis=0)"
            )
        layout = inner
    return layout


def from_awkward(array: Any, what: str) -> Any:
    """A Jagged or a plain array over the same buffers, where the layout allows."""
    layout = array.layout
    if layout.fields:
        raise TypeError(f"{what} holds records: pick one of the fields {layout.fields}")
    if layout.purelist_depth < 1:
        raise TypeError(f"{what} mixes numbers and lists: its type is {array.type}")
    if layout.parameter("__array__") == "string":
        return layout.to_list()
    if layout.purelist_depth == 1 or layout.purelist_isregular:
        return layout.to_backend_array()
    if layout.purelist_depth > 2:
        raise ValueError(f"{what} has lists within lists: flatten the inner ones first")
    layout = _without_indirection(layout, what)
    if type(layout).__name__ != "ListOffsetArray":
        layout = layout.to_ListOffsetArray64(True)
    offsets = layout.offsets.data
    contents = layout.content[int(offsets[0]) : int(offsets[-1])]
    return Jagged(contents.to_backend_array(), offsets)


def same_events(a: Any, b: Any) -> bool:
    """Whether two arrays of offsets give each event the same number of objects."""
    if a is b:
        return True
    a, b = (x if hasattr(x, "__dlpack__") else np.asarray(x) for x in (a, b))
    return len(a) == len(b) and bool((a[1:] - a[:-1] == b[1:] - b[:-1]).all())
