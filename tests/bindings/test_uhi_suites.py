"""UHI's own indexing suites, whole."""

import pytest

import histkit as hk

indexing = pytest.importorskip("uhi.testing.indexing")


class FromUhi:
    @classmethod
    def make_histogram(cls):
        return hk.Hist(cls.get_uhi())


class Test1D(FromUhi, indexing.Indexing1D):
    pass


class Test2D(FromUhi, indexing.Indexing2D):
    pass


class Test3D(FromUhi, indexing.Indexing3D):
    pass
