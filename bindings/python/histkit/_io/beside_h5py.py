"""Taking turns with h5py, where it shares our libhdf5, as in conda and Debian."""

from __future__ import annotations

import ctypes
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from .._lib import _library


def _libhdf5_of(library: ctypes.CDLL) -> int | None:
    """The address of H5open in the library's libhdf5, or None if that is static and hidden."""
    return ctypes.cast(getattr(library, "H5open", 0), ctypes.c_void_p).value


def shares_libhdf5() -> bool:
    """Whether h5py is imported, and calls the same copy of libhdf5 as histkit."""
    path = getattr(sys.modules.get("h5py.defs"), "__file__", None)
    theirs = path and _libhdf5_of(ctypes.CDLL(path))
    return bool(theirs) and theirs == _libhdf5_of(_library)


def h5py_paused() -> AbstractContextManager[Any]:
    """Keeps other threads out of our libhdf5, by the lock that h5py takes around every call.

    A process that is forked while a thread is inside libhdf5 would wait for its lock for ever.
    """
    return sys.modules["h5py._objects"].phil if shares_libhdf5() else nullcontext()
