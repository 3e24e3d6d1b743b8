"""The public names for files."""

from ._files import load, save
from ._merge_files import MergeReport, merge_files

__all__ = ["MergeReport", "load", "merge_files", "save"]

MergeReport.__module__ = "histkit"
