"""What the tests of files and of the command share."""

import os
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from paths import BUILD

import histkit as hk
from histkit import _c
from histkit._io import files

COMMAND = BUILD / "histkit"

both_layouts = pytest.mark.parametrize("layout", ["fhist", "uhi"])


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path_factory, monkeypatch):
    """Not tmp_path, whose numbering and links take longer than most of these tests."""
    monkeypatch.chdir(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))


def with_faults(**variables):
    """An environment with the faults of faults.c."""
    return os.environ | {"LD_PRELOAD": str(BUILD / "tests" / "libfaults.so"), **variables}


def histkit(*arguments, status=0, **options):
    done = subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=60, **options
    )
    assert done.returncode == status, done.stderr
    return done


def refused(*arguments, status=1, **options):
    """The command's error, which must be one line."""
    error = histkit(*arguments, status=status, **options).stderr
    assert error.startswith("histkit: ")
    assert error.count("\n") == 1, error
    return error


@contextmanager
def signal_once_waiting(handler):
    """Sends one signal: when a save first pauses, or a merge first asks whether to go on."""
    unsent, as_callback = [signal.SIGUSR1], _c.Cancelled

    def send():
        if unsent:
            signal.pthread_kill(threading.main_thread().ident, unsent.pop())

    before = signal.signal(signal.SIGUSR1, handler)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "time", SimpleNamespace(sleep=lambda _: send()))
        patch.setattr(_c, "Cancelled", lambda ask: as_callback(lambda c: send() or ask(c)))
        try:
            yield
        finally:
            signal.signal(signal.SIGUSR1, before)
    assert not unsent


def random_hist(*axes, seed=0, **keywords):
    """Every cell differs, flow included, and so do the two entry counts."""
    h = hk.Hist(*(axes or [hk.Regular(5, 0, 1)]), **keywords)
    rng = np.random.default_rng(seed)
    shape = h.values(flow=True).shape
    h._write(rng.normal(size=shape), rng.uniform(size=shape), flow=True)
    h._set_entries(100 + seed, 200 + seed)
    return h


def assert_identical(a, b):
    """Stricter than ==: names, labels, nfills, the order of categories and the bits of NaN."""
    assert a.__getstate__() == b.__getstate__()


def assert_holds(path, hists):
    found = hk.load(path)
    assert sorted(found) == sorted(hists)
    for name, h in hists.items():
        assert_identical(found[name], h)


def write_by_hand(group, weights, *edges, sumw2=None, attributes=(), **dataset_options):
    """FHist's layout, as an h5py user would write it."""
    group.create_dataset("weights", data=weights, **dataset_options)
    group.create_dataset("sumw2", data=weights if sumw2 is None else sumw2, **dataset_options)
    for i, values in enumerate(edges, 1):
        group.create_dataset(f"edges_{i}", data=values, **dataset_options)
    group.attrs.update(attributes)
    return group
