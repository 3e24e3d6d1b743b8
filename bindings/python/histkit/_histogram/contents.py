"""What a histogram holds: its axes, bins, entry counts and texts."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, MutableMapping, Sequence
from ctypes import (
    addressof,
    c_char,
    c_uint64,
    c_void_p,
    create_string_buffer,
)
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _c as c
from .._arguments import SEQUENCES, Doubles, doubles, whole
from .._axes import Axes, Axis, adopt_axis, axis_number, classified, take_outline
from .._cached import cached
from .._lib import encode
from .attrs import Attrs, Value
from .handle import Handle, snapshot

if TYPE_CHECKING:
    from typing_extensions import Self


def read_only(array: Doubles) -> Doubles:
    """Protects a copy of the bins, since writing to it would seem to change the histogram."""
    array.setflags(write=False)
    return array


def _address_of(array: Doubles) -> int:
    """The address of a writable array. NumPy's own `ctypes.data` takes three times as long."""
    return addressof(c_char.from_buffer(array.data)) if array.size else array.ctypes.data


class Contents(Handle):
    """The accessors of a hist_t. Arrays of bins are read-only copies: `edit` changes bins."""

    # Looked up on first use, since most results of an operation are never asked.
    @cached
    def _axis_names(self) -> tuple[str, ...]:
        return tuple([name for name, _ in self._outlines()])

    @cached
    def _flow_bins(self) -> tuple[tuple[int, int] | None, ...]:
        """For each axis, its numbers of underflow and overflow bins, or None for categories."""
        return tuple([flow for _, flow in self._outlines()])

    def _outlines(self) -> list[tuple[str, tuple[int, int] | None]]:
        return [take_outline(c.hist_copy_axis(self, i)) for i in range(c.hist_ndim(self))]

    def _has_edges(self, number: int) -> bool:
        return self._flow_bins[number] is not None

    def _flow(self, number: int) -> tuple[int, int]:
        return self._flow_bins[number] or (0, 0)

    def _create(self, axes: Sequence[Axis], clamp: bool, title: str, flags: int = 0) -> None:
        addresses = (c_void_p * len(axes))(*(axis._as_parameter_ for axis in axes))
        self._own(c.hist_new_nd(addresses, len(axes), flags | (c.HIST_CLAMP if clamp else 0)))
        self.title = title

    def reset(self) -> Self:
        """Empties the bins and the entry counts. Categories stay."""
        c.hist_reset(self)
        self._release_arrays()
        return self

    @property
    def title(self) -> str:
        """The text above the histogram in plots."""
        text = create_string_buffer(128)
        while (length := c.hist_copy_title(self, text, len(text))) >= len(text):
            text = create_string_buffer(length + 1)
        return text.value.decode(errors="replace")

    @title.setter
    def title(self, title: str) -> None:
        c.hist_set_title(self, encode(title, "the title"))

    @property
    def kind(self) -> str:
        """What the bins hold, in UHI's words: "COUNT", or "MEAN" for a profile."""
        return "MEAN" if c.hist_flags(self) & c.HIST_PROFILE else "COUNT"

    @property
    def overflow(self) -> bool:
        """Whether entries outside an axis go to its first or last bin, as in FHist."""
        return bool(c.hist_flags(self) & c.HIST_CLAMP)

    @property
    def exact(self) -> bool:
        """Whether its sums are never rounded until they are read."""
        return bool(c.hist_flags(self) & c.HIST_EXACT)

    @property
    def attrs(self) -> MutableMapping[str, Value]:
        """Strings, numbers and Booleans that stay with it through operations, pickles and files."""
        return Attrs(self)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return int(c.hist_ndim(self))

    @property
    def axes(self) -> Axes:
        """The axes as they are now. Setting one's name or label sets it in the histogram."""
        axes = Axes(map(classified, self._copy_axes()))
        for i, axis in enumerate(axes):
            axis._rename = functools.partial(self._rename_axis, i)
        return axes

    @snapshot
    def _copy_axes(self) -> list[Axis]:
        return [self._axis(i) for i in range(self.ndim)]

    def _axis(self, number: int) -> Axis:
        return adopt_axis(c.hist_copy_axis(self, number))

    def _searchable(self, number: int) -> Axis:
        """A cached copy of an axis, to find bins in. It is renewed when a category is added."""
        copies: dict[int, Axis] = vars(self).setdefault("_axis_copies", {})
        if number not in copies or len(copies[number]) != self._shape()[number]:
            copies[number] = self._axis(number)
        return copies[number]

    def _number(self, axis: int | str) -> int:
        return axis_number(self._axis_names, axis)

    def _numbers(self, axes: Sequence[Any]) -> list[int]:
        """The numbers of axes that are given as separate arguments, or in one list."""
        if len(axes) == 1 and isinstance(axes[0], SEQUENCES):
            axes = axes[0]
        return [self._number(axis) for axis in axes]

    def _chosen(self, axis: int | str | None) -> list[int]:
        """This axis, or else all with edges. If there are none, axis 0, which C will refuse."""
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
        c.hist_rename_axis(self, number, *texts)
        vars(self).pop("_axis_names", None)

    @snapshot
    def _per_axis(self, function: Callable[[Any, int], Any]) -> Any:
        """A result for each axis: in a tuple, or bare in 1D."""
        results = tuple(function(self, i) for i in range(self.ndim))
        return results[0] if self.ndim == 1 else results

    @property
    def nbins(self) -> Any:
        """The number of visible bins on each axis: in a tuple, or bare in 1D."""
        return self._per_axis(c.hist_nbins)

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
        """The shape without and with flow bins. None with categories, whose number can grow."""
        flows = [sum(flow) for flow in self._flow_bins if flow]
        if len(flows) < len(self._flow_bins):
            return None
        visible = [c.hist_nbins(self, i) for i in range(len(flows))]
        return tuple(visible), tuple(map(operator.add, visible, flows))

    def _shape_now(self, flow: bool) -> tuple[int, ...]:
        return tuple(
            c.hist_nbins(self, i) + (sum(self._flow(i)) if flow else 0) for i in range(self.ndim)
        )

    def _shape(self, flow: bool = False) -> tuple[int, ...]:
        fixed = self._fixed_shapes
        return fixed[bool(flow)] if fixed else self._shape_now(flow)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of visible bins on each axis."""
        return self._shape()

    def _arrays(
        self, n: int, flow: bool, read: Callable[..., None], flags: int = 0
    ) -> list[Doubles]:
        """n arrays shaped like the bins, written by read(*addresses, size, flags)."""
        flags |= c.HIST_FLOW if flow else 0
        while True:
            shape = self._shape(flow)
            if (size := math.prod(shape)) > c.HIST_MAX_BINS:  # C raises the error for this
                c.hist_get_bins(self, None, None, 0, flags & c.HIST_FLOW)
            arrays = [np.empty(shape) for _ in range(n)]
            try:
                read(*map(_address_of, arrays), size, flags)
                self._release_arrays()
                return arrays
            except ValueError:
                if shape == self._shape(flow):  # else another thread added a category
                    raise

    def _array(self, flow: bool, read: Callable[..., None]) -> Doubles:
        """One such array, read-only."""
        return read_only(self._arrays(1, flow, read)[0])

    def _write(self, counts: ArrayLike, sumw2: ArrayLike | None, flow: bool) -> None:
        """Sets every bin."""
        shape = self._shape(flow)
        arrays = [doubles(counts, "counts"), None if sumw2 is None else doubles(sumw2, "sumw2")]
        for array, what in zip(arrays, ("counts", "sumw2"), strict=True):
            if array is not None and array.shape != shape:
                raise ValueError(f"the bins have shape {shape}, but {what} has {array.shape}")
        addresses = (None if array is None else array.ctypes.data for array in arrays)
        c.hist_set_bins(self, *addresses, math.prod(shape), c.HIST_FLOW if flow else 0)

    def values(self, flow: bool = False) -> Doubles:
        """The sum of the weights in each bin. For a profile, the weighted mean."""
        return self._array(flow, lambda out, *rest: c.hist_get_bins(self, out, None, *rest))

    def variances(self, flow: bool = False) -> Doubles:
        """The sum of the squared weights in each bin. For a profile, the mean's squared error."""
        return self._array(flow, lambda out, *rest: c.hist_get_bins(self, None, out, *rest))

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
        c.hist_get_entries(self, *counts)
        self._release_arrays()
        nentries, nfills = (None if n.value == c.HIST_UNKNOWN else n.value for n in counts)
        return nentries, nfills

    def _set_entries(self, nentries: int | None, nfills: int | None) -> None:
        given = {"nentries": nentries, "nfills": nfills}
        counts = (c.HIST_UNKNOWN if n is None else whole(n, name) for name, n in given.items())
        c.hist_set_entries(self, *counts)

    @property
    def nentries(self) -> int | None:
        """How many entries landed in a visible bin, or None if that is not known."""
        return self._entries()[0]

    @property
    def nfills(self) -> int | None:
        """How many entries were filled, wherever they landed, or None if that is not known."""
        return self._entries()[1]
