"""Changing bins as arrays."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from .. import _c as c
from .._arguments import Doubles
from .contents import Contents


@dataclass(slots=True, eq=False)
class Bins:
    """The counts and sumw2 of a histogram that is being edited."""

    values: Doubles
    variances: Doubles


def _same_bins(a: Contents, b: Contents, flow: bool) -> bool:
    return all(
        np.array_equal(read(a, flow), read(b, flow), equal_nan=True)
        for read in (Contents.values, Contents.variances)
    )


class Editing(Contents):
    """The `edit` method."""

    @contextmanager
    def edit(self, *, flow: bool = False) -> Iterator[Bins]:
        """Gives arrays of `values` and `variances`, which become the bins when the block ends.

        After an exception the histogram is as it was.

        >>> h = Hist(Regular(2, 0, 2)).fill([0.5, 1.5], weight=[-1, 2])
        >>> with h.edit() as bins:
        ...     bins.values[bins.values < 0] = 0
        >>> h.values().tolist(), h.variances().tolist()
        ([0.0, 2.0], [1.0, 4.0])
        """
        if self.kind != "COUNT":
            raise TypeError("editing needs counts, but a profile holds means")
        started, before = c.hist_revision(self), self.copy()
        bins = Bins(before.values(flow).copy(), before.variances(flow).copy())
        yield bins
        if c.hist_revision(self) != started and not _same_bins(self, before, flow):
            raise RuntimeError("the bins changed while they were being edited: the edit is dropped")
        self._write(bins.values, bins.variances, flow)
