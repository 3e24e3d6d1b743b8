"""Types carry through a user's chain of calls."""

import os
import subprocess
import sys

import pytest
from paths import CHECKOUT

PROGRAM = """
import numpy as np
from numpy.typing import NDArray
from typing_extensions import assert_type

import histkit as hk

Doubles = NDArray[np.float64]
h = hk.Hist(hk.Category(["a", "b"], name="s"), hk.Regular(4, 0, 4, name="x"))
p = hk.Profile(hk.Regular(4, 0, 4))
factors = {"a": 0.5}

assert_type(h["a", 0], float)
assert_type(h[sum, hk.loc(1.5) + 1], float)
assert_type(h["a", 1:3:sum], float)
assert_type(p[1.5j], float)
assert_type(p[::sum], float)
assert_type(p[hk.overflow], float)
assert_type(p[1:], hk.Profile)
assert_type(p[::2j], hk.Profile)
assert_type(h["a", :], hk.Hist)
assert_type(h["a", ...], hk.Hist)
assert_type(h[["a"], ::sum], hk.Hist)
assert_type(h[{"s": "a"}], hk.Hist)
assert_type(h[:, :: hk.rebin(groups=[1, 3])].values(), Doubles)
assert_type(h.axes[0], hk.Axis)
assert_type(h.axes["x"].edges, Doubles)
assert_type(h.scale(factors).group({"c": ["a"]}).sort().fold_flow().split()["c"], hk.Hist)
assert_type((2 * h * h / np.ones(4)).sum().error, float)
assert_type(p.lookup(0.5), float | None)
assert_type(h.lookup(s="a", x=np.ones(3), clamp=True), Doubles)
assert_type(p.lookup(hk.Jagged([0.5], [0, 1])), hk.Jagged)
built: tuple[int | slice, ...] = (0, slice(None))
h[built].values()
h["a", :] *= 2
with h.edit() as bins:
    assert_type(bins.values, Doubles)

h = hk.Hist([0, 1, 2])
assert_type((h.mean(0), h.std("x"), h.rebin(2).median(0)), tuple[float, float, float])
assert_type((h.quantile(0.1, 0), h.quantile([0.1], 0)), tuple[float, Doubles])
assert_type(h.mean(), float | tuple[float, ...])
assert_type(h.bayes_rebin_edges(0), Doubles)
assert_type(h.poisson_interval(), tuple[Doubles, Doubles])
assert_type(hk.efficiency(h, h), tuple[Doubles, Doubles, Doubles])
assert_type(hk.chi2_test(h, h), tuple[float, int, float])
"""


def test_a_chain_of_calls(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text(PROGRAM)
    package = CHECKOUT / "bindings" / "python"
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "user.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(package), "PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
