"""The content at given coordinates, as for scale factors."""

from __future__ import annotations

import importlib
import math
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from .. import _c as c
from .._arguments import Doubles, comes_from, doubles, masked_as_none
from .._columns.arguments import in_axis_order
from .._columns.column import NUMPY_TYPES, packed_as
from .._columns.dlpack import CUDA, CUDA_MANAGED
from .._columns.jagged import Jagged, holds_lists, same_events
from .._columns.labels import is_null
from .._columns.reader import Reader
from .._device_counts import DeviceCounts
from .contents import Contents

Single = float | str | np.integer[Any] | np.floating[Any]
Flat = Single | NDArray[Any] | Sequence[Any]
Lookup = Callable[[list[Any]], Any]


def _numbers(values: Any, what: str) -> NDArray[Any]:
    """An array, with nulls masked. It keeps its type, since doubles would round large labels."""
    try:
        array = np.asarray(masked_as_none(values))
    except ValueError:
        array = None
    if array is None or (array.dtype == object and holds_lists(array)):
        raise ValueError(f"{what} holds lists: give those as an Awkward array or a Jagged")
    missing = np.ma.getmask(values) if np.ma.isMaskedArray(values) else np.False_
    if array.dtype == object:
        missing = missing | np.reshape([*map(is_null, array.flat)], array.shape).astype(bool)
        array = np.array(np.where(missing, 0, array).tolist())
    array = array if array.dtype in NUMPY_TYPES else doubles(array.tolist(), what)
    return np.ma.masked_array(array, missing) if missing.any() else array


def _flat(x: Any, shape: tuple[int, ...]) -> Any:
    """An array, broadcast to the shape, as a vector without its mask. A string stays as it is."""
    if isinstance(x, str):
        return x
    return (np.asarray(x) if x.shape == shape else np.broadcast_to(x, shape)).reshape(-1)


def _is_awkward(value: Any) -> bool:
    return comes_from(value, "awkward")


def _is_on_gpu(value: Any) -> bool:
    if isinstance(value, Jagged):
        return _is_on_gpu(value.contents) or _is_on_gpu(value.offsets)
    if _is_awkward(value):
        return bool(importlib.import_module("awkward").backend(value) == "cuda")
    if hasattr(value, "__dlpack__") and hasattr(value, "ndim"):
        with suppress(BufferError):  # a sharded array, which NumPy gathers
            return value.__dlpack_device__()[0] in (CUDA, CUDA_MANAGED)
        return False
    return hasattr(value, "__cuda_array_interface__")


def _has_lists_or_gaps(array: Any) -> bool:
    """Whether an Awkward array has lists of varying length or missing values, which NumPy lacks."""
    kind = array.type.content
    while type(kind).__name__ == "RegularType":
        kind = kind.content
    return type(kind).__name__ != "NumpyType"


def _over_awkward(coordinates: list[Any], look_up: Lookup, on_gpu: bool) -> Any:
    """Awkward broadcasts the lists, to any depth, and puts the results back in them."""
    ak = importlib.import_module("awkward")
    arrays = {i: x for i, x in enumerate(coordinates) if _is_awkward(x) or np.ndim(x)}

    def at_numbers(layouts: Any, **_: Any) -> Any:
        layouts = layouts if isinstance(layouts, Sequence) else [layouts]
        for layout in layouts:
            if layout.is_record or layout.parameter("__array__") in ("string", "bytestring"):
                raise TypeError(f"a column for lookup must hold numbers, not {layout.form.type}")
        if not all(layout.is_numpy or layout.is_unknown for layout in layouts):
            return None
        flat = dict(zip(arrays, map(ak.to_cupy if on_gpu else ak.to_numpy, layouts), strict=True))
        found = look_up([flat.get(i, x) for i, x in enumerate(coordinates)])
        return ak.contents.NumpyArray(sys.modules["cupy"].asarray(found) if on_gpu else found)

    def as_awkward(x: Any) -> Any:
        if _is_on_gpu(x) and not _is_awkward(x):
            return ak.from_cupy(importlib.import_module("cupy").asarray(x))
        known = _is_awkward(x) or isinstance(x, list | np.ma.MaskedArray)
        array = ak.Array(masked_as_none(x) if known else _numbers(x, "a column for lookup"))
        return ak.to_backend(array, "cuda") if on_gpu else array

    return ak.transform(at_numbers, *map(as_awkward, arrays.values()))


