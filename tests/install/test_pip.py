"""Each way to install the Python package, into a new virtual environment."""

import os
import re
import zipfile
from pathlib import Path

import pytest
from commands import CHECKOUT, HERE, NO_HDF5, python_with, run


def only(folder, pattern):
    (path,) = folder.glob(pattern)
    return path


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    return python_with(tmp_path_factory.mktemp("tools"), "auditwheel", "build", "patchelf", "wheel")


@pytest.fixture(scope="module")
def dist(tools, tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(tools, "-m", "build", "--outdir", folder, CHECKOUT)
    return folder


@pytest.fixture(scope="module")
def from_sdist(dist, tmp_path_factory):
    return python_with(tmp_path_factory.mktemp("sdist"), only(dist, "*.whl"))


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """The latest commit, without what is not committed."""
    return python_with(tmp_path_factory.mktemp("git"), f"git+{CHECKOUT.as_uri()}")


@pytest.fixture(scope="module")
def repaired_wheel(tools, dist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheelhouse")
    path = f"PATH={tools.parent}:{os.environ['PATH']}"
    run("env", path, tools, CHECKOUT / "cmake/repair_wheel.py", only(dist, "*.whl"), folder)
    return only(folder, "*manylinux*.whl")


@pytest.fixture(scope="module")
def repaired(repaired_wheel, tmp_path_factory):
    return python_with(tmp_path_factory.mktemp("repaired"), repaired_wheel)


@pytest.fixture(scope="module")
def with_h5py(tools, tmp_path_factory):
    """Put before a command, it adds h5py, which the installations themselves do not have."""
    folder = tmp_path_factory.mktemp("h5py")
    run(tools, "-m", "pip", "install", "--no-deps", "--target", folder, "h5py")
    return "env", f"PYTHONPATH={folder}"


@pytest.fixture(params=["from_sdist", "from_git", "repaired"])
def installed(request):
    return request.getfixturevalue(request.param)


def test_root_files_merge_with_only_numpy(installed):
    packages = run(installed, "-m", "pip", "freeze")
    assert re.findall(r"^[\w-]+", packages, re.MULTILINE) == ["histkit", "numpy"]
    files = CHECKOUT / "tests/io/root/files"
    assert run(installed, HERE / "root_job.py", files) == "merged as hadd\n"


@pytest.mark.parametrize("order", ["histkit h5py", "h5py histkit"])
def test_the_main_job(installed, order, with_h5py):
    assert run(*with_h5py, installed, HERE / "main_job.py", *order.split()).endswith(" works\n")


def test_a_repaired_wheel_uses_only_its_own_hdf5(repaired):
    environment = repaired.parents[1]
    by_python = run(repaired, "-c", "import histkit; print(open('/proc/self/maps').read())")
    by_command = run("ldd", only(environment, "lib/*/site-packages/histkit/histkit"))
    for listing in (by_python, by_command):
        paths = [
            Path(word)
            for word in listing.split()
            if re.search("/lib(hdf5|deflate|xxhash|lz4)", word)
        ]
        assert paths
        assert all(path.is_relative_to(environment) for path in paths), paths


def test_a_repaired_wheel_has_the_licence_of_each_library(repaired_wheel):
    with zipfile.ZipFile(repaired_wheel) as archive:
        files = {Path(name): archive.read(name) for name in archive.namelist() if name[-1] != "/"}
    bundled = [path.name for path in files if path.parent.name == "histkit.libs"]
    licences = {path: text for path, text in files.items() if "bundled" in path.parts}
    assert {re.sub(r"-\w{8}\.", ".", name) for name in bundled} == {p.parent.name for p in licences}
    hdf5 = b"".join(text for path, text in licences.items() if "libhdf5" in path.parent.name)
    assert b"Redistribution and use in source and binary forms" in hdf5


USES = {
    "plot": "h.plot()",
    "dask": "import histkit.dask; assert histkit.dask.fill(h, [0.5]).compute().nentries == 2",
}


@pytest.mark.parametrize("extra", USES)
def test_an_extra_works_and_is_named_when_missing(extra, repaired, repaired_wheel, tmp_path):
    code = f"import histkit as hk; h = hk.Hist([0, 1]).fill([0.5]); {USES[extra]}"
    assert f"histkit[{extra}]" in run(repaired, "-c", code, status=1)
    run(python_with(tmp_path, f"{repaired_wheel}[{extra}]"), "-c", code)


def test_the_wheel_holds_the_typed_package_and_nothing_else(dist):
    wheel = only(dist, "histkit-*-py3-none-linux_*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    source = CHECKOUT / "bindings/python"
    modules = {str(path.relative_to(source)) for path in source.rglob("*.py")}
    assert names == modules | {"histkit/py.typed", "histkit/libhistkit.so", "histkit/histkit"}


def test_a_wheel_without_cuda_says_so(from_sdist):
    code = "import histkit as hk; assert not hk.cuda_available(); hk.Hist([0, 1]).fill_gpu([0.5])"
    assert "built without CUDA" in run(from_sdist, "-c", code, status=1)


def test_a_missing_hdf5_names_the_package(tools, dist):
    options = f"CMAKE_ARGS=-DHISTKIT_CUDA=OFF {NO_HDF5}"
    output = run("env", options, tools, "-m", "pip", "wheel", only(dist, "*.tar.gz"), status=1)
    assert "libhdf5-dev" in output


def test_the_command_that_cibuildwheel_tests_with(repaired, with_h5py):
    (command,) = re.findall(
        r'test-command = "python (.*)"', (CHECKOUT / "pyproject.toml").read_text()
    )
    arguments = [word.format(project=CHECKOUT) for word in command.split()]
    assert run(*with_h5py, repaired, *arguments).endswith(" works\n")
