"""The axis classes."""

from .axis import Axis, Traits, check_version, take_outline
from .categories import Boolean, Category
from .collection import Axes, adopt_axis, axis_number, classified
from .numeric import Integer, Log, Regular, Variable

__all__ = [
    "Axes",
    "Axis",
    "Boolean",
    "Category",
    "Integer",
    "Log",
    "Regular",
    "Traits",  # pickles of 1.0 name it here
    "Variable",
    "adopt_axis",
    "axis_number",
    "check_version",
    "classified",
    "take_outline",
]
