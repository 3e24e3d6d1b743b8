"""Merging files, from Python and by the command."""

import os
import pty
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    COMMAND,
    assert_holds,
    both_layouts,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
)

import histkit as hk

any_jobs = pytest.mark.parametrize("jobs", [1, 2])


def write_parts(n):
    parts = {f"{i}.h5": random_hist(seed=i) for i in range(n)}
    for path, h in parts.items():
        h.save(path, "h")
    return parts


@any_jobs
@both_layouts
def test_the_union_of_names_from_mixed_layouts(jobs, layout):
    axis = hk.Regular(3, 0, 1, name="x", label="first")
    a = random_hist(axis, hk.Category([3, 1]), seed=1, title="first", overflow=True)
    b = random_hist(axis.edges, hk.Category([2, 3]), seed=2, title="second", overflow=True)
    c = random_hist(seed=3)
    hk.save("a.h5", {"x/y/both": a, "x/a": c})
    hk.save("b.h5", {"x/y/both": b, "b": c}, format="uhi")
    hk.save("nothing.h5", {})
    report = hk.merge_files("out.h5", sorted(Path().glob("*.h5")), jobs=jobs, format=layout)
    assert report == hk.MergeReport(["a.h5", "b.h5", "nothing.h5"], {}, [])
    assert_holds("out.h5", {"x/y/both": a + b, "x/a": c, "b": c})
    with h5py.File("out.h5") as file:
        assert ("uhi_schema" in file["b"].attrs) == (layout == "uhi")


@any_jobs
def test_categories_are_matched_by_label(jobs):
    hk.Hist(hk.Category(["a", "b"])).fill("a", weight=1).fill("b", weight=2).save("1.h5", "h")
    hk.Hist(hk.Category(["c", "a"])).fill("c", weight=4).fill("a", weight=8).save("2.h5", "h")
    hk.Hist(hk.Category()).save("3.h5", "h")
    hk.merge_files("out.h5", ["3.h5", "1.h5", "2.h5"], jobs=jobs)
    h = hk.load("out.h5", "h")
    assert dict(zip(h.axes[0], h.values(), strict=True)) == {"a": 9, "b": 2, "c": 4}


def test_the_bytes_do_not_depend_on_jobs_or_time():
    parts = write_parts(11)
    outputs = set()
    for jobs in (1, 2, 3, 20):
        histkit("merge", "-f", "-j", jobs, "out", *parts)
        outputs.add(Path("out").read_bytes())
    assert len(outputs) == 1
    assert_holds("out", {"h": hk.merge(parts.values())})
    with h5py.File("out") as file:
        assert {h5py.h5o.get_info(file[n].id).ctime for n in ("/", "h", "h/weights")} == {0}


@any_jobs
def test_other_edges_are_refused_by_name(jobs):
    hk.Hist(hk.Regular(4, 0, 1, name="x")).save("regular.h5", "g/h")
    hk.Hist([0, 0.25, 0.6, 0.75, 1]).save("variable.h5", "g/h")
    error = refused("merge", "-j", jobs, "out.h5", "regular.h5", "variable.h5")
    assert error.startswith("histkit: variable.h5: g/h: merging regular.h5 with this file")
    assert "axis 0 (x) differs: edge 2 is 0.5 against 0.6" in error
    assert sorted(os.listdir()) == ["regular.h5", "variable.h5"]


def test_tolerance():
    hk.Hist([0, 0.3, 1]).fill([0.1]).save("a.h5", "h")
    hk.Hist([0, 0.1 + 0.2, 1]).fill([0.1]).save("b.h5", "h")
    assert "0.3 against 0.30000000000000004" in refused("merge", "out.h5", "a.h5", "b.h5")
    refused("merge", "--tolerance=1e-18", "out.h5", "a.h5", "b.h5")
    histkit("merge", "--tolerance=1e-9", "out.h5", "a.h5", "b.h5")
    assert hk.load("out.h5", "h") == hk.Hist([0, 0.3, 1]).fill([0.1, 0.1])
    for tolerance in (-1, 0.5, np.nan):
        with pytest.raises(ValueError, match="tolerance"):
            hk.merge_files("new.h5", ["a.h5"], tolerance=tolerance)


