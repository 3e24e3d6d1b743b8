"""The public names of histograms and axes."""

from ._axes import Category, Log, Regular, Variable
from ._fhist import Hist1D, Hist2D, Hist3D
from ._hist import Hist, merge
from ._statistics import significance
from ._tags import loc, overflow, rebin, underflow

__all__ = [
    "Category",
    "Hist",
    "Hist1D",
    "Hist2D",
    "Hist3D",
    "Log",
    "Regular",
    "Variable",
    "loc",
    "merge",
    "overflow",
    "rebin",
    "significance",
    "underflow",
]

# Pickles name their class, and must not depend on which private module defines it.
for _class in (Category, Hist, Log, Regular, Variable):
    _class.__module__ = "histkit"
