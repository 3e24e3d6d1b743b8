"""libhistkit_mpi, under mpirun."""

import os
import shutil
import subprocess

import h5py
import numpy as np
import pytest

import histkit as hk

RANKS = 5
# Open MPI's settings: any user, more ranks than cores, and shared memory only.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


def mpirun(build, program, ranks, folder, *arguments):
    path = build.resolve() / "io" / "mpi" / program
    if not path.exists() or not shutil.which("mpirun"):
        pytest.skip("built without MPI")
    command = ["mpirun", "-n", str(ranks), path, *arguments]
    subprocess.run(command, cwd=folder, env={**os.environ, **SETTINGS}, check=True, timeout=120)


@pytest.fixture(scope="module")
def results(build, tmp_path_factory):
    """What each rank of tests/mpi/cases.c was left with."""
    folder = tmp_path_factory.mktemp("mpi")
    mpirun(build, "mpi_cases", RANKS, folder)
    return [hk.load(folder / f"{rank}.h5") for rank in range(RANKS)]


def assert_unchanged(h, rank):
    assert h.values(flow=True).ravel().tolist() == [(rank + 1) * k for k in range(1, 7)]
    assert (h.nentries, h.nfills) == (7, 21)


@pytest.mark.parametrize("root", [0, 3])
def test_the_root_gets_the_union(results, root):
    hists = [cases[f"root_{root}"] for cases in results]
    assert {h.title for h in hists} == {"0 "}
    total = hists[root]
    expected = {f"rank {r}": [r + 1, 2 * (r + 1), 3 * (r + 1)] for r in range(RANKS)}
    expected["all"] = [60, 75, 90]
    assert dict(zip(total.axes[0], total.values(flow=True).tolist(), strict=True)) == expected
    assert total.variances(flow=True)[1].tolist() == [220, 275, 330]
    assert (total.nentries, total.nfills) == (35, 105)
    assert dict(total.attrs) == {"era": "B"}
    for rank in set(range(RANKS)) - {root}:
        assert_unchanged(hists[rank], rank)


@pytest.mark.parametrize(
    ("case", "outcome"),
    [
        ("other_edges", "3 merging rank 2 with rank 3: axis 1 differs: edge 1 is 1 against 1.5"),
        ("other_edges_at_root", "3 merging rank 0 with rank 1: axis 1 differs"),
        ("null", "1 rank 2: the histogram is NULL"),
        ("two_roots", "1 all ranks must name one root from 0 to 4, but they name 0 to 1"),
        ("no_such_root", "1 all ranks must name one root"),
    ],
)
def test_every_rank_gets_the_error_and_keeps_its_part(results, case, outcome):
    for rank, cases in enumerate(results):
        assert cases[case].title.startswith(outcome)
        assert_unchanged(cases[case], rank)


@pytest.mark.parametrize(
    ("kind", "shared", "own"), [("plain", 5, 2), ("exact", 3, 2), ("profile", 2, 4)]
)
def test_each_kind_of_cell_in_sparse_blocks(results, kind, shared, own):
    total = results[0][kind]
    assert (total.title, total.nentries) == ("0 ", 2 * RANKS)
    assert total[0, 0, :].values(flow=True).tolist() == [shared]
    assert total[RANKS, 7, :].values(flow=True).tolist() == [own]


def test_kinds_do_not_mix(results):
    for cases in results:
        assert "exact" in cases["mixed"].title
        assert cases["mixed"].nentries == 2


def test_the_example(build, tmp_path):
    mass = np.random.default_rng(1).normal(91, 20, 1001)
    with h5py.File(tmp_path / "events.h5", "w") as file:
        file["M"] = mass
    mpirun(build, "mpi_example", 2, tmp_path, "events.h5", "M", "out.h5")
    assert hk.load(tmp_path / "out.h5", "mass") == hk.Hist(hk.Regular(60, 60, 120)).fill(mass)
