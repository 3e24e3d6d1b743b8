"""Histograms with exact binning, filled on the CPU or a CUDA GPU."""

from ._public_files import *  # noqa: F403
from ._public_fill import *  # noqa: F403
from ._public_hist import *  # noqa: F403
