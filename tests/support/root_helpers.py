"""What the tests of ROOT files share. tests/io/root/macros has the macros that made the files."""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from paths import CHECKOUT

import histkit as hk

MACROS = CHECKOUT / "tests/io/root/macros"
FILES = MACROS.with_name("files")
JOBS = [FILES / f"job{i}.root" for i in range(3)]

needs_root = pytest.mark.skipif(not shutil.which("root"), reason="ROOT is not on the PATH")


def _as_text(value):
    if isinstance(value, str):
        return value.encode("latin-1").decode(errors="replace")
    return [*map(_as_text, value)] if isinstance(value, list) else value


def parse(lines):
    """What describe.C printed, by file and path."""
    found = {}
    for line in (line for line in lines.splitlines() if line.startswith("{")):
        seen = json.loads(line, object_hook=lambda d: {k: _as_text(v) for k, v in d.items()})
        file, path = seen.pop("file"), seen.pop("path")
        if path:
            found.setdefault(file, {})[path] = seen
    return found


def seen_by_root(name):
    return parse((FILES / "seen.jsonl").read_text())[name]


def quietly(*command):
    """Runs a program of ROOT's, which must have nothing to warn of."""
    done = subprocess.run(command, capture_output=True, errors="replace", timeout=300, check=True)
    assert not [line for line in done.stderr.splitlines() if not line.startswith("Info")]
    return done.stdout


def describe(*paths, run=quietly):
    listed = ",".join(map(str, paths))
    found = parse(run("root", "-l", "-b", "-q", f'{MACROS / "describe.C"}("{listed}")'))
    return [found.get(str(path), {}) for path in paths]


def values_in(seen):
    return {path: about for path, about in seen.items() if "values" in about or "value" in about}


def assert_agree(h, seen):
    """That this is the histogram or number that ROOT saw."""
    if "value" in seen:
        assert h == pytest.approx(seen["value"], abs=1e-3)
        return
    assert (h.title, h.ndim) == (seen["title"], seen["ndim"])
    assert (
        h.nfills == (seen["entries"] if seen["entries"] % 1 == 0 else None) or not seen["entries"]
    )
    assert isinstance(h, hk.Profile) == seen["class"].startswith("TProfile")
    spare = []
    for number, (axis, theirs) in enumerate(zip(h.axes, seen["axes"], strict=False)):
        assert theirs["title"] in (axis.label, f"Axis {number}")
        edges, is_category = np.array(theirs["edges"]), isinstance(axis, hk.Category)
        labels = list(axis if is_category else axis.bin_labels or ())
        assert labels + [""] * (len(theirs["labels"]) - len(labels)) == theirs["labels"]
        if not is_category and edges[0] < edges[-1]:
            slack = 1e-14 * theirs["fixed"] and 1e-14 * np.ptp(edges[[0, -1]])
            np.testing.assert_allclose(axis.edges, edges, rtol=1e-15, atol=slack)
        spare.append((1, len(edges) - len(axis)) if is_category else (0, 0))
    values, variances = (np.pad(a, spare).ravel("F") for a in (h.values(True), h.variances(True)))
    np.testing.assert_allclose(values, seen["values"], rtol=1e-13 if h.kind == "MEAN" else 0)
    if seen["error_option"] == "s":
        variances = np.pad(h.spread(flow=True), spare).ravel("F") ** 2
    np.testing.assert_allclose(variances, np.square(seen["errors"]), rtol=1e-12, atol=1e-11)


def assert_file_agrees(path, seen):
    found, seen = hk.load(path, skip_unsupported=True), values_in(seen)
    assert sorted(found) == sorted(seen)
    for name, about in seen.items():
        try:
            assert_agree(found[name], about)
        except AssertionError as error:
            raise AssertionError(f"{path}: {name}") from error


def members(model):
    """All that uproot reads of an object, as plain values."""
    if isinstance(model, str) or not hasattr(model, "all_members"):
        return np.asarray(model).tolist() if isinstance(model, np.ndarray) else model
    if model.classname.startswith("TArray"):
        return np.asarray(model).tolist()
    if model.classname in ("TList", "THashList"):
        return [(item.member("@fUniqueID"), members(item)) for item in model]
    found = {name: members(value) for name, value in model.all_members.items()}
    found["@fBits"] &= 0xFFFFFF  # the others say where it was in memory
    if hasattr(model, "values") and model.classname.startswith("TH"):
        found["values"] = model.values(flow=True).tolist()
    return {"class": model.classname, **found}


def grown_past_2_gb(source, path):
    """A copy that claims to end beyond 4 GiB. What lies between takes no room on the disk."""
    data, end = bytearray(Path(source).read_bytes()), 2**32 + 1000
    magic, version, begin, _, free, *middle, _, setting, info, size = struct.unpack_from(
        ">4s7iB3i", data
    )
    struct.pack_into(
        ">4s2i2q3iBiqi",
        data,
        0,
        magic,
        version + 10**6,
        begin,
        end,
        free,
        *middle,
        8,
        setting,
        info,
        size,
    )
    Path(path).write_bytes(data)
    os.truncate(path, end)
