"""ROOT files, through uproot.

It is given open files, because it would take a path with a colon for a URL or for an object.
"""

from __future__ import annotations

import functools
import importlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .._convert.from_root import from_root
from .._convert.root_objects import refusal
from .._convert.to_root import label_depth, to_root
from .._histogram.contents import Contents
from .._lib import warn

_SIGNATURE = b"root\0"  # with the first byte of the version
_HISTOGRAM = re.compile(r"TH[123][CSILFD]|TProfile([23]D)?")
_DIRECTORIES = ("TDirectory", "TDirectoryFile")
_EFFICIENCY_PARTS = {"passed": "fPassedHistogram", "total": "fTotalHistogram"}
_LONGEST_PATH = 2047  # bytes; TDirectoryFile::Get cuts off the rest
_LONGEST_TITLE = 30_000  # bytes; it goes in the key, beside the name, within 32 KiB


def is_root_file(path: bytes) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def _uproot(path: bytes) -> Any:
    try:
        return importlib.import_module("uproot")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{os.fsdecode(path)}: ROOT files need uproot: pip install 'histkit[root]'",
            name=error.name,
        ) from error


@contextmanager
def _as_file_error(what: str) -> Iterator[None]:
    """uproot raises nearly any kind of exception for a damaged file."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise OSError(f"{what}: {cause}") from error


def _classes(directory: Any, folder: str = "") -> dict[str, str]:
    """The class of each object's latest cycle, by path."""
    found = {}
    for name in directory.keys(recursive=False, cycle=False):
        key = directory.key(name)
        found[folder + name] = key.fClassName
        if key.fClassName in _DIRECTORIES:
            found |= _classes(key.get(), f"{folder}{name}/")
    return found


# ---- Loading ----


def _is_histogram(file: Any, classname: str) -> bool:
    """Also an experiment's own class, whose bases the file lists."""
    if _HISTOGRAM.fullmatch(classname) or refusal(classname):
        return True
    streamer = None if classname in _DIRECTORIES else file.file.streamer_named(classname)
    elements = streamer.elements if streamer else ()
    bases = [element.name for element in elements if element.classname == "TStreamerBase"]
    return any(_is_histogram(file, base) for base in bases)


class _Keys:
    """Finds keys by path. Each directory is read once, since that takes as long as it has keys."""

    def __init__(self, file: Any):
        self.file = file
        self._directory = functools.cache(self._read_directory)

    def _read_directory(self, path: str) -> Any:
        key = self.find(path)
        return key.get() if key and key.fClassName in _DIRECTORIES else None

    def find(self, name: str) -> Any:
        """None if nothing has that name."""
        folder, _, last = name.removeprefix("/").rpartition("/")
        directory = self._directory(folder) if folder else self.file
        try:
            return None if directory is None else directory.key(last)
        except KeyError:
            return None


def _read(keys: _Keys, name: str, where: str) -> Contents:
    """A ValueError means that the histogram is intact, but cannot be converted."""
    with _as_file_error(f"{where}cannot read it"):
        parent, _, part = name.rpartition("/")
        key, owner = keys.find(name), keys.find(parent) if part in _EFFICIENCY_PARTS else None
        source = None
        if owner and owner.fClassName == "TEfficiency":
            source = owner.get().member(_EFFICIENCY_PARTS[part])
        elif key and _is_histogram(keys.file, key.fClassName) and not refusal(key.fClassName):
            source = key.get()
    if source is not None:
        return from_root(source, where)
    if not key:
        raise KeyError(f"{where}there is no such histogram")
    if key.fClassName == "TEfficiency":
        raise KeyError(f"{where}it is a TEfficiency: load {name}/passed and {name}/total")
    if why := refusal(key.fClassName):
        raise ValueError(why)
    raise KeyError(f"{where}it is a {key.fClassName}, not a histogram")


def _histogram_names(file: Any) -> Iterator[str]:
    for name, classname in _classes(file).items():
        if classname == "TEfficiency":
            yield from (f"{name}/{part}" for part in _EFFICIENCY_PARTS)
        elif _is_histogram(file, classname):
            yield name


def load(path: bytes, only: str | None) -> dict[str, Contents]:
    """The histogram of that name, or all that can be converted."""
    uproot, shown, found = _uproot(path), os.fsdecode(path), {}
    with open(path, "rb") as stream:
        with _as_file_error(f"{shown}: cannot read this ROOT file"):
            file = uproot.open(stream, object_cache=None, array_cache=None)
            names = sorted(_histogram_names(file)) if only is None else [only]
        keys = _Keys(file)
        for name in names:
            try:
                found[name] = _read(keys, name, f"{shown}: {name}: ")
            except (ValueError, KeyError) as error:
                if only is None:
                    warn(f"{shown}: {name} is left out: {error.args[0]}")
                elif isinstance(error, KeyError):
                    raise
                else:
                    raise OSError(f"{shown}: {name}: {error}") from None
    return found