def _over_jagged(coordinates: list[Any], look_up: Lookup) -> Jagged:
    """On the CPU. Flat columns have a value for each event, which is repeated for its objects."""
    offsets = next(x.offsets for x in coordinates if isinstance(x, Jagged))
    lengths = np.diff(offsets)
    if lengths.dtype.kind not in "iu" or (lengths < 0).any():
        raise ValueError("the offsets must be integers that never fall")

    def flat(x: Any) -> Any:
        if isinstance(x, Jagged):
            if x.offsets is not offsets and not np.array_equal(np.diff(x.offsets), lengths):
                raise ValueError("the jagged columns differ in the lengths of their lists")
            if np.shape(x.contents) != (total := int(lengths.sum()),):
                raise ValueError(
                    f"the offsets cover {total} entries, "
                    f"but the contents have shape {np.shape(x.contents)}"
                )
            return x.contents
        if _is_awkward(x) and x.ndim > 1:
            raise TypeError("give all lists as Awkward arrays, or all as Jagged")
        if np.shape(x) not in ((), lengths.shape):
            raise ValueError(
                f"there are {len(lengths)} events, but a column has shape {np.shape(x)}"
            )
        if not np.ndim(x):
            return x
        return _numbers(x, "a column for lookup").repeat(lengths.astype(np.intp))

    return Jagged(look_up([flat(x) for x in coordinates]), offsets)


