"""Histograms with exact binning, filled on the CPU or a CUDA GPU."""

from . import _lib
from ._axes import Axis, Boolean, Category, Integer, Log, Regular, Variable
from ._columns.jagged import Jagged
from ._columns.sets import Masks, Weights
from ._device_counts import DeviceCounts
from ._gpu import cuda_available, gpu_bincounts, gpu_count, gpu_name
from ._histogram.binned import Binned
from ._histogram.comparisons import chi2_test, efficiency, significance
from ._histogram.fhist import Hist1D, Hist2D, Hist3D
from ._histogram.fill import fill_many
from ._histogram.hist import Hist, merge
from ._histogram.profile import Profile
from ._histogram.total import Sum
from ._io.files import save
from ._io.merge import MergeReport, merge_files
from ._io.reading import File, load
from ._io.reading import open as open  # not in __all__, where it would hide Python's own
from ._pictures.comparison import plot_comparison
from ._tags import loc, overflow, rebin, underflow

__version__: str = _lib.version().decode()
__all__ = [
    "Axis",
    "Binned",
    "Boolean",
    "Category",
    "DeviceCounts",
    "File",
    "Hist",
    "Hist1D",
    "Hist2D",
    "Hist3D",
    "Integer",
    "Jagged",
    "Log",
    "Masks",
    "MergeReport",
    "Profile",
    "Regular",
    "Sum",
    "Variable",
    "Weights",
    "chi2_test",
    "cuda_available",
    "efficiency",
    "fill_many",
    "gpu_bincounts",
    "gpu_count",
    "gpu_name",
    "load",
    "loc",
    "merge",
    "merge_files",
    "overflow",
    "plot_comparison",
    "rebin",
    "save",
    "significance",
    "underflow",
]

# Pickles name their class, and must not depend on which private module defines it.
for _name in __all__:
    if isinstance(_public := globals()[_name], type):
        _public.__module__ = "histkit"
