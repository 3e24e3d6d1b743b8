"""The entry counts and the texts that the result of an operation keeps."""

from histograms import by_sample, texts, with_counts

import histkit as hk


def test_entry_counts_are_unknown_where_they_would_be_wrong():
    h = hk.Hist(hk.Category(), [0, 1, 2]).fill("a", [0.5] * 10).fill("b", [1.5] * 300)
    for part in (h["a", :], h[["a"], :], h[:1, :], h[:, 0], h[:, 1::sum], h.split()["a"]):
        assert (part.nentries, part.nfills) == (None, None)
    for whole in (h[["b", "a"], :], h[::sum, :], h.project(0), h.sort(), h.group({"c": "a"})):
        assert (whole.nentries, whole.nfills) == (310, 310)
    direct = hk.Hist([0, 1, 2]).fill([0.5] * 10)
    assert h["a", :] == direct
    assert (direct + h["a", :]).nentries is (h["a", :] - direct).nfills is None
    assert h["a", :].fill([0.5]).nentries is None
    assert h["a", :].reset().fill([0.5]).nentries == 1
    h.fill("a", [7])
    assert (h.project(0).nentries, h.project(0).nfills) == (None, 311)
    assert h.project(0, flow=False).nentries == h.project(1).nentries == 310
    assert (with_counts([3]).nentries, hk.Hist1D(binedges=[0, 1]).nentries) == (None, 0)


def test_texts_survive_every_operation():
    h = by_sample()
    results = [h + h, h - h, h / h, 2 * h, h.rebin(2), h.rebin([0, 1]), h.restrict(1, 2), h[1:, 1:]]
    results += [h.normalize(), h.cumulative(), h.transpose().transpose(), h[["data"], :]]
    assert all(texts(result) == texts(h) for result in results)
    assert texts(h.project("met")) == ("Events", [("met", "MET [GeV]")])
    assert texts(h.profile("sample")) == ("Events", [("sample", "")])
