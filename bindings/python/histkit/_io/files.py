"""Saving and loading."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any, overload

from .. import _lib
from .._convert import foreign
from .._histogram.base import Histogram
from .._histogram.hist import Hist
from .._histogram.profile import adopt, classified
from . import root

FilePath = str | os.PathLike[str]

HIST_FILE_READ = 0
HIST_FILE_ADD = 1
HIST_FILE_RAW = 4

_LONGEST_PAUSE = 0.05  # seconds between tries for a file that another writer has

_try_open = _lib.action("hist_file_try_open", c_char_p, c_int, POINTER(c_void_p))
_list = _lib.action("hist_file_list", c_void_p, POINTER(POINTER(c_char_p)), POINTER(c_size_t))
_read = _lib.maker("hist_file_read", c_void_p, c_char_p)
_write = _lib.action("hist_file_write", c_void_p, c_void_p, c_char_p, c_uint)
_raw_path = _lib.declare("hist_file_raw_path", c_char_p, c_void_p)
_commit = _lib.action("hist_file_commit", c_void_p)
_free = _lib.declare("hist_file_free", None, c_void_p)


def encode_path(path: FilePath) -> bytes:
    """The path as C takes it, with a leading ~ expanded."""
    encoded = os.path.expanduser(os.fsencode(path))
    if b"\0" in encoded:
        raise ValueError(f"a path cannot hold a NUL character: {path!r}")
    return encoded


def write_flags(path: FilePath, overwrite: bool, format: str | None) -> int:
    """The C flags for writing an HDF5 file with these two keywords."""
    if format not in (None, "fhist", "uhi"):
        raise ValueError(f'format must be "fhist" or "uhi", or in save "root", not {format!r}')
    if format is None and os.fsdecode(path).lower().endswith(".root"):
        _lib.warn(
            f"{os.fsdecode(path)} is written as HDF5, which ROOT cannot read: "
            'save with format="root" for a ROOT file, or give format="fhist" if HDF5 is meant'
        )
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


def _not_ours(name: str, h: Any) -> TypeError:
    if foreign.is_histogram(h):
        return TypeError(
            f"{name!r} must be a Hist, not another library's histogram: "
            "convert it with histkit.Hist or histkit.Profile"
        )
    return TypeError(f"{name!r} must be a Hist, not {type(h).__name__}")


def save(
    path: FilePath, hists: Mapping[str, Any], *, overwrite: bool = False, format: str | None = None
) -> None:
    """Adds histograms by name to a file, which is created if need be: all of them or none.

    Nested dicts are paths. A name that is taken is an error, unless `overwrite`.
    `format` is "fhist" (the default) or "uhi", both HDF5, or "root", which needs uproot.

    >>> save("regions.h5", {"signal": {"met": Hist([0, 1])}})
    >>> list(load("regions.h5"))
    ['signal/met']
    """
    flags = 0 if format == "root" else write_flags(path, overwrite, format)
    if not isinstance(hists, Mapping):
        raise TypeError(f"save takes a dict of names and histograms, not {type(hists).__name__}")
    # Taken out first, so that a lazy mapping does not run while other writers wait.
    items = list(_flattened(hists))
    for name, h in items:
        if not isinstance(h, Histogram):
            raise _not_ours(name, h)
    if format == "root":
        with _opened(path, HIST_FILE_RAW) as file:
            root.save(encode_path(path), _raw_path(file), items, overwrite)
            _commit(file)
        return
    with _opened(path, HIST_FILE_ADD) as file:
        for name, h in items:
            _write(file, h._handle, _lib.encode(name, "a histogram's name"), flags)
        _commit(file)


def _load_hdf5(path: FilePath, name: str | None) -> Any:
    with _opened(path, HIST_FILE_READ) as file:
        if name is not None:
            return adopt(_read(file, _lib.encode(name, "a histogram's name")))
        names, n = POINTER(c_char_p)(), c_size_t()
        _list(file, byref(names), byref(n))
        return {
            found.decode(errors="backslashreplace"): adopt(_read(file, found))
            for found in names[: n.value]
        }


# `Hist | Any` is checked as a Hist, and isinstance narrows it to a Profile. With `Hist | Profile`,
# every program that loads only counts would need that test.
@overload
def load(path: FilePath, name: str) -> Hist | Any: ...
@overload
def load(path: FilePath, name: None = None) -> dict[str, Hist | Any]: ...
def load(path: FilePath, name: str | None = None) -> Any:
    """The Hist or Profile of that name in an HDF5 or ROOT file, or a dict of all that it has."""
    try:
        return _load_hdf5(path, name)
    except OSError:
        if not root.is_root_file(encode_path(path)):
            raise
    if name is not None:
        _lib.encode(name, "a histogram's name")
    found = {key: classified(h) for key, h in root.load(encode_path(path), name).items()}
    return found if name is None else found[name]