@any_jobs
def test_a_mismatch_is_an_error_even_when_bad_inputs_are_skipped(jobs):
    h = random_hist()
    good = {"a": h, "g/h": h, "z": h}
    hk.save("good.h5", good)
    faults = {
        "edge 1": {**good, "z": random_hist([0, 1])},
        "overflow mode": {**good, "z": random_hist(overflow=True)},
        "z: it is a directory here, but a histogram in good.h5": {"a": h, "z/h": h},
        "g: it is a histogram here, but a directory in good.h5": {"a": h, "g": h},
        "z: it is a number here, but a histogram in good.h5": {"z": 1},
    }
    for i, (cause, contents) in enumerate(faults.items()):
        hk.save(f"{i}.h5", contents)
        error = refused("merge", "-k", "-j", jobs, "out.h5", "good.h5", f"{i}.h5")
        assert error.startswith(f"histkit: {i}.h5: ")
        assert cause in error
        with pytest.raises(ValueError, match=r"good\.h5"):
            hk.merge_files("out.h5", [f"{i}.h5", "good.h5"], jobs=jobs, skip_bad=True)
    assert not Path("out.h5").exists()


@any_jobs
@pytest.mark.parametrize("memory", [100_000, 10**9])
def test_a_bad_input_stops_the_merge_or_is_skipped_whole(jobs, memory):
    h = random_hist(hk.Regular(3000, 0, 1))
    good = {"a": h, "b": h, "g/h": h, "n": 2, "z": h}
    hk.save("first.h5", good)
    hk.save("last.h5", good)
    # Each has good histograms before its fault, and one that no other file has.
    for path, name in {"broken.h5": "z", "torn.h5": "g/h"}.items():
        hk.save(path, {**good, "c": h})
        with h5py.File(path, "a") as file:
            del file[f"{name}/sumw2"]
    Path("short.h5").write_bytes(Path("first.h5").read_bytes()[:-1])
    Path("text.h5").write_text("not a file of histograms")
    causes = {
        "broken.h5": "sumw2",
        "short.h5": "truncated",
        "missing.h5": "No such file",
        "torn.h5": "sumw2",
        "text.h5": "neither ROOT nor HDF5",
    }
    for path, cause in causes.items():
        error = refused("merge", "-j", jobs, "out.h5", "first.h5", path, "last.h5")
        assert error.startswith(f"histkit: {path}: ")
        assert cause in error
        assert not Path("out.h5").exists()

    inputs = ["first.h5", *causes, "last.h5"]
    report = hk.merge_files("out.h5", inputs, jobs=jobs, skip_bad=True, memory=memory)
    assert report.merged == ["first.h5", "last.h5"]
    assert all(cause in report.skipped[path] for path, cause in causes.items())
    assert hk.load("out.h5") == {name: part + part for name, part in good.items()}
    assert histkit("merge", "-fk", "-j", jobs, "out.h5", *inputs).stderr.splitlines() == [
        *(f"histkit: skipped {reason}" for reason in report.skipped.values()),
        "histkit: merged 2 of 7 files; 5 skipped",
    ]
    with pytest.raises(OSError, match="every input is bad"):
        hk.merge_files("none.h5", ["broken.h5", "missing.h5"], jobs=jobs, skip_bad=True)
    assert not list(Path().glob("*none*"))


@pytest.mark.parametrize("alias", ["0.h5", "./0.h5", "soft.h5", "hard.h5"])
def test_the_same_file_twice(alias):
    h, other = write_parts(2).values()
    os.symlink("0.h5", "soft.h5")
    os.link("0.h5", "hard.h5")
    error = refused("merge", "-k", "out.h5", "0.h5", "1.h5", alias)
    assert f"{alias}: the same file as 0.h5 is given twice" in error
    assert "--allow-repeats (allow_repeats=True, HIST_ALLOW_REPEATS)" in error
    assert not Path("out.h5").exists()
    histkit("merge", "--allow-repeats", "out.h5", "0.h5", "1.h5", alias)
    assert_holds("out.h5", {"h": h + other + h})


