"""Saving, and what loading and merging share with it."""

from __future__ import annotations

import numbers
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_void_p
from typing import Any

from .. import _c as c
from .. import _lib
from .._convert import foreign
from .._histogram.contents import Contents

FilePath = str | os.PathLike[str]


_LONGEST_PAUSE = 0.05  # seconds between tries for a file that another writer has

_FORMATS = {None: 0, "fhist": c.HIST_FHIST, "uhi": c.HIST_UHI, "root": c.HIST_ROOT}


def encode_path(path: FilePath) -> bytes:
    """The path as C takes it, with a leading ~ expanded."""
    encoded = os.path.expanduser(os.fsencode(path))
    if b"\0" in encoded:
        raise ValueError(f"a path cannot hold a NUL character: {path!r}")
    return encoded


def format_flag(format: str | None) -> int:
    """The C flag for a keyword `format`."""
    if not isinstance(format, str | None) or format not in _FORMATS:
        raise ValueError(f'format must be "fhist", "uhi" or "root", not {format!r}')
    return _FORMATS[format]


@contextmanager
def _opened(path: FilePath, mode: int) -> Iterator[c_void_p]:
    file, pause = c_void_p(), 0.001
    try:
        while True:  # the wait is here and not in C, so that Ctrl-C ends it
            c.hist_file_try_open(encode_path(path), mode, file)
            if file:
                break
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        yield file
    finally:
        c.hist_file_free(file)


def _flattened(hists: Mapping[str, Any], folder: str = "") -> Iterator[tuple[str, Any]]:
    for name, item in hists.items():
        path = folder + _lib.encode(name, "a histogram's name").decode()
        if isinstance(item, Mapping) and "uhi_schema" not in item:
            yield from _flattened(item, f"{path}/")
        else:
            yield path, item


def _storable(name: str, item: Any) -> Contents | c.hist_number:
    if isinstance(item, Contents):
        return item
    if isinstance(item, numbers.Integral) and not isinstance(item, bool):
        if not -(2**63) <= int(item) < 2**63:
            raise ValueError(f"{name!r} does not fit in 64 bits: save it as a float")
        return c.hist_number(c.HIST_I64, integer=int(item))
    if isinstance(item, numbers.Real) and not isinstance(item, bool):
        return c.hist_number(c.HIST_F64, real=float(item))
    if foreign.is_histogram(item):
        raise TypeError(
            f"{name!r} must be a Hist, not another library's histogram: "
            "convert it with histkit.Hist or histkit.Profile"
        )
    raise TypeError(f"{name!r} must be a Hist, an int or a float, not {type(item).__name__}")


def save(
    path: FilePath, hists: Mapping[str, Any], *, overwrite: bool = False, format: str | None = None
) -> None:
    """Adds histograms and numbers by name to a file, which is created if need be: all or none.

    Nested dicts are paths. A name that is taken is an error, unless `overwrite`. `format` is
    "fhist" or "uhi", both HDF5, or "root"; by default a path that ends in .root gets that.

    >>> save("regions.h5", {"signal": {"met": Hist([0, 1]), "sumw": 12.5}})
    >>> list(load("regions.h5"))
    ['signal/met', 'signal/sumw']
    """
    mode = c.HIST_FILE_ADD | format_flag(format)
    if not isinstance(hists, Mapping):
        raise TypeError(f"save takes a dict of names and histograms, not {type(hists).__name__}")
    # Listed before the file is locked, so that a lazy mapping does not hold up other writers.
    items = [(name, _storable(name, item)) for name, item in _flattened(hists)]
    flags = c.HIST_OVERWRITE if overwrite else 0
    with _opened(path, mode) as file:
        for name, item in items:
            if isinstance(item, Contents):
                c.hist_file_write(file, item._handle, name.encode(), flags)
            else:
                c.hist_file_write_number(file, item, name.encode(), flags)
        c.hist_file_commit(file)
