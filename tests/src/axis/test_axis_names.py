"""Names keep a merge from adding the wrong axes together."""

import itertools
import operator
import pickle

import pytest
from file_helpers import in_empty_folder, refused  # noqa: F401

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


def assign(h, part):
    h[:] = part


@pytest.mark.parametrize(
    "operate",
    [
        operator.add,
        operator.sub,
        operator.mul,
        operator.truediv,
        hk.efficiency,
        hk.chi2_test,
        assign,
    ],
)
def test_other_names_are_refused_with_the_remedy(operate):
    pt, mass = named("pt"), named("mass")
    with pytest.raises(ValueError, match=r'"pt" against "mass".*h\.axes\[0\]\.name = '):
        operate(pt, mass)
    operate(pt, named(""))
    mass.axes[0].name = "pt"
    operate(pt, mass)


def test_an_unnamed_part_does_not_hide_other_names():
    with pytest.raises(ValueError, match='"pt" against "mass"'):
        hk.merge([named(""), named("pt"), named("mass")])


def test_a_merge_of_files_refuses_other_names():
    for path, name in {"a.h5": "pt", "b.h5": "eta"}.items():
        named(name).save(path, "h")
    assert 'named "pt" against "eta"' in refused("merge", "out.h5", "a.h5", "b.h5")


def test_a_new_axis_name_overrules_those_of_earlier_parts():
    h = hk.Hist([0, 1], [0, 1]) + hk.Hist(*(hk.Variable([0, 1], name=name) for name in "xy"))
    h.axes[1].name = "x"
    assert h + h == h