def test_an_output_that_exists():
    a, b = write_parts(2).values()
    assert "0.h5: the file already exists; -f replaces it" in refused("merge", "0.h5", "1.h5")
    with pytest.raises(FileExistsError):
        hk.merge_files("0.h5", ["1.h5"])
    assert "0.h5: this input is also the output" in refused("merge", "-f", "0.h5", "0.h5", "1.h5")
    assert_holds("0.h5", {"h": a})
    hk.merge_files("0.h5", ["0.h5", "1.h5"], overwrite=True, allow_repeats=True, jobs=2)
    assert_holds("0.h5", {"h": a + b})


@any_jobs
def test_what_cannot_be_merged_is_an_error_or_is_reported_once(jobs):
    parts = write_parts(2)
    for path in parts:
        with h5py.File(path, "a") as file:
            file["events/weights"] = file["events/x"] = [1.0]
            file[f"only in {path}"] = 1
            file.attrs["lumi"] = 3.5
    names = ["events", "only in 0.h5", "/@lumi", "only in 1.h5"]
    with pytest.raises(TypeError, match=r"0\.h5: events: this group cannot be merged"):
        hk.merge_files("out.h5", parts, jobs=jobs, skip_bad=True)
    assert "--only-histograms" in refused("merge", "-k", "out.h5", *parts)
    assert hk.merge_files("out.h5", parts, jobs=jobs, only_histograms=True).left_out == names
    assert_holds("out.h5", {"h": hk.merge(parts.values())})
    lines = histkit("merge", "-f", "--only-histograms", "out.h5", *parts).stderr.splitlines()
    assert len(lines) == 4
    assert lines[0] == "histkit: left out events, which cannot be merged (first seen in 0.h5)"


@pytest.mark.parametrize(
    ("add", "named"),
    [
        (lambda file: file.create_dataset("sumw", data=10.0), "sumw: this dataset"),
        (lambda file: file.attrs.create("sumw", 10.0), "/@sumw: this attribute"),
        (lambda file: file.__setitem__("alias", h5py.SoftLink("h")), "alias: this link"),
        (lambda file: file["h"].create_dataset("sumw", data=10.0), "h/sumw: this object"),
        (lambda file: file["h"].attrs.create("sumw", 10.0), "h@sumw: this attribute"),
    ],
)
def test_nothing_of_an_input_is_lost_unasked(add, named):
    write_parts(2)
    with h5py.File("1.h5", "a") as file:
        add(file)
    before = Path("1.h5").read_bytes()
    assert f"1.h5: {named} cannot be merged" in refused("merge", "out.h5", "0.h5", "1.h5")
    os.symlink("1.h5", "link.h5")
    for arguments in (
        ["convert", "-f", "--format=uhi", "1.h5", "1.h5"],
        ["convert", "-f", "1.h5", "link.h5"],
        ["merge", "-fk", "--allow-repeats", "--only-histograms", "1.h5", "0.h5", "1.h5"],
    ):
        assert f"1.h5: {named} would be lost" in refused(*arguments)
    assert Path("1.h5").read_bytes() == before


def test_a_dataset_with_the_name_of_another_inputs_histogram_is_left_out():
    hk.save("a.h5", {"h": random_hist(), "x": random_hist()})
    random_hist().save("b.h5", "h")
    with h5py.File("b.h5", "a") as file:
        file["x"] = [1.0]
    assert hk.merge_files("out.h5", ["a.h5", "b.h5"], only_histograms=True).left_out == ["x"]
    assert_holds("out.h5", {"h": random_hist() + random_hist(), "x": random_hist()})


def test_an_input_that_is_the_output_is_never_skipped():
    write_parts(2)
    with h5py.File("1.h5", "a") as file:
        del file["h/sumw2"]
    assert "sumw2" in refused("merge", "-fk", "--allow-repeats", "1.h5", "0.h5", "1.h5")


