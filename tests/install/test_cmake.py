"""`cmake --install`, and programs that are built against what it leaves."""

import glob
import os
import re
import shutil

import pytest
from commands import CHECKOUT, HERE, NO_HDF5, run

VERSION = re.search(r'HIST_VERSION "(.*)"', (CHECKOUT / "include/histkit/base.h").read_text())[1]
CONSUMER = HERE / "consumer"
OUTPUT = f"histkit {VERSION}: 2 4\n"


def build(source, folder, *options):
    output = run("cmake", "-S", source, "-B", folder, *options)
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count()))
    return output


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved, and whose build folder is gone."""
    folder = tmp_path_factory.mktemp("cmake")
    build(CHECKOUT, folder / "build", "-DHISTKIT_CUDA=OFF", "-DCMAKE_INSTALL_LIBDIR=lib")
    run("cmake", "--install", folder / "build", "--prefix", folder / "first")
    shutil.rmtree(folder / "build")
    return (folder / "first").rename(folder / "moved")


def test_the_library_is_versioned(prefix):
    library = (prefix / "lib/libhistkit.so").resolve()
    assert library.name == f"libhistkit.so.{VERSION}"
    assert "soname: [libhistkit.so.2]" in run("readelf", "--dynamic", library)


def test_the_command_finds_its_library(prefix):
    assert VERSION in run(prefix / "bin/histkit", "--version")


def test_a_parallel_hdf5_whose_mpi_is_in_another_prefix(tmp_path, monkeypatch):
    """Debian's parallel HDF5 is one: its headers and MPI's are in different folders."""
    wrapper = shutil.which("h5pcc.openmpi")
    if not wrapper:
        pytest.skip("there is no parallel HDF5: install libhdf5-openmpi-dev")
    includes = [word[2:] for word in run(wrapper, "-show").split() if "include/hdf5" in word]
    library = glob.glob("/usr/lib/*/hdf5/openmpi/libhdf5.so")
    (tmp_path / "FindHDF5.cmake").write_text(
        "set(HDF5_FOUND ON)\nset(HDF5_IS_PARALLEL ON)\n"
        f"set(HDF5_C_INCLUDE_DIRS {includes[0]})\nset(HDF5_C_LIBRARIES {library[0]})\n"
    )
    options = "-DHISTKIT_CUDA=OFF", "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_MODULE_PATH={tmp_path}"
    build(CHECKOUT, tmp_path / "build", *options)
    monkeypatch.chdir(tmp_path)
    assert run("build/examples/demo")


def test_the_cmake_package(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build(CONSUMER, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run("./from_c") == OUTPUT
    assert run("./from_cpp") == OUTPUT


def test_the_mpi_component(prefix, tmp_path):
    build(CONSUMER, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", "-DWITH_MPI=ON")
    assert f"{prefix}/lib/libhistkit_mpi.so.2 " in run("ldd", tmp_path / "with_mpi")


@pytest.mark.parametrize(("compiler", "source"), [("cc", "main.c"), ("c++", "main.cpp")])
def test_pkg_config(prefix, compiler, source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", f"histkit = {VERSION}").split()
    run(compiler, CONSUMER / source, *flags, f"-Wl,-rpath,{prefix}/lib")
    assert run("./a.out") == OUTPUT


def test_a_build_without_cuda_says_so(tmp_path):
    output = run(
        "cmake", "-S", CHECKOUT, "-B", tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"
    )
    assert "building without CUDA" in output


def test_a_missing_hdf5_names_the_package(tmp_path):
    options = ["-DHISTKIT_CUDA=OFF", NO_HDF5]
    assert "libhdf5-dev" in run("cmake", "-S", CHECKOUT, "-B", tmp_path, *options, status=1)
