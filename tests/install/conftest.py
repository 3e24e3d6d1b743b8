"""These tests build and install the checkout as its users would. .ci/install runs them."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def outside_the_checkout(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("elsewhere"))
        patch.delenv("PYTHONPATH", raising=False)
        # For pip's builds. The kernels take minutes to compile, and install no differently.
        patch.setenv("CMAKE_ARGS", "-DHISTKIT_CUDA=OFF")
        yield
