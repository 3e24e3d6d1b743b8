"""A small analysis, from jobs that fill to yields, plots, a trigger efficiency and a fit.

Usage: python analysis.py [FOLDER]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from scipy.optimize import curve_fit

import histkit as hk

LUMINOSITY = 100  # per pb
CROSS_SECTIONS = {"wjets": 90, "ttbar": 34, "tW": 6}  # pb
GROUPS = {"W + jets": ["wjets"], "Top": ["ttbar", "tW"]}
VARIATIONS = ["nominal", "scale up", "scale down"]
JOBS, EVENTS_PER_JOB = ["wjets", "wjets", "ttbar", "tW", "data"], 50_000
POINTS: dict[str, Any] = {"fmt": "o", "color": "black", "markersize": 3, "linewidth": 1}

MET = hk.Regular(20, 0, 200, name="met", label="MET [GeV]")
JET_PT = hk.Regular(20, 20, 320, name="pt", label="Jet pT [GeV]")
MASS = hk.Regular(30, 110, 230, name="mass", label="Three-jet mass [GeV]")


def read_events(sample: str, seed: int) -> dict[str, np.ndarray]:
    """Toy events, standing in for a file. Event i has the jets offsets[i]:offsets[i + 1]."""
    random = np.random.default_rng(seed)
    top = np.full(EVENTS_PER_JOB, sample != "wjets")
    if sample == "data":
        expected = [LUMINOSITY * sum(map(CROSS_SECTIONS.__getitem__, g)) for g in GROUPS.values()]
        top = np.repeat([False, True], random.poisson(expected))
    met = random.gamma(2, np.where(top, 30, 15))
    n_jets = random.poisson(np.where(top, 4.5, 2))
    scale = 1.05 + met / 1000
    variations = np.column_stack([np.ones_like(scale), scale, 1 / scale])
    return {
        "met": met,
        "mass": np.where(
            top, random.normal(172.5, 12, len(top)), random.uniform(50, 300, len(top))
        ),
        "triggered": met > random.normal(70, 20, len(top)),
        "jet_pt": 20 + random.exponential(np.where(top, 60, 30).repeat(n_jets)),
        "offsets": np.append(0, n_jets.cumsum()),
        "weights": random.normal(1, 0.3, (len(top), 1)) * variations,
    }


def run_job(sample: str, seed: int, folder: Path) -> Path:
    """Fills every histogram in one call, and saves them in this job's own file."""
    events = read_events(sample, seed)
    hists, fills = {}, []

    def book(name: str, *axes: hk.Axis, **columns: Any) -> None:
        hists[name] = hk.Hist(*axes)
        fills.append((hists[name], columns))

    samples, weights = hk.Category(name="sample"), events["weights"]
    if sample == "data":
        prefix, axes, common = "data/", [], {}
        book("trigger/total", MET, met=events["met"])
        book("trigger/passed", MET, met=events["met"], mask=events["triggered"])
    else:
        prefix, axes = "", [samples, hk.Category(name="variation")]
        common = {"sample": sample, "variation": VARIATIONS, "weight": weights}
        book("generated", samples, sample=sample, weight=weights[:, 0])
    n_jets = np.diff(events["offsets"])
    for region, mask in {"control": n_jets < 4, "signal": n_jets >= 4}.items():
        jets = {"pt": events["jet_pt"], "offsets": events["offsets"]}
        book(f"{prefix}{region}/met", *axes, MET, met=events["met"], mask=mask, **common)
        book(f"{prefix}{region}/mass", *axes, MASS, mass=events["mass"], mask=mask, **common)
        book(f"{prefix}{region}/jet_pt", *axes, JET_PT, mask=mask, **jets, **common)
    hk.fill_many(fills, device=0 if hk.cuda_available() else None)
    path = folder / f"job{seed}.h5"
    hk.save(path, hists, overwrite=True)
    return path


def normalized(hists: dict[str, hk.Hist]) -> dict[str, hk.Hist]:
    """Scales each sample by its cross-section over its sum of weights, and groups them."""
    generated = hists.pop("generated")
    factors = {name: LUMINOSITY * xsec / generated[name] for name, xsec in CROSS_SECTIONS.items()}
    return {
        name: h.scale(factors, "sample").group(GROUPS, "sample") if "sample" in h.axes.name else h
        for name, h in hists.items()
    }


