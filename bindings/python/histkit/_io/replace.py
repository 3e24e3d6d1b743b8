"""Replacing a file all at once, as C does for HDF5, when another library writes it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_STEM_BYTES = 200  # of the file's name in the hidden name, which must fit NAME_MAX


def _state(path: bytes) -> tuple[int, int, int] | None:
    try:
        about = os.stat(path)
    except FileNotFoundError:
        return None
    return about.st_ino, about.st_size, about.st_mtime_ns


def _copy(path: bytes, copy: bytes) -> None:
    """With the mode and the ACL, and the owner as far as this user may."""
    about = os.stat(path)
    for owner, group in ((-1, about.st_gid), (about.st_uid, -1)):
        with suppress(OSError):
            os.chown(copy, owner, group)
    shutil.copyfile(path, copy)
    with suppress(OSError):
        shutil.copystat(path, copy)


def _sync(path: bytes) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: bytes) -> Iterator[bytes]:
    """Gives a hidden copy of the file, or an empty one, which takes its place if all goes well."""
    path = os.path.realpath(path)
    folder, name = os.path.split(path)
    unique = os.urandom(8).hex().encode()
    hidden = os.path.join(folder, b".%s.%s.tmp" % (name[:_STEM_BYTES], unique))
    before = _state(path)
    try:
        os.close(os.open(hidden, os.O_CREAT | os.O_EXCL, 0o600 if before else 0o666))
        if before:
            _copy(path, hidden)
        yield hidden
        _sync(hidden)
        if _state(path) not in (before, None):
            raise OSError(
                f"{os.fsdecode(path)}: another program changed it meanwhile, so nothing was written"
            )
        os.replace(hidden, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(hidden)
    with suppress(OSError):  # the rename has happened, so this cannot fail the save
        _sync(folder)
