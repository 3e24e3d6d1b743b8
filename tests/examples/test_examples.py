"""The programs in examples/."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from paths import CHECKOUT

import histkit as hk

EXAMPLES = CHECKOUT / "examples"
DEVICE = "GPU" if hk.cuda_available() else "CPU"


def run(*command, status=0):
    environment = {**os.environ, "MPLBACKEND": "Agg"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def bars(output):
    """The count that is drawn beside each lower edge."""
    return {int(lo): int(n) for lo, n in re.findall(r"\[(\d+), \d+\) +(\d+)", output)}


@pytest.fixture
def demo(build):
    return build / "examples" / "demo"


def test_the_demo_on_toy_events(demo):
    output = run(demo)
    assert output.startswith(
        "Filling on the GPU (" if DEVICE == "GPU" else "Filling on the CPU (no"
    )
    counts = bars(output)
    assert max(counts, key=counts.get) == 90
    flow = re.search(r"underflow (\d+), overflow (\d+)", output).groups()
    assert sum(counts.values()) + sum(map(int, flow)) == 1_000_000
    assert not Path(re.search(r"Merged into (\S+),", output)[1]).parent.exists()


def test_the_demo_shows_the_z_peak_in_real_events(demo, data):
    with pytest.importorskip("h5py").File(data / "cms_dimuon.h5") as file:
        expected, _ = np.histogram(file["events/M"][:], np.arange(60, 121, 2))
    counts = bars(run(demo, data / "cms_dimuon.h5", "events/M"))
    assert list(counts.values()) == expected.tolist()
    assert max(counts, key=counts.get) == 90


def test_the_demo_explains_mistakes(demo, tmp_path):
    assert "absent.h5" in run(demo, tmp_path / "absent.h5", "M", status=1)
    assert run(demo, "events.h5", status=2).startswith("usage")


def test_the_main_job_in_python():
    output = run(sys.executable, EXAMPLES / "jobs.py")
    assert output.startswith(f"Filling on the {DEVICE}")
    counts = bars(output)
    assert max(counts, key=counts.get) == 91


def test_the_analysis(tmp_path):
    pytest.importorskip("mplhep")
    output = run(sys.executable, EXAMPLES / "analysis.py", tmp_path)
    table = {row[0]: row[-3:] for row in map(str.split, output.splitlines()[1:5])}
    assert table["wjets"] == ["wjets", "top", "data"]
    assert list(map(float, table["all"])) == pytest.approx([9000, 4300, 13300], rel=0.03)
    assert table["all"][:2] == ["9000", "4300"]
    jobs = [hk.load(tmp_path / f"job{i}.h5", "sumw/wjets") for i in range(2)]
    assert hk.load(tmp_path / "merged.h5", "sumw/wjets") == sum(jobs)
    for name in ("mass", "jet_pt"):
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")

    with pytest.importorskip("uproot").open(tmp_path / "templates.root") as file:
        assert set(file.classnames().values()) == {"TH1D"}
        yields = {name: file[name].values(flow=True).sum() for name in file.keys(cycle=False)}
    variations = ["", "_scaleUp", "_scaleDown", "_puUp", "_puDown"]
    names = ["data_obs", *(sample + each for sample in ("wjets", "top") for each in variations)]
    assert set(yields) == {f"{region}_{name}" for region in ("control", "signal") for name in names}
    selected = [yields[f"signal_{name}"] for name in ("wjets", "top", "data_obs")]
    assert selected == pytest.approx(list(map(float, table["N_jet"])), rel=1e-5)
    assert yields["signal_top_scaleDown"] < yields["signal_top"] < yields["signal_top_scaleUp"]


def test_exact_sums_merge_to_equal_files():
    output = run(sys.executable, EXAMPLES / "exact.py")
    assert ("GPU" in output) == (DEVICE == "GPU")
    digests = re.findall(r"exact, .* SHA-256 (\w+)", output)
    assert (len(digests), len(set(digests))) == (3, 1)
    assert "The plain files differ" in output


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_the_template_fit(device):
    for module in ["scipy", "cupy"][: 1 + (device == "gpu")]:
        pytest.importorskip(module)
    output = run(sys.executable, EXAMPLES / "template_fit.py", device)
    assert f"on the {device.upper()}" in output
    for name, true in [("mass", 91.2), ("width", 2.5)]:
        value, error = map(float, re.search(rf"{name} (\S+) ± ([\d.]+)", output).groups())
        assert abs(value - true) < 3 * error < 0.1
