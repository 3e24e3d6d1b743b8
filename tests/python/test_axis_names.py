"""Names keep a merge from adding the wrong axes together."""

import itertools
import pickle
import warnings

import pytest
from file_helpers import histkit, in_empty_folder  # noqa: F401

import histkit as hk


def named(*names):
    return hk.Hist(*(hk.Regular(2, 0, 1, name=name) for name in names)).fill(*[0.1] * len(names))


@pytest.mark.parametrize("order", list(itertools.permutations([("", ""), "xy", "yx"])), ids=str)
def test_swapped_axes_are_refused_in_any_order(order):
    a, b, c = parts = [named(*names) for names in order]
    paths = [f"{i}.h5" for i in range(3)]
    for path, part in zip(paths, parts, strict=True):
        part.save(path, "h")
    for merge in (
        lambda: hk.merge(parts),
        lambda: a + (b + c),
        lambda: pickle.loads(pickle.dumps(a + b)) - c,
        lambda: hk.merge_files("out.h5", paths),
        lambda: hk.merge_files("out.h5", paths, jobs=2),
    ):
        with pytest.raises(ValueError, match="order of the axes differs"):
            merge()


def test_a_sum_keeps_the_names_of_its_first_part():
    assert [axis.name for axis in (named("", "") + named("x", "y")).axes] == ["", ""]


@pytest.mark.parametrize("operator", ["__add__", "__sub__", "__truediv__"])
def test_other_names_give_a_warning(operator):
    with pytest.warns(UserWarning, match='named "pt" in one histogram and "eta"') as caught:
        getattr(named("pt"), operator)(named("eta"))
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        getattr(named("pt"), operator)(named(""))


def test_a_merge_of_files_warns_once_for_each_histogram():
    for path, name in {"a.h5": "pt", "b.h5": "eta", "c.h5": "eta"}.items():
        named(name).save(path, "h")
    assert histkit("merge", "out.h5", "a.h5", "b.h5", "c.h5").stderr == (
        'histkit: warning: b.h5: h: axis 0 is named "pt" in one histogram and "eta" in the other\n'
    )
    assert hk.load("out.h5", "h").nentries == 3
    with pytest.warns(UserWarning, match="b.h5: h: axis 0"):
        hk.merge_files("out.h5", ["a.h5", "b.h5"], overwrite=True)
