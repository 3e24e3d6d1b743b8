"""Merging files."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable, Iterable
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from dataclasses import dataclass, field

from .. import _lib
from .._arguments import real, whole
from .beside_h5py import h5py_paused
from .files import FilePath, encode_path, write_flags

HIST_MERGED = 0
HIST_SKIPPED = 1
HIST_LEFT_OUT = 2

_LONGEST_WAIT = 0.1  # seconds; Python misses a signal that comes just as it starts to wait

_Report = ctypes.CFUNCTYPE(c_bool, c_void_p, c_int, c_size_t, c_char_p)
_Cancelled = ctypes.CFUNCTYPE(c_bool, c_void_p)
_Warn = ctypes.CFUNCTYPE(None, c_void_p, c_size_t, c_char_p)


class hist_merge_options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("flags", c_uint),
        ("jobs", c_size_t),
        ("tolerance", c_double),
        ("report", _Report),
        ("context", c_void_p),
        ("cancelled", _Cancelled),
        ("warn", _Warn),
    )


_merge = _lib.action(
    "hist_merge_files", c_char_p, POINTER(c_char_p), c_size_t, POINTER(hist_merge_options)
)


@dataclass(frozen=True)
class MergeReport:
    """What `merge_files` did with its inputs."""

    merged: list[str] = field(default_factory=list)
    """The paths that are in the sum."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Those that are not, each with the reason."""
    left_out: list[str] = field(default_factory=list)
    """The names of objects that are not histograms."""


def _run_until_interrupted(call: Callable[[], None], cancelled: threading.Event) -> None:
    """In a thread, since ctypes would swallow a KeyboardInterrupt that was raised in a callback.

    A plain lock tells when it is done: an interrupt can leave the lock of a Future held for ever.
    """
    errors: list[BaseException] = []
    running = threading.Lock()

    def run() -> None:
        try:
            with h5py_paused():
                call()
        except BaseException as error:
            errors.append(error)
        finally:
            running.release()

    thread = threading.Thread(target=run)
    running.acquire()
    try:
        thread.start()
        while not running.acquire(timeout=_LONGEST_WAIT):
            pass
    finally:
        cancelled.set()
        if thread.is_alive():
            thread.join()
    if errors:
        raise errors.pop()


def merge_files(
    output: FilePath,
    inputs: Iterable[FilePath],
    *,
    overwrite: bool = False,
    format: str | None = None,
    jobs: int = 1,
    skip_bad: bool = False,
    allow_repeats: bool = False,
    tolerance: float = 0.0,
    isolate: bool = False,
) -> MergeReport:
    """Writes a new file with the sum, over the inputs, of each histogram that any of them has.

    `jobs` processes read the inputs. `skip_bad` leaves out, whole, those that cannot be merged.
    `allow_repeats` accepts the same file twice. Edges may differ by `tolerance` times a bin.
    `isolate` reads in another process even with one job, so that no input can crash this one.

    >>> for job in ("a.h5", "b.h5"):
    ...     Hist([0, 1]).fill([0.5]).save(job, "h")
    >>> merge_files("sum.h5", ["a.h5", "b.h5"]).merged, load("sum.h5", "h").integral()
    (['a.h5', 'b.h5'], 2.0)
    """
    if isinstance(inputs, str | bytes | os.PathLike):
        raise TypeError(f"inputs must be a list of paths, not the one path {inputs!r}")
    paths = [os.fsdecode(path) for path in inputs]
    result, cancelled = MergeReport(), threading.Event()
    warnings: list[bytes] = []

    def report(_context: int, event: int, number: int, text: bytes) -> bool:
        if event == HIST_MERGED:
            result.merged.append(paths[number])
        elif event == HIST_SKIPPED:
            result.skipped[paths[number]] = text.decode(errors="replace")
        elif event == HIST_LEFT_OUT:
            result.left_out.append(text.decode(errors="replace"))
        return not cancelled.is_set()

    options = hist_merge_options(
        size=ctypes.sizeof(hist_merge_options),
        flags=write_flags(output, overwrite, format)
        | (_lib.HIST_SKIP_BAD if skip_bad else 0)
        | (_lib.HIST_ALLOW_REPEATS if allow_repeats else 0)
        | (_lib.HIST_ISOLATE if isolate else 0),
        jobs=whole(jobs, "jobs", lowest=1),
        tolerance=real(tolerance, "tolerance"),
        report=_Report(report),
        cancelled=_Cancelled(lambda _: cancelled.is_set()),
        warn=_Warn(lambda _context, _number, text: warnings.append(text)),
    )
    encoded = (c_char_p * len(paths))(*map(encode_path, paths))
    target = encode_path(output)
    _run_until_interrupted(lambda: _merge(target, encoded, len(paths), options), cancelled)
    for text in warnings:
        _lib.warn(text.decode(errors="replace"))
    return result