# ---- Saving ----


def _models(uproot: Any, h: Contents, name: str) -> dict[str, Any]:
    if {"", ".", ".."} & set(name.split("/")):
        raise ValueError('the name has a part that is empty, "." or ".."')
    if ";" in name or ":" in name:
        raise ValueError('ROOT cannot find a name with ";" or ":" in it')
    if len(h.title.encode()) > _LONGEST_TITLE:
        raise ValueError(f"its title is past the limit of {_LONGEST_TITLE} bytes in a ROOT file")
    models = to_root(uproot.writing.identify, h, name)
    if any(len(path.encode()) > _LONGEST_PATH for path in models):
        raise ValueError(f"its path is past ROOT's limit of {_LONGEST_PATH} bytes")
    return models


def _folders(path: str) -> list[str]:
    return [path[:at] for at, letter in enumerate(path) if letter == "/"]


def _replaced(classes: dict[str, str], name: str, depth: int, overwrite: bool) -> list[str]:
    """The paths that make way for a histogram whose parts lie `depth` labels below its name."""
    for folder in _folders(name):
        if classes.get(folder, "TDirectory") not in _DIRECTORIES:
            raise FileExistsError(f"{folder} is a {classes[folder]}, so nothing can go inside it")
    if name not in classes:
        return []
    inside = []
    if not _HISTOGRAM.fullmatch(classes[name]):
        inside = [path for path in classes if path.startswith(f"{name}/")]
        for path in (name, *inside):
            is_part = path.count("/") - name.count("/") == depth
            kind = classes[path]
            if not (_HISTOGRAM.fullmatch(kind) if is_part else kind in _DIRECTORIES):
                raise FileExistsError(f"the name is taken, and not by a histogram: it has a {kind}")
    if not overwrite:
        raise FileExistsError("the histogram already exists")
    return [name, *inside]


def _remove(file: Any, paths: set[str]) -> None:
    """With all their cycles, and what is in a directory before it."""
    for folder in sorted({path[: path.rfind("/") + 1] for path in paths}, reverse=True):
        directory = file[folder] if folder else file
        for key in directory.keys(recursive=False):
            if folder + key.rpartition(";")[0] in paths:
                del directory[key]


def _plan(
    path: bytes, classes: dict[str, str], items: Sequence[tuple[str, Contents]], overwrite: bool
) -> tuple[set[str], dict[str, Any]]:
    """The paths to remove from a file that has these classes, and the models to write."""
    uproot, old = _uproot(path), set(classes)
    removed: set[str] = set()
    models: dict[str, Any] = {}
    for given, h in items:
        name = given.removeprefix("/")
        try:
            replaced = _replaced(classes, name, label_depth(h), overwrite)
            parts = _models(uproot, h, name)
        except (ValueError, FileExistsError) as error:
            raise type(error)(f"{os.fsdecode(path)}: {given}: {error}") from None
        for gone in replaced:
            del classes[gone]
            models.pop(gone, None)
        removed.update(replaced)
        for part, model in parts.items():
            classes |= dict.fromkeys(_folders(part), "TDirectory") | {part: model.classname}
        models |= parts
    return removed & old, models


def _listing(uproot: Any, path: bytes) -> dict[str, str]:
    with open(path, "rb") as stream:
        return _classes(uproot.open(stream))


def save(
    path: bytes, hidden: bytes, items: Sequence[tuple[str, Contents]], overwrite: bool
) -> None:
    """Adds them to the file's hidden copy, which the caller then commits."""
    uproot, shown = _uproot(path), os.fsdecode(path)
    adding = os.path.getsize(hidden) > 0
    if adding and not is_root_file(hidden):
        raise OSError(f"{shown}: it is not a ROOT file, so ROOT histograms cannot be added")
    with _as_file_error(f"{shown}: cannot read this ROOT file"):
        classes = _listing(uproot, hidden) if adding else {}
    removed, models = _plan(path, classes, items, overwrite)
    with _as_file_error(f"{shown}: cannot write it"):
        start = uproot.update if adding else uproot.recreate
        with open(hidden, "r+b") as stream, start(stream) as file:
            _remove(file, removed)
            file.update(models)
        if _listing(uproot, hidden).keys() != classes.keys():
            raise OSError("the new file does not list what it should, so the old one stays")
