"""Reading bins into GPU memory."""

from __future__ import annotations

import math
from typing import Any

from .. import _c as c
from .._columns.device import LEGACY_STREAM, cuda_device, stream_handle
from .._device_counts import DeviceCounts
from .._lib import fail
from .contents import Contents


class OnDevice(Contents):
    """The reads whose results stay on a GPU."""

    def gpu_values(
        self, flow: bool = False, *, device: int | None = None, stream: Any = None
    ) -> DeviceCounts:
        """`values()` in GPU memory: on `device`, or that of the latest fill, or the current one.

        The copy is queued on `stream`, and whatever takes the result is ordered after it.
        """
        return self._on_device(False, flow, device, stream)

    def gpu_variances(
        self, flow: bool = False, *, device: int | None = None, stream: Any = None
    ) -> DeviceCounts:
        """`variances()` in GPU memory, as for `gpu_values`."""
        return self._on_device(True, flow, device, stream)

    def _on_device(self, sumw2: bool, flow: bool, device: int | None, stream: Any) -> DeviceCounts:
        where = c.hist_gpu_device(self._handle) if device is None else cuda_device(device)
        options = c.OPTIONS.pack(c.OPTIONS.size, c.HIST_ASYNC, where, stream_handle(stream), 0)
        flags = c.HIST_FLOW if flow else 0
        while True:
            shape = self._shape(flow)
            n = math.prod(shape)
            # With too many bins, C raises the error before it writes to the array.
            room = shape if n <= c.HIST_MAX_BINS else ()
            result = DeviceCounts(room, where, LEGACY_STREAM if stream is None else stream)
            arrays = (None, result._address) if sumw2 else (result._address, None)
            if not c.hist_gpu_get_bins(self._handle, *arrays, n, flags, options):
                return result
            if self._shape(flow) == shape:  # or else another thread has added a category
                fail()
