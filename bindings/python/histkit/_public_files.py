"""The public names for files."""

from ._files import load, save

__all__ = ["load", "save"]
