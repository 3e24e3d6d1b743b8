"""Exact sums: any split into jobs, in any order and on any device, merges to the same bytes."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np

import histkit as hk

random = np.random.default_rng(1)
met = random.gamma(2, 30, 200_000)
weight = random.choice([-1, 1, 1], len(met)) * random.lognormal(0, 2, len(met))
gpu = hk.cuda_available()


def merged(n_jobs: int, exact: bool) -> bytes:
    """Shuffles the events, shares them among jobs, and gives the merged file's bytes."""
    with tempfile.TemporaryDirectory() as folder:
        parts = [Path(folder, f"job{job}.h5") for job in range(n_jobs)]
        for job, rows in enumerate(np.array_split(random.permutation(len(met)), n_jobs)):
            h = hk.Hist(hk.Regular(50, 0, 250), exact=exact)
            (h.fill_gpu if gpu and job % 2 else h.fill)(met[rows], weight=weight[rows])
            h.save(parts[job], "met")
        hk.merge_files(Path(folder, "all.h5"), parts)
        return Path(folder, "all.h5").read_bytes()


print(f"Filling on the CPU{' and the GPU' if gpu else ''}")
for kind in ("plain", "exact"):
    files = {n_jobs: merged(n_jobs, kind == "exact") for n_jobs in (1, 7, 50)}
    for n_jobs, content in files.items():
        print(f"{kind}, {n_jobs:2} jobs: SHA-256 {hashlib.sha256(content).hexdigest()[:16]}")
    print(f"The {kind} files {'are equal' if len(set(files.values())) == 1 else 'differ'}")
