"""The public names of histograms and axes."""

from ._axes import Category, Log, Regular, Variable
from ._hist import Hist, merge

__all__ = ["Category", "Hist", "Log", "Regular", "Variable", "merge"]

# Pickles name their class, and must not depend on which private module defines it.
for _class in (Category, Hist, Log, Regular, Variable):
    _class.__module__ = "histkit"
