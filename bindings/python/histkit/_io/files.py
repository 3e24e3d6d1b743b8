"""Saving and loading."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any, overload

from .. import _lib
from .._histogram.base import Histogram
from .._histogram.profile import adopt

FilePath = str | os.PathLike[str]

HIST_FILE_READ = 0
HIST_FILE_ADD = 1

_LONGEST_PAUSE = 0.05  # seconds between tries for a file that another writer has

_try_open = _lib.action("hist_file_try_open", c_char_p, c_int, POINTER(c_void_p))
_list = _lib.action("hist_file_list", c_void_p, POINTER(POINTER(c_char_p)), POINTER(c_size_t))
_read = _lib.maker("hist_file_read", c_void_p, c_char_p)
_write = _lib.action("hist_file_write", c_void_p, c_void_p, c_char_p, c_uint)
_commit = _lib.action("hist_file_commit", c_void_p)
_free = _lib.declare("hist_file_free", None, c_void_p)


def encode_path(path: FilePath) -> bytes:
    """The path as C takes it, with a leading ~ expanded."""
    encoded = os.path.expanduser(os.fsencode(path))
    if b"\0" in encoded:
        raise ValueError(f"a path cannot hold a NUL character: {path!r}")
    return encoded


def write_flags(overwrite: bool, format: str) -> int:
    """The C flags for these two keywords."""
    if format not in ("fhist", "uhi"):
        raise ValueError(f'format must be "fhist" or "uhi", not {format!r}')
    return (_lib.HIST_OVERWRITE if overwrite else 0) | (_lib.HIST_UHI if format == "uhi" else 0)


@contextmanager
def _opened(path: FilePath, mode: int) -> Iterator[c_void_p]:
    file, pause = c_void_p(), 0.001
    try:
        # The wait is here and not in C, so that Ctrl-C ends it.
        _try_open(encode_path(path), mode, file)
        while not file:
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            _try_open(encode_path(path), mode, file)
        yield file
    finally:
        _free(file)


def _flattened(hists: Mapping[str, Any], folder: str = "") -> Iterator[tuple[str, Any]]:
    for name, item in hists.items():
        path = folder + _lib.encode(name, "a histogram's name").decode()
        if isinstance(item, Mapping) and "uhi_schema" not in item:
            yield from _flattened(item, f"{path}/")
        else:
            yield path, item


def save(
    path: FilePath, hists: Mapping[str, Any], *, overwrite: bool = False, format: str = "fhist"
) -> None:
    """Adds histograms by name to an HDF5 file, which is created if need be: all of them or none.

    Nested dicts are paths. A name that is taken is an error, unless `overwrite`.
    `format` is "fhist" or "uhi".
    """
    flags = write_flags(overwrite, format)
    if not isinstance(hists, Mapping):
        raise TypeError(f"save takes a dict of names and histograms, not {type(hists).__name__}")
    # Taken out first, so that a lazy mapping does not run while other writers wait.
    items = list(_flattened(hists))
    with _opened(path, HIST_FILE_ADD) as file:
        for name, h in items:
            if not isinstance(h, Histogram):
                raise TypeError(f"{name!r} must be a Hist, not {type(h).__name__}")
            _write(file, h._handle, _lib.encode(name, "a histogram's name"), flags)
        _commit(file)


@overload
def load(path: FilePath, name: str) -> Any: ...
@overload
def load(path: FilePath, name: None = None) -> dict[str, Any]: ...
def load(path: FilePath, name: str | None = None) -> Any:
    """The histogram of that name in an HDF5 file, or a dict of all its histograms."""
    with _opened(path, HIST_FILE_READ) as file:
        if name is not None:
            return adopt(_read(file, _lib.encode(name, "a histogram's name")))
        names, n = POINTER(c_char_p)(), c_size_t()
        _list(file, byref(names), byref(n))
        return {
            found.decode(errors="backslashreplace"): adopt(_read(file, found))
            for found in names[: n.value]
        }
