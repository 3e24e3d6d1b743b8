"""Loading: all of a file at once, or on demand."""

from __future__ import annotations

import copy
import glob
import threading
import weakref
from collections.abc import Iterator, Mapping
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t
from typing import Any, overload

from .. import _c as c
from .. import _lib
from .._histogram.hist import Hist
from .._histogram.profile import adopt
from .files import FilePath, encode_path


class _Reader:
    """A hist_file_t, which serves one thread at a time."""

    def __init__(self, path: FilePath):
        self.path = encode_path(path)
        self._address = c.hist_file_open(self.path, c.HIST_FILE_READ)
        self._free = weakref.finalize(self, c.hist_file_free, self._address)
        self._lock = threading.Lock()

    def _handle(self) -> int:
        if not self._free.alive:
            raise OSError(f"{self.path.decode(errors='replace')}: the file is closed")
        return self._address

    def __reduce__(self) -> str:
        raise TypeError("an open File cannot be pickled: send its path, or dict(file)")

    def close(self) -> None:
        with self._lock:
            self._free()

    def kind(self, name: bytes) -> int:
        kind = c_int()
        with self._lock:
            c.hist_file_find(self._handle(), name, kind)
        return kind.value

    def select(self, pattern: bytes) -> list[bytes]:
        names, n = POINTER(c_char_p)(), c_size_t()
        with self._lock:
            c.hist_file_select(self._handle(), c_char_p(pattern), 1, byref(names), n)
            return list(names[: n.value])

    def read(self, name: bytes, kind: int) -> Any:
        with self._lock:
            if kind != c.HIST_ITEM_NUMBER:
                return adopt(c.hist_file_read(self._handle(), name))
            number = c.hist_number()
            c.hist_file_read_number(self._handle(), name, number)
        return number.integer if number.type == c.HIST_I64 else number.real


class File(Mapping[str, Any]):
    """An open file, a directory in it, or what a pattern matched there. See `histkit.open`.

    Its keys are the paths of its histograms and numbers, at any depth, as in `load`. Each lookup
    reads anew. A directory can be looked up too, and gives another File.
    """

    def __init__(self, path: FilePath):
        self._reader = _Reader(path)
        self._prefix = b""
        self._names: dict[str, bytes] | None = None  # each key's full path, once listed
        self._is_match = False  # whether it is from `glob`, and so holds only `_names`

    def _selected(self, pattern: bytes) -> dict[str, bytes]:
        """Paths stay bytes, since those of a ROOT file need not be UTF-8."""
        return {
            name[len(self._prefix) :].decode(errors="backslashreplace"): name
            for name in self._reader.select(pattern)
        }

    def _listed(self) -> dict[str, bytes]:
        if self._names is None:
            try:
                self._names = self._selected(self._prefix or b"/")
            except KeyError:
                self._names = {}
        return self._names

    def _path_of(self, key: str) -> bytes:
        if self._names is not None and (self._is_match or key in self._names):
            return self._names[key]
        return self._prefix + _lib.encode(key, "a name").strip(b"/")

    def __getitem__(self, key: str) -> Hist | Any:
        path = self._path_of(key)
        try:
            kind = self._reader.kind(path)
        except ValueError as error:  # nothing can have such a name
            raise KeyError(str(error)) from None
        if kind != c.HIST_ITEM_DIRECTORY:
            return self._reader.read(path, kind)
        directory = copy.copy(self)
        directory._prefix, directory._names = path + b"/", None
        return directory

    def __contains__(self, key: object) -> bool:
        try:
            return isinstance(key, str) and self._reader.kind(self._path_of(key)) >= 0
        except (KeyError, ValueError):
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    def glob(self, pattern: str) -> File:
        """What the pattern matches; nothing is a KeyError.

        `*`, `?` and `[...]` match within a part of a path, and the part `**` any directories.
        """
        encoded = _lib.encode(pattern, "a pattern").lstrip(b"/")
        names = self._selected(glob.escape(self._prefix) + encoded)
        if self._is_match:
            names = {key: path for key, path in names.items() if key in self._listed()}
        if not names:
            raise KeyError(f"nothing matches {pattern!r}")
        matches = copy.copy(self)
        matches._names, matches._is_match = names, True
        return matches

    def close(self) -> None:
        """Closes the whole file. What was read from it stays."""
        self._reader.close()

    def __enter__(self) -> File:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = self._reader.path + (b":" + self._prefix if self._prefix else b"")
        matches = f", {len(self)} matches" if self._is_match else ""
        return f"<histkit.File {place.decode(errors='replace')!r}{matches}>"


def open(path: FilePath) -> File:
    """An HDF5 or ROOT file, as a read-only mapping that loads on demand.

    >>> save("cuts.h5", {"sr": {"jet_pt": Hist([0, 1]), "met": Hist([0, 1])}, "sumw": 2.5})
    >>> with hk.open("cuts.h5") as file:
    ...     file["sumw"], list(file["sr"]), list(file.glob("sr/*_pt"))
    (2.5, ['jet_pt', 'met'], ['sr/jet_pt'])
    """
    return File(path)


def _load_all(file: File, skip_unsupported: bool) -> dict[str, Any]:
    found = {}
    for key, name in file._listed().items():
        kind = file._reader.kind(name)
        if kind == c.HIST_ITEM_UNSUPPORTED and skip_unsupported:
            continue
        try:
            found[key] = file._reader.read(name, kind)
        except OSError as error:
            if kind != c.HIST_ITEM_UNSUPPORTED:
                raise
            raise OSError(f"{error}. To load the rest, give skip_unsupported=True") from None
    return found


# `Hist | Any` is checked as a Hist, and isinstance narrows it to a Profile or a number. With their
# union, every program that loads only counts would need that test.
@overload
def load(path: FilePath, name: str) -> Hist | Any: ...
@overload
def load(
    path: FilePath, name: None = None, *, skip_unsupported: bool = False
) -> dict[str, Hist | Any]: ...
def load(path: FilePath, name: str | None = None, *, skip_unsupported: bool = False) -> Any:
    """The Hist, Profile or number of that name in an HDF5 or ROOT file, or a dict of them all.

    A histogram that cannot be converted, such as ROOT's THn, is an error, unless
    `skip_unsupported`. To load one directory, use `open`.
    """
    with File(path) as file:
        if name is None:
            return _load_all(file, skip_unsupported)
        encoded = _lib.encode(name, "a histogram's name")
        return file._reader.read(encoded, file._reader.kind(encoded))
