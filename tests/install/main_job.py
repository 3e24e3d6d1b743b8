"""The main job on an installed histkit, beside h5py, with the modules imported in the given order.

Usage: python main_job.py histkit h5py
"""

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

modules = {name: importlib.import_module(name) for name in [*sys.argv[1:], "numpy"]}
hk, h5py, np = modules["histkit"], modules["h5py"], modules["numpy"]
assert Path(hk.__file__).is_relative_to(sys.prefix), f"{hk.__file__} is not an installed copy"


def histkit(*arguments):
    return subprocess.check_output([Path(sys.executable).with_name("histkit"), *arguments])


mass = np.random.default_rng(1).normal(91, 5, 10_000)
expected = np.histogram(mass, np.arange(80, 101))[0].tolist()

with tempfile.TemporaryDirectory() as folder:
    events, first, second, total = (Path(folder, f"{name}.h5") for name in range(4))
    with h5py.File(events, "w") as file:
        file["mass"] = mass[5000:]
        # While h5py has a file open, so that the two copies of HDF5 are both at work.
        hk.Hist(hk.Regular(20, 80, 100, name="mass")).fill(mass[:5000]).save(first, "h")
    histkit("fill", "--axis", "mass:20:80:100", events, second, "h")
    hk.merge_files(total, [first, second])

    assert hk.load(total, "h").bincounts.tolist() == expected
    with h5py.File(total) as file:
        assert file["h/weights"][:].tolist() == expected
    assert json.loads(histkit("ls", "--json", total))[0]["nfills"] == len(mass)

print(f"histkit {hk.__version__} works")
