"""Merging files."""

from __future__ import annotations

import _thread
import ctypes
import os
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from ctypes import c_char_p
from dataclasses import dataclass, field
from functools import partial

from .. import _c as c
from .._arguments import real, whole
from .beside_h5py import h5py_paused
from .files import FilePath, encode_path, format_flag

_LEAST_MEMORY = 100_000  # bytes; less was surely meant as MB or GB
_HEADROOM = 1 << 20  # bytes
_LONGEST_WAIT = 0.1  # seconds; Python misses a signal that comes just as it starts to wait


@dataclass(frozen=True)
class MergeReport:
    """What `merge_files` did with its inputs."""

    merged: list[str] = field(default_factory=list)
    """The paths that are in the sum."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Those that are not, each with the reason."""
    left_out: list[str] = field(default_factory=list)
    """The names of the objects that `only_histograms` left out."""


def _run_until_interrupted(call: Callable[[], None], cancelled: threading.Event) -> None:
    """Runs the call in another thread, and sets `cancelled` if this one is interrupted.

    In this thread, a KeyboardInterrupt would be raised inside a callback, and ctypes would drop it.
    Without enough memory a new thread can end before its first line, and threading.Thread.start
    then waits for ever. So this watches a weak reference to the thread's function instead, which
    dies however the thread ends.
    """
    outcome: list[BaseException | None] = []
    done = threading.Lock()

    def run() -> None:
        try:
            bytes(_HEADROOM)  # fail here: without memory, the dynamic loader aborts in the C call
            with h5py_paused():
                call()
            outcome.append(None)
        except BaseException as error:
            outcome.append(error)
        finally:
            done.release()

    def wait() -> None:
        while not outcome and is_alive():
            done.acquire(timeout=_LONGEST_WAIT)

    unstarted = [partial(run)]  # wrapped, since Python leaks a function that it fails to enter
    is_alive = weakref.ref(unstarted[0])
    done.acquire()
    try:
        with suppress(RuntimeError):
            _thread.start_new_thread(unstarted.pop(), ())
        wait()
    finally:
        cancelled.set()
        unstarted.clear()
        wait()
    if not outcome:
        raise MemoryError("cannot start a thread for the merge: memory or threads have run out")
    if failure := outcome.pop():
        raise failure


def _bytes(memory: float) -> int:
    if not real(memory, "memory") >= _LEAST_MEMORY:
        raise ValueError(f"memory is in bytes, and at least {_LEAST_MEMORY}, not {memory!r}")
    return int(min(memory, 2**63))


def merge_files(
    output: FilePath,
    inputs: Iterable[FilePath],
    *,
    overwrite: bool = False,
    format: str | None = None,
    jobs: int = 1,
    skip_bad: bool = False,
    only_histograms: bool = False,
    allow_repeats: bool = False,
    memory: float = c.HIST_MERGE_MEMORY,
    tolerance: float = 0.0,
    isolate: bool = False,
) -> MergeReport:
    """Writes a new file with the sum, over the inputs, of each histogram and number in any of them.

    `jobs` processes share the work. `skip_bad` leaves out, whole, inputs that cannot be read.
    `only_histograms` leaves out datasets, trees and all else that cannot be merged.
    `allow_repeats` accepts the same file twice. Edges may differ by `tolerance` times a bin.
    A sum of more than `memory` bytes is made in passes. `format` is as in `save`.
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

    def report(_context: int, event: int, number: int, text: bytes) -> bool:
        if event == c.HIST_MERGED:
            result.merged.append(paths[number])
        elif event == c.HIST_SKIPPED:
            result.skipped[paths[number]] = text.decode(errors="replace")
        elif event == c.HIST_LEFT_OUT:
            result.left_out.append(text.decode(errors="replace"))
        return not cancelled.is_set()

    options = c.hist_merge_options(
        size=ctypes.sizeof(c.hist_merge_options),
        flags=format_flag(format)
        | (c.HIST_OVERWRITE if overwrite else 0)
        | (c.HIST_ONLY_HISTOGRAMS if only_histograms else 0)
        | (c.HIST_SKIP_BAD if skip_bad else 0)
        | (c.HIST_ALLOW_REPEATS if allow_repeats else 0)
        | (c.HIST_ISOLATE if isolate else 0),
        jobs=whole(jobs, "jobs", lowest=1),
        tolerance=real(tolerance, "tolerance"),
        memory=_bytes(memory),
        report=c.Report(report),
        cancelled=c.Cancelled(lambda _: cancelled.is_set()),
    )
    encoded = (c_char_p * len(paths))(*map(encode_path, paths))
    run = partial(c.hist_merge_files, encode_path(output), encoded, len(paths), options)
    _run_until_interrupted(run, cancelled)
    return result
