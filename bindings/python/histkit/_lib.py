"""Loads the C library, declares its functions and turns its failures into exceptions."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

# ctypes loads with RTLD_LOCAL, which keeps our HDF5 apart from h5py's, and drops the GIL in calls.
_library = ctypes.CDLL(str(Path(__file__).with_name("libhistkit.so")))


_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError,
    2: TypeError,
    3: ValueError,
    4: MemoryError,
    5: KeyError,
    6: FileNotFoundError,
    7: FileExistsError,
    8: OSError,
    9: OSError,
}

# Every declaration, so that a test can compare them with the header.
DECLARED: dict[str, Any] = {}


def declare(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    """A C function with these ctypes types. Its result is not checked."""
    function = _library[name]
    function.restype = result
    function.argtypes = arguments
    DECLARED[name] = function
    return function


_last_error = declare("hist_last_error", ctypes.c_char_p)
_last_status = declare("hist_last_status", ctypes.c_int)
version = declare("hist_version", ctypes.c_char_p)


def fail() -> NoReturn:
    """Raises this thread's latest C failure."""
    raise _EXCEPTIONS.get(_last_status(), RuntimeError)(_last_error().decode(errors="replace"))


def action(name: str, *arguments: Any) -> Callable[..., None]:
    """A C function that returns hist_status, as one that raises."""
    function = declare(name, ctypes.c_int, *arguments)

    def call(*values: Any) -> None:
        if function(*values):
            fail()

    return call


def maker(name: str, *arguments: Any) -> Callable[..., int]:
    """A C function that returns a new object or NULL, as one that returns an address or raises."""
    function = declare(name, ctypes.c_void_p, *arguments)

    def call(*values: Any) -> int:
        address: int = function(*values) or fail()
        return address

    return call


def encode(text: str, what: str) -> bytes:
    """UTF-8 for C, where a NUL would cut the text short."""
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a string, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{what} cannot hold a NUL character: {text!r}")
    return text.encode()