def print_yields(hists: dict[str, hk.Hist]) -> None:
    for region in ("control", "signal"):
        simulation = hists[f"{region}/met"][{"variation": "nominal"}]
        rows = {**simulation.split("sample"), "Total": simulation}
        for name, h in {**rows, "Data": hists[f"data/{region}/met"]}.items():
            events = h.sum(flow=True)
            print(f"{region:8} {name:9} {events.value:8.1f} ± {events.error:4.1f}")


def draw_comparison(top: Axes, bottom: Axes, simulation: hk.Hist, data: hk.Hist) -> None:
    """Data over the stack, with their ratio and that of the variations below."""
    simulation, data = simulation.fold_flow(), data.fold_flow()
    simulation[{"variation": "nominal"}].plot(top, stack=True, histtype="fill")
    totals = simulation[{"sample": sum}].split("variation")
    expected, x = totals.pop("nominal"), data.axes[0]
    errors = np.abs(np.subtract(data.poisson_interval(), data.values()))
    top.errorbar(x.centers, data.values(), errors, label="Data", **POINTS)
    top.set(xlabel="", ylabel="Events", ylim=(0, None))
    top.legend(frameon=False)
    for (name, total), line in zip(totals.items(), ("--", ":"), strict=True):
        ratio = total / expected
        ratio.plot(bottom, label=name, color="grey", ls=line, yerr=False, edges=False, flow="none")
    bottom.errorbar(x.centers, (data / expected).values(), errors / expected.values(), **POINTS)
    bottom.axhline(1, color="grey", linewidth=1)
    bottom.set(ylabel="Data / simulation", ylim=(0.4, 1.6))
    bottom.legend(frameon=False, ncols=2, loc="lower left")
    chi2, ndf, p_value = hk.chi2_test(data, expected)
    top.set_title(f"χ² = {chi2:.1f} for {ndf} degrees of freedom, p = {p_value:.2f}")


def draw_efficiency(panel: Axes, passed: hk.Hist, total: hk.Hist) -> None:
    value, low, high = hk.efficiency(passed, total)
    panel.errorbar(MET.centers, value, (value - low, high - value), MET.widths / 2, **POINTS)
    panel.set(xlabel=MET.label, ylabel="Trigger efficiency")


def peak(x: np.ndarray, height: float, mass: float, width: float, background: float) -> np.ndarray:
    return height * np.exp(-0.5 * ((x - mass) / width) ** 2) + background


def fit_peak(panel: Axes, data: hk.Hist) -> None:
    start = data.values().max(), data.median("mass"), data.std("mass"), data.values().min()
    best, covariance = curve_fit(
        peak, MASS.centers, data.values(), start, data.binerrors, absolute_sigma=True
    )
    result = f"mass {best[1]:.1f} ± {covariance[1, 1] ** 0.5:.1f} GeV"
    print(f"Fitted {result}")
    data.plot(panel, histtype="errorbar", color="black", flow="none")
    x = np.linspace(MASS.edges[0], MASS.edges[-1], 200)
    panel.plot(x, peak(x, *best), label=result)
    panel.set_ylabel("Events")
    panel.legend(frameon=False, loc="upper left")


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "analysis")
    folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(2) as pool:
        parts = list(pool.map(run_job, JOBS, range(len(JOBS)), [folder] * len(JOBS)))
    hk.merge_files(folder / "merged.h5", parts, overwrite=True)
    hists = normalized(hk.load(folder / "merged.h5"))
    hk.save(folder / "all.h5", hists, overwrite=True)
    print_yields(hists)

    layout = [["stack", "efficiency"], ["stack", "fit"], ["ratio", "fit"]]
    figure, panels = plt.subplot_mosaic(
        layout, figsize=(11, 6.5), height_ratios=(2, 1, 1.2), layout="constrained"
    )
    panels["ratio"].sharex(panels["stack"])
    draw_comparison(panels["stack"], panels["ratio"], hists["signal/met"], hists["data/signal/met"])
    draw_efficiency(panels["efficiency"], hists["trigger/passed"], hists["trigger/total"])
    fit_peak(panels["fit"], hists["data/signal/mass"])
    figure.savefig(folder / "all.png", dpi=100)
    print(f"Merged {len(parts)} jobs into {folder / 'all.h5'}, and drew {folder / 'all.png'}")


if __name__ == "__main__":
    main()
