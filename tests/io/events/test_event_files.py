"""`histkit fill` on columns as their writers store them."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import histkit, in_empty_folder, refused  # noqa: F401

import histkit as hk

RNG = np.random.default_rng(0)
COLUMNS = {
    "pt": RNG.uniform(0, 4, 1000),
    "η": RNG.uniform(0, 4, 1000),
    "φé": RNG.uniform(0, 4, 1000).astype("f4"),
    "n": RNG.integers(0, 4, 1000),
    "passed": RNG.uniform(size=1000) < 0.3,
}


def assert_fills(column, values, weight=None, weights=None):
    options = [f"--weight={weight}"] if weight else []
    histkit("fill", "-f", f"--axis={column}:4:0:4", *options, "in.h5", "out.h5", "h")
    assert hk.load("out.h5", "h") == hk.Hist(hk.Regular(4, 0, 4)).fill(values, weight=weights)


def refusal(column):
    return refused("fill", "-f", f"--axis={column}:4:0:4", "in.h5", "out.h5", "h")


@pytest.mark.parametrize("options", [{}, {"chunks": (300,), "compression": "gzip"}], ids=str)
def test_fields_of_a_compound_dataset(options):
    kinds = [(name, values.dtype.newbyteorder(">")) for name, values in COLUMNS.items()]
    table = np.zeros(1000, [*kinds, ("text", "S3"), ("pair", "f4", 2), ("one", "f8", 1)])
    for name, values in COLUMNS.items():
        table[name] = values
    table["one"] = COLUMNS["pt"][:, None]
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("g/events", data=table, **options)
    for name, values in COLUMNS.items():
        assert_fills(f"g/events/{name}", values, "g/events/n", COLUMNS["n"])
    assert_fills("g/events/one", COLUMNS["pt"])
    assert "the fields are pt, η" in refusal("g/events")
    assert "g/events/mass is not in its table" in refusal("g/events/mass")
    assert "plain numbers" in refusal("g/events/text")
    assert "2 numbers in each row" in refusal("g/events/pair")


def test_a_matrix_of_one_column():
    with h5py.File("in.h5", "w") as file:
        file["x"], file["w"] = COLUMNS["pt"][:, None], COLUMNS["n"]
    assert_fills("x", COLUMNS["pt"], "w", COLUMNS["n"])
    assert "no fields" in refusal("x/y")


def test_a_root_file_is_refused_with_advice():
    hk.Hist([0, 1]).save("in.h5", "x", format="root")
    assert "not from ROOT files: read the tree with uproot" in refusal("x")


@pytest.fixture
def frame():
    pytest.importorskip("tables")
    return pytest.importorskip("pandas").DataFrame(COLUMNS)


@pytest.mark.filterwarnings("ignore:.*natural naming")
@pytest.mark.parametrize("options", [{}, {"data_columns": ["pt", "passed"], "complevel": 1}])
def test_pandas_tables(frame, options):
    frame["kind"] = frame["n"].astype("category")
    frame.to_hdf("in.h5", key="events", format="table", **options)
    for name, values in COLUMNS.items():
        assert_fills(f"events/{name}", values, "events/passed", COLUMNS["passed"])
    assert_fills("events/table/η", COLUMNS["η"])
    assert "categorical" in refusal("events/kind")


def test_pandas_series_and_fixed_frames(frame):
    frame["passed"].to_hdf("in.h5", key="series")
    frame.to_hdf("in.h5", key="frame")
    for column in ("series", "series/values"):
        assert_fills(column, COLUMNS["passed"])
    error = refusal("frame/pt")
    assert "fixed format" in error
    assert 'format="table"' in error


def test_a_large_compressed_chunk_is_read_once():
    """By the bytes that the process reads, which the kernel counts."""
    if not Path("/proc/self/io").exists():
        pytest.skip("this kernel does not count a process's reads")
    x = RNG.integers(0, 4, 8 << 20, dtype="u1")
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("x", data=x, chunks=x.shape, compression="gzip", compression_opts=1)
        file["pad"] = np.zeros(1 << 20)  # so that the file is not read in one piece

    def bytes_read():  # a child's are added when it ends
        return int(Path("/proc/self/io").read_text().split()[1])

    before = bytes_read()
    assert_fills("x", x)
    assert bytes_read() - before < len(x)  # the chunk is a third of that, and there are 8 pieces
