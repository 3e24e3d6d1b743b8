"""A coffea processor that fills histkit histograms and writes templates for pyhf or cabinetry.

Usage: python coffea_templates.py [FOLDER]
Needs: pip install coffea
"""

import sys
from pathlib import Path

import awkward as ak
import numpy as np
import uproot
from coffea import processor
from coffea.nanoevents import NanoAODSchema

import histkit as hk

# The events expected of each sample, their mean missing energy, and their mean number of jets.
SAMPLES = {"wjets": (9000, 30, 2), "ttbar": (4000, 60, 4.5)}
SCALES = ["nominal" if i == 4 else f"scale{i}" for i in range(9)]  # in NanoAOD's order
EVENTS = 4000


class ToySchema(NanoAODSchema):
    warn_missing_crossrefs = False  # the toy files have only jets


def write_events(path: Path, sample: str, seed: int) -> None:
    """Toy events in the layout of CMS's NanoAOD."""
    expected, mean_met, mean_jets = SAMPLES[sample]
    random = np.random.default_rng(seed)
    met, counts = random.gamma(2, mean_met / 2, EVENTS), random.poisson(mean_jets, EVENTS)
    n = counts.sum()
    jets = {
        "pt": 20 + random.exponential(mean_met, n),
        "eta": random.normal(0, 1.5, n),
        "phi": random.uniform(-np.pi, np.pi, n),
        "mass": np.full(n, 5.0),
    }
    branches = {
        **dict.fromkeys(["run", "luminosityBlock", "event"], np.arange(EVENTS)),
        "Jet": ak.unflatten(ak.zip(jets), counts),
        "MET_pt": met,
        "MET_phi": random.uniform(-np.pi, np.pi, EVENTS),
        "genWeight": np.full(EVENTS, expected / EVENTS),
        "LHEScaleWeight": ak.from_regular((1.02 + met[:, None] / 5000) ** np.arange(-4, 5)),
    }
    with uproot.recreate(path) as file:
        file.mktree("Events", branches)


class Analysis(processor.ProcessorABC):
    """Columns go into the fills as coffea gives them: lazy, jagged, and with missing values."""

    def process(self, events: ak.Array) -> dict[str, hk.Hist]:
        sample, jets = events.metadata["dataset"], events.Jet
        central = (jets.pt > 30) & (abs(jets.eta) < 2.4)
        selected = ak.sum(central, axis=1) >= 2
        weights = events.genWeight * events.LHEScaleWeight  # a list of nine in each event
        labels = {"sample": sample, "variation": hk.Weights(weights, SCALES)}

        met, jet_pt, leading_pt = (
            hk.Hist(
                hk.Variable(edges, name=name, label=f"{name} [GeV]"),
                hk.Category(name="sample"),
                hk.Category(name="variation"),
            )
            for name, edges in [
                ("met", [0, 25, 50, 75, 100, 150, 250]),
                ("jet_pt", np.linspace(30, 330, 16)),
                ("leading_pt", np.linspace(30, 330, 16)),
            ]
        )
        met.fill(events.MET.pt, **labels, mask=selected)
        jet_pt.fill(ak.mask(jets.pt, selected), **labels, mask=central)
        leading_pt.fill(ak.max(jets.pt[central], axis=1), **labels)
        return {"met": met, "jet_pt": jet_pt, "leading_pt": leading_pt}

    def postprocess(self, accumulator: dict[str, hk.Hist]) -> dict[str, hk.Hist]:
        return accumulator


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed, sample in enumerate(SAMPLES):
        write_events(folder / f"{sample}.root", sample, seed)
    files = {sample: {"files": {str(folder / f"{sample}.root"): "Events"}} for sample in SAMPLES}

    workers = processor.FuturesExecutor(workers=2, status=False)
    run = processor.Runner(workers, schema=ToySchema, chunksize=EVENTS // 2)
    hists = run(files, processor_instance=Analysis())  # coffea adds up the chunks' histograms

    # Each sample and variation becomes a TH1, such as met/ttbar/nominal.
    templates = folder / "templates.root"
    templates.unlink(missing_ok=True)
    hk.save(templates, hists, format="root")
    print(hists["met"][{"sample": "ttbar", "variation": "nominal"}])
    print(f"Wrote {templates}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
