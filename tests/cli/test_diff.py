"""histkit diff."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    COMMAND,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
)
from histograms import with_counts

import histkit as hk


def diff(a, b, *options):
    """The lines about one pair, which is saved in the two layouts."""
    a.save("a.h5", "h", overwrite=True)
    b.save("b.h5", "h", overwrite=True, format="uhi")
    done = subprocess.run(
        [COMMAND, "diff", *options, "a.h5", "b.h5"], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (1 if done.stdout else 0, "")
    return [line.removeprefix("h: ") for line in done.stdout.splitlines()]


def weighted_profile(shift=0):
    x, y, w = np.random.default_rng(1).normal(size=(3, 300))
    return hk.Profile(hk.Regular(40, -3, 3)).fill(x, value=y + shift, weight=w + 1)


@pytest.mark.parametrize(
    "h",
    [
        random_hist(hk.Category(["a", "b"]), hk.Integer(0, 3, flow=False), hk.Boolean()),
        with_counts([np.nan, np.inf, -np.inf], [-np.inf, 0, 1, np.inf]),
        hk.Hist([0, 1], exact=True).fill([0, 0], weight=[1e100, 1e-100]),
        hk.Hist(hk.Category()),
        weighted_profile(),
    ],
)
def test_layouts_do_not_differ(h):
    assert diff(h, h) == []


def test_the_worst_bin_and_the_chi_square():
    axis = hk.Regular(3, 0, 30, name="pt")
    a, b = with_counts([100, 10, 5], axis), with_counts([120, 5, 5], axis)
    chi2, _, p = hk.chi2_test(a, b)
    assert diff(a, b) == [
        "2 bins differ, the worst at pt bin 1 [10, 20): count 10 against 5 "
        "(relative difference 0.5)",
        f"chi-square of the shapes {chi2:g}, ndf 2, p = {p:.3g}",
    ]
    assert diff(a, b, "--rtol=0.49")[0].startswith("1 bin differs, at pt bin 1")
    assert diff(a, b, "--rtol", "0.5") == []


def test_flow_sumw2_nan_and_entries_count():
    a, b = with_counts([4, 2]), with_counts([4, 2])
    b[hk.overflow] = 1
    assert "overflow: count 0 against 1" in diff(a, b)[0]
    assert "bin 1 [1, 2): sumw2 2 against 3" in diff(a, with_counts([4, 2], sumw2=[4, 3]))[0]
    for bad in (np.nan, -np.nan, np.inf):
        worst, chi2 = diff(a, with_counts([1, bad]), "--rtol=1e9")
        assert f"count 2 against {bad}" in worst
        assert chi2.startswith("no chi-square")
    six, seven, none = (with_counts([4, 2], nentries=n) for n in (6, 7, 0))
    assert diff(six, seven) == ["6 entries against 7"]
    assert diff(six, seven, "--rtol=0.2") == diff(six, none) == []


def test_labels_match_by_name():
    def filled(*labels):
        h = hk.Hist(hk.Category(name="sample"), [0, 1])
        for label in labels:
            h.fill(label, [0], weight=len(label))
        return h

    assert diff(filled("a", "bb"), filled("bb", "a")) == []
    worst, _, *labels = diff(filled("a", "bb"), filled("c\x1bc", "a"))
    assert r'2 bins differ, the worst at sample "c\x1bc", bin 0 [0, 1): count 0 against 3' in worst
    assert labels == ['axis 0 has "bb" only in a.h5', r'axis 0 has "c\x1bc" only in b.h5']
    empty = hk.Hist(hk.Category([1, 2, 3])), hk.Hist(hk.Category([2]))
    assert diff(*empty) == ["axis 0 has 1 and 1 more only in a.h5"]


def test_other_axes_and_kinds():
    h = hk.Hist([0, 1])
    assert "edge 1 is 1 against 2" in diff(h, hk.Hist([0, 2]))[0]
    assert "no flow bins" in diff(h, hk.Hist(hk.Regular(1, 0, 1, flow=False)))[0]
    assert diff(h, hk.Profile([0, 1])) == ["counts against a profile"]
    assert diff(h, hk.Hist(h, exact=True)) == ["exact only in b.h5"]
    assert diff(h, hk.Hist(h, exact=True), "--rtol=1e-12") == []


def test_profiles():
    def of(*values, weight=1):
        return hk.Profile([0, 1]).fill([0] * len(values), value=values, weight=weight)

    assert "mean 2 against 3" in diff(of(1, 3), of(2, 4))[0]
    assert "variance 1 against 4" in diff(of(1, 3), of(0, 4))[0]
    assert "sum of weights 2 against 4" in diff(of(1, 3), of(1, 3, weight=2))[0]
    assert diff(weighted_profile(), weighted_profile(1e-13), "--rtol=1e-8") == []


def test_exact_sums_are_compared_before_rounding():
    def of(*weights):
        return hk.Hist([0, 1, 2], exact=True).fill([0, 0, 1], weight=weights)

    a, b = of(1, 1e-30, 1e40), of(1, 2e-30, 1e40)
    assert a.values().tolist() == b.values().tolist()
    assert diff(a, b)[0].endswith("bin 0 [0, 1): count 1 in both, but only once rounded")
    assert diff(a, b, "--rtol=1e-15") == []
    assert diff(of(1, -1e-30, 1), of(1, -1e-30, 1e200))[0].startswith("1 bin differs, at bin 1")


def test_a_billion_bins_stay_sparse():
    labels = hk.Category(range(1000))
    h = hk.Hist(labels, labels, hk.Regular(1000, 0, 1)).fill([1, 9], [2, 5], [0.5, 0.5])
    h.save("a.h5", "h")
    h.fill([700], [3], [0.25]).save("b.h5", "h")
    assert "700, 3, bin 250 " in histkit("diff", "a.h5", "b.h5", status=1).stdout


def test_names_that_only_one_file_has():
    h = random_hist()
    hk.save("a.h5", dict.fromkeys(["a", "g/h", "g.h", "y"], h))
    hk.save("b.h5", dict.fromkeys(["b", "g/h", "g.h", "z"], h))
    assert histkit("diff", "a.h5", "b.h5", status=1).stdout.splitlines() == [
        "a: only in a.h5",
        "b: only in b.h5",
        "y: only in a.h5",
        "z: only in b.h5",
    ]


def test_trouble_is_never_a_difference():
    hk.save("a.h5", {"g": random_hist(), "h": random_hist()})
    hk.save("b.h5", {"g": random_hist(), "h": random_hist(seed=1)})
    Path("text.h5").write_text("no")
    h5py.File("none.h5", "w").close()
    for arguments, cause in {
        "a.h5": "too few",
        "a.h5 absent.h5": "absent.h5",
        "text.h5 a.h5": "text.h5",
        "none.h5 none.h5": "neither file",
        "--rtol=-1 a.h5 a.h5": "at least 0",
        "--rtol=nan a.h5 a.h5": "finite",
    }.items():
        assert cause in refused("diff", *arguments.split(), status=2)
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [COMMAND, "diff", "a.h5", "b.h5"], stdout=full, stderr=subprocess.PIPE
        )
    assert (done.returncode, b"cannot write" in done.stderr) == (2, True)
    with h5py.File("b.h5", "a") as file:
        del file["g/sumw2"]
    done = histkit("diff", "a.h5", "b.h5", status=2)
    assert "b.h5: g: " in done.stderr
    assert done.stdout.startswith("h: 7 bins differ")


def test_a_crash_is_trouble(data):
    files = data / "damaged" / "intact.h5", data / "damaged" / "crashes.h5"
    assert "crashes.h5" in histkit("diff", *files, status=2).stderr