def test_a_file_of_only_events_is_the_wrong_file():
    write_parts(1)
    with h5py.File("events.h5", "w") as file:
        file["x"] = [1.0]
    error = refused("merge", "-k", "--only-histograms", "out.h5", "0.h5", "events.h5")
    assert "events.h5: it holds no histograms, only such things as x" in error


@any_jobs
def test_only_the_attributes_that_all_parts_agree_on_are_kept(jobs):
    for i, sumw in enumerate([10, 32, 10]):
        h = random_hist()
        h.attrs.update({"sumw": sumw, "era": "B", f"only{i}": True})
        h.save(f"{i}.h5", "h")
    hk.merge_files("out.h5", ["0.h5", "1.h5", "2.h5"], jobs=jobs)
    assert dict(hk.load("out.h5", "h").attrs) == {"era": "B"}


@pytest.mark.parametrize(
    "text",
    [
        "0.h5\nwith space.h5\n",
        "\r\n0.h5\r\n\r\nwith space.h5",
        "0.h5\rwith space.h5\r",
        "\ufeff0.h5 \n# 1.h5\n\ufeff\twith space.h5\t\n",
    ],
)
def test_lists(text):
    parts = write_parts(3)
    os.rename("1.h5", "with space.h5")
    Path("list.txt").write_bytes(text.encode())
    histkit("merge", "out.h5", "@list.txt", "2.h5")
    assert_holds("out.h5", {"h": hk.merge(parts.values())})


def test_bad_lists():
    write_parts(1)
    Path("blank.txt").write_text("\n")
    Path("wide.txt").write_text("0.h5\n", encoding="utf-16")
    causes = {"blank.txt": "no files", "wide.txt": "UTF-16", "none.txt": "No such", ".": "director"}
    for name, cause in causes.items():
        assert cause in refused("merge", "out.h5", "0.h5", f"@{name}")
    assert "output comes first" in refused("merge", "@blank.txt", "0.h5", status=2)


def test_bad_arguments():
    with pytest.raises(TypeError, match="list of paths"):
        hk.merge_files("out.h5", "a.h5")
    with pytest.raises(ValueError, match="no input files"):
        hk.merge_files("out.h5", [])
    with pytest.raises(ValueError, match="memory is in bytes"):
        hk.merge_files("out.h5", ["a.h5"], memory=1.5)
    for jobs in (0, -1, 1025):
        with pytest.raises(ValueError, match="jobs"):
            hk.merge_files("out.h5", ["a.h5"], jobs=jobs)
    assert os.listdir() == []


def test_progress_shows_on_a_terminal_only():
    parts = write_parts(3)
    assert histkit("merge", "out.h5", *parts).stderr == ""
    ours, theirs = pty.openpty()
    subprocess.run([COMMAND, "merge", "-f", "out.h5", *parts], stderr=theirs, check=True)
    shown = b""
    while b"read 3 of 3 files" not in shown:
        shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert b"listed 0 of 3 files" in shown


@pytest.mark.parametrize(
    ("axes", "flags"),
    [([[0, 1]], []), ([hk.Category(range(3)), hk.Category(range(2))], ["-k", "-j2"])],
)
def test_large_histograms(axes, flags):
    h = random_hist(*axes, hk.Regular(640, 0, 1), hk.Regular(1280 // len(axes), 0, 1))
    hk.save("a.h5", {"large": h, "small": random_hist()})
    histkit("merge", "--allow-repeats", *flags, "out.h5", "a.h5", "a.h5")
    assert_holds("out.h5", {"large": h + h, "small": random_hist() + random_hist()})


@any_jobs
def test_inputs_that_each_have_some_of_the_names(jobs):
    rng = np.random.default_rng(3)
    sums = {}
    for i in range(20):
        part = {f"h{k}": random_hist(seed=20 * i + k) for k in range(12) if rng.random() < 0.7}
        hk.save(f"{i}.h5", part)
        sums |= {name: sums[name] + h if name in sums else h for name, h in part.items()}
    hk.merge_files("out.h5", [f"{i}.h5" for i in range(20)], jobs=jobs)
    assert_holds("out.h5", sums)
