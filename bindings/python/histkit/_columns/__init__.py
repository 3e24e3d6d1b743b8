"""Reads the arrays of any library as columns for a fill."""
