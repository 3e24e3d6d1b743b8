"""Adding ROOT's objects to each other: as hadd does, but for where it loses or mixes up entries."""

import numpy as np
import pytest
from file_helpers import histkit, in_empty_folder  # noqa: F401
from root_helpers import FILES, JOBS, assert_file_agrees, members, seen_by_root

import histkit as hk

uproot = pytest.importorskip("uproot")
make = uproot.writing.identify

KINDS = FILES / "kinds.root"


def th1(values, lo=0.0, width=1.0, labels=None, dtype=float, edges=(), bits=0):
    """With these values, flow included. `labels` has a letter or a space for each bin."""
    n, more = len(values) - 2, {"fXbins": np.array(edges, float), "fBits2": bits}
    if labels is not None:
        texts = {i: make.to_TObjString(text) for i, text in enumerate(labels, 1) if text != " "}
        for i, text in texts.items():
            text.bases[0].members["@fUniqueID"] = i
        more["fLabels"] = make.to_THashList(list(texts.values()))
    axis = make.to_TAxis("xaxis", "", n, lo, lo + n * width, **more)
    return make.to_TH1x("h", "", np.array(values, dtype), 1, 0, 0, 0, 0, np.array([]), axis)


def merged(*objects, **options):
    for i, h in enumerate(objects):
        with uproot.recreate(f"{i}.root") as file:
            file["h"] = h
    hk.merge_files(
        "sum.root", [f"{i}.root" for i in range(len(objects))], overwrite=True, **options
    )
    with uproot.open("sum.root") as file:
        return file["h"]


def labels_of(h):
    texts = {text.member("@fUniqueID"): str(text) for text in h.member("fXaxis").member("fLabels")}
    return "".join(texts.get(i + 1, " ") for i in range(len(h.values())))


def test_jobs_add_as_in_hadd():
    hk.merge_files("sum.root", JOBS)
    seen = seen_by_root("hadd.root")
    ours, theirs = hk.load("sum.root"), hk.load(FILES / "hadd.root")
    for name in ("plain/f", "plain/f2"):  # hadd rounds at each step
        np.testing.assert_allclose(ours[name].values(True), theirs[name].values(True), rtol=2e-7)
        seen[name]["values"] = ours[name].values(True).ravel("F").tolist()
    assert_file_agrees("sum.root", seen)
    with uproot.open("sum.root") as ours, uproot.open(FILES / "hadd.root") as theirs:
        classes = [file.classnames(cycle=False) for file in (ours, theirs)]
        assert classes[0] == classes[1]
        for name in ("plain/d", "plain/d3", "plain/p2", "two", "extends", "spare", "only_in_1"):
            for part in ("fXaxis", "fYaxis"):
                mine, other = (members(file[name].member(part)) for file in (ours, theirs))
                assert mine == other | {"fFirst": 0, "fLast": 0}  # which count only with a bit
        for name in ("plain/d3", "plain/p2", "two", "by_hand", "range"):
            for key in (key for key in theirs[name].all_members if key.startswith("fTsumw")):
                assert ours[name].member(key) == pytest.approx(theirs[name].member(key))
        assert ours.key("plain").fTitle == "Its title"
        assert ours["efficiency"].member("fWeight") == theirs["efficiency"].member("fWeight")
        assert [f.classname for f in ours["fitted"].member("fFunctions")] == ["TF1", "TPaveStats"]
        assert ours.keys(filter_name="version") == ["version;1"]
        assert [ours[f"input;{i}"].member("fTitle") for i in (1, 2)] == ["part 0", "part 1"]


