"""Saving, loading and merging files."""
