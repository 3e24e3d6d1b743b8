import os
from pathlib import Path

import pytest
from filling import ENGINES, filler
from hypothesis import settings
from paths import BUILD, CHECKOUT

import histkit as hk

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# JAX would otherwise take most of the card, which the other tests need.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not hk.cuda_available():
        if os.environ.get("HISTKIT_REQUIRE_GPU") == "1":
            pytest.fail("HISTKIT_REQUIRE_GPU=1, but there is no usable GPU")
        pytest.skip("no usable GPU")


@pytest.fixture(scope="session")
def data():
    """The folder of reference files, which is not part of the project."""
    folder = Path(os.environ.get("HISTKIT_DATA", CHECKOUT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the reference data is absent: set HISTKIT_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def build():
    """The CMake build folder."""
    return BUILD


@pytest.fixture(scope="session")
def cp():
    return pytest.importorskip("cupy")


@pytest.fixture(params=ENGINES)
def fill(request, monkeypatch):
    """Hist.fill on each CPU path, and on the GPU from host and from device memory."""
    return filler(request.param, monkeypatch)