@pytest.mark.parametrize("setting", [0, 101, 207, 401, 409, 505])
def test_each_compression(setting):
    histkit("hadd", f"-f{setting}", "sum.root", FILES / "lz4.root", FILES / "zstd.root", JOBS[1])
    with uproot.open("sum.root") as file:
        assert (file["h"].values()[1], file["two"].values().sum()) == (4, 2)
        for key in (file.key("h"), file.key("two")):
            start = key.data_cursor.index
            tag = bytes(file.file.source.chunk(start, start + 2).raw_data)
            assert tag == [b"@\0", b"ZL", b"XZ", None, b"L4", b"ZS"][setting // 100]


def test_each_public_file_is_copied_and_doubled(data):
    for path in (data / "root" / "public").glob("*/*.root"):
        once = hk.load(path)
        for n in (1, 2):
            options = {"overwrite": True, "allow_repeats": True, "only_histograms": True}
            hk.merge_files("sum.root", [path] * n, **options)
            assert hk.load("sum.root") == {k: h + h if n == 2 else h for k, h in once.items()}, path


def test_what_one_input_has_is_copied_as_it_is():
    hk.merge_files("copy.root", [JOBS[0]])
    with uproot.open("copy.root") as ours, uproot.open(JOBS[0]) as theirs:
        for name in ("list", "fitted", "two", "efficiency", "sumw"):
            a, b = (file.key(name).get_uncompressed_chunk_cursor()[0] for file in (ours, theirs))
            assert bytes(a.raw_data) == bytes(b.raw_data)


def test_floats_are_rounded_once():
    parts = [th1([0, x, 0], dtype=np.float32) for x in (2**24, 1, 1)]
    assert (merged(*parts).classname, merged(*parts).values().tolist()) == ("TH1F", [2**24 + 2])


@pytest.mark.parametrize(("dtype", "x"), [(np.int8, 100), (np.int32, 2**30), (np.float32, 3e38)])
def test_an_overflow_is_an_error(dtype, x):
    with pytest.raises(ValueError, match=r"h: the sum .* would overflow"):
        merged(*[th1([0, x, 0], dtype=dtype)] * 2)


def test_a_weighted_and_an_unweighted_profile_are_pooled():
    for name in ("counted", "weighted"):
        hk.save(f"{name}.root", {"p": hk.load(KINDS, f"{name}/p")})
    right = hk.load("counted.root", "p") + hk.load("weighted.root", "p")
    for order in (["counted.root", "weighted.root"], ["weighted.root", "counted.root"]):
        hk.merge_files("sum.root", order, overwrite=True)
        np.testing.assert_allclose(hk.load("sum.root", "p").variances(), right.variances())


@pytest.mark.parametrize(
    ("a", "b", "labels", "values"),
    [
        (("abc", [0, 1, 2, 3, 0]), ("cab", [5, 30, 10, 20, 7]), "abc", [5, 11, 22, 33, 7]),
        (("ab ", [0, 1, 2, 0, 4]), ("ba ", [0, 20, 10, 9, 0]), "ab ", [0, 11, 22, 9, 4]),
        (("ab", [0, 1, 2, 4]), ("ca", [0, 30, 10, 0]), "abc ", [0, 11, 2, 30, 0, 4]),
        (("a  ", [0, 1, 5, 0, 0]), ("b  ", [0, 2, 5, 0, 0]), "a b", [0, 1, 10, 2, 0]),
        (("a  ", [0, 1, 0, 0, 0]), ("  c", [0, 0, 0, 3, 0]), "a c", [0, 1, 0, 3, 0]),
        ((None, [0, 0, 0, 1]), ("ab", [0, 0, 2, 0]), "ab", [0, 0, 2, 1]),
        (("aa", [0, 1, 2, 0]), ("aa", [0, 1, 2, 0]), "aa", [0, 2, 4, 0]),
    ],
)
def test_labels_match_by_name(a, b, labels, values):
    h = merged(*(th1(values, labels=labels) for labels, values in (a, b)))
    assert (labels_of(h), h.values(flow=True).tolist()) == (labels, values)


def test_ranges_that_line_up_keep_the_flow_at_an_end_that_stays():
    h = merged(th1([7, 1, 2, 0], lo=0.1, width=0.1), th1([8, 1, 2, 3, 9], lo=0.1, width=0.1))
    assert h.values(flow=True).tolist() == [15, 2, 4, 3, 9]


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ({"labels": "ab"}, {}, "bin 1 has entries but no label"),
        ({}, {"labels": "ab"}, "bin 1 has entries but no label"),
        ({"labels": "a "}, {"labels": "ab"}, None),
        ({"labels": "aa"}, {"labels": "ab"}, '"a" is on two bins'),
        ({"labels": "ab", "edges": [0, 0.5, 2]}, {"labels": "cb"}, "variable bins, and none is"),
        ({}, {"width": 2}, "2 bins from 0 to 2 against 2 from 0 to 4"),
        ({}, {"lo": 0.5}, "do not line up"),
        ({}, {"lo": 1}, "a flow bin has entries"),
        ({}, {"lo": 1e15}, "too far apart"),
        ({}, {"edges": [0, 0.5, 2]}, "other edges"),
    ],
)
def test_what_would_mix_up_entries_is_refused(a, b, message):
    parts = th1([0, 1, 2, 3], **a), th1([0, 1, 2, 3], **b)
    if message is None:  # the new label gets a bin of its own
        assert merged(*parts).values(flow=True).tolist() == [0, 2, 2, 2, 0, 6]
        return
    with pytest.raises(ValueError, match=rf"1\.root.*h: .*{message}"):
        merged(*parts)


