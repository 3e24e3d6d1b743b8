"""The main job in Python: fill a part in each job, save it, then merge, load and draw."""

import tempfile
from pathlib import Path

import numpy as np

import histkit as hk

gpu = hk.cuda_available()
print(f"Filling on the {'GPU' if gpu else 'CPU'}")

with tempfile.TemporaryDirectory() as folder:
    parts = [Path(folder, f"part{job}.h5") for job in range(4)]
    for job, path in enumerate(parts):
        mass = 91.2 + 1.25 * np.random.default_rng(job).standard_cauchy(250_000)
        h = hk.Hist(hk.Regular(20, 80, 100, label="Dimuon mass [GeV]"))
        (h.fill_gpu if gpu else h.fill)(mass)
        h.save(path, "mass")

    hk.merge_files(Path(folder, "all.h5"), parts)
    print(hk.load(Path(folder, "all.h5"), "mass"))
