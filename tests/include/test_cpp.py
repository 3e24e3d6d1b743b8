"""The C++ header, and the RDataFrame example, which needs `root-config` on the PATH."""

import shutil
import subprocess

import numpy as np
import pytest
from paths import CHECKOUT

import histkit as hk


@pytest.fixture
def run(build, tmp_path):
    def output(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def compile_and_run(source, *flags):
        library = f"-L{build.resolve()}", f"-Wl,-rpath,{build.resolve()}", "-lhistkit"
        output("c++", f"-I{CHECKOUT}/include", CHECKOUT / source, *library, *flags)
        return output("./a.out")

    return compile_and_run


def test_the_header(run):
    run("tests/include/header.cpp", "-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Werror")


@pytest.mark.skipif(not shutil.which("root-config"), reason="ROOT is not on the PATH")
def test_the_rdataframe_action(run, tmp_path):
    flags = subprocess.check_output(["root-config", "--cflags", "--libs"], text=True).split()
    flags.append("-Wl,--allow-shlib-undefined")  # conda's ROOT has its own copies of HDF5's needs
    assert int(run("examples/rdataframe.cpp", *flags).split()[2]) > 1
    h = hk.load(tmp_path / "jets.h5")["pt"]
    region, pt, weight = ((np.arange(10**6) + 0.5) * np.sqrt(n) % 1 for n in (2, 3, 5))
    region = np.where(region < 0.7, "barrel", "endcap")
    expected = hk.Hist(*h.axes, exact=True).fill(region, -40 * np.log(pt), weight=0.5 + weight)
    assert h.nfills == 10**6
    np.testing.assert_allclose(h.values(flow=True), expected.values(flow=True), rtol=1e-9)


def test_the_manual(run, tmp_path):
    page = (CHECKOUT / "docs" / "c-api.md").read_text(encoding="utf-8")
    (tmp_path / "loop.cpp").write_text(page.split("```cpp")[1].split("```")[0])
    run(tmp_path / "loop.cpp", "-std=c++17")
    assert hk.load(tmp_path / "loop.h5")["met"].values().sum() == 1
