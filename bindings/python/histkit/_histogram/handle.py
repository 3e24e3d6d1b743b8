"""Owning the C object, and the arrays that its queued fills still read."""

from __future__ import annotations

import functools
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_size_t, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any, TypeVar, cast

from .._lib import action, declare, maker

if TYPE_CHECKING:
    from typing_extensions import Self

_copy = maker("hist_copy", c_void_p)
_free = declare("hist_free", None, c_void_p)
revision = declare("hist_revision", c_uint64, c_void_p)
_pack = action("hist_pack", c_void_p, c_void_p, c_size_t, POINTER(c_size_t))
_unpack = maker("hist_unpack", c_void_p, c_size_t)
_busy = declare("hist_gpu_busy", c_bool, c_void_p)
get_entries = action("hist_get_entries", c_void_p, POINTER(c_uint64), POINTER(c_uint64))

# Asynchronous fills whose arrays one histogram keeps alive, before it waits to let go of them.
_MOST_IN_FLIGHT = 64

Method = TypeVar("Method", bound=Callable[..., Any])


def of_one_moment(method: Method) -> Method:
    """For a method that reads the histogram more than once, and changes nothing.

    If another thread changed the histogram meanwhile, it runs again on a copy.
    """

    @functools.wraps(method)
    def read(self: Handle, /, *arguments: Any, **keywords: Any) -> Any:
        before = revision(self)
        try:
            result = method(self, *arguments, **keywords)
            if self._in_flight:
                self._let_go()
            if revision(self) == before:
                return result
        except (ValueError, LookupError):
            if revision(self) == before:
                raise
        return method(self.copy(), *arguments, **keywords)

    return cast(Method, read)


class Handle:
    """A hist_t, which is freed with this object."""

    _handle: int
    # The handle again. Calls pass the object itself, so that it outlives them.
    _as_parameter_: int

    # The arrays of queued GPU fills, by id. Threads share it, so it changes only in single steps.
    _in_flight: dict[int, object] | None = None

    @classmethod
    def _adopt(cls, address: int) -> Self:
        """Wraps and owns a hist_t."""
        h = cls.__new__(cls)
        h._own(address)
        return h

    def _own(self, address: int) -> None:
        if hasattr(self, "_handle"):
            _free(address)
            raise TypeError("a histogram cannot be initialised twice")
        self._handle = self._as_parameter_ = address

    def __del__(self, free: Callable[..., Any] = _free) -> None:
        free(getattr(self, "_handle", None))

    def _hold(self, arrays: object) -> None:
        """Keeps the arrays of a fill that was just queued alive, so that temporaries are safe."""
        held = vars(self).setdefault("_in_flight", {})
        held[id(arrays)] = arrays
        self._let_go(wait=len(held) > _MOST_IN_FLIGHT)

    def _let_go(self, wait: bool = False) -> None:
        """Releases the arrays of the fills that have run."""
        held = self._in_flight or {}
        # Taken before asking, because another thread may queue a fill at any time.
        earlier = held.copy()
        if wait:
            get_entries(self, None, None)
        if wait or not _busy(self):
            for key in earlier:
                held.pop(key, None)

    def copy(self) -> Self:
        """An independent histogram with the same contents."""
        return self._derive(_copy(self))

    def _packed(self) -> bytes:
        """All that the histogram holds, of one moment."""
        needed = c_size_t(4096)  # so that a small one takes a single call
        while True:
            packed = bytes(needed.value)  # still ours alone, so C may write it
            _pack(self, packed, len(packed), needed)
            if needed.value <= len(packed):
                return packed[: needed.value]

    def _unpack(self, packed: bytes) -> None:
        self._own(_unpack(packed, len(packed)))

    def _derive(self, address: int) -> Self:
        """Wraps the result of an operation on this histogram."""
        if self._in_flight:
            self._let_go()
        return self._adopt(address)