def test_other_classes_and_averages_are_refused():
    for other, message in {
        "counted/p": "a TProfile does not add to a TH1D",
        "odd/average": "kIsAv",
    }.items():
        hk.save("a.root", {"h": hk.Hist(hk.Regular(2, 0, 2))}, overwrite=True)
        hk.save("b.root", {"h": hk.load(KINDS, other)}, overwrite=True)
        with pytest.raises(ValueError, match=message):
            hk.merge_files("sum.root", ["a.root", "b.root"])


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_is_left_out_of_a_list_is_named(jobs):
    inputs = [FILES / "list.root"] * 2
    with pytest.raises(TypeError, match="list: it holds a TGraph, which cannot be merged"):
        hk.merge_files("sum.root", inputs, jobs=jobs, allow_repeats=True)
    for n in (1, 2):
        report = hk.merge_files(
            "sum.root",
            inputs[:n],
            jobs=jobs,
            allow_repeats=True,
            only_histograms=True,
            overwrite=True,
        )
        assert report.left_out == ["each TGraph in list", "each TLine in list"]
        assert hk.load("sum.root", "list/h").values().tolist() == [0, n]


def test_entries_that_wait_for_a_range_are_kept():
    automatic = FILES / "automatic.root"
    hk.merge_files("twice.root", [automatic, automatic], allow_repeats=True)
    hk.save("ranged.root", {"h": hk.Hist(hk.Regular(3, 0, 3)).fill([0])})
    for order in (["twice.root", "ranged.root"], ["ranged.root", "twice.root"]):
        hk.merge_files("sum.root", order, overwrite=True)
        assert hk.load("sum.root", "h").values().tolist() == [1, 2, 2]


def test_waiting_entries_beyond_another_inputs_range_go_to_its_flow_bins():
    hk.save("ranged.root", {"h": hk.Hist(hk.Regular(2, 0, 2)).fill([0])})
    for order in (
        [FILES / "automatic.root", "ranged.root"],
        ["ranged.root", FILES / "automatic.root"],
    ):
        hk.merge_files("sum.root", order, overwrite=True)
        assert hk.load("sum.root", "h").values(flow=True).tolist() == [0, 1, 1, 1]


def test_more_waiting_entries_than_a_buffer_holds_are_given_a_range():
    hk.merge_files("sum.root", [FILES / "automatic.root"] * 501, allow_repeats=True)
    h = hk.load("sum.root", "h")
    assert (h.nfills, h.values(flow=True).tolist()) == (1002, [0, 501, 0, 0, 501, 0])
    assert h.axes[0].edges[[0, -1]] == pytest.approx([1, 2.1])


def test_visible_entries_and_numbers_of_two_types_add():
    for name, x, n in [("a.root", [0, 5], 1), ("b.root", [0, 0, -1], 0.5)]:
        hk.save(name, {"h": hk.Hist([0, 1]).fill(x), "n": n})
    hk.merge_files("sum.root", ["a.root", "b.root"])
    found = hk.load("sum.root")
    assert (found["h"].nentries, found["h"].nfills, found["n"]) == (3, 5, 1.5)
