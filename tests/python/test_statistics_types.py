"""What a type checker knows of the statistics."""

from pathlib import Path

import pytest

PROGRAM = """
import numpy as np
from numpy.typing import NDArray
from typing_extensions import assert_type
import histkit as hk

Array = NDArray[np.float64]
h = hk.Hist([0, 1, 2])
assert_type((h.mean(0), h.std("x"), h.rebin(2).median(0)), tuple[float, float, float])
assert_type((h.quantile(0.1, 0), h.quantile([0.1], 0)), tuple[float, Array])
assert_type(h.mean(), float | tuple[float, ...])
assert_type(h.bayes_rebin_edges(0), Array)
assert_type(h.poisson_interval(), tuple[Array, Array])
assert_type(hk.efficiency(h, h), tuple[Array, Array, Array])
assert_type(hk.chi2_test(h, h), tuple[float, int, float])
"""


def test_the_statistics_are_not_any(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    monkeypatch.setenv("MYPYPATH", str(Path(__file__).resolve().parents[2] / "bindings" / "python"))
    monkeypatch.chdir(tmp_path)
    report, _, status = mypy.run(["--strict", "--follow-imports=silent", "-c", PROGRAM])
    assert status == 0, report
