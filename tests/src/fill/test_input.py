"""A fill with a mistake in its input says what it is, and changes nothing."""

import numpy as np
import pytest
from filling import X

import histkit as hk


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"id": np.array([1, 7, 2])}, KeyError, r"axis 2 \(id\) has no category 7"),
        ({"id": 7}, KeyError, "has no category 7"),
        ({"id": np.ones(3)}, TypeError, "is given floats"),
        ({"id": "one"}, TypeError, "is given strings"),
        ({"sample": np.arange(3)}, TypeError, "has string categories"),
        ({"sample": ["a", "b"]}, ValueError, r"has 3 values, but axis 1 \(sample\) has 2"),
        (
            {"sample": ["a", "b"], "weight": np.ones((2, 3))},
            ValueError,
            r"shape \(2, 3\), but 2 labels",
        ),
        ({"sample": ["a", "b"], "weight": np.ones((4, 2))}, ValueError, 'the weight "a" has 4'),
        ({"sample": "a\0b"}, ValueError, "NUL"),
        ({"weight": np.ones((3, 2))}, ValueError, "2 weight columns need a list"),
        ({"weight": np.ones((3, 2, 2))}, ValueError, r"shape \(3, 2, 2\)"),
        ({"offsets": np.array([0, 2, 1, 3])}, ValueError, "offset 2 is 1 after 2"),
        ({"offsets": np.array([0, 9, 3])}, ValueError, "offset 2 is 3 after 9"),
        ({"offsets": np.array([0, 1, 4])}, ValueError, "from 0 to 4, but must span the 3"),
        ({"offsets": np.array([1, 2, 3])}, ValueError, "from 1 to 3"),
        ({"offsets": np.array([-1, 2])}, ValueError, "from -1 to 2"),
        ({"offsets": np.array([0.0, 3])}, TypeError, "must be integers"),
        ({"offsets": np.array([], int)}, ValueError, "offsets are empty"),
        ({"offsets": np.array([0, 1, 3]), "weight": np.ones(3)}, ValueError, "describe 2 events"),
    ],
)
def test_mistakes_change_nothing(fill, change, error, cause):
    h = hk.Hist(X, hk.Category(name="sample"), hk.Category([1, 2], name="id", growth=False))
    before = fill(h, x=np.zeros(3), sample="old", id=1).copy()
    with pytest.raises(error, match=cause):
        fill(h, **{"x": np.zeros(3), "sample": "new", "id": 2, **change})
    assert h == before
    assert (list(h.axes[1]), h.nfills) == (["old"], 3)
