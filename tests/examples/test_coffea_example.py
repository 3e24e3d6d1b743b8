"""examples/coffea_templates.py, checked against NumPy and handed to pyhf."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from paths import CHECKOUT

EXAMPLE = CHECKOUT / "examples" / "coffea_templates.py"
ak, uproot = pytest.importorskip("awkward"), pytest.importorskip("uproot")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not importlib.util.find_spec("coffea"):
        pytest.skip("coffea is not installed")
    path = tmp_path_factory.mktemp("coffea")
    done = subprocess.run([sys.executable, EXAMPLE, path], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    return path


@pytest.mark.parametrize("region", ["dijet", "signal", "no_njets_cut"])
@pytest.mark.parametrize(
    ("sample", "variation", "branch", "k"),
    [
        ("ttbar", "nominal", "LHEScaleWeight", 4),
        ("wjets", "scale8", "LHEScaleWeight", 8),
        ("wjets", "pdf29", "LHEPdfWeight", 29),
    ],
)
def test_the_templates_hold_the_selected_events(folder, region, sample, variation, branch, k):
    with uproot.open(folder / f"{sample}.root") as file:
        events = file["Events"].arrays()
    jets = events.Jet_pt[(events.Jet_pt > 30) & (abs(events.Jet_eta) < 2.4)]
    n, weight = ak.num(jets).to_numpy(), (events.genWeight * events[branch][:, k]).to_numpy()
    others = ((events.MET_pt > 50) & ak.any(jets > 60, axis=1)).to_numpy()
    keep = {"dijet": n >= 2, "signal": (n >= 2) & others, "no_njets_cut": others}[region]
    entries = {
        "met": (events.MET_pt[keep], weight[keep]),
        "jet_pt": (ak.flatten(jets[keep]), weight[keep].repeat(n[keep])),
        "leading_pt": (ak.max(jets[keep], axis=1), weight[keep]),
    }
    with uproot.open(folder / "templates.root") as file:
        for name, (x, w) in entries.items():
            found = file[f"{name}/{region}/{sample}/{variation}"]
            for bins, terms in ((found.values(), w), (found.variances(), w * w)):
                expected, _ = np.histogram(x.to_list(), found.axis().edges(), weights=terms)
                np.testing.assert_allclose(bins, expected, rtol=1e-9)


def test_pyhf_fits_the_templates(folder):
    pyhf, readxml = pytest.importorskip("pyhf"), pytest.importorskip("pyhf.readxml")

    def template(sample, variation):
        where = "templates.root", f"met/dijet/{sample}", variation
        return readxml.import_root_histogram(lambda name: folder / name, *where)[0]

    signal, background = template("ttbar", "nominal"), template("wjets", "nominal")
    varied = template("wjets", "scale8"), template("wjets", "scale0")
    model = pyhf.simplemodels.correlated_background(signal, background, *varied)
    observed = [*(1.5 * np.array(signal) + background), *model.config.auxdata]
    fitted = pyhf.infer.mle.fit(observed, model)
    assert fitted[model.config.poi_index] == pytest.approx(1.5, abs=0.01)