class LookingUp(Contents):
    """The `lookup` method."""

    @overload
    def lookup(  # type: ignore[overload-overlap]
        self, /, *coordinates: Single, clamp: bool = False, **named: Single
    ) -> float | None: ...
    @overload
    def lookup(  # type: ignore[overload-overlap]
        self, /, *coordinates: Flat, clamp: bool = False, **named: Flat
    ) -> Doubles: ...
    @overload
    def lookup(
        self, /, *coordinates: Flat | Jagged, clamp: bool = False, **named: Flat | Jagged
    ) -> Jagged: ...
    @overload
    def lookup(self, /, *coordinates: object, clamp: bool = False, **named: object) -> Any: ...
    def lookup(self, /, *coordinates: Any, clamp: bool = False, **named: Any) -> Any:
        """The count at a point, whose coordinates go as in `fill`. None outside the visible bins.

        Arrays give an array, with NaN outside, and jagged columns a jagged one. Integer labels may
        be a column too. With `clamp`, a number outside the edges takes the nearest visible bin,
        and NaN or a missing value gives NaN. Device columns give DeviceCounts on their GPU.

        >>> h = Hist(Variable([20, 50, 200], name="pt")).fill([30, 90], weight=[0.5, 0.75])
        >>> h.lookup(pt=[25, 900], clamp=True).tolist()
        [0.5, 0.75]
        """
        ordered = list(in_axis_order(self._axis_names, coordinates, named))
        if len(ordered) != self.ndim:
            raise TypeError(f"lookup takes {self.ndim} coordinates, not {len(ordered)}")

        on_gpu = any(map(_is_on_gpu, ordered))
        look_up = partial(self._look_up_on_gpu if on_gpu else self._look_up, clamp=clamp)
        if any(isinstance(x, Jagged) for x in ordered):
            return look_up(ordered) if on_gpu else _over_jagged(ordered, look_up)
        if any(_is_awkward(x) and _has_lists_or_gaps(x) for x in ordered):
            return _over_awkward(ordered, look_up, on_gpu)
        return look_up(ordered)

    def _coordinate(self, number: int, given: Any) -> NDArray[Any] | str | None:
        """Numbers, or one string. None stands for a null, or a label that the axis lacks."""
        what = f"the coordinate for {self._tag(number)}"
        if self._has_edges(number):
            return _numbers(given, what)
        if is_null(given):
            return None
        axis = self._searchable(number)
        if getattr(axis, "dtype", None) is int and (isinstance(given, list) or np.ndim(given)):
            return _numbers(given, what)
        try:
            label = axis[axis.index(given)]
        except KeyError:
            return None
        return label if isinstance(label, str) else np.array(label)

    def _look_up(self, coordinates: list[Any], clamp: bool) -> Doubles | float | None:
        given = [self._coordinate(i, x) for i, x in enumerate(coordinates)]
        shapes = [x.shape for x in given if isinstance(x, np.ndarray)]
        try:
            shape = np.broadcast_shapes(*shapes)
        except ValueError:
            raise ValueError(f"the shapes of the coordinates do not fit: {shapes}") from None
        if any(x is None for x in given):
            return np.full(shape, np.nan) if shape else None
        reader = Reader()
        reads = [reader.read(_flat(x, shape)) for x in given]
        columns = b"".join([packed_as(read, c.HIST_PER_ENTRY) for read in reads])
        counts, inside = np.empty(shape), np.empty((), bool)
        flags, report = c.HIST_CLAMP if clamp else 0, None if shape else inside.ctypes.data
        c.hist_lookup_columns(self, columns, counts.size, counts.ctypes.data, report, flags)
        masks = [x.mask for x in given if isinstance(x, np.ma.MaskedArray)]
        for mask in masks:
            counts[np.broadcast_to(mask, shape)] = np.nan
        if shape:
            return counts
        # A single point. With `clamp`, NaN or a missing value gives NaN, as it does in an array.
        no_number = any(masks) or any(x != x for x in given if isinstance(x, np.ndarray))
        return float(counts) if (clamp if no_number else inside) else None

    def _for_gpu(self, number: int, given: Any) -> Any:
        """A device array as it is, and anything else as a NumPy array or a string."""
        if _is_awkward(given) and _has_lists_or_gaps(given):
            raise TypeError("give all lists as Awkward arrays, or all as Jagged")
        if _is_on_gpu(given):
            return sys.modules["awkward"].to_cupy(given) if _is_awkward(given) else given
        x = self._coordinate(number, given)
        if x is None:  # C needs some label that the axis lacks
            axis = self._searchable(number)
            strings = getattr(axis, "dtype", None) is str
            return max(axis, default="") + "?" if strings else np.array(np.nan)
        return np.ma.filled(x.astype(float), np.nan) if isinstance(x, np.ma.MaskedArray) else x

    def _look_up_on_gpu(self, coordinates: list[Any], clamp: bool) -> DeviceCounts | Jagged:
        lists = {i: x for i, x in enumerate(coordinates) if isinstance(x, Jagged)}
        first = next(iter(lists.values()), None)
        if first and not all(same_events(first, x) for x in lists.values()):
            raise ValueError("the jagged columns differ in the lengths of their lists")
        reader, columns, shapes = Reader(), [], set()
        for i, given in enumerate(coordinates):
            x = self._for_gpu(i, given.contents if i in lists else given)
            per_event = lists and i not in lists
            own_shape = () if isinstance(x, str) else tuple(x.shape)
            flat = x.reshape(-1) if len(own_shape) > 1 and not lists else x
            column = reader.vector(flat, f"the coordinate for {self._tag(i)}")
            columns.append(column.packed(c.HIST_PER_EVENT if per_event else c.HIST_PER_ENTRY))
            if own_shape and not per_event:
                shapes.add(own_shape)
        if len(shapes) > 1:
            raise ValueError(f"on a GPU the coordinates must have one shape, not {sorted(shapes)}")
        shape = shapes.pop() if shapes else ()
        offsets = first and reader.vector(first.offsets, "the offsets").packed(c.HIST_PER_ENTRY)
        counts = DeviceCounts(shape, c.HIST_GPU if reader.device < 0 else reader.device + 1)
        size, flags = math.prod(shape), c.HIST_CLAMP if clamp else 0
        options = reader.options(gpu=True)
        c.hist_gpu_lookup(self, b"".join(columns), offsets, size, counts._address, flags, options)
        return Jagged(counts, first.offsets) if first else counts
