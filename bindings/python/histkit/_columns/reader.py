"""Turns the arguments of a fill into a hist_input."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from .. import _lib
from .. import _structs as c
from .arrays import ON_HOST, View, view_of
from .jagged import Jagged, from_awkward, is_awkward, same_events

# What an argument is, once read: its memory and, if it is jagged, its offsets.
Part = tuple[View, Any]
_SEQUENCES = (list, tuple)


def is_mapping(value: Any) -> bool:
    """isinstance(value, Mapping), without its cost for an array."""
    return type(value) is dict or (hasattr(value, "keys") and isinstance(value, Mapping))


def in_axis_order(
    names: tuple[str, ...], given: Sequence[Any], named: Mapping[str, Any]
) -> Sequence[Any]:
    """One value for each axis, from those given by position, by name or in one mapping."""
    if len(given) == 1 and is_mapping(given[0]):
        given, named = [], dict(**given[0], **named)
    if not named:
        return given
    rest = names[len(given) :]
    if len(named) == len(rest) and all([name in named for name in rest]):
        return [*given, *[named[name] for name in rest]]
    for name in named:
        if name in names and name not in rest:
            raise TypeError(f"the axis {name!r} is given twice")
        if name not in names:
            known = [name for name in names if name]
            raise TypeError(f"no axis or option is named {name!r}; the axis names are {known}")
    missing = [name or i for i, name in enumerate(names) if i >= len(given) and name not in named]
    raise TypeError(f"no values are given for the axes {missing}")


def _is_text(value: Any) -> bool:
    if getattr(getattr(value, "dtype", None), "kind", None) in ("U", "T", "O"):
        array = np.asarray(value)  # of NumPy or pandas
        return array.ndim < 2 and array.size > 0 and isinstance(array.flat[0], str)
    if isinstance(value, _SEQUENCES):
        return len(value) > 0 and isinstance(value[0], str)
    return isinstance(value, str)


def _text_view(value: Any, what: str) -> View:
    value = value.tolist() if hasattr(value, "tolist") else value
    single = isinstance(value, str)
    texts = [_lib.encode(text, f"a category for {what}") for text in ([value] if single else value)]
    array = (ctypes.c_char_p * len(texts))(*texts)
    return View(
        ctypes.addressof(array), () if single else (len(texts),), (8,), c.HIST_STRING, array
    )


def is_list_of_columns(weight: Any) -> bool:
    """A list of numbers can be long, so its ends decide."""
    return isinstance(weight, _SEQUENCES) and any(
        isinstance(item, Jagged | list | tuple | range) or getattr(item, "ndim", 0)
        for item in (*weight[:8], *weight[-8:])
    )


class Reader:
    """Reads the arguments of one call, each object once, and keeps their memory alive."""

    def __init__(self, stream: int):
        self.stream = stream
        self.device = ON_HOST  # or that of some device array
        self._parts: dict[int, tuple[Any, Part]] = {}
        self._columns: dict[int, bytes] = {}

    def part(self, value: Any, what: str) -> Part:
        known = self._parts.get(id(value))
        if known is None:
            known = self._parts[id(value)] = value, self._read(value, what)
        return known[1]

    def _read(self, value: Any, what: str) -> Part:
        if is_awkward(value):
            value = from_awkward(value, what)
        if isinstance(value, Jagged):
            contents, nested = self.part(value.contents, what)
            if nested is not None or len(contents.shape) == 0:
                raise ValueError(f"the contents of {what} must be a flat array")
            return contents, value.offsets
        view = _text_view(value, what) if _is_text(value) else view_of(value, what, self.stream)
        self.device = max(self.device, view.device)
        return view, None

    def vector(self, value: Any, what: str) -> Part:
        part = self.part(value, what)
        if part[0].shape[1:] not in ((), (1,)):
            hint = ": for lists, use ak.from_regular(array)" if is_awkward(value) else ""
            raise ValueError(f"{what} must have one dimension, not the shape {part[0].shape}{hint}")
        return part

    def _plain(self, value: Any, what: str) -> bytes:
        """The column of a flat, unmasked vector or scalar, else nothing."""
        column = self._columns.get(id(value))
        if column is None:
            if isinstance(value, _SEQUENCES):
                return b""
            view, offsets = self.part(value, what)
            plain = offsets is None and view.hidden is None and len(view.shape) < 2
            listed = view.type == c.HIST_STRING and view.shape
            column = view.column(c.HIST_PER_ENTRY) if plain and not listed else b""
            self._columns[id(value)] = column
        return column

    def input(
        self, coords: Sequence[Any], weight: Any, mask: Any, offsets: Any, value: Any = None
    ) -> c.hist_input:
        if value is not None:
            return self._any_input(coords, weight, mask, offsets, value)
        # Most fills have only plain columns, and an analysis makes hundreds of them for each chunk.
        axes = [self._plain(value, f"axis {i}") for i, value in enumerate(coords)]
        weights = None if weight is None else self._plain(weight, "the weight")
        masks = None if mask is None else self._plain(mask, "the mask")
        if offsets is not None or b"" in axes or b"" in (weights, masks):
            return self._any_input(coords, weight, mask, offsets)
        return c.hist_input(
            c.INPUT_SIZE, b"".join(axes), len(axes), weights, bool(weights), masks, bool(masks)
        )

    def _any_input(
        self, coords: Sequence[Any], weight: Any, mask: Any, offsets: Any, value: Any = None
    ) -> c.hist_input:
        axes = [self.vector(given, f"axis {i}") for i, given in enumerate(coords)]
        if value is not None:
            axes.append(self.vector(value, "the value"))
        if offsets is not None:
            if any(own is not None for _, own in axes):
                raise TypeError("offsets= is for flat coordinates, but these are jagged already")
            axes = [(view, offsets) for view, _ in axes]
        weights = [] if weight is None else self._weights(weight)
        masks = [] if mask is None else [self.vector(mask, "the mask")]
        parts = axes + weights + masks
        offsets_column = self._offsets(parts)
        flat = c.HIST_PER_ENTRY if offsets_column is None else c.HIST_PER_EVENT

        weight_columns = _columns(weights, flat)
        axis_columns = _columns(axes, flat)
        value_column = None if value is None else axis_columns.pop()
        for i in _per_weight(coords, axes[: len(coords)], len(weight_columns)):
            axis_columns[i] = axes[i][0].column(c.HIST_PER_WEIGHT)
        mask_columns = _columns(masks, flat) + self.hidden(parts, flat)
        return c.hist_input(
            c.INPUT_SIZE,
            b"".join(axis_columns),
            len(axis_columns),
            b"".join(weight_columns),
            len(weight_columns),
            b"".join(mask_columns),
            len(mask_columns),
            offsets_column,
            value_column,
        )

    def _weights(self, weight: Any) -> list[Part]:
        if is_list_of_columns(weight):
            return [self.vector(item, f"weight {k}") for k, item in enumerate(weight)]
        part = self.part(weight, "the weight")
        if len(part[0].shape) > 2 or part[0].shape[1:] == (0,):
            raise ValueError(
                f"the weight must have the shape (entries,) or (entries, k), not {part[0].shape}"
            )
        return [part]

    def _offsets(self, parts: list[Part]) -> bytes | None:
        found = [offsets for _, offsets in parts if offsets is not None]
        if not found:
            return None
        view = self.vector(found[0], "the offsets")[0]
        if view.hidden is not None and view.hidden.any():
            raise ValueError("the offsets have masked values")
        if not all(same_events(found[0], other) for other in found[1:]):
            raise ValueError("the jagged columns differ in the number of objects per event")
        return view.column(c.HIST_PER_ENTRY)

    def hidden(self, parts: list[Part], flat: int) -> list[bytes]:
        """The masks of masked arrays, as columns."""
        found: dict[tuple[int, int], list[Any]] = {}
        for view, offsets in parts:
            if view.hidden is not None and view.hidden.any():
                if view.shape[1:] > (1,):
                    raise ValueError("a matrix of weights cannot have masked values")
                per = flat if offsets is None else c.HIST_PER_ENTRY
                found.setdefault((per, view.hidden.size), []).append(view.hidden.reshape(-1))
        columns = []
        for (per, _), masks in found.items():
            view = self.part(reduce(np.logical_or, masks), "a mask")[0]
            stride = view.strides[0] or c.HIST_REPEAT
            per = c.HIST_PER_CALL if view.shape == (1,) else per
            columns.append(c.COLUMN.pack(view.address, view.shape[0], stride, c.HIST_NOT_BOOL, per))
        return columns


def _columns(parts: list[Part], flat: int) -> list[bytes]:
    return [
        view.column(flat if offsets is None else c.HIST_PER_ENTRY, k)
        for view, offsets in parts
        for k in range(view.shape[1] if len(view.shape) == 2 else 1)
    ]


def _per_weight(coords: Sequence[Any], axes: list[Part], n_weights: int) -> list[int]:
    """The axes that are given a category for each weight column."""
    found = [i for i, (view, _) in enumerate(axes) if view.type == c.HIST_STRING]
    if n_weights < 2 or any(axes[i][0].shape for i in found):
        return found
    found = [
        i
        for i, (view, _) in enumerate(axes)
        if isinstance(coords[i], list | tuple | range)
        and view.shape == (n_weights,)
        and view.type == c.HIST_I64
    ]
    if len(found) > 1:
        raise ValueError(
            f"axes {found} are all given a list of {n_weights} integers, so it is unclear which "
            "names the weight columns: pass the per-entry ones as arrays"
        )
    return found
