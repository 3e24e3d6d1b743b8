"""Fills on several threads, at the sizes where their plan changes, and after a fork."""

import multiprocessing
import os

import numpy as np
import pytest
from filling import check_of_entries

import histkit as hk


@pytest.fixture(
    scope="module",
    params=[10, 3000, 40_000, 400_000],
    ids=["copies", "private", "fewer threads", "shared"],
)
def threaded(request):
    """An empty histogram, entries for it, and the checks of a plain and of a weighted fill."""
    x, w = np.random.default_rng(0).normal(size=(2, 1_100_003))
    h = hk.Hist(hk.Regular(request.param, -3, 3))
    return h, x, w, check_of_entries(h, [x]), check_of_entries(h, [x[w < 1]], w[w < 1])


@pytest.fixture(scope="module")
def large():
    h, x = hk.Hist(hk.Regular(270_000, -3, 3)), np.random.default_rng(0).normal(size=4_500_000)
    return h, x, check_of_entries(h, [x])


def in_a_fork(work):
    """What `work` returns, or the text of what it raises, in a forked child."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def child():
        try:
            theirs.send(work())
        except RuntimeError as error:
            theirs.send(str(error))
        os._exit(0)

    process = context.Process(target=child)
    process.start()
    answered = ours.poll(60)
    process.kill()
    process.join()
    assert answered
    return ours.recv()


def test_threads(fill, threaded):
    h, x, w, check_counts, check_weights = threaded
    check_counts(fill(h.copy(), x, threads=4))
    check_weights(fill(h.copy(), x, weight=w, mask=w < 1, threads=4))


def test_threads_sum_a_large_histogram_together(fill, large):
    h, x, check = large
    check(fill(h.copy(), x, threads=2))


@pytest.mark.parametrize("nbins", [10, 400_000])
def test_the_same_threads_give_the_same_bits(nbins):
    x, w = np.random.default_rng(0).normal(size=(2, 1_500_000))
    first, *others = (hk.Hist(hk.Regular(nbins, -3, 3)).fill(x, weight=w, threads=5) for _ in "abc")
    assert all(other == first for other in others)


@pytest.mark.parametrize("method", ["fill", pytest.param("fill_gpu", marks=pytest.mark.gpu)])
def test_ten_million_bins(method):
    h = hk.Hist(hk.Regular(10**7, 0, 10**7))
    getattr(h, method)(np.arange(10**7, dtype=np.float32), threads=64)
    assert np.all(h.bincounts == 1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_after_a_fork():
    x = np.zeros(2_000_000)
    h = hk.Hist([0, 1]).fill(x, threads=4)
    assert in_a_fork(lambda: h.fill(x, threads=4).nentries) == 4_000_000


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_gpu_is_refused_after_a_fork():
    h = hk.Hist([0, 1]).fill_gpu([0.5])
    assert "forked" in in_a_fork(lambda: hk.Hist([0, 1]).fill_gpu([0.5]))
    assert "forked" in in_a_fork(lambda: h.nentries)
    assert h.integral() == 1
    assert in_a_fork(lambda: h.fill([0.5]).nentries) == 2
