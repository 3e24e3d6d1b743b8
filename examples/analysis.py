"""A small analysis, from jobs that fill to a cutflow, a plot with its band and templates for a fit.

Usage: python analysis.py [FOLDER]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import histkit as hk

LUMINOSITY = 100  # per pb
CROSS_SECTIONS = {"wjets": 90, "ttbar": 34, "tW": 9}  # pb
GROUPS = {"wjets": ["wjets"], "top": ["ttbar", "tW"]}
LEGEND = {"wjets": "W + jets", "top": "t#bar{t} and tW"}
JOBS, EVENTS_PER_JOB = ["wjets", "wjets", "ttbar", "tW", "data"], 50_000

MASS = hk.Regular(24, 110, 230, name="mass", label="m_{jjj} [GeV]")
JET_PT = hk.Regular(20, 20, 320, name="pt", label="Jet p_{T} [GeV]")


def read_events(sample: str, seed: int) -> dict[str, Any]:
    """Toy events, standing in for those of a file."""
    random = np.random.default_rng(seed)
    top = np.full(EVENTS_PER_JOB, sample != "wjets")
    if sample == "data":
        expected = [LUMINOSITY * sum(CROSS_SECTIONS[s] for s in group) for group in GROUPS.values()]
        top = np.repeat([False, True], random.poisson(expected))
    n = len(top)
    mass = np.where(top, random.normal(172.5, 13, n), 80 + random.exponential(70, n))
    n_jets = random.poisson(np.where(top, 4.5, 3))
    jet_pt = 20 + random.exponential(np.where(top, 60, 30).repeat(n_jets))
    scale, pileup = 1.02 + mass / 4000, random.normal(1.03, 0.05, n)
    variations = {"scaleUp": scale, "scaleDown": 1 / scale, "puUp": pileup, "puDown": 2 - pileup}
    variations |= {f"pdf{i}": 1 + random.normal(0, 0.02) * mass / 170 for i in range(20)}
    return {
        "met": random.gamma(2, np.where(top, 35, 25)),
        "mass": mass,
        "n_jets": n_jets,
        "jet_pt": hk.Jagged(jet_pt, np.append(0, n_jets.cumsum())),
        "weight": np.ones(n) if sample == "data" else random.normal(1, 0.3, n),
        "variations": {"nominal": np.ones(n)} | ({} if sample == "data" else variations),
    }


def run_job(sample: str, seed: int, folder: Path) -> Path:
    """Fills every histogram in one call, and saves them with the job's sum of weights."""
    events = read_events(sample, seed)
    has_met, has_jets = events["met"] > 30, events["n_jets"] >= 4
    cuts = {"all": events["met"] >= 0, "MET > 30": has_met, "N_{jet} #geq 4": has_met & has_jets}
    common = {"sample": sample, "weight": events["weight"]}
    varied = {
        "region": hk.Masks({"control": has_met & ~has_jets, "signal": has_met & has_jets}),
        "variation": hk.Weights(events["variations"]),
        **common,
    }
    labels = [hk.Category(name=name) for name in ("sample", "region", "variation")]
    hists = {
        "cutflow": hk.Hist(labels[0], hk.Category(name="cut")),
        "mass": hk.Hist(*labels, MASS),
        "jet_pt": hk.Hist(*labels, JET_PT),
    }
    fills = [
        (hists["cutflow"], {"cut": hk.Masks(cuts), **common}),
        (hists["mass"], {"mass": events["mass"], **varied}),
        (hists["jet_pt"], {"pt": events["jet_pt"], **varied}),
    ]
    hk.fill_many(fills, device=0 if hk.cuda_available() else None)
    path = folder / f"job{seed}.h5"
    hk.save(path, {**hists, f"sumw/{sample}": events["weight"].sum()}, overwrite=True)
    return path


def normalized(merged: Path) -> dict[str, hk.Hist]:
    """Scales each sample by its cross-section over its sum of weights, and groups them."""
    with hk.open(merged) as file:
        sumw = file["sumw"]
        factors = {name: LUMINOSITY * xsec / sumw[name] for name, xsec in CROSS_SECTIONS.items()}
        return {
            name: file[name].scale(factors, "sample").group(GROUPS, "sample")
            for name in ("cutflow", "mass", "jet_pt")
        }


def data_and_simulation(h: hk.Hist) -> tuple[hk.Hist, hk.Hist]:
    return h[{"sample": "data", "variation": "nominal"}], h[{"sample": list(GROUPS)}]


def draw(h: hk.Hist, path: Path) -> None:
    data, mc = data_and_simulation(h)
    band = mc.band("variation", over="sample", envelope=["scale*", "pu*"], rms=["pdf*"])
    samples = mc[{"variation": "nominal"}].split("sample")
    layers = {LEGEND[name]: sample for name, sample in samples.items()}
    figure, _ = hk.plot_comparison(data, layers, band=band)
    figure.savefig(path, dpi=100)


def templates(h: hk.Hist) -> dict[str, hk.Hist]:
    """For Combine's `shapes * * FILE $CHANNEL_$PROCESS $CHANNEL_$PROCESS_$SYSTEMATIC`."""
    data, mc = data_and_simulation(h)
    shapes = {f"{region}_data_obs": part for region, part in data.split("region").items()}
    mc = mc[{"variation": ["nominal", "*Up", "*Down"]}]
    for key, part in mc.split("region", "sample", "variation").items():
        shapes["_".join(key).removesuffix("_nominal")] = part
    return shapes


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "analysis")
    folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(2) as pool:
        parts = list(pool.map(run_job, JOBS, range(len(JOBS)), [folder] * len(JOBS)))
    hk.merge_files(folder / "merged.h5", parts, overwrite=True)

    hists = normalized(folder / "merged.h5")
    print(hists["cutflow"])
    for name in ("mass", "jet_pt"):
        draw(hists[name][{"region": "signal"}], folder / f"{name}.png")
    hk.save(folder / "templates.root", templates(hists["mass"]), overwrite=True)
    print(f"Merged {len(parts)} jobs. The plots and templates.root are in {folder}")


if __name__ == "__main__":
    main()
