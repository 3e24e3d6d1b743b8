"""What a histogram holds: its axes, bins, entry counts and texts."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, MutableMapping, Sequence
from ctypes import (
    addressof,
    c_char,
    c_char_p,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
    create_string_buffer,
)
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Doubles, doubles, whole
from .._axes import Axes, Axis, adopt_axis, axis_number, classified, take_outline
from .._cached import cached
from .._lib import HIST_CLAMP, HIST_EXACT, HIST_FLOW, HIST_PROFILE, action, declare, encode, maker
from .attrs import Attrs, Value
from .handle import Handle, get_entries, of_one_moment

if TYPE_CHECKING:
    from typing_extensions import Self

_new = maker("hist_new_nd", c_void_p, c_size_t, c_uint)
_reset = action("hist_reset", c_void_p)
_ndim = declare("hist_ndim", c_size_t, c_void_p)
_nbins = declare("hist_nbins", c_size_t, c_void_p, c_size_t)
_flags = declare("hist_flags", c_uint, c_void_p)
_copy_axis = maker("hist_copy_axis", c_void_p, c_size_t)
_rename_axis = action("hist_rename_axis", c_void_p, c_size_t, c_char_p, c_char_p)
_copy_title = declare("hist_copy_title", c_size_t, c_void_p, c_char_p, c_size_t)
_set_title = action("hist_set_title", c_void_p, c_char_p)
_get_bins = action("hist_get_bins", c_void_p, c_void_p, c_void_p, c_size_t, c_uint)
_set_bins = action("hist_set_bins", c_void_p, c_void_p, c_void_p, c_size_t, c_uint)
_set_entries = action("hist_set_entries", c_void_p, c_uint64, c_uint64)

HIST_MAX_BINS = 1 << 28
HIST_UNKNOWN = 2**64 - 1


def read_only(array: Doubles) -> Doubles:
    """For a copy of the bins, where writing would seem to change them."""
    array.setflags(write=False)
    return array


def _address_of(array: Doubles) -> int:
    """Of a writable one. NumPy's own `ctypes.data` takes three times as long."""
    return addressof(c_char.from_buffer(array.data)) if array.size else array.ctypes.data


def is_profile(address: int) -> bool:
    """Whether a hist_t is a profile."""
    return bool(_flags(address) & HIST_PROFILE)


