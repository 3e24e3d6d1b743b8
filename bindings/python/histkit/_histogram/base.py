"""The base class of Hist and Profile. It joins the groups of methods in the other modules."""

from __future__ import annotations

import copyreg
import ctypes
import importlib
import shutil
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _c as c
from .. import _pieces
from .._axes import Axis, Variable, check_version
from .._convert import foreign
from .._convert.uhi_write import to_uhi
from .._io import files
from .._pictures import plot, svg
from .arithmetic import Arithmetic
from .assigning import Assigning
from .band import Bands
from .binned import Prebinning
from .handle import snapshot
from .lookup import LookingUp
from .on_device import OnDevice
from .operations import Operations
from .statistics import Statistics
from .total import Totals

if TYPE_CHECKING:
    from typing_extensions import Self

_NARROWEST_DRAWING = 48
PACKED_VERSION = 11  # of a pickle. Version 1 holds axes and arrays: see Hist.__setstate__


def as_axis(given: Any, number: int) -> Axis:
    """A histkit axis, from an axis of any library or from edges."""
    if isinstance(given, Axis):
        return given
    if hasattr(given, "traits"):
        return foreign.axis_from(given, number)
    return Variable(given)


class Histogram(
    Prebinning, OnDevice, Arithmetic, Assigning, Operations, Bands, LookingUp, Statistics, Totals
):
    """Both kinds have every method. Where one has no meaning for a profile, C refuses it."""

    def _construct(self, axes: Sequence[Any], overflow: bool, title: str, kind: int | None) -> None:
        """`kind` is HIST_PROFILE, HIST_EXACT or 0 for plain. With None, a copy keeps its own."""
        if len(axes) != 1 or not foreign.is_histogram(axes[0]):
            self._create([*map(as_axis, axes, range(len(axes)))], overflow, title, kind or 0)
            return
        if overflow:
            raise TypeError("a converted histogram keeps its overflow mode")
        source = foreign.convert(axes[0], means=kind == c.HIST_PROFILE)
        same_kind = kind in (None, c.HIST_PROFILE)
        self._own(c.hist_copy(source) if same_kind else c.hist_copy_as(source, kind))
        self.title = title or self.title

    @classmethod
    def _from_uhi_(cls, source: Mapping[str, Any]) -> Self:
        return cls(source)  # type: ignore[call-arg]

    def _to_uhi_(self) -> dict[str, Any]:
        return to_uhi(self)

    def _to_boost_histogram_(self) -> Any:
        theirs = importlib.import_module("boost_histogram").Histogram(self._to_uhi_())
        if (
            self.kind == "MEAN"
        ):  # boost-histogram gives empty bins a NaN that later fills would keep
            view = theirs.view(flow=True)
            view["_sum_of_weighted_deltas_squared"][view["sum_of_weights"] == 0] = 0
        return theirs

    @snapshot
    def to_numpy(self, flow: bool = False, *, dd: bool = False) -> tuple[Any, ...]:
        """The counts, then each axis's edges, as from np.histogram; with `dd`, np.histogramdd."""
        ends = [self._flow(i) if flow else (0, 0) for i in range(self.ndim)]
        edges = [
            np.concatenate([[-np.inf] * under, self._axis(i).edges, [np.inf] * over])
            for i, (under, over) in enumerate(ends)
        ]
        counts = self.values(flow).copy()
        return (counts, edges) if dd else (counts, *edges)

    def plot(self, ax: Any = None, *, stack: bool | str = False, **options: Any) -> Any:
        """Draws one or two axes through mplhep, which takes the options. Returns its artists.

        A category axis beside another gives a curve for each label. `stack` piles those up, and
        may name the axis. A profile is drawn as points with errors.
        """
        return plot.plot(self.copy(), ax, stack, options)

    def _summary(self) -> str:
        """The total, for the repr and the picture. The entry counts may be unknown."""
        total = self.sum()
        return f"{'mean' if self.kind == 'MEAN' else 'sum'} {total.value:g} ± {total.error:.4g}"

    @snapshot
    def _repr_svg_(self) -> str | None:
        return svg.svg(self)

    def __str__(self) -> str:
        text = ctypes.create_string_buffer(c.HIST_DRAW_SIZE)
        width = max(shutil.get_terminal_size().columns, _NARROWEST_DRAWING)
        c.hist_draw(self, width, text, len(text))
        return text.value.decode(errors="replace").rstrip("\n")

    def save(
        self, path: files.FilePath, name: str, *, overwrite: bool = False, format: str | None = None
    ) -> None:
        """Adds it to an HDF5 or ROOT file, which is created if need be. See `histkit.save`."""
        files.save(path, {name: self}, overwrite=overwrite, format=format)

    @snapshot
    def __repr__(self) -> str:
        arguments = [repr(axis) for axis in self.axes]
        if self.overflow:
            arguments.append("overflow=True")
        if self.exact:
            arguments.append("exact=True")
        if self.title:
            arguments.append(f"title={self.title!r}")
        return f"{type(self).__name__}({', '.join(arguments)})  # {self._summary()}"

    def __copy__(self) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        # Later releases must read this, so it holds only built-in types.
        return {"version": PACKED_VERSION, "packed": self._packed()}

    def __reduce_ex__(self, protocol: Any) -> str | tuple[Any, ...]:
        cls: Any = type(self)
        plain = cls.__getstate__ is Histogram.__getstate__ and cls.__reduce__ is object.__reduce__
        if protocol < 2 or not plain:  # protocols 0 and 1 would write the pieces as decimal text
            return super().__reduce_ex__(protocol)
        n = _pieces.count_pieces(self)
        state = {"version": PACKED_VERSION, "pieces": _pieces.Sender(self, n)} if n else None
        return copyreg.__newobj__, (cls,), state or self.__getstate__()  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        if "pieces" in state:
            self._own(state["pieces"].take())
        else:
            self._unpack(state["packed"])
