"""Owning the C object, and the arrays that its queued fills still read."""

from __future__ import annotations

import functools
from collections.abc import Callable
from ctypes import c_size_t
from typing import TYPE_CHECKING, Any, TypeVar, cast

from .. import _c as c

if TYPE_CHECKING:
    from typing_extensions import Self


# With more asynchronous fills queued, a histogram waits for them and releases their arrays.
_MOST_IN_FLIGHT = 64

Method = TypeVar("Method", bound=Callable[..., Any])


def snapshot(method: Method) -> Method:
    """Makes a method that reads the histogram several times see one state of it.

    If another thread changed the histogram meanwhile, the method runs again on a copy, so it must
    change nothing itself.
    """

    @functools.wraps(method)
    def read(self: Handle, /, *arguments: Any, **keywords: Any) -> Any:
        before = c.hist_revision(self)
        try:
            result = method(self, *arguments, **keywords)
            self._release_arrays()
            if c.hist_revision(self) == before:
                return result
        except (ValueError, LookupError):
            if c.hist_revision(self) == before:
                raise
        return method(self.copy(), *arguments, **keywords)

    return cast(Method, read)


class Handle:
    """A hist_t, which is freed with this object."""

    _handle: int
    # The same address, for ctypes. Passing the object itself keeps it alive during the call.
    _as_parameter_: int

    # The arrays of queued GPU fills, by id. Threads share it, so every change must be atomic.
    _in_flight: dict[int, object] | None = None

    @classmethod
    def _adopt(cls, address: int) -> Self:
        """Wraps and owns a hist_t."""
        h = cls.__new__(cls)
        h._own(address)
        return h

    def _own(self, address: int) -> None:
        if hasattr(self, "_handle"):
            c.hist_free(address)
            raise TypeError("a histogram cannot be initialised twice")
        self._handle = self._as_parameter_ = address

    def __del__(self, free: Callable[..., Any] = c.hist_free) -> None:
        free(getattr(self, "_handle", None))

    def _hold(self, arrays: object) -> None:
        """Keeps the arrays of a fill that was just queued alive, so that temporaries are safe."""
        held = vars(self).setdefault("_in_flight", {})
        held[id(arrays)] = arrays
        self._release_arrays(wait=len(held) > _MOST_IN_FLIGHT)

    def _release_arrays(self, wait: bool = False) -> None:
        """Releases the arrays of the fills that have run."""
        if not (held := self._in_flight):
            return
        # Copied before asking the GPU, because another thread may queue a fill at any time.
        earlier = held.copy()
        if wait:
            c.hist_get_entries(self, None, None)
        if wait or not c.hist_gpu_busy(self):
            for key in earlier:
                held.pop(key, None)

    def copy(self) -> Self:
        """An independent histogram with the same contents."""
        return self._derive(c.hist_copy(self))

    def _packed(self) -> bytes:
        """All that the histogram holds, as bytes."""
        needed = c_size_t(4096)  # so that a small one takes a single call
        while True:
            packed = bytes(needed.value)  # C may write to it, since nothing else refers to it yet
            c.hist_pack(self, packed, len(packed), needed)
            if needed.value <= len(packed):
                return packed[: needed.value]

    def _unpack(self, packed: bytes) -> None:
        self._own(c.hist_unpack(packed, len(packed)))

    def _derive(self, address: int) -> Self:
        """Wraps the result of an operation on this histogram."""
        self._release_arrays()
        return self._adopt(address)
