"""histkit fill."""

import os

import h5py
import numpy as np
import pytest
from file_helpers import (
    histkit,
    in_empty_folder,  # noqa: F401
    refused,
)

import histkit as hk

any_device = pytest.mark.parametrize("device", [[], pytest.param(["--gpu"], marks=pytest.mark.gpu)])


def write_events(**columns):
    with h5py.File("events.h5", "w") as file:
        for name, values in columns.items():
            file[name] = values


def fill(*options):
    histkit("fill", "-f", "events.h5", "out.h5", "h", *options)
    return hk.load("out.h5", "h")


@any_device
def test_fill_in_pieces(device):
    rng = np.random.default_rng(2)
    n = 2**20 + 77
    x, y = rng.normal(size=n).astype(">f4"), rng.integers(-3, 9, n, "i2")
    w = rng.integers(-2, 5, n).astype("f8")
    write_events(**{"e/x": x, "e/y": y, "w": w})
    h = fill("--axis=e/x:48:-2.4:2.4", "--axis=e/y:-1,0,2.5,8", "--weight=w", "--title=T", *device)
    assert h == hk.Hist(hk.Regular(48, -2.4, 2.4), [-1, 0, 2.5, 8]).fill(x, y, weight=w)
    assert (h.nfills, h.title, [axis.name for axis in h.axes]) == (n, "T", ["x", "y"])


@any_device
def test_fill_reproduces_root(data, device):
    with h5py.File(data / "cms_ttbar.h5") as file:
        expected = {key: value[:] for key, value in file["expected/met"].items()}
    axis = "events/MET_pt:" + ",".join(map(str, expected["axis_0"]))
    options = "--axis", axis, "--weight", "events/genWeight", *device
    histkit("fill", data / "cms_ttbar.h5", "out.h5", "met", *options)
    h = hk.load("out.h5", "met")
    np.testing.assert_allclose(h.values(flow=True), expected["values"], rtol=1e-12)
    np.testing.assert_allclose(h.variances(flow=True), expected["variances"], rtol=1e-12)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "u8", "f2", "f4", ">f8", "g"])
def test_fill_from_any_number_type(dtype):
    x = np.array([0, 0.7, 1, 1, 200]).astype(dtype)
    write_events(x=x)
    expected = hk.Hist([0, 0.7, 1, 2], overflow=True).fill(x.astype(float), weight=x.astype(float))
    assert fill("--axis=x:0,0.7,1,2", "--weight=x", "--clamp", "--format=uhi") == expected


@pytest.mark.parametrize("n_parts", [3, 9])
def test_parts_cover_every_row_once(n_parts):
    write_events(x=np.arange(7))
    total = hk.merge(fill("--axis=x:7:0:7", f"--part={k}/{n_parts}") for k in range(n_parts))
    assert total.values().tolist() == [1] * 7


def test_fill_errors():
    write_events(x=[1.0, 2.0], short=[1.0], matrix=np.ones((2, 2)), text=["a", "b"])
    with h5py.File("events.h5", "a") as file:
        file.create_dataset("huge", shape=2**40, dtype="f8", chunks=True)
    causes = {
        "--axis=none:0,1": "events.h5: cannot read none",
        "--axis=matrix:0,1": "matrix has 2 dimensions",
        "--axis=text:0,1": "text does not hold plain numbers",
        "--axis=huge:0,1": "huge was never written",
        "--axis=x:0,1 --weight=short": "short has 1 rows, but x has 2",
    }
    if not hk.cuda_available():
        causes["--axis=x:0,1 --gpu"] = ""
    for options, cause in causes.items():
        assert cause in refused("fill", "events.h5", "out.h5", "h", *options.split())
    assert os.listdir() == ["events.h5"]
    histkit("fill", "events.h5", "events.h5", "h", "--axis=x:0,3", "--axis=x:0,3")
    assert "already exists" in refused("fill", "events.h5", "events.h5", "h", "--axis=x:0,3")
    assert hk.load("events.h5", "h").nentries == 2
