"""examples/coffea_templates.py, checked against NumPy and handed to pyhf."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "coffea_templates.py"
ak, uproot = pytest.importorskip("awkward"), pytest.importorskip("uproot")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not importlib.util.find_spec("coffea"):
        pytest.skip("coffea is not installed")
    path = tmp_path_factory.mktemp("coffea")
    done = subprocess.run([sys.executable, EXAMPLE, path], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    return path


@pytest.mark.parametrize(
    ("sample", "variation", "k"), [("ttbar", "nominal", 4), ("wjets", "scale8", 8)]
)
def test_the_templates_hold_the_selected_events(folder, sample, variation, k):
    with uproot.open(folder / f"{sample}.root") as file:
        events = file["Events"].arrays()
    jets = events.Jet_pt[(events.Jet_pt > 30) & (abs(events.Jet_eta) < 2.4)]
    n, weight = ak.num(jets).to_numpy(), (events.genWeight * events.LHEScaleWeight[:, k]).to_numpy()
    entries = {
        "met": (events.MET_pt[n >= 2], weight[n >= 2]),
        "jet_pt": (ak.flatten(jets[n >= 2]), weight[n >= 2].repeat(n[n >= 2])),
        "leading_pt": (ak.max(jets[n >= 1], axis=1), weight[n >= 1]),
    }
    with uproot.open(folder / "templates.root") as file:
        for name, (x, w) in entries.items():
            found = file[f"{name}/{sample}/{variation}"]
            for bins, terms in ((found.values(), w), (found.variances(), w * w)):
                expected, _ = np.histogram(x.to_list(), found.axis().edges(), weights=terms)
                np.testing.assert_allclose(bins, expected, rtol=1e-9)


def test_pyhf_fits_the_templates(folder):
    pyhf, readxml = pytest.importorskip("pyhf"), pytest.importorskip("pyhf.readxml")

    def template(sample, variation):
        where = "templates.root", f"met/{sample}", variation
        return readxml.import_root_histogram(lambda name: folder / name, *where)[0]

    signal, background = template("ttbar", "nominal"), template("wjets", "nominal")
    varied = template("wjets", "scale8"), template("wjets", "scale0")
    model = pyhf.simplemodels.correlated_background(signal, background, *varied)
    observed = [*(1.5 * np.array(signal) + background), *model.config.auxdata]
    fitted = pyhf.infer.mle.fit(observed, model)
    assert fitted[model.config.poi_index] == pytest.approx(1.5, abs=0.01)
