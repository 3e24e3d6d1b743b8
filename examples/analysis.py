"""A small analysis: samples, weight variations, regions and jets, run as jobs and merged.

Usage: python analysis.py [FOLDER]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import histkit as hk

# The events expected of each sample, their mean missing energy, and their mean number of jets.
SAMPLES = {"W + jets": (9000, 30, 2), "Top": (4000, 60, 4.5)}
VARIATIONS = ["nominal", "scale up", "scale down"]
JOBS_PER_SAMPLE, EVENTS_PER_JOB = 2, 50_000


def read_events(sample: str, seed: int) -> tuple[np.ndarray, ...]:
    """Toy events, standing in for a file. Event i has the jets offsets[i]:offsets[i + 1]."""
    expected, mean_met, mean_jets = SAMPLES[sample]
    random = np.random.default_rng(seed)
    met = random.gamma(2, mean_met / 2, EVENTS_PER_JOB)
    offsets = np.concatenate([[0], random.poisson(mean_jets, EVENTS_PER_JOB).cumsum()])
    jet_pt = 20 + random.exponential(mean_met, offsets[-1])
    scale = 1.05 + met / 1000
    weights = np.column_stack([np.ones_like(scale), scale, 1 / scale])
    return met, jet_pt, offsets, weights * expected / (JOBS_PER_SAMPLE * EVENTS_PER_JOB)


def book(axis: hk.Regular) -> hk.Hist:
    return hk.Hist(hk.Category(name="sample"), hk.Category(name="variation"), axis)


def run_job(sample: str, seed: int, folder: Path) -> Path:
    """Fills every histogram in one call, and saves them in this job's own file."""
    met, jet_pt, offsets, weights = read_events(sample, seed)
    n_jets = np.diff(offsets)
    hists, fills = {}, []
    for region, selected in {"control": n_jets < 4, "signal": n_jets >= 4}.items():
        common = {"sample": sample, "variation": VARIATIONS, "weight": weights, "mask": selected}
        h = hists[f"{region}/met"] = book(hk.Regular(20, 0, 200, name="met", label="MET [GeV]"))
        fills.append((h, {"met": met, **common}))
        h = hists[f"{region}/jet_pt"] = book(hk.Regular(20, 20, 320, name="pt", label="pT [GeV]"))
        fills.append((h, {"pt": jet_pt, "offsets": offsets, **common}))
    hk.fill_many(fills, device=0 if hk.cuda_available() else None)
    path = folder / f"job{seed}.h5"
    hk.save(path, hists, overwrite=True)
    return path


def plot(hists: dict[str, hk.Hist], path: Path) -> None:
    figure, panels = plt.subplots(2, 2, figsize=(9, 6.5), layout="constrained")
    for panel, (name, h) in zip(panels.flat, hists.items(), strict=True):
        h[{"variation": "nominal"}].plot(panel, stack=True, histtype="fill", flow="none")
        for variation, line in zip(VARIATIONS[1:], ("--", ":"), strict=True):
            total = h[{"sample": sum, "variation": variation}]
            total.plot(panel, label=variation, color="black", ls=line, yerr=False, flow="none")
        panel.set(title=name, ylabel="Jets" if name.endswith("jet_pt") else "Events")
        panel.legend(frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "analysis")
    folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(2) as pool:
        samples = list(SAMPLES) * JOBS_PER_SAMPLE
        jobs = [pool.submit(run_job, sample, seed, folder) for seed, sample in enumerate(samples)]
        parts = [job.result() for job in jobs]
    hk.merge_files(folder / "all.h5", parts, overwrite=True)
    plot(hk.load(folder / "all.h5"), folder / "all.png")
    print(f"Merged {len(parts)} jobs into {folder / 'all.h5'}, and drew {folder / 'all.png'}")


if __name__ == "__main__":
    main()