class Contents(Handle):
    """The accessors of a hist_t. Arrays of bins are read-only copies: `edit` changes bins."""

    kind = "COUNT"

    # Looked up on first use, since most results of an operation are never asked.
    @cached
    def _axis_names(self) -> tuple[str, ...]:
        return tuple([name for name, _ in self._outlines()])

    @cached
    def _flow_bins(self) -> tuple[tuple[int, int] | None, ...]:
        """How many each axis has before and after its visible bins, or None for categories."""
        return tuple([flow for _, flow in self._outlines()])

    def _outlines(self) -> list[tuple[str, tuple[int, int] | None]]:
        return [take_outline(_copy_axis(self, i)) for i in range(_ndim(self))]

    def _has_edges(self, number: int) -> bool:
        return self._flow_bins[number] is not None

    def _flow(self, number: int) -> tuple[int, int]:
        return self._flow_bins[number] or (0, 0)

    def _create(self, axes: Sequence[Axis], clamp: bool, title: str, flags: int = 0) -> None:
        addresses = (c_void_p * len(axes))(*(axis._as_parameter_ for axis in axes))
        self._own(_new(addresses, len(axes), flags | (HIST_CLAMP if clamp else 0)))
        self.title = title

    def reset(self) -> Self:
        """Empties the bins and the entry counts. Categories stay."""
        _reset(self)
        if self._in_flight:
            self._let_go()
        return self

    @property
    def title(self) -> str:
        """The text above the histogram in plots."""
        text = create_string_buffer(128)
        while (length := _copy_title(self, text, len(text))) >= len(text):
            text = create_string_buffer(length + 1)
        return text.value.decode(errors="replace")

    @title.setter
    def title(self, title: str) -> None:
        _set_title(self, encode(title, "the title"))

    @property
    def overflow(self) -> bool:
        """Whether entries outside an axis go to its first or last bin, as in FHist."""
        return bool(_flags(self) & HIST_CLAMP)

    @property
    def exact(self) -> bool:
        """Whether its sums are never rounded until they are read."""
        return bool(_flags(self) & HIST_EXACT)

    @property
    def attrs(self) -> MutableMapping[str, Value]:
        """Strings, numbers and Booleans that stay with it through operations, pickles and files."""
        return Attrs(self)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return int(_ndim(self))

    @property
    def axes(self) -> Axes:
        """The axes as they are now. Setting one's name or label sets it in the histogram."""
        axes = Axes(map(classified, self._copy_axes()))
        for i, axis in enumerate(axes):
            axis._rename = functools.partial(self._rename_axis, i)
        return axes

    @of_one_moment
    def _copy_axes(self) -> list[Axis]:
        return [self._axis(i) for i in range(self.ndim)]

    def _axis(self, number: int) -> Axis:
        return adopt_axis(_copy_axis(self, number))

    def _searchable(self, number: int) -> Axis:
        """An axis for locators. One copy serves every later call, until a category is added."""
        copies: dict[int, Axis] = vars(self).setdefault("_axis_copies", {})
        if number not in copies or len(copies[number]) != self._shape()[number]:
            copies[number] = self._axis(number)
        return copies[number]

    def _number(self, axis: int | str) -> int:
        return axis_number(self._axis_names, axis)

    def _chosen(self, axis: int | str | None) -> list[int]:
        """This axis, or else all with edges. Where none has any, the first, for C to refuse."""
        if axis is not None:
            return [self._number(axis)]
        return [i for i, flow in enumerate(self._flow_bins) if flow] or [0]

    def _tag(self, number: int) -> str:
        """An axis as messages name it."""
        name = self._axis_names[number]
        return f"axis {number} ({name})" if name else f"axis {number}"

    def _rename_axis(self, number: int, name: str | None, label: str | None) -> None:
        texts = (
            text if text is None else encode(text, "a name or label") for text in (name, label)
        )
        _rename_axis(self, number, *texts)
        vars(self).pop("_axis_names", None)

    @of_one_moment
    def _per_axis(self, function: Callable[[Any, int], Any]) -> Any:
        """A result for each axis: in a tuple, or bare in 1D."""
        results = tuple(function(self, i) for i in range(self.ndim))
        return results[0] if self.ndim == 1 else results

    @property
    def nbins(self) -> Any:
        """The number of visible bins on each axis: in a tuple, or bare in 1D."""
        return self._per_axis(_nbins)

    @property
    def binedges(self) -> Any:
        """The edges of each axis: in a tuple, or bare in 1D."""
        return self._per_axis(lambda h, i: h._axis(i).edges)

    @property
    def bincenters(self) -> Any:
        """The bin centres of each axis: in a tuple, or bare in 1D."""
        return self._per_axis(lambda h, i: h._axis(i).centers)

    @cached
    def _fixed_shapes(self) -> tuple[tuple[int, ...], ...] | None:
        """Without and with flow, unless there are categories, which any call may add to."""
        flows = [sum(flow) for flow in self._flow_bins if flow]
        if len(flows) < len(self._flow_bins):
            return None
        visible = [_nbins(self, i) for i in range(len(flows))]
        return tuple(visible), tuple(map(operator.add, visible, flows))

    def _shape_now(self, flow: bool) -> tuple[int, ...]:
        return tuple(
            _nbins(self, i) + (sum(self._flow(i)) if flow else 0) for i in range(self.ndim)
        )

    def _shape(self, flow: bool = False) -> tuple[int, ...]:
        fixed = self._fixed_shapes
        return fixed[bool(flow)] if fixed else self._shape_now(flow)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of visible bins on each axis."""
        return self._shape()

    def _array(self, flow: bool, read: Callable[[int, int, int], None]) -> Doubles:
        """An array for the bins, written by read(address, size, flags)."""
        while True:
            shape = self._shape(flow)
            if math.prod(shape) > HIST_MAX_BINS:
                _get_bins(self, None, None, 0, HIST_FLOW if flow else 0)  # which says why it cannot
            array = np.empty(shape)
            try:
                read(_address_of(array), array.size, HIST_FLOW if flow else 0)
                if self._in_flight:
                    self._let_go()
                return array
            except ValueError:
                if array.shape == self._shape(flow):  # else another thread added a category
                    raise

    def _write(self, counts: ArrayLike, sumw2: ArrayLike | None, flow: bool) -> None:
        """Sets every bin."""
        shape = self._shape(flow)
        arrays = [doubles(counts, "counts"), None if sumw2 is None else doubles(sumw2, "sumw2")]
        for array, what in zip(arrays, ("counts", "sumw2"), strict=True):
            if array is not None and array.shape != shape:
                raise ValueError(f"the bins have shape {shape}, but {what} has {array.shape}")
        addresses = (None if array is None else array.ctypes.data for array in arrays)
        _set_bins(self, *addresses, int(np.prod(shape)), HIST_FLOW if flow else 0)

    def values(self, flow: bool = False) -> Doubles:
        """The sum of the weights in each bin."""
        return read_only(self._array(flow, lambda out, *rest: _get_bins(self, out, None, *rest)))

    def variances(self, flow: bool = False) -> Doubles:
        """The sum of the squared weights in each bin."""
        return read_only(self._array(flow, lambda out, *rest: _get_bins(self, None, out, *rest)))

    @property
    def bincounts(self) -> Doubles:
        """The sum of the weights in each visible bin."""
        return self.values()

    @property
    def sumw2(self) -> Doubles:
        """The sum of the squared weights in each visible bin."""
        return self.variances()

    @property
    def binerrors(self) -> Doubles:
        """The square root of sumw2."""
        return read_only(np.sqrt(self.sumw2))

    def _entries(self) -> tuple[int | None, int | None]:
        counts = c_uint64(), c_uint64()
        get_entries(self, *counts)
        if self._in_flight:
            self._let_go()
        nentries, nfills = (None if n.value == HIST_UNKNOWN else n.value for n in counts)
        return nentries, nfills

    def _set_entries(self, nentries: int | None, nfills: int | None) -> None:
        given = {"nentries": nentries, "nfills": nfills}
        _set_entries(self, *(HIST_UNKNOWN if n is None else whole(n, k) for k, n in given.items()))

    @property
    def nentries(self) -> int | None:
        """How many entries landed in a visible bin, or None if that is not known."""
        return self._entries()[0]

    @property
    def nfills(self) -> int | None:
        """How many entries were filled, wherever they landed, or None if that is not known."""
        return self._entries()[1]
