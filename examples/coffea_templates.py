"""A coffea processor that fills histkit histograms and writes templates for pyhf or cabinetry.

Usage: python coffea_templates.py [FOLDER]
Needs: pip install coffea
"""

import operator
import sys
from functools import reduce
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
PDFS = [f"pdf{i}" for i in range(30)]
EVENTS = 4000
EDGES = {
    "met": [0, 25, 50, 75, 100, 150, 250],
    "njets": range(9),
    "leading_pt": np.linspace(30, 330, 16),
    "jet_pt": np.linspace(30, 330, 16),
    "jet_eta": np.linspace(-2.4, 2.4, 13),
}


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
        "LHEPdfWeight": ak.from_regular(random.normal(1, 0.02, (EVENTS, len(PDFS)))),
    }
    with uproot.recreate(path) as file:
        file.mktree("Events", branches)


def empty_hist(name: str) -> hk.Hist:
    labels = (hk.Category(name=axis) for axis in ("region", "sample", "variation"))
    return hk.Hist(hk.Variable(EDGES[name], name=name), *labels)


def all_but(cuts: dict[str, ak.Array], left_out: str) -> ak.Array:
    return reduce(operator.and_, (cut for name, cut in cuts.items() if name != left_out))


class Analysis(processor.ProcessorABC):
    """One call for each chunk fills every variable, in every region, under every variation.

    Columns go into it as coffea gives them: lazy, jagged, and with missing values.
    """

    def process(self, events: ak.Array) -> dict[str, hk.Hist]:
        sample, jets = events.metadata["dataset"], events.Jet
        central = (jets.pt > 30) & (abs(jets.eta) < 2.4)
        njets, met = ak.sum(central, axis=1), events.MET.pt
        leading_pt = ak.max(jets.pt[central], axis=1)  # None in an event with no such jet

        cuts = {
            "met": met > 50,
            "njets": njets >= 2,
            "leading_pt": ak.fill_none(leading_pt > 60, False),
        }
        regions = hk.Masks(
            {
                "dijet": cuts["njets"],
                "signal": cuts["met"] & cuts["njets"] & cuts["leading_pt"],
                "control": ~cuts["met"] & cuts["njets"],
                # An N-1 region has every cut but one, to show where that one should be.
                **{f"no_{name}_cut": all_but(cuts, name) for name in cuts},
            }
        )
        # NanoAOD has a list of each kind of weight in each event. Joined, they make one matrix.
        scales, pdfs = ak.to_regular(events.LHEScaleWeight), ak.to_regular(events.LHEPdfWeight)
        variations = hk.Weights(ak.concatenate([scales, pdfs], axis=1), SCALES + PDFS)
        shared = {
            "sample": sample,
            "region": regions,
            "variation": variations,
            "weight": events.genWeight,
        }

        hists = {name: empty_hist(name) for name in EDGES}
        hk.fill_many(
            [
                (hists["met"], met, shared),
                (hists["njets"], njets, shared),
                (hists["leading_pt"], leading_pt, shared),
                (hists["jet_pt"], jets.pt, {**shared, "mask": central}),
                (hists["jet_eta"], jets.eta, {**shared, "mask": central}),
            ]
        )
        return hists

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

    # Each combination of labels becomes a TH1, such as met/signal/ttbar/nominal.
    templates = folder / "templates.root"
    hk.save(templates, hists, overwrite=True)
    print(hists["met"][{"region": "signal", "sample": "ttbar", "variation": "nominal"}])
    print(f"Wrote {templates}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
